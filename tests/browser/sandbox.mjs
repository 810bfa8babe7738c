// A scratch vault with a home of its own and a cleared environment, its server, and a browser.
// `MEMVET` names the binary; `.ci/run test_browser` sets it.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { after } from "node:test";

// Unlike `import`, `require` looks in NODE_PATH.
const { chromium } = createRequire(import.meta.url)("playwright-core");

export const MEMORY = `# Memory

## Garden

- 2026-03-06: The shed is green.
- 2026-03-07: Tomatoes go in after the last frost.
- 2026-03-08: Herons come at dawn.
`;
export const PLAN =
  "# Plan\n\nDig the pond in May.\nBuy the liner first.\n\nAsk the neighbour.\nThen fill it.\n";
export const JUNE = [
  "propose",
  "replace",
  "Plan.md",
  "--old",
  "May",
  "--new",
  "June",
  "--reason",
  "Frost.",
];

let browser;
after(async () => (await browser)?.close());

export class Sandbox {
  /** What ends with the test, last first. */
  cleanups = [];

  constructor(test, files = {}, { init = true, name = "garden" } = {}) {
    this.top = mkdtempSync(join(tmpdir(), "memvet-page-"));
    this.root = join(this.top, name);
    this.env = {
      PATH: process.env.PATH,
      HOME: join(this.top, "home"),
      GIT_CONFIG_NOSYSTEM: "1",
      MEMVET_NOW: "2026-12-01T12:00:00Z",
    };
    this.problems = [];
    test.after(async () => {
      for (const cleanup of this.cleanups.reverse()) await cleanup();
      rmSync(this.top, { recursive: true, maxRetries: 5 });
      assert.deepEqual(this.problems, []);
    });
    this.write("../home/.gitconfig", "[user]\nname = Owner\nemail = owner@example.com\n");
    for (const [path, text] of Object.entries({ "MEMORY.md": MEMORY, "Plan.md": PLAN, ...files })) {
      this.write(path, text);
    }
    this.git("init", "--quiet", "--initial-branch=main");
    this.commit("Start", "2026-11-01T09:00:00Z");
    if (init) this.memvet(["init", "--yes"]);
  }

  write(path, text) {
    mkdirSync(dirname(join(this.root, path)), { recursive: true });
    writeFileSync(join(this.root, path), text);
  }

  read(path) {
    return existsSync(join(this.root, path)) ? readFileSync(join(this.root, path), "utf8") : null;
  }

  run(program, args, env = {}) {
    return execFileSync(program, args, {
      cwd: this.root,
      env: { ...this.env, ...env },
      encoding: "utf8",
    });
  }

  git(...args) {
    return this.run("git", args);
  }

  commit(message, time = this.env.MEMVET_NOW) {
    this.git("add", "--all");
    const env = { GIT_AUTHOR_DATE: time, GIT_COMMITTER_DATE: time };
    this.run("git", ["commit", "--quiet", "--no-verify", "--message", message], env);
  }

  /** The messages of the commits since `mark`, newest first. */
  logSince(mark) {
    return this.git("log", "-z", "--format=%B", `${mark}..`).split("\0").filter(Boolean);
  }

  mark() {
    return this.git("rev-parse", "HEAD").trim();
  }

  memvet(args, env) {
    return JSON.parse(this.run(process.env.MEMVET, ["--json", ...args], env)).data;
  }

  agent(args, env) {
    return this.memvet(args, { MEMVET_AGENT: "scribe", MEMVET_SESSION: "morning", ...env });
  }

  async serve(...flags) {
    const options = { cwd: this.root, env: this.env, stdio: ["ignore", "pipe", "ignore"] };
    const server = spawn(process.env.MEMVET, ["serve", ...flags], options);
    const ended = once(server, "exit");
    this.stop = (signal) => server.kill(signal) && ended;
    this.cleanups.push(this.stop);
    this.url = String((await once(server.stdout, "data"))[0]).trim();
    return this.url;
  }

  /** A page whose errors, alerts and requests to other sites fail the test. */
  async open(url, options = {}) {
    const programs = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));
    browser ??= chromium.launch({ executablePath: programs.find(existsSync) });
    const page = await (await browser).newPage({ timezoneId: "UTC", ...options });
    this.cleanups.push(() => page.close());
    page.setDefaultTimeout(20_000);
    page.on("pageerror", (error) => this.problems.push(error.stack));
    page.on("dialog", (dialog) => this.problems.push(dialog.message()) && dialog.dismiss());
    page.on(
      "console",
      (it) => /Content Security Policy|Trusted/.test(it.text()) && this.problems.push(it.text()),
    );
    await page.route(
      (it) => it.protocol !== "file:" && it.hostname !== "127.0.0.1",
      (route) => {
        this.problems.push(route.request().url());
        return route.abort();
      },
    );
    await page.goto(url);
    return page;
  }

  /** The served page, at one of its views. */
  async view(name, options) {
    const page = await this.open(this.url ?? (await this.serve()), options);
    await visit(page, name);
    return page;
  }
}

export async function visit(page, name) {
  await page.getByRole("navigation", { name: "Views" }).getByRole("link", { name }).click();
  await page.getByRole("heading", { name, exact: true, level: 1 }).waitFor();
}

export const see = (place, text) => place.getByText(text).first().waitFor();
export const button = (place, name) =>
  place.getByRole("button", { name, exact: typeof name === "string" });
export const row = (page, hasText) => page.getByRole("article").filter({ hasText });

/** Presses a button of the open dialog, and waits until that has closed. */
export async function confirm(page, name) {
  await button(page.getByRole("dialog"), name).click();
  await page.getByRole("dialog").waitFor({ state: "detached" });
}

/** Keeps the page from learning of changes, as if they came between two of its looks. */
export function freeze(page) {
  return page.route("**/page/pulse", () => {});
}
