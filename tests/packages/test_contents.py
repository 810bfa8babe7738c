"""What the packages hold and say of themselves, and what the build script refuses."""

import hashlib
import re
import shutil
import struct
import sys
import unittest
import zipfile
from pathlib import Path

from user import PACKAGES, ROOT, Ran, User, package, wheel

# Headers only: the magic number, the processor, and for macOS the oldest version.
MACHO = b"\xcf\xfa\xed\xfe"
MACHO_ARM64 = struct.pack("<4sI8xI12x4I", MACHO, 0x100000C, 1, 0x32, 24, 1, 0x000B_00_00)
MACHO_X86_64 = struct.pack("<4sI8xI12x3I", MACHO, 0x1000007, 1, 0x24, 16, 0x000A_0C_00)
PE_X86_64 = struct.pack("<60sI4sH", b"MZ", 64, b"PE", 0x8664)


class Unpacked(User):
    def setUp(self) -> None:
        super().setUp()
        self.shell("tar", "-xzf", package("*.tar.gz"), "--strip-components=1")


class Contents(Unpacked):
    def test_the_checksums_cover_every_package(self) -> None:
        actual = [
            f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.name}"
            for path in PACKAGES.glob("memvet-*")
        ]
        self.assertCountEqual(package("SHA256SUMS").read_text().splitlines(), actual)

    def test_the_archive_is_named_for_the_version_of_its_binary(self) -> None:
        version = self.shell("./memvet", "--version").stdout.split()[1]
        self.assertRegex(package("*.tar.gz").name, f"^memvet-v{re.escape(version)}-")

    @unittest.skipUnless(sys.platform == "linux", "glibc is Linux's")
    def test_the_wheel_names_the_glibc_that_readelf_finds(self) -> None:
        versions = self.shell("readelf", "--version-info", "memvet").stdout
        newest = max(map(int, re.findall(r"Name: GLIBC_2\.(\d+)", versions)))
        self.assertIn(f"-manylinux_2_{newest}_", wheel().name)

    def test_man_finds_and_renders_the_pages_of_the_wheel(self) -> None:
        self.shell("pip", "install", "--prefix", self.prefix, wheel())
        self.assertIn("memvet-setup(1)", self.shell("man", "memvet").stdout)
        self.assertIn("--git-hook", self.shell("man", "memvet-setup").stdout)

    def test_bash_completes(self) -> None:
        script = """
            source completions/memvet.bash
            COMP_WORDS=(memvet setup --git) COMP_CWORD=2
            _memvet memvet --git setup
            echo "${COMPREPLY[@]}"
        """
        self.assertEqual(self.shell("bash", "-c", script).stdout, "--git-hook\n")

    def test_zsh_loads_its_completions(self) -> None:
        if not self.has("zsh"):
            self.skipTest("zsh is not installed")
        script = """
            fpath=($PWD/completions $fpath)
            autoload compinit && compinit -u -D && autoload +X _memvet && echo $_comps[memvet]
        """
        self.assertEqual(self.shell("zsh", "-c", script).stdout, "_memvet\n")

    def test_fish_completes(self) -> None:
        if not self.has("fish"):
            self.skipTest("fish is not installed")
        script = "source completions/memvet.fish; complete --do-complete 'memvet setup --git'"
        self.assertRegex(self.shell("fish", "-c", script).stdout, "^--git-hook\t")


class Script(Unpacked):
    def build(self, *binaries: bytes, root: Path = ROOT, code: int = 0) -> Ran:
        paths = [self.home / f"binary-{index}" for index in range(len(binaries))]
        for path, binary in zip(paths, binaries, strict=True):
            path.write_bytes(binary)
        script = (sys.executable, root / "packaging/build.py")
        return self.shell(*script, "--manual=.", "--out=out", "--binary", *paths, code=code)

    def built(self, pattern: str) -> list[Path]:
        return sorted(self.project.glob(f"out/{pattern}"))

    def test_macos_and_windows_are_told_by_their_headers(self) -> None:
        self.build(MACHO_ARM64, MACHO_X86_64, PE_X86_64)
        tags = [path.stem.split("-")[-1] for path in self.built("*.whl")]
        self.assertEqual(tags, ["macosx_10_12_x86_64", "macosx_11_0_arm64", "win_amd64"])
        with zipfile.ZipFile(self.built("*-x86_64-pc-windows-msvc.zip")[0]) as archive:
            self.assertIn("memvet.exe", [Path(name).name for name in archive.namelist()])

    def test_a_second_run_replaces_only_the_packages_of_the_first(self) -> None:
        self.build(PE_X86_64)
        (self.project / "out/memvet-notes.txt").touch()
        self.build(MACHO_ARM64)
        self.assertEqual(self.built("*win32*"), [])
        self.assertEqual(len(self.built("memvet-notes.txt")), 1)

    def test_a_binary_that_cannot_be_labelled_is_refused(self) -> None:
        self.assertIn("not a 64-bit", self.build(b"#!/bin/sh\n", code=1).stderr)
        self.assertIn("cut short", self.build(MACHO_ARM64[:20], code=1).stderr)
        self.assertIn("second binary", self.build(PE_X86_64, PE_X86_64, code=1).stderr)

    def test_a_manifest_of_another_version_is_refused(self) -> None:
        root = self.home / "checkout"
        shutil.copytree(ROOT / "packaging", root / "packaging")
        (root / "Cargo.toml").write_text('[package]\nversion = "0.0.0"\n')
        ran = self.build(PE_X86_64, root=root, code=1)
        self.assertRegex(ran.stderr, "plugin.json says .*, but Cargo.toml says 0.0.0")
