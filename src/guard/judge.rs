//! The one function that judges a change, for the hook, a range, the work tree and the ledger alike.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ops::Range;
use std::sync::Arc;

use jiff::civil::Date;

use super::fate::{self, Fate, Fates, Pair};
use super::history::Survivors;
use super::repairs::{self, LazyResolvers};
use super::rules;
use super::rules::garbled::{self, Garbled};
use super::rules::shrinkage::Shrinkage;
use crate::check::{Finding, secret};
use crate::error::Result;
use crate::markdown::Note;
use crate::markdown::entry::{self, Entry};
use crate::vault::files::overlay::Content;
use crate::vault::files::{Source, Unreadable, walk};
use crate::vault::profile::layout::{self, FileRole};
use crate::vault::profile::{DAILY_FOLDER, ProfileName};
use crate::vault::settings::Class;
use crate::vault::{Vault, path};

pub struct Case<'a> {
    /// Its profile and settings hold for both sides, so that no change can loosen its own guard.
    pub before: &'a Vault,
    pub after: Arc<dyn Source>,
    /// The files that may differ.
    pub changed: &'a [String],
    pub today: Date,
    /// Whether the before side holds the memory files alone, as a snapshot does.
    pub partial: bool,
    /// For a merge: where its parents parted. What either added since must survive.
    pub merge_base: Option<Arc<dyn Source>>,
    /// The [ids](super::line_id) of the lines of which not even one may go.
    pub acknowledged: &'a BTreeSet<String>,
    /// The same for lines that were part of a larger loss.
    pub refused: &'a BTreeSet<String>,
    /// Whether the memory notes are known to be unchanged, and to repeat no new entry.
    pub skips_memories: bool,
}

impl<'a> Case<'a> {
    /// An ordinary change to a whole vault.
    pub fn new(
        before: &'a Vault,
        after: Arc<dyn Source>,
        changed: &'a [String],
        today: Date,
    ) -> Case<'a> {
        static NONE: BTreeSet<String> = BTreeSet::new();
        Case {
            before,
            after,
            changed,
            today,
            partial: false,
            merge_base: None,
            acknowledged: &NONE,
            refused: &NONE,
            skips_memories: false,
        }
    }
}

#[derive(Clone, Default)]
pub struct Judgement {
    /// Why memory would be lost.
    pub losses: Vec<Finding>,
    /// The losses that are let pass.
    pub warnings: Vec<Finding>,
    /// The findings that the change adds.
    pub additions: Vec<Finding>,
    /// For each file that lost anything, the fate of each of its old lines.
    pub fates: Vec<(String, Vec<Fate>)>,
    /// Whether a dated entry stands in new words, so that putting it back would double it.
    pub reworded: bool,
    /// The living files whose lost lines were let pass, and have made way for new ones.
    pub updated: BTreeSet<String>,
    /// By file, the new lines, from 0, that are garbled copies of lost ones.
    pub garbled: BTreeMap<String, BTreeSet<usize>>,
}

impl Judgement {
    pub fn refuses(&self) -> bool {
        !self.losses.is_empty() || !self.additions.is_empty()
    }

    /// The files that a finding about a loss names.
    pub fn named_files(&self) -> BTreeSet<&str> {
        rules::named_files(&self.losses)
    }

    /// Those, and the files that lost less than the rules allow.
    pub fn losing_files(&self) -> BTreeSet<&str> {
        let mut files = self.named_files();
        files.extend(self.fates.iter().map(|(file, _)| file.as_str()));
        files
    }

    pub fn into_findings(self) -> Vec<Finding> {
        [self.losses, self.additions].concat()
    }
}

/// What the rules get to look at.
pub struct Trace<'a> {
    pub case: &'a Case<'a>,
    /// The before side with no merge markers in it.
    pub before: &'a Vault,
    pub after: &'a Vault,
    /// In the order of their paths.
    pub pairs: Vec<Pair>,
    pub fates: Fates,
    /// The dated entries that are gone or reworded, each with its pair.
    pub rewritten: Vec<(usize, Entry)>,
    /// For each pair, the lines that a wrong encoding has garbled.
    pub garbled: Vec<Vec<Garbled>>,
}

