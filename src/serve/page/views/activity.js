// Activity: transactions and other edits on one timeline, with the lines that each changed.

import { call, isExport } from "../api.js";
import { action, actions, undoButton, withPreview } from "../parts/actions.js";
import { diffLine, diffs } from "../parts/diff.js";
import { el } from "../parts/dom.js";
import {
  badge,
  empty,
  heading,
  meta,
  noteLink,
  notice,
  pager,
  paging,
  prose,
  row,
  tabs,
  unfolding,
  when,
} from "../parts/layout.js";
import { href } from "../parts/route.js";
import { asked, counted, day, done } from "../parts/words.js";

/** These changed no note. */
const FINAL = ["init", "reject", "withdraw"];
const CHANGES_SHOWN = 4;
const MOST_CHANGES = 2000;
const RESTORE = { title: "Restore this?", confirm: "Restore", said: "Restored." };

/** @param {Visit} visit */
export async function activity(visit) {
  const { query } = visit;
  const [session, path] = [query.get("session"), query.get("path")];
  const all = el("a", { href: href("activity") }, "Show everything");
  const summary =
    session || path
      ? ["Only ", el("bdi", {}, session ? `the session ${session}` : path), ". ", all]
      : "What was written, by whom and why, newest first.";
  const words = {
    title: "Undo this whole session?",
    confirm: "Undo",
    said: "The session is undone.",
  };
  const undoAll = () => withPreview("undo", { target: `session:${session}`, partial: true }, words);
  const list = await (query.get("only")
    ? setbacks(visit, { session, path })
    : timeline(visit, { session, path }));
  return [
    heading("Activity", summary),
    visit.later(losses(), ""),
    el(
      "div",
      "toolbar",
      tabs(query, "only", [
        ["", "Everything"],
        ["setbacks", "Reversals and losses"],
      ]),
      session && action("Undo this session…", undoAll),
    ),
    list,
  ];
}

/** What the guard misses in the files as they are now. */
async function losses() {
  const { findings } = await call("guard", { worktree: true });
  if (!findings.length) return null;
  return notice(
    "bad",
    el("b", {}, "The guard objects to the files as they are now."),
    findings
      .slice(0, CHANGES_SHOWN)
      .map((it) =>
        el(
          "p",
          {},
          noteLink(it.path),
          ": ",
          prose(it.message),
          " ",
          (it.text ?? it.lines?.[0]) && el("q", {}, it.text ?? it.lines?.[0]),
        ),
      ),
    actions(action("Restore what was lost…", () => withPreview("restore", {}, RESTORE))),
  );
}

/**
 * @param {Visit} visit
 * @param {Input} filter
 */
async function timeline({ query, later }, filter) {
  const { offset, limit } = paging(query);
  // `log` pages its two lists apart, so they are merged from the start.
  const log = await call("log", { ...filter, limit: offset + limit });
  const steps = merged(log.transactions, log.edits).slice(offset, offset + limit);
  if (!steps.length && !offset) {
    return empty(
      "Nothing is on record",
      "what memvet writes shows here, and any edit to the memory files that a commit or `memvet snapshot` has seen",
    );
  }
  const oldest = Math.min(...steps.map((it) => Date.parse(it.time)), Date.now());
  const since = new Date(oldest - 1000).toISOString();
  const changed = call("diff", { ...filter, since, steps: true, limit: MOST_CHANGES });
  const lines = (/** @type {Transaction | Edit} */ step) =>
    changed.then(({ changes }) => {
      const own = changes.filter((it) => it.id === step.id);
      return own.length ? changeList(own, step.id) : "op" in step && wholeChange(step);
    });
  const days = [...new Set(steps.map((it) => day(it.time)))].map((date) =>
    el(
      "section",
      "sheet",
      el("header", "sheet-head", el("h2", {}, date)),
      steps.filter((it) => day(it.time) === date).map((it) => stepRow(it, later(lines(it), ""))),
    ),
  );
  return [days, pager(query, steps.length, log.hasMore)];
}

/**
 * Each list keeps its own order, which clocks may not show.
 * @param {Transaction[]} transactions
 * @param {Edit[]} edits
 */
function merged(transactions, edits) {
  const [left, steps] = [[...edits], /** @type {(Transaction | Edit)[]} */ ([])];
  for (const transaction of transactions) {
    while (left[0] && (left[0].time > transaction.time || left[0].record === "uncommitted")) {
      steps.push(...left.splice(0, 1));
    }
    steps.push(transaction);
  }
  return [...steps, ...left];
}

