//! `approve` with no id, and `sweep --ask`, on a terminal that util-linux's `script` provides.
#![cfg(target_os = "linux")]

use std::io::{Read, Write};
use std::process::{Child, Stdio};

use super::history::{PLAN, agent, garden, propose};
use crate::sandbox::{BINARY, Sandbox};

/// A person at a running `memvet approve`.
struct Review(Child);

impl Review {
    fn start(vault: &Sandbox, editor: &str) -> Review {
        Review::of(vault, "approve", editor)
    }

    fn of(vault: &Sandbox, command: &str, editor: &str) -> Review {
        // `timeout` ends a review that waits for an answer which the test never gives.
        let mut script = vault.program("timeout");
        script.args([
            "60",
            "script",
            "-qec",
            &format!("\"$MEMVET\" {command}"),
            "/dev/null",
        ]);
        script
            .env("MEMVET", BINARY)
            .env("EDITOR", editor)
            .env("TMPDIR", vault.path(".."));
        Review(
            script
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .spawn()
                .unwrap(),
        )
    }

    /// What is shown up to and including `end`.
    #[track_caller]
    fn until(&mut self, end: &str) -> String {
        let (mut shown, mut byte) = (Vec::new(), [0]);
        while !shown.ends_with(end.as_bytes()) {
            let read = self.0.stdout.as_mut().unwrap().read(&mut byte).unwrap();
            assert_eq!(read, 1, "no `{end}` in {}", String::from_utf8_lossy(&shown));
            shown.extend(byte);
        }
        String::from_utf8(shown).unwrap()
    }

    #[track_caller]
    fn asked(&mut self) -> String {
        self.until("]uit: ")
    }

    fn answer(&mut self, line: &str) -> &mut Review {
        writeln!(self.0.stdin.as_mut().unwrap(), "{line}").unwrap();
        self
    }

    #[track_caller]
    fn ends_with(&mut self, tally: &str) -> String {
        let shown = self.until(tally);
        assert!(self.0.wait().unwrap().success());
        shown
    }
}

#[test]
fn a_person_sees_the_changed_words_and_decides_each_proposal() {
    let vault = garden();
    propose(&vault, "early May", "late April");
    let create = |path| {
        agent(
            &vault,
            &["propose", "create", path, "Text.", "--reason", "New."],
        )
        .data()
    };
    let [rejected, _, _] = ["A.md", "B.md", "C.md"].map(create);
    let mut review = Review::start(&vault, "false");
    let shown = review.asked();
    for part in [
        "fern",
        "The frost ended sooner.",
        "\x1b[7;31mearly May\x1b[0m",
        "\x1b[7;32mlate April\x1b[0m",
    ] {
        assert!(shown.contains(part), "{shown}");
    }
    assert!(review.answer("").asked().contains("leave it waiting"));
    assert!(review.answer("y").asked().contains("2 of 4"));
    review.answer("n").until("no reason): ");
    review.answer("Not needed.").asked();
    review.answer("s").asked();
    review
        .answer("q")
        .ends_with("1 approved, 1 rejected, 2 proposals left");
    assert_eq!(
        vault.read("Plan.md"),
        PLAN.replace("early May", "late April")
    );
    let why = agent(&vault, &["why", rejected["approvalId"].as_str().unwrap()]).data();
    assert_eq!(why["reason"], "Not needed.");
}

#[test]
fn an_edit_is_shown_and_then_applied() {
    let vault = garden();
    propose(&vault, "early May", "late April");
    let mut review = Review::start(&vault, "sed -i s/April/March/");
    review.asked();
    assert!(review.answer("e").asked().contains("late March"));
    assert_eq!(vault.read("Plan.md"), PLAN);
    review
        .answer("y")
        .ends_with("1 approved, 0 rejected, 0 proposals left");
    assert_eq!(
        vault.read("Plan.md"),
        PLAN.replace("early May", "late March")
    );
    assert_eq!(vault.git(&["status", "--porcelain"]), "");
}

#[test]
fn an_edit_that_is_not_applied_is_kept() {
    let vault = garden();
    propose(&vault, "early May", "late April");
    let mut review = Review::start(&vault, "sed -i s/April/March/");
    review.asked();
    review.answer("e").asked();
    review.answer("q").until("it is kept in ");
    let draft = review.until("Plan.md");
    review.ends_with("1 proposal left");
    assert!(vault.read(&draft).contains("late March"));
    assert_eq!(vault.read("Plan.md"), PLAN);
}

