//! The one notion of a fact, which entries and memory notes share.

use std::collections::HashMap;
use std::sync::{LazyLock, OnceLock};

use super::Memories;
use super::note::MemoryNote;
use super::scope::Scope;
use crate::facts::Fact;
use crate::markdown::entry::{self, Entry};
use crate::markdown::parse::fences;
use crate::markdown::{Note, normalize, text};
use crate::parallel;
use crate::vault::Vault;

/// A longer memory is a document, of which only the start is searched for conflicts.
const MOST_PARTS: usize = 200;

/// What a memory note says. Each is analysed when it is first asked for.
#[derive(Default)]
pub struct Statements {
    whole: OnceLock<Fact>,
    /// Its fields and sentences, each with its line and text. One that is all of it has no fact.
    parts: OnceLock<Vec<(usize, String, Option<Fact>)>>,
}

/// What makes a statement: an entry of the main file, or a memory note.
#[derive(Clone, Copy)]
pub enum Owner<'a> {
    Entry(&'a Entry),
    /// With its index among the vault's own memories.
    Memory(usize, &'a MemoryNote),
}

#[derive(Clone, Copy)]
pub struct Statement<'a> {
    pub owner: Owner<'a>,
    pub path: &'a str,
    pub note: &'a Note,
    pub line: usize,
    pub text: &'a str,
    pub fact: &'a Fact,
}

pub fn fact_of(entry: &Entry) -> Fact {
    Fact::new(&entry.text, entry.section.subject.as_deref())
}

impl MemoryNote {
    fn whole(&self) -> &Fact {
        let fact = || Fact::new(&entry::read(self.content(), true).1, self.entity.as_deref());
        self.statements.whole.get_or_init(fact)
    }

    fn parts(&self) -> &[(usize, String, Option<Fact>)] {
        self.statements.parts.get_or_init(|| {
            let whole = entry::read(self.content(), true).1;
            let part = |(line, text): (usize, String)| {
                let fact = (text != whole).then(|| Fact::new(&text, self.entity.as_deref()));
                (line, text, fact)
            };
            without_lists(parts(self)).into_iter().map(part).collect()
        })
    }
}

/// Each sentence outside headings and code, with its line. A line that starts in lower case, and
/// is no field, goes on from the one before.
fn parts(memory: &MemoryNote) -> Vec<(usize, String)> {
    let mut lines: Vec<(usize, String)> = Vec::new();
    let source: Vec<&str> = memory.content().lines().take(MOST_PARTS).collect();
    let mut open = false;
    for ((number, line), in_code) in (memory.line()..)
        .zip(&source)
        .zip(fences::ends_in_code(&source))
    {
        let line = line.trim();
        let says =
            !in_code && !fences::is_fence(line) && !line.is_empty() && !line.starts_with('#');
        let continues =
            open && says && line.starts_with(char::is_lowercase) && field(line).is_none();
        match lines.last_mut() {
            Some((_, last)) if continues => *last += &format!(" {line}"),
            _ => lines.extend(says.then(|| (number, entry::read(line, true).1))),
        }
        open = says && line.len() > 40 && field(line).is_none();
    }
    let sentences = |(number, line): &(usize, String)| {
        text::sentences(line)
            .map(|one| (*number, one.to_owned()))
            .collect::<Vec<_>>()
    };
    lines.iter().flat_map(sentences).take(MOST_PARTS).collect()
}

/// A key that one memory gives twice has many values, or a subject that only a heading names.
fn without_lists(mut parts: Vec<(usize, String)>) -> Vec<(usize, String)> {
    let key = |text: &str| field(text).map(|(key, _)| key.to_lowercase());
    let mut uses: HashMap<String, usize> = HashMap::new();
    for key in parts.iter().filter_map(|(_, text)| key(text)) {
        *uses.entry(key).or_default() += 1;
    }
    parts.retain(|(_, text)| key(text).is_none_or(|key| uses[&key] == 1));
    parts
}

/// The key and the value of `key: value`, whether the key is bold or not.
pub fn field(text: &str) -> Option<(&str, &str)> {
    let (key, rest) = text.split_once([':', '：'])?;
    let [key, value] = [key, rest].map(|part| part.trim_matches([' ', '*', '_']));
    let is_key = key.starts_with(char::is_alphabetic)
        && key
            .chars()
            .all(|c| c.is_alphanumeric() || "_- ".contains(c))
        && key.split(' ').count() <= 4;
    // Not so in `10:30`, `std::fs` and `https://`.
    let divides = rest.starts_with([' ', '*', '_'])
        || (key.ends_with(char::is_alphabetic)
            && rest.starts_with(|c: char| c.is_ascii_digit() || c == '$' || !c.is_ascii()))
        || !text.contains(':');
    (is_key && divides && !value.is_empty()).then_some((key, value))
}

