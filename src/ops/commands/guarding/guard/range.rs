//! `guard --range`: judges commits one by one, and tells approved transactions and undos from losses.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Serialize;

use super::Guarded;
use super::next_steps::{self, LossLocation};
use crate::error::{Error, Result};
use crate::git::{Commit, Repo};
use crate::guard::repository::{self, Ruling};
use crate::ledger::history::message::{self, Message};
use crate::ledger::history::{Transaction, undo};
use crate::ops::Context;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Approved {
    pub txn_id: String,
    pub commit: String,
    pub approved_by: String,
    pub reason: String,
    /// The rules that it breaks.
    pub rules: BTreeSet<&'static str>,
}

pub fn in_range(
    guard: &repository::RepoGuard,
    context: &Context,
    range: &str,
    trusts: bool,
    output: &mut Guarded,
) -> Result<()> {
    let Some((from, to)) = range.split_once("...").or(range.split_once("..")) else {
        let message = format!("`{range}` is not a range");
        let hint = "write it like `--range origin/main..HEAD`";
        return Err(Error::usage(message, hint));
    };
    let end = |name: &str| match name {
        "" => guard.repo.named_commit("HEAD").map(Some),
        _ if name.bytes().all(|digit| digit == b'0') => Ok(None),
        _ => guard.repo.named_commit(name).map(Some),
    };
    // A ref that is being deleted has no new commits.
    let (from, Some(to)) = (end(from)?, end(to)?) else {
        return Ok(());
    };
    // In a clone the new branch has its ref already. Where it is being pushed to, it has not, so
    // a ref that holds its tip is an old one.
    let is_remote = guard.repo.work_tree.is_none() || context.receives_push;
    if from.is_none() && is_remote && guard.repo.is_on_a_ref(&to.oid)? {
        return Ok(());
    }
    let known = from.as_ref().map(|from| &from.oid);
    let commits = guard.repo.commits_between(known, &to.oid)?;
    let branched_at = commits.first().and_then(|first| first.parents.first());
    let trusted = match (from, branched_at) {
        (None, Some(parent)) => guard.repo.commit(parent.as_str())?,
        (from, _) => from,
    };
    let top = context.path_to(guard.repo.work_tree.as_deref());
    let mut first_refused = None;
    for commit in &commits {
        let mut rulings = guard.commit(commit, trusted.as_ref())?;
        output.excuse(&guard.repo, commit, &mut rulings, trusts)?;
        for ruling in rulings {
            output.add(ruling, LossLocation::Commit(commit), &top);
        }
        first_refused = first_refused.or((!output.findings.is_empty()).then_some(commit));
    }
    let squash = first_refused.and_then(next_steps::squash);
    output.next_steps.extend(squash);
    Ok(())
}

impl Guarded {
    /// Clears `rulings` if `commit` is an undo, or an approved transaction and the caller `trusts` those.
    fn excuse(
        &mut self,
        repo: &Repo,
        commit: &Commit,
        rulings: &mut [Ruling],
        trusts: bool,
    ) -> Result<()> {
        let refused = rulings.iter().any(|ruling| ruling.judgement.refuses());
        // What a person wrote by hand, or `restore` put back, was in the memory before that commit.
        let message = Message::parse(&commit.message);
        let op = message.get(message::OP);
        if trusts && (message.keeps_edits() || matches!(op, Some("restore" | "init"))) {
            for ruling in rulings.iter_mut() {
                ruling.judgement.additions.retain(|it| it.rule == "secret");
            }
        }
        let transaction = refused.then(|| Transaction::of(repo, commit)).transpose()?;
        let Some(transaction) = transaction.flatten() else {
            return Ok(());
        };
        let is_undo = undo::is_exact_inverse(repo, &transaction)?;
        let (id, approver) = (&transaction.id, transaction.approved_by());
        let passes = is_undo || (trusts && approver.is_some());
        if !passes {
            self.notices.extend(approver.map(|name| {
                format!("{id} says that {name} approved it; `--trust-approvals` takes its word")
            }));
            return Ok(());
        }
        let mut rules = BTreeSet::new();
        for ruling in rulings {
            // memvet commits no secret, so no approval of its making covers one.
            let findings = std::mem::take(&mut ruling.judgement).into_findings();
            let (secrets, excused): (Vec<_>, Vec<_>) = findings
                .into_iter()
                .partition(|finding| finding.rule == "secret");
            ruling.judgement.additions = secrets;
            rules.extend(excused.iter().map(|finding| finding.rule));
        }
        if let Some(name) = approver.filter(|_| !is_undo && !rules.is_empty()) {
            self.approved.push(Approved {
                txn_id: id.clone(),
                commit: commit.oid.to_string(),
                approved_by: name.to_owned(),
                reason: transaction.message.reason.clone(),
                rules,
            });
        }
        Ok(())
    }
}
