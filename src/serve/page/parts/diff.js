// Shows a diff, with the words that changed marked.

import { el, nodes } from "./dom.js";
import { counted } from "./words.js";

/** A longer file's diff scrolls in its box. */
const TALL = 16;
/** Drawing more at once would stall the page. */
const MOST_LINES = 2000;

const SIGNS = new Map([
  ["+", "added"],
  ["-", "removed"],
]);

/** @param {DiffLine} pieces */
export function diffLine([first, ...rest]) {
  if (first.startsWith("@@"))
    return el("div", "gap", `Line ${/\+([1-9]\d*)/.exec(first)?.[1] ?? 1}`);
  if (first.startsWith("\\")) return null;
  const kind = SIGNS.get(first[0]);
  const mark = kind === "added" ? "ins" : "del";
  const text = [first.slice(1), ...rest].map((piece, index) =>
    index % 2 ? el(mark, {}, piece) : piece,
  );
  const sign = el("span", { class: "sign", role: kind && "img", "aria-label": kind }, first[0]);
  return el("div", `line ${kind ?? ""}`, sign, el("span", {}, text));
}

/** @param {DiffFile} file */
export function fileNames({ head }) {
  const after = (/** @type {string} */ start) =>
    head.find((line) => line.startsWith(start))?.slice(start.length);
  const names = after("diff --git a/") ?? "";
  const path = after("rename to ") ?? names.slice(0, (names.length - " b/".length) / 2);
  return { path, from: after("rename from ") };
}

/** @param {DiffFile} file */
function fileDiff(file) {
  const { path, from } = fileNames(file);
  const has = (/** @type {string} */ start) => file.head.some((line) => line.startsWith(start));
  const count = (/** @type {string} */ sign) => file.lines.filter(([it]) => it[0] === sign).length;
  const isTall = file.lines.length > TALL;
  const body = el("div", { class: "lines", tabindex: isTall ? 0 : undefined });
  const draw = (/** @type {number} */ start) => {
    body.append(...nodes(file.lines.slice(start, start + MOST_LINES).map(diffLine)));
    const left = file.lines.length - start - MOST_LINES;
    if (left <= 0) return;
    const more = el("button", { type: "button" }, `Go on: ${counted(left, "more line")}`);
    more.addEventListener("click", () => {
      more.remove();
      draw(start + MOST_LINES);
    });
    body.append(more);
  };
  draw(0);
  const facts = [
    has("new file") && "new",
    has("deleted file") && "deleted",
    has("Binary") && "not text",
    count("+") && `${counted(count("+"), "line")} in`,
    count("-") && `${counted(count("-"), "line")} out`,
  ];
  const name = el("span", "path", from && [el("bdi", {}, from), " → "], el("bdi", {}, path));
  const caption = el("figcaption", {}, name, el("span", {}, facts.filter(Boolean).join(", ")));
  return el("figure", "diff", caption, file.lines.length > 0 && body);
}

/** @param {DiffFile[]} files */
export function diffs(files) {
  return files.map(fileDiff);
}
