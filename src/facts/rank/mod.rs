//! Ranks texts against a query: BM25 over word stems, pairs of words and dates, and over character
//! 4-grams for what stems miss.

mod query;
pub mod rarity;
mod reading;

use jiff::civil::Date;

use super::text::language::Languages;
use super::text::stem::Language;
use super::text::{digest, words};
pub use query::Query;
use query::TermId;
use reading::SearchUnit;

/// BM25's `k1` and `b`: how soon repeats of a term stop counting, and the penalty for a long text.
const SATURATION: f64 = 0.9;
const LENGTH_WEIGHT: f64 = 0.4;

/// Which of a query's terms one text has.
#[derive(Default)]
pub struct TermCounts {
    /// Sorted, each as often as the text has it.
    terms: Vec<TermId>,
    length: usize,
    /// Whether the text is about the query at all. 4-grams only add to its score.
    found: bool,
}

impl Query {
    /// The text's `day` counts as words of it.
    pub fn tally(&self, text: &str, day: Option<Date>) -> TermCounts {
        let text = words::normalise(text);
        let words = words::split(&text);
        let latin = Languages::detect(&words).latin;
        let mut tally = TermCounts::default();
        let mut previous = None;
        reading::each_unit(&words, latin, |unit| {
            let start = tally.terms.len();
            match unit {
                SearchUnit::Word(word, language) => {
                    previous = self.tally_word(word, language, previous, &mut tally);
                }
                SearchUnit::Run(run) => {
                    tally.length += run.chars().count();
                    self.count(reading::grams(run).map(digest::hash), &mut tally);
                }
            }
            tally.found = tally.found || self.is_found_by(&tally.terms[start..]);
        });
        let start = tally.terms.len();
        self.count(day.into_iter().flat_map(reading::date_keys), &mut tally);
        tally.found |= self.is_found_by(&tally.terms[start..]);
        tally.terms.sort_unstable();
        tally
    }

    /// `previous` is the query's word that came just before, stop words aside. Returns the next.
    fn tally_word(
        &self,
        word: &str,
        language: Language,
        previous: Option<TermId>,
        tally: &mut TermCounts,
    ) -> Option<TermId> {
        tally.length += 1;
        let term = reading::word_keys(word, language).find_map(|key| self.term(key));
        tally.terms.extend(term);
        self.count(reading::four_grams(word), tally);
        self.count(previous.zip(term).map(query::pair_key), tally);
        if language == Language::German {
            tally.terms.extend(self.compounds_with(word));
        }
        term.or(previous.filter(|_| reading::is_stop_word(word, language)))
    }

    fn count(&self, keys: impl IntoIterator<Item = u64>, tally: &mut TermCounts) {
        let terms = keys.into_iter().filter_map(|key| self.term(key));
        tally.terms.extend(terms);
    }

    /// Each text's score; zero for one that is not about the query.
    pub fn scores(&self, tallies: &[TermCounts]) -> Vec<f64> {
        let texts = tallies.len() as f64;
        let mut frequencies = vec![0.0; self.weights.len()];
        for (term, _) in tallies.iter().flat_map(TermCounts::counts) {
            frequencies[term] += 1.0;
        }
        let idf = |term: TermId| {
            (1.0 + (texts - frequencies[term] + 0.5) / (frequencies[term] + 0.5)).ln()
        };
        let words: usize = tallies.iter().map(|tally| tally.length).sum();
        let average_length = words.max(1) as f64 / texts;
        let score = |tally: &TermCounts| {
            let length = tally.length as f64 / average_length;
            let damping = SATURATION * (1.0 - LENGTH_WEIGHT + LENGTH_WEIGHT * length);
            let of_term = |(term, count): (TermId, f64)| {
                self.weights[term] * idf(term) * count / (count + damping)
            };
            tally.counts().map(of_term).sum()
        };
        tallies
            .iter()
            .map(|tally| if tally.found { score(tally) } else { 0.0 })
            .collect()
    }
}

impl TermCounts {
    fn counts(&self) -> impl Iterator<Item = (TermId, f64)> {
        let runs = self.terms.chunk_by(|a, b| a == b);
        runs.map(|run| (run[0], run.len() as f64))
    }
}
