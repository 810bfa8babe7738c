//! Builds and runs a git command: literal paths, no prompts, and none of our own streams.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::path::Path;
use std::process::{Command, Output, Stdio};

use super::Oid;
use super::running::{self, Running};
use crate::error::{Code, Error, Result};

/// The first git with `rev-parse --path-format`.
pub const OLDEST: &str = "2.31";

/// What git exports to a hook to say which repository it is in. Left in place, these would point
/// a command that is meant for another repository at that one.
const LOCATION: &str = "GIT_DIR GIT_WORK_TREE GIT_IMPLICIT_WORK_TREE GIT_COMMON_DIR \
    GIT_INDEX_FILE GIT_PREFIX GIT_OBJECT_DIRECTORY GIT_ALTERNATE_OBJECT_DIRECTORIES \
    GIT_QUARANTINE_PATH GIT_GRAFT_FILE GIT_SHALLOW_FILE GIT_NAMESPACE";

pub struct Git {
    command: Command,
    /// The subcommand, for errors.
    verb: &'static str,
}

/// Git, for whichever repository the environment names.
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

/// Git, for the repository that `folder` is in.
pub fn inside(folder: &Path) -> Command {
    let mut command = base();
    forget_location(&mut command);
    command.arg("-C").arg(folder);
    command
}

pub fn forget_location(command: &mut Command) {
    for name in LOCATION.split(' ') {
        command.env_remove(name);
    }
}

impl Git {
    /// `line` is the subcommand and its fixed flags, separated by spaces.
    pub fn new(mut command: Command, line: &'static str) -> Git {
        command.stdout(Stdio::piped());
        let verb = line.split(' ').next().unwrap_or(line);
        Git { command, verb }.args(line.split(' '))
    }

    pub fn args(mut self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Git {
        self.command.args(arguments);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Git {
        self.command.env(name, value);
        self
    }

    /// Makes `lock` git's standard output, so that if we are killed, it is held until git ends.
    pub fn holding(mut self, lock: &File) -> Git {
        if let Ok(lock) = lock.try_clone() {
            self.command.stdout(lock);
        }
        self
    }

    pub fn spawn(mut self) -> Result<Running> {
        let deadline = running::deadline()?;
        let command = self.command.stdin(Stdio::piped()).stderr(Stdio::piped());
        match command.spawn() {
            Ok(child) => Ok(Running::new(child, self.verb, deadline)),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Err(Error::new(
                Code::GitMissing,
                "this command needs the `git` program, and there is none on PATH",
                format!("install git {OLDEST} or later; `memvet check` works without it"),
            )),
            Err(cause) => Err(Error::io("start git", cause)),
        }
    }

    /// Runs it to its end, whatever its exit code.
    pub fn attempt(self, input: &[u8]) -> Result<Output> {
        self.spawn()?.finish(input)
    }

    /// Its output, if it succeeds.
    pub fn run_with(self, input: &[u8]) -> Result<Vec<u8>> {
        let (verb, output) = (self.verb, self.attempt(input)?);
        if !output.status.success() {
            return Err(failure(verb, &text(&output.stderr)));
        }
        Ok(output.stdout)
    }

    pub fn run(self) -> Result<Vec<u8>> {
        self.run_with(&[])
    }

    /// The object name that it prints.
    pub fn oid(self, input: &[u8]) -> Result<Oid> {
        let (verb, printed) = (self.verb, self.run_with(input)?);
        Oid::parse(&text(&printed)).ok_or_else(|| failure(verb, "no object name was printed"))
    }

    /// Its output as trimmed text, or `None` if it answers "no" with exit code 1.
    pub fn ask(self) -> Result<Option<String>> {
        let (verb, output) = (self.verb, self.attempt(&[])?);
        match output.status.code() {
            Some(0) => Ok(Some(text(&output.stdout).trim().to_owned())),
            Some(1) => Ok(None),
            _ => Err(failure(verb, &text(&output.stderr))),
        }
    }
}

pub fn failure(verb: &str, said: &str) -> Error {
    Error::new(
        Code::GitError,
        format!("git {verb} failed: {}", said.trim()),
        format!("fix what git reports, then try again; memvet needs git {OLDEST} or later"),
    )
}

pub fn text(output: &[u8]) -> Cow<'_, str> {
    String::from_utf8_lossy(output)
}

/// The fields of `-z` output.
pub fn fields(output: &[u8]) -> impl Iterator<Item = Cow<'_, str>> {
    let fields = output.split(|byte| *byte == 0);
    fields.filter(|field| !field.is_empty()).map(text)
}

/// `path` in the C-style quotes that git reads on its standard input.
pub fn c_quoted(path: &str) -> String {
    let escaped = path.replace('\\', r"\\").replace('"', "\\\"");
    format!("\"{}\"", escaped.replace('\n', r"\n"))
}

/// The version of the git on `PATH`, if there is one and it is new enough.
pub fn version() -> Result<String> {
    let printed = Git::new(base(), "version").ask()?.unwrap_or_default();
    let version = printed.trim_start_matches("git version ");
    let numbers = |text: &str| Vec::<u32>::from_iter(text.split('.').map_while(|n| n.parse().ok()));
    if numbers(version) < numbers(OLDEST) {
        let message = format!("git {version} is too old");
        let hint = format!("install git {OLDEST} or later");
        return Err(Error::new(Code::GitError, message, hint));
    }
    Ok(version.to_owned())
}
