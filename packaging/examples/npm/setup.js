#!/usr/bin/env node
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { binaryPath } from "tackroom";

const plugin = fileURLToPath(new URL("plugin", import.meta.url));
const run = spawnSync(binaryPath(), ["install", plugin, "--json"], {
  encoding: "utf8",
  stdio: ["inherit", "pipe", "inherit"],
});

if (run.stdout) {
  /** @type {{plugins: {harnesses: {id: string, outcome: string}[]}[]}} */
  const report = JSON.parse(run.stdout);
  for (const harness of report.plugins[0].harnesses) {
    console.log(`${harness.id}: ${harness.outcome}`);
  }
}
process.exitCode = run.status ?? 1;
