//! The start of a session: a snapshot, the writes that waited for git, and a briefing.

use std::path::Path;

use super::record::SessionRecord;
use super::{Reply, Session, announce, covered, drift, held, wording};
use crate::caller::Caller;
use crate::error::Result;
use crate::ledger::account::Taken;
use crate::ledger::snapshots::Snapshots;
use crate::markdown::text::counted;
use crate::memory::query::brief::Briefing;
use crate::memory::query::{self, tokens};
use crate::ops::commands::memories::brief::{self, Brief};
use crate::ops::{Context, Operation};
use crate::output::text::Screen;
use crate::parallel;
use crate::vault::locate;
use crate::vault::profile::ProfileName;

pub fn brief(session: &Session, goes_on: bool) -> Result<Reply> {
    let mut roots = session.vaults();
    roots.retain(|root| covered::holds_memory(root));
    let (mut reply, mut parts) = (Reply::default(), Vec::new());
    if roots.is_empty() {
        return Ok(reply);
    }
    let room = session.host.context_cap / roots.len();
    // A briefing is due even where no record can be kept.
    let held = SessionRecord::hold(session);
    let mut record = SessionRecord::read(session);
    // Compaction can come in the middle of a turn, and must not forgive what that turn has lost.
    if record.claim(session, "start", Path::new("")) && !goes_on {
        record.blocked = false;
        record.vaults.clear();
    }
    roots.retain(|root| record.claim(session, "start", root));
    for root in roots {
        let caller = Caller::behind_host(session.host.name, session.id.clone());
        let context = Context::from_env(caller, Some(root.clone()))?;
        // Whatever stays held is listed in the briefing, and `sweep` says why.
        let released = held::release(session, &root).unwrap_or(0);
        let (vault, clock) = (context.vault(), &context.clock);
        let (taken, briefing) = parallel::both(
            || {
                record
                    .account(&root, clock)?
                    .begin_session(&session.key(), goes_on)
            },
            || {
                let vault = vault.clone()?;
                let project = Snapshots::project(&vault, &session.cwd, drift::AT_START);
                query::brief::of(&vault, &project, clock)
            },
        );
        let briefing = briefing.map(|(briefing, mut dead)| {
            record.keep_new(&root, &mut dead);
            briefing
        });
        // Instruction files are guarded without a word: they are no place to record facts.
        let has_no_memory = vault.is_ok_and(|it| {
            it.layout.profile.name == ProfileName::Notes && !it.instruction_files().is_empty()
        });
        let is_whole = taken
            .as_ref()
            .is_ok_and(|it| it.judgement.losses.is_empty());
        if has_no_memory && is_whole && !locate::is_initialised(&root) {
            continue;
        }
        let mut screen = Screen::new(false);
        match &taken {
            Ok(taken) => introduce(&wording::command(session, &root), &root, taken, &mut screen),
            Err(error) => {
                let root = root.display();
                screen.lines(format!("memvet could not copy the memory in {root}:"));
                screen.error(error);
            }
        }
        if released > 0 {
            let writes = counted(released, "write");
            screen.lines(format!("It has now applied {writes} that waited for git."));
        }
        // Where no snapshot can be taken, the past can often still be read.
        let losses = taken
            .map(|it| it.judgement.losses)
            .or_else(|_| query::brief::losses(&root, None, clock));
        let briefing = briefing.and_then(|briefing| Ok(briefing.with_losses(losses?)));
        let mut text = screen.finish();
        // No token stands for more than four bytes.
        let budget = (room / 4).saturating_sub(tokens::estimate(&text) + 1);
        text.push_str(&summary(&context, briefing, budget));
        parts.push(wording::cut(&text, room.saturating_sub(1)));
    }
    let saved = held.and_then(|mut held| {
        held.record = record;
        held.prune();
        held.save()
    });
    reply
        .failures
        .extend(saved.and(announce::start(session)).err());
    reply.text = (!parts.is_empty()).then(|| parts.join("\n"));
    Ok(reply)
}

/// Hosts are wary of orders that come from a hook, so these are statements.
fn introduce(memvet: &str, root: &Path, taken: &Taken, screen: &mut Screen) {
    screen.lines(format!(
        "memvet guards the memory in {} against loss. `{memvet} add TEXT` records a fact there, \
         and `{memvet} recall QUERY` looks one up.",
        root.display()
    ));
    if let Some(loss) = taken.judgement.losses.first() {
        screen.lines(format!(
            "Memory was lost before this session, first in {}: {}. `{memvet} guard --worktree` \
             shows the lines. If the user meant it, they can run `{memvet} accept --reason WHY`; if not, \
             `{memvet} restore` puts them back.",
            loss.path, loss.message
        ));
    }
    if let Some((file, reason)) = taken.skipped.first() {
        screen.lines(format!(
            "It could not copy {file}, and so cannot restore it: {reason}."
        ));
    }
}

fn summary(context: &Context, whole: Result<Briefing>, tokens: usize) -> String {
    let mut screen = Screen::new(false);
    let budget = Some(tokens.min(brief::USUAL_BUDGET));
    let brief = Brief { budget };
    match whole {
        Ok(whole) => brief.text(&brief.fit(context, &whole), &mut screen),
        Err(error) => screen.lines("There is no briefing:").error(&error),
    }
    screen.finish()
}
