//! The hook's own arguments. A host reads a usage error as a refusal, so there is none.

use std::ffi::OsString;
use std::path::PathBuf;

use crate::digest;
use crate::hosts::Host;

#[derive(Default)]
pub struct Flags {
    pub host: Option<&'static Host>,
    pub vault: Option<PathBuf>,
    pub user: bool,
    pub plugin: bool,
}

impl Flags {
    /// Passes over whatever it does not know.
    pub fn parse(arguments: &[OsString]) -> Flags {
        let mut flags = Flags::default();
        let mut words = arguments.iter().skip(1);
        while let Some(word) = words.next() {
            let word = word.to_string_lossy();
            let (name, joined) = match (word.strip_prefix("-C"), word.split_once('=')) {
                (Some(""), _) | (None, None) => (&*word, None),
                (Some(value), _) => ("-C", Some(value.trim_start_matches('='))),
                (None, Some((name, value))) => (name, Some(value)),
            };
            let mut value = || joined.map(OsString::from).or_else(|| words.next().cloned());
            match name {
                "--host" => flags.host = value().and_then(|name| Host::named(name.to_str()?)),
                "--vault" | "-C" => flags.vault = value().map(PathBuf::from),
                "--user" => flags.user = true,
                "--plugin" => flags.plugin = true,
                _ => {}
            }
        }
        flags
    }

    /// A name for the settings that this hook is in, which are the `host`'s.
    pub fn installation(&self, host: &Host) -> String {
        let marks = format!(
            "{} {} {} {:?}",
            host.name, self.user, self.plugin, self.vault
        );
        digest::short(marks.as_bytes())
    }
}
