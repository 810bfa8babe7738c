// Conflicts: the facts that disagree, and those that may no longer hold.

import { call } from "../api.js";
import { action, actions, report, withReason, write } from "../parts/actions.js";
import { el } from "../parts/dom.js";
import {
  empty,
  fact,
  heading,
  meta,
  noteLink,
  pager,
  paging,
  prose,
  row,
  tabs,
} from "../parts/layout.js";
import { counted, day } from "../parts/words.js";

/** @param {Visit} visit */
export async function conflicts({ query }) {
  const list = await (query.get("show") ? staleFacts(query) : disagreements(query));
  return [
    heading("Conflicts", "Facts that disagree, and facts that may no longer hold."),
    el(
      "div",
      "toolbar",
      tabs(query, "show", [
        ["", "Disagreements"],
        ["stale", "Stale"],
      ]),
    ),
    list,
  ];
}

/** @param {URLSearchParams} query */
async function disagreements(query) {
  const { conflicts: open, omitted } = await call("conflicts", paging(query));
  return [
    open.length
      ? el("section", "sheet", open.map(conflictRow))
      : empty(
          "No facts disagree",
          "memvet compares facts by their words; `memvet conflicts log A B` records one that it cannot see",
        ),
    pager(query, open.length, omitted),
  ];
}

/** @param {Conflict} it */
function conflictRow(it) {
  const side = (/** @type {"a" | "b"} */ name) =>
    el(
      "div",
      "side",
      fact(it[name].text),
      meta(name === "a" ? "earlier" : "later", noteLink(it[name].path, it[name].line)),
      actions(action("Keep this one…", () => keepSide(it, name))),
    );
  const precedents = it.precedents?.map(({ by, time, state, kept, reason }) =>
    el(
      "p",
      "doubt",
      `${by} ${state} a conflict like it on ${day(time)}`,
      kept && `, and kept “${kept}”`,
      reason && `: ${reason}`,
    ),
  );
  return row(
    it.id,
    el("h3", {}, [it.entity, it.key].filter(Boolean).join(": ") || "Two facts disagree"),
    it.reason && el("p", "reason", it.reason),
    meta(
      it.ageDays ? `open for ${counted(it.ageDays, "day")}` : null,
      it.dependants > 0 && `${counted(it.dependants, "memory")} drawn from it`,
    ),
    el("div", "sides", side("a"), side("b")),
    precedents,
    actions(action("Both are true…", () => dismiss(it))),
  );
}

/**
 * @param {Conflict} it
 * @param {"a" | "b"} name
 */
function keepSide(it, name) {
  const [kept, other] = name === "a" ? [it.a, it.b] : [it.b, it.a];
  const words = {
    title: "Keep this fact?",
    detail: [
      fact(kept.text),
      el(
        "p",
        "reason",
        "This one will be marked as superseded, and stays on record: ",
        el("q", {}, other.text),
      ),
    ],
    label: "Why? (Optional)",
    confirm: "Keep it",
  };
  withReason(words, async (reason) =>
    report(await write("conflicts_resolve", { id: it.id, keep: kept.viewId, reason }), "Settled."),
  );
}

/** @param {Conflict} it */
function dismiss({ id }) {
  const words = {
    title: "Dismiss this conflict?",
    detail: el("p", {}, "Both facts stay as they are. If either changes, memvet asks again."),
    label: "Why do both hold? (Optional)",
    confirm: "Dismiss",
  };
  withReason(words, async (reason) =>
    report(await write("conflicts_dismiss", { id, reason }), "Dismissed."),
  );
}

/** @param {URLSearchParams} query */
async function staleFacts(query) {
  const { review, reviewOmitted } = await call("sweep", { dry_run: true, ...paging(query) });
  return [
    review.length
      ? el("section", "sheet", review.map(staleRow))
      : empty(
          "No memory is stale",
          "one shows here when its time is up, its sources change, or nobody has confirmed it for long",
        ),
    pager(query, review.length, reviewOmitted),
  ];
}

/** @param {Doubt} it */
function staleRow({ id, path, text, reason, viewId }) {
  const reconfirm = async () =>
    report(await write("reconfirm", { id, shown: viewId }), "Reconfirmed.");
  return row(
    id,
    el(
      "div",
      "split",
      el(
        "div",
        {},
        fact(text),
        el("p", "doubt", prose(reason)),
        meta(noteLink(path), !viewId && "another tool's note: change it there"),
      ),
      viewId && actions(action("It still holds", reconfirm, { key: "a", applies: viewId })),
    ),
  );
}
