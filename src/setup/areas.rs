//! Where a vault's memory is or will be, as patterns that zones and git attributes can both use.

use crate::vault::profile::layout::{FileRole, MAIN_FILES};
use crate::vault::profile::{DAILY_FOLDER, Dailies, ProfileName, Topics};
use crate::vault::settings::globs::Globs;
use crate::vault::settings::obsidian::{Inbox, Obsidian};
use crate::vault::{Vault, path};

/// Globs from the vault's root, for every memory file but the memory notes, and for the inbox.
pub fn memory_globs(vault: &Vault) -> Vec<String> {
    let layout = &vault.layout;
    let beside = |name: &str| literal(&path::join(layout.folder(), name));
    let below = |folder: &str| path::join(&literal(folder), "**");
    let mut globs = vec![
        literal(layout.main.as_deref().unwrap_or(MAIN_FILES[0])),
        literal(&vault.archive()),
        match Inbox::of(vault) {
            Inbox {
                folder,
                is_shared: true,
            } => format!("{}/[0-9]*-[0-9][0-9]-[0-9][0-9].md", literal(&folder)),
            Inbox { folder, .. } => below(&folder),
        },
    ];
    globs.extend((layout.profile.name == ProfileName::Notes).then(|| below(DAILY_FOLDER)));
    match layout.profile.topics {
        Topics::None => {}
        Topics::Named(names) => globs.extend(names.iter().map(|name| beside(name))),
        // The vault is the memory bank itself.
        Topics::Folder(_) if layout.role("topic.md").is_some() => globs.push(below("")),
        Topics::Folder(folder) => globs.push(below(folder)),
        Topics::Indexed if layout.is_dedicated() => globs.push(below(layout.folder())),
        Topics::Indexed => globs.push(below(&path::join(layout.folder(), "memory"))),
    }
    for dailies in layout.profile.dailies {
        let glob = match dailies {
            // A folder that is there may hold a person's notes too.
            Dailies::Dated(folder)
                if vault.source.is_folder(folder) && !globs.contains(&below(folder)) =>
            {
                format!("{folder}/**/[0-9]*.md")
            }
            Dailies::All(folder) | Dailies::Dated(folder) => below(folder),
        };
        globs.extend((!globs.contains(&glob)).then_some(glob));
    }
    let journal = Obsidian::read(&*vault.source)
        .daily
        .folder
        .map(|it| below(&it));
    globs.extend(
        journal.filter(|it| layout.profile.name != ProfileName::Openclaw && !globs.contains(it)),
    );
    let so_far = Globs::new(globs.clone()).unwrap_or_default();
    let is_left_out = |file: &&String| {
        !so_far.covers(file) && layout.role(file).is_some_and(|role| role != FileRole::Note)
    };
    let files = vault.guarded_files();
    globs.extend(files.iter().filter(is_left_out).map(|file| literal(file)));
    globs
}

/// A glob that matches `name` alone.
pub fn literal(name: &str) -> String {
    globset::escape(name)
}
