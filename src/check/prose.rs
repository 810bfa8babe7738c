//! Which passages of the living files repeat or contradict another statement. Much prose means
//! something only where it stands, so a pair counts only if both sides are about one thing.

use std::collections::{HashMap, HashSet};

use super::conflicts::is_open_key;
use super::rules::facts::duplicates::{self, DUPLICATE};
use crate::facts::{self, Fact, Relation};
use crate::markdown::{date, entry, normalize};
use crate::sort::StableSort;
use crate::vault::memories::statements::{CurrentFacts, Statement};
use crate::vault::path;
use crate::vault::profile::kind::NoteKind;

/// What stands in more places than this is boilerplate, and what has more values is a series.
const MOST_PLACES: usize = 3;
/// Each statement is tried with this many of those before it that are alike.
const MOST_TRIED: usize = 8;
/// A text with fewer words is a label or an item of a list. A full stop counts as one.
const FEWEST_WORDS: usize = 5;
/// A remark after a key like `Why:` or `Step 2:` is a statement of its own from this many words on.
const FEWEST_REMARK_WORDS: usize = 12;
const LONGEST_KEY: usize = 6;
/// Files that share this many of their first headings are one template, filled in for two things.
const FEWEST_FORM_HEADINGS: usize = 3;
const FIRST_HEADINGS: usize = 24;
/// In bytes: about two screens.
const LONG_FILE: usize = 3000;
/// In bytes: how far into a line a link to the file that it sums up is looked for.
const LONGEST_POINTER: usize = 1000;

/// Pairs that say the same, the earlier first. At least one of each is a passage.
pub fn repeats<'a>(current_facts: &'a CurrentFacts) -> Vec<(Relation, [Statement<'a>; 2])> {
    let all = current_facts.prose();
    let facts: Vec<&Fact> = all.iter().map(|it| it.fact).collect();
    let mut groups = facts::duplicates(&facts, &|_, _| false);
    groups.stable_sort_by_key(|group| group.members[0]);
    // Each host reads its own instruction file, so these have to repeat each other.
    let instructs = |it: &Statement| current_facts.vault.kind(it.path) == NoteKind::Instructions;
    let mut pairs = Vec::new();
    for group in groups {
        let members = Vec::from_iter(group.members.iter().map(|at| all[*at]));
        let places: HashSet<_> = members.iter().map(subject).collect();
        for (at, later) in members.iter().enumerate() {
            let mut earlier = members[at.saturating_sub(MOST_TRIED)..at].iter();
            pairs.extend(earlier.find_map(|earlier| {
                let pair = [*earlier, *later];
                let is_mirrored = earlier.path != later.path && pair.iter().all(instructs);
                let counts = is_compared(&pair) && !is_mirrored;
                let relation = counts.then(|| repeat(&pair, places.len() > MOST_PLACES))??;
                Some((relation, pair))
            }));
        }
    }
    pairs
}

fn repeat(pair @ [a, b]: &[Statement; 2], is_boilerplate: bool) -> Option<Relation> {
    let relation = facts::compare(a.fact, b.fact)?;
    let [less, more] = [usize::min, usize::max].map(|pick| pick(a.fact.weight(), b.fact.weight()));
    let stand_alone = pair.iter().all(|it| stands_alone(it.text));
    let is_alike = match relation {
        Relation::Duplicate => stand_alone || (is_row(a) && less > 1),
        Relation::NearDuplicate => stand_alone && less * 3 >= more * 2 && !pair.iter().any(is_row),
        _ => false,
    };
    let is_form =
        || (a.path == b.path || words(a.text) < FEWEST_REMARK_WORDS) && fill_one_form(a, b);
    let is_meant = || pair.iter().any(has_to_repeat) || sums_up(a, b) || sums_up(b, a) || is_form();
    let is_one_thing = subject(a) == subject(b) || (stand_alone && !is_boilerplate && !is_meant());
    let rule = duplicates::wording(relation).0;
    let is_ignored = |it: &Statement| it.ignores(rule.id) || it.ignores(DUPLICATE.id);
    (is_alike && is_one_thing && !pair.iter().any(is_ignored)).then_some(relation)
}

/// Whether a repeat is too slight to be reported alone: long files share a phrase by chance.
pub fn is_chance([a, b]: &[Statement; 2]) -> bool {
    let is_phrase = words(a.text) < FEWEST_REMARK_WORDS && !a.text.ends_with(['.', '!', '。']);
    let is_in_long_file = |it: &Statement| it.is_passage() && it.note.text.len() > LONG_FILE;
    is_phrase && is_in_long_file(a) && is_in_long_file(b) && !share_lead(a, b)
}

/// Pairs that cannot both hold, the earlier first. At least one of each is a passage.
pub fn conflicts<'a>(current_facts: &'a CurrentFacts) -> Vec<[Statement<'a>; 2]> {
    let all = current_facts.prose();
    let mut pairs = super::conflicts::by_wording(&all);
    let is_near = |a: usize, b: usize| subject(&all[a]) == subject(&all[b]);
    let mut rivals: HashMap<(usize, bool), HashSet<&str>> = HashMap::new();
    for (own, other) in pairs.iter().flat_map(|&(a, b)| [(a, b), (b, a)]) {
        let known = rivals.entry((own, is_near(own, other))).or_default();
        known.insert(all[other].text);
    }
    // A key that one place gives again and again names a speaker, or heads a list.
    let key_of = |at: usize| Some((subject(&all[at]), keyed(all[at].text)?.0));
    let mut uses: HashMap<_, usize> = HashMap::new();
    for key in (0..all.len()).filter_map(key_of) {
        *uses.entry(key).or_default() += 1;
    }
    pairs.retain(|&(a, b)| {
        let is_list = key_of(a).is_some_and(|key| uses[&key] > MOST_PLACES);
        let (pair, is_near) = ([all[a], all[b]], is_near(a, b));
        let is_series = [a, b]
            .iter()
            .any(|at| rivals[&(*at, is_near)].len() >= MOST_PLACES);
        is_compared(&pair)
            && !is_series
            && !is_list
            && !pair.iter().any(is_furniture)
            && can_disagree(&pair, is_near)
    });
    pairs.into_iter().map(|(a, b)| [all[a], all[b]]).collect()
}

