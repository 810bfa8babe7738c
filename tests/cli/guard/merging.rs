//! Two clones write to one memory, and git merges it by entry.

use crate::sandbox::{Ran, Sandbox};

const MEMORY: &str =
    "# Memory\n\n- 2026-03-06: The shed is green.\n- 2026-03-07: The gate sticks.\n";
const PULLS: [&str; 2] = ["--no-rebase", "--rebase"];

/// The vault, and a clone of it in `../other`.
fn two_clones() -> Sandbox {
    let vault = Sandbox::initialised(&[("MEMORY.md", MEMORY)]);
    vault.git(&["clone", "--quiet", ".", "../other"]);
    vault
        .run(&["-C", "../other", "setup", "--git-hook", "--json"])
        .data();
    vault
}

fn write(vault: &Sandbox, clone: &str, arguments: &[&str]) -> String {
    let reply = vault
        .run(&[&["--json", "-C", clone], arguments].concat())
        .data();
    reply["txnId"].as_str().unwrap().to_owned()
}

fn pull(vault: &Sandbox, how: &str) -> Ran {
    Ran::of(
        vault
            .program("git")
            .args(["-C", "../other", "pull", "--no-edit", how]),
    )
}

fn merged(texts: [&str; 3]) -> (i32, String) {
    let vault = Sandbox::with(&[("base", texts[0]), ("ours", texts[1]), ("theirs", texts[2])]);
    let ran = vault.run(&["merge-driver", "base", "ours", "theirs"]);
    (ran.code, vault.read("ours"))
}

#[test]
fn both_entries_arrive_and_an_archived_one_stays_away() {
    for how in PULLS {
        let vault = two_clones();
        write(
            &vault,
            ".",
            &[
                "add",
                "We oiled the hinges.",
                "--supersedes",
                "The gate sticks.",
            ],
        );
        let pump = write(&vault, "../other", &["add", "The pump is solar."]);
        assert_eq!(pull(&vault, how).code, 0);
        let memory = vault.read("../other/MEMORY.md");
        assert!(
            memory.contains("hinges") && memory.contains("solar") && !memory.contains("sticks"),
            "{memory}"
        );
        assert_eq!(vault.run(&["check", "../other"]).code, 0);
        write(&vault, "../other", &["undo", &pump]);
        assert_eq!(vault.read("../other/MEMORY.md"), vault.read("MEMORY.md"));
        let range = vault.run(&["-C", "../other", "guard", "--range", "origin/main..HEAD"]);
        assert_eq!(range.code, 0, "{range:?}");
    }
}

#[test]
fn two_clones_may_start_the_same_daily_note_and_archive() {
    for how in PULLS {
        let vault = two_clones();
        for (clone, old, new) in [
            (".", "The shed is green.", "Blue paint."),
            ("../other", "The gate sticks.", "Oiled hinges."),
        ] {
            write(&vault, clone, &["add", new, "--supersedes", old]);
            write(&vault, clone, &["append", "--daily", &format!("- {new}")]);
        }
        let pulled = pull(&vault, how);
        assert_eq!(pulled.code, 0, "{pulled:?}");
        let daily = vault.read("../other/01_Daily/2026-12-01.md");
        assert_eq!(daily.lines().count(), 4, "{daily}");
        let archive = vault.read("../other/MEMORY-Archive.md");
        assert!(archive.contains("green") && archive.contains("sticks"));
        assert_eq!(archive.matches("# ").count(), 1);
    }
}

