//! The command line: decodes the arguments, calls an operation, and prints its answer.

mod command;
mod help;
#[cfg(test)]
#[path = "../../packaging/manual.rs"]
mod manual;
mod print;
mod review;
mod terminal;
mod usage;

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::PathBuf;

use clap::FromArgMatches;

use crate::caller::{Caller, Surface};
use crate::error::{self, Code, Error, Exit, Result};
use crate::ops::serving::{McpOptions, ServeOptions};
use crate::ops::{self, Access, Context, Format, announced};
use crate::output::text::{self, Style};
use crate::progress;
use command::{CallArgs, Globals};
use print::Printer;

/// What the arguments came to.
pub enum Dispatch {
    /// A command, which has run.
    Done(Exit),
    /// A host's event waits on stdin. Its arguments are not parsed here: a bad one must not block.
    Hook,
    /// With the vault and the session that were named.
    Mcp(McpOptions, Option<PathBuf>, Option<String>),
    #[cfg(feature = "serve")]
    Serve(ServeOptions, Box<Context>),
}

pub fn run(arguments: &[OsString]) -> Dispatch {
    let words = Vec::from_iter(arguments.iter().skip(1).filter_map(|word| word.to_str()));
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
    let operation = called.as_ref().map_or(&name, |call| &call.name);
    let definition = ops::named(operation, Code::InvalidArgs);
    let mut printer = Printer {
        command: definition.as_ref().map_or(&name, |found| found.name),
        json: matches.get_flag("json") || format == Some(&Format::Json) || called.is_some(),
        host_memory: None,
    };
    let outcome = error::without_panic(|| {
        let globals = Globals::from_arg_matches(matches).map_err(Error::bug)?;
        let surface = called
            .as_ref()
            .map_or(Surface::CommandLine, |_| Surface::Call);
        let context = context(&globals, &words, surface, printer.json)?;
        if name == "mcp" {
            let options = McpOptions::from_arg_matches(matches).map_err(Error::bug)?;
            return Ok(Dispatch::Mcp(options, globals.vault, globals.session));
        }
        if name == "serve" {
            let options = ServeOptions::from_arg_matches(matches).map_err(Error::bug)?;
            return serve(options, context);
        }
        if text::is_interactive(&io::stderr()) {
            progress::enable();
        }
        let (definition, session) = (definition.clone()?, globals.session.as_deref());
        let is_filter = session.is_some() && definition.takes("session");
        if session.is_some() && !is_filter && definition.access == Access::Read {
            // It is no error, as a script may pass it to every command.
            let _ = terminal::say(|screen| {
                _ = screen
                    .put(Style::Note, "note: ")
                    .lines(unnarrowed(definition.name))
            });
        }
        let answer = match called {
            Some(call) => {
                let mut input = call.input()?;
                if let Some(keys) = input.as_object_mut().filter(|_| is_filter) {
                    keys.entry("session").or_insert(session.into());
                }
                definition.call_with_json(input, &context)
            }
            None => (definition.call_with_matches)(matches, &context),
        };
        printer.host_memory = context.adopted_and_used().cloned();
        printer.answer(&*answer?).map(Dispatch::Done)
    });
    outcome.unwrap_or_else(|error| Dispatch::Done(printer.error(error)))
}

#[cfg(feature = "serve")]
fn serve(options: ServeOptions, context: Context) -> Result<Dispatch> {
    Ok(Dispatch::Serve(options, context.into()))
}

#[cfg(not(feature = "serve"))]
fn serve(_: ServeOptions, _: Context) -> Result<Dispatch> {
    let hint = "install a build with the cargo feature `serve`, which is on by default";
    Err(Error::usage("this memvet was built without `serve`", hint))
}

/// Prints the error that ended a command.
pub fn report(command: &str, json: bool, error: Error) -> Exit {
    let printer = Printer {
        command,
        json,
        host_memory: None,
    };
    printer.error(error)
}

fn unnarrowed(name: &str) -> String {
    format!(
        "`--session` does not narrow `{name}`; `diff --session ID` and `recall --by ID` give what a session wrote"
    )
}

fn context(
    globals: &Globals,
    words: &[&str],
    surface: Surface,
    prints_json: bool,
) -> Result<Context> {
    let caller = Caller::from_env(surface, globals.yes, globals.session.clone());
    let mut context = Context::from_env(caller, globals.vault.clone())?;
    let caller = &mut context.caller;
    if caller.agent().is_some() && caller.session.is_none() {
        caller.session = announced::session_of_call(&words.into(), caller)
            .or_else(|| announced::latest_session(&context.here, caller));
    }
    context.prints_json = prints_json;
    context.confirmed = globals.yes;
    if io::stdin().is_terminal() {
        context.prompts = Some(&terminal::Terminal);
    }
    Ok(context)
}
