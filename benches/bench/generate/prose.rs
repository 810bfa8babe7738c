//! Made-up text whose word frequencies follow Zipf's law, as real text's do. Evenly drawn words
//! would flatter an index: it is the common ones that make many entries look alike.

use std::ops::Range;

use super::random::Random;

const VOCABULARY: usize = 50_000;

/// The commonest words, in order. They are real so that stop words play their usual part.
const COMMON: &str = "the to a of and in is for on with that it as from are by be at this when \
    use run test file build user server change release note project data config branch error \
    review deploy check script cache update request version team backup log service report";

const SYLLABLES: [&str; 40] = [
    "ba", "cor", "del", "fa", "gri", "hol", "jun", "ka", "lem", "mor", "nu", "pel", "qua", "ris",
    "sol", "tam", "ul", "ven", "wex", "yar", "zo", "bri", "cla", "dun", "es", "fro", "gal", "hi",
    "im", "ket", "lo", "mi", "nar", "op", "pra", "ru", "ste", "tor", "vi", "wen",
];
const ENDINGS: [&str; 7] = ["", "", "s", "", "ed", "", "ing"];

pub struct Prose {
    pub random: Random,
    words: Vec<String>,
    /// For each word, the sum of the weights up to and including its own.
    cumulative: Vec<f64>,
}

impl Prose {
    pub fn new(seed: u64) -> Self {
        let common = COMMON.split(' ').map(String::from);
        let coined = (SYLLABLES.len()..).map(coin);
        let cumulative = (1..=VOCABULARY).scan(0.0, |sum, rank| {
            *sum += 1.0 / rank as f64;
            Some(*sum)
        });
        Self {
            random: Random::new(seed),
            words: common.chain(coined).take(VOCABULARY).collect(),
            cumulative: cumulative.collect(),
        }
    }

    pub fn word(&mut self) -> &str {
        let point = self.random.fraction() * self.cumulative[VOCABULARY - 1];
        &self.words[self.cumulative.partition_point(|&sum| sum < point)]
    }

    pub fn words(&mut self, count: Range<usize>) -> String {
        let count = self.random.within(count);
        let words: Vec<_> = (0..count).map(|_| self.word().to_owned()).collect();
        words.join(" ")
    }

    /// Words with a capital first letter: a title, or the start of a sentence.
    pub fn phrase(&mut self, count: Range<usize>) -> String {
        let mut phrase = self.words(count);
        if let Some(first) = phrase.get_mut(..1) {
            first.make_ascii_uppercase();
        }
        phrase
    }
}

/// Spells a number in syllables, so that rarer words are longer.
fn coin(number: usize) -> String {
    let mut word = String::new();
    let mut rest = number;
    while rest > 0 {
        word += SYLLABLES[rest % SYLLABLES.len()];
        rest /= SYLLABLES.len();
    }
    word + ENDINGS[number % ENDINGS.len()]
}
