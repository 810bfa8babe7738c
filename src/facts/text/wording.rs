//! A statement's exact wording: what is left without case, markup and punctuation.

use super::digest;
use super::words::{self, Word, WordKind};

/// What stands in for a fact that nobody has written yet, as its folded words run together.
const PLACEHOLDERS: &str = "none noneyet nonesofar nonecurrently noneknown nonerecorded \
    noneidentified nothing nothingyet nothinghereyet tbd tba tbc todo n/a na nil null empty \
    unknown placeholder notyet notset notapplicable tobedetermined tobedefined tobeadded \
    noentriesyet noentries keine keiner nichts nochkeine nochnichts offen leer unbekannt нет \
    поканет пусто ничего неизвестно 无 無 暂无 没有 待定 待补充 未知 なし 特になし 未定 不明";

pub fn digest(words: &[Word]) -> u64 {
    let mut folded = String::new();
    words.iter().fold(0, |state, word| match word.kind {
        WordKind::Pause => state,
        // Spaces and punctuation between these characters divide nothing.
        WordKind::Unspaced | WordKind::Katakana => word
            .text
            .chars()
            .fold(state, |state, c| digest::mix(state, c.into())),
        _ => digest::mix(state, word_digest(word, &mut folded)),
    })
}

/// Case counts only in a short flag: `-d` is not `-D`.
pub fn word_digest(word: &Word, folded: &mut String) -> u64 {
    if word.text.starts_with('-') && word.text.len() <= 4 {
        return digest::hash(word.text);
    }
    words::fold(word.text, folded);
    digest::hash(folded)
}

/// Whether `words` say nothing: `None.`, `TBD`, or punctuation alone.
pub fn is_placeholder(words: &[Word]) -> bool {
    const LONGEST: usize = 32;
    let (mut all, mut folded) = (String::new(), String::new());
    for word in words.iter().filter(|word| word.kind != WordKind::Pause) {
        if all.len() + word.text.len() > LONGEST {
            return false;
        }
        words::fold(word.text, &mut folded);
        all.push_str(&folded);
    }
    all.is_empty() || PLACEHOLDERS.split(' ').any(|known| known == all)
}
