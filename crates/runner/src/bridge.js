// The half of a bridge that all agents share: it hands an event to tackroom's runner and reads the answer.
/* exported call, hold, release, feedback, refusal */

/**
 * Runs the plugin's hooks for one event. It never rejects: whatever goes wrong is no opinion.
 * @param {string} event
 * @param {HookPayload} payload
 * @returns {Promise<HookAnswer>}
 */
async function call(event, payload) {
  const args = TACKROOM.events[event];
  if (!args) return {};
  try {
    const answer = JSON.parse(await runnerOutput(args, payload));
    return answer && typeof answer === "object" ? answer : {};
  } catch {
    return {};
  }
}

/**
 * What the runner prints, or nothing when it fails.
 * @param {string[]} args
 * @param {HookPayload} payload
 * @returns {Promise<string>}
 */
async function runnerOutput(args, payload) {
  const input = JSON.stringify(payload);
  const { spawn } = await import("node:child_process");
  const { stat } = await import("node:fs/promises");
  const folder = await stat(payload.cwd ?? "").catch(() => undefined);
  return new Promise((resolve, reject) => {
    const cwd = folder?.isDirectory() ? payload.cwd : undefined;
    // The agent draws on the terminal, so the runner must not write to it.
    const child = spawn(TACKROOM.command, args, { cwd, stdio: ["pipe", "pipe", "ignore"], windowsHide: true });
    let output = "";
    child.on("error", reject);
    child.on("close", (status) => resolve(status === 0 ? output : ""));
    child.stdout.setEncoding("utf8").on("data", (chunk) => (output += chunk));
    // A runner may answer without reading all of its input.
    child.stdin.on("error", () => {});
    child.stdin.end(input);
  });
}

/** @type {Map<string, string[]>} */
const heldContext = new Map();

/**
 * Keeps text for the model until the agent can take it.
 * @param {string} key The id of a session or of a tool call.
 * @param {string | undefined} text
 */
function hold(key, text) {
  if (text) heldContext.set(key, [...(heldContext.get(key) ?? []), text]);
}

/**
 * Hands over, once, all that was kept under a key.
 * @param {string} key
 */
function release(key) {
  const texts = heldContext.get(key) ?? [];
  heldContext.delete(key);
  return texts.join("\n\n");
}

/**
 * What the model is told beside a tool's result, by the hooks before the call and by those after it.
 * @param {string} callId
 * @param {HookAnswer} answer
 */
function feedback(callId, answer) {
  hold(callId, answer.block);
  hold(callId, answer.context);
  return release(callId);
}

/**
 * Why a tool call must not run, if it must not. A question that cannot be put to the user is a refusal.
 * @param {HookAnswer} answer
 * @param {(question: string) => Promise<boolean>} confirm
 */
async function refusal(answer, confirm) {
  if (!answer.ask) return answer.block;
  try {
    return (await confirm(answer.ask)) ? undefined : answer.ask;
  } catch {
    return answer.ask;
  }
}
