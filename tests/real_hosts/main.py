"""Puts real agent hosts through the scenarios. `.ci/hosts` installs them and starts this."""

import argparse
import re
import shutil
import socket
import sys
import tempfile
from pathlib import Path

from claims import Report, table
from hosts import HOSTS, Host
from scenarios import SCENARIOS, Story
from scratch import Install, PreparationError, Scratch

# Not `/tmp`, which Codex's sandbox leaves writable and Gemini's hides. A real home is neither.
SCRATCH_PARENT = "/var/tmp"


def examine(host: Host, install: Install, top: Path) -> Report:
    printed = Scratch(top / "version", install).must(install.hosts / host.name, "--version")
    version = re.search(r"\d+\.\d+\.\d+", printed)
    report = Report(host.name, version[0] if version else printed.strip(), host.cannot)
    for scenario in SCENARIOS:
        print(f"{host.name}: {scenario.__name__}", flush=True)
        try:
            scenario(Story(host, Scratch(top / scenario.__name__, install), report))
        except PreparationError as error:
            print(f"FAILED to prepare: {error}")
    return report


def main() -> int:
    parser = argparse.ArgumentParser(prog=".ci/hosts", description=__doc__)
    parser.add_argument("--memvet", type=Path, required=True, help="the binary to test")
    parser.add_argument("--install", type=Path, required=True, help="npm's prefix for the hosts")
    parser.add_argument("hosts", nargs="*", metavar="HOST", help=", ".join(HOSTS))
    arguments = parser.parse_args()
    if unknown := set(arguments.hosts) - set(HOSTS):
        parser.error(f"unknown host {min(unknown)}; choose from {', '.join(HOSTS)}")
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        parser.error("the network must have only loopback")

    install = Install(arguments.memvet.resolve(), arguments.install.resolve() / "node_modules/.bin")
    top = Path(tempfile.mkdtemp(prefix="real-hosts-", dir=SCRATCH_PARENT))
    names = dict.fromkeys(arguments.hosts or HOSTS)
    reports = [examine(HOSTS[name], install, top / name) for name in names]
    print(f"\n{table(reports)}")
    if all(report.passed for report in reports):
        shutil.rmtree(top)
        return 0
    print(f"\nEach run's home, model requests and output are kept in {top}")
    return 1


if __name__ == "__main__":
    sys.exit(main())