pub fn judge(case: &Case) -> Result<Judgement> {
    let after = case.before.with_source(case.after.clone());
    let guarded = |file: &&String| case.before.guards(file) || after.guards(file);
    let changed = BTreeSet::from_iter(case.changed.iter().filter(guarded).cloned());
    if changed.is_empty() {
        return Ok(Judgement::default());
    }
    let mut pairs = read_pairs(case, &after, changed)?;
    let conflicts = clear_markers(&mut pairs);
    let before = cleared(case.before, &pairs, &conflicts);
    let mut trace = Trace {
        case,
        before: &before,
        after: &after,
        fates: fate::trace(&pairs),
        pairs,
        rewritten: Vec::new(),
        garbled: Vec::new(),
    };
    trace.excuse(&conflicts);
    let is_strict = before.settings.guard.strict;
    if (is_strict && trace.losers().next().is_some()) || !rules::losses(&trace).is_empty() {
        // Only now is it worth reading the memory files that did not change.
        trace.find_twins_elsewhere();
    }
    trace.find_garbled();
    let mut losses = rules::losses(&trace);
    let mut warnings = rules::warnings(&trace, &losses);
    if is_strict {
        let class = Class::Breach;
        losses.extend(warnings.drain(..).map(|it| Finding { class, ..it }));
    }
    let mut rewritten = trace.rewritten.iter();
    let reworded = rewritten
        .any(|(pair, entry)| trace.garbled[*pair].is_empty() && trace.is_reworded(*pair, entry));
    let garbled = trace.pairs.iter().zip(&trace.garbled);
    let garbled =
        garbled.map(|(pair, all)| (pair.path.clone(), all.iter().map(|it| it.copy).collect()));
    Ok(Judgement {
        additions: rules::added::findings(&trace),
        updated: trace.updated(&warnings),
        garbled: garbled.collect(),
        fates: trace.into_fates(),
        losses,
        warnings,
        reworded,
    })
}

fn read_pairs(case: &Case, after: &Vault, mut files: BTreeSet<String>) -> Result<Vec<Pair>> {
    let before = case.before;
    // An entry may have been put in the archive by an earlier change.
    files.extend(
        after
            .layout
            .main
            .iter()
            .chain(&before.layout.main)
            .cloned()
            .chain([after.archive()]),
    );
    // A note that is not named by a day fixes that by leaving the daily folder.
    let misnamed = |file: &String| {
        path::below(file, DAILY_FOLDER).is_some() && !layout::is_dated(path::name(file))
    };
    let rehomed = files
        .iter()
        .any(|file| misnamed(file) && !after.source.is_file(file));
    let is_new = |file: &&String| rehomed && path::is_note(file) && !before.source.is_file(file);
    let homes = BTreeSet::from_iter(case.changed.iter().filter(is_new).cloned());
    let mut pairs = Vec::new();
    for path in files
        .union(&homes)
        .filter(|file| !walk::is_evicted(&*after.source, file))
    {
        let is_memory = before.guards(path) || after.guards(path) || homes.contains(path);
        let old = before.guards(path).then(|| read(before, path));
        let new = is_memory.then(|| read(after, path));
        let (old, new) = (old.transpose()?.flatten(), new.transpose()?.flatten());
        pairs.push(Pair {
            path: path.clone(),
            existed: old.is_some(),
            remains: new.is_some(),
            before: Note::from_bytes(old.unwrap_or_default()),
            after: Note::from_bytes(new.unwrap_or_default()),
        });
    }
    Ok(pairs)
}

fn read(vault: &Vault, file: &str) -> Result<Option<Vec<u8>>> {
    let source = &vault.source;
    match source.is_file(file).then(|| source.read(file)) {
        None => Ok(None),
        Some(Ok(bytes)) => Ok(Some(bytes)),
        // Past the limit nothing is loaded, which is as good as empty.
        Some(Err(Unreadable::TooLarge)) => Ok(Some(Vec::new())),
        Some(Err(_)) => source.bytes(file),
    }
}

