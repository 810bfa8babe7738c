//! Builds the change that writes a new memory: `remember` and `distill`.

use jiff::civil::Date;

use super::block::{self, scalar};
use super::lifecycle::{self, Target};
use crate::check::finding::shown;
use crate::check::rules::conflict;
use crate::check::{Finding, conflicts};
use crate::error::{Code, Error, Result};
use crate::facts::{self, Fact, Relation};
use crate::ledger::change::{Action, Change, Edit, Op};
use crate::ledger::plan::Plan;
use crate::ledger::proposal::Request;
use crate::markdown::{date, entry, frontmatter, yaml};
use crate::vault::clock::{self, Clock};
use crate::vault::layout::NOTE_FOLDERS;
use crate::vault::memory_note::{self, Status};
use crate::vault::statement::{Beliefs, Statement};
use crate::vault::{Vault, decisions, digest};

/// A memory that is yet to be written.
#[derive(Default)]
pub struct Draft<'a> {
    pub text: &'a str,
    pub entity: Option<&'a str>,
    pub tags: &'a [String],
    pub kind: Option<&'a str>,
    pub confidence: Option<&'a str>,
    /// Where it came from, if not from the session.
    pub source: Option<&'a str>,
    pub supersedes: Option<&'a str>,
    pub ttl_days: Option<u32>,
    pub valid_from: Option<Date>,
    pub valid_until: Option<Date>,
    /// The memories that it is distilled from.
    pub sources: &'a [String],
    /// Whether it takes their place.
    pub merges: bool,
    pub score: Option<f64>,
}

pub fn build(vault: &Vault, draft: &Draft, request: &Request, clock: &Clock) -> Result<Change> {
    if draft
        .valid_from
        .zip(draft.valid_until)
        .is_some_and(|(from, until)| until <= from)
    {
        let hint = "`--valid-until` is the first day on which it no longer holds";
        return Err(Error::new(
            Code::InvalidArgs,
            "the memory would be valid on no day",
            hint,
        ));
    }
    let id = digest::random_id("mem");
    let mut names: Vec<&String> = draft.sources.iter().collect();
    names.sort();
    names.dedup();
    let sources = names
        .into_iter()
        .map(|name| Target::cited(vault, name))
        .collect::<Result<Vec<_>>>()?;
    let old = draft
        .supersedes
        .map(|name| Target::cited(vault, name))
        .transpose()?;
    let shared = sources
        .first()
        .and_then(|first| first.memory.entity.as_deref());
    let shared = shared.filter(|entity| {
        sources
            .iter()
            .all(|source| source.memory.entity.as_deref() == Some(entity))
    });
    // What replaces a memory is about the same thing.
    let inherited = old
        .as_ref()
        .and_then(|old| old.memory.entity.as_deref())
        .or(shared);
    let draft = &Draft {
        entity: draft.entity.or(inherited),
        ..*draft
    };
    let note = note(&id, draft, (old.as_ref(), &sources), request, clock)?;
    let mut edits = vec![Edit::new(
        &format!("{}/{id}.md", NOTE_FOLDERS[0]),
        Action::Create { text: note },
    )];
    // Anyone can claim to supersede a canonical memory. It counts once that memory says so itself.
    if let Some(old) = old.filter(|old| old.memory.status == Status::Canonical) {
        edits.push(old.edit(&[("superseded_by", id.clone())])?);
    }
    for source in &sources {
        edits.push(match draft.merges && source.memory.status.is_live() {
            true => source.edit(&lifecycle::retirement(
                &format!("merged into {id}"),
                Some(&id),
            ))?,
            false => source.unchanged(),
        });
    }
    Ok(Change {
        memory: Some(id),
        entity: entity(draft).map(str::to_owned),
        ..Change::new(
            if sources.is_empty() {
                Op::Remember
            } else {
                Op::Distill
            },
            edits,
        )
    })
}

fn entity<'a>(draft: &Draft<'a>) -> Option<&'a str> {
    draft
        .entity
        .map(str::trim)
        .filter(|entity| !entity.is_empty())
}