/// Everything that a vault's memory holds to be true: its entries, and its own current memories.
pub struct CurrentFacts<'a> {
    pub vault: &'a Vault,
    pub memories: &'a Memories,
    entries: Vec<Fact>,
    /// The indices of the current memories, oldest first.
    current: Vec<usize>,
}

impl<'a> CurrentFacts<'a> {
    pub fn of(vault: &'a Vault) -> CurrentFacts<'a> {
        CurrentFacts::within(vault, &Scope::Everything)
    }

    pub fn within(vault: &'a Vault, scope: &Scope) -> CurrentFacts<'a> {
        static NONE: LazyLock<Memories> = LazyLock::new(Memories::default);
        let memories = match scope {
            Scope::Entries => &NONE,
            _ => vault.memories(),
        };
        let mut current: Vec<usize> = (0..memories.all.len())
            .filter(|index| memories.is_current(*index) && scope.covers(&memories.all[*index]))
            .collect();
        current.sort_unstable_by_key(|&at| (memories.all[at].created, memories.all[at].status, at));
        parallel::map(&current, 64, |index| memories.all[*index].whole());
        let entries = vault.layout.entries();
        CurrentFacts {
            vault,
            memories,
            entries: parallel::map(entries, 512, fact_of),
            current,
        }
    }

    /// Each entry and each memory, whole.
    pub fn whole_statements(&self) -> Vec<Statement<'_>> {
        self.of_entries()
            .chain(self.current.iter().map(|index| self.whole(*index)))
            .collect()
    }

    /// Each entry, and each sentence or field of a memory.
    pub fn parts(&self) -> Vec<Statement<'_>> {
        let mut all: Vec<Statement> = self.of_entries().collect();
        let parts = parallel::map(&self.current, 64, |at| self.memories.all[*at].parts());
        for (index, parts) in self.current.iter().zip(parts) {
            let whole = self.whole(*index);
            all.extend(parts.iter().map(|(line, text, fact)| Statement {
                line: *line,
                text,
                fact: fact.as_ref().unwrap_or(whole.fact),
                ..whole
            }));
        }
        all
    }

    fn of_entries(&self) -> impl Iterator<Item = Statement<'_>> {
        let main = self.vault.layout.main_file();
        main.into_iter().flat_map(|(path, main)| {
            main.entries
                .iter()
                .zip(&self.entries)
                .map(move |(entry, fact)| Statement {
                    owner: Owner::Entry(entry),
                    path,
                    note: &main.note,
                    line: entry.line(),
                    text: &entry.text,
                    fact,
                })
        })
    }

    fn whole(&self, index: usize) -> Statement<'a> {
        let memory = &*self.memories.all[index];
        Statement {
            owner: Owner::Memory(index, memory),
            path: &memory.path,
            note: &memory.note,
            line: memory.line(),
            text: memory.content(),
            fact: memory.whole(),
        }
    }

    /// Whether two statements are never compared with each other: they are one memory's, or about
    /// different entities, sections or times, or one memory was distilled from the other.
    pub fn are_apart(&self, one: &Statement, other: &Statement) -> bool {
        let (Owner::Memory(a, ours), Owner::Memory(b, theirs)) = (one.owner, other.owner) else {
            return false;
        };
        let entities = ours.entity.as_deref().zip(theirs.entity.as_deref());
        a == b
            || entities.is_some_and(|(a, b)| normalize::label(a) != normalize::label(b))
            || one
                .section()
                .zip(other.section())
                .is_some_and(|(a, b)| a != b)
            || ours.ends_before(theirs)
            || theirs.ends_before(ours)
            || self.memories.are_kin(a, b)
    }
}

impl<'a> Statement<'a> {
    /// Whether an ignore comment in its entry or memory names `rule`.
    pub fn ignores(&self, rule: &str) -> bool {
        match self.owner {
            Owner::Entry(entry) => entry
                .lines
                .clone()
                .any(|line| self.note.ignores(line, rule)),
            Owner::Memory(..) => self.note.ignores_anywhere(rule),
        }
    }

    /// The subheading that a memory's field stands under, such as `## Staging`.
    fn section(&self) -> Option<String> {
        let memory = self.memory().filter(|_| field(self.text).is_some())?;
        let above = memory.content().lines().take(self.line - memory.line());
        let heading = above.filter_map(|line| line.strip_prefix("##")).last()?;
        Some(normalize::label(heading.trim_start_matches('#')))
    }

    /// As it is written.
    pub fn source(&self) -> &str {
        match self.owner {
            Owner::Entry(entry) => entry.source(self.note),
            Owner::Memory(..) => self.text,
        }
    }

    pub fn memory(&self) -> Option<&'a MemoryNote> {
        match self.owner {
            Owner::Entry(_) => None,
            Owner::Memory(_, memory) => Some(memory),
        }
    }

    pub fn noun(&self) -> &'static str {
        if self.memory().is_some() {
            "memory"
        } else {
            "entry"
        }
    }
}
