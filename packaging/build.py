#!/usr/bin/env python3
"""Builds memvet's wheels, npm packages, archives, Claude Code plugin and Gemini extension.

Publishes nothing. Needs Python 3.11 and Cargo. The same input gives the same bytes.
"""

import argparse
import base64
import calendar
import gzip
import hashlib
import io
import json
import os
import re
import stat
import subprocess
import sys
import tarfile
import tempfile
import tomllib
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from platforms import Platform, detect

PACKAGING = Path(__file__).resolve().parent
ROOT = PACKAGING.parent
TARGET_DIR = ROOT / os.environ.get("CARGO_TARGET_DIR", "target")
CRATE = tomllib.loads((ROOT / "Cargo.toml").read_text("utf-8"))["package"]
VERSION: str = CRATE["version"]
CHECKSUMS = "SHA256SUMS"
# The time of every packed file.
TIMESTAMP = (2000, 1, 1, 0, 0, 0)
# Each host's folder in packaging/, and its manifest.
PLUGINS = {
    "claude-plugin": ".claude-plugin/plugin.json",
    "gemini-extension": "gemini-extension.json",
}
# Where each shell looks under an install prefix. PowerShell has no such place.
COMPLETION_PATHS = {
    "completions/memvet.bash": "share/bash-completion/completions/memvet",
    "completions/_memvet": "share/zsh/site-functions/_memvet",
    "completions/memvet.fish": "share/fish/vendor_completions.d/memvet.fish",
}


class BuildError(Exception):
    """A failure that needs no traceback."""


@dataclass(frozen=True)
class File:
    content: bytes
    mode: int = 0o644


Files = dict[str, File]
Package = tuple[str, bytes]


def read_folder(folder: Path) -> Files:
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): File(path.read_bytes()) for path in paths}


def from_root(*names: str) -> Files:
    return {name: File((ROOT / name).read_bytes()) for name in names}


def under(folder: str, files: Files) -> Files:
    return {f"{folder}/{name}": file for name, file in files.items()}


def zipped(files: Files) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, file in files.items():
            entry = zipfile.ZipInfo(name, TIMESTAMP)
            entry.create_system = 3  # Unix, or the mode is ignored.
            entry.external_attr = (stat.S_IFREG | file.mode) << 16
            archive.writestr(entry, file.content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def tarred(files: Files) -> bytes:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, file in files.items():
            entry = tarfile.TarInfo(name)
            entry.size, entry.mode = len(file.content), file.mode
            entry.mtime = calendar.timegm(TIMESTAMP)
            archive.addfile(entry, io.BytesIO(file.content))
    return gzip.compress(buffer.getvalue(), compresslevel=6, mtime=0)


def release_archive(platform: Platform, binary: File, manual: Files) -> Package:
    name = f"memvet-v{VERSION}-{platform.target}"
    files = under(name, {platform.executable: binary} | from_root("README.md", "LICENSE") | manual)
    if platform.npm_os == "win32":
        return f"{name}.zip", zipped(files)
    return f"{name}.tar.gz", tarred(files)


def python_version(version: str) -> str:
    """Cargo's `1.2.0-rc.1` is `1.2.0rc1` in PEP 440."""
    match = re.fullmatch(r"(\d+\.\d+\.\d+)(?:-(?:(a)lpha|(b)eta|(rc))\.(\d+))?", version)
    if not match:
        raise BuildError(f"no wheel can be version {version}; use -alpha.N, -beta.N or -rc.N")
    return "".join(match.groups(""))


def wheel(platform: Platform, binary: File, manual: Files) -> Package:
    """The binary is a script of the wheel, so installers put it on PATH with no Python between."""
    version = python_version(VERSION)
    name, tag = f"memvet-{version}", f"py3-none-{platform.wheel_tag}"
    shared = {installed: manual[path] for path, installed in COMPLETION_PATHS.items()}
    for path, page in manual.items():
        if path.startswith("man/"):
            shared[path.replace("man/", "share/man/man1/", 1)] = page
    metadata = (
        "Metadata-Version: 2.4\n"
        "Name: memvet\n"
        f"Version: {version}\n"
        f"Summary: {CRATE['description']}\n"
        f"Keywords: {','.join(CRATE['keywords'])}\n"
        f"License-Expression: {CRATE['license']}\n"
        "License-File: LICENSE\n"
        "Description-Content-Type: text/markdown\n"
        f"\n{(ROOT / 'README.md').read_text('utf-8')}"
    )
    layout = f"Wheel-Version: 1.0\nGenerator: memvet\nRoot-Is-Purelib: false\nTag: {tag}\n"
    files = {
        f"{name}.data/scripts/{platform.executable}": binary,
        **under(f"{name}.data/data", shared),
        **under(f"{name}.dist-info/licenses", from_root("LICENSE")),
        f"{name}.dist-info/METADATA": File(metadata.encode()),
        f"{name}.dist-info/WHEEL": File(layout.encode()),
    }
    record = ""
    for path, file in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(file.content).digest())
        record += f"{path},sha256={digest.decode().rstrip('=')},{len(file.content)}\n"
    record_path = f"{name}.dist-info/RECORD"
    files[record_path] = File(f"{record}{record_path},,\n".encode())
    return f"{name}-{tag}.whl", zipped(files)


def npm_package(name: str, fields: dict[str, object], files: Files) -> Package:
    manifest = {"name": name, "version": VERSION, "license": CRATE["license"]} | fields
    manifest_file = File(f"{json.dumps(manifest, indent=2)}\n".encode())
    files = {"package.json": manifest_file} | from_root("LICENSE") | files
    # The name that `npm pack` would give it.
    stem = name.removeprefix("@").replace("/", "-")
    return f"{stem}-{VERSION}.tgz", tarred(under("package", files))


