//! Builds the changes that `propose` files.

use crate::error::{Code, Error, Result};
use crate::ledger::change::{Action, Base, Change, Op};
use crate::ledger::plan;
use crate::ledger::replace::Replacement;
use crate::vault::contained::Contained;
use crate::vault::{Vault, digest};

pub fn replace(
    vault: &Vault,
    given: &str,
    hash: Option<&str>,
    replacements: Vec<Replacement>,
) -> Result<Change> {
    let file = Contained::to_write(vault, given)?;
    let base = base(vault, &file, hash)?;
    Ok(Change::of(
        Op::Replace,
        &file,
        Action::Replace { base, replacements },
    ))
}

pub fn create(vault: &Vault, given: &str, text: &str) -> Result<Change> {
    let text = text.to_owned();
    Ok(Change::of(
        Op::Create,
        &Contained::to_write(vault, given)?,
        Action::Create { text },
    ))
}

pub fn delete(vault: &Vault, given: &str, hash: Option<&str>) -> Result<Change> {
    let file = Contained::to_write(vault, given)?;
    Ok(Change::of(
        Op::Delete,
        &file,
        Action::Delete {
            base: base(vault, &file, hash)?,
        },
    ))
}

/// What `file` holds now, which must be what the caller read if they give its `hash`.
pub fn base(vault: &Vault, file: &Contained, hash: Option<&str>) -> Result<Base> {
    let hash = hash.map(str::to_ascii_lowercase);
    let is_digest =
        |hex: &str| hex.len() == 64 && hex.bytes().all(|digit| digit.is_ascii_hexdigit());
    if hash
        .as_ref()
        .is_some_and(|hash| !hash.strip_prefix("sha256:").is_some_and(is_digest))
    {
        let hint = "pass the `hash` that `memvet read` gives, whole";
        return Err(Error::new(
            Code::MalformedHash,
            "a hash is `sha256:` and 64 hex digits",
            hint,
        ));
    }
    let bytes = plan::existing(vault, file)?;
    match hash {
        Some(hash) if hash != digest::labelled(&bytes) => Err(plan::stale(file)),
        _ => Ok(Base::of(&bytes)),
    }
}
