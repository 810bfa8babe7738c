//! Which language each word of a statement is in, and where unspaced text divides into words.

use super::lexicon::Lexicon;
use super::stem::Language;
use super::words::{self, Word, WordKind};

const ENGLISH_WORDS: [&str; 16] = [
    "the", "a", "is", "are", "of", "to", "and", "for", "on", "with", "at", "not", "by", "from",
    "has", "it",
];
const GERMAN_WORDS: [&str; 48] = [
    "wohnt",
    "lebt",
    "arbeitet",
    "nutzt",
    "verwendet",
    "spricht",
    "leitet",
    "braucht",
    "liegt",
    "jeden",
    "jede",
    "sich",
    "der",
    "die",
    "das",
    "den",
    "dem",
    "des",
    "ein",
    "eine",
    "einen",
    "einem",
    "einer",
    "ist",
    "sind",
    "und",
    "nicht",
    "kein",
    "keine",
    "nie",
    "mit",
    "von",
    "vor",
    "nach",
    "auf",
    "im",
    "zu",
    "zum",
    "zur",
    "bei",
    "wird",
    "werden",
    "wurde",
    "immer",
    "aus",
    "um",
    "nutzer",
    "bevorzugt",
];
/// Longest word in the Chinese and Japanese lists, in characters.
const LONGEST_LISTED: usize = 7;

/// A statement's language for each script; one statement often mixes them.
#[derive(Clone, Copy)]
pub struct Languages {
    pub latin: Language,
    unspaced: Language,
}

impl Languages {
    pub fn detect(words: &[Word]) -> Languages {
        let mut german = 0_i64;
        let mut kana = false;
        for word in words {
            let among = |list: &[&str]| {
                word.text != "MIT"
                    && list
                        .iter()
                        .any(|known| known.eq_ignore_ascii_case(word.text))
            };
            match word.shape {
                WordKind::Letters if among(&ENGLISH_WORDS) => german -= 2,
                WordKind::Letters if among(&GERMAN_WORDS) => german += 2,
                WordKind::Letters if !word.text.is_ascii() => {
                    german += i64::from(word.text.contains(['ä', 'ö', 'ü', 'ß']));
                }
                WordKind::Unspaced => kana |= word.text.contains(words::is_hiragana),
                WordKind::Katakana => kana = true,
                _ => {}
            }
        }
        Languages {
            latin: if german > 0 {
                Language::German
            } else {
                Language::English
            },
            unspaced: if kana {
                Language::Japanese
            } else {
                Language::Chinese
            },
        }
    }

    pub fn of(self, word: &Word) -> Language {
        match word.shape {
            WordKind::Unspaced | WordKind::Katakana => self.unspaced,
            _ if word.text.starts_with(words::is_cyrillic) => Language::Russian,
            _ => self.latin,
        }
    }

    /// Cuts each unspaced run into listed words and single characters.
    pub fn divide(self, words: Vec<Word>) -> Vec<Word> {
        if words.iter().all(|word| word.shape != WordKind::Unspaced) {
            return words;
        }
        let lexicon = Lexicon::of(self.unspaced);
        let mut divided = Vec::with_capacity(words.len() * 4);
        for mut rest in words {
            while rest.shape == WordKind::Unspaced && !rest.text.is_empty() {
                let (text, tail) = rest.text.split_at(first_word(rest.text, lexicon));
                divided.push(Word { text, ..rest });
                rest.text = tail;
                rest.start += text.len();
            }
            divided.extend(Some(rest).filter(|word| !word.text.is_empty()));
        }
        divided
    }
}

fn first_word(run: &str, lexicon: &Lexicon) -> usize {
    let mut ends = run.char_indices().map(|(at, c)| at + c.len_utf8());
    let one = ends.next().unwrap_or(run.len());
    let longer = ends.take(LONGEST_LISTED - 1);
    let listed = longer.filter(|&end| lexicon.spelled(&run[..end]).is_some());
    listed.last().unwrap_or(one)
}
