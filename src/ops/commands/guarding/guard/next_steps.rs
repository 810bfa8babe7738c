//! The next steps after a refusal, as commands that work when they are pasted into a shell.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Serialize;

use crate::git::{Commit, Oid};
use crate::guard::Fate;
use crate::guard::repository::Ruling;
use crate::vault::path;
use crate::vault::settings::LimitFlags;

/// More files than this are named by their folders.
const MOST_NAMED: usize = 8;

#[derive(Serialize, JsonSchema)]
pub struct NextStep {
    pub purpose: &'static str,
    pub command: String,
    /// The vault's folder in the repository, if it is for one vault.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub vault: Option<String>,
    /// With `--range`, the commit at fault.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
}

/// Where a loss was found.
#[derive(Clone, Copy)]
pub enum LossLocation<'a> {
    /// With the commit that it is compared with.
    Index(Option<&'a Oid>),
    /// The index, while a merge is being committed.
    Merge,
    Commit(&'a Commit),
    Disk,
}

impl<'a> LossLocation<'a> {
    pub fn commit(self) -> Option<&'a Commit> {
        match self {
            LossLocation::Commit(commit) => Some(commit),
            _ => None,
        }
    }
}

/// What one change lost in one vault.
struct Loss<'a> {
    ruling: &'a Ruling,
    location: LossLocation<'a>,
    /// ` -C FOLDER`, or nothing where the caller is in the vault.
    at: String,
}

/// What can be done about the losses in `ruling`. `top` leads from the caller to the folder that
/// its vault counts from.
pub fn after(ruling: &Ruling, location: LossLocation, top: &str) -> Vec<NextStep> {
    if ruling.judgement.losses.is_empty() {
        return Vec::new();
    }
    let loss = Loss {
        ruling,
        location,
        at: vault_flag(top, &ruling.vault),
    };
    loss.next_steps()
}

/// How to take back a loss in `file` that was let pass. It is read once the commit is made.
pub fn if_unwanted(vault: &str, file: &str, location: LossLocation, top: &str) -> String {
    let from = match location {
        LossLocation::Index(head) => head,
        LossLocation::Commit(commit) => commit.parents.first(),
        LossLocation::Merge | LossLocation::Disk => None,
    };
    let from = from.map_or(String::new(), |oid| format!(" --from {}", oid.short()));
    let file = if file.starts_with('-') {
        quoted(&format!("./{file}"))
    } else {
        quoted(file)
    };
    let at = vault_flag(top, vault);
    let when = if from.is_empty() {
        " before the next snapshot"
    } else {
        ""
    };
    format!("if that was not meant, run `memvet{at} restore {file}{from}`{when}")
}

pub(super) fn vault_flag(top: &str, vault: &str) -> String {
    match path::join(top, vault).trim_end_matches('/') {
        "" => String::new(),
        folder if folder.starts_with('-') || folder == "auto" => {
            format!(" -C {}", quoted(&format!("./{folder}")))
        }
        folder => format!(" -C {}", quoted(folder)),
    }
}

/// As they are typed, each after a space.
fn limit_flags(flags: LimitFlags) -> String {
    let number = |flag, value: Option<usize>| value.map(|it| format!(" --{flag} {it}"));
    let given = [
        number("max-deletions", flags.max_deletions),
        number("max-deleted-lines", flags.max_deleted_lines),
        flags.strict.then(|| " --strict".to_owned()),
    ];
    given.into_iter().flatten().collect()
}

