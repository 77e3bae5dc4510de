// An extension that takes one turn of Copilot Chat as soon as the editor opens, and then writes how it ended.

import { writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";

const MODEL = { vendor: "customendpoint", id: "mock" };

export async function activate() {
  const verdict = process.env.TURN_VERDICT ?? "";
  try {
    await takeTurn(process.env.TURN_PROMPT ?? "");
    writeFileSync(verdict, "ok");
  } catch (fault) {
    writeFileSync(verdict, String(fault));
  }
}

/** @param {string} query */
async function takeTurn(query) {
  // Without this, approving every tool asks for a click first.
  await vscode.commands.executeCommand("setContext", "vscode.chat.tools.global.autoApprove.testMode", true);

  // Copilot Chat is off until its set-up has begun. Without a network, that never ends.
  void vscode.commands.executeCommand("workbench.action.chat.triggerSetupAnonymousWithoutDialog");
  while ((await vscode.lm.selectChatModels(MODEL)).length === 0) {
    await sleep(500);
  }

  const request = { query, mode: "agent", modelSelector: MODEL, blockOnResponse: true };
  /** @type {{type?: string} | undefined} */
  const result = await vscode.commands.executeCommand("workbench.action.chat.open", request);
  if (result?.type === "confirmation") {
    throw new Error(`it waits for a click: ${JSON.stringify(result).slice(0, 500)}`);
  }
}
