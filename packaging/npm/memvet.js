#!/usr/bin/env node
// Runs the binary of the optional package that npm chose for this platform.

import { spawn } from "node:child_process";
import { createRequire } from "node:module";
import { constants } from "node:os";

const require = createRequire(import.meta.url);

/**
 * Exits with 3, memvet's code for "could not do the job"; 1 and 2 would read as verdicts.
 * @param {string} message
 * @param {string} hint
 * @returns {never}
 */
function fail(message, hint) {
  console.error(`error: ${message}\n  help: ${hint}`);
  process.exit(3);
}

/** @returns {string} */
function findBinary() {
  const platform = `${process.platform}-${process.arch}`;
  const name = `@memvet/${platform}`;
  /** @type {{ optionalDependencies: Record<string, string>, version: string }} */
  const { optionalDependencies, version } = require("./package.json");
  const fromSource = "build memvet from source with Cargo";
  if (!(name in optionalDependencies)) {
    const others = Object.keys(optionalDependencies).join(", ").replaceAll("@memvet/", "");
    fail(`this package has no binary for ${platform}, only for ${others}`, fromSource);
  }
  try {
    return require.resolve(`${name}/memvet${process.platform === "win32" ? ".exe" : ""}`);
  } catch {
    const hint = `install ${name}@${version} too, or install memvet again without --omit=optional`;
    const musl = process.platform === "linux" ? `. It needs glibc; on musl, ${fromSource}` : "";
    fail(`${name}, which holds the binary, is not installed`, hint + musl);
  }
}

const binary = findBinary();
// Listening starts first, so that no signal can end the launcher and leave the binary running.
for (const signal of /** @type {const} */ (["SIGHUP", "SIGINT", "SIGQUIT", "SIGTERM"])) {
  process.on(signal, () => child.kill(signal));
}
const child = spawn(binary, process.argv.slice(2), { stdio: "inherit" });
child.on("error", (error) => fail(`cannot run ${binary}: ${error.message}`, "install it again"));
child.on("exit", (code, signal) => {
  if (signal === null) {
    process.exit(code);
  }
  // Die of the same signal. The exit code is for one that Node ignores.
  process.exitCode = 128 + constants.signals[signal];
  process.removeAllListeners(signal);
  process.kill(process.pid, signal);
});
