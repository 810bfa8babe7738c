//! Gives a vault a ledger: works out what that takes, and then does it as one transaction.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::sync::Arc;

use super::{Step, StepState, first_commit, git_hook, ledger_files, merge_driver, starter};
use crate::caller::{Caller, Right};
use crate::clock::Clock;
use crate::digest;
use crate::error::{Code, Error, Result};
use crate::git::Repo;
use crate::ledger::Writer;
use crate::ledger::change::{Action, Change, Edit, Op};
use crate::ledger::history::store::{Store, StoreLocation};
use crate::markdown::text::counted;
use crate::vault::Vault;
use crate::vault::files::Source;
use crate::vault::files::overlay::{Content, Overlay};
use crate::vault::files::safe_path::SafePath;
use crate::vault::profile::ProfileName;
use crate::vault::settings::config_json::Config;
use crate::vault::settings::zones::{self, Zone};
use crate::vault::settings::{self, HistoryPlace, obsidian};

pub struct InitPlan {
    /// As it will be.
    pub vault: Vault,
    /// `None` until `git init` has run.
    store: Option<Store>,
    /// The history from before `init`, if it is carried over.
    earlier: Option<Store>,
    writes: Vec<Edit>,
    /// The files to commit as they are.
    records: Vec<String>,
    hook: bool,
    /// Whether transactions stay behind in a history that is no longer used.
    moves_history: bool,
    pub warnings: Vec<String>,
}

impl InitPlan {
    /// Changes nothing, and `root` need not exist.
    pub fn of(root: &Path, external: bool, hook: bool, clock: &Clock) -> Result<InitPlan> {
        let now = Vault::open(root, None)?;
        let history = if external {
            HistoryPlace::External
        } else {
            now.settings.history
        };
        let files = new_files(&now, history)?;
        let vault = with_files(&now, &files)?;
        if vault.settings.history != history {
            let message = format!("{} cannot be edited line by line", settings::FILE);
            let hint = "set `history: external` in it yourself, then run this again";
            return Err(Error::new(Code::InvalidSettings, message, hint));
        }
        let store = match history {
            HistoryPlace::Repository => Store::in_repository(&vault)?,
            HistoryPlace::External => {
                let id = Config::read(&*vault.source)?.vault_id;
                Some(Store::external(&vault, &id.unwrap_or_default())?)
            }
        };
        let write = |(file, text): &(&str, String)| {
            let old = now.source.bytes(file)?;
            let action = Action::rewrite(old.as_deref(), text.clone().into());
            Ok(Edit::new(file, action))
        };
        let mut plan = InitPlan {
            writes: files.iter().map(write).collect::<Result<_>>()?,
            vault,
            store,
            earlier: None,
            records: Vec::new(),
            hook: hook && history == HistoryPlace::Repository,
            moves_history: false,
            warnings: Vec::new(),
        };
        plan.find_earlier_history(&now)?;
        plan.choose_records(clock)?;
        plan.ensure_not_ignored()?;
        Ok(plan)
    }

    fn is_external(&self) -> bool {
        self.vault.settings.history == HistoryPlace::External
    }

    fn find_earlier_history(&mut self, now: &Vault) -> Result<()> {
        // Settings that name no history that can be found have none to carry over.
        let Ok(earlier) = Store::of(now) else {
            return Ok(());
        };
        let is_new = self.store.as_ref().map_or(Ok(None), Store::head)?.is_none();
        let left_behind = match (earlier.place, self.is_external()) {
            _ if earlier.head()?.is_none() => return Ok(()),
            (StoreLocation::Provisional, true) if is_new => {
                self.earlier = Some(earlier);
                return Ok(());
            }
            (StoreLocation::Provisional, false) => {
                "before `init`; `--external-history` would carry them over"
            }
            (StoreLocation::Repository, true) => "in the repository",
            _ => return Ok(()),
        };
        self.moves_history = true;
        self.warnings.push(format!(
            "`log` and `undo` start afresh, without the transactions made {left_behind}"
        ));
        Ok(())
    }

    fn choose_records(&mut self, clock: &Clock) -> Result<()> {
        let committed = match self.earlier.as_ref().or(self.store.as_ref()) {
            Some(store) => Some(store.files_at(store.head()?.as_ref())),
            None => None,
        };
        let partial = self.is_external();
        let chosen = first_commit::choose(&self.vault, committed, partial, clock.today())?;
        self.records = chosen.files;
        self.records
            .retain(|file| !self.writes.iter().any(|edit| edit.path == *file));
        self.warnings.extend(chosen.warnings);
        let main = self.vault.layout.main.as_ref();
        if let Some(main) = main.filter(|main| self.vault.zones.of(main) == Zone::Trusted) {
            self.warnings.push(format!(
                "{main} is in the trusted zone, so each `add` waits for approval; \
                 to let agents write to it, list it under `agent` in {}",
                zones::FILE
            ));
        }
        Ok(())
    }

