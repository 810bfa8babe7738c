//! Measures a memory file as its host does, and finds what the host would drop.

use std::ops::Range;

use crate::markdown::{Note, entry};
use crate::vault::Vault;
use crate::vault::profile::{ANY_HOST, LengthUnit, Load, Lost};

/// The main file's load limit: the profile's, with what the settings change.
pub fn limit(vault: &Vault) -> Option<Load> {
    let budget = &vault.settings.budget;
    let load = vault.layout.profile.load.unwrap_or(ANY_HOST);
    let lines = budget.load_lines.or(load.lines);
    let chars = budget.load_chars.or(load.chars);
    (lines.is_some() || chars.is_some()).then_some(Load {
        lines,
        chars,
        ..load
    })
}

/// A file against the limit that it is closest to, or furthest past.
pub struct Usage {
    pub used: usize,
    pub limit: usize,
    /// `lines` or `characters`.
    pub unit: &'static str,
    /// The part of the note's text that is not loaded.
    pub lost: Option<Range<usize>>,
}

pub fn usage(note: &Note, load: &Load) -> Option<Usage> {
    let counted = counted_lines(note, load);
    let by_lines = load.lines.map(|limit| Usage {
        used: counted.len(),
        limit,
        unit: "lines",
        lost: counted
            .get(limit)
            .map(|(offset, _)| *offset..note.text.len()),
    });
    let by_chars = load
        .chars
        .map(|limit| by_chars(note, &counted, load, limit));
    by_lines.into_iter().chain(by_chars).max_by_key(|usage| {
        let lost = usage.lost.as_ref().map_or(0, Range::len);
        (lost, usage.used * 1000 / usage.limit.max(1))
    })
}

fn counted_lines<'a>(note: &'a Note, load: &Load) -> Vec<(usize, &'a str)> {
    let end = note.text.trim_end().len();
    let is_comment = |offset: usize, line: &str| {
        let span = offset..offset + line.len();
        let mut comments = note.structure().comments.within(offset..span.end + 1);
        comments.any(|comment| note.text[comment].starts_with("<!--"))
            && note.uncommented(span).trim().is_empty()
    };
    let skipped = |offset: usize, line| offset < note.body || is_comment(offset, line);
    let lines = note.lines().take_while(|(offset, _)| *offset < end);
    let lines = lines.filter(|(offset, line)| !(load.skips_comments && skipped(*offset, line)));
    let lines: Vec<_> = lines.collect();
    if load.trims_blocks {
        trimmed_blocks(&lines)
    } else {
        lines
    }
}

/// The blocks without their outer blank lines, and with one separator between each two.
fn trimmed_blocks<'a>(lines: &[(usize, &'a str)]) -> Vec<(usize, &'a str)> {
    let has_text = |(_, line): &(usize, &str)| !line.trim().is_empty();
    let mut kept = Vec::new();
    for block in lines.split(|(_, line)| entry::is_block_separator(line)) {
        let (Some(first), Some(last)) = (
            block.iter().position(has_text),
            block.iter().rposition(has_text),
        ) else {
            continue;
        };
        // The separator is put where the last block ends, so that a cut in it loses the next.
        let end = kept
            .last()
            .map(|(at, line): &(usize, &str)| at + line.len());
        kept.extend(end.map(|end| (end, "§")));
        kept.extend(&block[first..=last]);
    }
    kept
}

fn by_chars(note: &Note, lines: &[(usize, &str)], load: &Load, limit: usize) -> Usage {
    let width = |c: char| match load.unit {
        LengthUnit::Utf16 => c.len_utf16(),
        LengthUnit::CodePoint => 1,
    };
    let chars = || {
        lines.iter().flat_map(|(offset, line)| {
            let own = line.char_indices().map(move |(at, c)| (offset + at, c));
            own.chain([(offset + line.len(), '\n')])
        })
    };
    // The last line's break is trimmed.
    let used = chars()
        .map(|(_, c)| width(c))
        .sum::<usize>()
        .saturating_sub(1);
    let offset_after = |units: usize| {
        let mut seen = 0;
        let mut past = chars().skip_while(|(_, c)| {
            seen += width(*c);
            seen <= units
        });
        past.next().map_or(note.text.len(), |(offset, _)| offset)
    };
    Usage {
        used,
        limit,
        unit: "characters",
        lost: (used > limit).then(|| match load.lost {
            Lost::Tail => offset_after(limit)..note.text.len(),
            Lost::Middle => offset_after(limit - limit / 4)..offset_after(used - limit / 4),
        }),
    }
}

/// The lines that say something: no blank, heading, comment or frontmatter, and a wrapped line once.
pub fn content_lines(note: &Note) -> usize {
    let structure = note.structure();
    let says_something = |(offset, line): &(usize, &str)| {
        let start = offset + line.len() - line.trim_start().len();
        let wrapped = structure
            .wraps
            .binary_search(&offset.wrapping_sub(1))
            .is_ok();
        *offset >= note.body
            && line.contains(char::is_alphanumeric)
            && !line.starts_with('#')
            && !wrapped
            && !structure.comments.contains(start)
    };
    note.lines().filter(says_something).count()
}
