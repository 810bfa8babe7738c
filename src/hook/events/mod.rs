//! What memvet does at each moment of an agent's session, whichever host it runs in.

mod announce;
mod covered;
mod drift;
mod held;
mod record;
mod rewrite;
mod start;
mod tool;
mod turn;
mod wording;

use std::path::PathBuf;

use record::SessionRecord;
pub use rewrite::{FileWrite, PatchHunk, Rewrite, ToolReplacement};

use crate::error::{Error, Result};
use crate::hosts::Host;

pub struct Session {
    pub host: &'static Host,
    pub id: Option<String>,
    /// The folders that the host was started on.
    pub projects: Vec<PathBuf>,
    /// Where the agent is now.
    pub cwd: PathBuf,
    pub named_vault: Option<PathBuf>,
    /// Tells this hook from others that get the same events.
    pub installation: String,
    /// Whether the hook runs in all of the user's projects.
    pub is_users: bool,
}

pub enum Event {
    /// A session `goes_on` if only its context was compacted.
    Start {
        goes_on: bool,
    },
    TurnStart,
    Tool(ToolUse),
    TurnEnd {
        may_block: bool,
    },
    End,
}

/// What a tool is about to do. Its paths count from where the agent is.
#[derive(Debug)]
pub enum ToolUse {
    Read(Vec<PathBuf>),
    Write(Vec<FileWrite>),
    Shell {
        line: String,
        folder: String,
    },
    /// One of memvet's own MCP tools, with its arguments.
    Memvet(serde_json::Value),
}

#[derive(Default)]
pub struct Reply {
    /// A briefing, or the reason to refuse a tool or the end of a turn.
    pub text: Option<String>,
    /// What the agent should know at the end of a turn that is not refused.
    pub notice: Option<String>,
    /// One vault that fails does not keep the other from being guarded.
    pub failures: Vec<Error>,
}

impl Session {
    pub fn on(&self, event: &Event) -> Result<Reply> {
        match event {
            Event::Start { goes_on } => start::brief(self, *goes_on),
            Event::Tool(call) => Ok(Reply {
                text: tool::objection(self, call)?.filter(|_| SessionRecord::is_news(self, call)),
                ..Reply::default()
            }),
            Event::TurnStart => turn::end(self, true),
            Event::TurnEnd { may_block } => turn::end(self, *may_block),
            Event::End => turn::last(self),
        }
    }
}
