// The Review view: each decision, and that it applies what was shown, once.

import assert from "node:assert/strict";
import test from "node:test";
import { button, confirm, freeze, JUNE, PLAN, row, Sandbox, see } from "./sandbox.mjs";

const create = (name) => [
  "propose",
  "create",
  `${name}.md`,
  `${name} grow here.\n`,
  "--reason",
  `Room for ${name}.`,
];

test("a proposal shows who, why and the changed word, and is approved in the person's name", async (t) => {
  const vault = new Sandbox(t);
  vault.agent(JUNE);
  const [mark, page] = [vault.mark(), await vault.view("Review")];
  assert.match(await row(page, "Frost.").innerText(), /Change Plan.md[\s\S]*scribe/);
  assert.deepEqual(await page.locator("del, ins").allInnerTexts(), ["May", "June"]);
  assert.doesNotMatch(page.url(), /[0-9a-f]{48}/);
  await button(page, "Approve").click();
  await see(page, "Nothing waits for you");
  assert.equal(vault.read("Plan.md"), PLAN.replace("May", "June"));
  assert.match(vault.logSince(mark).join(), /Actor: scribe[\s\S]*Approved-By: Owner/);

  await button(page, "Undo…").click();
  await confirm(page, "Undo");
  assert.equal(vault.read("Plan.md"), PLAN);
});

test("a move shows the links that it changes, and a deletion its warning", async (t) => {
  const vault = new Sandbox(t, { "Index.md": "See [[Plan]] and [[Old]].\n", "Old.md": "Old.\n" });
  vault.agent(["propose", "move", "Plan.md", "Pond.md", "--reason", "Clearer."]);
  vault.agent(["propose", "delete", "Old.md", "--reason", "Unused."]);
  const page = await vault.view("Review");
  assert.match(await row(page, "Clearer.").innerText(), /links in 1 note[\s\S]*See \[\[Pond\]\]/);
  assert.match(await row(page, "Unused.").locator(".notice").innerText(), /Index.md/);
  await button(row(page, "Clearer."), "Approve").click();
  await see(page, "Approved:");
  assert.deepEqual(
    [vault.read("Pond.md"), vault.read("Index.md")],
    [PLAN, "See [[Pond]] and [[Old]].\n"],
  );
});

test("one session is approved whole, even on one note, and another rejected with a reason", async (t) => {
  const vault = new Sandbox(t);
  vault.agent(JUNE);
  vault.agent([
    "propose",
    "replace",
    "Plan.md",
    "--old",
    "fill",
    "--new",
    "line",
    "--reason",
    "Order.",
  ]);
  for (const name of ["Beans", "Leeks"]) vault.agent(create(name), { MEMVET_SESSION: "night" });
  const [mark, page] = [vault.mark(), await vault.view("Review")];
  await freeze(page);
  vault.agent(create("Unseen"));
  await button(page.getByRole("region", { name: "Session morning" }), "Approve all 2").click();
  await see(page, "Approved 2 proposals.");
  assert.equal(vault.read("Plan.md"), PLAN.replace("May", "June").replace("fill", "line"));
  await button(page.getByRole("region", { name: "Session night" }), "Reject all 2…").click();
  await page.getByLabel("Why not?").fill("No room.");
  await confirm(page, "Reject");
  assert.equal(
    vault.logSince(mark).filter((it) => /No room\.[\s\S]*Op: reject/.test(it)).length,
    2,
  );
  assert.deepEqual(
    vault.memvet(["pending"]).proposals.map((it) => it.path),
    ["Unseen.md"],
  );
  assert.deepEqual([vault.read("Beans.md"), vault.read("Unseen.md")], [null, null]);
});

