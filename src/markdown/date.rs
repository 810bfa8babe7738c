//! The spellings of a calendar date that people and agents write.

use std::sync::LazyLock;

use jiff::civil::Date;
use regex::Regex;

/// What a spelled date means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DateValue {
    Valid(Date),
    /// No such day, like `2026-02-30`.
    Impossible,
    /// Two readings, like `03/06/2026`.
    Ambiguous,
}

/// A date at the start of some text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spelled {
    /// Its length in bytes.
    pub len: usize,
    pub value: DateValue,
}

/// English and German names of each month, in full and cut short.
const MONTHS: [&[&str]; 12] = [
    &["january", "jan", "januar", "jänner"],
    &["february", "feb", "februar"],
    &["march", "mar", "märz", "maerz", "mär", "mrz", "ma\u{308}rz"],
    &["april", "apr"],
    &["may", "mai"],
    &["june", "jun", "juni"],
    &["july", "jul", "juli"],
    &["august", "aug"],
    &["september", "sep", "sept"],
    &["october", "oct", "oktober", "okt"],
    &["november", "nov"],
    &["december", "dec", "dezember", "dez"],
];

// Each spelling is compiled when a text first looks like it.
static YEAR_FIRST: LazyLock<Regex> =
    LazyLock::new(|| compile(r"(\d{4})([-/／.HYPHENS])(\d\d?)([-/／.HYPHENS])(\d\d?)"));
static YEAR_LAST: LazyLock<Regex> =
    LazyLock::new(|| compile(r"(\d\d?)(\. |[-/.HYPHENS])(\d\d?)(\. |[-/.HYPHENS])(\d{4})"));
static CJK: LazyLock<Regex> =
    LazyLock::new(|| compile(r" ?(\d{4}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日号일]"));
static DAY_THEN_NAME: LazyLock<Regex> = LazyLock::new(|| {
    compile(r"(\d\d?)(?:st|nd|rd|th)?(?: of |\. |[ .-])(NAME)(?:[,.]? |-)(\d{4})")
});
static NAME_THEN_DAY: LazyLock<Regex> =
    LazyLock::new(|| compile(r"NAME\.? (\d\d?)(?:st|nd|rd|th)?(?:, |[ ,])(\d{4})"));

/// The characters in `22nd of September, 2026`.
const LONGEST: usize = 23;

fn compile(pattern: &str) -> Regex {
    let pattern = pattern
        // Word processors and language models put these for a hyphen.
        .replace("HYPHENS", "\u{2010}\u{2011}\u{2013}\u{ff0d}")
        .replace("NAME", "[A-Za-zÄä\u{308}]+")
        .replace(r"\d", "[0-9０-９]");
    Regex::new(&format!("^{pattern}")).expect("the spellings are valid patterns")
}

/// The number of the month that `word` names, in any letter case.
pub fn month(word: &str) -> Option<i8> {
    if !(3..=9).contains(&word.len()) {
        return None;
    }
    let lower: String = word.chars().flat_map(char::to_lowercase).collect();
    (1..)
        .zip(MONTHS)
        .find_map(|(number, names)| names.contains(&&*lower).then_some(number))
}

/// The date that `text` starts with.
pub fn leading(text: &str) -> Option<Spelled> {
    let (len, value) = iso(text).or_else(|| other_spelling(text))?;
    let cuts_number = text[..len].ends_with(is_digit) && text[len..].starts_with(is_digit);
    (!cuts_number).then_some(Spelled { len, value })
}

/// The first date anywhere in `text`, with its offset.
pub fn find(text: &str) -> Option<(usize, Spelled)> {
    if !has_year(text.chars()) {
        return None;
    }
    let mut inside_word = false;
    text.char_indices().find_map(|(at, c)| {
        let in_date = c.is_ascii_alphabetic() || is_digit(c);
        let starts_word = !inside_word && in_date;
        inside_word = in_date || (inside_word && c == '.');
        starts_word.then(|| Some((at, leading(&text[at..])?)))?
    })
}

/// Nearly every command reads ISO dates, so they must not cost the compiling of a regex.
fn iso(text: &str) -> Option<(usize, DateValue)> {
    let written = text.get(..10)?;
    let [_, _, _, _, b'-', _, _, b'-', _, _] = written.as_bytes() else {
        return None;
    };
    Some((written.len(), DateValue::Valid(written.parse().ok()?)))
}

/// Picks a spelling by how `text` starts, so that a mere number compiles no regex.
fn other_spelling(text: &str) -> Option<(usize, DateValue)> {
    if !has_year(text.chars().take(LONGEST)) {
        return None;
    }
    let start = text.strip_prefix(' ').unwrap_or(text).chars();
    let digits = start.clone().take(5).take_while(|c| is_digit(*c)).count();
    let number_follows = start.skip(digits + 1).take(3).any(is_digit);
    match digits {
        0 => name_then_day(text),
        1 | 2 if number_follows => year_last(text),
        1 | 2 => day_then_name(text),
        4 if number_follows => year_first(text).or_else(|| cjk(text)),
        _ => None,
    }
}

