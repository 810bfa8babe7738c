//! `recall --verify`: where its receipt comes from, and how receipts and their verdicts are shown.

use std::borrow::Cow;
use std::convert::Infallible;
use std::fs::File;
use std::io::Read;
use std::str::FromStr;

use schemars::{Schema, SchemaGenerator, json_schema};
use serde_json::{Value, json};

use crate::markdown::text;
use crate::memory::query::receipt::{Receipt, Verification};
use crate::ops::input::read_stdin;
use crate::ops::prelude::*;

const MOST_BYTES: usize = 16 * 1024 * 1024;

/// A receipt as JSON or as its text. On the command line it may be a file's name, or `-`.
#[derive(Clone)]
pub struct GivenReceipt(String);

impl FromStr for GivenReceipt {
    type Err = Infallible;

    fn from_str(argument: &str) -> Result<GivenReceipt, Infallible> {
        Ok(GivenReceipt(argument.into()))
    }
}

impl JsonSchema for GivenReceipt {
    fn schema_name() -> Cow<'static, str> {
        "GivenReceipt".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"anyOf": [{"type": "object"}, {"type": "string"}]})
    }
}

impl GivenReceipt {
    pub fn json(&self, context: &Context) -> Result<Value> {
        let given = &self.0;
        let bytes = if given.trim_start().starts_with('{') {
            given.clone().into_bytes()
        } else if !context.caller.may(Right::NameAnyPath) {
            let message = "`verify` takes the receipt itself here, not a file's name";
            let hint = "pass the `receipt` of the earlier reply as its value";
            return Err(Error::usage(message, hint));
        } else if given == "-" {
            read_stdin(MOST_BYTES)?
        } else {
            let mut bytes = Vec::new();
            File::open(context.here.join(given))
                .and_then(|file| file.take(MOST_BYTES as u64 + 1).read_to_end(&mut bytes))
                .map_err(|cause| Error::io(format!("read the receipt {given}"), cause))?;
            bytes
        };
        let hint = "give what `memvet recall --receipt --json` printed";
        if bytes.len() > MOST_BYTES {
            return Err(Error::usage("a receipt may be 16 MiB at most", hint));
        }
        serde_json::from_str(&text::decode(bytes).0)
            .map_err(|cause| Error::usage(format!("the receipt is not JSON: {cause}"), hint))
    }
}

pub fn show(receipt: &Receipt, screen: &mut Screen) {
    let sources = counted(receipt.sources.len(), "source");
    screen.end().put(Style::Strong, "receipt");
    screen.plain(format!(" {}: {sources}", receipt.digest));
    if let Some(commit) = receipt.commit.as_ref().and_then(|it| it.get(..10)) {
        screen.plain(format!(" at commit {commit}"));
    }
    for flag in &receipt.flags {
        screen.plain(", ").put(Style::Warning, flag);
    }
    let hint = "save it with `--json`, and check it later with `memvet recall --verify FILE`";
    screen.end().help("", hint);
}

pub fn show_verification(verification: &Verification, screen: &mut Screen) {
    for it in &verification.changes {
        let place = || format!("{}:{}", it.path, it.line);
        screen.put(Style::Strong, it.id.clone().unwrap_or_else(place));
        let mut said = match it.change {
            "gone" => vec!["is gone".to_owned()],
            "changed" if it.now.is_none() => vec!["was edited or removed".to_owned()],
            "changed" => vec!["was edited".to_owned()],
            _ => Vec::new(),
        };
        if let Some(now) = json!(it.now).as_str().filter(|now| *now != it.was) {
            said.push(format!("is now {now} (it was {})", it.was));
        }
        screen.line(format!(" {}", said.join(" and ")));
    }
    let sources = counted(verification.sources, "source");
    match verification.changes.len() {
        0 => screen
            .put(Style::Good, "the receipt holds")
            .line(format!(": {sources} unchanged")),
        changed => screen
            .put(Style::Bad, "the receipt no longer holds")
            .line(format!(": {changed} of {sources} changed"))
            .help("", "recall again before relying on the answer"),
    };
}
