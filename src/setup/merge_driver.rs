//! Registers `merge-driver` for a vault's memory files, in the repository's configuration and in
//! `info/attributes`. Neither is committed, so each clone registers it for itself.
//! `info/attributes` overrules every other attributes file, so it names only files that are free.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::{fs, io};

use globset::GlobBuilder;
use serde_json::json;

use super::binary;
use super::hosts::launch::quoted;
use super::{Step, StepState, areas};
use crate::error::{Error, Result};
use crate::git::Repo;
use crate::ledger::write::atomic_file;
use crate::markdown::text::counted;
use crate::vault::files::walk;
use crate::vault::profile::layout::{NOTE_FOLDERS, NOTE_PREFIX};
use crate::vault::{Vault, locate, path};

const STEP: &str = "merge-driver";
const KEY: &str = "merge.memvet.driver";
const START: &str = "# >>> memvet: ";
const END: &str = "# <<< memvet\n";
const WHY: &str = "the repository has its own `merge` or `filter` attribute there";
/// If memvet is missing or cannot merge the file, git's own merge takes over. Without that, git
/// would report a conflict in a file that holds our side alone, and no marker to say so.
const COMMAND: &str = "memvet=@BINARY@; [ -x \"$memvet\" ] || memvet=memvet; \
    \"$memvet\" merge-driver -- %O %A %B %P; code=$?; [ $code -le 1 ] && exit $code; \
    git merge-file -L ours -L base -L theirs %A %O %B";

pub fn install(repo: &Repo, vault: &Vault) -> Result<Step> {
    let binary = quoted(&binary::lasting()?.to_string_lossy());
    let command = COMMAND.replace("@BINARY@", &binary.replace('%', "%%"));
    let folder = locate::folder_in_repository(&vault.root);
    let start = format!("{START}{}\n", json!(folder));
    let (registered, old) = (repo.setting(KEY)?, attributes(repo)?);
    let (globs, taken) = free_globs(repo, vault, &folder, &old)?;
    let line = |glob: &String| {
        let glob = path::join(&areas::literal(&folder), glob);
        format!("{} merge=memvet\n", json!(format!("/{glob}")))
    };
    let block = format!("{start}{}{END}", String::from_iter(globs.iter().map(line)));
    let rest = without(&old, &start);
    if globs.is_empty() {
        if rest != old {
            write_attributes(repo, &rest)?;
        }
        if registered.is_some() && !rest.contains("merge=memvet") {
            repo.set(KEY, None)?;
        }
        let state = if rest == old {
            StepState::Skipped
        } else {
            StepState::Removed
        };
        let detail = format!("the memory files are left alone: {WHY}");
        return Ok(Step::new(STEP, state, detail));
    }
    let state = match &registered {
        Some(same) if *same == command && old.contains(&block) => StepState::Already,
        Some(_) => StepState::Updated,
        None => StepState::Created,
    };
    if state != StepState::Already {
        repo.set(KEY, Some(&command))?;
        // Later lines win, so the user's own stay in force.
        write_attributes(repo, &(block + &rest))?;
    }
    let done = "git merges the memory files by entry";
    let detail = match taken.as_slice() {
        [] => done.to_owned(),
        [only] => format!("{done}, but for {only}: {WHY}"),
        [first, more @ ..] => {
            let more = counted(more.len(), "other");
            format!("{done}, but for {first} and {more}: {WHY}")
        }
    };
    Ok(Step::new(STEP, state, detail))
}

/// `None` if it was not registered.
pub fn remove(repo: &Repo) -> Result<Option<Step>> {
    let old = attributes(repo)?;
    let (rest, registered) = (without(&old, START), repo.setting(KEY)?.is_some());
    if rest != old {
        write_attributes(repo, &rest)?;
    }
    if registered {
        repo.set(KEY, None)?;
    }
    let detail = "git merges the memory files by line again";
    Ok((registered || rest != old).then(|| Step::new(STEP, StepState::Removed, detail)))
}

