//! A reply, and the status that each error gets.

use std::time::Duration;

use serde_json::{Value, json};

use crate::error::{Code, Error, ErrorDetails, Exit};
use crate::output::text::presentable;

pub struct Reply {
    pub status: u16,
    pub headers: Vec<(&'static str, String)>,
    pub content: Content,
}

pub enum Content {
    Json(Value),
    /// A media type, and the text.
    File(&'static str, String),
    Empty,
}

impl Reply {
    pub fn empty(status: u16) -> Reply {
        Reply {
            status,
            headers: Vec::new(),
            content: Content::Empty,
        }
    }

    pub fn json(status: u16, value: Value) -> Reply {
        Reply {
            content: Content::Json(value),
            ..Reply::empty(status)
        }
    }

    pub fn with_header(mut self, name: &'static str, value: String) -> Reply {
        self.headers.push((name, value));
        self
    }

    pub fn retry_after(self, wait: Duration) -> Reply {
        self.with_header("retry-after", wait.as_secs_f64().ceil().to_string())
    }

    pub fn refusal(status: u16, code: &str, message: &str) -> Reply {
        Reply::json(status, json!({"error": {"code": code, "message": message}}))
    }

    pub fn no_route() -> Reply {
        Reply::refusal(404, "NOT_FOUND", "there is no such route")
    }
}

/// In the bridge's form. Its plugin shows only the message, so the hint goes there.
impl From<Error> for Reply {
    fn from(error: Error) -> Reply {
        let error = presentable(&error);
        let ErrorDetails {
            code,
            message,
            retriable,
            hint,
        } = &*error;
        let status = status_of(*code);
        let name = match code {
            Code::InternalError => return Reply::refusal(status, "INTERNAL", hint),
            Code::InvalidArgs => json!("BAD_REQUEST"),
            _ if status == 500 => json!("INTERNAL"),
            _ => json!(code),
        };
        let message = format!("{message}; {hint}");
        let error = json!({"code": name, "message": message, "retriable": retriable});
        Reply::json(status, json!({"error": error}))
    }
}

pub fn status_of(code: Code) -> u16 {
    use Code::*;
    match code {
        InvalidArgs | SyntaxBreak | PatchTooLarge | MalformedHash | ApprovalRequired => 400,
        ForbiddenZone | LedgerGuard | HumanRequired => 403,
        NotFound => 404,
        InvalidTransition | InvalidSource | NotText | FileTooLarge | Secret | RuleViolation => 422,
        _ if code.exit() == Exit::Failed => 500,
        _ => 409,
    }
}
