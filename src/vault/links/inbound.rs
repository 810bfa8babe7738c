//! Finds the links that lead to a file.

use super::resolve::{Resolution, Resolver};
use crate::markdown::Note;
use crate::markdown::link::{self, Link};
use crate::parallel;
use crate::vault::files::walk::Readability;
use crate::vault::path;

/// A note, and its links to the file that was asked about.
pub struct Referrer {
    pub path: String,
    pub note: Note,
    pub links: Vec<Link>,
}

impl Resolver<'_> {
    /// The notes that link to `file`, by path. Links in `%%` comments count, as in Obsidian.
    pub fn inbound(&self, file: &str) -> Vec<Referrer> {
        let Some(wanted) = self.index_of(file) else {
            return Vec::new();
        };
        let referrers = parallel::map(&self.files, 32, |from| {
            let readable = from.state == Readability::Readable && path::is_note(&from.path);
            let note = readable.then(|| self.vault.note(&from.path))?.ok()?;
            let leads_here = |syntax, target: &str| {
                let file = target.split('#').next().unwrap_or(target);
                self.resolve(&from.path, syntax, file) == Resolution::Found(wanted)
            };
            let body = if link::all_candidates(&note.text, note.body, |s, target| {
                !leads_here(s, target)
            }) {
                &[]
            } else {
                note.structure().links.as_slice()
            };
            let links = note.frontmatter_links().chain(body.iter().cloned());
            let links: Vec<Link> = links
                .filter(|link| leads_here(link.syntax, &link.target))
                .collect();
            (!links.is_empty()).then(|| {
                Box::new(Referrer {
                    path: from.path.clone(),
                    note,
                    links,
                })
            })
        });
        referrers
            .into_iter()
            .flatten()
            .map(|referrer| *referrer)
            .collect()
    }
}
