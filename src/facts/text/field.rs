//! Entries like `Port: 80`, which say nothing without the heading above them.

use super::lexicon::Lexicon;
use super::stem::{self, Language};
use super::token::Traits;
use super::words::{Word, WordKind};

/// In words.
const LONGEST_KEY: usize = 4;
const LONGEST_VALUE: usize = 7;
/// After a dash or a bold key, more than this is prose.
const LONGEST_LOOSE_VALUE: usize = 3;

/// What follows the key, or all the words if there is none.
pub fn value<'a>(words: &'a [Word<'a>]) -> &'a [Word<'a>] {
    split(words, &[":"]).map_or(words, |(_, value)| value)
}

/// Whether the words of `text` are a short field, or a lone path or URL.
pub fn is_short(words: &[Word], text: &str) -> bool {
    if let Some((key, value)) = split(words, &[":", "="]) {
        let longest = if introduces(key) { 2 } else { LONGEST_VALUE };
        return length(value) <= longest;
    }
    let bold_end = text.strip_prefix("**").and_then(|rest| rest.find("**"));
    let bold =
        bold_end.map(|end| words.split_at(words.partition_point(|word| word.start < end + 2)));
    match split(words, &["-", "–", "—"]).or(bold) {
        Some((key, value)) if length(key) <= 2 && !value.is_empty() => {
            let valued =
                value.iter().any(|word| word.kind == WordKind::Literal) || length(value) == 1;
            valued && length(value) <= LONGEST_LOOSE_VALUE
        }
        _ => matches!(words, [word] if word.kind == WordKind::Literal),
    }
}

fn split<'a>(words: &'a [Word<'a>], marks: &[&str]) -> Option<(&'a [Word<'a>], &'a [Word<'a>])> {
    let mut opening = words.iter().take(LONGEST_KEY * 2 + 1);
    let at = opening.position(|word| marks.contains(&word.text))?;
    (1..=LONGEST_KEY)
        .contains(&length(&words[..at]))
        .then(|| (&words[..at], &words[at + 1..]))
}

/// `Note:` and `Decision:` introduce a statement that has a subject of its own.
fn introduces(key: &[Word]) -> bool {
    let [word] = key else {
        return false;
    };
    let folded = word.text.to_lowercase();
    let language = if word.kind == WordKind::Unspaced {
        Language::Chinese
    } else {
        Language::English
    };
    let lexicon = Lexicon::get(language);
    let entry = lexicon
        .by_spelling(&folded)
        .unwrap_or_else(|| lexicon.by_stem(stem::key(&folded, language).0));
    entry.traits.intersects(Traits::REPORTING)
}

/// In words: two Han characters make one.
fn length(words: &[Word]) -> usize {
    let size = |word: &Word| match word.kind {
        WordKind::Pause | WordKind::Symbol | WordKind::Target => 0,
        WordKind::Unspaced => word.text.chars().count().div_ceil(2),
        _ => 1,
    };
    words.iter().map(size).sum()
}
