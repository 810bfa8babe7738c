//! Where hosts keep their own memory of a project. Claude Code's is what `--vault auto` stands for.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::Value;

use super::{claude_settings, data_dir, homes};
use crate::error::{Code, Error, Result};
use crate::hosts::homes::{CLAUDE_HOME, GEMINI_HOME, Home};
use crate::sort::StableSort;
use crate::vault::locate;

/// The host cuts a longer folder name here, and adds a hash.
const LONGEST_NAME: usize = 200;
/// What shows that a folder outside any repository is a project, to which its subfolders belong.
const PROJECT_MARKS: [&str; 5] = [".claude", ".gemini", "CLAUDE.md", "GEMINI.md", "AGENTS.md"];

#[derive(Clone, Serialize)]
pub struct HostMemory {
    /// As `--host` takes it.
    pub host: &'static str,
    /// Its real path.
    pub root: PathBuf,
}

/// The memories that hosts keep of the project that `start` is in, those with notes first.
/// One whose folder is gone counts if it can be restored, or a setting names it.
pub fn of(start: &Path) -> Vec<HostMemory> {
    let gemini = project_folders(start).iter().find_map(|it| of_gemini(it));
    let all = [("claude", Some(of_claude(start))), ("gemini", gemini)];
    let all = all.into_iter().filter_map(|(host, folder)| {
        let root = locate::place(&folder?).ok()?;
        (root.is_dir() || data_dir::has_snapshots(&root) || claude_settings::is_named(&root))
            .then_some(HostMemory { host, root })
    });
    let mut all = Vec::from_iter(all);
    all.stable_sort_by_key(|it| it.root.is_dir() && !homes::may_hold_notes(&it.root));
    all
}

/// Claude Code's memory of the project that `start` is in.
pub fn folder(start: &Path) -> Result<PathBuf> {
    let folder = of_claude(start);
    if folder.is_dir() {
        return Ok(folder);
    }
    let (project, folder) = (project(start), folder.display());
    let project = project.display();
    let message = format!("Claude Code has no memory of {project}: {folder} does not exist");
    let hint = "run this in the project's folder; for a vault that is named auto, write `./auto`";
    Err(Error::new(Code::VaultNotFound, message, hint))
}

fn of_claude(start: &Path) -> PathBuf {
    let (config, folders) = (home_of(CLAUDE_HOME), project_folders(start));
    claude_settings::memory_folder(&folders, &config).unwrap_or_else(|| {
        let kept = |folder: &Path| kept_for(&project(folder), &config.join("projects"));
        let nearest = folders.iter().map(|it| kept(it)).find(|it| it.is_dir());
        nearest.unwrap_or_else(|| kept(start))
    })
}

/// Gemini CLI's memory of the project that it was started in, if it has any.
pub fn of_gemini(project: &Path) -> Option<PathBuf> {
    let own = home_of(GEMINI_HOME).join(".gemini");
    let registry = gemini_registry(&own)?;
    let name = registry["projects"][project.to_str()?].as_str()?;
    Some(own.join("tmp").join(name).join("memory")).filter(|folder| folder.is_dir())
}

fn gemini_registry(own: &Path) -> Option<Value> {
    serde_json::from_slice(&fs::read(own.join("projects.json")).ok()?).ok()
}

/// The project that a host keeps the memory at `root` of. Of its work trees, the one `here` is in.
pub fn project_of(root: &Path, here: &Path) -> Option<PathBuf> {
    let top = locate::repository_root(here).filter(|top| !root.starts_with(top));
    if top.is_some() && of(here).iter().any(|memory| memory.root == root) {
        return top.map(Path::to_owned);
    }
    let name = root.parent()?.file_name()?.to_str()?;
    if is_geminis(root) {
        let registry = gemini_registry(root.ancestors().nth(3)?)?;
        let (folder, _) = registry["projects"]
            .as_object()?
            .iter()
            .find(|it| it.1 == name)?;
        return crate::git::real_path(folder).ok();
    }
    let disk = root
        .ancestors()
        .last()
        .filter(|_| root.ends_with("memory") && is_one(root))?;
    spelled_as(name, disk)
}

