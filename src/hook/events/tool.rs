//! Before a tool: whether to refuse it. This starts no git, and reads memory only for a write to a note.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::{FileWrite, Session, ToolUse, announce, covered, wording};
use crate::check::finding::redacted_excerpt;
use crate::clock::Clock;
use crate::error::Result;
use crate::guard::rules::forged;
use crate::guard::{self, Case};
use crate::hook::shell::intent::Intent;
use crate::vault::files::Source;
use crate::vault::files::overlay::{Content, Overlay};
use crate::vault::locate::{self, data_dir, expanded};
use crate::vault::settings::zones::{self, Zone, Zones};
use crate::vault::{Disk, Vault, path};

pub fn objection(session: &Session, call: &ToolUse) -> Result<Option<String>> {
    let roots = session.vaults();
    let mut intent = Intent::default();
    let whole = |path: &PathBuf| session.cwd.join(expanded(path));
    match call {
        ToolUse::Memvet(arguments) => intent.calls.push(arguments.clone()),
        ToolUse::Read(paths) => intent.touched.extend(paths.iter().map(whole)),
        ToolUse::Write(writes) => intent.touched.extend(written(writes).map(whole)),
        ToolUse::Shell { line, folder } => intent = Intent::of(line, &session.cwd.join(folder)),
    }
    if reaches_a_token(&intent) {
        return Ok(Some(
            "memvet: that folder holds the token of `memvet serve`, which carries the user's right \
             to approve. `memvet pending` shows what waits; ask the user to review it."
                .to_owned(),
        ));
    }
    if roots.is_empty() && !matches!(call, ToolUse::Memvet(_)) {
        return Ok(None);
    }
    if let Some(command) = &intent.human_command
        && roots.iter().any(|root| covered::holds_memory(root))
    {
        return Ok(Some(format!(
            "memvet: `{command}` is a person's decision. \
             Ask the user to run `memvet {command}` in their own terminal."
        )));
    }
    for root in &roots {
        let objection = match (of_closed(session, root, &intent), call) {
            (None, ToolUse::Write(writes)) => of_writes(session, root, writes, &intent.touched)?,
            (objection, _) => objection,
        };
        if objection.is_some() {
            return Ok(objection);
        }
    }
    announce::calls(session, &intent.calls)?;
    Ok(None)
}

/// In any project, since the token is that of another vault as easily as of this one.
fn reaches_a_token(intent: &Intent) -> bool {
    let Ok(folder) = data_dir::bridges().and_then(|it| locate::place(&it)) else {
        return false;
    };
    let mut files = intent.touched.iter().chain(&intent.mentioned);
    folder.is_dir() && files.any(|file| !names_in(&folder, file).is_empty())
}

fn written(writes: &[FileWrite]) -> impl Iterator<Item = &PathBuf> {
    writes
        .iter()
        .flat_map(|it| std::iter::once(&it.path).chain(&it.moves_to))
}

/// The names that `file` has in the vault: as it is written, and after following symlinks.
fn names_in(root: &Path, file: &Path) -> Vec<String> {
    let real = |path: &Path| locate::place(path).ok();
    let beside = || Some(real(file.parent()?)?.join(file.file_name()?));
    let forms = [Some(file.to_owned()), beside(), real(file)];
    let inside = |form: PathBuf| {
        let below = form.strip_prefix(root).ok()?.to_string_lossy();
        let name = path::follow("", &below.replace(std::path::MAIN_SEPARATOR, "/"));
        (name.split('/').next() != Some("..")).then_some(name)
    };
    let mut names: Vec<String> = forms.into_iter().flatten().filter_map(inside).collect();
    names.dedup();
    names
}

