//! What a query looks for: its terms, what each counts for, and which of them find a text.

use super::reading::{self, SearchUnit};
use crate::facts::text::digest::{self, DigestMap};
use crate::facts::text::language::Languages;
use crate::facts::text::stem::{self, Language};
use crate::facts::text::words;
use crate::markdown::date::{self, DateValue};

/// What a term counts for. The 4-grams of a word share their weight.
const WORD: f64 = 1.0;
const ALL_GRAMS: f64 = 1.25;
const PAIR: f64 = 0.25;
const CHARACTER: f64 = 0.25;
const COMPOUND: f64 = 0.5;
/// With fewer 4-grams or letters, one word is like too many others.
const FEWEST_GRAMS: usize = 4;
const SHORTEST_PART: usize = 4;
/// Of a longer query, only the start is read.
const MOST_BYTES: usize = 2048;

pub(super) type TermId = usize;

#[derive(Default)]
pub struct Query {
    pub(super) weights: Vec<f64>,
    /// Whether each term finds a text by itself.
    finds: Vec<bool>,
    by_key: DigestMap<TermId>,
    /// The 4-grams of each long word. A word with most of them is that word, misspelled or longer.
    spellings: Vec<Vec<TermId>>,
    /// Each word's German stem, which may be a compound or a part of one.
    stems: Vec<(String, TermId)>,
}

impl Query {
    pub fn new(text: &str) -> Query {
        let text = words::normalise(&text[..text.floor_char_boundary(MOST_BYTES)]);
        let mut query = Query::read(&text, false);
        // A query of nothing but stop words means them.
        if query.spellings.is_empty() && !query.finds.contains(&true) {
            query = Query::read(&text, true);
        }
        query.add_dates(&text);
        query
    }

    fn read(text: &str, literally: bool) -> Query {
        let words = words::split(text);
        let mut query = Query::default();
        let mut previous = None;
        let latin = Languages::detect(&words).latin;
        reading::each_unit(&words, latin, |unit| match unit {
            SearchUnit::Word(word, language)
                if !literally && reading::is_stop_word(word, language) => {}
            SearchUnit::Word(word, language) => {
                let term = query.add_word(word, language);
                if let Some(previous) = previous.replace(term) {
                    query.add([pair_key((previous, term))], PAIR, false);
                }
            }
            SearchUnit::Run(run) => query.add_run(run, literally),
        });
        query
    }

    fn add_word(&mut self, word: &str, language: Language) -> TermId {
        // A query is too short to be sure of its language, so a Latin word counts in both.
        let languages: &[Language] = match language {
            Language::Russian => &[Language::Russian],
            _ => &[Language::English, Language::German],
        };
        let aliases = reading::word_keys(word, language);
        let stems = languages
            .iter()
            .map(|language| stem::key(word, *language).0);
        // `Иван` loses its ending as if it were a participle, and is itself the stem of `Иваном`.
        let bare = (language == Language::Russian).then(|| digest::hash(word));
        let term = self.add(stems.chain(aliases).chain(bare), WORD, true);
        let grams: Vec<u64> = reading::four_grams(word).collect();
        let weight = ALL_GRAMS / grams.len().max(2) as f64;
        let add = |gram| self.add([gram], weight, reading::is_thai(word));
        let grams: Vec<TermId> = grams.into_iter().map(add).collect();
        if word.contains(char::is_numeric) {
            return term;
        }
        if grams.len() >= FEWEST_GRAMS {
            self.spellings.push(grams);
        }
        let stem = stem::stem(word, Language::German);
        if stem.is_ascii() && stem.len() >= SHORTEST_PART {
            let compound = self.add([digest::mix(digest::hash(&stem), 0)], COMPOUND, true);
            self.stems.push((stem.into_owned(), compound));
        }
        term
    }

    /// Every character and pair counts, but only what may be a word finds a text.
    fn add_run(&mut self, run: &str, literally: bool) {
        if !literally && reading::is_stop_word(run, Language::Chinese) {
            return;
        }
        let words = word_grams(run, literally);
        for gram in reading::grams(run) {
            let is_word = words.contains(&gram);
            let weight = if is_word { WORD } else { CHARACTER };
            self.add([digest::hash(gram)], weight, is_word);
        }
        // Kana spell sounds, so one pair of them says little. Hiragana are mostly grammar.
        let is_spelled = !run.contains(|c| words::is_han(c) || reading::is_hangul(c))
            && (literally || !run.starts_with(words::is_hiragana));
        if is_spelled && run.chars().nth(1).is_some() {
            let add = |pair| self.add([digest::hash(pair)], WORD / 2.0, false);
            let pairs = reading::pairs(run).map(add).collect();
            self.spellings.push(pairs);
        }
    }

