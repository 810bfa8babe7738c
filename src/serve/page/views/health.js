// Health: the verdict, what can be repaired, what the host loads, and how both have developed.

import { call } from "../api.js";
import { action, actions, withPreview } from "../parts/actions.js";
import { diffs } from "../parts/diff.js";
import { el, svg } from "../parts/dom.js";
import {
  badge,
  heading,
  loading,
  meta,
  noteLink,
  pager,
  paging,
  prose,
  row,
  section,
  unfolding,
} from "../parts/layout.js";
import { counted, day } from "../parts/words.js";

const VERDICTS = /** @type {const} */ ({
  healthy: ["Healthy", "good", "Nothing needs to be fixed."],
  degraded: ["Needs tidying", "warn", "Some findings make this memory less reliable."],
  breach: ["Needs attention", "bad", "Deal with the serious findings first."],
});
const CLASSES = /** @type {const} */ ({
  breach: ["Serious", "bad"],
  hygiene: ["To fix", "warn"],
  advice: ["Advice", "plain"],
});
/** In percent of the load limit. */
const CROWDED = 70;
const SECTIONS_SHOWN = 6;
/** The past costs a check for each point, so it is not read anew at each change. */
const TREND_KEPT_MS = 60_000;

/** @type {{at: number, points: Promise<TrendPoint[]>} | undefined} */
let lastTrend;

/** @param {Visit} visit */
export async function health({ query, later }) {
  const report = await call("check", paging(query));
  const [verdict, tone, meaning] = VERDICTS[report.verdict];
  const total = paging(query).offset + report.findings.length + report.omitted;
  const score = el("p", "score", el("b", {}, report.score), "of 100");
  const facts = meta(
    counted(report.notes, "note"),
    counted(report.entries, "entry"),
    counted(total, "finding"),
  );
  return [
    heading("Health", "How reliable the memory is, and what would make it better."),
    el(
      "div",
      `sheet verdict ${tone}`,
      score,
      el("div", {}, el("h2", {}, verdict), el("p", {}, meaning), facts),
    ),
    report.notices?.map((it) => el("p", "meta", prose(it))),
    section("What the agent loads", later(call("status").then(({ load }) => loadBar(load)))),
    section("Over time", later(trend(), loading("Checking past versions…"))),
    total > 0 &&
      section(
        "Findings",
        later(repairs(), loading("Looking for repairs…")),
        el("div", "sheet", report.findings.map(findingRow)),
        pager(query, report.findings.length, report.omitted),
      ),
  ];
}

/**
 * @param {Finding} it
 * @param {number} index
 */
function findingRow(it, index) {
  const [label, tone] = CLASSES[it.class];
  return row(
    `finding ${index}`,
    el("div", "split", el("h3", {}, prose(it.message)), badge(label, tone)),
    it.text && el("p", { class: "quote", dir: "auto" }, it.text),
    el("p", "reason", prose(it.hint)),
    meta([noteLink(it.path, it.line), `, line ${it.line}`], it.rule),
  );
}

async function repairs() {
  const { mended, files } = await call("fix");
  if (!files.length)
    return el(
      "p",
      "meta",
      "memvet can repair none of these without a guess. Each says what to do.",
    );
  const words = { title: "Make these repairs?", confirm: "Repair", said: "Repaired." };
  const preview = unfolding("preview", "Preview", async () => diffs(files));
  const offer = el(
    "h3",
    {},
    `memvet can make ${counted(mended.length, "repair")}, in one step that you can undo`,
  );
  const repair = action("Repair…", () => withPreview("fix", {}, words), { class: "primary" });
  return el("div", "sheet", row("repairs", el("div", "split", offer, actions(repair)), preview));
}

