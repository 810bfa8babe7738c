//! The one error type, its stable codes, and the exit codes.

use std::fmt::{self, Display};
use std::io::{self, Write};
use std::ops::{Deref, DerefMut};
use std::panic::{self, AssertUnwindSafe};

use schemars::JsonSchema;
use serde::Serialize;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// How the process ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    /// Healthy, done or queued.
    Done = 0,
    /// Degraded, or refused.
    Refused = 1,
    /// A provenance breach. Only `check` gives it.
    Breach = 2,
    /// The job could not be done.
    Failed = 3,
}

impl Exit {
    pub fn refused_if(refused: bool) -> Exit {
        if refused { Exit::Refused } else { Exit::Done }
    }
}

/// Why a request failed. Programs match on these names, so none is ever renamed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Code {
    InvalidArgs,
    InvalidSettings,
    VaultNotFound,
    IoError,
    GitMissing,
    GitError,
    InternalError,
    NotFound,
    HumanRequired,
    NotInitialised,
    ApprovalRequired,
    ForbiddenZone,
    LedgerGuard,
    StaleHash,
    MalformedHash,
    Tampered,
    TargetExists,
    DestinationExists,
    TextNotFound,
    AmbiguousMatch,
    OverlappingReplacements,
    SyntaxBreak,
    PatchTooLarge,
    NotText,
    FileTooLarge,
    OverLimit,
    Duplicate,
    Secret,
    RuleViolation,
    MemoryLoss,
    InvalidTransition,
    InvalidSource,
    AlreadyClosed,
    RevertConflict,
    AlreadyReverted,
    GitBusy,
    GitIgnored,
    ConcurrentWrite,
}

impl Code {
    pub fn exit(self) -> Exit {
        match self {
            Code::InvalidArgs
            | Code::InvalidSettings
            | Code::VaultNotFound
            | Code::IoError
            | Code::GitMissing
            | Code::GitError
            | Code::InternalError => Exit::Failed,
            _ => Exit::Refused,
        }
    }

    /// Whether the same caller can succeed after a fresh look, with nobody's help.
    fn retriable(self) -> bool {
        matches!(
            self,
            Code::ApprovalRequired
                | Code::StaleHash
                | Code::DestinationExists
                | Code::TextNotFound
                | Code::AmbiguousMatch
                | Code::OverlappingReplacements
                | Code::GitBusy
                | Code::ConcurrentWrite
        )
    }
}

/// Boxed, so that a `Result` is no larger than its value and `?` moves one word.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(transparent)]
#[schemars(description = "A cause, and what to do next.")]
pub struct Error(Box<ErrorDetails>);

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ErrorDetails {
    pub code: Code,
    pub message: String,
    pub retriable: bool,
    pub hint: String,
}

impl Deref for Error {
    type Target = ErrorDetails;

    fn deref(&self) -> &ErrorDetails {
        &self.0
    }
}

impl DerefMut for Error {
    fn deref_mut(&mut self) -> &mut ErrorDetails {
        &mut self.0
    }
}

impl Error {
    pub fn new(code: Code, message: impl Into<String>, hint: impl Into<String>) -> Error {
        Error(Box::new(ErrorDetails {
            code,
            message: message.into(),
            retriable: code.retriable(),
            hint: hint.into(),
        }))
    }

    pub fn with_message(mut self, message: impl Into<String>) -> Error {
        self.message = message.into();
        self
    }

    pub fn with_hint(mut self, hint: impl Into<String>) -> Error {
        self.hint = hint.into();
        self
    }

    /// A request that cannot be understood.
    pub fn usage(message: impl Into<String>, hint: impl Into<String>) -> Error {
        Error::new(Code::InvalidArgs, message, hint)
    }

    /// For a cause that the caller can fix, under a code where it usually cannot.
    pub fn retriable(mut self) -> Error {
        self.retriable = true;
        self
    }

    /// `action` completes "cannot …", as in `read MEMORY.md`.
    pub fn io(action: impl Display, cause: impl Display) -> Error {
        let message = format!("cannot {action}: {cause}");
        // How the sandboxes of Linux and macOS refuse a write.
        let refusals = ["Read-only file system", "Operation not permitted"];
        let hint = if refusals.iter().any(|it| message.contains(it)) {
            "in an agent's sandbox, use memvet's MCP tools, which run outside it, and leave \
             snapshots to the hook; or have the user run this, or make that folder writable"
        } else {
            "check the path, its permissions and the free disk space, then try again"
        };
        Error::new(Code::IoError, message, hint)
    }

    /// Something that only a fault in memvet can cause.
    pub fn bug(cause: impl Display) -> Error {
        let message = format!("internal error: {cause}");
        let hint = "this is a bug in memvet; please report it with the command that you ran";
        Error::new(Code::InternalError, message, hint)
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

/// Logs where a panic happened. Its message may quote a note, so that is left to
/// [`without_panic`], whose error is masked like any other.
pub fn log_panics() {
    panic::set_hook(Box::new(|panic| {
        if let Some(place) = panic.location() {
            let _ = writeln!(io::stderr(), "memvet: panic at {place}");
        }
    }));
}

/// Turns a panic on any thread into an error, since Rust's own exit code is none of memvet's.
pub fn without_panic<T>(job: impl FnOnce() -> Result<T>) -> Result<T> {
    panic::catch_unwind(AssertUnwindSafe(job)).unwrap_or_else(|payload| {
        let formatted = payload.downcast_ref::<String>().map(String::as_str);
        let message = formatted.or(payload.downcast_ref::<&str>().copied());
        Err(Error::bug(message.unwrap_or("a panic")))
    })
}
