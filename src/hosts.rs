//! Agent hosts: how each is recognised, where it keeps its hooks, and what it calls things.

/// The moments of a session at which memvet acts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    SessionStart,
    BeforeTool,
    TurnEnd,
    SessionEnd,
}

/// How a settings file lists the hooks of an event, under its key `hooks`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HookFormat {
    /// `[{"matcher": …, "hooks": [{"type": "command", "command": …, "timeout": …}]}]`
    Nested,
    /// `[{"matcher": …, "command": …, "timeout": …}]`, in a file that has `"version": 1`.
    Flat,
}

/// How a host wants to be answered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Claude,
    Gemini,
    Cursor,
}

/// How a hook can speak at the end of a turn without blocking it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TurnNotice {
    /// To the model.
    Context,
    /// Only to the user.
    Message,
}

/// Where a host keeps its own memory of a project.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OwnMemory {
    Claude,
    Gemini,
}

#[derive(Debug)]
pub struct Host {
    /// What `--host` takes.
    pub name: &'static str,
    pub title: &'static str,
    /// The file that holds its hooks, from the project's root.
    pub project_settings: &'static str,
    /// The same for every project, from the home folder.
    pub user_settings: &'static str,
    /// The file that lists its MCP servers, from the project's root.
    pub mcp_settings: &'static str,
    /// Whether it is known to start a server in the project's folder.
    pub serves_in_project: bool,
    /// Where it finds the project's skill named memvet.
    pub skill: &'static str,
    /// What a person must do before it runs a new hook.
    pub consent: Option<&'static str>,
    pub shape: HookFormat,
    pub events: [(Moment, &'static str); 4],
    /// Matches the tools that read files, write files or run commands.
    pub tool_matcher: &'static str,
    /// How many units of its `timeout` make a second.
    pub timeout_per_second: u64,
    /// The most characters of an answer that reach the model whole.
    pub context_cap: usize,
    pub dialect: Dialect,
    pub turn_notice: Option<TurnNotice>,
    /// The variable that names the project's root to a hook.
    pub project_variable: Option<&'static str>,
    pub own_memory: Option<OwnMemory>,
}

/// The variables that a host sets for the commands of its agent: the host's name, those that hold
/// the session's id, and the others. Not all of these hosts have hooks.
pub const AGENT_MARKS: [(&str, &[&str], &[&str]); 7] = [
    (
        "claude",
        &["CLAUDE_CODE_SESSION_ID"],
        &["CLAUDE_CODE_CHILD_SESSION"],
    ),
    (
        "codex",
        &["CODEX_THREAD_ID", "CODEX_SESSION_ID"],
        &["CODEX_SANDBOX", "CODEX_CI"],
    ),
    ("gemini", &["GEMINI_SESSION_ID"], &["GEMINI_CLI"]),
    ("cursor", &[], &["CURSOR_AGENT"]),
    ("openclaw", &[], &["OPENCLAW_SHELL"]),
    ("hermes", &["HERMES_SESSION_ID"], &[]),
    ("agent", &[], &["AI_AGENT"]),
];

/// A host's home folder: the variable that moves it, and else its path from the user's home.
pub type Home = (&'static str, &'static str);

pub const CLAUDE_HOME: Home = ("CLAUDE_CONFIG_DIR", ".claude");
pub const GEMINI_HOME: Home = ("GEMINI_CLI_HOME", "");
pub const HERMES_HOME: Home = ("HERMES_HOME", ".hermes");
pub const OPENCLAW_HOME: Home = ("OPENCLAW_STATE_DIR", ".openclaw");

/// The folders in each home that are memories. A `*` at the end of a name stands for any text.
pub const HOME_MEMORIES: [(Home, &[&str]); 7] = [
    (CLAUDE_HOME, &["projects/*/memory", "agent-memory/*"]),
    (("CODEX_HOME", ".codex"), &["memories"]),
    (GEMINI_HOME, &[".gemini/tmp/*/memory"]),
    (HERMES_HOME, &["memories", "profiles/*/memories"]),
    (OPENCLAW_HOME, &["workspace*"]),
    (("OPENCLAW_HOME", ""), &[".openclaw*/workspace*"]),
    (("OPENCLAW_WORKSPACE_DIR", ".openclaw/workspace"), &[""]),
];

const CLAUDE_EVENTS: [(Moment, &str); 4] = [
    (Moment::SessionStart, "SessionStart"),
    (Moment::BeforeTool, "PreToolUse"),
    (Moment::TurnEnd, "Stop"),
    (Moment::SessionEnd, "SessionEnd"),
];

pub static HOSTS: [Host; 4] = [
    Host {
        name: "claude",
        title: "Claude Code",
        project_settings: ".claude/settings.json",
        user_settings: ".claude/settings.json",
        mcp_settings: ".mcp.json",
        serves_in_project: true,
        skill: ".claude/skills/memvet/SKILL.md",
        consent: None,
        shape: HookFormat::Nested,
        events: CLAUDE_EVENTS,
        tool_matcher: "Write|Edit|MultiEdit|NotebookEdit|Read|Grep|Glob|Bash|PowerShell",
        timeout_per_second: 1,
        context_cap: 10_000,
        dialect: Dialect::Claude,
        turn_notice: Some(TurnNotice::Context),
        project_variable: Some("CLAUDE_PROJECT_DIR"),
        own_memory: Some(OwnMemory::Claude),
    },
    Host {
        name: "codex",
        title: "Codex",
        project_settings: ".codex/hooks.json",
        user_settings: ".codex/hooks.json",
        mcp_settings: ".codex/config.toml",
        serves_in_project: true,
        skill: ".agents/skills/memvet/SKILL.md",
        consent: Some("Codex skips a new or changed hook until you trust it: open `/hooks` there"),
        shape: HookFormat::Nested,
        events: CLAUDE_EVENTS,
        tool_matcher: "apply_patch|Bash",
        timeout_per_second: 1,
        // It counts 2,500 tokens.
        context_cap: 8_000,
        dialect: Dialect::Claude,
        turn_notice: Some(TurnNotice::Message),
        project_variable: None,
        // Its memory is of all projects at once, and it rewrites that outside any session.
        own_memory: None,
    },
    Host {
        name: "gemini",
        title: "Gemini CLI",
        project_settings: ".gemini/settings.json",
        user_settings: ".gemini/settings.json",
        mcp_settings: ".gemini/settings.json",
        serves_in_project: true,
        skill: ".gemini/skills/memvet/SKILL.md",
        consent: None,
        shape: HookFormat::Nested,
        events: [
            (Moment::SessionStart, "SessionStart"),
            (Moment::BeforeTool, "BeforeTool"),
            (Moment::TurnEnd, "AfterAgent"),
            (Moment::SessionEnd, "SessionEnd"),
        ],
        tool_matcher: "^(write_file|replace|read_file|read_many_files|list_directory|glob|grep_search|search_file_content|run_shell_command)$",
        timeout_per_second: 1000,
        // It states none.
        context_cap: 10_000,
        dialect: Dialect::Gemini,
        turn_notice: Some(TurnNotice::Message),
        project_variable: Some("GEMINI_PROJECT_DIR"),
        own_memory: Some(OwnMemory::Gemini),
    },
    Host {
        name: "cursor",
        title: "Cursor",
        project_settings: ".cursor/hooks.json",
        user_settings: ".cursor/hooks.json",
        mcp_settings: ".cursor/mcp.json",
        serves_in_project: false,
        skill: ".cursor/skills/memvet/SKILL.md",
        consent: None,
        shape: HookFormat::Flat,
        events: [
            (Moment::SessionStart, "sessionStart"),
            (Moment::BeforeTool, "preToolUse"),
            (Moment::TurnEnd, "stop"),
            (Moment::SessionEnd, "sessionEnd"),
        ],
        tool_matcher: "Shell|Write|Delete|Read|Grep",
        timeout_per_second: 1,
        // It states none.
        context_cap: 10_000,
        dialect: Dialect::Cursor,
        turn_notice: None,
        project_variable: Some("CURSOR_PROJECT_DIR"),
        own_memory: None,
    },
];

impl Host {
    pub fn named(name: &str) -> Option<&'static Host> {
        HOSTS.iter().find(|host| host.name == name)
    }

    /// What it means by the event `name`.
    pub fn moment(&self, name: &str) -> Option<Moment> {
        let event = self.events.iter().find(|(_, own)| *own == name);
        event.map(|(moment, _)| *moment)
    }
}
