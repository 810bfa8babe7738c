//! Judges what is staged in a repository, or its commits: each vault that they touch, by itself.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;
use std::sync::Arc;

use jiff::civil::Date;

use super::approvals::Elsewhere;
use super::rules::forged;
use super::{Case, Judgement, judge, staged_memories, vaults};
use crate::check::{Finding, Policy, load};
use crate::error::Result;
use crate::git::{Blob, Commit, CommitRange, Difference, Oid, Repo};
use crate::markdown::edit::document::Document;
use crate::markdown::merge::merge;
use crate::vault::files::Source;
use crate::vault::files::commit::{self, CommitFiles, Subfolder};
use crate::vault::files::overlay::{Content, Overlay};
use crate::vault::profile::layout::{self, FileRole, MAIN_FILES, Main};
use crate::vault::profile::{DAILY_FOLDER, ProfileName};
use crate::vault::settings::zones::Zones;
use crate::vault::settings::{LimitFlags, Settings};
use crate::vault::{Vault, path};

pub struct RepoGuard {
    pub repo: Arc<Repo>,
    /// Judge only the vault in this folder of the repository.
    pub only: Option<String>,
    pub flags: LimitFlags,
    pub today: Date,
}

/// What is known of a commit that is being made here and now.
#[derive(Clone, Copy)]
pub struct Committer {
    pub is_agent: bool,
    /// Reads the private history of the vault at this path.
    pub elsewhere: fn(&Path) -> Result<Option<Elsewhere>>,
}

/// What was found in one vault.
pub struct Ruling {
    /// Its folder in the repository.
    pub vault: String,
    pub judgement: Judgement,
    /// Its archive, from that folder.
    pub archive: String,
    /// Why its settings could not be used, if they could not.
    pub warning: Option<String>,
    /// What the caller set over its settings.
    pub flags: LimitFlags,
}

/// A change to a whole repository.
struct RepoChange {
    before: Arc<dyn Source>,
    after: Arc<dyn Source>,
    changed: Vec<String>,
    merge_base: Option<Arc<dyn Source>>,
    /// The parents, if it is a merge.
    parents: Vec<Arc<dyn Source>>,
    committer: Option<Committer>,
}

impl RepoGuard {
    /// The index against `head`, from which it differs by `staged`.
    pub fn staged(
        &self,
        head: Option<&Commit>,
        staged: Vec<Difference>,
        committer: Committer,
    ) -> Result<Vec<Ruling>> {
        let tree = head.map(|head| &head.tree);
        let blob = |it: &Difference| (it.path.clone(), Content::after(&self.repo, it));
        let blobs = staged.iter().map(blob);
        let committed = CommitFiles::shared(&self.repo, tree);
        let index = Overlay::shared(&committed, blobs);
        let step = self.step(head, &self.repo.merge_heads(), index, staged)?;
        let committer = Some(committer);
        self.rule_on(&RepoChange { committer, ..step }, None)
    }

    /// One commit against its parents, with the settings of the commit `trusted`.
    pub fn commit(&self, commit: &Commit, trusted: Option<&Commit>) -> Result<Vec<Ruling>> {
        let first = commit
            .parents
            .first()
            .map(|parent| self.repo.named_commit(parent.as_str()))
            .transpose()?;
        let differences = self
            .repo
            .differences(first.as_ref().map(|first| &first.tree), Some(&commit.tree))?;
        let after = CommitFiles::shared(&self.repo, Some(&commit.tree));
        let step = self.step(
            first.as_ref(),
            commit.parents.get(1..).unwrap_or(&[]),
            after,
            differences,
        )?;
        self.rule_on(
            &step,
            trusted
                .map(|trusted| CommitFiles::shared(&self.repo, Some(&trusted.tree)))
                .as_ref(),
        )
    }

    /// For a merge, the before side is what the parents give when nothing of either is dropped.
    fn step(
        &self,
        first: Option<&Commit>,
        others: &[Oid],
        after: Arc<dyn Source>,
        differences: Vec<Difference>,
    ) -> Result<RepoChange> {
        let before = CommitFiles::shared(&self.repo, first.map(|first| &first.tree));
        let mut changed = self.linked_names(first, &*before, &differences)?;
        changed.extend(differences.into_iter().map(|difference| difference.path));
        let mut step = RepoChange {
            before,
            after,
            changed,
            merge_base: None,
            parents: Vec::new(),
            committer: None,
        };
        step.parents
            .extend((!others.is_empty()).then(|| step.before.clone()));
        // The files that an earlier parent of an octopus merge changed.
        let mut brought = BTreeSet::new();
        for (first, other) in first
            .iter()
            .flat_map(|first| others.iter().map(move |other| (first, other)))
        {
            let base = self
                .repo
                .merge_base(&first.oid, other)?
                .map(|base| base.tree);
            let other = self.repo.named_commit(other.as_str())?;
            let mut merged = BTreeMap::new();
            for difference in self.repo.differences(base.as_ref(), Some(&other.tree))? {
                let is_shared = !brought.insert(difference.path.clone());
                let content = if is_shared {
                    self.union(&difference, &*step.before)?
                } else {
                    self.merged(&difference, first, &*step.before)?
                };
                merged.extend(content.map(|content| (difference.path, content)));
            }
            step.parents
                .push(CommitFiles::shared(&self.repo, Some(&other.tree)));
            step.changed.extend(merged.keys().cloned());
            step.before = Overlay::shared(&step.before, merged);
            step.merge_base = Some(CommitFiles::shared(&self.repo, base.as_ref()));
        }
        Ok(step)
    }