impl Loss<'_> {
    fn next_steps(&self) -> Vec<NextStep> {
        let at = &self.at;
        let meant = "If the loss is meant, a person can run";
        let mut next_steps = Vec::new();
        if let LossLocation::Merge = self.location {
            let files = pathspecs(self.files());
            let diff = format!("git{at} diff HEAD MERGE_HEAD -- {files}");
            next_steps.push(("To see what each side of the merge has", diff));
            next_steps.push((meant, "git commit --no-verify".to_owned()));
        } else {
            next_steps.extend(self.fixes());
            let flags = limit_flags(self.ruling.flags);
            let accept = (meant, format!("memvet{at} accept{flags} --reason WHY"));
            next_steps.extend(self.location.commit().is_none().then_some(accept));
        }
        let step = |(purpose, command)| NextStep {
            purpose,
            command,
            vault: Some(self.ruling.vault.clone()),
            commit: self.location.commit().map(|commit| commit.oid.to_string()),
        };
        next_steps.into_iter().map(step).collect()
    }

    /// The best comes first.
    fn fixes(&self) -> Vec<(&'static str, String)> {
        let judgement = &self.ruling.judgement;
        let put_back = self.restore("", self.files());
        let archive = self.restore(" --archive", [self.ruling.archive.as_str()].into());
        let keeping = "To put back what was lost, and keep what was added";
        // No archive makes up for a main file that is gone.
        let losses = &judgement.losses;
        if losses.iter().any(|loss| loss.rule == "memory-deleted") {
            vec![(keeping, put_back)]
        } else if judgement.reworded {
            let keep_new = "To keep the new wording, and move the old to the archive";
            let keep_old = "To put back the old wording, and then remove the new yourself";
            vec![(keep_new, archive), (keep_old, put_back)]
        } else {
            let archiving = "To move it to the archive instead";
            vec![(keeping, put_back), (archiving, archive)]
        }
    }

    /// Runs `restore` with `flag`, and stages the `files` that it writes.
    fn restore(&self, flag: &str, files: BTreeSet<&str>) -> String {
        let at = &self.at;
        let sources = match self.location {
            LossLocation::Disk => return format!("memvet{at} restore{flag}"),
            LossLocation::Index(_) | LossLocation::Merge => vec!["HEAD"],
            LossLocation::Commit(commit) => commit.parents.iter().map(|oid| oid.short()).collect(),
        };
        let restore = |from| format!("memvet{at} restore --from {from}{flag} && ");
        let restores: String = sources.into_iter().map(restore).collect();
        format!("{restores}git{at} add -- {}", pathspecs(files))
    }

    /// The files that get lines back, whether or not their own loss broke a rule.
    fn files(&self) -> BTreeSet<&str> {
        let judgement = &self.ruling.judgement;
        let fates = judgement.fates.iter();
        let losers = fates.filter(|(_, fates)| fates.contains(&Fate::Lost));
        let related = judgement.losses.iter().flat_map(|loss| &loss.related);
        let files = losers
            .map(|(file, _)| file)
            .chain(judgement.losses.iter().map(|loss| &loss.path))
            .chain(related.map(|place| &place.path));
        files.map(String::as_str).collect()
    }
}

/// A range is judged commit by commit, so a fix in a later commit is not enough.
pub fn squash(first_refused: &Commit) -> Option<NextStep> {
    let ([parent], commit) = (&first_refused.parents[..], &first_refused.oid) else {
        return None;
    };
    Some(NextStep {
        purpose: "A later commit does not clear a refused one. If these are not shared yet, \
                  stage the fix and make them one commit",
        command: format!(
            "git reset --soft {} && git commit --allow-empty -C {}",
            parent.short(),
            commit.short()
        ),
        vault: None,
        commit: None,
    })
}

fn pathspecs(mut files: BTreeSet<&str>) -> String {
    if files.len() > MOST_NAMED {
        let folder = |file| {
            Some(path::parent(file))
                .filter(|it| !it.is_empty())
                .unwrap_or(file)
        };
        files = files.into_iter().map(folder).collect();
    }
    // Even after `--`, git reads a path as a pattern.
    let pathspec = |file: &str| {
        if file.contains(['*', '?', '[', ':', '\\']) {
            quoted(&format!(":(literal){file}"))
        } else {
            quoted(file)
        }
    };
    Vec::from_iter(files.into_iter().map(pathspec)).join(" ")
}

/// `word` as a POSIX shell needs it.
pub fn quoted(word: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "/._-".contains(c);
    if word.chars().all(is_plain) {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}
