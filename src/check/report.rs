//! Sums findings up as a verdict and a score.

use schemars::JsonSchema;
use serde::Serialize;

use super::Finding;
use super::known::Known;
use super::run::CheckRun;
use crate::error::{Exit, Result};
use crate::sort::StableSort;
use crate::vault::Vault;
use crate::vault::profile::ProfileName;
use crate::vault::records::baseline;
use crate::vault::settings::Class;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Healthy,
    Degraded,
    Breach,
}

impl Verdict {
    pub fn exit(self) -> Exit {
        match self {
            Verdict::Healthy => Exit::Done,
            Verdict::Degraded => Exit::Refused,
            Verdict::Breach => Exit::Breach,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Verdict::Healthy => "healthy",
            Verdict::Degraded => "degraded",
            Verdict::Breach => "breach",
        }
    }
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub verdict: Verdict,
    pub exit_code: u8,
    /// 0 to 100, and 100 only without findings about the memory.
    pub score: u8,
    pub profile: ProfileName,
    /// The main file.
    pub memory: Option<String>,
    pub notes: usize,
    pub entries: usize,
    /// How many findings the baseline hides.
    pub baselined: usize,
    pub findings: Vec<Finding>,
}

impl Report {
    /// The report on what a survey found, less what the vault's baseline accepts.
    pub fn new(vault: &Vault, survey: CheckRun) -> Result<Report> {
        let CheckRun {
            notes,
            outside,
            mut findings,
        } = survey;
        let mut known: Known = baseline::read(&*vault.source)?.into_iter().collect();
        let found = findings.len();
        if !known.is_empty() {
            findings.retain(|finding| !known.excuses(finding));
        }
        findings.stable_sort_by(|a, b| order(a).cmp(&order(b)));
        let verdict = match findings.first().map(|finding| finding.class) {
            Some(Class::Breach) => Verdict::Breach,
            Some(Class::Hygiene) => Verdict::Degraded,
            _ => Verdict::Healthy,
        };
        let entries = vault.layout.entries().len();
        Ok(Report {
            verdict,
            exit_code: verdict.exit() as u8,
            score: score(&findings, notes - outside + entries),
            profile: vault.layout.profile.name,
            memory: vault.layout.main.clone(),
            notes,
            entries,
            baselined: found - findings.len(),
            findings,
        })
    }
}

fn order(finding: &Finding) -> (Class, &str, &str, usize) {
    (finding.class, finding.rule, &finding.path, finding.line)
}

/// Falls with the weight of the findings for the vault's size, ever more slowly and never to a
/// floor, so that tidying shows however untidy the vault is.
fn score(findings: &[Finding], size: usize) -> u8 {
    let weight = |finding: &Finding| match finding.class {
        Class::Breach => 8.0,
        Class::Hygiene => 2.0,
        Class::Advice => 0.25,
    };
    let density = findings
        .iter()
        .filter(|one| !one.outside)
        .map(|one| weight(one) * one.related.len().max(1) as f64)
        .sum::<f64>()
        / (60.0 + size as f64);
    (100.0 / (1.0 + density.abs().powf(0.6))) as u8
}
