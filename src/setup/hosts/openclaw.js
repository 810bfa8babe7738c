// memvet's plugin for OpenClaw: it passes each event to `memvet hook`, and carries out the answer.
import { execFile } from "node:child_process";

const COMMAND = ["memvet", "hook", "--host", "openclaw"];
/** OpenClaw keeps MEMORY.md from these sessions, so they get no briefing either. */
const SHARED = /:(group|channel|subagent|cron):/;

/**
 * @typedef {{ sessionId?: string, sessionKey?: string, workspaceDir?: string }} Context
 * @typedef {{ toolName?: string, params?: object, stopHookActive?: boolean }} HostEvent
 * @typedef {{ additionalContext?: string, permissionDecisionReason?: string }} Details
 * @typedef {{ reason?: string, hookSpecificOutput?: Details }} Answer
 * @typedef {(event: HostEvent, context: Context) => Promise<object | undefined>} Handler
 */

/**
 * The sessions that have begun: their workspaces, and a refusal that the agent has yet to hear.
 * @type {Map<string | undefined, { cwd?: string, unheard?: string }>}
 */
const sessions = new Map();

/**
 * A memvet that is missing or fails has no objection.
 * @param {string} event
 * @param {Context} context
 * @returns {Promise<Answer>}
 */
const ask = (event, { sessionId, workspaceDir }, more = {}) =>
  new Promise((resolve) => {
    const [program = "", ...words] = COMMAND;
    const child = execFile(program, words, { timeout: 12_000 }, (_, output) => resolve(output));
    const cwd = workspaceDir ?? sessions.get(sessionId)?.cwd;
    const payload = { hook_event_name: event, session_id: sessionId, cwd, ...more };
    child.stdin?.on("error", () => resolve(""));
    child.stdin?.end(JSON.stringify(payload));
  })
    .then(JSON.parse)
    .catch(() => ({}));

export default {
  id: "memvet",
  /** @param {{ on(hook: string, handler: Handler): void }} api */
  register(api) {
    api.on("before_prompt_build", async (_, context) => {
      const known = sessions.get(context.sessionId);
      sessions.set(context.sessionId, { cwd: context.workspaceDir });
      const text = known
        ? known.unheard
        : (await ask("SessionStart", context)).hookSpecificOutput?.additionalContext;
      return text && !SHARED.test(context.sessionKey ?? "") ? { prependContext: text } : undefined;
    });

    api.on("resolve_exec_env", async (_, { sessionId }) =>
      sessionId ? { MEMVET_SESSION: sessionId } : undefined,
    );

    api.on("before_tool_call", async ({ toolName, params }, context) => {
      const answer = await ask("PreToolUse", context, { tool_name: toolName, tool_input: params });
      const blockReason = answer.hookSpecificOutput?.permissionDecisionReason;
      return blockReason ? { block: true, blockReason } : undefined;
    });

    // OpenClaw may refuse to revise a turn that had side effects. The next turn then starts with the reason.
    api.on("before_agent_finalize", async ({ stopHookActive }, context) => {
      const { reason } = await ask("Stop", context, { stop_hook_active: stopHookActive });
      const session = sessions.get(context.sessionId);
      if (session) session.unheard = reason;
      return reason ? { action: "revise", reason } : undefined;
    });

    api.on("session_end", async (_, context) => {
      await ask("SessionEnd", context);
      sessions.delete(context.sessionId);
      return undefined;
    });
  },
};
