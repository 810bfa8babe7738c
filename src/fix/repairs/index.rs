//! Fixes `unindexed`: gives a topic file a line in the index, if the host would load that line.

use super::size;
use crate::check::rules::layout::unindexed::UNINDEXED;
use crate::check::{load, secret};
use crate::error::Result;
use crate::facts::Relation::{Duplicate, NearDuplicate};
use crate::facts::{self, Fact};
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
    let headings = &main.note.structure().headings;
    let section = headings.iter().any(|it| it.level > 1).then_some(SECTION);
    let mut known: Vec<Fact> = main.entries.iter().map(fact_of).collect();
    for topic in topics {
        let Ok(note) = draft.vault.note(&topic.path) else {
            continue;
        };
        let is_new = |line: &String| {
            let fact = Fact::new(line, section);
            let repeats =
                |old| matches!(facts::compare(old, &fact), Some(Duplicate | NearDuplicate));
            !known.iter().any(repeats) && secret::find(line).is_empty()
        };
        let lines = wordings(&note, &topic.path, path::parent(&path));
        let Some(line) = lines.into_iter().find(is_new) else {
            continue;
        };
        let mut longer = document.clone();
        placement::add_entry(&mut longer, EntryFormat::Item, section, &line);
        let new = Main::new(Note::from_bytes(longer.to_bytes()), EntryFormat::Item);
        let has_room = load::limit(&draft.vault).is_none() || size::fits_its_host(draft, &longer);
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
        let mut head = note.text[..note.body].lines();
        let by_line = || head.find_map(|line| line.strip_prefix(key)?.strip_prefix(':'));
        let value = note.values(key).next().or_else(by_line)?;
        Some(value.trim().trim_matches('"'))
    };
    let plain = |text: &str, most| {
        let text = text.replace(['[', ']', '`', '<', '\\'], "");
        excerpt(&text, most)
    };
    let is_fit = |it: &&str| !it.is_empty() && secret::with_passwords(it).is_empty();
    let name = path::name(path::stem(topic).unwrap_or(topic));
    let title = field("name").or(note.title()).filter(is_fit);
    let destination = rewrite::destination(&rewrite::relative(folder, topic));
    let link = |title: &str| format!("[{}]({destination})", plain(title, LONGEST_TITLE));
    let summary = field("description").filter(is_fit);
    let summary = summary.map(|summary| format!(" — {}", plain(summary, LONGEST_SUMMARY)));
    let full = link(title.unwrap_or(name)) + &summary.unwrap_or_default();
    [full, link(name)]
}
