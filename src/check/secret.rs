//! Finds keys of known shapes in text, and masks them wherever text is shown.

use std::borrow::Cow;
use std::ops::{Range, RangeInclusive};

/// A kind of key: a prefix, then a body of some length.
struct SecretPattern {
    name: &'static str,
    prefixes: &'static [&'static str],
    /// What the body may hold besides letters and digits.
    also: &'static str,
    length: RangeInclusive<usize>,
    /// For prefixes that ordinary names have too: the body must look random.
    random: bool,
}

const fn shape(
    name: &'static str,
    prefixes: &'static [&'static str],
    also: &'static str,
    length: RangeInclusive<usize>,
) -> SecretPattern {
    let random = false;
    SecretPattern {
        name,
        prefixes,
        also,
        length,
        random,
    }
}

const fn random(shape: SecretPattern) -> SecretPattern {
    SecretPattern {
        random: true,
        ..shape
    }
}

const ANY: usize = usize::MAX;
/// With its prefix.
const SHORTEST_KEY: usize = 20;

const SHAPES: &[SecretPattern] = &[
    shape("an AWS access key", &["AKIA", "ASIA"], "", 16..=16),
    shape(
        "a GitHub token",
        &["ghp_", "gho_", "ghu_", "ghs_", "ghr_"],
        "",
        30..=ANY,
    ),
    shape("a GitHub token", &["github_pat_"], "_", 40..=ANY),
    shape("a GitLab token", &["glpat-"], "-_", 20..=ANY),
    shape("an Anthropic key", &["sk-ant-"], "-_", 24..=ANY),
    shape(
        "an OpenAI key",
        &["sk-proj-", "sk-svcacct-", "sk-admin-"],
        "-_",
        24..=ANY,
    ),
    shape("an OpenRouter key", &["sk-or-v1-"], "", 32..=ANY),
    shape("an API key", &["sk-"], "", 32..=ANY),
    random(shape("an API key", &["sk-", "sk_"], "-_", 32..=ANY)),
    shape("a Stripe key", &["sk_live_", "rk_live_"], "", 16..=ANY),
    shape(
        "a Slack token",
        &["xoxb-", "xoxp-", "xoxa-", "xoxs-", "xapp-"],
        "-",
        20..=ANY,
    ),
    shape(
        "a Slack webhook",
        &["hooks.slack.com/services/"],
        "/",
        36..=ANY,
    ),
    random(shape(
        "a Discord webhook",
        &["discord.com/api/webhooks/"],
        "/-_",
        60..=ANY,
    )),
    shape("a Google API key", &["AIza"], "-_", 35..=35),
    shape("a Google client secret", &["GOCSPX-"], "-_", 24..=ANY),
    shape("a Hugging Face token", &["hf_"], "", 34..=ANY),
    shape("an npm token", &["npm_"], "", 36..=ANY),
    shape("a PyPI token", &["pypi-AgE"], "-_", 50..=ANY),
    shape("a Groq key", &["gsk_"], "", 40..=ANY),
    shape("an xAI key", &["xai-"], "", 60..=ANY),
    shape("a Perplexity key", &["pplx-"], "", 40..=ANY),
    random(shape("a Tavily key", &["tvly-"], "-", 28..=ANY)),
    shape("a Notion token", &["ntn_", "secret_"], "", 40..=ANY),
    shape("a Linear key", &["lin_api_"], "", 40..=ANY),
    shape("a DigitalOcean token", &["dop_v1_"], "", 64..=64),
    random(shape("a SendGrid key", &["SG."], "-_.", 60..=ANY)),
    random(shape("a Tailscale key", &["tskey-"], "-", 30..=ANY)),
    shape("an age key", &["AGE-SECRET-KEY-1"], "", 58..=58),
    random(shape("a JSON web token", &["eyJhbGci"], "-_.", 80..=ANY)),
];

/// What follows the digits of a Telegram bot's id.
const TELEGRAM: SecretPattern = shape("a Telegram bot token", &[":AA"], "-_", 32..=34);

pub struct Secret {
    pub name: &'static str,
    pub span: Range<usize>,
}

