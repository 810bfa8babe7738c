//! `check`: the health verdict.

mod others;
mod several;

use std::path::{Path, PathBuf};

use clap::ValueEnum;

use crate::check::rules::layout::missing::MEMORY_MISSING;
use crate::check::rules::memories::upkeep;
use crate::check::{self, Finding, Policy, Report, Verdict, rules};
use crate::ledger::history::trend::{self, TrendPoint};
use crate::ops::commands::reviewing::log::minute;
use crate::ops::own_memory;
use crate::ops::prelude::*;
use crate::output::{findings, github};
use crate::vault::files::walk::{File, Readability};
use crate::vault::links::resolve::Resolver;
use crate::vault::locate::host_memory;
use crate::vault::locate::others::Lookout;
use crate::vault::profile::ProfileName;
use crate::vault::profile::instructions;
use crate::vault::settings::Class;
use crate::vault::settings::globs::Globs;
use crate::vault::{Disk, Vault, locate};
use others::OtherMemory;
use several::Several;

/// Judge the memory's health: exit 0 healthy, 1 degraded, 2 breach
#[derive(Args, Default, JsonSchema)]
#[serde(default)]
pub struct Check {
    /// The vault; by default the nearest one
    pub dir: Option<PathBuf>,
    /// More vaults; all are then summed up in one table
    #[arg(value_name = "DIR")]
    pub dirs: Vec<PathBuf>,
    /// Judge every memory in the hosts' home folders, and below the current folder or each DIR
    #[arg(long)]
    pub everywhere: bool,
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
    /// Also give the size and the score at up to 12 commits of the last year
    #[arg(long, conflicts_with_all = ["dirs", "everywhere", "as_of"])]
    pub trend: bool,
    #[command(flatten)]
    #[serde(flatten)]
    pub as_of: AsOf,
    #[command(flatten)]
    #[serde(flatten)]
    pub paging: Paging,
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
#[serde(untagged)]
pub enum Judged {
    One(Checked),
    Several(Several),
}

#[derive(Serialize, JsonSchema)]
pub struct Checked {
    #[serde(flatten)]
    pub report: Report,
    /// With `limit`: how many findings come after it. The verdict counts them all.
    #[serde(skip_serializing_if = "Option::is_none")]
    omitted: Option<usize>,
    /// With `trend`, oldest first.
    #[serde(skip_serializing_if = "Option::is_none")]
    trend: Option<Vec<TrendPoint>>,
    #[serde(skip)]
    tally: String,
    /// The vault's path in its repository.
    #[serde(skip)]
    folder: String,
    /// What was not asked for or not judged, and would otherwise pass for health.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notices: Vec<String>,
    /// The other memories that were seen, and not judged.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    others: Vec<OtherMemory>,
    /// The line that names them.
    #[serde(skip)]
    advice: String,
}

impl Checked {
    fn notes(&self) -> impl Iterator<Item = &String> {
        let advice = (!self.others.is_empty()).then_some(&self.advice);
        self.notices.iter().chain(advice)
    }
}

impl Operation for Check {
    const NAME: &str = "check";
    const ACCESS: Access = Access::Read;
    const EXAMPLE: &str = "~/notes --rule dead-link --all";
    type Output = Judged;

    fn run(&self, context: &Context) -> Result<Judged> {
        for rule in &self.rule {
            rules::named(rule, Code::InvalidArgs)?;
        }
        let hint = "write it like `--path 'Projects/**'`";
        let paths = Globs::new(self.path.clone()).map_err(|cause| Error::usage(cause, hint))?;
        if self.everywhere || !self.dirs.is_empty() {
            if self.paging.limit.is_some() || self.paging.offset > 0 {
                let message = "`--limit` and `--offset` page the findings of one vault";
                return Err(Error::usage(message, "name a single vault"));
            }
            return Several::of(self, &paths, context).map(Judged::Several);
        }
        self.judge(self.dir.as_deref(), &paths, context)
            .map(Judged::One)
    }

    fn text(&self, output: &Judged, screen: &mut Screen) {
        match output {
            Judged::One(checked) => self.show(checked, screen),
            Judged::Several(several) => several.show(self, screen),
        }
    }

