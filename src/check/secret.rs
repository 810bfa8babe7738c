//! Finds keys of known shapes in text, and masks them, and passwords too, in all output.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use regex::bytes::{Regex, RegexBuilder};

use super::password;
use crate::markdown::{Note, encoding};
use crate::sort::StableSort;

/// Each row has a name, literal prefixes, and an ASCII pattern for the body that follows them.
/// Where a pattern has groups, the first is the body. `if random` is for prefixes that ordinary
/// names have too. The first row that matches wins.
const KEYS: &str = r"
    an AWS access key      | AKIA ASIA                      | ([[:alnum:]]{16})([[:^alnum:]]|$)
    a GitHub token         | ghp_ gho_ ghu_ ghs_ ghr_       | [[:alnum:]]{30,}
    a GitHub token         | github_pat_                    | \w{40,}
    a GitLab token         | glpat- gldt- glrt- glptt-      | [\w-]{20,}
    an Anthropic key       | sk-ant-                        | [\w-]{24,}
    an OpenAI key          | sk-proj- sk-svcacct- sk-admin- | [\w-]{24,}
    an OpenRouter key      | sk-or-v1-                      | [[:alnum:]]{32,}
    an API key             | sk-                            | [[:alnum:]]{32,}
    an API key             | sk- sk_                        | [\w-]{32,} if random
    a Stripe key           | sk_live_ rk_live_              | [[:alnum:]]{16,}
    a Slack token          | xoxb- xoxp- xoxa- xoxs- xapp-  | [[:alnum:]-]{20,}
    a Slack webhook        | hooks.slack.com/services/      | [[:alnum:]/]{36,}
    a Discord webhook      | discord.com/api/webhooks/      | [\w/-]{60,} if random
    a Google API key       | AIza                           | ([\w-]{35})([^\w-]|$)
    a Google client secret | GOCSPX-                        | [\w-]{24,}
    a Hugging Face token   | hf_                            | [[:alnum:]]{34,}
    an npm token           | npm_                           | [[:alnum:]]{36,}
    a PyPI token           | pypi-AgE                       | [\w-]{50,}
    a Groq key             | gsk_                           | [[:alnum:]]{40,}
    an xAI key             | xai-                           | [[:alnum:]]{60,}
    a Perplexity key       | pplx-                          | [[:alnum:]]{40,}
    a Tavily key           | tvly-                          | [[:alnum:]-]{28,} if random
    a Notion token         | ntn_ secret_                   | [[:alnum:]]{40,}
    a Linear key           | lin_api_                       | [[:alnum:]]{40,}
    a DigitalOcean token   | dop_v1_ doo_v1_ dor_v1_        | ([[:alnum:]]{64})([[:^alnum:]]|$)
    a SendGrid key         | SG.                            | [\w.-]{60,} if random
    a Tailscale key        | tskey-                         | [[:alnum:]-]{30,} if random
    an age key             | AGE-SECRET-KEY-1               | ([[:alnum:]]{58})([[:^alnum:]]|$)
    a Stripe webhook key   | whsec_                         | [[:alnum:]+/]{32,} if random
    a Supabase token       | sbp_                           | [[:alnum:]]{40,}
    a Supabase key         | sb_secret_                     | [\w-]{31,}
    an NVIDIA key          | nvapi-                         | [\w-]{60,}
    a Replicate token      | r8_                            | [[:alnum:]]{37,}
    a Pinecone key         | pcsk_                          | \w{60,} if random
    a LangSmith key        | lsv2_                          | \w{40,} if random
    a Bedrock key          | ABSK                           | [[:alnum:]+/]{109,}
    an Alibaba access key  | LTAI                           | ([[:alnum:]]{20})([[:^alnum:]]|$)
    a Databricks token     | dapi                           | [[:xdigit:]]{32,}
    a Shopify token        | shpat_ shpca_ shppa_ shpss_    | [[:alnum:]]{32,}
    a Doppler token        | dp.pt.                         | [[:alnum:]]{43,}
    a Vault token          | hvs. hvb.                      | [\w-]{90,}
    a 1Password token      | ops_eyJ                        | [\w+/-]{250,}
    a Fly.io token         | fm2_                           | [[:alnum:]+/]{100,}
    a Heroku key           | HRKU-AA                        | [\w-]{58,}
    a PlanetScale key      | pscale_tkn_ pscale_pw_         | [\w-]{32,}
    a Grafana token        | glsa_ glc_                     | [\w+/]{41,} if random
    a Sentry token         | sntrys_ sntryu_                | [\w+/=]{64,}
    a Postman key          | PMAK-                          | [[:alnum:]-]{59,} if random
    a Pulumi token         | pul-                           | [[:alnum:]]{40,}
    a RubyGems key         | rubygems_                      | [[:alnum:]]{48,}
    a Brevo key            | xkeysib-                       | [[:alnum:]-]{81,}
    a JSON web token       | eyJhbGci                       | [\w.-]{80,} if random
    a Telegram bot token   | :AA                            | ([\w-]{32,34})([^\w-]|$)
