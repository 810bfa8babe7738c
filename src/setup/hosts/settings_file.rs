//! Reversible changes to a host's settings files.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::receipt;
use super::scope::Scope;
use crate::ledger::write::atomic_file;
use crate::vault::locate;

/// `None` if there is no such file.
pub fn read(path: &Path) -> Result<Option<String>, String> {
    use io::ErrorKind::{NotADirectory, NotFound};
    let text = fs::metadata(path).and_then(|metadata| {
        if metadata.is_file() {
            fs::read_to_string(path)
        } else {
            Err(io::Error::other("not a regular file"))
        }
    });
    match text {
        Ok(text) => Ok(Some(text)),
        Err(cause) if matches!(cause.kind(), NotFound | NotADirectory) => Ok(None),
        Err(cause) => Err(format!("it cannot be read ({cause})")),
    }
}

/// A file as it was read.
pub struct SettingsFile<'a> {
    scope: &'a Scope,
    named: &'a Path,
    /// With its symlinks resolved.
    path: PathBuf,
    pub text: Option<String>,
}

impl<'a> SettingsFile<'a> {
    pub fn open(scope: &'a Scope, named: &'a Path) -> Result<SettingsFile<'a>, String> {
        let path = locate::place(named).map_err(|error| error.to_string())?;
        let text = read(&path)?;
        if text.is_none() && named.ancestors().any(|p| p.is_symlink() && !p.exists()) {
            return Err("it is behind a symlink that leads nowhere".to_owned());
        }
        Ok(SettingsFile {
            scope,
            named,
            path,
            text,
        })
    }

    pub fn make_executable(&self) -> Result<(), String> {
        let mode = atomic_file::permissions(&self.path).map(|mode| mode | 0o111);
        atomic_file::set_permissions(&self.path, mode)
            .map_err(|cause| format!("it cannot be made executable ({cause})"))
    }

    /// `strip` removes memvet's entries from a text. An empty `new` removes the file.
    pub fn change(&self, new: &str, strip: impl Fn(&str) -> String) -> Result<(), String> {
        // A user's own files may be links to anywhere. A project's came with a clone.
        if !self.scope.is_users && !self.path.starts_with(&self.scope.root) {
            let real = self.path.display();
            return Err(format!("it leads out of the project, to {real}"));
        }
        let original = |bare: String| {
            let noted = receipt::original(&self.path, &bare);
            noted.or((!bare.is_empty()).then_some(bare))
        };
        let bare = strip(new);
        if bare == new {
            self.write(original(bare).as_deref())?;
            receipt::discard(&self.path);
            return Ok(());
        }
        let before = self.text.as_ref().and_then(|old| match strip(old) {
            same if same == *old => Some(same),
            bare => original(bare),
        });
        match before.filter(|before| *before != bare || bare.is_empty()) {
            Some(before) => receipt::save(&self.path, &bare, &before).map_err(|e| e.to_string())?,
            None => receipt::discard(&self.path),
        }
        self.write(Some(new))
    }

    fn write(&self, text: Option<&str>) -> Result<(), String> {
        // What a symlink leads to was there before memvet, and stays.
        let is_json = self.named.extension().is_some_and(|it| it == "json");
        let blank = if is_json { "{}\n" } else { "" };
        let text = text.or(self.named.is_symlink().then_some(blank));
        let folders = self.named.ancestors().skip(1);
        let mut folders = folders.take_while(|folder| *folder != self.scope.root);
        let is_empty = |folder: &&Path| fs::read_dir(folder).is_ok_and(|mut f| f.next().is_none());
        let Some(text) = text else {
            fs::remove_file(&self.path).map_err(|e| format!("it cannot be removed ({e})"))?;
            let stays = |folder: &&Path| {
                receipt::original(folder, "").is_some() || fs::remove_dir(folder).is_err()
            };
            folders
                .find(stays)
                .filter(is_empty)
                .inspect(|folder| receipt::discard(folder));
            return Ok(());
        };
        if let Some(empty) = folders.find(is_empty) {
            receipt::save(empty, "", "").map_err(|error| error.to_string())?;
        }
        atomic_file::replace(&self.path, text.as_bytes())
            .map_err(|cause| format!("it cannot be written ({cause})"))
    }
}
