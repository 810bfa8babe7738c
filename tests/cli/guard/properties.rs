//! Seeded properties of the guard, over memories written in many styles.

use fastrand::Rng;

use super::repo::{ARCHIVE, FACTS};
use crate::sandbox::Sandbox;

/// Some of the facts, each a whole entry in a style of its own.
fn entries(rng: &mut Rng) -> Vec<String> {
    let mut facts = FACTS.to_vec();
    rng.shuffle(&mut facts);
    facts.truncate(rng.usize(2..=FACTS.len()));
    let styled = |fact: &str| {
        let (day, text) = (&fact[2..12], fact[14..].trim_end());
        match rng.u8(..6) {
            0 => format!("- **{day}**: {text}\n"),
            1 => format!("- {text} ({day})\n"),
            2 => format!("- [ ] {day}: {text}\n"),
            3 => format!("- {day}: {}\n", text.replacen(' ', "\n  ", 1)),
            4 => format!("- {day}: {text}\n  - Confirmed by phone.\n"),
            _ => fact.to_owned(),
        }
    };
    facts.into_iter().map(styled).collect()
}

/// The entries, with headings at random places.
fn page(entries: &[String], rng: &mut Rng) -> String {
    let mut blocks = entries.to_vec();
    for heading in ["\n## Fleet\n\n", "\n## Office\n\n"] {
        blocks.insert(rng.usize(..=blocks.len()), heading.to_owned());
    }
    let text = format!("# Memory\n\n{}", blocks.concat());
    text.replace('\n', if rng.bool() { "\n" } else { "\r\n" })
}

fn verdict(repo: &Sandbox) -> Vec<String> {
    repo.git(&["add", "--all"]);
    repo.run(&["guard", "--json"]).findings()
}

#[test]
fn no_reordering_or_archiving_is_refused() {
    for seed in 0..16 {
        let rng = &mut Rng::with_seed(seed);
        let mut entries = entries(rng);
        let profile = ["dated", "dated", "plain", "claude"][seed as usize % 4];
        let repo = Sandbox::committed(&[
            (".ledger/memvet.yaml", &format!("profile: {profile}\n")),
            ("MEMORY.md", &page(&entries, rng)),
        ]);
        for _ in 0..4 {
            rng.shuffle(&mut entries);
            let (archived, kept) = entries.split_at(rng.usize(..=entries.len()));
            repo.write("MEMORY.md", page(kept, rng));
            repo.write(ARCHIVE, archived.concat());
            assert_eq!(verdict(&repo), [""; 0], "seed {seed}");
        }
    }
}

#[test]
fn dropping_any_one_dated_entry_is_refused() {
    for seed in 0..8 {
        let rng = &mut Rng::with_seed(seed);
        let entries = entries(rng);
        let repo = Sandbox::committed(&[
            (".ledger/memvet.yaml", "profile: dated\n"),
            ("MEMORY.md", &page(&entries, rng)),
        ]);
        for dropped in 0..entries.len() {
            let mut rest = entries.clone();
            rest.remove(dropped);
            rng.shuffle(&mut rest);
            let (archived, kept) = rest.split_at(rng.usize(..=rest.len()));
            repo.write("MEMORY.md", page(kept, rng));
            repo.write(ARCHIVE, archived.concat());
            let found = verdict(&repo);
            let is_rewrite = matches!(&found[..], [one] if one.starts_with("history-rewrite"));
            assert!(is_rewrite, "seed {seed}, entry {dropped}: {found:?}");
        }
    }
}
