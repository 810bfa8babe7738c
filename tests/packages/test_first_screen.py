"""Each installer runs the README's first screen, and what that sets up outlives its cache."""

import json
import shutil
from functools import partial
from pathlib import Path

from user import ROOT, User, npm_binary, npm_launcher, wheel


class FirstScreen(User):
    def test_uvx(self) -> None:
        self.first_screen("uvx", "--from", wheel(), "memvet")

    def test_uv_tool_install(self) -> None:
        self.shell("uv", "tool", "install", wheel())
        self.first_screen("memvet")

    def test_pipx_run(self) -> None:
        self.first_screen("pipx", "run", "--spec", wheel(), "memvet")

    def test_pipx_install(self) -> None:
        self.shell("pipx", "install", wheel())
        self.first_screen("memvet")

    def test_pip_install(self) -> None:
        self.shell("pip", "install", "--prefix", self.prefix, wheel())
        self.first_screen("memvet")

    def test_npx(self) -> None:
        self.first_screen("npx", "--yes", "-p", npm_launcher(), "-p", npm_binary(), "memvet")

    def test_npm_install_global(self) -> None:
        self.npm_install(npm_launcher(), npm_binary())
        self.first_screen("memvet")

    def first_screen(self, *memvet: str | Path) -> None:
        shutil.copytree(ROOT / "fixtures/healthy", self.project, dirs_exist_ok=True)
        self.shell("git", "init")
        self.shell("git", "add", ".")
        self.shell("git", "commit", "-m", "Start")

        self.assertIn("healthy", self.shell(*memvet, "check").stdout)
        self.shell(*memvet, "setup", "--git-hook")
        (self.home / ".claude").mkdir()
        self.shell(*memvet, "setup", "--user", "--yes")
        self.shell(*memvet, "setup", "--host", "claude")
        self.hooks_work("first", "The south pier has a new gauge.")

        caches = [self.home / name for name in (".cache", ".npm", "Library/Caches")]
        caches = [cache for cache in caches if cache.exists()]
        self.assertTrue(caches or memvet == ("memvet",), "the installer's cache was not found")
        for cache in caches:
            shutil.rmtree(cache)
        self.hooks_work("second", "Backups run at midnight.")

    def hooks_work(self, session: str, fact: str) -> None:
        memory = self.project / "MEMORY.md"
        before = memory.read_text()

        overwrite = {"file_path": str(memory), "content": "# Memory\n"}
        for owner in (self.home, self.project):
            send = partial(self.host_event, owner, f"{session}-{owner.name}")
            briefing = send("SessionStart", source="startup")
            self.assertIn("Memory: healthy", briefing["additionalContext"])
            answer = send("PreToolUse", tool_name="Write", tool_input=overwrite)
            self.assertEqual(answer["permissionDecision"], "deny")

        *kept, lost = before.splitlines(keepends=True)
        memory.write_text("".join(kept))
        refusal = self.shell("git", "commit", "-am", "Lose an entry", code=1)
        self.assertIn(lost.strip(), refusal.stdout + refusal.stderr)
        memory.write_text(f"{before}- 2026-03-18: {fact}\n")
        self.shell("git", "commit", "-am", "Add an entry")

    def host_event(self, owner: Path, session: str, event: str, **fields: object) -> dict[str, str]:
        """Runs the event's command line in the `owner` folder's settings, as Claude Code does."""
        settings = json.loads((owner / ".claude/settings.json").read_text())
        command = settings["hooks"][event][0]["hooks"][0]["command"]
        payload = {"hook_event_name": event, "session_id": session, "cwd": str(self.project)}
        host = ("env", f"CLAUDE_PROJECT_DIR={self.project}")
        ran = self.shell(*host, "sh", "-c", command, stdin=json.dumps(payload | fields))
        self.assertTrue(ran.stdout, f"`{command}` gave no answer\n{ran.stderr}")
        answer: dict[str, str] = json.loads(ran.stdout)["hookSpecificOutput"]
        return answer
