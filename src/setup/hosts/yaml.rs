//! Edits Hermes' `config.yaml` by splicing its lines, so that comments and spelling survive.
//! Marks would not do: Hermes drops comments whenever it saves the file.

use serde_json::{Value, json};

use super::json::line_ending;
use crate::markdown::yaml;

/// A key with no value is as good as absent.
pub fn read(text: &str) -> Result<Value, String> {
    let mut settings = parse(text)?;
    if let Some(keys) = settings.as_object_mut() {
        keys.retain(|_, value| !value.is_null());
    }
    Ok(settings)
}

fn parse(text: &str) -> Result<Value, String> {
    match yaml::parse(text.trim_start_matches('\u{feff}')) {
        Ok(Value::Null) => Ok(json!({})),
        Ok(keys @ Value::Object(_)) => Ok(keys),
        Ok(_) => Err("it is not a YAML mapping".to_owned()),
        Err(flaw) => Err(format!("it is not valid YAML ({flaw})")),
    }
}

/// `text`, changed so that it reads as `wanted`.
pub fn update(text: &str, wanted: &Value) -> Result<String, String> {
    let body = text.trim_start_matches('\u{feff}');
    let lines = Vec::from_iter(body.lines());
    let spliced = splice(&lines, &parse(text)?, wanted).unwrap_or_default();
    let ended = spliced.iter().flat_map(|line| [line, line_ending(text)]);
    let updated = text[..text.len() - body.len()].to_owned() + &String::from_iter(ended);
    if read(&updated).as_ref() == Ok(wanted) && (!spliced.is_empty() || *wanted == json!({})) {
        return Ok(updated);
    }
    Err("its YAML is not laid out in blocks that memvet can add to".to_owned())
}

/// The `lines` of a block that reads as `old`, changed to read as `new`.
fn splice(lines: &[&str], old: &Value, new: &Value) -> Option<Vec<String>> {
    let margin = lines
        .iter()
        .find(|line| is_content(line))
        .map_or(0, |line| depth(line));
    let starts_item = |line: &str| {
        is_content(line)
            && depth(line) == margin
            && line[margin..].starts_with('-') == old.is_array()
    };
    let starts = Vec::from_iter((0..lines.len()).filter(|at| starts_item(lines[*at])));
    let (old, mut added) = (items(old), items(new));
    if starts.len() != old.len() {
        return None;
    }
    let owned = |lines: &[&str]| Vec::from_iter(lines.iter().map(|line| line.to_string()));
    let (mut spliced, mut done) = (Vec::new(), 0);
    for (index, (key, value)) in old.into_iter().enumerate() {
        let (start, next) = (starts[index], starts.get(index + 1).copied());
        let end = 1 + lines[..next.unwrap_or(lines.len())]
            .iter()
            .rposition(|it| is_content(it))?;
        spliced.extend(owned(&lines[done..start]));
        let same = added
            .iter()
            .position(|it| it.0 == key && (key.is_some() || it.1 == value));
        match same.map(|at| added.remove(at).1) {
            None if !value.is_null() => {}
            Some(wanted) if wanted != value => {
                let body = (end > start + 1).then(|| splice(&lines[start + 1..end], value, wanted));
                spliced.extend(match body.flatten() {
                    Some(body) => [owned(&lines[start..=start]), body].concat(),
                    None => [
                        comments(&lines[start..end], margin),
                        render(key, wanted, margin),
                    ]
                    .concat(),
                });
            }
            _ => spliced.extend(owned(&lines[start..end])),
        }
        done = end;
    }
    spliced.extend(owned(&lines[done..]));
    spliced.extend(
        added
            .into_iter()
            .flat_map(|(key, it)| render(key, it, margin)),
    );
    Some(spliced)
}

/// The members of a mapping, or with no keys the elements of a list.
fn items(value: &Value) -> Vec<(Option<&str>, &Value)> {
    let members = value.as_object().into_iter().flatten();
    let elements = value.as_array().into_iter().flatten();
    let members = members.map(|(key, it)| (Some(key.as_str()), it));
    members.chain(elements.map(|it| (None, it))).collect()
}

/// A JSON string is a YAML string too.
fn render(key: Option<&str>, value: &Value, margin: usize) -> Vec<String> {
    let head = " ".repeat(margin) + &key.map_or("-".to_owned(), |key| format!("{key}:"));
    let inner = items(value).into_iter();
    let mut lines = Vec::from_iter(inner.flat_map(|(key, it)| render(key, it, margin + 2)));
    match (lines.first_mut(), key) {
        (None, _) => lines.push(format!("{head} {value}")),
        (Some(first), None) => first.replace_range(..head.len(), &head),
        (Some(_), Some(_)) => lines.insert(0, head),
    }
    lines
}

/// Those in `lines`, each on a line of its own.
fn comments(lines: &[&str], margin: usize) -> Vec<String> {
    let comment = |line: &&str| {
        let text = line
            .strip_prefix('#')
            .or_else(|| Some(line.split_once(" #")?.1))?;
        Some(format!("{:margin$}#{text}", ""))
    };
    lines.iter().filter_map(comment).collect()
}

fn depth(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

fn is_content(line: &str) -> bool {
    !line.trim().is_empty() && !line.trim_start().starts_with('#') && !line.starts_with("---")
}
