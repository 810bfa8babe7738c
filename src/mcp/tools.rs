//! The tools. No human command is one.

use serde_json::{Value, json};

use super::results;
use super::tool::{Argument, Tool, optional, required};
use crate::ops::vault_ledger;

pub const CORE: [&str; 6] = [
    "memory_brief",
    "memory_recall",
    "memory_add",
    "memory_remember",
    "vault_read",
    "vault_search",
];
/// Offered only on request.
pub const RAW_DIFF: &str = "vault_propose_edit";

const REASON: Argument = required("reason");
const HASH: Argument = required("expected_hash").to("hash");
const CONTENT: Argument = required("content").to("text");

const fn tool(
    name: &'static str,
    operation: &'static str,
    description: &'static str,
    arguments: &'static [Argument],
) -> Tool {
    Tool {
        name,
        operation,
        description,
        arguments,
        destructive: false,
        run: |call| call.data(),
    }
}

/// A tool whose result says whether it was queued.
const fn write(
    name: &'static str,
    operation: &'static str,
    description: &'static str,
    arguments: &'static [Argument],
) -> Tool {
    Tool {
        run: |call| call.data().map(results::queued),
        ..tool(name, operation, description, arguments)
    }
}

fn one_tag() -> Value {
    json!({"type": "string", "description": "Only those with this tag"})
}

fn receipt() -> Value {
    json!({"type": "object", "description": "An earlier receipt; says what has changed since"})
}

fn status() -> Value {
    json!({"type": "string", "enum": ["scratch", "working", "canonical", "forgotten", "reverted", "retired"]})
}

fn replacements() -> Value {
    let properties = json!({"old_text": {"type": "string"}, "new_text": {"type": "string"}, "expected_occurrences": {"type": "integer", "minimum": 1}});
    let one = json!({"type": "object", "properties": properties, "required": ["old_text", "new_text"], "additionalProperties": false});
    json!({"type": "array", "items": one, "minItems": 1})
}

pub fn all() -> impl Iterator<Item = &'static Tool> {
    [STANDARD, USUAL, ON_REQUEST].into_iter().flatten()
}

/// VaultLedger's, with its names and arguments.
pub const STANDARD: &[Tool] = &[
    Tool {
        run: results::recalled,
        ..tool(
            "memory_recall",
            "recall",
            "Find facts. With a query it ranks entries and memories; without one it lists memories, newest first. Trust a fact only if its standing is current.",
            &[
                optional("query"),
                optional("file"),
                optional("entity"),
                optional("tag").shaped(one_tag),
                optional("status").shaped(status),
                optional("since"),
                optional("by"),
                optional("limit").shaped(|| json!({"type": "integer", "minimum": 1})),
                optional("budget"),
                optional("like"),
                optional("notes"),
                optional("receipt"),
                optional("verify").shaped(receipt),
            ],
        )
    },
    Tool {
        run: results::remembered,
        ..tool(
            "memory_remember",
            "remember",
            "Keep one fact as a scratch memory, which expires unless it is promoted. Read the warnings: they name the memories that it contradicts.",
            &[
                CONTENT,
                REASON,
                optional("entity"),
                optional("tags").to("tag"),
                optional("confidence"),
                optional("supersedes"),
                optional("disputes"),
                optional("files").to("file"),
                optional("type"),
                optional("source"),
                optional("ttl_days"),
                optional("valid_from"),
                optional("valid_until"),
            ],
        )
    },
    Tool {
        run: results::distilled,
        ..tool(
            "memory_distill",
            "distill",
            "Keep a conclusion that cites the memories it was drawn from. It turns stale if one changes.",
            &[
                CONTENT,
                required("sources").to("from"),
                REASON,
                optional("entity"),
                optional("confidence"),
                optional("score"),
            ],
        )
    },
    Tool {
        destructive: true,
        run: |call| results::done(call, "revised"),
        ..tool(
            "memory_revise",
            "revise",
            "Change a memory or an entry: give old and new, or a unified diff of its whole file. A canonical memory's change is queued.",
            &[
                required("id"),
                optional("patch"),
                REASON,
                optional("old"),
                optional("new"),
            ],
        )
    },
    Tool {
        run: |call| results::done(call, "promoted"),
        ..tool(
            "memory_promote",
            "promote",
            "Raise a memory one step: scratch to working at once, working to canonical once a person approves.",
            &[
                required("id"),
                required("target_status").to("status"),
                REASON,
            ],
        )
    },
    Tool {
        destructive: true,
        run: |call| results::done(call, "forgotten"),
        ..tool(
            "memory_forget",
            "forget",
            "Take a memory, or an entry, out of recall and search. A canonical one is queued.",
            &[required("id"), REASON, optional("expect")],
        )
    },
    Tool {
        destructive: true,
        run: |call| results::done(call, "retired"),
        ..tool(
            "memory_retire",
            "retire",
            "Mark a working or canonical memory, or an entry, as no longer true, and name what holds instead. A canonical one is queued.",
            &[
                required("id"),
                REASON,
                optional("superseded_by"),
                optional("expect"),
            ],
        )
    },
    tool(
        "vault_read",
        "read",
        "Read a note. The hash is what a proposal needs as expected_hash.",
        &[required("path"), optional("lines")],
    ),
    Tool {
        run: results::replaced,
        ..tool(
            "vault_propose_replace",
            "propose replace",
            "Propose exact replacements in a note. Each old text must occur once, unless a count is given.",
            &[
                required("path"),
                HASH,
                required("replacements").shaped(replacements),
                REASON,
            ],
        )
    },
    write(
        "vault_propose_create",
        "propose create",
        "Propose a new note.",
        &[required("path"), CONTENT, REASON],
    ),
    write(
        "vault_propose_delete",
        "propose delete",
        "Propose to delete a note. The warnings list the links that would die.",
        &[required("path"), HASH, REASON],
    ),
    write(
        "vault_propose_move",
        "propose move",
        "Propose to move or rename a note. Links to it are repointed with it.",
        &[required("from"), required("to"), HASH, REASON],
    ),
    tool(
        "vault_list",
        "list",
        "List one folder; the root is \".\".",
        &[required("path")],
    ),
    tool(
        "vault_search",
        "search",
        "Find the lines of all notes that hold a literal text. To find facts by topic, use memory_recall.",
        &[required("query"), optional("history")],
    ),
    Tool {
        run: |call| vault_ledger::status(call.context),
        ..tool(
            "ledger_status",
            "status",
            "Show where you may write, which proposals still wait, and the last transactions.",
            &[],
        )
    },
];

