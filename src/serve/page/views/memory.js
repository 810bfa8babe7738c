// Memory: what the agent believes, and how far each fact can be trusted.

import { call, isExport } from "../api.js";
import { el } from "../parts/dom.js";
import {
  badge,
  empty,
  fact,
  failure,
  heading,
  meta,
  noteLink,
  pager,
  paging,
  prose,
  row,
  tabs,
  unfolding,
  when,
} from "../parts/layout.js";
import { href, hrefWith, redraw } from "../parts/route.js";
import { done } from "../parts/words.js";
import { byline } from "./activity.js";

const TYPING_MS = 200;

const STANDINGS = /** @type {const} */ ({
  current: ["Current", "good"],
  stale: ["Stale", "warn"],
  contested: ["Contested", "bad"],
  superseded: ["Superseded", "plain"],
});

/** @param {Visit} visit */
export async function memory({ query }) {
  const [words, notes] = [query.get("q") ?? "", query.get("in") === "notes"];
  const asked = { query: words.trim() || undefined, notes, ...paging(query) };
  const found = await call("recall", asked).then(
    ({ memories, omitted }) => [
      memories.length ? el("section", "sheet", memories.map(factRow)) : nothingFound(words, notes),
      pager(query, memories.length, omitted),
    ],
    failure,
  );
  return [
    heading(
      "Memory",
      "What the agent believes, where each fact came from, and whether it still holds.",
    ),
    el(
      "div",
      "toolbar",
      searchField(words),
      tabs(query, "in", [
        ["", "Memory"],
        ["notes", "All notes"],
      ]),
    ),
    found,
  ];
}

/** @param {string} words */
function searchField(words) {
  const field = el("input", {
    type: "search",
    placeholder: "Search",
    "aria-label": "Search",
    "data-key": "search",
  });
  let timer = 0;
  field.value = words;
  field.addEventListener("input", () => {
    history.replaceState(null, "", hrefWith({ q: field.value, offset: null }));
    clearTimeout(timer);
    timer = setTimeout(redraw, TYPING_MS);
  });
  return el("div", "search", field);
}

/**
 * @param {string} words
 * @param {boolean} inNotes
 */
function nothingFound(words, inNotes) {
  if (!words)
    return empty(
      "The memory is empty",
      "an agent fills it with `memvet add` or `memvet remember`; choose All notes to see the rest of the vault",
    );
  return empty(
    "Nothing matches",
    inNotes ? "try other words" : "try other words, or look in All notes",
  );
}

/** @param {Standing} it */
export function standingBadge({ standing }) {
  if (!standing) return null;
  const [label, tone] = STANDINGS[standing];
  return badge(label, tone);
}

/** @param {Standing} it */
export function doubts({ standing, supersededBy, doubts = [] }) {
  const said = [
    ...doubts.map(prose),
    supersededBy && `Replaced by ${supersededBy}.`,
    standing === "contested" && [
      "Another fact disagrees: see ",
      el("a", { href: href("conflicts") }, "Conflicts"),
      ".",
    ],
  ];
  return said.filter(Boolean).map((it) => el("p", "doubt", it));
}

/** @param {Hit} hit */
function factRow(hit) {
  const name = hit.id ?? `${hit.path}:${hit.line}`;
  return row(
    name,
    el("div", "split", fact(hit.content + (hit.cut ? "…" : "")), standingBadge(hit)),
    doubts(hit),
    meta(
      noteLink(hit.path, hit.line),
      hit.entity,
      hit.id && `${hit.status} memory`,
      hit.source !== hit.path && hit.source && `from ${hit.source}`,
      hit.created ? ["learned ", when(hit.created)] : "undated",
      hit.tags?.map((tag) => `#${tag}`).join(" "),
      isExport && el("a", { href: href("activity", { path: hit.path }) }, "history"),
    ),
    !isExport && factHistory(name, `${hit.path}:${hit.line}`),
  );
}

/**
 * @param {string} name
 * @param {string} place Another system's memory has no history under its id.
 */
function factHistory(name, place) {
  const step = (/** @type {Transaction} */ it, verb = done(it.op).replace(/ (to|in)$/, "")) =>
    el("div", {}, el("b", {}, verb), it.reason && [": ", it.reason], byline(it));
  const origin = (/** @type {Replies["why"]} */ it) => {
    if (it.kind === "uncommitted") return el("p", {}, "No commit holds this yet.");
    return it.kind === "commit"
      ? step(it, "Committed")
      : [it, ...(it.earlier ?? [])].map((one) => step(one));
  };
  return unfolding(`history ${name}`, "History", async () => {
    const why = await call("why", { target: name }).catch(() => call("why", { target: place }));
    return el("div", "history", origin(why));
  });
}
