//! `restore`: puts back what was lost.

use std::fs;
use std::path::Path;

use super::guard::next_steps::quoted;
use crate::caller::Right;
use crate::check::rules::layout::size;
use crate::check::secret::MASK;
use crate::fix::{matching, restore};
use crate::guard::put_back::Restored;
use crate::ledger::account::{Account, Known};
use crate::ledger::change::view::view_id;
use crate::ledger::change::{self, Action, Change, Edit, Op};
use crate::ledger::history::store::Store;
use crate::ledger::identity::VaultIdentity;
use crate::ledger::proposals::{Proposal, held};
use crate::ledger::{WriteStatus, Writer};
use crate::markdown::entry;
use crate::memory::query::search::Needle;
use crate::ops::prelude::*;
use crate::output::text::is_unprintable;
use crate::output::{diff, outcome};
use crate::vault::profile::layout::{MAIN_FILES, NOTE_FOLDERS, NOTE_PREFIX};
use crate::vault::{Vault, locate, path};

/// Put back lost memory, and keep what was added since
#[derive(Args, Default, JsonSchema)]
#[serde(default)]
pub struct Restore {
    /// Only this memory file, those in this folder, or the memory with this id
    path: Option<String>,
    /// The date, commit, transaction or snapshot to take it from; by default all that is known
    #[arg(long, value_name = "REV|DATE")]
    from: Option<String>,
    /// Only the lines that hold this text, however long ago they went
    #[arg(
        long = "match",
        value_name = "TEXT",
        allow_hyphen_values = true,
        conflicts_with = "archive"
    )]
    #[serde(rename = "match")]
    matching: Option<Text>,
    /// Show what would come back, and change nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    #[serde(flatten)]
    as_shown: AsShown,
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
    /// With `dry_run`: what it would change.
    #[serde(skip_serializing_if = "Option::is_none")]
    diff: Option<String>,
    /// With `dry_run`: what `--shown` takes.
    #[serde(rename = "viewId", skip_serializing_if = "Option::is_none")]
    view_id: Option<String>,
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
    const NEEDS: Option<Right> = Some(Right::ReadAll);
    type Output = Restoration;

    fn only_reads(&self) -> bool {
        self.dry_run
    }

    fn run(&self, context: &Context) -> Result<Restoration> {
        let root = context.root_or_its_place()?;
        let account = Account::of_former(&root, &context.clock)?;
        let only = self.path.as_deref().map(|it| in_vault(it, &root));
        let (from, restored, standing) = match (&self.matching, &self.from) {
            (Some(text), None) => {
                let needle = needle(text)?;
                let wanted = |file: &str| only.as_ref().is_none_or(|only| is_at(file, only));
                let restored = matching::from_any_time(&account, &wanted, &|it| needle.is_in(it))?;
                (
                    "the history".to_owned(),
                    restored,
                    account.known()?.map(|it| it.vault),
                )
            }
            _ => {
                let (known, standing) = self.source(&account, only.as_deref())?;
                let restored = self.files(&account, &known, only.as_deref())?;
                (known.name, restored, standing)
            }
        };
        if let Some(text) = self.matching.as_ref().filter(|_| restored.is_empty()) {
            let message = format!("no line that {from} held with `{}` is missing", &**text);
            return Err(Error::new(
                Code::NotFound,
                message,
                "`memvet search --history TEXT` lists those that are gone",
            ));
        }
        let files = restored.iter().map(|it| RestoredFile {
            path: it.path.clone(),
            lines: it.lines,
        });
        let mut output = Restoration {
            outcome: Outcome::default(),
            from,
            restored: files.collect(),
            held: Vec::new(),
            diff: None,
            view_id: None,
        };
        let unified =
            |it: &Restored| change::diff::unified(&it.path, it.was.as_deref(), Some(&it.bytes));
        let diff = || restored.iter().map(unified).collect();
        // The write below is for these very bytes, so it needs no lock yet.
        self.as_shown.ensure(|| Ok(diff()))?;
        if self.dry_run {
            output.diff = Some(diff());
            output.view_id = output.diff.as_deref().map(view_id);
            let (now, new) = (
                account.memory()?,
                restored
                    .into_iter()
                    .map(|it| (it.path, Some(it.bytes).into())),
            );
            output.outcome.warnings = size::newly_unloaded(&now, &now.with_changes(new.collect()));
            return Ok(output);
        }
        // Putting lines back needs no right to write to the private folder.
        let keeps_snapshots = !account.snapshots.repo().is_read_only();
        if keeps_snapshots {
            account.snapshot()?;
        }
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
            if self.from.is_some() || self.matching.is_some() || standing.is_some() {
                change.approval_reason = restore::approval_reason(&restored, standing.as_ref())?;
            }
            output.outcome =
                writer.submit_with_implicit_approval(&change, self.reason.as_deref())?;
        }
        output.held = self.bring_back_held(&root, context)?;
        if keeps_snapshots {
            Account::of_former(&root, &context.clock)?.snapshot()?;
        }
        Ok(output)
    }

    fn text(&self, output: &Restoration, screen: &mut Screen) {
        if output.outcome.status == WriteStatus::Queued {
            return outcome::show(&output.outcome, screen);
        }
        if let Some(text) = output.diff.as_ref().filter(|it| !it.is_empty()) {
            diff::show(text, screen);
            screen.end();
        }
        for RestoredFile { path, lines } in &output.restored {
            let lines = counted(*lines, "line");
            screen.put(
                Style::Good,
                if self.dry_run {
                    "would restore "
                } else {
                    "restored "
                },
            );
            screen.line(format!("{path}: {lines} from {}", output.from));
        }
        output
            .held
            .iter()
            .for_each(|one| outcome::show(one, screen));
        outcome::show_warnings(&output.outcome, screen);
        if output.restored.is_empty() && output.held.is_empty() {
            screen.lines(format!("nothing was lost since {}", output.from));
            let hint = "for an older state, pass `--from` a date or a commit; `memvet search --history TEXT` finds a lost line";
            screen.help("", hint);
        }
    }
}

