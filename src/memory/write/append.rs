//! Builds the change that appends to a note: a named one, today's, or the inbox's.

use crate::clock::Clock;
use crate::error::{Code, Error, Result};
use crate::ledger::change::{Action, Change, Op};
use crate::vault::files::safe_path::SafePath;
use crate::vault::profile::{DAILY_FOLDER, Dailies, ProfileName};
use crate::vault::settings::daily_format;
use crate::vault::settings::obsidian::{Inbox, Obsidian};
use crate::vault::{Vault, path};

/// Where the starter vault keeps its daily template.
const DAILY_TEMPLATE: &str = "02_Templates/Daily.md";

pub fn to_note(vault: &Vault, given: &str, text: &str) -> Result<Change> {
    let file = SafePath::to_write(vault, given)?;
    if !path::is_note(&file) {
        let message = format!("`{given}` is not a note");
        let hint = "give a path that ends in `.md`";
        return Err(Error::usage(message, hint));
    }
    Ok(change(&file, text, String::new()))
}

pub fn to_inbox(vault: &Vault, text: &str, clock: &Clock) -> Change {
    let file = format!("{}/{}.md", Inbox::of(vault).folder, clock.today());
    change(&file, text, String::new())
}

/// To today's record of what a person answered in `sweep --ask`.
pub fn to_interview(text: &str, clock: &Clock) -> Change {
    let today = clock.today();
    change(
        &format!("Agent/Interviews/{today}.md"),
        text,
        format!("# Interview, {today}\n"),
    )
}

pub fn to_daily(vault: &Vault, text: &str, clock: &Clock) -> Result<Change> {
    let obsidian = Obsidian::read(&*vault.source);
    let (folder, format) = daily_place(vault, &obsidian)?;
    let name = daily_format::spelled(clock.local(), format);
    let named = obsidian.daily.template.iter().map(|it| format!("{it}.md"));
    let mut templates = named.chain([DAILY_TEMPLATE.to_owned()]);
    let read = |file: String| {
        let file = SafePath::to_read(vault, &file).ok()?;
        vault.source.text(&file).ok()?
    };
    let start = match templates.find_map(read) {
        Some(template) => filled(&template, path::name(&name), clock),
        None => format!("# {}\n\n", clock.today()),
    };
    Ok(change(
        &path::join(folder, &format!("{name}.md")),
        text,
        start,
    ))
}

/// The folder of the daily notes, and the format of their names.
fn daily_place<'a>(vault: &Vault, obsidian: &'a Obsidian) -> Result<(&'a str, &'a str)> {
    let (profile, daily) = (vault.layout.profile, &obsidian.daily);
    // OpenClaw loads no other name, whatever editor the workspace is open in.
    if profile.name == ProfileName::Openclaw
        || vault.source.is_file("SOUL.md") && !vault.source.is_folder(DAILY_FOLDER)
    {
        return Ok(("memory", daily_format::ISO));
    }
    let dailies = profile.dailies.iter();
    let mut folders = dailies.map(|(Dailies::All(folder) | Dailies::Dated(folder))| *folder);
    let usual = (profile.name == ProfileName::Notes).then_some(DAILY_FOLDER);
    let in_use = folders
        .clone()
        .chain(usual)
        .find(|it| vault.source.is_folder(it));
    // With no folder of their own, Obsidian puts them with all new notes.
    let is_set_up = daily.format.is_some() || daily.template.is_some();
    let with_new_notes = is_set_up.then(|| obsidian.new_notes.as_deref().unwrap_or(""));
    let folder = daily
        .folder
        .as_deref()
        .or(in_use)
        .or(with_new_notes)
        .or(folders.next())
        .or(usual);
    let format = daily.format.as_deref().unwrap_or(daily_format::ISO);
    folder.map(|folder| (folder, format)).ok_or_else(|| {
        let message = format!("the profile `{}` has no daily notes", profile.name.as_str());
        let hint = "use `memvet add`, or give `append` a note's path";
        Error::new(Code::NotFound, message, hint)
    })
}

/// Fills in the placeholders of Obsidian's templates, and leaves any others.
pub(super) fn filled(template: &str, title: &str, clock: &Clock) -> String {
    let mut pieces = template.split("{{");
    let mut text = pieces.next().unwrap_or("").to_owned();
    for piece in pieces {
        let value = piece.split_once("}}").and_then(|(placeholder, rest)| {
            let (name, format) = placeholder
                .split_once(':')
                .map_or((placeholder, None), |(n, f)| (n, Some(f.trim())));
            let value = match &*name.trim().to_lowercase() {
                "title" => title.to_owned(),
                "date" => daily_format::spelled(clock.local(), format.unwrap_or(daily_format::ISO)),
                "time" => daily_format::spelled(clock.local(), format.unwrap_or("HH:mm")),
                _ => return None,
            };
            Some(value + rest)
        });
        text += &value.unwrap_or_else(|| ["{{", piece].concat());
    }
    text
}

fn change(file: &str, text: &str, start: String) -> Change {
    let text = text.to_owned();
    Change::of(Op::Append, file, Action::Append { text, start })
}
