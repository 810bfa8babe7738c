// memvet's Obsidian plugin. It shows the page of `memvet serve`, and only ever reads from that
// server: every change is made in the page. `memvet setup --obsidian` writes this file.

const { spawn } = require("node:child_process");
const { existsSync } = require("node:fs");
const { join } = require("node:path");
const obsidian = require("obsidian");

const VIEW = "memvet";
const POLL_MS = 5000;
/** What a tooltip shows of a memory's `ledger:` block. */
const PROVENANCE = ["status", "source", "created", "confidence", "expires", "reason"];

/**
 * `text` on one line, with its control characters spelled out.
 * @param {unknown} text
 */
function plain(text) {
  const spelled = (/** @type {string} */ c) => `\\u{${c.codePointAt(0)?.toString(16)}}`;
  return String(text).replace(/[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu, spelled);
}

/** The server of one vault, started or found when it is first needed. */
class Connection {
  /** @type {Promise<URL> | undefined} */
  #address;
  /** @type {import("node:child_process").ChildProcess | undefined} */
  #child;

  /**
   * @param {string} binary
   * @param {string} root
   */
  constructor(binary, root) {
    // A synced vault brings the path of another machine.
    this.binary = existsSync(binary) ? binary : "memvet";
    this.root = root;
  }

  /** The page's address. A failure to start stays until `reset`, so that it is not tried forever. */
  address() {
    this.#address ??= new Promise((resolve, reject) => {
      // If a server runs already, this prints its address and ends.
      const child = spawn(this.binary, ["serve", "--vault", this.root], {
        cwd: this.root,
        stdio: ["ignore", "pipe", "pipe"],
        windowsHide: true,
      });
      let [printed, complaint] = ["", ""];
      child.stdout.on("data", (chunk) => {
        printed += chunk;
        const address = /^http:\/\/127\.0\.0\.1:\d+\/#\w+(?=\r?\n)/.exec(printed);
        if (address) resolve(new URL(address[0]));
      });
      child.stderr.on("data", (chunk) => {
        complaint = (complaint + chunk).slice(-2000);
      });
      child.on("error", () =>
        reject(new Error("memvet was not found. Run `memvet setup --obsidian` in this vault.")),
      );
      child.on("close", () => reject(new Error(complaint || "memvet ended without a word.")));
      if (this.#child?.exitCode !== null || this.#child.signalCode) this.#child = child;
    });
    return this.#address;
  }

  reset() {
    this.#address = undefined;
  }

  /**
   * The JSON of a route, or undefined if it refuses.
   * @param {string} route
   * @param {object} [input] Of an operation that reads.
   */
  async ask(route, input) {
    const address = await this.address();
    const request = {
      url: address.origin + route,
      method: input ? "POST" : "GET",
      headers: { Authorization: `Bearer ${address.hash.slice(1)}` },
      contentType: "application/json",
      body: input && JSON.stringify(input),
      throw: false,
    };
    const reply = await obsidian.requestUrl(request).catch(() => undefined);
    if (!reply || reply.status === 401) this.reset();
    return reply?.status === 200 ? reply.json : undefined;
  }

  /** Ends the server, if this plugin started it. */
  close() {
    this.#child?.kill();
  }
}

class PageView extends obsidian.ItemView {
  /** What the pane holds: an address, or why there is none. */
  #showing = "";

  /**
   * @param {obsidian.WorkspaceLeaf} leaf
   * @param {Connection} connection
   */
  constructor(leaf, connection) {
    super(leaf);
    this.connection = connection;
  }

  getViewType() {
    return VIEW;
  }

  getDisplayText() {
    return "memvet";
  }

  getIcon() {
    return "book-check";
  }

  async onOpen() {
    this.contentEl.createDiv({ cls: "memvet-message", text: "Starting memvet…" });
    await this.show();
  }

