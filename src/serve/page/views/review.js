// Review: the proposals that wait, by session.

import { call } from "../api.js";
import { action, actions, isChanged, report, toast, withReason, write } from "../parts/actions.js";
import { diffs, fileNames } from "../parts/diff.js";
import { el } from "../parts/dom.js";
import {
  badge,
  empty,
  fact,
  heading,
  meta,
  noteLink,
  notice,
  pager,
  paging,
  prose,
  row,
  warnings,
  when,
} from "../parts/layout.js";
import { href } from "../parts/route.js";
import { asked, counted, pathLabel } from "../parts/words.js";
import { edit } from "./edit.js";

/** @param {Visit} visit */
export async function review({ query }) {
  const only = query.get("session");
  const reply = await call("pending", { diffs: true, session: only, ...paging(query) });
  const { proposals, sessions } = reply;
  const total = sessions.reduce((sum, it) => sum + it.proposals, 0);
  const summary = total
    ? `${counted(total, "proposal")} from ${counted(sessions.length, "session")}. Nothing changes until you approve it.`
    : "Changes that need your approval wait here.";
  const groups = [...new Set(proposals.map((it) => it.session))].map((session) =>
    sessionGroup(
      proposals.filter((it) => it.session === session),
      sessions.find((it) => it.session === session)?.proposals ?? 0,
      only !== null,
    ),
  );
  const activity = el("a", { href: href("activity") }, "Activity");
  return [
    heading("Review", [
      summary,
      only && [" ", el("a", { href: href("review") }, "Show all sessions")],
    ]),
    groups,
    !total &&
      empty("Nothing waits for you", ["See what the agent did by itself under ", activity, "."]),
    pager(query, proposals.length, reply.omitted),
  ];
}

/**
 * @param {Proposal[]} shown
 * @param {number} total
 * @param {boolean} isAlone
 */
function sessionGroup(shown, total, isAlone) {
  const { session } = shown[0];
  const actors = [...new Set(shown.map((it) => it.actor))].join(", ");
  // A write that waits only for git was promised to the agent, so it is rejected only by itself.
  const [ready, closable] = [
    shown.filter((it) => it.state === "pending"),
    shown.filter((it) => !it.held),
  ];
  const these = (/** @type {Proposal[]} */ some) =>
    `${some.length === total ? "all" : "these"} ${some.length}`;
  const rest = el("a", { href: href("review", { session }) }, `all ${total}`);
  return el(
    "section",
    { class: "sheet", "aria-label": `Session ${session}` },
    el(
      "header",
      "sheet-head",
      el(
        "div",
        {},
        el("h2", {}, actors || "Unreadable"),
        meta(
          session && `session ${session}`,
          counted(shown.length, "proposal"),
          session && shown.length < total && !isAlone && ["show ", rest],
        ),
      ),
      actions(
        ready.length > 1 &&
          action(`Approve ${these(ready)}`, () => approveAll(ready), {
            applies: ready.map((it) => it.viewId).join(),
          }),
        closable.length > 1 && action(`Reject ${these(closable)}…`, () => reject(closable)),
      ),
    ),
    shown.map(proposalRow),
  );
}

/** @param {Proposal} it */
function proposalRow(it) {
  const isStale = it.state === "stale";
  const applies = !isStale || it.canRebase;
  const isEditable = applies && !["delete", "undo", "move"].includes(it.op ?? "");
  const relinked = it.op === "move" ? it.files.filter((file) => !fileNames(file).from) : [];
  const path = it.files.some(
    (file) => file.head[1]?.startsWith("new file") && fileNames(file).path === it.path,
  )
    ? el("span", "path", it.path)
    : noteLink(it.path);
  return row(
    it.id,
    el(
      "h3",
      {},
      it.op ? [asked(it.op), " ", path] : `${it.id} cannot be shown`,
      isStale && badge("Out of date", "warn"),
      it.held && badge("Waits for git", "plain"),
    ),
    it.memory &&
      el(
        "div",
        "side",
        fact(it.memory.text),
        meta(it.memory.tags.map((tag) => `#${tag}`).join(" ")),
      ),
    it.op && [
      el("p", "reason", it.reason || el("i", {}, "No reason was given.")),
      meta(
        it.actor,
        when(it.created),
        !it.waitsFor.endsWith("trusted zone") && `asks because ${it.waitsFor.replaceAll("`", "")}`,
      ),
    ],
    isStale &&
      notice(
        "warn",
        prose(it.staleReason ?? ""),
        it.canRebase
          ? " This is what it would do to the note as it is now."
          : " It no longer fits. Reject it, and the agent can propose it again.",
      ),
    diffs(it.files.filter((file) => !relinked.includes(file))),
    relinked.length > 0 && [
      el("p", "reason", `It also updates the links in ${counted(relinked.length, "note")}:`),
      diffs(relinked),
    ],
    !isStale && !it.files.length && el("p", "reason", "It would change nothing now."),
    warnings(it.warnings),
    actions(
      applies &&
        action(isStale ? "Approve anyway" : "Approve", () => approve(it), {
          class: isStale ? undefined : "primary",
          key: "a",
          applies: it.viewId,
        }),
      isEditable && action("Edit…", () => edit(it), { key: "e" }),
      action("Reject…", () => reject([it]), { key: "r" }),
    ),
  );
}

/** @param {Proposal} it */
async function approve(it) {
  const input = { ids: [it.id], shown: [it.viewId], rebase: it.canRebase };
  report(await write("approve", input), `Approved: ${pathLabel(it.path)}`);
}

/** @param {Proposal[]} all */
async function approveAll(all) {
  const input = { ids: all.map((it) => it.id), shown: all.map((it) => it.viewId) };
  const { results = [], failed = [] } = await write("approve", input);
  const said = `Approved ${counted(results.length, "proposal")}.`;
  if (!failed.length) return toast(notice("good", said));
  const left = failed.map(({ id, error }) => {
    const path = pathLabel(all.find((it) => it.id === id)?.path ?? id);
    const why = isChanged(error)
      ? "it changed meanwhile, or another of them changes the same lines"
      : error.message;
    return el("p", {}, `Not applied to ${path}: `, prose(why));
  });
  toast(notice("warn", said, left.slice(0, 3), "Look at what still waits."));
}

/** @param {Proposal[]} all */
function reject(all) {
  const words = {
    title: all.length > 1 ? `Reject ${all.length} proposals?` : "Reject this proposal?",
    detail: el("p", {}, "No note will change."),
    label: "Why not? The agent can read this. (Optional)",
    confirm: "Reject",
  };
  withReason(words, async (reason) => {
    const { failed = [] } = await write("reject", { ids: all.map((it) => it.id), reason });
    const said = `Rejected ${counted(all.length - failed.length, "proposal")}. `;
    toast(notice(failed.length ? "warn" : "good", said, prose(failed[0]?.error.message ?? "")));
  });
}