/// The globs that the driver may have, and what is left alone. No line can exempt a file from an
/// earlier one, so a glob that covers a taken file gives way to the names of its free files.
fn free_globs(
    repo: &Repo,
    vault: &Vault,
    folder: &str,
    old: &str,
) -> Result<(Vec<String>, Vec<String>)> {
    let files = walk::walk(&*vault.source, &vault.zones, "", vault.layout.folder());
    let globs = memory_globs(vault);
    let covered = |glob: &String| -> BTreeSet<String> {
        let matcher = GlobBuilder::new(glob).literal_separator(true).build();
        let matcher = matcher.ok().map(|glob| glob.compile_matcher());
        let paths = files.iter().map(|file| &file.path);
        let paths = paths.filter(|file| matcher.as_ref().is_some_and(|it| it.is_match(file)));
        paths.cloned().chain([sample(glob)]).collect()
    };
    let covered: Vec<_> = globs.iter().map(covered).collect();
    let taken = taken_among(repo, folder, covered.iter().flatten().collect(), old)?;
    let (mut free, mut left_alone) = (Vec::new(), Vec::new());
    for (glob, covered) in globs.into_iter().zip(&covered) {
        let sample = sample(&glob);
        let named = covered.iter().filter(|file| {
            !vault.zones.excludes(file) && (**file != sample || vault.source.is_file(file))
        });
        let (theirs, ours): (Vec<_>, Vec<_>) = named.partition(|file| taken.contains(file));
        if !covered.iter().any(|file| taken.contains(file)) {
            free.push(glob);
        } else if taken.contains(&sample) || theirs.is_empty() {
            left_alone.push(glob);
        } else {
            left_alone.extend(theirs.into_iter().cloned());
            free.extend(ours.into_iter().map(|file| areas::literal(file)));
        }
    }
    Ok((free, left_alone))
}

fn memory_globs(vault: &Vault) -> Vec<String> {
    let only_notes = |glob: String| {
        let name = if glob.ends_with("**") { "/*.md" } else { "" };
        glob + name
    };
    let notes = vault.layout.note_folders.iter().map(|folder| {
        let is_shared = !NOTE_FOLDERS.contains(&folder.as_str());
        let prefix = if is_shared { NOTE_PREFIX } else { "" };
        format!("{}/{prefix}*.md", areas::literal(folder))
    });
    let globs = areas::memory_globs(vault).into_iter();
    globs.map(only_notes).chain(notes).collect()
}

/// A path that `glob` covers, to stand for the files that are not written yet.
fn sample(glob: &str) -> String {
    let path = glob.replace("**/", "").replace("[0-9]*", "*");
    let mut path = path.replace("*.md", "2000-01-01.md");
    for special in ["?", "*", "{", "}", "[", "]"] {
        path = path.replace(&areas::literal(special), special);
    }
    path
}

/// Those of `files` that have a way to merge already, or a filter: git would hand the driver the
/// filtered bytes. `old` is what `info/attributes` holds.
fn taken_among<'a>(
    repo: &Repo,
    folder: &str,
    files: Vec<&'a String>,
    old: &str,
) -> Result<BTreeSet<&'a String>> {
    let paths = Vec::from_iter(files.iter().map(|file| path::join(folder, file)));
    let paths = Vec::from_iter(paths.iter().map(String::as_str));
    // Git cannot be asked to overlook our own lines, which hide any others.
    let users = without(old, START);
    if users != old {
        write_attributes(repo, &users)?;
    }
    let drivers = repo.attribute("merge", &paths);
    if users != old {
        write_attributes(repo, old)?;
    }
    let filtered = paths.iter().map(|path| repo.is_filtered(path));
    let found = drivers?
        .into_iter()
        .zip(filtered.collect::<Result<Vec<_>>>()?);
    let taken = files
        .into_iter()
        .zip(found)
        .filter(|(_, (driver, is_filtered))| {
            *is_filtered || driver.as_ref().is_some_and(|name| name != "memvet")
        });
    Ok(taken.map(|(file, _)| file).collect())
}

/// `text` without the blocks that open with `start`.
fn without(text: &str, start: &str) -> String {
    if let Some((before, rest)) = text.split_once(start)
        && let Some((_, after)) = rest.split_once(END)
    {
        return [before, &without(after, start)].concat();
    }
    text.to_owned()
}

fn attributes_file(repo: &Repo) -> PathBuf {
    repo.common_dir.join("info/attributes")
}

fn attributes(repo: &Repo) -> Result<String> {
    match fs::read_to_string(attributes_file(repo)) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(String::new()),
        read => read.map_err(|cause| Error::io("read git's info/attributes", cause)),
    }
}

fn write_attributes(repo: &Repo, text: &str) -> Result<()> {
    let written = if text.is_empty() {
        fs::remove_file(attributes_file(repo))
    } else {
        atomic_file::replace(&attributes_file(repo), text.as_bytes())
    };
    written.map_err(|cause| Error::io("write git's info/attributes", cause))
}
