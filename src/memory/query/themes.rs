//! Groups hits by what they share: an entity, else a tag, else a rare word.

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::Serialize;

use super::hit::{Hit, masked};
use crate::check::secret::MASK;
use crate::facts::rarity::{self, Rarity};
use crate::markdown::normalize;
use crate::sort::StableSort;

/// In the order in which they claim hits.
#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ThemeKind {
    Entity,
    Tag,
    Term,
}

#[derive(Serialize, JsonSchema)]
pub struct Theme {
    pub kind: ThemeKind,
    pub label: String,
    /// Positions in `memories`, from 0. No hit is in two themes.
    pub members: Vec<usize>,
}

/// One thing that a hit may share with others.
#[derive(Clone, Debug)]
pub struct Feature {
    kind: ThemeKind,
    /// Equal for the spellings of one label.
    key: String,
    label: String,
    weight: f64,
}

pub fn features(hit: &Hit, tags: &[&str], rarity: &Rarity) -> Vec<Feature> {
    let named = |kind, name: &str| Feature {
        kind,
        key: format!("{kind:?} {}", normalize::label(name)),
        label: masked(name),
        weight: 1.0,
    };
    let entity = hit.detail.entity.iter();
    let mut features = Vec::from_iter(entity.map(|it| named(ThemeKind::Entity, it)));
    for tag in tags.iter().map(|tag| tag.trim_start_matches('#')) {
        features.extend((!tag.is_empty()).then(|| named(ThemeKind::Tag, tag)));
    }
    for term in rarity::terms(&hit.content.replace(MASK, " ")) {
        features.push(Feature {
            kind: ThemeKind::Term,
            key: term.stem.to_string(),
            label: term.word,
            weight: rarity.of(term.stem).powi(2),
        });
    }
    features
}

/// Features claim hits greedily, by their kind and then by how many hits have them times their
/// weight. One that all hits have, such as a word of the query, tells none apart.
pub fn of(hits: &[Hit]) -> Vec<Theme> {
    let mut places: HashMap<&str, usize> = HashMap::new();
    let mut groups: Vec<(&Feature, Vec<usize>)> = Vec::new();
    for (at, hit) in hits.iter().enumerate() {
        for feature in &hit.features {
            let place = *places.entry(&feature.key).or_insert(groups.len());
            match groups.get_mut(place) {
                Some((_, members)) if members.last() == Some(&at) => {}
                Some((_, members)) => members.push(at),
                None => groups.push((feature, vec![at])),
            }
        }
    }
    groups.retain(|(_, members)| members.len() < hits.len().max(3));
    let rank = |(at, (feature, members)): (usize, &(&Feature, Vec<usize>))| {
        // Positive numbers sort as their bits do.
        let score = (members.len() as f32 * feature.weight as f32).to_bits();
        ((feature.kind as u64) << 32 | u64::from(!score), at)
    };
    let mut order = Vec::from_iter(groups.iter().enumerate().map(rank));
    order.stable_sort_by(Ord::cmp);
    let (mut themes, mut is_taken) = (Vec::new(), vec![false; hits.len()]);
    for (feature, members) in order.iter().map(|(_, at)| &groups[*at]) {
        let members = Vec::from_iter(members.iter().copied().filter(|at| !is_taken[*at]));
        if members.len() > 1 {
            members.iter().for_each(|at| is_taken[*at] = true);
            themes.push(Theme {
                kind: feature.kind,
                label: feature.label.clone(),
                members,
            });
        }
    }
    themes
}
