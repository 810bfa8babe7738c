// The pieces that the views are made of.

import { el, nodes } from "./dom.js";
import { href, hrefWith } from "./route.js";
import { ago, pathLabel, sentence } from "./words.js";

const PAGE_SIZE = 20;

/**
 * @param {Child} title
 * @param {Child} summary
 */
export function heading(title, summary) {
  return el("header", "heading", el("h1", {}, title), el("p", {}, summary));
}

/**
 * @param {string} title
 * @param {Child[]} children
 */
export function section(title, ...children) {
  return el("section", { class: "block", "aria-label": title }, el("h2", {}, title), children);
}

/**
 * An item that `j` and `k` stop at. Its key gives it the focus back when the view is drawn anew.
 * @param {string} key
 * @param {Child[]} children
 */
export function row(key, ...children) {
  return el("article", { class: "row", tabindex: -1, "data-key": key }, children);
}

/**
 * @param {string} label
 * @param {"good" | "warn" | "bad" | "plain"} tone
 */
export function badge(label, tone) {
  return el("span", `badge ${tone}`, label);
}

/**
 * Small facts on one line. Each is isolated, so that one in Arabic does not reorder the others.
 * @param {Child[]} facts
 */
export function meta(...facts) {
  return el(
    "p",
    "meta",
    facts.filter(Boolean).map((it) => el("bdi", {}, it)),
  );
}

/** @param {string} time */
export function when(time) {
  return el("time", { datetime: time, title: time }, ago(time));
}

/**
 * @param {string} path
 * @param {number} [line]
 */
export function noteLink(path, line) {
  return el(
    "a",
    { class: "path", href: href("note", { path, line }), title: path },
    pathLabel(path),
  );
}

/**
 * `text`, with what it has in backticks as code.
 * @param {string} text
 */
function withCode(text) {
  return text
    .split(/`([^`\n]+)`/)
    .map((piece, index) => (index % 2 ? el("code", {}, piece) : piece));
}

/**
 * One of memvet's messages, as a sentence.
 * @param {string} text
 */
export function prose(text) {
  return withCode(sentence(text));
}

/**
 * What a memory says.
 * @param {string} text
 */
export function fact(text) {
  return el("p", { class: "fact", dir: "auto" }, withCode(text));
}

/**
 * @param {"good" | "warn" | "bad"} tone
 * @param {Child[]} children
 */
export function notice(tone, ...children) {
  return el("div", `notice ${tone}`, children);
}

/** @param {unknown} error */
export function failure(error) {
  const { message, hint } = /** @type {Problem} */ (error);
  return notice("bad", el("b", {}, prose(message)), " ", prose(hint ?? ""));
}

/**
 * @param {string} title
 * @param {Child} next What to do about it.
 */
export function empty(title, next) {
  return el(
    "div",
    "empty",
    el("h2", {}, title),
    el("p", {}, typeof next === "string" ? prose(next) : next),
  );
}

export function loading(text = "Reading the vault…") {
  return el("p", "loading", text);
}

/**
 * A fold whose content is fetched when it is first opened.
 * @param {string} key
 * @param {string} summary
 * @param {() => Promise<Child>} content
 */
export function unfolding(key, summary, content) {
  const body = el("div");
  const details = el("details", { "data-key": key }, el("summary", {}, summary), body);
  const fill = async () => {
    body.append(loading());
    body.replaceChildren(...nodes(await content().catch(failure)));
  };
  details.addEventListener("toggle", fill, { once: true });
  return details;
}

/**
 * Links that choose the value of `key`. The first is the default.
 * @param {URLSearchParams} query
 * @param {string} key
 * @param {[value: string, label: string][]} choices
 */
export function tabs(query, key, choices) {
  const tab = (/** @type {[string, string]} */ [value, label]) =>
    el(
      "a",
      {
        href: hrefWith({ [key]: value, offset: null }),
        "aria-current": (query.get(key) ?? "") === value && "true",
        "data-key": `tab ${value}`,
      },
      label,
    );
  return el("nav", { class: "tabs", "aria-label": "Show" }, choices.map(tab));
}

/** @param {URLSearchParams} query */
export function paging(query) {
  return { offset: Math.max(0, Math.trunc(Number(query.get("offset"))) || 0), limit: PAGE_SIZE };
}

/**
 * @param {URLSearchParams} query
 * @param {number} shown
 * @param {number | boolean} more How many follow, or only whether any do.
 */
export function pager(query, shown, more) {
  const { offset } = paging(query);
  if (!offset && !more) return null;
  const link = (/** @type {string} */ label, /** @type {number} */ to) =>
    el(
      "a",
      { class: "button", href: hrefWith({ offset: Math.max(0, to) }), "data-key": `page ${label}` },
      label,
    );
  const total =
    typeof more === "number" ? ` of ${(offset + shown + more).toLocaleString("en")}` : "";
  return el(
    "nav",
    { class: "pager", "aria-label": "Pages" },
    el(
      "span",
      {},
      shown ? `${offset + 1}–${offset + shown}${total}` : "Nothing is left on this page",
    ),
    offset > 0 && link("Previous", offset - PAGE_SIZE),
    Boolean(more) && link("Next", offset + PAGE_SIZE),
  );
}

/** @param {Finding[] | undefined} findings */
export function warnings(findings = []) {
  return findings.map((it) => notice("warn", prose(it.message), " ", noteLink(it.path, it.line)));
}