def npm_name(platform: Platform) -> str:
    return f"@memvet/{platform.npm_os}-{platform.npm_cpu}"


def npm_binary(platform: Platform, binary: File) -> Package:
    fields: dict[str, object] = {
        "description": f"The memvet binary for {platform.target}",
        "os": [platform.npm_os],
        "cpu": [platform.npm_cpu],
        # Yarn would otherwise keep it in a zip file, where it cannot be run.
        "preferUnplugged": True,
    }
    if platform.npm_os == "linux":
        fields["libc"] = ["glibc"]
    return npm_package(npm_name(platform), fields, {platform.executable: binary})


def npm_launcher(platforms: list[Platform]) -> Package:
    fields = {
        "description": CRATE["description"],
        "keywords": CRATE["keywords"],
        "type": "module",
        "bin": {"memvet": "memvet.js"},
        "engines": {"node": ">=20"},
        "optionalDependencies": dict.fromkeys(sorted(map(npm_name, platforms)), VERSION),
    }
    launcher = File((PACKAGING / "npm/memvet.js").read_bytes(), 0o755)
    return npm_package("memvet", fields, {"memvet.js": launcher} | from_root("README.md"))


def plugins() -> Iterator[Package]:
    for folder, manifest in PLUGINS.items():
        files = read_folder(PACKAGING / folder)
        stated = json.loads(files[manifest].content)["version"]
        if stated != VERSION:
            raise BuildError(
                f"packaging/{folder}/{manifest} says {stated}, but Cargo.toml says {VERSION}"
            )
        yield f"memvet-v{VERSION}-{folder}.zip", zipped(files | from_root("LICENSE"))


def cargo(*arguments: str, **environment: str) -> str:
    command = ["cargo", *arguments]
    ran = subprocess.run(
        command, cwd=ROOT, env=os.environ | environment, stdout=subprocess.PIPE, check=False
    )
    output = ran.stdout.decode()
    if ran.returncode != 0:
        raise BuildError(f"`{' '.join(command)}` failed\n{output[-2000:]}")
    return output


def compile_binary(target: str | None) -> Path:
    options = ["--locked", "--profile=dist", "--message-format=json-render-diagnostics"]
    output = cargo("build", *options, *([f"--target={target}"] if target else []))
    messages = map(json.loads, output.splitlines())
    return next(Path(message["executable"]) for message in messages if message.get("executable"))


def generate_manual() -> Files:
    """Runs manual.rs."""
    with tempfile.TemporaryDirectory() as folder:
        cargo("test", "--locked", "--quiet", "--bin=memvet", "cli::manual", MANUAL_DIR=folder)
        return read_folder(Path(folder))


def read_manual(folder: Path | None) -> Files:
    if folder:
        manual = under("completions", read_folder(folder / "completions"))
        manual |= under("man", read_folder(folder / "man"))
    else:
        manual = generate_manual()
    if missing := sorted({"man/memvet.1", *COMPLETION_PATHS} - manual.keys()):
        raise BuildError(f"the manual lacks {', '.join(missing)}")
    return manual


def read_binaries(paths: list[Path], target: str | None) -> dict[Platform, File]:
    binaries: dict[Platform, File] = {}
    for path in paths:
        content = path.read_bytes()
        try:
            platform = detect(content)
        except ValueError as error:
            raise BuildError(f"cannot pack {path}: {error}") from error
        if target not in (None, platform.target):
            raise BuildError(f"{path} is for {platform.target}, not {target}")
        if any(other.target == platform.target for other in binaries):
            raise BuildError(f"{path} is a second binary for {platform.target}")
        binaries[platform] = File(content, 0o755)
    return binaries


def write(packages: list[Package], out: Path) -> None:
    """Replaces the packages of an earlier run, and leaves any other file in `out` alone."""
    out.mkdir(parents=True, exist_ok=True)
    checksums = out / CHECKSUMS
    earlier = checksums.read_text("utf-8").split() if checksums.exists() else []
    for path in out.glob("memvet-*"):
        if path.name in earlier:
            path.unlink()
    lines = ""
    for name, content in sorted(packages):
        (out / name).write_bytes(content)
        lines += f"{hashlib.sha256(content).hexdigest()}  {name}\n"
        print(out / name)
    checksums.write_bytes(lines.encode())
    print(checksums)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--binary",
        type=Path,
        nargs="+",
        action="extend",
        metavar="FILE",
        help="pack these binaries, one for each platform, instead of building the dist profile",
    )
    parser.add_argument(
        "--target", metavar="TRIPLE", help="the Rust target to build, or that --binary must be for"
    )
    parser.add_argument(
        "--manual",
        type=Path,
        metavar="DIR",
        help="take completions/ and man/ from here, such as an unpacked archive, not from Cargo",
    )
    parser.add_argument(
        "--out",
        type=Path,
        default=TARGET_DIR / "packages",
        metavar="DIR",
        help="where to write; by default target/packages",
    )
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    packages = list(plugins())
    paths = arguments.binary or [compile_binary(arguments.target)]
    binaries = read_binaries(paths, arguments.target)
    manual = read_manual(arguments.manual)
    packages.append(npm_launcher(list(binaries)))
    for platform, binary in binaries.items():
        packages += [
            release_archive(platform, binary, manual),
            wheel(platform, binary, manual),
            npm_binary(platform, binary),
        ]
    write(packages, arguments.out)


if __name__ == "__main__":
    try:
        main()
    except (BuildError, OSError) as failure:
        sys.exit(f"error: {failure}")