/// Every secret in `text`, in order.
pub fn find(text: &str) -> Vec<Secret> {
    let mut secrets = Vec::new();
    let bytes = text.as_bytes();
    let mut at = 0;
    let mut looked_ahead = 0;
    let has_block = text.contains("-----BEGIN ");
    while at < bytes.len() {
        if at >= looked_ahead && !has_block {
            let Some(run) = next_long_run(bytes, at) else {
                break;
            };
            (at, looked_ahead) = (run.start, run.end);
        }
        at += escape_length(&bytes[..at], &bytes[at..]);
        let word = bytes[at..]
            .iter()
            .take_while(|b| b.is_ascii_alphanumeric())
            .count();
        let secret =
            (word > 0).then(|| key_at(text, at, word).or_else(|| private_key_at(text, at)));
        at += word + 1;
        if let Some(secret) = secret.flatten() {
            at = secret.span.end;
            secrets.push(secret);
        }
    }
    secrets
}

/// The next stretch without white space that has room for a key. Prose is passed in long strides.
fn next_long_run(bytes: &[u8], mut start: usize) -> Option<Range<usize>> {
    loop {
        let window = bytes.get(start..start + SHORTEST_KEY)?;
        match window.iter().rposition(u8::is_ascii_whitespace) {
            Some(gap) => start += gap + 1,
            None => {
                let run = bytes[start..]
                    .iter()
                    .take_while(|b| !b.is_ascii_whitespace());
                return Some(start..start + run.count());
            }
        }
    }
}

/// How much of `rest` ends an escape: in pasted JSON or a URL, a key follows `\n` or `%3D`,
/// and in a pasted log, a colour.
fn escape_length(before: &[u8], rest: &[u8]) -> usize {
    match (before.last(), rest) {
        (Some(b'\\'), [b'n' | b'r' | b't', ..]) => 1,
        (Some(b'%'), [b'0' | b'2' | b'3', low, ..]) if low.is_ascii_hexdigit() => 2,
        (Some(b'['), [b'm', ..]) if before.ends_with(b"\x1b[") => 1,
        (Some(b'[' | b';'), _) => colour_length(before, rest).unwrap_or(0),
        _ => 0,
    }
}

fn colour_length(before: &[u8], rest: &[u8]) -> Option<usize> {
    let digits = rest.iter().take(4).position(|b| !b.is_ascii_digit())?;
    // What stands before the `[` is not asked: the escape may itself be spelled `\e` or `\u001b`.
    let is_colour = || {
        let mut parameters = before.iter().rev().take(32);
        parameters.find(|b| !b.is_ascii_digit() && **b != b';') == Some(&b'[')
    };
    (digits > 0 && rest[digits] == b'm' && is_colour()).then_some(digits + 1)
}

/// `text` with each secret masked.
pub fn redacted(text: &str) -> Cow<'_, str> {
    let mut masked = String::new();
    let mut at = 0;
    for secret in find(text) {
        masked.push_str(&text[at..secret.span.start]);
        masked.push_str("[secret]");
        // Lines keep their numbers.
        masked.extend(text[secret.span.clone()].matches('\n'));
        at = secret.span.end;
    }
    match at {
        0 => text.into(),
        _ => (masked + &text[at..]).into(),
    }
}

fn key_at(text: &str, start: usize, word: usize) -> Option<Secret> {
    let matching = |shape: &SecretPattern, at: usize| {
        let rest = &text[at..];
        let body = shape
            .prefixes
            .iter()
            .find_map(|prefix| rest.strip_prefix(prefix))?;
        let fits = |c: &u8| c.is_ascii_alphanumeric() || shape.also.as_bytes().contains(c);
        let length = body.bytes().take(4096).take_while(fits).count();
        let key = &body[..length];
        let real = shape.length.contains(&length) && !is_placeholder(key);
        (real && (!shape.random || looks_random(key))).then(|| Secret {
            name: shape.name,
            span: start..text.len() - body.len() + length,
        })
    };
    let bot_id = text[start..start + word].trim_start_matches("bot");
    if (8..=12).contains(&bot_id.len()) && bot_id.bytes().all(|b| b.is_ascii_digit()) {
        return matching(&TELEGRAM, start + word);
    }
    let spaceless = text
        .as_bytes()
        .get(start..start + SHORTEST_KEY)
        .is_some_and(|head| !head.contains(&b' '));
    SHAPES
        .iter()
        .take_while(|_| spaceless)
        .find_map(|shape| matching(shape, start))
}

