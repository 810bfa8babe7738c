//! Reads a vault's living files as statements, and tells which files are copies of others.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::note;
use super::parts::{self, Part};
use super::statements::{Owner, Statement};
use crate::facts::Fact;
use crate::markdown::Note;
use crate::markdown::entry::Entry;
use crate::parallel;
use crate::vault::Vault;
use crate::vault::profile::layout::Main;

/// A copy shares at least this many parts with earlier files, and two thirds of all its parts.
const FEWEST_COPIED: usize = 8;
/// In bytes. Any two files may share a shorter part.
const SHORTEST_COPIED: usize = 24;
const FEWEST_TIMED: usize = 30;

pub struct LivingFile {
    pub path: String,
    pub note: Note,
    /// The file that most of it repeats. What it repeats is not among its passages.
    pub original: Option<String>,
    passages: Vec<(Part, Fact)>,
}

/// The main file first. None at all if there is nothing but its entries.
pub fn files(vault: &Vault) -> Vec<LivingFile> {
    let mut paths = vault.living_files();
    paths.retain(|file| !vault.settings.ignore.covers(file));
    let read = |file: &String| Some((file.clone(), vault.note(file).ok()?));
    let mut notes = Vec::from_iter(parallel::map(&paths, 64, read).into_iter().flatten());
    notes.retain(|(_, note)| holds_now(note));
    if let Some((path, main)) = vault.layout.main_file()
        && (!notes.is_empty() || has_prose(main))
    {
        notes.insert(0, (path.to_owned(), main.note.clone()));
    }
    let mut parts = parallel::map(&notes, 16, |(_, note)| parts::cut(note, usize::MAX));
    let originals = take_copies(&mut parts).into_iter();
    let originals = Vec::from_iter(originals.map(|at| Some(notes[at?].0.clone())));
    let analyse = |parts: &Vec<Part>| parallel::map(parts, 512, |it| Fact::new(&it.text, None));
    let facts = parallel::map(&parts, 8, analyse);
    let file = |(((path, note), original), (parts, facts)): (_, (Vec<Part>, _))| LivingFile {
        path,
        note,
        original,
        passages: parts.into_iter().zip(facts).collect(),
    };
    let contents = parts.into_iter().zip(facts);
    let files = notes.into_iter().zip(originals).zip(contents);
    files.map(file).collect()
}

/// Whether the statements of a living file count: it is neither retired nor a log by another name.
pub fn holds_now(note: &Note) -> bool {
    note::is_in_force(note) && !is_timed(note)
}

/// Whether it is a log by another name: many of its lines, and a tenth of all, give a time of day.
fn is_timed(note: &Note) -> bool {
    let is_time = |bytes: &[u8]| matches!(bytes, [b'0'..=b'9', b':', b'0'..=b'5', b'0'..=b'9', next] if !next.is_ascii_digit());
    let lines = note
        .text
        .split_inclusive('\n')
        .filter(|line| !line.trim().is_empty());
    let timed = lines
        .clone()
        .filter(|line| line.as_bytes().windows(5).any(is_time));
    timed.count() >= FEWEST_TIMED.max(lines.count() / 10)
}

fn has_prose(main: &Main) -> bool {
    (1..).zip(main.note.lines()).any(|(number, (_, line))| {
        line.contains(char::is_alphanumeric)
            && !line.starts_with('#')
            && entry_at(&main.entries, number).is_none()
    })
}

pub fn entry_at(entries: &[Entry], line: usize) -> Option<&Entry> {
    let entry = entries.get(entries.partition_point(|it| *it.lines.end() < line))?;
    entry.lines.contains(&line).then_some(entry)
}

/// For each file that is a copy, the first of its kind. Copies keep only what is new in them.
fn take_copies(files: &mut [Vec<Part>]) -> Vec<Option<usize>> {
    let mut first_in: HashMap<String, usize> = HashMap::new();
    let mut originals: Vec<Option<usize>> = Vec::new();
    for (index, parts) in files.iter_mut().enumerate() {
        let texts = parts.iter().map(|part| &part.text);
        let texts: HashSet<&String> = texts.filter(|it| it.len() >= SHORTEST_COPIED).collect();
        let mut shared: BTreeMap<usize, usize> = BTreeMap::new();
        for source in texts.iter().filter_map(|text| first_in.get(*text)) {
            *shared
                .entry(originals[*source].unwrap_or(*source))
                .or_default() += 1;
        }
        let most = shared.into_iter().max_by_key(|(_, count)| *count);
        let most = most.filter(|(_, count)| *count >= FEWEST_COPIED.max(texts.len() * 2 / 3));
        originals.push(most.map(|(source, _)| source));
        parts.retain(|part| {
            let first = *first_in.entry(part.text.clone()).or_insert(index);
            first == index || most.is_none()
        });
    }
    originals
}

impl LivingFile {
    /// A sentence of an entry has that entry for its owner.
    pub fn statements<'a>(&'a self, vault: &'a Vault) -> impl Iterator<Item = Statement<'a>> {
        let is_main = vault.layout.main.as_ref() == Some(&self.path);
        let entries = if is_main { vault.layout.entries() } else { &[] };
        self.passages.iter().map(move |(part, fact)| Statement {
            owner: entry_at(entries, part.line).map_or(Owner::Passage, Owner::Entry),
            path: &self.path,
            note: &self.note,
            line: part.line,
            text: &part.text,
            fact,
            lead: Some(&part.lead),
        })
    }
}
