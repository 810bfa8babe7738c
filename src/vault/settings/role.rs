//! `roles:` in the settings: what a caller may read and write. A role only narrows the zones.

use std::sync::Arc;

use serde::Deserialize;

use super::globs::Globs;
use super::{FILE, Settings};
use crate::error::{Code, Error, Result};
use crate::markdown::normalize::folded;
use crate::vault::path;

/// By default it allows nothing.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Role {
    #[serde(skip)]
    pub name: String,
    /// The actor who has it.
    #[serde(skip)]
    pub holder: String,
    pub read: Paths,
    pub write: Paths,
    pub propose_only: bool,
    /// Whether it may decide the proposals of others.
    pub ratify: bool,
}

/// Globs, of which those that start with `!` take paths out again.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(try_from = "Vec<Option<String>>")]
pub struct Paths {
    pub included: Globs,
    except: Globs,
}

impl TryFrom<Vec<Option<String>>> for Paths {
    type Error = String;

    fn try_from(items: Vec<Option<String>>) -> Result<Paths, String> {
        let (mut included, mut except) = (Vec::new(), Vec::new());
        for glob in items.iter().map(|it| it.as_deref().unwrap_or("").trim()) {
            match glob.strip_prefix('!') {
                // YAML reads an unquoted `!!HR/**` as a tag on nothing. To skip it would open that folder.
                _ if matches!(glob, "" | "!") => {
                    return Err(
                        "has an empty item\nput each glob in quotes, like \"!HR/**\"".into(),
                    );
                }
                Some(rest) => except.push(Some(rest.trim().to_owned())),
                None => included.push(Some(glob.to_owned())),
            }
        }
        Ok(Paths {
            included: included.try_into()?,
            except: except.try_into()?,
        })
    }
}

impl Paths {
    pub fn covers(&self, path: &str) -> bool {
        self.included.covers(path) && !self.except.covers(path)
    }
}

impl Role {
    pub fn reads_all(&self) -> bool {
        self.read.except.is_empty() && self.read.included.covers_everything()
    }

    pub fn writes(&self, file: &str) -> bool {
        self.read.covers(file) && self.write.covers(file)
    }

    /// Whether it may neither read `path`, nor anything in a folder of that name.
    pub fn reads_nothing_at(&self, path: &str) -> bool {
        let leads_there = |glob: &String| {
            let (glob, path) = (folded(glob).replace('\\', "/"), folded(path));
            let mut parts = glob.trim_start_matches("./").trim_matches('/').split('/');
            let differs = |name| parts.next().filter(|part| *part != name);
            let first_difference = path.split('/').find_map(differs);
            first_difference.is_none_or(|part| part.contains(['*', '?', '[', '{']))
        };
        let may_hold_some =
            || !path::is_note(path) && self.read.included.written.iter().any(leads_there);
        !path.is_empty()
            && (self.read.except.covers(path) || !(self.read.covers(path) || may_hold_some()))
    }
}

impl Settings {
    /// A role that the settings lack gets nothing.
    pub fn role(&self, name: &str, holder: &str) -> Result<Arc<Role>> {
        let role = self.roles.get(name).ok_or_else(|| {
            let message = format!("this vault has no role `{name}`, so the caller may do nothing");
            let hint = format!("a person can add it under `roles:` in {FILE}");
            Error::new(Code::ForbiddenZone, message, hint)
        })?;
        Ok(Arc::new(Role {
            name: name.to_owned(),
            holder: holder.to_owned(),
            ..role.clone()
        }))
    }
}
