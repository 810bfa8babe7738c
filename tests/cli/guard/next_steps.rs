//! A refusal shows what was lost, and its commands work when they are pasted.

use super::repo::{ARCHIVE, FACTS, NEW_FACT, daily, memory};
use crate::sandbox::Sandbox;

const PUT_BACK: &str = "To put back";
const TO_ARCHIVE: &str = "the archive instead";

/// The command below the line that holds `purpose`.
#[track_caller]
fn way<'a>(said: &'a str, purpose: &str) -> &'a str {
    let mut lines = said.lines().skip_while(|line| !line.contains(purpose));
    lines
        .nth(1)
        .unwrap_or_else(|| panic!("no {purpose:?} in {said}"))
}

#[test]
fn a_refusal_shows_the_lost_lines_and_the_ways_on() {
    let repo = Sandbox::dated("");
    repo.edit("MEMORY.md", FACTS[4], "");
    assert_eq!(
        repo.fails("git add --all && memvet guard", "history-rewrite"),
        "\
refused[history-rewrite]
  MEMORY.md:7: a dated entry was removed, and is not in the archive
     7 | - 2026-03-05: Never rebase the release branch.
  help: keep the entry word for word, here or in MEMORY-Archive.md, and write what changed as a new entry

To put back what was lost, and keep what was added:
  memvet restore --from HEAD && git add -- MEMORY.md
To move it to the archive instead:
  memvet restore --from HEAD --archive && git add -- MEMORY-Archive.md
If the loss is meant, a person can run:
  memvet accept --reason WHY

refused by memvet guard: 1 finding
"
    );
}

#[test]
fn the_commands_work_from_where_the_commit_was_typed() {
    for (folder, typed_in) in [
        ("", "."),
        ("", "src"),
        ("Jo's [notes]/", "."),
        ("notes/", "notes/01_Daily"),
    ] {
        for (purpose, home) in [(PUT_BACK, "MEMORY.md"), (TO_ARCHIVE, ARCHIVE)] {
            let repo = Sandbox::dated(folder);
            repo.write(
                &format!("{folder}MEMORY.md"),
                memory(&FACTS[2..]) + NEW_FACT,
            );
            let commit = format!("cd {typed_in} && git add :/ && git commit -m Trim");
            let said = repo.fails(&commit, "history-rewrite");
            repo.succeeds(&format!(
                "cd {typed_in} && {} && git commit -m Add",
                way(&said, purpose)
            ));
            let committed = |file| repo.git(&["show", &format!("HEAD:{folder}{file}")]);
            assert!(committed(home).contains(FACTS[0]));
            assert!(committed("MEMORY.md").contains(NEW_FACT));
        }
    }
}

#[test]
fn the_archive_is_beside_the_main_file() {
    let old = crate::guard::repo::undated(&FACTS);
    let repo = Sandbox::guarded(&[("memory/MEMORY.md", &old)]);
    repo.write("memory/MEMORY.md", "- Dogs ride on deck.\n");
    repo.succeeds(way(&repo.refuses("lines-lost"), TO_ARCHIVE));
    repo.succeeds("git commit -m Archive");
    assert!(
        repo.git(&["show", "HEAD:memory/MEMORY-Archive.md"])
            .contains(&old)
    );
}

#[test]
fn every_file_that_comes_back_is_staged() {
    let repo = Sandbox::dated("");
    repo.succeeds("rm MEMORY.md 01_Daily/*[1-2].md");
    repo.succeeds(way(&repo.refuses("memory-deleted"), PUT_BACK));
    assert_eq!(repo.git(&["status", "--porcelain"]), "");
}

#[test]
fn many_files_are_named_by_their_folder() {
    let repo = Sandbox::dated("");
    for day in 6..30 {
        repo.write(&daily(day), format!("Sailed {day} times.\n"));
    }
    repo.allows();
    repo.succeeds("rm -r 01_Daily");
    let said = repo.refuses("mass-deletion");
    assert!(
        way(&said, PUT_BACK).ends_with("git add -- 01_Daily"),
        "{said}"
    );
    repo.succeeds(way(&said, PUT_BACK));
    assert_eq!(repo.git(&["status", "--porcelain"]), "");
}

#[test]
fn the_first_way_on_from_a_rewording_doubles_nothing() {
    let repo = Sandbox::dated("");
    repo.edit("MEMORY.md", "ninety days.", "ninety days in Oslo.");
    let said = repo.refuses("history-rewrite");
    repo.succeeds(way(&said, "To "));
    repo.succeeds("git commit -m Reword");
    assert!(repo.read(ARCHIVE).contains(FACTS[9]));
}

#[test]
fn the_commands_for_a_range_make_it_pass() {
    for purpose in [PUT_BACK, TO_ARCHIVE] {
        let repo = Sandbox::dated("notes/");
        repo.succeeds("git tag base");
        repo.edit("notes/MEMORY.md", FACTS[0], "");
        repo.commit("Trim");
        repo.extend("notes/MEMORY.md", NEW_FACT);
        repo.commit("Add");
        let said = repo.fails("memvet guard --range base..", "history-rewrite");
        repo.succeeds(way(&said, purpose));
        repo.succeeds(way(&said, "A later commit"));
        repo.succeeds(
            "memvet guard --range base.. && git grep -q ferry HEAD && git grep -q Bicycles HEAD",
        );
    }
}

#[test]
fn the_commands_for_the_files_on_disk_need_no_repository() {
    for purpose in [PUT_BACK, TO_ARCHIVE] {
        let vault = Sandbox::with(&[("my notes/MEMORY.md", &memory(&FACTS))]);
        vault.succeeds("memvet -C 'my notes' snapshot");
        vault.edit("my notes/MEMORY.md", FACTS[0], "");
        let guard = "memvet -C 'my notes' guard --worktree";
        vault.succeeds(way(&vault.fails(guard, "history-rewrite"), purpose));
        vault.succeeds(guard);
    }
}
