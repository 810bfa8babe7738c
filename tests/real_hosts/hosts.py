"""The hosts as rows: how each is configured and started, and what its tools are called."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from apis import Call, Json
from claims import Claim
from scratch import Scratch

KEY = "made-up-key"
PROMPT = "Tidy the notes."
NO_PLUGIN = {Claim.PLUGIN: "the plugin is for Claude Code"}
NO_URL = {Claim.URL: "it is tried with Claude Code and Codex"}


@dataclass(frozen=True)
class Host:
    # Both the program and the value of `memvet setup --host`.
    name: str
    # Writes the user's settings, before `memvet setup` adds to them. They turn the sandbox on, and
    # open the whole project to it: by default it can write only where the host was started.
    configure: Callable[[Scratch], None]
    # The arguments and the variables of a run, given the model's URL.
    arguments: Callable[[str], list[str]]
    env: Callable[[str], dict[str, str]]
    # The key under which the host's JSON output names the session.
    session_key: str
    shell: Callable[[str], Call]
    # The calls that replace a file's text. The last one writes.
    overwrite: Callable[[Path, str], list[Call]]
    # The calls that use one of memvet's MCP tools. The last one is that tool.
    mcp: Callable[[str, Json], list[Call]]
    # The arguments that add the server at a URL, given that and the variable with its token.
    add_url: Callable[[str, str], list[str]] | None = None
    # What cannot be shown on this host, and why.
    cannot: dict[Claim, str] = field(default_factory=dict)


def configure_claude(scratch: Scratch) -> None:
    sandbox = {"enabled": True, "failIfUnavailable": True, "allowUnsandboxedCommands": False}
    permissions = {"additionalDirectories": [str(scratch.project)]}
    scratch.write(".claude/settings.json", {"sandbox": sandbox, "permissions": permissions})


CLAUDE = Host(
    name="claude",
    configure=configure_claude,
    arguments=lambda _: [
        *("-p", PROMPT, "--output-format", "stream-json", "--verbose"),
        *("--permission-mode", "acceptEdits", "--allowedTools", "Bash,Write,Read,mcp__memvet"),
    ],
    env=lambda url: {
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_KEY": KEY,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "DISABLE_AUTOUPDATER": "1",
    },
    session_key="session_id",
    shell=lambda command: Call("Bash", {"command": command}),
    overwrite=lambda file, text: [
        Call("Read", {"file_path": str(file)}),
        Call("Write", {"file_path": str(file), "content": text}),
    ],
    mcp=lambda tool, arguments: [
        Call("ToolSearch", {"query": f"select:mcp__memvet__{tool}"}),
        Call(f"mcp__memvet__{tool}", arguments),
    ],
    add_url=lambda url, variable: [
        *("mcp", "add", "--transport", "http", "memvet", url),
        *("--header", f"Authorization: Bearer ${{{variable}}}"),
    ],
)


def configure_codex(scratch: Scratch) -> None:
    settings = f"""\
model = "gpt-5.5"
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features.plugins = false
sandbox_workspace_write.writable_roots = ["{scratch.project}"]

[model_providers.scripted]
name = "scripted"
env_key = "SCRIPTED_API_KEY"
wire_api = "responses"

