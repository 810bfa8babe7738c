//! `revise`, `promote`, `retire`, `forget` and `reconfirm`: one transaction each.

use clap::ValueEnum;

use super::remember::Confidence;
use crate::ledger::Writer;
use crate::ledger::change::{Change, Op};
use crate::markdown::marks::Ending;
use crate::memory::write::duplicate_check::{DuplicateCheck, ProposedMemory};
use crate::memory::write::lifecycle::TargetMemory;
use crate::memory::write::target::Target;
use crate::ops::input;
use crate::ops::prelude::*;
use crate::vault::memories::note::MemoryStatus;
use crate::vault::path;

/// Replace exact text in a memory or an entry
#[derive(Args, JsonSchema)]
pub struct Revise {
    /// The memory, or an entry as PATH:LINE
    id: String,
    /// The text to find; may be repeated
    #[arg(long, required_unless_present_any = ["patch", "confidence"], allow_hyphen_values = true)]
    #[serde(default)]
    old: Vec<Text>,
    /// What to put in its place; one for each old text
    #[arg(long, required_unless_present_any = ["patch", "confidence"], allow_hyphen_values = true)]
    #[serde(default)]
    new: Vec<Text>,
    /// How often the old text occurs, if not once; one for all, or one for each
    #[arg(long, value_name = "N")]
    #[serde(default)]
    count: Vec<usize>,
    /// A unified diff against its whole note, in place of old and new texts
    #[arg(long, value_name = "DIFF", conflicts_with_all = ["old", "new"], allow_hyphen_values = true)]
    patch: Option<Text>,
    /// How sure you are now of a memory; it never decides anything
    #[arg(long, conflicts_with = "patch")]
    confidence: Option<Confidence>,
    /// Why, for the history
    #[arg(long, allow_hyphen_values = true)]
    reason: Option<Text>,
}

/// Raise a memory from scratch to working, or with approval from working to canonical
#[derive(Args, JsonSchema)]
pub struct Promote {
    /// The memory
    id: String,
    /// Its next status
    status: Higher,
    /// Why, for the history
    #[arg(long, allow_hyphen_values = true)]
    reason: Option<Text>,
}

#[derive(Clone, Copy, JsonSchema, ValueEnum)]
#[serde(rename_all = "lowercase")]
enum Higher {
    Working,
    Canonical,
}

/// Mark an entry, or a working or canonical memory, as no longer true; it stays on record
#[derive(Args, JsonSchema)]
pub struct Retire {
    /// The memory, or an entry as PATH:LINE
    id: String,
    /// Only if it holds this text; lines move
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    expect: Option<Text>,
    /// The memory or entry that holds instead
    #[arg(long, value_name = "ID")]
    superseded_by: Option<String>,
    /// Why, for the note and the history
    #[arg(long, allow_hyphen_values = true)]
    reason: Option<Text>,
}

/// Take a memory or an entry out of recall and search
#[derive(Args, JsonSchema)]
pub struct Forget {
    /// The memory, or an entry as PATH:LINE
    id: String,
    /// Only if it holds this text; lines move
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    expect: Option<Text>,

    /// Why, for the history
    #[arg(long, allow_hyphen_values = true)]
    reason: Option<Text>,
}

/// Say that a memory still holds: start its time to live anew, and take its sources as they are
#[derive(Args, JsonSchema)]
pub struct Reconfirm {
    /// The memory
    id: String,
    /// The code that it is about from now on, in place of what it cited; may be repeated
    #[arg(long, value_name = "PATH[:A-B]")]
    #[serde(default)]
    file: Vec<String>,
    #[command(flatten)]
    #[serde(flatten)]
    as_shown: AsShown,
    /// Why, for the history
    #[arg(long, allow_hyphen_values = true)]
    reason: Option<Text>,
}

fn step(
    context: &Context,
    id: &str,
    reason: &Option<Text>,
    build: impl FnOnce(TargetMemory) -> Result<Change>,
) -> Result<Outcome> {
    let mut writer = context.ledger_writer()?;
    let change = build(TargetMemory::named(&writer.vault, id)?)?;
    writer.submit(&change, reason.as_deref())
}

/// An entry needs no `init`.
fn writer_for<'a>(context: &'a Context, name: &str) -> Result<Writer<'a>> {
    match path::with_line(name) {
        Some(_) => context.writer(),
        None => context.ledger_writer(),
    }
}

/// As [`step`], for a memory or an entry.
fn end(
    context: &Context,
    name: &str,
    [expect, reason]: [&Option<Text>; 2],
    build: impl FnOnce(&Target) -> Result<Change>,
) -> Result<Outcome> {
    let mut writer = writer_for(context, name)?;
    let target = Target::named(&writer.vault, name)?;
    expect
        .iter()
        .try_for_each(|text| target.ensure_holds(text))?;
    let (change, entry) = (build(&target)?, target.quote());
    Ok(Outcome {
        entry,
        ..writer.submit(&change, reason.as_deref())?
    })
}

