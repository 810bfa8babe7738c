//! The end of a turn, where the agent can still fix what it broke, and the end of the session.

use std::path::{Path, PathBuf};

use super::record::SessionRecord;
use super::{Reply, Session, covered, wording};
use crate::clock::Clock;
use crate::error::Result;
use crate::ledger::snapshots::SnapshotGuard;

pub fn end(session: &Session, may_block: bool) -> Result<Reply> {
    let mut reply = Reply::default();
    let roots = watched(session);
    if roots.is_empty() {
        return Ok(reply);
    }
    let clock = Clock::from_env()?;
    let mut held = SessionRecord::hold(session)?;
    let record = &mut held.record;
    let may_block = may_block && !record.blocked;
    let room = session.host.context_cap / roots.len();
    let mut reasons = Vec::new();
    for root in &roots {
        let since = record.of(root).and_then(|seen| seen.snapshot.as_deref());
        let review = SnapshotGuard::new(root, &clock)
            .and_then(|snapshot_guard| snapshot_guard.review(since));
        match review {
            Err(error) => reply.failures.push(error),
            // It keeps until the next turn.
            Ok(review) if review.problems.is_some() && !may_block => {}
            Ok(review) => {
                record.note(root, review.seen);
                let reason = |problems| wording::of_turn(session, root, problems, room);
                reasons.extend(review.problems.map(reason));
            }
        }
    }
    record.blocked = !reasons.is_empty();
    reply.text = record.blocked.then(|| reasons.join("\n"));
    // If the record cannot be kept, the host's own signal still prevents a loop.
    reply.failures.extend(held.save().err());
    Ok(reply)
}

pub fn last(session: &Session) -> Result<Reply> {
    let snapshot = |root: &Path| {
        SnapshotGuard::new(root, &Clock::from_env()?)?
            .snapshot()
            .map(drop)
    };
    let roots = watched(session);
    Ok(Reply {
        text: None,
        failures: roots.iter().filter_map(|it| snapshot(it).err()).collect(),
    })
}

/// A vault that was deleted can no longer be found, but the record knows it.
fn watched(session: &Session) -> Vec<PathBuf> {
    let known = SessionRecord::read(session).vaults.into_iter();
    // A worktree is made to be removed, and what was committed in it stays in the repository.
    let known = known.filter(|seen| seen.worktree.as_deref().is_none_or(Path::exists));
    let mut roots: Vec<PathBuf> = known.map(|seen| seen.root).collect();
    let mut new = session.vaults();
    new.retain(|root| !roots.contains(root) && covered::holds_memory(root));
    roots.extend(new);
    roots
}
