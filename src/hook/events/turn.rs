//! The end of a turn, where the agent can still fix what it broke, and the end of the session.

use std::path::{Path, PathBuf};

use super::record::SessionRecord;
use super::{Reply, Session, announce, covered, drift, held, wording};
use crate::clock::Clock;
use crate::error::Result;
use crate::ledger::account::{Account, TurnEnd};
use crate::parallel;

pub fn end(session: &Session, may_block: bool) -> Result<Reply> {
    let mut reply = Reply::default();
    let mut roots = watched(session);
    if roots.is_empty() {
        return Ok(reply);
    }
    let (clock, id) = (Clock::from_env()?, session.key());
    let mut held = SessionRecord::hold(session)?;
    let record = &mut held.record;
    roots.retain(|root| record.claim(session, "turn", root));
    if roots.is_empty() {
        return held.save().map(|()| reply);
    }
    let may_block = may_block && !record.blocked;
    let room = session.host.context_cap / roots.len();
    let may_tell = may_block && session.host.turn_notice.is_some();
    let (mut reasons, mut gone, mut notices) = (Vec::new(), Vec::new(), Vec::new());
    for root in &roots {
        // The agent's shell may have run in a sandbox, which the hook does not.
        let _ = held::release(session, root);
        // Memory that the session has made, or checked out, had no loss before it.
        let is_own = record.vaults.iter().any(|seen| seen.root == *root)
            || (!record.vaults.is_empty() && covered::linked_worktree(root).is_some());
        let judge = |account: Account| {
            if is_own || account.is_watched_by(&id) {
                account.end_turn(&id, may_block)
            } else {
                account.begin_session(&id, true).map(|_| TurnEnd::default())
            }
        };
        let (judged, dead) = parallel::both(
            || record.account(root, &clock).and_then(judge),
            || may_tell.then(|| drift::lately_gone(session, root)),
        );
        gone.extend(dead.map(|dead| (&**root, dead)));
        match judged {
            Ok(TurnEnd {
                problems,
                reversals,
            }) => {
                let problems = problems.filter(|_| may_block);
                reasons.extend(problems.map(|it| wording::of_turn(session, root, it, room)));
                notices.extend(wording::of_reversals(session, root, &reversals, room / 2));
            }
            Err(error) => reply.failures.push(error),
        }
    }
    record.blocked = !reasons.is_empty();
    if record.blocked {
        let text = [reasons, notices].concat().join("\n");
        reply.text = Some(wording::cut(&text, session.host.context_cap));
    } else {
        let room = room.saturating_sub(notices.concat().len() / roots.len());
        let notice = |(root, mut dead): (&Path, _)| {
            record.keep_new(root, &mut dead);
            drift::notice(session, root, &dead, room)
        };
        notices.extend(gone.into_iter().filter_map(notice));
        reply.notice = notices.into_iter().reduce(|all, one| all + &one);
    }
    // If the record cannot be kept, the host's own signal still prevents a loop.
    reply.failures.extend(held.save().err());
    Ok(reply)
}

pub fn last(session: &Session) -> Result<Reply> {
    let end = |root: &Path| {
        let _ = held::release(session, root);
        let (clock, mut record) = (Clock::from_env()?, SessionRecord::read(session));
        record.account(root, &clock)?.end_session(&session.key())
    };
    let roots = watched(session);
    let outcomes = roots
        .iter()
        .map(|it| end(it))
        .chain([announce::end(session)]);
    Ok(Reply {
        failures: outcomes.filter_map(Result::err).collect(),
        ..Reply::default()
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
