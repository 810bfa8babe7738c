//! Fixes `unindexed`: gives a topic file a line in the index, if the host would load that line.

use super::size;
use crate::check::rules::layout::unindexed::UNINDEXED;
use crate::check::{load, secret};
use crate::error::Result;
use crate::facts::{self, Fact, Relation};
use crate::fix::draft::RepairedVault;
use crate::markdown::Note;
use crate::markdown::edit::placement;
use crate::markdown::entry::EntryFormat;
use crate::markdown::text::excerpt;
use crate::vault::links::rewrite;
use crate::vault::memories::statements::fact_of;
use crate::vault::path;
use crate::vault::profile::layout::Main;

const LONGEST_TITLE: usize = 60;
const LONGEST_SUMMARY: usize = 100;
/// A line at the end of the last section would seem to be about that section's subject.
const SECTION: &str = "Other topics";

pub fn repair(draft: &mut RepairedVault) -> Result<()> {
    let topics = draft.found(&UNINDEXED);
    let Some((path, main, mut document)) = draft.main().filter(|_| !topics.is_empty()) else {
        return Ok(());
    };
    let section = main
        .note
        .structure()
        .headings
        .iter()
        .any(|heading| heading.level > 1)
        .then_some(SECTION);
    let mut known: Vec<Fact> = main.entries.iter().map(fact_of).collect();
    for topic in topics {
        let Ok(note) = draft.vault.note(&topic.path) else {
            continue;
        };
        let is_new = |line: &String| {
            let fact = Fact::new(line, section);
            let repeats = |old| {
                matches!(
                    facts::compare(old, &fact),
                    Some(Relation::Duplicate | Relation::NearDuplicate)
                )
            };
            !known.iter().any(repeats) && secret::find(line).is_empty()
        };
        let Some(line) = wordings(&note, &topic.path, path::parent(&path))
            .into_iter()
            .find(is_new)
        else {
            continue;
        };
        let mut longer = document.clone();
        placement::add_entry(&mut longer, EntryFormat::Item, section, &line);
        let new = Main::new(Note::from_bytes(longer.to_bytes()), EntryFormat::Item);
        // Room may be made by archiving old entries, but never by dropping another topic.
        let has_room = load::limit(&draft.vault).is_none()
            || size::fits_without(draft, &longer, &size::candidates(draft, &new), usize::MAX);
        if !has_room || new.entries.len() != known.len() + 1 {
            break;
        }
        known.push(Fact::new(&line, section));
        document = longer;
        draft.write(&path, document.to_bytes());
        draft.record(UNINDEXED.id, &path, format!("indexed {}", topic.path));
    }
    Ok(())
}

/// The index line with what the topic says of itself, and without.
fn wordings(note: &Note, topic: &str, folder: &str) -> [String; 2] {
    // By line, as the host reads it: these files are often not strict YAML.
    let field = |key: &'static str| {
        let by_line = || {
            note.text[..note.body]
                .lines()
                .find_map(|line| line.strip_prefix(key)?.strip_prefix(':'))
        };
        note.values(key)
            .next()
            .or_else(by_line)
            .map(|value| value.trim().trim_matches('"'))
    };
    let plain = |text: &str, most| {
        excerpt(
            &secret::redacted(text).replace(['[', ']', '`', '<', '\\'], ""),
            most,
        )
    };
    let heading = note
        .structure()
        .headings
        .first()
        .filter(|heading| heading.level == 1);
    let name = path::name(path::stem(topic).unwrap_or(topic));
    let title = field("name")
        .or(heading.map(|heading| &*heading.rendered))
        .filter(|title| !title.is_empty());
    let link = |title: &str| {
        format!(
            "[{}]({})",
            plain(title, LONGEST_TITLE),
            rewrite::destination(&rewrite::relative(folder, topic))
        )
    };
    let summary = field("description").filter(|summary| !summary.is_empty());
    let summary = summary.map(|summary| format!(" — {}", plain(summary, LONGEST_SUMMARY)));
    [
        link(title.unwrap_or(name)) + &summary.unwrap_or_default(),
        link(name),
    ]
}