";

/// Parts of the keys that everyone has: the samples in the manuals of GitHub, Google, Telegram and
/// jwt.io, and the keys of a local Supabase.
const SAMPLES: [&str; 6] = [
    "16C7e42F292c6912",
    "SyDaGmWKa4JsXZ",
    "HdqTcvCH1vGWJx",
    "eyJzdWIiOiIxMjM0NTY3ODkw",
    "N7UND0UgjKTVK",
    "eyJpc3MiOiJzdXBhYmFzZS1kZW1v",
];

/// In bytes, with its prefix.
const SHORTEST_KEY: usize = 20;
/// Bounds the work for each prefix, so that a text made of prefixes takes linear time.
const LONGEST_BODY: usize = 4096;
const LONGEST_PEM_BODY: usize = 16_384;

/// One prefix of a row of [`KEYS`].
struct KeyPattern {
    name: &'static str,
    prefix: &'static str,
    body: &'static str,
    /// Compiled when the prefix first occurs: compiling them all takes longer than a whole hook.
    regex: OnceLock<Regex>,
}

static PATTERNS: LazyLock<Vec<KeyPattern>> = LazyLock::new(|| {
    let mut patterns = Vec::new();
    for row in KEYS.lines() {
        if let [name, prefixes, body] = Vec::from_iter(row.splitn(3, '|').map(str::trim))[..] {
            patterns.extend(prefixes.split(' ').map(|prefix| KeyPattern {
                name,
                prefix,
                body,
                regex: OnceLock::new(),
            }));
        }
    }
    patterns
});

impl KeyPattern {
    /// The length of the key that `text` starts with.
    fn match_length(&self, text: &str) -> Option<usize> {
        let rest = text.strip_prefix(self.prefix)?;
        let pattern = self.body.trim_end_matches(" if random");
        let regex = self.regex.get_or_init(|| {
            let anchored = format!("^{pattern}");
            let built = RegexBuilder::new(&anchored).unicode(false).build();
            built.expect("the table holds valid patterns")
        });
        let groups = regex.captures(head(rest, LONGEST_BODY).as_bytes())?;
        let body = &rest[groups.get(1).or(groups.get(0))?.range()];
        let is_key = !is_placeholder(body) && (pattern == self.body || looks_random(body));
        is_key.then_some(self.prefix.len() + body.len())
    }
}

const URL_PASSWORD: &str = "a password in a URL";
/// The name of what is only probably one.
pub const PASSWORD: &str = "what looks like a password or token";

pub struct Secret {
    pub name: &'static str,
    pub span: Range<usize>,
}

/// Every secret in `text`, in order.
pub fn find(text: &str) -> Vec<Secret> {
    let certain = password::in_urls(text).filter(|(_, is_certain)| *is_certain);
    joined(keys(text), URL_PASSWORD, certain.map(|(span, _)| span))
}

/// The secrets in `text` and what is only probably a password, in order.
pub fn with_passwords(text: &str) -> Vec<Secret> {
    let doubtful = password::in_urls(text).filter(|(_, is_certain)| !is_certain);
    let spans = doubtful
        .map(|(span, _)| span)
        .chain(password::labelled(text));
    joined(find(text), PASSWORD, spans)
}

/// `found`, and those of `spans` that overlap nothing else.
fn joined(
    mut found: Vec<Secret>,
    name: &'static str,
    spans: impl Iterator<Item = Range<usize>>,
) -> Vec<Secret> {
    let is_apart = |span: &Range<usize>| {
        let next = found.get(found.partition_point(|it| it.span.end <= span.start));
        next.is_none_or(|next| span.end <= next.span.start)
    };
    let more = Vec::from_iter(spans.filter(is_apart));
    found.extend(more.into_iter().map(|span| Secret { name, span }));
    found.stable_sort_by_key(|it| it.span.start);
    found.dedup_by(|later, first| later.span.start < first.span.end);
    found
}

