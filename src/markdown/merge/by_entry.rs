//! Merges two clones' copies of a memory file, entry by entry. What either added stays, what either
//! removed goes, and only two different edits of one entry conflict.

use std::collections::{HashMap, HashSet};

use super::merge;
use super::pieces::{Piece, Pieces, is_separator};
use crate::markdown::diff::{self, Hunk};
use crate::markdown::edit::document::{Document, Line};
use crate::markdown::entry::EntryFormat;

/// The share of its words that a piece must keep to count as edited, and not as replaced.
const MIN_WORD_SIMILARITY: f32 = 0.6;
/// How far from its old place an edited piece is sought.
const SEARCH_DISTANCE: usize = 8;

pub struct MergedFile {
    pub bytes: Vec<u8>,
    pub conflicts: usize,
}

/// `texts` are the base, ours and theirs. If the file `holds_facts`, one fact with two dates is one fact.
pub fn merge_entries(texts: [&str; 3], format: EntryFormat, holds_facts: bool) -> MergedFile {
    let [base, mut ours, mut theirs] = texts.map(|text| Pieces::parse(text, format));
    let conflicts = merge_edits(&base, &mut ours, &mut theirs);
    drop_shared_additions(&base, &ours, &mut theirs, holds_facts);
    // Each piece stands in for a line, so that no merge can cut one.
    let as_lines = |side: &Pieces| {
        let lines = side.texts().into_iter().map(Line::new);
        side.document.with_lines(lines.collect())
    };
    let order = merge(&as_lines(&base), &as_lines(&ours), &as_lines(&theirs)).document;
    let lines = join_pieces(&order.texts(), [&base, &ours, &theirs], format);
    let mut document = ours.document.with_lines(lines);
    document.final_newline |= conflicts > 0;
    MergedFile {
        bytes: document.to_bytes(),
        conflicts,
    }
}

/// For a file that makes sense only whole: if both sides changed it, a person decides.
pub fn merge_whole(texts: [&str; 3]) -> MergedFile {
    let [base, ours, theirs] = texts;
    if ours == base || theirs == base || theirs == ours {
        let bytes = if ours == base { theirs } else { ours }.into();
        return MergedFile {
            bytes,
            conflicts: 0,
        };
    }
    let [mut ours, theirs] = [ours, theirs].map(Document::parse);
    let hunks = diff::hunks(&ours.texts(), &theirs.texts());
    let conflicts = hunks.len();
    for Hunk { old, new } in hunks.into_iter().rev() {
        let both = with_conflict_markers(&ours.lines[old.clone()], &theirs.lines[new]);
        ours.lines.splice(old, both);
    }
    let bytes = ours.to_bytes();
    MergedFile { bytes, conflicts }
}

fn with_conflict_markers(ours: &[Line], theirs: &[Line]) -> Vec<Line> {
    let [start, middle, end] =
        ["<<<<<<< ours", "=======", ">>>>>>> theirs"].map(|text| [Line::new(text)]);
    [&start, ours, &middle, theirs, &end].concat()
}

/// What became of a piece that one side no longer has.
#[derive(Clone, Copy)]
enum PieceFate {
    Removed,
    /// This one piece took its place, with mostly other words.
    Replaced(usize),
    Edited(usize),
}

/// The fate of each piece of `old` that `new` lacks, by its position in `old`.
fn fates(old: &[String], new: &[String]) -> HashMap<usize, PieceFate> {
    let (had, has): (HashSet<_>, HashSet<_>) = (old.iter().collect(), new.iter().collect());
    let mut fates = HashMap::new();
    for hunk in diff::hunks(old, new) {
        let mut fresh = Vec::from_iter(hunk.new.filter(|at| !had.contains(&new[*at])));
        for at in hunk.old.clone().filter(|at| !has.contains(&old[*at])) {
            let similarity = |other: &usize| diff::word_similarity(&old[at], &new[*other]);
            let near = fresh
                .iter()
                .take(SEARCH_DISTANCE)
                .map(similarity)
                .enumerate();
            let fate = match near.max_by(|a, b| a.1.total_cmp(&b.1)) {
                Some((rank, ratio)) if ratio >= MIN_WORD_SIMILARITY => {
                    PieceFate::Edited(fresh.remove(rank))
                }
                Some(_) if hunk.old.len() == 1 => PieceFate::Replaced(fresh[0]),
                _ => PieceFate::Removed,
            };
            fates.insert(at, fate);
        }
    }
    fates
}

