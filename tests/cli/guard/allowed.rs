//! The commits that the guard lets through.

use super::repo::{ARCHIVE, FACTS, NEW_FACT, daily, memory, secret, undated};
use crate::sandbox::Sandbox;

#[test]
fn appending_inserting_wrapping_and_other_line_endings() {
    let repo = Sandbox::dated("");
    repo.extend("MEMORY.md", NEW_FACT);
    repo.allows();
    repo.edit(
        "MEMORY.md",
        FACTS[2],
        &format!("- 2026-04-02: Dogs ride on deck.\n{}", FACTS[2]),
    );
    repo.allows();
    repo.edit("MEMORY.md", "is scraped", "is\n  scraped");
    repo.allows();
    for file in ["MEMORY.md", &daily(1)] {
        repo.write(
            file,
            format!("\u{feff}{}", repo.read(file).replace('\n', "\r\n")),
        );
    }
    repo.allows();
}

#[test]
fn ticking_a_box() {
    let tasks = [
        "- [ ] 2026-03-01: Order life vests.\n",
        "- 2026-03-02: [ ] Paint the ramp.\n",
    ];
    let repo = Sandbox::guarded(&[("MEMORY.md", &memory(&tasks))]);
    repo.write("MEMORY.md", memory(&tasks).replace("[ ]", "[x]"));
    repo.allows();
}

#[test]
fn prose_after_an_entry_and_an_entry_before_that_prose() {
    let repo = Sandbox::dated("");
    repo.edit(
        "MEMORY.md",
        FACTS[2],
        &format!("{}About storage:\n", FACTS[2]),
    );
    repo.allows();
    repo.edit("MEMORY.md", FACTS[2], &format!("{}{NEW_FACT}", FACTS[2]));
    repo.allows();
}

#[test]
fn archiving_in_any_style_that_keeps_the_words_and_the_date() {
    let fact = FACTS[0][2..].trim_end();
    for archived in [
        format!("> - {fact}\n"),
        format!("- From March\n  - {fact}\n"),
        format!("- ~~{fact}~~\n"),
        format!("- 2026-04-01 archived: {fact}\n"),
    ] {
        let repo = Sandbox::dated("");
        repo.write("MEMORY.md", memory(&FACTS[1..]));
        repo.write(ARCHIVE, archived);
        repo.allows();
    }
}

#[test]
fn archiving_thousands_of_entries_each_with_a_remark() {
    let entries = |remark: &str| -> String {
        let entry = |n| format!("- 2026-03-01: Berth {n} holds vessel {}.{remark}\n", n * 7);
        (0..2500).map(entry).collect()
    };
    let repo = Sandbox::guarded(&[("MEMORY.md", &memory(&[&entries("")]))]);
    repo.write("MEMORY.md", memory(&[]));
    repo.write(ARCHIVE, entries(" (sold)"));
    repo.allows();
}

#[test]
fn moving_a_vault_down_across_and_up() {
    let repo = Sandbox::dated("");
    for step in ["mkdir a && mv MEMORY.md 01_Daily a", "mv a b", "mv b/* ."] {
        repo.succeeds(step);
        repo.allows();
    }
}

#[test]
fn moving_a_vault_hides_no_loss() {
    let repo = Sandbox::dated("a/");
    repo.succeeds("mv a b");
    repo.edit("b/MEMORY.md", FACTS[0], "");
    repo.refuses("history-rewrite");
}

