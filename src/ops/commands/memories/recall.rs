//! `recall`: what the memory holds about something, and how far each fact can be trusted.

use serde_json::{Value, json};

use super::receipt::{GivenReceipt, show as show_receipt, show_verification};
use crate::check::rules::memories::lifecycle::Ageing;
use crate::clock::Clock;
use crate::ledger::account::Account;
use crate::memory::query::authorship::Authorship;
use crate::memory::query::hit::{Hit, Standing};
use crate::memory::query::read;
use crate::memory::query::recall::{self, RecallFilter, Recalled};
use crate::memory::query::receipt::{self, Receipt, SourceChange, Verification};
use crate::memory::query::themes::{self, Theme};
use crate::ops::budget::{self, AnswerPart};
use crate::ops::input::day;
use crate::ops::prelude::*;
use crate::output::json::with;
use crate::project::citation::Citation;
use crate::project::file_query::FileQuery;
use crate::vault::Vault;
use crate::vault::memories::note::MemoryStatus;

const USUAL_LIMIT: usize = 20;
/// In tokens.
const SHORTEST_HIT: usize = 10;

/// Find facts, best first, each marked current, stale, contested or superseded
#[derive(Args, JsonSchema)]
pub struct Recall {
    /// What to look for, in any language; with none, all that pass the filters
    #[arg(allow_hyphen_values = true)]
    query: Option<Text>,
    /// Look for the rarest words of this note, or of the memory with this id
    #[arg(long, value_name = "PATH", conflicts_with = "query")]
    like: Option<String>,
    /// Only what cites or names this file or folder of the project, a folder above it, or a former name
    #[arg(long, value_name = "PATH")]
    file: Option<String>,
    /// Only memories of this entity, and entries under this heading
    #[arg(long)]
    entity: Option<String>,
    /// Only those with this tag; may be repeated
    #[arg(long)]
    #[serde(default)]
    tag: Vec<String>,
    /// Only memories with this status
    #[arg(long)]
    status: Option<MemoryStatus>,
    /// Only memories of this type
    #[arg(long = "type", value_name = "TYPE")]
    #[serde(rename = "type")]
    kind: Option<String>,
    /// Only what this actor or session wrote
    #[arg(long, value_name = "ACTOR")]
    by: Option<String>,
    /// Only what was learned on or after this day or time
    #[arg(long, value_name = "DATE")]
    since: Option<String>,
    /// Only what was valid on this day, as far as is known
    #[arg(long, value_name = "DATE")]
    valid_at: Option<String>,
    /// Print no more than about this many tokens
    #[arg(long, value_name = "TOKENS")]
    budget: Option<usize>,
    /// Look in all notes, the daily notes too
    #[arg(long)]
    #[serde(default)]
    notes: bool,
    /// Group the hits by entity, tag and shared rare words
    #[arg(long)]
    #[serde(default)]
    themes: bool,
    /// Add a receipt: each hit's hash and standing, the commit, and a digest of it all
    #[arg(long, conflicts_with = "as_of")]
    #[serde(default)]
    receipt: bool,
    /// Say what has changed since this receipt; `-` reads it from stdin. In JSON, give the receipt itself
    #[arg(long, value_name = "FILE")]
    #[arg(conflicts_with_all = ["query", "like", "file", "entity", "tag", "status", "kind", "by", "since", "valid_at"])]
    #[arg(conflicts_with_all = ["budget", "notes", "themes", "receipt", "limit", "offset"])]
    verify: Option<GivenReceipt>,
    #[command(flatten)]
    #[serde(flatten)]
    pub paging: Paging,
    #[command(flatten)]
    #[serde(flatten)]
    when: AsOf,
}

#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Recollection {
    pub memories: Vec<Hit>,
    /// Of all that is printed.
    pub estimated_tokens: usize,
    /// Whether the limit or the budget left any out.
    pub truncated: bool,
    pub omitted: usize,
    /// With `like`: the words that were looked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    terms: Option<Vec<String>>,
    /// With `themes`. A hit that shares nothing is in none.
    #[serde(skip_serializing_if = "Option::is_none")]
    themes: Option<Vec<Theme>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    receipt: Option<Receipt>,
    /// With `verify`, which recalls nothing.
    #[serde(skip_serializing_if = "Option::is_none")]
    verification: Option<Verification>,
    /// The mounts that were left out, and why.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notices: Vec<String>,
}

