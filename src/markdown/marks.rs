//! memvet's own comments in a note that say why an entry was archived.

use std::borrow::Cow;

const OPEN: &str = "<!-- memvet: ";

/// Why an entry is in the archive, if not merely to make room.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Superseded,
    Retired,
    Forgotten,
}

impl Ending {
    pub fn name(self) -> &'static str {
        match self {
            Ending::Superseded => "superseded",
            Ending::Retired => "retired",
            Ending::Forgotten => "forgotten",
        }
    }

    fn comment(self) -> String {
        format!("{OPEN}{} -->", self.name())
    }

    /// That of the archived entry which starts with `line`.
    pub fn of(line: &str) -> Option<Ending> {
        let all = [Ending::Forgotten, Ending::Retired, Ending::Superseded];
        let line = Some(line).filter(|it| it.contains(OPEN))?;
        all.into_iter().find(|it| line.contains(&it.comment()))
    }

    /// `entry` with this mark on its first line, in place of any other.
    pub fn put_on(self, entry: &str) -> String {
        let (first, rest) = entry.split_at(entry.find('\n').unwrap_or(entry.len()));
        format!("{} {}{rest}", unmarked(first).trim_end(), self.comment())
    }
}

/// `line` without its [`Ending`].
pub fn unmarked(line: &str) -> Cow<'_, str> {
    Ending::of(line).map_or(line.into(), |it| {
        line.replace(&it.comment(), "").trim_end().to_owned().into()
    })
}

/// An archive's `text`, with the lines of each forgotten entry left blank.
pub fn without_forgotten(text: &str) -> String {
    let mut is_forgotten = false;
    let shown = text.lines().flat_map(|line| {
        let goes_on = is_forgotten && (line.is_empty() || line.starts_with([' ', '\t']));
        is_forgotten = goes_on || Ending::of(line) == Some(Ending::Forgotten);
        [if is_forgotten { "" } else { line }, "\n"]
    });
    shown.collect()
}
