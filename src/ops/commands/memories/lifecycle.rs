//! `revise`, `promote`, `retire`, `forget` and `reconfirm`: one transaction each.

use clap::ValueEnum;

use crate::ledger::change::Change;
use crate::memory::write::duplicate_check::{DuplicateCheck, ProposedMemory};
use crate::memory::write::lifecycle::TargetMemory;
use crate::ops::input;
use crate::ops::prelude::*;
use crate::vault::memories::note::MemoryStatus;

/// Replace exact text in a memory
#[derive(Args, Deserialize, JsonSchema)]
pub struct Revise {
    /// The memory
    id: String,
    /// The text to find; may be repeated
    #[arg(long, required_unless_present = "patch", allow_hyphen_values = true)]
    #[serde(default)]
    old: Vec<Text>,
    /// What to put in its place; one for each old text
    #[arg(long, required_unless_present = "patch", allow_hyphen_values = true)]
    #[serde(default)]
    new: Vec<Text>,
    /// How often the old text occurs, if not once; one for all, or one for each
    #[arg(long, value_name = "N")]
    #[serde(default)]
    count: Vec<usize>,
    /// A unified diff against its whole note, in place of old and new texts
    #[arg(long, value_name = "DIFF", conflicts_with_all = ["old", "new"], allow_hyphen_values = true)]
    patch: Option<Text>,
    /// Why, for the history
    #[arg(long, allow_hyphen_values = true)]
    reason: Option<Text>,
}

/// Raise a memory from scratch to working, or with approval from working to canonical
#[derive(Args, Deserialize, JsonSchema)]
pub struct Promote {
    /// The memory
    id: String,
    /// Its next status
    status: Higher,
    /// Why, for the history
    #[arg(long, allow_hyphen_values = true)]
    reason: Option<Text>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema, ValueEnum)]
#[serde(rename_all = "lowercase")]
enum Higher {
    Working,
    Canonical,
}

/// Mark a working or canonical memory as no longer true; it stays on record
#[derive(Args, Deserialize, JsonSchema)]
pub struct Retire {
    /// The memory
    id: String,
    /// The memory that holds instead
    #[arg(long, value_name = "ID")]
    superseded_by: Option<String>,
    /// Why, for the note and the history
    #[arg(long, allow_hyphen_values = true)]
    reason: Option<Text>,
}

/// Take a memory out of recall and search
#[derive(Args, Deserialize, JsonSchema)]
pub struct Forget {
    /// The memory
    id: String,
    /// Why, for the history
    #[arg(long, allow_hyphen_values = true)]
    reason: Option<Text>,
}

/// Say that a memory still holds: start its time to live anew, and take its sources as they are
#[derive(Args, Deserialize, JsonSchema)]
pub struct Reconfirm {
    /// The memory
    id: String,
    /// The code that it is about from now on, in place of what it cited; may be repeated
    #[arg(long, value_name = "PATH[:A-B]")]
    #[serde(default)]
    file: Vec<String>,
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

impl WriteOperation for Revise {
    const NAME: &str = "revise";
    const EXAMPLE: &str = "mem_379114eea7c2 --old '$1,350' --new '$1,420'";

    fn write(&self, context: &Context) -> Result<Outcome> {
        let mut writer = context.ledger_writer()?;
        let target = TargetMemory::named(&writer.vault, &self.id)?;
        let change = match &self.patch {
            Some(diff) => target.patch(diff)?,
            None => target.revise(&input::replacements(&self.old, &self.new, &self.count)?)?,
        };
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
        step(context, &self.id, &self.reason, |target| {
            target.retire(reason, self.superseded_by.as_deref())
        })
    }
}

impl WriteOperation for Forget {
    const NAME: &str = "forget";
    const EXAMPLE: &str = "mem_d37e7094a7c2 --reason 'The errand is done.'";

    fn write(&self, context: &Context) -> Result<Outcome> {
        step(context, &self.id, &self.reason, |target| target.forget())
    }
}

impl WriteOperation for Reconfirm {
    const NAME: &str = "reconfirm";
    const EXAMPLE: &str = "mem_379114eea7c2";

    fn write(&self, context: &Context) -> Result<Outcome> {
        let mut warnings = Vec::new();
        let mut outcome = step(context, &self.id, &self.reason, |target| {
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
