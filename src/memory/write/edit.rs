//! Builds the changes that `propose` files.

use crate::digest;
use crate::error::{Code, Error, Result};
use crate::ledger::change::replace::Replacement;
use crate::ledger::change::{Action, Base, Change, Op, plan, relocate};
use crate::markdown::edit::document::Document;
use crate::markdown::edit::unified::{self, Patched};
use crate::vault::Vault;
use crate::vault::files::safe_path::SafePath;

pub fn replace(
    vault: &Vault,
    given: &str,
    hash: Option<&str>,
    replacements: Vec<Replacement>,
) -> Result<Change> {
    let file = SafePath::to_write(vault, given)?;
    let base = base(vault, &file, hash)?;
    let action = Action::Replace { base, replacements };
    Ok(Change::of(Op::Replace, &file, action))
}

pub fn create(vault: &Vault, given: &str, text: &str) -> Result<Change> {
    let (file, text) = (SafePath::to_write(vault, given)?, text.to_owned());
    Ok(Change::of(Op::Create, &file, Action::Create { text }))
}

pub fn delete(vault: &Vault, given: &str, hash: Option<&str>) -> Result<Change> {
    let file = SafePath::to_write(vault, given)?;
    let base = base(vault, &file, hash)?;
    Ok(Change::of(Op::Delete, &file, Action::Delete { base }))
}

pub fn relocate(vault: &Vault, from: &str, to: &str, hash: Option<&str>) -> Result<Change> {
    let from = SafePath::to_write(vault, from)?;
    base(vault, &from, hash)?;
    relocate::build(vault, &from, to)
}

/// What `file` holds now, which must be what the caller read if they give its `hash`.
pub(super) fn base(vault: &Vault, file: &SafePath, hash: Option<&str>) -> Result<Base> {
    let hash = hash.map(str::to_ascii_lowercase);
    let is_digest =
        |hex: &str| hex.len() == 64 && hex.bytes().all(|digit| digit.is_ascii_hexdigit());
    let is_valid = |hash: &String| hash.strip_prefix("sha256:").is_some_and(is_digest);
    if !hash.as_ref().is_none_or(is_valid) {
        let hint = "pass the `hash` that `memvet read` gives, whole";
        let message = "a hash is `sha256:` and 64 hex digits";
        return Err(Error::new(Code::MalformedHash, message, hint));
    }
    let bytes = plan::existing(vault, file)?;
    match hash {
        Some(hash) if hash != digest::labelled(&bytes) => Err(plan::stale(file)),
        _ => Ok(Base::of(&bytes)),
    }
}

/// A diff that makes a new file proposes its creation.
pub fn patch(vault: &Vault, given: &str, hash: Option<&str>, diff: &str) -> Result<Change> {
    let file = SafePath::to_write(vault, given)?;
    let malformed = |problem: &str| {
        let hint = "give the hash that `read` gave for an edit, and none for a new file";
        Error::new(Code::MalformedHash, problem, hint)
    };
    match (unified::creates(diff), hash) {
        (true, Some(_)) => Err(malformed("a file that is to be created has no hash").retriable()),
        (true, None) => {
            let bytes = applied(diff, "")?.document.to_bytes();
            create(vault, given, &String::from_utf8_lossy(&bytes))
        }
        (false, None) => Err(malformed(
            "a diff needs the hash of the text that it was made against",
        )),
        (false, Some(_)) => {
            base(vault, &file, hash)?;
            let bytes = plan::existing(vault, &file)?;
            let action = patched(vault, &file, plan::text_of(&file, &bytes)?, diff)?;
            Ok(Change::of(Op::Replace, &file, action))
        }
    }
}

/// What `diff` does to the file that holds `text`.
pub fn patched(vault: &Vault, file: &str, text: &str, diff: &str) -> Result<Action> {
    let patched = applied(diff, text)?;
    plan::ensure_patch(vault, file, text.len(), patched.removed)?;
    let new = patched.document.to_bytes();
    Ok(Action::rewrite(Some(text.as_bytes()), new))
}

fn applied(diff: &str, text: &str) -> Result<Patched> {
    let refusal = |problem: &str| {
        let hint = "read the file again, and give a unified diff with exact lines and line numbers";
        Error::new(Code::SyntaxBreak, format!("the diff {problem}"), hint).retriable()
    };
    let patched =
        unified::apply(diff, &Document::parse(text)).map_err(|problem| refusal(&problem))?;
    if patched.document.to_bytes() == text.as_bytes() {
        return Err(refusal("changes nothing"));
    }
    if unified::creates(diff) && !text.is_empty() {
        return Err(refusal("creates a file that exists"));
    }
    Ok(patched)
}