/// VaultLedger's keys come first, and in its order.
fn note(
    id: &str,
    draft: &Draft,
    (old, sources): (Option<&Target>, &[Target]),
    request: &Request,
    clock: &Clock,
) -> Result<String> {
    let expires = draft
        .ttl_days
        .and_then(|days| memory_note::days_after(clock.now(), days.into()));
    let or_null =
        |value: Option<String>| Some(value.map_or("null".to_owned(), |text| scalar(&text)));
    let states: Vec<(&str, String)> = sources
        .iter()
        .map(|source| (source.memory.name(), source.memory.state()))
        .collect();
    let keys = [
        ("id", Some(id.to_owned())),
        ("status", Some(Status::Scratch.name().to_owned())),
        ("created", Some(scalar(&clock.iso()))),
        (
            "source",
            Some(scalar(
                draft
                    .source
                    .filter(|source| !source.trim().is_empty())
                    .unwrap_or(&request.session),
            )),
        ),
        ("reason", Some(scalar(&request.reason))),
        (
            "confidence",
            Some(scalar(draft.confidence.unwrap_or("medium"))),
        ),
        (
            "supersedes",
            or_null(old.map(|old| old.memory.name().to_owned())),
        ),
        ("expires", or_null(expires.map(clock::iso))),
        (
            "derivation",
            (!states.is_empty()).then(|| block::derivation(&states)),
        ),
        ("score", draft.score.map(|score| score.to_string())),
        ("type", draft.kind.map(scalar)),
        ("ttl_days", draft.ttl_days.map(|days| days.to_string())),
        (
            "valid_from",
            draft.valid_from.map(|day| scalar(&day.to_string())),
        ),
        (
            "valid_until",
            draft.valid_until.map(|day| scalar(&day.to_string())),
        ),
    ];
    let mut text = String::from("---\nledger:\n");
    text.extend(
        keys.iter()
            .filter_map(|(key, value)| Some(block::line("  ", key, value.as_ref()?))),
    );
    text.extend(entity(draft).map(|entity| block::line("", "entity", &scalar(entity))));
    let tags: String = draft
        .tags
        .iter()
        .filter(|tag| !tag.trim().is_empty())
        .map(|tag| format!("\n  - {}", scalar(tag.trim())))
        .collect();
    text.extend((!tags.is_empty()).then(|| block::line("", "tags", &tags)));
    Ok(format!("{text}---\n{}\n", body(draft.text)?))
}

/// Frontmatter at the head of the text would pass for the note's own in some readers, so it goes.
fn body(text: &str) -> Result<String> {
    let unix = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let mut body = unix.trim();
    while let Some((head, end)) = frontmatter::split(body)
        && (body[head.clone()].contains("ledger:")
            || yaml::parse(&body[head]).is_ok_and(|value| value.is_object()))
    {
        body = body[end..].trim();
    }
    match body {
        "" => Err(Error::new(
            Code::InvalidArgs,
            "the text is nothing but frontmatter",
            "give the fact itself; memvet writes the frontmatter",
        )),
        _ => Ok(body.to_owned()),
    }
}

/// How a memory that was written or revised stands to the others.
pub enum Reception {
    /// The memory with this id, or else an entry, at this path says the same.
    Known(Option<String>, String),
    /// Its conflicts, which never block.
    New(Vec<Finding>),
}

/// Refuses a near-duplicate of what is there.
pub fn reception(vault: &Vault, plan: &Plan, id: &str) -> Result<Reception> {
    let after = vault.with_source(plan.applied_to(&vault.source));
    let beliefs = Beliefs::of(&after);
    let is_own =
        |statement: &Statement| statement.memory().is_some_and(|memory| memory.name() == id);
    let wholes = beliefs.wholes();
    let Some(own) = wholes.iter().find(|whole| is_own(whole)) else {
        return Ok(Reception::New(Vec::new()));
    };
    let relation = |other: &Statement| {
        facts::compare(own.fact, other.fact).filter(|_| !beliefs.are_apart(own, other))
    };
    let twins: Vec<&Statement> = wholes
        .iter()
        .filter(|other| {
            matches!(
                relation(other),
                Some(Relation::Duplicate | Relation::NearDuplicate)
            )
        })
        .collect();
    let name = |twin: &Statement| twin.memory().map(|memory| memory.name().to_owned());
    if let Some(same) = twins.iter().find(|twin| {
        relation(twin) == Some(Relation::Duplicate) || same_but_for_spelling(own.text, twin.text)
    }) {
        return Ok(Reception::Known(name(same), same.path.to_owned()));
    }
    if let Some(twin) = twins
        .iter()
        .find(|twin| ![own, twin].iter().any(|one| one.ignores("near-duplicate")))
    {
        let hint = name(twin).map_or("to replace that entry, use `memvet add --supersedes`".to_owned(), |id| {
            format!("to replace it, pass `--supersedes {id}`; to add to it, use `memvet revise {id}`")
        });
        return Err(Error::new(
            Code::Duplicate,
            format!(
                "{}:{} says this already: {}",
                twin.path,
                twin.line,
                shown(twin.text)
            ),
            hint,
        ));
    }
    let records = decisions::read(&*after.source);
    let open = conflicts::open(&beliefs, &records);
    let own_conflicts = open
        .iter()
        .filter_map(|one| Some(conflict::seen_from(one, one.sides.iter().position(is_own)?)));
    Ok(Reception::New(own_conflicts.take(10).collect()))
}

/// Whether two texts differ only in how they spell their dates.
fn same_but_for_spelling(one: &str, other: &str) -> bool {
    let respelled = |text: &str| {
        let (mut rest, mut iso) = (&*entry::read(text, true).1, String::new());
        while let Some((at, spelled)) = date::find(rest) {
            iso += &format!("{}{:?}", &rest[..at], spelled.value);
            rest = &rest[at + spelled.len..];
        }
        Fact::new(&(iso + rest), None)
    };
    facts::compare(&respelled(one), &respelled(other)) == Some(Relation::Duplicate)
}
