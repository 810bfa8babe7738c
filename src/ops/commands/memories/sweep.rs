//! `sweep`: does what was left waiting, and says what needs a second look.

use crate::check::rules::drift::Drift;
use crate::check::rules::memories::lifecycle::Ageing;
use crate::ledger::{WriteStatus, Writer};
use crate::memory::write::expiry::{self, Doubt};
use crate::memory::write::lifecycle::TargetMemory;
use crate::ops::commands::reviewing::decide::Batch;
use crate::ops::prelude::*;
use crate::output::outcome;
use crate::vault::settings::config_json::Config;

/// Apply held writes, forget expired scratch, and list what needs a second look
#[derive(Args, Deserialize, JsonSchema)]
pub struct Sweep {}

#[derive(Serialize, JsonSchema)]
pub struct Swept {
    /// What became of each held write and each expired memory.
    #[serde(flatten)]
    writes: Batch,
    /// The ids of the memories that were forgotten.
    forgotten: Vec<String>,
    review: Vec<Doubt>,
}

impl Operation for Sweep {
    const NAME: &str = "sweep";
    const ACCESS: Access = Access::Write;
    const EXAMPLE: &str = "";
    type Output = Swept;

    fn run(&self, context: &Context) -> Result<Swept> {
        let mut writer = context.ledger_writer()?;
        let mut writes = writer.release_held()?;
        let ageing = Ageing::of(&writer.vault, &context.clock)?;
        // Forgetting one memory changes no other's note, so one reading serves for all.
        let vault = writer.vault.clone();
        let mut forgotten = Vec::new();
        for id in expiry::expired(vault.memories(), ageing) {
            let outcome =
                TargetMemory::named(&vault, &id).and_then(|target| forget(&mut writer, &target));
            if matches!(&outcome, Ok(it) if it.status == WriteStatus::Applied) {
                forgotten.push(id.clone());
            }
            writes.push((id, outcome));
        }
        let idle_days = Config::read(&*vault.source)?.staleness_days;
        let (vault, project) = (&writer.vault, &context.project(&writer.vault));
        let drift = Drift { vault, project };
        Ok(Swept {
            writes: writes.into_iter().collect(),
            forgotten,
            review: expiry::doubts(&drift, &vault.all_memories(), ageing, idle_days),
        })
    }

    fn text(&self, Swept { writes, review, .. }: &Swept, screen: &mut Screen) {
        writes.show(outcome::show, screen);
        for Doubt { id, reason, .. } in review {
            screen.put(Style::Warning, "review");
            screen.line(format!(": {id}: {reason}"));
        }
        if !review.is_empty() {
            screen.help(
                "",
                "reconfirm what still holds, and retire or forget the rest",
            );
        } else if writes.results.is_empty() && writes.failed.is_empty() {
            screen.lines("nothing is held for this branch, expired or stale");
        }
    }

    fn exit(output: &Swept) -> Exit {
        output.writes.exit()
    }
}

fn forget(writer: &mut Writer, target: &TargetMemory) -> Result<Outcome> {
    let outcome = writer.submit(&target.forget()?, Some("ttl-expired"))?;
    writer.refresh().map(|()| outcome)
}
