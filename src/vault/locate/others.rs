//! The memories below a folder. They are noticed in passing, during a walk that is made anyway.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, PoisonError};

use crate::vault::files::{Child, Destination, FileKind, Source, Unreadable};
use crate::vault::path;
use crate::vault::profile::DAILY_FOLDER;
use crate::vault::profile::layout::{self, LOWER_CASE_MAIN, MAIN_FILES, NOTE_FOLDERS};
use crate::vault::settings::{self, zones};

/// The folders in which Claude Code keeps one for each subagent or project, and its main file there.
const CLAUDE_MEMORIES: [(&str, &str); 3] = [
    (".claude/agent-memory", "MEMORY.md"),
    (".claude/agent-memory-local", "MEMORY.md"),
    (".claude/projects", "memory/MEMORY.md"),
];

/// Whether `folder` is the top of a project or a workspace.
pub fn is_top(source: &dyn Source, folder: &str) -> bool {
    let has = |mark: &&str| source.kind(&path::join(folder, mark)).is_some();
    source.has_git(folder) || ["SOUL.md", "AGENTS.md", "CLAUDE.md"].iter().any(has)
}

/// Whether `folder` is a vault with a memory, or with settings. Instruction files are no memory.
pub fn holds_memory(source: &dyn Source, folder: &str) -> bool {
    let marks = [settings::FILE, zones::FILE, DAILY_FOLDER, NOTE_FOLDERS[0]];
    let is_there = |mark: &&str| source.kind(&path::join(folder, mark)).is_some();
    main_files(source, folder).next().is_some()
        || marks.iter().any(is_there)
        || layout::has_dated_notes(source, &path::join(folder, "memory"))
}

fn main_files(source: &dyn Source, folder: &str) -> impl Iterator<Item = String> {
    // Anywhere but at the top of a project or a workspace, a `memory.md` is a page about memory.
    let counts = move |main: &&&str| {
        **main != LOWER_CASE_MAIN || folder.is_empty() || is_top(source, folder)
    };
    let files = MAIN_FILES
        .iter()
        .filter(counts)
        .map(move |main| path::join(folder, main));
    files.filter(|file| source.kind(file).is_some())
}

/// Another source's files. It notes each listed folder in which a memory could start.
pub struct Lookout {
    source: Arc<dyn Source>,
    noted: Mutex<BTreeSet<String>>,
}

impl Lookout {
    pub fn over(source: Arc<dyn Source>) -> Arc<Lookout> {
        let noted = Mutex::default();
        Arc::new(Lookout { source, noted })
    }

    /// Each comes before those below it.
    pub fn noted_folders(&self) -> BTreeSet<String> {
        let noted = self.noted.lock();
        noted.unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// The memories that were passed so far: each main file, with the folder that is its vault.
    /// A memory with no main file is listed under the name that one would have.
    pub fn memories(&self) -> BTreeMap<String, String> {
        let (source, mut found) = (&*self.source, BTreeMap::new());
        for folder in self.noted_folders() {
            let mut mains = main_files(source, &folder);
            let usual =
                || holds_memory(source, &folder).then(|| path::join(&folder, MAIN_FILES[0]));
            if let Some(main) = mains.next().or_else(usual) {
                found.entry(main).or_insert(folder.clone());
            }
            let agents = CLAUDE_MEMORIES.iter().flat_map(|(agents, main)| {
                let agents = path::join(&folder, agents);
                let names = source.children(&agents).unwrap_or_default().into_iter();
                names.map(move |agent| format!("{agents}/{}/{main}", agent.name))
            });
            for main in mains.chain(agents.filter(|main| source.is_file(main))) {
                let own_folder = path::parent(&main).to_owned();
                found.entry(main).or_insert(own_folder);
            }
        }
        found
    }
}

impl Source for Lookout {
    fn children(&self, folder: &str) -> Result<Vec<Child>, Unreadable> {
        let children = self.source.children(folder)?;
        let starts_a_memory = |child: &Child| {
            let paths = MAIN_FILES.iter().chain(&[zones::FILE]);
            let mut rests = paths.filter_map(|path| path.strip_prefix(&child.name));
            rests.any(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        if children.iter().any(starts_a_memory) {
            let mut noted = self.noted.lock().unwrap_or_else(PoisonError::into_inner);
            noted.insert(folder.to_owned());
        }
        Ok(children)
    }

    fn kind(&self, path: &str) -> Option<FileKind> {
        self.source.kind(path)
    }

    fn read(&self, path: &str) -> Result<Vec<u8>, Unreadable> {
        self.source.read(path)
    }

    fn preload(&self, paths: &[String]) {
        self.source.preload(paths);
    }

    fn destination(&self, path: &str) -> Option<Destination> {
        self.source.destination(path)
    }
}
