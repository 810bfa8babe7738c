//! Installs memvet's plugin into an Obsidian vault, and takes it out again.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::{Step, StepState, binary};
use crate::error::{Code, Error, Result};
use crate::ledger::write::atomic_file;

const STEP: &str = "obsidian";
const SETTINGS: &str = ".obsidian";
const FOLDER: &str = ".obsidian/plugins/memvet";
const FILES: [&str; 4] = ["manifest.json", "main.js", "styles.css", "data.json"];

/// Obsidian's vault: the nearest one around memvet's, which may be a folder in it.
fn obsidian_vault(root: &Path) -> Option<&Path> {
    root.ancestors().find(|it| it.join(SETTINGS).is_dir())
}

pub fn install(root: &Path) -> Result<Step> {
    let top = obsidian_vault(root).unwrap_or(root);
    let below = Vec::from_iter(
        root.iter()
            .skip(top.iter().count())
            .map(|it| it.to_string_lossy()),
    );
    // Obsidian is started from the desktop, without the PATH of a shell.
    let data = json!({"version": 1, "binary": binary::lasting()?.to_string_lossy(), "folder": below.join("/")});
    let manifest = json!({
        "id": "memvet",
        "name": "memvet",
        "version": env!("CARGO_PKG_VERSION"),
        "minAppVersion": "1.8.7",
        "description": "Review what an AI agent proposes, and see where its memories came from.",
        "author": "memvet",
        "isDesktopOnly": true,
    });
    let (manifest, data) = (format!("{manifest:#}\n"), format!("{data:#}\n"));
    let texts = [
        &*manifest,
        include_str!("main.js"),
        include_str!("styles.css"),
        &data,
    ];
    let folder = plugin_folder(top)?;
    let mut state = if folder.is_dir() {
        StepState::Already
    } else {
        StepState::Created
    };
    for (name, text) in FILES.iter().zip(texts) {
        let file = folder.join(name);
        if fs::read_to_string(&file).is_ok_and(|it| it == text) {
            continue;
        }
        atomic_file::replace(&file, text.as_bytes())
            .map_err(|cause| Error::io(format!("write {}", file.display()), cause))?;
        if state == StepState::Already {
            state = StepState::Updated;
        }
    }
    let detail = format!(
        "the plugin in {}\nin Obsidian, turn on memvet under Settings, Community plugins",
        folder.display()
    );
    Ok(Step::new(STEP, state, detail))
}

pub fn remove(root: &Path) -> Result<Option<Step>> {
    let Some(top) = obsidian_vault(root).filter(|it| it.join(FOLDER).is_dir()) else {
        return Ok(None);
    };
    let folder = plugin_folder(top)?;
    for file in FILES
        .map(|name| folder.join(name))
        .iter()
        .filter(|it| it.exists())
    {
        fs::remove_file(file)
            .map_err(|cause| Error::io(format!("remove {}", file.display()), cause))?;
    }
    // Only a folder that is empty now goes.
    let made = folder.ancestors().take_while(|it| *it != top);
    made.for_each(|folder| _ = fs::remove_dir(folder));
    let detail = format!("the plugin in {}", folder.display());
    Ok(Some(Step::new(STEP, StepState::Removed, detail)))
}

/// A vault may have come with a link there, to anywhere.
fn plugin_folder(top: &Path) -> Result<PathBuf> {
    let folder = top.join(FOLDER);
    if folder.is_symlink() {
        let message = format!("{} is a symlink", folder.display());
        return Err(Error::new(
            Code::ForbiddenZone,
            message,
            "remove it, and run this again",
        ));
    }
    Ok(folder)
}
