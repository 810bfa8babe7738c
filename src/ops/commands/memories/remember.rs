//! `remember` and `distill`: a new memory.

use std::sync::Arc;

use clap::ValueEnum;

use crate::check::rules::memories::lifecycle::{self, Ageing};
use crate::clock;
use crate::ledger::limits;
use crate::memory::write::duplicate_check::{self, DuplicateCheck, ProposedMemory};
use crate::memory::write::remember::{self, NewMemory};
use crate::ops::input::day;
use crate::ops::prelude::*;
use crate::project::citation::Citation;
use crate::vault::memories::note::{MemoryNote, MemoryStatus};

/// Keep a fact as a memory with a lifecycle; it starts as scratch
#[derive(Args, JsonSchema)]
pub struct Remember {
    /// The fact; `-` reads it from stdin
    #[arg(allow_hyphen_values = true)]
    text: Text,
    /// What it is about; memories of one entity are checked against each other
    #[arg(long)]
    entity: Option<Text>,
    /// A tag; may be repeated
    #[arg(long)]
    #[serde(default)]
    tag: Vec<String>,
    /// What kind of fact it is, such as decision or preference
    #[arg(long = "type", value_name = "TYPE")]
    #[serde(rename = "type")]
    kind: Option<Text>,
    /// How sure you are; it never decides anything
    #[arg(long)]
    confidence: Option<Confidence>,
    /// Where it came from; by default the session
    #[arg(long)]
    source: Option<Text>,
    /// The memory that this one replaces, or the entry as PATH:LINE
    #[arg(long, value_name = "ID")]
    supersedes: Option<String>,
    /// The memory or entry that it contradicts; both stand, as a conflict
    #[arg(long, value_name = "ID", conflicts_with = "supersedes")]
    disputes: Option<String>,
    /// Code that it is about: PATH, PATH:A-B, a folder or a glob. It turns stale when those lines change; may be repeated
    #[arg(long, value_name = "PATH[:A-B]")]
    #[serde(default)]
    file: Vec<String>,
    /// After this many days it is stale
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..=1_000_000))]
    ttl_days: Option<u32>,
    /// The first day on which it holds
    #[arg(long, value_name = "DATE")]
    valid_from: Option<String>,
    /// The first day on which it no longer holds
    #[arg(long, value_name = "DATE")]
    valid_until: Option<String>,
    /// Why, for the history
    #[arg(long, allow_hyphen_values = true)]
    reason: Option<Text>,
}

/// Keep a conclusion as a memory that cites the memories it was drawn from
#[derive(Args, JsonSchema)]
#[command(override_usage = "memvet distill [OPTIONS] <TEXT> --from <ID>...")]
pub struct Distill {
    /// The conclusion; `-` reads it from stdin
    #[arg(allow_hyphen_values = true)]
    text: Text,
    /// The memories that it was drawn from
    #[arg(long, value_name = "ID", required = true, num_args = 1.., value_delimiter = ',')]
    from: Vec<String>,
    /// Retire them in its favour; their text stays in their notes
    #[arg(long)]
    #[serde(default)]
    retire: bool,
    /// What it is about; by default the entity that its sources share
    #[arg(long)]
    entity: Option<Text>,
    /// A tag; may be repeated
    #[arg(long)]
    #[serde(default)]
    tag: Vec<String>,
    /// How sure you are; it never decides anything
    #[arg(long)]
    confidence: Option<Confidence>,
    /// A rating of your own, which is only stored
    #[arg(long, allow_negative_numbers = true)]
    score: Option<f64>,
    /// Why, for the history
    #[arg(long, allow_hyphen_values = true)]
    reason: Option<Text>,
}

#[derive(Clone, Copy, JsonSchema, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Confidence {
    Low,
    Medium,
    High,
}

impl Confidence {
    pub fn name(self) -> &'static str {
        ["low", "medium", "high"][self as usize]
    }
}

