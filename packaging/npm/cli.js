#!/usr/bin/env node
// Runs the native binary with this process's arguments, streams and signals, and ends as it ends.

import { spawn } from "node:child_process";
import { constants } from "node:os";

import { binaryPath } from "./index.js";

/** @type {NodeJS.Signals[]} */
const SIGNALS = process.platform === "win32" ? [] : ["SIGHUP", "SIGINT", "SIGQUIT", "SIGTERM"];

function main() {
  const child = spawn(binaryPath(), process.argv.slice(2), { stdio: "inherit" });
  for (const signal of SIGNALS) {
    process.on(signal, () => child.kill(signal));
  }

  child.on("error", fail);
  child.on("exit", (code, signal) => {
    if (signal === null) {
      process.exit(code ?? 1);
    }
    // For a signal that Node ignores, the status is the one that a shell would give.
    process.exitCode = 128 + constants.signals[signal];
    process.removeAllListeners(signal);
    process.kill(process.pid, signal);
  });
}

/** @param {unknown} error */
function fail(error) {
  console.error(`error: ${error instanceof Error ? error.message : String(error)}`);
  process.exit(1);
}

try {
  main();
} catch (error) {
  fail(error);
}
