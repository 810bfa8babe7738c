//! `fix`: repairs what can be repaired without a guess, in one step that can be undone.

use encoding_rs::Encoding;

use crate::check::Finding;
use crate::check::shares::Shares;
use crate::fix::{Correction, Repair, Wishes};
use crate::ledger::account::Account;
use crate::ledger::change::view::Preview;
use crate::ledger::history::store::Store;
use crate::ledger::{WriteStatus, Writer};
use crate::markdown::sections;
use crate::ops::commands::reading::status;
use crate::ops::prelude::*;
use crate::output::{diff, findings, outcome};
use crate::suggest;
use crate::vault::Vault;

/// How many repairs of one kind are listed.
const LISTED: usize = 5;

/// Date entries, archive duplicates, make room, and repoint links and paths; shows a diff first
#[derive(Args, JsonSchema)]
pub struct Fix {
    /// Make the changes, as one transaction
    #[arg(long)]
    #[serde(default)]
    apply: bool,
    /// Shrink the main file to this share of its load limit, such as 70%
    #[arg(long, value_name = "PERCENT")]
    fit: Option<String>,
    /// Make room only from the section with this heading, and repair nothing else; may be repeated
    #[arg(long, value_name = "HEADING")]
    #[serde(default)]
    section: Vec<String>,
    /// Convert memory files that are not UTF-8 and have no BOM from this, such as windows-1252
    #[arg(long, value_name = "LABEL")]
    encoding: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    as_shown: AsShown,
    /// Why, for the history
    #[arg(long, allow_hyphen_values = true)]
    reason: Option<Text>,
}

#[derive(Serialize, JsonSchema)]
pub struct Fixed {
    /// What became of the change, with `apply`.
    #[serde(flatten)]
    outcome: Option<Outcome>,
    /// The part that waits for a person, if another part was applied.
    #[serde(skip_serializing_if = "Option::is_none")]
    queued: Option<Outcome>,
    #[serde(flatten)]
    preview: Preview,
    mended: Vec<Correction>,
    /// What fails `check` even so, at its lines once the diff is applied.
    left: Vec<Finding>,
    /// How full the main file is then.
    load: Option<Shares>,
    /// Whether that is still too full, and somebody has to choose what goes.
    #[serde(rename = "needsRoom")]
    needs_room: bool,
    #[serde(skip)]
    is_asked: bool,
}

impl Operation for Fix {
    const NAME: &str = "fix";
    const ACCESS: Access = Access::Write;
    const EXAMPLE: &str = "--apply";
    type Output = Fixed;

    fn only_reads(&self) -> bool {
        !self.apply
    }

    fn run(&self, context: &Context) -> Result<Fixed> {
        if !self.apply {
            let vault = context.vault()?;
            let (project, store) = (context.project(&vault), Store::of(&vault)?);
            let repair = Repair::of(
                &vault,
                &project,
                &store,
                &context.clock,
                &self.wishes(&vault)?,
            )?;
            return Ok(self.fixed(repair));
        }
        let mut writer = context.writer()?;
        let project = context.project(&writer.vault);
        let repair = Repair::of(
            &writer.vault,
            &project,
            &writer.store,
            &context.clock,
            &self.wishes(&writer.vault)?,
        )?;
        self.as_shown.ensure(|| Ok(repair.diff()))?;
        if project.has_trusted_a_file_time() {
            // The write would erase that time, and with it the findings that are left.
            let _ = Account::of(&writer.vault.root, &context.clock).and_then(|it| it.snapshot());
        }
        let summary = summary(&repair.corrections);
        let reason = self.reason.as_deref().unwrap_or(&summary);
        let mut outcomes = submit(&mut writer, &repair, reason)?.into_iter();
        Ok(Fixed {
            outcome: Some(outcomes.next().unwrap_or_default()),
            queued: outcomes.next(),
            ..self.fixed(repair)
        })
    }

    fn text(&self, output: &Fixed, screen: &mut Screen) {
        if !self.apply && !output.preview.diff.is_empty() {
            diff::show(&output.preview.diff, screen);
            screen.end();
        }
        show_corrections(&output.mended, screen);
        if !output.left.is_empty() {
            screen.put(Style::Strong, "Left for a person:").end().end();
            findings::show(&output.left, false, screen);
        }
        if let Some(load) = output
            .load
            .as_ref()
            .filter(|_| output.is_asked || output.needs_room)
        {
            screen.plain(if output.preview.diff.is_empty() {
                ""
            } else {
                "afterwards, "
            });
            status::show_load(load, screen);
            if output.needs_room {
                screen
                    .put(Style::Warning, "which should go? ")
                    .lines("nothing more can be moved without a choice");
                screen.help(
                    "",
                    &format!(
                        "{}`memvet retire PATH:LINE` archives one entry",
                        if load.sections.is_empty() {
                            ""
                        } else {
                            "`--section HEADING` moves one that is not pinned; "
                        }
                    ),
                );
            }
            screen.end();
        }
        let left = counted(output.left.len(), "finding");
        match &output.outcome {
            _ if output.preview.diff.is_empty() && output.needs_room => {}
            _ if output.preview.diff.is_empty() && output.left.is_empty() => {
                screen.put(Style::Good, "nothing to fix").end();
            }
            _ if output.preview.diff.is_empty() => {
                screen.put(Style::Warning, "nothing that `fix` can repair");
                screen.line(format!(": {left} left"));
            }
            None => {
                let repairs = counted(output.mended.len(), "repair");
                screen.put(Style::Note, "would make ");
                screen.line(format!("{repairs}, and leave {left}"));
                screen.help(
                    "",
                    if output.is_asked {
                        "the same with `--apply` does so, in one step that can be undone"
                    } else {
                        "`memvet fix --apply` does so, in one step that can be undone"
                    },
                );
            }
            Some(made) => {
                outcome::show(made, screen);
                if let (WriteStatus::Applied, Some(id)) = (made.status, &made.txn_id) {
                    screen.help("", &format!("`memvet undo {id}` takes it back"));
                }
                if let Some(queued) = &output.queued {
                    outcome::show(queued, screen);
                }
            }
        }
    }

