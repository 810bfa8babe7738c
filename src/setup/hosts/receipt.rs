//! What `--remove` cannot tell from a file: that it, or a part of it, was there and empty before.
//! Such cases are noted in memvet's private folder, one for each file or folder.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::ledger::write::atomic_file;
use crate::vault::locate::data_dir;

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Receipt {
    version: u32,
    /// The text that is left when all of memvet's is taken out.
    bare: String,
    original: String,
}

fn location(path: &Path) -> Result<PathBuf> {
    Ok(data_dir::folder("setups")?.join(format!("{}.json", data_dir::key(path))))
}

/// Notes that `path` was `original`, in case `bare` is all that is left of it one day.
pub fn save(path: &Path, bare: &str, original: &str) -> Result<()> {
    let receipt = Receipt {
        version: VERSION,
        bare: bare.to_owned(),
        original: original.to_owned(),
    };
    let (place, bytes) = (location(path)?, serde_json::to_vec(&receipt));
    let _for_this_user_alone = place.parent().map(data_dir::lock).transpose()?;
    atomic_file::replace(&place, &bytes.map_err(Error::bug)?)
        .map_err(|cause| Error::io(format!("write {}", place.display()), cause))
}

/// What `path` was, if that was noted and nobody has changed it since.
pub fn original(path: &Path, bare: &str) -> Option<String> {
    let receipt: Receipt = serde_json::from_slice(&fs::read(location(path).ok()?).ok()?).ok()?;
    (receipt.version == VERSION && receipt.bare == bare).then_some(receipt.original)
}

pub fn discard(path: &Path) {
    let _ = location(path).map(fs::remove_file);
}