#[test]
fn entries_stay_whole() {
    for (base, ours, theirs, both) in [
        (
            "- A\n",
            "- A\n- B\n  x\n",
            "- A\n- C\n  x\n",
            "- A\n- B\n  x\n- C\n  x\n",
        ),
        (
            "- A\n",
            "- A\n- B\n  x\n",
            "- A\n- B\n  y\n",
            "- A\n- B\n  x\n- B\n  y\n",
        ),
        (
            "- A\n",
            "- A\n  - x\n",
            "- A\n  - y\n",
            "- A\n  - x\n  - y\n",
        ),
        ("A", "A\n§\nB\nx", "A\n§\nB\ny", "A\n§\nB\nx\n§\nB\ny"),
        ("A\n§\nB\n", "B\n", "A\n§\nB\n§\nC\n", "B\n§\nC\n"),
        ("T\n", "T\n\nOne.\n", "T\n\nTwo.\n", "T\n\nOne.\n\nTwo.\n"),
        ("# T\n", "# T\n\n- A\n", "# T\n\n- B\n", "# T\n\n- A\n- B\n"),
        (
            "",
            "```\na\n```\n",
            "```\nb\n```\n",
            "```\na\n```\n```\nb\n```\n",
        ),
        (
            "\u{feff}- A\r\n",
            "\u{feff}- A\r\n- B\r\n",
            "\u{feff}- A\r\n- C\r\n",
            "\u{feff}- A\r\n- B\r\n- C\r\n",
        ),
    ] {
        assert_eq!(merged([base, ours, theirs]), (0, both.to_owned()));
    }
}

#[test]
fn a_fact_that_both_added_is_kept_once() {
    let ours = format!("{MEMORY}- 2026-04-01: Bees swarm in May.\n");
    let theirs = format!("{MEMORY}- 2026-04-02: Plums.\n- 2026-04-03: Bees swarm in May.\n");
    assert_eq!(
        merged([MEMORY, &ours, &theirs]),
        (0, format!("{ours}- 2026-04-02: Plums.\n"))
    );
}

#[test]
fn two_edits_of_one_entry_conflict_and_nothing_else_does() {
    let [ours, theirs] =
        ["red", "blue"].map(|colour| format!("{}- {colour}\n", MEMORY.replace("green", colour)));
    let conflict = "<<<<<<< ours\n- 2026-03-06: The shed is red.\n=======\n- 2026-03-06: The shed is blue.\n>>>>>>> theirs";
    let expected = MEMORY.replace("- 2026-03-06: The shed is green.", conflict) + "- red\n- blue\n";
    assert_eq!(merged([MEMORY, &ours, &theirs]), (1, expected));
    let removed = MEMORY.replace("- 2026-03-06: The shed is green.\n", "");
    assert_eq!(merged([MEMORY, &removed, &theirs]).0, 1);
    assert_eq!(merged([MEMORY, &removed, &removed]), (0, removed));
}

#[test]
fn a_memory_note_that_both_changed_conflicts() {
    let note = "---\nledger:\n  status: working\n---\n\nOne.\n\nThe shed is green.\n";
    let (code, text) = merged([
        note,
        &note.replace("working", "canonical"),
        &note.replace("green", "red"),
    ]);
    assert_eq!(code, 1);
    assert!(text.contains("<<<<<<< ours\nThe shed is green.\n=======\nThe shed is red.\n"));
}

#[test]
fn without_the_binary_git_shows_both_sides() {
    let vault = two_clones();
    write(&vault, ".", &["add", "We oiled the hinges."]);
    write(&vault, "../other", &["add", "The pump is solar."]);
    let config = vault.read("../other/.git/config");
    let gone = config.replace("memvet=", "memvet=/gone/");
    vault.write("../other/.git/config", gone);
    assert_eq!(pull(&vault, "--no-rebase").code, 1);
    let memory = vault.read("../other/MEMORY.md");
    assert!(
        ["hinges", "solar", "<<<<<<<"]
            .iter()
            .all(|part| memory.contains(part)),
        "{memory}"
    );
}

#[test]
fn it_is_registered_for_memory_alone_and_can_be_taken_out() {
    let vault = Sandbox::committed(&[("my [1] notes/MEMORY.md", MEMORY)]);
    vault.write(".git/info/attributes", "*.png binary");
    let config = vault.read(".git/config");
    vault
        .run(&["init", "my [1] notes", "--yes", "--json"])
        .data();
    for (file, driver) in [
        ("MEMORY.md", "memvet"),
        ("01_Daily/a.md", "memvet"),
        ("Plan.md", "unspecified"),
    ] {
        let said = vault.git(&["check-attr", "merge", &format!("my [1] notes/{file}")]);
        assert!(said.ends_with(&format!(": {driver}\n")), "{said}");
    }
    vault.run(&["setup", "--remove", "--yes", "--json"]).data();
    assert_eq!(vault.read(".git/info/attributes"), "*.png binary");
    assert_eq!(vault.read(".git/config"), config);
}
