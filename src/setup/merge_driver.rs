//! Registers `merge-driver` for a vault's memory files, in the repository's configuration and in
//! `info/attributes`. Neither is committed, so each clone registers it for itself.

use std::path::PathBuf;
use std::{fs, io};

use serde_json::json;

use super::hosts::launch::{own_binary, quoted};
use super::{Step, StepState, areas};
use crate::error::{Error, Result};
use crate::git::Repo;
use crate::ledger::write::atomic_file;
use crate::vault::profile::layout::NOTE_FOLDERS;
use crate::vault::{Vault, locate, path};

const STEP: &str = "merge-driver";
const KEY: &str = "merge.memvet.driver";
const START: &str = "# >>> memvet: ";
const END: &str = "# <<< memvet\n";
/// If memvet is missing or cannot merge the file, git's own merge takes over. Without that, git
/// would report a conflict in a file that holds our side alone, and no marker to say so.
const COMMAND: &str = "memvet=@BINARY@; [ -x \"$memvet\" ] || memvet=memvet; \
    \"$memvet\" merge-driver -- %O %A %B %P; code=$?; [ $code -le 1 ] && exit $code; \
    git merge-file -L ours -L base -L theirs %A %O %B";

pub fn install(repo: &Repo, vault: &Vault) -> Result<Step> {
    let binary = quoted(&own_binary()?.to_string_lossy());
    let command = COMMAND.replace("@BINARY@", &binary.replace('%', "%%"));
    let folder = locate::folder_in_repository(&vault.root);
    let start = format!("{START}{}\n", json!(folder));
    let block = format!("{start}{}{END}", patterns(vault, &folder));
    let (registered, old) = (repo.setting(KEY)?, attributes(repo)?);
    let state = match &registered {
        Some(same) if *same == command && old.contains(&block) => StepState::Already,
        Some(_) => StepState::Updated,
        None => StepState::Created,
    };
    if state != StepState::Already {
        repo.set(KEY, Some(&command))?;
        // Later lines win, so the user's own stay in force.
        write_attributes(repo, &(block + &without(&old, &start)))?;
    }
    let detail = "git merges the memory files by entry";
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

fn patterns(vault: &Vault, folder: &str) -> String {
    let notes = NOTE_FOLDERS.map(|folder| format!("{folder}/*.md"));
    let line = |glob: String| {
        let only_notes = if glob.ends_with("**") { "/*.md" } else { "" };
        let glob = path::join(&areas::literal(folder), &glob);
        format!("{} merge=memvet\n", json!(format!("/{glob}{only_notes}")))
    };
    let globs = areas::memory_globs(vault).into_iter().chain(notes);
    globs.map(line).collect()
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
