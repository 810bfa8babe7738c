//! `guard`: refuses a change that loses memory.

mod drift;
pub mod next_steps;
mod range;
pub mod report;

use std::sync::Arc;

use crate::caller::Right;
use crate::git::Repo;
use crate::guard::repository::{self, Committer, Ruling};
use crate::ledger::account::Account;
use crate::ledger::history::approvals;
use crate::ledger::snapshots::SETTINGS;
use crate::ops::Format;
use crate::ops::prelude::*;
use crate::vault::files::disk::slashed;
use crate::vault::locate;
use crate::vault::settings::{LimitFlags, Settings};
use next_steps::{LossLocation, NextStep};
use range::{Approved, in_range};
use report::Objection;

/// Refuse a change that loses memory: what is staged, a range of commits, or the files on disk
#[derive(Args, Default, JsonSchema)]
#[serde(default)]
pub struct Guard {
    /// Judge each commit after A up to B, with the settings of A
    #[arg(long, value_name = "A..B", conflicts_with = "worktree")]
    pub range: Option<String>,
    /// With --range: let approved transactions pass, and list them. Anyone can type a trailer
    #[arg(long, conflicts_with = "worktree")]
    pub trust_approvals: bool,
    /// Judge the files on disk against the last snapshot that passed, and all commits since
    #[arg(long)]
    pub worktree: bool,
    #[command(flatten)]
    #[serde(flatten)]
    pub limits: LimitArgs,
    /// Show every lost line, not the first few
    #[arg(long)]
    pub all: bool,
    /// How to print the findings
    #[arg(long, default_value = "text")]
    #[serde(skip)]
    pub format: Format,
}

/// What `guard` and `accept` may set over the guard's settings.
#[derive(Args, Default, JsonSchema)]
#[serde(default)]
pub struct LimitArgs {
    /// How many memory files may go; by default 3
    #[arg(long, value_name = "N")]
    max_deletions: Option<usize>,
    /// How many lines a dated memory may lose in all; by default 10
    #[arg(long, value_name = "N")]
    max_deleted_lines: Option<usize>,
    /// Count as refused what would pass with a warning
    #[arg(long)]
    strict: bool,
}

impl LimitArgs {
    pub fn flags(&self) -> LimitFlags {
        LimitFlags {
            max_deletions: self.max_deletions,
            max_deleted_lines: self.max_deleted_lines,
            strict: self.strict,
        }
    }
}

#[derive(Default, Serialize, JsonSchema)]
pub struct Guarded {
    pub allowed: bool,
    pub findings: Vec<Objection>,
    /// The losses that are let pass, since such a file is meant to be rewritten, and the lines
    /// that name what is being moved or deleted.
    pub warnings: Vec<Objection>,
    /// What kept the guard from working as it was set up to.
    pub notices: Vec<String>,
    /// The snapshot or commit that the files on disk were compared with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub against: Option<String>,
    /// With `--trust-approvals`, the transactions that pass only because they say they are approved.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub approved: Vec<Approved>,
    /// The commands that put back or archive what was lost.
    #[serde(rename = "ways", skip_serializing_if = "Vec::is_empty")]
    pub next_steps: Vec<NextStep>,
}

impl Operation for Guard {
    const NAME: &str = "guard";
    const ACCESS: Access = Access::Read;
    const EXAMPLE: &str = "--range origin/main..HEAD";
    const NEEDS: Option<Right> = Some(Right::ReadAll);
    type Output = Guarded;

    fn run(&self, context: &Context) -> Result<Guarded> {
        let mut output = Guarded::default();
        // The framework gives a hook the same arguments with a range and without.
        let framework = context.pre_commit.as_ref();
        if self.trust_approvals && self.range.is_none() && framework.is_none() {
            let message = "the request lacks `range`, which `--trust-approvals` is about";
            return Err(Error::usage(message, "add `--range A..B`"));
        }
        if self.worktree {
            self.on_disk(context, &mut output)?;
        } else {
            let guard = self.in_repository(context)?;
            match self.range.as_ref().or_else(|| framework?.range.as_ref()) {
                Some(range) => in_range(&guard, context, range, self.trust_approvals, &mut output)?,
                None => in_index(&guard, context, &mut output)?,
            }
        }
        output.allowed = output.findings.is_empty();
        Ok(output)
    }

    fn text(&self, output: &Guarded, screen: &mut Screen) {
        report::show(self, output, screen);
    }

    fn exit(output: &Guarded) -> Exit {
        Exit::refused_if(!output.allowed)
    }
}

