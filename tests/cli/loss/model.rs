//! Random runs of an agent, a person, a host and git on one vault, against a model of which lines
//! are known. `MEMVET_MODEL_SEEDS=0..10000` runs those seeds in place of the usual few.

use std::collections::BTreeSet;
use std::fs;
use std::ops::Range;
use std::sync::Mutex;

use fastrand::Rng;

use super::{PLAIN, Setup, dated, entries, fact, plain};
use crate::hook::turns::restore_as_told;
use crate::ledger::crash::{KILL, interrupted};
use crate::sandbox::{Ran, Sandbox};

const STEPS: usize = 10;
const FIRST_FACTS: usize = 6;

/// Facts, by their numbers.
type Facts = BTreeSet<usize>;
type Action = fn(&mut Model);

struct Model {
    vault: Sandbox,
    setup: Setup,
    is_dated: bool,
    random: Rng,
    next: usize,
    /// What must be in the memory, be allowed to go, or be reported lost.
    known: Facts,
    /// Those of them that are guarded singly in every profile.
    acknowledged: Facts,
    /// All that the memory has held, but for what a person let go. With none missing, nothing is lost.
    seen: Facts,
    /// What a person has let go.
    approved: Facts,
    /// What a killed writer left, which may yet be rolled back.
    doubtful: Facts,
    /// What the last `guard --worktree` reported; `None` if it passed.
    reported: Option<Facts>,
    has_snapshot: bool,
    /// What the running session answers for, and whether its last stop was blocked.
    session: Option<(Facts, bool)>,
    first_of_session: usize,
    /// An editor's copy of the main file.
    buffer: String,
    /// The transactions that added a fact, and the proposals to remove one.
    additions: Vec<(String, usize)>,
    removals: Vec<(String, usize)>,
}

fn facts_in(text: &str) -> Vec<usize> {
    let number = |word: &str| word.strip_prefix('n')?.strip_suffix("n.")?.parse().ok();
    text.split([' ', '\n', '"']).filter_map(number).collect()
}

impl Model {
    fn new(seed: u64) -> Model {
        let (setup, is_dated) = (Setup::ALL[seed as usize % 5], seed / 5 % 3 != 2);
        let memory = [plain, dated][usize::from(is_dated)](0..FIRST_FACTS);
        let settings = if is_dated {
            (PLAIN.0, "profile: dated\n")
        } else {
            PLAIN
        };
        let known = Facts::from_iter((0..FIRST_FACTS).filter(|_| setup != Setup::Folder));
        Model {
            vault: setup.vault(&[("MEMORY.md", &memory), settings]),
            setup,
            is_dated,
            random: Rng::with_seed(seed),
            next: FIRST_FACTS,
            known,
            acknowledged: Facts::new(),
            seen: Facts::from_iter(0..FIRST_FACTS),
            approved: Facts::new(),
            doubtful: Facts::new(),
            reported: None,
            has_snapshot: false,
            session: None,
            first_of_session: 0,
            buffer: memory,
            additions: Vec::new(),
            removals: Vec::new(),
        }
    }

    fn text(&self, file: &str) -> String {
        fs::read_to_string(self.vault.path(file)).unwrap_or_default()
    }

    fn present(&self) -> Facts {
        Facts::from_iter(facts_in(
            &(self.text("MEMORY.md") + &self.text("MEMORY-Archive.md")),
        ))
    }

    fn new_fact(&mut self) -> usize {
        self.next += 1;
        self.next - 1
    }

    fn line(&self, number: usize) -> String {
        let entry = entries(number..number + 1);
        if self.is_dated {
            entry
        } else {
            entry.replace("2026-03-06: ", "")
        }
    }

    fn learn(&mut self, facts: Facts) {
        let facts = &facts - &self.doubtful;
        if let Some((session, _)) = &mut self.session {
            session.extend(&facts);
        }
        self.seen.extend(&facts);
        self.known.extend(facts);
    }

