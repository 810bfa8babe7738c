"""Drives `memvet mcp` with the official MCP client, in both of its modes.

usage: session.py BINARY
"""

import asyncio
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, Literal

from mcp import Client, StdioServerParameters
from mcp.types import TextContent

Mode = Literal["auto", "legacy"]
REVISIONS: dict[Mode, str] = {"auto": "2026-07-28", "legacy": "2025-11-25"}


async def call(client: Client, tool: str, **arguments: Any) -> Any:
    result = await client.call_tool(tool, arguments)
    text = result.content[0]
    assert isinstance(text, TextContent)
    said = json.loads(text.text)
    assert result.is_error == ("error" in said), result
    assert result.is_error or result.structured_content == said, result
    return said


async def session(binary: str, mode: Mode, top: Path) -> None:
    vault = top / "vault"
    vault.mkdir()
    (vault / "MEMORY.md").write_text("- 2026-03-06: The shed is green.\n")
    (vault / "Plan.md").write_text("Sow in May.\n")
    env = {"PATH": os.environ["PATH"], "HOME": str(top)}
    init = [binary, "init", str(vault), "--yes"]
    await asyncio.to_thread(subprocess.run, init, env=env, check=True, capture_output=True)
    server = StdioServerParameters(command=binary, args=["mcp", "-C", str(vault)], env=env)

    async with Client(server, mode=mode) as client:
        assert client.protocol_version == REVISIONS[mode], client.protocol_version
        assert len((await client.list_tools()).tools) == 21

        kept = await call(client, "memory_remember", content="Budget: $90", reason="Quote.")
        recalled = await call(client, "memory_recall", query="budget")
        assert [hit["id"] for hit in recalled["memories"]] == [kept["id"]]

        note = await call(client, "vault_read", path="Plan.md")
        proposed = await call(
            client,
            "vault_propose_replace",
            path="Plan.md",
            expected_hash=note["hash"],
            replacements=[{"old_text": "May", "new_text": "June"}],
            reason="A late frost.",
        )
        assert proposed["queued"]
        assert (vault / "Plan.md").read_text() == note["content"]

        refused = await call(client, "vault_read", path="../outside.md")
        assert refused["error"]["code"] == "FORBIDDEN_ZONE"


def main() -> None:
    if len(sys.argv) != 2:
        raise SystemExit(__doc__)
    for mode in REVISIONS:
        with tempfile.TemporaryDirectory() as top:
            asyncio.run(session(str(Path(sys.argv[1]).resolve()), mode, Path(top)))
        print(f"official MCP client, mode {mode}: ok")


if __name__ == "__main__":
    main()
