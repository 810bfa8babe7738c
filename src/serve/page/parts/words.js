// Plain words for memvet's terms, counts and times.

/** For each operation: what a proposal asks for, and what a transaction did. */
const VERBS = new Map([
  ["add", ["Add to", "Added to"]],
  ["append", ["Add to", "Added to"]],
  ["replace", ["Change", "Changed"]],
  ["revise", ["Change", "Changed"]],
  ["create", ["Create", "Created"]],
  ["delete", ["Delete", "Deleted"]],
  ["move", ["Move", "Moved a note, changing"]],
  ["fix", ["Repair", "Repaired"]],
  ["restore", ["Restore lines to", "Restored lines to"]],
  ["accept", ["Accept a loss in", "Accepted a loss in"]],
  ["undo", ["Undo a change to", "Undid a change to"]],
  ["remember", ["Remember in", "Remembered in"]],
  ["distill", ["Sum up memories in", "Summed up memories in"]],
  ["promote", ["Promote", "Promoted"]],
  ["retire", ["Retire a fact in", "Retired a fact in"]],
  ["forget", ["Forget a fact in", "Forgot a fact in"]],
  ["reconfirm", ["Reconfirm", "Reconfirmed"]],
  ["conflict", ["Rule on a conflict:", "Recorded or settled a conflict"]],
  ["baseline", ["Accept today's findings", "Accepted the findings of that day"]],
  ["init", ["", "Set up memvet"]],
  ["reject", ["", "Rejected a proposal"]],
  ["withdraw", ["", "Withdrew a proposal"]],
]);

/** @param {string} op */
export const asked = (op) => VERBS.get(op)?.[0] ?? op;

/** @param {string} op */
export const done = (op) => VERBS.get(op)?.[1] ?? op;

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${count === 1 ? noun : `${noun.replace(/ry$/, "rie")}s`}`;
}

/** @param {string} text */
export function sentence(text) {
  return (
    text &&
    `${text.replace(/^(?!memvet)\p{Ll}+(?=[ ,]|$)/u, (word) => word[0].toUpperCase() + word.slice(1)).replace(/\.$/, "")}.`
  );
}

/** How far the vault's clock is ahead of this one. */
let clockOffset = 0;

/** @param {string} now */
export function setClock(now) {
  clockOffset = Date.parse(now) - Date.now();
}

/** @type {[Intl.RelativeTimeFormatUnit, number][]} */
const UNITS = [
  ["year", 365 * 86400],
  ["month", 30 * 86400],
  ["day", 86400],
  ["hour", 3600],
  ["minute", 60],
];
const RELATIVE = new Intl.RelativeTimeFormat("en", { numeric: "auto" });

/** @param {string} time An ISO time, or only a day. */
export function ago(time) {
  const seconds = (Date.parse(time) - Date.now() - clockOffset) / 1000;
  const isDay = !time.includes("T");
  const unit = UNITS.find(
    ([, length]) => Math.abs(seconds) >= (isDay ? Math.max(length, 86400) : length),
  );
  if (!unit) return isDay ? "today" : "just now";
  return RELATIVE.format(Math.trunc(seconds / unit[1]), unit[0]);
}

/** @param {string} time */
export function day(time) {
  return new Date(time).toLocaleDateString("en-GB", { dateStyle: "medium" });
}

/**
 * A memory's file is named by its id, which says nothing to a reader.
 * @param {string} path
 */
export function pathLabel(path) {
  return path.replace(/^.*\/mem_([0-9a-f]{6})[0-9a-f]*\.md$/, "memory $1");
}
