//! Arguments that do not parse. clap would exit with 2, which here means a breach.

use std::io::{self, IsTerminal, Write};

use clap::error::{ContextKind, ErrorKind};

use super::print::Printer;
use super::{command, help};
use crate::check::secret;
use crate::error::{Error, Exit};
use crate::ops::REGISTRY;
use crate::output::text;
use crate::suggest;

/// The first word that is no flag, nor the value of one.
pub fn command_word<'a>(words: &[&'a str]) -> Option<&'a str> {
    let takes_value = |word: &str| matches!(word, "--vault" | "-C" | "--session" | "--host");
    let is_command = |(at, word): &(usize, &&str)| {
        !word.starts_with('-') && (*at == 0 || !takes_value(words[at - 1]))
    };
    let (_, word) = words.iter().enumerate().find(is_command)?;
    Some(word)
}

pub fn report(error: &clap::Error, words: &[&str]) -> Exit {
    let first = command_word(words).unwrap_or("");
    let flags = words.split(|word| *word == "--").next().unwrap_or(&[]);
    let json = first == "call"
        || flags.contains(&"--json")
        || flags.contains(&"--format=json")
        || flags.windows(2).any(|pair| pair == ["--format", "json"]);
    let asked_for = matches!(
        error.kind(),
        ErrorKind::DisplayHelp | ErrorKind::DisplayVersion
    );
    if asked_for || (!json && error.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand) {
        // A closed pipe is the reader's choice.
        let _ = if asked_for {
            print_help(error, io::stdout())
        } else {
            print_help(error, io::stderr())
        };
        return if asked_for { Exit::Done } else { Exit::Failed };
    }
    let typed = |name: &&str| {
        name.starts_with(first) && flags.windows(2).any(|pair| pair.join(" ") == *name)
    };
    let mut names = REGISTRY.iter().map(|definition| definition.name);
    let is_known = names
        .clone()
        .chain(["call", "mcp", "serve"])
        .any(|name| name.split(' ').next() == Some(first));
    let command = names
        .find(typed)
        .unwrap_or(if is_known { first } else { "" });
    let hint = format!("see `{} --help`", format!("memvet {command}").trim_end());
    let mistyped = (error.kind() == ErrorKind::UnknownArgument)
        .then(|| mistyped_flag(command, flags, error))
        .flatten();
    let error = mistyped.unwrap_or_else(|| Error::usage(cause(error), hint));
    let printer = Printer {
        command,
        json,
        host_memory: None,
    };
    printer.error(error)
}

/// Where a text may start with `-`, clap takes a flag that does not exist for it, and blames the
/// word after.
fn mistyped_flag(name: &str, words: &[&str], error: &clap::Error) -> Option<Error> {
    let blamed = error.get(ContextKind::InvalidArg)?.to_string();
    let mut top = command::build(None);
    top.build();
    let own = name
        .split(' ')
        .try_fold(&top, |above, name| above.find_subcommand(name))?;
    let known = own.get_arguments().filter_map(clap::Arg::get_long);
    let known: Vec<String> = known.map(|long| format!("--{long}")).collect();
    let known: Vec<&str> = known.iter().map(String::as_str).collect();
    let is_unknown = |word: &&&str| {
        let is_name = |name: &str| name.chars().all(|c| c.is_ascii_lowercase() || c == '-');
        word.len() < 40 && word.strip_prefix("--").is_some_and(is_name) && !known.contains(word)
    };
    let wrong = words.iter().find(is_unknown).filter(|it| **it != blamed)?;
    let message = format!("`{name}` has no flag `{wrong}`");
    Some(Error::usage(message, suggest::suggest(wrong, &known)))
}

fn print_help(help: &clap::Error, mut stream: impl IsTerminal + Write) -> io::Result<()> {
    let help = if text::wants_colour(&stream) {
        help.render().ansi().to_string()
    } else {
        help.render().to_string()
    };
    stream.write_all(help::folded(&help).as_bytes())
}

/// clap's own words, less its usage line. They quote the argument, which may be huge or a secret.
fn cause(error: &clap::Error) -> String {
    const MOST: usize = 400;
    let rendered = error.render().to_string();
    let rendered = secret::redacted(&rendered);
    let cause = rendered.split("\nUsage:").next().unwrap_or("");
    let cause = cause.split("\nFor more information").next().unwrap_or("");
    let cause = cause.trim_start_matches("error: ").trim();
    let cause = cause.replace("\n\n", "\n");
    if cause.len() <= 2 * MOST {
        return cause;
    }
    let earliest = cause.ceil_char_boundary(cause.len() - MOST);
    let tail = cause.rfind('\'').map_or(0, |quote| quote.max(earliest));
    let head = cause.floor_char_boundary(30);
    format!("{}…{}", &cause[..head], &cause[tail..])
}