fn can_disagree(pair @ [a, b]: &[Statement; 2], have_one_subject: bool) -> bool {
    // `Start the worker` and, further down the list, `Stop the worker`.
    let are_steps = have_one_subject && pair.iter().all(is_step);
    // `forecast-v1.md` and `forecast-v2.md`
    let [ours, theirs] = pair.map(|it| it.path.replace(char::is_numeric, ""));
    if are_steps || (a.path != b.path && ours == theirs && fill_one_form(a, b)) {
        return false;
    }
    // `Port: 80` and `It runs on port 80` are about their heading. `Proxy port: 80` is not.
    let is_about_one_thing = |names_it: bool| {
        let is_named = names_it || (has_figure(a.text) && share_lead(a, b));
        have_one_subject || (is_named && a.path != b.path && !fill_one_form(a, b))
    };
    if pair.iter().any(is_row) {
        let [ours, theirs] = pair.map(|row| row.text.split('|').nth(1).unwrap_or("").trim());
        return ours == theirs && ours.contains(char::is_alphabetic) && is_about_one_thing(false);
    }
    match pair.map(|it| keyed(it.text)) {
        [Some((ours, _)), Some((theirs, _))]
            if normalize::words(ours) != normalize::words(theirs) =>
        {
            false
        }
        // `Last updated: …` is about its file.
        [Some((key, value)), Some(_)] if date::find(value).is_some() && a.path != b.path => {
            have_one_subject && !key.ends_with("ed") && !key.eq_ignore_ascii_case("date")
        }
        [Some((key, value)), Some(_)] if !is_open_key(key) => is_about_one_thing(
            (words(key) > 1 && has_figure(value))
                || (stands_alone(a.text) && keyed(value).is_none()),
        ),
        [Some((_, ours)), Some((_, theirs))] => stands_alone(ours) && stands_alone(theirs),
        _ => pair.iter().all(|Statement { text, fact, .. }| {
            let is_terse = has_figure(text) && words(text) + 1 == FEWEST_WORDS;
            let lacks_subject =
                fact.opens_with_verb() || text.starts_with("It ") || text.starts_with("They ");
            (stands_alone(text) || is_terse) && (!lacks_subject || is_about_one_thing(false))
        }),
    }
}

/// A number, or an address with its port.
fn has_figure(text: &str) -> bool {
    text.split([' ', '*', '`', ':'])
        .any(|word| word.starts_with(char::is_numeric))
}

/// Entries and memories are compared with each other elsewhere. Two dates tell of two events.
fn is_compared(pair @ [a, b]: &[Statement; 2]) -> bool {
    let is_dated = |it: &Statement| it.lead.is_some_and(|lead| lead.is_dated);
    pair.iter().any(Statement::is_passage)
        && (a.path, a.line) != (b.path, b.line)
        && (subject(a) == subject(b) || !pair.iter().all(is_dated))
}

/// All that a statement stands below. A note without a title is about a thing of its own.
fn subject<'a>(statement: &Statement<'a>) -> (Option<&'a str>, &'a str) {
    let is_titled = statement.lead.is_some_and(|lead| lead.is_titled);
    let trail = statement.lead.map_or("", |lead| &lead.trail);
    ((!is_titled).then_some(statement.path), trail)
}