/**
 * @param {Visit} visit
 * @param {Input} filter
 */
async function setbacks({ query }, filter) {
  // `diff` lists reversals first, and then what was removed.
  const { changes, omitted } = await call("diff", { ...filter, since: "90d", ...paging(query) });
  const shown = changes.filter((it) => it.reversal || it.kind === "removed");
  if (!shown.length && !paging(query).offset) {
    return empty(
      "No reversal and no loss",
      "no line of the memory was turned round or taken out in the last 90 days",
    );
  }
  const rows = shown.map((it, index) =>
    row(`${it.id} ${index}`, el("h3", {}, noteLink(it.path)), byline(it), changeRow(it)),
  );
  return [
    el("section", "sheet", rows),
    pager(query, shown.length, shown.length === changes.length && omitted > 0),
  ];
}

/** @param {Transaction | StepRecord} step */
export function byline(step) {
  const { session } = step;
  return meta(
    step.actor ?? "seen on disk",
    session && el("a", { href: href("activity", { session }) }, session),
    "approvedBy" in step && step.approvedBy && `approved by ${step.approvedBy}`,
    when(step.time),
  );
}

/**
 * @param {Transaction | Edit} step
 * @param {Child} changes
 */
function stepRow(step, changes) {
  const isOwn = "op" in step;
  const paths = step.paths.filter((path) => !path.startsWith(".ledger/"));
  const links = paths
    .slice(0, 3)
    .map((path, index) => [
      index ? ", " : isOwn && step.op === "conflict" ? " in " : " ",
      noteLink(path),
    ]);
  const isUndone = isOwn && step.status === "reverted";
  return row(
    step.id ?? "on disk",
    el(
      "div",
      "split",
      el(
        "div",
        {},
        el(
          "h3",
          {},
          isOwn ? done(step.op) : "Edited",
          links,
          paths.length > 3 && ` and ${paths.length - 3} more`,
          isUndone && badge("Undone", "plain"),
          !isOwn && badge(step.record === "commit" ? "Outside memvet" : "Not committed", "plain"),
        ),
        step.actor && step.reason && el("p", "reason", step.reason),
        byline(step),
      ),
      isOwn && !isUndone && !FINAL.includes(step.op) && actions(undoButton(step.id)),
    ),
    changes,
  );
}

/**
 * @param {Change[]} changes
 * @param {string | null} step
 */
function changeList(changes, step) {
  const rest = changes.slice(CHANGES_SHOWN);
  const more = unfolding(`more ${step}`, counted(rest.length, "more change"), async () =>
    rest.map(changeRow),
  );
  return [changes.slice(0, CHANGES_SHOWN).map(changeRow), rest.length > 0 && more];
}

/**
 * For a transaction that changed no fact: its diff, or the proposal that it closed.
 * @param {Transaction} step
 */
function wholeChange({ id, op }) {
  if (isExport || op === "init") return null;
  return unfolding(`change ${id}`, FINAL.includes(op) ? "Which?" : "Show the change", async () => {
    const { files, proposal } = await call("why", { target: id, diff: true });
    if (files.length) return diffs(files);
    if (!proposal) return meta("No note was changed.");
    return [
      el("p", {}, `${asked(proposal.op ?? "")} `, noteLink(proposal.path)),
      meta(proposal.actor, proposal.reason),
    ];
  });
}

/** @param {Change} it */
function changeRow(it) {
  const sign = { added: "+", removed: "-", moved: " ", reworded: " " }[it.kind];
  const whole = (it.kind === "reworded" && it.words) || [[sign + it.text]];
  const lines = whole.map(([first, ...rest]) => [first.replace(/^(.)[-*] /, "$1"), ...rest]);
  const { restoreInput } = it;
  const remark =
    it.kind === "reworded"
      ? "The old wording comes back beside the new one. If only one holds, take the other out afterwards."
      : undefined;
  const restore =
    restoreInput &&
    action("Restore…", () => withPreview("restore", restoreInput, { ...RESTORE, remark }), {
      class: "small",
    });
  const mark = changeMark(it);
  return el(
    "div",
    "change",
    el("div", "diff", lines.map(diffLine)),
    (mark || restore) && el("div", "aside", mark, restore),
  );
}

/** @param {Change} it */
function changeMark(it) {
  if (it.reversal) return badge("Reversal", "bad");
  if (it.kind === "moved") return badge("Moved", "plain");
  if (it.kind !== "removed") return null;
  if (it.archived) return badge("Archived", "plain");
  return it.record === "transaction" ? badge("Removed", "warn") : badge("Lost", "bad");
}
