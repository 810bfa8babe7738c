//! Holds JSON input to what the command line enforces: arguments that are required, that need or
//! exclude each other, and ranges. clap judges, so each constraint is written once.

use std::error::Error;

use clap::builder::Str;
use clap::error::{ContextKind, ErrorKind};
use clap::{Command, value_parser};
use serde_json::Value;

/// `command` has the operation's arguments. The error says which keys are wrong, and how.
pub fn check(command: Command, input: &Value) -> Result<(), String> {
    let mut words = vec![String::new()];
    let command = command.mut_args(|mut argument| {
        if argument.is_positional() {
            let name = Str::from(argument.get_id().clone());
            argument = argument.long(name);
        }
        let flag = argument.get_long().unwrap_or_default();
        let values = match &input[flag.replace('-', "_")] {
            Value::Array(values) => values,
            value => std::slice::from_ref(value),
        };
        words.extend(values.iter().filter_map(|value| word(flag, value)));
        // A text does not go to its own parser, which would read stdin for `-`.
        if values.iter().any(Value::is_string) {
            argument.value_parser(value_parser!(String))
        } else {
            argument
        }
    });
    let judged = command.try_get_matches_from(words);
    judged.map(drop).map_err(|error| cause(&error))
}

fn word(flag: &str, value: &Value) -> Option<String> {
    match value {
        Value::Bool(true) => Some(format!("--{flag}")),
        Value::Number(number) => Some(format!("--{flag}={number}")),
        Value::String(_) => Some(format!("--{flag}=text")),
        _ => None,
    }
}

fn cause(error: &clap::Error) -> String {
    let keys = |kind| {
        let usage = error.get(kind).map(ToString::to_string).unwrap_or_default();
        let flags = usage
            .split([' ', ','])
            .filter_map(|word| word.strip_prefix("--"));
        let keys = flags.map(|flag| format!("`{}`", flag.replace('-', "_")));
        keys.collect::<Vec<_>>().join(", ")
    };
    let (wrong, other) = (keys(ContextKind::InvalidArg), keys(ContextKind::PriorArg));
    match (error.kind(), error.source()) {
        (ErrorKind::ArgumentConflict, _) => format!("{wrong} cannot be given with {other}"),
        (ErrorKind::MissingRequiredArgument, _) => format!("the input lacks {wrong}"),
        (_, Some(cause)) => format!("{wrong} does not fit: {cause}"),
        (kind, None) => format!("{wrong} does not fit: {kind}"),
    }
}
