//! The places in a note that a link can point at: headings, blocks, and GitHub's slugs.

use std::collections::{HashMap, HashSet};

use unicode_normalization::char::is_combining_mark;

use crate::markdown::normalize::folded;
use crate::markdown::{Note, normalize};
use crate::sort::StableSort;
use crate::suggest;

#[derive(Debug, Default)]
pub struct Anchors {
    /// Each heading's level and source, in order.
    headings: Vec<(u8, String)>,
    /// Where in `headings` each normalised heading stands, by level and then in order.
    places: HashMap<String, Vec<(u8, usize)>>,
    blocks: HashSet<String>,
    slugs: HashSet<String>,
    /// The parts of an Excalidraw drawing are named in data that only its plugin reads.
    is_drawing: bool,
}

impl Anchors {
    pub fn of(note: &Note) -> Anchors {
        let structure = note.structure();
        let mut anchors = Anchors::default();
        let mut repeats: HashMap<String, usize> = HashMap::new();
        for heading in &structure.headings {
            if !heading.nested {
                let key = normalize::heading(&heading.source);
                let place = (heading.level, anchors.headings.len());
                anchors.places.entry(key).or_default().push(place);
                anchors
                    .headings
                    .push((heading.level, heading.source.clone()));
            }
            anchors.slugs.extend(explicit_id(&heading.source));
            let slug = slug(&heading.rendered);
            let seen = repeats
                .entry(slug.clone())
                .and_modify(|seen| *seen += 1)
                .or_insert(0);
            anchors.slugs.insert(if *seen == 0 {
                slug
            } else {
                format!("{slug}-{seen}")
            });
        }
        anchors
            .places
            .values_mut()
            .for_each(|places| places.stable_sort_by(Ord::cmp));
        anchors.is_drawing = note.values("excalidraw-plugin").next().is_some();
        anchors.blocks = structure
            .block_ids
            .iter()
            .map(|id| id.to_lowercase())
            .collect();
        for html in structure.verbatim.within(0..note.text.len()) {
            anchors.slugs.extend(html_ids(&note.text[html]));
        }
        anchors
    }

    /// Whether Obsidian finds `subpath`, the part of a link after its first `#`.
    pub fn has(&self, subpath: &str) -> bool {
        if self.is_drawing {
            return true;
        }
        if subpath.starts_with('^') || subpath.starts_with("[^") {
            return self.blocks.contains(&subpath.trim().to_lowercase());
        }
        // Each part is a later heading of a deeper level than the one before.
        let (mut from, mut above) = (0, 0);
        for part in subpath.split('#').filter(|part| !part.trim().is_empty()) {
            let Some(places) = self.places.get(&normalize::heading(part)) else {
                return false;
            };
            let next_at = |level| places.get(places.partition_point(|at| *at < (level, from)));
            let later = (above + 1..=6)
                .filter_map(next_at)
                .filter(|it| it.1 >= from);
            let Some((level, place)) = later.min_by_key(|(_, place)| *place) else {
                return false;
            };
            (from, above) = (place + 1, *level);
        }
        true
    }

    /// Whether GitHub finds `fragment`.
    pub fn has_slug(&self, fragment: &str) -> bool {
        let fragment = folded(fragment);
        let is_line = |part: &str| {
            part.strip_prefix('l')
                .is_some_and(|n| n.parse::<u32>().is_ok())
        };
        matches!(&*fragment, "" | "top" | "readme")
            || self
                .slugs
                .contains(fragment.trim_start_matches("user-content-"))
            || fragment.split('-').all(is_line)
    }

    /// The heading or block that `subpath` was probably meant to be.
    pub fn nearest(&self, subpath: &str) -> Option<&str> {
        // A cap keeps a note with very many headings and dead anchors from taking quadratic time.
        let headings = self.headings.iter().take(200).map(|it| it.1.as_str());
        let headings = headings.filter(|source| source.len() <= 400);
        let last = subpath.rsplit('#').next().unwrap_or(subpath);
        let wanted = slug(last);
        let by_slug = headings.clone().find(|heading| slug(heading) == wanted);
        let blocks = self.blocks.iter().filter(|_| self.blocks.len() <= 200);
        by_slug.or_else(|| suggest::nearest(last, headings.chain(blocks.map(String::as_str))))
    }
}

fn slug(rendered: &str) -> String {
    let kept = |c: &char| c.is_alphanumeric() || is_combining_mark(*c) || "-_ ".contains(*c);
    let text: String = folded(rendered.trim()).chars().filter(kept).collect();
    text.replace(' ', "-")
}

/// Site generators let a heading name its anchor, as in `## Set-up {#install}`.
fn explicit_id(source: &str) -> Option<String> {
    let (_, id) = source.strip_suffix('}')?.rsplit_once("{#")?;
    Some(folded(id.trim()).into_owned())
}

fn html_ids(html: &str) -> impl Iterator<Item = String> {
    let attributes = [" id=", " name="]
        .into_iter()
        .filter(|_| html.trim_start().starts_with('<'));
    let values = attributes.flat_map(|attribute| html.split(attribute).skip(1));
    values.filter_map(|value| {
        let id = value
            .trim_start_matches(['"', '\''])
            .split(['"', '\'', '>'])
            .next()?;
        Some(folded(id).into_owned())
    })
}