    fn exit(output: &Judged) -> Exit {
        match output {
            Judged::One(checked) => checked.report.verdict.exit(),
            Judged::Several(several) => several.exit(),
        }
    }
}

impl Check {
    fn judge(&self, dir: Option<&Path>, paths: &Globs, context: &Context) -> Result<Checked> {
        let mut vault = context.vault_as_of(dir, self.profile, &self.as_of)?;
        let lookout = Lookout::over(vault.source.clone());
        vault.source = lookout.clone();
        let policy = Policy::of(&vault)?;
        // The code of today says nothing about the memory of another day.
        let project = self.as_of.as_of.is_none().then(|| context.project(&vault));
        let mut survey = check::run(&vault, project.as_ref(), &policy, &context.clock)?;
        let others = others::of(&vault, &lookout, context);
        let advice = others::advice(&others, &vault.root, context);
        survey.findings.retain(|it| self.selects(it, paths));
        for finding in &mut survey.findings {
            let is_in_doubt = finding.rule == MEMORY_MISSING.id
                && finding.class == Class::Advice
                && vault.zones.partial_role().is_none();
            if is_in_doubt && own_memory::ever_existed(&vault.root, &context.clock).unwrap_or(true)
            {
                finding.class = policy.class_of(&MEMORY_MISSING).unwrap_or(finding.class);
            }
            // The project's instruction files are judged here, and its memory is the host's.
            let is_project = vault.layout.main.is_none() && context.here.starts_with(&vault.root);
            if finding.rule == MEMORY_MISSING.id
                && is_project
                && context.adopted().is_some_and(|it| it.root != vault.root)
            {
                finding.class = Class::Advice;
            }
            if self.strict {
                finding.class = finding.class.min(Class::Hygiene);
            }
            if finding.rule == MEMORY_MISSING.id && !others.is_empty() {
                let command = others::command(&others, &vault.root, context);
                finding.hint = format!(
                    "there is memory in another folder, which `{command}` judges; \
                     if this one had its own, `memvet restore` brings it back"
                );
            }
        }
        let mut notices = self.notices(&vault, &policy, paths, context);
        notices.extend(project.and_then(|project| project.notice()));
        let mut report = Report::new(&vault, survey)?;
        let omitted;
        let tally = findings::tally(&report.findings);
        (report.findings, omitted) = self.paging.cut(report.findings, usize::MAX);
        let trend = self.trend.then(|| trend::of(&vault, &context.clock));
        Ok(Checked {
            trend: trend.transpose()?,
            notices,
            report,
            tally,
            omitted: self.paging.limit.and(Some(omitted)),
            folder: locate::folder_in_repository(&vault.root),
            others,
            advice,
        })
    }

    fn show(&self, output: &Checked, screen: &mut Screen) {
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
            let is_narrowed = !self.rule.is_empty() || !self.path.is_empty();
            let shown = findings::show_folded(
                &report.findings,
                self.all || self.paging.limit.is_some(),
                is_narrowed,
                screen,
            );
            screen.omitted(output.omitted.unwrap_or(0), self.paging.end(0));
            if let Some(first) = shown {
                let more = format!("`memvet explain {}` says more about a rule", first.rule);
                screen.put(Style::Faint, more).end();
            }
        }
        for TrendPoint {
            time, score, bytes, ..
        } in output.trend.iter().flatten()
        {
            screen.put(Style::Faint, minute(time));
            screen.line(format!("  score {score:3}  {bytes:7} bytes"));
        }
        screen.notes(output.notes());
        verdict(output, screen);
    }

    fn notices(
        &self,
        vault: &Vault,
        policy: &Policy,
        paths: &Globs,
        context: &Context,
    ) -> Vec<String> {
        let named = self.rule.iter().filter_map(|id| rules::find(id));
        let off = named.filter(|rule| !policy.is_on(rule) || upkeep::is_unasked(vault, rule));
        let mut notices: Vec<String> = off
            .map(|rule| format!("`{}` is off in this vault's profile or settings", rule.id))
            .collect();
        let selected =
            |file: &File| file.state != Readability::Excluded && paths.covers(&file.path);
        if !paths.is_empty() && !Resolver::new(vault).files.iter().any(selected) {
            notices.push("`--path` matches no file; globs count from the vault's root".into());
        }
        if vault.layout.is_free_form() && !host_memory::is_geminis(&vault.root) {
            notices.push("this memory is free-form, so no dates are asked for; to require them, set `profile: dated` in .ledger/memvet.yaml".into());
        }
        let project = others::project(&vault.root, context);
        if project != vault.root && instructions::any_in(&Disk::new(project)) {
            let project = others::typed(project, context);
            notices.push(format!(
                "`memvet check {project}` judges the project's instruction files"
            ));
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

fn style(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Healthy => Style::Good,
        Verdict::Degraded => findings::style(Class::Hygiene),
        Verdict::Breach => findings::style(Class::Breach),
    }
}

/// The line that sums a report up.
fn verdict(Checked { report, tally, .. }: &Checked, screen: &mut Screen) {
    screen
        .put(style(report.verdict), report.verdict.name())
        .plain(": ")
        .plain(tally);
    if report.baselined > 0 {
        screen.plain(format!(" ({} more in the baseline)", report.baselined));
    }
    screen.line(format!("; score {}/100", report.score));
}