test("an edit is applied; one to a note that changed meanwhile is refused, and its text kept", async (t) => {
  const vault = new Sandbox(t);
  vault.agent(JUNE);
  const page = await vault.view("Review");
  await button(page, "Edit…").click();
  const field = page.getByLabel("as it will be");
  await field.fill(PLAN.replace("May", "July"));
  vault.write("Plan.md", `${PLAN}Add the fish.\n`);
  await button(page, "Approve my version").click();
  await see(page, "The note changed while you were editing");
  assert.match(await page.getByLabel("What you had typed").inputValue(), /July/);
  assert.equal(vault.read("Plan.md"), `${PLAN}Add the fish.\n`);
  await field.fill((await field.inputValue()).replace("June", "July"));
  await confirm(page, "Approve my version");
  assert.equal(vault.read("Plan.md"), `${PLAN.replace("May", "July")}Add the fish.\n`);
  assert.match(vault.git("log", "-1"), /Approved-By: Owner/);
});

test("a proposal whose note changed after it was shown is refused, with a way on", async (t) => {
  const vault = new Sandbox(t);
  vault.agent(JUNE);
  const [mark, page] = [vault.mark(), await vault.view("Review")];
  await freeze(page);
  vault.write("Plan.md", PLAN.replace("Dig", "Never dig"));
  await button(page, "Approve").click();
  await see(page, "It changed while you were reading");
  await see(page, "Out of date");
  assert.deepEqual(vault.logSince(mark), []);
  await button(page, "Approve anyway").click();
  await see(page, "Nothing waits for you");
  assert.match(vault.read("Plan.md"), /Never dig the pond in June/);
});

test("a double click approves one proposal, however slow the second click", async (t) => {
  const vault = new Sandbox(t);
  for (const name of ["Beans", "Leeks", "Chard"]) vault.agent(create(name));
  const [mark, page] = [vault.mark(), await vault.view("Review")];
  await button(row(page, "Beans"), "Approve").dblclick();
  await row(page, "Beans").waitFor({ state: "detached" });
  await button(row(page, "Leeks"), "Approve").click({ trial: true });
  await button(row(page, "Leeks"), "Approve").dispatchEvent("click", { detail: 2 });
  await button(row(page, "Chard"), "Approve").click();
  await row(page, "Chard").waitFor({ state: "detached" });
  assert.equal(vault.logSince(mark).length, 2);
  assert.equal(vault.read("Leeks.md"), null);
});

test("a request whose reply was lost is sent again, and applies once", async (t) => {
  const vault = new Sandbox(t);
  vault.agent(JUNE);
  const [mark, page] = [vault.mark(), await vault.view("Review")];
  await page.route("**/page/approve", (route) => route.fetch().then(() => route.abort()), {
    times: 1,
  });
  await button(page, "Approve").click();
  await see(page, "Approved: Plan.md");
  assert.equal(vault.logSince(mark).length, 1);
});

test("the keyboard alone reviews, and a key that is held down decides one proposal", async (t) => {
  const vault = new Sandbox(t);
  for (const name of ["Beans", "Leeks", "Chard"]) vault.agent(create(name));
  const page = await vault.open(await vault.serve());
  await see(page, "Room for Beans.");
  await page.keyboard.press("j");
  await page.keyboard.down("a");
  await row(page, "Beans").waitFor({ state: "detached" });
  await button(row(page, "Leeks"), "Approve").click({ trial: true });
  await page.keyboard.down("a");
  await page.keyboard.up("a");
  await page.keyboard.press("r");
  await page.keyboard.type("Not leeks.");
  await page.keyboard.press("Control+Enter");
  await row(page, "Leeks").waitFor({ state: "detached" });
  await page.keyboard.press("/");
  await page.getByRole("searchbox").waitFor();
  await page.keyboard.type("herons");
  await row(page, "shed").waitFor({ state: "detached" });
  assert.equal(await page.getByRole("searchbox").inputValue(), "herons");
  assert.deepEqual(
    ["Beans", "Leeks", "Chard"].map((it) => vault.read(`${it}.md`)),
    ["Beans grow here.\n", null, null],
  );
  assert.match(vault.git("log", "-1"), /Not leeks/);
});

