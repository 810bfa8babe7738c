//! The little that `check` keeps of each note's links, so that it need not keep the note. It tells
//! which notes may have a bad link, and only those are read again.

use super::resolve::{Resolution, Resolver};
use crate::markdown::{Note, link};

/// Anchors are searched one by one, so only this many bytes of them are kept.
const MOST_ANCHOR_BYTES: usize = 2048;

#[derive(Default)]
pub struct LinkSummary {
    /// The note's own headings and block ids, one on each line.
    anchors: String,
    /// The listed files that it links to.
    pub files: Vec<usize>,
    /// Each link to a heading or block: the file, and what follows the `#`.
    subpaths: Vec<(usize, String)>,
    has_dead_link: bool,
}

impl LinkSummary {
    pub fn of(resolver: &Resolver, path: &str, note: &Note) -> LinkSummary {
        let mut summary = LinkSummary::default();
        let structure = note.structure();
        // A link to a heading that starts with `^` or `[` would be read as one to a block.
        let headings = note.outline().map(|heading| &heading.source);
        let headings = headings.filter(|source| !source.starts_with(['^', '[']));
        for anchor in headings.chain(&structure.block_ids) {
            let fits = summary.anchors.len() + anchor.len() < MOST_ANCHOR_BYTES;
            if fits && !anchor.contains(['#', '\n']) {
                summary.anchors.extend([anchor, "\n"]);
            }
        }
        for link in note.links().filter(|link| !link.commented) {
            let mut put_off = |file, subpath: &str| {
                summary.subpaths.push((file, subpath.to_owned()));
                Resolution::Found(file)
            };
            match resolver.resolve_with(path, link.syntax, &link.target, &mut put_off) {
                Resolution::Found(file) => summary.files.push(file),
                Resolution::Alive => {}
                _ => summary.has_dead_link |= !link::has_placeholder(&link.target),
            }
        }
        summary
    }

    /// Whether every link is certain to lead somewhere, given the summary of each listed file.
    pub fn is_sound<'a>(&self, of_file: impl Fn(usize) -> &'a LinkSummary) -> bool {
        let is_there = |(file, subpath): &(usize, String)| {
            let mut anchors = of_file(*file).anchors.lines();
            subpath.is_empty() || anchors.any(|anchor| anchor.eq_ignore_ascii_case(subpath))
        };
        !self.has_dead_link && self.subpaths.iter().all(is_there)
    }
}
