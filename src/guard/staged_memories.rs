//! A new entry is compared with every memory note, and reading those is most of what a commit costs.
//! These two shortcuts read the index's notes less, or not at all.

use std::collections::HashSet;
use std::sync::Arc;

use crate::facts::Probe;
use crate::git::Repo;
use crate::vault::files::Source;
use crate::vault::files::overlay::{Content, Overlay};
use crate::vault::memories::{self, statements};
use crate::vault::{Disk, Vault, path};

/// For more, some memory will have enough of their words.
const MOST_ENTRIES: usize = 8;
/// Every note that can be searched has this line, which one that is encrypted has not.
const MARK: &str = "ledger:";

/// Whether `git grep` shows that no memory of the vault in the folder `home` repeats a new entry.
pub fn repeat_no_entry(repo: &Repo, home: &str, before: &Vault, after: &Vault) -> bool {
    let old = HashSet::<_>::from_iter(
        before
            .layout
            .entries()
            .iter()
            .map(|it| (&it.text, &it.section.subject)),
    );
    let entries = after.layout.entries().iter();
    let new = Vec::from_iter(
        entries
            .filter(|it| !old.contains(&(&it.text, &it.section.subject)))
            .take(MOST_ENTRIES + 1),
    );
    let probes = new
        .iter()
        .map(|it| Probe::of(&it.text, &statements::fact_of(it)));
    let Some(probes) = probes
        .collect::<Option<Vec<_>>>()
        .filter(|all| all.len() <= MOST_ENTRIES)
    else {
        return false;
    };
    let parts = probes
        .iter()
        .flat_map(|probe| &probe.parts)
        .map(String::as_str);
    let folders = before.layout.note_folders.iter();
    let folders = Vec::from_iter(folders.map(|folder| path::join(home, folder)));
    let Ok(found) = repo.staged_lines_with(parts.chain([MARK]), &folders) else {
        return false;
    };
    let is_ruled_out = |file: &str| {
        let lines = found.get(file).filter(|it| it.contains(MARK));
        lines.is_some_and(|lines| !probes.iter().any(|it| it.may_be_repeated_in(lines)))
    };
    memories::own_files_where(before, |file| !is_ruled_out(&path::join(home, file))).is_empty()
}

/// `staged`, with the memory notes in `folder` that the work tree holds alike read from there.
/// Git takes several times as long as the disk to give a loose object.
pub fn from_disk(
    repo: &Repo,
    home: &str,
    folder: &str,
    staged: &Arc<dyn Source>,
) -> Arc<dyn Source> {
    let Some(top) = &repo.work_tree else {
        return staged.clone();
    };
    let disk = Content::From(Arc::new(Disk::new(&top.join(home))));
    let files = repo
        .unmodified(&path::join(home, folder))
        .into_iter()
        .flatten();
    Overlay::shared(
        staged,
        files.filter_map(|it| Some((path::below(&it, home)?.to_owned(), disk.clone()))),
    )
}