    fn ensure_not_ignored(&mut self) -> Result<()> {
        let root = &self.vault.root;
        let files = BTreeSet::from_iter(self.change().edits.into_iter().map(|e| e.path));
        let mut ignored = match &self.store {
            _ if self.is_external() => Vec::new(),
            Some(store) => store.repo.ignored_among(&store.folder, &files)?,
            None if root.is_dir() => {
                Repo::would_ignore(root, &files, &digest::random_id("memvet"))?
            }
            None => Vec::new(),
        };
        let unwanted = Vec::from_iter(ignored.extract_if(.., |file| obsidian::is_starters(file)));
        self.writes.retain(|edit| !unwanted.contains(&edit.path));
        // A memory file says more than one of memvet's own.
        let Some(file) = ignored.iter().min_by_key(|file| zones::is_reserved(file)) else {
            return Ok(());
        };
        let message = format!("git ignores {file}, and memvet commits no ignored file");
        let hint = "keep the history outside the repository with `memvet init --external-history`, or stop ignoring it";
        Err(Error::new(Code::GitIgnored, message, hint))
    }

    fn change(&self) -> Change {
        let record = |file: &String| Edit::new(file, Action::Record { was: None });
        let records = self.records.iter().map(record);
        let edits = self.writes.iter().cloned().chain(records);
        Change::new(Op::Init, edits.collect())
    }

    /// What there is to do, with each step in the state `state`.
    pub fn steps(&self, state: StepState) -> Vec<Step> {
        let mut steps = Vec::new();
        let mut step = |name, detail: String| steps.push(Step::new(name, state, detail));
        if self.store.is_none() {
            step("repository", "a git repository in this folder".into());
        }
        for edit in &self.writes {
            match edit.action {
                Action::Rewrite { base: None, .. } => step("file", edit.path.clone()),
                _ => step("file", format!("a line in {}", edit.path)),
            }
        }
        if self.earlier.is_some() {
            step("history", "a copy of the history from before `init`".into());
        }
        let place = match self.store.as_ref().filter(|_| self.is_external()) {
            Some(_) => "the external history",
            None => "the repository",
        };
        let files = self.writes.len() + self.records.len();
        if files > 0 {
            let what = counted(files, "file");
            let detail = format!("a commit in {place} of {what}: memvet's own, and the memory");
            step("commit", detail);
        }
        if state == StepState::Planned && !self.is_external() {
            let detail = "a merge driver, so that git merges the memory files by entry";
            step("merge-driver", detail.into());
        }
        if state == StepState::Planned && self.hook {
            let detail = "a pre-commit hook that runs the guard, beside any that is there";
            step("git-hook", detail.into());
        }
        steps
    }

    /// Gives the steps that were taken, and the transaction if there was anything to commit.
    pub fn carry_out(
        mut self,
        caller: &Caller,
        clock: &Clock,
    ) -> Result<(Vec<Step>, Option<String>)> {
        if self.moves_history && !caller.may(Right::MoveHistory) {
            let message = "this would start a new history, in which no write so far can be undone";
            let hint = "ask the user to run the same command in their own terminal";
            return Err(Error::new(Code::HumanRequired, message, hint));
        }
        let mut steps = self.steps(StepState::Created);
        let (change, root) = (self.change(), self.vault.root.clone());
        fs::create_dir_all(&root)
            .map_err(|cause| Error::io(format!("create {}", root.display()), cause))?;
        let store = match self.store.take() {
            Some(store) => store,
            None => {
                Repo::init(&root)?;
                Store::in_repository(&self.vault)?
                    .ok_or_else(|| Error::bug("`git init` made no repository"))?
            }
        };
        let repo = store.repo.clone();
        let _no_other_writer = self.earlier.as_ref().map(Store::lock).transpose()?;
        let mut writer = Writer::in_store(Vault::settings_only(&root)?, store, caller, clock)?;
        if let Some(earlier) = &self.earlier {
            repo.take_history_of(&earlier.repo)?;
        }
        let outcome = writer.submit(&change, None)?;
        drop(writer);
        if !self.is_external() {
            steps.push(merge_driver::install(&repo, &self.vault)?);
        }
        if self.hook {
            steps.extend(git_hook::install(&repo)?);
        }
        Ok((steps, outcome.txn_id))
    }
}

/// The starter vault if the folder is empty, and the files of `.ledger/`.
fn new_files(now: &Vault, history: HistoryPlace) -> Result<Vec<(&'static str, String)>> {
    let is_new = || -> Result<bool> {
        // Files that are only deleted on disk are to be restored, not replaced.
        let Some(store) = Store::in_repository(now)? else {
            return Ok(true);
        };
        Ok(starter::is_empty(&*store.files_at(store.head()?.as_ref())))
    };
    let mut files = Vec::new();
    // A host's empty memory is recognised by its place, and has a layout of its own.
    let is_hosts = !now.layout.chosen && now.layout.profile.name != ProfileName::Notes;
    if starter::is_empty(&*now.source) && !is_hosts && is_new()? {
        // A symlink may lead to settings that several vaults share.
        let is_free = |(file, _): &&(&str, &str)| {
            SafePath::own(now, file).is_ok() && now.source.kind(file).is_none()
        };
        let all = starter::FILES
            .iter()
            .chain(starter::OBSIDIAN.iter().filter(is_free));
        files.extend(all.map(|(file, text)| (*file, (*text).to_owned())));
    }
    let own = ledger_files::wanted(&with_files(now, &files)?, history)?;
    Ok([own, files].concat())
}

fn with_files(vault: &Vault, files: &[(&str, String)]) -> Result<Vault> {
    let content =
        |(file, text): &(&str, String)| ((*file).to_owned(), Content::Bytes(text.clone().into()));
    let source: Arc<dyn Source> = Overlay::shared(&vault.source, files.iter().map(content));
    Vault::read(&vault.root, source, None)
}
