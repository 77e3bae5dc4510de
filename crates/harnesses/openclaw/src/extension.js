
// OpenClaw's half.

/**
 * @typedef {{ sessionId?: string, sessionKey?: string, runId?: string, workspaceDir?: string }} Run
 * @typedef {{ toolName: string, toolCallId?: string, params: Record<string, unknown> }} ToolUse
 * @typedef {object} Events
 * @property {{ prompt: string, currentUserMessage?: string }} before_prompt_build
 * @property {object} before_agent_run
 * @property {ToolUse} before_tool_call
 * @property {ToolUse & { result?: unknown, error?: string }} after_tool_call
 * @property {{ stopHookActive: boolean, lastAssistantMessage?: string }} before_agent_finalize
 * @property {{ reason?: string }} session_end
 *
 * @typedef {<E extends keyof Events>(
 *   name: E,
 *   handler: (event: Events[E], ctx: Run) => unknown,
 *   options: { timeoutMs: number },
 * ) => void} Subscribe
 */

// Its own limit is 15 seconds, after which it blocks the call. The runner keeps each script's limit.
const PATIENT = { timeoutMs: 600_000 };

/**
 * The latest prompt of each session. It may be built several times in one run, and its hooks run once.
 * @type {Map<string, { runId?: string, workspaceDir?: string, block?: string, context: string, keptGoing?: boolean }>}
 */
const prompts = new Map();

/** @param {Run} ctx */
const sessionOf = (ctx) => ctx.sessionId ?? ctx.sessionKey ?? "";

/** @param {Run} ctx */
const isSubagent = (ctx) => /(^|:)subagent:/.test(ctx.sessionKey ?? "");

/** @param {ToolUse} use */
const toolFields = (use) => ({ tool_name: use.toolName, tool_input: use.params, tool_use_id: use.toolCallId });

/** @param {{ on: Subscribe, logger: { warn(message: string): void } }} api */
function register(api) {
  /**
   * @param {string} event
   * @param {Run} ctx
   * @param {object} fields
   */
  async function fire(event, ctx, fields) {
    // A tool's events do not name the workspace.
    const cwd = ctx.workspaceDir ?? prompts.get(sessionOf(ctx))?.workspaceDir;
    const answer = await call(event, { session_id: sessionOf(ctx), cwd, ...fields });
    if (answer.notice) api.logger.warn(`${TACKROOM.id}: ${answer.notice}`);
    return answer;
  }

  /**
   * Subscribes only where the plugin has hooks, since a subscriber can change how a turn is run.
   * @template {keyof Events} E
   * @param {string} event
   * @param {E} name
   * @param {(event: Events[E], ctx: Run) => unknown} handler
   */
  function on(event, name, handler) {
    if (TACKROOM.events[event]) api.on(name, handler, PATIENT);
  }

  /**
   * @param {Events["before_prompt_build"]} event
   * @param {Run} ctx
   */
  async function buildPrompt({ prompt, currentUserMessage }, ctx) {
    const session = sessionOf(ctx);
    let latest = prompts.get(session);
    if (!ctx.runId || latest?.runId !== ctx.runId) {
      const fields = { prompt: currentUserMessage || prompt };
      const answer = isSubagent(ctx) ? {} : await fire("UserPromptSubmit", ctx, fields);
      hold(session, answer.context);
      const context = answer.block ? "" : release(session);
      latest = { runId: ctx.runId, workspaceDir: ctx.workspaceDir, block: answer.block, context };
      prompts.set(session, latest);
    }
    return latest.context ? { prependContext: latest.context } : undefined;
  }
  api.on("before_prompt_build", buildPrompt, PATIENT);

  on("UserPromptSubmit", "before_agent_run", (_, ctx) => {
    const reason = prompts.get(sessionOf(ctx))?.block;
    return reason ? { outcome: "block", reason, message: reason } : { outcome: "pass" };
  });

  on("PreToolUse", "before_tool_call", async (use, ctx) => {
    const { block, ask, input } = await fire("PreToolUse", ctx, toolFields(use));
    if (block) return { block: true, blockReason: block };
    if (ask) return { params: input, requireApproval: { title: TACKROOM.id, description: ask } };
    return input ? { params: input } : undefined;
  });

  on("PostToolUse", "after_tool_call", async (use, ctx) => {
    // It also reports calls that failed or were blocked.
    if (!use.error) await fire("PostToolUse", ctx, { ...toolFields(use), tool_response: use.result });
  });

  on("Stop", "before_agent_finalize", async ({ stopHookActive, lastAssistantMessage }, ctx) => {
    if (isSubagent(ctx)) return undefined;
    // Its own flag stays false while its built-in runner goes on.
    const latest = prompts.get(sessionOf(ctx));
    const active = stopHookActive || Boolean(latest?.keptGoing);
    const fields = { stop_hook_active: active, last_assistant_message: lastAssistantMessage };
    const { block } = await fire("Stop", ctx, fields);
    if (latest) latest.keptGoing = Boolean(block);
    return block ? { action: "revise", reason: block } : undefined;
  });

  /**
   * @param {Events["session_end"]} event
   * @param {Run} ctx
   */
  async function endSession({ reason }, ctx) {
    const cleared = reason === "new" || reason === "reset";
    if (!isSubagent(ctx)) await fire("SessionEnd", ctx, { reason: cleared ? "clear" : "other" });
    prompts.delete(sessionOf(ctx));
  }
  api.on("session_end", endSession, PATIENT);
}

export default { id: `${TACKROOM.id}-hooks`, register };
