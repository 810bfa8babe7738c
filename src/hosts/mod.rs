//! Agent hosts: how each is recognised, where it keeps its hooks, and what it calls things.

pub mod homes;
pub mod marks;
mod table;

use homes::Home;
pub use table::HOSTS;

/// The moments of a session at which memvet acts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    SessionStart,
    /// Where a turn's end cannot be refused, the agent hears of a loss at the start of the next.
    TurnStart,
    BeforeTool,
    TurnEnd,
    /// The end of a turn, too late to refuse it.
    AfterTurn,
    SessionEnd,
}

/// What `setup` installs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Component {
    Hooks,
    Server,
    Skill,
}

/// What memvet's part of a file looks like. Its name says whether it is JSON, YAML or TOML.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// A list for each event, under the key `hooks`.
    HookLists(HookFormat),
    /// A program that is named after its event.
    Script,
    /// A JavaScript module that passes the host's events on.
    Plugin,
    /// The keys of this JSON object, which describe a plugin.
    Manifest(&'static str),
    /// An entry under the first key, with the keys of a JSON object beside its command.
    Servers(&'static str, &'static str),
    Skill,
}

/// An entry in an event's list of hooks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HookFormat {
    /// `{"matcher": …, "hooks": [{"type": "command", "command": …, "timeout": …}]}`
    Nested,
    /// `{"matcher": …, "command": …, "timeout": …}`, in a file that has `"version": 1`.
    Flat,
    /// As `Flat`, with `"type": "command"`.
    Typed,
    /// As `Flat`, with no version. No shell runs the command.
    Direct,
}

#[derive(Debug)]
pub struct HostFile {
    pub format: Format,
    /// From the project's root, if the host reads one there.
    pub project: Option<&'static str>,
    /// The one for all projects.
    pub user: (Home, &'static str),
}

/// How a host wants to be answered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Claude,
    Gemini,
    Cursor,
    Copilot,
    Hermes,
    Cline,
}

/// How a hook can speak at the end of a turn without blocking it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TurnNotice {
    /// To the model.
    Context,
    /// Only to the user.
    Message,
}

/// Where a host keeps its own memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OwnMemory {
    Claude,
    Gemini,
    /// One folder for all projects.
    Shared(Home, &'static str),
}

#[derive(Debug)]
pub struct Host {
    /// What `--host` takes, and the name of its program.
    pub name: &'static str,
    pub title: &'static str,
    /// A folder that shows that it is installed.
    pub home: (Home, &'static str),
    pub files: &'static [HostFile],
    /// Whether it reads a project's hooks when it is started in a subfolder.
    pub looks_upward: bool,
    /// What stands for the project in a server's arguments, if it starts servers elsewhere.
    pub project_placeholder: Option<&'static str>,
    /// What a person must do before it runs a new hook.
    pub consent: Option<&'static str>,
    /// The events that `setup` asks for.
    pub events: &'static [(Moment, &'static str)],
    /// Other names under which they arrive.
    pub aliases: &'static [(Moment, &'static str)],
    /// Matches the tools that read files, write files or run commands, and memvet's own.
    pub tool_matcher: &'static str,
    /// How many units of its `timeout` make a second.
    pub timeout_per_second: u64,
    /// The most bytes of an answer that reach the model whole.
    pub context_cap: usize,
    pub dialect: Dialect,
    pub turn_notice: Option<TurnNotice>,
    /// The variable that names the project's root to a hook.
    pub project_variable: Option<&'static str>,
    pub own_memory: Option<OwnMemory>,
}

impl Format {
    pub fn component(self) -> Component {
        match self {
            Format::Servers(..) => Component::Server,
            Format::Skill => Component::Skill,
            _ => Component::Hooks,
        }
    }
}

impl Host {
    pub fn named(name: &str) -> Option<&'static Host> {
        HOSTS.iter().find(|host| host.name == name)
    }

    /// What it means by the event `name`.
    pub fn moment(&self, name: &str) -> Option<Moment> {
        let mut events = self.events.iter().chain(self.aliases);
        events.find(|it| it.1 == name).map(|it| it.0)
    }

    /// Whether it reads nothing from a project.
    pub fn is_user_only(&self) -> bool {
        self.files.iter().all(|file| file.project.is_none())
    }
}
