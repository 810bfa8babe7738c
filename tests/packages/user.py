"""The packages under test, and a user without Rust who installs them."""

import functools
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TARGET_DIR = ROOT / os.environ.get("CARGO_TARGET_DIR", "target")
PACKAGES = ROOT / os.environ.get("PACKAGES_DIR", TARGET_DIR / "packages")
RUST = ("cargo", "rustc", "rustup")

Ran = subprocess.CompletedProcess[str]


def package(pattern: str) -> Path:
    found = list(PACKAGES.glob(pattern))
    assert len(found) == 1, f"expected one {pattern} in {PACKAGES}, found {len(found)}"
    return found[0]


def wheel() -> Path:
    return package("*.whl")


def npm_launcher() -> Path:
    return package("memvet-[0-9]*.tgz")


def npm_binary() -> Path:
    return package("memvet-[a-z]*.tgz")


@functools.cache
def programs() -> tempfile.TemporaryDirectory[str]:
    """A folder of links to the system's programs and the installers, without Rust or memvet."""
    found = {path.name: path for top in os.defpath.split(":") for path in Path(top).iterdir()}
    search = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    for name in ("git", "node", "npm", "npx", "pip", "pipx", "uv", "uvx", "man", "zsh", "fish"):
        if path := shutil.which(name, path=search):
            found[name] = Path(path).absolute()
    folder = tempfile.TemporaryDirectory()
    unittest.addModuleCleanup(programs.cache_clear)
    unittest.addModuleCleanup(folder.cleanup)
    for name in found.keys() - {*RUST, "memvet"}:
        Path(folder.name, name).symlink_to(found[name])
    return folder


class User(unittest.TestCase):
    """Has a scratch home with an empty project in it. The installers are offline."""

    def setUp(self) -> None:
        scratch = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.home = scratch / "a home"
        self.project = self.home / "project"
        self.project.mkdir(parents=True)
        self.prefix = self.home / ".local"
        (self.home / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.com\n")
        self.env = {
            "HOME": str(self.home),
            "PATH": f"{self.prefix / 'bin'}:{programs().name}",
            "PIP_NO_INDEX": "1",
            "UV_OFFLINE": "1",
            "UV_PYTHON": sys.executable,
            "npm_config_offline": "true",
            "npm_config_update_notifier": "false",
        }

    def shell(self, *command: str | Path, stdin: str = "", code: int = 0) -> Ran:
        """Runs a command in the project, and expects it to exit with `code`."""
        ran = subprocess.run(
            command,
            cwd=self.project,
            env=self.env,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            timeout=120,
            check=False,
        )
        self.assertEqual(ran.returncode, code, f"{command}\n{ran.stdout}{ran.stderr}")
        return ran

    def has(self, program: str) -> bool:
        return shutil.which(program, path=self.env["PATH"]) is not None

    def npm_install(self, *packages: Path) -> None:
        self.shell("npm", "install", "--global", "--prefix", self.prefix, *packages)
