//! Who is calling: a person or an agent.

use std::env;
use std::io::{self, IsTerminal};

use jiff::civil::Date;

use crate::markdown::text::one_line;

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

const SESSIONS: [&str; 6] = [
    "MEMVET_SESSION",
    "CLAUDE_CODE_SESSION_ID",
    "CODEX_THREAD_ID",
    "CODEX_SESSION_ID",
    "GEMINI_SESSION_ID",
    "HERMES_SESSION_ID",
];

#[derive(Clone, Debug)]
pub struct Caller {
    /// The agent's name; `None` for a person.
    pub agent: Option<String>,
    /// Whether somebody is there to be asked.
    pub on_terminal: bool,
    /// Whether `--yes` was given.
    pub yes: bool,
    /// The session, if the caller or their host names one.
    pub session: Option<String>,
}

impl Caller {
    pub fn from_env(yes: bool, session: Option<String>) -> Caller {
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
            session: session
                .filter(|name| !name.is_empty())
                .or_else(|| SESSIONS.into_iter().find_map(variable)),
        }
    }

    /// The agent's name, or else the person's: as git knows it, or as the system does.
    pub fn name(&self, in_git: Option<&str>) -> String {
        let person = || {
            variable("GIT_AUTHOR_NAME")
                .or(in_git.map(str::to_owned))
                .or_else(|| variable("USER").or_else(|| variable("USERNAME")))
        };
        one_line(
            &self
                .agent
                .clone()
                .or_else(person)
                .unwrap_or_else(|| "human".to_owned()),
            200,
        )
    }

    /// The session that was named, or else one for each actor and day.
    pub fn session(&self, actor: &str, today: Date) -> String {
        let daily = || format!("{}-{today}", actor.to_lowercase().replace(' ', "-"));
        one_line(&self.session.clone().unwrap_or_else(daily), 250)
    }

    /// The same caller where no person can be: an agent, by this name if it has none.
    pub fn as_agent(&self, name: &str) -> Caller {
        Caller {
            agent: self.agent.clone().or(Some(name.to_owned())),
            on_terminal: false,
            yes: false,
            ..self.clone()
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
