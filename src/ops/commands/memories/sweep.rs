//! `sweep`: does what was left waiting, and says what needs a second look.

use crate::caller::Right;
use crate::check::rules::drift::Drift;
use crate::check::rules::memories::lifecycle::Ageing;
use crate::ledger::{WriteStatus, Writer};
use crate::memory::query::agenda::{self, Matter};
use crate::memory::query::brief;
use crate::memory::write::append;
use crate::memory::write::expiry::{self, Doubt};
use crate::memory::write::lifecycle::TargetMemory;
use crate::ops::Prompts;
use crate::ops::commands::reviewing::decide::Batch;
use crate::ops::operation::human_required;
use crate::ops::prelude::*;
use crate::output::outcome;
use crate::vault::Vault;

const USUAL_LIMIT: usize = 100;

/// The nightly pass: apply held writes, forget expired scratch, and rank what needs a person
#[derive(Args, Default, JsonSchema)]
#[serde(default)]
pub struct Sweep {
    /// Go through that list in a terminal, and record each answer word for word
    #[arg(long)]
    ask: bool,
    /// Only give that list, and change nothing
    #[arg(long, conflicts_with = "ask")]
    dry_run: bool,
    #[command(flatten)]
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize, JsonSchema)]
pub struct Swept {
    /// What became of each held write and each expired memory.
    #[serde(flatten)]
    writes: Batch,
    /// The ids of the memories that were forgotten.
    forgotten: Vec<String>,
    /// The memories in doubt.
    review: Vec<Doubt>,
    #[serde(rename = "reviewOmitted")]
    review_omitted: usize,
    /// Those, and all else that needs a person, most urgent first.
    agenda: Vec<Matter>,
    /// From the agenda. Each list is paged by itself.
    omitted: usize,
    /// With `ask`: the write of each answer.
    #[serde(skip_serializing_if = "Option::is_none")]
    answers: Option<Vec<Outcome>>,
}

impl Operation for Sweep {
    const NAME: &str = "sweep";
    const ACCESS: Access = Access::Write;
    const EXAMPLE: &str = "";
    const NEEDS: Option<Right> = Some(Right::ReadAll);
    type Output = Swept;

    fn only_reads(&self) -> bool {
        self.dry_run
    }

    fn run(&self, context: &Context) -> Result<Swept> {
        if self.ask && !context.caller.may(Right::Approve) {
            return Err(human_required("sweep --ask", &context.caller));
        }
        if self.ask && context.prompts.is_none() {
            return Err(Error::usage(
                "`sweep --ask` needs a terminal",
                "`memvet sweep` gives the same list",
            ));
        }
        // The lock is not kept: others must be able to write while a person thinks.
        let (vault, writes, forgotten) = if self.dry_run {
            (context.vault()?, Batch::default(), Vec::new())
        } else {
            tidy(context)?
        };
        let (vault, project) = (&vault, &context.project(&vault));
        let memories = vault.all_memories();
        let review = expiry::doubts(&Drift { vault, project }, &memories, &context.clock)?;
        let losses = brief::losses(&vault.root, None, &context.clock)?;
        let agenda = agenda::of(vault, &context.clock, &losses, &memories, &review);
        let (agenda, omitted) = self.paging.cut(agenda, USUAL_LIMIT);
        let (review, review_omitted) = self.paging.cut(review, usize::MAX);
        let prompts = context.prompts.filter(|_| self.ask);
        Ok(Swept {
            answers: prompts
                .map(|it| interview(context, it, &agenda))
                .transpose()?,
            writes,
            forgotten,
            review,
            review_omitted,
            agenda,
            omitted,
        })
    }

    fn text(
        &self,
        Swept {
            writes,
            forgotten,
            agenda,
            omitted,
            answers,
            ..
        }: &Swept,
        screen: &mut Screen,
    ) {
        writes.show(outcome::show, screen);
        if !forgotten.is_empty() {
            screen.line(format!(
                "forgot {}",
                counted(forgotten.len(), "expired scratch memory")
            ));
        }
        if agenda.is_empty() && *omitted == 0 {
            screen.lines("nothing needs a person");
        } else if let Some(answers) = answers {
            let note = answers
                .first()
                .and_then(|it| it.path.as_ref())
                .map(|it| format!(" in {it}"));
            screen.line(format!(
                "recorded {}{}",
                counted(answers.len(), "answer"),
                note.unwrap_or_default()
            ));
        } else {
            for (number, matter) in (self.paging.offset + 1..).zip(agenda) {
                show(matter, screen.plain(format!("{number}. ")));
                screen.help("   ", &matter.next);
            }
            screen.omitted(*omitted, self.paging.end(USUAL_LIMIT));
        }
    }

    fn exit(output: &Swept) -> Exit {
        output.writes.exit()
    }
}

/// Applies the held writes and forgets expired scratch. Gives the vault as that leaves it, those
/// writes, and the ids that went.
fn tidy(context: &Context) -> Result<(Vault, Batch, Vec<String>)> {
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
    Ok((writer.vault, writes.into_iter().collect(), forgotten))
}

fn forget(writer: &mut Writer, target: &TargetMemory) -> Result<Outcome> {
    let outcome = writer.submit(&target.forget()?, Some("ttl-expired"))?;
    writer.refresh().map(|()| outcome)
}

fn show(matter: &Matter, screen: &mut Screen) {
    screen.put(Style::Warning, matter.title());
    screen
        .put(
            Style::Faint,
            format!("  {}", weight(matter.age_days, matter.dependants)).trim_end(),
        )
        .end();
    matter
        .summary
        .lines()
        .for_each(|line| _ = screen.plain("   ").line(line));
}

/// As `40 days old, 2 dependants`, less what is nil or unknown.
pub fn weight(age_days: Option<i32>, dependants: usize) -> String {
    let age = age_days
        .filter(|it| *it > 0)
        .map(|it| counted(it as usize, "day") + " old");
    let parts = age
        .into_iter()
        .chain((dependants > 0).then(|| counted(dependants, "dependant")));
    Vec::from_iter(parts).join(", ")
}

/// Each answer is written at once, so that none is lost to an interruption. It settles nothing.
fn interview(context: &Context, prompts: &dyn Prompts, agenda: &[Matter]) -> Result<Vec<Outcome>> {
    let (mut written, mut refusal) = (Vec::new(), None::<Error>);
    let mut left = agenda.iter().peekable();
    while let Some(matter) = left.peek() {
        let answer = prompts.ask(&|screen| {
            refusal.iter().for_each(|error| screen.error(error));
            show(matter, screen.end());
            screen
                .put(Style::Strong, matter.question())
                .plain(" (Enter skips, q ends) ");
        })?;
        let Some(answer) = answer.filter(|it| it != "q") else {
            break;
        };
        refusal = None;
        if !answer.is_empty() {
            // In a code block, what the memory says is not said a second time.
            let asked = matter.summary.lines().map(|line| format!("    {line}\n"));
            let text = format!(
                "\n## {}\n\n{}\n{}\n\n> {answer}",
                matter.title(),
                String::from_iter(asked),
                matter.question()
            );
            let change = append::to_interview(&text, &context.clock);
            match context
                .ledger_writer()?
                .submit_with_implicit_approval(&change, Some("An answer in `sweep --ask`."))
            {
                Ok(outcome) => written.push(outcome),
                Err(error) => refusal = Some(error),
            }
        }
        left.next_if(|_| refusal.is_none());
    }
    Ok(written)
}
