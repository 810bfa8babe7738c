//! What a person approved or an undo took back, so that the guard does not judge it again.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use crate::error::Result;
use crate::markdown::diff;
use crate::markdown::edit::document::{Document, Line};
use crate::vault::Vault;
use crate::vault::files::Source;
use crate::vault::files::overlay::Content;

/// The latest decision about a line, or on a whole file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LineDecision {
    Goes,
    Comes,
}

pub struct Decided {
    pub file: LineDecision,
    pub lines: HashMap<String, LineDecision>,
}

/// By the path in the vault.
#[derive(Default)]
pub struct Approvals(pub BTreeMap<String, Decided>);

impl Approvals {
    /// `before`, brought as near to `after` as the approvals allow.
    pub fn settle(&self, before: &Vault, after: &dyn Source) -> Result<Vault> {
        let mut settled = Vec::new();
        for (file, decided) in &self.0 {
            let (old, new) = (before.source.bytes(file)?, after.bytes(file)?);
            if old != new {
                settled.push((file.clone(), decided.settle(old, new)));
            }
        }
        Ok(before.with_changes(settled))
    }
}

impl Decided {
    fn settle(&self, old: Option<Vec<u8>>, new: Option<Vec<u8>>) -> Content {
        let [mut before, after] =
            [&old, &new].map(|side| Document::decode(side.as_deref().unwrap_or(&[])));
        let is = |line: &Line, verdict| self.lines.get(&line.text) == Some(&verdict);
        let all = |lines: &[Line], verdict| {
            lines
                .iter()
                .all(|line| line.is_blank() || is(line, verdict))
        };
        let (mut whole, mut touched) = (true, false);
        for hunk in diff::hunks(&before.texts(), &after.texts())
            .into_iter()
            .rev()
        {
            let (gone, come) = (&before.lines[hunk.old.clone()], &after.lines[hunk.new]);
            let lines: Vec<Line> =
                if all(gone, LineDecision::Goes) && all(come, LineDecision::Comes) {
                    come.to_vec()
                } else {
                    whole = false;
                    let stay = gone.iter().filter(|line| !is(line, LineDecision::Goes));
                    stay.chain(come.iter().filter(|line| is(line, LineDecision::Comes)))
                        .cloned()
                        .collect()
                };
            touched |= !lines
                .iter()
                .map(|line| &line.text)
                .eq(gone.iter().map(|line| &line.text));
            before.lines.splice(hunk.old, lines);
        }
        match () {
            _ if whole && (new.is_some() || self.file == LineDecision::Goes) => new.into(),
            _ if touched => Content::Bytes(before.to_bytes()),
            _ => old.into(),
        }
    }
}

/// A vault's history outside its repository, which a commit in the repository merely repeats.
pub struct Elsewhere {
    pub approvals: Approvals,
    pub committed: Arc<dyn Source>,
}
