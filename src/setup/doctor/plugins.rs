//! The Claude Code plugin and the Gemini extension, which bring hooks and a server but no binary.

use super::hosts::Start;
use super::installed::exists;
use super::{Diagnosis, Severity, trust};
use crate::hosts::homes::GEMINI_HOME;
use crate::hosts::{Component, Host};
use crate::setup::hosts::scope::Scope;
use crate::setup::hosts::target::Target;
use crate::vault::locate::host_memory::home_of;

/// `None` if `host` has none, as far as the settings in these `scopes` show.
pub fn of(
    host: &'static Host,
    scopes: &[Option<Scope>],
    start: Option<Start>,
) -> Option<Diagnosis> {
    let mut files = (scopes.iter().flatten()).flat_map(|it| it.targets_of(host, Component::Hooks));
    let (settings, what) = match host.name {
        "claude" => (files.find(enables_plugin)?, "plugin"),
        "gemini"
            if home_of(GEMINI_HOME)
                .join(".gemini/extensions/memvet")
                .is_dir() =>
        {
            (files.next()?, "extension")
        }
        _ => return None,
    };
    let title = host.title;
    if !exists("memvet") {
        let detail = format!("{title} has memvet's {what}, but no memvet is on PATH");
        return Some(Severity::Fail.because(detail).fix("install memvet on PATH"));
    }
    let sound = || Severity::Ok.because(format!("set up for {title}, by the {what}"));
    Some(trust::of(&settings, start.map(|it| it.project)).unwrap_or_else(sound))
}

fn enables_plugin(target: &Target) -> bool {
    let settings = target.settings().unwrap_or_default();
    let mut plugins = settings["enabledPlugins"].as_object().into_iter().flatten();
    plugins.any(|(name, is_on)| name.starts_with("memvet@") && *is_on == true)
}
