//! The words that spell numbers, weekdays and units, from the tables in `lexicon/`.

use std::str::FromStr;
use std::sync::LazyLock;

use super::digest::{self, DigestMap};
use super::token::TokenKind;

#[derive(Clone, Copy)]
pub struct Unit {
    /// `TokenKind::Number` for a bare multiplier.
    pub kind: TokenKind,
    /// Units with the same base convert into each other.
    pub base: u64,
    pub factor: f64,
}

const RUSSIAN_MONTHS: &str =
    "января февраля марта апреля мая июня июля августа сентября октября ноября декабря";

/// A line of a table: a kind, two numbers and the words. None for a comment.
fn row<A: FromStr, B: FromStr>(line: &str) -> Option<(TokenKind, A, B, &str)> {
    let mut fields = line.splitn(4, ' ');
    let kind = match fields.next()? {
        "number" => TokenKind::Number,
        "ordinal" => TokenKind::Ordinal,
        "weekday" => TokenKind::Weekday,
        "duration" => TokenKind::Duration,
        "size" => TokenKind::Size,
        "percent" => TokenKind::Percent,
        "money" => TokenKind::Money,
        _ => return None,
    };
    let (a, b) = (fields.next()?.parse().ok()?, fields.next()?.parse().ok()?);
    Some((kind, a, b, fields.next()?))
}

/// The unit that `word` names, in any letter case.
pub fn unit(word: &str) -> Option<Unit> {
    static BY_NAME: LazyLock<DigestMap<Unit>> = LazyLock::new(|| {
        let rows = include_str!("lexicon/units.txt").lines().filter_map(row);
        let units = rows.flat_map(|(kind, base, factor, names)| {
            let unit = Unit { kind, base, factor };
            names.split(' ').map(move |name| (digest::hash(name), unit))
        });
        units.collect()
    });
    BY_NAME.get(&digest::hash(&word.to_lowercase())).copied()
}

/// The number, ordinal or weekday that a folded word names.
pub fn named(word: &str) -> Option<(TokenKind, u8)> {
    static BY_NAME: LazyLock<DigestMap<(TokenKind, u8)>> = LazyLock::new(|| {
        let mut by_name = DigestMap::default();
        let lines = include_str!("lexicon/series.txt").lines();
        for (kind, first, step, words) in lines.filter_map(row::<u8, u8>) {
            for (names, nth) in words.split(' ').zip(0..) {
                let value = (kind, first + step * nth);
                by_name.extend(names.split('/').map(|name| (digest::hash(name), value)));
            }
        }
        by_name
    });
    BY_NAME.get(&digest::hash(word)).copied()
}

pub fn russian_month(word: &str) -> Option<i8> {
    let mut months = (1..).zip(RUSSIAN_MONTHS.split(' '));
    months.find(|month| month.1 == word).map(|month| month.0)
}
