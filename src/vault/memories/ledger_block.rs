//! The `ledger:` block of a memory note, as far as it must be protected from ordinary edits.

use serde_json::Value;

use crate::markdown::Note;

/// What only the lifecycle commands may change: the `ledger:` block, and the entity beside it.
#[derive(Debug, PartialEq)]
pub struct LedgerBlock {
    ledger: Value,
    entity: Value,
}

impl LedgerBlock {
    /// `None` for an ordinary note. A block that does not parse is still a block.
    pub fn of(note: &Note) -> Option<LedgerBlock> {
        let head = &note.text[..note.body];
        // An escape could spell the key.
        if !head.contains("ledger") && !head.contains('\\') {
            return None;
        }
        let Some(frontmatter) = note.frontmatter() else {
            let named = head.lines().any(|line| line.starts_with("ledger:"));
            return named.then(|| LedgerBlock {
                ledger: head.into(),
                entity: Value::Null,
            });
        };
        Some(LedgerBlock {
            ledger: frontmatter.get("ledger")?.clone(),
            entity: frontmatter["entity"].clone(),
        })
    }

    pub fn without_confidence(mut self) -> LedgerBlock {
        self.ledger
            .as_object_mut()
            .map(|keys| keys.shift_remove("confidence"));
        self
    }

    pub fn is_canonical(&self) -> bool {
        self.ledger["status"] == "canonical"
            || self
                .ledger
                .as_str()
                .is_some_and(|head| head.contains("canonical"))
    }
}

/// Whether a file with these bytes is a canonical memory.
pub fn is_canonical(bytes: Option<&[u8]>) -> bool {
    let note = bytes.map(|bytes| Note::from_bytes(bytes.to_vec()));
    (note.as_ref().and_then(LedgerBlock::of)).is_some_and(|governed| governed.is_canonical())
}
