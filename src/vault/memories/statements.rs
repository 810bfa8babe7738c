//! The one notion of a fact, which entries, memory notes and the prose of living files share.

use std::collections::HashMap;
use std::sync::{LazyLock, OnceLock};

use super::Memories;
use super::living::{self, LivingFile};
use super::note::MemoryNote;
use super::parts::{self, Lead, Part};
use super::scope::Scope;
use super::tensions::{self, Tension};
use crate::facts::Fact;
use crate::markdown::date::DateValue;
use crate::markdown::entry::{self, Entry};
use crate::markdown::{Note, normalize};
use crate::parallel;
use crate::sort::StableSort;
use crate::vault::Vault;
use crate::vault::profile::ProfileName;

/// A longer memory is a document, of which only the start is searched for conflicts.
const MOST_PARTS: usize = 200;
/// In words: an entry or a value that is no longer is a line of a form.
const LONGEST_FORM: usize = 2;

/// What a memory note says. Each is analysed when it is first asked for.
#[derive(Default)]
pub struct Statements {
    whole: OnceLock<Fact>,
    /// Its fields and sentences. One that is all of it has no fact.
    parts: OnceLock<Vec<(Part, Option<Fact>)>>,
}

/// What makes a statement: an entry of the main file, a memory note, or neither.
#[derive(Clone, Copy)]
pub enum Owner<'a> {
    Entry(&'a Entry),
    /// With its index among the vault's own memories.
    Memory(usize, &'a MemoryNote),
    /// Any other text of a living file. A finding about it is only advice.
    Passage,
}

#[derive(Clone, Copy)]
pub struct Statement<'a> {
    pub owner: Owner<'a>,
    pub path: &'a str,
    pub note: &'a Note,
    pub line: usize,
    pub text: &'a str,
    pub fact: &'a Fact,
    /// What it stands below, if it was cut out of a longer text.
    pub lead: Option<&'a Lead>,
}

pub fn fact_of(entry: &Entry) -> Fact {
    Fact::new(&entry.text, entry.section.subject.as_deref())
}

impl MemoryNote {
    fn whole(&self) -> &Fact {
        let fact = || Fact::new(&entry::read(self.content(), true).1, self.entity.as_deref());
        self.statements.whole.get_or_init(fact)
    }

    fn parts(&self) -> &[(Part, Option<Fact>)] {
        self.statements.parts.get_or_init(|| {
            let whole = entry::read(self.content(), true).1;
            let mut parts = parts::cut(&self.note, MOST_PARTS);
            parts.truncate(MOST_PARTS);
            let analysed = |part: Part| {
                let fact = || Fact::new(&part.text, self.entity.as_deref());
                let fact = (part.text != whole).then(fact);
                (part, fact)
            };
            without_lists(parts).into_iter().map(analysed).collect()
        })
    }
}

/// Outside `dated`, what confines an entry: it repeats only those of the same occasion, or of none.
/// The same words under two dates tell of two events, and `Status: done` and `✅ Tested`
/// are about their headings.
pub fn occasion(vault: &Vault, entry: &Entry, fact: &Fact) -> Option<String> {
    let own = entry.stamp.as_ref().filter(|stamp| stamp.leading);
    let headed = entry
        .section
        .dates
        .first()
        .map(|(day, written)| (*day, written));
    let day = own.map(|it| (it.value, &it.written)).or(headed);
    let day = day.map(|(day, written)| match day {
        DateValue::Valid(day) => day.to_string(),
        _ => written.clone(),
    });
    let is_form = match field(&entry.text) {
        Some((_, value)) => value.split_whitespace().count() <= LONGEST_FORM,
        None => fact.weight() <= LONGEST_FORM && !entry.text.ends_with(['.', '。']),
    };
    let is_ticked = entry.text.starts_with(['✅', '✓']);
    let place = (is_form || is_ticked).then(|| entry.section.trail.clone());
    let occasion = day
        .into_iter()
        .chain(place)
        .reduce(|day, place| day + &place);
    occasion.filter(|_| vault.layout.profile.name != ProfileName::Dated)
}