/// Where both sides changed one piece, merges their two versions. Returns the number of conflicts.
fn merge_edits(base: &Pieces, ours: &mut Pieces, theirs: &mut Pieces) -> usize {
    use PieceFate::{Edited, Removed, Replaced};
    let old = base.texts();
    let [our_fates, their_fates] = [&*ours, &*theirs].map(|side| fates(&old, &side.texts()));
    let (mut conflicts, mut absorbed) = (0, HashSet::new());
    for (at, our_fate) in our_fates {
        let (piece, lines) = match (our_fate, their_fates.get(&at).copied()) {
            (Edited(a) | Replaced(a), Some(Edited(b) | Replaced(b))) => {
                absorbed.insert(b);
                let (one, other) = (&mut ours.all[a], &theirs.all[b]);
                if let Some(lines) = both_edits(&base.all[at], one, other) {
                    one.lines = lines;
                    continue;
                }
                let lines = with_conflict_markers(&one.lines, &other.lines);
                (one, lines)
            }
            (Edited(a), Some(Removed)) => {
                let lines = with_conflict_markers(&ours.all[a].lines, &[]);
                (&mut ours.all[a], lines)
            }
            (Removed, Some(Edited(b))) => {
                let lines = with_conflict_markers(&[], &theirs.all[b].lines);
                (&mut theirs.all[b], lines)
            }
            _ => continue,
        };
        piece.lines = lines;
        conflicts += 1;
    }
    let mut places = 0..;
    theirs
        .all
        .retain(|_| places.next().is_some_and(|at| !absorbed.contains(&at)));
    conflicts
}

/// The piece with both edits, if they are the same or touch different lines of it.
fn both_edits(old: &Piece, one: &Piece, other: &Piece) -> Option<Vec<Line>> {
    if one.text() == other.text() {
        return Some(one.lines.clone());
    }
    let [old, one, other] = [old, one, other].map(|piece| Document::parse(&piece.text()));
    let merged = merge(&old, &one, &other);
    let lines = merged.document.texts().into_iter().map(Line::new);
    (!merged.overlaps).then(|| lines.collect())
}

fn drop_shared_additions(base: &Pieces, ours: &Pieces, theirs: &mut Pieces, holds_facts: bool) {
    let old: HashSet<String> = base.texts().into_iter().collect();
    let added = |piece: &Piece| {
        let (entry, text) = (piece.entry.as_ref()?, piece.text());
        let is_new = !old.contains(&text) && !text.starts_with("<<<<<<<");
        let said = if holds_facts {
            entry.text.trim_end_matches('.').to_lowercase()
        } else {
            text
        };
        is_new.then(|| (entry.section.subject.clone(), said))
    };
    let by_us: HashSet<_> = ours.all.iter().filter_map(added).collect();
    theirs
        .all
        .retain(|piece| added(piece).is_none_or(|fact| !by_us.contains(&fact)));
}

/// The pieces whose texts are `order`, each with the gap that belongs above it.
fn join_pieces(order: &[&str], sides: [&Pieces; 3], format: EntryFormat) -> Vec<Line> {
    let mut by_text = sides.map(|side| {
        let mut by_text: HashMap<String, Vec<&Piece>> = HashMap::new();
        for piece in side.all.iter().rev() {
            by_text.entry(piece.text()).or_default().push(piece);
        }
        by_text
    });
    let mut pieces = sides.iter().flat_map(|side| &side.all);
    let separated = pieces.find(|piece| piece.gap.iter().any(is_separator));
    let separator = separated.map_or_else(|| vec![Line::new("§")], |piece| piece.gap.clone());
    let (mut lines, mut after_entry) = (Vec::new(), false);
    for text in order {
        let [old, ours, theirs] = by_text.each_mut().map(|side| side.get_mut(*text)?.pop());
        let piece = match (old, ours, theirs) {
            (Some(old), Some(ours), Some(theirs)) if old.gap == ours.gap => theirs,
            (_, Some(piece), _) | (_, _, Some(piece)) | (Some(piece), _, _) => piece,
            _ => {
                lines.extend(text.lines().map(Line::new));
                continue;
            }
        };
        let joins_a_list =
            old.is_none() && after_entry && piece.entry.is_some() && !piece.follows_entry;
        lines.extend_from_slice(match (format, piece.gap.iter().any(is_separator)) {
            (EntryFormat::Block, false) if !lines.is_empty() => &separator,
            (EntryFormat::Block, true) if lines.is_empty() => &[],
            (EntryFormat::Item, _) if joins_a_list => &[],
            _ => &piece.gap,
        });
        lines.extend_from_slice(&piece.lines);
        after_entry = piece.entry.is_some();
    }
    let [old, ours, theirs] = sides.map(|side| &side.tail);
    lines.extend_from_slice(if old == ours { theirs } else { ours });
    lines
}
