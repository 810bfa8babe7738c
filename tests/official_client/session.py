"""Drives memvet with the official Python MCP client, in both eras of the protocol.

usage: session.py BINARY
"""

import asyncio
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

import httpx2
from mcp.client.streamable_http import streamable_http_client
from mcp.types import ElicitResult, TextContent, TextResourceContents

from mcp import Client, StdioServerParameters

Mode = Literal["auto", "legacy"]
REVISIONS: dict[Mode, str] = {"auto": "2026-07-28", "legacy": "2025-11-25"}
TOKEN = "made-up-for-a-test-of-the-client"
TEAM = """
roles: {writer: {read: ["**"], write: ["**"]}}
tokens: [{env: BOT_TOKEN, user: bot, role: writer}]
"""


class Vault:
    def __init__(self, binary: str, top: Path) -> None:
        self.binary = binary
        self.root = top / "vault"
        self.plan = self.root / "Plan.md"
        self.env = {"PATH": os.environ["PATH"], "HOME": str(top), "USER": "owner"}
        self.root.mkdir()
        (self.root / "MEMORY.md").write_text("- 2026-03-06: The shed is green.\n")
        self.plan.write_text("Sow in May.\n")
        (self.root / ".ledger").mkdir()
        (self.root / ".ledger/memvet.yaml").write_text(TEAM)
        self.as_person("init", ".")

    def as_person(self, *arguments: str) -> Any:
        command = [self.binary, *arguments, "--yes", "--json"]
        return json.loads(subprocess.check_output(command, cwd=self.root, env=self.env))["data"]

    def stdio(self, *flags: str) -> StdioServerParameters:
        arguments = ["mcp", "-C", str(self.root), *flags]
        return StdioServerParameters(command=self.binary, args=arguments, env=self.env)

    @contextmanager
    def served(self) -> Iterator[str]:
        with subprocess.Popen(
            [self.binary, "serve", "--json"],
            cwd=self.root,
            env={**self.env, "BOT_TOKEN": TOKEN},
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        ) as server:
            try:
                assert server.stdout
                port = json.loads(server.stdout.readline())["data"]["port"]
                yield f"http://127.0.0.1:{port}/mcp"
            finally:
                server.terminate()


async def call(client: Client, tool: str, **arguments: Any) -> Any:
    result = await client.call_tool(tool, arguments)
    text = result.content[0]
    assert isinstance(text, TextContent)
    said = json.loads(text.text)
    assert result.is_error == ("error" in said), result
    assert result.is_error or result.structured_content == said, result
    return said


async def propose_june(client: Client) -> Any:
    note = await call(client, "vault_read", path="Plan.md")
    return await call(
        client,
        "vault_propose_replace",
        path="Plan.md",
        expected_hash=note["hash"],
        replacements=[{"old_text": "May", "new_text": "June"}],
        reason="A late frost.",
    )


async def loop(client: Client, vault: Vault, mode: Mode, actor: str) -> None:
    assert client.protocol_version == REVISIONS[mode], client.protocol_version
    assert len((await client.list_tools()).tools) == 21

    kept = await call(client, "memory_remember", content="Budget: $90", reason="Quote.")
    recalled = await call(client, "memory_recall", query="budget")
    assert [hit["id"] for hit in recalled["memories"]] == [kept["id"]]

    proposed = await propose_june(client)
    assert proposed["queued"] and "May" in vault.plan.read_text()
    vault.as_person("approve", proposed["approvalId"])
    assert vault.as_person("why", "Plan.md:1")["actor"] == actor

    note = (await client.read_resource("memvet://note/Plan.md")).contents[0]
    assert isinstance(note, TextResourceContents) and note.text == "Sow in June.\n"
    assert len((await client.list_resources()).resources) == 4
    assert len((await client.list_resource_templates()).resource_templates) == 1
    assert len((await client.list_prompts()).prompts) == 2
    assert "1 memory" in str((await client.get_prompt("brief")).messages[0].content)

    refused = await call(client, "vault_read", path="../outside.md")
    assert refused["error"]["code"] == "FORBIDDEN_ZONE"


async def over_stdio(vault: Vault, mode: Mode) -> None:
    async with Client(vault.stdio(), mode=mode) as client:
        await loop(client, vault, mode, "mcp")


async def over_http(vault: Vault, mode: Mode) -> None:
    headers = {"Authorization": f"Bearer {TOKEN}"}
    with vault.served() as url:
        async with (
            httpx2.AsyncClient(headers=headers, trust_env=False) as http,
            Client(streamable_http_client(url, http_client=http), mode=mode) as client,
        ):
            await loop(client, vault, mode, "bot")


async def confirming(vault: Vault, mode: Mode) -> None:
    yes = ElicitResult(action="accept", content={"confirm": True})
    answers = [
        (None, "unavailable"),
        (ElicitResult(action="decline"), "declined"),
        (ElicitResult(action="accept", content={"confirm": False}), "declined"),
        (yes, "approved"),
    ]
    for answer, confirmation in answers:

        async def form(context: Any, params: Any, answer: Any = answer) -> Any:
            assert "+Sow in June." in params.message
            return answer

        callback = form if answer else None
        server = vault.stdio("--confirm")
        async with Client(server, mode=mode, elicitation_callback=callback) as client:
            result = await propose_june(client)
        assert result["confirmation"] == confirmation, result
        assert ("June" in vault.plan.read_text()) == (answer is yes)
        assert vault.as_person("status")["pending"] == (0 if answer is yes else 1)
    assert vault.as_person("why", "Plan.md:1")["approvedVia"] == "mcp-form"


def main() -> None:
    if len(sys.argv) != 2:
        raise SystemExit(__doc__)
    for mode in REVISIONS:
        for session in (over_stdio, over_http, confirming):
            with tempfile.TemporaryDirectory() as top:
                vault = Vault(str(Path(sys.argv[1]).resolve()), Path(top))
                asyncio.run(session(vault, mode))
            print(f"official Python client, mode {mode}, {session.__name__}: ok")


if __name__ == "__main__":
    main()
