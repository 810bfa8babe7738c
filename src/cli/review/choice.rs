//! The answers that a review takes.

use crate::cli::terminal;
use crate::error::Result;
use crate::output::text::Style;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Choice {
    Yes,
    Rebase,
    No,
    Edit,
    ApplySession,
    RejectSession,
    Rest,
    Skip,
    Quit,
}

/// Each is chosen by its words, or by the start of them.
const CHOICES: [(Choice, &str, &str); 9] = [
    (Choice::Yes, "yes", "apply it"),
    (
        Choice::Rebase,
        "rebase",
        "apply it to the note as it is now, as shown",
    ),
    (Choice::No, "no", "reject it"),
    (
        Choice::Edit,
        "edit",
        "change the new text in your editor first",
    ),
    (
        Choice::ApplySession,
        "all of this session",
        "apply it and the session's others, as listed above",
    ),
    (
        Choice::RejectSession,
        "drop this session",
        "reject it and the session's others",
    ),
    (
        Choice::Rest,
        "the rest",
        "list all that are left, then apply or reject them together",
    ),
    (Choice::Skip, "skip", "leave it waiting"),
    (Choice::Quit, "quit", "leave it and the rest waiting"),
];

pub fn all() -> impl Iterator<Item = Choice> {
    CHOICES.iter().map(|row| row.0)
}

/// Enter alone chooses nothing, so that no slip of the hand decides a proposal.
pub fn ask(question: &str, offers: &[Choice]) -> Result<Choice> {
    let offered = || CHOICES.iter().filter(|row| offers.contains(&row.0));
    loop {
        let typed = terminal::ask(|screen| {
            screen.put(Style::Strong, question);
            let mut is_wider = false;
            for (key, rest) in offered().map(|(_, words, _)| words.split_at(1)) {
                // On one line they would not fit in 80 columns.
                if rest.contains(' ') && !std::mem::replace(&mut is_wider, true) {
                    screen.end();
                }
                screen.plain("  [").put(Style::Note, key);
                screen.plain("]").plain(rest);
            }
            screen.plain(": ");
        })?;
        let Some(typed) = typed.map(|typed| typed.to_lowercase()) else {
            return Ok(Choice::Quit);
        };
        match offered().find(|(_, words, _)| !typed.is_empty() && words.starts_with(&typed)) {
            Some((choice, ..)) => return Ok(*choice),
            None => terminal::say(|screen| {
                for (_, words, meaning) in offered() {
                    screen.field(words.split(' ').next().unwrap_or(words), meaning);
                }
            })?,
        }
    }
}
