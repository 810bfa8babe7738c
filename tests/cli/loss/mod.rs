//! No line is lost: one account of the past, whatever git, a sandbox or a crash does.
#![cfg(unix)]

mod account;
mod branches;
mod crashes;
mod git_setups;
mod identity;
mod model;
mod private_store;
mod sandboxes;
mod verify;

use std::ops::Range;

use crate::sandbox::Sandbox;

/// A sentence that shares no word with any other.
pub fn fact(number: usize) -> String {
    let mut random = fastrand::Rng::with_seed(number as u64);
    let word = |_| String::from_iter((0..7).map(|_| random.lowercase()));
    format!(
        "The {} n{number}n.",
        Vec::from_iter((0..4).map(word)).join(" ")
    )
}

pub fn entries(numbers: Range<usize>) -> String {
    numbers
        .map(|it| format!("- 2026-03-06: {}\n", fact(it)))
        .collect()
}

/// A main file in which every entry is guarded.
pub fn dated(numbers: Range<usize>) -> String {
    format!("# Memory\n\n{}", entries(numbers))
}

/// One that may lose a few lines, once the settings say [`PLAIN`].
pub fn plain(numbers: Range<usize>) -> String {
    dated(numbers).replace("2026-03-06: ", "")
}

pub const PLAIN: (&str, &str) = (".ledger/memvet.yaml", "profile: plain\n");

/// As [`PLAIN`], and it may not lose five lines that are 30% of it.
pub const PROTECTED: (&str, &str) = (PLAIN.0, "profile: plain\nguard: {protect: [MEMORY.md]}\n");

/// Where the vault's history is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setup {
    Folder,
    Repository,
    Initialised,
    External,
    ExternalInRepository,
}

impl Setup {
    pub const ALL: [Setup; 5] = [
        Setup::Folder,
        Setup::Repository,
        Setup::Initialised,
        Setup::External,
        Setup::ExternalInRepository,
    ];

    pub fn has_repository(self) -> bool {
        !matches!(self, Setup::Folder | Setup::External)
    }

    pub fn is_external(self) -> bool {
        matches!(self, Setup::External | Setup::ExternalInRepository)
    }

    pub fn vault(self, files: &[(&str, &str)]) -> Sandbox {
        let vault = match self {
            Setup::Initialised => return Sandbox::initialised(files),
            _ if self.has_repository() => Sandbox::committed(files),
            _ => Sandbox::with(files),
        };
        if self.is_external() {
            vault.by_person(&["init", "--external-history"]).applied();
        }
        vault
    }
}

impl Sandbox {
    /// Says whether it passed.
    #[track_caller]
    pub fn snapshot(&self) -> bool {
        self.by_person(&["snapshot"]).data()["passed"] == true
    }

    /// The findings of `guard --worktree`.
    #[track_caller]
    pub fn lost(&self) -> Vec<String> {
        self.by_person(&["guard", "--worktree"]).findings()
    }

    #[track_caller]
    pub fn assert_nothing_lost(&self) {
        assert_eq!(self.lost(), [""; 0]);
    }

    #[track_caller]
    pub fn adds(&self, number: usize) -> String {
        self.by_agent(&["add", &fact(number)]).applied()
    }

    /// The main file holds each of these facts, once.
    #[track_caller]
    pub fn assert_holds(&self, numbers: impl IntoIterator<Item = usize>) {
        let memory = self.read("MEMORY.md");
        for number in numbers {
            assert_eq!(
                memory.matches(&fact(number)).count(),
                1,
                "{number} in {memory}"
            );
        }
    }

    #[track_caller]
    pub fn drops(&self, numbers: Range<usize>) {
        let memory = self.read("MEMORY.md");
        let stays = |line: &&str| !numbers.clone().any(|it| line.contains(&fact(it)));
        self.write(
            "MEMORY.md",
            String::from_iter(memory.split_inclusive('\n').filter(stays)),
        );
    }

    /// A loss is reported until `restore` brings these facts back.
    #[track_caller]
    pub fn assert_restores(&self, numbers: impl IntoIterator<Item = usize>) {
        assert_ne!(self.lost(), [""; 0]);
        assert_eq!(self.by_agent(&["restore"]).data()["status"], "applied");
        self.assert_holds(numbers);
        self.assert_nothing_lost();
    }

    /// `guard --range` passes all that came after the first commit.
    #[track_caller]
    pub fn assert_commits_pass(&self) {
        let first = self.git(&["rev-list", "--max-parents=0", "HEAD"]);
        let range = format!("{}..HEAD", first.trim());
        let ran = self.by_person(&["guard", "--range", &range, "--trust-approvals"]);
        assert_eq!(ran.findings(), [""; 0]);
    }
}
