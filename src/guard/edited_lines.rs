//! Finds, among many added lines, the one that a removed line was lightly edited into.

use crate::sort::StableSort;
use std::cell::OnceCell;
use std::collections::{HashMap, VecDeque};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

/// The share of each line's trigrams that the other must have.
const MIN_TRIGRAM_OVERLAP: f64 = 0.6;
/// A shorter text is found inside others by chance.
const SHORTEST_QUOTE: usize = 12;
/// Lines are sought by their rarest words, a few for each, which keeps a rewrite linear.
const WORDS_TRIED: usize = 4;
const LINES_PER_WORD: usize = 12;
/// A pool of up to this many texts is searched whole.
const SMALL_POOL: usize = 48;

/// The added lines, each normalised to lower-case words with one space between them.
pub struct Pool<'a> {
    texts: Vec<&'a str>,
    trigrams: Vec<OnceCell<Vec<u64>>>,
    /// Each added line stands in for one removed line only.
    taken: Vec<bool>,
    /// An inverted index: for each word, the texts that have it.
    by_word: HashMap<u64, VecDeque<usize>>,
}

impl<'a> Pool<'a> {
    pub fn new(texts: Vec<&'a str>) -> Pool<'a> {
        let mut by_word: HashMap<u64, VecDeque<usize>> = HashMap::new();
        for (index, text) in texts.iter().enumerate() {
            for word in words(text) {
                by_word.entry(word).or_default().push_back(index);
            }
        }
        Pool {
            trigrams: vec![OnceCell::new(); texts.len()],
            taken: vec![false; texts.len()],
            texts,
            by_word,
        }
    }

    /// A text with words in common with `old` that is `wanted`.
    pub fn find(&mut self, old: &str, wanted: impl Fn(usize) -> bool) -> Option<usize> {
        let found = self.candidates(old).into_iter().find(|at| wanted(*at))?;
        self.taken[found] = true;
        Some(found)
    }

    /// The added text that contains all of `old`, or else is most like it.
    pub fn successor(&mut self, old: &str) -> Option<usize> {
        let candidates = self.candidates(old);
        let quotes =
            |index: &usize| old.len() >= SHORTEST_QUOTE && contains_words(self.texts[*index], old);
        if let Some(quoting) = candidates.iter().copied().find(quotes) {
            self.taken[quoting] = true;
            return Some(quoting);
        }
        let ours = trigrams(old);
        let comparable = |index: &usize| {
            let length = self.texts[*index].len();
            !self.taken[*index] && length <= old.len() * 2 && old.len() <= length * 2
        };
        let score = |index: usize| {
            let theirs = self.trigrams[index].get_or_init(|| trigrams(self.texts[index]));
            Some((trigram_overlap(&ours, theirs)?, index))
        };
        let scored = candidates.into_iter().filter(comparable).filter_map(score);
        let (_, best) = scored.max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(&a.1)))?;
        self.taken[best] = true;
        Some(best)
    }

    /// Up to `LINES_PER_WORD` texts for each of the rarest words of `old`.
    fn candidates(&mut self, old: &str) -> Vec<usize> {
        if self.texts.len() <= SMALL_POOL {
            return (0..self.texts.len()).collect();
        }
        let mut known = words(old);
        known.retain(|word| self.by_word.contains_key(word));
        known.stable_sort_by_key(|word| self.by_word.get(word).map(VecDeque::len));
        let mut candidates = Vec::new();
        for word in known.iter().take(WORDS_TRIED) {
            let Some(lines) = self.by_word.get_mut(word) else {
                continue;
            };
            while lines.len() > LINES_PER_WORD
                && lines.front().is_some_and(|line| self.taken[*line])
            {
                lines.pop_front();
            }
            candidates.extend(lines.iter().take(LINES_PER_WORD));
            // Commoner words seldom find a line that so rare a word has missed.
            if lines.len() <= 2 && candidates.len() >= 3 {
                break;
            }
        }
        candidates.sort_unstable();
        candidates.dedup();
        candidates
    }
}

/// Whether two texts are alike in both directions.
pub fn are_alike(one: &str, other: &str) -> bool {
    trigram_overlap(&trigrams(one), &trigrams(other)).is_some()
}

/// Whether `part` occurs in `text` at word boundaries.
fn contains_words(text: &str, part: &str) -> bool {
    let apart = |c: Option<char>| c.is_none_or(|c| !c.is_ascii_alphanumeric());
    // `match_indices` has a set-up cost, so first look for the first 24 bytes alone.
    if text.len() < part.len() || !text.contains(&part[..part.floor_char_boundary(24)]) {
        return false;
    }
    let mut found = text.match_indices(part);
    found.any(|(at, _)| {
        apart(text[..at].chars().next_back()) && apart(text[at + part.len()..].chars().next())
    })
}

/// The distinct character trigrams of `text`, each packed into an integer, sorted.
fn trigrams(text: &str) -> Vec<u64> {
    let mut window = u64::from(b' ');
    let slide = |c: char| {
        window = (window << 21 | u64::from(c)) & ((1 << 63) - 1);
        window
    };
    let mut trigrams: Vec<u64> = text.chars().chain([' ']).map(slide).collect();
    trigrams.sort_unstable();
    trigrams.dedup();
    trigrams
}

/// The share of the larger set that both have; none if that is below [`MIN_TRIGRAM_OVERLAP`].
fn trigram_overlap(ours: &[u64], theirs: &[u64]) -> Option<f64> {
    let size = ours.len().max(theirs.len()) as f64;
    let needed = (size * MIN_TRIGRAM_OVERLAP) as usize;
    let (mut a, mut b, mut shared) = (0, 0, 0);
    while let (Some(one), Some(other)) = (ours.get(a), theirs.get(b)) {
        if shared + (ours.len() - a).min(theirs.len() - b) < needed {
            return None;
        }
        shared += usize::from(one == other);
        a += usize::from(one <= other);
        b += usize::from(other <= one);
    }
    Some(shared as f64 / size).filter(|overlap| *overlap >= MIN_TRIGRAM_OVERLAP)
}

/// The hashes of the distinct words. In a script without spaces, each pair of characters is a word.
pub fn words(text: &str) -> Vec<u64> {
    let hasher = BuildHasherDefault::<DefaultHasher>::new();
    let mut words = Vec::new();
    for word in text.split(' ') {
        words.push(hasher.hash_one(word));
        let wide = word.chars().filter(|c| c.len_utf8() > 2).map(u64::from);
        words.extend(wide.clone().zip(wide.skip(1)).map(|(a, b)| a << 32 | b));
    }
    words.sort_unstable();
    words.dedup();
    words
}
