//! A command that starts memvet, as a host's settings hold it.

use std::env;
use std::path::Path;

use crate::setup::binary::KEPT_IN;

/// Some hosts take a hook that fails for a refusal. `sh`, PowerShell and `cmd` all accept this.
const FAIL_OPEN: &str = " ; exit 0";

#[derive(Clone, Default, PartialEq)]
pub struct Launch {
    pub program: String,
    pub arguments: Vec<String>,
    /// Whether a shell looks for the program in [`KEPT_IN`] too.
    pub searches_kept: bool,
    /// Whether its line succeeds though the program is missing.
    pub fails_open: bool,
}

/// What goes before a line that searches [`KEPT_IN`].
fn search() -> String {
    format!("PATH=\"$PATH:$HOME/{KEPT_IN}\" ")
}

impl Launch {
    /// The words of a shell's command line. Nothing in them is expanded.
    pub fn parse(line: &str) -> Launch {
        let searching = line.strip_prefix(&search());
        let line = searching.unwrap_or(line);
        let failing_open = line.strip_suffix(FAIL_OPEN);
        let mut words = shlex::Shlex::new(failing_open.unwrap_or(line));
        Launch {
            program: words.next().unwrap_or_default(),
            arguments: words.collect(),
            searches_kept: searching.is_some(),
            fails_open: failing_open.is_some(),
        }
    }

    /// The reverse of [`Launch::words`].
    pub fn from_words(words: &[String]) -> Launch {
        match words {
            [shell, flag, line] if shell == "sh" && flag == "-c" => Launch::parse(line),
            [program, arguments @ ..] => Launch {
                program: program.clone(),
                arguments: arguments.to_vec(),
                ..Launch::default()
            },
            [] => Launch::default(),
        }
    }

    /// As a shell's command line.
    pub fn line(&self) -> String {
        let words = [&self.program].into_iter().chain(&self.arguments);
        let words = Vec::from_iter(words.map(|word| quoted(word))).join(" ");
        let before = self.searches_kept.then(search).unwrap_or_default();
        let after = if self.fails_open { FAIL_OPEN } else { "" };
        format!("{before}{words}{after}")
    }

    /// The program and its arguments, for a host that starts no shell.
    pub fn words(&self) -> Vec<String> {
        if self.searches_kept {
            return vec!["sh".into(), "-c".into(), self.line()];
        }
        [std::slice::from_ref(&self.program), &self.arguments].concat()
    }

    /// Whether it runs this command of some memvet, by itself or through the like of `uvx`.
    pub fn runs(&self, command: &str) -> bool {
        let program = Path::new(&self.program);
        let name = program.file_name().unwrap_or_default().to_string_lossy();
        (matches!(&*name, "memvet" | "memvet.exe")
            || self
                .arguments
                .windows(2)
                .any(|it| it == ["memvet", command])
            || env::current_exe().is_ok_and(|own| own == program))
            && self.arguments.iter().any(|word| word == command)
    }

    /// Whether it runs this command of memvet's, and does nothing else.
    pub fn only_runs(&self, command: &str) -> bool {
        let is_operator = |word: &String| word.starts_with(['&', '|', ';', '>', '<']);
        self.runs(command)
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
        // A team's file stays as it is for whoever has memvet on `PATH`, and whoever has not.
        launch.searches_kept |= old.searches_kept && old.program == self.program;
        let mut words = old.arguments.iter().skip(1);
        while let Some(word) = words.next() {
            match word.as_str() {
                "--vault" | "--host" => drop(words.next()),
                _ if self.arguments.contains(word) => {}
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
