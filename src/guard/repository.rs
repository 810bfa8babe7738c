//! Judges what is staged in a repository, or its commits: each vault that they touch, by itself.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use jiff::civil::Date;

use super::{Case, judge, vaults};
use crate::check::{Finding, Policy};
use crate::error::Result;
use crate::git::{Blob, Commit, Difference, Oid, Repo};
use crate::markdown::document::Document;
use crate::markdown::merge::merge;
use crate::vault::overlay::{Content, Overlay};
use crate::vault::settings::Settings;
use crate::vault::source::Source;
use crate::vault::stored::{Folder, Stored};
use crate::vault::zones::Zones;
use crate::vault::{Vault, path};

pub struct Guard {
    pub repo: Arc<Repo>,
    /// Judge only the vault in this folder of the repository.
    pub only: Option<String>,
    /// These overrule the settings.
    pub max_deletions: Option<usize>,
    pub max_deleted_lines: Option<usize>,
    pub today: Date,
}

/// What was found in one vault.
pub struct Ruling {
    /// Its folder in the repository.
    pub vault: String,
    pub findings: Vec<Finding>,
    /// Why its settings could not be used, if they could not.
    pub warning: Option<String>,
}

/// A change to a whole repository.
struct Step {
    before: Arc<dyn Source>,
    after: Arc<dyn Source>,
    changed: Vec<String>,
    merge_base: Option<Arc<dyn Source>>,
}

impl Guard {
    /// The index against `HEAD`.
    pub fn staged(&self) -> Result<Vec<Ruling>> {
        let head = self.repo.head()?;
        let tree = head.as_ref().map(|head| &head.tree);
        let staged = self.repo.staged(tree)?;
        let contents = staged.iter().map(|d| {
            (
                d.path.clone(),
                Content::of_blob(&self.repo, d.after.clone()),
            )
        });
        let index = Overlay::shared(&Stored::shared(&self.repo, tree), contents);
        let step = self.step(head.as_ref(), &self.repo.merge_heads(), index, staged)?;
        self.rule_on(&step, None)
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
        let after = Stored::shared(&self.repo, Some(&commit.tree));
        let step = self.step(
            first.as_ref(),
            commit.parents.get(1..).unwrap_or(&[]),
            after,
            differences,
        )?;
        self.rule_on(
            &step,
            trusted
                .map(|trusted| Stored::shared(&self.repo, Some(&trusted.tree)))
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
    ) -> Result<Step> {
        let mut step = Step {
            before: Stored::shared(&self.repo, first.map(|first| &first.tree)),
            after,
            changed: differences
                .into_iter()
                .map(|difference| difference.path)
                .collect(),
            merge_base: None,
        };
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
                let ours = self.repo.lookup(Some(&first.tree), &difference.path)?;
                merged.extend(
                    self.merged(&difference, ours)?
                        .map(|content| (difference.path, content)),
                );
            }
            step.changed.extend(merged.keys().cloned());
            step.before = Overlay::shared(&step.before, merged);
            step.merge_base = Some(Stored::shared(&self.repo, base.as_ref()));
        }
        Ok(step)
    }

    /// `None` where our side stands as it is.
    fn merged(&self, theirs: &Difference, ours: Option<Blob>) -> Result<Option<Content>> {
        if ours == theirs.before || ours.is_none() {
            return Ok(Some(Content::of_blob(&self.repo, theirs.after.clone())));
        }
        if ours == theirs.after || theirs.after.is_none() || !path::is_note(&theirs.path) {
            return Ok(None);
        }
        let read = |blob: &Option<Blob>| -> Result<Document> {
            let bytes = blob
                .as_ref()
                .filter(|blob| blob.mode.is_file())
                .map(|blob| self.repo.bytes(&blob.oid));
            Ok(Document::decode(&bytes.transpose()?.unwrap_or_default()))
        };
        let union = merge(&read(&theirs.before)?, &read(&ours)?, &read(&theirs.after)?);
        Ok(Some(Content::Bytes(union.document.to_bytes())))
    }

    fn rule_on(&self, step: &Step, trusted: Option<&Arc<dyn Source>>) -> Result<Vec<Ruling>> {
        let mut folders = match &self.only {
            Some(folder) => vec![folder.clone()],
            None => vaults::touched(&step.before, &step.changed),
        };
        // A vault that is new has nothing to lose, but may bring a secret.
        let old = folders.len();
        folders.extend(
            self.only
                .is_none()
                .then(|| vaults::touched(&step.after, &step.changed))
                .into_iter()
                .flatten(),
        );
        let mut judged = BTreeSet::new();
        let mut rulings = Vec::new();
        for (index, folder) in folders.iter().enumerate() {
            if index >= old && judged.contains(folder) {
                continue;
            }
            let (before, warning) = self.vault(step, folder, trusted);
            let home = vaults::follow(&before, folder, [&step.before, &step.after], &step.changed);
            let within = |file: &String| {
                [folder, &home].map(|folder| path::below(file, folder).map(str::to_owned))
            };
            let changed: Vec<String> = step.changed.iter().flat_map(within).flatten().collect();
            let judgement = judge(&Case {
                before: &before,
                after: Folder::shared(&step.after, &home),
                changed: &changed,
                today: self.today,
                partial: false,
                merge_base: step
                    .merge_base
                    .as_ref()
                    .map(|base| Folder::shared(base, folder)),
            })?;
            rulings.push(Ruling {
                vault: folder.clone(),
                findings: judgement.into_findings(),
                warning,
            });
            judged.extend([folder.clone(), home]);
        }
        Ok(rulings)
    }

    /// The vault at `folder` on the before side, and a warning if its settings are invalid.
    fn vault(
        &self,
        step: &Step,
        folder: &str,
        trusted: Option<&Arc<dyn Source>>,
    ) -> (Vault, Option<String>) {
        let root = self.repo.work_tree.clone().unwrap_or_default().join(folder);
        let open = |whole: &Arc<dyn Source>| {
            let source = Folder::shared(whole, folder);
            match Vault::read(&root, source.clone(), None)
                .and_then(|v| Policy::of(&v).map(drop).map(|()| v))
            {
                Ok(vault) => (vault, None),
                Err(error) => {
                    let warning = format!("{error}; the default settings apply");
                    (
                        Vault::with(&root, source, Settings::default(), Zones::default()),
                        Some(warning),
                    )
                }
            }
        };
        // The oldest side on which there is a vault here gives the profile and the settings.
        let is_vault = |(vault, _): &(Vault, _)| {
            vault.layout.main.is_some()
                || vaults::has_settings(&*vault.source)
                || !vault.guarded_files().is_empty()
        };
        let own = open(&step.before);
        let (model, warning) = match trusted.map(open).filter(is_vault) {
            Some(trusted) => trusted,
            None if is_vault(&own) => return (self.with_limits(own.0), own.1),
            None => open(&step.after),
        };
        (self.with_limits(model.with_source(own.0.source)), warning)
    }

    pub fn with_limits(&self, vault: Vault) -> Vault {
        vault.with_limits(self.max_deletions, self.max_deleted_lines)
    }
}