/// Whether the nearest heading, list item or table head above them is the same.
fn share_lead(a: &Statement, b: &Statement) -> bool {
    let [ours, theirs] = [a, b].map(|it| subject(it).1.lines().last());
    ours.is_some() && ours == theirs
}

/// Whether they are in two records with the same headings and fields: sections, or whole files.
fn fill_one_form(a: &Statement, b: &Statement) -> bool {
    if a.path == b.path {
        return share_lead(a, b) || keyed(a.text).is_some();
    }
    let [ours, theirs] = [a, b].map(|it| {
        let headings = it.note.outline().take(FIRST_HEADINGS);
        HashSet::<_>::from_iter(headings.map(|heading| &heading.rendered))
    });
    ours.intersection(&theirs).count() >= FEWEST_FORM_HEADINGS
}

/// A line in italics or in HTML tags is a byline, a footer or a control.
fn is_furniture(statement: &Statement) -> bool {
    match line_of(statement).as_bytes() {
        [b'*' | b'_', next, ..] => !b"*_ \t".contains(next),
        line => line.starts_with(b"<") && statement.text.ends_with('>'),
    }
}

/// A plan, its checklist and its report name the same steps, as do the papers of one ticket
/// (`plan-AB-12.md`).
fn has_to_repeat(statement: &Statement) -> bool {
    let name = path::name(statement.path).replace('-', "");
    let is_ticket = |it: &[u8]| matches!(it, [b'A'..=b'Z', b'A'..=b'Z', b'0'..=b'9', b'0'..=b'9']);
    is_step(statement) || is_furniture(statement) || name.as_bytes().windows(4).any(is_ticket)
}

fn line_of<'a>(statement: &Statement<'a>) -> &'a str {
    statement.note.text[statement.note.line_span(statement.line)].trim_start()
}

/// Whether `pointer` is on a line that names the other's file, as the lines of an index do.
fn sums_up(pointer: &Statement, other: &Statement) -> bool {
    let line = line_of(pointer);
    let line = &line[..line.floor_char_boundary(LONGEST_POINTER)];
    let name = path::name(other.path);
    let wikilink = format!("[[{}", path::stem(name).unwrap_or(name));
    pointer.path != other.path && (line.contains(name) || line.contains(&wikilink))
}

/// Whether `text` says something by itself, as no label, short field or list of links does.
fn stands_alone(text: &str) -> bool {
    let text = text.trim_end_matches(['*', '_']);
    let (said, fewest) = match keyed(text) {
        Some((key, value)) if is_open_key(key) || key.contains(char::is_numeric) => {
            (value, FEWEST_REMARK_WORDS)
        }
        Some((_, value)) => (value, FEWEST_WORDS),
        None if text.ends_with(['.', '!', '。']) => (text, FEWEST_WORDS - 1),
        None => (text, FEWEST_WORDS),
    };
    words(said) >= fewest && !text.ends_with([':', '：'])
}

/// The label that `text` starts with, and the rest. It is laxer than a memory's field.
fn keyed(text: &str) -> Option<(&str, &str)> {
    let (at, colon) = text.char_indices().find(|(at, c)| match c {
        ':' => text[at + 1..].starts_with([' ', '*', '_']),
        _ => *c == '：',
    })?;
    let key = text[..at].trim_matches(['*', '_']);
    (words(key) <= LONGEST_KEY).then(|| (key, &text[at + colon.len_utf8()..]))
}

/// Outside square brackets, where links are. Two Han characters count as a word.
fn words(text: &str) -> usize {
    let outside = text
        .split('[')
        .map(|it| it.rsplit(']').next().unwrap_or(it));
    let is_han = |c: &char| ('\u{3400}'..'\u{a000}').contains(c);
    let is_word = |word: &&str| word.contains(|c: char| c.is_alphanumeric() && !is_han(&c));
    let words = outside.flat_map(str::split_whitespace).filter(is_word);
    words.count() + text.chars().filter(is_han).count() / 2
}

/// Whether it is on a line that is numbered, or has a box or a tick.
fn is_step(statement: &Statement) -> bool {
    let line = line_of(statement);
    let marked = line.trim_start_matches(['-', '*', '+', ' ']);
    let is_numbered =
        line.starts_with(|c: char| c.is_ascii_digit()) && entry::after_bullet(line).is_some();
    is_numbered
        || ["[ ]", "[x]", "[X]", "✅", "✓"]
            .iter()
            .any(|mark| marked.starts_with(mark))
}

fn is_row(statement: &Statement) -> bool {
    statement.text.starts_with('|')
}
