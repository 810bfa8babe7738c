//! `init`: gives a vault a ledger, once its plan is confirmed.

use std::path::PathBuf;

use crate::ops::commands::guarding::setup;
use crate::ops::prelude::*;
use crate::setup::init::InitPlan;
use crate::setup::{Step, StepState};
use crate::vault::locate;
use crate::vault::profile::ProfileName;

/// Set up approvals, history and the guard; in an empty folder, a starter vault too
#[derive(Args, Default, JsonSchema)]
#[serde(default)]
pub struct Init {
    /// The vault; it is created if it does not exist
    dir: Option<PathBuf>,
    /// Keep the history in memvet's private folder, and leave any repository alone
    #[arg(long)]
    external_history: bool,
    /// Do not install the guard as a git hook
    #[arg(long)]
    no_hook: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum InitStatus {
    /// It was not confirmed, and nothing changed.
    Planned,
    Applied,
    Unchanged,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Initialised {
    status: InitStatus,
    #[serde(skip_serializing_if = "Option::is_none")]
    txn_id: Option<String>,
    vault: String,
    profile: ProfileName,
    steps: Vec<Step>,
    notices: Vec<String>,
    /// Whether a person saw the plan at a prompt already.
    #[serde(skip)]
    asked: bool,
}

impl Operation for Init {
    const NAME: &str = "init";
    const ACCESS: Access = Access::Write;
    const EXAMPLE: &str = "--external-history";
    const NEEDS: Option<Right> = Some(Right::UseMachine);
    type Output = Initialised;

    fn run(&self, context: &Context) -> Result<Initialised> {
        let root = match context.named(self.dir.as_deref())? {
            Some(new) if !new.exists() => locate::place(&new)?,
            _ => context.root_at(self.dir.as_deref())?,
        };
        let plan = InitPlan::of(&root, self.external_history, !self.no_hook, &context.clock)?;
        let prompts = context.prompts.filter(|_| !context.confirmed);
        let mut output = Initialised {
            status: InitStatus::Planned,
            txn_id: None,
            vault: root.display().to_string(),
            profile: plan.vault.layout.profile.name,
            steps: plan.steps(StepState::Planned),
            notices: plan.warnings.clone(),
            asked: prompts.is_some(),
        };
        let confirmed = match prompts {
            Some(prompts) => prompts.confirm(&|screen| show(&output, screen))?,
            None => context.confirmed,
        };
        if confirmed {
            (output.steps, output.txn_id) = plan.carry_out(&context.caller, &context.clock)?;
            let acted = |step: &Step| matches!(step.state, StepState::Created | StepState::Updated);
            output.status = if output.steps.iter().any(acted) {
                InitStatus::Applied
            } else {
                InitStatus::Unchanged
            };
        }
        Ok(output)
    }

    fn text(&self, output: &Initialised, screen: &mut Screen) {
        if !(output.asked && output.status == InitStatus::Planned) {
            show(output, screen);
        }
        match output.status {
            InitStatus::Planned => screen
                .lines("Nothing was changed.")
                .help("", "to go ahead, run the same command with `--yes`"),
            InitStatus::Unchanged => screen
                .put(Style::Good, "unchanged")
                .lines(": this vault is set up already"),
            InitStatus::Applied => screen
                .put(Style::Good, "ready")
                .lines(": agents write with `memvet add` and `memvet propose`, and you decide with `memvet approve`"),
        };
    }

    fn exit(output: &Initialised) -> Exit {
        setup::exit_of(&output.steps)
    }
}

fn show(output: &Initialised, screen: &mut Screen) {
    screen.put(Style::Strong, &output.vault);
    screen.lines(format!(" (profile {})", output.profile.as_str()));
    setup::show_steps(&output.steps, screen);
    for warning in &output.notices {
        screen.put(Style::Warning, "warning: ").lines(warning);
    }
    screen.end();
}
