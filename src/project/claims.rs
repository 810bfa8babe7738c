//! Tells a claim about the project as it is from an example, a log and talk of another repository.

use std::ops::Range;

use crate::markdown::{Note, date, entry, stamp, text};
use crate::vault::profile::ProfileName;
use crate::vault::profile::kind::NoteKind;
use crate::vault::{Vault, path};

const EXAMPLE_PHRASES: &str = "e g|eg|example|examples|for instance|such as|z b|beispiel";
const PAST_HEADINGS: &str = "changelog|change log|history|session log|recent changes|recent work|\
    completed|accomplishments|files changed|files modified|files created";
/// A line that starts with one of these reports work that was done.
const WORK_VERBS: &str = "added|built|changed|completed|created|done|edited|enhanced|extracted|fixed|\
    implemented|migrated|modified|moved|refactored|renamed|replaced|rewrote|updated|wrote";
/// After one of these, such a verb describes the present: "implemented in `a.rs`".
const PASSIVE_MARKS: &str = "as|at|by|from|in|on|using|via|with";
const REMOVAL_WORDS: &str = "removed|deleted|dropped|renamed|moved|replaced|replaces|merged|retired|\
    gone|formerly|previously|no longer|used to|entfernt|gelöscht";

/// The files of a memory bank that describe the project have one of these in their names.
const BANK_NAMES: [&str; 8] = [
    "context",
    "pattern",
    "architect",
    "tech",
    "brief",
    "product",
    "overview",
    "structure",
];
const PAST_FOLDERS: &str = "history|previous|completed|done|sessions";

/// A note of the vault whose statements are taken to hold now.
#[derive(Clone, Copy)]
pub struct Page<'a> {
    pub file: &'a str,
    pub note: &'a Note,
    /// Whether a date in it says when a fact was learned. Elsewhere it marks a log of that day.
    pub is_ledger: bool,
    is_main: bool,
    /// Whether it may well be the report of one task, as most further files of a memory bank are.
    /// That a path was deleted since is then no news, though a move still breaks a reference.
    pub(super) may_be_report: bool,
}

impl<'a> Page<'a> {
    pub fn of(vault: &Vault, file: &'a str, note: &'a Note) -> Page<'a> {
        let name = path::name(file).to_lowercase();
        Page {
            may_be_report: vault.layout.profile.name == ProfileName::MemoryBank
                && vault.kind(file) == NoteKind::Living
                && !BANK_NAMES.iter().any(|part| name.contains(part)),
            file,
            note,
            is_ledger: vault.kind(file) == NoteKind::Ledger,
            is_main: vault.layout.main.as_deref() == Some(file),
        }
    }

    /// The line that holds `offset`.
    pub fn line_around(&self, offset: usize) -> Range<usize> {
        self.note.line_span(self.note.line_at(offset))
    }

    /// The top-level list item that holds `offset`, or else its line.
    pub fn item_around(&self, offset: usize) -> Range<usize> {
        let items = &self.note.structure().items;
        let item = items.get(items.partition_point(|item| item.end <= offset));
        let item = item.filter(|item| item.start <= offset).cloned();
        item.unwrap_or_else(|| self.line_around(offset))
    }

    /// The date of the entry that holds `offset`.
    pub fn stamp_around(&self, offset: usize) -> Option<stamp::Stamp> {
        // An item may have thousands of children, and its date comes before them.
        let item = &self.note.text[self.item_around(offset)];
        entry::read(&item[..item.floor_char_boundary(2000)], true).0
    }

    /// The code block that holds `offset`, with its fences.
    pub fn block_around(&self, offset: usize) -> Option<&'a str> {
        let mut verbatim = self.note.structure().verbatim.within(offset..offset + 1);
        Some(&self.note.text[verbatim.next()?]).filter(|code| code.contains('\n'))
    }

    /// Whether what is written at `span` is said to be in the project now.
    pub(super) fn claims(&self, span: &Range<usize>) -> bool {
        let (note, line) = (self.note, self.line_around(span.start));
        let (before, after) = (
            &note.text[line.start..span.start],
            &note.text[span.end..line.end],
        );
        let is_link = ["](", "[["].iter().any(|mark| before.ends_with(mark))
            || after.trim_start_matches('`').starts_with("](");
        let is_struck = before.matches("~~").count() % 2 == 1;
        let lead = words(
            text::sentences(&self.unwrapped(line.start, span.start))
                .last()
                .unwrap_or(""),
        );
        let after = after.strip_prefix('`').unwrap_or(after);
        let rest = words(text::sentences(after).next().unwrap_or(""));
        !is_link
            && !is_struck
            && !note.structure().comments.contains(span.start)
            && !has_any(&lead, EXAMPLE_PHRASES)
            && !lead.ends_with(" like ")
            && !has_any(&(lead + &rest), "removed|deleted|removing|deleting")
            && !has_any(
                &words(&path::parent(self.file).replace('/', " ")),
                PAST_FOLDERS,
            )
            && !names_another_repository(&words(&note.text[line]))
            && !self.is_in_past_section(span.start)
            && !self.is_logged(span.start)
    }

    /// The text of the line at `start` up to `end`, after the line before if it continues that.
    fn unwrapped(&self, start: usize, end: usize) -> String {
        let own = &self.note.text[start..end];
        let continues =
            start > 0 && entry::after_bullet(own).is_none() && !own.starts_with(['#', '|']);
        let from = if continues {
            self.line_around(start - 1).start
        } else {
            start
        };
        self.note.text[from..end].replace('\n', " ")
    }

    fn is_in_past_section(&self, offset: usize) -> bool {
        let headings = &self.note.structure().headings;
        let above = &headings[..headings.partition_point(|it| it.span.start <= offset)];
        let mut level = u8::MAX;
        for heading in above.iter().rev().filter(|it| !it.nested) {
            if level <= 2 || heading.level == 1 {
                break;
            }
            if heading.level < level {
                level = heading.level;
                let title = words(&heading.rendered);
                if (!self.is_ledger && date::find(&heading.rendered).is_some())
                    || title.starts_with(" example")
                    || has_any(&title, PAST_HEADINGS)
                {
                    return true;
                }
            }
        }
        false
    }

    /// Whether the line at `offset`, or the first of its item, tells of one day's work.
    fn is_logged(&self, offset: usize) -> bool {
        let first = self.line_around(self.item_around(offset).start);
        let mut lines = [first, self.line_around(offset)]
            .into_iter()
            .map(|it| &self.note.text[it]);
        let is_day = || self.stamp_around(offset).is_some_and(|it| it.leading);
        lines.any(|line| is_ticked(line) || (!self.is_ledger && reports_work(line)))
            || (!self.is_ledger && !self.is_main && is_day())
    }
}

