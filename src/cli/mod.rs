//! The command line: decodes the arguments, calls an operation, and prints its answer.

mod command;
mod help;
mod print;
mod usage;

use std::ffi::OsString;

use clap::{ArgMatches, FromArgMatches};

use crate::error::{self, Code, Error, Exit, Result};
use crate::ops::{self, Context, Format};
use command::{CallArgs, Globals, Mcp};
use print::Printer;

/// What the arguments came to.
pub enum Dispatch {
    /// A command, which has run.
    Done(Exit),
    /// A host's event waits on stdin. Its arguments are not parsed here: a bad one must not block.
    Hook,
    Mcp {
        context: Context,
        allow_raw_diff: bool,
    },
}

pub fn run(arguments: &[OsString]) -> Dispatch {
    let words: Vec<&str> = arguments
        .iter()
        .skip(1)
        .filter_map(|word| word.to_str())
        .collect();
    let first = usage::command_word(&words);
    let wants_help = words.iter().any(|word| matches!(*word, "--help" | "-h"));
    if first == Some("hook") && !wants_help {
        return Dispatch::Hook;
    }
    let matches =
        match command::build(first.filter(|_| !wants_help)).try_get_matches_from(arguments) {
            Ok(matches) => matches,
            Err(error) => return Dispatch::Done(usage::report(&error, &words)),
        };
    let (name, matches) = command::chosen(&matches);
    let format = matches.try_get_one::<Format>("format").ok().flatten();
    let called = (name == "call")
        .then(|| CallArgs::from_arg_matches(matches).ok())
        .flatten();
    let definition = ops::named(
        called.as_ref().map_or(&name, |call| &call.name),
        Code::InvalidArgs,
    );
    let printer = Printer {
        command: definition
            .as_ref()
            .map_or(&name, |definition| definition.about.name),
        json: matches.get_flag("json") || format == Some(&Format::Json) || called.is_some(),
    };
    let outcome = error::without_panic(|| {
        let context = context(matches, printer.json)?;
        let answer = match (name.as_str(), called) {
            ("mcp", _) => {
                let Mcp { allow_raw_diff, .. } =
                    Mcp::from_arg_matches(matches).map_err(Error::bug)?;
                return Ok(Dispatch::Mcp {
                    context,
                    allow_raw_diff,
                });
            }
            (_, Some(call)) => (definition.clone()?.call_with_json)(call.input()?, &context)?,
            (_, None) => (definition.clone()?.call_with_matches)(matches, &context)?,
        };
        printer.answer(&*answer).map(Dispatch::Done)
    });
    outcome.unwrap_or_else(|error| Dispatch::Done(printer.error(error)))
}

fn context(matches: &ArgMatches, prints_json: bool) -> Result<Context> {
    let globals = Globals::from_arg_matches(matches).map_err(Error::bug)?;
    Ok(Context {
        prints_json,
        ..Context::from_env(globals.vault, globals.yes, globals.session)?
    })
}
