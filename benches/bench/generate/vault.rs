//! An Obsidian vault. Every note's name and headings are settled first, so that links between
//! them are alive unless they are meant to be dead.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use super::memory;
use super::note::{Outline, Writer};
use super::prose::Prose;
use crate::Result;

const SEED: u64 = 1;
const AREAS: usize = 10;
const TOPICS_PER_AREA: usize = 9;
const MEMORY_ENTRIES: usize = 100;

/// Writes `notes` notes of about 1.4 kB each, and a main file. Its only faults are dead links.
pub fn vault(root: &Path, notes: usize) -> Result<()> {
    let mut prose = Prose::new(SEED);
    let outlines = outlines(&mut prose, notes);
    let mut writer = Writer {
        prose: &mut prose,
        outlines: &outlines,
    };
    for outline in &outlines {
        let folder = root.join(&outline.folder);
        fs::create_dir_all(&folder)?;
        let path = folder.join(format!("{}.md", outline.name));
        fs::write(path, writer.note(outline))?;
    }
    fs::create_dir(root.join(".obsidian"))?;
    fs::write(root.join(".obsidian/app.json"), "{}\n")?;
    memory::sound_memory(root, &mut prose, MEMORY_ENTRIES)
}

fn outlines(prose: &mut Prose, count: usize) -> Vec<Outline> {
    let mut taken = HashSet::new();
    let mut folders = Vec::new();
    for _ in 0..AREAS {
        let area = new_name(prose, &mut taken);
        for _ in 0..TOPICS_PER_AREA {
            folders.push(format!("{area}/{}", new_name(prose, &mut taken)));
        }
        folders.push(area);
    }
    let mut days = memory::days().take(count / 10);
    let outline = |_| {
        let (folder, name) = match days.next() {
            Some(day) => ("01_Daily", day.to_string()),
            None => (
                prose.random.pick(&folders).as_str(),
                new_name(prose, &mut taken),
            ),
        };
        Outline::new(prose, folder, name)
    };
    (0..count).map(outline).collect()
}

fn new_name(prose: &mut Prose, taken: &mut HashSet<String>) -> String {
    loop {
        let mut name = prose.phrase(2..5);
        if prose.random.percent(5) {
            name += " à côté";
        }
        if taken.insert(name.to_lowercase()) {
            return name;
        }
    }
}
