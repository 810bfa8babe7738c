//! Builds and runs a git command: literal paths, no prompts, and none of our own streams.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Write};
use std::process::{Child, Command, Output, Stdio};
use std::thread;

use crate::error::{Code, Error, Result};

/// The first git with `rev-parse --path-format`.
pub const OLDEST: &str = "2.31";

/// What git exports to a hook to say which repository it is in. Left in place, these would turn a
/// command meant for another repository on that one.
const LOCATION: [&str; 12] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_COMMON_DIR",
    "GIT_INDEX_FILE",
    "GIT_PREFIX",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_QUARANTINE_PATH",
    "GIT_GRAFT_FILE",
    "GIT_SHALLOW_FILE",
    "GIT_NAMESPACE",
];

pub struct Git {
    command: Command,
    /// The subcommand, for errors.
    verb: &'static str,
    /// A lock that git shares, in place of its output.
    held: Option<File>,
}

/// Git with nothing said yet about which repository.
pub fn base() -> Command {
    let mut command = Command::new("git");
    command
        .env("GIT_LITERAL_PATHSPECS", "1")
        .env("GIT_OPTIONAL_LOCKS", "0")
        .env("GIT_TERMINAL_PROMPT", "0")
        // A replacement ref could show the guard another commit than the one that is pushed.
        .env("GIT_NO_REPLACE_OBJECTS", "1")
        .env("LC_ALL", "C");
    command
}

pub fn forget_location(command: &mut Command) {
    for name in LOCATION {
        command.env_remove(name);
    }
}

impl Git {
    pub fn new(mut command: Command, verb: &'static str) -> Git {
        command.arg(verb);
        Git {
            command,
            verb,
            held: None,
        }
    }

    pub fn args(mut self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Git {
        self.command.args(arguments);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Git {
        self.command.env(name, value);
        self
    }

    /// Gives git a share in `lock`, so that if we are killed, the next writer waits for git to end.
    pub fn holding(mut self, lock: &File) -> Git {
        self.held = lock.try_clone().ok();
        self
    }

    /// Starts it with all three streams piped.
    pub fn spawn(&mut self) -> Result<Child> {
        let stdout = self.held.take().map_or_else(Stdio::piped, Stdio::from);
        let command = self.command.stdin(Stdio::piped()).stdout(stdout);
        command
            .stderr(Stdio::piped())
            .spawn()
            .map_err(|cause| match cause.kind() {
                io::ErrorKind::NotFound => Error::new(
                    Code::GitMissing,
                    "this command needs the `git` program, and there is none on PATH",
                    format!("install git {OLDEST} or later; `memvet check` works without it"),
                ),
                _ => Error::io("start git", cause),
            })
    }

    /// Runs it to its end, whatever its exit code.
    pub fn attempt(&mut self, input: &[u8]) -> Result<Output> {
        /// Any pipe takes this much without being read.
        const FITS_IN_PIPE: usize = 4096;
        let mut child = self.spawn()?;
        let stdin = child.stdin.take();
        // If git stops reading, its exit code says why.
        let feed = move || drop(stdin.map(|mut stdin| stdin.write_all(input)));
        let output = thread::scope(|scope| {
            if input.len() <= FITS_IN_PIPE {
                feed()
            } else {
                drop(scope.spawn(feed))
            }
            child.wait_with_output()
        });
        output.map_err(|cause| Error::io(format!("run git {}", self.verb), cause))
    }

    /// Its output, if it succeeds.
    pub fn run_with(mut self, input: &[u8]) -> Result<Vec<u8>> {
        let output = self.attempt(input)?;
        if output.status.success() {
            Ok(output.stdout)
        } else {
            Err(failure(self.verb, &String::from_utf8_lossy(&output.stderr)))
        }
    }

    pub fn run(self) -> Result<Vec<u8>> {
        self.run_with(&[])
    }

    /// Its output as trimmed text, or `None` if it answers "no" with exit code 1.
    pub fn ask(mut self) -> Result<Option<String>> {
        let output = self.attempt(&[])?;
        match output.status.code() {
            Some(0) => Ok(Some(
                String::from_utf8_lossy(&output.stdout).trim().to_owned(),
            )),
            Some(1) => Ok(None),
            _ => Err(failure(self.verb, &String::from_utf8_lossy(&output.stderr))),
        }
    }
}

pub fn failure(verb: &str, said: &str) -> Error {
    Error::new(
        Code::GitError,
        format!("git {verb} failed: {}", said.trim()),
        format!("mend what git reports, then try again; memvet needs git {OLDEST} or later"),
    )
}

/// The fields of `-z` output.
pub fn fields(output: &[u8]) -> impl Iterator<Item = std::borrow::Cow<'_, str>> {
    let fields = output
        .split(|byte| *byte == 0)
        .filter(|field| !field.is_empty());
    fields.map(String::from_utf8_lossy)
}