#[test]
fn others_write_while_a_person_thinks_and_only_what_was_shown_is_applied() {
    let vault = garden();
    propose(&vault, "early May", "late April");
    let mut review = Review::start(&vault, "false");
    review.asked();
    assert_eq!(
        agent(&vault, &["add", "The pump is solar."]).data()["status"],
        "applied"
    );
    let mine = format!("{PLAN}Weed weekly.\n");
    vault.write("Plan.md", &mine);
    let again = review.answer("y").asked();
    assert!(
        again.contains("nothing was applied") && again.contains("]ebase"),
        "{again}"
    );
    assert!(
        review
            .answer("e")
            .asked()
            .contains("cannot edit with `false`")
    );
    assert_eq!(vault.read("Plan.md"), mine);
    review.answer("r").ends_with("1 approved");
    assert_eq!(
        vault.read("Plan.md"),
        mine.replace("early May", "late April")
    );
}

/// Three sessions take turns to propose ten changes each, half of them to one note.
fn thirty_proposals() -> Sandbox {
    let beds: String = (0..30).map(|bed| format!("Bed {bed} is bare.\n")).collect();
    let vault = Sandbox::initialised(&[("MEMORY.md", super::MEMORY), ("Beds.md", &beds)]);
    for bed in 0..30 {
        let (old, new, note) = (
            format!("Bed {bed} is bare"),
            format!("Bed {bed} is sown"),
            format!("Seed {bed}.md"),
        );
        let change: &[&str] = match bed % 2 {
            0 => &["replace", "Beds.md", "--old", &old, "--new", &new],
            _ => &["create", &note, "Beans."],
        };
        let more = ["--reason", "Spring.", "--session", ["a", "b", "c"][bed % 3]];
        agent(&vault, &[&["propose"], change, &more].concat()).data();
    }
    vault
}

#[test]
fn thirty_proposals_from_three_sessions_take_seven_keys() {
    let vault = thirty_proposals();
    let mut review = Review::start(&vault, "false");
    let listed = review.asked();
    assert!(
        listed.contains("session a: 10 proposals")
            && listed.contains("Seed 27.md")
            && !listed.contains("Seed 1.md")
    );
    review.answer("d").until("no reason): ");
    review.answer("").asked();
    assert!(review.answer("t").asked().contains("Seed 29.md"));
    review
        .answer("y")
        .ends_with("20 approved, 10 rejected, 0 proposals left");
    assert_eq!(vault.read("Beds.md").matches("sown").count(), 10);
}

#[test]
fn all_of_a_session_is_only_what_was_listed() {
    let vault = thirty_proposals();
    let mut review = Review::of(&vault, "approve --session b", "false");
    review.asked();
    vault.write("Seed 7.md", "Mine.\n");
    let again = review.answer("a").asked();
    assert!(
        again.contains("1 proposal could not be applied as listed"),
        "{again}"
    );
    review
        .answer("s")
        .ends_with("9 approved, 0 rejected, 1 proposal left");
    assert_eq!(vault.read("Seed 7.md"), "Mine.\n");
}

#[test]
fn an_interview_records_each_answer_word_for_word_and_settles_nothing() {
    let vault = garden();
    for note in ["A.md", "B.md", "C.md"] {
        agent(
            &vault,
            &["propose", "create", note, "Text.", "--reason", "New."],
        )
        .data();
    }
    let mut interview = Review::of(&vault, "sweep --ask", "false");
    interview.until("q ends) ");
    interview.answer("").until("q ends) ");
    assert!(
        interview
            .answer(&super::key())
            .until("q ends) ")
            .contains("commits no secret")
    );
    interview
        .answer("# Yes,  *but* later: ask Zoë")
        .until("q ends) ");
    interview.answer("q").ends_with("recorded 1 answer");
    let note = vault.read("Agent/Interviews/2026-12-01.md");
    assert!(
        note.contains("create B.md") && note.ends_with("\n> # Yes,  *but* later: ask Zoë\n"),
        "{note}"
    );
    assert_eq!(agent(&vault, &["status"]).data()["pending"], 3);
}
