//! Loads a settings file into a type that derives `Deserialize`. Each error names its file, its
//! key and the remedy.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::lenient::Lenient;
use crate::error::{Code, Error, Result};
use crate::markdown::yaml::{self, Flaw};
use crate::vault::files::Source;

#[derive(Deserialize)]
struct Versioned {
    version: Option<usize>,
}

pub fn load<T: DeserializeOwned>(file: &str, document: &Value) -> Result<T> {
    // The version comes first, because a later one may have keys that are unknown here.
    if let Some(version @ (0 | 2..)) = deserialize::<Versioned>(file, document)?.version {
        let problem = format!("is {version}, and this memvet reads version 1");
        let hint = "upgrade memvet, or write `version: 1`";
        return Err(invalid(file, "version", &problem, hint));
    }
    deserialize(file, document)
}

pub fn invalid(file: &str, key: &str, problem: &str, hint: &str) -> Error {
    let message = match key {
        "" => format!("{file} {problem}"),
        key => format!("{file}: `{key}` {problem}"),
    };
    Error::new(Code::InvalidSettings, message, hint)
}

fn deserialize<T: DeserializeOwned>(file: &str, document: &Value) -> Result<T> {
    T::deserialize(Lenient(document)).map_err(|problem| {
        let (text, hint) = problem.with_hint();
        invalid(file, &problem.path, text, hint)
    })
}

/// Reads a YAML or JSON file. A missing file is an empty one.
pub fn document(source: &dyn Source, file: &str) -> Result<Value> {
    parsed(source, file, yaml::parse)
}

pub fn parsed(
    source: &dyn Source,
    file: &str,
    parse: fn(&str) -> Result<Value, Flaw>,
) -> Result<Value> {
    let Some(text) = source.text(file)? else {
        return Ok(Value::Null);
    };
    parse(&text).map_err(|flaw| {
        let line = match flaw {
            Flaw::Syntax { line, .. } => line,
            Flaw::PastLimit(_) => 1,
        };
        let message = format!("{file}:{line} does not parse: {flaw}");
        Error::new(Code::InvalidSettings, message, remedy(&text))
    })
}

/// The parser's message does not name these causes, and two of them are invisible.
fn remedy(text: &str) -> String {
    const CAUSES: [(&str, &str); 4] = [
        ("```", "a markdown fence: remove it"),
        ("// ", "a `//` comment: remove it"),
        ("\t", "a tab: indent with spaces"),
        ("\u{a0}", "a no-break space: type a plain one"),
    ];
    let named = (1..).zip(text.lines()).find_map(|(number, line)| {
        let (_, cause) = CAUSES.iter().find(|(sign, _)| line.contains(sign))?;
        Some(format!("line {number} holds {cause}"))
    });
    named.unwrap_or_else(|| "fix that line; indent with spaces, and put globs in quotes".into())
}
