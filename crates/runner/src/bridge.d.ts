// An installed bridge is one module: a line that defines TACKROOM, then bridge.js, then an agent's own half.

declare const TACKROOM: {
  /** The plugin's name. */
  id: string;
  /** The runner: an absolute path, or a bare name to find on PATH. */
  command: string;
  /** The runner's arguments for each event that the plugin has hooks on. */
  events: Record<string, string[] | undefined>;
};

/** A payload with the plugin format's field names, but the agent's own tool names and input keys. */
interface HookPayload {
  session_id?: string;
  cwd?: string;
  [field: string]: unknown;
}

/** What `tackroom_core::family::bridge` prints. With no member, it is no opinion. */
interface HookAnswer {
  /** Why the call or the prompt is refused; at Stop, why the agent must go on. */
  block?: string;
  /** Why the user must decide. */
  ask?: string;
  /** Text for the model. */
  context?: string;
  /** The tool's whole new input. */
  input?: Record<string, unknown>;
  /** Text for the user. */
  notice?: string;
}