    /// The other names that symlinks give to the notes that `differences` change.
    fn linked_names(
        &self,
        parent: Option<&Commit>,
        before: &dyn Source,
        differences: &[Difference],
    ) -> Result<Vec<String>> {
        // A main file is guarded under its own name, and most commits change no other note.
        let may_be_linked = |it: &&Difference| {
            it.before.is_some() && path::is_note(&it.path) && !MAIN_FILES.contains(&&*it.path)
        };
        let notes = Vec::from_iter(differences.iter().filter(may_be_linked));
        let Some(parent) = parent.filter(|_| !notes.is_empty()) else {
            return Ok(Vec::new());
        };
        let mut names = Vec::new();
        for link in self.repo.symlinks(&parent.tree)? {
            let target = commit::real_path(before, &link).filter(|it| !it.is_empty());
            let below = |it: &&Difference| Some(it.path.strip_prefix(target.as_ref()?)?.to_owned());
            let rests = notes.iter().filter_map(below);
            let rests = rests.filter(|rest| rest.is_empty() || rest.starts_with('/'));
            names.extend(rests.map(|rest| format!("{link}{rest}")));
        }
        Ok(names)
    }

    /// `None` where our side stands as it is.
    fn merged(
        &self,
        theirs: &Difference,
        first: &Commit,
        so_far: &dyn Source,
    ) -> Result<Option<Content>> {
        let ours = self.repo.lookup(Some(&first.tree), &theirs.path)?;
        if ours == theirs.before || ours.is_none() {
            return Ok(Some(Content::after(&self.repo, theirs)));
        }
        if ours == theirs.after {
            Ok(None)
        } else {
            self.union(theirs, so_far)
        }
    }

    /// A note that both sides changed, with the lines of both.
    fn union(&self, theirs: &Difference, ours: &dyn Source) -> Result<Option<Content>> {
        if theirs.after.is_none() || !path::is_note(&theirs.path) {
            return Ok(None);
        }
        let read = |blob: &Option<Blob>| -> Result<Document> {
            let file = blob.as_ref().filter(|blob| blob.mode.is_file());
            let bytes = file.map(|blob| self.repo.as_seen(&theirs.path, &blob.oid));
            Ok(Document::decode(&bytes.transpose()?.unwrap_or_default()))
        };
        let ours = ours
            .is_file(&theirs.path)
            .then(|| ours.read(&theirs.path).ok());
        let ours = Document::decode(&ours.flatten().unwrap_or_default());
        let union = merge(&read(&theirs.before)?, &ours, &read(&theirs.after)?);
        Ok(Some(Content::Bytes(union.document.to_bytes())))
    }

    fn rule_on(&self, step: &RepoChange, trusted: Option<&Arc<dyn Source>>) -> Result<Vec<Ruling>> {
        let touched = |side| vaults::touched(side, &step.changed);
        // A vault that is new has nothing to lose, but may bring a secret.
        let (old, new) = match &self.only {
            Some(folder) => (vec![folder.clone()], Vec::new()),
            None => (touched(&step.before), touched(&step.after)),
        };
        let mut judged = BTreeSet::new();
        let mut rulings = Vec::new();
        for (index, folder) in old.iter().chain(&new).enumerate() {
            if index >= old.len() && judged.contains(folder) {
                continue;
            }
            let (before, warning) = self.vault(step, folder, trusted);
            let home = vaults::follow(&before, folder, [&step.before, &step.after], &step.changed);
            rulings.push(Ruling {
                flags: self.flags,
                vault: folder.clone(),
                judgement: self.judge(step, &before, folder, &home)?,
                archive: before.archive(),
                warning,
            });
            judged.extend([folder.clone(), home]);
        }
        Ok(rulings)
    }

