//! Memory notes, as `remember` writes them.

use std::fs;
use std::path::Path;

use super::memory;
use super::prose::Prose;
use crate::Result;

const SEED: u64 = 4;
const ENTITIES: usize = 50;
const STATUSES: [&str; 4] = ["working", "scratch", "working", "canonical"];

/// Adds `count` live memories to a vault. Of three, one is a sentence, one a field, and one both.
pub fn memories(root: &Path, count: usize) -> Result<()> {
    let mut prose = Prose::new(SEED);
    let folder = root.join("Agent/Memory");
    fs::create_dir_all(&folder)?;
    let days: Vec<_> = memory::days().collect();
    for number in 0..count {
        let id = format!("mem_{number:012x}");
        let (status, day) = (STATUSES[number % 4], days[number * days.len() / count]);
        let sentence = format!("{}.", prose.phrase(9..22));
        let field = format!("{}: {}", prose.phrase(2..4), prose.words(1..3));
        let content = match number % 3 {
            0 => sentence,
            1 => field,
            _ => format!("{sentence}\n{field}"),
        };
        let (entity, tag) = (number % ENTITIES, prose.word());
        let note = format!(
            "---\nledger:\n  id: {id}\n  status: {status}\n  created: '{day}T09:00:00.000Z'\n  \
             source: bench\n  reason: ''\n  confidence: medium\n  supersedes: null\n  \
             expires: null\nentity: plot-{entity}\ntags:\n  - {tag}\n---\n{content}\n"
        );
        fs::write(folder.join(format!("{id}.md")), note)?;
    }
    Ok(())
}
