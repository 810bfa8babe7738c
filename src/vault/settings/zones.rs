//! `.ledger/permissions.yaml`, in VaultLedger's format: which parts of a vault an agent may touch.

use super::globs::Globs;
use super::reader::{self, Field};
use crate::error::Result;
use crate::vault::files::{Destination, Source};

pub const FILE: &str = ".ledger/permissions.yaml";

/// Excluded whatever the file says.
const RESERVED: [&str; 3] = [".ledger", ".git", ".obsidian"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Zone {
    Scratch,
    Agent,
    Trusted,
    Excluded,
}

/// In the order in which they win a tie.
pub const ZONES: [(&str, Zone); 4] = [
    ("scratch", Zone::Scratch),
    ("agent", Zone::Agent),
    ("trusted", Zone::Trusted),
    ("excluded", Zone::Excluded),
];

/// What an agent may do in the trusted zone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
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
}

impl Zones {
    pub fn read(source: &dyn Source) -> Result<Zones> {
        let document = reader::document(source, FILE)?;
        let root = Field::root(FILE, &document).at_version_1()?;
        let root = root.with_keys(&["version", "mode", "zones", "overrides"])?;
        let zones = root.get("zones").with_keys(&ZONES.map(|(name, _)| name))?;
        let mut overrides = Vec::new();
        for item in root.get("overrides").items()? {
            let (Some(glob), Some(zone)) =
                (item.get("glob").text()?, item.get("zone").choice(&ZONES)?)
            else {
                return Err(item.error(
                    "needs a `glob` and a `zone`",
                    "write `- {glob: \"Drafts/**\", zone: agent}`",
                ));
            };
            overrides.push((item.to_globs(vec![glob])?, zone));
        }
        let mut bases = Vec::new();
        for (name, zone) in ZONES
            .into_iter()
            .filter(|(_, zone)| *zone != Zone::Excluded)
        {
            let field = zones.get(name);
            for glob in field.globs()?.written {
                bases.push((field.to_globs(vec![glob])?, zone));
            }
        }
        for group in [&mut overrides, &mut bases] {
            group.sort_by_cached_key(|(glob, _)| std::cmp::Reverse(specificity(glob)));
        }
        Ok(Zones {
            mode: root.get("mode").choice(&MODES)?.unwrap_or_default(),
            excluded: zones.get("excluded").globs()?,
            ranked: [overrides, bases].concat(),
        })
    }

    pub fn of(&self, path: &str) -> Zone {
        if is_reserved(path) {
            Zone::Excluded
        } else {
            self.as_listed(path)
        }
    }

    /// Whether the file's own globs exclude `path`, be it reserved or not.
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
        if self.ranked.iter().any(|(_, zone)| *zone == Zone::Excluded) {
            self.of(path) == Zone::Excluded
        } else {
            is_reserved(path) || self.excluded.covers(path)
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
