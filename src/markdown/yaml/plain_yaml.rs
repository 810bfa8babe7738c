//! Reads the flat frontmatter that nearly every note has, many times faster than a YAML parser.
//! It gives up on anything that it is not sure of, and the real parser then decides.

use crate::markdown::bytes;

/// Every scalar with its top-level key, in order and without quotes. `None` means "not sure".
pub fn scalars(yaml: &str) -> Option<Vec<(&str, &str)>> {
    is_printable(yaml).then_some(())?;
    let mut found = Vec::with_capacity(16);
    let mut keys: Vec<&str> = Vec::with_capacity(16);
    // The key whose list may follow, and the indent of its items once one is seen.
    let mut list: Option<(&str, Option<usize>)> = None;
    for line in bytes::lines(yaml, 0).map(|(_, line)| line.trim_end_matches(' ')) {
        let content = line.trim_start_matches(' ');
        let indent = line.len() - content.len();
        if content.is_empty() {
            continue;
        }
        if let Some(item) = content.strip_prefix("- ") {
            let (key, expected) = list.as_mut()?;
            (*expected.get_or_insert(indent) == indent).then_some(())?;
            found.push((*key, scalar(item.trim_start_matches(' '))?));
            continue;
        }
        let colon = bytes::first_of(line.as_bytes(), *b":")?;
        let (key, value) = (&line[..colon], &line[colon + 1..]);
        if !is_key(key) || keys.len() > 64 || keys.iter().any(|k| k.eq_ignore_ascii_case(key)) {
            return None;
        }
        keys.push(key);
        list = value.is_empty().then_some((key, None));
        if !value.is_empty() {
            let value = value.strip_prefix(' ')?.trim_start_matches(' ');
            push_value(key, value, &mut found)?;
        }
    }
    Some(found)
}

/// YAML takes these for line breaks, or refuses them.
const UNUSUAL: [char; 5] = ['\u{2028}', '\u{2029}', '\u{feff}', '\u{fffe}', '\u{ffff}'];

pub fn is_printable(yaml: &str) -> bool {
    let printable = |c: char| c == '\n' || !(c.is_control() || UNUSUAL.contains(&c));
    let simple = |all, byte| all & matches!(byte, b' '..=b'~' | b'\n');
    yaml.bytes().fold(true, simple) || yaml.chars().all(printable)
}

pub fn is_key(key: &str) -> bool {
    key.len() < 128
        && key.starts_with(char::is_alphabetic)
        && !key.ends_with(' ')
        && key
            .chars()
            .all(|c| c.is_alphanumeric() || "_- ".contains(c))
}

fn push_value<'a>(key: &'a str, value: &'a str, found: &mut Vec<(&'a str, &'a str)>) -> Option<()> {
    let Some(items) = value.strip_prefix('[') else {
        found.push((key, scalar(value)?));
        return Some(());
    };
    let items = items.strip_suffix(']')?;
    for item in items.split(',').filter(|_| !items.is_empty()) {
        let item = item.trim_matches(' ');
        if !item.starts_with(['"', '\'']) && item.contains(['[', ']', '{', '}', ':', '?']) {
            return None;
        }
        found.push((key, scalar(item)?));
    }
    Some(())
}

pub fn scalar(text: &str) -> Option<&str> {
    for (quote, refused) in [('"', ['"', '\\']), ('\'', ['\''; 2])] {
        if let Some(rest) = text.strip_prefix(quote) {
            return rest.strip_suffix(quote).filter(|s| !s.contains(refused));
        }
    }
    let ends_early = |pair: &[u8]| pair == b": " || pair == b" #";
    let plain = text.starts_with(char::is_alphanumeric)
        && !text.ends_with(':')
        && !text.as_bytes().windows(2).any(ends_early);
    plain.then_some(text)
}

#[cfg(test)]
mod tests {
    use crate::markdown::yaml;

    #[test]
    fn whatever_it_accepts_the_real_parser_reads_alike() {
        let pieces = [
            "a: ",
            "b:",
            "c d: ",
            "\n",
            "\n",
            "\n- ",
            "\n  - ",
            "x",
            "y z",
            "\"",
            "'",
            "[",
            "]",
            ", ",
            ":",
            " #",
            "\"[[N]]\"",
            "é",
            " ",
            "{",
            "\\",
            "-",
            "&",
            "*",
            "?",
            "|",
        ];
        let mut random = fastrand::Rng::with_seed(7);
        let mut accepted = 0;
        for _ in 0..40_000 {
            let mut text = String::from("k:");
            for _ in 0..random.usize(..7) {
                text += pieces[random.usize(..pieces.len())];
            }
            let Some(scalars) = super::scalars(&text) else {
                continue;
            };
            accepted += 1;
            let real = yaml::parse(&text).unwrap_or_else(|flaw| panic!("{text:?}: {flaw}"));
            for (key, value) in scalars {
                let listed = real[key]
                    .as_array()
                    .is_some_and(|all| all.contains(&value.into()));
                assert!(listed || real[key] == value, "{text:?}");
            }
        }
        assert!(accepted > 1000, "{accepted}");
    }
}
