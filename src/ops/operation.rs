//! What an operation is, and the form with its types erased that surfaces work with.

use std::fmt::Display;

use clap::{ArgMatches, Args, Command};
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::schema::{self, Describe};
use super::{Context, constraints};
use crate::caller::{Caller, Right};
use crate::error::{Code, Error, Exit, Result};
use crate::output::json;
use crate::output::text::Screen;

/// An operation is the type of its input. Its doc comments are its help and its schema's text.
pub trait Operation: Args + DeserializeOwned + JsonSchema + 'static {
    const ABOUT: About;
    /// What it needs besides its [`Access`]. An operation with such a need is local only.
    const NEEDS: Option<Right> = None;
    type Output: Serialize + JsonSchema;

    fn run(&self, context: &Context) -> Result<Self::Output>;

    /// The answer for people.
    fn text(&self, output: &Self::Output, screen: &mut Screen);

    fn exit(_output: &Self::Output) -> Exit {
        Exit::Done
    }
}

#[derive(Clone, Copy)]
pub struct About {
    /// As typed. A subcommand has a space in it.
    pub name: &'static str,
    pub group: Group,
    pub access: Access,
    /// The arguments of a typical call.
    pub example: &'static str,
}

/// The job that a command belongs to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Group {
    Check,
    Guard,
    Write,
    Review,
    Memories,
    Read,
    Connect,
}

impl Group {
    pub const TITLES: &[(Group, &str)] = &[
        (Group::Check, "Check memory"),
        (Group::Guard, "Guard it against loss"),
        (Group::Write, "Write to it"),
        (Group::Review, "Review and undo"),
        (Group::Memories, "Remember and recall"),
        (Group::Read, "Read it"),
        (Group::Connect, "Connect programs"),
    ];
}

/// Who may call an operation.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Access {
    /// Anyone; it changes nothing.
    Read,
    /// Anyone; the zones decide what it may change.
    Write,
    /// A person, on a terminal or with `--yes`.
    Human,
}

/// What an operation gave, ready for any surface to encode.
pub trait Answer {
    /// With its secrets masked.
    fn data(&self) -> Result<Value>;
    fn text(&self, screen: &mut Screen);
    fn exit(&self) -> Exit;
}

pub struct Definition {
    pub about: About,
    /// Adds the operation's help and arguments to a command.
    pub arguments: fn(Command) -> Command,
    pub call_with_matches: fn(&ArgMatches, &Context) -> Result<Box<dyn Answer>>,
    pub call_with_json: fn(Value, &Context) -> Result<Box<dyn Answer>>,
    pub input_schema: fn() -> Value,
    pub output_schema: fn() -> Value,
}

impl Definition {
    pub const fn of<O: Operation>() -> Definition {
        Definition {
            about: O::ABOUT,
            arguments: O::augment_args,
            call_with_matches: |matches, context| {
                call(O::from_arg_matches(matches).map_err(Error::bug)?, context)
            },
            call_with_json: |input, context| call(from_json::<O>(input)?, context),
            input_schema: || schema::of_input(O::json_schema),
            output_schema: || schema::of_output(O::Output::json_schema),
        }
    }

    /// What it does, in one line.
    pub fn summary(&self) -> String {
        let command = (self.arguments)(Command::new("memvet"));
        command
            .get_about()
            .map(ToString::to_string)
            .unwrap_or_default()
    }
}

pub fn from_json<O: Operation>(input: Value) -> Result<O> {
    O::deserialize(validated(O::ABOUT, O::json_schema, O::augment_args, input)?)
        .map_err(|cause| invalid(O::ABOUT, &format_args!("the input does not fit: {cause}")))
}

/// This and the next two are not inlined, lest the binary hold a copy for each operation.
#[inline(never)]
fn validated(
    about: About,
    describe: Describe,
    arguments: fn(Command) -> Command,
    mut input: Value,
) -> Result<Map<String, Value>> {
    schema::conform(&schema::of_input(describe), &mut input)?;
    constraints::check(arguments(Command::new("memvet")), &input)
        .map_err(|cause| invalid(about, &cause))?;
    Ok(input
        .as_object_mut()
        .map(std::mem::take)
        .unwrap_or_default())
}

#[inline(never)]
fn invalid(about: About, cause: &dyn Display) -> Error {
    let hint = format!("`memvet contract '{}'` gives the schema", about.name);
    Error::new(Code::InvalidArgs, cause.to_string(), hint)
}

#[inline(never)]
fn ensure_allowed(name: &str, access: Access, needs: Option<Right>, caller: &Caller) -> Result<()> {
    let needed = needs.filter(|right| !caller.may(*right));
    let (problem, hint) = match (needed, access) {
        (Some(Right::NameAnyPath), _) => (
            "replaces any file, so `call` does not offer it",
            "to change a note, use `memvet propose`",
        ),
        (Some(_), _) => ("is local only", "run it on the command line"),
        (_, Access::Human) if !caller.may(Right::Approve) => {
            return Err(human_required(name, caller));
        }
        (_, Access::Write) if !caller.may(Right::Propose) => {
            ("writes, and the caller may only read", "ask the user")
        }
        _ => return Ok(()),
    };
    let message = format!("`{name}` {problem}");
    Err(Error::new(Code::ForbiddenZone, message, hint))
}

fn call<O: Operation>(input: O, context: &Context) -> Result<Box<dyn Answer>> {
    ensure_allowed(O::ABOUT.name, O::ABOUT.access, O::NEEDS, &context.caller)?;
    let output = input.run(context)?;
    Ok(Box::new(Answered { input, output }))
}

pub fn human_required(command: &str, caller: &Caller) -> Error {
    match caller.agent() {
        Some(agent) => Error::new(
            Code::HumanRequired,
            format!("`{command}` is a person's decision, and the caller is the agent `{agent}`"),
            format!("ask the user to run `memvet {command}` in their own terminal"),
        ),
        None => Error::new(
            Code::HumanRequired,
            format!("`{command}` is a person's decision, and there is no terminal"),
            "run it in a terminal, or pass `--yes` from a script of your own",
        ),
    }
}

struct Answered<O: Operation> {
    input: O,
    output: O::Output,
}

impl<O: Operation> Answer for Answered<O> {
    fn data(&self) -> Result<Value> {
        json::data(&self.output)
    }

    fn text(&self, screen: &mut Screen) {
        self.input.text(&self.output, screen);
    }

    fn exit(&self) -> Exit {
        O::exit(&self.output)
    }
}
