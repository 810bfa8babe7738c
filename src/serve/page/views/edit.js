// The dialog in which a proposal is edited, and then approved.

import { call } from "../api.js";
import { action, dialog, isChanged, report, write } from "../parts/actions.js";
import { diffs } from "../parts/diff.js";
import { el, revealed } from "../parts/dom.js";
import { failure, loading, notice } from "../parts/layout.js";
import { pathLabel } from "../parts/words.js";

const OUTDATED =
  "The note changed while you were editing, so nothing was applied. Make your edit again, in the text as it is now.";
const UNFIT =
  "This proposal was decided, or no longer fits the note, so nothing was applied. Copy what you typed if you need it.";
const UNSEEN_TEXT =
  "This text holds characters that cannot be seen here. The proposal's diff spells them out.";

/**
 * What was typed and not approved: by proposal, and by the view of the text that it began as.
 * It lasts while the page is open.
 * @type {Map<string, Map<string, string>>}
 */
const drafts = new Map();

/** @param {Proposal} it */
export async function edit(it) {
  const { box, fill } = dialog(`Edit ${pathLabel(it.path)}`);
  const typed = drafts.get(it.id) ?? new Map();
  drafts.set(it.id, typed);
  const earlier = (/** @type {string} */ but) =>
    [...typed]
      .filter(([viewId]) => viewId !== but)
      .map(([, text]) => {
        const field = el("textarea", { class: "source", rows: 5, readonly: true });
        field.value = text;
        return el("label", {}, "What you had typed", field);
      });
  const fail = (/** @type {unknown} */ error) =>
    fill(typed.size ? [notice("warn", UNFIT), earlier("")] : failure(error));
  const show = async () => {
    const { draft, proposals } = await call("pending", { id: it.id, draft: true });
    const field = el("textarea", { class: "source", rows: 14, spellcheck: "false" });
    field.value = typed.get(draft.viewId) ?? draft.text;
    field.addEventListener("input", () => typed.set(draft.viewId, field.value));
    const apply = async () => {
      try {
        const input = { ids: [it.id], shown: [draft.viewId], text: field.value };
        report(await write("approve", input), `Approved with your edit: ${pathLabel(draft.path)}`);
        drafts.delete(it.id);
        box.close();
      } catch (error) {
        if (!isChanged(error)) throw error;
        await show().catch(fail);
      }
    };
    const hasChanged = proposals[0].viewId !== it.viewId;
    fill(
      [
        (hasChanged || earlier(draft.viewId).length > 0) && notice("warn", OUTDATED),
        revealed(draft.text) !== draft.text && notice("warn", UNSEEN_TEXT),
        earlier(draft.viewId),
        el("label", {}, `${draft.path}, as it will be`, field),
        hasChanged && diffs(proposals[0].files),
      ],
      action("Approve my version", apply, { class: "primary" }),
    );
    showFirstChange(field, proposals[0].files[0]);
  };
  fill(loading());
  await show().catch(fail);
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
