//! One row for each host.

use super::Format::{self, HookLists, Manifest, Plugin, Script, Servers, Skill};
use super::HookFormat::{Direct, Flat, Nested, Typed};
use super::Moment::{AfterTurn, BeforeTool, SessionEnd, SessionStart, TurnEnd, TurnStart};
use super::homes::*;
use super::{Dialect, Host, HostFile, OwnMemory, TurnNotice};

pub static HOSTS: [Host; 9] = [
    CLAUDE, CODEX, GEMINI, CURSOR, OPENCODE, COPILOT, HERMES, OPENCLAW, CLINE,
];

/// A file that is `project` in a project, and `user` in a `home`.
const fn file(format: Format, project: &'static str, home: Home, user: &'static str) -> HostFile {
    HostFile {
        format,
        project: Some(project),
        user: (home, user),
    }
}

const fn users(format: Format, home: Home, user: &'static str) -> HostFile {
    HostFile {
        project: None,
        ..file(format, "", home, user)
    }
}

/// A file that has the same path in a project and in a `home`.
const fn either(format: Format, home: Home, path: &'static str) -> HostFile {
    file(format, path, home, path)
}

const MCP_SERVERS: Format = Servers("mcpServers", "{}");
/// From a folder that holds `skills/`.
const SKILL: &str = "skills/memvet/SKILL.md";

/// What a row has unless it says otherwise. Most hosts have taken Claude Code's events.
const USUAL: Host = Host {
    name: "",
    title: "",
    home: (USER_HOME, ""),
    files: &[],
    looks_upward: true,
    project_placeholder: None,
    consent: None,
    events: &[
        (SessionStart, "SessionStart"),
        (BeforeTool, "PreToolUse"),
        (TurnEnd, "Stop"),
        (SessionEnd, "SessionEnd"),
    ],
    aliases: &[],
    tool_matcher: "",
    timeout_per_second: 1,
    context_cap: 10_000,
    dialect: Dialect::Claude,
    turn_notice: None,
    project_variable: None,
    own_memory: None,
};

const CLAUDE: Host = Host {
    name: "claude",
    title: "Claude Code",
    home: (CLAUDE_HOME, ""),
    files: &[
        file(
            HookLists(Nested),
            ".claude/settings.json",
            CLAUDE_HOME,
            "settings.json",
        ),
        file(MCP_SERVERS, ".mcp.json", CLAUDE_STATE_HOME, ".claude.json"),
        file(Skill, ".claude/skills/memvet/SKILL.md", CLAUDE_HOME, SKILL),
    ],
    looks_upward: false,
    tool_matcher: "^(Write|Edit|MultiEdit|NotebookEdit|Read|Grep|Glob|Bash|PowerShell|mcp__.*memvet__.*)$",
    turn_notice: Some(TurnNotice::Context),
    project_variable: Some("CLAUDE_PROJECT_DIR"),
    own_memory: Some(OwnMemory::Claude),
    ..USUAL
};

/// Its own memory is left out: that is of all projects, and it rewrites it outside any session.
const CODEX: Host = Host {
    name: "codex",
    title: "Codex",
    home: (CODEX_HOME, ""),
    files: &[
        file(
            HookLists(Nested),
            ".codex/hooks.json",
            CODEX_HOME,
            "hooks.json",
        ),
        file(
            Servers("mcp_servers", "{}"),
            ".codex/config.toml",
            CODEX_HOME,
            "config.toml",
        ),
        either(Skill, USER_HOME, ".agents/skills/memvet/SKILL.md"),
    ],
    consent: Some("Codex skips a new or changed hook until you trust it: open `/hooks` there"),
    tool_matcher: "apply_patch|Bash",
    // It cuts the middle out of anything over 10,000.
    context_cap: 8_000,
    turn_notice: Some(TurnNotice::Message),
    ..USUAL
};

const GEMINI: Host = Host {
    name: "gemini",
    title: "Gemini CLI",
    home: (GEMINI_HOME, ".gemini"),
    files: &[
        either(HookLists(Nested), GEMINI_HOME, ".gemini/settings.json"),
        either(MCP_SERVERS, GEMINI_HOME, ".gemini/settings.json"),
        either(Skill, GEMINI_HOME, ".gemini/skills/memvet/SKILL.md"),
    ],
    looks_upward: false,
    events: &[
        (SessionStart, "SessionStart"),
        (BeforeTool, "BeforeTool"),
        (TurnEnd, "AfterAgent"),
        (SessionEnd, "SessionEnd"),
    ],
    tool_matcher: "^(write_file|replace|read_file|read_many_files|list_directory|glob|grep_search|search_file_content|run_shell_command|mcp_memvet_.*)$",
    timeout_per_second: 1000,
    dialect: Dialect::Gemini,
    turn_notice: Some(TurnNotice::Message),
    project_variable: Some("GEMINI_PROJECT_DIR"),
    own_memory: Some(OwnMemory::Gemini),
    ..USUAL
};

const CURSOR: Host = Host {
    name: "cursor",
    title: "Cursor",
    home: (USER_HOME, ".cursor"),
    files: &[
        either(HookLists(Flat), USER_HOME, ".cursor/hooks.json"),
        either(MCP_SERVERS, USER_HOME, ".cursor/mcp.json"),
        either(Skill, USER_HOME, ".cursor/skills/memvet/SKILL.md"),
    ],
    project_placeholder: Some("${workspaceFolder}"),
    events: &[
        (SessionStart, "sessionStart"),
        (BeforeTool, "preToolUse"),
        (TurnEnd, "stop"),
        (SessionEnd, "sessionEnd"),
    ],
    tool_matcher: "Shell|Write|Delete|Read|Grep|MCP:(memory|vault)_",
    dialect: Dialect::Cursor,
    project_variable: Some("CURSOR_PROJECT_DIR"),
    ..USUAL
};

