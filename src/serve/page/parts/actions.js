// Buttons that write, the dialogs that ask first, and the messages that say what happened.

import { call, isExport } from "../api.js";
import { diffs } from "./diff.js";
import { el, nodes, part } from "./dom.js";
import { failure, loading, notice, prose, warnings } from "./layout.js";
import { redraw } from "./route.js";

const TOAST_MS = 8000;
const HOLD_MS = 900;
const CHANGED =
  "It changed while you were reading, so nothing was applied. Here it is as it stands now.";

/** @param {unknown} error */
export function isChanged(error) {
  return /** @type {Problem} */ (error).code === "STALE_HASH";
}

/**
 * @template {keyof Replies} Name
 * @param {Name} name
 * @param {Input} input
 */
export function write(name, input) {
  return call(name, input, crypto.randomUUID()).finally(redraw);
}

/**
 * A message over the page. One about a failure stays until it is closed.
 * @param {HTMLElement} message
 */
export function toast(message) {
  const close = el("button", { type: "button", class: "quiet", "aria-label": "Close" }, "×");
  const box = el("div", "toast", message, close);
  close.addEventListener("click", () => box.remove());
  part("#toasts").replaceChildren(box);
  if (message.matches(".good")) setTimeout(() => box.remove(), TOAST_MS);
}

/**
 * Says what became of a write, and offers to take it back.
 * @param {Outcome} outcome
 * @param {string} said
 */
export function report({ status, txnId, waitsFor }, said) {
  if (status === "queued") {
    toast(notice("warn", prose(`not done yet, since ${waitsFor}`), " It waits under Review."));
  } else {
    toast(
      notice(
        "good",
        status === "applied" ? said : "Nothing had to change.",
        " ",
        txnId && undoButton(txnId),
      ),
    );
  }
}

/**
 * A button that does nothing more until `act` has ended. An export has none.
 * @param {string} label
 * @param {() => unknown} act
 * @param {{class?: string, key?: string, applies?: string}} options `key` presses it while its row
 *   has the focus. `applies` names what it writes without asking; see `holdMovedButtons`.
 */
export function action(label, act, options = {}) {
  if (isExport) return null;
  const attributes = {
    type: "button",
    class: options.class,
    "aria-keyshortcuts": options.key,
    "data-applies": options.applies,
  };
  const button = el("button", attributes, label);
  button.addEventListener("click", async (event) => {
    // The second click of a pair may land on the next row, which has moved into this one's place.
    if (event.detail > 1 || button.ariaDisabled) return;
    button.ariaDisabled = "true";
    try {
      await act();
    } catch (error) {
      const place = button.closest("dialog")?.querySelector(".outcome");
      if (place) place.replaceChildren(failure(error));
      else toast(isChanged(error) ? notice("warn", CHANGED) : failure(error));
    }
    button.ariaDisabled = null;
  });
  return button;
}

/**
 * Notes where the buttons are that write without asking. The function that it gives holds back,
 * for a moment, each that has come or moved since: a press that was meant for another could hit it.
 * @param {HTMLElement} view
 */
export function holdMovedButtons(view) {
  const buttons = () => [...view.querySelectorAll("[data-applies]")];
  const place = (/** @type {Element} */ it) =>
    `${it.getAttribute("data-applies")} ${Math.round(it.getBoundingClientRect().top)}`;
  const before = new Set(
    buttons()
      .filter((it) => !it.ariaDisabled)
      .map(place),
  );
  return () => {
    for (const button of buttons().filter((it) => !before.has(place(it)))) {
      button.ariaDisabled = "true";
      setTimeout(() => button.removeAttribute("aria-disabled"), HOLD_MS);
    }
  };
}

/** @param {Child[]} buttons */
export function actions(...buttons) {
  return nodes(buttons).length > 0 && el("div", "actions", buttons);
}

/**
 * Opens a dialog. It lies outside the view, so what is typed in it outlasts a redraw.
 * @param {string} title
 */
export function dialog(title) {
  const [body, outcome, buttons] = ["body", "outcome", "actions"].map((name) => el("div", name));
  const box = el("dialog", { "aria-label": title }, el("h2", {}, title), body, outcome, buttons);
  const cancel = el("button", { type: "button" }, "Cancel");
  outcome.role = "alert";
  cancel.addEventListener("click", () => box.close());
  box.addEventListener("close", () => box.remove());
  buttons.append(cancel);
  document.body.append(box);
  box.showModal();
  return {
    box,
    cancel,
    /**
     * @param {Child} content
     * @param {Child} [confirm]
     */
    fill(content, confirm) {
      body.replaceChildren(...nodes(content));
      outcome.replaceChildren();
      buttons.replaceChildren(...nodes(confirm), cancel);
      (body.querySelector("textarea") ?? cancel).focus();
    },
  };
}

/**
 * Asks for a reason, which may stay empty, and then acts.
 * @param {{title: string, detail: Child, label: string, confirm: string}} words
 * @param {(reason: string | undefined) => Promise<unknown>} act
 */
export function withReason({ title, detail, label, confirm }, act) {
  const { box, fill } = dialog(title);
  const field = el("textarea", { rows: 2 });
  const go = () => act(field.value.trim() || undefined).then(() => box.close());
  fill([detail, el("label", {}, label, field)], action(confirm, go, { class: "primary" }));
}

/**
 * Shows what a write would change, and applies it only as it was shown.
 * @param {"undo" | "restore" | "fix"} name
 * @param {Input} input
 * @param {{title: string, confirm: string, said: string, remark?: string}} words
 */
export async function withPreview(name, input, words) {
  const { box, fill } = dialog(words.title);
  const [dry, wet] = name === "fix" ? [{}, { apply: true }] : [{ dry_run: true }, {}];
  const show = async (/** @type {Child} */ remark) => {
    const preview = await call(name, { ...input, ...dry });
    const apply = async () => {
      try {
        report(await write(name, { ...input, ...wet, shown: preview.viewId }), words.said);
        box.close();
      } catch (error) {
        if (!isChanged(error)) throw error;
        await show(notice("warn", CHANGED));
      }
    };
    const left = "left" in preview ? preview.left : [];
    const stays = left.map((it) => notice("warn", "This stays: ", prose(it.reason)));
    if (!preview.files.length) return fill([stays, el("p", {}, "It would change nothing now.")]);
    fill(
      [
        remark,
        words.remark && notice("warn", words.remark),
        stays,
        diffs(preview.files),
        warnings(preview.warnings),
      ],
      action(words.confirm, apply, { class: "primary" }),
    );
  };
  fill(loading());
  await show(null).catch((error) => fill(failure(error)));
}

/** @param {string} target */
export function undoButton(target) {
  const words = { title: "Undo this change?", confirm: "Undo", said: "Undone." };
  return action("Undo…", () => withPreview("undo", { target }, words), { key: "u" });
}
