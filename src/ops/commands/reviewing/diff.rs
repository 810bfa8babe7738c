//! `diff`: what has changed in the memory, whoever changed it and however.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use super::log::byline;
use crate::clock;
use crate::guard::changes::{ChangeKind, PlacedLine};
use crate::ledger::account::Account;
use crate::ledger::account::timeline::Record;
use crate::ledger::account::timeline::changes::Dated;
use crate::ledger::change::replace::common_ends;
use crate::markdown::marks;
use crate::markdown::text::excerpt;
use crate::ops::commands::guarding::restore::RestoreInput;
use crate::ops::input::Place;
use crate::ops::prelude::*;
use crate::output::diff;
use crate::sort::StableSort;
use crate::vault::Vault;

const USUAL_SINCE: &str = "7d";
const USUAL_LIMIT: usize = 200;
/// The summary shows this many changes of each kind, and fewer of one step in one file.
const MOST_OF_A_KIND: usize = 8;
const MOST_OF_A_STEP: usize = 3;
const FILES_SHOWN: usize = 5;
/// In characters.
const LONGEST_LINE: usize = 200;

/// Say what changed in the memory: lines added, removed, reworded or moved, with reversals first
#[derive(Args, Default, JsonSchema)]
#[serde(default)]
pub struct Diff {
    /// Only this note, or those in this folder; by default the memory files
    path: Option<String>,
    /// A span such as 12h or 7d, a date, a commit, a transaction or a snapshot; by default 7d
    #[arg(long, value_name = "DATE|REV|7d")]
    since: Option<String>,
    /// Only changes of this kind
    #[arg(long)]
    kind: Option<ChangeKind>,
    /// Give every step's own changes, not what became of each line in the end
    #[arg(long)]
    steps: bool,
    /// Only the changes that this session's transactions made
    #[arg(from_global)]
    session: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize, JsonSchema)]
pub struct Changes {
    since: String,
    /// Reversals first; then by kind, and newest first.
    changes: Vec<Change>,
    /// How many there are of each kind, and of `reversal`, whatever the limit.
    counts: BTreeMap<&'static str, usize>,
    omitted: usize,
    /// The files with most changes first.
    #[serde(skip)]
    files: Vec<(String, usize)>,
    #[serde(skip)]
    is_summary: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Change {
    kind: ChangeKind,
    path: String,
    /// The heading above it.
    section: String,
    /// The line as it is, or as it last was.
    text: String,
    /// What it said before, if it was reworded, be it removed since or not.
    was: Option<String>,
    /// The file that a moved line was in.
    from: Option<String>,
    /// Whether a negation, an opposite or a value changed.
    reversal: bool,
    /// Whether the old words are in the archive.
    archived: bool,
    #[serde(flatten)]
    record: Record,
    /// The command that brings the old line back.
    restore: Option<String>,
    /// The same, as input for `call restore`.
    #[serde(rename = "restoreInput")]
    restore_input: Option<RestoreInput>,
}

impl Operation for Diff {
    const NAME: &str = "diff";
    const ACCESS: Access = Access::Read;
    const EXAMPLE: &str = "MEMORY.md --since 30d";
    type Output = Changes;

