// The actions of Activity, Memory, Conflicts and Health.

import assert from "node:assert/strict";
import test from "node:test";
import { button, confirm, freeze, MEMORY, row, Sandbox, see } from "./sandbox.mjs";

const HERONS = "- 2026-03-08: Herons come at dawn.\n";

test("Activity undoes a transaction, and a session", async (t) => {
  const vault = new Sandbox(t);
  vault.agent(["add", "The pump is solar."]);
  for (const text of ["Frogs spawn in March.", "Newts live under the bank."]) {
    vault.agent(["add", text], { MEMVET_SESSION: "night" });
  }
  const page = await vault.view("Activity");
  await button(row(page, "The pump is solar."), "Undo…").click();
  await see(page.getByRole("dialog"), "1 line out");
  await confirm(page, "Undo");
  assert.match(vault.git("log", "-1"), /Op: undo[\s\S]*Actor: Owner/);
  assert.doesNotMatch(vault.read("MEMORY.md"), /solar/);
  await page.getByRole("link", { name: "night" }).first().click();
  await button(page, "Undo this session…").click();
  await confirm(page, "Undo");
  assert.equal(vault.read("MEMORY.md"), MEMORY);
});

test("Activity marks a reversal and a loss among the transactions, and restores the line", async (t) => {
  const vault = new Sandbox(t);
  const tidied = MEMORY.replace(HERONS, "").replace("is green", "is not green");
  vault.write("MEMORY.md", tidied);
  vault.commit("Tidy up", "2026-12-01T12:00:05Z");
  vault.env.MEMVET_NOW = "2026-12-01T13:00:00Z";
  const page = await vault.view("Activity");
  await see(row(page, "Tidy up"), "Reversal");
  assert.match(
    (await page.getByRole("article").allInnerTexts()).join(),
    /Tidy up[\s\S]*Lost[\s\S]*Set up memvet/,
  );
  await page.getByRole("link", { name: "Reversals and losses" }).click();
  await row(page, "Set up memvet").waitFor({ state: "detached" });
  await button(row(page, "Herons"), "Restore…").click();
  await confirm(page, "Restore");
  assert.equal(vault.read("MEMORY.md"), tidied + HERONS);
  assert.match(vault.git("log", "-1"), /Op: restore/);
});

test("Activity notices a wiped memory by itself, and puts it back", async (t) => {
  const vault = new Sandbox(t);
  const page = await vault.view("Activity");
  vault.write("MEMORY.md", "# Memory\n");
  await button(page, "Restore what was lost…").click();
  await confirm(page, "Restore");
  assert.equal(vault.read("MEMORY.md"), MEMORY);
});

test("Memory finds a fact with its standing, source, age and history, and shows its note", async (t) => {
  const vault = new Sandbox(t, {
    "MEMORY.md": `${MEMORY}- 2026-03-09: The pond is in the [[Plan]].\n`,
    "Plan.md":
      '---\nowner: "[[Gate]]"\n---\n# Plan\n\n-\u00a0**Dig** by the [gate](Gate.md)\n\n| Month | Job |\n|---|---|\n| May | Dig |\n',
    "Gate.md": "# Gate\n",
  });
  const { id } = vault.agent(
    ["remember", "The liner costs 80 euros.", "--reason", "From the quote."],
    { MEMVET_NOW: "2026-11-28T12:00:00Z" },
  );
  vault.agent(["revise", id, "--old", "80", "--new", "95", "--reason", "Prices rose."]);
  const page = await vault.view("Memory");
  await page.getByRole("searchbox").fill("liner");
  await row(page, "shed").waitFor({ state: "detached" });
  assert.match(
    await row(page, "95 euros").innerText(),
    /Current[\s\S]*from morning[\s\S]*learned [23] days ago/,
  );
  await page.getByText("History").click();
  await see(page, "From the quote.");
  await see(page, "Prices rose.");

  await page.getByRole("searchbox").fill("pond");
  await row(page, "pond is in").getByRole("link", { name: "MEMORY.md" }).click();
  await page.locator(".pointed").getByRole("link", { name: "Plan" }).click();
  await page.getByRole("cell", { name: "May" }).waitFor();
  assert.equal(await page.locator(".markdown li strong").innerText(), "Dig");
  await see(page.getByRole("region", { name: "Linked from" }), "MEMORY.md");
  assert.deepEqual(await page.locator(".graph text").allTextContents(), ["MEMORY", "Gate"]);
  await page.locator(".graph text").last().click();
  await page.getByRole("heading", { name: "Gate", level: 1 }).first().waitFor();
});

