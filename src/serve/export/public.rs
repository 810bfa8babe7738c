//! The public export. It shares no data with the page: it is built from [`PublicMemory`] alone.

use crate::ops::serving::export::PublicMemory;
use crate::output::text::{is_unprintable, revealed};

const TEMPLATE: &str = include_str!("public.html");
pub const SCRIPT: &str = include_str!("public.js");

pub fn page(memories: &[PublicMemory]) -> String {
    let item = |it: &PublicMemory| {
        let (date, text) = (escaped(&it.date), escaped(&it.text));
        format!(
            "<li class=\"row\"><p class=\"fact\">{text}</p><time class=\"meta\">{date}</time></li>\n"
        )
    };
    TEMPLATE.replace(
        "<!-- memories -->",
        &String::from_iter(memories.iter().map(item)),
    )
}

/// For the text of an element.
fn escaped(text: &str) -> String {
    let mut html = String::new();
    for c in revealed(text).chars() {
        match c {
            '&' => html.push_str("&amp;"),
            '<' => html.push_str("&lt;"),
            '>' => html.push_str("&gt;"),
            '\n' | '\t' => html.push(c),
            _ if is_unprintable(c) => html.extend(c.escape_unicode()),
            _ => html.push(c),
        }
    }
    html
}
