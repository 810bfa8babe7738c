//! Who is calling, and what they may do. A surface builds the caller and hands it down.

use std::env;
use std::io::{self, IsTerminal};
use std::sync::Arc;

use jiff::civil::Date;

use crate::hosts::marks::{AGENT_MARKS, ANY_AGENT};
use crate::markdown::text::one_line;
use crate::vault::settings::role::Role;

#[derive(Clone, Debug)]
pub struct Caller {
    pub kind: CallerKind,
    /// Whether a person is there to approve: on a terminal, or through `--yes`.
    pub is_present: bool,
    pub role: Option<Arc<Role>>,
    pub read_only: bool,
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

impl CallerKind {
    /// The user of this machine.
    pub fn local_person() -> CallerKind {
        CallerKind::Person {
            name: first_set(&["GIT_AUTHOR_NAME"]),
            login: first_set(&["USER", "USERNAME"]),
        }
    }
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
    /// `/mcp` or the JSON API, with a token of the settings.
    Token,
    /// A form of an MCP client, by which its user confirms a change.
    Form,
}

/// What [`Caller::may`] decides on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Right {
    Propose,
    /// Have a change applied at once, where the zones allow that.
    Apply,
    /// Approve anything, a change of one's own included.
    Approve,
    /// Approve and reject the proposals of others, and close a conflict without changing a note.
    Decide,
    /// Run what judges or copies the vault as a whole.
    ReadAll,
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
        Caller {
            is_present: agent.is_none() && (on_terminal || yes),
            kind: agent.map_or_else(CallerKind::local_person, CallerKind::Agent),
            role: None,
            read_only: false,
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
            is_present: false,
            ..caller
        }
    }

    /// The holder of one of `serve`'s tokens. Nothing in the server's environment is about them.
    #[cfg(feature = "serve")]
    pub fn with_token(user: &str, role: Option<Arc<Role>>, session: Option<String>) -> Caller {
        Caller {
            kind: CallerKind::Agent(user.to_owned()),
            is_present: false,
            role,
            read_only: false,
            surface: Surface::Token,
            host: None,
            session,
        }
    }

    /// The one place that decides what a caller may do.
    pub fn may(&self, right: Right) -> bool {
        let is_person = self.agent().is_none();
        let is_local = matches!(self.surface, Surface::CommandLine | Surface::Call);
        let role = self.role.as_deref();
        match right {
            Right::Propose => {
                !self.read_only && role.is_none_or(|it| !it.write.included.is_empty())
            }
            Right::Apply => self.may(Right::Propose) && role.is_none_or(|it| !it.propose_only),
            Right::Approve => is_person && self.is_present,
            Right::Decide => {
                self.may(Right::Approve)
                    || (self.surface == Surface::Token && role.is_some_and(|it| it.ratify))
            }
            Right::ReadAll => role.is_none_or(Role::reads_all),
            Right::EditByHand | Right::MoveHistory => is_person,
            Right::SeeExcludedGlobs => is_person && is_local,
            Right::UseMachine => is_local,
            Right::NameAnyPath => self.surface == Surface::CommandLine,
        }
    }

    /// How an approval reached memvet, where that is not a person's own command or page.
    pub fn approves_via(&self) -> Option<&'static str> {
        match self.surface {
            Surface::Token => Some("token"),
            Surface::Form => Some("mcp-form"),
            _ => None,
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
