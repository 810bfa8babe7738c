//! The remark by which a line that must keep its words says where a path has gone.

use std::borrow::Cow;

const MIDDLE: &str = "` is now `";

pub fn of(old: &str, new: &str) -> String {
    format!(" (`{old}{MIDDLE}{new}`)")
}

pub fn is_in(text: &str, old: &str) -> bool {
    text.contains(&format!("(`{old}{MIDDLE}"))
}

/// `text` without its remarks. Each must be about a path that the text has named before it.
pub fn stripped(text: &str) -> Cow<'_, str> {
    if !text.contains(MIDDLE) {
        return text.into();
    }
    let (mut kept, mut from) = (String::new(), 0);
    for (at, opening) in text.match_indices(" (`") {
        let length = || {
            let (old, rest) = text[at + opening.len()..].split_once(MIDDLE)?;
            let (new, _) = rest.split_once("`)")?;
            let is_path = old.contains('/') || super::mentions::extension(old).is_some();
            let is_plain = ![old, new].iter().any(|it| it.contains(['`', '\n']));
            (is_path && is_plain && text[..at].contains(old)).then(|| of(old, new).len())
        };
        if let Some(length) = length().filter(|_| at >= from) {
            kept.push_str(&text[from..at]);
            from = at + length;
        }
    }
    (kept + &text[from..]).into()
}
