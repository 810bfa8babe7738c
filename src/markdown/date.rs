//! The spellings of a calendar date that people and agents write.

use jiff::civil::Date;
use unicode_normalization::char::is_combining_mark;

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

/// Word processors and language models put the last four for a hyphen.
const HYPHENS: [&str; 5] = ["-", "\u{2010}", "\u{2011}", "\u{2013}", "\u{ff0d}"];

/// The number of the month that `word` names, in any letter case.
pub fn month(word: &str) -> Option<i8> {
    if !(3..=9).contains(&word.len()) {
        return None;
    }
    let lower = || word.chars().flat_map(char::to_lowercase);
    (1..)
        .zip(MONTHS)
        .find(|(_, names)| names.iter().any(|name| lower().eq(name.chars())))
        .map(|(number, _)| number)
}

/// The date that `text` starts with.
pub fn leading(text: &str) -> Option<Spelled> {
    const SPELLINGS: [fn(&mut Cursor) -> Option<DateValue>; 5] =
        [year_first, year_last, han, day_then_name, name_then_day];
    SPELLINGS.iter().find_map(|spelling| {
        let mut cursor = Cursor(text);
        let value = spelling(&mut cursor)?;
        Some(Spelled {
            len: text.len() - cursor.0.len(),
            value,
        })
    })
}

/// The first date anywhere in `text`, with its offset.
pub fn find(text: &str) -> Option<(usize, Spelled)> {
    // Every spelling has a year, and most text has none.
    if text.chars().filter_map(digit).count() < 4 {
        return None;
    }
    let mut inside_word = false;
    text.char_indices().find_map(|(at, c)| {
        let in_date = c.is_ascii_alphabetic() || digit(c).is_some();
        let starts_word = !inside_word && in_date;
        inside_word = in_date || (inside_word && c == '.');
        starts_word.then(|| Some((at, leading(&text[at..])?)))?
    })
}

fn year_first(cursor: &mut Cursor) -> Option<DateValue> {
    let year = cursor.number(4, 4)?;
    let separator = cursor.separator(&["/", "／", "."])?;
    // `2026.7.7` is as often a version number; `2026.07.07` is not.
    let width = if separator == "." { 2 } else { 1 };
    let month = cursor.number(width, 2)?;
    cursor.one_of(&[separator])?;
    Some(day_of(year, month, cursor.number(width, 2)?))
}

fn year_last(cursor: &mut Cursor) -> Option<DateValue> {
    let first = cursor.number(1, 2)?;
    let separator = cursor.separator(&[". ", ".", "/"])?;
    let second = cursor.number(1, 2)?;
    cursor.one_of(&[separator])?;
    let year = cursor.year()?;
    let day_first = day_of(year, second, first);
    if separator.starts_with('.') {
        return Some(day_first);
    }
    Some(match (day_first, day_of(year, first, second)) {
        (DateValue::Impossible, only) | (only, DateValue::Impossible) => only,
        (one, other) if one == other => one,
        _ => DateValue::Ambiguous,
    })
}

fn han(cursor: &mut Cursor) -> Option<DateValue> {
    let mut part = |widths: (usize, usize), units: &[&'static str]| {
        cursor.one_of(&[" "]);
        let number = cursor.number(widths.0, widths.1)?;
        cursor.one_of(&[" "]);
        cursor.one_of(units).map(|_| number)
    };
    let year = part((4, 4), &["年", "년"])?;
    let month = part((1, 2), &["月", "월"])?;
    Some(day_of(year, month, part((1, 2), &["日", "号", "일"])?))
}

fn day_then_name(cursor: &mut Cursor) -> Option<DateValue> {
    let day = cursor.day()?;
    cursor.one_of(&[" of ", ". ", " ", ".", "-"])?;
    let month = cursor.month_name()?;
    cursor.one_of(&[", ", ". ", " ", "-"])?;
    Some(day_of(cursor.year()?, month, day))
}

fn name_then_day(cursor: &mut Cursor) -> Option<DateValue> {
    let month = cursor.month_name()?;
    cursor.one_of(&[". ", " "])?;
    let day = cursor.day()?;
    cursor.one_of(&[", ", " ", ","])?;
    Some(day_of(cursor.year()?, month, day))
}

fn day_of(year: i16, month: i16, day: i16) -> DateValue {
    // Months and days have two digits at most, so they fit.
    Date::new(year, month as i8, day as i8).map_or(DateValue::Impossible, DateValue::Valid)
}

/// Chinese and Japanese keyboards type full-width digits.
fn digit(c: char) -> Option<i16> {
    let zero = match c {
        '0'..='9' => '0',
        '０'..='９' => '０',
        _ => return None,
    };
    Some((c as u32 - zero as u32) as i16)
}

/// The text that is still to be read.
struct Cursor<'a>(&'a str);

impl Cursor<'_> {
    fn number(&mut self, fewest: usize, most: usize) -> Option<i16> {
        let digits = self.0.chars().map_while(digit).take(most + 1).count();
        if !(fewest..=most).contains(&digits) {
            return None;
        }
        let mut chars = self.0.chars();
        let taken = chars.by_ref().take(digits).filter_map(digit);
        let number = taken.fold(0, |number, digit| number * 10 + digit);
        self.0 = chars.as_str();
        Some(number)
    }

    /// A hyphen, or one of `others`.
    fn separator(&mut self, others: &[&'static str]) -> Option<&'static str> {
        self.one_of(&HYPHENS).or_else(|| self.one_of(others))
    }

    /// Outside these centuries, four digits after a version or a range are not a year.
    fn year(&mut self) -> Option<i16> {
        self.number(4, 4).filter(|year| (1800..2200).contains(year))
    }

    fn day(&mut self) -> Option<i16> {
        let day = self.number(1, 2)?;
        self.one_of(&["st", "nd", "rd", "th"]);
        Some(day)
    }

    fn month_name(&mut self) -> Option<i16> {
        let is_letter = |c: &char| c.is_alphabetic() || is_combining_mark(*c);
        let letters = self.0.chars().take(10).take_while(is_letter);
        let (word, rest) = self.0.split_at(letters.map(char::len_utf8).sum());
        self.0 = rest;
        month(word).map(i16::from)
    }

    fn one_of(&mut self, choices: &[&'static str]) -> Option<&'static str> {
        let choice = choices.iter().find(|choice| self.0.starts_with(**choice))?;
        self.0 = &self.0[choice.len()..];
        Some(choice)
    }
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