/// Objects to a touch of `.ledger/` or the excluded zone.
fn of_closed(session: &Session, root: &Path, intent: &Intent) -> Option<String> {
    if !locate::is_initialised(root) {
        return None;
    }
    let disk = Disk::new(root);
    let zones = Zones::read(&disk).unwrap_or_default();
    let has_part = |name: &str, part: &str| name.split('/').any(|it| it.eq_ignore_ascii_case(part));
    let is_closed = |name: &str| {
        !has_part(name, ".git") && (has_part(name, ".ledger") || zones.lists_as_excluded(name))
    };
    // A word of a command may be anything, so it counts only if it leads into something that exists.
    let is_meant = |name: &String| {
        let folders = path::folders(name);
        let edge = folders.chain([name.as_str()]).find(|it| is_closed(it));
        edge.is_some_and(|edge| disk.kind(edge).is_some())
    };
    let names = |file: &PathBuf| names_in(root, file);
    let mut touched = intent.touched.iter().flat_map(names);
    let touched = touched.find(|it| is_closed(it));
    let name = touched.or_else(|| intent.mentioned.iter().flat_map(names).find(is_meant))?;
    let (memvet, file) = (wording::command(session, root), redacted_excerpt(&name));
    Some(if has_part(&name, ".ledger") {
        format!(
            "memvet: `{file}` is part of its ledger, which is closed to agents. `{memvet} status`, \
         `pending` and `log` show what it holds. The settings are the user's to change."
        )
    } else {
        format!(
            "memvet: `{file}` is in the excluded zone, which the user has closed to agents. \
         Go on without it, or ask the user."
        )
    })
}

fn of_writes(
    session: &Session,
    root: &Path,
    writes: &[FileWrite],
    touched: &[PathBuf],
) -> Result<Option<String>> {
    let mut notes: Vec<String> = touched.iter().flat_map(|it| names_in(root, it)).collect();
    notes.retain(|name| path::is_note(name));
    if notes.is_empty() {
        return Ok(None);
    }
    let vault = covered::on_disk(root);
    if let Some(note) = notes.iter().find(|note| is_enforced(&vault, note)) {
        return Ok(Some(format!(
            "memvet: `{}` is a trusted note, and this vault takes changes to those only as \
             proposals. `{} propose replace PATH --old TEXT --new TEXT --reason WHY` makes one, \
             as do `propose create`, `move` and `delete`.",
            redacted_excerpt(note),
            wording::command(session, root)
        )));
    }
    let changes = simulated(session, root, writes);
    let changed: Vec<String> = changes.keys().cloned().collect();
    let after = Overlay::shared(&vault.source, changes);
    let case = Case::new(&vault, after.clone(), &changed, Clock::from_env()?.today());
    let losses = guard::judge(&case)?.losses;
    if !losses.is_empty() {
        let reason = wording::of_loss(session, root, &vault.archive(), losses);
        return Ok(Some(reason));
    }
    let forged = forged::findings(&vault, &after, &changed, &|_, _| Ok(false))?;
    Ok((!forged.is_empty()).then(|| wording::of_forgery(session, forged)))
}

/// Without zones of its own a vault is trusted throughout, and its memory must stay writable.
fn is_enforced(vault: &Vault, note: &str) -> bool {
    vault.settings.enforce
        && !path::is_hidden(note)
        && vault.zones.of(note) == Zone::Trusted
        && (vault.source.is_file(zones::FILE) || !vault.is_memory(note))
}

/// The vault's files that `writes` would change, as they would then be.
fn simulated(session: &Session, root: &Path, writes: &[FileWrite]) -> BTreeMap<String, Content> {
    let mut files: BTreeMap<PathBuf, Option<Vec<u8>>> = BTreeMap::new();
    let whole = |path: &PathBuf| session.cwd.join(expanded(path));
    for write in writes {
        let file = whole(&write.path);
        let on_disk = || {
            Disk::new(file.parent()?)
                .bytes(file.file_name()?.to_str()?)
                .ok()?
        };
        let before = files.get(&file).cloned().unwrap_or_else(on_disk);
        let Some(after) = write.rewrite.applied(before) else {
            continue;
        };
        let destination = write.moves_to.as_ref().map_or(file.clone(), whole);
        files.insert(file, None);
        files.insert(destination, after);
    }
    let named = |(file, bytes): (PathBuf, Option<Vec<u8>>)| {
        let names = names_in(root, &file).into_iter();
        names.map(move |name| (name, Content::from(bytes.clone())))
    };
    files.into_iter().flat_map(named).collect()
}