    fn let_go(&mut self, facts: &Facts) {
        self.approved.extend(facts);
        let session = self.session.iter_mut().map(|(facts, _)| facts);
        for set in [&mut self.known, &mut self.seen, &mut self.acknowledged]
            .into_iter()
            .chain(session)
        {
            set.retain(|it| !facts.contains(it));
        }
    }

    fn step(&mut self) {
        const DRAWS: [(&str, usize, Action); 16] = [
            ("add", 6, Model::add),
            ("edit", 2, Model::edit_by_hand),
            ("open", 1, |it| it.buffer = it.text("MEMORY.md")),
            ("stale save", 3, |it| {
                it.vault.write("MEMORY.md", &it.buffer)
            }),
            ("wipe", 2, Model::wipe),
            ("snapshot", 3, Model::snapshot),
            ("session", 3, Model::start_or_end),
            ("stop", 4, Model::stop),
            ("restore", 3, Model::restore),
            ("kill", 2, Model::kill),
            ("commit", 2, Model::commit),
            ("pull", 2, Model::pull),
            ("reset", 1, Model::reset),
            ("undo", 2, Model::undo),
            ("review", 2, Model::propose_or_approve),
            ("accept", 1, Model::accept),
        ];
        let weighted = DRAWS.iter().flat_map(|draw| vec![draw; draw.1]);
        let (name, _, action) = self.random.choice(Vec::from_iter(weighted)).unwrap();
        self.run(name, *action);
    }

    fn run(&mut self, name: &str, action: Action) {
        let before = self.tip();
        let acknowledged = self.acknowledged.clone();
        action(self);
        println!("{name}: {:?}, known {:?}", self.present(), self.known);
        // With no snapshot, only the additions at the very end of the history count as this session's.
        if !self.has_snapshot && (self.tip() != before || name == "commit" || name == "pull") {
            self.acknowledged = &self.acknowledged - &acknowledged;
        }
        if !["commit", "pull", "reset"].contains(&name) {
            self.assert_new_commits_pass(before);
        }
        self.assert_each_line_is_accounted_for();
    }

    /// The git directory that memvet commits to, and its last commit.
    fn tip(&self) -> Option<(String, String)> {
        let git_dir = match self.setup {
            Setup::Initialised => self.vault.path(".git"),
            _ => self
                .vault
                .path("../home/.local/share/memvet/histories")
                .read_dir()
                .ok()?
                .next()?
                .ok()?
                .path(),
        };
        let tip = fs::read_to_string(git_dir.join("refs/heads/main")).ok()?;
        Some((git_dir.to_str()?.to_owned(), tip.trim().to_owned()))
    }

    fn assert_new_commits_pass(&self, before: Option<(String, String)>) {
        let Some(((_, old), (git_dir, new))) = before.zip(self.tip()).filter(|(a, b)| a != b)
        else {
            return;
        };
        // Where it holds no settings, a history is judged as whatever its main file looks like.
        if self.is_dated || self.setup == Setup::Initialised {
            let range = format!("{old}..{new}");
            let mut guard = self
                .vault
                .command(&["guard", "--trust-approvals", "--range", &range]);
            let ran = Ran::of(guard.env("GIT_DIR", git_dir));
            assert_eq!(ran.code, 0, "{ran:?}");
        }
    }

    fn assert_each_line_is_accounted_for(&mut self) {
        let (ran, present) = (
            self.vault.run(&["guard", "--worktree", "--json"]),
            self.present(),
        );
        assert!(ran.code <= 1, "{ran:?}");
        let reported = Facts::from_iter(facts_in(&ran.stdout));
        let missing = &self.known - &present;
        // With over half of them gone, the rules allow nothing.
        let is_gutted =
            missing.len() >= 5 && missing.len() * 2 > self.seen.len() + self.doubtful.len();
        let guarded = if self.is_dated || is_gutted {
            missing.clone()
        } else {
            &missing & &self.acknowledged
        };
        assert!(
            guarded.is_subset(&reported),
            "{guarded:?} went in silence: {ran:?}"
        );
        self.seen.extend(&present);
        if self.seen == present && !present.is_empty() {
            assert_eq!(ran.code, 0, "a false alarm: {ran:?}");
        }
        if ran.code == 0 && self.session.is_none() {
            self.known = &self.known - &missing;
        }
        self.reported = (ran.code == 1).then_some(reported);
    }

