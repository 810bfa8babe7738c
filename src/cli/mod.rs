//! The command line: decodes the arguments, calls an operation, and prints its answer.

mod command;
mod print;

use std::ffi::OsString;
use std::panic::{self, AssertUnwindSafe};
use std::sync::OnceLock;

use clap::error::ErrorKind;
use clap::{ArgMatches, FromArgMatches};

use self::command::Globals;
use self::print::Printer;
use crate::error::{Code, Error, Exit, Result};
use crate::ops::{Context, Definition, Format, REGISTRY};

pub fn run(arguments: &[OsString]) -> Exit {
    let matches = match command::build().try_get_matches_from(arguments) {
        Ok(matches) => matches,
        Err(error) => return usage(&error, arguments),
    };
    let (name, matches) = command::chosen(&matches);
    let format = matches.try_get_one::<Format>("format").ok().flatten();
    let printer = Printer {
        command: &name,
        json: matches.get_flag("json") || format == Some(&Format::Json),
    };
    let definition = REGISTRY
        .iter()
        .find(|definition| definition.about.name == name);
    let outcome = without_panic(|| {
        call(
            definition.ok_or_else(|| Error::bug(&name))?,
            matches,
            &printer,
        )
    });
    outcome.unwrap_or_else(|error| printer.error(error))
}

fn call(definition: &Definition, matches: &ArgMatches, printer: &Printer) -> Result<Exit> {
    let globals = Globals::from_arg_matches(matches).map_err(Error::bug)?;
    let context = Context::from_env(globals.vault, globals.yes, globals.session)?;
    let context = Context {
        prints_json: printer.json,
        ..context
    };
    printer.answer(&*(definition.call_with_matches)(matches, &context)?)
}

/// Turns a panic on any thread into an error, since Rust's own exit code is none of memvet's.
fn without_panic(job: impl FnOnce() -> Result<Exit>) -> Result<Exit> {
    static CAUSE: OnceLock<String> = OnceLock::new();
    panic::set_hook(Box::new(|cause| drop(CAUSE.set(cause.to_string()))));
    panic::catch_unwind(AssertUnwindSafe(job))
        .unwrap_or_else(|_| Err(Error::bug(CAUSE.get().map_or("a panic", String::as_str))))
}

/// clap would exit with 2, which here means a breach.
fn usage(error: &clap::Error, arguments: &[OsString]) -> Exit {
    let words: Vec<&str> = arguments
        .iter()
        .skip(1)
        .filter_map(|word| word.to_str())
        .collect();
    let flags = words.split(|word| *word == "--").next().unwrap_or(&[]);
    let json = flags
        .iter()
        .any(|flag| matches!(*flag, "--json" | "--format=json"))
        || flags.windows(2).any(|pair| pair == ["--format", "json"]);
    let asked_for = matches!(
        error.kind(),
        ErrorKind::DisplayHelp | ErrorKind::DisplayVersion
    );
    if asked_for || (!json && error.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand) {
        // A closed pipe is the reader's choice.
        let _ = error.print();
        return if asked_for { Exit::Done } else { Exit::Failed };
    }
    let is_command = |word: &&&str| {
        REGISTRY
            .iter()
            .any(|d| d.about.name.split(' ').next() == Some(**word))
    };
    let command = words.iter().find(is_command).copied().unwrap_or("");
    let rendered = error.render().to_string();
    let cause = rendered
        .split("\nUsage:")
        .next()
        .and_then(|text| text.split("\nFor more information").next());
    let cause = cause
        .unwrap_or("")
        .trim_start_matches("error: ")
        .trim()
        .replace("\n\n", "\n");
    let hint = format!("see `{} --help`", format!("memvet {command}").trim_end());
    Printer { command, json }.error(Error::new(Code::InvalidArgs, cause, hint))
}
