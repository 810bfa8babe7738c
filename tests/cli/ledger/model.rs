//! Random runs of an agent and a person on one vault, against a model of which lines must be there.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::vault;
use crate::sandbox::Sandbox;

const NOTES: [&str; 2] = ["MEMORY.md", "Plan.md"];

/// Every line that is written holds a mark of its own, such as `#17;`.
struct Model {
    vault: Sandbox,
    random: Rng,
    /// The marks that the notes must hold, once each, and no others.
    marks: BTreeSet<String>,
    /// Proposals, and transactions that stand, each with the mark that it adds or takes away.
    pending: Vec<(String, String)>,
    standing: Vec<(String, String)>,
}

impl Model {
    fn step(&mut self, mark: String) {
        let words: Vec<String> = (0..4)
            .map(|_| (0..7).map(|_| self.random.lowercase()).collect())
            .collect();
        let fact = format!("{} {mark}", words.join(" "));
        match self.random.usize(..9) {
            0 | 1 => self.stands(self.vault.by_agent(&["add", &fact]).applied(), mark),
            2 => self.propose(&fact, mark),
            3 => self.approve(),
            4 | 5 => self.edit_by_hand(&fact, mark),
            6 => self.vault.commit("By hand"),
            _ => self.undo(),
        }
    }

    fn stands(&mut self, txn: String, mark: String) {
        if !self.marks.remove(&mark) {
            self.marks.insert(mark.clone());
        }
        self.standing.push((txn, mark));
    }

    fn propose(&mut self, fact: &str, mark: String) {
        let new = format!("liner first.\n{fact}");
        let replace = [
            "propose",
            "replace",
            "Plan.md",
            "--old",
            "liner first.",
            "--new",
            &new,
            "--reason",
            "Why.",
        ];
        let append = ["append", "Plan.md", fact];
        let command = if self.random.bool() {
            &replace[..]
        } else {
            &append
        };
        self.pending
            .push((self.vault.by_agent(command).queued(), mark));
    }

    fn approve(&mut self) {
        if let Some((id, mark)) = take_any(&mut self.pending, &mut self.random) {
            self.stands(
                self.vault
                    .by_person(&["approve", &id, "--rebase"])
                    .applied(),
                mark,
            );
        }
    }

    /// Undoing an undo redoes, so it stands like any other.
    fn undo(&mut self) {
        if let Some((txn, mark)) = take_any(&mut self.standing, &mut self.random) {
            self.stands(self.vault.by_person(&["undo", &txn]).applied(), mark);
        }
    }

    fn edit_by_hand(&mut self, fact: &str, mark: String) {
        let note = NOTES[self.random.usize(..2)];
        let text = self.vault.read(note);
        let mut lines: Vec<String> = text.lines().map(str::to_owned).collect();
        lines.insert(
            self.random.usize(2..=lines.len()),
            format!("- 2026-11-01: {fact}"),
        );
        self.vault.write(note, lines.join("\n") + "\n");
        self.marks.insert(mark);
    }

    fn marks_on_disk(&self) -> Vec<String> {
        let text = NOTES.map(|note| self.vault.read(note)).concat();
        let words = text.split_whitespace().filter(|word| word.ends_with(';'));
        let mut marks: Vec<String> = words.map(str::to_owned).collect();
        marks.sort();
        marks
    }
}

fn take_any<T>(all: &mut Vec<T>, random: &mut Rng) -> Option<T> {
    random.choice(0..all.len()).map(|at| all.swap_remove(at))
}

#[test]
fn no_run_of_writes_edits_and_undos_loses_or_doubles_a_line() {
    for seed in 0..2 {
        let mut model = Model {
            vault: vault(),
            random: Rng::with_seed(seed),
            marks: BTreeSet::new(),
            pending: Vec::new(),
            standing: Vec::new(),
        };
        for step in 0..40 {
            model.step(format!("#{step};"));
            assert_eq!(
                model.marks_on_disk(),
                Vec::from_iter(model.marks.clone()),
                "seed {seed}, step {step}"
            );
        }
        assert_eq!(model.vault.git(&["diff", "--cached"]), "");
    }
}
