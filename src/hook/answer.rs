//! Puts an answer in a host's dialect. There is no way here to grant a permission.

use serde_json::{Value, json};

use super::events::Event;
use crate::hosts::Dialect::{self, Claude, Cline, Copilot, Cursor, Gemini, Hermes};
use crate::hosts::TurnNotice;

/// `text` is context at the start of a session or a turn, and otherwise the reason for a refusal.
pub fn encode(dialect: Dialect, event: &Event, text: &str) -> Value {
    let text = harmless(text.trim_end());
    let denial = json!({
        "hookEventName": "PreToolUse",
        "permissionDecision": "deny",
        "permissionDecisionReason": text,
    });
    match (event, dialect) {
        (Event::Start { .. } | Event::TurnStart, _) => context(dialect, &text),
        (Event::Tool(_), Claude) => json!({"hookSpecificOutput": denial}),
        // Its documentation has the one form, and its releases take the other too.
        (Event::Tool(_), Copilot) => json!({
            "permissionDecision": "deny",
            "permissionDecisionReason": text,
            "hookSpecificOutput": denial,
        }),
        (Event::Tool(_), Cursor) => {
            json!({"permission": "deny", "user_message": text.lines().next(), "agent_message": text})
        }
        (Event::TurnEnd { .. }, Cursor) => json!({"followup_message": text}),
        (Event::End, _) => json!({}),
        (_, Cline) => json!({"cancel": true, "errorMessage": text}),
        (_, Gemini) => json!({"decision": "deny", "reason": text}),
        (_, Claude | Copilot | Hermes) => json!({"decision": "block", "reason": text}),
    }
}

fn context(dialect: Dialect, text: &str) -> Value {
    match dialect {
        Claude | Gemini => json!({
            "hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": text}
        }),
        Cursor => json!({"additional_context": text}),
        Copilot => json!({"additionalContext": text}),
        Hermes => json!({"context": text}),
        Cline => json!({"cancel": false, "contextModification": text}),
    }
}

/// Says `text` at the end of a turn, and blocks nothing.
pub fn notice(way: TurnNotice, text: &str) -> Value {
    let text = harmless(text.trim_end());
    match way {
        TurnNotice::Context => {
            json!({"hookSpecificOutput": {"hookEventName": "Stop", "additionalContext": text}})
        }
        TurnNotice::Message => json!({"systemMessage": text}),
    }
}

/// Claude Code takes these words to mean that the hook itself is missing, and drops the block.
pub fn harmless(text: &str) -> String {
    text.replace("such file or directory", "such file or folder")
}
