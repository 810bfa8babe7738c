//! Cuts a query or a text into the units that are matched, and gives their keys.

use std::sync::LazyLock;

use jiff::civil::Date;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::facts::text::digest::{self, DigestMap};
use crate::facts::text::lexicon::Lexicon;
use crate::facts::text::stem::{self, Language};
use crate::facts::text::words::{self, Word, WordKind};

const LONGEST_WORD: usize = 64;

/// Folded, as [`words::fold`] does it, and without the accents of Latin letters.
#[derive(Clone, Copy)]
pub enum SearchUnit<'a> {
    Word(&'a str, Language),
    /// Chinese, Japanese or Korean, where spaces do not say where a word ends.
    Run(&'a str),
}

/// A path or identifier counts whole and in its parts.
pub fn each_unit(words: &[Word], latin: Language, mut visit: impl FnMut(SearchUnit)) {
    let mut folded = String::new();
    for word in words {
        if matches!(word.kind, WordKind::Pause | WordKind::Symbol) {
            continue;
        }
        fold(word.text, &mut folded);
        if matches!(word.kind, WordKind::Unspaced | WordKind::Katakana) {
            visit(SearchUnit::Run(&folded));
            continue;
        }
        // Korean joins its particles to any word, a Latin one too.
        if let Some(start) = folded.find(is_hangul) {
            let (word, run) = folded.split_at(start);
            if !word.is_empty() {
                visit(SearchUnit::Word(word, latin));
            }
            visit(SearchUnit::Run(run));
            continue;
        }
        let is_russian = folded.starts_with(words::is_cyrillic);
        let language = if is_russian { Language::Russian } else { latin };
        visit(SearchUnit::Word(&folded, language));
        let is_joint = |c: char| !c.is_alphanumeric();
        if word.kind != WordKind::Letters
            && folded.contains(is_joint)
            && folded.contains(char::is_alphabetic)
        {
            let parts = folded.split(is_joint).filter(|part| !part.is_empty());
            parts.for_each(|part| visit(SearchUnit::Word(part, language)));
        }
    }
}

fn fold(word: &str, folded: &mut String) {
    let owner = word.strip_suffix("'s").or(word.strip_suffix("’s"));
    words::fold(owner.unwrap_or(word), folded);
    if !folded.is_ascii() && folded.chars().all(|c| c < '\u{250}') {
        *folded = folded.nfd().filter(|c| !is_combining_mark(*c)).collect();
    }
}

pub fn is_hangul(letter: char) -> bool {
    matches!(letter, '\u{ac00}'..='\u{d7a3}')
}

/// A word's stem, and then the word that it counts as: `went` as `go`, `k8s` as `kubernetes`.
pub fn word_keys(word: &str, language: Language) -> impl Iterator<Item = u64> {
    let alias = Lexicon::get(language)
        .by_spelling(word)
        .and_then(|entry| entry.alias);
    [stem::key(word, language).0].into_iter().chain(alias)
}

/// Every run of four letters, with the word's two ends as letters.
pub fn four_grams(word: &str) -> impl Iterator<Item = u64> {
    let mut window = 0_u128;
    let slide = move |letter: char| {
        window = window << 32 | u128::from(letter as u32);
        digest::mix(window as u64, (window >> 64) as u64)
    };
    let is_cut = !is_thai(word);
    let letters = (word.chars()).take(if is_cut { LONGEST_WORD } else { usize::MAX });
    let padded = [' '].into_iter().chain(letters).chain([' ']);
    padded.map(slide).skip(3)
}

/// Thai and Lao put spaces only between phrases.
pub fn is_thai(word: &str) -> bool {
    word.starts_with(|letter| matches!(letter, '\u{e00}'..='\u{eff}'))
}

/// Each character of a run, and each pair of them.
pub fn grams(run: &str) -> impl Iterator<Item = &str> {
    let singles = run
        .char_indices()
        .map(|(at, c)| &run[at..at + c.len_utf8()]);
    singles.chain(pairs(run))
}

pub fn pairs(run: &str) -> impl Iterator<Item = &str> {
    let neighbours = run.char_indices().zip(run.char_indices().skip(1));
    neighbours.map(|((start, _), (at, c))| &run[start..at + c.len_utf8()])
}

/// A month, or with `day` one day of it, in any year.
pub fn calendar_key(month: i8, day: Option<i8>) -> u64 {
    digest::mix(month as u64, day.unwrap_or(0) as u64)
}

pub fn day_key(day: Date) -> u64 {
    digest::mix(
        calendar_key(day.month(), Some(day.day())),
        day.year() as u64,
    )
}

/// The keys by which a query finds `day`: its year, its month, month and day, or the whole date.
pub fn date_keys(day: Date) -> [u64; 4] {
    [
        digest::hash(&day.year().to_string()),
        calendar_key(day.month(), None),
        calendar_key(day.month(), Some(day.day())),
        day_key(day),
    ]
}

/// Whether it is a question word, or too common to rank by. That depends on the language: `war` and `hat` say
/// nothing in German.
pub fn is_stop_word(word: &str, language: Language) -> bool {
    static STOP_WORDS: LazyLock<DigestMap<()>> = LazyLock::new(|| {
        let lines = include_str!("../text/lexicon/stop.txt").lines();
        let lists = lines.filter_map(|line| line.split_once(": "));
        let keys = lists.flat_map(|(tag, list)| list.split(' ').map(move |word| key(tag, word)));
        keys.map(|key| (key, ())).collect()
    });
    fn key(tag: &str, word: &str) -> u64 {
        digest::mix(digest::hash(tag), digest::hash(word))
    }
    let tag = match language {
        Language::English => "en",
        Language::German => "de",
        Language::Russian => "ru",
        Language::Chinese | Language::Japanese => "cjk",
    };
    STOP_WORDS.contains_key(&key(tag, word))
}
