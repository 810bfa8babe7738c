//! `check` of several vaults: one result for each, worst first.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::{Check, Checked, Format, others, style};
use crate::check::Verdict;
use crate::ops::prelude::*;
use crate::output::text::presentable;
use crate::output::{findings, github};
use crate::sort::StableSort;
use crate::vault::locate;
use crate::vault::settings::globs::Globs;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Several {
    /// The worst, and never `healthy` if a vault is in `failed`.
    verdict: Verdict,
    exit_code: u8,
    /// Worst first.
    vaults: Vec<Rooted<Checked>>,
    /// The vaults that could not be judged. With any, the exit code is 3.
    failed: Vec<Rooted<Failure>>,
    /// The folders that could not be searched.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notices: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct Rooted<T> {
    /// The vault's absolute path.
    root: String,
    #[serde(skip)]
    typed: String,
    #[serde(flatten)]
    result: T,
}

#[derive(Serialize, JsonSchema)]
struct Failure {
    error: Error,
}

impl<T> Rooted<T> {
    fn new(root: &Path, result: T, context: &Context) -> Rooted<T> {
        Rooted {
            root: root.display().to_string(),
            typed: others::typed(root, context),
            result,
        }
    }
}

impl Several {
    pub fn of(check: &Check, paths: &Globs, context: &Context) -> Result<Several> {
        let (mut vaults, mut failed, mut notices) = (Vec::new(), Vec::new(), Vec::new());
        let (mut waiting, mut seen) = (folders(check, context, &mut notices)?, HashSet::new());
        while let Some(folder) = waiting.pop() {
            let root = locate::place(&folder)?;
            if !seen.insert(root.clone()) {
                continue;
            }
            match check.judge(Some(&root), paths, context) {
                Ok(checked) => {
                    let others = checked.others.iter().filter(|_| check.everywhere);
                    waiting.extend(others.map(|other| root.join(&other.root)));
                    vaults.push(Rooted::new(&root, checked, context));
                }
                Err(error) => {
                    let error = presentable(&error);
                    failed.push(Rooted::new(&root, Failure { error }, context));
                }
            }
        }
        for vault in &mut vaults {
            let root = PathBuf::from(&vault.root);
            let is_judged =
                |it: &str| locate::place(&root.join(it)).is_ok_and(|it| seen.contains(&it));
            vault.result.others.retain(|other| !is_judged(&other.root));
            vault.result.advice = others::advice(&vault.result.others, &root, context);
        }
        vaults.stable_sort_by_key(|Rooted { root, result, .. }| {
            (
                Reverse(result.report.exit_code),
                result.report.score,
                root.clone(),
            )
        });
        failed.stable_sort_by(|a, b| a.root.cmp(&b.root));
        let verdict = match vaults.first().map(|worst| worst.result.report.verdict) {
            None | Some(Verdict::Healthy) if !failed.is_empty() => Verdict::Degraded,
            Some(worst) => worst,
            None => {
                let message = "there is no memory in the hosts' home folders, or below this one";
                let hint = "run this above the projects, or name a vault: `memvet check DIR`";
                return Err(Error::new(Code::VaultNotFound, message, hint));
            }
        };
        let mut several = Several {
            verdict,
            exit_code: 0,
            vaults,
            failed,
            notices,
        };
        several.exit_code = several.exit() as u8;
        Ok(several)
    }

    pub fn exit(&self) -> Exit {
        match self.failed[..] {
            [] => self.verdict.exit(),
            _ => Exit::Failed,
        }
    }

    pub fn show(&self, check: &Check, screen: &mut Screen) {
        for Rooted { typed, result, .. } in &self.vaults {
            let found = &result.report.findings;
            if check.format == Format::Github {
                github::annotate(found, &result.folder, screen);
            } else if check.all && !found.is_empty() {
                findings::show(found, true, screen.put(Style::Strong, typed).end());
            }
        }
        let tally = |it: &Rooted<Checked>| findings::tally(&it.result.report.findings);
        let width = self
            .vaults
            .iter()
            .map(|it| tally(it).len())
            .fold(8, usize::max);
        let titles = format!("verdict   score  profile      {:width$}  vault", "findings");
        screen.put(Style::Faint, titles).end();
        for Rooted { typed, result, .. } in &self.failed {
            screen.put(Style::Bad, format!("{:30}{:width$}  ", "failed", ""));
            screen.line(format!("{typed}: {}", result.error.message));
            screen.help("  ", &result.error.hint);
        }
        for vault in &self.vaults {
            let report = &vault.result.report;
            let (score, profile, tally) = (report.score, report.profile.as_str(), tally(vault));
            screen.put(
                style(report.verdict),
                format!("{:10}", report.verdict.name()),
            );
            screen.line(format!(
                "{score:5}  {profile:13}{tally:width$}  {}",
                vault.typed
            ));
        }
        screen.end();
        for Rooted { typed, result, .. } in &self.vaults {
            screen.notes(result.notes().map(|note| format!("{typed}: {note}")));
        }
        screen.notes(&self.notices);
        let judged = counted(self.vaults.len(), "vault");
        screen.put(style(self.verdict), self.verdict.name());
        screen.line(match self.failed.len() {
            0 => format!(
                ": the worst of {judged}; `memvet check VAULT` or `--all` shows the findings"
            ),
            failed => format!(": {judged} judged, and {failed} could not be"),
        });
    }
}

/// The folders that were named, or with `--everywhere` the vaults that are found from them.
fn folders(check: &Check, context: &Context, notices: &mut Vec<String>) -> Result<Vec<PathBuf>> {
    let dirs = check.dir.iter().chain(&check.dirs);
    if !check.everywhere {
        // One that cannot be found fails again when it is judged, and is then named.
        let allowed = |dir: &PathBuf| match context.named(Some(dir)) {
            Err(error) if error.code == Code::ForbiddenZone => Err(error),
            named => Ok(named.ok().flatten().unwrap_or_else(|| dir.clone())),
        };
        return dirs.map(allowed).collect();
    }
    if !context.caller.may(Right::NameAnyPath) {
        let message = "`everywhere` looks outside the vault";
        let hint = "run `memvet check --everywhere` on the command line";
        return Err(Error::new(Code::ForbiddenZone, message, hint));
    }
    let mut tops = dirs
        .map(|dir| context.root_at(Some(dir)))
        .collect::<Result<Vec<_>>>()?;
    if tops.is_empty() {
        tops.push(context.here.clone());
    }
    let mut roots = others::everywhere(&tops, notices);
    roots.extend(context.named(None)?);
    Ok(roots)
}
