//! SHA-256 digests, in the forms that are stored and printed, and random ids.

use std::hash::{BuildHasher, RandomState};
use std::time::SystemTime;

use sha2::{Digest, Sha256};

/// 64 hex digits.
pub fn hex(bytes: &[u8]) -> String {
    in_hex(&Sha256::digest(bytes))
}

/// `bytes` themselves, as two hex digits each.
pub fn in_hex(bytes: &[u8]) -> String {
    let digit = |nibble: u8| b"0123456789abcdef"[usize::from(nibble)];
    let hex = Vec::from_iter(bytes.iter().map(|byte| [byte >> 4, byte & 15].map(digit)));
    String::from_utf8(hex.into_flattened()).unwrap_or_default()
}

/// 16 hex digits: enough to tell apart all that one vault will hold.
pub fn short(bytes: &[u8]) -> String {
    hex(bytes)[..16].to_owned()
}

/// `sha256:` and 64 hex digits.
pub fn labelled(bytes: &[u8]) -> String {
    format!("sha256:{}", hex(bytes))
}

/// A new id, like `txn_` and 16 hex digits.
pub fn random_id(kind: &str) -> String {
    // The standard library seeds `RandomState` from the operating system.
    let random = RandomState::new().hash_one((SystemTime::now(), std::process::id()));
    format!("{kind}_{random:016x}")
}
