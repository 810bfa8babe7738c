//! Warns when a commit moves or deletes something that a memory names. It never refuses.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::next_steps::vault_flag;
use super::report::Objection;
use crate::check::Finding;
use crate::check::rules::drift::Drift;
use crate::git::Difference;
use crate::guard::repository::RepoGuard;
use crate::guard::vaults;
use crate::ledger::snapshots::Snapshots;
use crate::ops::Context;
use crate::project::{Depth, commands};
use crate::sort::StableSort;
use crate::vault::files::Source;
use crate::vault::files::disk::slashed;
use crate::vault::locate::{self, host_memory};
use crate::vault::profile::layout::MAIN_FILES;
use crate::vault::settings::{self, Class};
use crate::vault::{Disk, Vault, path};

/// Whether these changes can take a path or a command away.
pub fn may_follow(staged: &[Difference]) -> bool {
    let mut changed = staged.iter().filter(|it| it.before.is_some());
    changed.any(|it| it.after.is_none() || commands::is_manifest(&it.path))
}

pub fn warnings(guard: &RepoGuard, context: &Context) -> Vec<Objection> {
    let Some(top) = &guard.repo.work_tree else {
        return Vec::new();
    };
    let mut warnings = Vec::new();
    for root in memories(guard, top) {
        let vault = &Vault::read_leniently(&root, Arc::new(Disk::new(&root)));
        let project = &Snapshots::project(vault, top, Depth::Staged(guard.repo.clone()));
        if project.top != *top {
            continue;
        }
        let fix = format!(
            "memvet{} fix --apply",
            vault_flag(&context.path_to(Some(&root)), "")
        );
        let folder = root
            .strip_prefix(top)
            .map_or_else(|_| root.display().to_string(), slashed);
        let mut dead = Drift { vault, project }.gone();
        dead.stable_sort_by(|a, b| a.hint.cmp(&b.hint));
        for mut finding in dead {
            if finding.moved_to.is_some() {
                finding.hint = format!("`{fix}` points the memory at what was moved");
            }
            let class = Class::Advice;
            warnings.push(Objection::new(Finding { class, ..finding }, &folder, None));
        }
    }
    warnings
}

/// The vault that was named, or else those in the work tree at `top`; and the hosts' memories of it.
fn memories(guard: &RepoGuard, top: &Path) -> BTreeSet<PathBuf> {
    let all = || {
        let [mut files, untracked] = guard.repo.tracked_and_untracked().unwrap_or_default();
        let is_mark = |name: &str| {
            MAIN_FILES
                .iter()
                .chain([&settings::FILE])
                .any(|it| path::name(it) == name)
        };
        files.extend(untracked);
        files.retain(|file| is_mark(path::name(file)));
        // The top may be a vault by its instruction files, or by a memory that git ignores.
        files.push(MAIN_FILES[0].to_owned());
        vaults::touched(&(Arc::new(Disk::new(top)) as Arc<dyn Source>), &files)
    };
    let folders = guard.only.clone().map_or_else(all, |only| vec![only]);
    let inside = folders
        .into_iter()
        .filter_map(|it| locate::place(&top.join(it)).ok());
    inside
        .chain(host_memory::of(top).into_iter().map(|it| it.root))
        .collect()
}
