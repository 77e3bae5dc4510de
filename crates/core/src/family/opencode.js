
// The half for agents whose plugins export `{ id, server }`, where `server` returns a map of hooks.

/**
 * @typedef {Record<string, unknown>} ToolArgs
 * @typedef {{ tool: string, sessionID: string, callID: string }} ToolUse
 * @typedef {{ id?: string, type: string, text?: string, synthetic?: boolean }} MessagePart
 * @typedef {{ message: { id: string }, parts: MessagePart[] }} Message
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
  /**
   * For each session of a subagent, what its hooks are told. As in Claude Code, that is the user's session.
   * @type {Map<string, { session_id: string, agent_id: string, agent_type?: string }>}
   */
  const subagents = new Map();
  /**
   * The model's latest text in each session's turn.
   * @type {Map<string, string>}
   */
  const lastTexts = new Map();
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
    const answer = await call(event, { session_id: session, cwd: directory, ...subagents.get(session), ...fields });
    show(answer.notice);
    return answer;
  }

  /**
   * Tells whether the session is a subagent's, and remembers it if so.
   * @param {string} id
   * @param {string | undefined} agent
   */
  async function isSubagent(id, agent) {
    if (sessions.has(id)) return false;
    const found = await client.session.get({ path: { id } }).catch(() => undefined);
    const parent = found?.data?.parentID;
    if (!parent) return false;
    subagents.set(id, { session_id: subagents.get(parent)?.session_id ?? parent, agent_id: id, agent_type: agent });
    return true;
  }

  /**
   * Adds text that reaches the model without being shown as the user's words.
   * @param {string} sessionID
   * @param {Message} output
   * @param {string | undefined} text
   */
  function addContext(sessionID, { message, parts }, text) {
    // Parts are sorted by id.
    const id = `${parts.at(-1)?.id ?? `prt_${message.id}`}0`;
    const context = { id, sessionID, messageID: message.id, type: "text", text, synthetic: true };
    if (text) parts.push(context);
  }

  /** @param {string} id */
  async function stop(id) {
    const last_assistant_message = lastTexts.get(id);
    lastTexts.delete(id);
    if (subagents.has(id)) {
      await fire("SubagentStop", id, { last_assistant_message });
      subagents.delete(id);
    }

    const session = sessions.get(id);
    if (!session?.running) return;
    session.running = false;
    const { block } = await fire("Stop", id, { stop_hook_active: session.keptGoing, last_assistant_message });
    if (!block) return;
    session.keptGoing = true;
    const parts = [{ type: "text", text: block, synthetic: true }];
    await client.session.promptAsync({ path: { id }, body: { ...session.speaker, parts } }).catch(() => {});
  }

  return {
    /**
     * @param {{ sessionID: string } & Speaker} input
     * @param {Message} output
     */
    async "chat.message"({ sessionID, agent, model }, output) {
      if (await isSubagent(sessionID, agent)) {
        const { context } = await fire("SubagentStart", sessionID, {});
        addContext(sessionID, output, context);
        return;
      }
      const texts = output.parts.filter((part) => part.type === "text");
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
      addContext(sessionID, output, release(sessionID));
    },

    /**
     * @param {{ sessionID: string }} input
     * @param {{ text: string }} output
     */
    async "experimental.text.complete"({ sessionID }, { text }) {
      lastTexts.set(sessionID, text);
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
