//! Who is calling, and what they may do. A surface builds the caller and hands it down.

use std::env;
use std::io::{self, IsTerminal};

use jiff::civil::Date;

use crate::hosts::marks::{AGENT_MARKS, ANY_AGENT};
use crate::markdown::text::one_line;

#[derive(Clone, Debug)]
pub struct Caller {
    pub kind: CallerKind,
    pub role: Role,
    pub surface: Surface,
    /// The host that the environment shows, whatever the agent calls itself.
    pub host: Option<&'static str>,
    /// The session, if the caller or their host names one.
    pub session: Option<String>,
}

#[derive(Clone, Debug)]
pub enum CallerKind {
    Agent(String),
    /// Without a `name`, the one in git's settings counts, and then the `login`.
    Person {
        name: Option<String>,
        login: Option<String>,
    },
}

/// Each role may do all that those before it may. None may do more than the zones allow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Reader,
    /// Every change waits for approval.
    Proposer,
    Writer,
    /// A person who is on a terminal, or passed `--yes`.
    Approver,
}

/// How the request arrived.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Surface {
    CommandLine,
    /// `memvet call`: on this machine, but its JSON may have been written by anyone.
    Call,
    /// MCP, or a host's hook.
    Host,
    /// The review page or the bridge, with the token that `serve` gave a person.
    #[cfg_attr(not(feature = "serve"), expect(dead_code))]
    Page,
}

/// What [`Caller::may`] decides on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Right {
    Propose,
    /// Have a change applied at once, where the zones allow that.
    Apply,
    Approve,
    /// Change settings and `ledger:` blocks in an editor.
    EditByHand,
    SeeExcludedGlobs,
    /// Start a new history, and leave the transactions so far behind.
    MoveHistory,
    /// Inspect or change the machine's set-up: hooks, repositories, hosts' settings.
    UseMachine,
    /// Name any file or folder, be it in the vault or not.
    NameAnyPath,
}

impl Caller {
    pub fn from_env(surface: Surface, yes: bool, session: Option<String>) -> Caller {
        let on_terminal = io::stdin().is_terminal();
        let is_set = |names: &[&str]| first_set(names).is_some();
        let marked = AGENT_MARKS
            .iter()
            .find(|(_, sessions, others)| is_set(sessions) || is_set(others));
        // An editor's extension sets `CLAUDECODE` in a person's terminal too. A git hook has no
        // terminal on stdin, but has one on stderr.
        let unattended = !on_terminal && !io::stderr().is_terminal();
        let claude = (unattended && is_set(&["CLAUDECODE"])).then_some("claude");
        let host = marked.map(|(host, ..)| *host).or(claude);
        let is_so = |(name, value): &(&str, Option<&str>)| {
            first_set(&[name]).is_some_and(|set| value.is_none_or(|value| value == set))
        };
        let unknown = ANY_AGENT.iter().any(is_so).then_some("agent");
        let agent = first_set(&["MEMVET_AGENT"]).or(host.or(unknown).map(str::to_owned));
        let is_present = agent.is_none() && (on_terminal || yes);
        let person = CallerKind::Person {
            name: first_set(&["GIT_AUTHOR_NAME"]),
            login: first_set(&["USER", "USERNAME"]),
        };
        Caller {
            kind: agent.map_or(person, CallerKind::Agent),
            role: if is_present {
                Role::Approver
            } else {
                Role::Writer
            },
            surface,
            host,
            session: Caller::chosen_session(session)
                .or_else(|| AGENT_MARKS.iter().find_map(|row| first_set(row.1))),
        }
    }

    /// The session that the user named, which counts before any host's.
    pub fn chosen_session(flag: Option<String>) -> Option<String> {
        let flag = flag.filter(|name| !name.is_empty());
        flag.or_else(|| first_set(&["MEMVET_SESSION"]))
    }

    /// The caller behind a host, who is always an agent: `name`, unless the environment has one.
    pub fn behind_host(name: &str, session: Option<String>) -> Caller {
        let caller = Caller::from_env(Surface::Host, false, session);
        Caller {
            kind: CallerKind::Agent(caller.agent().unwrap_or(name).to_owned()),
            role: Role::Writer,
            ..caller
        }
    }

    /// The one place that decides what a caller may do.
    pub fn may(&self, right: Right) -> bool {
        let is_person = self.agent().is_none();
        let is_local = matches!(self.surface, Surface::CommandLine | Surface::Call);
        match right {
            Right::Propose => self.role > Role::Reader,
            Right::Apply => self.role > Role::Proposer,
            Right::Approve => is_person && self.role == Role::Approver,
            Right::EditByHand | Right::MoveHistory => is_person,
            Right::SeeExcludedGlobs => is_person && is_local,
            Right::UseMachine => is_local,
            Right::NameAnyPath => self.surface == Surface::CommandLine,
        }
    }

    pub fn agent(&self) -> Option<&str> {
        match &self.kind {
            CallerKind::Agent(name) => Some(name),
            CallerKind::Person { .. } => None,
        }
    }

    /// The name that the history records. `in_git` is `user.name` in the vault's repository.
    pub fn name(&self, in_git: Option<&str>) -> String {
        let name = match &self.kind {
            CallerKind::Agent(name) => Some(name.as_str()),
            CallerKind::Person { name, login } => name.as_deref().or(in_git).or(login.as_deref()),
        };
        one_line(name.unwrap_or("human"), 200)
    }

    /// The session that was named, or else one for each actor and day.
    pub fn session(&self, actor: &str, today: Date) -> String {
        let daily = || format!("{}-{today}", actor.to_lowercase().replace(' ', "-"));
        one_line(&self.session.clone().unwrap_or_else(daily), 250)
    }
}

/// The value of the first of these environment variables that is not empty.
fn first_set(names: &[&str]) -> Option<String> {
    names
        .iter()
        .flat_map(env::var)
        .find(|value| !value.is_empty())
}
