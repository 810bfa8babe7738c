//! The memory's size and score at commits spread over the last year.

use schemars::JsonSchema;
use serde::Serialize;

use super::as_of;
use crate::check::{self, Policy, Report, Verdict};
use crate::clock::{self, Clock};
use crate::error::Result;
use crate::git::{Revision, Stretch};
use crate::vault::{Vault, path};

/// Each costs a `check`.
const MOST_POINTS: usize = 12;
const SPAN: &str = "365d";

#[derive(Serialize, JsonSchema)]
pub struct TrendPoint {
    pub time: String,
    pub commit: String,
    pub verdict: Verdict,
    /// Less the rules that look at the project's code.
    pub score: u8,
    /// Of all memory files.
    pub bytes: usize,
}

/// Oldest first. A commit at which the vault cannot be judged is left out.
pub fn of(vault: &Vault, clock: &Clock) -> Result<Vec<TrendPoint>> {
    let mut revisions = Vec::new();
    for store in as_of::stores(vault)? {
        let Some(head) = store.head()?.filter(|_| revisions.is_empty()) else {
            continue;
        };
        let stretch = Stretch {
            since: clock.since(SPAN),
            folder: &store.folder,
            ..Stretch::default()
        };
        let is_shown = |file: &str| path::is_note(file) && !vault.zones.excludes(file);
        revisions = store.repo.revisions(&head.oid, stretch)?;
        revisions.retain(|revision| {
            let mut files = revision.differences.iter();
            files.any(|it| path::below(&it.path, &store.folder).is_some_and(is_shown))
        });
    }
    let count = revisions.len().min(MOST_POINTS);
    let spread = |nth: usize| &revisions[nth * (revisions.len() - 1) / (count - 1).max(1)];
    let chosen = (0..count).rev().map(spread);
    Ok(chosen.flat_map(|it| point(vault, clock, it)).collect())
}

fn point(now: &Vault, clock: &Clock, revision: &Revision) -> Result<TrendPoint> {
    let commit = revision.commit.oid.to_string();
    let (vault, time) = as_of::vault(now, &commit, clock, None)?;
    let survey = check::run(
        &vault,
        None,
        &Policy::of(&vault)?,
        &clock.turned_back_to(time),
    )?;
    let Report { verdict, score, .. } = Report::new(&vault, survey)?;
    let files = vault.guarded_files();
    let sizes = files.iter().flat_map(|file| vault.source.read(file));
    Ok(TrendPoint {
        time: clock::iso(time),
        commit,
        verdict,
        score,
        bytes: sizes.map(|bytes| bytes.len()).sum(),
    })
}
