"""Reads from an executable's headers where it runs, so that no package can be mislabelled."""

import re
import struct
from dataclasses import dataclass


@dataclass(frozen=True)
class Platform:
    target: str
    """Rust's target triple."""
    wheel_tag: str
    npm_os: str
    npm_cpu: str

    @property
    def executable(self) -> str:
        return "memvet.exe" if self.npm_os == "win32" else "memvet"


def detect(binary: bytes) -> Platform:
    """Raises ValueError for anything but a 64-bit x86 or Arm executable that can be packed."""
    try:
        if binary.startswith(b"\x7fELF\x02\x01"):
            return linux(binary)
        if binary.startswith(b"\xcf\xfa\xed\xfe"):
            return macos(binary)
        if binary.startswith(b"MZ"):
            return windows(binary)
    except struct.error as error:
        raise ValueError("its headers are cut short") from error
    raise ValueError("it is not a 64-bit ELF, Mach-O or PE executable")


def processor(machine: int, *, x86_64: int, aarch64: int) -> tuple[str, str]:
    """Rust's name for the processor, and npm's."""
    if machine == x86_64:
        return "x86_64", "x64"
    if machine == aarch64:
        return "aarch64", "arm64"
    raise ValueError(f"its processor ({machine:#x}) is neither x86-64 nor Arm64")


def linux(elf: bytes) -> Platform:
    (machine,) = struct.unpack_from("<H", elf, 18)
    arch, cpu = processor(machine, x86_64=62, aarch64=183)
    needed = [int(minor) for minor in re.findall(rb"GLIBC_2\.(\d+)", version_names(elf))]
    if not needed:
        raise ValueError("it is not linked against glibc")
    # 2.17 is the oldest glibc that Rust supports.
    tag = f"manylinux_2_{max(17, *needed)}_{arch}"
    return Platform(f"{arch}-unknown-linux-gnu", tag, "linux", cpu)


def version_names(elf: bytes) -> bytes:
    """The string table that names the symbol versions which the loader must find."""
    sht_gnu_verneed = 0x6FFFFFFE
    table, entry_size, count = struct.unpack_from("<Q10xHH", elf, 40)

    def section(index: int) -> tuple[int, ...]:
        return struct.unpack_from("<4xI16xQQI", elf, table + index * entry_size)

    for kind, _, _, link in map(section, range(count)):
        if kind == sht_gnu_verneed:
            _, start, size, _ = section(link)
            return elf[start : start + size]
    return b""


def macos(macho: bytes) -> Platform:
    machine, count = struct.unpack_from("<I8xI", macho, 4)
    arch, cpu = processor(machine, x86_64=0x01000007, aarch64=0x0100000C)
    # Where LC_VERSION_MIN_MACOSX and LC_BUILD_VERSION keep the oldest macOS.
    version_offsets = {0x24: 8, 0x32: 12}
    start = 32
    for _ in range(count):
        command, size = struct.unpack_from("<II", macho, start)
        if command in version_offsets:
            minor, major = struct.unpack_from("<xBH", macho, start + version_offsets[command])
            # From macOS 11 on, installers match whole releases only.
            if major >= 11 and minor > 0:
                major, minor = major + 1, 0
            tag = f"macosx_{major}_{minor}_{'arm64' if cpu == 'arm64' else arch}"
            return Platform(f"{arch}-apple-darwin", tag, "darwin", cpu)
        start += size
    raise ValueError("it does not say which macOS it needs")


def windows(pe: bytes) -> Platform:
    (header,) = struct.unpack_from("<I", pe, 0x3C)
    (machine,) = struct.unpack_from("<H", pe, header + 4)
    arch, cpu = processor(machine, x86_64=0x8664, aarch64=0xAA64)
    tag = "win_arm64" if cpu == "arm64" else "win_amd64"
    return Platform(f"{arch}-pc-windows-msvc", tag, "win32", cpu)