/** @param {Load | null} load */
function loadBar(load) {
  if (!load) return el("p", "meta", "This vault has no main memory file for a host to load.");
  const named = load.sections.length
    ? load.sections.map((it) => ({
        name: it.heading + (it.pinned ? " (pinned)" : ""),
        percent: it.percent,
      }))
    : load.entries.map((it) => ({ name: it.text, percent: it.percent }));
  const parts = named.slice(0, SECTIONS_SHOWN);
  const rest = load.percent - parts.reduce((sum, it) => sum + it.percent, 0);
  const all = [
    ...parts.map((it, index) => ({ ...it, hue: `hue-${index}` })),
    ...(rest > 0 ? [{ name: "The rest", percent: rest, hue: "" }] : []),
  ];
  const scale = Math.max(100, load.percent);
  const sized = (/** @type {HTMLElement} */ element, /** @type {number} */ percent) => {
    element.style.width = `${(100 * percent) / scale}%`;
    return element;
  };
  const whose = load.host ? `what ${load.host} loads` : "its budget";
  const said = `The main file takes ${load.percent}% of ${whose}`;
  const words = {
    title: "Make room in the main file?",
    confirm: "Make room",
    said: "Moved out. It is still recalled.",
  };
  const makeRoom = () => withPreview("fix", { fit: `${CROWDED}%` }, words);
  return el(
    "div",
    "sheet padded",
    el(
      "div",
      "split",
      el("h3", {}, said),
      load.percent > CROWDED && actions(action("Make room…", makeRoom)),
    ),
    meta(
      `${load.used.toLocaleString("en")} of ${load.limit.toLocaleString("en")} ${load.unit}`,
      load.percent > 100 && "the hatched share is over the limit",
    ),
    el(
      "div",
      { class: "bar", role: "img", "aria-label": said },
      all.map((it) => sized(el("span", { class: it.hue, title: it.name }), it.percent)),
      load.percent > 100 && sized(el("span", "over"), load.percent - 100),
    ),
    el(
      "ul",
      "legend",
      all.map((it) => el("li", it.hue, el("bdi", {}, it.name), el("b", {}, `${it.percent}%`))),
    ),
  );
}

async function trend() {
  if (!lastTrend || Date.now() - lastTrend.at > TREND_KEPT_MS) {
    lastTrend = {
      at: Date.now(),
      points: call("check", { trend: true, limit: 0 }).then((it) => it.trend),
    };
  }
  const points = await lastTrend.points.catch((error) => {
    lastTrend = undefined;
    throw error;
  });
  if (points.length < 2)
    return el("p", "meta", "This needs two commits that change a note. Come back after the next.");
  const size = (/** @type {number} */ bytes) =>
    bytes < 1000 ? `${bytes} bytes` : `${(bytes / 1000).toFixed(1)} kB`;
  const sizes = points.map((it) => it.bytes);
  return el(
    "div",
    "sides",
    chart(
      "Score",
      points,
      points.map((it) => it.score),
      100,
      String,
    ),
    sizes.some(Boolean) && chart("Size", points, sizes, Math.max(...sizes), size),
  );
}

/**
 * The points are commits, and stand at equal distances.
 * @param {string} title
 * @param {TrendPoint[]} points
 * @param {number[]} values
 * @param {number} most
 * @param {(value: number) => string} shown
 */
function chart(title, points, values, most, shown) {
  const [width, height, edge] = [300, 80, 5];
  const places = values.map((value, index) => [
    edge + (index * (width - 2 * edge)) / (values.length - 1),
    edge + (1 - value / most) * (height - 2 * edge),
  ]);
  const said = points.map((it, index) => `${day(it.time)}: ${shown(values[index])}`);
  const last = values.length - 1;
  return el(
    "figure",
    "sheet padded chart",
    el(
      "figcaption",
      "split",
      el("h3", {}, title),
      el("span", {}, `${shown(values[0])} → `, el("b", {}, shown(values[last]))),
    ),
    svg(
      "svg",
      {
        viewBox: `0 0 ${width} ${height}`,
        role: "img",
        "aria-label": `${title}. ${said.join("; ")}`,
      },
      svg("polygon", { points: `${edge},${height} ${places.join(" ")} ${width - edge},${height}` }),
      svg("polyline", { points: places.join(" ") }),
      places.map(([cx, cy], index) =>
        svg("circle", { cx, cy, r: 2.5 }, svg("title", {}, said[index])),
      ),
    ),
    el(
      "div",
      "split meta",
      el("span", {}, day(points[0].time)),
      el("span", {}, day(points[last].time)),
    ),
  );
}