    /// A whole date in any spelling, a month by its name, and a day beside that name.
    fn add_dates(&mut self, text: &str) {
        if let Some(DateValue::Valid(day)) = date::find(text).map(|(_, spelled)| spelled.value) {
            self.add([reading::day_key(day)], WORD, true);
        }
        let words = text.split(|c: char| !c.is_alphanumeric());
        let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
        for (at, word) in words.iter().enumerate() {
            let Some(month) = date::month(word) else {
                continue;
            };
            let beside = &words[at.saturating_sub(1)..words.len().min(at + 2)];
            let number = |word: &&str| word.trim_end_matches(char::is_alphabetic).parse().ok();
            let numbers: Vec<u16> = beside.iter().filter_map(number).collect();
            // `Jan` and `may` are other words too, so they need a number to find a text.
            let is_sure = word.len() > 3 || !numbers.is_empty();
            self.add([reading::calendar_key(month, None)], WORD, is_sure);
            for day in numbers.into_iter().filter(|day| (1..=31).contains(day)) {
                self.add([reading::calendar_key(month, Some(day as i8))], WORD, true);
            }
        }
    }

    /// One term, which a text may have by any of these keys.
    fn add(&mut self, keys: impl IntoIterator<Item = u64>, weight: f64, finds: bool) -> TermId {
        let keys: Vec<u64> = keys.into_iter().collect();
        let known = keys.iter().find_map(|key| self.term(*key));
        let term = known.unwrap_or_else(|| {
            self.weights.push(weight);
            self.finds.push(finds);
            self.weights.len() - 1
        });
        self.weights[term] = self.weights[term].max(weight);
        self.finds[term] |= finds;
        self.by_key.extend(keys.into_iter().map(|key| (key, term)));
        term
    }

    pub(super) fn term(&self, key: u64) -> Option<TermId> {
        self.by_key.get(&key).copied()
    }

    /// Whether one word of a text, which has these terms, makes it a text about the query.
    pub(super) fn is_found_by(&self, terms: &[TermId]) -> bool {
        let is_spelled = |grams: &Vec<TermId>| {
            let shared = grams.iter().filter(|gram| terms.contains(gram));
            shared.count() * 5 >= grams.len() * 3
        };
        !terms.is_empty()
            && (terms.iter().any(|term| self.finds[*term]) || self.spellings.iter().any(is_spelled))
    }

    /// The query's words that are part of a German `word`, or that it is part of.
    pub(super) fn compounds_with(&self, word: &str) -> impl Iterator<Item = TermId> {
        let is_part = |part: &str, whole: &str| {
            let rest = whole.strip_prefix(part).or(whole.strip_suffix(part));
            rest.is_some_and(|rest| rest.len() >= SHORTEST_PART)
        };
        let stem = (word.len() > SHORTEST_PART).then(|| stem::stem(word, Language::German));
        self.stems.iter().filter_map(move |(ours, term)| {
            let theirs = stem.as_deref()?;
            let is_ours_longer = theirs.len() > SHORTEST_PART && is_part(theirs, ours);
            (is_ours_longer || is_part(ours, theirs)).then_some(*term)
        })
    }
}

/// Two words side by side, in either order.
pub(super) fn pair_key((one, other): (TermId, TermId)) -> u64 {
    digest::mix(digest::mix(0, one.min(other) as u64), one.max(other) as u64)
}

/// The characters and pairs of a run that may be words. A Korean word starts with its stem. Han
/// characters make words in pairs, or alone between kana and stop words.
fn word_grams(run: &str, literally: bool) -> Vec<&str> {
    fn words_of(part: &str) -> impl Iterator<Item = &str> {
        let alone = (part.chars().count() == 1).then_some(part);
        reading::pairs(part).chain(alone)
    }
    if run.starts_with(reading::is_hangul) {
        return words_of(run).take(1).collect();
    }
    let divides = |c: char| {
        let is_stop = || reading::is_stop_word(c.encode_utf8(&mut [0; 4]), Language::Chinese);
        !words::is_han(c) || (!literally && is_stop())
    };
    run.split(divides).flat_map(words_of).collect()
}
