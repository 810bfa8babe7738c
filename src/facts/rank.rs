//! Ranks texts against a query: BM25 over word stems, and over pieces of words for what stems miss.

use std::collections::HashMap;

use jiff::civil::Date;

use super::digest;
use super::language::Languages;
use super::stem::{self, Language};
use super::words::{self, Shape, Word};

/// How soon repeats of a term stop counting, and how much a long text is marked down.
const SATURATION: f64 = 1.2;
const LENGTH_WEIGHT: f64 = 0.4;
const PIECE: usize = 4;
/// What a text's pieces count for beside its words.
const PIECE_WEIGHT: f64 = 0.25;
/// Words that ask, or that stand in every text.
const STOP_WORDS: &str = include_str!("lexicon/stop.txt");

pub struct Query {
    /// What each term counts for.
    terms: Vec<Term>,
    by_digest: HashMap<u64, usize>,
    /// For each long word, its pieces. A text that has most of them has the word, misspelled or
    /// inside a compound.
    spellings: Vec<Vec<usize>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Term {
    Word,
    /// Adds to a text that a word has found.
    Piece,
}

/// Which of a query's terms one text has.
#[derive(Default)]
pub struct Tally {
    counts: Vec<(usize, u32)>,
    length: usize,
}

impl Query {
    pub fn new(text: &str) -> Query {
        let mut query = Query {
            terms: Vec::new(),
            by_digest: HashMap::new(),
            spellings: Vec::new(),
        };
        let text = words::normalise(text);
        let words = words::split(&text);
        let mut all = Vec::new();
        each_word(&words, Language::English, |word, language| {
            all.push((word.to_owned(), language))
        });
        let stop_words: Vec<&str> = STOP_WORDS.split_whitespace().collect();
        // A query of nothing else means them.
        if all
            .iter()
            .any(|(word, _)| !stop_words.contains(&word.as_str()))
        {
            all.retain(|(word, _)| !stop_words.contains(&word.as_str()));
        }
        let longest = all
            .iter()
            .map(|(word, _)| word.chars().count())
            .max()
            .unwrap_or(0);
        for (word, language) in all {
            // A query is too short to tell its language by, so a Latin word counts in both.
            let languages = if language == Language::English {
                vec![language, Language::German]
            } else {
                vec![language]
            };
            let is_lone_character =
                language == Language::Chinese && word.chars().count() == 1 && longest > 1;
            let term = if is_lone_character {
                Term::Piece
            } else {
                Term::Word
            };
            query.add(
                languages.into_iter().map(|language| key(&word, language)),
                term,
            );
            let pieces: Vec<usize> = pieces(&word)
                .map(|piece| query.add([piece], Term::Piece))
                .collect();
            query
                .spellings
                .extend((pieces.len() >= 4 && !word.contains(char::is_numeric)).then_some(pieces));
        }
        query
    }

    fn add(&mut self, digests: impl IntoIterator<Item = u64>, term: Term) -> usize {
        let digests: Vec<u64> = digests.into_iter().collect();
        let known = digests
            .iter()
            .find_map(|digest| self.by_digest.get(digest))
            .copied();
        let index = known.unwrap_or(self.terms.len());
        self.terms.extend(known.is_none().then_some(term));
        self.by_digest
            .extend(digests.into_iter().map(|digest| (digest, index)));
        index
    }

    /// The month and year of `day` count as words of the text.
    pub fn tally(&self, text: &str, day: Option<Date>) -> Tally {
        let text = words::normalise(text);
        let words = words::split(&text);
        let mut found = Vec::new();
        let mut length = 0;
        let mut look_up = |word: &str, language| {
            length += 1;
            found.extend(
                [key(word, language)]
                    .into_iter()
                    .chain(pieces(word))
                    .filter_map(|digest| self.by_digest.get(&digest)),
            );
        };
        each_word(&words, Languages::detect(&words).latin, &mut look_up);
        for word in day.iter().flat_map(|day| {
            [
                day.strftime("%B").to_string().to_lowercase(),
                day.year().to_string(),
                day.to_string(),
            ]
        }) {
            look_up(&word, Language::English);
        }
        found.sort_unstable();
        let counts = found
            .chunk_by(|a, b| a == b)
            .map(|run: &[usize]| (run[0], run.len() as u32))
            .collect();
        Tally { counts, length }
    }

