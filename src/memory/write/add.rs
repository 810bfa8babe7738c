//! Builds the change that adds one entry to the main file.

use std::ops::Range;

use jiff::civil::Date;

use super::duplicate_check::{self, DuplicateCheck};
use super::stamping::stamped;
use super::target::TargetEntry;
use crate::check::finding::redacted_excerpt;
use crate::check::rule::Memory;
use crate::check::rules::layout::indexed_twice;
use crate::check::{Finding, load};
use crate::error::{Code, Error, Result};
use crate::ledger::change::plan::{IfStale, Plan, raced};
use crate::ledger::change::{Action, Change, Edit, Op};
use crate::ledger::history::store::Store;
use crate::markdown::edit::placement;
use crate::markdown::entry::{self, Entry, EntryFormat};
use crate::markdown::marks::Ending;
use crate::markdown::{date, normalize, text};
use crate::vault::memories::note::MemoryStatus;
use crate::vault::memories::statements::{CurrentFacts, Statement};
use crate::vault::profile::ProfileName;
use crate::vault::profile::layout::{MAIN_FILES, Main};
use crate::vault::{Vault, path};

pub struct Addition<'a> {
    pub text: &'a str,
    pub section: Option<&'a str>,
    /// The entry that this one replaces: its `PATH:LINE`, or text that finds it.
    pub supersedes: Option<&'a str>,
}

pub enum Built {
    /// The change, the entries that the new one is like or disagrees with, and the one that it replaces.
    Change(Change, Vec<Finding>, Option<String>),
    /// The memory says this already, in the file at this path. With a warning if that will not last.
    Known(String, Option<Finding>),
}

pub fn build(vault: &Vault, store: &Store, addition: &Addition, today: Date) -> Result<Built> {
    if vault.layout.chosen && vault.layout.profile.name == ProfileName::Notes {
        let message = "the profile `notes` has no main file to add to";
        let hint = "use `memvet remember`, or `memvet append` with a note's path";
        return Err(Error::new(Code::SyntaxBreak, message, hint));
    }
    let path = vault.layout.main.as_deref().unwrap_or(MAIN_FILES[0]);
    let old = vault.layout.content.as_deref();
    let text = unbulleted(addition.text, vault.layout.profile.entry)?;
    let text = stamped(vault, text, today);
    let target = addition
        .supersedes
        .map(|it| superseded(vault, path, it))
        .transpose()?;
    let quote = target.as_ref().map(TargetEntry::quote);
    let is_listed =
        |entry: &&Entry| old.is_some_and(|it| it.entries.iter().any(|it| it.span == entry.span));
    let superseded = target
        .iter()
        .filter(|it| it.path == path && it.lines == it.entry.lines)
        .map(|it| &it.entry)
        .find(is_listed);
    let section = section(addition.section, old.zip(superseded));
    let archiving = target.as_ref().map(|it| it.ended(Ending::Superseded));
    let mut edits = vec![Edit::new(path, Action::AddEntry { text, section })];
    match (&target, old.zip(superseded)) {
        // Taken out by its text, so that a write which is held still applies after others.
        (Some(target), Some((main, entry))) if is_unique(main, entry) => {
            let source = entry.source(&main.note).to_owned();
            edits.extend([
                Edit::new(path, Action::RemoveEntry { source }),
                target.archiving(Ending::Superseded),
            ]);
        }
        (Some(target), _) if target.path == path => edits
            .splice(..0, archiving.clone().unwrap_or_default())
            .for_each(drop),
        _ => edits.extend(archiving.iter().flatten().cloned()),
    }
    let change = Change::new(Op::Add, edits);
    let plan = Plan::of(vault, store, &change, IfStale::Refuse)?;
    // The new entry is found by comparing the plan with the entries that were read before it.
    let planned = plan.files.first().and_then(|file| file.before.clone());
    if planned.map(|it| text::decode(it).0).as_ref() != old.map(|main| &main.note.text) {
        return Err(raced(path));
    }
    let after = vault.with_source(plan.applied_to(&vault.source));
    let new = after.layout.content.as_deref();
    let (new, index) = new
        .and_then(|new| Some((new, newcomer(old, superseded, new)?)))
        .ok_or_else(|| no_entry(path))?;
    let entry = &new.entries[index];
    let is_own = |one: &Statement| (one.path, one.line) == (path, entry.line());
    let current_facts = CurrentFacts::of(&after);
    match duplicate_check::duplicates(&current_facts, &is_own)? {
        DuplicateCheck::New(similar) => {
            ensure_loaded(vault, old, new, entry)?;
            let conflicts = duplicate_check::conflicts(&current_facts, &is_own);
            let (vault, main, mut twice) = (&after, new, Vec::new());
            indexed_twice::judge(
                &Memory {
                    vault,
                    path,
                    main,
                    today,
                },
                &mut twice,
            );
            twice.retain(|it| {
                it.line == entry.line() || it.related.iter().any(|it| it.line == entry.line())
            });
            Ok(Built::Change(
                change,
                [conflicts, similar, twice].concat(),
                quote,
            ))
        }
        DuplicateCheck::Known { path, .. } => {
            let warning = if_scratch(&after, &path);
            Ok(match archiving {
                // The new fact was added earlier, and only the old one has yet to go.
                Some(edits) => {
                    Built::Change(Change::new(Op::Add, edits), Vec::from_iter(warning), quote)
                }
                None => Built::Known(path, warning),
            })
        }
    }
}

