//! Reads a settings file field by field, so that each error names its file, key and remedy.

use serde_json::Value;

use super::globs::Globs;
use crate::error::{Code, Error, Result};
use crate::markdown::yaml::{self, Flaw};
use crate::suggest;
use crate::vault::files::Source;

/// The document in a YAML or JSON file; null if there is no such file.
pub fn document(source: &dyn Source, file: &str) -> Result<Value> {
    let Some(text) = source.text(file)? else {
        return Ok(Value::Null);
    };
    yaml::parse(&text).map_err(|flaw| {
        let line = match flaw {
            Flaw::Syntax { line, .. } => line,
            Flaw::PastLimit(_) => 1,
        };
        let message = format!("{file}:{line} does not parse: {flaw}");
        Error::new(Code::InvalidSettings, message, remedy(&text))
    })
}

/// The parser's own words do not name these causes, and two of them cannot be seen.
fn remedy(text: &str) -> String {
    const CAUSES: [(&str, &str); 3] = [
        ("```", "a markdown fence: remove it"),
        ("\t", "a tab: indent with spaces"),
        ("\u{a0}", "a no-break space: type a plain one"),
    ];
    let named = (1..).zip(text.lines()).find_map(|(number, line)| {
        let (_, cause) = CAUSES.iter().find(|(sign, _)| line.contains(sign))?;
        Some(format!("line {number} holds {cause}"))
    });
    named.unwrap_or_else(|| "mend that line; indent with spaces, and put globs in quotes".into())
}

/// One place in a settings file. An absent one holds null.
#[derive(Clone)]
pub struct Field<'a> {
    file: &'a str,
    key: String,
    value: &'a Value,
}

impl<'a> Field<'a> {
    pub fn root(file: &'a str, value: &'a Value) -> Field<'a> {
        let key = String::new();
        Field { file, key, value }
    }

    pub fn get(&self, key: &str) -> Field<'a> {
        self.child(key, &self.value[key])
    }

    fn child(&self, key: &str, value: &'a Value) -> Field<'a> {
        let dot = if self.key.is_empty() { "" } else { "." };
        let key = format!("{}{dot}{key}", self.key);
        Field {
            key,
            value,
            ..*self
        }
    }

    pub fn error(&self, problem: &str, hint: impl Into<String>) -> Error {
        let message = match self.key.as_str() {
            "" => format!("{} {problem}", self.file),
            key => format!("{}: `{key}` {problem}", self.file),
        };
        Error::new(Code::InvalidSettings, message, hint)
    }

    fn typed<T>(&self, wanted: &str, read: impl Fn(&'a Value) -> Option<T>) -> Result<Option<T>> {
        let wrong = || {
            self.error(
                &format!("must be {wanted}"),
                "correct it, or remove it to get the default",
            )
        };
        let given = Some(self.value).filter(|value| !value.is_null());
        given.map(|value| read(value).ok_or_else(wrong)).transpose()
    }

    pub fn pairs(&self) -> Result<Vec<(&'a str, Field<'a>)>> {
        let map = self.typed("a mapping of `key: value` lines", Value::as_object)?;
        let pairs = map.into_iter().flatten();
        Ok(pairs
            .map(|(key, value)| (key.as_str(), self.child(key, value)))
            .collect())
    }

    /// Refuses any other key.
    pub fn with_keys(self, known: &[&str]) -> Result<Field<'a>> {
        match self.pairs()?.iter().find(|(key, _)| !known.contains(key)) {
            Some((key, field)) => {
                Err(field.error("is not a setting", suggest::suggest(key, known)))
            }
            None => Ok(self),
        }
    }

    /// Refuses a `version` that a later memvet wrote.
    pub fn at_version_1(self) -> Result<Field<'a>> {
        let version = self.get("version");
        match version.count()? {
            None | Some(1) => Ok(self),
            Some(other) => Err(version.error(
                &format!("is {other}, and this memvet reads version 1"),
                "upgrade memvet, or write `version: 1`",
            )),
        }
    }

    pub fn items(&self) -> Result<Vec<Field<'a>>> {
        let items = self.typed("a list, like [\"one\", \"two\"]", Value::as_array)?;
        let numbered = (1..).zip(items.into_iter().flatten());
        Ok(numbered
            .map(|(number, value)| self.child(&format!("{number}"), value))
            .collect())
    }

    pub fn count(&self) -> Result<Option<usize>> {
        self.typed("a whole number, 0 or more", |value| match value {
            Value::String(quoted) => quoted.parse().ok(),
            _ => value.as_u64()?.try_into().ok(),
        })
    }

    pub fn flag(&self) -> Result<Option<bool>> {
        self.typed("true or false", Value::as_bool)
    }

    pub fn text(&self) -> Result<Option<String>> {
        self.typed("a text", yaml::scalar)
    }

    pub fn globs(&self) -> Result<Globs> {
        let written = self
            .items()?
            .into_iter()
            .filter_map(|item| item.text().transpose());
        self.to_globs(written.collect::<Result<_>>()?)
    }

    pub fn to_globs(&self, written: Vec<String>) -> Result<Globs> {
        let hint = "write globs like \"Clippings/**\"";
        Globs::new(written).map_err(|cause| self.error(&format!("is wrong: {cause}"), hint))
    }

    pub fn choice<T: Copy>(&self, choices: &[(&str, T)]) -> Result<Option<T>> {
        let Some(word) = self.text()? else {
            return Ok(None);
        };
        let names: Vec<&str> = choices.iter().map(|(name, _)| *name).collect();
        match choices
            .iter()
            .find(|(name, _)| name.eq_ignore_ascii_case(&word))
        {
            Some((_, choice)) => Ok(Some(*choice)),
            None => Err(self.error(
                &format!("cannot be `{word}`"),
                suggest::suggest(&word, &names),
            )),
        }
    }
}
