//! A command that starts memvet, as a host's settings hold it.

use std::env;
use std::path::Path;

use crate::setup::hook_script;

#[derive(Clone, PartialEq)]
pub struct Launch {
    pub program: String,
    pub arguments: Vec<String>,
}

impl Launch {
    /// The words of a shell's command line. Nothing in them is expanded.
    pub fn parse(line: &str) -> Launch {
        let (mut words, mut word, mut quote) = (Vec::new(), String::new(), None);
        let mut characters = line.chars();
        while let Some(character) = characters.next() {
            match (quote, character) {
                (Some(open), _) if open == character => quote = None,
                (None, '\'' | '"') => quote = Some(character),
                (None, '\\') => word.extend(characters.next()),
                (None, ' ' | '\t') => words.push(std::mem::take(&mut word)),
                _ => word.push(character),
            }
        }
        words.push(word);
        let mut words = words.into_iter().filter(|word| !word.is_empty());
        Launch {
            program: words.next().unwrap_or_default(),
            arguments: words.collect(),
        }
    }

    /// For a shell.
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

/// Bare where that is safe, since not every host's shell quotes as `sh` does.
pub fn quoted(word: &str) -> String {
    if word
        .chars()
        .all(|c| c.is_alphanumeric() || "/._-".contains(c))
    {
        word.to_owned()
    } else {
        hook_script::quoted(Path::new(word))
    }
}
