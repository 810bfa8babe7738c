//! `broken-lineage`, `stale` and `stale-source`: what time and other memories have done to a memory.

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use crate::check::Finding;
use crate::check::finding::shown;
use crate::check::rule::{Family, Judge, Rule, Surroundings, rule};
use crate::error::Result;
use crate::vault::clock::Clock;
use crate::vault::config::Config;
use crate::vault::memories::Memories;
use crate::vault::memory_note::{MemoryNote, Status};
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
    "A memory was distilled from one that was since retired, forgotten or changed",
    "read it against its sources; then `memvet reconfirm ID`, or revise or retire it"
);

pub const FAMILY: Family = Family {
    rules: &[BROKEN_LINEAGE, STALE, STALE_SOURCE],
    judge: Judge::Files(judge),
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

fn judge(around: &Surroundings, findings: &mut Vec<Finding>) {
    let memories = &around.memories;
    for (index, memory) in memories
        .all
        .iter()
        .enumerate()
        .filter(|(_, memory)| memory.status != Status::Forgotten)
    {
        let found = broken(around.vault, memories, index)
            .into_iter()
            .chain(doubts(memories, index, around.ageing));
        findings.extend(found.filter(|finding| !memory.note.ignores_anywhere(finding.rule)));
    }
}

/// Why a memory that has not been superseded may no longer hold.
pub fn doubts(memories: &Memories, index: usize, ageing: Ageing) -> Vec<Finding> {
    let memory = &memories.all[index];
    if !memories.is_current(index) {
        return Vec::new();
    }
    let day = |time: Timestamp| time.to_zoned_datetime(TimeZone::UTC).date();
    let expired = memory
        .expiry(ageing.scratch_days)
        .filter(|expiry| *expiry <= ageing.now);
    let ended = memory
        .valid_until
        .filter(|until| *until <= ageing.day)
        .map(|until| format!("it was valid only until {until}"));
    let age = ended.or(expired.map(|expiry| format!("its time to live ended on {}", day(expiry))));
    let sources = memories.outdated_sources(index).into_iter();
    let sources = sources.map(|(source, what)| {
        about(
            &STALE_SOURCE,
            memory,
            format!("its source {} was {what}", source.name()),
        )
        .marked(&source.state())
    });
    age.map(|age| about(&STALE, memory, age))
        .into_iter()
        .chain(sources)
        .collect()
}

fn about(rule: &Rule, memory: &MemoryNote, message: String) -> Finding {
    let finding = Finding::new(rule, &memory.path, memory.line(), message).about(memory.content());
    match &memory.id {
        Some(id) if memory.is_own() => finding.with_hint(rule.hint.replace("ID", id)),
        _ => finding.with_hint(format!(
            "review it in {}, which wrote it",
            memory.format.system
        )),
    }
}

fn broken(vault: &Vault, memories: &Memories, index: usize) -> Vec<Finding> {
    let memory = &memories.all[index];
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
        let file = path::follow("", name.strip_prefix("vault:").unwrap_or(name));
        let is_note = || {
            vault.zones.excludes(&file)
                || vault.source.is_file(&file)
                || vault.source.is_file(&format!("{file}.md"))
        };
        memories.index(name).is_some() || (!memory.is_own() && is_note())
    };
    let missing = named
        .chain(sources.map(|name| ("source", name)))
        .filter(|(_, name)| !exists(name));
    let mut problems: Vec<String> = missing
        .map(|(part, name)| format!("its {part} `{}` does not exist", shown(name)))
        .collect();
    // A cycle is reported once, at its first member.
    let line: Vec<usize> = memories
        .line_of_succession(index)
        .take_while(|other| *other >= index)
        .collect();
    if line.last() == Some(&index) {
        let names: Vec<&str> = line
            .iter()
            .take(10)
            .map(|other| memories.all[*other].name())
            .collect();
        problems.push(format!(
            "supersession forms a cycle: {} → {}",
            memory.name(),
            names.join(" → ")
        ));
    }
    problems
        .into_iter()
        .map(|problem| Finding::new(&BROKEN_LINEAGE, &memory.path, 1, &problem).marked(&problem))
        .collect()
}
