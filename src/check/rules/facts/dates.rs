//! `undated` and `bad-date`: every entry says when it was learned.

use jiff::civil::Date;

use crate::check::Finding;
use crate::check::rule::{Family, Memory, Rule, RuleFn, rule};
use crate::markdown::date::{self, DateValue};
use crate::markdown::entry::Entry;

rule!(
    UNDATED,
    "undated",
    Breach,
    "An entry has no date",
    "start the entry with the day it was learned (`- YYYY-MM-DD: …`), or let `memvet fix` find it in git; if this memory needs no dates, set `profile: plain` in .ledger/memvet.yaml"
);
rule!(
    BAD_DATE,
    "bad-date",
    Breach,
    "An entry's date is impossible, ambiguous, or more than a day ahead",
    "write the day on which the entry was learned, as YYYY-MM-DD; a deadline belongs inside the sentence"
);

pub const FAMILY: Family = Family {
    rules: &[UNDATED, BAD_DATE],
    judge: RuleFn::Memory(judge),
};

/// A file with no date at all was most likely never meant to have any.
const NONE_DATED: &str = "no entry here has a date; if this memory needs none, set `profile: plain` in .ledger/memvet.yaml (or pass `--profile plain`); otherwise `memvet fix` finds the dates in git";

fn judge(memory: &Memory, findings: &mut Vec<Finding>) {
    let (note, entries) = (&memory.main.note, &memory.main.entries);
    let none_dated = entries.iter().all(|entry| entry.dates().next().is_none());
    for entry in entries
        .iter()
        .filter(|entry| learned(entry, memory.today).is_none())
    {
        let (rule, message) = fault(entry);
        let finding =
            Finding::new(rule, memory.path, entry.line(), message).about_entry(entry, note);
        findings.push(if none_dated {
            finding.with_hint(NONE_DATED)
        } else {
            finding
        });
    }
}

fn fault(entry: &Entry) -> (&'static Rule, String) {
    let Some((value, written)) = entry.dates().next() else {
        let message = match date::find(&entry.text) {
            Some(_) => "the entry has no date (one inside the sentence does not count)",
            None => "the entry has no date",
        };
        return (&UNDATED, message.to_owned());
    };
    let whose = match entry.stamp {
        Some(_) => "the entry's date",
        None => "the date in the entry's heading",
    };
    let problem = match value {
        DateValue::Impossible => "is not a day of the calendar",
        DateValue::Ambiguous => "can be read as two different days",
        DateValue::Valid(_) => "lies in the future",
    };
    (&BAD_DATE, format!("{whose}, {written}, {problem}"))
}

/// The day on which `entry` was learned, if it has a sound date. Tomorrow is one, for the sake of
/// other time zones.
pub fn learned(entry: &Entry, today: Date) -> Option<Date> {
    let latest = today.tomorrow().unwrap_or(today);
    entry.dates().find_map(|(value, _)| match value {
        DateValue::Valid(date) if date <= latest => Some(date),
        _ => None,
    })
}