impl Operation for Recall {
    const NAME: &str = "recall";
    const ACCESS: Access = Access::Read;
    const EXAMPLE: &str = "'when is the greenhouse due' --budget 500";
    type Output = Recollection;

    fn run(&self, context: &Context) -> Result<Recollection> {
        if let Some(given) = &self.verify {
            return self.verify(given, context);
        }
        // With a budget and no limit, the budget is the limit.
        let usual_limit = self
            .budget
            .map_or(USUAL_LIMIT, |tokens| tokens / SHORTEST_HIT);
        let (vault, clock) = context.vault_and_clock(&self.when)?;
        // The commit is read first: what is found is then at least as new as it.
        let valid_at = day("--valid-at", &self.valid_at)?.map(|moment| moment.date());
        let blank = || Receipt::blank(&vault, &clock, self.query.as_deref(), valid_at);
        let receipt = self.receipt.then(blank).transpose()?;
        let most = self.paging.end(usual_limit);
        let mut found = self.find_in(&vault, &clock, context, most)?;
        let notices = self.add_mounts(&mut found, &vault, context, most);
        let hits = found.hits.get(self.paging.offset..).unwrap_or(&[]);
        let answer = |part: AnswerPart| {
            let shown = &hits[..part.items];
            let omitted = found.total.saturating_sub(self.paging.offset) - part.items;
            Recollection {
                memories: shown.iter().map(|hit| hit.within(part.longest)).collect(),
                estimated_tokens: part.estimate,
                truncated: omitted > 0,
                omitted,
                terms: found.terms.clone(),
                themes: self.themes.then(|| themes::of(shown)),
                receipt: receipt.as_ref().map(|blank| blank.citing(shown)),
                verification: None,
                notices: notices.clone(),
            }
        };
        Ok(budget::fit(self, context, self.budget, hits.len(), answer))
    }

    fn exit(output: &Recollection) -> Exit {
        let verification = output.verification.as_ref();
        Exit::refused_if(verification.is_some_and(|it| !it.changes.is_empty()))
    }

    fn text(&self, output: &Recollection, screen: &mut Screen) {
        if let Some(verification) = &output.verification {
            show_verification(verification, screen);
            return screen.notes(&output.notices);
        }
        if let Some(terms) = output.terms.as_ref().filter(|it| !it.is_empty()) {
            screen
                .put(Style::Faint, format!("looked for: {}", terms.join(", ")))
                .end();
        }
        show_hits(
            &output.memories,
            output.themes.as_deref().unwrap_or(&[]),
            screen,
        );
        match (output.memories.len(), output.omitted) {
            (0, 0) if self.paging.offset > 0 => screen.lines("nothing more was found"),
            (0, 0) => screen.lines("nothing was found"),
            (_, 0) => screen,
            (0, all) => screen.lines(format!(
                "{all} found, but the limit or the budget leaves room for none"
            )),
            (shown, more) => screen.omitted(more, self.paging.offset + shown),
        };
        if self.like.is_some() && !self.notes && output.memories.len() + output.omitted == 0 {
            screen.help("", "`--notes` looks in all notes, not only in the memory");
        }
        if let Some(receipt) = &output.receipt {
            show_receipt(receipt, screen);
        }
        screen.notes(&output.notices);
    }
}

impl Recall {
    /// The best hits, up to `most`, and the notices about mounts that were left out.
    pub fn find_with_mounts(
        &self,
        context: &Context,
        most: usize,
    ) -> Result<(Recalled, Vec<String>)> {
        let (vault, clock) = context.vault_and_clock(&self.when)?;
        let mut found = self.find_in(&vault, &clock, context, most)?;
        let notices = self.add_mounts(&mut found, &vault, context, most);
        Ok((found, notices))
    }

