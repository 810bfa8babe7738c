//! A vault: its files, settings, profile and zones, and how its links resolve.

pub mod files;
pub mod links;
pub mod locate;
pub mod memories;
pub mod path;
pub mod profile;
pub mod records;
pub mod settings;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use crate::error::Result;
use crate::markdown::Note;
pub use files::disk::Disk;
use files::overlay::{Content, Overlay};
use files::readable::Readable;
use files::{Source, Unreadable};
use memories::Memories;
use profile::ProfileName;
use profile::layout::Layout;
use settings::role::Role;
use settings::zones::Zones;
use settings::{LimitFlags, Settings};

/// One state of a vault: on disk, in git's index, or in a commit.
#[derive(Clone)]
pub struct Vault {
    /// Where it lies on disk, or would.
    pub root: PathBuf,
    pub source: Arc<dyn Source>,
    pub settings: Arc<Settings>,
    pub zones: Arc<Zones>,
    pub layout: Arc<Layout>,
    memories: Arc<OnceLock<Memories>>,
    instructions: Arc<OnceLock<BTreeSet<String>>>,
    /// The vault that this one was derived from, whose parsed memories it reuses.
    earlier: Option<Arc<Vault>>,
}

impl Vault {
    /// The vault on disk at `root`. A `profile` overrules the settings.
    pub fn open(root: &Path, profile: Option<ProfileName>) -> Result<Vault> {
        Vault::read(root, Arc::new(Disk::new(root)), profile)
    }

    /// The vault whose files are in `source`.
    pub fn read(
        root: &Path,
        source: Arc<dyn Source>,
        profile: Option<ProfileName>,
    ) -> Result<Vault> {
        let mut settings = Settings::read(&*source)?;
        settings.profile = profile.or(settings.profile);
        let zones = Zones::read(&*source)?;
        Ok(Vault::with(root, source, settings, zones))
    }

    pub fn with(root: &Path, source: Arc<dyn Source>, settings: Settings, zones: Zones) -> Vault {
        Vault::after(None, root, source, settings, zones)
    }

    fn after(
        earlier: Option<&Vault>,
        root: &Path,
        source: Arc<dyn Source>,
        settings: Settings,
        zones: Zones,
    ) -> Vault {
        let source = match zones.partial_role() {
            Some(role) => Readable::shared(source, role.clone()),
            None => source,
        };
        let layout = Layout::detect(
            root,
            &*source,
            &settings,
            &zones,
            earlier.map(|it| &*it.layout),
        );
        Vault {
            root: root.to_owned(),
            source,
            settings: settings.into(),
            zones: zones.into(),
            layout: layout.into(),
            memories: Arc::default(),
            instructions: Arc::default(),
            earlier: earlier.map(|it| {
                Arc::new(Vault {
                    earlier: None,
                    ..it.clone()
                })
            }),
        }
    }

    /// The settings and zones of the vault at `root`, with none of its memory read.
    pub fn settings_only(root: &Path) -> Result<Vault> {
        Vault::settings_in(root, files::work_tree::files(root)?)
    }

    /// The same, of the files in `source`.
    pub fn settings_in(root: &Path, source: Arc<dyn Source>) -> Result<Vault> {
        let mut settings = Settings::read(&*source)?;
        settings.profile = Some(ProfileName::Notes);
        let zones = Zones::read(&*source)?;
        Ok(Vault::with(root, source, settings, zones))
    }

    /// As [`Vault::read`], but settings that are invalid give way to the defaults.
    pub fn read_leniently(root: &Path, source: Arc<dyn Source>) -> Vault {
        let settings = Settings::read(&*source).unwrap_or_default();
        let zones = Zones::read(&*source).unwrap_or_default();
        Vault::with(root, source, settings, zones)
    }

    /// Other files under this vault's profile and settings.
    pub fn with_source(&self, source: Arc<dyn Source>) -> Vault {
        let mut settings = Settings::clone(&self.settings);
        // A vault with no memory yet gets the profile of the memory that it is given.
        if self.layout.profile.name != ProfileName::Notes {
            settings.profile = Some(self.layout.profile.name);
        }
        Vault::after(
            Some(self),
            &self.root,
            source,
            settings,
            Zones::clone(&self.zones),
        )
    }

    /// Other files under this vault's settings, with the profile recognised anew.
    pub fn with_profile_of(&self, source: Arc<dyn Source>) -> Vault {
        let (settings, zones) = (Settings::clone(&self.settings), Zones::clone(&self.zones));
        Vault::with(&self.root, source, settings, zones)
    }

    /// These files with some of them changed.
    pub fn with_changes(&self, changes: Vec<(String, Content)>) -> Vault {
        if changes.is_empty() {
            return self.clone();
        }
        self.with_source(Overlay::shared(&self.source, changes))
    }

    /// As a caller with this role has it.
    pub fn for_role(mut self, role: Option<&Arc<Role>>) -> Vault {
        if let Some(role) = role {
            Arc::make_mut(&mut self.zones).role = Some(role.clone());
        }
        match self.zones.partial_role() {
            Some(_) => self.with_profile_of(self.source.clone()),
            None => self,
        }
    }

    /// With the guard's settings overruled, where `flags` say anything.
    pub fn with_limits(mut self, flags: LimitFlags) -> Vault {
        let guard = &mut Arc::make_mut(&mut self.settings).guard;
        guard.max_deletions = flags.max_deletions.unwrap_or(guard.max_deletions);
        guard.max_deleted_lines = flags.max_deleted_lines.unwrap_or(guard.max_deleted_lines);
        guard.strict |= flags.strict;
        self
    }

    pub fn note(&self, path: &str) -> Result<Note, Unreadable> {
        self.source.read(path).map(|it| Note::of_file(path, it))
    }
}