    /// Each text's score; zero for one that is not about the query.
    pub fn scores(&self, tallies: &[Tally]) -> Vec<f64> {
        let mut holders = vec![0.0; self.terms.len()];
        tallies
            .iter()
            .flat_map(|tally| &tally.counts)
            .for_each(|(term, _)| holders[*term] += 1.0);
        let texts = tallies.len() as f64;
        let usual_length = tallies.iter().map(|tally| tally.length as f64).sum::<f64>() / texts;
        let score = |tally: &Tally| {
            let damping = SATURATION
                * (1.0 - LENGTH_WEIGHT + LENGTH_WEIGHT * tally.length as f64 / usual_length);
            let of_term = |(term, count): &(usize, u32)| {
                let rarity = (1.0 + (texts - holders[*term] + 0.5) / (holders[*term] + 0.5)).ln();
                let weight = if self.terms[*term] == Term::Word {
                    1.0
                } else {
                    PIECE_WEIGHT
                };
                weight * rarity * f64::from(*count) / (f64::from(*count) + damping)
            };
            tally.counts.iter().map(of_term).sum()
        };
        tallies
            .iter()
            .map(|tally| if self.finds(tally) { score(tally) } else { 0.0 })
            .collect()
    }

    fn finds(&self, tally: &Tally) -> bool {
        let has = |piece: &&usize| {
            tally
                .counts
                .binary_search_by_key(*piece, |(term, _)| *term)
                .is_ok()
        };
        tally
            .counts
            .iter()
            .any(|(term, _)| self.terms[*term] == Term::Word)
            || self
                .spellings
                .iter()
                .any(|pieces| pieces.iter().filter(has).count() * 5 >= pieces.len() * 3)
    }
}

fn key(word: &str, language: Language) -> u64 {
    match language {
        Language::Chinese | Language::Japanese => digest::of(word),
        _ => stem::key(word, language).0,
    }
}

/// Every run of four letters, with the word's two ends as letters.
fn pieces(word: &str) -> impl Iterator<Item = u64> {
    let mut window = 0_u128;
    let slide = move |letter: char| {
        window = window << 32 | u128::from(letter as u32);
        digest::mix(window as u64, (window >> 64) as u64)
    };
    " ".chars()
        .chain(word.chars().take(64))
        .chain([' '])
        .map(slide)
        .skip(PIECE - 1)
}

/// Calls `visit` with each word, folded. A path or identifier counts whole and in its parts; in a
/// script without spaces, each character and each pair of them is a word.
fn each_word(words: &[Word], latin: Language, mut visit: impl FnMut(&str, Language)) {
    let mut folded = String::new();
    for word in words
        .iter()
        .filter(|word| !matches!(word.shape, Shape::Pause | Shape::Symbol))
    {
        let text = word
            .text
            .strip_suffix("'s")
            .or(word.text.strip_suffix("’s"))
            .unwrap_or(word.text);
        words::fold(text, &mut folded);
        let language = if folded.starts_with(words::is_cyrillic) {
            Language::Russian
        } else {
            latin
        };
        if matches!(word.shape, Shape::Unspaced | Shape::Katakana)
            || folded.starts_with(is_agglutinated)
        {
            let starts: Vec<usize> = folded
                .char_indices()
                .map(|(at, _)| at)
                .chain([folded.len()])
                .collect();
            let runs = starts
                .windows(2)
                .chain(starts.windows(3))
                .map(|run| &folded[run[0]..run[run.len() - 1]]);
            // A kana alone is a sound, and two of them are an ending.
            let means = |run: &&str| {
                run.contains(words::is_han)
                    || (run.chars().count() > 1 && !run.starts_with(words::is_hiragana))
                    || run.len() == folded.len() && run.len() > 3
            };
            runs.filter(means)
                .for_each(|run| visit(run, Language::Chinese));
            continue;
        }
        visit(&folded, language);
        if word.shape != Shape::Letters
            && folded.contains(|c: char| !c.is_alphanumeric())
            && folded.contains(char::is_alphabetic)
        {
            let parts = folded
                .split(|c: char| !c.is_alphanumeric())
                .filter(|part| !part.is_empty());
            parts.for_each(|part| visit(part, language));
        }
    }
}

/// Korean joins its particles to the word, and Thai has no spaces.
fn is_agglutinated(letter: char) -> bool {
    matches!(letter, '\u{ac00}'..='\u{d7a3}' | '\u{e00}'..='\u{eff}')
}
