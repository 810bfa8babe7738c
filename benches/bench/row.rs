//! What a row of the benchmark is: a command, the peer it is compared with, and the targets.

use std::path::{Path, PathBuf};

use crate::Result;
use crate::server::Server;
use crate::workspace::Workspace;

pub struct Row {
    pub subject: Job,
    pub peer: Job,
    /// The most that the subject's time may be, as a multiple of the peer's.
    pub max_ratio: Option<f64>,
    pub max_megabytes: Option<f64>,
}

/// An untimed step before each run. It is given the number of runs so far, so that a command
/// that writes can be handed something new each time.
pub type Prepare = Box<dyn Fn(&Workspace, usize) -> Result<()>>;

/// A command to run, and the exit code that shows it did its work.
pub struct Job {
    pub label: String,
    pub program: PathBuf,
    pub arguments: Vec<String>,
    pub folder: PathBuf,
    pub exit_code: i32,
    /// The file that it reads as its input.
    pub stdin: Option<PathBuf>,
    pub prepare: Option<Prepare>,
    /// Its home folder, if not the workspace's.
    pub home: Option<PathBuf>,
    pub footprint: Option<Footprint>,
    /// What is timed in place of the program.
    pub request: Option<Request>,
}

pub struct Request {
    pub server: Server,
    pub operation: &'static str,
    pub input: serde_json::Value,
}

/// A folder that is measured after a row's subject has run, and the most that it may take.
#[derive(Clone)]
pub struct Footprint {
    pub folder: PathBuf,
    pub max_megabytes: f64,
    pub max_files: usize,
}

impl Job {
    /// A program from the `PATH`, run in `folder`.
    pub fn new(program: &str, arguments: &[&str], folder: &Path) -> Self {
        Self {
            label: format!("{program} {}", arguments.join(" ")),
            program: program.into(),
            arguments: arguments.iter().map(ToString::to_string).collect(),
            folder: folder.into(),
            exit_code: 0,
            stdin: None,
            prepare: None,
            home: None,
            footprint: None,
            request: None,
        }
    }

    pub fn memvet(arguments: &[&str], folder: &Path) -> Self {
        Self {
            program: env!("CARGO_BIN_EXE_memvet").into(),
            ..Self::new("memvet", arguments, folder)
        }
    }

    pub fn exits(self, exit_code: i32) -> Self {
        Self { exit_code, ..self }
    }

    pub fn labelled(self, label: &str) -> Self {
        let label = label.into();
        Self { label, ..self }
    }

    pub fn is_installed(&self) -> bool {
        // Joining keeps an absolute path as it is, so this finds memvet too.
        let program = self.program.with_extension(std::env::consts::EXE_EXTENSION);
        let path = std::env::var_os("PATH").unwrap_or_default();
        std::env::split_paths(&path).any(|folder| folder.join(&program).is_file())
    }
}