    fn run(&self, context: &Context) -> Result<Changes> {
        let account = Account::of_former(&context.root_or_its_place()?, &context.clock)?;
        let since =
            account.moment(context.revision(self.since.as_deref().unwrap_or(USUAL_SINCE))?)?;
        let vault = context.narrowed(account.memory()?);
        let place = Place::of(&vault, self.path.as_deref())?;
        let changes = if self.steps {
            Account::changes_by_step
        } else {
            Account::changes
        };
        let mut all = changes(&account, &vault, Some(&since), &|file| place.has(file))?;
        all.retain(|it| {
            self.kind.is_none_or(|kind| kind == it.change.kind())
                && (self.session.is_none() || self.session == it.record.session)
        });
        all.stable_sort_by_key(|it| (!it.change.reversal, it.change.kind(), Reverse(it.step)));
        let mut counts = BTreeMap::from(GROUPS.map(|group| (group, 0)));
        let mut files: BTreeMap<&str, usize> = BTreeMap::new();
        for one in &all {
            *counts.entry(group(one.change.kind(), false)).or_default() += 1;
            *counts.entry(GROUPS[0]).or_default() += usize::from(one.change.reversal);
            *files.entry(path_of(one)).or_default() += 1;
        }
        let mut files = Vec::from_iter(
            files
                .into_iter()
                .map(|(path, count)| (path.to_owned(), count)),
        );
        files.stable_sort_by_key(|(_, count)| Reverse(*count));
        let is_narrowed =
            self.paging.limit.is_some() || self.paging.offset > 0 || self.kind.is_some();
        let is_summary = !context.prints_json && !is_narrowed;
        let (shown, omitted) = if is_summary {
            summary(all)
        } else {
            self.paging.cut(all, USUAL_LIMIT)
        };
        let memvet = context.memvet();
        Ok(Changes {
            since: clock::iso(since.time),
            changes: shown
                .into_iter()
                .filter_map(|it| Change::of(it, &memvet, &vault))
                .collect(),
            counts,
            omitted,
            files,
            is_summary,
        })
    }

    fn text(&self, output: &Changes, screen: &mut Screen) {
        let since = super::log::minute(&output.since);
        if output.files.is_empty() {
            let is_narrowed = self.path.is_some() || self.kind.is_some() || self.session.is_some();
            screen.line(format!(
                "no {}change is on record since {since}",
                if is_narrowed { "such " } else { "" }
            ));
            screen.help("", "`--since` looks further back; an edit is on record once a commit or `memvet snapshot` has seen the file");
            return;
        }
        let reversals = output.counts[GROUPS[0]];
        let count = |name: &&str| match output.counts[name] {
            0 => None,
            count if *name == ChangeKind::Reworded.name() && reversals > 0 => Some(format!(
                "{count} {name} ({})",
                counted(reversals, GROUPS[0])
            )),
            count => Some(format!("{count} {name}")),
        };
        let counts = Vec::from_iter(GROUPS[1..].iter().filter_map(count));
        screen
            .put(Style::Strong, format!("since {since}: "))
            .line(counts.join(", "));
        let files = output
            .files
            .iter()
            .take(FILES_SHOWN)
            .map(|(path, count)| format!("{path} ({count})"));
        screen.put(
            Style::Faint,
            format!("in {}", Vec::from_iter(files).join(", ")),
        );
        if output.files.len() > FILES_SHOWN {
            screen.put(
                Style::Faint,
                format!(" and {} more", output.files.len() - FILES_SHOWN),
            );
        }
        screen.end();
        for run in output.changes.chunk_by(|a, b| a.heading() == b.heading()) {
            show(run, screen.end());
        }
        if output.is_summary && output.omitted > 0 {
            let hint = format!(
                "{} more; `--kind removed`, a PATH or `--limit N` lists them",
                output.omitted
            );
            screen.end().put(Style::Faint, hint).end();
        } else {
            screen.omitted(output.omitted, self.paging.end(USUAL_LIMIT));
        }
        if let Some(command) = output.changes.iter().find_map(|it| it.restore.as_ref()) {
            screen.help("", &format!("an old line comes back like this: {command}"));
        }
    }
}

const GROUPS: [&str; 5] = ["reversal", "removed", "reworded", "moved", "added"];

fn group(kind: ChangeKind, reversal: bool) -> &'static str {
    if reversal { GROUPS[0] } else { kind.name() }
}

fn path_of(one: &Dated) -> &str {
    one.change.line().map_or("", |it| &it.path)
}

/// A few of each kind, from as many steps as there are, and how many others there are.
fn summary(mut all: Vec<Dated>) -> (Vec<Dated>, usize) {
    let (total, mut of_kind, mut of_step) = (all.len(), HashMap::new(), HashMap::new());
    if total > MOST_OF_A_KIND * 2 {
        all.retain(|one| {
            let group = group(one.change.kind(), one.change.reversal);
            let of_step = of_step
                .entry((group, one.step, path_of(one).to_owned()))
                .or_insert(0);
            let of_kind = of_kind.entry(group).or_insert(0);
            let is_shown = *of_step < MOST_OF_A_STEP && *of_kind < MOST_OF_A_KIND;
            (*of_step, *of_kind) = (*of_step + 1, *of_kind + usize::from(is_shown));
            is_shown
        });
    }
    let omitted = total - all.len();
    (all, omitted)
}