impl Restore {
    /// The state to take lines from and, if the caller named it, the one that is known to stand.
    fn source(&self, account: &Account, only: Option<&str>) -> Result<(Known, Option<Vault>)> {
        let known = account.known()?;
        if let Some(revision) = &self.from {
            return Ok((account.named(revision)?, known.map(|known| known.vault)));
        }
        let is_wanted =
            |file: &str| only.map_or(MAIN_FILES.contains(&file), |only| is_at(file, only));
        let has_it = |known: &Known| match only {
            Some(_) => known.vault.guarded_files().iter().any(|it| is_wanted(it)),
            None => known.vault.layout.content.is_some(),
        };
        let judged = known.as_ref().map(|it| account.judge(it)).transpose()?;
        let is_whole = judged.is_none_or(|it| it.losses.is_empty());
        if (is_whole || only.is_some())
            && !known.as_ref().is_some_and(has_it)
            && let Some(last) = account.before_deletion(&is_wanted)?
        {
            let standing = known.map_or_else(|| account.memory(), |it| Ok(it.vault))?;
            return Ok((last, Some(standing)));
        }
        let known = known.ok_or_else(|| {
            let hint = "run `memvet snapshot` while the memory is whole; name the vault with `--vault DIR` if it was elsewhere";
            Error::new(Code::NotFound, "there is no snapshot or commit of this vault's memory", hint)
        })?;
        if is_whole {
            return Ok((known, None));
        }
        Ok((account.with_later_additions(known)?, None))
    }

    fn files(&self, account: &Account, known: &Known, only: Option<&str>) -> Result<Vec<Restored>> {
        let mut files = known.vault.guarded_files();
        files.retain(|file| only.is_none_or(|only| is_at(file, only)));
        if let Some(only) = only.filter(|_| files.is_empty()) {
            let message = format!("{} holds no memory file at `{only}`", known.name);
            let hint = "give the path from the vault's root, or none at all";
            return Err(Error::new(Code::NotFound, message, hint));
        }
        if let Some(needle) = self.matching.as_ref().map(needle).transpose()? {
            return matching::from_state(&known.vault, &*account.present, &files, &|it| {
                needle.is_in(it)
            });
        }
        let mut judgement = account.judge(known)?;
        if only.is_some() {
            judgement.fates.retain(|(file, _)| files.contains(file));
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
        let is_plain = self.from.is_none() && self.path.is_none() && self.matching.is_none();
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

/// The input with which `restore` brings one line back.
#[derive(Serialize, JsonSchema)]
pub struct RestoreInput {
    path: String,
    from: String,
    #[serde(rename = "match")]
    matching: String,
}

impl RestoreInput {
    /// For `line` of `path`, from the commit or snapshot `from`.
    pub fn new(path: &str, from: &str, line: &str) -> RestoreInput {
        const LONGEST: usize = 80;
        let line = entry::after_bullet(line).unwrap_or(line);
        // What is masked or escaped when it is printed would not match.
        let pieces = line.split(MASK).flat_map(|it| it.split(is_unprintable));
        let piece = pieces.max_by_key(|it| it.len()).unwrap_or(line).trim();
        RestoreInput {
            path: path.to_owned(),
            from: from.to_owned(),
            matching: piece[..piece.floor_char_boundary(LONGEST)].to_owned(),
        }
    }

    pub fn command(&self, memvet: &str) -> String {
        let (path, from, text) = (quoted(&self.path), &self.from, quoted(&self.matching));
        format!("{memvet} restore {path} --from {from} --match {text}")
    }
}

fn needle(text: &Text) -> Result<Needle> {
    text.non_empty().map(|it| Needle::new(it.trim()))
}

/// Whether `file` is at or below `place`, or is the memory with that id.
fn is_at(file: &str, place: &str) -> bool {
    let [usual, forgotten] = NOTE_FOLDERS.map(|folder| path::parent(file) == folder);
    let is_memory = usual || (!forgotten && place.starts_with(NOTE_PREFIX));
    file == place
        || path::below(file, place).is_some()
        || (is_memory && path::stem(path::name(file)) == Some(place))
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
