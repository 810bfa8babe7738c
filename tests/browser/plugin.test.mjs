// The installed Obsidian plugin against the real binary, with a stub in place of Obsidian.

import assert from "node:assert/strict";
import childProcess from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import test from "node:test";
import { compileFunction } from "node:vm";
import { JUNE, Sandbox, see } from "./sandbox.mjs";

/** It is sealed, so a write to `innerHTML` throws. */
class Element {
  children = [];
  listeners = {};

  constructor(tag, { text = "", attr = {} } = {}) {
    Object.seal(Object.assign(this, { tag, text, attr }));
  }
  createEl(tag, options) {
    return this.children[this.children.push(new Element(tag, options)) - 1];
  }
  createDiv = (options) => this.createEl("div", options);
  empty = () => this.children.splice(0);
  setText = (text) => Object.assign(this, { text });
  addClass() {}
  addEventListener = (name, listener) => Object.assign(this.listeners, { [name]: listener });
  getAttribute = (name) => this.attr[name] ?? null;
  closest = () => this;
  contains = () => false;
  matches = () => true;
}

/** Loads the plugin that `setup --obsidian` wrote. */
async function obsidianWith(vault, data = {}, stored = undefined) {
  vault.memvet(["setup", "--obsidian"]);
  if (stored) vault.write(".obsidian/plugins/memvet/data.json", stored);
  const file = (name) => vault.read(`.obsidian/plugins/memvet/${name}`);
  const host = {
    requests: [],
    children: [],
    leaves: [],
    onUnload: [],
    events: {},
    status: new Element("div"),
  };
  const leaf = {
    async setViewState() {
      if (leaf.view) return;
      host.leaves.push(Object.assign(leaf, { view: host.makeView(leaf) }));
      await leaf.view.onOpen();
    },
  };
  class FileSystemAdapter {
    getBasePath = () => vault.root;
  }
  const obsidian = {
    FileSystemAdapter,
    ItemView: class {
      contentEl = new Element("div");
    },
    Plugin: class {
      app = {
        vault: { adapter: new FileSystemAdapter() },
        metadataCache: { getFirstLinkpathDest: (path) => ({ path }) },
        workspace: {
          onLayoutReady() {},
          getActiveFile: () => null,
          getLeavesOfType: () => host.leaves,
          getRightLeaf: () => leaf,
          revealLeaf() {},
        },
      };
      loadData = async () => ({ ...JSON.parse(file("data.json")), ...data });
      register = (cleanup) => host.onUnload.push(cleanup);
      registerDomEvent = (_, name, listener) => Object.assign(host.events, { [name]: listener });
      registerView = (_, makeView) => Object.assign(host, { makeView });
      registerInterval = (poll) => Object.assign(host, { poll });
      addRibbonIcon = (_icon, _title, reveal) => Object.assign(host, { reveal });
      addCommand() {}
      addStatusBarItem = () => host.status;
    },
    getLinkpath: (link) => link.split("#")[0],
    setTooltip: (element, text) => Object.assign(element.attr, { "aria-label": text }),
    displayTooltip: (_, tooltip) => Object.assign(host, { tooltip }),
    async requestUrl({ url, ...request }) {
      host.requests.push(new URL(url).pathname);
      const headers = { ...request.headers, "content-type": request.contentType };
      const response = await fetch(url, { ...request, headers });
      return { status: response.status, json: await response.json() };
    },
  };
  const spawn = (program, args, options) => {
    const child = childProcess.spawn(program, args, { ...options, env: vault.env });
    host.children.push(Object.assign(child, { ended: once(child, "close").catch(() => {}) }));
    return child;
  };
  const stubs = { obsidian, "node:child_process": { spawn } };
  const [module, require] = [{}, (name) => stubs[name] ?? createRequire(import.meta.url)(name)];
  const run = compileFunction(`"use strict";${file("main.js")}`, [
    "module",
    "require",
    "window",
    "document",
  ]);
  run(module, require, { setInterval: (poll) => poll }, {});
  await new module.exports().onload();
  host.unload = () =>
    Promise.all([...host.onUnload.map((it) => it()), ...host.children.map((it) => it.ended)]);
  host.pane = () => leaf.view.contentEl.children[0];
  vault.cleanups.push(host.unload);
  return host;
}

