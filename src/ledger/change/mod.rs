//! A change: what is to happen to which files, in a form that can wait in a proposal, and what
//! became of it.

pub mod diff;
pub mod link_edits;

pub mod plan;
pub mod relocate;
pub mod replace;
pub mod view;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::check::Finding;
use crate::digest;
use replace::Replacement;

/// What a transaction did. The names are stored, so none is ever changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Op {
    Init,
    Add,
    Append,
    Replace,
    Create,
    Delete,
    Move,
    Fix,
    Restore,
    Accept,
    Baseline,
    Undo,
    Reject,
    Withdraw,
    Remember,
    Distill,
    Revise,
    Promote,
    Retire,
    Forget,
    Reconfirm,
    /// A conflict was logged or closed.
    Conflict,
}

impl Op {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// Made by `propose`, and so queued in every zone.
    pub fn is_proposed(self) -> bool {
        matches!(self, Op::Replace | Op::Create | Op::Delete | Op::Move)
    }

    /// Records what the vault held before, or holds already: the rules have nothing to add.
    pub fn records_a_known_state(self) -> bool {
        matches!(self, Op::Init | Op::Restore | Op::Accept | Op::Undo)
    }

    /// Makes sense only now, so it fails where another would be held.
    pub fn cannot_wait(self) -> bool {
        matches!(self, Op::Init | Op::Accept)
    }

    /// May write under `.ledger/`.
    pub fn keeps_records(self) -> bool {
        matches!(
            self,
            Op::Init
                | Op::Restore
                | Op::Accept
                | Op::Baseline
                | Op::Undo
                | Op::Conflict
                | Op::Remember
        )
    }

    /// May create, change, move or delete a `ledger:` block.
    pub fn governs_memories(self) -> bool {
        matches!(
            self,
            Op::Remember
                | Op::Distill
                | Op::Promote
                | Op::Retire
                | Op::Forget
                | Op::Reconfirm
                | Op::Conflict
        ) || self.records_a_known_state()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Change {
    pub op: Op,
    /// Applied in order. The first one's path is the one that replies name.
    pub edits: Vec<Edit>,
    /// The transactions to take back, newest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub undoes: Vec<String>,
    /// The memory that it is about, and that memory's entity.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub memory: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub entity: Option<String>,
    /// Why it needs approval in any zone, if it does.
    #[serde(rename = "gate", default, skip_serializing_if = "Option::is_none")]
    pub approval_reason: Option<String>,
}

impl Change {
    pub fn new(op: Op, edits: Vec<Edit>) -> Change {
        Change {
            op,
            edits,
            undoes: Vec::new(),
            memory: None,
            entity: None,
            approval_reason: None,
        }
    }

    pub fn works_without_init(&self) -> bool {
        let is_about_an_entry =
            self.memory.is_none() && matches!(self.op, Op::Revise | Op::Retire | Op::Forget);
        matches!(self.op, Op::Add | Op::Append | Op::Fix | Op::Baseline)
            || self.op.records_a_known_state()
            || is_about_an_entry
    }

    pub fn of(op: Op, path: &str, action: Action) -> Change {
        Change::new(op, vec![Edit::new(path, action)])
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Edit {
    /// Contained anew each time that it is used, since it may come from a file.
    pub path: String,
    #[serde(flatten)]
    pub action: Action,
}

impl Edit {
    pub fn new(path: &str, action: Action) -> Edit {
        let path = path.to_owned();
        Edit { path, action }
    }
}

/// An action with a `base` is stale once the file no longer has that digest.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "action", rename_all = "kebab-case")]
pub enum Action {
    Create {
        text: String,
    },
    /// `start` is what a file that does not exist begins with.
    Append {
        text: String,
        start: String,
    },
    /// `text` has its date, and no bullet.
    AddEntry {
        text: String,
        section: Option<String>,
    },
    RemoveEntry {
        source: String,
    },
    Replace {
        base: Base,
        replacements: Vec<Replacement>,
    },
    /// With no `base`, the file must not exist.
    Rewrite {
        base: Option<Base>,
        content: Payload,
    },
    /// Stale, like `Replace`, once the file has another digest; nothing happens to it.
    Expect {
        base: Base,
    },
    Delete {
        base: Base,
    },
    Move {
        base: Base,
        to: String,
    },
    /// Commit the file as it is. `was` is what the history should show before, if not what it does.
    Record {
        #[serde(skip)]
        was: Option<Vec<u8>>,
    },
}

impl Action {
    /// Gives a file that holds `old`, or does not exist, the bytes `new`.
    pub fn rewrite(old: Option<&[u8]>, new: Vec<u8>) -> Action {
        Action::Rewrite {
            base: old.map(Base::of),
            content: new.into(),
        }
    }
}

/// The digest of a file's bytes with CRLF read as LF, so that it holds in every checkout.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Base(String);

impl Base {
    pub fn of(bytes: &[u8]) -> Base {
        let lines = bytes.split_inclusive(|byte| *byte == b'\n');
        let unix = lines.flat_map(|line| {
            line.strip_suffix(b"\r\n")
                .map_or([line, b""], |text| [text, b"\n"])
        });
        Base(digest::labelled(&unix.collect::<Vec<_>>().concat()))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Payload {
    Text(String),
    Bytes(Vec<u8>),
}

impl From<Vec<u8>> for Payload {
    fn from(bytes: Vec<u8>) -> Payload {
        String::from_utf8(bytes)
            .map_or_else(|error| Payload::Bytes(error.into_bytes()), Payload::Text)
    }
}

impl Payload {
    pub fn bytes(&self) -> &[u8] {
        match self {
            Payload::Text(text) => text.as_bytes(),
            Payload::Bytes(bytes) => bytes,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum WriteStatus {
    Applied,
    Queued,
    #[default]
    Unchanged,
}

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Outcome {
    pub status: WriteStatus,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub txn_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approval_id: Option<String>,
    /// The memory's id.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// The alias of the mount that it is in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub vault: Option<String>,
    /// The entry that it took out or changed, as that was.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub entry: Option<String>,
    /// When a new memory expires.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expires: Option<String>,
    /// Why it was queued.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub waits_for: Option<String>,
    /// Whether it waits only for git: `sweep` applies it, and it needs no approval.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[schemars(default)]
    pub held: bool,
    pub warnings: Vec<Finding>,
}

impl Outcome {
    pub fn warning_of(mut self, findings: Vec<Finding>) -> Outcome {
        self.warnings.extend(findings);
        self
    }
}
