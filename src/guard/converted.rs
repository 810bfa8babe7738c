//! Recognises a file that was converted to UTF-8, so that its old lines are compared as they now read.

use std::collections::HashSet;

use encoding_rs::Encoding;

use super::fate::Pair;
use crate::markdown::{Note, encoding};

/// Every encoding of the WHATWG standard in which text can fail to be UTF-8.
const LABELS: &str = "windows-1252 windows-1250 windows-1251 windows-1253 windows-1254 \
    windows-1255 windows-1256 windows-1257 windows-1258 windows-874 iso-8859-2 iso-8859-3 \
    iso-8859-4 iso-8859-5 iso-8859-6 iso-8859-7 iso-8859-8 iso-8859-10 iso-8859-13 iso-8859-14 \
    iso-8859-15 iso-8859-16 koi8-r koi8-u ibm866 macintosh x-mac-cyrillic shift_jis euc-jp euc-kr \
    gb18030 big5 utf-16le utf-16be x-user-defined";

/// The old side of `pair`, in the encoding that leaves most of its words standing in `pairs`.
/// `None` unless the file became UTF-8, and some encoding accounts for more words than none does.
pub fn old_side(pair: &Pair, pairs: &[Pair]) -> Option<Note> {
    let bytes = pair.before.not_utf8.as_ref();
    let bytes = bytes.filter(|_| pair.after.not_utf8.is_none())?;
    let after = pairs.iter().map(|pair| &pair.after.text);
    let words: HashSet<&str> = after.flat_map(|it| it.split_ascii_whitespace()).collect();
    let standing = |text: &str| {
        let old = text.split_ascii_whitespace();
        old.filter(|word| words.contains(word)).count()
    };
    let (count, text) = LABELS
        .split(' ')
        .filter_map(|label| encoding::convert(bytes, Encoding::for_label(label.as_bytes())?).ok())
        .map(|text| (standing(&text), text))
        .max_by_key(|(count, _)| *count)?;
    (count > standing(&pair.before.text)).then(|| Note::from_bytes(text.into()))
}
