//! `.ledger/permissions.yaml`, in VaultLedger's format: which parts of a vault an agent may touch.

use std::sync::Arc;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::globs::Globs;
use super::load::{document, invalid, load};
use super::role::Role;
use crate::error::Result;
use crate::sort::StableSort;
use crate::vault::files::{Destination, Source};

pub const FILE: &str = ".ledger/permissions.yaml";

/// Excluded whatever the file says.
const RESERVED: [&str; 3] = [".ledger", ".git", ".obsidian"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Zone {
    Scratch,
    Agent,
    Trusted,
    Excluded,
}

pub const ZONES: [(&str, Zone); 4] = [
    ("scratch", Zone::Scratch),
    ("agent", Zone::Agent),
    ("trusted", Zone::Trusted),
    ("excluded", Zone::Excluded),
];

/// What an agent may do in the trusted zone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TrustedMode {
    /// Only read.
    Safe,
    /// Read and propose.
    #[default]
    Assisted,
    /// As `Assisted`, but changes under `auto_apply` apply at once.
    Autonomous,
}

pub const MODES: [(&str, TrustedMode); 3] = [
    ("safe", TrustedMode::Safe),
    ("assisted", TrustedMode::Assisted),
    ("autonomous", TrustedMode::Autonomous),
];

#[derive(Clone, Debug, Default)]
pub struct Zones {
    pub mode: TrustedMode,
    excluded: Globs,
    /// One glob each. The first that covers a path decides: overrides come before the zones' own
    /// globs, and among either the most specific is first.
    ranked: Vec<(Globs, Zone)>,
    /// The caller's. What it may not read is excluded too.
    pub role: Option<Arc<Role>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Permissions {
    #[serde(rename = "version")]
    _version: IgnoredAny,
    mode: TrustedMode,
    zones: ZoneGlobs,
    overrides: Vec<Override>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ZoneGlobs {
    scratch: Globs,
    agent: Globs,
    trusted: Globs,
    excluded: Globs,
}

#[derive(Deserialize)]
struct Override {
    glob: Option<String>,
    zone: Option<Zone>,
}

impl Zones {
    pub fn read(source: &dyn Source) -> Result<Zones> {
        let file: Permissions = load(FILE, &document(source, FILE)?)?;
        let compile = |key: &str, glob: String| {
            let hint = "write globs like \"Clippings/**\"";
            Globs::new(vec![glob])
                .map_err(|cause| invalid(FILE, key, &format!("is wrong: {cause}"), hint))
        };
        let mut overrides = Vec::new();
        for (number, item) in (1..).zip(file.overrides) {
            let key = format!("overrides.{number}");
            let Some((glob, zone)) = item.glob.zip(item.zone) else {
                let hint = "write `- {glob: \"Drafts/**\", zone: agent}`";
                return Err(invalid(FILE, &key, "needs a `glob` and a `zone`", hint));
            };
            overrides.push((compile(&key, glob)?, zone));
        }
        let mut bases = Vec::new();
        // In the order in which they win a tie.
        for (globs, zone) in [
            (file.zones.scratch, Zone::Scratch),
            (file.zones.agent, Zone::Agent),
            (file.zones.trusted, Zone::Trusted),
        ] {
            for glob in globs.written {
                bases.push((compile("zones", glob)?, zone));
            }
        }
        for group in [&mut overrides, &mut bases] {
            group.stable_sort_by_key(|(glob, _)| std::cmp::Reverse(specificity(glob)));
        }
        Ok(Zones {
            mode: file.mode,
            excluded: file.zones.excluded,
            ranked: [overrides, bases].concat(),
            role: None,
        })
    }

    /// The caller's role, if there is something that it may not read.
    pub fn partial_role(&self) -> Option<&Arc<Role>> {
        self.role.as_ref().filter(|role| !role.reads_all())
    }

    fn is_beyond_role(&self, path: &str) -> bool {
        self.partial_role()
            .is_some_and(|role| role.reads_nothing_at(path))
    }

    pub fn of(&self, path: &str) -> Zone {
        if is_reserved(path) || self.is_beyond_role(path) {
            Zone::Excluded
        } else {
            self.as_listed(path)
        }
    }

    /// Whether the file's globs exclude `path`, leaving the reserved folders aside.
    pub fn lists_as_excluded(&self, path: &str) -> bool {
        self.as_listed(path) == Zone::Excluded
    }

    fn as_listed(&self, path: &str) -> Zone {
        if self.excluded.covers(path) {
            return Zone::Excluded;
        }
        let first = self.ranked.iter().find(|(glob, _)| glob.covers(path));
        first.map_or(Zone::Trusted, |(_, zone)| *zone)
    }

    /// The globs of one zone, as they are written.
    pub fn globs(&self, zone: Zone) -> impl Iterator<Item = &String> {
        let ranked = self.ranked.iter().filter(move |(_, own)| *own == zone);
        let excluded = (zone == Zone::Excluded).then_some(&self.excluded);
        let all = excluded.into_iter().chain(ranked.map(|(globs, _)| globs));
        all.flat_map(|globs| &globs.written)
    }

    pub fn excludes(&self, path: &str) -> bool {
        self.excludes_for_all(path) || self.is_beyond_role(path)
    }

    /// Leaving the role aside. A link there counts as alive, and one to what only a role lacks as dead.
    pub fn excludes_for_all(&self, path: &str) -> bool {
        is_reserved(path)
            || if self.ranked.iter().any(|(_, zone)| *zone == Zone::Excluded) {
                self.lists_as_excluded(path)
            } else {
                self.excluded.covers(path)
            }
    }

    /// Whether `path` is excluded, or is a symlink to something that is.
    pub fn hides(&self, source: &dyn Source, path: &str) -> bool {
        self.excludes(path)
            || matches!(source.destination(path), Some(Destination::Inside(real)) if self.excludes(&real))
    }
}

pub fn is_reserved(path: &str) -> bool {
    let reserved = |part: &str| RESERVED.iter().any(|name| name.eq_ignore_ascii_case(part));
    crate::vault::path::is_hidden(path) && path.split('/').any(reserved)
}

fn specificity(glob: &Globs) -> usize {
    let parts = glob.written.iter().flat_map(|glob| glob.split('/'));
    parts
        .filter(|part| !matches!(*part, "*" | "**" | "."))
        .count()
}