test("a long queue is paged", async (t) => {
  const vault = new Sandbox(t);
  for (let n = 1; n <= 23; n++) vault.agent(create(`Bed ${n}`));
  const page = await vault.view("Review");
  await see(page, "1–20 of 23");
  assert.equal(await page.getByRole("article").count(), 20);
  await page.getByRole("link", { name: "Next" }).click();
  await button(page, "Approve these 3").click();
  await see(page, "Approved 3 proposals.");
  assert.equal(vault.memvet(["pending"]).proposals.length, 20);
});

test("a key that was meant for a proposal that was decided elsewhere does not reach the next", async (t) => {
  const vault = new Sandbox(t);
  const [beans] = ["Beans", "Leeks"].map((name) => vault.agent(create(name)).approvalId);
  const page = await vault.view("Review");
  await page.keyboard.press("j");
  // A press at the very moment at which the next row takes the place of this one.
  await page.evaluate(() => {
    const press = () => document.querySelector("[aria-keyshortcuts=a]").click();
    new MutationObserver(press).observe(document.querySelector("main"), { childList: true });
  });
  vault.memvet(["reject", beans, "--yes"]);
  await row(page, "Beans").waitFor({ state: "detached" });
  await button(page, "Approve").click({ trial: true });
  await page.keyboard.press("a");
  assert.equal(await button(page, "Approve").getAttribute("aria-disabled"), null);
  assert.equal(vault.read("Leeks.md"), null);
});

test("a promotion shows the memory and its tags, which its diff does not", async (t) => {
  const vault = new Sandbox(t);
  const { id } = vault.agent(["remember", "The garden opens at nine.", "--tag", "public"]);
  for (const status of ["working", "canonical"]) vault.agent(["promote", id, status]);
  await see(row(await vault.view("Review"), "The garden opens at nine."), "#public");
});

test("what was typed stays in sight if the proposal no longer fits", async (t) => {
  const vault = new Sandbox(t);
  vault.agent(JUNE);
  const page = await vault.view("Review");
  await button(page, "Edit…").click();
  await page.getByLabel("as it will be").fill(PLAN.replace("May", "July"));
  vault.write("Plan.md", "# Plan\n\nNo pond.\n");
  await button(page, "Approve my version").click();
  await see(page.getByRole("dialog"), "no longer fits the note");
  assert.match(await page.getByLabel("What you had typed").inputValue(), /July/);
  assert.equal(await button(page, "Approve my version").count(), 0);
});

// With `UPDATE=1`, this takes the README's picture.
test("proposals stand under their sessions, oldest first", async (t) => {
  const vault = new Sandbox(t, {
    "Index.md": "# Index\n\nThis year's work is in [[Plan]].\n",
    "Seeds.md": "Leeks.\n",
  });
  const at = (day, time) => ({
    MEMVET_NOW: `2026-${day}T${time}Z`,
    MEMVET_SESSION: `garden-${day}`,
  });
  vault.agent(
    [...JUNE.slice(0, -1), "The supplier cannot deliver the liner before June."],
    at("11-30", "10:00:00"),
  );
  vault.agent(
    ["propose", "delete", "Seeds.md", "--reason", "All are sown."],
    at("12-01", "09:00:00"),
  );
  vault.agent(
    [
      "propose",
      "move",
      "Plan.md",
      "Pond plan.md",
      "--reason",
      "There will be a second plan, for the orchard.",
    ],
    at("11-30", "10:05:00"),
  );
  const page = await vault.view("Review", { viewport: { width: 1100, height: 930 } });
  const titles = await page.locator("main :is(h2, h3)").allTextContents();
  assert.deepEqual(titles, [
    "scribe",
    "Change Plan.md",
    "Move Plan.md",
    "scribe",
    "Delete Seeds.md",
  ]);
  if (process.env.UPDATE) await page.screenshot({ path: "docs/review.png" });
});