fn is_ticked(line: &str) -> bool {
    let text = line.trim_start_matches(|c: char| c.is_ascii_digit() || " \t-*+.)".contains(c));
    ["[x]", "[X]", "✅"]
        .iter()
        .any(|tick| text.starts_with(tick))
}

/// As "Created `a.rs`", "Files created: `a.rs`" and "Solution: created `a.rs`" do.
fn reports_work(line: &str) -> bool {
    let starts_with_verb = |text: &str| {
        let text = words(&text.replace('`', " x `"));
        let mut words = text.split_whitespace().map(|word| format!(" {word} "));
        words.next().is_some_and(|verb| has_any(&verb, WORK_VERBS))
            && !words
                .next()
                .is_some_and(|next| has_any(&next, PASSIVE_MARKS))
    };
    let (label, rest) = line.split_once([':', '—']).unwrap_or_default();
    let last = label
        .rsplit(' ')
        .next()
        .filter(|word| !word.contains(['`', '/']));
    [line, rest, last.unwrap_or("")]
        .into_iter()
        .any(starts_with_verb)
}

/// Words are weak evidence, so they count only where the order of events is in doubt.
pub fn tells_of_removal(line: &str) -> bool {
    has_any(&words(line), REMOVAL_WORDS)
}

/// Whether some [`words`] hold one of the `phrases`, which are separated by bars.
fn has_any(words: &str, phrases: &str) -> bool {
    phrases
        .split('|')
        .any(|phrase| words.contains(&format!(" {phrase} ")))
}

/// As in "in the billing repo" and "in each client repository", but not "in this repo".
fn names_another_repository(words: &str) -> bool {
    let words = Vec::from_iter(words.split_whitespace());
    let is_repository =
        |word: &str| ["repo", "repos", "repository", "repositories"].contains(&word);
    let is_ours = |word: &str| ["this", "the", "our", "git", "in"].contains(&word);
    (2..words.len()).any(|at| {
        is_repository(words[at])
            && !is_ours(words[at - 1])
            && words[at.saturating_sub(4)..at].contains(&"in")
    })
}

/// The words of a line that are neither code nor paths, in lower case, each between spaces.
pub fn words(line: &str) -> String {
    let prose = line.split('`').step_by(2).flat_map(str::split_whitespace);
    let prose = prose.filter(|word| !word.contains('/'));
    let words = prose.flat_map(|word| word.split(|c: char| !c.is_alphabetic()));
    let words = words.filter(|word| !word.is_empty());
    words.fold(" ".to_owned(), |all, word| all + &word.to_lowercase() + " ")
}
