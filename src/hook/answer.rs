//! Puts an answer in a host's dialect. There is no way here to grant a permission.

use serde_json::{Value, json};

use super::events::Event;
use crate::hosts::Dialect::{self, Claude, Cursor, Gemini};
use crate::hosts::TurnNotice;

/// `text` is a briefing at the start of a session, and otherwise the reason for a refusal.
pub fn encode(dialect: Dialect, event: &Event, text: &str) -> Value {
    let text = harmless(text.trim_end());
    match (event, dialect) {
        (Event::Start { .. }, Claude | Gemini) => json!({
            "hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": text}
        }),
        (Event::Start { .. }, Cursor) => json!({"additional_context": text}),
        (Event::Tool(_), Claude) => json!({
            "hookSpecificOutput": {
                "hookEventName": "PreToolUse",
                "permissionDecision": "deny",
                "permissionDecisionReason": text,
            }
        }),
        (Event::Tool(_), Cursor) => {
            json!({"permission": "deny", "user_message": text.lines().next(), "agent_message": text})
        }
        (Event::Tool(_) | Event::TurnEnd { .. }, Gemini) => {
            json!({"decision": "deny", "reason": text})
        }
        (Event::TurnEnd { .. }, Claude) => json!({"decision": "block", "reason": text}),
        (Event::TurnEnd { .. }, Cursor) => json!({"followup_message": text}),
        (Event::End, _) => json!({}),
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
