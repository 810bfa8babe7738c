//! `doctor`: what is wrong with the set-up, and how to fix it.

use std::path::PathBuf;

use super::setup;
use crate::ops::prelude::*;
use crate::setup::doctor::{self, DoctorCheck, Severity};

/// Say what is wrong with the set-up, and how to fix it
#[derive(Args, Default, JsonSchema)]
#[serde(default)]
pub struct Doctor {
    /// Exit with 1 on a warning too
    #[arg(long)]
    strict: bool,
    /// The folder that the host is started in, if that is not the vault or its repository
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
    /// Check only what `setup --user` installed; this needs no vault
    #[arg(long, conflicts_with = "project")]
    user: bool,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Examined {
    checks: Vec<DoctorCheck>,
    exit_code: u8,
}

impl Operation for Doctor {
    const NAME: &str = "doctor";
    const ACCESS: Access = Access::Read;
    const EXAMPLE: &str = "--strict";
    const NEEDS: Option<Right> = Some(Right::UseMachine);
    type Output = Examined;

    fn run(&self, context: &Context) -> Result<Examined> {
        let checks = if self.user {
            doctor::examine_user()
        } else {
            let (project, vault) =
                setup::project(self.project.as_deref(), context).map_err(|mut error| {
                    error.hint += "; `memvet doctor --user` needs no vault";
                    error
                })?;
            // With `--project`, the caller has said where the host is started.
            let here = self
                .project
                .as_ref()
                .map_or(&context.here, |_| &project.root);
            doctor::examine(&vault, project.root.clone(), here, &context.clock)
        };
        let bar = if self.strict {
            Severity::Warn
        } else {
            Severity::Fail
        };
        let exit_code = checks.iter().any(|c| c.diagnosis.status >= bar).into();
        Ok(Examined { checks, exit_code })
    }

    fn text(&self, output: &Examined, screen: &mut Screen) {
        let width = output.checks.iter().map(|check| check.name.len()).max();
        let width = width.unwrap_or(0) + 2;
        for DoctorCheck { name, diagnosis } in &output.checks {
            let style = match diagnosis.status {
                Severity::Skipped => Style::Faint,
                Severity::Ok => Style::Good,
                Severity::Info => Style::Note,
                Severity::Warn => Style::Warning,
                Severity::Fail => Style::Bad,
            };
            let word = format!("{:?}", diagnosis.status).to_lowercase();
            let margin = " ".repeat(9 + width);
            screen
                .put(style, format!("{word:9}"))
                .plain(format!("{name:width$}"))
                .lines(diagnosis.detail.replace('\n', &format!("\n{margin}")));
            if let Some(remediation) = &diagnosis.remediation {
                screen.help(&margin, remediation);
            }
        }
    }

    fn exit(output: &Examined) -> Exit {
        Exit::refused_if(output.exit_code != 0)
    }
}
