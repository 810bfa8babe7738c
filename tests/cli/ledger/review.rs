//! `approve` with no id, on a terminal that util-linux's `script` provides.
#![cfg(target_os = "linux")]

use std::io::{Read, Write};
use std::process::{Child, Stdio};

use super::history::{PLAN, agent, garden, propose};
use crate::sandbox::{BINARY, Sandbox};

/// A person at a running `memvet approve`.
struct Review(Child);

impl Review {
    fn start(vault: &Sandbox, editor: &str) -> Review {
        // `timeout` ends a review that waits for an answer which the test never gives.
        let mut script = vault.program("timeout");
        script.args(["60", "script", "-qec", "\"$MEMVET\" approve", "/dev/null"]);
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