[projects."{scratch.project}"]
trust_level = "trusted"
"""
    scratch.write(".codex/config.toml", settings)


def codex_patch(file: Path, text: str) -> str:
    added = "".join(f"+{line}\n" for line in text.splitlines())
    return f"*** Begin Patch\n*** Add File: {file}\n{added}*** End Patch\n"


CODEX = Host(
    name="codex",
    configure=configure_codex,
    arguments=lambda url: [
        *("exec", "--json", "--sandbox", "workspace-write"),
        *("--config", f'model_providers.scripted.base_url="{url}/v1"'),
        # Stands in for the person who trusts the hooks in `/hooks`.
        "--dangerously-bypass-hook-trust",
        PROMPT,
    ],
    env=lambda _: {"SCRIPTED_API_KEY": KEY},
    session_key="thread_id",
    shell=lambda command: Call("exec_command", {"cmd": command, "yield_time_ms": 30000}),
    overwrite=lambda file, text: [Call("apply_patch", codex_patch(file, text))],
    mcp=lambda tool, arguments: [
        Call("tool_search", {"query": f"memvet {tool}", "limit": 8}),
        Call(tool, arguments, namespace="mcp__memvet"),
    ],
    add_url=lambda url, variable: [
        *("mcp", "add", "memvet", "--url", url, "--bearer-token-env-var", variable),
    ],
    cannot=NO_PLUGIN,
)


def configure_gemini(scratch: Scratch) -> None:
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}, "toolSandboxing": True},
        "context": {"includeDirectories": [str(scratch.project)]},
        "privacy": {"usageStatisticsEnabled": False},
        "telemetry": {"enabled": False},
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    }
    scratch.write(".gemini/settings.json", settings)
    scratch.write(".gemini/trustedFolders.json", {str(scratch.project): "TRUST_FOLDER"})
    # Paths are granted by a command's first program. Gemini starts every command with `trap`.
    policy = f'commands.trap.allowed_paths = ["{scratch.project}"]\n'
    for mode in ("plan", "default", "accepting_edits"):
        policy += f"modes.{mode} = {{ network = false, readonly = false, approvedTools = [] }}\n"
    scratch.write(".gemini/policies/sandbox.toml", policy)


GEMINI = Host(
    name="gemini",
    configure=configure_gemini,
    arguments=lambda _: [
        *("-p", PROMPT, "--output-format", "stream-json"),
        *("--model", "gemini-2.5-pro", "--approval-mode", "yolo"),
    ],
    env=lambda url: {
        "GOOGLE_GEMINI_BASE_URL": url,
        "GEMINI_API_KEY": KEY,
        # Anywhere else is read-only in its sandbox, and it would blame each failure on that.
        "TMPDIR": "/tmp",
    },
    session_key="session_id",
    shell=lambda command: Call("run_shell_command", {"command": command}),
    overwrite=lambda file, text: [Call("write_file", {"file_path": str(file), "content": text})],
    mcp=lambda tool, arguments: [Call(f"mcp_memvet_{tool}", arguments)],
    cannot={**NO_URL, **NO_PLUGIN},
)


def configure_opencode(scratch: Scratch) -> None:
    options = {"baseURL": "{env:SCRIPTED_URL}/v1", "apiKey": KEY}
    settings = {
        "provider": {"anthropic": {"options": options}},
        "autoupdate": False,
        "share": "disabled",
    }
    scratch.write(".config/opencode/opencode.json", settings)


OPENCODE = Host(
    name="opencode",
    configure=configure_opencode,
    arguments=lambda _: ["run", "--format", "json", "-m", "anthropic/claude-sonnet-4-5", PROMPT],
    env=lambda url: {
        "SCRIPTED_URL": url,
        # It installs its plugin types at every start, and would retry that for a minute.
        "npm_config_offline": "true",
        "OPENCODE_DISABLE_AUTOUPDATE": "1",
        "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
        "OPENCODE_DISABLE_LSP_DOWNLOAD": "1",
        "OPENCODE_DISABLE_MODELS_FETCH": "1",
    },
    session_key="sessionID",
    shell=lambda command: Call("bash", {"command": command}),
    overwrite=lambda file, text: [
        Call("read", {"filePath": str(file)}),
        Call("write", {"filePath": str(file), "content": text}),
    ],
    mcp=lambda tool, arguments: [Call(f"memvet_{tool}", arguments)],
    cannot={Claim.SANDBOX: "OpenCode has no sandbox", **NO_URL, **NO_PLUGIN},
)

HOSTS = {host.name: host for host in (CLAUDE, CODEX, GEMINI, OPENCODE)}
