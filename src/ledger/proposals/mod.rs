//! A change that waits, as a file in `.ledger/proposals/`.

pub mod amend;
mod decide;
pub mod held;
pub mod list;
mod queue;
pub mod together;

use serde::{Deserialize, Serialize};

use super::change::{Change, Outcome, WriteStatus};
use crate::digest;
use crate::error::{Code, Error, Result};
use crate::parallel;
use crate::sort::StableSort;
use crate::vault::Vault;
use crate::vault::files::Source;
use crate::vault::records::proposals;

const VERSION: u32 = 1;

/// What a person saw when they approved a proposal.
pub struct Shown<'a> {
    /// From [`list::Waiting::view_id`].
    pub view_id: String,
    /// Their edited version of the change, if they made one.
    pub instead: Option<&'a Change>,
}

/// Who asks for a change, and why.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Request {
    pub reason: String,
    pub actor: String,
    pub session: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Proposal {
    version: u32,
    /// A digest of the change, so that what was reviewed is what is applied.
    pub id: String,
    #[serde(flatten)]
    pub request: Request,
    pub created: String,
    /// Why it was not applied at once.
    pub waits_for: String,
    /// Set if it waits only for git, and needs no approval.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub held: Option<Held>,
    #[serde(flatten)]
    pub change: Change,
    /// A digest of all the rest.
    seal: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Held {
    /// The branch that it is meant for.
    pub branch: Option<String>,
}

impl Proposal {
    pub fn new(
        change: Change,
        request: Request,
        created: String,
        waits_for: String,
        held: Option<Held>,
    ) -> Result<Proposal> {
        let unsealed = Proposal {
            version: VERSION,
            id: id_of(&change)?,
            request,
            created,
            waits_for,
            held,
            change,
            seal: String::new(),
        };
        Ok(Proposal {
            seal: unsealed.seal()?,
            ..unsealed
        })
    }

    fn seal(&self) -> Result<String> {
        let unsealed = Proposal {
            seal: String::new(),
            ..self.clone()
        };
        let json = serde_json::to_vec(&unsealed).map_err(Error::bug)?;
        Ok(digest::labelled(&json))
    }

    /// What is said of it while it waits.
    pub fn waiting(self) -> Outcome {
        Outcome {
            status: WriteStatus::Queued,
            approval_id: Some(self.id),
            id: self.change.memory,
            path: self.change.edits.into_iter().next().map(|edit| edit.path),
            waits_for: Some(self.waits_for),
            held: self.held.is_some(),
            ..Outcome::default()
        }
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        Ok((serde_json::to_string_pretty(self).map_err(Error::bug)? + "\n").into())
    }

    /// The proposal of this very change, if one waits.
    pub fn waiting_with(source: &dyn Source, change: &Change) -> Option<Proposal> {
        Proposal::read(source, &id_of(change).ok()?).ok()
    }

    /// Refuses a file that was edited since it was written.
    pub fn read(source: &dyn Source, id: &str) -> Result<Proposal> {
        let text = source.text(&pending_file(source, id)?)?.unwrap_or_default();
        Proposal::parse(&text, id)
    }

    fn parse(text: &str, id: &str) -> Result<Proposal> {
        let parsed: serde_json::Value = serde_json::from_str(text).unwrap_or_default();
        if parsed["version"].as_u64() > Some(VERSION.into()) {
            let message = format!("{id} was written by a later memvet");
            let hint = "upgrade memvet";
            return Err(Error::new(Code::InvalidSettings, message, hint));
        }
        let is_intact = |one: &Proposal| {
            one.id == id
                && id_of(&one.change).is_ok_and(|own| own == id)
                && one.seal().is_ok_and(|s| s == one.seal)
        };
        let proposal = serde_json::from_value(parsed).ok().filter(is_intact);
        proposal.ok_or_else(|| {
            let message = format!("the file of {id} was changed after it was proposed");
            let hint = format!("`memvet reject {id}` removes it; then propose again");
            Error::new(Code::Tampered, message, hint)
        })
    }
}

/// The file of a proposal that waits. An id from a caller becomes a path only through this.
pub fn pending_file(source: &dyn Source, id: &str) -> Result<String> {
    let is_id = id
        .strip_prefix("apr_")
        .is_some_and(|hex| hex.bytes().all(|b| b.is_ascii_alphanumeric()));
    let file = proposals::file(id);
    if is_id && source.is_file(&file) {
        return Ok(file);
    }
    let message = format!("no proposal `{id}` is waiting");
    let hint = "`memvet pending` lists those that are";
    Err(Error::new(Code::NotFound, message, hint))
}

fn id_of(change: &Change) -> Result<String> {
    let json = serde_json::to_vec(change).map_err(Error::bug)?;
    Ok(format!("apr_{}", digest::short(&json)))
}

/// All that wait, oldest first: each id, and its proposal if that can be read. Where the clock
/// cannot tell, the files' own times do.
pub fn all(vault: &Vault) -> Vec<(String, Option<Proposal>)> {
    let read = |id: &String| {
        let file = vault.root.join(proposals::file(id));
        let written = file.metadata().and_then(|file| file.modified());
        let proposal = Proposal::read(&*vault.source, id).ok();
        let created = proposal.as_ref().map(|it| it.created.clone());
        ((created, written.ok()), (id.clone(), proposal))
    };
    let mut all = parallel::map(&proposals::ids(&*vault.source), 32, read);
    all.stable_sort_by(|a, b| a.0.cmp(&b.0));
    all.into_iter().map(|(_, one)| one).collect()
}

/// The ids of all that wait, or of those of one session, oldest first.
pub fn of_session(vault: &Vault, session: Option<&str>) -> Vec<String> {
    let summaries = list::summaries(vault, session).into_iter();
    summaries.map(|it| it.id).collect()
}

/// Refuses a proposal that is not of `session`, if there is one.
pub fn ensure_in_session(vault: &Vault, id: &str, session: Option<&str>) -> Result<()> {
    let Some(session) = session else {
        return Ok(());
    };
    let summary = list::Summary::of(vault, &Proposal::read(&*vault.source, id)?);
    if summary.is_some_and(|it| it.is_in(Some(session))) {
        return Ok(());
    }
    let message = format!("no proposal `{id}` of the session `{session}` is waiting");
    let hint = "leave `--session` out; `memvet pending` shows each proposal's session";
    Err(Error::new(Code::NotFound, message, hint))
}
