//! Arguments that several operations share.

use std::io::{self, Read};
use std::ops::Deref;
use std::str::FromStr;

use clap::Args;
use jiff::ZonedDateTime;
use schemars::JsonSchema;

use crate::clock;
use crate::error::{Code, Error, Result};
use crate::ledger::account::Account;
use crate::ledger::change::replace::Replacement;
use crate::ledger::change::view::{changed_meanwhile, view_id};
use crate::vault::files::safe_path::SafePath;
use crate::vault::{Vault, path};

const MOST_BYTES: usize = 1024 * 1024;
const TOO_LONG: &str = "a text may be 1 MiB at most, so send it in parts";

/// Reads stdin, but at most one byte more than `limit`, by which the caller can tell it is too long.
pub fn read_stdin(limit: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = io::stdin().take(limit as u64 + 1).read_to_end(&mut bytes);
    read.map_err(|cause| Error::io("read stdin", cause))?;
    Ok(bytes)
}

/// A text argument. On the command line, `-` alone stands for what is on stdin.
#[derive(Clone, Debug, Default, JsonSchema)]
#[schemars(inline, with = "String")]
pub struct Text(String);

impl TryFrom<String> for Text {
    type Error = String;

    fn try_from(text: String) -> Result<Text, String> {
        Text::flaw(&text).map_or(Ok(Text(text)), |flaw| Err(flaw.into()))
    }
}

impl FromStr for Text {
    type Err = String;

    fn from_str(argument: &str) -> Result<Text, String> {
        if argument != "-" {
            return argument.to_owned().try_into();
        }
        let bytes = read_stdin(MOST_BYTES).map_err(|error| error.to_string())?;
        let too_long = bytes.len() > MOST_BYTES;
        match String::from_utf8(bytes) {
            Ok(text) => text.try_into(),
            Err(_) if too_long => Err(TOO_LONG.into()),
            Err(_) => Err("the text on stdin is not UTF-8".into()),
        }
    }
}

impl Text {
    /// Why `text` can be no argument, if so.
    pub fn flaw(text: &str) -> Option<&'static str> {
        if text.len() > MOST_BYTES {
            Some(TOO_LONG)
        } else {
            text.contains('\0')
                .then_some("a text may hold no NUL character")
        }
    }

    /// The text of an argument that must say something. As it may start with `-`, a flag that does
    /// not exist lands here too, and must not be stored as a fact.
    pub fn non_empty(&self) -> Result<&str> {
        let is_flag = self.strip_prefix("--").is_some_and(|name| {
            name.starts_with(char::is_alphabetic) && !name.contains(char::is_whitespace)
        });
        if self.trim().is_empty() {
            let hint = "give it as an argument, or pass `-` and write it to stdin";
            return Err(Error::usage("the text is empty", hint));
        }
        if is_flag {
            let hint = "see `--help`; a text that is only a flag needs backticks around it";
            return Err(Error::usage(format!("there is no flag `{}`", self.0), hint));
        }
        Ok(self)
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

/// The state of the vault to read.
#[derive(Args, Clone, Default, JsonSchema)]
pub struct AsOf {
    /// The vault as it was at a commit, a transaction, or an ISO date or time
    #[arg(long, value_name = "REV|DATE")]
    #[serde(default)]
    pub as_of: Option<String>,
}

/// Ties a write to the preview that its caller saw.
#[derive(Args, Clone, Default, JsonSchema)]
pub struct AsShown {
    /// Only if it is still as it was shown: the `viewId` of the preview's JSON
    #[arg(long, value_name = "VIEW_ID")]
    #[serde(default)]
    pub shown: Option<String>,
}

impl AsShown {
    /// Call it under the vault's lock. `view` gives what a preview would show now.
    pub fn ensure(&self, view: impl FnOnce() -> Result<String>) -> Result<()> {
        match &self.shown {
            Some(shown) if *shown != view_id(&view()?) => Err(changed_meanwhile()),
            _ => Ok(()),
        }
    }
}

/// The part of a listing to give.
#[derive(Args, Clone, Copy, Default, JsonSchema)]
pub struct Paging {
    /// Give at most this many
    #[arg(long, value_name = "N")]
    #[serde(default)]
    pub limit: Option<usize>,
    /// Pass over this many first
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    #[serde(default)]
    pub offset: usize,
}

impl Paging {
    /// How many come before the next part.
    pub fn end(&self, usual_limit: usize) -> usize {
        self.offset
            .saturating_add(self.limit.unwrap_or(usual_limit))
    }

    /// The wanted part of `all`, and how many come after it.
    pub fn cut<T>(&self, all: Vec<T>, usual_limit: usize) -> (Vec<T>, usize) {
        let limit = self.limit.unwrap_or(usual_limit);
        let omitted = all.len().saturating_sub(self.offset).saturating_sub(limit);
        let wanted = all.into_iter().skip(self.offset).take(limit);
        (wanted.collect(), omitted)
    }
}

/// The notes whose past is asked about: those at a path, which need not exist any more, or else
/// the memory files.
pub struct Place<'a> {
    vault: &'a Vault,
    path: Option<String>,
}

impl<'a> Place<'a> {
    pub fn of(vault: &'a Vault, given: Option<&str>) -> Result<Place<'a>> {
        let path = given.map(|given| match SafePath::to_read(vault, given) {
            Ok(path) => Ok(path.to_string()),
            // An excluded note has the past of one that never was.
            Err(error) if error.code == Code::NotFound => Ok(path::follow("", given)),
            Err(error) => Err(error),
        });
        Ok(Place {
            vault,
            path: path.transpose()?,
        })
    }

    pub fn has(&self, file: &str) -> bool {
        match &self.path {
            Some(place) => file == place || path::below(file, place).is_some(),
            None => Account::was_memory(self.vault, file),
        }
    }
}

/// The ISO date or time that `flag` was given, if any.
pub fn day(flag: &str, given: &Option<String>) -> Result<Option<ZonedDateTime>> {
    let read = |text: &String| {
        let message = || format!("`{text}` is no date, so {flag} cannot take it");
        clock::moment(text).ok_or_else(|| Error::usage(message(), "write it like 2026-03-06"))
    };
    given.as_ref().map(read).transpose()
}

/// Pairs each old text with a new one. There is no count, one for all, or one for each.
pub fn replacements(old: &[Text], new: &[Text], counts: &[usize]) -> Result<Vec<Replacement>> {
    if old.is_empty()
        || new.len() != old.len()
        || ![0, 1, old.len()].contains(&counts.len())
        || counts.contains(&0)
    {
        let hint = "give one `--new` for each `--old`; a count is 1 or more, for all or for each";
        return Err(Error::usage("the replacements do not pair up", hint));
    }
    let replacement = |(index, (old, new)): (usize, (&Text, &Text))| Replacement {
        old: old.to_string(),
        new: new.to_string(),
        count: counts.get(index).or(counts.first()).copied().unwrap_or(1),
    };
    Ok(old.iter().zip(new).enumerate().map(replacement).collect())
}
