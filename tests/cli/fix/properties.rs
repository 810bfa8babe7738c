//! `fix` on random untidy vaults: healthy afterwards, nothing lost, and nothing that undo cannot take back.

use fastrand::Rng;

use super::{commit_on, fix, undo};
use crate::sandbox::Sandbox;

const THINGS: [&str; 8] = [
    "pump", "shed", "gate", "hedge", "ladder", "kiln", "cellar", "barrow",
];
const SAYINGS: [&str; 5] = [
    "was mended by the neighbour",
    "needs oil before every winter",
    "is described in [[Pond]]",
    "belongs to [[Annie]] since spring",
    "stands behind the old pear tree",
];

/// An entry, and the words of it that must be found afterwards.
fn entry(random: &mut Rng, bullet: &str) -> (String, String) {
    let (thing, saying) = (
        random.choice(THINGS).unwrap(),
        random.choice(SAYINGS).unwrap(),
    );
    let detail = random.choice(["", "", "", "small ", "green "]).unwrap();
    let gap = random.choice([" ", " ", " ", "\n  "]).unwrap();
    let child = random.choice(["", "", "", "", "\n  - Ask first."]).unwrap();
    let date = if random.bool() {
        format!("2025-{:02}-{:02}: ", random.u8(1..=12), random.u8(1..=28))
    } else {
        String::new()
    };
    let fact = format!("The {detail}{thing}{gap}{saying}.{child}");
    let mended = fact
        .replace("[[Pond]]", "[[Pool]]")
        .replace("[[Annie]]", "[[Ann|Annie]]");
    (format!("{bullet} {date}{fact}\n"), date + &mended)
}

/// The vault, and what its memory says.
fn untidy(random: &mut Rng) -> (Sandbox, Vec<String>) {
    let settings = format!(
        "profile: dated\nbudget: {{lines: {}}}\n",
        random.choice([5, 12, 100]).unwrap()
    );
    let vault = Sandbox::committed(&[
        (".ledger/memvet.yaml", &settings),
        ("Pond.md", "# Pond\n\nDeep.\n"),
        ("Ann.md", "---\naliases: [Annie]\n---\nAnn.\n"),
    ]);
    let (bullet, end) = (
        random.choice(["-", "*", "1."]).unwrap(),
        random.choice(["\n", "\r\n"]).unwrap(),
    );
    let spacing = random.choice(["", "", "\n"]).unwrap();
    let mut text = format!("{}# Memory\n\n", random.choice(["", "\u{feff}"]).unwrap());
    let mut facts = Vec::new();
    for month in 1..=3 {
        if random.bool() {
            text += &format!("\n## Part {month}\n\n");
        }
        for _ in 0..random.usize(2..10) {
            let (source, fact) = entry(random, bullet);
            text +=
                &(source.replace("\n  ", &format!("\n {}", " ".repeat(bullet.len()))) + spacing);
            facts.push(fact);
        }
        let written = if random.bool() {
            text.trim_end()
        } else {
            &text
        };
        vault.write("MEMORY.md", written.replace('\n', end));
        commit_on(&vault, &format!("2026-0{month}-15"));
    }
    vault.git(&["mv", "Pond.md", "Pool.md"]);
    vault.commit("Rename");
    (vault, facts)
}

fn words(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn an_untidy_vault_becomes_healthy_and_loses_nothing() {
    for seed in 0..12 {
        let (vault, mut facts) = untidy(&mut Rng::with_seed(seed));
        if seed % 3 != 0 {
            vault.run(&["init", "--yes", "--json"]).data();
        }
        let (before, start) = (vault.read("MEMORY.md"), vault.git(&["rev-parse", "HEAD"]));
        assert_eq!(vault.run(&["check"]).code, 2, "seed {seed}");
        let fixed = fix(&vault);
        let check = vault.run(&["check"]);
        assert_eq!(check.code, 0, "seed {seed}: {}", check.stdout);
        vault.commit("What is not committed yet");
        let guard = vault.run(&["guard", "--range", &format!("{}..HEAD", start.trim())]);
        assert_eq!(guard.code, 0, "seed {seed}: {}", guard.stdout);

        let archive = std::fs::read_to_string(vault.path("MEMORY-Archive.md")).unwrap_or_default();
        let mut after = words(&format!("{} {archive}", vault.read("MEMORY.md")));
        assert!(!after.contains("or earlier"), "seed {seed}: {after}");
        facts.sort_by_key(|fact| (!fact.starts_with("2025"), std::cmp::Reverse(fact.len())));
        for fact in facts.iter().map(|fact| words(fact)) {
            assert!(after.contains(&fact), "seed {seed} lost `{fact}`: {after}");
            after = after.replacen(&fact, "", 1);
        }

        undo(&vault, &fixed);
        assert_eq!(vault.read("MEMORY.md"), before, "seed {seed}");
        assert!(!vault.path("MEMORY-Archive.md").exists(), "seed {seed}");
    }
}
