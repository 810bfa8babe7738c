//! The three files that `init` puts in `.ledger/`. One that exists is kept, and at most gains a line.

use serde_json::json;

use super::areas;
use crate::digest;
use crate::error::Result;
use crate::markdown::edit::document::Document;
use crate::markdown::text;
use crate::vault::Vault;
use crate::vault::profile::ProfileName;
use crate::vault::settings::config_json::{self, Config};
use crate::vault::settings::{self, HistoryPlace, zones};

pub const FILES: [&str; 3] = [settings::FILE, zones::FILE, config_json::FILE];

const EXTERNAL: &str = "history: external";

/// The files that must be written, each with its new text.
pub fn wanted(vault: &Vault, history: HistoryPlace) -> Result<Vec<(&'static str, String)>> {
    let text = |file| -> Result<Option<String>> {
        let bytes = vault.source.bytes(file)?;
        Ok(bytes.map(|bytes| text::decode_exactly(bytes).0))
    };
    let settings = match text(settings::FILE)? {
        None => Some(new_settings(vault, history)),
        Some(old) => (history != vault.settings.history).then(|| made_external(&old)),
    };
    let zones = text(zones::FILE)?.is_none().then(|| permissions(vault));
    let lacks_id = Config::read(&*vault.source)?.vault_id.is_none();
    let config = match text(config_json::FILE)? {
        None => Some(with_id(include_str!("ledger/config.json"))),
        Some(old) => (lacks_id && history == HistoryPlace::External).then(|| with_id(&old)),
    };
    let all = FILES.into_iter().zip([settings, zones, config]);
    Ok(all.filter_map(|(file, text)| Some((file, text?))).collect())
}

fn new_settings(vault: &Vault, history: HistoryPlace) -> String {
    let mut text = String::from("# memvet's settings. Every key is optional.\nversion: 1\n");
    // Recorded, `notes` would hide whatever memory comes later.
    if vault.layout.profile.name != ProfileName::Notes {
        text += &format!("profile: {}\n", vault.layout.profile.name.as_str());
    }
    match history {
        HistoryPlace::Repository => text,
        HistoryPlace::External => made_external(&text),
    }
}

fn made_external(settings: &str) -> String {
    let mut document = Document::parse(settings);
    let lines = document.texts();
    let end = lines.len();
    let old = lines.iter().position(|line| line.starts_with("history:"));
    document.splice(old.map_or(end..end, |at| at..at + 1), EXTERNAL);
    String::from_utf8_lossy(&document.to_bytes()).into_owned()
}

fn permissions(vault: &Vault) -> String {
    let item = |glob: &String| format!("    - {}\n", json!(glob));
    let memory: String = areas::memory_globs(vault).iter().map(item).collect();
    include_str!("ledger/permissions.yaml").replace("    - MEMORY\n", &memory)
}

fn with_id(config: &str) -> String {
    let field = format!("\n  \"vaultId\": \"{}\"", digest::random_id("vault"));
    match config.split_once('{') {
        Some((lead, rest)) if rest.contains(':') => format!("{lead}{{{field},{rest}"),
        _ => format!("{{{field}\n}}\n"),
    }
}
