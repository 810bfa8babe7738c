//! 64-bit digests that stand for words, values and whole statements.
//! They are compared within one run and never stored.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

/// Folds `next` into `state` with the SplitMix64 finaliser. The order of the calls matters.
pub fn mix(state: u64, next: u64) -> u64 {
    let mut x = (state.rotate_left(23) ^ next).wrapping_add(0x9e37_79b9_7f4a_7c15);
    x = (x ^ (x >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    x = (x ^ (x >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ (x >> 31)
}

pub fn hash(text: &str) -> u64 {
    let start = mix(0, text.len() as u64);
    text.as_bytes().chunks(8).fold(start, |state, chunk| {
        let word = chunk.iter().fold(0, |word, &b| word << 8 | u64::from(b));
        mix(state, word)
    })
}

/// A map whose keys are digests, and so need no further hashing.
pub type DigestMap<V> = HashMap<u64, V, BuildHasherDefault<IdentityHasher>>;

#[derive(Default)]
pub struct IdentityHasher(u64);

impl Hasher for IdentityHasher {
    fn finish(&self) -> u64 {
        self.0
    }

    fn write(&mut self, bytes: &[u8]) {
        self.0 = bytes.iter().fold(self.0, |state, &b| mix(state, b.into()));
    }

    fn write_u64(&mut self, digest: u64) {
        self.0 = digest;
    }
}