const OPENCODE: Host = Host {
    name: "opencode",
    title: "OpenCode",
    home: (CONFIG_HOME, "opencode"),
    files: &[
        file(
            Plugin,
            ".opencode/plugins/memvet.js",
            CONFIG_HOME,
            "opencode/plugins/memvet.js",
        ),
        file(
            Servers("mcp", r#"{"type": "local", "command": []}"#),
            "opencode.json",
            CONFIG_HOME,
            "opencode/opencode.json",
        ),
        file(
            Skill,
            ".opencode/skills/memvet/SKILL.md",
            CONFIG_HOME,
            "opencode/skills/memvet/SKILL.md",
        ),
    ],
    ..USUAL
};

const COPILOT: Host = Host {
    name: "copilot",
    title: "Copilot CLI",
    home: (COPILOT_HOME, ""),
    files: &[
        file(
            HookLists(Typed),
            ".github/hooks/memvet.json",
            COPILOT_HOME,
            "hooks/memvet.json",
        ),
        file(
            Servers("mcpServers", r#"{"type": "local", "tools": ["*"]}"#),
            ".github/mcp.json",
            COPILOT_HOME,
            "mcp-config.json",
        ),
        file(Skill, ".github/skills/memvet/SKILL.md", COPILOT_HOME, SKILL),
    ],
    tool_matcher: "Bash|Edit|Write|Read|Grep|Glob|memvet-.*",
    dialect: Dialect::Copilot,
    project_variable: Some("COPILOT_PROJECT_DIR"),
    ..USUAL
};

const HERMES: Host = Host {
    name: "hermes",
    title: "Hermes",
    home: (HERMES_HOME, ""),
    files: &[
        users(HookLists(Direct), HERMES_HOME, "config.yaml"),
        users(Servers("mcp_servers", "{}"), HERMES_HOME, "config.yaml"),
        users(Skill, HERMES_HOME, SKILL),
    ],
    consent: Some(
        "Hermes skips a new hook until you allow it: start it in a terminal, or with `--accept-hooks`",
    ),
    events: &[
        (TurnStart, "pre_llm_call"),
        (BeforeTool, "pre_tool_call"),
        (TurnEnd, "pre_verify"),
        (AfterTurn, "on_session_end"),
        (SessionEnd, "on_session_finalize"),
    ],
    tool_matcher: "write_file|patch|terminal|read_file|search_files|mcp_+memvet_.*",
    dialect: Dialect::Hermes,
    own_memory: Some(OwnMemory::Shared(HERMES_HOME, "memories")),
    ..USUAL
};

const OPENCLAW: Host = Host {
    name: "openclaw",
    title: "OpenClaw",
    home: (OPENCLAW_HOME, ""),
    files: &[
        users(Plugin, OPENCLAW_HOME, "extensions/memvet/index.js"),
        users(
            Manifest(
                r#"{"name": "memvet", "version": "1.0.0", "type": "module",
                    "openclaw": {"extensions": ["./index.js"]}}"#,
            ),
            OPENCLAW_HOME,
            "extensions/memvet/package.json",
        ),
        users(
            Manifest(
                r#"{"id": "memvet", "name": "memvet", "activation": {"onStartup": true},
                    "configSchema": {"type": "object", "additionalProperties": false}}"#,
            ),
            OPENCLAW_HOME,
            "extensions/memvet/openclaw.plugin.json",
        ),
        users(
            Servers("mcpServers", r#"{"transport": "stdio"}"#),
            OPENCLAW_HOME,
            "extensions/memvet/openclaw.plugin.json",
        ),
        users(Skill, OPENCLAW_HOME, SKILL),
    ],
    consent: Some(
        "OpenClaw needs `openclaw plugins enable memvet` and \
         `openclaw config set plugins.entries.memvet.hooks.allowConversationAccess true`",
    ),
    own_memory: Some(OwnMemory::Shared(OPENCLAW_WORKSPACE, "")),
    ..USUAL
};

macro_rules! cline_script {
    ($event:literal) => {
        file(
            Script,
            concat!(".clinerules/hooks/", $event),
            USER_HOME,
            concat!("Documents/Cline/Hooks/", $event),
        )
    };
}

const CLINE: Host = Host {
    name: "cline",
    title: "Cline",
    home: (CLINE_HOME, ""),
    files: &[
        cline_script!("TaskStart"),
        cline_script!("TaskResume"),
        cline_script!("UserPromptSubmit"),
        cline_script!("PreToolUse"),
        cline_script!("TaskComplete"),
        users(
            MCP_SERVERS,
            CLINE_HOME,
            "data/settings/cline_mcp_settings.json",
        ),
        file(Skill, ".cline/skills/memvet/SKILL.md", CLINE_HOME, SKILL),
    ],
    events: &[
        (SessionStart, "TaskStart"),
        (SessionStart, "TaskResume"),
        (TurnStart, "UserPromptSubmit"),
        (BeforeTool, "PreToolUse"),
        (AfterTurn, "TaskComplete"),
    ],
    aliases: &[
        (SessionStart, "agent_start"),
        (SessionStart, "agent_resume"),
        (TurnStart, "prompt_submit"),
        (BeforeTool, "tool_call"),
        (AfterTurn, "agent_end"),
    ],
    dialect: Dialect::Cline,
    ..USUAL
};
