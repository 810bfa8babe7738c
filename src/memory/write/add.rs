//! Builds the change that adds one entry to the main file.

use jiff::civil::Date;

use super::duplicate_check;
use super::stamping::stamped;
use crate::check::finding::redacted_excerpt;
use crate::check::rules::facts::duplicates;
use crate::check::{Finding, load};
use crate::error::{Code, Error, Result};
use crate::facts::{self, Relation};
use crate::ledger::change::plan::{IfStale, Plan};
use crate::ledger::change::{Action, Change, Edit, Op};
use crate::ledger::history::store::Store;
use crate::markdown::date;
use crate::markdown::edit::placement;
use crate::markdown::entry::{self, Entry, EntryFormat};
use crate::vault::Vault;
use crate::vault::memories::note::MemoryStatus;
use crate::vault::memories::statements::{CurrentFacts, Statement};
use crate::vault::profile::layout::{MAIN_FILES, Main};

pub struct Addition<'a> {
    pub text: &'a str,
    pub section: Option<&'a str>,
    /// Text that finds the one entry that this one replaces.
    pub supersedes: Option<&'a str>,
}

pub enum Built {
    /// The change, and the entries that the new one is like or disagrees with.
    Change(Change, Vec<Finding>),
    /// The memory says this already, in the file at this path. With a warning if that will not last.
    Known(String, Option<Finding>),
}

pub fn build(vault: &Vault, store: &Store, addition: &Addition, today: Date) -> Result<Built> {
    let path = vault.layout.main.as_deref().unwrap_or(MAIN_FILES[0]);
    let old = vault.layout.content.as_deref();
    let text = stamped(
        vault,
        unbulleted(addition.text, vault.layout.profile.entry)?,
        today,
    );
    let superseded = addition
        .supersedes
        .map(|text| find(old, text))
        .transpose()?;
    let replaced = old.zip(superseded);
    let section = section(addition.section, replaced);
    let archiving = replaced.map(|(main, entry)| archiving(vault, path, main, entry));
    let mut edits = vec![Edit::new(path, Action::AddEntry { text, section })];
    edits.extend(archiving.iter().flatten().cloned());
    let change = Change::new(Op::Add, edits);
    let plan = Plan::of(vault, store, &change, IfStale::Refuse)?;
    // Read here, they serve every state that is derived from this one.
    vault.memories();
    let after = vault.with_source(plan.applied_to(&vault.source));
    let new = after.layout.content.as_deref();
    let (new, index) = new
        .and_then(|new| Some((new, newcomer(old, superseded, new)?)))
        .ok_or_else(|| no_entry(path))?;
    let current_facts = CurrentFacts::of(&after);
    match (relations(&after, &current_facts, index)?, archiving) {
        (Relations::New(warnings), _) => {
            ensure_loaded(vault, old, new, &new.entries[index])?;
            Ok(Built::Change(change, warnings))
        }
        // The new fact was added earlier, and only the old one has yet to go.
        (Relations::Twin(twin), Some(edits)) => {
            let warnings = Vec::from_iter(if_scratch(&twin));
            Ok(Built::Change(Change::new(Op::Add, edits), warnings))
        }
        (Relations::Twin(twin), None) => Ok(Built::Known(twin.path.to_owned(), if_scratch(&twin))),
    }
}

/// The caller counts on a fact that `sweep` will forget.
fn if_scratch(twin: &Statement) -> Option<Finding> {
    let memory = twin
        .memory()
        .filter(|it| it.status == MemoryStatus::Scratch)?;
    let hint = format!("to keep it, run `memvet promote {} working`", memory.name());
    Some(duplicate_check::left_as_it_is(
        memory,
        "the fact is only scratch, which expires",
        hint,
    ))
}

/// The section that was named, or else the one that the superseded entry stands in.
fn section(named: Option<&str>, replaced: Option<(&Main, &Entry)>) -> Option<String> {
    let words = named
        .unwrap_or("")
        .trim()
        .trim_start_matches('#')
        .split_whitespace();
    let named = Some(words.collect::<Vec<_>>().join(" ")).filter(|name| !name.is_empty());
    // Under a date, the new entry would seem as old as the one that it replaces.
    let undated = replaced.filter(|(_, entry)| entry.section.dates.is_empty());
    named.or_else(|| undated.and_then(|(main, entry)| placement::section_of(&main.note, entry)))
}

/// The edits that move `entry` from the main file at `path` to the archive.
fn archiving(vault: &Vault, path: &str, main: &Main, entry: &Entry) -> Vec<Edit> {
    let source = entry.source(&main.note).to_owned();
    let text = placement::archived(entry, &source);
    let start = placement::ARCHIVE_START.to_owned();
    vec![
        Edit::new(path, Action::RemoveEntry { source }),
        Edit::new(&vault.archive(), Action::Append { text, start }),
    ]
}

fn no_entry(path: &str) -> Error {
    let hint = format!(
        "write a fact in plain words, and see that {path} does not end inside a code fence or a comment"
    );
    Error::new(
        Code::SyntaxBreak,
        "the text would not be read as an entry",
        hint,
    )
}

