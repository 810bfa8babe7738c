//! `undated` and `bad-date`: every entry says when it was learned.

use jiff::civil::Date;

use crate::check::Finding;
use crate::check::rule::{Family, Judge, Memory, rule};
use crate::markdown::date::DateValue;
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
    judge: Judge::Memory(judge),
};

fn judge(memory: &Memory, findings: &mut Vec<Finding>) {
    for entry in memory
        .main
        .entries
        .iter()
        .filter(|entry| learned(entry, memory.today).is_none())
    {
        let (rule, message) = match entry.dates().next() {
            None => (&UNDATED, "the entry has no date".to_owned()),
            Some((value, written)) => {
                let problem = match value {
                    DateValue::Impossible => "is not a day of the calendar",
                    DateValue::Ambiguous => "can be read as two different days",
                    DateValue::Valid(_) => "lies in the future",
                };
                (&BAD_DATE, format!("the entry's date, {written}, {problem}"))
            }
        };
        findings.push(Finding::new(rule, memory.path, entry.line(), message).about(&entry.text));
    }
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
