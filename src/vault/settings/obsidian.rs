//! What Obsidian's own settings say about templates, daily notes and new notes.
//! Any of it may be missing.

use serde_json::Value;

use crate::vault::files::Source;
use crate::vault::profile::INBOX_FOLDER;
use crate::vault::{Vault, path};

pub const DAILY_NOTES: &str = ".obsidian/daily-notes.json";
pub const TEMPLATES: &str = ".obsidian/templates.json";

/// Whether `init` writes `file` for the starter vault.
pub fn is_starters(file: &str) -> bool {
    [DAILY_NOTES, TEMPLATES].contains(&file)
}

pub struct Obsidian {
    template_folders: Vec<String>,
    pub daily: DailyNotes,
    /// Where it puts new notes, if that is one folder.
    pub new_notes: Option<String>,
}

#[derive(Default)]
pub struct DailyNotes {
    pub folder: Option<String>,
    /// In Moment's tokens. It may hold folders.
    pub format: Option<String>,
    /// A note's path, without `.md`.
    pub template: Option<String>,
}

impl Obsidian {
    pub fn read(source: &dyn Source) -> Obsidian {
        let document = |file: &str| -> Value {
            let text = source.text(file).ok().flatten();
            text.and_then(|text| serde_json::from_str(&text).ok())
                .unwrap_or_default()
        };
        let setting = |value: &Value| {
            let text = value
                .as_str()?
                .trim()
                .trim_start_matches("./")
                .trim_matches('/');
            (!text.is_empty()).then(|| text.to_owned())
        };
        let (app, daily) = (document(".obsidian/app.json"), document(DAILY_NOTES));
        let folders = [
            setting(&document(TEMPLATES)["folder"]),
            setting(
                &document(".obsidian/plugins/templater-obsidian/data.json")["templates_folder"],
            ),
        ];
        Obsidian {
            template_folders: folders.into_iter().flatten().collect(),
            new_notes: setting(&app["newFileFolderPath"])
                .filter(|_| app["newFileLocation"] == "folder"),
            daily: DailyNotes {
                folder: setting(&daily["folder"]),
                format: setting(&daily["format"]),
                template: setting(&daily["template"])
                    .map(|t| path::stem(&t).unwrap_or(&t).to_owned()),
            },
        }
    }

    /// A template is in a folder that the settings name, or in one called `Templates`.
    pub fn is_template(&self, note: &str) -> bool {
        let called_templates = |it| is_called(it, "templates") || is_called(it, "vorlagen");
        self.template_folders
            .iter()
            .any(|folder| path::below(note, folder).is_some())
            || path::parent(note).split('/').any(called_templates)
            || self
                .daily
                .template
                .as_deref()
                .is_some_and(|t| Some(t) == path::stem(note))
    }
}

/// Whether a folder's `name` is `word`, however it is numbered, decorated or cased.
fn is_called(name: &str, word: &str) -> bool {
    name.trim_start_matches(|c: char| !c.is_alphabetic())
        .trim_end_matches(|c: char| !c.is_alphanumeric())
        .eq_ignore_ascii_case(word)
}

/// The folder that `append --inbox` writes to.
pub struct Inbox {
    pub folder: String,
    /// Whether it is only Obsidian's folder for new notes, where many a vault keeps them for good.
    pub is_shared: bool,
}

impl Inbox {
    /// A top folder that is called so, else Obsidian's folder for new notes, else the starter's.
    pub fn of(vault: &Vault) -> Inbox {
        let is_open = |folder: &String| {
            !vault
                .zones
                .hides(&*vault.source, &path::join(folder, "note.md"))
        };
        let names = vault
            .source
            .children("")
            .unwrap_or_default()
            .into_iter()
            .map(|it| it.name);
        let called = names.filter(|it| {
            is_called(it, "inbox") && !path::is_hidden(it) && vault.source.is_folder(it)
        });
        let folder = called
            .filter(is_open)
            .min_by_key(|name| (name != INBOX_FOLDER, name.clone()))
            .or_else(|| Obsidian::read(&*vault.source).new_notes.filter(is_open))
            .unwrap_or_else(|| INBOX_FOLDER.to_owned());
        let is_shared = !is_called(path::name(&folder), "inbox");
        Inbox { folder, is_shared }
    }
}

impl DailyNotes {
    /// The format of their names, if they are kept in `folder`.
    pub fn format_in(&self, folder: &str) -> Option<&str> {
        let configured = self.folder.as_deref().unwrap_or(folder);
        self.format
            .as_deref()
            .filter(|_| configured == folder || path::below(configured, folder).is_some())
    }
}
