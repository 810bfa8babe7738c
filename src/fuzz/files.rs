//! Files as editors save them, and vaults that hold them in memory.

use std::path::Path;
use std::sync::Arc;

use fastrand::Rng;

use super::text;
use crate::clock::Clock;
use crate::markdown::edit::document::Document;
use crate::markdown::text::BOM;
use crate::vault::Vault;
use crate::vault::files::overlay::{Content, Overlay};
use crate::vault::files::{Child, FileKind, Source, Unreadable};

struct Empty;

impl Source for Empty {
    fn children(&self, _: &str) -> Result<Vec<Child>, Unreadable> {
        Ok(Vec::new())
    }

    fn kind(&self, path: &str) -> Option<FileKind> {
        path.is_empty().then_some(FileKind::Folder)
    }

    fn read(&self, _: &str) -> Result<Vec<u8>, Unreadable> {
        Err(Unreadable::Missing)
    }
}

pub fn vault<B: AsRef<[u8]>>(files: &[(&str, B)]) -> Vault {
    let empty: Arc<dyn Source> = Arc::new(Empty);
    let file =
        |(path, bytes): &(&str, B)| (path.to_string(), Content::Bytes(bytes.as_ref().into()));
    let source = Overlay::shared(&empty, files.iter().map(file));
    Vault::read_leniently(Path::new("/nonexistent/vault"), source)
}

pub fn settings(rng: &mut Rng) -> (&'static str, String) {
    let profile = text::pick(rng, "dated¦dated¦plain¦claude¦hermes¦openclaw¦codex");
    (".ledger/memvet.yaml", format!("profile: {profile}\n"))
}

pub fn clock() -> Clock {
    Clock::at("2026-12-01T12:00:00Z")
}

/// `text` with other line ends, a BOM, or no final newline.
pub fn saved(rng: &mut Rng, text: &str) -> String {
    match rng.u8(..10) {
        0 => text.replace('\n', "\r\n"),
        1 => text.replacen('\n', "\r\n", rng.usize(1..4)),
        2 => [BOM, text].concat(),
        3 => text.trim_end_matches('\n').to_owned(),
        _ => text.to_owned(),
    }
}

/// Asserts that `result`, which was made from `source`, has the lines of `wanted`. It must have its
/// bytes too, unless it could have kept a BOM or line ends that differ.
pub fn assert_same(result: &Document, wanted: &str, source: &str) {
    assert_eq!(result.lines, Document::parse(wanted).lines, "lines differ");
    if ![wanted, source].concat().contains(['\r', '\u{feff}']) {
        assert_eq!(result.to_bytes(), wanted.as_bytes(), "bytes differ");
    }
}

/// `text` in another encoding, or with stray bytes.
pub fn garbled(rng: &mut Rng, text: &str) -> Vec<u8> {
    let mut bytes: Vec<u8> = match rng.u8(..4) {
        0 => ([BOM, text]
            .concat()
            .encode_utf16()
            .flat_map(u16::to_le_bytes))
        .collect(),
        1 => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        _ => text.into(),
    };
    for _ in 0..rng.u8(..3) {
        let stray = [0, b'\r', 0xff, rng.u8(..)][rng.usize(..4)];
        bytes.insert(rng.usize(..=bytes.len()), stray);
    }
    bytes
}
