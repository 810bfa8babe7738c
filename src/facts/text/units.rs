//! The words that spell numbers, weekdays and units.

use std::sync::LazyLock;

use super::digest::{self, Map};
use super::token::TokenKind;

#[derive(Clone, Copy)]
pub struct Unit {
    /// `Kind::Number` for a bare multiplier.
    pub kind: TokenKind,
    /// Units with the same base convert into each other.
    pub base: u64,
    pub factor: f64,
}

const KIB: f64 = 1024.0;

/// Kind, base, factor and spellings.
const UNITS: [(TokenKind, u64, f64, &str); 23] = [
    (TokenKind::Number, 0, 100.0, "hundred hundert"),
    (
        TokenKind::Number,
        0,
        1e3,
        "k thousand tausend тыс тысяч тысячи 千",
    ),
    (TokenKind::Number, 0, 1e4, "万"),
    (
        TokenKind::Number,
        0,
        1e6,
        "million millionen mio млн миллиона миллионов",
    ),
    (TokenKind::Number, 0, 1e9, "billion bn milliarden mrd млрд"),
    (
        TokenKind::Duration,
        0,
        0.001,
        "ms millisecond milliseconds мс 毫秒",
    ),
    (
        TokenKind::Duration,
        0,
        1.0,
        "s sec secs second seconds sekunde sekunden сек секунд секунды 秒 秒钟 秒間",
    ),
    (
        TokenKind::Duration,
        0,
        60.0,
        "min mins minute minutes minuten мин минут минуты минуту 分钟 分 分間",
    ),
    (
        TokenKind::Duration,
        0,
        3600.0,
        "h hr hrs hour hours stunde stunden час часа часов 小时 个小时 時間",
    ),
    (
        TokenKind::Duration,
        0,
        86_400.0,
        "d day days tag tage tagen день дня дней 天 日間",
    ),
    (
        TokenKind::Duration,
        0,
        604_800.0,
        "week weeks woche wochen неделю недели недель 周 週間",
    ),
    (
        TokenKind::Duration,
        1,
        1.0,
        "month months monat monate monaten месяц месяца месяцев 个月 か月",
    ),
    (
        TokenKind::Duration,
        1,
        12.0,
        "year years jahr jahre jahren лет",
    ),
    (TokenKind::Size, 0, 1.0, "byte bytes байт"),
    (TokenKind::Size, 0, KIB, "kb kib kilobytes кб"),
    (TokenKind::Size, 0, KIB * KIB, "mb mib megabytes мб"),
    (TokenKind::Size, 0, KIB * KIB * KIB, "gb gib gigabytes гб"),
    (
        TokenKind::Size,
        0,
        KIB * KIB * KIB * KIB,
        "tb tib terabytes тб",
    ),
    (
        TokenKind::Percent,
        0,
        1.0,
        "% percent prozent процентов процента パーセント",
    ),
    (
        TokenKind::Money,
        0,
        1.0,
        "$ usd dollar dollars долларов ドル",
    ),
    (TokenKind::Money, 1, 1.0, "€ eur euro euros евро"),
    (TokenKind::Money, 2, 1.0, "£ gbp"),
    (TokenKind::Money, 3, 1.0, "₽ rub руб рублей рубля"),
];

/// Kind, the value of the first word, the step to the next, and the words; `/` parts spellings.
const SERIES: [(TokenKind, u8, u8, &str); 12] = [
    (
        TokenKind::Number,
        0,
        1,
        "zero one two three four five six seven eight nine ten eleven twelve",
    ),
    (
        TokenKind::Number,
        13,
        1,
        "thirteen fourteen fifteen sixteen seventeen eighteen nineteen",
    ),
    (
        TokenKind::Number,
        20,
        10,
        "twenty thirty forty fifty sixty seventy eighty ninety",
    ),
    (
        TokenKind::Number,
        2,
        1,
        "zwei drei vier fünf sechs sieben acht neun zehn elf zwölf",
    ),
    (
        TokenKind::Number,
        1,
        1,
        "один/одна/одно два/две/двое/двух три/трое/трех четыре пять шесть семь восемь девять десять",
    ),
    (TokenKind::Number, 2, 1, "二/两 三 四 五 六 七 八 九 十"),
    (
        TokenKind::Ordinal,
        1,
        1,
        "first second third fourth fifth sixth seventh eighth ninth tenth",
    ),
    (
        TokenKind::Ordinal,
        1,
        1,
        "erste/ersten/erster zweite/zweiten/zweiter dritte/dritten/dritter",
    ),
    (
        TokenKind::Weekday,
        1,
        1,
        "monday tuesday wednesday thursday friday saturday sunday",
    ),
    (
        TokenKind::Weekday,
        1,
        1,
        "mondays tuesdays wednesdays thursdays fridays saturdays sundays",
    ),
    (
        TokenKind::Weekday,
        1,
        1,
        "montag/montags dienstag/dienstags mittwoch/mittwochs donnerstag/donnerstags freitag/freitags samstag/samstags sonntag/sonntags",
    ),
    (
        TokenKind::Weekday,
        1,
        1,
        "понедельник/понедельникам вторник/вторникам среду/средам четверг/четвергам пятница/пятницу/пятницам суббота/субботу/субботам воскресенье/воскресеньям",
    ),
];

const RUSSIAN_MONTHS: [&str; 12] = [
    "января",
    "февраля",
    "марта",
    "апреля",
    "мая",
    "июня",
    "июля",
    "августа",
    "сентября",
    "октября",
    "ноября",
    "декабря",
];

/// The unit that `word` names, in any letter case.
pub fn unit(word: &str) -> Option<Unit> {
    static BY_NAME: LazyLock<Map<Unit>> = LazyLock::new(|| {
        let rows = UNITS.iter().flat_map(|&(kind, base, factor, names)| {
            let unit = Unit { kind, base, factor };
            names.split(' ').map(move |name| (digest::of(name), unit))
        });
        rows.collect()
    });
    BY_NAME.get(&digest::of(&word.to_lowercase())).copied()
}

/// The number, ordinal or weekday that a folded word names.
pub fn named(word: &str) -> Option<(TokenKind, u8)> {
    static BY_NAME: LazyLock<Map<(TokenKind, u8)>> = LazyLock::new(|| {
        let mut by_name = Map::default();
        for (kind, first, step, words) in SERIES {
            for (names, nth) in words.split(' ').zip(0..) {
                let value = (kind, first + step * nth);
                by_name.extend(names.split('/').map(|name| (digest::of(name), value)));
            }
        }
        by_name
    });
    BY_NAME.get(&digest::of(word)).copied()
}

pub fn russian_month(word: &str) -> Option<i8> {
    let mut months = (1..).zip(RUSSIAN_MONTHS);
    months.find(|month| month.1 == word).map(|month| month.0)
}
