// One note: its text, the notes that link to it, and a graph of its neighbours.

import { call } from "../api.js";
import { el, nodes, svg } from "../parts/dom.js";
import { empty, heading, noteLink, section } from "../parts/layout.js";
import { href } from "../parts/route.js";
import { counted } from "../parts/words.js";
import { doubts, standingBadge } from "./memory.js";

const TAGS = "p h1 h2 h3 h4 h5 h6 ul ol li blockquote pre code table tr td em strong s br hr".split(
  " ",
);
const SAFE_SCHEME = /^(https?:\/\/|mailto:)/i;
const DEEPEST = 64;
const MOST_NEIGHBOURS = 12;

/** @param {Visit} visit */
export async function note({ query, later }) {
  const path = query.get("path") ?? "";
  const linked = call("links", { path }).catch(() => ({ outbound: [], inbound: [], omitted: 0 }));
  const text = await call("read", { path }).catch((/** @type {Problem} */ error) => {
    if (error.code !== "NOT_FOUND") throw error;
  });
  const past = el("a", { href: href("activity", { path }) }, "Its history");
  if (!text) {
    return [
      heading(noteName(path), path),
      empty("There is no such note", ["It may have been moved or deleted. ", past, " tells."]),
    ];
  }
  const body = rendered(text.elements, Number(query.get("line")));
  const sheet = el(
    "div",
    "sheet note",
    text.properties.length > 0 && el("dl", {}, text.properties.map(property)),
    body,
  );
  const around = linked.then((links) => {
    resolveLinks(sheet, links.outbound);
    return [section("Linked from", backlinks(links)), graph(text.path, links)];
  });
  return [
    heading(
      [noteName(text.path), standingBadge(text)],
      [el("span", "path", text.path), " · ", past],
    ),
    doubts(text),
    text.masked && el("p", "doubt", "[secret] stands for a key that the file still holds."),
    sheet,
    later(around),
  ];
}

/**
 * A list has a pair for each item, and its key is shown once.
 * @param {[string, string]} pair
 * @param {number} index
 * @param {[string, string][]} all
 */
function property([key, value], index, all) {
  const [, target, label] = /^\[\[([^|\]]+)\|?([^\]]*)\]\]$/.exec(value) ?? [];
  const anchor = target && link({ tag: "a", target });
  if (anchor) anchor.append(...nodes(label || target));
  return [el("dt", {}, key !== all[index - 1]?.[0] && key), el("dd", {}, anchor || value)];
}

/** @param {string} path */
function noteName(path) {
  return path.replace(/^.*\/|\.md$/gi, "");
}

/**
 * @param {Replies["read"]["elements"]} elements
 * @param {number} line The one to point out.
 */
function rendered(elements, line) {
  const open = /** @type {HTMLElement[]} */ ([el("div", "markdown")]);
  for (const item of elements) {
    const parent = open[Math.min(open.length - 1, DEEPEST)];
    if (item === null) open.pop();
    else if (typeof item === "string") parent.append(...nodes(item));
    else {
      const element = item.tag === "a" ? link(item) : block(item);
      parent.append(element);
      open.push(element);
    }
  }
  if (line > 1) {
    const blocks = [...open[0].querySelectorAll("[data-line]:is(p, li, tr, pre, h1, h2, h3, h4)")];
    blocks.findLast((it) => Number(it.getAttribute("data-line")) <= line)?.classList.add("pointed");
  }
  return open[0];
}

/** @param {NoteElement} item */
function block({ tag, line, start }) {
  const known = /** @type {keyof HTMLElementTagNameMap} */ (TAGS.includes(tag) ? tag : "span");
  return el(known, { "data-line": line, start });
}

/**
 * It leads nowhere unless it is to the web, or is later found to be a note.
 * @param {NoteElement} item
 */
function link({ target = "", embed }) {
  const anchor = el("a", { class: embed ? "embed" : undefined, title: target });
  if (SAFE_SCHEME.test(target)) {
    Object.assign(anchor, { href: target, target: "_blank", rel: "noopener noreferrer" });
  } else {
    anchor.dataset.target = target.replace(/\\$/, "").trim();
  }
  return anchor;
}

/**
 * @param {HTMLElement} body
 * @param {Link[]} outbound
 */
function resolveLinks(body, outbound) {
  const paths = new Map(outbound.map((it) => [it.target, it.path]));
  for (const anchor of body.querySelectorAll("a")) {
    const path = paths.get(anchor.dataset.target ?? "");
    if (path && /\.md$/i.test(path)) anchor.href = href("note", { path });
  }
}

/** @param {Replies["links"]} links */
function backlinks({ inbound, omitted }) {
  if (!inbound.length) return el("p", "meta", "No note links here.");
  const first = new Map(inbound.toReversed().map((it) => [it.path, it.line]));
  const items = [...first].reverse().map(([path, line]) => el("li", {}, noteLink(path, line)));
  return [
    el("ul", "backlinks", items),
    omitted > 0 && el("p", "meta", `And ${counted(omitted, "more link")}.`),
  ];
}

/**
 * Those that link to the note stand on its left, and those that it links to on its right.
 * @param {string} path
 * @param {Replies["links"]} links
 */
function graph(path, { inbound, outbound }) {
  const notes = (/** @type {Link[]} */ links) => [
    ...new Set(
      links.flatMap((it) => (it.path !== path && it.path?.endsWith(".md") ? it.path : [])),
    ),
  ];
  const sides = [notes(inbound), notes(outbound)].map((all) => all.slice(0, MOST_NEIGHBOURS / 2));
  const rows = Math.max(...sides.map((it) => it.length));
  if (!rows) return null;
  const [width, step] = [440, 32];
  const [centre, middle] = [width / 2, (rows * step + 20) / 2];
  const neighbours = sides.map((side, isRight) =>
    side.map((other, index) => {
      const [x, y] = [
        centre + (isRight ? 70 : -70),
        middle + (index - (side.length - 1) / 2) * step,
      ];
      const [name, bend] = [[...noteName(other)], (centre + x) / 2];
      const label = name.length > 20 ? `${name.slice(0, 19).join("")}…` : name.join("");
      return [
        svg("path", { d: `M${centre} ${middle}C${bend} ${middle} ${bend} ${y} ${x} ${y}` }),
        svg(
          "a",
          { href: href("note", { path: other }) },
          svg("title", {}, `${isRight ? "Links to" : "Linked from"} ${other}`),
          svg("circle", { cx: x, cy: y, r: 4.5 }),
          svg(
            "text",
            { x: x + (isRight ? 10 : -10), y: y + 4, "text-anchor": isRight ? "start" : "end" },
            label,
          ),
        ),
      ];
    }),
  );
  const own = svg("circle", { class: "own", cx: centre, cy: middle, r: 9 });
  const drawing = svg(
    "svg",
    { class: "graph", viewBox: `0 0 ${width} ${2 * middle}` },
    neighbours,
    own,
  );
  return section(
    "Neighbours",
    el("p", "meta", "Links come in from the left, and go out to the right."),
    drawing,
  );
}
