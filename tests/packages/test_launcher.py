"""The npm launcher, with a shell script in place of the binary."""

import signal
import subprocess
from pathlib import Path

from user import User, npm_binary, npm_launcher


class Launcher(User):
    def install(self, script: str) -> Path:
        self.npm_install(npm_launcher(), npm_binary())
        (binary,) = self.prefix.glob("lib/node_modules/@memvet/*/memvet")
        binary.write_text(f"#!/bin/sh\n{script}\n")
        return binary

    def test_arguments_streams_and_exit_code_pass_through(self) -> None:
        self.install('cat; printf "[%s]" "$@" >&2; exit 2')
        ran = self.shell("memvet", "two words", "", "$HOME", "--version", stdin="für\n", code=2)
        self.assertEqual((ran.stdout, ran.stderr), ("für\n", "[two words][][$HOME][--version]"))

    def test_it_dies_of_the_signal_that_killed_the_binary(self) -> None:
        self.install('kill -s "$1" $$')
        self.shell("memvet", "TERM", code=-signal.SIGTERM)
        self.shell("memvet", "KILL", code=-signal.SIGKILL)
        self.shell("memvet", "PIPE", code=128 + signal.SIGPIPE)  # Node ignores this one.

    def test_a_signal_reaches_the_binary(self) -> None:
        self.install(
            "trap 'exit 7' HUP INT TERM; echo ready; for _ in $(seq 99); do sleep .1; done"
        )
        for sent in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM):
            with subprocess.Popen(["memvet"], env=self.env, stdout=subprocess.PIPE) as launcher:
                assert launcher.stdout
                launcher.stdout.readline()
                launcher.send_signal(sent)
                self.assertEqual(launcher.wait(), 7, sent)

    def test_a_binary_that_cannot_start_is_named(self) -> None:
        binary = self.install("")
        binary.chmod(0o644)
        self.assertIn(f"cannot run {binary}", self.shell("memvet", code=3).stderr)

    def test_a_missing_package_and_an_unsupported_platform_are_told_apart(self) -> None:
        self.npm_install(npm_launcher())
        self.assertRegex(self.shell("memvet", code=3).stderr, r"help: install @memvet/\w+-\w+@")
        pretend = "data:text/javascript,Object.defineProperty(process,'arch',{value:'riscv64'})"
        ran = self.shell("node", "--import", pretend, self.prefix / "bin/memvet", code=3)
        self.assertRegex(ran.stderr, r"no binary for \w+-riscv64, only for \w+-\w+")
