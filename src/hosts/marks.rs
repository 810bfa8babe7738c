//! The variables that hosts set for the commands of their agents.

/// A host's name, the variables that hold the session's id, and its others.
pub const AGENT_MARKS: [(&str, &[&str], &[&str]); 9] = [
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
    ("opencode", &[], &["OPENCODE"]),
    ("copilot", &["COPILOT_AGENT_SESSION_ID"], &["COPILOT_CLI"]),
    ("openclaw", &[], &["OPENCLAW_SHELL"]),
    ("hermes", &["HERMES_SESSION_ID"], &["HERMES_AGENT"]),
    ("cline", &[], &["CLINE_ACTIVE"]),
];

/// Those that several hosts set, with the value if a person's script may well use the name.
pub const ANY_AGENT: [(&str, Option<&str>); 2] = [("AI_AGENT", None), ("AGENT", Some("1"))];
