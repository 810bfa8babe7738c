//! The hosts' home folders, and the memories in them.

/// A host's home folder: the variable that moves it, and else its path from the user's home.
pub type Home = (&'static str, &'static str);

pub const USER_HOME: Home = ("", "");
pub const CONFIG_HOME: Home = ("XDG_CONFIG_HOME", ".config");
pub const CLAUDE_HOME: Home = ("CLAUDE_CONFIG_DIR", ".claude");
/// Where `.claude.json` is.
pub const CLAUDE_STATE_HOME: Home = ("CLAUDE_CONFIG_DIR", "");
pub const CLINE_HOME: Home = ("CLINE_DIR", ".cline");
pub const CODEX_HOME: Home = ("CODEX_HOME", ".codex");
pub const COPILOT_HOME: Home = ("COPILOT_HOME", ".copilot");
pub const GEMINI_HOME: Home = ("GEMINI_CLI_HOME", "");
pub const OPENCLAW_HOME: Home = ("OPENCLAW_STATE_DIR", ".openclaw");
pub const OPENCLAW_WORKSPACE: Home = ("OPENCLAW_WORKSPACE_DIR", ".openclaw/workspace");
#[cfg(not(windows))]
pub const HERMES_HOME: Home = ("HERMES_HOME", ".hermes");
#[cfg(windows)]
pub const HERMES_HOME: Home = ("HERMES_HOME", "AppData/Local/hermes");

/// The folders in each home that are memories. A `*` at the end of a name stands for any text.
pub const HOME_MEMORIES: [(Home, &[&str]); 7] = [
    (CLAUDE_HOME, &["projects/*/memory", "agent-memory/*"]),
    (CODEX_HOME, &["memories"]),
    (GEMINI_HOME, &[".gemini/tmp/*/memory"]),
    (HERMES_HOME, &["memories", "profiles/*/memories"]),
    (OPENCLAW_HOME, &["workspace*"]),
    (("OPENCLAW_HOME", ""), &[".openclaw*/workspace*"]),
    (OPENCLAW_WORKSPACE, &[""]),
];