/// A warning if the fact is known only from a memory at `path` that `sweep` will forget.
fn if_scratch(vault: &Vault, path: &str) -> Option<Finding> {
    let memory = vault.memories().at(path)?;
    let hint = format!("to keep it, run `memvet promote {} working`", memory.name());
    let message = "the fact is only scratch, which expires";
    (memory.status == MemoryStatus::Scratch)
        .then(|| duplicate_check::left_as_it_is(memory, message, hint))
}

/// The section that was named, or else the one that the superseded entry stands in.
fn section(named: Option<&str>, replaced: Option<(&Main, &Entry)>) -> Option<String> {
    let named = named.map(|name| normalize::single_spaced(name.trim().trim_start_matches('#')));
    let named = named.filter(|name| !name.is_empty());
    // Under a date, the new entry would seem as old as the one that it replaces.
    let undated = replaced.filter(|(_, entry)| entry.section.dates.is_empty());
    named.or_else(|| undated.and_then(|(main, entry)| placement::section_of(&main.note, entry)))
}

fn is_unique(main: &Main, entry: &Entry) -> bool {
    let is_twin = |it: &&Entry| it.source(&main.note) == entry.source(&main.note);
    main.entries.iter().filter(is_twin).count() == 1
}

/// The entry that `name` gives the place of, or that holds it in the main file at `main`.
fn superseded<'a>(vault: &'a Vault, main: &str, name: &str) -> Result<TargetEntry<'a>> {
    let place =
        path::with_line(name).filter(|(file, _)| path::is_note(file) && !file.contains(": "));
    if let Some(memory) = vault.memories().at(place.map_or(name, |it| it.0)) {
        let hint = format!("use `memvet remember TEXT --supersedes {}`", memory.name());
        return Err(Error::new(
            Code::InvalidSource,
            format!("{name} is a memory, and no entry"),
            hint,
        ));
    }
    match place {
        Some((file, line)) => TargetEntry::at(vault, file, line),
        None => TargetEntry::at(
            vault,
            main,
            find(vault.layout.content.as_deref(), name)?.line(),
        ),
    }
}

fn no_entry(path: &str) -> Error {
    let hint = format!(
        "write a fact in plain words, and see that {path} does not end inside a code fence or a comment"
    );
    let message = "the text would not be read as an entry";
    Error::new(Code::SyntaxBreak, message, hint)
}

fn unbulleted(text: &str, shape: EntryFormat) -> Result<&str> {
    let text = text.trim();
    if shape == EntryFormat::Block && text.lines().any(entry::is_block_separator) {
        let message = "a line that holds only `§` would split the entry";
        let hint = "add each part by itself";
        return Err(Error::usage(message, hint));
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
    let spaced = normalize::label;
    let (whole, part) = (spaced(&entry::read(wanted, true).1), spaced(wanted));
    let (entries, text) = main.map_or((&[][..], ""), |it| (&it.entries, &it.note.text));
    let mut found = Vec::from_iter(entries.iter().filter(|it| spaced(&it.text) == whole));
    if found.len() != 1 {
        let holds_part = |entry: &&Entry| spaced(&text[entry.span.clone()]).contains(&part);
        found = entries.iter().filter(holds_part).collect();
    }
    let wanted = redacted_excerpt(wanted);
    match found[..] {
        [only] => Ok(only),
        [] => {
            let message = format!("no entry holds `{wanted}`");
            let hint = "copy a part of the old entry exactly";
            Err(Error::new(Code::TextNotFound, message, hint))
        }
        _ => {
            let lines = Vec::from_iter(found.iter().take(10).map(|it| it.line().to_string()));
            let (count, lines) = (found.len(), lines.join(", "));
            let message = format!("`{wanted}` is in {count} entries, on lines {lines}");
            let hint = "give more of the entry that is meant";
            Err(Error::new(Code::AmbiguousMatch, message, hint))
        }
    }
}

/// Where among the `new` entries the added one is.
fn newcomer(old: Option<&Main>, superseded: Option<&Entry>, new: &Main) -> Option<usize> {
    let old = old.iter().flat_map(|old| &old.entries);
    let kept = old.filter(|entry| superseded.is_none_or(|gone| gone.span != entry.span));
    let pairs = kept.clone().zip(&new.entries);
    // One of them may have lost a child.
    let same = pairs
        .take_while(|(old, new)| {
            old.text.lines().next() == new.text.lines().next() && old.text.len() >= new.text.len()
        })
        .count();
    (new.entries.len() > kept.count()).then_some(same)
}

fn ensure_loaded(vault: &Vault, old: Option<&Main>, new: &Main, entry: &Entry) -> Result<()> {
    let Some(limit) = load::limit(vault) else {
        return Ok(());
    };
    let lost_before = old
        .and_then(|old| load::usage(&old.note, &limit)?.lost)
        .map_or(0, |lost| lost.len());
    let overflows =
        |lost: &Range<usize>| lost.len() > lost_before || lost.contains(&entry.span.start);
    match load::usage(&new.note, &limit) {
        Some(usage) if usage.lost.as_ref().is_some_and(overflows) => {
            let (used, unit, host, most) = (usage.used, usage.unit, limit.host, usage.limit);
            let message =
                format!("the file would have {used} {unit}, and {host} loads only {most}");
            let hint = "make room first: replace an entry with `--supersedes`, or move detail to \
                a note of its own";
            Err(Error::new(Code::OverLimit, message, hint))
        }
        _ => Ok(()),
    }
}
