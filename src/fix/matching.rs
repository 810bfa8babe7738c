//! Builds what `restore --match` writes: chosen lines of an old version, each with the rest of its
//! entry and, if that is gone too, its heading.

use std::collections::{BTreeSet, HashSet};

use crate::check::secret;
use crate::error::{Code, Error, Result};
use crate::guard::put_back::Restored;
use crate::guard::reinsert::reinserted;
use crate::guard::{Fate, line_key};
use crate::ledger::account::Account;
use crate::markdown::edit::document::{Document, Line};
use crate::markdown::parse::fences::is_fence;
use crate::markdown::{Note, entry, text};
use crate::vault::Vault;
use crate::vault::files::Source;

/// The lines of these `files` in `before` that it `matches`, and that `disk` lacks.
pub fn from_state(
    before: &Vault,
    disk: &dyn Source,
    files: &[String],
    matches: &dyn Fn(&str) -> bool,
) -> Result<Vec<Restored>> {
    let mut restored = Vec::new();
    for file in files {
        let (old, now) = (
            before.source.bytes(file)?.unwrap_or_default(),
            disk.bytes(file)?,
        );
        let lines = lost_lines(&old, now.as_deref(), matches);
        restored.extend((!lines.is_empty()).then(|| with_lines(file, &old, now, &lines)));
    }
    Ok(restored)
}

/// The lost lines of the `wanted` files that it `matches`, each from the last version that had it.
pub fn from_any_time(
    account: &Account,
    wanted: &dyn Fn(&str) -> bool,
    matches: &dyn Fn(&str) -> bool,
) -> Result<Vec<Restored>> {
    /// More are hardly all meant.
    const MOST: usize = 20;
    let vault = account.memory()?;
    let find = |files: &dyn Fn(&str) -> bool| -> Result<Vec<_>> {
        let files = |file: &str| files(file) && !vault.has_forgotten(file);
        let mut gone = account.gone_lines(&vault, &files, matches, usize::MAX)?;
        gone.retain(|it| wanted(&it.path));
        Ok(gone)
    };
    let mut gone = find(&|_| true)?;
    // With none lost, the caller is after one that was archived.
    if gone.is_empty() {
        gone = find(&|file| file != vault.archive())?;
    }
    if gone.len() > MOST {
        let message = format!("{} lost lines hold that text", gone.len());
        let hint = "give more of it, or `--from`; `memvet search --history TEXT` lists them";
        return Err(Error::new(Code::AmbiguousMatch, message, hint));
    }
    let mut restored: Vec<Restored> = Vec::new();
    for version in gone.chunk_by(|a, b| (&a.path, &a.held_by) == (&b.path, &b.held_by)) {
        let path = &version[0].path;
        let old = account
            .named(&version[0].held_by)?
            .vault
            .source
            .bytes(path)?
            .unwrap_or_default();
        let (was, lines) = (
            account.present.bytes(path)?,
            Vec::from_iter(version.iter().map(|it| it.line)),
        );
        let earlier = restored.extract_if(.., |it| it.path == *path).next();
        let (now, count) = earlier.map_or((was.clone(), 0), |it| (Some(it.bytes), it.lines));
        let next = with_lines(path, &old, now, &lines);
        restored.push(Restored {
            was,
            lines: count + next.lines,
            ..next
        });
    }
    Ok(restored)
}

/// The numbers of the lines of `old` that it `matches`, and whose words `now` lacks.
fn lost_lines(old: &[u8], now: Option<&[u8]>, matches: &dyn Fn(&str) -> bool) -> Vec<usize> {
    let [old, now] = [old, now.unwrap_or_default()]
        .map(|it| secret::redacted(&text::decode(it.to_vec()).0).into_owned());
    let kept: HashSet<String> = now.lines().map(line_key).collect();
    let lost = (1..)
        .zip(old.lines())
        .filter(|(_, it)| matches(it) && !kept.contains(&line_key(it)));
    lost.map(|(number, _)| number).collect()
}

/// The file at `path`, which holds `now`, with these `lines` of its `old` bytes back.
fn with_lines(path: &str, old: &[u8], now: Option<Vec<u8>>, lines: &[usize]) -> Restored {
    let (note, before) = (Note::from_bytes(old.to_vec()), Document::decode(old));
    let after = Document::decode(now.as_deref().unwrap_or_default());
    let kept: HashSet<&str> = after.texts().into_iter().collect();
    let text = |number: usize| {
        before
            .lines
            .get(number.wrapping_sub(1))
            .map_or("", |it| &*it.text)
    };
    let mut wanted = BTreeSet::new();
    for &line in lines {
        let block = note.block_at(line);
        // A child comes back alone if its entry still stands.
        let stands =
            kept.contains(text(*block.start())) && entry::after_bullet(text(line)).is_some();
        let own = if stands { line..=line } else { block };
        let start = note.line_span(line).start;
        let heading = note.outline().take_while(|it| it.span.start < start).last();
        let heading = heading
            .map(|it| note.line_at(it.span.start))
            .filter(|it| !kept.contains(text(*it)));
        wanted.extend(own.chain(heading));
        // A memory is nothing without its frontmatter.
        wanted.extend((1..note.line_at(note.body)).filter(|_| now.is_none()));
    }
    // The old version is cut down to those, and the lines that show where they belong.
    let is_gap = |line: &Line| line.is_blank() || entry::is_block_separator(&line.text);
    let fate = |(number, line): (usize, &Line)| {
        let fate = match &*line.text {
            _ if is_gap(line) => Fate::Empty,
            _ if wanted.contains(&number) => Fate::Lost,
            text if kept.contains(text) && !is_fence(text) => Fate::Kept,
            _ => return None,
        };
        Some((number, line.clone(), fate))
    };
    let mut part = Vec::from_iter((1..).zip(&before.lines).filter_map(fate));
    part.dedup_by(|later, first| {
        later.2 == Fate::Empty && later.1 == first.1 && !wanted.contains(&later.0)
    });
    while part.pop_if(|it| it.2 == Fate::Empty).is_some() {}
    let (part, fates): (Vec<Line>, Vec<Fate>) = part.into_iter().map(|it| (it.1, it.2)).unzip();
    let part = before.with_lines(part).encoded_like(old);
    Restored {
        path: path.to_owned(),
        bytes: match &now {
            Some(now) => reinserted(&part, now, &fates),
            None => part,
        },
        lines: fates.iter().filter(|it| **it == Fate::Lost).count(),
        was: now,
    }
}
