//! The commits that the guard refuses.

use super::repo::{ARCHIVE, FACTS, NEW_FACT, daily, memory, secret, undated};
use crate::sandbox::Sandbox;

#[test]
fn deleting_four_daily_notes_but_not_three() {
    let repo = Sandbox::dated("");
    repo.succeeds("rm 01_Daily/*[1-4].md && git add --all");
    repo.refuses("mass-deletion");
    repo.succeeds("git checkout HEAD 01_Daily/2026-03-04.md");
    repo.refuses("lines-lost");
    repo.succeeds("memvet guard --max-deleted-lines 15");
    repo.fails(
        "memvet guard --max-deleted-lines 15 --max-deletions 2",
        "mass-deletion",
    );
}

#[test]
fn emptying_deleting_or_renaming_away_the_main_file() {
    for loss in [
        ": > MEMORY.md",
        "rm MEMORY.md",
        "mv MEMORY.md old.md",
        #[cfg(unix)]
        "ln -sf old.md MEMORY.md",
    ] {
        let repo = Sandbox::dated("");
        repo.succeeds(loss);
        repo.refuses("memory-deleted");
    }
}

#[test]
fn trimming_without_archiving() {
    let repo = Sandbox::dated("");
    repo.write("MEMORY.md", memory(&FACTS[1..]));
    repo.refuses("history-rewrite");
    repo.write(ARCHIVE, "# Archive\n\n- 2026-04-01: Tidied up.\n");
    repo.refuses("history-rewrite");
}

#[test]
fn archiving_an_entry_without_its_date() {
    let repo = Sandbox::dated("");
    repo.write("MEMORY.md", memory(&FACTS[1..]));
    repo.write(ARCHIVE, undated(&FACTS[..1]));
    repo.refuses("history-rewrite");
}

#[test]
fn dropping_an_entry_whose_words_are_part_of_an_older_archived_one() {
    let repo = Sandbox::guarded(&[
        (
            "MEMORY.md",
            &memory(&[FACTS[0], "- 2026-03-02: Use Rust\n"]),
        ),
        (ARCHIVE, "- 2025-01-01: Use Rust only for prototypes.\n"),
    ]);
    repo.write("MEMORY.md", memory(&FACTS[..1]));
    repo.refuses("history-rewrite");
}

#[test]
fn rewording_or_redating_a_dated_entry() {
    for (old, new) in [
        ("ninety", "sixty"),
        ("days.", "days, or less."),
        ("03-10", "03-20"),
    ] {
        let repo = Sandbox::dated("");
        repo.edit("MEMORY.md", old, new);
        repo.refuses("history-rewrite");
    }
}

#[test]
fn hiding_or_qualifying_a_dated_entry_without_touching_its_line() {
    let fact = FACTS[4];
    for new in [
        format!("<!--\n{fact}-->\n"),
        format!("\n```\n{fact}```\n"),
        format!("{fact}  Unless it is urgent.\n"),
    ] {
        let repo = Sandbox::dated("");
        repo.edit("MEMORY.md", fact, &new);
        repo.refuses("history-rewrite");
    }
}

#[test]
fn swapping_the_children_of_two_dated_entries() {
    let (yes, no) = ("  - Agreed.\n", "  - Turned down.\n");
    let repo = Sandbox::guarded(&[("MEMORY.md", &memory(&[FACTS[0], yes, FACTS[1], no]))]);
    repo.write("MEMORY.md", memory(&[FACTS[0], no, FACTS[1], yes]));
    repo.refuses("history-rewrite");
}

#[test]
fn replacing_a_daily_note_by_longer_text() {
    let repo = Sandbox::dated("");
    repo.write(&daily(1), undated(&FACTS));
    repo.refuses("lines-lost");
}

#[test]
fn loosening_the_settings_in_the_same_commit() {
    let loose = "profile: notes\nignore: ['**']\nguard: {max_deletions: 99}\n";
    let repo = Sandbox::dated("");
    repo.write(".ledger/memvet.yaml", loose);
    repo.write(
        ".ledger/permissions.yaml",
        "version: 1\nzones:\n  excluded: ['**']\n",
    );
    repo.succeeds("rm -r 01_Daily");
    repo.extend("MEMORY.md", "- Dogs ride on deck.\n");
    assert!(repo.refuses("mass-deletion").contains("refused[undated]"));
}