impl Change {
    fn of(
        Dated {
            change,
            record,
            held_by,
            began_as,
            ..
        }: Dated,
        memvet: &str,
        vault: &Vault,
    ) -> Option<Change> {
        let (kind, old) = (change.kind(), change.old.as_ref());
        let is_gone = kind <= ChangeKind::Reworded;
        let lost = old
            .zip(held_by)
            .filter(|(old, _)| is_gone && Account::was_memory(vault, &old.path));
        let line = change.line()?;
        let unwrapped = |it: &PlacedLine| marks::unmarked(&it.text).replace('\n', " ");
        let stands = |part: &&str| {
            change.new.as_ref().is_some_and(|new| {
                kind == ChangeKind::Reworded && new.text.lines().any(|it| it == *part)
            })
        };
        let restore = |(old, from): (&PlacedLine, String)| {
            let line = old.text.lines().find(|it| !stands(it))?;
            Some(RestoreInput::new(&old.path, &from, line))
        };
        let restore_input = lost.and_then(restore);
        Some(Change {
            kind,
            path: line.path.clone(),
            section: line.section.clone(),
            text: unwrapped(line),
            was: old
                .filter(|_| kind == ChangeKind::Reworded)
                .or(began_as.as_ref())
                .map(unwrapped),
            from: old
                .filter(|_| kind == ChangeKind::Moved)
                .map(|it| it.path.clone()),
            reversal: change.reversal,
            archived: change.archived,
            record,
            restore: restore_input.as_ref().map(|it| it.command(memvet)),
            restore_input,
        })
    }

    /// Its kind, its place and its record, which a run of changes may share.
    fn heading(&self) -> (&'static str, String, String) {
        let mut place = self.path.clone();
        place.extend(
            (!self.section.is_empty()).then(|| format!(" › {}", excerpt(&self.section, 40))),
        );
        let from = self.from.as_ref().filter(|from| **from != self.path);
        place.extend(
            (self.archived && self.kind == ChangeKind::Removed).then_some(", to the archive"),
        );
        place.extend(from.map(|from| format!(", from {from}")));
        (group(self.kind, self.reversal), place, byline(&self.record))
    }
}

fn show(run: &[Change], screen: &mut Screen) {
    let (group, place, byline) = run[0].heading();
    let style = if run[0].reversal {
        Style::Bad
    } else {
        Style::Warning
    };
    screen
        .put(style, group)
        .put(Style::Strong, format!("  {place}"));
    screen.put(Style::Faint, format!("  {byline}")).end();
    for Change {
        kind, text, was, ..
    } in run
    {
        let lines = match (kind, was) {
            (ChangeKind::Reworded, Some(was)) => {
                let [was, text] = around_difference(was, text);
                format!("- {was}\n+ {text}")
            }
            (ChangeKind::Removed, _) => format!("- {}", shortened(text)),
            (ChangeKind::Moved, _) => format!("  {}", shortened(text)),
            _ => format!("+ {}", shortened(text)),
        };
        diff::show_lines(&lines, screen);
    }
}

fn shortened(line: &str) -> String {
    excerpt(line.strip_prefix("- ").unwrap_or(line), LONGEST_LINE)
}

/// Two long lines, from a few words before the first that differs.
fn around_difference(old: &str, new: &str) -> [String; 2] {
    let (same, _) = common_ends(old, new);
    let is_long = old.len().max(new.len()) > LONGEST_LINE && same > LONGEST_LINE / 2;
    let start = old[..old.floor_char_boundary(same.saturating_sub(LONGEST_LINE / 4))].rfind(' ');
    [old, new].map(|line| match start.filter(|_| is_long) {
        Some(start) => format!("… {}", shortened(&line[start..])),
        None => shortened(line),
    })
}
