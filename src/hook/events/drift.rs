//! Tells the agent, once, that the session has moved or deleted something that the memory names.

use std::path::Path;

use super::{Session, covered, wording};
use crate::check::Finding;
use crate::check::rules::drift::Drift;
use crate::ledger::snapshots::Snapshots;
use crate::ops::commands::memories::brief::show_finding;
use crate::output::text::Screen;
use crate::project::Depth;

/// A hook must be quick, so older removals are left to `check`.
pub const AT_START: Depth = Depth::Commits(200);
const AT_TURN_END: Depth = Depth::Commits(20);
const MOST_SHOWN: usize = 10;

/// What the memory at `root` names that the last commits, or the work since, took away.
pub fn lately_gone(session: &Session, root: &Path) -> Vec<Finding> {
    let vault = &covered::on_disk(root);
    let project = &Snapshots::project(vault, &session.cwd, AT_TURN_END);
    Drift { vault, project }.gone()
}

/// Hosts are wary of orders that come from a hook, so these are statements.
pub fn notice(session: &Session, root: &Path, dead: &[Finding], room: usize) -> Option<String> {
    dead.first()?;
    let (mut screen, memvet) = (Screen::new(false), wording::command(session, root));
    screen.line(format!(
        "memvet: the memory in {} names what the project no longer has.",
        root.display()
    ));
    if dead.iter().any(|finding| finding.moved_to.is_some()) {
        screen.line(format!(
            "`{memvet} fix --apply` points the moved paths at their new places."
        ));
    }
    if dead.len() > MOST_SHOWN {
        screen.line(format!("`{memvet} check` lists all {}.", dead.len()));
    }
    (dead.iter().take(MOST_SHOWN)).for_each(|finding| show_finding(finding, &mut screen));
    Some(wording::cut(&screen.finish(), room))
}
