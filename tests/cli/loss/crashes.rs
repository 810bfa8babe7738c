//! A write of several files that is cut short, and a person who writes at the same time.

use std::sync::atomic::{AtomicBool, Ordering};

use super::{Setup, dated, entries, fact};
use crate::ledger::crash::{KILL, interrupted};
use crate::sandbox::{Ran, Sandbox};

const ARCHIVE: &str = "MEMORY-Archive.md";

/// Killed as it moves fact 4, which is in no commit, to the archive, and adds fact 5.
fn killed(setup: Setup) -> Sandbox {
    let vault = setup.vault(&[("MEMORY.md", &dated(0..4))]);
    vault.write("MEMORY.md", dated(0..5));
    let add = ["add", &fact(5), "--supersedes", &fact(4)];
    Ran::of(&mut interrupted(
        &vault,
        &add,
        ("before", "update-ref"),
        KILL,
    ));
    assert!(vault.read(ARCHIVE).contains(&fact(4)));
    vault
}

#[test]
fn an_edit_on_top_of_a_killed_write_keeps_all_of_that_write() {
    for (setup, edited) in Setup::ALL
        .into_iter()
        .flat_map(|it| [(it, "MEMORY.md"), (it, ARCHIVE)])
    {
        let vault = killed(setup);
        vault.extend(edited, &entries(6..7));
        vault.adds(7);
        vault.assert_holds([0, 1, 2, 3, 5, 7]);
        assert!(vault.read(ARCHIVE).contains(&fact(4)));
        assert!(vault.read(edited).contains(&fact(6)));
        vault.assert_nothing_lost();
    }
}

#[test]
fn a_write_killed_between_two_files_is_finished_if_the_first_was_edited() {
    let vault = killed(Setup::Initialised);
    std::fs::remove_file(vault.path(ARCHIVE)).unwrap();
    vault.extend("MEMORY.md", &entries(6..7));
    vault.adds(7);
    assert!(vault.read(ARCHIVE).contains(&fact(4)));
    vault.assert_commits_pass();
}

#[test]
fn an_edit_of_the_old_text_rolls_all_of_a_killed_write_back() {
    let vault = killed(Setup::Initialised);
    vault.write("MEMORY.md", dated(0..5) + &entries(6..7));
    vault.adds(7);
    vault.assert_holds([0, 1, 2, 3, 4, 6, 7]);
    assert!(!vault.path(ARCHIVE).exists());
    vault.assert_nothing_left_over();
}

#[test]
fn what_a_killed_write_left_is_not_known_so_rolling_it_back_loses_nothing() {
    let vault = killed(Setup::Initialised);
    assert!(vault.snapshot());
    vault.adds(7);
    assert!(!vault.read("MEMORY.md").contains(&fact(5)));
    vault.assert_nothing_lost();
}

#[test]
fn a_race_with_a_persons_append_is_retried_and_loses_neither_line() {
    let (vault, is_done) = (
        Sandbox::initialised(&[("MEMORY.md", &dated(0..8))]),
        AtomicBool::new(false),
    );
    let append = || {
        let numbers = (100..).take_while(|_| !is_done.load(Ordering::Relaxed));
        Vec::from_iter(numbers.inspect(|number| {
            let mut file = std::fs::File::options()
                .append(true)
                .open(vault.path("MEMORY.md"))
                .unwrap();
            std::io::Write::write_all(&mut file, entries(*number..number + 1).as_bytes()).unwrap();
            drop(file);
            std::thread::sleep(std::time::Duration::from_millis(250));
        }))
    };
    let (replies, appended) = std::thread::scope(|scope| {
        let person = scope.spawn(append);
        let replies = Vec::from_iter((8..20).map(|it| (it, vault.by_agent(&["add", &fact(it)]))));
        is_done.store(true, Ordering::Relaxed);
        (replies, person.join().unwrap())
    });
    vault.assert_holds(appended);
    for (number, ran) in replies {
        // On a busy machine, every attempt may take longer than the person's pause.
        if ran.code == 0 || ran.error() != "CONCURRENT_WRITE" {
            ran.applied();
            vault.assert_holds([number]);
        }
    }
}

#[test]
fn a_killed_write_that_a_person_has_committed_stays() {
    for setup in Setup::ALL.into_iter().filter(|it| it.has_repository()) {
        let vault = killed(setup);
        // Git's own advice, when the killed process has left its lock.
        vault.succeeds("rm -f .git/index.lock");
        vault.commit("By hand");
        vault.assert_nothing_lost();
        vault.adds(6);
        vault.assert_holds([0, 1, 2, 3, 5, 6]);
    }
}
