//! What an operation is, and the form with its types erased that surfaces work with.

use clap::{ArgMatches, Args, Command};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::{Context, schemas, validate};
use crate::caller::{Caller, Right, Surface};
use crate::error::{Code, Error, Exit, Result};
use crate::ledger::Outcome;
use crate::output::text::Screen;
use crate::output::{json, outcome};

/// An operation is the type of its input. Its doc comments are its help and its schema's text.
pub trait Operation: Args + JsonSchema + 'static {
    /// As typed. A subcommand has a space in it.
    const NAME: &str;
    const ACCESS: Access;
    /// The arguments of a typical call.
    const EXAMPLE: &str;
    /// What it needs besides its [`Access`].
    const NEEDS: Option<Right> = None;
    type Output: Serialize + JsonSchema;

    fn run(&self, context: &Context) -> Result<Self::Output>;

    /// The answer for people.
    fn text(&self, output: &Self::Output, screen: &mut Screen);

    fn exit(_output: &Self::Output) -> Exit {
        Exit::Done
    }

    /// Whether this input asks for a list or a preview, which takes no right to write.
    fn only_reads(&self) -> bool {
        false
    }

    /// Whether programs read its text, so that a remark about the vault belongs on stderr.
    fn prints_data(&self) -> bool {
        false
    }
}

/// An operation that submits a change, and answers with nothing but what became of it.
pub trait WriteOperation: Args + JsonSchema + 'static {
    const NAME: &str;
    const ACCESS: Access = Access::Write;
    const EXAMPLE: &str;

    fn write(&self, context: &Context) -> Result<Outcome>;
}

impl<W: WriteOperation> Operation for W {
    const NAME: &str = W::NAME;
    const ACCESS: Access = W::ACCESS;
    const EXAMPLE: &str = W::EXAMPLE;
    type Output = Outcome;

    fn run(&self, context: &Context) -> Result<Outcome> {
        self.write(context)
    }

    fn text(&self, output: &Outcome, screen: &mut Screen) {
        outcome::show(output, screen);
    }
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
    fn prints_data(&self) -> bool;
}

pub struct Definition {
    pub name: &'static str,
    pub group: Group,
    pub access: Access,
    /// Whether it touches the machine, so that no server offers it.
    pub is_local_only: bool,
    pub example: &'static str,
    /// Adds the operation's help and arguments to a command.
    pub arguments: fn(Command) -> Command,
    pub call_with_matches: fn(&ArgMatches, &Context) -> Result<Box<dyn Answer>>,
    /// For the test that writes `schemas.json`.
    #[cfg(test)]
    pub describe_input: Describe,
    #[cfg(test)]
    pub describe_output: Describe,
}

#[cfg(test)]
pub type Describe = fn(&mut schemars::SchemaGenerator) -> schemars::Schema;

impl Definition {
    pub const fn of<O: Operation>(group: Group) -> Definition {
        Definition {
            name: O::NAME,
            group,
            access: O::ACCESS,
            is_local_only: matches!(O::NEEDS, Some(Right::UseMachine | Right::NameAnyPath)),
            example: O::EXAMPLE,
            arguments: O::augment_args,
            call_with_matches: |matches, context| {
                call(O::from_arg_matches(matches).map_err(Error::bug)?, context)
            },

            #[cfg(test)]
            describe_input: O::json_schema,
            #[cfg(test)]
            describe_output: O::Output::json_schema,
        }
    }

    pub fn call_with_json(&self, input: Value, context: &Context) -> Result<Box<dyn Answer>> {
        (self.call_with_matches)(
            &validate::matches(self.name, self.arguments, input)?,
            context,
        )
    }

    /// Whether its input has this key.
    pub fn takes(&self, key: &str) -> bool {
        schemas::input(self.name)["properties"].get(key).is_some()
    }

    /// What it does, in one line.
    pub fn summary(&self) -> String {
        let command = (self.arguments)(Command::new("memvet"));
        command.get_about().unwrap_or_default().to_string()
    }
}

pub fn from_json<O: Operation>(input: Value) -> Result<O> {
    O::from_arg_matches(&validate::matches(O::NAME, O::augment_args, input)?).map_err(Error::bug)
}

fn ensure_allowed(name: &str, access: Access, needs: Option<Right>, caller: &Caller) -> Result<()> {
    let needed = needs.filter(|right| !caller.may(*right));
    let (problem, hint) = match (needed, access) {
        (Some(Right::NameAnyPath), _) => (
            "replaces any file, so `call` does not offer it",
            "to change a note, use `memvet propose`",
        ),
        (Some(Right::ReadAll), _) => ("takes a role that reads all notes", "ask the user"),
        (Some(Right::Approve), _) => return Err(human_required(name, caller)),
        (Some(_), _) => ("is local only", "run it on the command line"),
        (_, Access::Human) if !caller.may(Right::Decide) => {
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
    let access = if input.only_reads() {
        Access::Read
    } else {
        O::ACCESS
    };
    ensure_allowed(O::NAME, access, O::NEEDS, &context.caller)?;
    let output = input
        .run(context)
        .map_err(|error| context.with_mount_hint(error))?;
    Ok(Box::new(Answered { input, output }))
}

pub fn human_required(command: &str, caller: &Caller) -> Error {
    let (problem, hint) = match caller.agent() {
        Some(user) if caller.surface == Surface::Token => (
            format!("the token of `{user}` does not allow it"),
            "ask the user; with a token, only a role with `ratify: true` decides, and only proposals and conflicts".to_owned(),
        ),
        Some(agent) => (
            format!("the caller is the agent `{agent}`"),
            format!("ask the user to run `memvet {command}` in their own terminal"),
        ),
        None => (
            "there is no terminal".to_owned(),
            "run it in a terminal, or pass `--yes` from a script of your own".to_owned(),
        ),
    };
    let message = format!("`{command}` is a person's decision, and {problem}");
    Error::new(Code::HumanRequired, message, hint)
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

    fn prints_data(&self) -> bool {
        self.input.prints_data()
    }
}