test("it starts the server, counts what waits, shows the page, and follows a restart", async (t) => {
  const vault = new Sandbox(t);
  const obsidian = await obsidianWith(vault);
  await obsidian.poll();
  assert.equal(obsidian.status.text, "memvet: nothing to review");
  vault.agent(JUNE);
  await Promise.all([obsidian.poll(), obsidian.reveal()]);
  assert.equal(obsidian.status.text, "memvet: 1 to review");
  assert.equal(obsidian.pane().tag, "iframe");

  obsidian.children[0].kill("SIGKILL");
  await obsidian.children[0].ended;
  await obsidian.poll();
  await obsidian.poll();
  assert.equal(obsidian.status.text, "memvet: 1 to review");
  await see(await vault.open(obsidian.pane().attr.src), "Frost.");
  await obsidian.unload();
  await assert.rejects(fetch(obsidian.pane().attr.src));
});

test("it still reads the data.json of 0.2", async (t) => {
  const stored = readFileSync(new URL("../releases/0.2/files.json", import.meta.url), "utf8");
  const data = JSON.parse(stored)["vault/.obsidian/plugins/memvet/data.json"];
  const obsidian = await obsidianWith(
    new Sandbox(t),
    {},
    data.replace("$TOP/bin/memvet", process.env.MEMVET),
  );
  await obsidian.poll();
  assert.equal(obsidian.status.text, "memvet: nothing to review");
});

test("it finds a server that runs, and leaves it running", async (t) => {
  const vault = new Sandbox(t);
  const [url, obsidian] = [await vault.serve(), await obsidianWith(vault)];
  await obsidian.reveal();
  assert.equal(obsidian.pane().attr.src, url);
  await obsidian.unload();
  assert.equal((await fetch(url)).status, 200);
});

test("it gives provenance on hover, as text, and only ever reads", async (t) => {
  const vault = new Sandbox(t, { "Private/Diary.md": "---\nledger:\n  status: working\n---\n" });
  const reason = "<img src=x onerror=alert(1)> \u202e!";
  const { path } = vault.agent(["remember", "The pump is solar.", "--reason", reason]);
  const obsidian = await obsidianWith(vault);
  const before = [vault.mark(), vault.git("status", "--porcelain")];
  const hover = (link) =>
    obsidian.events.mouseover({ target: new Element("a", { attr: { "data-href": link } }) });
  for (const silent of ["Private/Diary.md", "Missing.md", "Plan.md"]) await hover(silent);
  assert.equal(obsidian.tooltip, undefined);
  await hover(`${path}#Heading`);
  assert.match(
    obsidian.tooltip,
    /^status: scratch\nsource: morning\n[\s\S]*by scribe on 2026-12-01/,
  );
  assert.ok(obsidian.tooltip.endsWith("<img src=x onerror=alert(1)> \\u{202e}!"), obsidian.tooltip);
  await obsidian.poll();
  assert.deepEqual(
    new Set(obsidian.requests),
    new Set(["/provenance", "/page/log", "/page/pending"]),
  );
  assert.deepEqual([vault.mark(), vault.git("status", "--porcelain")], before);
});

test("it says why the server did not start, and tries again when asked", async (t) => {
  const vault = new Sandbox(t);
  const obsidian = await obsidianWith(vault);
  vault.write(".ledger/memvet.yaml", "profile: [");
  await obsidian.reveal();
  await obsidian.poll();
  const [message, again] = obsidian.pane().children;
  assert.match(message.text, /memvet\.yaml/);
  assert.deepEqual([obsidian.status.text, obsidian.children.length], ["memvet: not connected", 1]);
  vault.write(".ledger/memvet.yaml", "");
  again.listeners.click();
  await obsidian.poll();
  assert.equal(obsidian.pane().tag, "iframe");
});
