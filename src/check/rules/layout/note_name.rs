//! `note-name`: a daily note is named by its day.

use jiff::civil::Date;

use crate::check::Finding;
use crate::check::finding::shown;
use crate::check::rule::{Family, Judge, Sheet, Surroundings, rule};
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
    judge: Judge::Links(judge),
};

fn judge(around: &Surroundings, sheet: &Sheet, findings: &mut Vec<Finding>) {
    let Some(stem) = path::below(sheet.path, DAILY_FOLDER).and_then(path::stem) else {
        return;
    };
    let name = path::name(stem);
    let format = around.obsidian.daily.format_in(DAILY_FOLDER);
    let is_readme = name.starts_with('_') || name.eq_ignore_ascii_case("readme");
    let day: Option<Date> = format
        .iter()
        .chain(&[daily_format::ISO])
        .find_map(|format| daily_format::day(name, format));
    if day.is_none() && !is_readme && !sheet.is_template {
        let finding = Finding::new(
            &NOTE_NAME,
            sheet.path,
            1,
            format!("`{}` is not a daily note's name", shown(name)),
        );
        findings.push(match format {
            Some(format) => finding.with_hint(format!(
                "name it by its day, as {format}, or move it out of {DAILY_FOLDER}/"
            )),
            None => finding,
        });
    }
}
