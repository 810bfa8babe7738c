//! Applies a unified diff of one file, exactly: each hunk must fit at the line that it names.

use std::iter::Peekable;
use std::str::Lines;

use super::document::{Document, Line};
use crate::markdown::text::BOM;

pub struct Patched {
    pub document: Document,
    /// How many bytes of the old lines are gone.
    pub removed: usize,
}

/// Whether `diff` says that it makes a new file.
pub fn creates(diff: &str) -> bool {
    diff.lines()
        .take_while(|line| !line.starts_with("@@"))
        .any(|line| line.starts_with("--- /dev/null"))
}

/// The error completes "the diff …".
pub fn apply(diff: &str, old: &Document) -> Result<Patched, String> {
    let mut lines = diff.lines().peekable();
    let header: Vec<&str> =
        std::iter::from_fn(|| lines.next_if(|line| !line.starts_with("@@"))).collect();
    if header.iter().any(|line| line.starts_with("+++ /dev/null")) {
        return Err("deletes the file".to_owned());
    }
    let files = header.iter().filter(|line| line.starts_with("--- "));
    if lines.peek().is_none() || files.count() > 1 {
        return Err("is not a unified diff of one file".to_owned());
    }
    let mut patched = Patched {
        document: old.with_lines(Vec::new()),
        removed: 0,
    };
    let mut copied = 0;
    while let Some(head) = lines.find(|line| !line.trim().is_empty()) {
        let (start, counts) = hunk_header(head)
            .ok_or("has lines outside its hunks, or a hunk whose counts are wrong")?;
        let between = old
            .lines
            .get(copied..start)
            .ok_or("has a hunk that is out of order, or past the end of the file")?;
        patched.document.lines.extend_from_slice(between);
        copied = start + counts[0];
        apply_hunk(&mut lines, old, start, counts, &mut patched)?;
    }
    let rest = old.lines.get(copied..).unwrap_or(&[]);
    patched.document.lines.extend_from_slice(rest);
    Ok(patched)
}

/// Where the hunk starts in the old file, from 0, and how many lines each side has.
fn hunk_header(line: &str) -> Option<(usize, [usize; 2])> {
    let (ranges, _) = line.strip_prefix("@@ -")?.split_once(" @@")?;
    let (old, new) = ranges.split_once(" +")?;
    let number = |digits: &str| Some(digits.parse::<u32>().ok()? as usize);
    let range = |range: &str| {
        let (start, count) = range.split_once(',').unwrap_or((range, "1"));
        number(start).zip(number(count))
    };
    let ((start, old), (_, new)) = (range(old)?, range(new)?);
    // A hunk with no old lines names the line before it.
    Some((start.checked_sub(usize::from(old > 0))?, [old, new]))
}

/// `left` counts the lines that the hunk still has on the old and on the new side.
fn apply_hunk(
    lines: &mut Peekable<Lines>,
    old: &Document,
    mut at: usize,
    mut left: [usize; 2],
    patched: &mut Patched,
) -> Result<(), String> {
    const MISCOUNTED: &str = "has a hunk whose counts are wrong";
    let mut lacks_newline = [false; 2];
    while left != [0, 0] {
        let line = lines.next().ok_or(MISCOUNTED)?;
        // Editors strip the one space of an empty context line.
        let (sign, text) = match line {
            "" => (" ", ""),
            _ => line.split_at_checked(1).ok_or(MISCOUNTED)?,
        };
        let sides = match sign {
            " " => [true, true],
            "-" => [true, false],
            "+" => [false, true],
            _ => return Err(MISCOUNTED.to_owned()),
        };
        let is_unterminated = lines.next_if(|line| line.starts_with('\\')).is_some();
        for side in (0..2).filter(|side| sides[*side]) {
            left[side] = left[side].checked_sub(1).ok_or(MISCOUNTED)?;
            lacks_newline[side] |= is_unterminated;
        }
        // A file of nothing but a BOM has no line.
        if text == BOM && is_unterminated {
            continue;
        }
        // The first line of either side may carry a BOM, which is the file's and not the line's.
        let is_first = match sides {
            [true, _] => at == 0,
            [false, _] => patched.document.lines.is_empty(),
        };
        let text = text.strip_prefix(BOM).filter(|_| is_first).unwrap_or(text);
        let own = old.lines.get(at).filter(|own| own.text == text);
        match (sides, own) {
            ([false, _], _) => patched.document.lines.push(Line::new(text)),
            ([true, true], Some(own)) => patched.document.lines.push(own.clone()),
            ([true, false], Some(own)) => patched.removed += own.text.len() + 1,
            ([true, _], None) => return Err(format!("does not match line {} of the file", at + 1)),
        }
        at += usize::from(sides[0]);
    }
    if lacks_newline != [false; 2] {
        patched.document.final_newline = !lacks_newline[1];
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::{Document, apply};

    #[test]
    fn a_bom_is_part_of_no_line() {
        let texts = |diff: &str, old: &str| {
            let patched = apply(diff, &Document::parse(old)).unwrap();
            patched.document.texts().join("|")
        };
        assert_eq!(texts("@@ -1 +1 @@\n-a\n+\u{feff}b\n", "a\n"), "b");
        let from_bom = "@@ -1 +1 @@\n-\u{feff}\n\\ No newline at end of file\n+b\n";
        assert_eq!(texts(from_bom, "\u{feff}"), "b");
    }
}
