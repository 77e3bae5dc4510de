
// The half for agents whose extensions export one function, which subscribes with `on(event, handler)`.

/**
 * @typedef {object} Session
 * @property {string} cwd
 * @property {boolean} hasUI
 * @property {object} ui
 * @property {(message: string, level: "warning") => void} ui.notify
 * @property {(title: string, message: string) => Promise<boolean>} ui.confirm
 * @property {object} sessionManager
 * @property {() => string} sessionManager.getSessionId
 * @property {() => string | undefined} sessionManager.getSessionFile
 * @property {() => { type: string }[]} sessionManager.getEntries
 *
 * @typedef {{ toolName: string, toolCallId: string, input: Record<string, unknown> }} ToolUse
 * @typedef {{ type: string, text?: string }[]} Content
 * @typedef {object} Events
 * @property {{ message: { role: string, content: Content } }} message_end
 * @property {{ text: string }} input
 * @property {{ prompt: string }} before_agent_start
 * @property {ToolUse} tool_call
 * @property {ToolUse & { content: Content, isError: boolean }} tool_result
 * @property {{ outcome: string, entries: object[] }} agent_before_settle
 * @property {{ stop_hook_active: boolean }} session_stop
 * @property {{ reason?: string }} session_shutdown
 *
 * @typedef {<E extends keyof Events>(name: E, handler: (event: Events[E], ctx: Session) => unknown) => void} Subscribe
 */

/**
 * @param {Session} ctx
 * @param {string | undefined} message
 */
function show(ctx, message) {
  if (!message) return;
  if (ctx.hasUI) ctx.ui.notify(`${TACKROOM.id}: ${message}`, "warning");
  else console.error(`${TACKROOM.id}: ${message}`);
}

/**
 * @param {string} event
 * @param {Session} ctx
 * @param {object} fields
 */
async function fire(event, ctx, fields) {
  const { cwd, sessionManager } = ctx;
  const session = { session_id: sessionManager.getSessionId(), transcript_path: sessionManager.getSessionFile() };
  const answer = await call(event, { ...session, cwd, ...fields });
  show(ctx, answer.notice);
  return answer;
}

/** @param {ToolUse} use */
const toolFields = (use) => ({ tool_name: use.toolName, tool_input: use.input, tool_use_id: use.toolCallId });

/** @param {Content} content */
const textOf = (content) => content.flatMap((part) => part.text ?? []).join("\n");

/**
 * Only a subagent's session has this kind of entry.
 * @param {Session} ctx
 */
const isSubagent = (ctx) => ctx.sessionManager.getEntries().some((entry) => entry.type === "session_init");

/** @param {{ on: Subscribe }} agent */
export default function (agent) {
  let promptSeen = false;
  let keptGoing = false;
  let lastText = "";

  /**
   * Runs the hooks on a prompt, and tells whether they refuse it.
   * @param {string} prompt
   * @param {Session} ctx
   */
  async function submit(prompt, ctx) {
    keptGoing = false;
    const answer = await fire("UserPromptSubmit", ctx, { prompt });
    hold(ctx.sessionManager.getSessionId(), answer.context);
    show(ctx, answer.block);
    return Boolean(answer.block);
  }

  // Only this event can refuse a prompt, and only the next can add context. Not every prompt passes through this one.
  agent.on("input", async ({ text }, ctx) => {
    promptSeen = !(await submit(text, ctx));
    return promptSeen ? undefined : { action: "handled", handled: true };
  });

  agent.on("before_agent_start", async ({ prompt }, ctx) => {
    if (isSubagent(ctx)) return undefined;
    if (!promptSeen) await submit(prompt, ctx);
    promptSeen = false;
    const content = release(ctx.sessionManager.getSessionId());
    return content ? { message: { customType: TACKROOM.id, content, display: false } } : undefined;
  });

  agent.on("tool_call", async (use, ctx) => {
    const answer = await fire("PreToolUse", ctx, toolFields(use));
    const reason = await refusal(answer, async (question) => ctx.hasUI && ctx.ui.confirm(TACKROOM.id, question));
    if (reason) return { block: true, reason };
    hold(use.toolCallId, answer.context);
    if (!answer.input) return undefined;
    // One agent goes on with the event's own object, and the other with the one that is returned.
    for (const key of Object.keys(use.input)) delete use.input[key];
    return { input: Object.assign(use.input, answer.input) };
  });

  agent.on("tool_result", async (result, ctx) => {
    const output = textOf(result.content);
    const answer = result.isError
      ? await fire("PostToolUseFailure", ctx, { ...toolFields(result), error: output })
      : await fire("PostToolUse", ctx, { ...toolFields(result), tool_response: output });
    const text = feedback(result.toolCallId, answer);
    return text ? { content: [...result.content, { type: "text", text }] } : undefined;
  });

  agent.on("message_end", ({ message }) => {
    if (message.role === "assistant") lastText = textOf(message.content);
  });

  // An agent has one or the other of these two.
  agent.on("agent_before_settle", async ({ outcome, entries }, ctx) => {
    if (outcome !== "completed") return undefined;
    const { block } = await fire("Stop", ctx, { stop_hook_active: keptGoing, last_assistant_message: lastText });
    if (!block) return undefined;
    keptGoing = true;
    const reminder = { type: "custom_message", customType: TACKROOM.id, content: block, display: true };
    return { entries: [...entries, reminder], continue: true };
  });

  agent.on("session_stop", async ({ stop_hook_active }, ctx) => {
    const { block } = await fire("Stop", ctx, { stop_hook_active, last_assistant_message: lastText });
    // The turn that follows is no prompt of the user's.
    promptSeen = Boolean(block);
    return block ? { decision: "block", reason: block } : undefined;
  });

  agent.on("session_shutdown", async ({ reason }, ctx) => {
    if (reason === "reload" || isSubagent(ctx)) return;
    await fire("SessionEnd", ctx, { reason: reason === "new" ? "clear" : "other" });
  });
}
