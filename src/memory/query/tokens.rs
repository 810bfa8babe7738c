//! Estimates how many tokens a model needs for a text, by script. It errs on the high side.

pub fn estimate(text: &str) -> usize {
    text.chars().map(quarters).sum::<usize>().div_ceil(4)
}

/// As much of the start of `text` as `tokens` pay for.
pub fn start(text: &str, tokens: usize) -> &str {
    let mut spent = 0;
    let too_much = text.char_indices().find(|(_, letter)| {
        spent += quarters(*letter);
        spent > tokens.saturating_mul(4)
    });
    too_much.map_or(text, |(end, _)| &text[..end])
}

/// In quarters of a token.
fn quarters(letter: char) -> usize {
    match letter.len_utf8() {
        _ if letter.is_ascii_alphabetic() || letter == ' ' => 1,
        1 | 2 => 2,
        3 => 5,
        _ => 8,
    }
}