/// The folder at or below `folder` that Claude Code calls `name`, where `-` stands for any mark.
fn spelled_as(name: &str, folder: &Path) -> Option<PathBuf> {
    if name.strip_prefix(&spelled(folder))?.is_empty() {
        return Some(folder.to_owned());
    }
    let mut children = fs::read_dir(folder).ok()?.flatten();
    children.find_map(|it| {
        it.file_type()
            .ok()?
            .is_dir()
            .then(|| spelled_as(name, &it.path()))?
    })
}

pub fn home_of((variable, usual): Home) -> PathBuf {
    let moved = env::var_os(variable).filter(|value| !value.is_empty());
    moved.map_or_else(
        || env::home_dir().unwrap_or_default().join(usual),
        PathBuf::from,
    )
}

/// A path from a host's settings, if it is absolute or starts with `~/`.
pub fn absolute(written: &str) -> Option<PathBuf> {
    match written.strip_prefix("~/") {
        Some(below) => Some(env::home_dir()?.join(below)),
        None => Some(PathBuf::from(written)).filter(|folder| folder.is_absolute()),
    }
}

/// The folders in which a host may have been started for the project at `start`, nearest first.
fn project_folders(start: &Path) -> Vec<PathBuf> {
    let (top, home) = (locate::repository_root(start), locate::home());
    let is_part = |folder: &&Path| match top {
        Some(top) => folder.starts_with(top),
        None => PROJECT_MARKS.iter().any(|mark| folder.join(mark).exists()),
    };
    let above = start.ancestors().skip(1);
    let above = above
        .take_while(|it| Some(*it) != home.as_deref())
        .filter(is_part);
    let folders = [start].into_iter().chain(above).map(Path::to_owned);
    folders.chain(top.map(project)).collect()
}

/// Whether `root` is laid out as Gemini CLI's memory of a project.
pub fn is_geminis(root: &Path) -> bool {
    root.ends_with("memory")
        && (root.ancestors().nth(2)).is_some_and(|it| it.ends_with(".gemini/tmp"))
}

/// Whether `root` is laid out as Claude Code's memory of a project or a subagent, wherever its
/// home folder is.
pub fn is_one(root: &Path) -> bool {
    let mut parts = root.iter().rev().map(|part| part.to_str().unwrap_or(""));
    match [parts.next(), parts.next(), parts.next()] {
        [Some("memory"), Some(name), Some("projects")] => name.starts_with('-'),
        [_, above, _] => above == Some("agent-memory"),
    }
}

/// All the work trees of a repository share the memory of its first.
pub fn project(start: &Path) -> PathBuf {
    let top = locate::repository_root(start).unwrap_or(start);
    let first_tree = || {
        let pointer = fs::read_to_string(top.join(".git")).ok()?;
        let own = top.join(pointer.strip_prefix("gitdir:")?.trim());
        let common = fs::read_to_string(own.join("commondir")).ok()?;
        let git = crate::git::real_path(own.join(common.trim())).ok()?;
        git.parent().map(Path::to_owned)
    };
    first_tree().unwrap_or_else(|| top.to_owned())
}

fn spelled(project: &Path) -> String {
    let spelled = |unit: u16| match u8::try_from(unit) {
        Ok(byte) if byte.is_ascii_alphanumeric() => char::from(byte),
        _ => '-',
    };
    project
        .to_string_lossy()
        .encode_utf16()
        .map(spelled)
        .collect()
}

fn kept_for(project: &Path, projects: &Path) -> PathBuf {
    let name = spelled(project);
    let hashed = || {
        let cut = name.get(..LONGEST_NAME).filter(|cut| *cut != name)?;
        let children = fs::read_dir(projects).ok()?.flatten();
        let mut alike = children.filter(|it| it.file_name().to_string_lossy().starts_with(cut));
        // Of two, it cannot be told which is this project's.
        alike.next().filter(|_| alike.next().is_none())
    };
    hashed()
        .map_or_else(|| projects.join(&name), |child| child.path())
        .join("memory")
}