    /// The arguments of an `add`, which sometimes moves an older entry to the archive.
    fn addition(&mut self, number: usize) -> Vec<String> {
        let old = self
            .random
            .choice(facts_in(&self.text("MEMORY.md")))
            .filter(|it| !self.doubtful.contains(it));
        let supersedes = old
            .filter(|_| self.random.u8(..3) == 0)
            .map(|old| ["--supersedes".into(), fact(old)]);
        ["add".into(), fact(number)]
            .into_iter()
            .chain(supersedes.into_iter().flatten())
            .collect()
    }

    fn add(&mut self) {
        let number = self.new_fact();
        let arguments = self.addition(number);
        let ran = self
            .vault
            .by_agent(&Vec::from_iter(arguments.iter().map(String::as_str)));
        if ran.code != 0 {
            // Recovery may have taken the entry that was to be superseded.
            let excused = self.reported.is_some() || ran.error() == "TEXT_NOT_FOUND";
            return assert!(ran.code == 1 && excused, "{ran:?}");
        }
        let txn = ran.applied();
        self.additions
            .extend((arguments.len() == 2).then_some((txn, number)));
        self.learn([number].into());
        self.acknowledged.insert(number);
    }

    fn kill(&mut self) {
        let number = self.new_fact();
        let arguments = self.addition(number);
        let step = self.random.choice([
            ("before", "update-index"),
            ("before", "update-ref"),
            ("after", "update-ref"),
            ("after", "hash-object"),
        ]);
        let arguments = Vec::from_iter(arguments.iter().map(String::as_str));
        Ran::of(&mut interrupted(
            &self.vault,
            &arguments,
            step.unwrap(),
            KILL,
        ));
        self.doubtful.insert(number);
    }

    fn edit_by_hand(&mut self) {
        let number = self.new_fact();
        self.vault
            .write("MEMORY.md", self.text("MEMORY.md") + &self.line(number));
    }

    fn wipe(&mut self) {
        let memory = self.text("MEMORY.md");
        let lines = Vec::from_iter(memory.split_inclusive('\n'));
        match self.random.u8(..4) {
            0 => drop(fs::remove_file(self.vault.path("MEMORY.md"))),
            1 => self.vault.write("MEMORY.md", "# Memory\n"),
            _ => {
                let gone = self.random.usize(..=lines.len());
                let rest = lines
                    .iter()
                    .enumerate()
                    .filter(|(at, _)| !(gone..gone + 2).contains(at));
                self.vault
                    .write("MEMORY.md", String::from_iter(rest.map(|(_, line)| *line)));
            }
        }
    }

    /// Any snapshot passes exactly if the guard does.
    fn note_snapshot(&mut self) {
        if self.reported.is_none() && self.vault.path("MEMORY.md").exists() {
            self.has_snapshot = true;
            let is_the_sessions =
                |it: &usize| self.session.is_some() && *it >= self.first_of_session;
            self.acknowledged.retain(is_the_sessions);
            self.learn(self.present());
        }
    }

    fn snapshot(&mut self) {
        let taken = self.vault.run(&["snapshot", "--json"]).json();
        assert_eq!(
            taken["data"]["passed"] == false,
            self.reported.is_some(),
            "{taken}"
        );
        self.note_snapshot();
    }