    /// The same, in this vault alone.
    pub fn find(&self, context: &Context, most: usize) -> Result<Recalled> {
        let (vault, clock) = context.vault_and_clock(&self.when)?;
        self.find_in(&vault, &clock, context, most)
    }

    /// Scores of different vaults cannot be compared, so their hits are merged by rank (reciprocal
    /// rank fusion, which for lists with nothing in common takes turns).
    fn add_mounts(
        &self,
        found: &mut Recalled,
        vault: &Vault,
        context: &Context,
        most: usize,
    ) -> Vec<String> {
        // These three name a file or a commit, which only this vault has.
        if self.file.is_some() || self.like.is_some() || self.when.as_of.is_some() {
            return Vec::new();
        }
        let mut lists = vec![std::mem::take(&mut found.hits).into_iter()];
        let notices = context.each_mount(&vault.settings, |mounted| {
            let Recalled {
                mut hits, total, ..
            } = self.find(&mounted.context, most)?;
            for hit in &mut hits {
                hit.source = hit.source.take().map(|it| {
                    if it == hit.path {
                        mounted.name(&it)
                    } else {
                        it
                    }
                });
                hit.path = mounted.name(&hit.path);
                hit.detail.vault = Some(mounted.alias.clone());
            }
            found.total += total;
            lists.push(hits.into_iter());
            Ok(())
        });
        while lists.iter().any(|list| list.len() > 0) {
            found
                .hits
                .extend(lists.iter_mut().filter_map(Iterator::next));
        }
        found.hits.truncate(most);
        notices
    }

    fn find_in(
        &self,
        vault: &Vault,
        clock: &Clock,
        context: &Context,
        most: usize,
    ) -> Result<Recalled> {
        let project = context.project(vault);
        let like = |name: &str| {
            let memory = vault.memories().at(name);
            read::read(vault, memory.map_or(name, |it| &it.path), None)
        };
        let file = |given: &String| {
            let path = project.path_of(&Citation::parse(given).path, &context.here);
            Ok(FileQuery::new(
                &project,
                path.ok_or_else(|| project.outside(given))?,
            ))
        };
        let by = |name| Authorship::of(&Account::of(&vault.root, &context.clock)?, vault, name);
        let filter = RecallFilter {
            by: self.by.as_deref().map(by).transpose()?,
            file: self.file.as_ref().map(file).transpose()?,
            entity: self.entity.as_deref(),
            tags: &self.tag,
            status: self.status,
            kind: self.kind.as_deref(),
            since: day("--since", &self.since)?.map(|moment| moment.timestamp()),
            valid_at: day("--valid-at", &self.valid_at)?.map(|moment| moment.date()),
            notes: self.notes,
            like: self.like.as_deref().map(like).transpose()?,
            themes: self.themes,
            hashes: self.receipt,
        };
        let query = self.query.as_ref().filter(|query| !query.trim().is_empty());
        let query = query.map(Text::non_empty).transpose()?;
        let mut ageing = Ageing::of(vault, clock)?;
        ageing.day = filter.valid_at.unwrap_or(ageing.day);
        // The code of today says nothing about the memory of another day.
        let project = self.when.as_of.is_none().then_some(&project);
        Ok(recall::recall(vault, project, query, &filter, ageing, most))
    }

    fn verify(&self, given: &GivenReceipt, context: &Context) -> Result<Recollection> {
        let given = given.json(context)?;
        let receipt = receipt::intact(&given)?;
        let mut sources = Vec::from_iter(receipt["sources"].as_array().into_iter().flatten());
        let (count, mut changes) = (sources.len(), Vec::new());
        let changes_in = |context: &Context, sources: &[Value]| {
            let (vault, clock) = context.vault_and_clock(&self.when)?;
            let project = self.when.as_of.is_none().then(|| context.project(&vault));
            let ageing = Ageing::of(&vault, &clock)?;
            Ok(receipt::changes(
                &vault,
                project.as_ref(),
                sources,
                &receipt["validAt"],
                ageing,
            ))
        };
        let notices = context.each_mount(&context.settings()?.settings, |mounted| {
            let path_of =
                |source: &Value| Some(mounted.path_of(source["path"].as_str()?)?.to_owned());
            let local = |it: &&Value| Some(with((*it).clone(), json!({"path": path_of(it)?})));
            let theirs = changes_in(
                &mounted.context,
                &Vec::from_iter(sources.iter().filter_map(local)),
            )?;
            changes.extend(theirs.into_iter().map(|it: SourceChange| SourceChange {
                path: mounted.name(&it.path),
                ..it
            }));
            sources.retain(|it| path_of(it).is_none());
            Ok(())
        });
        let own = changes_in(context, &Vec::from_iter(sources.into_iter().cloned()))?;
        changes.splice(..0, own);
        Ok(Recollection {
            verification: Some(Verification {
                sources: count,
                changes,
            }),
            notices,
            ..Recollection::default()
        })
    }
}