/// Listed beside those by default, but for VaultLedger's [`RAW_DIFF`].
pub const USUAL: &[Tool] = &[
    write(
        RAW_DIFF,
        "propose patch",
        "Propose a unified diff to one note. An edit needs expected_hash, and a creation must have none.",
        &[
            required("path"),
            required("patch"),
            REASON,
            optional("expected_hash").to("hash"),
        ],
    ),
    write(
        "memory_add",
        "add",
        "Add one short, dated fact to the main memory file. To correct an entry, use supersedes.",
        &[
            required("text"),
            optional("section"),
            optional("supersedes"),
            optional("reason"),
        ],
    ),
    Tool {
        run: results::checked,
        ..tool(
            "memory_check",
            "check",
            "Judge the memory's health. Each finding says where it is and what to do.",
            &[optional("rule"), optional("path"), optional("strict")],
        )
    },
    tool(
        "memory_brief",
        "brief",
        "What to know at the start of a session: health, proposals, conflicts, canonical facts and the last daily note.",
        &[optional("budget")],
    ),
    tool(
        "memory_conflicts",
        "conflicts",
        "List the facts that disagree. Supersede or retire the wrong one, or ask the user.",
        &[optional("limit"), optional("offset")],
    ),
    write(
        "vault_append",
        "append",
        "Append text to a note, to today's daily note, or to the inbox. Give one of path, daily and inbox.",
        &[
            required("text"),
            optional("path"),
            optional("daily"),
            optional("inbox"),
            optional("reason"),
        ],
    ),
    write(
        "memory_reconfirm",
        "reconfirm",
        "Say that a stale memory still holds, after reading it against its sources or the code it cites.",
        &[
            required("id"),
            optional("files").to("file"),
            optional("reason"),
        ],
    ),
];

const ON_REQUEST: &[Tool] = &[
    tool(
        "memory_diff",
        "diff",
        "Say which lines of the memory were added, removed, reworded or moved, by whom and when.",
        &[
            optional("path"),
            optional("since"),
            optional("kind"),
            optional("session"),
            optional("limit"),
            optional("offset"),
        ],
    ),
    tool(
        "memory_why",
        "why",
        "Say who wrote a line, when and why, and who approved it.",
        &[required("target"), optional("diff")],
    ),
    tool(
        "memory_log",
        "log",
        "List the transactions, and the edits by hand, newest first.",
        &[
            optional("path"),
            optional("session"),
            optional("entity"),
            optional("since"),
            optional("limit"),
            optional("offset"),
        ],
    ),
    tool(
        "vault_links",
        "links",
        "List a note's links and the links to it.",
        &[required("path"), optional("limit"), optional("offset")],
    ),
    write(
        "memory_conflicts_log",
        "conflicts log",
        "Record that two facts disagree, so that a person decides between them.",
        &[required("a"), required("b"), optional("reason")],
    ),
];
