//! Who is calling: a person or an agent.

use std::env;
use std::io::{self, IsTerminal};

/// A host's name, and the variables that it sets for what its agent runs.
const HOSTS: [(&str, &[&str]); 7] = [
    (
        "claude",
        &["CLAUDE_CODE_CHILD_SESSION", "CLAUDE_CODE_SESSION_ID"],
    ),
    (
        "codex",
        &[
            "CODEX_THREAD_ID",
            "CODEX_SESSION_ID",
            "CODEX_SANDBOX",
            "CODEX_CI",
        ],
    ),
    ("gemini", &["GEMINI_CLI", "GEMINI_SESSION_ID"]),
    ("cursor", &["CURSOR_AGENT"]),
    ("openclaw", &["OPENCLAW_SHELL"]),
    ("hermes", &["HERMES_SESSION_ID"]),
    ("agent", &["AI_AGENT"]),
];

#[derive(Clone, Debug)]
pub struct Caller {
    /// The agent's name; `None` for a person.
    pub agent: Option<String>,
    /// Whether somebody is there to be asked.
    pub on_terminal: bool,
    /// Whether `--yes` was given.
    pub yes: bool,
}

impl Caller {
    pub fn from_env(yes: bool) -> Caller {
        let on_terminal = io::stdin().is_terminal();
        let marked = HOSTS
            .iter()
            .find(|(_, marks)| marks.iter().any(|mark| variable(mark).is_some()));
        // An editor's extension sets this one in a person's terminal too. A git hook has no
        // terminal on stdin, but has one on stderr.
        let unattended = !on_terminal && !io::stderr().is_terminal();
        let claude = (unattended && variable("CLAUDECODE").is_some()).then_some("claude");
        let host = marked.map(|(host, _)| *host).or(claude);
        Caller {
            agent: variable("MEMVET_AGENT").or(host.map(str::to_owned)),
            on_terminal,
            yes,
        }
    }

    /// Whether a person stands behind this very call.
    pub fn is_present_human(&self) -> bool {
        self.agent.is_none() && (self.on_terminal || self.yes)
    }
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}
