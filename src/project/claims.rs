//! Tells a claim about the project as it is from an example, a log and talk of another repository.

use std::ops::Range;

use super::phrases::{self, Words};
use crate::markdown::{Note, date, entry, stamp, text};
use crate::vault::profile::ProfileName;
use crate::vault::profile::kind::NoteKind;
use crate::vault::{Vault, path};

/// The files of a memory bank that describe the project have one of these in their names.
const BANK_NAMES: &str = "context|pattern|architect|tech|brief|product|overview|structure";

/// A note of the vault whose statements are taken to hold now.
#[derive(Clone, Copy)]
pub struct MemoryFile<'a> {
    pub file: &'a str,
    pub note: &'a Note,
    /// Whether a date in it says when a fact was learned. Elsewhere it marks a log of that day.
    is_ledger: bool,
    /// Whether a line that starts with a date is a fact all the same. A memory bank logs its days so.
    holds_facts: bool,
    /// Whether it may well be the report of one task, as most further files of a memory bank are.
    /// That a path was deleted since is then no news, though a move still breaks a reference.
    pub(super) may_be_report: bool,
}

impl<'a> MemoryFile<'a> {
    pub fn of(vault: &Vault, file: &'a str, note: &'a Note) -> MemoryFile<'a> {
        let (name, kind) = (path::name(file).to_lowercase(), vault.kind(file));
        let is_bank = vault.layout.profile.name == ProfileName::MemoryBank;
        MemoryFile {
            may_be_report: is_bank
                && kind == NoteKind::Living
                && !BANK_NAMES.split('|').any(|part| name.contains(part)),
            file,
            note,
            is_ledger: kind == NoteKind::Ledger,
            holds_facts: !is_bank && vault.layout.main.as_deref() == Some(file),
        }
    }

    /// The line that holds `offset`.
    pub fn line_around(&self, offset: usize) -> Range<usize> {
        self.note.line_span(self.note.line_at(offset))
    }

    /// The top-level list item that holds `offset`, or else its line.
    pub fn item_around(&self, offset: usize) -> Range<usize> {
        let item = self.note.structure().item_at(offset);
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
        let lead = self.sentence_before(span.start);
        let after = after.strip_prefix('`').unwrap_or(after);
        let rest = Words::of(text::sentences(after).next().unwrap_or(""));
        !is_link
            && !is_struck
            && !note.structure().comments.contains(span.start)
            && !lead.introduce_an_example()
            && !lead.say_it_is_deleted(&rest)
            && !self.words_around(span.start).name_another_repository()
            && !Words::of(&path::parent(self.file).replace('/', " ")).name_a_folder_of_logs()
            && !self.is_in_past_section(span.start)
            && !self.is_logged(span.start)
    }

    /// Whether the line at `offset` says what was so at one time, and must keep its words.
    pub fn is_record_at(&self, offset: usize) -> bool {
        self.is_ledger
            || self.may_be_report
            || self.stamp_around(offset).is_some()
            || self.sentence_before(offset).tell_of_another_time()
    }

    pub(super) fn words_around(&self, offset: usize) -> Words {
        Words::of(&self.note.text[self.line_around(offset)])
    }

    /// The start of the sentence that goes on at `end`. It may have been wrapped once.
    pub(super) fn sentence_before(&self, end: usize) -> Words {
        let start = self.line_around(end).start;
        let own = &self.note.text[start..end];
        let continues =
            start > 0 && entry::after_bullet(own).is_none() && !own.starts_with(['#', '|']);
        let from = if continues {
            self.line_around(start - 1).start
        } else {
            start
        };
        let unwrapped = self.note.text[from..end].replace('\n', " ");
        Words::of(text::sentences(&unwrapped).last().unwrap_or(""))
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
                if (!self.is_ledger && date::find(&heading.rendered).is_some())
                    || Words::of(&heading.rendered).head_examples_or_a_log()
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
        lines.any(|line| is_ticked(line) || (!self.is_ledger && phrases::reports_work(line)))
            || (!self.is_ledger && !self.holds_facts && is_day())
    }
}

fn is_ticked(line: &str) -> bool {
    let text = line.trim_start_matches(|c: char| c.is_ascii_digit() || " \t-*+.)".contains(c));
    ["[x]", "[X]", "✅"]
        .iter()
        .any(|tick| text.starts_with(tick))
}
