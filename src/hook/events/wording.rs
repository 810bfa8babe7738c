//! What the agent is told when a tool or the end of its turn is refused.

use std::path::Path;

use super::Session;
use crate::check::Finding;
use crate::check::finding::redacted_excerpt;
use crate::check::rules::notes::secret::SECRET;
use crate::guard::changes::LineChange;
use crate::guard::repository::Ruling;
use crate::ledger::account::NewProblems;
use crate::ops::Context;
use crate::ops::commands::guarding::guard::next_steps::{self, LossLocation, quoted};
use crate::ops::commands::guarding::guard::report::{self, Objection};
use crate::output::text::Screen;
use crate::setup::binary;
use crate::setup::hosts::scope::forward;
use crate::vault::locate;

const MOST_LINES: usize = 20;

/// How the agent runs memvet on the vault at `root`, from where it is.
pub fn command(session: &Session, root: &Path) -> String {
    match path_to(session, root).as_str() {
        "" => program(session),
        folder => format!("{} -C {}", program(session), quoted(folder)),
    }
}

/// By its path, if `setup` had to name one as the agent's shell would not find it.
fn program(session: &Session) -> String {
    let was_kept = || binary::kept().is_ok_and(|it| it.exists());
    let is_hidden =
        (session.is_users || cfg!(windows) || was_kept()) && !binary::is_on_path("memvet");
    match binary::running() {
        Ok(path) if is_hidden => quoted(&forward(&path)),
        _ => "memvet".to_owned(),
    }
}

/// Empty if memvet finds that vault by itself.
fn path_to(session: &Session, root: &Path) -> String {
    let is_here = locate::place(&session.cwd).is_ok_and(|cwd| cwd == root)
        && locate::enclosing(root).is_some_and(|found| found == root)
        && Context::vault_in_env().is_none();
    if is_here {
        String::new()
    } else {
        root.to_string_lossy().into_owned()
    }
}

pub fn of_turn(session: &Session, root: &Path, problems: NewProblems, room: usize) -> String {
    let additions = &problems.judgement.additions;
    let has_secret = additions.iter().any(|it| it.rule == SECRET.id);
    let what = match (problems.judgement.losses.is_empty(), has_secret) {
        (false, _) => "lost content",
        (true, true) => "gained a secret",
        (true, false) => "gained a breach",
    };
    let folder = root.display();
    let head = format!("memvet: the memory in {folder} {what} during this session.");
    let ruling = Ruling {
        vault: String::new(),
        judgement: problems.judgement,
        archive: problems.archive,
        warning: None,
        flags: Default::default(),
    };
    let mut next_steps = next_steps::after(&ruling, LossLocation::Disk, &path_to(session, root));
    if let Some(snapshot) = problems.restore_from {
        let restores = |command: &str| command.trim_end_matches(" --archive").ends_with(" restore");
        for step in next_steps.iter_mut().filter(|step| restores(&step.command)) {
            step.command.extend([" --from ", &snapshot]);
        }
    }
    for step in &mut next_steps {
        step.command = step.command.replacen("memvet", &program(session), 1);
    }
    let mut tail = Screen::new(false);
    report::show_steps(next_steps.iter(), &mut tail);
    if has_secret {
        tail.lines(format!(
            "Take the secret out, and tell the user: a snapshot holds it until they run `{} snapshot --purge`.",
            command(session, root)
        ));
    }
    tail.lines("If the user made this change or asked for it, leave it and tell them.");
    let findings = ruling.judgement.into_findings();
    framed(&head, findings, &tail.finish(), room)
}

/// Hosts are wary of orders that come from a hook, so these are statements.
pub fn of_reversals(
    session: &Session,
    root: &Path,
    reversals: &[LineChange],
    room: usize,
) -> Option<String> {
    reversals.first()?;
    let (mut screen, memvet) = (Screen::new(false), command(session, root));
    screen.line(format!(
        "memvet: warning: this turn reversed what the memory in {} said. `{memvet} diff` shows each reversal.",
        root.display()
    ));
    let sides = reversals
        .iter()
        .filter_map(|it| it.old.as_ref().zip(it.new.as_ref()));
    for (old, new) in sides.take(MOST_LINES / 4) {
        screen.line(format!(
            "  {} said: {}",
            old.path,
            redacted_excerpt(&old.text)
        ));
        screen.line(format!("  and now says: {}", redacted_excerpt(&new.text)));
    }
    Some(cut(&screen.finish(), room))
}

pub fn of_loss(session: &Session, root: &Path, archive: &str, losses: Vec<Finding>) -> String {
    let memvet = command(session, root);
    let mut tail = Screen::new(false);
    tail.lines(format!(
        "Nothing was written. Make an edit that keeps these lines, or first copy them to {archive}. \
         `{memvet} add NEW --supersedes OLD` replaces an entry and archives the old one."
    ));
    let head = "memvet: this write would lose memory.";
    framed(head, losses, &tail.finish(), session.host.context_cap)
}

pub fn of_forgery(session: &Session, findings: Vec<Finding>) -> String {
    let head = "memvet: this write would change by hand what only its commands may change.";
    let tail = "Nothing was written.";
    framed(head, findings, tail, session.host.context_cap)
}

/// The findings are cut short, so that the next steps in `tail` always fit into `room`.
fn framed(head: &str, findings: Vec<Finding>, tail: &str, room: usize) -> String {
    let mut screen = Screen::new(false);
    screen.line(head).end();
    let objection = |finding| Objection::new(finding, "", None);
    let objections: Vec<Objection> = findings.into_iter().map(objection).collect();
    for same_rule in objections.chunk_by(|a, b| a.finding.rule == b.finding.rule) {
        report::show_rule(same_rule, MOST_LINES, "", &mut screen);
    }
    cut(&screen.finish(), room.saturating_sub(tail.len() + 1)) + tail
}

/// As many whole lines as fit into `room` bytes.
pub fn cut(text: &str, room: usize) -> String {
    let mut used = 0;
    let fits = |line: &&str| {
        used += line.len();
        used <= room
    };
    text.split_inclusive('\n').take_while(fits).collect()
}