fn unbulleted(text: &str, shape: EntryFormat) -> Result<&str> {
    let text = text.trim();
    if shape == EntryFormat::Block && text.lines().any(entry::is_block_separator) {
        return Err(Error::new(
            Code::InvalidArgs,
            "a line that holds only `§` would split the entry",
            "add each part by itself",
        ));
    }
    // A box stays, and a number may be the day of `6. März 2026`.
    let is_bullet =
        |marker: &str| entry::after_bullet(marker) == Some("") && date::leading(text).is_none();
    Ok(text
        .split_once([' ', '\t'])
        .filter(|(marker, _)| is_bullet(marker))
        .map_or(text, |(_, rest)| rest.trim_start()))
}

fn find<'a>(main: Option<&'a Main>, wanted: &str) -> Result<&'a Entry> {
    let spaced = |text: &str| {
        text.split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
            .to_lowercase()
    };
    let (whole, part) = (spaced(&entry::read(wanted, true).1), spaced(wanted));
    let entries = || {
        main.into_iter().flat_map(|main| {
            main.entries
                .iter()
                .map(|entry| (entry, &main.note.text[entry.span.clone()]))
        })
    };
    let mut found: Vec<&Entry> = entries()
        .filter(|(e, _)| spaced(&e.text) == whole)
        .map(|(entry, _)| entry)
        .collect();
    if found.len() != 1 {
        found = entries()
            .filter(|(_, source)| spaced(source).contains(&part))
            .map(|(entry, _)| entry)
            .collect();
    }
    match found[..] {
        [only] => Ok(only),
        [] => Err(Error::new(
            Code::TextNotFound,
            format!("no entry holds `{}`", redacted_excerpt(wanted)),
            "copy a part of the old entry exactly",
        )),
        _ => {
            let lines: Vec<String> = found
                .iter()
                .take(10)
                .map(|entry| entry.line().to_string())
                .collect();
            let message = format!(
                "`{}` is in {} entries, on lines {}",
                redacted_excerpt(wanted),
                found.len(),
                lines.join(", ")
            );
            Err(Error::new(
                Code::AmbiguousMatch,
                message,
                "give more of the entry that is meant",
            ))
        }
    }
}

/// Where among the `new` entries the added one is.
fn newcomer(old: Option<&Main>, superseded: Option<&Entry>, new: &Main) -> Option<usize> {
    let kept = old
        .iter()
        .flat_map(|old| &old.entries)
        .filter(|entry| superseded.is_none_or(|gone| gone.span != entry.span));
    let same = kept
        .clone()
        .zip(&new.entries)
        .take_while(|(old, new)| old.text == new.text)
        .count();
    (new.entries.len() > kept.count()).then_some(same)
}

enum Relations<'a> {
    /// With the warnings about what it is like, or disagrees with.
    New(Vec<Finding>),
    /// This says exactly the same.
    Twin(Statement<'a>),
}

/// Of the entry at `index`. A near-duplicate is refused.
fn relations<'a>(
    vault: &Vault,
    current_facts: &'a CurrentFacts,
    index: usize,
) -> Result<Relations<'a>> {
    // Entries come first among these.
    let mut others = current_facts.whole_statements();
    let own = others.remove(index);
    let related = others.into_iter().filter_map(|other| {
        let relation = facts::compare(own.fact, other.fact)?;
        let rule = duplicates::wording(relation).0.id;
        (!own.ignores(rule) && !other.ignores(rule)).then_some((other, relation))
    });
    let related: Vec<(Statement, Relation)> = related.collect();
    let all = |wanted| {
        related
            .iter()
            .filter(move |it| it.1 == wanted)
            .map(|it| it.0)
    };
    if let Some(twin) = all(Relation::Duplicate).next() {
        return Ok(Relations::Twin(twin));
    }
    if let Some(twin) = all(Relation::NearDuplicate).next() {
        let hint = match twin.memory().map(|memory| memory.name()) {
            Some(id) => format!(
                "to add to that memory, use `memvet revise {id}`; to replace it, `memvet remember --supersedes {id}`"
            ),
            None => "to replace that entry, pass a part of its text as `--supersedes`".to_owned(),
        };
        return Err(Error {
            hint,
            ..duplicate_check::duplicate_error(&twin)
        });
    }
    let is_own = |one: &Statement| (one.path, one.line) == (own.path, own.line);
    let mut warnings = duplicate_check::conflicts_of(vault, current_facts, is_own);
    warnings.extend(all(Relation::Similar).take(5).map(|other| {
        let (rule, verb) = duplicates::wording(Relation::Similar);
        let finding = Finding::new(
            rule,
            own.path,
            own.line,
            format!("the entry {verb} another"),
        );
        finding.about_statement(&own).and_statement(&other)
    }));
    Ok(Relations::New(warnings))
}

fn ensure_loaded(vault: &Vault, old: Option<&Main>, new: &Main, entry: &Entry) -> Result<()> {
    let Some(limit) = load::limit(vault) else {
        return Ok(());
    };
    let lost_before = old
        .and_then(|old| load::usage(&old.note, &limit)?.lost)
        .map_or(0, |lost| lost.len());
    let Some(load::Usage {
        used,
        limit: most,
        unit,
        lost: Some(lost),
    }) = load::usage(&new.note, &limit)
    else {
        return Ok(());
    };
    if lost.len() > lost_before || lost.contains(&entry.span.start) {
        let message = format!(
            "the file would have {used} {unit}, and {} loads only {most}",
            limit.host
        );
        return Err(Error::new(
            Code::OverLimit,
            message,
            "make room first: replace an entry with `--supersedes`, or move detail to a note of its own",
        ));
    }
    Ok(())
}
