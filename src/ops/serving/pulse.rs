//! Tells a page that the vault has changed, without reading a note.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::{Value, json};

use crate::error::Result;
use crate::ledger::history::store::Store;
use crate::ops::Context;
use crate::output::json::data;
use crate::parallel;
use crate::vault::files::reachable;
use crate::vault::records::proposals;
use crate::vault::settings::zones;
use crate::vault::{Vault, locate, path, settings};

/// `revision` differs after a commit, a proposal, or an edit to a note or to the settings.
pub fn of(context: &Context) -> Result<Value> {
    let root = context.root()?;
    let vault = Vault::open(&root, None)?;
    let notes = reachable::files(&vault).into_iter().map(|file| file.path);
    let mut files = Vec::from_iter(notes.filter(|file| path::may_hold_links(file)));
    files.extend([zones::FILE, settings::FILE].map(str::to_owned));
    let stamps = parallel::map(&files, 256, |file| {
        let metadata = root.join(file).metadata().ok()?;
        Some((metadata.len(), metadata.modified().ok()))
    });
    // Some views need no git, and the others say that it is missing.
    let head = Store::of(&vault).and_then(|store| store.head());
    let head = head.ok().flatten().map(|commit| commit.oid.to_string());
    let waiting = proposals::ids(&*vault.source);
    let mut revision = DefaultHasher::new();
    (files, stamps, head, &waiting).hash(&mut revision);
    data(&json!({
        "revision": format!("{:016x}", revision.finish()),
        "waiting": waiting.len(),
        "name": root.file_name().map(|name| name.to_string_lossy()),
        "initialised": locate::is_initialised(&root),
        "now": context.clock.iso(),
    }))
}