/// A key starts a word, or follows an escape sequence.
fn keys(text: &str) -> Vec<Secret> {
    let bytes = text.as_bytes();
    let (mut secrets, mut at) = (Vec::new(), 0);
    // A PEM header has spaces in it, so a text that holds one is searched as a single run.
    let has_pem = text.contains("-----BEGIN ");
    let mut run_end = if has_pem { bytes.len() } else { 0 };
    while at < bytes.len() {
        if at >= run_end {
            let Some(run) = next_long_run(bytes, at) else {
                break;
            };
            (at, run_end) = (run.start, run.end);
        }
        at += escape_length(&bytes[..at], &bytes[at..]);
        let word = bytes[at..].iter().take_while(|b| b.is_ascii_alphanumeric());
        let word = at..at + word.count();
        at = word.end + 1;
        if !word.is_empty()
            && let Some(secret) = key_at(text, &word).or_else(|| private_key_at(text, word.start))
        {
            at = secret.span.end;
            secrets.push(secret);
        }
    }
    secrets
}

/// The next run without white space that is long enough to be a key. Each window is read
/// backwards, as in Boyer-Moore, so most bytes of prose are never looked at.
fn next_long_run(bytes: &[u8], mut start: usize) -> Option<Range<usize>> {
    let window = |start: usize| bytes.get(start..start + SHORTEST_KEY);
    while let Some(gap) = window(start)?.iter().rposition(u8::is_ascii_whitespace) {
        start += gap + 1;
    }
    let length = bytes[start..].iter().position(u8::is_ascii_whitespace);
    Some(start..length.map_or(bytes.len(), |length| start + length))
}

/// How much of `rest` is the end of an escape sequence: `\n` in pasted JSON, `%3D` in a URL, or
/// an ANSI colour in a log.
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
    // The byte before `[` is not checked, as the escape may be spelled `\e` or `\u001b`.
    let is_colour = || {
        let mut parameters = before.iter().rev().take(32);
        parameters.find(|b| !b.is_ascii_digit() && **b != b';') == Some(&b'[')
    };
    (digits > 0 && rest[digits] == b'm' && is_colour()).then_some(digits + 1)
}

/// A file's `bytes` with each secret masked, if it holds any. These get stored, so what is only
/// probably a password stays.
pub fn purged(bytes: &[u8]) -> Option<Vec<u8>> {
    let text = encoding::escaped(bytes);
    match masked(&text, spans(find(&text))) {
        Cow::Borrowed(_) => None,
        Cow::Owned(masked) => Some(encoding::unescaped_like(&masked, bytes)),
    }
}

pub const MASK: &str = "[secret]";

/// `text` for output, with each secret and password masked. It is cheap on prose, so callers need
/// no filter of their own.
pub fn redacted(text: &str) -> Cow<'_, str> {
    masked(text, spans(with_passwords(text)))
}

/// The text at `part`, masked as it is in the whole `note`. Cut from its table's head, a row no
/// longer shows which cell is a password.
pub fn redacted_part(note: &Note, part: Range<usize>) -> Cow<'_, str> {
    let all = (note.secrets).get_or_init(|| spans(with_passwords(&note.text)).collect());
    let later = all[all.partition_point(|it| it.end <= part.start)..].iter();
    let within = later.take_while(|it| it.start < part.end);
    let place = |offset: usize| offset.clamp(part.start, part.end) - part.start;
    let text = &note.text[part.clone()];
    masked(text, within.map(|it| place(it.start)..place(it.end)))
}

/// The whole lines at `part`, masked as they are in all of `text`, of which only the lines nearby
/// are searched: enough for a label or a private key, and all of a table.
pub fn redacted_lines(text: &str, part: Range<usize>) -> String {
    let has_key = memchr::memmem::find(text.as_bytes(), b"-----BEGIN ").is_some();
    let nearby = if has_key { 120 } else { 3 };
    let above = text[..part.start].split_inclusive('\n').rev().enumerate();
    let above = above.take_while(|(count, line)| *count < nearby || line.contains('|'));
    let (skipped, lead) = above.fold((0, 0), |(lines, bytes), (_, it)| {
        (lines + 1, bytes + it.len())
    });
    let trail: usize = text[part.end..]
        .split_inclusive('\n')
        .take(nearby)
        .map(str::len)
        .sum();
    let masked = redacted(&text[part.start - lead..part.end + trail]);
    let own = text[part].split_inclusive('\n').count();
    masked
        .split_inclusive('\n')
        .skip(skipped)
        .take(own)
        .collect()
}

