//! Whatever `check` demands, the guard allows: finds the removals that fix a finding.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::fate::{Fate, Pair};
use crate::check::secret;
use crate::facts::{self};
use crate::markdown::entry::Entry;
use crate::markdown::link::Link;
use crate::markdown::merge_markers::{self, Marker};
use crate::markdown::{Note, text};
use crate::parallel;
use crate::project::mentions;
use crate::vault::Vault;
use crate::vault::links::resolve::{Resolution, Resolver};
use crate::vault::memories::statements;

/// Resolves links on both sides of a change, but lists no file until it must.
pub struct LazyResolvers<'a> {
    sides: [(&'a Vault, OnceCell<Resolver<'a>>); 2],
}

impl<'a> LazyResolvers<'a> {
    /// `None` for a before side that holds only the memory files, and so cannot tell.
    pub fn new(before: Option<&'a Vault>, after: &'a Vault) -> LazyResolvers<'a> {
        let sides = [after, before.unwrap_or(after)].map(|vault| (vault, OnceCell::new()));
        LazyResolvers { sides }
    }

    /// The links at `span` that were dead, or that this change would have killed.
    pub fn dead<'n>(&self, path: &str, note: &'n Note, span: Range<usize>) -> Vec<&'n Link> {
        let links = &note.structure().links;
        let inside = links[links.partition_point(|link| link.span.start < span.start)..].iter();
        let is_dead = |link: &&Link| {
            self.sides.iter().any(|(vault, resolver)| {
                let resolution = resolver.get_or_init(|| Resolver::new(vault)).resolve(
                    path,
                    link.syntax,
                    &link.target,
                );
                matches!(resolution, Resolution::NoFile | Resolution::NoAnchor { .. })
            })
        };
        inside
            .take_while(|link| link.span.start < span.end)
            .filter(is_dead)
            .collect()
    }
}

/// Marks the lost lines of `pair` that held a secret or a dead link, or were repointed.
pub fn excuse_lines(pair: &Pair, fates: &mut [Fate], links: &LazyResolvers) {
    let note = &pair.before;
    for secret in secret::find(&note.text) {
        excuse(
            fates,
            note.line_at(secret.span.start) - 1..note.line_at(secret.span.end - 1),
        );
    }
    excuse_repointed(pair, fates);
    // A link that is dead only because its whole file went with it excuses nothing.
    for (index, fate) in fates
        .iter_mut()
        .enumerate()
        .filter(|(_, fate)| pair.remains && **fate == Fate::Lost)
    {
        if !links
            .dead(&pair.path, note, note.line_span(index + 1))
            .is_empty()
        {
            *fate = Fate::Fixed;
        }
    }
}

/// A short line changes much when its path does. Each new line stands in for one old one.
fn excuse_repointed(pair: &Pair, fates: &mut [Fate]) {
    let (before, after) = (&pair.before, &pair.after);
    let old: HashSet<&str> = before.text.lines().collect();
    let mut new: HashMap<String, usize> = HashMap::new();
    for (at, line) in after.lines().filter(|(_, line)| !old.contains(line)) {
        if let Some(rest) = mentions::without_paths(after, at..at + line.len()) {
            *new.entry(rest).or_default() += 1;
        }
    }
    for (number, fate) in (1..).zip(fates).filter(|(_, fate)| **fate == Fate::Lost) {
        let rest = mentions::without_paths(before, before.line_span(number));
        if let Some(left @ 1..) = rest.and_then(|rest| new.get_mut(&rest)) {
            (*left, *fate) = (*left - 1, Fate::Edited);
        }
    }
}

/// `lines` count from 0.
pub fn excuse(fates: &mut [Fate], lines: Range<usize>) {
    let inside = fates.iter_mut().take(lines.end).skip(lines.start);
    inside
        .filter(|fate| **fate == Fate::Lost)
        .for_each(|fate| *fate = Fate::Fixed);
}

/// `alive` says which entries survive. An entry also does if a duplicate of as many sentences does.
pub fn with_redundant(entries: &[Entry], mut alive: Vec<bool>) -> Vec<bool> {
    if !alive.contains(&true) || !alive.contains(&false) {
        return alive;
    }
    let facts = parallel::map(entries, 512, statements::fact_of);
    for group in facts::duplicates(&facts, &|_, _| false) {
        let sentences = |member: &usize| Some(text::sentences(&entries[*member].text).count());
        let survivors = group.members.iter().filter(|member| alive[**member]);
        let fullest = survivors.filter_map(sentences).max();
        for member in group
            .members
            .iter()
            .filter(|member| sentences(member) <= fullest)
        {
            alive[*member] = true;
        }
    }
    alive
}

/// If `note` has merge conflicts: its text with the marker lines blank, and the lines between them.
pub fn without_markers(note: &Note) -> Option<(String, Vec<Range<usize>>)> {
    let (mut conflicts, mut opened) = (Vec::new(), 0);
    let markers = Some(merge_markers::find(note)).filter(|markers| !markers.is_empty())?;
    let mut lines: Vec<&str> = note.text.lines().collect();
    for (line, marker) in markers {
        match marker {
            Marker::Open => opened = line - 1,
            Marker::Divider => {}
            Marker::Close => conflicts.push(opened..line - 1),
            Marker::StrayClose => continue,
        }
        lines[line - 1] = "";
    }
    (!conflicts.is_empty()).then(|| {
        (
            lines.join(
                "
",
            ) + "
",
            conflicts,
        )
    })
}
