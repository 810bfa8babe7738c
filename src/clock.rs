//! The time, which `MEMVET_NOW` can fix.

use jiff::civil::{Date, DateTime, Time};
use jiff::fmt::temporal::Pieces;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp, ZonedDateTime};

use crate::error::{Error, Result};

#[derive(Clone, Debug)]
pub struct Clock {
    now: ZonedDateTime,
}

/// Asked for the system's zone, jiff first lists every zone that there is, which takes milliseconds.
fn local_zone() -> TimeZone {
    let from_file = || TimeZone::tzif("local", &std::fs::read("/etc/localtime").ok()?).ok();
    let usual = std::env::var_os("TZ").is_none().then(from_file).flatten();
    usual.unwrap_or_else(TimeZone::system)
}

impl Clock {
    pub fn from_env() -> Result<Clock> {
        let fixed = std::env::var("MEMVET_NOW").ok().filter(|it| !it.is_empty());
        let now = match fixed {
            None => Timestamp::now().to_zoned_datetime(local_zone()),
            Some(text) => moment(&text).ok_or_else(|| {
                let message = format!("MEMVET_NOW is `{text}`, which is no ISO date or time");
                let hint = "write it like 2026-03-06 or 2026-03-06T09:30:00Z";
                Error::usage(message, hint)
            })?,
        };
        Ok(Clock { now })
    }

    #[cfg(test)]
    pub fn at(time: &str) -> Clock {
        let now = moment(time).expect("an ISO time");
        Clock { now }
    }

    /// A time to come leaves it as it is.
    pub fn turned_back_to(&self, time: Timestamp) -> Clock {
        if time < self.now() {
            Clock {
                now: time.to_zoned_datetime(TimeZone::UTC),
            }
        } else {
            self.clone()
        }
    }

    pub fn now(&self) -> Timestamp {
        self.now.timestamp()
    }

    /// As it is stored.
    pub fn iso(&self) -> String {
        iso(self.now())
    }

    pub fn local(&self) -> DateTime {
        self.now.datetime()
    }

    /// The time that `given` names: a span before now such as `7d`, or an ISO date or time.
    pub fn since(&self, given: &str) -> Option<Timestamp> {
        let unit = |(unit, hours): (char, i64)| Some((given.strip_suffix(unit)?, hours));
        let span = [('h', 1), ('d', 24), ('w', 168)].into_iter().find_map(unit);
        // More digits may be the start of a commit's name.
        let hours =
            span.and_then(|(count, hours)| Some(i64::from(count.parse::<u16>().ok()?) * hours));
        match hours {
            Some(hours) => self
                .now()
                .checked_sub(SignedDuration::from_hours(hours))
                .ok(),
            None => Some(moment(given).filter(|_| given.contains('-'))?.timestamp()),
        }
    }

    /// As [`Clock::since`], but a date alone means its end.
    pub fn until(&self, given: &str) -> Option<Timestamp> {
        let day = given.parse::<Date>().ok().filter(|_| given.len() == 10);
        self.since(&day.map_or(given.to_owned(), |day| {
            day.to_datetime(Time::MAX).to_string()
        }))
    }

    pub fn is_today(&self, time: Timestamp) -> bool {
        time.to_zoned_datetime(self.now.time_zone().clone()).date() == self.today()
    }

    pub fn today(&self) -> Date {
        self.now.date()
    }

    /// A day in the future is 0 days ago.
    pub fn days_since(&self, day: Date) -> Option<i32> {
        Some(self.today().since(day).ok()?.get_days().max(0))
    }
}

/// An ISO date or time. Without an offset it is UTC, so that it means the same everywhere.
pub fn moment(text: &str) -> Option<ZonedDateTime> {
    if let Ok(instant) = text.parse::<Timestamp>() {
        let offset = Pieces::parse(text).ok()?.to_numeric_offset()?;
        return Some(instant.to_zoned_datetime(TimeZone::fixed(offset)));
    }
    let civil: DateTime = text.parse().ok()?;
    civil.to_zoned_datetime(TimeZone::UTC).ok()
}

/// In UTC, with milliseconds, so that stored times sort as text.
pub fn iso(time: Timestamp) -> String {
    format!("{time:.3}")
}