#[test]
fn invalid_settings_give_way_to_the_defaults() {
    let repo = Sandbox::dated("");
    repo.write(".ledger/memvet.yaml", "gaurd: {}\n");
    repo.commit("Misspell");
    repo.edit("MEMORY.md", FACTS[0], "");
    assert!(
        repo.refuses("history-rewrite")
            .contains("the default settings apply")
    );
}

#[test]
fn losing_a_protected_note() {
    let repo = Sandbox::guarded(&[
        (".ledger/memvet.yaml", "guard: {protect: ['Plans/**']}\n"),
        ("MEMORY.md", &memory(&FACTS[..2])),
        ("Plans/Fleet.md", &undated(&FACTS[2..])),
    ]);
    repo.write("Plans/Fleet.md", "Nothing planned.\n");
    repo.refuses("lines-lost");
}

#[test]
fn adding_a_finding_that_blocks() {
    let repo = Sandbox::dated("");
    for (rule, text) in [
        ("undated", "- Dogs ride on deck.\n".to_owned()),
        ("bad-date", "- 2026-02-30: Dogs ride on deck.\n".to_owned()),
        ("duplicate", FACTS[3].replace("03-04", "04-04")),
        (
            "secret",
            format!("- 2026-04-01: The token is {}\n", secret()),
        ),
        (
            "merge-marker",
            format!("<<<<<<< a\n{NEW_FACT}=======\n>>>>>>> b\n"),
        ),
    ] {
        repo.write("MEMORY.md", memory(&FACTS) + &text);
        assert!(!repo.refuses(rule).contains(&secret()));
    }
}

#[test]
fn trading_an_old_finding_for_a_new_one() {
    let repo = Sandbox::guarded(&[("MEMORY.md", &(memory(&FACTS) + FACTS[0]))]);
    repo.write("MEMORY.md", memory(&FACTS) + FACTS[1]);
    repo.refuses("duplicate");
}

#[test]
fn dropping_the_fuller_of_two_near_duplicates() {
    let short = "- 2026-03-01: Do not run the linker.\n";
    let full = "- 2026-03-02: Do not run the linker. Ingrid starts that step by hand.\n";
    let repo = Sandbox::guarded(&[("MEMORY.md", &memory(&[short, full]))]);
    repo.write("MEMORY.md", memory(&[short]));
    repo.refuses("history-rewrite");
    repo.write("MEMORY.md", memory(&[full]));
    repo.allows();
}

/// The guard reads the memories that are unchanged from the work tree.
#[test]
fn a_new_entry_is_compared_with_many_memories_as_they_are_staged() {
    let note = |number: usize, text: &str| {
        let block = format!("id: m{number}\n  status: working\n  created: 2026-03-01\n  source: a");
        format!("---\nledger:\n  {block}\n---\n{text}\n")
    };
    for folder in ["", "notes/"] {
        let repo = Sandbox::dated(folder);
        let file = |number: usize| format!("{folder}Agent/Memory/m{number}.md");
        let fact = |number: usize| format!("Locker {number} was repainted");
        (0..60).for_each(|number| repo.write(&file(number), note(number, &fact(number))));
        repo.allows();
        let main = format!("{folder}MEMORY.md");
        let stage = |text: &str| {
            repo.write(&main, memory(&FACTS) + &format!("- 2026-04-01: {text}\n"));
            format!("git add {main} && git commit -m Add")
        };
        repo.succeeds(&format!("git update-index --assume-unchanged {}", file(2)));
        for number in [1, 2] {
            repo.write(&file(number), note(number, "Bicycles travel free"));
        }
        repo.succeeds(&format!("rm {}", file(3)));
        for number in 0..4 {
            repo.fails(&stage(&fact(number)), "duplicate");
        }
        repo.write(
            &file(60),
            note(60, "The ferries carry heavy lorries across the strait"),
        );
        repo.succeeds(&format!("git add {0} && git commit -m Note {0}", file(60)));
        repo.fails(
            &stage("The FERRY carried a heavy lorry across the strait"),
            "near-duplicate",
        );
        repo.succeeds(&stage("Bicycles travel free"));
    }
}
