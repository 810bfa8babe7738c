//! Installs memvet into an agent's host: hooks, the MCP server and a skill, in the project's files.
//! Each part is a pair of functions from a file's text to its text, one of which undoes the other.

pub mod hooks;
mod json;
pub mod launch;
pub mod project;
mod proof;
mod receipt;
pub mod server;
mod skill;
mod toml;

use super::{Step, StepState};
use crate::error::Result;
use crate::hosts::Host;
use json::Json;
use launch::Launch;
use project::Project;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Component {
    Hooks,
    Server,
    Skill,
}

impl Component {
    pub const ALL: [Component; 3] = [Component::Hooks, Component::Server, Component::Skill];

    /// The name of its steps, and what people call it.
    fn names(self) -> (&'static str, &'static str) {
        match self {
            Component::Hooks => ("hooks", "hooks"),
            Component::Server => ("mcp", "MCP server"),
            Component::Skill => ("skill", "skill"),
        }
    }

    /// From the project's root.
    pub fn file(self, host: &Host) -> &'static str {
        match self {
            Component::Hooks => host.project_settings,
            Component::Server => host.mcp_settings,
            Component::Skill => host.skill,
        }
    }

    fn launch(self, project: &Project, host: &Host) -> Result<Launch> {
        match self {
            Component::Hooks => project.launch(&[hooks::COMMAND, "--host", host.name], false),
            Component::Server => project.launch(&[server::COMMAND], !host.serves_in_project),
            Component::Skill => project.launch(&[], false),
        }
    }

    fn with(self, text: &str, host: &Host, launch: &Launch) -> Result<String, String> {
        match self {
            Component::Hooks => hooks::with(text, host, launch),
            Component::Server => server::with(text, host, launch),
            Component::Skill if text.is_empty() || skill::is_untouched(text) => {
                Ok(skill::text(launch))
            }
            Component::Skill => Ok(text.to_owned()),
        }
    }

    fn without(self, text: &str, host: &Host) -> Result<String, String> {
        match self {
            Component::Hooks => hooks::without(text, host),
            Component::Server => server::without(text, host),
            Component::Skill if skill::is_untouched(text) => Ok(String::new()),
            Component::Skill => Ok(text.to_owned()),
        }
    }

    /// The commands in `text` that start memvet, whoever wrote them. A hook's has its event.
    pub fn find(self, text: &str, host: &Host) -> Result<Vec<(String, Launch)>, String> {
        Ok(match self {
            Component::Hooks => {
                let found = hooks::find(&Json::parse(text)?.value());
                found.into_iter().map(|h| (h.event, h.launch)).collect()
            }
            Component::Server => {
                Vec::from_iter(server::find(text, host)?.map(|l| (String::new(), l)))
            }
            Component::Skill => Vec::new(),
        })
    }

    /// Changes its file by `edit`. Gives the text before, and the text after.
    fn change(
        self,
        project: &Project,
        host: &Host,
        edit: impl Fn(&str) -> Result<String, String>,
    ) -> Result<(Option<String>, String), String> {
        let settings = project.open(self.file(host))?;
        let old = settings.text.as_deref().unwrap_or("");
        let new = edit(old)?;
        // Gemini's hooks and servers share a file.
        let strip = |text: &str| {
            let parts = Component::ALL
                .iter()
                .filter(|p| p.file(host) == self.file(host));
            parts.fold(text.to_owned(), |t, p| p.without(&t, host).unwrap_or(t))
        };
        if new != old {
            settings.change(&new, strip)?;
        }
        Ok((settings.text, new))
    }

    fn step(self, host: &Host, state: StepState, note: &str) -> Step {
        let (name, what) = self.names();
        let detail = format!("{}'s {what} in {}{note}", host.title, self.file(host));
        Step::new(name, state, detail)
    }

    fn left_alone(self, host: &Host, cause: &str) -> Step {
        let file = self.file(host);
        let detail = format!("{file} is left alone: {cause}; fix that, then run this again");
        Step::new(self.names().0, StepState::Failed, detail)
    }

    pub fn install(self, project: &Project, host: &Host) -> Result<Vec<Step>> {
        let launch = self.launch(project, host)?;
        let (old, new) = match self.change(project, host, |t| self.with(t, host, &launch)) {
            Ok(texts) => texts,
            Err(cause) => return Ok(vec![self.left_alone(host, &cause)]),
        };
        if self.without(&new, host).is_ok_and(|rest| rest == new) {
            let note = ": you wrote or edited that, so it is left as it is";
            return Ok(vec![self.step(host, StepState::Skipped, note)]);
        }
        let state = match old {
            None => StepState::Created,
            Some(old) if old == new => StepState::Already,
            Some(_) => StepState::Updated,
        };
        let proof = match self {
            Component::Hooks => Some(proof::hook(&launch, host, &project.root)),
            Component::Server => Some(proof::server(&launch, &project.root)),
            Component::Skill => None,
        };
        let proven = proof.map(|proof| {
            let failed = |cause| (StepState::Failed, format!("`{}`: {cause}", launch.line()));
            let (state, detail) = proof.map_or_else(failed, |said| (StepState::Verified, said));
            Step::new(self.names().0, state, detail)
        });
        let consent = host.consent.filter(|_| self == Component::Hooks);
        let consent = consent.map(|what| Step::new("trust", StepState::Skipped, what));
        let steps = [Some(self.step(host, state, "")), proven, consent];
        Ok(steps.into_iter().flatten().collect())
    }

    /// `None` if it is not there.
    pub fn remove(self, project: &Project, host: &Host) -> Option<Step> {
        // A broken file that memvet never touched is no reason to fail.
        let edit = |text: &str| {
            if text.contains("memvet") {
                self.without(text, host)
            } else {
                Ok(self.without(text, host).unwrap_or(text.to_owned()))
            }
        };
        match self.change(project, host, edit) {
            Ok((old, new)) => (old? != new).then(|| self.step(host, StepState::Removed, "")),
            Err(cause) => Some(self.left_alone(host, &cause)),
        }
    }
}
