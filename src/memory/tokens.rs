//! Estimates how many tokens a model needs for a text, by script. It errs on the high side.

pub fn estimate(text: &str) -> usize {
    let quarters = |c: char| match c {
        'a'..='z' | 'A'..='Z' | ' ' => 1,
        _ if c.len_utf8() <= 2 => 2,
        _ if c.len_utf8() == 3 => 5,
        _ => 8,
    };
    text.chars().map(quarters).sum::<usize>().div_ceil(4)
}
