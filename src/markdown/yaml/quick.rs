//! Reads the simple frontmatter that most notes have, many times faster than the YAML parser, which
//! would otherwise take half of `check`'s time. It gives up on anything else, and the parser decides.

use super::frontmatter::dotted;

/// Keeps the search for repeated keys short, and the nesting within the parser's limit.
const MOST_KEYS: usize = 60;
const NULLS: [&str; 3] = ["null", "Null", "NULL"];
/// YAML takes these for line breaks, or refuses them.
const UNUSUAL: [char; 5] = ['\u{2028}', '\u{2029}', '\u{feff}', '\u{fffe}', '\u{ffff}'];

/// An open list or mapping.
#[derive(Default)]
struct Block<'a> {
    indent: usize,
    is_list: bool,
    /// The dotted key that it stands under.
    key: String,
    names: Vec<&'a str>,
}

/// Every scalar but the nulls, in order, unquoted and with its dotted key. `None` means "not sure".
pub fn scalars(yaml: &str) -> Option<Vec<(String, &str)>> {
    if yaml.contains(|c: char| c != '\n' && (c.is_control() || UNUSUAL.contains(&c))) {
        return None;
    }
    let (mut found, mut keys) = (Vec::new(), 0);
    let mut open = vec![Block::default()];
    // The last key, if its value may follow on the next lines.
    let mut pending: Option<String> = None;
    for line in yaml.lines().map(str::trim_ascii_end) {
        let content = line.trim_ascii_start();
        if content.is_empty() || content.starts_with('#') {
            continue;
        }
        let indent = line.len() - content.len();
        let item = content.strip_prefix('-').and_then(after_space);
        let is_list = item.is_some();
        // A list may stand at the indent of its key, and still counts as deeper.
        let depth = |block: &Block| (block.indent, block.is_list);
        if let Some(key) = pending.take()
            && (indent, is_list) > depth(open.last()?)
        {
            open.push(Block {
                indent,
                is_list,
                key,
                names: Vec::new(),
            });
        }
        open.truncate(1 + open.iter().rposition(|it| depth(it) == (indent, is_list))?);
        let block = open.last_mut()?;
        if let Some(item) = item {
            push_value(block.key.clone(), item, &mut found)?;
            continue;
        }
        let (name, value) = content.split_once(':')?;
        keys += 1;
        if !is_name(name) || keys > MOST_KEYS || block.names.contains(&name) {
            return None;
        }
        block.names.push(name);
        let key = dotted(&block.key, name);
        match after_space(value)? {
            "" => pending = Some(key),
            value => push_value(key, value, &mut found)?,
        }
    }
    Some(found)
}

/// What follows a `-` or `:`. Without a space or the line's end after it, that mark is only text.
fn after_space(rest: &str) -> Option<&str> {
    (rest.is_empty() || rest.starts_with(' ')).then(|| rest.trim_ascii_start())
}

fn is_name(name: &str) -> bool {
    let is_part = |c: char| c.is_alphanumeric() || matches!(c, '_' | '-' | ' ');
    let is_keyword = |word: &&str| word.eq_ignore_ascii_case(name);
    name.len() < 128
        && name.starts_with(char::is_alphabetic)
        && !name.ends_with(' ')
        && name.chars().all(is_part)
        && !["null", "true", "false"].iter().any(is_keyword)
}

/// Adds a scalar, or each one of a list like `[a, b]`.
fn push_value<'a>(key: String, value: &'a str, found: &mut Vec<(String, &'a str)>) -> Option<()> {
    if let Some(items) = value.strip_prefix('[') {
        for item in items.strip_suffix(']')?.split_terminator(',') {
            let item = item.trim_ascii();
            let is_plain = !item.starts_with(['"', '\'']);
            if item.is_empty() || (is_plain && item.contains(['[', ']', '{', '}', ':', '?'])) {
                return None;
            }
            push_value(key.clone(), item, found)?;
        }
    } else if !value.is_empty() && !NULLS.contains(&value) {
        found.push((key, unquoted(value)?));
    }
    Some(())
}

fn unquoted(text: &str) -> Option<&str> {
    for (quote, refused) in [('"', ['"', '\\']), ('\'', ['\''; 2])] {
        if let Some(rest) = text.strip_prefix(quote) {
            return rest.strip_suffix(quote).filter(|s| !s.contains(refused));
        }
    }
    let ends_early = |pair: &[u8]| pair == b": " || pair == b" #";
    let is_plain = text.starts_with(char::is_alphanumeric)
        && !text.ends_with(':')
        && !text.as_bytes().windows(2).any(ends_early);
    is_plain.then_some(text)
}

#[cfg(test)]
mod tests {
    use crate::markdown::yaml::frontmatter;

    #[test]
    fn whatever_it_accepts_the_parser_reads_alike() {
        let indents = ["", "", "", "  ", "  ", "    ", " "];
        let starts = ["a:", "b:", "c d:", "é:", "True:", "-", "-", "# e", ""];
        let pieces: Vec<&str> = "x|y z|3.10|1e3|0x1F|007|True|null|~|.inf|\"|'|[|]|, |:| #|\
            \"[[N]]\"|é| |{|\\|-|&|*|?|>|[a, 1.0]"
            .split('|')
            .collect();
        let mut random = fastrand::Rng::with_seed(7);
        let mut accepted = 0;
        for _ in 0..100_000 {
            let mut text = String::from("k:\n");
            for _ in 0..random.usize(1..5) {
                text.extend(
                    [random.choice(indents), random.choice(starts), Some(" ")]
                        .into_iter()
                        .flatten(),
                );
                text.extend((0..random.usize(..3)).map(|_| pieces[random.usize(..pieces.len())]));
                text.push('\n');
            }
            if let Some(quick) = super::scalars(&text) {
                accepted += 1;
                let parsed = frontmatter::parsed(&text, 0..text.len());
                let parsed = parsed.unwrap_or_else(|flaw| panic!("{text:?}: {flaw}"));
                let parsed = parsed.iter().map(|it| (it.key.clone(), it.value.as_str()));
                assert_eq!(quick, parsed.collect::<Vec<_>>(), "{text:?}");
            }
        }
        assert!(accepted > 5000, "{accepted}");
    }
}