fn year_first(text: &str) -> Option<(usize, DateValue)> {
    let (all, [year, separator, month, again, day]) = YEAR_FIRST.captures(text)?.extract();
    // `2026.7.7` is as often a version number; `2026.07.07` is not.
    let is_version = separator == "." && [month, day].iter().any(|n| n.chars().count() == 1);
    let value = validate(number(year), number(month), number(day));
    (separator == again && !is_version).then_some((all.len(), value))
}

fn year_last(text: &str) -> Option<(usize, DateValue)> {
    let (all, [first, separator, second, again, year]) = YEAR_LAST.captures(text)?.extract();
    let (year, first, second) = (plausible_year(year)?, number(first), number(second));
    let value = match (validate(year, second, first), validate(year, first, second)) {
        (day_first, _) if separator.starts_with('.') || first == second => day_first,
        (DateValue::Impossible, only) | (only, DateValue::Impossible) => only,
        _ => DateValue::Ambiguous,
    };
    (separator == again).then_some((all.len(), value))
}

fn cjk(text: &str) -> Option<(usize, DateValue)> {
    let (all, parts) = CJK.captures(text)?.extract();
    let [year, month, day] = parts.map(number);
    Some((all.len(), validate(year, month, day)))
}

fn day_then_name(text: &str) -> Option<(usize, DateValue)> {
    words(text).find_map(month)?;
    let (all, [day, name, year]) = DAY_THEN_NAME.captures(text)?.extract();
    let value = validate(plausible_year(year)?, month(name)?.into(), number(day));
    Some((all.len(), value))
}

fn name_then_day(text: &str) -> Option<(usize, DateValue)> {
    let month = month(words(text).next()?)?;
    let (all, [day, year]) = NAME_THEN_DAY.captures(text)?.extract();
    let value = validate(plausible_year(year)?, month.into(), number(day));
    Some((all.len(), value))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text[..text.floor_char_boundary(LONGEST)].split([' ', '.', ',', '-'])
}

fn validate(year: i16, month: i16, day: i16) -> DateValue {
    // Months and days have two digits at most, so they fit.
    Date::new(year, month as i8, day as i8).map_or(DateValue::Impossible, DateValue::Valid)
}

/// Outside these centuries, four digits after a version or a range are not a year.
fn plausible_year(digits: &str) -> Option<i16> {
    Some(number(digits)).filter(|year| (1800..2200).contains(year))
}

/// Every spelling has four digits in a row, and most text has not.
fn has_year(mut text: impl Iterator<Item = char>) -> bool {
    let mut run = 0;
    text.any(|c| {
        run = if is_digit(c) { run + 1 } else { 0 };
        run == 4
    })
}

/// Chinese and Japanese keyboards type full-width digits.
fn is_digit(c: char) -> bool {
    matches!(c, '0'..='9' | '０'..='９')
}

/// Both kinds of digit have their value in their low four bits.
fn number(digits: &str) -> i16 {
    digits.chars().fold(0, |n, c| n * 10 + (c as i16 & 0xf))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn value(text: &str) -> Option<DateValue> {
        leading(text).map(|spelled| spelled.value)
    }

    #[test]
    fn every_spelling_gives_the_same_day() {
        let sixth = Some(DateValue::Valid(jiff::civil::date(2026, 3, 6)));
        for text in [
            "2026-03-06",
            "2026/3/6",
            "2026.03.06",
            "6.3.2026",
            "06.03.2026",
            "March 6, 2026",
            "Mar. 6th 2026",
            "6 March 2026",
            "6. März 2026",
            "6th of MARCH, 2026",
            "2026\u{2011}03\u{2011}06",
            "２０２６年3月6日",
        ] {
            assert_eq!(value(text), sixth, "{text}");
            assert_eq!(leading(text).map(|date| date.len), Some(text.len()));
        }
    }

    #[test]
    fn slashes_are_ambiguous_only_with_two_readings() {
        assert_eq!(value("03/06/2026"), Some(DateValue::Ambiguous));
        assert_eq!(value("25/03/2026"), value("2026-03-25"));
        assert_eq!(value("03/25/2026"), value("2026-03-25"));
        assert_eq!(value("2026-02-30"), Some(DateValue::Impossible));
    }

    #[test]
    fn versions_and_parts_of_dates_are_no_dates() {
        for text in ["2026.7.7", "1.2.3000", "2026-03/06", "May 6", "2026-03-061"] {
            assert_eq!(value(text), None, "{text}");
        }
        assert_eq!(find("build 10.1.2.2026"), None);
    }
}
