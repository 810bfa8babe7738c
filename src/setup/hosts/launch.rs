//! A command that starts memvet, as a host's settings hold it.

use std::env;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};

#[derive(Clone, PartialEq)]
pub struct Launch {
    pub program: String,
    pub arguments: Vec<String>,
}

impl Launch {
    /// The words of a shell's command line. Nothing in them is expanded.
    pub fn parse(line: &str) -> Launch {
        let mut words = shlex::Shlex::new(line);
        Launch {
            program: words.next().unwrap_or_default(),
            arguments: words.collect(),
        }
    }

    /// As a shell's command line.
    pub fn line(&self) -> String {
        let words = [&self.program].into_iter().chain(&self.arguments);
        words.map(|word| quoted(word)).collect::<Vec<_>>().join(" ")
    }

    /// Whether it runs this command of some memvet.
    pub fn runs(&self, command: &str) -> bool {
        let program = Path::new(&self.program);
        let name = program.file_name().unwrap_or_default().to_string_lossy();
        (matches!(&*name, "memvet" | "memvet.exe")
            || env::current_exe().is_ok_and(|own| own == program))
            && self.arguments.iter().any(|word| word == command)
    }

    /// Whether `setup` could have written it. A person writes `memvet`, or more than one command.
    pub fn is_installed(&self, command: &str) -> bool {
        let is_operator = |word: &String| word.starts_with(['&', '|', ';', '>', '<']);
        self.runs(command)
            && Path::new(&self.program).is_absolute()
            && self.arguments.first().is_some_and(|first| first == command)
            && !self.arguments.iter().any(is_operator)
    }

    /// What follows `--vault`.
    pub fn vault(&self) -> Option<&str> {
        let mut rest = self.arguments.iter().skip_while(|word| *word != "--vault");
        rest.nth(1).map(String::as_str)
    }

    /// With the flags that a person added to `old`.
    pub fn keeping_flags_of(&self, old: &Launch) -> Launch {
        let mut launch = self.clone();
        let mut words = old.arguments.iter().skip(1);
        while let Some(word) = words.next() {
            match word.as_str() {
                "--vault" | "--host" => drop(words.next()),
                _ => launch.arguments.push(word.clone()),
            }
        }
        launch
    }
}

/// `word` for a POSIX shell. It stays bare where that is safe, as not every host's shell is one.
pub fn quoted(word: &str) -> String {
    // Only a NUL cannot be quoted, and no command line can hold one.
    shlex::try_quote(word).unwrap_or_default().into_owned()
}

/// The path of this program.
pub fn own_binary() -> Result<PathBuf> {
    env::current_exe().map_err(|cause| Error::io("find memvet itself", cause))
}
