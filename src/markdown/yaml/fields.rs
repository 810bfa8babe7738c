//! Nested frontmatter as a flat list of texts, each under a dotted key such as `ledger.id`.

use serde_json::Value;

use super::{Flaw, plain_yaml};
use crate::markdown::yaml;

/// A list's items all have the list's key. Nulls are left out.
#[derive(Debug, Default, PartialEq)]
pub struct Fields(Vec<(String, String)>);

impl Fields {
    pub fn parse(source: &str) -> Result<Fields, Flaw> {
        yaml::within_size(source)?;
        plain(source).map_or_else(|| parsed(source), Ok)
    }

    pub fn all<'a>(&'a self, key: &'a str) -> impl Iterator<Item = &'a str> {
        self.0
            .iter()
            .filter(move |(other, _)| other == key)
            .map(|(_, value)| value.as_str())
    }

    pub fn get<'a>(&'a self, key: &'a str) -> Option<&'a str> {
        self.all(key).next().filter(|value| !value.is_empty())
    }

    /// The fields whose keys start with `prefix`, each with the rest of its key.
    pub fn below<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.0
            .iter()
            .filter_map(move |(key, value)| Some((key.strip_prefix(prefix)?, value.as_str())))
    }
}

fn parsed(source: &str) -> Result<Fields, Flaw> {
    fn flatten(key: &str, value: &Value, fields: &mut Fields) {
        match value {
            Value::Array(items) => items.iter().for_each(|item| flatten(key, item, fields)),
            Value::Object(map) => map
                .iter()
                .for_each(|(name, inner)| flatten(&dotted(key, name), inner, fields)),
            scalar => fields
                .0
                .extend(yaml::scalar(scalar).map(|text| (key.to_owned(), text))),
        }
    }
    let mut fields = Fields::default();
    flatten("", &yaml::parse(source)?, &mut fields);
    Ok(fields)
}

fn dotted(parent: &str, name: &str) -> String {
    [parent, if parent.is_empty() { "" } else { "." }, name].concat()
}

/// Reads what memvet and its peers write, with two spaces for each level, many times faster than
/// the YAML parser. `None` means "not sure".
fn plain(source: &str) -> Option<Fields> {
    let mut fields = Fields::default();
    let mut keys: Vec<String> = Vec::with_capacity(16);
    // The keys that are open, and whether each has turned out to hold a list.
    let mut open: Vec<(usize, Option<bool>)> = Vec::new();
    for line in plain_yaml::is_printable(source).then(|| source.lines())? {
        let content = line.trim_start_matches(' ');
        let indent = line.len() - content.len();
        (indent % 2 == 0 && indent / 2 <= open.len() && keys.len() < 64).then_some(())?;
        open.truncate(indent / 2);
        let item = content.strip_prefix("- ");
        if let Some((_, is_list)) = open.last_mut() {
            (*is_list.get_or_insert(item.is_some()) == item.is_some()).then_some(())?;
        }
        let parent = open.last().map(|(key, _)| keys[*key].as_str());
        let (key, value) = match item {
            Some(item) => (parent?.to_owned(), item),
            None => {
                let (name, value) = content
                    .split_once(": ")
                    .or_else(|| Some((content.strip_suffix(':')?, "")))?;
                let key = dotted(parent.unwrap_or(""), name);
                (plain_yaml::is_key(name) && !keys.contains(&key))
                    .then(|| keys.push(key.clone()))?;
                (key, value)
            }
        };
        match value.trim_matches(' ') {
            "" if item.is_none() => open.push((keys.len() - 1, None)),
            "null" | "Null" | "NULL" | "[]" => {}
            value => fields.0.push((key, plain_yaml::scalar(value)?.to_owned())),
        }
    }
    Some(fields)
}

#[cfg(test)]
mod tests {
    #[test]
    fn whatever_the_quick_reader_accepts_the_real_parser_reads_alike() {
        let indents = ["", "", "  ", "  ", "    ", " "];
        let contents = [
            "a:", "b:", "a: x", "c: 'y z'", "d: null", "- x", "- e: f", "g: []", "h: x: y", "- ",
            "i: \"\"",
        ];
        let mut random = fastrand::Rng::with_seed(11);
        let mut accepted = 0;
        for _ in 0..60_000 {
            let mut line = || {
                [
                    indents[random.usize(..indents.len())],
                    contents[random.usize(..contents.len())],
                    "\n",
                ]
                .concat()
            };
            let source = [line(), line(), line(), line()].concat();
            if let Some(fields) = super::plain(&source) {
                accepted += 1;
                assert_eq!(Ok(fields), super::parsed(&source), "{source}");
            }
        }
        assert!(accepted > 100, "{accepted}");
    }
}
