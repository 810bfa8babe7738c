//! Decides by the zones whether a change applies at once, waits for approval, or is refused.

use crate::caller::{Caller, Right};
use crate::error::{Code, Error, Result};
use crate::ledger::change::plan::{Plan, Planned};
use crate::ledger::change::{Change, Op};
use crate::ledger::history::store::StoreLocation;
use crate::vault::Vault;
use crate::vault::memories::ledger_block::is_canonical;
use crate::vault::profile::ProfileName;
use crate::vault::profile::instructions::is_read_by_name;
use crate::vault::profile::layout::FileRole;
use crate::vault::settings::zones::{self, TrustedMode, Zone};

/// Why `change` needs approval, if it does. `after` is the vault as it would be.
pub fn approval_reason(
    vault: &Vault,
    after: &Vault,
    place: StoreLocation,
    change: &Change,
    plan: &Plan,
) -> Result<Option<String>> {
    let mut approval_reason = change.approval_reason.clone();
    for file in plan.files.iter().filter(|it| !zones::is_reserved(&it.path)) {
        ensure_writable(vault, after, place, change.op, file)?;
        let by_zone = by_zone(vault, change.op, file)?;
        approval_reason = approval_reason
            .or_else(|| by_standing(change.op, file))
            .or(by_zone);
    }
    Ok(approval_reason)
}

/// What the zones decided, narrowed by the caller's role. A role never removes a need for approval.
pub fn narrowed(
    caller: &Caller,
    plan: &Plan,
    approval_reason: Option<String>,
) -> Result<Option<String>> {
    if !caller.may(Right::Propose) && !caller.may(Right::Decide) {
        let message = "the caller may only read";
        return Err(Error::new(Code::ForbiddenZone, message, "ask the user"));
    }
    let mut notes = plan.files.iter().filter(|it| !zones::is_reserved(&it.path));
    if let Some(role) = &caller.role
        && let Some(file) = notes.find(|it| !role.writes(&it.path))
    {
        let message = format!("the role `{}` may not write {}", role.name, file.path);
        let hint = "`memvet status` shows where it may; for the rest, ask the user";
        return Err(Error::new(Code::ForbiddenZone, message, hint));
    }
    let by_role = || "the caller may only propose".to_owned();
    Ok(approval_reason.or((!caller.may(Right::Apply)).then(by_role)))
}

pub fn not_initialised(what: &str) -> Error {
    let message = format!("{what} needs a vault with a ledger");
    let hint = "a person sets one up with `memvet init`";
    Error::new(Code::NotInitialised, message, hint)
}

fn ensure_writable(
    vault: &Vault,
    after: &Vault,
    place: StoreLocation,
    op: Op,
    file: &Planned,
) -> Result<()> {
    let path = &file.path;
    if op.records_a_known_state() {
        return Ok(());
    }
    let is_open =
        vault.is_memory(path) || after.is_memory(path) || (op == Op::Fix && vault.guards(path));
    if place == StoreLocation::Provisional && !is_open {
        let what = format!("{path} is no memory file, and writing to it");
        return Err(not_initialised(&what));
    }
    let generated = matches!(
        vault.layout.role(path),
        Some(FileRole::Main | FileRole::Topic)
    );
    if generated && vault.layout.profile.name == ProfileName::Codex {
        let message = format!("Codex generates {path}, and would overwrite any change");
        let hint = "keep the fact in another note, or use `memvet remember`";
        return Err(Error::new(Code::ForbiddenZone, message, hint));
    }
    Ok(())
}

fn by_zone(vault: &Vault, op: Op, file: &Planned) -> Result<Option<String>> {
    let (path, mode) = (&file.path, vault.zones.mode);
    // With no zones at all, only memory files get this far.
    let trusted = vault.source.is_file(zones::FILE) && vault.zones.of(path) == Zone::Trusted;
    // The guard tells an agent to put back what it took from an instruction file.
    let puts_back = op == Op::Restore && mode != TrustedMode::Safe && is_read_by_name(path);
    if matches!(op, Op::Init | Op::Accept | Op::Undo)
        || puts_back
        || (mode == TrustedMode::Autonomous && vault.settings.auto_apply.covers(path))
    {
        return Ok(None);
    }
    if trusted && mode == TrustedMode::Safe {
        let message =
            format!("{path} is in the trusted zone, which is read-only in the mode `safe`");
        let hint = "write to the agent zone, or ask the user to make the edit";
        return Err(Error::new(Code::ForbiddenZone, message, hint));
    }
    Ok(if trusted {
        Some(format!("{path} is in the trusted zone"))
    } else {
        op.is_proposed().then(|| "it was proposed".to_owned())
    })
}

/// Whatever the route, no canonical memory comes, changes or goes without a person.
fn by_standing(op: Op, file: &Planned) -> Option<String> {
    // `restore` has a gate of its own: it may bring back a canonical memory as it last stood.
    let touches = !matches!(op, Op::Restore | Op::Init)
        && (is_canonical(file.before.as_deref()) || is_canonical(file.after.as_deref()));
    touches.then(|| format!("{} is, or would become, a canonical memory", file.path))
}