    /// Judges the vault that was at `folder` and is now at `home`.
    fn judge(
        &self,
        step: &RepoChange,
        before: &Vault,
        folder: &str,
        home: &str,
    ) -> Result<Judgement> {
        let within =
            |file: &String| [folder, home].map(|top| path::below(file, top).map(str::to_owned));
        let changed = BTreeSet::from_iter(step.changed.iter().flat_map(within).flatten());
        let changed = Vec::from_iter(changed);
        let mut after = Subfolder::shared(&step.after, home);
        let is = |role| {
            changed
                .iter()
                .any(|file| before.layout.role(file) == Some(role))
        };
        let compares = step.committer.is_some()
            && (is(FileRole::Main) || is(FileRole::Note))
            && layout::has_note_folder(&*after, &before.layout.note_folders);
        let skips_memories = compares
            && !is(FileRole::Note)
            && step.parents.is_empty()
            && staged_memories::repeat_no_entry(
                &self.repo,
                home,
                before,
                &before.with_source(after.clone()),
            );
        if compares && !skips_memories {
            after = staged_memories::from_disk(
                &self.repo,
                home,
                &before.layout.note_folders[0],
                &after,
            );
        }
        let merge_base = step
            .merge_base
            .as_ref()
            .map(|base| Subfolder::shared(base, folder));
        let against = |before: &Vault| {
            judge(&Case {
                merge_base: merge_base.clone(),
                skips_memories,
                ..Case::new(before, after.clone(), &changed, self.today)
            })
        };
        let as_committed = |before: &Vault, elsewhere: Option<&Elsewhere>| -> Result<Judgement> {
            let mut judgement = against(before)?;
            if step.committer.is_some_and(|committer| committer.is_agent) {
                let is_committed =
                    |file: &str, reach| self.is_committed(home, file, reach, &*after, elsewhere);
                let forged = forged::findings(before, &after, &changed, &is_committed)?;
                judgement.additions.extend(forged);
            }
            Ok(judgement)
        };
        let mut judgement = as_committed(before, None)?;
        if let Some(committer) = step.committer.filter(|_| judgement.refuses())
            && let Some(elsewhere) = (committer.elsewhere)(&before.root)?
        {
            let settled = elsewhere.approvals.settle(before, &*after)?;
            judgement = as_committed(&settled, Some(&elsewhere))?;
        }
        // A finding that one parent had is an old one, even if the other parent fixed it.
        for parent in &step.parents {
            let parent = before.with_source(Subfolder::shared(parent, folder));
            if judgement.additions.is_empty() || parent.layout.content.is_none() {
                continue;
            }
            let place = |finding: &Finding| (finding.rule, finding.path.clone(), finding.line);
            let new: HashSet<_> = against(&parent)?.additions.iter().map(place).collect();
            judgement.additions.retain(|finding| {
                finding.rule == forged::PROVENANCE_FORGED.id || new.contains(&place(finding))
            });
        }
        Ok(judgement)
    }

    /// Whether `file` of the vault at `home`, as it is staged, is in some commit already.
    fn is_committed(
        &self,
        home: &str,
        file: &str,
        reach: CommitRange,
        staged: &dyn Source,
        elsewhere: Option<&Elsewhere>,
    ) -> Result<bool> {
        if let Some(elsewhere) = elsewhere
            && staged.is_file(file)
            && elsewhere.committed.bytes(file)? == staged.bytes(file)?
        {
            return Ok(true);
        }
        let entries = self.repo.index_entries(&[path::join(home, file)])?;
        let blob = entries.into_iter().find_map(|entry| entry.blob);
        blob.map_or(Ok(false), |blob| self.repo.has_committed(&blob.oid, reach))
    }

    /// The vault at `folder` on the before side, and a warning if its settings are invalid.
    fn vault(
        &self,
        step: &RepoChange,
        folder: &str,
        trusted: Option<&Arc<dyn Source>>,
    ) -> (Vault, Option<String>) {
        let mut root = self.repo.work_tree.clone().unwrap_or_default();
        // Joining an empty name would add a slash, and the path names the vault's private history.
        root.extend(Path::new(folder));
        let side = |whole| Subfolder::shared(whole, folder);
        let (trusted, before, after) = (trusted.map(side), &side(&step.before), &side(&step.after));
        // The oldest side on which there is a vault here gives the profile and the settings.
        let mut opened = trusted.iter().chain([before]).map(|side| open(&root, side));
        let found = opened.find(|(vault, _)| is_vault(vault));
        let (mut model, warning) = found.unwrap_or_else(|| open(&root, after));
        for later in [before, after] {
            if is_blank(&model) {
                model = model.with_profile_of(later.clone());
            }
        }
        if !Arc::ptr_eq(&model.source, before) {
            model = model.with_source(before.clone());
        }
        (model.with_limits(self.flags), warning)
    }
}

fn open(root: &Path, source: &Arc<dyn Source>) -> (Vault, Option<String>) {
    let read = Vault::read(root, source.clone(), None);
    match read.and_then(|vault| Policy::of(&vault).map(drop).map(|()| vault)) {
        Ok(vault) => (vault, None),
        Err(error) => (
            Vault::with(root, source.clone(), Settings::default(), Zones::default()),
            Some(format!("{error}; the default settings apply")),
        ),
    }
}

fn is_vault(vault: &Vault) -> bool {
    vault.layout.main.is_some()
        || vaults::has_settings(&*vault.source)
        || !vault.memory_files().is_empty()
}

/// A main file of headings alone passes for `dated`, but its first entries say what it is.
fn is_blank(vault: &Vault) -> bool {
    let layout = &vault.layout;
    let has_no_content = |main: &Arc<Main>| load::content_lines(&main.note) == 0;
    !layout.chosen
        && layout.profile.name == ProfileName::Dated
        && layout.content.as_ref().is_some_and(has_no_content)
        && !vault.source.is_folder(DAILY_FOLDER)
}
