//! Where an `@import` leads: to exactly that path, from the folder of the file that holds it.

use super::resolve::{Resolution, Resolver};
use super::rewrite;
use crate::markdown::Note;
use crate::markdown::link::Syntax;
use crate::vault::path;
use crate::vault::profile::kind::NoteKind;

/// The paths that `note`, which lies at `from`, imports. Any may be missing, or start with `../`.
pub fn imported(from: &str, note: &Note) -> Vec<String> {
    let links = note.structure().links.iter();
    links
        .filter(|link| link.syntax == Syntax::Import)
        .map(|link| path::follow(path::parent(from), &rewrite::file_of(link)))
        .collect()
}

/// Whether `file` can only be a path, unlike `app.route`, `orla.bsky.social` or `scope/pkg.js`.
pub fn is_surely_a_path(file: &str) -> bool {
    path::is_note(file) || rewrite::starts_with_dots(file)
}

impl Resolver<'_> {
    pub(super) fn import(&self, from: &str, file: &str) -> Resolution {
        let kind = self.vault.kind(from);
        let mut places = vec![path::follow(path::parent(from), file)];
        // No host expands these. An agent follows them, and also looks from the root.
        if kind != NoteKind::Instructions && !rewrite::starts_with_dots(file) {
            places.push(path::follow("", file));
        }
        if let Some(index) = places.iter().find_map(|place| self.index_of(place)) {
            return Resolution::Found(index);
        }
        let may_exist = |place: &String| {
            self.vault.zones.excludes_for_all(place)
                || self.vault.source.kind(place).is_some()
                || self.ignored().covers(place, false)
        };
        let is_dead = kind != NoteKind::Other
            && is_surely_a_path(file)
            && !places.iter().any(may_exist)
            && (kind == NoteKind::Instructions || !self.is_beyond_memory(from, file));
        if is_dead {
            Resolution::NoFile
        } else {
            Resolution::Alive
        }
    }
}
