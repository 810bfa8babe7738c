//! A dated `MEMORY.md`.

use std::fs;
use std::path::Path;

use jiff::ToSpan;
use jiff::civil::{Date, date};

use super::prose::Prose;
use crate::Result;

const SEED: u64 = 2;
const FIRST_DAY: Date = date(2026, 1, 1);
const DAYS: usize = 300;
const SECTION_ENTRIES: usize = 25;
const REPEAT_EVERY: usize = 200;

/// A vault of only a main file, in which one entry in 200 repeats an earlier one: by turns word
/// for word, and with a detail added.
pub fn repetitive_memory(root: &Path, entries: usize) -> Result<()> {
    let mut prose = Prose::new(SEED);
    let mut facts = facts(&mut prose, entries);
    for (turn, index) in (REPEAT_EVERY..entries).step_by(REPEAT_EVERY).enumerate() {
        facts[index] = prose.random.pick(&facts[..index]).clone();
        if turn % 2 == 1 {
            facts[index] += &format!(" for {}", prose.word());
        }
    }
    write(root, &mut prose, &facts)
}

/// Adds a main file without repeats to a vault.
pub fn sound_memory(root: &Path, prose: &mut Prose, entries: usize) -> Result<()> {
    let facts = facts(prose, entries);
    write(root, prose, &facts)
}

/// Short entries without repeats, each a line.
pub fn dated_entries(count: usize) -> Vec<String> {
    let mut prose = Prose::new(SEED);
    let entry = |number| format!("- {FIRST_DAY}: {} {number}.\n", prose.phrase(4..7));
    (0..count).map(entry).collect()
}

/// The days that entries and daily notes are dated with.
pub fn days() -> impl Iterator<Item = Date> {
    FIRST_DAY.series(1.day()).take(DAYS)
}

fn facts(prose: &mut Prose, count: usize) -> Vec<String> {
    (0..count).map(|_| fact(prose)).collect()
}

fn fact(prose: &mut Prose) -> String {
    let start = prose.phrase(5..12);
    let detail = match prose.random.within(0..10) {
        0 => prose.random.within(2..9000).to_string(),
        1 => format!("`{}`", prose.word()),
        2 => format!("**{}**", prose.word()),
        3 => prose.phrase(1..2),
        _ => prose.words(1..2),
    };
    format!("{start} {detail} {}", prose.words(3..10))
}

fn write(root: &Path, prose: &mut Prose, facts: &[String]) -> Result<()> {
    let days: Vec<_> = days().collect();
    let mut text = String::from("# Memory\n");
    for (index, fact) in facts.iter().enumerate() {
        if index % SECTION_ENTRIES == 0 {
            text += &format!("\n## {}\n\n", prose.phrase(2..4));
        }
        text += &format!("- {}: {fact}.\n", days[index * DAYS / facts.len()]);
    }
    Ok(fs::write(root.join("MEMORY.md"), text)?)
}
