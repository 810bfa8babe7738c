//! memvet's marked block in Codex's `config.toml`. Codex writes to that file too, and may put
//! tables of its own between the marks, so the text is taken apart by statement.

use serde_json::json;

use super::json::line_ending;
use super::launch::Launch;

const START: &str = "# >>> memvet: `memvet setup --remove` takes this table out";
const END: &str = "# <<< memvet";
const SERVERS: &str = "mcp_servers";
const TABLE: &str = "mcp_servers.memvet";

/// A header, a key with its value, or a line with neither.
struct Statement<'a> {
    text: &'a str,
    /// The table that it opens or lies in, and then its key.
    name: String,
    /// With no comments.
    value: Option<String>,
}

impl Statement<'_> {
    fn is_mark(&self) -> bool {
        [START, END].contains(&self.text.trim())
    }

    fn is_ours(&self) -> bool {
        let below = self.name.strip_prefix(TABLE);
        below.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    }

    fn sets(&self, key: &str) -> bool {
        self.name == format!("{TABLE}.{key}")
    }
}

fn statements(text: &str) -> Result<Vec<Statement<'_>>, String> {
    let (mut all, mut table, mut rest) = (Vec::new(), String::new(), text);
    let bare = |key: &str| key.replace(['[', ']', '"', '\'', ' ', '\t'], "");
    while !rest.is_empty() {
        let invalid = || {
            let line = text[..text.len() - rest.len()].lines().count() + 1;
            format!("it is not valid TOML (line {line})")
        };
        let (length, code) = first_statement(rest).ok_or_else(invalid)?;
        let code = code.trim_start_matches('\u{feff}').trim();
        let (name, value) = match code.split_once('=') {
            _ if code.is_empty() => (String::new(), None),
            _ if code.starts_with('[') && code.ends_with(']') => {
                table = bare(code);
                (table.clone(), None)
            }
            Some((key, value)) if !key.is_empty() && !value.is_empty() => {
                let dot = if table.is_empty() { "" } else { "." };
                let name = format!("{table}{dot}{}", bare(key));
                (name, Some(value.trim().to_owned()))
            }
            _ => return Err(invalid()),
        };
        let (text, after) = rest.split_at(length);
        all.push(Statement { text, name, value });
        rest = after;
    }
    Ok(all)
}

/// Its length, and its text with no comments. `None` if a string or bracket is left open.
fn first_statement(text: &str) -> Option<(usize, String)> {
    let (mut at, mut depth, mut code) = (0, 0_usize, String::new());
    while let Some(next) = text[at..].chars().next() {
        let rest = &text[at..];
        let length = match next {
            '\n' if depth == 0 => return Some((at + 1, code)),
            '#' => rest.find('\n').unwrap_or(rest.len()),
            '"' | '\'' => string_length(rest, next)?,
            _ => next.len_utf8(),
        };
        depth += usize::from("[{".contains(next));
        depth = depth.checked_sub(usize::from("]}".contains(next)))?;
        code.extend((next != '#').then_some(&rest[..length]));
        at += length;
    }
    (depth == 0).then_some((at, code))
}

/// Of the string that `text` starts with, quotes included.
fn string_length(text: &str, quote: char) -> Option<usize> {
    let triple = quote.to_string().repeat(3);
    let is_long = text.starts_with(&triple);
    let fence = if is_long { &triple } else { &triple[..1] };
    let mut characters = text.char_indices().skip(fence.len());
    loop {
        match characters.next()? {
            (_, '\\') if quote == '"' => drop(characters.next()),
            (_, '\n') if !is_long => return None,
            (at, _) if text[at..].starts_with(fence) => {
                // A long string may end in quotes of its own.
                let past_quotes = text.len() - text[at..].trim_start_matches(quote).len();
                return Some(if is_long { past_quotes } else { at + 1 });
            }
            _ => {}
        }
    }
}

/// The strings in a value.
fn strings(mut value: &str) -> Vec<String> {
    let mut all = Vec::new();
    while let Some(rest) = value.find(['"', '\'']).map(|at| &value[at..])
        && let Some(length) = rest.chars().next().and_then(|q| string_length(rest, q))
    {
        let literal = || rest[..length].trim_matches('\'').to_owned();
        all.push(serde_json::from_str(&rest[..length]).unwrap_or_else(|_| literal()));
        value = &rest[length..];
    }
    all
}

pub fn find(text: &str) -> Result<Option<Launch>, String> {
    let all = statements(text)?;
    let of = |key| {
        let statement = all.iter().find(|statement| statement.sets(key));
        strings(statement.and_then(|s| s.value.as_deref()).unwrap_or(""))
    };
    Ok(all.iter().any(Statement::is_ours).then(|| Launch {
        program: of("command").concat(),
        arguments: of("args"),
    }))
}

pub fn with(text: &str, launch: &Launch) -> Result<String, String> {
    let (all, eol) = (statements(text)?, line_ending(text));
    // A JSON string is a TOML string too.
    let words: Vec<_> = launch
        .arguments
        .iter()
        .map(|w| json!(w).to_string())
        .collect();
    let command = format!("command = {}{eol}", json!(launch.program));
    let args = format!("args = [{}]{eol}", words.join(", "));
    if all.iter().any(|s| s.name == SERVERS && s.value.is_some()) {
        return Err(format!(
            "its `{SERVERS}` is an inline table, which takes no more"
        ));
    }
    if !all.iter().any(Statement::is_ours) {
        let gap = if text.is_empty() { "" } else { eol };
        let block = format!("{START}{eol}[{TABLE}]{eol}{command}{args}{END}{eol}");
        return Ok(format!("{text}{gap}{block}"));
    }
    if !all.iter().any(Statement::is_mark) {
        return Ok(text.to_owned());
    }
    let renewed = all.iter().map(|statement| match statement {
        _ if statement.sets("command") => &command,
        _ if statement.sets("args") => &args,
        _ => statement.text,
    });
    Ok(renewed.collect())
}

pub fn without(text: &str) -> Result<String, String> {
    let all = statements(text)?;
    if !all.iter().any(Statement::is_mark) {
        return Ok(text.to_owned());
    }
    let mut kept = String::new();
    for statement in all {
        if statement.text.trim() == START && kept.lines().last().is_some_and(str::is_empty) {
            // The blank line above the block came with it.
            kept.truncate(kept.len() - if kept.ends_with("\r\n") { 2 } else { 1 });
        } else if !statement.is_mark() && !statement.is_ours() {
            kept += statement.text;
        }
    }
    Ok(kept)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_block_is_added_updated_and_removed_without_touching_other_bytes() {
        let [old, new] = ["/old/memvet mcp", r#"'C:\a "b"' mcp -v"#].map(Launch::parse);
        let quoted_mark = format!("a = '''\n{END}\n'''\n");
        for text in ["", "\u{feff}# Mine\r\n[a] # b\r\n\r\n", &quoted_mark] {
            let updated = with(&with(text, &old).unwrap(), &new).unwrap();
            assert_eq!(updated, with(text, &new).unwrap());
            assert!(find(&updated) == Ok(Some(new.clone())), "{updated}");
            assert_eq!(without(&updated).unwrap(), text);
        }
    }
}
