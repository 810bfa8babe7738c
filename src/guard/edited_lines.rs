//! Finds, among many added lines, the one that a removed line was lightly edited into.

use std::cell::OnceCell;
use std::collections::{HashMap, VecDeque};
use std::hash::{DefaultHasher, Hash, Hasher};

/// The share of each line's trigrams that the other must have.
const ALIKE: f64 = 0.6;
/// A shorter text is found inside others by chance.
const SHORTEST_QUOTE: usize = 12;
/// Lines are sought by their rarest words, a few for each, which keeps a rewrite linear.
const WORDS_TRIED: usize = 4;
const LINES_PER_WORD: usize = 12;
/// A pool of up to this many texts is searched whole.
const FEW: usize = 48;

/// Texts are keys: lower-case words with one space between them.
pub struct Pool<'a> {
    texts: Vec<&'a str>,
    trigrams: Vec<OnceCell<Trigrams>>,
    /// Each added line stands in for one removed line only.
    taken: Vec<bool>,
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

    /// The added text that holds all of `old`, or else is most like it.
    pub fn successor(&mut self, old: &str) -> Option<usize> {
        let candidates = self.candidates(old);
        let quotes =
            |index: &usize| old.len() >= SHORTEST_QUOTE && holds_words(self.texts[*index], old);
        if let Some(quoting) = candidates.iter().copied().find(quotes) {
            self.taken[quoting] = true;
            return Some(quoting);
        }
        let ours = Trigrams::of(old);
        let comparable = |index: &usize| {
            let length = self.texts[*index].len();
            !self.taken[*index] && length <= old.len() * 2 && old.len() <= length * 2
        };
        let scored = candidates
            .into_iter()
            .filter(comparable)
            .map(|index| (likeness(&ours, self.trigrams_of(index)), index));
        let (_, best) = scored
            .filter(|(score, _)| *score >= ALIKE)
            .max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(&a.1)))?;
        self.taken[best] = true;
        Some(best)
    }

    fn trigrams_of(&self, index: usize) -> &Trigrams {
        self.trigrams[index].get_or_init(|| Trigrams::of(self.texts[index]))
    }

    fn candidates(&mut self, old: &str) -> Vec<usize> {
        if self.texts.len() <= FEW {
            return (0..self.texts.len()).collect();
        }
        let mut known = words(old);
        known.retain(|word| self.by_word.contains_key(word));
        known.sort_by_cached_key(|word| self.by_word.get(word).map(VecDeque::len));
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
            // A word that few lines have has found the line, if anything does.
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
    likeness(&Trigrams::of(one), &Trigrams::of(other)) >= ALIKE
}

fn holds_words(text: &str, part: &str) -> bool {
    let apart = |c: Option<char>| c.is_none_or(|c| !c.is_ascii_alphanumeric());
    // A long search is dear to set up, and its start nearly always tells.
    if text.len() < part.len() || !text.contains(&part[..part.floor_char_boundary(24)]) {
        return false;
    }
    let mut found = text.match_indices(part);
    found.any(|(at, _)| {
        apart(text[..at].chars().next_back()) && apart(text[at + part.len()..].chars().next())
    })
}

#[derive(Clone)]
struct Trigrams {
    sorted: Vec<u64>,
    /// One bit for each, which rules out most pairs of texts without a look at `sorted`.
    sketch: [u64; 4],
}

impl Trigrams {
    fn of(text: &str) -> Trigrams {
        let mut window = u64::from(b' ');
        let slide = |c: char| {
            window = (window << 21 | u64::from(c)) & ((1 << 63) - 1);
            window
        };
        let mut sorted: Vec<u64> = text.chars().chain([' ']).map(slide).collect();
        sorted.sort_unstable();
        sorted.dedup();
        let mut sketch = [0; 4];
        for trigram in &sorted {
            let bit = trigram.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 56;
            sketch[bit as usize / 64] |= 1 << (bit % 64);
        }
        Trigrams { sorted, sketch }
    }
}

/// The share of trigrams that two texts have in common. Below [`ALIKE`], it may say too much.
fn likeness(ours: &Trigrams, theirs: &Trigrams) -> f64 {
    let (mine, yours) = (&ours.sorted, &theirs.sorted);
    let share = |shared: usize| shared as f64 / mine.len().max(yours.len()) as f64;
    let sketches = ours.sketch.iter().zip(theirs.sketch);
    let unshared: u32 = sketches.map(|(a, b)| (a & !b).count_ones()).sum();
    let at_most = share(mine.len() - unshared as usize);
    if at_most < ALIKE {
        return at_most;
    }
    let (mut a, mut b, mut shared) = (0, 0, 0);
    while let (Some(one), Some(other)) = (mine.get(a), yours.get(b)) {
        shared += usize::from(one == other);
        a += usize::from(one <= other);
        b += usize::from(other <= one);
    }
    share(shared)
}

/// In a script without spaces, each pair of characters is a word.
fn words(text: &str) -> Vec<u64> {
    let hashed = |word: &str| {
        let mut hasher = DefaultHasher::new();
        word.hash(&mut hasher);
        hasher.finish()
    };
    let mut words = Vec::new();
    for word in text.split(' ') {
        words.push(hashed(word));
        let wide = word.chars().filter(|c| c.len_utf8() > 2).map(u64::from);
        words.extend(wide.clone().zip(wide.skip(1)).map(|(a, b)| a << 32 | b));
    }
    words.sort_unstable();
    words.dedup();
    words
}
