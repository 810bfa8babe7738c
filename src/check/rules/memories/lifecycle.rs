//! `broken-lineage`, `stale` and `stale-source`: what time and other memories have done to a memory.

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use crate::check::Finding;
use crate::check::finding::redacted_excerpt;
use crate::check::rule::{Family, Rule, RuleFn, VaultContext, rule};
use crate::clock::Clock;
use crate::error::Result;
use crate::vault::memories::note::{MemoryNote, MemoryStatus};
use crate::vault::memories::{MISSING, Memories};
use crate::vault::settings::config_json::Config;
use crate::vault::{Vault, path};

rule!(
    BROKEN_LINEAGE,
    "broken-lineage",
    Hygiene,
    "A memory's successor or source does not exist, or supersession forms a cycle",
    "bring the missing memory back (`memvet restore`), or correct the name in the frontmatter"
);
rule!(
    STALE,
    "stale",
    Advice,
    "A memory is past its time to live, or its validity",
    "if it still holds, run `memvet reconfirm ID`; if not, retire or forget it"
);
rule!(
    STALE_SOURCE,
    "stale-source",
    Advice,
    "A memory that this one was distilled from, or code that it cites, has changed or gone",
    "read it against its sources; then `memvet reconfirm ID`, or revise or retire it"
);

pub const FAMILY: Family = Family {
    rules: &[BROKEN_LINEAGE, STALE, STALE_SOURCE],
    judge: RuleFn::Files(judge),
};

/// The moment at which memories are judged.
#[derive(Clone, Copy)]
pub struct Ageing {
    pub now: Timestamp,
    /// The day on which a memory must be valid.
    pub day: Date,
    /// How long scratch lives, unless it says otherwise.
    pub scratch_days: i64,
}

impl Ageing {
    pub fn of(vault: &Vault, clock: &Clock) -> Result<Ageing> {
        Ok(Ageing {
            now: clock.now(),
            day: clock.today(),
            scratch_days: Config::read(&*vault.source)?.ttl_days,
        })
    }
}

fn judge(vault_context: &VaultContext, findings: &mut Vec<Finding>) {
    let memories = &vault_context.memories;
    for (index, memory) in memories.all.iter().enumerate() {
        if memory.status != MemoryStatus::Forgotten {
            let mut found = broken(vault_context.vault, memories, index);
            found.extend(doubts(memories, index, vault_context.ageing));
            found.retain(|finding| !memory.note.ignores_anywhere(finding.rule));
            findings.extend(found);
        }
    }
}

/// Why a memory that has not been superseded may no longer hold.
pub fn doubts(memories: &Memories, index: usize, ageing: Ageing) -> Vec<Finding> {
    let memory = &memories.all[index];
    if !memories.is_current(index) {
        return Vec::new();
    }
    let source = |(source, fate): (usize, &str)| {
        let message = format!("its source {} was {fate}", memories.all[source].name());
        about(&STALE_SOURCE, memory, message, STALE_SOURCE.hint).marked(&memories.state(source))
    };
    let sources = memories.outdated_sources(index).into_iter().map(source);
    too_old(memory, ageing).into_iter().chain(sources).collect()
}

/// Its [`doubts`] in words, and a source that is gone altogether, which `check` calls `broken-lineage`.
pub fn why_stale(memories: &Memories, index: usize, ageing: Ageing) -> Vec<String> {
    let doubts = doubts(memories, index, ageing).into_iter();
    let said = doubts.map(|doubt| doubt.message);
    said.chain(lost_source(memories, index)).collect()
}

fn lost_source(memories: &Memories, index: usize) -> Option<String> {
    let memory = &memories.all[index];
    let was_missing = |name: &String| memory.seen.contains(&(name.clone(), MISSING.to_owned()));
    let mut sources = memory.sources.iter();
    let lost = sources.find(|name| memories.index(name).is_none() && !was_missing(name))?;
    (memory.is_own() && memories.is_current(index))
        .then(|| format!("its source {} does not exist", redacted_excerpt(lost)))
}

fn too_old(memory: &MemoryNote, ageing: Ageing) -> Option<Finding> {
    if let Some(until) = memory.valid_until.filter(|until| *until <= ageing.day) {
        // `reconfirm` would not help: it leaves the period as it is.
        let hint = "if it still holds, remember it anew with `--supersedes ID`; if not, retire or forget it";
        let message = format!("it was valid only until {until}");
        return Some(about(&STALE, memory, message, hint));
    }
    let expiry = memory.expiry(ageing.scratch_days)?;
    let day = TimeZone::UTC.to_datetime(expiry).date();
    let message = format!("its time to live ended on {day}");
    (expiry <= ageing.now).then(|| about(&STALE, memory, message, STALE.hint))
}

pub fn about(rule: &Rule, memory: &MemoryNote, message: String, hint: &str) -> Finding {
    let finding = Finding::new(rule, &memory.path, memory.line(), message).about(memory.content());
    finding.with_hint(match &memory.id {
        Some(id) if memory.is_own() => hint.replace("ID", id),
        _ => format!("review it in {}, which wrote it", memory.format.system),
    })
}

fn broken(vault: &Vault, memories: &Memories, index: usize) -> Vec<Finding> {
    let memory = &memories.all[index];
    let finding =
        |problem: String| Finding::new(&BROKEN_LINEAGE, &memory.path, 1, &problem).marked(&problem);
    let mut problems = missing(vault, memories, memory);
    problems.extend(cycle(memories, index));
    problems.into_iter().map(finding).collect()
}

fn missing(vault: &Vault, memories: &Memories, memory: &MemoryNote) -> Vec<String> {
    let named = [
        ("predecessor", &memory.supersedes),
        ("successor", &memory.superseded_by),
    ];
    let named = named
        .into_iter()
        .filter_map(|(part, name)| Some((part, name.as_ref()?)));
    // Daftari's other sources are citations, which need not be in the vault.
    let sources = memory
        .sources
        .iter()
        .filter(|name| memory.is_own() || name.starts_with("vault:"));
    let exists = |name: &str| {
        memories.index(name).is_some() || (!memory.is_own() && names_a_file(vault, name))
    };
    named
        .chain(sources.map(|name| ("source", name)))
        .filter(|(_, name)| !exists(name))
        .map(|(part, name)| format!("its {part} `{}` does not exist", redacted_excerpt(name)))
        .collect()
}

/// An excluded file counts whether it exists or not, so that no finding tells which.
pub(super) fn names_a_file(vault: &Vault, name: &str) -> bool {
    let file = path::follow("", name.strip_prefix("vault:").unwrap_or(name));
    let is_there = |file: &String| vault.zones.excludes_for_all(file) || vault.source.is_file(file);
    [format!("{file}.md"), file].iter().any(is_there)
}

/// A cycle is reported once, at its first member.
fn cycle(memories: &Memories, index: usize) -> Option<String> {
    let line = memories.line_of_succession(index);
    let line: Vec<usize> = line.take_while(|other| *other >= index).collect();
    (line.last() == Some(&index)).then(|| {
        let members = [&index].into_iter().chain(line.iter().take(10));
        let names: Vec<&str> = members.map(|at| memories.all[*at].name()).collect();
        format!("supersession forms a cycle: {}", names.join(" → "))
    })
}
