// The page when things change, fail or are narrow, and as an export.

import assert from "node:assert/strict";
import { join } from "node:path";
import test from "node:test";
import { pathToFileURL } from "node:url";
import { button, JUNE, row, Sandbox, see, visit } from "./sandbox.mjs";

const VIEWS = ["Review", "Activity", "Memory", "Conflicts", "Health"];

test("it follows changes made elsewhere, and keeps what is being typed", async (t) => {
  const vault = new Sandbox(t);
  const page = await vault.view("Review");
  await see(page, "Nothing waits for you");
  vault.agent(JUNE);
  await button(page, "Reject…").click();
  await page.keyboard.type("Half a thou");
  vault.agent(["propose", "create", "Beans.md", "Beans.\n", "--reason", "Room."]);
  await see(page, "2 proposals from 1 session");
  assert.equal(await page.getByLabel("Why not?").inputValue(), "Half a thou");
  assert.equal(await page.title(), "(2) garden · memvet");
});

test("it says what to do without a token, and goes on after the server was killed", async (t) => {
  const vault = new Sandbox(t);
  const page = await vault.view("Memory");
  const { origin, port } = new URL(vault.url);
  await see(await vault.open(origin), /This page is locked.*memvet serve --open/);
  await vault.stop("SIGKILL");
  await see(page, /does not answer.*memvet serve/);
  vault.agent(["add", "The pump is solar."]);
  await vault.serve("--port", port);
  await see(page, "The pump is solar.");
  await page.reload();
  await see(page, "The pump is solar.");
  assert.equal(await page.getByRole("alert").innerText(), "");
});

test("it names broken settings, and a vault that takes no proposals yet", async (t) => {
  const vault = new Sandbox(t, {}, { init: false });
  const page = await vault.view("Review");
  await see(page, "memvet init");
  for (const name of VIEWS) await visit(page, name);
  assert.equal(await page.locator(".notice.bad").count(), 0);
  vault.write(".ledger/memvet.yaml", "profile: [");
  await see(page.getByRole("alert"), "memvet.yaml");
});

test("every view fits a side pane, in light and dark", async (t) => {
  const long = `${"Folder/".repeat(8)}${"n".repeat(90)}.md`;
  const vault = new Sandbox(t);
  vault.agent(["propose", "create", long, `${"w".repeat(400)}\n`, "--reason", "r".repeat(200)], {
    MEMVET_SESSION: "s".repeat(100),
  });
  for (const day of ["2027-03-15", "2027-04-01"])
    vault.agent(["remember", `Deadline: ${day}`, "--entity", "pond"]);
  const backgrounds = new Set();
  for (const colorScheme of ["light", "dark"]) {
    const page = await vault.view("Review", { colorScheme, viewport: { width: 300, height: 700 } });
    for (const name of VIEWS) {
      await visit(page, name);
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 300, name);
    }
    backgrounds.add(await page.evaluate(() => getComputedStyle(document.body).backgroundColor));
  }
  assert.equal(backgrounds.size, 2);
});

test("an export opens from disk, with every view and search, and nothing to press", async (t) => {
  const vault = new Sandbox(t, { "Index.md": "Start at the [[Plan]].\n" });
  vault.agent(JUNE);
  for (const day of ["2027-03-15", "2027-04-01"])
    vault.agent(["remember", `Deadline: ${day}`, "--entity", "pond"]);
  const { index } = vault.memvet(["serve", "--export", join(vault.top, "site")]);
  const page = await vault.open(pathToFileURL(index).href);
  for (const [name, text] of [
    ["Review", "Frost."],
    ["Activity", "Deadline: 2027-04-01"],
    ["Conflicts", "Deadline: 2027-03-15"],
    ["Health", "The main file takes"],
    ["Memory", "Herons"],
  ]) {
    await visit(page, name);
    await see(page, text);
    assert.equal(await page.locator("main button, .notice.bad").count(), 0, name);
  }
  await page.getByRole("searchbox").fill("LINER buy");
  await see(page, "Nothing matches");
  await page.getByRole("link", { name: "All notes" }).click();
  await row(page, "Buy the liner").getByRole("link", { name: "Plan.md" }).click();
  await see(page.getByRole("region", { name: "Linked from" }), "Index.md");
});
