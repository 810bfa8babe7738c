// memvet's plugin for OpenCode: it passes each event to `memvet hook`, and carries out the answer.
import { spawnSync } from "node:child_process";

const COMMAND = ["memvet", "hook", "--host", "opencode"];

/**
 * @typedef {{ sessionID: string }} InSession
 * @typedef {{ agent?: string, model?: object }} Speaker
 * @typedef {{ additionalContext?: string, permissionDecisionReason?: string }} Details
 * @typedef {{ reason?: string, hookSpecificOutput?: Details }} Answer
 * @typedef {InSession & { type: string, reason?: string }} Part
 * @typedef {{ info?: { id: string, parentID?: string }, part?: Part }} Properties
 * @typedef {{ session: { prompt(request: object): Promise<unknown> } }} Client
 */

/** @param {{ client: Client, directory: string }} host */
export const Memvet = async ({ client, directory }) => {
  /** @type {Map<string, string | undefined>} */
  const briefings = new Map();
  /** @type {Map<string, Speaker>} */
  const speakers = new Map();
  /** @type {Map<string, string>} */
  const parents = new Map();

  /** A subagent's work counts as that of the session that started it. @param {string} id */
  const top = (id) => parents.get(id) ?? id;

  /**
   * A memvet that is missing or fails has no objection.
   * @param {string} event
   * @param {string} id
   * @returns {Answer}
   */
  const ask = (event, id, more = {}) => {
    const [program = "", ...words] = COMMAND;
    const payload = { hook_event_name: event, session_id: top(id), cwd: directory, ...more };
    const input = JSON.stringify(payload);
    try {
      const options = { input, cwd: directory, env: process.env, timeout: 30_000 };
      return JSON.parse(spawnSync(program, words, options).stdout.toString());
    } catch {
      return {};
    }
  };

  return {
    /** @param {InSession} input @param {{ message: Speaker }} output */
    "chat.message": async ({ sessionID }, { message }) => {
      speakers.set(sessionID, { agent: message.agent, model: message.model });
    },

    /** @param {Partial<InSession>} input @param {{ system: string[] }} output */
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      if (!sessionID || system[0]?.startsWith("You are a title generator")) return;
      const id = top(sessionID);
      if (!briefings.has(id)) {
        briefings.set(id, ask("SessionStart", id).hookSpecificOutput?.additionalContext);
      }
      const briefing = briefings.get(id);
      if (briefing) system.push(briefing);
    },

    /** @param {Partial<InSession>} input @param {{ env: Record<string, string> }} output */
    "shell.env": async ({ sessionID }, { env }) => {
      if (sessionID && !process.env.MEMVET_SESSION) env.MEMVET_SESSION = top(sessionID);
    },

    /** @param {InSession & { tool: string }} input @param {{ args: object }} output */
    "tool.execute.before": async ({ tool, sessionID }, { args }) => {
      const answer = ask("PreToolUse", sessionID, { tool_name: tool, tool_input: args });
      const refusal = answer.hookSpecificOutput?.permissionDecisionReason;
      if (refusal) throw new Error(refusal);
    },

    /** @param {{ event: { type: string, properties?: Properties } }} input */
    event: async ({ event }) => {
      const { info, part } = event.properties ?? {};
      if (event.type === "session.created" && info?.parentID) {
        parents.set(info.id, top(info.parentID));
      }
      const isLastStep = part?.type === "step-finish" && part.reason === "stop";
      if (!isLastStep || parents.has(part.sessionID)) return;
      // OpenCode has no hook for the end of a turn, but it goes on if a new message waits when its
      // last step ends. It does not wait for this function, which is why `ask` blocks.
      const { reason } = ask("Stop", part.sessionID);
      if (!reason) return;
      const parts = [{ type: "text", text: reason, synthetic: true }];
      const body = { ...speakers.get(part.sessionID), noReply: true, parts };
      await client.session.prompt({ path: { id: part.sessionID }, body });
    },

    dispose: async () => {
      for (const id of briefings.keys()) ask("SessionEnd", id);
    },
  };
};