fn spans(secrets: Vec<Secret>) -> impl Iterator<Item = Range<usize>> {
    secrets.into_iter().map(|it| it.span)
}

fn masked(text: &str, secrets: impl Iterator<Item = Range<usize>>) -> Cow<'_, str> {
    let mut masked = String::new();
    let mut at = 0;
    for secret in secrets {
        masked.push_str(&text[at..secret.start]);
        masked.push_str(MASK);
        // Lines keep their numbers.
        masked.extend(text[secret.clone()].matches('\n'));
        at = secret.end;
    }
    match at {
        0 => text.into(),
        _ => (masked + &text[at..]).into(),
    }
}

fn key_at(text: &str, word: &Range<usize>) -> Option<Secret> {
    // A Telegram token has its bot's id before its prefix.
    let id = text[word.clone()].trim_start_matches("bot");
    let is_bot_id = (8..=12).contains(&id.len()) && id.bytes().all(|b| b.is_ascii_digit());
    let at = if is_bot_id { word.end } else { word.start };
    let rest = &text[at..];
    let first = rest.bytes().next()?;
    let mut candidates = PATTERNS.iter().filter(|p| p.prefix.as_bytes()[0] == first);
    candidates.find_map(|pattern| {
        let span = word.start..at + pattern.match_length(rest)?;
        let name = pattern.name;
        Some(Secret { name, span })
    })
}

pub(super) fn is_placeholder(key: &str) -> bool {
    let lower = key.to_ascii_lowercase();
    ["xxxxxxxx", "your", "redacted", "placeholder", "example"]
        .iter()
        .any(|word| lower.contains(word))
        || SAMPLES.iter().any(|sample| key.contains(sample))
}

/// Has a long stretch that mixes letters and digits, which a hyphenated name has not.
fn looks_random(key: &str) -> bool {
    key.split(['-', '_', '.', '/']).any(|piece| {
        piece.len() >= 16
            && piece.contains(|c: char| c.is_ascii_digit())
            && piece.contains(|c: char| c.is_ascii_alphabetic())
    })
}

/// A PEM header alone is only talk about keys: key material must follow it.
fn private_key_at(text: &str, start: usize) -> Option<Secret> {
    let rest = text[start..].strip_prefix("BEGIN ")?;
    let (label, _) = head(rest, 60).split_once("-----")?;
    if !text[..start].ends_with("-----") || !label.contains("PRIVATE KEY") {
        return None;
    }
    let body = rest[label.len()..].trim_start_matches('-');
    let length = key_material(head(body, LONGEST_PEM_BODY))?.trim_end().len();
    Some(Secret {
        name: "a private key",
        span: start..text.len() - body.len() + length,
    })
}

/// The part of a PEM body before its footer or, without a footer, its leading lines of base64.
fn key_material(body: &str) -> Option<&str> {
    let has_base64 = |text: &str| {
        let mut runs = text.split(|c: char| !c.is_ascii_alphanumeric() && !"+/=".contains(c));
        runs.any(|run| run.len() >= 20)
    };
    if let Some((material, _)) = body.split_once("-----END") {
        let length = material.bytes().filter(u8::is_ascii_alphanumeric).count();
        let is_short_key = length >= 8 && !material.trim().contains(' ');
        return (is_short_key || has_base64(material)).then_some(material);
    }
    let lines = body.split_inclusive('\n');
    let lines = lines.take_while(|line| line.trim().is_empty() || has_base64(line));
    Some(&body[..lines.map(str::len).sum()]).filter(|material| has_base64(material))
}

pub(super) fn head(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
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
            whsec_ 32 sbp_ 40 sb_secret_ 31 nvapi- 60 r8_ 37 pcsk_ 60 lsv2_ 40 ABSK 109 LTAI 20 \
            shpat_ 32 dp.pt. 43 hvs. 90 ops_eyJ 250 fm2_ 100 HRKU-AA 58 pscale_pw_ 32 glsa_ 41 \
            sntryu_ 64 PMAK- 59 pul- 40 rubygems_ 48 xkeysib- 81 bot123456789:AA 32";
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
