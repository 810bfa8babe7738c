//! `sync-conflict`: a sync tool kept two versions of a file.

use crate::check::Finding;
use crate::check::rule::{Family, RuleFn, VaultContext, rule};
use crate::vault::files::walk::Readability;
use crate::vault::path;
use crate::vault::settings::Class;

rule!(
    SYNC_CONFLICT,
    "sync-conflict",
    Hygiene,
    "A sync tool left a second version of a file",
    "move what only this copy has into the original, then delete the copy"
);

pub const FAMILY: Family = Family {
    rules: &[SYNC_CONFLICT],
    judge: RuleFn::Files(judge),
};

/// What Obsidian Sync, Dropbox and Nextcloud put in parentheses in such a copy's name.
const MARKS: [&str; 5] = [
    "conflicted copy",
    "case conflict",
    "selective sync conflict",
    "konflikt stehende kopie",
    "copie en conflit",
];
const SYNCTHING: &str = ".sync-conflict-";

/// Whether a file's name says that it is a conflict copy.
pub fn is_marked(name: &str) -> bool {
    let remark = name.split_once('(').map(|(_, rest)| rest.to_lowercase());
    remark.is_some_and(|remark| MARKS.iter().any(|mark| remark.contains(mark)))
        || name.contains(SYNCTHING)
}

/// The note of which `file` is a conflict copy, if its name says that it is one.
pub fn original(file: &str) -> Option<String> {
    let name = Some(path::name(file)).filter(|name| path::is_note(name) && is_marked(name))?;
    let (stem, _) = name.split_once(SYNCTHING).or(name.split_once('('))?;
    let name = format!("{}.md", stem.trim_end());
    Some(path::join(path::parent(file), &name))
}

fn judge(vault_context: &VaultContext, findings: &mut Vec<Finding>) {
    let resolver = &vault_context.resolver;
    let exists = |file: String| {
        resolver
            .index_of(&file)
            .is_some_and(|i| resolver.files[i].state != Readability::Excluded)
    };
    for file in resolver
        .files
        .iter()
        .filter(|file| file.state != Readability::Excluded)
    {
        if is_marked(path::name(&file.path)) {
            findings.push(Finding::new(
                &SYNC_CONFLICT,
                &file.path,
                1,
                "the file is a sync tool's conflict copy",
            ));
        } else if let Some(stem) = file.path.strip_suffix(" 2.md")
            && exists(format!("{stem}.md"))
            && !exists(format!("{stem} 1.md"))
        {
            // iCloud names its copies so, but so do people.
            let message = format!("the file may be iCloud's conflict copy of {stem}.md");
            let finding = Finding::new(&SYNC_CONFLICT, &file.path, 1, message);
            findings.push(Finding {
                class: Class::Advice,
                ..finding
            });
        }
    }
}