/// A key that one memory gives twice has many values, or a subject that only a heading names.
fn without_lists(mut parts: Vec<Part>) -> Vec<Part> {
    let key = |text: &str| field(text).map(|(key, _)| key.to_lowercase());
    let mut uses: HashMap<String, usize> = HashMap::new();
    for key in parts.iter().filter_map(|part| key(&part.text)) {
        *uses.entry(key).or_default() += 1;
    }
    parts.retain(|part| key(&part.text).is_none_or(|key| uses[&key] == 1));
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

/// Everything that a vault's memory holds to be true: its entries, its own current memories, and
/// what its living files say.
pub struct CurrentFacts<'a> {
    pub vault: &'a Vault,
    pub memories: &'a Memories,
    entries: Vec<Fact>,
    /// The indices of the current memories, oldest first.
    current: Vec<usize>,
    /// These two are empty unless the scope is everything.
    living: OnceLock<Vec<LivingFile>>,
    pub tensions: Vec<Tension>,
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
        let mut current: Vec<usize> = memories
            .current()
            .filter(|index| scope.covers(&memories.all[*index]))
            .collect();
        current.stable_sort_by_key(|&at| (memories.all[at].created, memories.all[at].status, at));
        parallel::map(&current, 64, |index| memories.all[*index].whole());
        let entries = vault.layout.entries();
        let (living, tensions) = match scope {
            Scope::Everything => (OnceLock::new(), tensions::open(vault)),
            _ => (Vec::new().into(), Vec::new()),
        };
        CurrentFacts {
            vault,
            memories,
            entries: parallel::map(entries, 512, fact_of),
            current,
            living,
            tensions,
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
        self.with_memory_parts(self.of_entries().collect())
    }

    pub fn living_files(&self) -> &[LivingFile] {
        self.living.get_or_init(|| living::files(self.vault))
    }

    /// Each sentence, field and table row of the living files and the memories. None if all of them
    /// belong to entries and memories.
    pub fn prose(&self) -> Vec<Statement<'_>> {
        let files = self.living_files().iter();
        let all = Vec::from_iter(files.flat_map(|file| file.statements(self.vault)));
        if !all.iter().any(Statement::is_passage) {
            return Vec::new();
        }
        self.with_memory_parts(all)
    }

    /// What a conflict may be logged between: each entry and memory whole, and each passage.
    pub fn nameable(&self) -> Vec<Statement<'_>> {
        let passages = self.prose().into_iter().filter(Statement::is_passage);
        passages.chain(self.whole_statements()).collect()
    }

    fn with_memory_parts<'s>(&'s self, mut all: Vec<Statement<'s>>) -> Vec<Statement<'s>> {
        let parts = parallel::map(&self.current, 64, |at| self.memories.all[*at].parts());
        for (index, parts) in self.current.iter().zip(parts) {
            let whole = self.whole(*index);
            all.extend(parts.iter().map(|(part, fact)| Statement {
                line: part.line,
                text: &part.text,
                fact: fact.as_ref().unwrap_or(whole.fact),
                lead: Some(&part.lead),
                ..whole
            }));
        }
        all
    }

    /// Whether it is an entry in the record of one day or session, in a memory that is not `dated`.
    /// Such a section is a log within a living file.
    pub fn is_logged(&self, statement: &Statement) -> bool {
        let Owner::Entry(Entry { section, .. }) = statement.owner else {
            return false;
        };
        let title = section.subject.as_deref().unwrap_or("").to_lowercase();
        let is_session = title
            .strip_prefix("session")
            .is_some_and(|rest| rest.trim_start().starts_with(|c: char| !c.is_alphabetic()));
        self.vault.layout.profile.name != ProfileName::Dated
            && (is_session || !section.dates.is_empty())
    }

    /// The [`occasion`] of an entry.
    pub fn occasion(&self, statement: &Statement) -> Option<String> {
        match statement.owner {
            Owner::Entry(entry) => occasion(self.vault, entry, statement.fact),
            _ => None,
        }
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
                    lead: None,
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
            lead: None,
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
    /// Whether an ignore comment in its entry, memory or line names `rule`.
    pub fn ignores(&self, rule: &str) -> bool {
        match self.owner {
            Owner::Entry(entry) => entry
                .lines
                .clone()
                .any(|line| self.note.ignores(line, rule)),
            Owner::Memory(..) => self.note.ignores_anywhere(rule),
            Owner::Passage => self.note.ignores(self.line, rule),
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
            Owner::Entry(entry) if self.lead.is_none() => entry.source(self.note),
            _ => self.text,
        }
    }

    pub fn memory(&self) -> Option<&'a MemoryNote> {
        match self.owner {
            Owner::Entry(_) | Owner::Passage => None,
            Owner::Memory(_, memory) => Some(memory),
        }
    }

    pub fn is_passage(&self) -> bool {
        matches!(self.owner, Owner::Passage)
    }

    pub fn noun(&self) -> &'static str {
        match self.owner {
            Owner::Entry(_) => "entry",
            Owner::Memory(..) => "memory",
            Owner::Passage => "passage",
        }
    }
}
