//! `note-name`: a daily note is named by its day.

use crate::check::Finding;
use crate::check::finding::redacted_excerpt;
use crate::check::rule::{Family, RuleFn, VaultContext, rule};
use crate::vault::path;
use crate::vault::profile::DAILY_FOLDER;
use crate::vault::settings::daily_format;

rule!(
    NOTE_NAME,
    "note-name",
    Hygiene,
    "A note in 01_Daily/ is not named by its date",
    "rename it to YYYY-MM-DD.md, or move it out of 01_Daily/"
);

pub const FAMILY: Family = Family {
    rules: &[NOTE_NAME],
    judge: RuleFn::Files(judge),
};

fn judge(vault_context: &VaultContext, findings: &mut Vec<Finding>) {
    let format = vault_context.obsidian.daily.format_in(DAILY_FOLDER);
    for file in &vault_context.resolver.files {
        let stem = path::below(&file.path, DAILY_FOLDER).and_then(path::stem);
        let Some(name) = stem.map(path::name).filter(|_| file.is_readable_note()) else {
            continue;
        };
        let mut formats = format.iter().chain(&[daily_format::ISO]);
        let is_day = formats.any(|format| daily_format::day(name, format).is_some());
        let is_readme = name.starts_with('_') || name.eq_ignore_ascii_case("readme");
        if is_day || is_readme || vault_context.obsidian.is_template(&file.path) {
            continue;
        }
        let message = format!("`{}` is not a daily note's name", redacted_excerpt(name));
        let mut finding = Finding::new(&NOTE_NAME, &file.path, 1, message);
        if let Some(format) = format {
            finding.hint =
                format!("name it by its day, as {format}, or move it out of {DAILY_FOLDER}/");
        }
        findings.extend(vault_context.unless_silenced(finding));
    }
}
