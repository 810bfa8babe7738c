//! The temporary folder that holds the generated vaults, and the cleared environment that
//! commands run in. It lies outside the project, whose repository and ignore rules would count.

use std::ffi::OsStr;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use tempfile::TempDir;

use crate::Result;
use crate::row::Job;

const ENVIRONMENT: &[(&str, &str)] = &[
    // Later than every generated date.
    ("MEMVET_NOW", "2026-12-01"),
    ("GIT_CONFIG_NOSYSTEM", "1"),
];

/// Housekeeping is off because git would do it in the background, during the timed runs.
const GIT_CONFIG: &str = "\
[user]
name = Benchmark
email = benchmark@example.com
[init]
defaultBranch = main
[gc]
auto = 0
[maintenance]
auto = false
";

pub struct Workspace {
    root: TempDir,
}

impl Workspace {
    pub fn new(keep: bool) -> Result<Self> {
        let root = tempfile::Builder::new()
            .prefix("memvet-bench-")
            .disable_cleanup(keep)
            .tempdir()?;
        if keep {
            eprintln!("keeping the vaults in {}", root.path().display());
        }
        let workspace = Self { root };
        workspace.make_home(&workspace.home())?;
        Ok(workspace)
    }

    pub fn make_home(&self, home: &Path) -> Result<()> {
        fs::create_dir(home)?;
        Ok(fs::write(home.join(".gitconfig"), GIT_CONFIG)?)
    }

    /// The folder called `name`, filled on first use. Rows that use one name share one folder,
    /// so a row that writes takes a name of its own.
    pub fn folder(&self, name: &str, fill: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
        let folder = self.root.path().join(name);
        if !folder.exists() {
            fs::create_dir(&folder)?;
            fill(&folder)?;
        }
        Ok(folder)
    }

    /// Like [`Self::folder`], with the files committed to a new git repository.
    pub fn repository(
        &self,
        name: &str,
        fill: impl FnOnce(&Path) -> Result<()>,
    ) -> Result<PathBuf> {
        self.folder(name, |folder| {
            fill(folder)?;
            self.run(&Job::new("git", &["init"], folder))?;
            self.run(&Job::new("git", &["add", "--all"], folder))?;
            self.run(&Job::new("git", &["commit", "-m", "Add notes"], folder))
        })
    }

    /// Runs a job to its end, and fails unless it exits as expected.
    pub fn run(&self, job: &Job) -> Result<()> {
        self.finish(job, self.command(&job.program))?;
        Ok(())
    }

    /// Runs a job on an input that is too large to keep.
    pub fn feed(
        &self,
        job: &Job,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        let mut command = self.command(&job.program);
        command.args(&job.arguments).current_dir(&job.folder);
        let mut child = command.stdin(Stdio::piped()).spawn()?;
        let written = child.stdin.take().map(|mut input| write(&mut input));
        if !child.wait()?.success() {
            return Err(format!("`{}` failed", job.label).into());
        }
        Ok(written.unwrap_or(Ok(()))?)
    }

    /// Runs a job to its end, whatever its exit code.
    pub fn exit_code(&self, job: &Job) -> Result<i32> {
        let mut command = self.command(&job.program);
        let output = command
            .args(&job.arguments)
            .current_dir(&job.folder)
            .output()?;
        Ok(output.status.code().ok_or("it was ended by a signal")?)
    }

    /// Runs a job as the last arguments of another program, and returns their standard error.
    pub fn run_under(&self, program: &str, options: &[&str], job: &Job) -> Result<String> {
        let mut command = self.command(program);
        command.args(options).arg(&job.program);
        self.finish(job, command)
    }

    fn finish(&self, job: &Job, mut command: Command) -> Result<String> {
        if let Some(file) = &job.stdin {
            command.stdin(fs::File::open(file)?);
        }
        command.envs(job.home.iter().map(|home| ("HOME", home)));
        let Output { status, stderr, .. } = command
            .args(&job.arguments)
            .current_dir(&job.folder)
            .output()
            .map_err(|error| format!("cannot start `{}`: {error}", job.label))?;
        let stderr = String::from_utf8_lossy(&stderr).into_owned();
        if status.code() == Some(job.exit_code) {
            return Ok(stderr);
        }
        let (label, expected) = (&job.label, job.exit_code);
        Err(format!(
            "`{label}` should exit with {expected}, but ended with {status}. \
             Pass --keep to run it yourself.\n{stderr}"
        )
        .into())
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .env_clear()
            .envs(std::env::var_os("PATH").map(|path| ("PATH", path)))
            .envs(ENVIRONMENT.iter().copied())
            .env("HOME", self.home())
            .stdin(Stdio::null())
            // Reading a pipe would take a core from whichever program writes more often.
            .stdout(Stdio::null());
        command
    }

    fn home(&self) -> PathBuf {
        self.root.path().join("home")
    }
}
