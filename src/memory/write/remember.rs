//! Builds the change that writes a new memory: `remember` and `distill`.

use jiff::civil::Date;

use super::block::{self, scalar};
use super::disputes;
use super::lifecycle::{self, TargetMemory};
use super::target::Target;
use crate::clock::{self, Clock};
use crate::digest;
use crate::error::{Error, Result};
use crate::ledger::change::{Action, Change, Edit, Op};
use crate::ledger::proposals::Request;
use crate::markdown::marks::Ending;
use crate::markdown::normalize;
use crate::markdown::yaml::{self, frontmatter};
use crate::project::citation::Citation;
use crate::vault::memories::note::{self, MemoryNote, MemoryStatus};
use crate::vault::{Vault, path};

/// A memory that is yet to be written.
#[derive(Default)]
pub struct NewMemory<'a> {
    pub text: &'a str,
    pub entity: Option<&'a str>,
    pub tags: &'a [String],
    pub kind: Option<&'a str>,
    pub confidence: Option<&'a str>,
    /// Where it came from, if not from the session.
    pub source: Option<&'a str>,
    pub supersedes: Option<&'a str>,
    pub disputes: Option<&'a str>,
    pub ttl_days: Option<u32>,
    pub valid_from: Option<Date>,
    pub valid_until: Option<Date>,
    /// The memories that it is distilled from.
    pub sources: &'a [String],
    /// Whether it takes their place.
    pub merges: bool,
    pub score: Option<f64>,
    /// The code that it is about, as `PATH[:A-B]` from the caller's folder.
    pub files: &'a [String],
}

impl NewMemory<'_> {
    /// Whether it asks for something that `known`, which says the same, does not have.
    pub fn adds_to(&self, known: &MemoryNote) -> bool {
        fn differs<T: PartialEq>(wanted: Option<T>, had: Option<T>) -> bool {
            wanted.is_some() && wanted != had
        }
        self.tags.iter().any(|tag| !known.tags.contains(tag))
            || differs(self.kind, known.kind.as_deref())
            || differs(self.ttl_days.map(i64::from), known.ttl_days)
            || differs(self.valid_from, known.valid_from)
            || differs(self.valid_until, known.valid_until)
    }
}

/// The memories that a new one names.
struct Lineage<'a> {
    predecessor: Option<TargetMemory<'a>>,
    sources: Vec<TargetMemory<'a>>,
}

impl<'a> Lineage<'a> {
    fn of(vault: &'a Vault, draft: &NewMemory, predecessor: Option<&str>) -> Result<Lineage<'a>> {
        let cited = |name: &str| TargetMemory::cited(vault, name);
        let mut sources: Vec<TargetMemory> = Vec::new();
        for name in draft.sources {
            let source = cited(name)?;
            if sources
                .iter()
                .all(|other| other.memory.path != source.memory.path)
            {
                sources.push(source);
            }
        }
        Ok(Lineage {
            predecessor: predecessor.map(cited).transpose()?,
            sources,
        })
    }

    /// The entity that they all share: what comes of them is about the same thing.
    fn entity(&self) -> Option<&'a str> {
        let all = self.predecessor.iter().chain(&self.sources);
        let mut entities = all.map(|target| target.memory.entity.as_deref());
        let first = entities.next()??;
        let is_same = |other: &str| normalize::label(other) == normalize::label(first);
        entities
            .all(|other| other.is_some_and(is_same))
            .then_some(first)
    }

    /// What writing the memory `id` does to them.
    fn edits(&self, id: &str, merges: bool) -> Result<Vec<Edit>> {
        let mut edits = Vec::new();
        // Anyone can claim to supersede a canonical memory. It counts once that memory says so itself.
        if let Some(old) = &self.predecessor
            && old.memory.status == MemoryStatus::Canonical
        {
            edits.push(old.edit(&[("superseded_by", id.to_owned())])?);
        }
        let retirement = lifecycle::retirement(&format!("merged into {id}"), Some(id));
        for source in &self.sources {
            edits.push(if merges && source.memory.status.is_live() {
                source.edit(&retirement)?
            } else {
                source.unchanged()
            });
        }
        Ok(edits)
    }
}

