//! `restore`: puts back what was lost.

use std::fs;
use std::path::Path;

use crate::fix::restore;
use crate::guard::put_back::Restored;
use crate::ledger::account::{Account, Known};
use crate::ledger::change::{Action, Change, Edit, Op};
use crate::ledger::history::store::Store;
use crate::ledger::identity::VaultIdentity;
use crate::ledger::proposals::{Proposal, held};
use crate::ledger::{WriteStatus, Writer};
use crate::ops::prelude::*;
use crate::output::outcome;
use crate::vault::{Vault, locate, path};

/// Put back lost memory, and keep what was added since
#[derive(Args, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Restore {
    /// Only this memory file, or those in this folder
    path: Option<String>,
    /// The commit or snapshot to take it from; by default all that is known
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
    /// What became of each held write whose file was gone.
    #[serde(rename = "heldWrites", skip_serializing_if = "Vec::is_empty")]
    #[schemars(default)]
    held: Vec<Outcome>,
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
        let account = Account::of_former(&root, &context.clock)?;
        let (known, standing) = self.source(&account)?;
        let restored = self.files(&account, &known, &root)?;
        // Putting lines back needs no right to write to the private folder.
        let keeps_snapshots = !account.snapshots.repo().is_read_only();
        if keeps_snapshots {
            account.snapshot()?;
        }
        let mut outcome = Outcome::default();
        if !restored.is_empty() {
            fs::create_dir_all(&root)
                .map_err(|cause| Error::io(format!("make {}", root.display()), cause))?;
            // The folder may be a new one, which nothing else ties to the vault's past.
            if keeps_snapshots {
                VaultIdentity::named(&root, &account.snapshots.identity.name)?.save()?;
            }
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
        let held = self.bring_back_held(&root, context)?;
        if keeps_snapshots {
            Account::of_former(&root, &context.clock)?.snapshot()?;
        }
        let file = |Restored { path, lines, .. }| RestoredFile { path, lines };
        Ok(Restoration {
            outcome,
            from: known.name,
            held,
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
        output
            .held
            .iter()
            .for_each(|one| outcome::show(one, screen));
        if output.restored.is_empty() && output.held.is_empty() {
            screen.lines(format!("nothing was lost since {}", output.from));
            let hint =
                "for an older state, pass `--from` a commit or one of `memvet snapshot --list`";
            screen.help("", hint);
        }
    }
}

impl Restore {
    /// The state to take lines from and, if the caller named it, the one that is known to stand.
    fn source(&self, account: &Account) -> Result<(Known, Option<Vault>)> {
        let known = account.known()?;
        if let Some(revision) = &self.from {
            return Ok((account.named(revision)?, known.map(|known| known.vault)));
        }
        let known = known.ok_or_else(|| {
            let hint = "run `memvet snapshot` while the memory is whole; name the vault with `--vault DIR` if it was elsewhere";
            Error::new(Code::NotFound, "there is no snapshot or commit of this vault's memory", hint)
        })?;
        if account.judge(&known)?.losses.is_empty() {
            return Ok((known, None));
        }
        Ok((account.with_later_additions(known)?, None))
    }

    fn files(&self, account: &Account, known: &Known, root: &Path) -> Result<Vec<Restored>> {
        let mut judgement = account.judge(known)?;
        if let Some(only) = self.path.as_deref().map(|only| in_vault(only, root)) {
            let wanted = |file: &str| file == only || path::below(file, &only).is_some();
            if !known.vault.guarded_files().iter().any(|it| wanted(it)) {
                let message = format!("{} holds no memory file at `{only}`", known.name);
                let hint = "give the path from the vault's root, or none at all";
                return Err(Error::new(Code::NotFound, message, hint));
            }
            judgement.fates.retain(|(file, _)| wanted(file));
        } else {
            account.without_allowed_removals(known, &mut judgement)?;
        }
        let build = if self.archive {
            restore::to_archive
        } else {
            restore::in_place
        };
        build(&known.vault, &*account.present, &judgement)
    }

    /// Applies the held writes whose files were deleted, or has them wait again.
    fn bring_back_held(&self, root: &Path, context: &Context) -> Result<Vec<Outcome>> {
        let is_plain = self.from.is_none() && self.path.is_none();
        let Some(vault) = is_plain.then(|| Vault::settings_only(root).ok()).flatten() else {
            return Ok(Vec::new());
        };
        let missing = held::missing(&vault, &Store::of(&vault)?)?;
        if missing.is_empty() {
            return Ok(Vec::new());
        }
        let mut released = Writer::open(root, &context.caller, &context.clock)?.release_held()?;
        let outcome = |proposal: Proposal| {
            let applied = released.extract_if(.., |(id, _)| *id == proposal.id).next();
            applied
                .and_then(|(_, outcome)| outcome.ok())
                .unwrap_or_else(|| proposal.waiting())
        };
        Ok(missing.into_iter().map(outcome).collect())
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
