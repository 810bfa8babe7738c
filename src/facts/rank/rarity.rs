//! Which words set a text apart from others, by inverse document frequency.

use std::collections::HashSet;
use std::sync::LazyLock;

use super::reading::{self, SearchUnit};
use crate::facts::text::digest::{self, DigestMap};
use crate::facts::text::language::Languages;
use crate::facts::text::{stem, words};
use crate::sort::StableSort;

/// A shorter word is rarely what a text is about.
const FEWEST_LETTERS: usize = 3;
/// A query may mean these, so they are no stop words. In a small vault they pass for rare.
static FILLERS: LazyLock<HashSet<&str>> = LazyLock::new(|| {
    include_str!("../text/lexicon/fillers.txt")
        .split_whitespace()
        .collect()
});

/// In how many texts each stem occurs.
#[derive(Default)]
pub struct Rarity {
    texts: usize,
    frequencies: DigestMap<usize>,
}

/// One stem of a text.
pub struct Term {
    pub stem: u64,
    /// As the text first spells it, folded.
    pub word: String,
    pub repeats: usize,
}

impl Rarity {
    pub fn count(&mut self, text: &str) {
        self.texts += 1;
        for term in terms(text) {
            *self.frequencies.entry(term.stem).or_default() += 1;
        }
    }

    /// Zero for a stem that no text has, and least for one that all have.
    pub fn of(&self, stem: u64) -> f64 {
        let idf = |texts: &usize| ((self.texts + 1) as f64 / *texts as f64).ln();
        self.frequencies.get(&stem).map_or(0.0, idf)
    }

    /// The `most` words of `text` with the highest TF-IDF, among those that a counted text has.
    pub fn rarest(&self, text: &str, most: usize) -> Vec<String> {
        let terms = terms(text);
        let weight = |term: &Term| self.of(term.stem) * (1.0 + (term.repeats as f64).ln());
        let weights = terms.iter().map(weight).enumerate();
        // Positive numbers sort as their bits do.
        let shared = weights.filter(|(_, weight)| *weight > 0.0);
        let mut order = Vec::from_iter(shared.map(|(at, weight)| (!weight.to_bits(), at)));
        order.stable_sort_by(Ord::cmp);
        let best = order.iter().take(most);
        best.map(|(_, at)| terms[*at].word.clone()).collect()
    }
}

/// In order, each once, without stop words and numbers. Unspaced scripts give pairs of characters.
pub fn terms(text: &str) -> Vec<Term> {
    let text = words::normalise(text);
    let words = words::split(&text);
    let (mut terms, mut places) = (Vec::<Term>::new(), DigestMap::<usize>::default());
    let mut add = |stem: u64, word: &str| {
        let at = *places.entry(stem).or_insert(terms.len());
        match terms.get_mut(at) {
            Some(term) => term.repeats += 1,
            None => terms.push(Term {
                stem,
                word: word.to_owned(),
                repeats: 1,
            }),
        }
    };
    reading::each_unit(&words, Languages::detect(&words).latin, |unit| match unit {
        SearchUnit::Word(word, language) => {
            let letters = word.matches(char::is_alphabetic).count();
            let is_empty = || FILLERS.contains(word) || reading::is_stop_word(word, language);
            if letters >= FEWEST_LETTERS && !is_empty() {
                add(stem::key(word, language).0, word);
            }
        }
        SearchUnit::Run(run) => reading::pairs(run)
            .filter(|pair| !pair.contains(words::is_hiragana))
            .for_each(|pair| add(digest::hash(pair), pair)),
    });
    terms
}
