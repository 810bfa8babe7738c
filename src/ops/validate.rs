//! Reads JSON input: its shape is checked by the operation's schema, and it is then parsed as an
//! equivalent command line. So each type, range and conflict of arguments is written once.

use std::any::TypeId;
use std::error::Error as _;
use std::path::PathBuf;
use std::str::FromStr;

use clap::builder::Str;
use clap::error::{ContextKind, ErrorKind};
use clap::{Arg, ArgMatches, Command};
use serde_json::Value;

use super::input::Text;
use super::schemas;
use crate::error::{Error, Result};
use crate::suggest;

/// `input` as the operation `name` would get it from the command line.
pub fn matches(
    name: &str,
    arguments: fn(Command) -> Command,
    mut input: Value,
) -> Result<ArgMatches> {
    conform(&schemas::input(name), &mut input)?;
    parse(arguments(Command::new("memvet")), &input).map_err(|error| {
        let hint = format!("`memvet contract '{name}'` gives the schema");
        Error::usage(cause(&error), hint)
    })
}

/// Refuses input that `schema` does not describe, naming the key. Null counts as absent, and one
/// value will do for a list of one.
pub fn conform(schema: &Value, input: &mut Value) -> Result<()> {
    let Some(given) = input.as_object_mut() else {
        let message = "the input is not a JSON object";
        let hint = "write it like {\"limit\": 5}";
        return Err(Error::usage(message, hint));
    };
    let properties = &schema["properties"];
    if let Some(key) = given.keys().find(|key| properties.get(key).is_none()) {
        let known = properties.as_object().into_iter().flatten();
        let hint = match &known.map(|(key, _)| key.as_str()).collect::<Vec<_>>()[..] {
            [] => "it takes none".to_owned(),
            known => suggest::suggest(key, known),
        };
        return Err(Error::usage(format!("there is no argument `{key}`"), hint));
    }
    given.retain(|_, value| !value.is_null());
    let required = words(&schema["required"]);
    if let Some(key) = required.iter().find(|key| !given.contains_key(**key)) {
        let hint = format!("these are required: {}", required.join(", "));
        return Err(Error::usage(format!("the input lacks `{key}`"), hint));
    }
    given
        .iter_mut()
        .try_for_each(|(key, value)| conform_value(key, &properties[key], value))
}

fn conform_value(key: &str, schema: &Value, value: &mut Value) -> Result<()> {
    let kind = words(&schema["type"]).first().copied().unwrap_or_default();
    let choices = words(&schema["enum"]);
    let least = schema["minimum"].as_u64().unwrap_or(0);
    let wanted = match (kind, &mut *value) {
        ("array", Value::Array(items)) => {
            return items
                .iter_mut()
                .try_for_each(|item| conform_value(key, &schema["items"], item));
        }
        ("array", _) => {
            *value = vec![value.take()].into();
            return conform_value(key, schema, value);
        }
        ("object", Value::Object(_)) if schema["properties"].is_null() => return Ok(()),
        ("object", Value::Object(_)) => return conform(schema, value),
        ("string", Value::String(text)) if choices.is_empty() || choices.contains(&&**text) => {
            let Some(flaw) = Text::flaw(text) else {
                return Ok(());
            };
            let message = format!("`{key}` is refused: {flaw}");
            return Err(Error::usage(message, "fix it and call again"));
        }
        ("integer", Value::Number(number)) if number.as_u64() >= Some(least) => return Ok(()),
        ("number", Value::Number(_)) | ("boolean", Value::Bool(_)) | ("", _) => return Ok(()),
        ("string", _) if !choices.is_empty() => format!("one of: {}", choices.join(", ")),
        ("integer", _) => format!("a whole number, {least} or more"),
        _ => format!("a JSON {kind}"),
    };
    let message = format!("`{key}` cannot take this value");
    let hint = format!("give {wanted}");
    Err(Error::usage(message, hint))
}

/// The string that `value` is, or the strings that it lists.
fn words(value: &Value) -> Vec<&str> {
    let listed = value
        .as_array()
        .map_or(std::slice::from_ref(value), Vec::as_slice);
    listed.iter().filter_map(Value::as_str).collect()
}

fn parse(command: Command, input: &Value) -> Result<ArgMatches, clap::Error> {
    let mut words = vec![String::new()];
    let command = command
        .arg(Arg::new("session").long("session"))
        .mut_args(|mut argument| {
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
            literal(argument.value_delimiter(None))
        });
    command.try_get_matches_from(words)
}

/// In JSON a `-` is not stdin, and a path may be empty.
fn literal(argument: Arg) -> Arg {
    match argument.get_value_parser().type_id() {
        kind if kind == TypeId::of::<Text>() => {
            argument.value_parser(|it: &str| Text::try_from(it.to_owned()))
        }
        kind if kind == TypeId::of::<PathBuf>() => argument.value_parser(PathBuf::from_str),
        _ => argument,
    }
}

fn word(flag: &str, value: &Value) -> Option<String> {
    match value {
        Value::Null | Value::Bool(false) => None,
        Value::Bool(true) => Some(format!("--{flag}")),
        Value::String(text) => Some(format!("--{flag}={text}")),
        other => Some(format!("--{flag}={other}")),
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
        (ErrorKind::InvalidValue, _) => {
            let valid = error.get(ContextKind::ValidValue).map(ToString::to_string);
            format!("{wrong} must be one of: {}", valid.unwrap_or_default())
        }
        (_, Some(cause)) => format!("{wrong} does not fit: {cause}"),
        (kind, None) => format!("{wrong} does not fit: {kind}"),
    }
}
