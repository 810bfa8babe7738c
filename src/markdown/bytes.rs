//! Searches for ASCII marks a word at a time. In short lines the standard library's search spends
//! longer on setting out than on the way, and these loops run over every byte of a vault.

/// The place of the first of `marks` in `text`.
pub fn first_of<const N: usize>(text: &[u8], marks: [u8; N]) -> Option<usize> {
    const ONES: u64 = u64::from_ne_bytes([0x01; 8]);
    let (words, rest) = text.as_chunks::<8>();
    for (index, word) in words.iter().enumerate() {
        // The lowest byte that equals the mark becomes zero, and alone borrows into its top bit.
        let hits = marks.iter().fold(0, |hits, mark| {
            let other = u64::from_le_bytes(*word) ^ (ONES * u64::from(*mark));
            hits | (other.wrapping_sub(ONES) & !other & (ONES << 7))
        });
        if hits != 0 {
            return Some(index * 8 + hits.trailing_zeros() as usize / 8);
        }
    }
    let found = rest.iter().position(|byte| marks.contains(byte));
    found.map(|at| words.len() * 8 + at)
}

/// Whether `text` holds any of `marks`. With no early exit, the compiler vectorises it.
pub fn has_any<const N: usize>(text: &[u8], marks: [u8; N]) -> bool {
    let is_mark = |byte: &u8| marks.iter().fold(0, |is, mark| is | u8::from(mark == byte));
    text.iter().fold(0, |any, byte| any | is_mark(byte)) != 0
}

/// Each line from `start` on, with its offset and without its line break.
pub fn lines(text: &str, mut start: usize) -> impl Iterator<Item = (usize, &str)> {
    std::iter::from_fn(move || {
        let rest = text.get(start..).filter(|rest| !rest.is_empty())?;
        let line = &rest[..first_of(rest.as_bytes(), [b'\n']).unwrap_or(rest.len())];
        start += line.len() + 1;
        Some((start - line.len() - 1, line))
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn it_finds_what_a_plain_search_finds() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..5000 {
            let text: Vec<u8> = (0..random.usize(..90)).map(|_| random.u8(..)).collect();
            let marks = [random.u8(..), b'['];
            let plain = text.iter().position(|byte| marks.contains(byte));
            assert_eq!(super::first_of(&text, marks), plain);
            assert_eq!(super::has_any(&text, marks), plain.is_some());
        }
    }
}
