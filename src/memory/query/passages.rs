//! Cuts the notes that are neither the main file nor memories into passages, for `recall`.

use std::ops::RangeInclusive;
use std::sync::Arc;

use jiff::civil::Date;

use crate::check::secret;
use crate::markdown::date::{self, DateValue};
use crate::markdown::marks::{self, Ending};
use crate::markdown::text::title_of;
use crate::markdown::{Note, entry};
use crate::parallel;
use crate::vault::files::walk;
use crate::vault::memories::living;
use crate::vault::profile::Topics;
use crate::vault::profile::layout::FileRole;
use crate::vault::{Vault, path};

/// One paragraph, list item or block.
pub struct Passage {
    pub path: String,
    pub note: Arc<Note>,
    pub line: usize,
    pub text: String,
    /// Its note's name, and the heading above it.
    pub subject: String,
    pub day: Option<Date>,
    pub archived: bool,
    /// Why it was archived, if not to make room.
    pub ending: Option<Ending>,
}

impl Passage {
    pub fn lines(&self) -> RangeInclusive<usize> {
        self.line..=self.line + self.text.matches('\n').count()
    }
}

/// The passages of the topic files and the archive, or with `everywhere` of all notes. Those that
/// count as `whole` are left out.
pub fn of(
    vault: &Vault,
    whole: &dyn Fn(&str) -> bool,
    everywhere: bool,
    today: Date,
) -> Vec<Passage> {
    let layout = &vault.layout;
    let mut files = match (everywhere, layout.profile.topics) {
        (true, _) => all_notes(vault),
        (false, Topics::None) => Vec::from_iter(
            Some(vault.archive()).filter(|it| !vault.zones.hides(&*vault.source, it)),
        ),
        (false, _) => vault.guarded_files(),
    };
    files.retain(|file| match layout.role(file) {
        _ if whole(file) || vault.settings.ignore.covers(file) => false,
        Some(FileRole::Main | FileRole::Note) => false,
        role => everywhere || matches!(role, Some(FileRole::Topic | FileRole::Archive)),
    });
    in_files(vault, &files, today)
}

/// The main file's prose, and perhaps the instruction files.
pub fn loaded(vault: &Vault, with_instructions: bool, today: Date) -> Vec<Passage> {
    let instructions = vault
        .instruction_files()
        .iter()
        .filter(|_| with_instructions);
    let files = Vec::from_iter(vault.layout.main.iter().chain(instructions).cloned());
    let mut passages = in_files(vault, &files, today);
    let is_entry = |it: &Passage| {
        vault.layout.main.as_ref() == Some(&it.path)
            && living::entry_at(vault.layout.entries(), it.line).is_some()
    };
    passages.retain(|it| !is_entry(it) && !vault.settings.ignore.covers(&it.path));
    passages
}

fn in_files(vault: &Vault, files: &[String], today: Date) -> Vec<Passage> {
    let read = |file: &String| match vault.note(file) {
        Ok(note) => cut(
            file,
            note.into(),
            vault.layout.role(file) == Some(FileRole::Archive),
            today,
        ),
        Err(_) => Vec::new(),
    };
    parallel::map(files, 32, read)
        .into_iter()
        .flatten()
        .collect()
}

fn all_notes(vault: &Vault) -> Vec<String> {
    let files = walk::walk(&*vault.source, &vault.zones, "", vault.layout.folder());
    files
        .into_iter()
        .filter(walk::File::is_readable_note)
        .map(|file| file.path)
        .collect()
}

fn cut(file: &str, note: Arc<Note>, archived: bool, today: Date) -> Vec<Passage> {
    let name = path::stem(path::name(file)).unwrap_or(file);
    let named_day = date::leading(name).map(|spelled| spelled.value);
    // A private key spans lines, so it is masked before the note is cut up.
    let masked = secret::redacted(&note.text[note.body..]);
    let is_comment =
        |line: &str| line.starts_with("<!--") && line.find("-->") == Some(line.len() - 3);
    let first_line = note.text[..note.body].matches('\n').count() + 1;
    let mut passages: Vec<Passage> = Vec::new();
    let (mut heading, mut open) = ("", false);
    for (line, text) in (first_line..).zip(masked.lines()) {
        let was_open = std::mem::replace(&mut open, false);
        if let Some(title) = title_of(text) {
            heading = title;
            continue;
        }
        if !text.contains(char::is_alphanumeric) || is_comment(text.trim()) {
            continue;
        }
        open = true;
        let is_indented = text.starts_with([' ', '\t']);
        let stands_alone =
            !is_indented && (entry::after_bullet(text).is_some() || text.starts_with('|'));
        // An item's later paragraphs are indented, and belong to it.
        let goes_on = |last: &&mut Passage| {
            let above = note.line_span(*last.lines().end()).end;
            let is_next = || {
                note.text[above..note.line_span(line).start]
                    .trim()
                    .is_empty()
            };
            (was_open && !stands_alone && !last.text.starts_with('|')) || (is_indented && is_next())
        };
        if let Some(last) = passages.last_mut().filter(goes_on) {
            let gap = "\n".repeat(line - last.lines().end());
            last.text.extend([&gap, text]);
            continue;
        }
        let ending = Ending::of(text).filter(|_| archived);
        let (stamp, text) = entry::read(&marks::unmarked(text), true);
        passages.push(Passage {
            path: file.to_owned(),
            note: note.clone(),
            line,
            text,
            subject: format!("{name}\n{heading}"),
            day: match stamp.map(|stamp| stamp.value).or(named_day) {
                Some(DateValue::Valid(day)) if day <= today => Some(day),
                _ => None,
            },
            archived,
            ending,
        });
    }
    passages.retain(|it| it.ending != Some(Ending::Forgotten));
    passages
}
