//! `check`: the health verdict.

use std::path::PathBuf;

use clap::ValueEnum;

use crate::check::{self, Finding, Policy, Report, Verdict, rules};
use crate::ops::prelude::*;
use crate::output::{findings, github};
use crate::vault::files::walk::{File, Readability};
use crate::vault::links::resolve::Resolver;
use crate::vault::profile::ProfileName;
use crate::vault::settings::Class;
use crate::vault::settings::globs::Globs;
use crate::vault::{Vault, locate};

/// Judge the memory's health: exit 0 healthy, 1 degraded, 2 breach
#[derive(Args, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Check {
    /// The vault; by default the nearest one
    pub dir: Option<PathBuf>,
    /// The kind of memory; by default it is recognised
    #[arg(long)]
    pub profile: Option<ProfileName>,
    /// Report only this rule; may be repeated
    #[arg(long, value_delimiter = ',')]
    pub rule: Vec<String>,
    /// Report only on files that match; may be repeated
    #[arg(long, value_name = "GLOB")]
    pub path: Vec<String>,
    /// Count advice as hygiene
    #[arg(long)]
    pub strict: bool,
    /// Show every finding, not a few of each rule
    #[arg(long)]
    pub all: bool,
    #[command(flatten)]
    #[serde(flatten)]
    pub as_of: AsOf,
    /// How to print the findings
    #[arg(long, default_value = "text")]
    #[serde(skip)]
    pub format: Format,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
    Github,
}

#[derive(Serialize, JsonSchema)]
pub struct Checked {
    #[serde(flatten)]
    pub report: Report,
    /// The vault's path in its repository.
    #[serde(skip)]
    folder: String,
    /// Filters that can select nothing, which would otherwise pass for health.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notices: Vec<String>,
}

impl Operation for Check {
    const NAME: &str = "check";
    const ACCESS: Access = Access::Read;
    const EXAMPLE: &str = "~/notes --rule dead-link --all";
    type Output = Checked;

    fn run(&self, context: &Context) -> Result<Checked> {
        for rule in &self.rule {
            rules::named(rule, Code::InvalidArgs)?;
        }
        let hint = "write it like `--path 'Projects/**'`";
        let paths = Globs::new(self.path.clone()).map_err(|cause| Error::usage(cause, hint))?;
        let vault = context.vault_as_of(self.dir.as_deref(), self.profile, &self.as_of)?;
        let policy = Policy::of(&vault)?;
        let mut survey = check::run(&vault, &policy, &context.clock)?;
        survey.findings.retain(|it| self.selects(it, &paths));
        for finding in survey.findings.iter_mut().filter(|_| self.strict) {
            finding.class = finding.class.min(Class::Hygiene);
        }
        Ok(Checked {
            notices: self.notices(&vault, &policy, &paths),
            report: Report::new(&vault, survey)?,
            folder: locate::folder_in_repository(&vault.root),
        })
    }

    fn text(&self, output: &Checked, screen: &mut Screen) {
        let report = &output.report;
        if self.format == Format::Github {
            github::annotate(&report.findings, &output.folder, screen);
        } else {
            let main = match &report.memory {
                Some(main) => format!("{main} with {}", counted(report.entries, "entry")),
                None => "no main file".to_owned(),
            };
            let (profile, notes) = (report.profile.as_str(), counted(report.notes, "note"));
            screen
                .put(Style::Faint, format!("profile {profile}, {main}, {notes}"))
                .end()
                .end();
            findings::show(&report.findings, self.all, screen);
            if let Some(first) = report.findings.first() {
                let more = format!("`memvet explain {}` says more about a rule", first.rule);
                screen.put(Style::Faint, more).end();
            }
        }
        for notice in &output.notices {
            screen.put(Style::Note, "note: ").line(notice);
        }
        verdict(report, screen);
    }

    fn exit(output: &Checked) -> Exit {
        output.report.verdict.exit()
    }
}

impl Check {
    fn notices(&self, vault: &Vault, policy: &Policy, paths: &Globs) -> Vec<String> {
        let named = self.rule.iter().filter_map(|id| rules::find(id));
        let off = named.filter(|rule| !policy.is_on(rule));
        let mut notices: Vec<String> = off
            .map(|rule| format!("`{}` is off in this vault's profile or settings", rule.id))
            .collect();
        let selected =
            |file: &File| file.state != Readability::Excluded && paths.covers(&file.path);
        if !paths.is_empty() && !Resolver::new(vault).files.iter().any(selected) {
            notices.push("`--path` matches no file; globs count from the vault's root".into());
        }
        notices
    }

    fn selects(&self, finding: &Finding, paths: &Globs) -> bool {
        let related = finding.related.iter().map(|place| &place.path);
        let mut places = related.chain([&finding.path]);
        (self.rule.is_empty() || self.rule.iter().any(|rule| rule == finding.rule))
            && (paths.is_empty() || places.any(|path| paths.covers(path)))
    }
}

/// The line that sums a report up.
pub fn verdict(report: &Report, screen: &mut Screen) {
    let style = match report.verdict {
        Verdict::Healthy => Style::Good,
        Verdict::Degraded => findings::style(Class::Hygiene),
        Verdict::Breach => findings::style(Class::Breach),
    };
    screen
        .put(style, report.verdict.name())
        .plain(": ")
        .plain(findings::tally(&report.findings));
    if report.baselined > 0 {
        screen.plain(format!(" ({} more in the baseline)", report.baselined));
    }
    screen.line(format!("; score {}/100", report.score));
}
