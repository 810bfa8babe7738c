//! What Obsidian's own settings say about templates and daily notes. Any of it may be missing.

use serde_json::Value;

use crate::vault::files::Source;
use crate::vault::path;

pub struct Obsidian {
    template_folders: Vec<String>,
    pub daily: DailyNotes,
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
            let text = source.text(&format!(".obsidian/{file}")).ok().flatten();
            text.and_then(|text| serde_json::from_str(&text).ok())
                .unwrap_or_default()
        };
        let setting = |value: &Value| {
            let text = value.as_str()?.trim().trim_matches('/');
            (!text.is_empty()).then(|| text.to_owned())
        };
        let daily = document("daily-notes.json");
        let folders = [
            setting(&document("templates.json")["folder"]),
            setting(&document("plugins/templater-obsidian/data.json")["templates_folder"]),
        ];
        Obsidian {
            template_folders: folders.into_iter().flatten().collect(),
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
        let called_templates = |folder: &str| {
            let word = folder.trim_start_matches(|c: char| !c.is_alphabetic());
            word.eq_ignore_ascii_case("templates") || word.eq_ignore_ascii_case("vorlagen")
        };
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

impl DailyNotes {
    /// The format of their names, if they are kept in `folder`.
    pub fn format_in(&self, folder: &str) -> Option<&str> {
        let configured = self.folder.as_deref().unwrap_or(folder);
        self.format
            .as_deref()
            .filter(|_| configured == folder || path::below(configured, folder).is_some())
    }
}
