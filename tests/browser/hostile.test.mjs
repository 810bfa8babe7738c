// Script, HTML and control characters stay text: in the page, and in both kinds of export.

import assert from "node:assert/strict";
import { join } from "node:path";
import test from "node:test";
import { pathToFileURL } from "node:url";
import { button, MEMORY, Sandbox, see, visit } from "./sandbox.mjs";

const TAG = "<img src=x onerror=alert(1)>";
const TEXT = `${TAG}</script><script>alert(2)</script> \u001b[31m \u202edessap`;
const SPELLED = `${TAG}</script><script>alert(2)</script> \\u{1b}[31m \\u{202e}dessap`;
const NAME = `${TAG}.md`;
const NOTE = `---
title: "${TAG}"
---
# ${TAG}

${TEXT}

<iframe src="https://notes.example/"></iframe><style>body{display:none}</style>

[one](javascript:alert(3)) [two](JaVaScRiPt:alert(4)) [three](data:text/html,x) <vbscript:x> [four](//notes.example)
![pixel](https://notes.example/pixel.png) [site](https://notes.example/) [[MEMORY]]
`;

function hostileVault(t) {
  const files = {
    "MEMORY.md": `${MEMORY}- 2026-03-09: Moles say ${TEXT} in [[Gone ${TAG}]]\n`,
    [NAME]: NOTE,
  };
  const vault = new Sandbox(t, files, { name: TAG });
  const env = { MEMVET_AGENT: `a${TAG}`, MEMVET_SESSION: `s${TAG}` };
  const remember = (text) =>
    vault.agent(["remember", text, "--entity", TAG, "--tag", "public", "--reason", TEXT], env);
  const { id } = remember(`Voles say ${TEXT}`);
  for (const status of ["working", "canonical"]) vault.agent(["promote", id, status], env);
  vault.memvet(["approve", "--all", "--yes"]);
  vault.agent(["conflicts", "log", id, "MEMORY.md:8", "--reason", TEXT], env);
  vault.agent(["propose", "create", "New.md", `${TEXT}\n`, "--reason", TEXT], env);
  return vault;
}

async function assertInert(page) {
  await see(page.locator("main"), TAG);
  assert.equal(
    await page.locator("body :is(img:not([src='icon.svg']), script, iframe, style)").count(),
    0,
  );
  const text = await page.locator("body").textContent();
  assert.ok(!text.includes("\u001b") && !text.includes("\u202e"));
}

async function tour(page) {
  for (const name of ["Review", "Activity", "Conflicts", "Health", "Memory"]) {
    await visit(page, name);
    await assertInert(page);
  }
  await see(page, `Voles say ${SPELLED}`);
  await page.evaluate((path) => {
    location.hash = `#/note?${new URLSearchParams({ path })}`;
  }, NAME);
  await page.locator(".graph").waitFor();
  await assertInert(page);
  await see(page, SPELLED);
  const targets = await page
    .locator(".markdown [href]")
    .evaluateAll((all) => all.map((it) => it.getAttribute("href")));
  assert.deepEqual(targets, [
    "https://notes.example/pixel.png",
    "https://notes.example/",
    "#/note?path=MEMORY.md",
  ]);
}

test("in the page", async (t) => {
  const page = await hostileVault(t).view("Review");
  await tour(page);
  await visit(page, "Review");
  await button(page, "Edit…").click();
  await see(page.getByRole("dialog"), "characters that cannot be seen");
});

test("in an export", async (t) => {
  const vault = hostileVault(t);
  const { index } = vault.memvet(["serve", "--export", join(vault.top, "site")]);
  await tour(await vault.open(pathToFileURL(index).href));
});

test("in a public export, which can be searched", async (t) => {
  const vault = hostileVault(t);
  const { index } = vault.memvet(["serve", "--export", join(vault.top, "site"), "--public"]);
  const page = await vault.open(pathToFileURL(index).href);
  await assertInert(page);
  assert.equal(await page.getByRole("listitem").textContent(), `Voles say ${SPELLED}2026-12-01`);
  await page.getByRole("searchbox").fill("moles");
  await see(page, "Nothing matches");
  assert.equal(await page.getByRole("listitem").count(), 0);
});
