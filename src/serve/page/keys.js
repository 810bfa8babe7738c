// The keyboard. Tab and Enter reach everything; these keys are short cuts.

import { dialog } from "./parts/actions.js";
import { el, part } from "./parts/dom.js";
import { href } from "./parts/route.js";

const KEYS = [
  ["1 to 5", "Go to a view"],
  ["j, k", "Go to the next or the previous item"],
  ["a, e, r", "Approve, edit or reject the item that you are on"],
  ["u", "Undo the item that you are on"],
  ["/", "Search the memory"],
  ["Ctrl+Enter", "Confirm a dialog"],
  ["Esc", "Close a dialog"],
];

export function showKeys() {
  const { fill, cancel } = dialog("Keys");
  cancel.textContent = "Close";
  fill(
    el(
      "dl",
      {},
      KEYS.map(([key, does]) => [el("dt", {}, el("kbd", {}, key)), el("dd", {}, does)]),
    ),
  );
}

/** @param {Element | null | undefined} element */
function press(element) {
  if (element instanceof HTMLElement) element.click();
}

/** @param {KeyboardEvent} event */
export function onKey(event) {
  const target = /** @type {HTMLElement} */ (event.target);
  const open = document.querySelector("dialog[open]");
  const hasModifier = event.ctrlKey || event.metaKey || event.altKey;
  if (open && hasModifier && event.key === "Enter") press(open.querySelector(".primary"));
  if (open || hasModifier) return;
  const rows = /** @type {HTMLElement[]} */ ([...document.querySelectorAll("main .row")]);
  const current = /** @type {HTMLElement} */ (target.closest(".row"));
  if (target.matches("input")) {
    if (event.key === "Enter") rows[0]?.focus();
    return;
  }
  if (event.key === "j" || event.key === "k") {
    const next = rows[Math.max(0, rows.indexOf(current) + (event.key === "j" ? 1 : -1))];
    next?.focus({ preventScroll: true });
    next?.scrollIntoView({ block: "nearest" });
  } else if (event.repeat) {
    // A key that is held down must not approve one proposal after another.
    return;
  } else if (/^[1-5]$/.test(event.key)) {
    press(part("#views").children[Number(event.key) - 1]);
  } else if (/^[aeru]$/.test(event.key)) {
    press(current?.querySelector(`[aria-keyshortcuts=${event.key}]`));
  } else if (event.key === "/") {
    const field = document.querySelector("input");
    if (field) field.focus();
    else location.hash = href("memory", { find: 1 });
  } else if (event.key === "?") {
    showKeys();
  } else {
    return;
  }
  event.preventDefault();
}
