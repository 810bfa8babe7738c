//! Cuts the notes that are neither the main file nor memories into passages, for `recall`.

use jiff::civil::Date;

use crate::markdown::date::{self, DateValue};
use crate::markdown::{Note, entry};
use crate::vault::layout::Role;
use crate::vault::listing::{self, State};
use crate::vault::memories::Memories;
use crate::vault::profile::Topics;
use crate::vault::{Vault, parallel, path};

/// One paragraph, list item or block.
pub struct Passage {
    pub path: String,
    pub line: usize,
    pub text: String,
    /// Its note's name, and the heading above it.
    pub subject: String,
    pub day: Option<Date>,
    pub archived: bool,
}

/// The passages of the topic files, or with `everywhere` of all notes.
pub fn of(vault: &Vault, memories: &Memories, everywhere: bool, today: Date) -> Vec<Passage> {
    let layout = &vault.layout;
    let mut files = match (everywhere, layout.profile.topics) {
        (true, _) => {
            let listed =
                listing::walk(&*vault.source, &vault.zones, "", layout.folder()).into_iter();
            listed
                .filter(|file| file.state == State::Readable && path::is_note(&file.path))
                .map(|file| file.path)
                .collect()
        }
        (false, Topics::None) => Vec::new(),
        (false, _) => vault.guarded_files(),
    };
    files.retain(|file| match layout.role(file) {
        _ if memories.index(file).is_some() || vault.settings.ignore.covers(file) => false,
        Some(Role::Main | Role::Note) => false,
        role => everywhere || role == Some(Role::Topic),
    });
    let read = |file: &String| {
        vault
            .note(file)
            .map(|note| cut(file, &note, layout.role(file) == Some(Role::Archive), today))
    };
    parallel::map(&files, 32, read)
        .into_iter()
        .flatten()
        .flatten()
        .collect()
}

fn cut(file: &str, note: &Note, archived: bool, today: Date) -> Vec<Passage> {
    let name = path::stem(path::name(file)).unwrap_or(file);
    let valid = |value| match value {
        DateValue::Valid(day) if day <= today => Some(day),
        _ => None,
    };
    let mut passages: Vec<Passage> = Vec::new();
    let (mut heading, mut open) = ("", false);
    for (line, (_, text)) in (1..)
        .zip(note.lines())
        .filter(|(_, (offset, _))| *offset >= note.body)
    {
        let is_heading = text.starts_with('#') && text.trim_start_matches('#').starts_with(' ');
        let says = !is_heading && text.contains(char::is_alphanumeric);
        let starts_item = !text.starts_with([' ', '\t']) && entry::after_bullet(text).is_some();
        match passages.last_mut() {
            _ if is_heading => heading = text.trim_start_matches(['#', ' ']),
            Some(last) if says && open && !starts_item => last.text.extend(["\n", text]),
            _ if says => {
                let (stamp, text) = entry::read(text, true);
                let day = stamp
                    .map(|stamp| stamp.value)
                    .or_else(|| Some(date::leading(name)?.value))
                    .and_then(valid);
                passages.push(Passage {
                    path: file.to_owned(),
                    line,
                    text,
                    subject: format!("{name}\n{heading}"),
                    day,
                    archived,
                });
            }
            _ => {}
        }
        open = says;
    }
    passages
}
