"""A made-up user: a home, a project, and an environment that holds nothing of the real one."""

import json
import os
import shutil
import signal
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile

from apis import Json

TIMEOUT_SECONDS = 300


@dataclass(frozen=True)
class Install:
    """The programs under test."""

    memvet: Path
    # The folder with the hosts and their Node.
    hosts: Path


@dataclass(frozen=True)
class Exit:
    """How a program ended. `code` is `None` if it ran out of time."""

    code: int | None
    stdout: str
    stderr: str

    def __str__(self) -> str:
        status = "timed out" if self.code is None else f"exit code {self.code}"
        return f"{status}\n{self.stdout[-1500:]}\n{self.stderr[-1500:]}"


class Scratch:
    def __init__(self, top: Path, install: Install) -> None:
        self.top = top
        self.install = install
        self.home = top / "home"
        self.project = self.home / "shop"
        self.subfolder = self.project / "src"
        self.binary = self.home / ".local/bin/memvet"
        for folder in (self.project, self.binary.parent, top / "tmp"):
            folder.mkdir(parents=True)
        shutil.copy(install.memvet, self.binary)
        self.binary.with_name("node").symlink_to(install.hosts / "node")
        self.env = {
            "HOME": str(self.home),
            "LANG": "C.UTF-8",
            "PATH": f"{self.binary.parent}:/usr/bin:/bin",
            "SHELL": "/bin/bash",
            "TMPDIR": str(top / "tmp"),
        }
        self.write(".gitconfig", "[user]\nname = Ada\nemail = ada@example.com\n")
        # Some hosts start a login shell, and `/etc/profile` resets the path.
        self.write(".profile", f"export PATH='{self.env['PATH']}'\n")

    def write(self, path: str | Path, content: str | Json) -> None:
        """Writes a file. A relative path counts from the home."""
        file = self.home / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content if isinstance(content, str) else json.dumps(content, indent=2))

    def run(self, command: Sequence[str | Path], cwd: Path, env: Mapping[str, str] = {}) -> Exit:
        # Files, because a pipe stays open for as long as any child of the host lives.
        with TemporaryFile("w+") as stdout, TemporaryFile("w+") as stderr:
            process = subprocess.Popen(
                command,
                cwd=cwd,
                env={**self.env, "PWD": str(cwd), **env},
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                start_new_session=True,
            )
            code = None
            with suppress(subprocess.TimeoutExpired):
                code = process.wait(TIMEOUT_SECONDS)
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
            stdout.seek(0)
            stderr.seek(0)
            return Exit(code, stdout.read(), stderr.read())

    def must(self, *command: str | Path) -> str:
        """Runs a step of the preparation, as the person, at the project's top."""
        ended = self.run(command, self.project)
        if ended.code != 0:
            raise PreparationError(f"{' '.join(map(str, command))}: {ended}")
        return ended.stdout


class PreparationError(Exception):
    pass
