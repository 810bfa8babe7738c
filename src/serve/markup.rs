//! Adds to a reply what the page would otherwise need a parser for: a note's markdown as a list of
//! elements, and the changed words of a diff. No HTML is made here, or anywhere.

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag};
use serde_json::{Value, json};

use crate::markdown::Note;
use crate::markdown::entry::FIXED_SPACES;
use crate::markdown::parse::nesting;
use crate::markdown::text::BOM;
use crate::output::diff;

/// The reply of the operation `name`, with `elements` and `properties` beside a note's text, and
/// `files` or `words` beside each diff and each reworded line.
pub fn marked_up(name: &str, mut data: Value) -> Value {
    if let Some(content) = data["content"].as_str().filter(|_| name == "read") {
        // A no-break space after a bullet makes an entry, so it makes a list here too.
        let note = Note::from_bytes(content.replace(FIXED_SPACES, " ").into());
        let properties = note.properties().iter().map(|it| json!([it.key, it.value]));
        (data["elements"], data["properties"]) = (elements(&note).into(), properties.collect());
    }
    mark_changes(&mut data);
    for list in ["proposals", "changes"] {
        let items = data.get_mut(list).and_then(Value::as_array_mut);
        items.into_iter().flatten().for_each(mark_changes);
    }
    data
}

fn mark_changes(item: &mut Value) {
    if let Some(diff) = item["diff"].as_str() {
        item["files"] = files(diff);
    }
    if let Some((was, text)) = item["was"].as_str().zip(item["text"].as_str()) {
        item["words"] = json!(diff::pieces(&[&format!("-{was}"), &format!("+{text}")]));
    }
}

/// For each file, the lines of its head and the [`diff::pieces`] of its body.
fn files(diff: &str) -> Value {
    // A BOM is how the file was saved, and no part of its first line.
    let diff = ["\n ", "\n-", "\n+"]
        .iter()
        .fold(diff.to_owned(), |diff, sign| {
            diff.replace(&format!("{sign}{BOM}"), sign)
        });
    let lines = Vec::from_iter(diff.lines());
    let file = |(head, body)| json!({"head": head, "lines": diff::pieces(body)});
    diff::files(&lines).map(file).collect()
}

/// A string is text, an object opens an element, and null closes one. It is flat, so that no
/// nesting in a note can overflow a stack.
fn elements(note: &Note) -> Vec<Value> {
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_FOOTNOTES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_TASKLISTS
        | Options::ENABLE_WIKILINKS;
    let (body, mut elements) = (nesting::bounded(&note.text[note.body..]), Vec::new());
    for (event, span) in Parser::new_ext(&body, options).into_offset_iter() {
        let open = |tag: &str| json!({"tag": tag, "line": note.line_at(note.body + span.start)});
        match event {
            Event::Start(Tag::FootnoteDefinition(label)) => {
                elements.extend([open("blockquote"), json!(format!("[^{label}]"))])
            }
            Event::Start(tag) => elements.push(opening(&tag, open)),
            Event::End(_) => elements.push(Value::Null),
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                elements.push(json!(*text));
            }
            Event::Code(text) => elements.extend([open("code"), json!(*text), Value::Null]),
            Event::SoftBreak | Event::HardBreak => elements.extend([open("br"), Value::Null]),
            Event::Rule => elements.extend([open("hr"), Value::Null]),
            Event::TaskListMarker(is_done) => {
                elements.push(json!(if is_done { "☑ " } else { "☐ " }))
            }
            _ => elements.push(json!(body[span])),
        }
    }
    elements
}

fn opening(tag: &Tag, open: impl Fn(&str) -> Value) -> Value {
    match tag {
        Tag::Link {
            link_type: LinkType::Email,
            dest_url,
            ..
        } => {
            json!({"tag": "a", "target": format!("mailto:{dest_url}")})
        }
        Tag::Link { dest_url, .. } => json!({"tag": "a", "target": **dest_url}),
        // An image is never loaded: it is a link to itself.
        Tag::Image { dest_url, .. } => json!({"tag": "a", "target": **dest_url, "embed": true}),
        Tag::Heading { level, .. } => open(&level.to_string()),
        Tag::List(Some(start)) => json!({"tag": "ol", "start": start}),
        Tag::List(None) => open("ul"),
        Tag::Item => open("li"),
        Tag::Paragraph => open("p"),
        Tag::BlockQuote(_) => open("blockquote"),
        Tag::CodeBlock(_) | Tag::HtmlBlock => open("pre"),
        Tag::Table(_) => open("table"),
        Tag::TableHead | Tag::TableRow => open("tr"),
        Tag::TableCell => open("td"),
        Tag::Emphasis => open("em"),
        Tag::Strong => open("strong"),
        Tag::Strikethrough => open("s"),
        _ => open("span"),
    }
}
