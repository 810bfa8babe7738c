//! Where hosts keep their own memory of a project. Claude Code's is what `--vault auto` stands for.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::error::{Code, Error, Result};
use crate::vault::locate;

/// The host cuts a longer folder name here, and adds a hash.
const LONGEST_NAME: usize = 200;

/// The memory folder of the project that `start` is in.
pub fn folder(start: &Path) -> Result<PathBuf> {
    let project = project(start);
    let home = env::home_dir().unwrap_or_default();
    let moved = env::var_os("CLAUDE_CONFIG_DIR").filter(|value| !value.is_empty());
    let config = moved.map_or_else(|| home.join(".claude"), PathBuf::from);
    let settings = [
        project.join(".claude/settings.local.json"),
        config.join("settings.json"),
    ];
    let chosen = settings.iter().find_map(|file| chosen_in(file, &home));
    let folder = chosen.unwrap_or_else(|| kept_for(&project, &config.join("projects")));
    if folder.is_dir() {
        return Ok(folder);
    }
    let (project, folder) = (project.display(), folder.display());
    let message = format!("Claude Code has no memory of {project}: {folder} does not exist");
    let hint = "run this in the project's folder; for a vault that is named auto, write `./auto`";
    Err(Error::new(Code::VaultNotFound, message, hint))
}

/// Gemini CLI's memory of the project that it was started in, if it has any.
pub fn of_gemini(project: &Path) -> Option<PathBuf> {
    let moved = env::var_os("GEMINI_CLI_HOME").filter(|value| !value.is_empty());
    let home = moved.map(PathBuf::from).or_else(env::home_dir)?;
    let own = home.join(".gemini");
    let registry: Value =
        serde_json::from_slice(&fs::read(own.join("projects.json")).ok()?).ok()?;
    let name = registry["projects"][project.to_str()?].as_str()?;
    Some(own.join("tmp").join(name).join("memory")).filter(|folder| folder.is_dir())
}

/// Whether `root` is laid out as such a folder, wherever a symlink or a setting has put it.
pub fn is_one(root: &Path) -> bool {
    let mut parts = root.iter().rev().map(|part| part.to_str().unwrap_or(""));
    parts.next() == Some("memory")
        && parts.next().is_some_and(|name| name.starts_with('-'))
        && parts.next() == Some("projects")
}

/// All the work trees of a repository share the memory of its first.
fn project(start: &Path) -> PathBuf {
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

fn chosen_in(settings: &Path, home: &Path) -> Option<PathBuf> {
    let settings: Value = serde_json::from_slice(&fs::read(settings).ok()?).ok()?;
    let written = settings["autoMemoryDirectory"].as_str()?;
    match written.strip_prefix("~/") {
        Some(below) => Some(home.join(below)),
        None => Some(PathBuf::from(written)).filter(|folder| folder.is_absolute()),
    }
}

fn kept_for(project: &Path, projects: &Path) -> PathBuf {
    let spelled = |unit: u16| match u8::try_from(unit) {
        Ok(byte) if byte.is_ascii_alphanumeric() => char::from(byte),
        _ => '-',
    };
    let project = project.to_string_lossy();
    let name: String = project.encode_utf16().map(spelled).collect();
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