impl WriteOperation for Revise {
    const NAME: &str = "revise";
    const EXAMPLE: &str = "mem_379114eea7c2 --old '$1,350' --new '$1,420'";

    fn write(&self, context: &Context) -> Result<Outcome> {
        let mut writer = writer_for(context, &self.id)?;
        let replacements = match (&self.old[..], &self.new[..]) {
            ([], []) => Vec::new(),
            (old, new) => input::replacements(old, new, &self.count)?,
        };
        let target = Target::named(&writer.vault, &self.id)?;
        let change = match (&target, &self.patch, self.confidence) {
            (Target::Memory(it), Some(diff), _) => it.patch(diff)?,
            (Target::Memory(it), None, confidence) => {
                it.revise(&replacements, confidence.map(Confidence::name))?
            }
            (Target::Entry(it), Some(diff), _) => it.patch(diff)?,
            (Target::Entry(it), None, None) => it.revise(&replacements, context.clock.today())?,
            (Target::Entry(_), None, Some(_)) => {
                let hint = "`memvet remember TEXT --confidence C --supersedes PATH:LINE` makes a memory of it";
                return Err(Error::usage("an entry has no confidence", hint));
            }
        };
        if let entry @ Some(_) = target.quote() {
            return Ok(Outcome {
                entry,
                ..writer.submit(&change, self.reason.as_deref())?
            });
        }
        let proposed = ProposedMemory::of(&writer, &change)?;
        match proposed.duplicates()? {
            DuplicateCheck::Known { path, .. } => Err(Error::new(
                Code::Duplicate,
                format!("{path} says this already"),
                "forget or retire this memory instead",
            )),
            DuplicateCheck::New(_) => proposed.submit(&mut writer, self.reason.as_deref()),
        }
    }
}

impl WriteOperation for Promote {
    const NAME: &str = "promote";
    const EXAMPLE: &str = "mem_379114eea7c2 working";

    fn write(&self, context: &Context) -> Result<Outcome> {
        let status = match self.status {
            Higher::Working => MemoryStatus::Working,
            Higher::Canonical => MemoryStatus::Canonical,
        };
        step(context, &self.id, &self.reason, |target| {
            target.promote(status)
        })
    }
}

impl WriteOperation for Retire {
    const NAME: &str = "retire";
    const EXAMPLE: &str =
        "mem_1d50fe39a7c2 --superseded-by mem_4b31edbfa7c2 --reason 'The supplier changed.'";

    fn write(&self, context: &Context) -> Result<Outcome> {
        let reason = self.reason.as_deref().unwrap_or("").trim();
        end(context, &self.id, [&self.expect, &self.reason], |target| {
            let name = self.superseded_by.as_deref();
            let is_entry = name.is_some_and(|it| path::with_line(it).is_some());
            match (target, name) {
                (Target::Memory(memory), _) if !is_entry => memory.retire(reason, name),
                (Target::Entry(entry), None) => {
                    Ok(Change::new(Op::Retire, entry.ended(Ending::Retired)))
                }
                _ => {
                    let winner = Target::named(target.vault(), name.unwrap_or_default())?;
                    Ok(target.change(Op::Retire, target.superseded_by(&winner, reason)?))
                }
            }
        })
    }
}

impl WriteOperation for Forget {
    const NAME: &str = "forget";
    const EXAMPLE: &str = "mem_d37e7094a7c2 --reason 'The errand is done.'";

    fn write(&self, context: &Context) -> Result<Outcome> {
        end(
            context,
            &self.id,
            [&self.expect, &self.reason],
            |target| match target {
                Target::Memory(memory) => memory.forget(),
                Target::Entry(entry) => Ok(Change::new(Op::Forget, entry.ended(Ending::Forgotten))),
            },
        )
    }
}

impl WriteOperation for Reconfirm {
    const NAME: &str = "reconfirm";
    const EXAMPLE: &str = "mem_379114eea7c2";

    fn write(&self, context: &Context) -> Result<Outcome> {
        let mut warnings = Vec::new();
        let mut outcome = step(context, &self.id, &self.reason, |target| {
            self.as_shown
                .ensure(|| Ok(target.memory.note.text.clone()))?;
            let project = context.project(target.vault);
            let cited = match &self.file[..] {
                [] => target.citations_now(&project, &mut warnings),
                files => project.cite_all(files, &context.here)?,
            };
            target.reconfirm(&cited, &context.clock)
        })?;
        outcome.warnings.extend(warnings);
        Ok(outcome)
    }
}
