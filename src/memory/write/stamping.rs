//! Dates a new entry the way that its file dates the others.

use jiff::civil::Date;

use crate::markdown::date::DateValue;
use crate::markdown::entry::{self, Entry};
use crate::markdown::stamp;
use crate::vault::Vault;
use crate::vault::profile::ProfileName;

const SPELLINGS: [&str; 8] = [
    "%Y-%m-%d",
    "%d.%m.%Y",
    "%-d.%-m.%Y",
    "%Y/%m/%d",
    "%Y/%-m/%-d",
    "%Y年%-m月%-d日",
    "%B %-d, %Y",
    "%-d %B %Y",
];

/// `text` with today's date, unless it has a date or the file uses none.
pub fn stamped(vault: &Vault, text: &str, today: Date) -> String {
    let tick = ["[ ] ", "[x] "]
        .into_iter()
        .find(|tick| text.starts_with(tick))
        .unwrap_or("");
    let rest = &text[tick.len()..];
    let main = vault.layout.content.as_deref();
    let entries = main.map_or(&[][..], |main| &main.entries);
    let with_stamp: Vec<&Entry> = entries
        .iter()
        .filter(|entry| entry.stamp.is_some())
        .collect();
    let is_dated = matches!(
        vault.layout.profile.name,
        ProfileName::Dated | ProfileName::Notes
    );
    // A date that ends the text and lies ahead is a deadline, and the entry still needs its own.
    let own = entry::read(rest, false).0;
    let has_date = own.as_ref().is_some_and(|own| {
        own.leading || matches!(own.value, DateValue::Valid(day) if day <= today)
    });
    if has_date || !(is_dated || with_stamp.len() * 2 > entries.len()) {
        return text.to_owned();
    }
    let model = main
        .zip(with_stamp.last())
        .and_then(|(main, entry)| like(entry, entry.source(&main.note), rest, today));
    format!(
        "{tick}{}",
        model.unwrap_or_else(|| format!("{today}: {rest}"))
    )
}

/// `text` dated as `entry` is, if that way is one that can be copied.
fn like(entry: &Entry, source: &str, text: &str, today: Date) -> Option<String> {
    let own = entry.stamp.as_ref()?;
    let DateValue::Valid(day) = own.value else {
        return None;
    };
    let spelling = SPELLINGS
        .iter()
        .find(|spelling| day.strftime(spelling).to_string() == own.written);
    let date = today
        .strftime(spelling.unwrap_or(&SPELLINGS[0]))
        .to_string();
    if !own.leading {
        return (!text.contains('\n')).then(|| format!("{text} ({date})"));
    }
    let line = source.lines().next()?;
    let line = entry::after_bullet(line).unwrap_or(line);
    let prefix = line.strip_suffix(stamp::leading(line)?.1)?;
    let (opening, closing) = prefix.split_once(&own.written)?;
    // Not a time or a remark, nor a link to a note that today may not have.
    let is_markup = |part: &str| part.chars().all(|c| "*_`[]():：—–-| ".contains(c));
    let balanced = prefix.matches("**").count() % 2 == 0 && !opening.contains("[[");
    (is_markup(opening) && is_markup(closing) && balanced && !closing.is_empty())
        .then(|| format!("{opening}{date}{closing}{text}"))
}
