// Times each view of the review page in Chromium, from the click until its first screen is painted,
// beside the matching command. `docs/benchmarks.md` says how to run it.

import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";

/** @type {typeof import("playwright-core")} */
const { chromium } = createRequire(import.meta.url)("playwright-core");

const RUNS = 11;
const MOST_RATIO = 2;
/** For the browser and the server to come to rest. */
const PAUSE_MS = 300;
const VIEWS = [
  ["review", "pending"],
  ["activity", "log"],
  ["memory", "recall"],
  ["memory?q=server+backup", "recall", "server backup"],
  ["conflicts", "conflicts"],
  ["conflicts?show=stale", "sweep", "--dry-run"],
  ["health", "check"],
];

const [program, vault] = process.argv.slice(2).map((path) => resolve(path));
if (!vault) throw new Error("usage: first-screen.mjs MEMVET VAULT");
const home = mkdtempSync(join(tmpdir(), "memvet-bench-"));
const env = { PATH: process.env.PATH, HOME: home, MEMVET_NOW: "2026-12-01" };

/** @param {string[]} args */
function timeCommand(args) {
  const start = performance.now();
  const { status } = spawnSync(program, args, { cwd: vault, env, stdio: "ignore" });
  if (status === null || status > 2) throw new Error(`memvet ${args.join(" ")} failed`);
  return performance.now() - start;
}

/**
 * Runs in the page.
 * @param {string} view
 */
async function timeView(view) {
  const main = /** @type {HTMLElement} */ (document.querySelector("main"));
  const start = performance.now();
  await new Promise((drawn) => {
    const look = () => main.ariaBusy === "false" && drawn(null);
    new MutationObserver(look).observe(main, { attributes: true });
    location.hash = `#/${view}`;
  });
  await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
  if (!main.querySelector("h1")) throw new Error(main.textContent);
  return performance.now() - start;
}

/** @param {number[]} times The first only fills the caches. */
function warmMedian(times) {
  return times.slice(1).sort((a, b) => a - b)[Math.floor(RUNS / 2)];
}

// A browser that runs beside the commands would slow them, and flatter the page.
const commandTimes = VIEWS.map(([, ...command]) =>
  warmMedian(Array.from({ length: RUNS + 1 }, () => timeCommand(command))),
);
const server = spawn(program, ["serve"], { cwd: vault, env, stdio: ["ignore", "pipe", "ignore"] });
const programs = (env.PATH ?? "").split(delimiter).map((folder) => join(folder, "chromium"));
try {
  const url = String((await once(server.stdout, "data"))[0]).trim();
  const browser = await chromium.launch({ executablePath: programs.find(existsSync) });
  console.log("| View | First screen | Command | Time | Ratio |\n|---|---|---|---|---|");
  const page = await browser.newPage();
  for (const [index, [view, ...command]] of VIEWS.entries()) {
    const times = [];
    for (let run = 0; run <= RUNS; run++) {
      // Loaded anew, the page has kept nothing of the last run.
      await page.goto("about:blank");
      await page.goto(url);
      await page.locator("main[aria-busy=false]").waitFor();
      await page.evaluate(timeView, "note?path=Nowhere.md");
      await page.waitForTimeout(PAUSE_MS);
      times.push(await page.evaluate(timeView, view));
      await page.locator("main .loading:visible").first().waitFor({ state: "hidden", timeout: 0 });
    }
    const [time, peerTime] = [warmMedian(times), commandTimes[index]];
    const ratio = `${(time / peerTime).toFixed(2)}${time > MOST_RATIO * peerTime ? " MISSED" : ""}`;
    console.log(
      `| ${view} | ${time.toFixed(0)} ms | ${command.join(" ")} | ${peerTime.toFixed(0)} ms | ${ratio} |`,
    );
  }
  await browser.close();
} finally {
  server.kill();
  await once(server, "exit");
  rmSync(home, { recursive: true });
}