/// Where a change resolves old conflicts, blanks their markers on the before side, since they would
/// be read as part of the entry above. Gives the lines of each pair that were in conflict.
fn clear_markers(pairs: &mut [Pair]) -> Vec<Vec<Range<usize>>> {
    let clear = |pair: &mut Pair| {
        let (text, conflicts) = repairs::without_markers(&pair.before)?;
        let left = repairs::without_markers(&pair.after).map_or(0, |(_, left)| left.len());
        (pair.remains && left < conflicts.len()).then(|| {
            pair.before = Note::from_bytes(text.into());
            conflicts
        })
    };
    pairs
        .iter_mut()
        .map(|pair| clear(pair).unwrap_or_default())
        .collect()
}

/// `before`, with the files whose markers were blanked.
fn cleared(before: &Vault, pairs: &[Pair], conflicts: &[Vec<Range<usize>>]) -> Vault {
    let blanked = pairs.iter().zip(conflicts).filter(|(_, c)| !c.is_empty());
    let bytes = |pair: &Pair| Content::Bytes(pair.before.text.clone().into());
    before.with_changes(blanked.map(|(p, _)| (p.path.clone(), bytes(p))).collect())
}

/// An entry's lines, from 0.
fn lines_of(entry: &Entry) -> Range<usize> {
    entry.line() - 1..*entry.lines.end()
}