fn write(context: &Context, draft: &NewMemory, reason: Option<&str>) -> Result<Outcome> {
    limits::ensure_labels_fit(draft.entity, draft.tags)?;
    let mut writer = context.ledger_writer()?;
    let request = writer.request(reason)?;
    let cited = match draft.files {
        [] => Vec::new(),
        files => context
            .project(&writer.vault)
            .cite_all(files, &context.here)?,
    };
    let (change, entry) = remember::build(&writer.vault, draft, &cited, &request, &context.clock)?;
    let proposed = ProposedMemory::of(&writer, &change)?;
    let (id, path) = match proposed.duplicates()? {
        DuplicateCheck::New(_) => {
            let expires = proposed
                .expiry(Ageing::of(&writer.vault, &context.clock)?)
                .map(clock::iso);
            return Ok(Outcome {
                entry,
                expires,
                ..proposed.submit(&mut writer, reason)?
            });
        }
        DuplicateCheck::Known { id, path } => (id, path),
    };
    // `unchanged` would pass for a success, while the outdated memory stays current.
    if draft.supersedes.is_some() || draft.merges {
        let old = draft.supersedes.unwrap_or("ID");
        let status = writer.vault.memories().at(old).map(|old| old.status);
        let hint = match id.filter(|_| status != Some(MemoryStatus::Scratch)) {
            Some(id) => {
                format!("end the old memory with `memvet retire {old} --superseded-by {id}`")
            }
            None => format!("end the old memory with `memvet forget {old}`"),
        };
        let message = format!("{path} says this already, so nothing was replaced");
        return Err(Error::new(Code::Duplicate, message, hint));
    }
    if let Some(other) = draft.disputes {
        let hint = format!(
            "`memvet conflicts log {} {other}` records that the two disagree",
            id.as_deref().unwrap_or("PATH:LINE")
        );
        return Err(Error::new(
            Code::Duplicate,
            format!("{path} says this already, so nothing was recorded"),
            hint,
        ));
    }
    // The caller counts on a fact that the next `sweep` may be about to forget.
    let memories = writer.vault.memories();
    let ageing = Ageing::of(&writer.vault, &context.clock)?;
    let doubts = |known| lifecycle::doubts(memories, known, ageing);
    let mut warnings = memories.index(&path).map(doubts).unwrap_or_default();
    if let Some(known) = memories.at(&path).filter(|known| draft.adds_to(known)) {
        let hint = format!("to change those, pass `--supersedes {}` too", known.name());
        let message = "the memory keeps its own tags, type, time to live and validity";
        warnings.push(duplicate_check::left_as_it_is(known, message, hint));
    }
    let lacks_one = |known: &&Arc<MemoryNote>| {
        let had = Citation::all_of(known);
        cited.iter().any(|one| !had.contains(one))
    };
    if let Some(known) = memories.at(&path).filter(lacks_one) {
        let hint = format!(
            "`memvet reconfirm {} --file PATH` sets what it cites",
            known.name()
        );
        let message = "the memory keeps its own citations";
        warnings.push(duplicate_check::left_as_it_is(known, message, hint));
    }
    Ok(Outcome {
        id,
        path: Some(path),
        warnings,
        ..Outcome::default()
    })
}

impl WriteOperation for Remember {
    const NAME: &str = "remember";
    const EXAMPLE: &str = "'Deadline: 2027-03-15' --entity greenhouse --tag plan";

    fn write(&self, context: &Context) -> Result<Outcome> {
        let draft = NewMemory {
            text: self.text.non_empty()?,
            entity: self.entity.as_deref(),
            tags: &self.tag,
            kind: self.kind.as_deref(),
            confidence: self.confidence.map(Confidence::name),
            source: self.source.as_deref(),
            supersedes: self.supersedes.as_deref(),
            disputes: self.disputes.as_deref(),
            files: &self.file,
            ttl_days: self.ttl_days,
            valid_from: day("--valid-from", &self.valid_from)?.map(|moment| moment.date()),
            valid_until: day("--valid-until", &self.valid_until)?.map(|moment| moment.date()),
            ..NewMemory::default()
        };
        write(context, &draft, self.reason.as_deref())
    }
}

impl WriteOperation for Distill {
    const NAME: &str = "distill";
    const EXAMPLE: &str =
        "'The shed is costed and has a supplier.' --from mem_379114eea7c2 mem_4b31edbfa7c2";

    fn write(&self, context: &Context) -> Result<Outcome> {
        let draft = NewMemory {
            text: self.text.non_empty()?,
            entity: self.entity.as_deref(),
            tags: &self.tag,
            confidence: self.confidence.map(Confidence::name),
            sources: &self.from,
            merges: self.retire,
            score: self.score.filter(|score| score.is_finite()),
            ..NewMemory::default()
        };
        write(context, &draft, self.reason.as_deref())
    }
}
