// The official TypeScript MCP client in both eras of the protocol, and the generated client.
// `MEMVET` names the binary; `.ci/run test_official_client` sets it.

import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

// Unlike `import`, `require` looks in NODE_PATH.
const require = createRequire(import.meta.url);
const { Client, StreamableHTTPClientTransport } = require("@modelcontextprotocol/client");
const { StdioClientTransport } = require("@modelcontextprotocol/client/stdio");

const { MEMVET, NODE_PATH, PATH } = process.env;
const TOKEN = "made-up-for-a-test-of-the-client";
const ERAS = { "2026-07-28": { versionNegotiation: { mode: "auto" } }, "2025-11-25": {} };

function sandbox(test) {
  const top = mkdtempSync(join(tmpdir(), "memvet-client-"));
  const [cwd, env, cleanups] = [join(top, "vault"), { PATH, HOME: top, USER: "owner" }, []];
  test.after(async () => {
    for (const cleanup of cleanups.reverse()) await cleanup();
    rmSync(top, { recursive: true });
  });
  mkdirSync(join(cwd, ".ledger"), { recursive: true });
  writeFileSync(join(cwd, "MEMORY.md"), "- 2026-03-06: The shed is green.\n");
  writeFileSync(join(cwd, "Plan.md"), "Sow in May.\n");
  writeFileSync(join(cwd, ".ledger/memvet.yaml"), "tokens: [{env: BOT_TOKEN, user: bot}]\n");
  const run = (...words) => execFileSync(MEMVET, words, { cwd, env, encoding: "utf8" });
  run("init", ".", "--yes");
  return {
    top,
    run,
    asPerson: (...words) => JSON.parse(run(...words, "--yes", "--json")).data,
    plan: () => readFileSync(join(cwd, "Plan.md"), "utf8"),
    stdio: (...flags) =>
      new StdioClientTransport({ command: MEMVET, args: ["mcp", ...flags], cwd, env }),
    async serve() {
      const stdio = ["ignore", "pipe", "ignore"];
      const server = spawn(MEMVET, ["serve", "--json"], {
        cwd,
        env: { ...env, BOT_TOKEN: TOKEN },
        stdio,
      });
      cleanups.push(() => server.kill() && once(server, "exit"));
      const [line] = await once(server.stdout, "data");
      return `http://127.0.0.1:${JSON.parse(line).data.port}`;
    },
    async connect(transport, options, form) {
      const capabilities = form ? { elicitation: { form: {} } } : {};
      const client = new Client({ name: "test", version: "1" }, { ...options, capabilities });
      if (form) client.setRequestHandler("elicitation/create", form);
      await client.connect(transport);
      cleanups.push(() => client.close());
      return client;
    },
  };
}

const call = async (client, name, input) =>
  JSON.parse((await client.callTool({ name, arguments: input })).content[0].text);

async function proposeJune(client) {
  const { hash } = await call(client, "vault_read", { path: "Plan.md" });
  const replacements = [{ old_text: "May", new_text: "June" }];
  return call(client, "vault_propose_replace", {
    path: "Plan.md",
    expected_hash: hash,
    replacements,
    reason: "A late frost.",
  });
}

for (const [revision, options] of Object.entries(ERAS)) {
  test(`the loop runs over HTTP in ${revision}`, async (t) => {
    const vault = sandbox(t);
    const url = new URL("/mcp", await vault.serve());
    const connect = (token) => {
      const requestInit = { headers: { Authorization: `Bearer ${token}` } };
      return vault.connect(new StreamableHTTPClientTransport(url, { requestInit }), options);
    };
    await assert.rejects(connect("wrong"));
    const client = await connect(TOKEN);
    assert.equal(client.getNegotiatedProtocolVersion(), revision);
    assert.equal((await client.listTools()).tools.length, 21);

    const kept = await call(client, "memory_remember", {
      content: "Budget: $90",
      reason: "Quote.",
    });
    assert.equal(
      (await call(client, "memory_recall", { query: "budget" })).memories[0].id,
      kept.id,
    );
    vault.asPerson("approve", (await proposeJune(client)).approvalId);
    assert.equal(vault.asPerson("why", "Plan.md:1").actor, "bot");

    const { contents } = await client.readResource({ uri: "memvet://note/Plan.md" });
    assert.equal(contents[0].text, "Sow in June.\n");
    assert.equal((await client.listResources()).resources.length, 4);
    assert.match((await client.getPrompt({ name: "handoff" })).messages[0].content.text, /Budget/);
  });

  test(`only a yes in the form approves in ${revision}`, async (t) => {
    const vault = sandbox(t);
    for (const [answer, confirmation] of [
      [undefined, "unavailable"],
      [{ action: "decline" }, "declined"],
      [{ action: "accept", content: { confirm: true } }, "approved"],
    ]) {
      const form = async ({ params }) => {
        assert.match(params.message, /^\+Sow in June\.$/m);
        return answer;
      };
      const client = await vault.connect(vault.stdio("--confirm"), options, answer && form);
      assert.equal(client.getNegotiatedProtocolVersion(), revision);
      assert.equal((await proposeJune(client)).confirmation, confirmation);
      assert.equal(vault.plan().includes("June"), confirmation === "approved");
      assert.equal(vault.asPerson("status").pending, confirmation === "approved" ? 0 : 1);
    }
    assert.equal(vault.asPerson("why", "Plan.md:1").approvedVia, "mcp-form");
  });
}

const PROGRAM = `import { createClient } from "./memvet.mjs";

export async function main(url: string, token: string) {
  const client = createClient({ url, token, session: "typed" });
  await client.run("remember", { text: "Budget: 90", tag: ["shed"] });
  const { envelope } = await client.run("recall", { query: "budget" });
  const found: string = envelope.ok ? envelope.data.memories[0].content : envelope.error.code;
  const refused = await client.run("propose delete", { path: "Absent.md", reason: "Old." });
  return [found, refused.status, refused.exitCode, (await client.run("check")).exitCode];
}
`;

test("the generated client type-checks and runs, and a mistake does not", async (t) => {
  const vault = sandbox(t);
  writeFileSync(join(vault.top, "memvet.mts"), vault.run("contract", "--typescript"));
  const compile = (program) => {
    writeFileSync(join(vault.top, "main.mts"), program);
    const flags = ["--strict", "--target", "es2023", "--module", "nodenext", "main.mts"];
    return spawnSync(join(NODE_PATH, ".bin/tsc"), flags, { cwd: vault.top, encoding: "utf8" });
  };
  for (const [right, wrong] of [
    ['"recall"', '"recal"'],
    ["query:", "qurey:"],
    [".memories", ".memory"],
    ['"check"', '"setup"'],
    ['"check"', '"add"'],
  ]) {
    assert.match(compile(PROGRAM.replace(right, wrong)).stdout, /^main\.mts.* error TS/, wrong);
  }
  const compiled = compile(PROGRAM);
  assert.deepEqual([compiled.status, compiled.stdout], [0, ""]);
  const { main } = await import(pathToFileURL(join(vault.top, "main.mjs")));
  assert.deepEqual(await main(await vault.serve(), TOKEN), ["Budget: 90", 404, 1, 0]);
  assert.equal(vault.asPerson("log", "--session", "typed").transactions.length, 1);
});
