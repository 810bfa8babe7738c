//! Sync tools copy a repository file by file, which corrupts it when two machines write.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Diagnosis, DoctorContext, Severity, listed};
use crate::check::rules::layout::sync_conflict;
use crate::error::Result;
use crate::ledger::history::store::{Store, StoreLocation};
use crate::sort::StableSort;

/// How the top of a synced folder is known. A `*` at the end stands for any text.
enum SyncMarker {
    Named(&'static str),
    Holds(&'static str),
    /// `.dropbox` as a folder is only that program's settings.
    HoldsFile(&'static str),
}

use SyncMarker::{Holds, HoldsFile, Named};

const SERVICES: [(&str, &[SyncMarker]); 7] = [
    (
        "Dropbox",
        &[
            Named("Dropbox"),
            Named("Dropbox (*"),
            Holds(".dropbox.cache"),
            HoldsFile(".dropbox"),
        ],
    ),
    (
        "iCloud",
        &[
            Named("Mobile Documents"),
            Named("iCloud Drive"),
            Named("iCloudDrive"),
        ],
    ),
    (
        "OneDrive",
        &[
            Named("OneDrive"),
            Named("OneDrive - *"),
            Named("OneDrive-Personal"),
        ],
    ),
    (
        "Google Drive",
        &[
            Named("Google Drive"),
            Named("My Drive"),
            Named("Shared drives"),
            Holds(".tmp.drivedownload"),
        ],
    ),
    ("Syncthing", &[Holds(".stfolder")]),
    (
        "Nextcloud",
        &[
            HoldsFile(".nextcloudsync.log"),
            HoldsFile(".sync_*"),
            HoldsFile("._sync_*"),
        ],
    ),
    ("a cloud drive", &[Named("CloudStorage")]),
];

fn fits(pattern: &str, name: &str) -> bool {
    let start = pattern.strip_suffix('*');
    start.map_or(name == pattern, |start| name.starts_with(start))
}

/// The service whose folder this is.
fn service(folder: &Path) -> Option<&'static str> {
    let inside = children(folder);
    let holding = |pattern| {
        inside
            .iter()
            .filter(move |child| fits(pattern, &name(child)))
    };
    let is_journal = |file: &PathBuf| !name(file).contains("sync_") || name(file).ends_with(".db");
    let shows = |sign: &SyncMarker| match *sign {
        Named(pattern) => fits(pattern, &name(folder)),
        Holds(pattern) => holding(pattern).next().is_some() && !ignores_git(folder),
        HoldsFile(pattern) => holding(pattern).any(|file| file.is_file() && is_journal(file)),
    };
    let found = SERVICES.iter().find(|(_, signs)| signs.iter().any(shows));
    found.map(|(service, _)| *service)
}

/// Whether Syncthing was told to leave repositories out.
fn ignores_git(folder: &Path) -> bool {
    let rules = fs::read_to_string(folder.join(".stignore")).unwrap_or_default();
    let mut patterns = rules
        .lines()
        .map(|rule| rule.trim().trim_start_matches("(?d)"));
    patterns.any(|pattern| matches!(pattern, ".git" | "**/.git"))
}

/// The git directory that the vault's history is in, or would be in after `init`.
fn git_dir(context: &DoctorContext) -> Result<Option<PathBuf>> {
    let store = context.store()?;
    Ok(match store.place {
        StoreLocation::Provisional => {
            Store::in_repository(&context.vault)?.map(|s| s.repo.common_dir.clone())
        }
        _ => Some(store.repo.common_dir.clone()),
    })
}

pub fn cloud_folder(context: &DoctorContext) -> Result<Diagnosis> {
    let Some(git_dir) = git_dir(context)? else {
        return Ok(Severity::Skipped.because("there is no repository"));
    };
    let mut above = git_dir.ancestors().skip(1);
    let Some((folder, service)) = above.find_map(|folder| Some((folder, service(folder)?))) else {
        return Ok(Severity::Ok.because("the history is in no synced folder"));
    };
    let (place, folder) = (context.show(&git_dir), folder.display());
    let step = match context.store()?.place {
        StoreLocation::External => {
            "set XDG_DATA_HOME to a folder that is not synced, and move it there"
        }
        _ => {
            "leave `.git` out of the sync, or keep the history elsewhere with `memvet init --external-history`"
        }
    };
    let detail = format!("{place} is synced by {service} ({folder}), which can corrupt it");
    Ok(Severity::Warn.because(detail).fix(step))
}

pub fn copies(context: &DoctorContext) -> Result<Diagnosis> {
    let folders = [git_dir(context)?, Some(context.vault.root.join(".ledger"))];
    let below = |folder: &PathBuf| named_below(folder, is_copy);
    let copies = folders.iter().flatten().flat_map(below);
    let names: Vec<String> = copies.map(|copy| context.show(&copy)).collect();
    Ok(if names.is_empty() {
        Severity::Ok.because("none under .git or .ledger")
    } else {
        Severity::Warn
            .because(format!("a sync tool left {}", listed(&names)))
            .fix("compare each with its original and keep the newer; then run `git fsck`")
    })
}

/// Neither git nor memvet makes a name like `main 2` or `config (1).json`.
fn is_copy(name: &str) -> bool {
    let numbered = name.rsplit_once(' ').is_some_and(|(_, end)| {
        let number = end.split('.').next().unwrap_or(end);
        number.trim_matches(['(', ')']).parse::<u8>().is_ok()
    });
    numbered || sync_conflict::is_marked(name)
}

/// What is below `folder` and has such a name, in order. Git's vast stores are left out.
pub fn named_below(folder: &Path, is_wanted: fn(&str) -> bool) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for child in children(folder) {
        let is_store = ["objects", "lfs", "annex", "modules"].contains(&name(&child).as_str());
        if is_wanted(&name(&child)) {
            found.push(child);
        } else if !is_store && !child.is_symlink() {
            found.extend(named_below(&child, is_wanted));
        }
    }
    found.stable_sort_by(Ord::cmp);
    found
}

fn children(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).collect()
}

fn name(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default();
    name.to_string_lossy().into_owned()
}
