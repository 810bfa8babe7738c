// Answers the page's questions from the files of `serve --export`, which hold whole lists.

/** For each listing: the key of its items, and that of the count of those left out. */
const LISTS = new Map([
  ["pending", ["proposals", "omitted"]],
  ["recall", ["memories", "omitted"]],
  ["conflicts", ["conflicts", "omitted"]],
  ["sweep", ["review", "reviewOmitted"]],
  ["check", ["findings", "omitted"]],
  ["diff", ["changes", "omitted"]],
]);

/** @type {Map<string, Promise<Envelope>>} */
const loaded = new Map();

/** @param {string} name */
function load(name) {
  const reply =
    loaded.get(name) ??
    new Promise((resolve) => {
      const script = document.createElement("script");
      const message = `this export lacks data/${name}.js`;
      script.onload = () => resolve(Reflect.get(script, "reply"));
      script.onerror = () =>
        resolve({ ok: false, error: { code: "IO_ERROR", message, hint: "copy its whole folder" } });
      script.src = `data/${name}.js`;
      document.head.append(script);
    });
  loaded.set(name, reply);
  return reply;
}

/**
 * @param {string} name `read` or `links`.
 * @param {unknown} path
 * @returns {Promise<Envelope>}
 */
async function aboutNote(name, path) {
  const index = await load("links");
  if (!index.ok) return index;
  const { notes } = /** @type {{notes: {path: string, outbound: Link[]}[]}} */ (index.data);
  const number = notes.findIndex((note) => note.path === path);
  if (number < 0) {
    return { ok: false, error: { code: "NOT_FOUND", message: `this export has no note ${path}` } };
  }
  if (name === "read") return load(`note-${number}`);
  const inbound = notes.flatMap((note) =>
    note.outbound
      .filter((link) => link.path === path && note.path !== path)
      .map((link) => ({ ...link, path: note.path })),
  );
  return { ok: true, data: { outbound: notes[number].outbound, inbound, omitted: 0 } };
}

/**
 * @param {Partial<Hit & Transaction & Change>} item
 * @param {Input} input
 */
function passes(item, { session, path, query, since, steps }) {
  const text = [item.content, item.entity, item.tags].join(" ").toLowerCase();
  const words = String(query ?? "").toLowerCase();
  return (
    (!session || item.session === session) &&
    (!steps || String(item.time) >= String(since)) &&
    (!path || (item.paths ?? [item.path]).some((own) => own === path)) &&
    words.split(/\s+/).every((word) => text.includes(word))
  );
}

/**
 * @param {string} name
 * @param {Input} input
 * @returns {Promise<Envelope>}
 */
export async function exportedReply(name, input) {
  if (name === "read" || name === "links") return aboutNote(name, input.path);
  const reply = await load(input.notes ? "passages" : input.steps ? "steps" : name);
  if (!reply.ok) return reply;
  const data = { .../** @type {Input} */ (reply.data) };
  const start = Number(input.offset ?? 0);
  const end = start + Number(input.limit ?? Infinity);
  const passing = (/** @type {string} */ key) =>
    /** @type {object[]} */ (data[key]).filter((item) => passes(item, input));
  const [items, omitted] = LISTS.get(name) ?? [];
  if (items) {
    const all = passing(items);
    data[items] = all.slice(start, end);
    data[omitted] = Math.max(0, all.length - end);
  }
  if (name === "log") {
    const [transactions, edits] = [passing("transactions"), passing("edits")];
    Object.assign(data, { transactions, edits, hasMore: transactions.length + edits.length > end });
  }
  return { ok: true, data };
}
