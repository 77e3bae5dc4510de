
// Amp's half.

/**
 * @typedef {object} Turn
 * @property {{ id: string, cancel(): Promise<void>, parentThreadID(): Promise<string | null> }} thread
 * @property {object} ui
 * @property {(message: string) => Promise<void>} ui.notify
 * @property {(question: { title: string, message: string }) => Promise<boolean>} ui.confirm
 *
 * @typedef {{ tool: string, toolUseID: string, input: Record<string, unknown> }} ToolUse
 * @typedef {{ role: string, content: { text?: string }[] }} Message
 * @typedef {{
 *   "agent.start": { message: string },
 *   "tool.call": ToolUse,
 *   "tool.result": ToolUse & { status: string, error?: string, output?: unknown },
 *   "agent.end": { status: string, messages?: Message[] },
 * }} Events
 *
 * @typedef {object} Amp
 * @property {<E extends keyof Events>(name: E, handler: (event: Events[E], ctx: Turn) => unknown) => void} on
 * @property {{ workspaceRoot: object | null }} system
 * @property {{ filePathFromURI(uri: object): string }} helpers
 */

/**
 * @param {Turn} ctx
 * @param {string | undefined} message
 */
function show(ctx, message) {
  if (message) ctx.ui.notify(`${TACKROOM.id}: ${message}`).catch(() => {});
}

/** @param {Turn} ctx */
async function isSubagent(ctx) {
  try {
    return Boolean(await ctx.thread.parentThreadID());
  } catch {
    return false;
  }
}

/** @param {ToolUse} use */
const toolFields = (use) => ({ tool_name: use.tool, tool_input: use.input, tool_use_id: use.toolUseID });

/** @param {Amp} amp */
export default function (amp) {
  /**
   * For each thread that a Stop hook keeps going, the message that does so.
   * @type {Map<string, string>}
   */
  const reminders = new Map();

  /**
   * @param {string} event
   * @param {Turn} ctx
   * @param {object} fields
   */
  async function fire(event, ctx, fields) {
    const root = amp.system.workspaceRoot;
    const cwd = root ? amp.helpers.filePathFromURI(root) : undefined;
    const answer = await call(event, { session_id: ctx.thread.id, cwd, ...fields });
    show(ctx, answer.notice);
    return answer;
  }

  amp.on("agent.start", async ({ message }, ctx) => {
    if (reminders.get(ctx.thread.id) === message || (await isSubagent(ctx))) return {};
    reminders.delete(ctx.thread.id);
    const answer = await fire("UserPromptSubmit", ctx, { prompt: message });
    hold(ctx.thread.id, answer.context);
    if (answer.block) {
      show(ctx, answer.block);
      await ctx.thread.cancel();
      return {};
    }
    const content = release(ctx.thread.id);
    return content ? { message: { content } } : {};
  });

  // Amp waits for every handler of these two, so a plugin that has no use for them stays out of the way.
  if (TACKROOM.events.PreToolUse) {
    amp.on("tool.call", async (use, ctx) => {
      const answer = await fire("PreToolUse", ctx, toolFields(use));
      const message = await refusal(answer, (question) => ctx.ui.confirm({ title: TACKROOM.id, message: question }));
      if (message) return { action: "reject-and-continue", message };
      hold(use.toolUseID, answer.context);
      // A handler must answer, and "allow" is how it has no objection.
      return answer.input ? { action: "modify", input: answer.input } : { action: "allow" };
    });
  }

  if (TACKROOM.events.PreToolUse || TACKROOM.events.PostToolUse || TACKROOM.events.PostToolUseFailure) {
    amp.on("tool.result", async (result, ctx) => {
      const { status, error, output } = result;
      /** @type {HookAnswer} */
      let answer = {};
      if (status === "done") answer = await fire("PostToolUse", ctx, { ...toolFields(result), tool_response: output });
      if (status === "error") answer = await fire("PostToolUseFailure", ctx, { ...toolFields(result), error });
      const text = feedback(result.toolUseID, answer);
      if (!text) return undefined;
      if (status !== "done") return { status, output, error: `${error ?? ""}\n\n${text}` };
      if (Array.isArray(output) && output[0]?.type) return { status, output: [...output, { type: "text", text }] };
      return { status, output: `${typeof output === "string" ? output : JSON.stringify(output ?? "")}\n\n${text}` };
    });
  }

  amp.on("agent.end", async ({ status, messages }, ctx) => {
    if (status !== "done" || (await isSubagent(ctx))) return undefined;
    const last = messages?.filter((message) => message.role === "assistant").at(-1);
    const text = last?.content.flatMap((part) => part.text ?? []).join("\n");
    const fields = { stop_hook_active: reminders.delete(ctx.thread.id), last_assistant_message: text };
    const { block } = await fire("Stop", ctx, fields);
    if (!block) return undefined;
    reminders.set(ctx.thread.id, block);
    return { action: "continue", userMessage: block };
  });
}
