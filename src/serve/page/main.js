// Draws the view that the address names, and draws it again when the vault changes.

import { call, isExport, takeToken } from "./api.js";
import { onKey, showKeys } from "./keys.js";
import { holdMovedButtons } from "./parts/actions.js";
import { el, nodes, part, revealed } from "./parts/dom.js";
import { failure, loading, notice, prose } from "./parts/layout.js";
import { currentRoute, href, redraw } from "./parts/route.js";
import { day, setClock } from "./parts/words.js";
import { activity } from "./views/activity.js";
import { conflicts } from "./views/conflicts.js";
import { health } from "./views/health.js";
import { memory } from "./views/memory.js";
import { note } from "./views/note.js";
import { review } from "./views/review.js";

const POLL_MS = 1500;
/** How long a view that is drawn anew waits for its slower parts, so that it does not flicker. */
const SETTLE_MS = 1500;
const NOT_INITIALISED =
  "this vault takes no proposals yet; run `memvet init` in it to have changes wait for your approval, and to settle conflicts";

/** @type {Map<string, (visit: Visit) => Promise<Child>>} */
const VIEWS = new Map(Object.entries({ review, activity, memory, conflicts, health, note }));
const TITLES = ["Review", "Activity", "Memory", "Conflicts", "Health"];

const main = part("main");
const waiting = el("span", "count");
/** Counts the drawings that were begun. Only the latest is shown. */
let drawings = 0;
/** Whether the next drawing shows what the reader has just done. */
let followsAction = false;
/** Of the vault, as it was last seen. */
let revision = "";

/** @param {boolean} isNewPlace Whether the address has changed. */
async function draw(isNewPlace) {
  const [own, address, { view, query }] = [++drawings, location.hash, currentRoute()];
  /** @type {Promise<unknown>[]} */
  const parts = [];
  /** @type {Visit["later"]} */
  const later = (content, placeholder = loading()) => {
    const place = el("div", {}, placeholder);
    parts.push(content.catch(failure).then((it) => place.replaceChildren(...nodes(it))));
    return place;
  };
  main.ariaBusy = "true";
  const content = await (VIEWS.get(view) ?? review)({ query, later }).catch(failed);
  if (!isNewPlace) {
    await Promise.race([Promise.all(parts), new Promise((done) => setTimeout(done, SETTLE_MS))]);
  }
  if (own !== drawings || address !== location.hash) return;
  const [restore, hold] = [keptState(), holdMovedButtons(main)];
  main.replaceChildren(...nodes(content));
  main.ariaBusy = "false";
  restore();
  followsAction = false;
  if (isNewPlace) {
    scrollTo(0, 0);
    main.querySelector(".pointed")?.scrollIntoView({ block: "center" });
    if (query.has("find") && document.activeElement === main) main.querySelector("input")?.focus();
  } else {
    hold();
  }
}

/** @param {Problem} error */
function failed(error) {
  // The banner above the view says so already.
  if (["NO_SERVER", "UNAUTHORIZED"].includes(error.code)) return null;
  const again = el("button", { type: "button" }, "Try again");
  again.addEventListener("click", redraw);
  return [failure(error), again];
}

/** Notes the focus and what is unfolded, and gives a function that puts both back. */
function keptState() {
  const keyed = () => /** @type {HTMLElement[]} */ ([...main.querySelectorAll("[data-key]")]);
  const unfolded = keyed().flatMap((it) => (it.matches("[open]") ? it.dataset.key : []));
  const active = document.activeElement;
  const holder = keyed().findLast((it) => it.contains(active));
  const controls = (/** @type {Element} */ it) =>
    /** @type {HTMLElement[]} */ ([...it.querySelectorAll("a, button, summary")]);
  const place = [...main.querySelectorAll(".row")].findIndex((it) => it.contains(active));
  return () => {
    for (const it of keyed()) if (unfolded.includes(it.dataset.key)) it.setAttribute("open", "");
    if (!holder) return;
    const same = keyed().find((it) => it.dataset.key === holder.dataset.key);
    // The field that is being typed in stays, with its caret.
    if (holder.matches("input")) same?.replaceWith(holder);
    const control = same && controls(same).find((it) => it.textContent === active?.textContent);
    // If somebody else decided the row, a key that was meant for it must not reach the next.
    const rows = followsAction ? main.querySelectorAll(".row") : [];
    const next = /** @type {HTMLElement | undefined} */ (rows[place]);
    (same && holder.matches("input") ? holder : (control ?? same ?? next ?? main)).focus({
      preventScroll: true,
    });
  };
}

/** Asks whether the vault has changed. Gives true if it has. */
async function hasChanged() {
  const before = revision;
  try {
    const pulse = await call("pulse");
    revision = pulse.revision;
    if (!isExport) setClock(pulse.now);
    if (revision === before) return false;
    part("#vault").textContent = revealed(pulse.name);
    part("#link").textContent = isExport ? `Exported ${day(pulse.now)}` : "Live";
    part("#trouble").replaceChildren(
      ...nodes(!pulse.initialised && !isExport && notice("warn", prose(NOT_INITIALISED))),
    );
    waiting.textContent = pulse.waiting ? String(pulse.waiting) : "";
    document.title = revealed(
      `${pulse.waiting ? `(${pulse.waiting}) ` : ""}${pulse.name} · memvet`,
    );
    return true;
  } catch (error) {
    revision = String(error);
    part("#link").textContent = "Not connected";
    if (revision !== before) part("#trouble").replaceChildren(failure(error));
    return false;
  }
}

async function follow() {
  const began = performance.now();
  if (!document.hidden && (await hasChanged())) await draw(false);
  // A vault that is slow to read is asked less often.
  setTimeout(follow, Math.max(POLL_MS, 2 * (performance.now() - began)));
}

let shownView = "";

function arrive() {
  takeToken();
  const { view } = currentRoute();
  for (const link of part("#views").children) {
    const isCurrent = link.getAttribute("href") === href(view === "note" ? "memory" : view);
    link.ariaCurrent = isCurrent ? "page" : null;
  }
  if (view !== shownView) {
    main.replaceChildren(loading());
    main.focus({ preventScroll: true });
  }
  shownView = view;
  return draw(true);
}

part("#views").append(
  ...TITLES.map((title, index) =>
    el("a", { href: href(title.toLowerCase()) }, title, !index && waiting),
  ),
);
part("#help").addEventListener("click", showKeys);
addEventListener("keydown", onKey);
addEventListener("hashchange", arrive);
addEventListener("memvet:redraw", () => {
  followsAction = true;
  draw(false);
});
takeToken();
// The revision is taken first, so that no change can fall between it and the view.
hasChanged()
  .then(arrive)
  .then(() => isExport || setTimeout(follow, POLL_MS));
