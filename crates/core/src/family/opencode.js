
// The half for agents whose plugins export `{ id, server }`, where `server` returns a map of hooks.

/**
 * @typedef {Record<string, unknown>} ToolArgs
 * @typedef {{ tool: string, sessionID: string, callID: string }} ToolUse
 * @typedef {{ id?: string, type: string, text?: string, synthetic?: boolean }} MessagePart
 * @typedef {{ agent?: string, model?: object }} Speaker
 * @typedef {object} Client
 * @property {{ showToast(request: { body: object }): Promise<unknown> }} tui
 * @property {object} session
 * @property {(request: { path: object }) => Promise<{ data?: { parentID?: string } }>} session.get
 * @property {(request: { path: object, body: object }) => Promise<unknown>} session.promptAsync
 */

/** @param {{ client: Client, directory: string }} host */
async function server({ client, directory }) {
  /**
   * The sessions in which the user has spoken; a subagent's is never among them.
   * @type {Map<string, { speaker: Speaker, running: boolean, keptGoing: boolean }>}
   */
  const sessions = new Map();
  /** @type {Promise<unknown>} */
  let stopping = Promise.resolve();

  /** @param {string | undefined} message */
  function show(message) {
    if (message) client.tui.showToast({ body: { title: TACKROOM.id, message, variant: "warning" } }).catch(() => {});
  }

  /**
   * @param {string} event
   * @param {string} session
   * @param {object} fields
   */
  async function fire(event, session, fields) {
    const answer = await call(event, { session_id: session, cwd: directory, ...fields });
    show(answer.notice);
    return answer;
  }

  /** @param {string} id */
  async function isSubagent(id) {
    if (sessions.has(id)) return false;
    const found = await client.session.get({ path: { id } }).catch(() => undefined);
    return Boolean(found?.data?.parentID);
  }

  /** @param {string} id */
  async function stop(id) {
    const session = sessions.get(id);
    if (!session?.running) return;
    session.running = false;
    const { block } = await fire("Stop", id, { stop_hook_active: session.keptGoing });
    if (!block) return;
    session.keptGoing = true;
    const parts = [{ type: "text", text: block, synthetic: true }];
    await client.session.promptAsync({ path: { id }, body: { ...session.speaker, parts } }).catch(() => {});
  }

  return {
    /**
     * @param {{ sessionID: string } & Speaker} input
     * @param {{ message: { id: string }, parts: MessagePart[] }} output
     */
    async "chat.message"({ sessionID, agent, model }, { message, parts }) {
      if (await isSubagent(sessionID)) return;
      const texts = parts.filter((part) => part.type === "text");
      const typed = texts.filter((part) => !part.synthetic);
      const fromUser = typed.length > 0 || texts.length === 0;
      const keptGoing = !fromUser && Boolean(sessions.get(sessionID)?.keptGoing);
      const session = { speaker: { agent, model }, running: !fromUser, keptGoing };
      sessions.set(sessionID, session);
      if (!fromUser) return;

      const answer = await fire("UserPromptSubmit", sessionID, { prompt: typed.map((part) => part.text).join("\n") });
      hold(sessionID, answer.context);
      if (answer.block) {
        show(answer.block);
        throw new Error(answer.block);
      }
      session.running = true;
      const text = release(sessionID);
      // Parts are sorted by id, and a synthetic one reaches the model without being shown as the user's words.
      const id = `${parts.at(-1)?.id ?? `prt_${message.id}`}0`;
      const context = { id, sessionID, messageID: message.id, type: "text", text, synthetic: true };
      if (text) parts.push(context);
    },

    /**
     * @param {ToolUse} use
     * @param {{ args: ToolArgs }} output
     */
    async "tool.execute.before"({ tool, sessionID, callID }, { args }) {
      const answer = await fire("PreToolUse", sessionID, { tool_name: tool, tool_input: args, tool_use_id: callID });
      if (answer.block) throw new Error(answer.block);
      hold(callID, answer.context);
      if (!answer.input) return;
      // The agent goes on with this very object.
      for (const key of Object.keys(args)) delete args[key];
      Object.assign(args, answer.input);
    },

    /**
     * @param {ToolUse & { args: ToolArgs }} use
     * @param {{ output?: string, content?: MessagePart[] } | undefined} result An MCP tool's has `content`.
     */
    async "tool.execute.after"({ tool, sessionID, callID, args }, result) {
      const response = result?.output ?? result?.content;
      const fields = { tool_name: tool, tool_input: args, tool_use_id: callID, tool_response: response };
      const text = feedback(callID, await fire("PostToolUse", sessionID, fields));
      if (!text || !result) return;
      if (result.content) result.content.push({ type: "text", text });
      else result.output = `${result.output ?? ""}\n\n${text}`;
    },

    /** @param {{ sessionID: string }} input */
    async "experimental.session.compacting"({ sessionID }) {
      await fire("PreCompact", sessionID, {});
    },

    /** @param {{ event: { type: string, properties?: { sessionID?: string } } }} input */
    async event({ event }) {
      const id = event.properties?.sessionID ?? "";
      const session = sessions.get(id);
      // A turn that failed, or that the user cut short, is not to be kept going.
      if (session && event.type === "session.error") session.running = false;
      if (event.type === "session.idle") stopping = Promise.all([stopping, stop(id)]);
    },

    async dispose() {
      // The agent does not wait for event handlers, and would exit under the Stop hooks.
      await stopping;
      await Promise.all([...sessions.keys()].map((id) => fire("SessionEnd", id, { reason: "other" })));
    },
  };
}

export default { id: TACKROOM.id, server };
