//! Runs every repair until none finds more to do, and turns the result into changes.

use super::draft::{Correction, RepairedVault, Wishes};
use super::past::Past;
use super::repairs::{dates, duplicates, encoding, index, links, paths, repeats, size};
use crate::check::Finding;
use crate::check::shares::{self, Shares};
use crate::clock::Clock;
use crate::error::Result;
use crate::ledger;
use crate::ledger::change::plan::IfStale;
use crate::ledger::change::{Action, Change, Edit, Op, diff, link_edits};
use crate::ledger::history::store::Store;
use crate::project::Project;
use crate::sort::StableSort;
use crate::vault::Vault;
use crate::vault::settings::Class;

type Step = fn(&mut RepairedVault) -> Result<()>;

/// An entry is dated while it still has the words that the history knows, and size comes last,
/// since the others change it.
const STEPS: [Step; 8] = [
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
    /// Whether it is the main file, or took lines from that.
    is_memory: bool,
}

pub struct Repair {
    /// The main file, and those that took lines from it, come first.
    files: Vec<Repaired>,
    pub corrections: Vec<Correction>,
    /// What still fails `check` afterwards.
    pub left: Vec<Finding>,
    /// How full the main file is then, and whether that is still too full.
    pub load: Option<Shares>,
    pub needs_room: bool,
}

impl Repair {
    pub fn of(
        vault: &Vault,
        project: &Project,
        store: &Store,
        clock: &Clock,
        wishes: &Wishes,
    ) -> Result<Repair> {
        let past = Past::of(vault, store)?;
        let mut draft = RepairedVault::new(vault, project, store.place, past, clock, wishes)?;
        let mut idle = 0;
        let steps: &[Step] = if wishes.sections.is_empty() {
            &STEPS
        } else {
            &[duplicates::repair, size::repair]
        };
        for step in steps.iter().cycle().take(steps.len() * MOST_ROUNDS) {
            let known = draft.corrections.len();
            step(&mut draft)?;
            idle += 1;
            if draft.corrections.len() > known {
                idle = 0;
                draft.survey()?;
            } else if idle == steps.len() {
                break;
            }
        }
        let (load, needs_room) = (shares::of(&draft.vault), size::needs_room(&draft));
        let mut files = Vec::new();
        for (path, after) in draft.files {
            files.push(Repaired {
                is_memory: Some(&path) == vault.layout.main.as_ref()
                    || path == vault.archive()
                    || draft.topics.contains(&path),
                before: vault.source.bytes(&path)?,
                path,
                after,
            });
        }
        files.stable_sort_by_key(|file| {
            (
                Some(&file.path) != vault.layout.main.as_ref(),
                !file.is_memory,
            )
        });
        draft
            .findings
            .retain(|finding| finding.class != Class::Advice);
        Ok(Repair {
            files,
            corrections: draft.corrections,
            left: draft.findings,
            load,
            needs_room,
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
        // An entry leaves the main file only together with its arrival elsewhere.
        let is_memory = |edit: &Edit| {
            self.files
                .iter()
                .any(|it| it.is_memory && it.path == edit.path)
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
