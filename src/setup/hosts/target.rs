//! memvet's part in one of a host's files: a pair of functions from the file's text to its text,
//! one of which undoes the other.

use std::path::PathBuf;

use serde_json::{Map, Value};

use super::json::Json;
use super::launch::Launch;
use super::scope::Scope;
use super::settings_file::{self, SettingsFile};
use super::{hooks, server, signed, skill, toml, yaml};
use crate::hosts::{Component, Format, Host, HostFile};

#[derive(Clone)]
pub struct Target<'a> {
    pub scope: &'a Scope,
    pub host: &'static Host,
    pub format: Format,
    pub path: PathBuf,
}

impl Scope {
    pub fn targets(&self, host: &'static Host) -> impl Iterator<Item = Target<'_>> {
        let target = move |file: &HostFile| {
            Some(Target {
                scope: self,
                host,
                format: file.format,
                path: self.path(file)?,
            })
        };
        host.files.iter().filter_map(target)
    }

    pub fn targets_of(
        &self,
        host: &'static Host,
        part: Component,
    ) -> impl Iterator<Item = Target<'_>> {
        (self.targets(host)).filter(move |it| it.format.component() == part)
    }
}

impl Target<'_> {
    pub fn shown(&self) -> String {
        self.scope.show(&self.path)
    }

    /// Empty if it cannot be read.
    pub fn text(&self) -> String {
        settings_file::read(&self.path)
            .ok()
            .flatten()
            .unwrap_or_default()
    }

    /// What a JSON or YAML file holds.
    pub fn settings(&self) -> Result<Value, String> {
        Ok(self.json(&self.text())?.value())
    }

    pub fn with(&self, text: &str, launch: &Launch) -> Result<String, String> {
        let own = |new: String| Ok(signed::replacing(text, new));
        match self.format {
            Format::HookLists(shape) => {
                self.edit(text, |it| hooks::add(it, self.host, shape, launch))
            }
            Format::Servers(..) if self.is("toml") => toml::with(text, launch),
            Format::Servers(key, rest) => {
                self.edit(text, |it| server::add(it, key, &object(rest), launch))
            }
            Format::Manifest(keys) => self.edit(text, |json| {
                let mut missing = object(keys);
                missing.retain(|key, _| json.value().get(key).is_none());
                missing
                    .into_iter()
                    .for_each(|(key, value)| json.put(&[&key], value));
                Ok(())
            }),
            Format::Script => own(signed::script(launch)),
            Format::Plugin => own(signed::plugin(self.host, launch)),
            Format::Skill => own(signed::markdown(&skill::text(launch, self.scope.abilities))),
        }
    }

    pub fn without(&self, text: &str) -> Result<String, String> {
        match self.format {
            Format::HookLists(_) => self.edit(text, |json| {
                hooks::remove(json);
                Ok(())
            }),
            Format::Servers(..) if self.is("toml") => toml::without(text),
            Format::Servers(key, _) => self.edit(text, |json| server::remove(json, key)),
            Format::Manifest(keys) => self.edit(text, |json| {
                object(keys).keys().for_each(|key| json.take(&[key]));
                Ok(())
            }),
            Format::Script | Format::Plugin | Format::Skill => {
                Ok(signed::replacing(text, String::new()))
            }
        }
    }

    /// The commands in `text` that start memvet, whoever wrote them. A hook's has its event.
    pub fn find(&self, text: &str) -> Result<Vec<(String, Launch)>, String> {
        let for_each = |events: Vec<&str>, launch: Option<Launch>| {
            let pair = |event: &str| Some((event.to_owned(), launch.clone()?));
            events.into_iter().filter_map(pair).collect()
        };
        Ok(match self.format {
            Format::HookLists(_) => {
                let found = hooks::find(&self.json(text)?.value());
                found.into_iter().map(|it| (it.event, it.launch)).collect()
            }
            Format::Servers(..) if self.is("toml") => for_each(vec![""], toml::find(text)?),
            Format::Servers(key, _) => {
                for_each(vec![""], server::find(&self.json(text)?.value(), key)?)
            }
            Format::Script => {
                let event = self.path.file_stem().and_then(|it| it.to_str());
                let mut lines = text.lines().map(Launch::parse);
                for_each(
                    Vec::from_iter(event),
                    lines.find(|it| it.runs(hooks::COMMAND)),
                )
            }
            Format::Plugin => {
                let events = self.host.events.iter().map(|it| it.1);
                for_each(events.collect(), signed::launch_in_plugin(text))
            }
            Format::Manifest(_) | Format::Skill => Vec::new(),
        })
    }

    /// What the file's commands give as `--vault`.
    pub fn named_vaults(&self) -> Vec<PathBuf> {
        let found = self.find(&self.text()).unwrap_or_default();
        Vec::from_iter(found.iter().filter_map(|it| Some(it.1.vault()?.into())))
    }

    /// Changes the file by `edit`. Gives the text before, and the text after.
    pub fn change(
        &self,
        edit: impl Fn(&str) -> Result<String, String>,
    ) -> Result<(Option<String>, String), String> {
        let file = SettingsFile::open(self.scope, &self.path)?;
        let old = file.text.as_deref().unwrap_or("");
        let new = edit(old)?;
        // Hooks and a server may share a file.
        let strip = |text: &str| {
            let parts = self
                .scope
                .targets(self.host)
                .filter(|it| it.path == self.path);
            parts.fold(text.to_owned(), |text, it| {
                it.without(&text).unwrap_or(text)
            })
        };
        if new != old {
            file.change(&new, strip)?;
        }
        if self.format == Format::Script && signed::is_untouched(&new) {
            file.make_executable()?;
        }
        Ok((file.text, new))
    }

    fn is(&self, extension: &str) -> bool {
        self.path.extension().is_some_and(|it| it == extension)
    }

    fn json(&self, text: &str) -> Result<Json, String> {
        if self.is("yaml") {
            Json::parse(&yaml::read(text)?.to_string())
        } else {
            Json::parse(text)
        }
    }

    fn edit(
        &self,
        text: &str,
        edit: impl Fn(&mut Json) -> Result<(), String>,
    ) -> Result<String, String> {
        let mut json = self.json(text)?;
        let before = json.value();
        edit(&mut json)?;
        match json.value() {
            after if after == before => Ok(text.to_owned()),
            after if self.is("yaml") => yaml::update(text, &after),
            _ => Ok(json.finish()),
        }
    }
}

/// A JSON object in the table of hosts.
fn object(text: &str) -> Map<String, Value> {
    serde_json::from_str(text).unwrap_or_default()
}
