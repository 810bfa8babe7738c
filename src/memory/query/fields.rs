//! Which frontmatter keys a folder's notes use, and with what values.

use std::collections::{BTreeMap, HashMap};

use schemars::JsonSchema;
use serde::Serialize;

use crate::check::finding::redacted_field;
use crate::sort::StableSort;
use crate::vault::files::reachable;
use crate::vault::settings::obsidian::Obsidian;
use crate::vault::settings::schema::{self, FieldType};
use crate::vault::{Vault, path};

const EXAMPLES: usize = 3;
/// A key looks like an enum if it has at most this many values, and uses each twice on average.
const MOST_CHOICES: usize = 8;

#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Field {
    pub key: String,
    /// How many notes have it, be it empty or not.
    pub count: usize,
    /// Of all notes, from 0 to 1.
    pub share: f64,
    /// Of `string`, `number`, `boolean`, `date` and `list`.
    pub types: Vec<&'static str>,
    /// How many different values it has. A list's items count singly.
    pub distinct: usize,
    /// The most frequent values; of an enum, all.
    pub examples: Vec<String>,
    pub looks_like_enum: bool,
    /// Whether the setting `schema` names it. Absent if there is no schema.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub declared: Option<bool>,
}

/// How many notes lie below `folder`, templates aside, and their fields, the most used first.
pub fn below(vault: &Vault, folder: &str) -> (usize, Vec<Field>) {
    let (obsidian, declared) = (Obsidian::read(&*vault.source), &vault.settings.schema);
    let is_template = |file: &str| obsidian.is_template(file);
    let wants_templates = is_template(&path::join(folder, "note.md"));
    let mut files = reachable::files(vault);
    files.retain(|it| {
        it.is_readable_note()
            && path::below(&it.path, folder).is_some()
            && (wants_templates || !is_template(&it.path))
    });
    let mut found: BTreeMap<String, (Field, HashMap<String, usize>)> = BTreeMap::new();
    for key in declared.keys() {
        found.entry(key.clone()).or_default();
    }
    for note in files.iter().filter_map(|file| vault.note(&file.path).ok()) {
        for (key, value) in schema::fields(&note) {
            let (field, values) = found.entry(key).or_default();
            field.count += 1;
            let kind = FieldType::of(&value).map(FieldType::name);
            let is_new = kind.filter(|kind| !field.types.contains(kind));
            field.types.extend(is_new);
            for text in schema::texts(&value) {
                *values.entry(text.to_owned()).or_default() += 1;
            }
        }
    }
    let summary = |(key, (field, values)): (String, (Field, HashMap<String, usize>))| {
        let uses: usize = values.values().sum();
        let looks_like_enum = (2..=MOST_CHOICES.min(uses / 2)).contains(&values.len())
            && field.types.iter().all(|it| ["string", "list"].contains(it));
        let mut by_use = Vec::from_iter(values.iter().map(|(text, count)| (uses - count, text)));
        by_use.stable_sort_by(Ord::cmp);
        by_use.truncate(if looks_like_enum {
            MOST_CHOICES
        } else {
            EXAMPLES
        });
        Field {
            share: (field.count * 100 / files.len().max(1)) as f64 / 100.0,
            distinct: values.len(),
            examples: by_use.iter().map(|it| redacted_field(&key, it.1)).collect(),
            looks_like_enum,
            declared: (!declared.is_empty()).then(|| declared.contains_key(&key)),
            key,
            ..field
        }
    };
    let mut fields = Vec::from_iter(found.into_iter().map(summary));
    fields.stable_sort_by_key(|field| usize::MAX - field.count);
    (files.len(), fields)
}