impl Trace<'_> {
    pub fn is_dated(&self) -> bool {
        self.before.layout.profile.name == ProfileName::Dated
    }

    /// Whether something like a rewritten entry still stands.
    pub fn is_reworded(&self, pair: usize, entry: &Entry) -> bool {
        let first = self.fates.lines[pair][entry.line() - 1];
        !matches!(first, Fate::Lost | Fate::Fixed)
    }

    /// Finds the rewritten entries, and sets aside each removal that fixes a finding.
    fn excuse(&mut self, conflicts: &[Vec<Range<usize>>]) {
        let links = LazyResolvers::new((!self.case.partial).then_some(self.before), self.after);
        let entries = self.old_entries();
        let old: Vec<&Entry> = entries.iter().flatten().collect();
        let survivors = (self.is_dated() && !old.is_empty())
            .then(|| Survivors::new(&self.pairs, &old, &self.after.archive(), self.case.today));
        let mut search = survivors.as_ref().map(|all| (all, all.newcomers()));
        let dated = search.is_some();
        for (index, (pair, entries)) in self.pairs.iter().zip(&entries).enumerate() {
            let (fates, conflicts) = (&mut self.fates.lines[index], &conflicts[index]);
            let is_history = |entry: &Entry| {
                let in_conflict = conflicts.iter().any(|c| c.contains(&(entry.line() - 1)));
                dated && entry.dates().next().is_some() && !in_conflict
            };
            // `snapshot --purge` has masked a key in it.
            let is_purged = |text: &str| self.case.partial && text.contains(secret::MASK);
            let purged = pair
                .before
                .text
                .lines()
                .enumerate()
                .filter(|(_, it)| is_purged(it));
            purged.for_each(|(line, _)| repairs::excuse(fates, line..line + 1));
            let survives = |entry: &Entry| match search.as_mut().filter(|_| is_history(entry)) {
                _ if is_purged(&entry.text) => true,
                Some((all, newcomers)) => all.have(entry, pair, &links, newcomers),
                None => !fates[lines_of(entry)].contains(&Fate::Lost),
            };
            let alive = repairs::with_redundant(entries, entries.iter().map(survives).collect());
            for (entry, alive) in entries.iter().zip(alive) {
                if alive {
                    repairs::excuse(fates, lines_of(entry));
                } else if is_history(entry) {
                    self.rewritten.push((index, entry.clone()));
                }
            }
            for conflict in conflicts {
                repairs::excuse(fates, conflict.clone());
            }
            if fates.contains(&Fate::Lost) {
                repairs::excuse_lines(pair, fates, &links);
            }
        }
    }

    fn find_twins_elsewhere(&mut self) {
        let paired: HashSet<&String> = self.pairs.iter().map(|pair| &pair.path).collect();
        let files = self.after.guarded_files();
        let others = files.iter().filter(|file| !paired.contains(file));
        let others = others.filter_map(|file| self.after.note(file).ok());
        fate::find_twins(&mut self.fates, others);
    }

    /// A garbled line is lost however like the old one it is, and one that was repaired is not.
    fn find_garbled(&mut self) {
        for (pair, fates) in self.pairs.iter().zip(&mut self.fates.lines) {
            if fates.contains(&Fate::Lost) {
                for Garbled { copy, .. } in garbled::lines(&pair.after, &pair.before) {
                    repairs::excuse(fates, copy..copy + 1);
                }
            }
            let garbled = garbled::lines(&pair.before, &pair.after);
            garbled.iter().for_each(|it| fates[it.line] = Fate::Lost);
            self.garbled.push(garbled);
        }
    }

    fn updated(&self, warnings: &[Finding]) -> BTreeSet<String> {
        let warned = rules::named_files(warnings);
        let is_updated = |index: &usize| {
            let file = self.pairs[*index].path.as_str();
            warned.contains(file)
                && !self.before.settings.guard.protect.covers(file)
                && Shrinkage::of(self, *index).is_replaced()
        };
        let updated = self.losers().filter(is_updated);
        updated
            .map(|index| self.pairs[index].path.clone())
            .collect()
    }

    /// The fates in each file that lost anything. A rewritten entry is lost whole.
    fn into_fates(mut self) -> Vec<(String, Vec<Fate>)> {
        for (pair, entry) in &self.rewritten {
            let lines = self.fates.lines[*pair][lines_of(entry)].iter_mut();
            for fate in lines.filter(|fate| **fate != Fate::Empty) {
                *fate = Fate::Lost;
            }
        }
        let all = self.pairs.into_iter().zip(self.fates.lines);
        all.filter(|(pair, fates)| fates.contains(&Fate::Lost) || (pair.existed && !pair.remains))
            .map(|(pair, fates)| (pair.path, fates))
            .collect()
    }

    /// For each pair, the entries that it had, if it is the main file or the archive and changed.
    fn old_entries(&self) -> Vec<Vec<Entry>> {
        let layout = &self.before.layout;
        let entries = |pair: &Pair| match layout.role(&pair.path) {
            // Lines added after the last cannot have changed any.
            _ if pair.after.text.starts_with(&pair.before.text)
                && pair.before.text.ends_with('\n') =>
            {
                Vec::new()
            }
            Some(FileRole::Main | FileRole::Archive) => {
                entry::entries(&pair.before, layout.profile.entry)
            }
            _ => Vec::new(),
        };
        self.pairs.iter().map(entries).collect()
    }

    /// The pairs that lost any line.
    pub fn losers(&self) -> impl Iterator<Item = usize> {
        (0..self.pairs.len()).filter(|pair| self.fates.lines[*pair].contains(&Fate::Lost))
    }

    /// The lines of one pair that are new, and no edit of an old one.
    pub fn fresh(&self, pair: usize) -> impl Iterator<Item = &str> {
        let lines = self.pairs[pair].after.text.lines().enumerate();
        let fresh = lines.filter(move |(line, _)| self.fates.fresh.contains(&(pair, *line)));
        fresh.map(|(_, text)| text)
    }

    /// The lost lines of one pair: their numbers, from 1, and their text.
    pub fn lost(&self, pair: usize) -> impl Iterator<Item = (usize, &str)> {
        let lines = (1..)
            .zip(self.pairs[pair].before.text.lines())
            .zip(&self.fates.lines[pair]);
        lines
            .filter(|(_, fate)| **fate == Fate::Lost)
            .map(|(line, _)| line)
    }
}
