//! Names the session for the calls of memvet that its agent is about to make.

use serde_json::Value;

use super::Session;
use crate::error::Result;
use crate::ops::announced::{self, Announcement};
use crate::vault::locate;

pub fn start(session: &Session) -> Result<()> {
    announce(session, vec![None])
}

/// Each of the `calls` is given by its arguments.
pub fn calls(session: &Session, calls: &[Value]) -> Result<()> {
    let fingerprints = calls.iter().map(announced::fingerprint);
    announce(session, fingerprints.map(Some).collect())
}

pub fn end(session: &Session) -> Result<()> {
    session.id.as_deref().map_or(Ok(()), announced::withdraw)
}

fn announce(session: &Session, calls: Vec<Option<String>>) -> Result<()> {
    let Some(id) = session.id.as_ref().filter(|_| !calls.is_empty()) else {
        return Ok(());
    };
    let folder = locate::place(session.projects.first().unwrap_or(&session.cwd))?;
    let announcement = |call| Announcement {
        host: session.host.name.to_owned(),
        session: id.clone(),
        project: locate::repository_root(&folder).unwrap_or(&folder).into(),
        call,
    };
    announced::announce(calls.into_iter().map(announcement).collect())
}