test("Conflicts keeps one side, dismisses another conflict, and reconfirms what is stale", async (t) => {
  const vault = new Sandbox(t);
  const remember = (text, entity, env) => vault.agent(["remember", text, "--entity", entity], env);
  const old = remember("The liner is ordered.", "liner", { MEMVET_NOW: "2026-01-01" });
  const [march, april] = ["2027-03-15", "2027-04-01"].map((day) =>
    remember(`Deadline: ${day}`, "pond"),
  );
  for (const colour of ["green", "red"]) remember(`Colour: ${colour}`, "gate");
  const [mark, page] = [vault.mark(), await vault.view("Conflicts")];
  await button(page.locator(".side", { hasText: "2027-03-15" }), "Keep this one…").click();
  await confirm(page, "Keep it");
  assert.match(vault.read(april.path), new RegExp(`superseded_by: "?${march.id}`));
  await button(row(page, "Colour"), "Both are true…").click();
  await page.getByLabel("Why do both hold?").fill("It is striped.");
  await confirm(page, "Dismiss");
  await see(page, "No facts disagree");
  await page.getByRole("link", { name: "Stale" }).click();
  await button(row(page, "The liner is ordered."), "It still holds").click();
  await see(page, "No memory is stale");
  assert.match(vault.read(old.path), /2026-12-01/);
  assert.match(
    vault.logSince(mark).join(),
    /Op: reconfirm[\s\S]*It is striped\.[\s\S]*Op: conflict/,
  );
});

test("Health previews the repairs, and makes them only as they were shown", async (t) => {
  const repeated = `${MEMORY}- 2026-03-09: Herons come at dawn.\n`;
  const vault = new Sandbox(t, { "MEMORY.md": repeated });
  vault.agent(["add", "The pump is solar."]);
  const page = await vault.view("Health");
  await see(page, "Needs attention");
  await page.getByRole("img", { name: /The main file takes \d+%/ }).waitFor();
  await see(page.locator(".legend"), "Garden");
  await page.getByRole("img", { name: /^Size\. 1 Nov 2026: \d+ bytes; 1 Dec/ }).waitFor();
  await page.getByRole("img", { name: /^Score/ }).waitFor();
  await page.getByText("Preview").click();
  await see(page.locator(".removed"), "Herons");
  await button(page, "Repair…").click();
  await button(page.getByRole("dialog"), "Repair").waitFor();
  await freeze(page);
  vault.write("MEMORY.md", `${vault.read("MEMORY.md")}- 2026-12-01: The shed is green.\n`);
  vault.commit("Repeat");
  const mark = vault.mark();
  await button(page.getByRole("dialog"), "Repair").click();
  await see(page.getByRole("dialog"), "It changed while you were reading");
  assert.deepEqual(vault.logSince(mark), []);
  await confirm(page, "Repair");
  await see(page, "Healthy");
  assert.equal(vault.read("MEMORY.md").match(/Herons|shed/g).length, 2);
  assert.match(vault.logSince(mark).join(), /Op: fix/);
});

test("Health makes room in a main file that is too full", async (t) => {
  const beds = Array.from(
    { length: 120 },
    (_, n) => `- 2025-01-01: Bed ${n} has crop${n} in row${n}.\n`,
  );
  const vault = new Sandbox(t, { "MEMORY.md": `${MEMORY}\n## Beds\n\n${beds.join("")}` });
  const page = await vault.view("Health");
  await see(page, "over the limit");
  await button(page, "Make room…").click();
  await confirm(page, "Make room");
  assert.ok(vault.memvet(["status"]).load.percent <= 70);
  assert.match(vault.git("log", "-1"), /Op: fix/);
});

test("the side that is kept is the one that was shown, though its line has moved", async (t) => {
  const ports = "- 2026-03-09: The API port is 8080.\n- 2026-03-09: The API port is 9090.\n";
  const vault = new Sandbox(t, { "MEMORY.md": MEMORY + ports });
  const page = await vault.view("Conflicts");
  await see(page, "open for 267 days");
  await button(page.locator(".side", { hasText: "9090" }), "Keep this one…").click();
  vault.write("MEMORY.md", `${MEMORY}- 2026-03-09: The gate is red.\n${ports}`);
  await confirm(page, "Keep it");
  assert.deepEqual(vault.read("MEMORY.md").match(/port is \d+/g), ["port is 9090"]);
});

test("Activity shows what each step did, whatever came after and whichever note it changed", async (t) => {
  const vault = new Sandbox(t);
  vault.agent(["add", "Frogs spawn in March.", "--reason", "Seen."]);
  vault.agent(["undo", "last"]);
  const propose = (month) =>
    vault.agent([
      "propose",
      "replace",
      "Plan.md",
      "--old",
      "May",
      "--new",
      month,
      "--reason",
      `${month} suits.`,
    ]).approvalId;
  vault.memvet(["reject", propose("July"), "--yes"]);
  vault.memvet(["approve", propose("June"), "--yes"]);
  const page = await vault.view("Activity");
  await see(row(page, "Seen.").locator(".added"), "Frogs spawn in March.");
  await row(page, "June suits.").getByText("Show the change").click();
  await see(page.locator("ins"), "June");
  await page.getByText("Which?").click();
  await see(row(page, "Rejected a proposal"), "July suits.");
});