#[test]
fn mending_what_check_reports() {
    let key = format!("- 2026-04-01: The token is {}\n", secret());
    let section = format!("\n## Fares\n\n{NEW_FACT}");
    let conflict =
        format!("<<<<<<< a\n{NEW_FACT}=======\n- 2026-04-01: Bicycles cost extra.\n>>>>>>> b\n");
    let fuller = "- 2026-04-01: Logs are kept for ninety days in Oslo.\n";
    for (rule, flawed, mended) in [
        ("undated", "- Bicycles travel free of charge.\n", NEW_FACT),
        ("bad-date", &NEW_FACT.replace("04-01", "04-31"), NEW_FACT),
        ("duplicate", &FACTS[0].replace("03-01", "04-01"), ""),
        ("near-duplicate", fuller, ""),
        (
            "dead-link",
            "- 2026-04-01: See [[Flet]].\n",
            "- 2026-04-01: See [[Fleet]].\n",
        ),
        (
            "dead-link",
            "- 2026-04-01: See [[Gone]].\n",
            "- 2026-04-01: See Gone.\n",
        ),
        (
            "dead-link",
            "- 2026-04-01: See [[Gone]].\n",
            "- 2026-04-01: See [[Gone]]. <!-- memvet: ignore dead-link -->\n",
        ),
        (
            "dead-anchor",
            "- 2026-04-01: See [[Fleet#Bots]].\n",
            "- 2026-04-01: See [[Fleet#Boats]].\n",
        ),
        ("secret", &key, "- 2026-04-01: The token is in the safe.\n"),
        ("merge-marker", &conflict, NEW_FACT),
        ("repeated-section", &section.repeat(2), &section),
    ] {
        let before = memory(&FACTS) + flawed;
        let repo = Sandbox::guarded(&[("MEMORY.md", &before), ("Fleet.md", "# Boats\n\nTwo.\n")]);
        let reports = || repo.findings().iter().any(|f| f.starts_with(rule));
        assert!(reports(), "{rule}: {:?}", repo.findings());
        repo.write("MEMORY.md", memory(&FACTS) + mended);
        assert!(!reports(), "{rule}");
        repo.allows();
    }
}

#[test]
fn mending_names_encodings_and_sync_copies() {
    let repo = Sandbox::dated("");
    repo.write(
        "MEMORY.md",
        [
            memory(&FACTS).as_bytes(),
            b"- 2026-04-01: The caf\xe9 opens late.\n",
        ]
        .concat(),
    );
    repo.write("01_Daily/ideas.md", undated(&FACTS));
    repo.succeeds(
        "for f in 01_Daily/2*.md; do cp $f ${f%.md}.sync-conflict-20260401-101500-ABCDEFG.md; done",
    );
    repo.commit("Make a mess");
    repo.write(
        "MEMORY.md",
        memory(&FACTS) + "- 2026-04-01: The café opens late.\n",
    );
    repo.succeeds("mv 01_Daily/ideas.md Ideas.md && rm 01_Daily/*conflict*");
    repo.allows();
}

#[test]
fn any_change_to_code_and_other_notes() {
    let repo = Sandbox::dated("");
    for number in 0..6 {
        repo.write(
            &format!("Projects/{number}.md"),
            undated(&FACTS) + &secret(),
        );
    }
    repo.allows();
    repo.succeeds("rm -r Projects src");
    repo.allows();
}

#[test]
fn old_findings_never_block() {
    let flaws = format!(
        "- Dogs ride on deck.\n{}- The token is {}\n",
        FACTS[0],
        secret()
    );
    let repo = Sandbox::guarded(&[("MEMORY.md", &(memory(&FACTS) + &flaws))]);
    for (old, new) in [
        (FACTS[1], &*format!("{NEW_FACT}{}", FACTS[1])),
        ("on deck.\n", "on deck.\n  - Guide dogs may go inside.\n"),
        ("Dogs ride", "**Dogs** ride"),
        ("on deck.", "on the deck."),
        ("The token is", "The old token is"),
    ] {
        repo.edit("MEMORY.md", old, new);
        repo.allows();
    }
}

#[test]
fn ordinary_edits_and_small_removals_in_other_profiles() {
    for (main, marker) in [
        ("memory/MEMORY.md", "README.md"),
        ("MEMORY.md", "SOUL.md"),
        (".claude/memory/MEMORY.md", "README.md"),
    ] {
        let repo = Sandbox::guarded(&[(main, &undated(&FACTS)), (marker, "Be brief.\n")]);
        repo.write(main, undated(&FACTS).replace(".\n", ", too.\n"));
        repo.allows();
        repo.write(main, undated(&FACTS[4..]) + "- Dogs ride on deck.\n");
        repo.allows();
    }
}

#[test]
fn rewriting_a_memory_banks_working_state() {
    let file = "memory-bank/activeContext.md";
    let repo = Sandbox::guarded(&[(file, &undated(&FACTS))]);
    repo.write(file, "Now fixing the ticket printer.\n");
    repo.allows();
}

#[test]
fn the_first_entries_of_a_blank_main_file_say_what_kind_it_is() {
    let repo = Sandbox::guarded(&[("MEMORY.md", "# Memory\n")]);
    repo.extend("MEMORY.md", "\n- Dogs ride on deck.\n");
    repo.refuses("undated");
    repo.write(
        "MEMORY.md",
        "# Memory\n\n- [Dogs](dogs.md): where they ride\n",
    );
    repo.write("dogs.md", "On deck.\n");
    repo.allows();
}
