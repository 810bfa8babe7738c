//! memvet's marked block in Codex's `config.toml`. Codex may put tables of its own between the
//! marks. Edits splice the text at `toml_edit`'s spans, as its printer drops a BOM and CRLF.

use std::ops::Range;

use serde_json::json;
use toml_edit::{Document, Item, Table};

use super::json::line_ending;
use super::launch::Launch;
use super::server::{NAME, replacement};
use crate::sort::StableSort;

const START: &str = "# >>> memvet: `memvet setup --remove` takes this table out";
const END: &str = "# <<< memvet";
const SERVERS: &str = "mcp_servers";

pub fn find(text: &str) -> Result<Option<Launch>, String> {
    Ok(server(&parse(text)?).map(|server| {
        let program = server.get("command").and_then(Item::as_str);
        let list = server.get("args").and_then(Item::as_array);
        let arguments = list.into_iter().flatten().filter_map(|word| word.as_str());
        let words = [program.unwrap_or("")].into_iter().chain(arguments);
        Launch::from_words(&Vec::from_iter(words.map(str::to_owned)))
    }))
}

pub fn with(text: &str, launch: &Launch) -> Result<String, String> {
    let document = parse(text)?;
    if document.get(SERVERS).is_some_and(|all| !all.is_table()) {
        return Err(format!(
            "its `{SERVERS}` is an inline table, which cannot be extended"
        ));
    }
    let Some(words) = replacement(find(text)?.as_ref(), launch)? else {
        return Ok(text.to_owned());
    };
    // A JSON string is a TOML string too.
    let mut words = words.iter().map(|word| json!(word).to_string());
    let command = words.next().unwrap_or_default();
    let args = format!("[{}]", Vec::from_iter(words).join(", "));
    let Some(server) = server(&document) else {
        let gap = if text.is_empty() { "" } else { "\n" };
        let table = format!("[{SERVERS}.{NAME}]\ncommand = {command}\nargs = {args}");
        let block = format!("{gap}{START}\n{table}\n{END}\n");
        return Ok(text.to_owned() + &block.replace('\n', line_ending(text)));
    };
    let mut updated = text.to_owned();
    if !marks(&document).is_empty() {
        let span = |key| server.get(key).and_then(Item::span);
        let mut edits = [(span("command"), command), (span("args"), args)];
        edits.stable_sort_by_key(|(span, _)| span.as_ref().map(|span| span.start));
        for (span, value) in edits.into_iter().rev() {
            if let Some(span) = span {
                updated.replace_range(span, &value);
            }
        }
    }
    Ok(updated)
}

pub fn without(text: &str) -> Result<String, String> {
    let document = parse(text)?;
    let mut removed = marks(&document);
    if !removed.is_empty() {
        removed.extend(server(&document).into_iter().flat_map(spans));
    }
    let mut kept = String::new();
    for line in lines(text) {
        if !overlaps(&removed, &line) {
            kept += &text[line];
        } else if text[line].trim() == START && kept.lines().last() == Some("") {
            // The blank line above the block was added with it.
            kept.truncate(kept.len() - if kept.ends_with("\r\n") { 2 } else { 1 });
        }
    }
    Ok(kept)
}

fn parse(text: &str) -> Result<Document<&str>, String> {
    Document::parse(text).map_err(|error| {
        let at = error.span().map_or(0, |span| span.start);
        let line = lines(text).take_while(|line| line.start <= at).count();
        format!("it is not valid TOML (line {line})")
    })
}

fn server<'a>(document: &'a Document<&str>) -> Option<&'a Item> {
    document.get(SERVERS)?.as_table()?.get(NAME)
}

/// The lines that are a start or an end mark, and not part of a multi-line string.
fn marks(document: &Document<&str>) -> Vec<Range<usize>> {
    let (text, values) = (document.raw(), spans(document.as_item()));
    let marks = lines(text).filter(|line| [START, END].contains(&text[line.clone()].trim()));
    marks.filter(|line| !overlaps(&values, line)).collect()
}

/// Where the headers and values of `item` are written.
fn spans(item: &Item) -> Vec<Range<usize>> {
    let in_table = |table: &Table| {
        let header = table.span().filter(|_| !table.is_implicit());
        let values = table.iter().flat_map(|(_, item)| spans(item));
        Vec::from_iter(values.chain(header))
    };
    match item {
        Item::Table(table) => in_table(table),
        Item::ArrayOfTables(tables) => tables.iter().flat_map(in_table).collect(),
        value => Vec::from_iter(value.span()),
    }
}

fn lines(text: &str) -> impl Iterator<Item = Range<usize>> {
    text.split_inclusive('\n').scan(0, |end, line| {
        *end += line.len();
        Some(*end - line.len()..*end)
    })
}

fn overlaps(spans: &[Range<usize>], line: &Range<usize>) -> bool {
    spans
        .iter()
        .any(|span| span.start < line.end && line.start < span.end)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_block_is_added_updated_and_removed_without_touching_other_bytes() {
        let [old, new] = ["/old/memvet mcp", r#"'/a\b "c"/memvet' mcp -v"#].map(Launch::parse);
        let quoted_mark = format!("a = '''\n{END}\n'''\n");
        for text in ["", "\u{feff}# Mine\r\n[a] # b\r\n\r\n", &quoted_mark] {
            let updated = with(&with(text, &old).unwrap(), &new).unwrap();
            assert_eq!(updated, with(text, &new).unwrap());
            assert!(find(&updated) == Ok(Some(new.clone())), "{updated}");
            assert_eq!(without(&updated).unwrap(), text);
        }
    }
}