    fn start_or_end(&mut self) {
        let host = self.vault.host("claude");
        if self.session.take().is_some() {
            host.end();
            // What the session was allowed to remove is forgotten.
            if self.reported.is_none() {
                self.known = &self.known & &self.present();
            }
            return self.note_snapshot();
        }
        let briefing = host.start();
        self.first_of_session = self.next;
        assert!(
            self.reported.is_none()
                || briefing
                    .as_ref()
                    .is_none_or(|it| !it.contains("Memory: healthy"))
        );
        self.note_snapshot();
        self.session = briefing.map(|_| (&self.present() - &self.doubtful, false));
    }

    fn stop(&mut self) {
        let Some((answers_for, was_blocked)) = self.session.clone() else {
            return self.start_or_end();
        };
        let (reason, present) = (self.vault.host("claude").stop(false), self.present());
        let gone = &answers_for - &present;
        if self.is_dated && !was_blocked && !gone.is_empty() {
            assert!(reason.is_some(), "{gone:?} went during the turn");
        }
        assert!(
            reason.is_none() || self.seen != present || present.is_empty(),
            "{reason:?}"
        );
        let unreported = if reason.is_none() {
            answers_for
        } else {
            &present - &self.doubtful
        };
        self.session = Some((unreported, reason.is_some()));
        match reason {
            None => self.note_snapshot(),
            Some(reason) if self.random.bool() => {
                restore_as_told(&self.vault, &reason);
                let told = &Facts::from_iter(facts_in(&reason)) - &self.doubtful;
                assert!(told.is_subset(&self.present()), "{reason}");
                self.acknowledged.retain(|_| self.has_snapshot);
            }
            Some(_) => {}
        }
    }

    fn restore(&mut self) {
        let ran = self.vault.by_agent(&["restore"]);
        let Some(reported) = self.reported.take() else {
            self.acknowledged.retain(|_| self.session.is_some());
            return assert!(ran.code == 0 || ran.error() == "NOT_FOUND", "{ran:?}");
        };
        assert_eq!(ran.code, 0, "{ran:?}");
        assert!(
            reported.is_subset(&self.present()),
            "{reported:?} are not all back: {ran:?}"
        );
        let all = facts_in(&self.text("MEMORY.md"));
        assert_eq!(
            all.len(),
            Facts::from_iter(all.clone()).len(),
            "a line stands twice: {all:?}"
        );
        assert_eq!(self.vault.run(&["guard", "--worktree"]).code, 0);
        self.note_snapshot();
    }

    /// Says whether git has committed the files as they are.
    fn try_commit(&mut self) -> bool {
        // Only a snapshot remembers what a commit past the hook has dropped.
        let is_remembered =
            self.known.is_subset(&self.present()) || (self.has_snapshot && self.is_dated);
        let is_possible = self.setup.has_repository() && is_remembered && !self.is_cut_short();
        if is_possible {
            self.vault.commit("By hand");
            let mut committed = self.present();
            // With no snapshot, nothing says that this commit is newer than a private approval.
            if !self.has_snapshot && self.setup != Setup::Initialised {
                committed = &committed - &self.approved;
            }
            self.learn(committed);
        }
        is_possible
    }

    fn is_cut_short(&self) -> bool {
        let private = self
            .tip()
            .is_some_and(|(git_dir, _)| fs::exists(git_dir + "/run/crash").unwrap());
        private || self.vault.path(".ledger/run/crash").exists()
    }

    fn commit(&mut self) {
        self.try_commit();
    }

    /// Another clone, which may be some commits behind, adds a line at the top.
    fn pull(&mut self) {
        if !self.text("MEMORY.md").starts_with("# Memory\n\n-") || !self.try_commit() {
            return;
        }
        let number = self.new_fact();
        if !self.vault.path("../other").exists() {
            self.vault.git(&["clone", "--quiet", ".", "../other"]);
        }
        let theirs = self.text("../other/MEMORY.md").replacen(
            "\n\n",
            &format!("\n\n{}", self.line(number)),
            1,
        );
        self.vault.write("../other/MEMORY.md", theirs);
        self.vault.git(&[
            "-C",
            "../other",
            "commit",
            "--quiet",
            "--all",
            "--message",
            "Learn",
        ]);
        let (how, verb) = self
            .random
            .choice([("--rebase", "rebase"), ("--no-rebase", "merge")])
            .unwrap();
        let before = self.present();
        if Ran::of(
            self.vault
                .program("git")
                .args(["pull", how, "../other", "main"]),
        )
        .code
            == 0
        {
            self.learn(&self.present() - &before);
        } else {
            self.vault.git(&[verb, "--abort"]);
        }
    }

