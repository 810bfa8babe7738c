//! Fixes `encoding` in a memory file, where there is no doubt about what its bytes mean.

use crate::check::rules::notes::readable::ENCODING;
use crate::error::Result;
use crate::fix::draft::RepairedVault;
use crate::markdown::text::{self, BOM, Encoding};

pub fn repair(draft: &mut RepairedVault) -> Result<()> {
    for finding in draft.found(&ENCODING) {
        let file = &finding.path;
        if !draft.vault.guards(file) || !draft.may_write(file) {
            continue;
        }
        let bytes = draft.vault.source.bytes(file)?.unwrap_or_default();
        let (text, encoding) = text::decode_exactly(bytes.clone());
        let name = match encoding {
            Encoding::Utf16 { .. } if bytes.len() % 2 == 0 => "UTF-16",
            Encoding::Legacy { .. } if is_western(&bytes) => "Windows-1252",
            _ => continue,
        };
        let is_garbled = |c: char| {
            c == char::REPLACEMENT_CHARACTER || (c.is_control() && !c.is_ascii_whitespace())
        };
        if !text.contains(is_garbled) {
            // UTF-16's mark belongs to that encoding, and goes with it.
            draft.write(file, text.strip_prefix(BOM).unwrap_or(&text).into());
            draft.record(ENCODING.id, file, format!("converted from {name} to UTF-8"));
        }
    }
    Ok(())
}

/// Whether the other bytes stand alone among ASCII, as accents and dashes do. Other scripts come in
/// runs, UTF-8 that was cut short has whole characters too, and Central Europe puts letters where
/// the West has rare signs.
fn is_western(bytes: &[u8]) -> bool {
    const LETTERS_ELSEWHERE: &[u8] =
        b"\x8c\x8f\x9c\x9f\xa5\xaf\xb1\xb3\xb6\xb9\xbc\xbe\xd0\xdd\xde\xf0\xfd\xfe";
    bytes.utf8_chunks().all(|chunk| chunk.valid().is_ascii())
        && bytes.split(u8::is_ascii).all(|run| run.len() <= 2)
        && bytes.iter().filter(|byte| !byte.is_ascii()).count() * 6 <= bytes.len()
        && !bytes.iter().any(|byte| LETTERS_ELSEWHERE.contains(byte))
}