impl Guard {
    fn on_disk(&self, context: &Context, output: &mut Guarded) -> Result<()> {
        let root = context.root_or_its_place()?;
        let account = Account::of_former(&root, &context.clock)?;
        let Some(mut known) = account.known()? else {
            let notice = "there is no snapshot or commit to compare with; run `memvet snapshot`";
            output.notices.push(notice.into());
            output
                .notices
                .extend(account.snapshots.identity.former()?.map(|_| {
                "the snapshots of an earlier folder at this path were set aside; to get that one \
                back, move this one away and run `memvet restore --vault DIR`"
                    .to_owned()
            }));
            return Ok(());
        };
        if let Err(error) = Settings::read(&*known.vault.source) {
            output
                .notices
                .push(format!("{error}; the default settings apply"));
        }
        known.vault = known.vault.with_limits(self.limits.flags());
        let mut judgement = account.judge(&known)?;
        if !context.caller.may(Right::EditByHand) {
            judgement
                .additions
                .extend(account.forged(&known, &SETTINGS)?);
        }
        let ruling = Ruling {
            vault: String::new(),
            judgement,
            archive: known.vault.archive(),
            warning: None,
            flags: self.limits.flags(),
        };
        output.add(ruling, LossLocation::Disk, &context.path_to(Some(&root)));
        output.against = Some(known.name);
        Ok(())
    }

    fn in_repository(&self, context: &Context) -> Result<repository::RepoGuard> {
        let named = context.named(None)?;
        let root = named.as_deref().map(locate::place).transpose()?;
        // In a hook, git says through the environment which index is being committed.
        let inherited = Repo::inherited()?;
        let top = root.as_deref().and_then(locate::repository_root);
        let (repo, only) = match (inherited, &root) {
            (Some(repo), None) => (Some(repo), None),
            (Some(repo), Some(_)) if repo.work_tree.is_none() && top.is_none() => (
                Some(repo),
                named.map(|folder| crate::vault::path::follow("", &slashed(&folder))),
            ),
            (Some(repo), Some(root)) if repo.work_tree.as_deref() == top => {
                (Some(repo), Some(locate::folder_in_repository(root)))
            }
            (_, Some(root)) => (
                Repo::around(top.unwrap_or(root))?,
                Some(locate::folder_in_repository(root)),
            ),
            (None, None) => (None, None),
        };
        let repo = repo.ok_or_else(|| {
            let hint =
                "without a repository, use `memvet snapshot` and then `memvet guard --worktree`";
            let message = "this is not a git repository, so nothing is staged or committed";
            Error::new(Code::GitError, message, hint)
        })?;
        Ok(repository::RepoGuard {
            only: only.filter(|folder| repo.work_tree.is_some() || !folder.is_empty()),
            repo: Arc::new(repo),
            flags: self.limits.flags(),
            today: context.clock.today(),
        })
    }
}

fn in_index(guard: &repository::RepoGuard, context: &Context, output: &mut Guarded) -> Result<()> {
    let head = guard.repo.head()?;
    let staged = guard.repo.staged(head.as_ref().map(|head| &head.tree))?;
    if staged.is_empty() && context.pre_commit.is_some() {
        let notice = "nothing is staged, so nothing was judged; to judge commits, run \
            `pre-commit run --from-ref A --to-ref B`";
        output.notices.push(notice.into());
    }
    let may_drift = drift::may_follow(&staged);
    let location = if guard.repo.merge_heads().is_empty() {
        LossLocation::Index(head.as_ref().map(|head| &head.oid))
    } else {
        LossLocation::Merge
    };
    let top = context.path_to(guard.repo.work_tree.as_deref());
    let committer = Committer {
        is_agent: !context.caller.may(Right::EditByHand),
        elsewhere: approvals::elsewhere,
    };
    for ruling in guard.staged(head.as_ref(), staged, committer)? {
        output.add(ruling, location, &top);
    }
    if may_drift {
        output.warnings.extend(drift::warnings(guard, context));
    }
    Ok(())
}

impl Guarded {
    /// `top` leads to the folder that the ruling's vault counts from.
    pub fn add(&mut self, mut ruling: Ruling, location: LossLocation, top: &str) {
        for warning in std::mem::take(&mut ruling.judgement.warnings) {
            let hint = next_steps::if_unwanted(&ruling.vault, &warning.path, location, top);
            let warning = Objection::new(warning.with_hint(hint), &ruling.vault, location.commit());
            self.warnings.push(warning);
        }
        self.next_steps
            .extend(next_steps::after(&ruling, location, top));
        let warning = ruling.warning.filter(|new| !self.notices.contains(new));
        self.notices.extend(warning);
        let objection = |finding| Objection::new(finding, &ruling.vault, location.commit());
        let findings = ruling.judgement.into_findings();
        self.findings.extend(findings.into_iter().map(objection));
    }
}
