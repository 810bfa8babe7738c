//! Some hosts name a session only to their hooks. The hook sees each call of memvet before it is
//! made and notes it here, so that the command or the MCP server can tell whose call it is.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::caller::Caller;
use crate::digest;
use crate::error::{Error, Result};
use crate::ledger::write::atomic_file;
use crate::sort::StableSort;
use crate::vault::locate::data_dir;

const VERSION: u32 = 1;
const MOST_KEPT: usize = 50;
/// If no hook has run for this long, it was taken out, and its sessions are over.
const BELIEVED_FOR: Duration = Duration::from_secs(12 * 60 * 60);

#[derive(Serialize, Deserialize)]
pub struct Announcement {
    pub host: String,
    pub session: String,
    pub project: PathBuf,
    /// The [`fingerprint`] of a call. The start of a session has none.
    pub call: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Announcements {
    version: u32,
    /// Newest first.
    recent: Vec<Announcement>,
}

/// A digest of the texts in a call's `arguments`, which a host may reorder or add switches to.
pub fn fingerprint(arguments: &Value) -> String {
    let values: Vec<&Value> = match arguments {
        Value::Object(named) => named.values().collect(),
        listed => listed.as_array().into_iter().flatten().collect(),
    };
    let mut texts = Vec::from_iter(values.into_iter().filter_map(Value::as_str));
    texts.stable_sort_by(Ord::cmp);
    digest::short(texts.join("\0").as_bytes())
}

pub fn announce(new: Vec<Announcement>) -> Result<()> {
    change(|recent| drop(recent.splice(..0, new)))
}

/// Forgets a session that has ended.
pub fn withdraw(session: &str) -> Result<()> {
    if read().iter().all(|it| it.session != session) {
        return Ok(());
    }
    change(|recent| recent.retain(|it| it.session != session))
}

/// The session that last said it would make a call with these `arguments`.
pub fn session_of_call(arguments: &Value, caller: &Caller) -> Option<String> {
    let call = Some(fingerprint(arguments));
    let is_it = |it: &Announcement| it.call == call && caller.host.is_none_or(|h| h == it.host);
    Some(read().into_iter().find(is_it)?.session)
}

/// The session of the caller's host that was last heard of in this project.
pub fn latest_session(here: &Path, caller: &Caller) -> Option<String> {
    let host = caller.host?;
    let is_here = |it: &Announcement| it.host == host && here.starts_with(&it.project);
    Some(read().into_iter().find(is_here)?.session)
}

fn file() -> Result<PathBuf> {
    Ok(data_dir::folder("calls")?.join("recent.json"))
}

/// A list that is missing, damaged, old or of another version is as good as empty.
fn read() -> Vec<Announcement> {
    let stored = || {
        let file = file().ok()?;
        let age = file.metadata().ok()?.modified().ok()?.elapsed();
        let stored: Announcements = serde_json::from_slice(&fs::read(file).ok()?).ok()?;
        let is_usable = stored.version == VERSION && age.unwrap_or_default() < BELIEVED_FOR;
        is_usable.then_some(stored.recent)
    };
    stored().unwrap_or_default()
}

fn change(edit: impl FnOnce(&mut Vec<Announcement>)) -> Result<()> {
    let file = file()?;
    let _lock = file.parent().map(data_dir::lock).transpose()?;
    let (version, mut recent) = (VERSION, read());
    edit(&mut recent);
    recent.truncate(MOST_KEPT);
    let bytes = serde_json::to_vec(&Announcements { version, recent }).map_err(Error::bug)?;
    atomic_file::replace(&file, &bytes)
        .map_err(|cause| Error::io(format!("write {}", file.display()), cause))
}