    fn exit(output: &Fixed) -> Exit {
        Exit::refused_if(output.is_asked && output.needs_room)
    }
}

impl Fix {
    fn wishes(&self, vault: &Vault) -> Result<Wishes> {
        let wishes = Wishes {
            encoding: self.encoding.as_deref().map(labelled).transpose()?,
            fit: self.fit.as_deref().map(percent).transpose()?,
            sections: self.section.clone(),
        };
        let all = vault
            .layout
            .main_file()
            .map(|(_, it)| sections::all(&it.note))
            .unwrap_or_default();
        for name in &self.section {
            if !all.iter().any(|it| it.is_named(name)) {
                let titles = Vec::from_iter(all.iter().map(|it| it.title.as_str()));
                let message = format!("the main file has no section `{name}`");
                return Err(Error::new(
                    Code::NotFound,
                    message,
                    suggest::suggest(name, &titles),
                ));
            }
        }
        Ok(wishes)
    }

    fn fixed(&self, repair: Repair) -> Fixed {
        Fixed {
            outcome: None,
            queued: None,
            preview: Preview::of(repair.diff()),
            mended: repair.corrections,
            left: repair.left,
            load: repair.load,
            needs_room: repair.needs_room,
            is_asked: self.fit.is_some() || !self.section.is_empty(),
        }
    }
}

fn percent(given: &str) -> Result<usize> {
    let number = given.trim_end_matches('%').trim().parse().ok();
    number.filter(|it| (1..=100).contains(it)).ok_or_else(|| {
        Error::usage(
            format!("`--fit` cannot take `{given}`"),
            "give a share of the limit from 1% to 100%, such as 70%",
        )
    })
}

fn labelled(label: &str) -> Result<&'static Encoding> {
    Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
        let hint =
            "use a WHATWG label, such as windows-1252, windows-1251, shift_jis, gbk or utf-16le";
        Error::usage(format!("there is no encoding `{label}`"), hint)
    })
}

/// With nobody there to approve, one trusted note must not hold up the repair of the memory.
fn submit(writer: &mut Writer, repair: &Repair, reason: &str) -> Result<Vec<Outcome>> {
    let changes = if writer.caller.may(Right::Approve) {
        vec![repair.change()]
    } else {
        Vec::from(repair.parts(&writer.vault, &writer.store, writer.clock)?)
    };
    let mut outcomes = Vec::new();
    for change in changes.iter().filter(|change| !change.edits.is_empty()) {
        if !outcomes.is_empty() {
            writer.refresh()?;
        }
        outcomes.push(writer.submit_with_implicit_approval(change, Some(reason))?);
    }
    Ok(outcomes)
}

/// The repairs of each rule, in the order in which they were made.
fn by_rule(corrections: &[Correction]) -> Vec<Vec<&Correction>> {
    let mut groups: Vec<Vec<&Correction>> = Vec::new();
    for one in corrections {
        match groups.iter_mut().find(|group| group[0].rule == one.rule) {
            Some(group) => group.push(one),
            None => groups.push(vec![one]),
        }
    }
    groups
}

fn summary(corrections: &[Correction]) -> String {
    let rules: Vec<&str> = by_rule(corrections)
        .iter()
        .map(|group| group[0].rule)
        .collect();
    format!("Fix what `check` found: {}.", rules.join(", "))
}

fn show_corrections(corrections: &[Correction], screen: &mut Screen) {
    for group in by_rule(corrections) {
        screen.put(Style::Good, format!("fix[{}]", group[0].rule));
        screen.line(format!(": {}", counted(group.len(), "repair")));
        for one in group.iter().take(LISTED) {
            screen
                .plain("  ")
                .put(Style::Strong, &one.path)
                .line(format!(": {}", one.message));
        }
        if group.len() > LISTED {
            screen
                .put(Style::Faint, format!("  and {} more", group.len() - LISTED))
                .end();
        }
        screen.end();
    }
}