/// Theme by theme, and then those that are in none.
fn show_hits(hits: &[Hit], themes: &[Theme], screen: &mut Screen) {
    let mut rest = Vec::from_iter(hits.iter().map(Some));
    for Theme {
        kind,
        label,
        members,
    } in themes
    {
        let (kind, count) = (
            ["entity", "tag", "word"][*kind as usize],
            counted(members.len(), "hit"),
        );
        screen
            .put(Style::Note, format!("{label} ({kind}, {count})"))
            .end();
        for hit in members.iter().filter_map(|at| rest[*at].take()) {
            show_hit(hit, screen);
        }
        screen.end();
    }
    if !themes.is_empty() && rest.iter().any(Option::is_some) {
        screen.put(Style::Note, "in no theme").end();
    }
    rest.iter().flatten().for_each(|hit| show_hit(hit, screen));
}

/// One line on where it came from and how it stands, then its content.
pub fn show_hit(hit: &Hit, screen: &mut Screen) {
    let place = || format!("{}:{}", hit.path, hit.line);
    screen.put(Style::Strong, hit.id.clone().unwrap_or_else(place));
    screen.put(Style::Faint, format!(" ({}) ", origin(hit)));
    show_standing(hit, screen);
    screen.end();
    let lines = hit.content.lines().filter(|line| !line.trim().is_empty());
    for line in lines.chain(hit.detail.cut.then_some("…")) {
        screen.plain("  ").line(line);
    }
}

fn origin(hit: &Hit) -> String {
    let detail = &hit.detail;
    let day = hit.created.as_deref().and_then(|created| created.get(..10));
    let source = hit.source.as_deref().filter(|source| *source != hit.path);
    let files = Some(detail.files.join(" ")).filter(|files| !files.is_empty());
    let facts = [
        (
            "in ",
            detail
                .vault
                .as_ref()
                .and(hit.id.as_ref())
                .and(Some(&*hit.path)),
        ),
        ("", Some(hit.status)),
        ("", detail.entity.as_deref()),
        ("", day),
        ("from ", source),
        ("about ", files.as_deref()),
        ("valid from ", detail.valid_from.as_deref()),
        ("valid until ", detail.valid_until.as_deref()),
    ];
    let known = facts
        .into_iter()
        .filter_map(|(label, fact)| Some(format!("{label}{}", fact?)));
    known.collect::<Vec<_>>().join(", ")
}

fn show_standing(hit: &Hit, screen: &mut Screen) {
    let detail = &hit.detail;
    match (hit.standing, &detail.superseded_by) {
        (Standing::Stale, _) if detail.archived => screen.put(Style::Warning, "archived"),
        (Standing::Current, _) => screen.put(Style::Good, "current"),
        (Standing::Stale, _) => screen.put(Style::Warning, "stale"),
        (Standing::Contested, _) => screen
            .put(Style::Bad, "contested")
            .plain(format!(": {}", detail.conflicts.join(", "))),
        (Standing::Superseded, None) => screen.put(Style::Warning, "superseded"),
        (Standing::Superseded, Some(successor)) => screen
            .put(Style::Warning, "superseded")
            .plain(format!(" by {successor}")),
    };
    for doubt in detail.doubts.iter().filter(|it| *it != "it was archived") {
        screen.plain(format!("; {doubt}"));
    }
}