/// The change, and the entry that it supersedes, if it is one.
pub fn build(
    vault: &Vault,
    draft: &NewMemory,
    cited: &[Citation],
    request: &Request,
    clock: &Clock,
) -> Result<(Change, Option<String>)> {
    let period = draft.valid_from.zip(draft.valid_until);
    if period.is_some_and(|(from, until)| until <= from) {
        let message = "the memory would be valid on no day";
        let hint = "`--valid-until` is the first day on which it no longer holds";
        return Err(Error::usage(message, hint));
    }
    let id = digest::random_id("mem");
    let placed = draft.supersedes.filter(|it| path::with_line(it).is_some());
    let entry = match placed.map(|it| Target::named(vault, it)).transpose()? {
        Some(Target::Entry(entry)) => Some(entry),
        _ => None,
    };
    let lineage = Lineage::of(vault, draft, draft.supersedes.filter(|_| entry.is_none()))?;
    let disputed = draft
        .disputes
        .and_then(|it| vault.memories().at(it)?.entity.as_deref());
    let entity = non_blank(draft.entity).or(lineage.entity()).or(disputed);
    let text = format!(
        "---\nledger:\n{}{}---\n{}\n",
        ledger_block(&id, draft, cited, &lineage, request, clock),
        labels(entity, draft.tags),
        body(draft.text)?
    );
    let file = format!("{}/{id}.md", vault.layout.note_folders[0]);
    let mut dispute = None;
    if let Some(other) = draft.disputes {
        let after = vault.with_changes(vec![(file.clone(), Some(text.clone().into()).into())]);
        dispute = disputes::log(&after, [other, &id], request, clock)?.1;
    }
    let mut edits = vec![Edit::new(&file, Action::Create { text })];
    edits.extend(dispute.into_iter().flat_map(|it| it.edits));
    edits.extend(entry.iter().flat_map(|it| it.ended(Ending::Superseded)));
    edits.extend(lineage.edits(&id, draft.merges)?);
    let op = match draft.sources {
        [] => Op::Remember,
        _ => Op::Distill,
    };
    let change = Change {
        memory: Some(id),
        entity: entity.map(str::to_owned),
        ..Change::new(op, edits)
    };
    Ok((change, entry.map(|it| it.quote())))
}

/// A blank argument is none.
fn non_blank(text: Option<&str>) -> Option<&str> {
    text.map(str::trim).filter(|text| !text.is_empty())
}

/// VaultLedger's keys come first, and in its order.
fn ledger_block(
    id: &str,
    draft: &NewMemory,
    cited: &[Citation],
    lineage: &Lineage,
    request: &Request,
    clock: &Clock,
) -> String {
    let or_null = |text: Option<&str>| text.map_or("null".to_owned(), scalar);
    let day = |day: Date| scalar(&day.to_string());
    let after = |days: u32| note::days_after(clock.now(), days.into());
    let expires = draft.ttl_days.and_then(after).map(clock::iso);
    let predecessor = lineage.predecessor.as_ref().map(|old| old.memory.name());
    let sources: Vec<_> = lineage
        .sources
        .iter()
        .map(TargetMemory::as_source)
        .collect();
    let derivation = (!sources.is_empty()).then(|| block::derivation(&sources));
    // As scratch, the successor of an entry would expire and leave nothing in its place.
    let replaces_entry = draft.supersedes.is_some() && predecessor.is_none();
    let status = if replaces_entry {
        MemoryStatus::Working
    } else {
        MemoryStatus::Scratch
    };
    let always = [
        ("id", id.to_owned()),
        ("status", status.name().to_owned()),
        ("created", scalar(&clock.iso())),
        (
            "source",
            scalar(non_blank(draft.source).unwrap_or(&request.session)),
        ),
        ("reason", scalar(&request.reason)),
        ("confidence", scalar(draft.confidence.unwrap_or("medium"))),
        ("supersedes", or_null(predecessor)),
        ("expires", or_null(expires.as_deref())),
    ];
    let when_set = [
        ("derivation", derivation),
        ("score", draft.score.map(|score| score.to_string())),
        ("type", non_blank(draft.kind).map(scalar)),
        ("ttl_days", draft.ttl_days.map(|days| days.to_string())),
        ("valid_from", draft.valid_from.map(day)),
        ("valid_until", draft.valid_until.map(day)),
        ("files", (!cited.is_empty()).then(|| block::files(cited))),
    ];
    let set = when_set
        .into_iter()
        .filter_map(|(key, value)| Some((key, value?)));
    let keys = always.into_iter().chain(set);
    keys.map(|(key, value)| block::line("  ", key, &value))
        .collect()
}

/// The keys that stand beside the block.
fn labels(entity: Option<&str>, tags: &[String]) -> String {
    let tags = tags.iter().filter_map(|tag| non_blank(Some(tag)));
    let tags: String = tags.map(|tag| format!("\n  - {}", scalar(tag))).collect();
    let entity = entity.map(|entity| block::line("", "entity", &scalar(entity)));
    let tags = (!tags.is_empty()).then(|| block::line("", "tags", &tags));
    entity.into_iter().chain(tags).collect()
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
        "" => Err(Error::usage(
            "the text is nothing but frontmatter",
            "give the fact itself; memvet writes the frontmatter",
        )),
        _ => Ok(body.to_owned()),
    }
}
