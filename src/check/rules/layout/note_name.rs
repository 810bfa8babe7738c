//! `note-name`: a daily note is named by its day.

use jiff::civil::Date;

use crate::check::Finding;
use crate::check::finding::redacted_excerpt;
use crate::check::rule::{Family, NoteContext, RuleFn, VaultContext, rule};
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
    judge: RuleFn::Links(judge),
};

fn judge(vault_context: &VaultContext, context: &NoteContext, findings: &mut Vec<Finding>) {
    let Some(stem) = path::below(context.path, DAILY_FOLDER).and_then(path::stem) else {
        return;
    };
    let name = path::name(stem);
    let format = vault_context.obsidian.daily.format_in(DAILY_FOLDER);
    let is_readme = name.starts_with('_') || name.eq_ignore_ascii_case("readme");
    let day: Option<Date> = format
        .iter()
        .chain(&[daily_format::ISO])
        .find_map(|format| daily_format::day(name, format));
    if day.is_none() && !is_readme && !context.is_template {
        let finding = Finding::new(
            &NOTE_NAME,
            context.path,
            1,
            format!("`{}` is not a daily note's name", redacted_excerpt(name)),
        );
        findings.push(match format {
            Some(format) => finding.with_hint(format!(
                "name it by its day, as {format}, or move it out of {DAILY_FOLDER}/"
            )),
            None => finding,
        });
    }
}
