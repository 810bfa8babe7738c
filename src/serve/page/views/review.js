// Review: the proposals that wait, by session.

import { call } from "../api.js";
import {
  action,
  actions,
  dialog,
  isChanged,
  report,
  toast,
  withReason,
  write,
} from "../parts/actions.js";
import { diffs, fileNames } from "../parts/diff.js";
import { el, revealed } from "../parts/dom.js";
import {
  badge,
  empty,
  failure,
  heading,
  loading,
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
import { asked, counted } from "../parts/words.js";

/** What was typed and not approved, by proposal. It lasts while the page is open. */
const drafts = /** @type {Map<string, {text: string, viewId: string}>} */ (new Map());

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
        ready.length > 1 && action(`Approve ${these(ready)}`, () => approveAll(ready)),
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
    it.op && [
      el("p", "reason", it.reason || el("i", {}, "No reason was given.")),
      meta(it.actor, when(it.created), `asks because ${it.waitsFor.replaceAll("`", "")}`),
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
        }),
      isEditable && action("Edit…", () => edit(it), { key: "e" }),
      action("Reject…", () => reject([it]), { key: "r" }),
    ),
  );
}

/** @param {Proposal} it */
async function approve(it) {
  const input = { ids: [it.id], shown: [it.viewId], rebase: it.canRebase };
  report(await write("approve", input), `Approved: ${it.path}`);
}

/** @param {Proposal[]} all */
async function approveAll(all) {
  const input = { ids: all.map((it) => it.id), shown: all.map((it) => it.viewId) };
  const { results = [], failed = [] } = await write("approve", input);
  const said = `Approved ${counted(results.length, "proposal")}.`;
  if (!failed.length) return toast(notice("good", said));
  toast(
    notice(
      "warn",
      `${said} ${failed.length} could not be applied as shown. `,
      prose(failed[0].error.message),
      " Look at what still waits.",
    ),
  );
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

/** @param {Proposal} it */
async function edit(it) {
  const { box, fill } = dialog(`Edit ${it.path}`);
  const show = async () => {
    const { draft, proposals } = await call("pending", { id: it.id, draft: true });
    const kept = drafts.get(it.id);
    const isOutdated = kept !== undefined && kept.viewId !== draft.viewId;
    const field = el("textarea", { class: "source", rows: 14, spellcheck: "false" });
    field.value = kept && !isOutdated ? kept.text : draft.text;
    const keep = () => drafts.set(it.id, { text: field.value, viewId: draft.viewId });
    field.addEventListener("input", keep);
    const apply = async () => {
      keep();
      try {
        const input = { ids: [it.id], shown: [draft.viewId], text: field.value };
        report(await write("approve", input), `Approved with your edit: ${draft.path}`);
        drafts.delete(it.id);
        box.close();
      } catch (error) {
        if (!isChanged(error)) throw error;
        await show();
      }
    };
    const earlier = el("textarea", { class: "source", rows: 6, readonly: true });
    earlier.value = kept?.text ?? "";
    const changed =
      "The note changed while you were editing, so nothing was applied. Make your edit again in the text as it is now; what you typed is below it.";
    fill(
      [
        isOutdated && notice("warn", changed),
        revealed(draft.text) !== draft.text &&
          notice(
            "warn",
            "This text holds characters that cannot be seen here. The proposal's diff spells them out.",
          ),
        proposals[0].viewId !== it.viewId && diffs(proposals[0].files),
        el("label", {}, `${draft.path}, as it will be`, field),
        isOutdated && el("label", {}, "What you had typed", earlier),
      ],
      action("Approve my version", apply, { class: "primary" }),
    );
    showFirstChange(field, proposals[0].files[0]);
  };
  fill(loading());
  await show().catch((error) => fill(failure(error)));
}

/**
 * Puts the caret where the proposal's change begins.
 * @param {HTMLTextAreaElement} field
 * @param {DiffFile | undefined} file
 */
function showFirstChange(field, file) {
  const lines = file?.lines.map(([first]) => first) ?? [];
  const start = Number(/\+(\d+)/.exec(lines[0] ?? "")?.[1] ?? 1);
  const before = start - 1 + lines.slice(1).findIndex((line) => !line.startsWith(" "));
  const caret = field.value
    .split("\n", Math.max(0, before))
    .reduce((sum, line) => sum + line.length + 1, 0);
  // A browser scrolls to the caret only when the field gets the focus.
  field.blur();
  field.setSelectionRange(caret, caret);
  field.focus();
}
