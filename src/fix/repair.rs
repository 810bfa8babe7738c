//! Runs every repair until none finds more to do, and turns the result into changes.

use encoding_rs::Encoding;

use super::draft::{Correction, RepairedVault};
use super::past::Past;
use super::repairs::{dates, duplicates, encoding, index, links, paths, repeats, size};
use crate::check::Finding;
use crate::clock::Clock;
use crate::error::Result;
use crate::ledger;
use crate::ledger::change::plan::IfStale;
use crate::ledger::change::{Action, Change, Edit, Op, diff, link_edits};
use crate::ledger::history::store::Store;
use crate::project::Project;
use crate::vault::Vault;
use crate::vault::settings::Class;

/// An entry is dated while it still has the words that the history knows, and size comes last,
/// since the others change it.
const STEPS: [fn(&mut RepairedVault) -> Result<()>; 8] = [
    encoding::repair,
    repeats::repair,
    dates::repair,
    links::repair,
    paths::repair,
    duplicates::repair,
    index::repair,
    size::repair,
];
/// One repair can uncover work for an earlier one. Two rounds are the rule.
const MOST_ROUNDS: usize = 16;

struct Repaired {
    path: String,
    before: Option<Vec<u8>>,
    after: Vec<u8>,
}

pub struct Repair {
    /// The main file and its archive come first.
    files: Vec<Repaired>,
    pub corrections: Vec<Correction>,
    /// What still fails `check` afterwards.
    pub left: Vec<Finding>,
}

impl Repair {
    pub fn of(
        vault: &Vault,
        project: &Project,
        store: &Store,
        clock: &Clock,
        encoding: Option<&'static Encoding>,
    ) -> Result<Repair> {
        let past = Past::of(vault, store)?;
        let mut draft = RepairedVault::new(vault, project, store.place, past, clock, encoding)?;
        let mut idle = 0;
        for step in STEPS.iter().cycle().take(STEPS.len() * MOST_ROUNDS) {
            let known = draft.corrections.len();
            step(&mut draft)?;
            idle += 1;
            if draft.corrections.len() > known {
                idle = 0;
                draft.survey()?;
            } else if idle == STEPS.len() {
                break;
            }
        }
        let mut files = Vec::new();
        for (path, after) in draft.files {
            files.push(Repaired {
                before: vault.source.bytes(&path)?,
                path,
                after,
            });
        }
        files.sort_by_cached_key(|file| {
            (
                Some(&file.path) != vault.layout.main.as_ref(),
                file.path != vault.archive(),
            )
        });
        draft
            .findings
            .retain(|finding| finding.class != Class::Advice);
        Ok(Repair {
            files,
            corrections: draft.corrections,
            left: draft.findings,
        })
    }

    pub fn diff(&self) -> String {
        let of =
            |file: &Repaired| diff::unified(&file.path, file.before.as_deref(), Some(&file.after));
        self.files.iter().map(of).collect()
    }

    pub fn change(&self) -> Change {
        let edit = |file: &Repaired| match &file.before {
            Some(before) => Edit::new(&file.path, link_edits::action(before, file.after.clone())),
            None => Edit::new(&file.path, Action::rewrite(None, file.after.clone())),
        };
        Change::new(Op::Fix, self.files.iter().map(edit).collect())
    }

    /// The part that needs no approval, and the part that does. Either may have no edit.
    pub fn parts(&self, vault: &Vault, store: &Store, clock: &Clock) -> Result<[Change; 2]> {
        let edits = self.change().edits;
        // An entry leaves the main file only together with its arrival in the archive.
        let is_memory = |edit: &Edit| {
            Some(&edit.path) == vault.layout.main.as_ref() || edit.path == vault.archive()
        };
        let mut parts = [Vec::new(), Vec::new()];
        for unit in edits.chunk_by(|a, b| is_memory(a) && is_memory(b)) {
            let change = Change::new(Op::Fix, unit.to_vec());
            let approval_reason =
                ledger::assess(vault, store, clock, &change, IfStale::Refuse)?.approval_reason;
            parts[usize::from(approval_reason.is_some())].extend(change.edits);
        }
        Ok(parts.map(|edits| Change::new(Op::Fix, edits)))
    }
}
