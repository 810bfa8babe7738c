//! `restore`: puts back what was lost.

use std::fs;
use std::path::Path;

use crate::fix::restore::{self, Restored};
use crate::ledger::change::{Action, Change, Edit, Op};
use crate::ledger::snapshots::SnapshotGuard;
use crate::ledger::{WriteStatus, Writer};
use crate::ops::prelude::*;
use crate::output::outcome;
use crate::vault::{Disk, locate, path};

/// Put back lost memory, and keep what was added since
#[derive(Args, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Restore {
    /// Only this memory file, or those in this folder
    path: Option<String>,
    /// The commit or snapshot to take it from; by default the last snapshot that passed, else HEAD
    #[arg(long, value_name = "REV")]
    from: Option<String>,
    /// Add the lost lines to the archive, instead of putting them back
    #[arg(long)]
    archive: bool,
    /// Why, for the history
    #[arg(long, allow_hyphen_values = true)]
    reason: Option<Text>,
}

#[derive(Serialize, JsonSchema)]
pub struct Restoration {
    #[serde(flatten)]
    outcome: Outcome,
    /// The snapshot or commit that it was taken from.
    from: String,
    restored: Vec<RestoredFile>,
}

#[derive(Serialize, JsonSchema)]
pub struct RestoredFile {
    path: String,
    /// How many lost lines it got back.
    lines: usize,
}

impl Operation for Restore {
    const NAME: &str = "restore";
    const ACCESS: Access = Access::Write;
    const EXAMPLE: &str = "MEMORY.md --from HEAD~3";
    type Output = Restoration;

    fn run(&self, context: &Context) -> Result<Restoration> {
        let root = context.root_or_its_place()?;
        let snapshot_guard = SnapshotGuard::new(&root, &context.clock)?;
        let mut reference = match &self.from {
            Some(revision) => snapshot_guard.named(revision)?,
            None => snapshot_guard.reference()?.ok_or_else(|| {
                let hint = "run `memvet snapshot` while the memory is whole; name the vault with `--vault DIR` if it was elsewhere";
                Error::new(Code::NotFound, "there is no snapshot or commit of this vault's memory", hint)
            })?,
        };
        // Asked before the snapshot, which would let a hand edit stand.
        let standing = match self.from {
            Some(_) => snapshot_guard.reference()?.map(|reference| reference.vault),
            None => None,
        };
        let taken = snapshot_guard.snapshot()?;
        if self.from.is_none() && !taken.judgement.losses.is_empty() {
            reference = snapshot_guard
                .settled(restore::with_later_additions(&snapshot_guard, reference)?)?;
        }
        let mut judgement = snapshot_guard.judge(&reference)?;
        if let Some(only) = self.path.as_deref().map(|only| in_vault(only, &root)) {
            let wanted = |file: &str| file == only || path::below(file, &only).is_some();
            if !reference.vault.guarded_files().iter().any(|it| wanted(it)) {
                let message = format!("{} holds no memory file at `{only}`", reference.name);
                let hint = "give the path from the vault's root, or none at all";
                return Err(Error::new(Code::NotFound, message, hint));
            }
            judgement.fates.retain(|(file, _)| wanted(file));
        }
        let build = if self.archive {
            restore::to_archive
        } else {
            restore::in_place
        };
        let restored = build(&reference.vault, &Disk::new(&root), &judgement)?;
        let mut outcome = Outcome::default();
        if !restored.is_empty() {
            fs::create_dir_all(&root)
                .map_err(|cause| Error::io(format!("make {}", root.display()), cause))?;
            let mut writer = Writer::open(&root, &context.caller, &context.clock)?;
            let edit = |one: &Restored| {
                let action = Action::rewrite(one.was.as_deref(), one.bytes.clone());
                Edit::new(&one.path, action)
            };
            let mut change = Change::new(Op::Restore, restored.iter().map(edit).collect());
            if self.from.is_some() {
                change.approval_reason = restore::approval_reason(&restored, standing.as_ref())?;
            }
            outcome = writer.submit_with_implicit_approval(&change, self.reason.as_deref())?;
        }
        snapshot_guard.snapshot()?;
        let file = |Restored { path, lines, .. }| RestoredFile { path, lines };
        Ok(Restoration {
            outcome,
            from: reference.name,
            restored: restored.into_iter().map(file).collect(),
        })
    }

    fn text(&self, output: &Restoration, screen: &mut Screen) {
        if output.outcome.status == WriteStatus::Queued {
            return outcome::show(&output.outcome, screen);
        }
        for RestoredFile { path, lines } in &output.restored {
            let lines = counted(*lines, "line");
            screen.put(Style::Good, "restored ");
            screen.line(format!("{path}: {lines} from {}", output.from));
        }
        if output.restored.is_empty() {
            screen.lines(format!("nothing was lost since {}", output.from));
            let hint =
                "for an older state, pass `--from` a commit or one of `memvet snapshot --list`";
            screen.help("", hint);
        }
    }
}

/// A path as typed, absolute or from the vault's root, in the form that the vault uses.
fn in_vault(typed: &str, root: &Path) -> String {
    let absolute = Some(Path::new(typed)).filter(|path| path.is_absolute());
    let real = absolute.and_then(|path| locate::place(path).ok());
    match real.as_deref().and_then(|it| it.strip_prefix(root).ok()) {
        Some(below) => path::follow("", &below.to_string_lossy()),
        None => path::follow("", typed),
    }
}