  async show() {
    const found = await this.connection.address().catch((/** @type {Error} */ error) => error);
    if (String(found) === this.#showing) return;
    this.#showing = String(found);
    this.contentEl.empty();
    if (found instanceof URL) {
      const attr = { src: found.href, title: "memvet" };
      this.contentEl.createEl("iframe", { cls: "memvet-page", attr });
      return;
    }
    const message = this.contentEl.createDiv({ cls: "memvet-message" });
    message.createEl("p", { text: found.message.split("\n").map(plain).join("\n") });
    message.createEl("button", { text: "Try again" }).addEventListener("click", () => {
      this.connection.reset();
      this.show();
    });
  }
}

module.exports = class MemvetPlugin extends obsidian.Plugin {
  /** memvet's vault, as a folder of Obsidian's. */
  folder = "";

  async onload() {
    const adapter = this.app.vault.adapter;
    if (!(adapter instanceof obsidian.FileSystemAdapter)) return;
    const data = await this.loadData();
    this.folder = data?.folder ?? "";
    const connection = new Connection(data?.binary ?? "", join(adapter.getBasePath(), this.folder));
    this.register(() => connection.close());
    this.registerDomEvent(window, "unload", () => connection.close());
    this.registerView(VIEW, (leaf) => new PageView(leaf, connection));
    this.addRibbonIcon("book-check", "Review memory", () => this.reveal());
    this.addCommand({ id: "review", name: "Review memory", callback: () => this.reveal() });
    this.registerDomEvent(document, "mouseover", (event) => this.explain(event, connection));

    const status = this.addStatusBarItem();
    status.addClass("mod-clickable");
    this.registerDomEvent(status, "click", () => this.reveal());
    const poll = () => this.poll(status, connection);
    this.registerInterval(window.setInterval(poll, POLL_MS));
    this.app.workspace.onLayoutReady(poll);
  }

  async reveal() {
    const { workspace } = this.app;
    const leaf = workspace.getLeavesOfType(VIEW)[0] ?? workspace.getRightLeaf(false);
    if (!leaf) return;
    await leaf.setViewState({ type: VIEW, active: true });
    await workspace.revealLeaf(leaf);
  }

  /**
   * Counts what waits, and follows the server to a new address.
   * @param {HTMLElement} status
   * @param {Connection} connection
   */
  async poll(status, connection) {
    const reply = await connection.ask("/page/pending", { limit: 0 }).catch(() => undefined);
    const waiting = reply?.data.omitted;
    status.setText(`memvet: ${reply ? `${waiting || "nothing"} to review` : "not connected"}`);
    for (const { view } of this.app.workspace.getLeavesOfType(VIEW)) {
      if (view instanceof PageView) await view.show();
    }
  }

  /**
   * Gives the link or file under the pointer a tooltip that says where that note came from.
   * @param {MouseEvent} event
   * @param {Connection} connection
   */
  async explain(event, connection) {
    const link = /** @type {HTMLElement} */ (event.target).closest?.(
      "a.internal-link, .cm-hmd-internal-link, .nav-file-title",
    );
    if (!link || link.contains(/** @type {Node | null} */ (event.relatedTarget))) return;
    const name = link.getAttribute("data-href") ?? link.getAttribute("data-path");
    const file = this.app.metadataCache.getFirstLinkpathDest(
      obsidian.getLinkpath(name ?? link.textContent),
      this.app.workspace.getActiveFile()?.path ?? "",
    );
    const top = this.folder && `${this.folder}/`;
    if (!file?.path.startsWith(top)) return;
    const lines = await provenance(file.path.slice(top.length), connection).catch(() => []);
    if (!lines.length) return;
    const text = lines.map(plain).join("\n");
    if (link.getAttribute("aria-label") === text) return;
    obsidian.setTooltip(/** @type {HTMLElement} */ (link), text);
    // Obsidian looked for a tooltip when the pointer came, which was before this answer.
    if (link.matches(":hover")) obsidian.displayTooltip(/** @type {HTMLElement} */ (link), text);
  }
};

/**
 * A memory's own record, and the last transaction that changed the note.
 * @param {string} path
 * @param {Connection} connection
 */
async function provenance(path, connection) {
  const [note, log] = await Promise.all([
    connection.ask(`/provenance?path=${encodeURIComponent(path)}`),
    connection.ask("/page/log", { path, limit: 1 }),
  ]);
  const known = PROVENANCE.filter((key) => typeof note?.ledger?.[key] === "string");
  const lines = known.map((key) => `${key}: ${note.ledger[key]}`);
  const last = log?.data.transactions[0];
  if (last) {
    const approval = last.approvedBy ? `, approved by ${last.approvedBy}` : "";
    lines.push(
      `last written through memvet by ${last.actor} on ${last.time.slice(0, 10)}${approval}`,
    );
    if (last.reason) lines.push(`why: ${last.reason}`);
  }
  return lines;
}
