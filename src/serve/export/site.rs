//! The folder that an export is written to.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::error::{Code, Error, Result};
use crate::output::json::{envelope, line};
use crate::serve::markup;
use crate::vault::{Vault, locate, path};

/// Marks a folder as an export's, which the next may replace.
const MARK: &str = ".memvet-export";
const FILES: [&str; 5] = [
    "index.html",
    "style.css",
    "icon.svg",
    "app.js",
    "data/.gitignore",
];
const DATA: &str = "data";
/// How each reply's file starts.
const ASSIGNMENT: &str = "document.currentScript.reply = ";
/// The server sends its policy as a header. Here it must be in the page.
const POLICY: &str = r#"<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; base-uri 'none'; form-action 'none'">"#;

pub struct Site {
    folder: PathBuf,
    is_in_vault: bool,
}

impl Site {
    /// Takes out all that an earlier export wrote, or a public one could lie beside private data.
    pub fn emptied(folder: &Path, vault: &Vault) -> Result<Site> {
        let folder = locate::place(folder)?;
        let below = folder.strip_prefix(&vault.root).ok();
        let below = below.map(|it| path::follow("", &it.join(FILES[0]).to_string_lossy()));
        if below.as_ref().is_some_and(|it| vault.zones.excludes(it)) {
            let message = format!("{} is in the vault's excluded zone", folder.display());
            return Err(Error::new(
                Code::ForbiddenZone,
                message,
                "name a folder beside the vault",
            ));
        }
        let is_hidden = |it: &fs::DirEntry| it.file_name().as_encoded_bytes().starts_with(b".");
        if !folder.join(MARK).exists() && !entries(&folder).all(|it| is_hidden(&it)) {
            let message = format!("{} holds files that no export wrote", folder.display());
            let hint = "name a new or empty folder";
            return Err(Error::new(Code::TargetExists, message, hint));
        }
        let is_reply =
            |file: &PathBuf| fs::read(file).is_ok_and(|it| it.starts_with(ASSIGNMENT.as_bytes()));
        let replies = entries(&folder.join(DATA))
            .map(|it| it.path())
            .filter(is_reply);
        let mut own = replies.chain(FILES.map(|name| folder.join(name)));
        own.try_for_each(|file| remove(&file))
            .map_err(|cause| Error::io(format!("empty {}", folder.display()), cause))?;
        // It stays if somebody has put a file of their own there.
        let _ = fs::remove_dir(folder.join(DATA));
        let site = Site {
            is_in_vault: below.is_some(),
            folder,
        };
        site.write(MARK, "1\n").map(|()| site)
    }

    /// The replies may hold notes that git ignores, which the next `git add` must not take.
    pub fn keep_out_of_the_vaults_history(&self) -> Result<()> {
        if self.is_in_vault {
            self.write("data/.gitignore", "*\n")
        } else {
            Ok(())
        }
    }

    pub fn write(&self, name: &str, text: &str) -> Result<()> {
        let file = self.folder.join(name);
        fs::create_dir_all(file.parent().unwrap_or(&self.folder))
            .and_then(|()| fs::write(&file, text))
            .map_err(|cause| Error::io(format!("write {}", file.display()), cause))
    }

    pub fn write_index(&self, html: &str) -> Result<()> {
        self.write(
            FILES[0],
            &html.replacen("<title>", &format!("{POLICY}\n    <title>"), 1),
        )
    }

    /// As a script, since a page on disk may load those and no JSON.
    pub fn write_reply(&self, file: &str, operation: &str, data: Result<Value>) -> Result<()> {
        let reply = envelope(operation, data.map(|it| markup::marked_up(operation, it)));
        let reply = line(&reply).replace('<', "\\u003c");
        self.write(
            &format!("{DATA}/{file}.js"),
            &format!("{ASSIGNMENT}{reply};\n"),
        )
    }
}

fn entries(folder: &Path) -> impl Iterator<Item = fs::DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}

fn remove(file: &Path) -> io::Result<()> {
    match fs::remove_file(file) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(()),
        removed => removed,
    }
}