fn is_placeholder(key: &str) -> bool {
    let lower = key.to_ascii_lowercase();
    ["xxxxxxxx", "your", "redacted", "placeholder"]
        .iter()
        .any(|word| lower.contains(word))
}

/// Has a long stretch that mixes letters and digits, which a hyphenated name has not.
fn looks_random(key: &str) -> bool {
    key.split(['-', '_', '.', '/']).any(|piece| {
        piece.len() >= 16
            && piece.contains(|c: char| c.is_ascii_digit())
            && piece.contains(|c: char| c.is_ascii_alphabetic())
    })
}

/// A header alone is only talk about keys; it needs key material or its footer after it.
fn private_key_at(text: &str, start: usize) -> Option<Secret> {
    let rest = text[start..]
        .strip_prefix("BEGIN ")
        .filter(|_| text[..start].ends_with("-----"))?;
    let near = |text: &'_ str, most: usize| text.floor_char_boundary(most);
    let (label, _) = rest[..near(rest, 60)].split_once("-----")?;
    let body = rest[label.len()..].trim_start_matches('-');
    let body_start = text.len() - body.len();
    let body = &body[..near(body, 16_384)];
    let footer = body.find("-----END");
    let is_material = |line: &str| {
        let mut runs = line.split(|c: char| !c.is_ascii_alphanumeric() && !"+/=".contains(c));
        runs.any(|run| run.len() >= 20)
    };
    let length = match footer {
        Some(footer) => footer,
        None => {
            let lines = body.split_inclusive('\n');
            lines
                .take_while(|line| line.trim().is_empty() || is_material(line))
                .map(str::len)
                .sum()
        }
    };
    let material = body[..length].trim_end();
    let whole = footer.is_some()
        && material
            .trim()
            .bytes()
            .filter(u8::is_ascii_alphanumeric)
            .count()
            >= 8;
    (label.contains("PRIVATE KEY")
        && (is_material(material) || (whole && !material.trim().contains(' '))))
    .then(|| Secret {
        name: "a private key",
        span: start..body_start + material.len(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Keys are built from parts, so that no scanner finds one in this file.
    fn key(prefix: &str, length: usize) -> String {
        let body = "Q7R2M9K4T1".chars().cycle().take(length);
        prefix.chars().chain(body).collect()
    }

    #[test]
    fn a_key_is_masked_from_its_shortest_length_on() {
        let shortest = "AKIA 16 ghs_ 30 github_pat_ 40 glpat- 20 sk-ant- 24 sk-proj- 24 sk- 32 \
            sk_ 32 rk_live_ 16 xoxb- 20 hooks.slack.com/services/ 36 discord.com/api/webhooks/ 60 \
            AIza 35 GOCSPX- 24 hf_ 34 npm_ 36 pypi-AgE 50 gsk_ 40 xai- 60 pplx- 40 tvly- 28 \
            ntn_ 40 lin_api_ 40 dop_v1_ 64 SG. 60 tskey- 30 AGE-SECRET-KEY-1 58 eyJhbGci 80 \
            bot123456789:AA 32";
        for [prefix, length] in Vec::from_iter(shortest.split(' ')).as_chunks().0 {
            let length: usize = length.parse().unwrap();
            assert_eq!(redacted(&(key(prefix, length) + "é")), "[secret]é");
            assert!(find(&key(prefix, length - 1)).is_empty(), "{prefix}");
        }
    }

    #[test]
    fn a_key_starts_a_word_or_follows_an_escape() {
        for before in ["a=", "密钥", r"a\n", "a%3D", "\x1b[m", r"\e[1;32m"] {
            let text = before.to_owned() + &key("AKIA", 16);
            assert_eq!(redacted(&text), format!("{before}[secret]"));
        }
        for text in [key("xAKIA", 16), key("AKIA", 17), key("AIza", 35) + "-"] {
            assert_eq!(redacted(&text), text);
        }
    }
}