    fn reset(&mut self) {
        let is_memvets = |subject: &str| subject.starts_with("memvet: add");
        if self.setup == Setup::Initialised
            && self.has_snapshot
            && !self.is_cut_short()
            && is_memvets(&self.vault.git(&["log", "-1", "--format=%s"]))
        {
            self.vault.git(&["reset", "--quiet", "--hard", "HEAD~"]);
        }
    }

    /// A person takes an addition back, or approves a removal. Either may find its line changed.
    fn remove(&mut self, command: &[&str], number: usize) {
        let ran = self.vault.by_person(command);
        assert!(ran.code <= 1, "{ran:?}");
        if ran.json()["data"]["status"] == "applied" {
            self.let_go(&[number].into());
        }
    }

    fn undo(&mut self) {
        if let Some((txn, number)) = self.additions.pop() {
            self.remove(&["undo", &txn], number);
        }
    }

    fn propose_or_approve(&mut self) {
        if let Some((id, number)) = self.removals.pop() {
            return self.remove(&["approve", "--rebase", &id], number);
        }
        let memory = self.text("MEMORY.md");
        let Some(line) = memory
            .split_inclusive('\n')
            .nth(3)
            .filter(|it| it.starts_with('-'))
        else {
            return;
        };
        let old = format!("--old={line}");
        let ran = self.vault.by_agent(&[
            "propose",
            "replace",
            "MEMORY.md",
            &old,
            "--new=",
            "--reason=Over.",
        ]);
        assert!(ran.code <= 1, "{ran:?}");
        let id = ran.json()["data"]["approvalId"].as_str().map(str::to_owned);
        self.removals.extend(id.map(|id| (id, facts_in(line)[0])));
    }

    fn accept(&mut self) {
        let ran = self.vault.by_person(&["accept", "--reason", "Meant."]);
        assert_eq!(ran.code, 0, "{ran:?}");
        if self.reported.is_some() {
            assert_eq!(self.vault.run(&["guard", "--worktree"]).code, 0);
        }
        if ran.json()["data"]["status"] == "applied" {
            self.let_go(&(&self.known - &self.present()));
            let session = self.session.iter().flat_map(|(facts, _)| facts.clone());
            self.let_go(&(&Facts::from_iter(session) - &self.present()));
        }
    }
}

fn seeds() -> Range<u64> {
    let given = std::env::var("MEMVET_MODEL_SEEDS").unwrap_or("0..30".into());
    let (first, end) = given.split_once("..").unwrap();
    first.parse().unwrap()..end.parse().unwrap()
}

#[test]
fn every_known_line_is_there_or_was_allowed_to_go_or_is_reported_and_restored() {
    let (seeds, failed) = (Mutex::new(seeds()), Mutex::new(Vec::new()));
    let work = || {
        while let Some(seed) = { seeds.lock().unwrap().next() } {
            let sequence = || {
                let mut model = Model::new(seed);
                (0..STEPS).for_each(|_| model.step());
                if model.reported.is_some() {
                    model.run("restore", Model::restore);
                }
            };
            if std::panic::catch_unwind(sequence).is_err() {
                failed.lock().unwrap().push(seed);
            }
        }
    };
    std::thread::scope(|scope| {
        scope.spawn(work);
        scope.spawn(work);
    });
    assert_eq!(failed.into_inner().unwrap(), [0; 0], "these seeds failed");
}
