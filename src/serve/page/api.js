// Calls memvet's operations: on the server, or in an export from its files.

import { exportedReply } from "./exported.js";

export const isExport = document.body.hasAttribute("data-exported");

const NO_SERVER = {
  code: "NO_SERVER",
  message: "memvet does not answer",
  hint: "run `memvet serve --open` in the vault; if it comes back at this address, the page goes on by itself",
};
const NO_TOKEN = {
  code: "UNAUTHORIZED",
  message: "this page is locked, as its address lacks the key of the running server",
  hint: "run `memvet serve --open` in the vault, or open the whole address that it printed",
};

class Refusal extends Error {
  /** @param {Problem} problem */
  constructor({ code, message, hint }) {
    super(message);
    this.code = code;
    this.hint = hint;
  }
}

let token = "";

/** Moves the token from the address to this tab's storage, so that no copied link carries it. */
export function takeToken() {
  const given = /^#([0-9a-f]{48})$/.exec(location.hash)?.[1];
  token = given ?? token;
  if (given) history.replaceState(null, "", "#/review");
  try {
    token ||= sessionStorage.getItem("token") ?? "";
    sessionStorage.setItem("token", token);
  } catch {
    // A frame may have no storage. The token then lasts until the page is reloaded.
  }
}

/**
 * @param {string} name
 * @param {Input} input
 * @param {string} [key]
 * @returns {Promise<Envelope>}
 */
async function served(name, input, key) {
  const headers = new Headers({ authorization: `Bearer ${token}` });
  headers.set("content-type", "application/json");
  if (key) headers.set("idempotency-key", key);
  const request = name === "pulse" ? {} : { method: "POST", body: JSON.stringify(input) };
  const attempt = async () => {
    const response = await fetch(`page/${name}`, { ...request, headers });
    return response.status === 401 ? { ok: false, error: NO_TOKEN } : response.json();
  };
  // The server may have closed an idle connection just now.
  return attempt()
    .catch(attempt)
    .catch(() => ({ ok: false, error: NO_SERVER }));
}

/**
 * @template {keyof Replies} Name
 * @param {Name} name
 * @param {Input} input
 * @param {string} [key] For a write: however often it is sent, it is applied once.
 * @returns {Promise<Replies[Name]>}
 */
export async function call(name, input = {}, key = undefined) {
  const reply = await (isExport ? exportedReply(name, input) : served(name, input, key));
  if (reply.error) throw new Refusal(reply.error);
  return /** @type {Replies[Name]} */ (reply.data);
}
