//! Fixes `undated`: each entry gets the day of the commit that first held it.

use std::collections::HashSet;

use crate::check::finding::{redacted_excerpt, redacted_reading};
use crate::check::rules::facts::dates::UNDATED;
use crate::error::Result;
use crate::fix::draft::RepairedVault;
use crate::markdown::entry::{self, Entry, EntryFormat};
use crate::markdown::parse::fences;
use crate::markdown::stamp::OR_EARLIER;
use crate::vault::links::rewrite::{self, Splice};

/// These open a block only at the start of an item, so no date may go before them.
const BLOCK_MARKS: [&str; 4] = ["# ", "## ", "### ", "> "];

pub fn repair(draft: &mut RepairedVault) -> Result<()> {
    let lines: HashSet<usize> = draft
        .found(&UNDATED)
        .iter()
        .map(|finding| finding.line)
        .collect();
    let Some((path, main, document)) = draft.main().filter(|_| !lines.is_empty()) else {
        return Ok(());
    };
    let shape = draft.vault.layout.profile.entry;
    let undated: Vec<&Entry> = main
        .entries
        .iter()
        .filter(|entry| lines.contains(&entry.line()))
        .collect();
    let days = draft.past.first_seen(
        &path,
        shape,
        &undated,
        draft.clock.today(),
        draft.wishes.encoding,
    )?;
    let mut splices = Vec::new();
    for (entry, seen) in undated.into_iter().zip(days) {
        let date = format!(
            "{}{}",
            seen.day,
            if seen.or_earlier { OR_EARLIER } else { "" }
        );
        if let Some((at, text)) = stamp(entry.source(&main.note), shape, &date) {
            let at = entry.span.start + at;
            splices.push(Splice { span: at..at, text });
            let text = redacted_reading(&main.note, entry.span.clone(), &entry.text);
            draft.record(
                UNDATED.id,
                &path,
                format!("dated {date}: {}", redacted_excerpt(&text)),
            );
        }
    }
    if !splices.is_empty() {
        draft.write(&path, rewrite::spliced(document, &main.note, splices));
    }
    Ok(())
}

/// What to insert into `source`, and where, if it is then read as the entry's date.
fn stamp(source: &str, shape: EntryFormat, date: &str) -> Option<(usize, String)> {
    let line = source.lines().next()?;
    let said = entry::after_bullet(line)
        .filter(|_| shape == EntryFormat::Item)
        .unwrap_or(line);
    let at = line.len() - said.len();
    let text = match said {
        "" => format!(" {date}:"),
        _ => format!("{date}: "),
    };
    let opens_block = BLOCK_MARKS.iter().any(|mark| said.starts_with(mark))
        || fences::is_fence(said)
        || entry::after_bullet(said).is_some();
    let (read, _) = entry::read(
        &[&source[..at], &text, &source[at..]].concat(),
        shape == EntryFormat::Item,
    );
    (!opens_block && read.is_some_and(|read| date.starts_with(&read.written))).then_some((at, text))
}
