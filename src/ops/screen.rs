//! Text for people. Whatever is put here is made harmless: no control character or secret in a
//! note can reach the terminal.

use std::env;
use std::fmt::Write;
use std::io::IsTerminal;

use crate::check::secret;
use crate::error::Error;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Plain,
    Strong,
    Faint,
    Good,
    Warning,
    Bad,
    Note,
    /// The rest are for diffs.
    Place,
    Removed,
    RemovedWord,
    Added,
    AddedWord,
}

impl Style {
    /// The parameters of its ANSI sequence.
    fn ansi(self) -> Option<&'static str> {
        Some(match self {
            Style::Plain => return None,
            Style::Strong => "1",
            Style::Faint => "2",
            Style::Good => "1;32",
            Style::Warning => "1;33",
            Style::Bad => "1;31",
            Style::Note => "1;36",
            Style::Place => "36",
            Style::Removed => "31",
            Style::RemovedWord => "7;31",
            Style::Added => "32",
            Style::AddedWord => "7;32",
        })
    }
}

pub struct Screen {
    text: String,
    colour: bool,
}

impl Screen {
    pub fn new(colour: bool) -> Screen {
        let text = String::new();
        Screen { text, colour }
    }

    /// In colour, if `stream` is a terminal that wants it.
    pub fn for_stream(stream: &impl IsTerminal) -> Screen {
        let refused = env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
        let dumb = env::var_os("TERM").is_some_and(|term| term == "dumb");
        Screen::new(stream.is_terminal() && !refused && !dumb)
    }

    /// Adds to the current line. A line break in `text` is shown, not obeyed.
    pub fn put(&mut self, style: Style, text: impl AsRef<str>) -> &mut Screen {
        let ansi = style.ansi().filter(|_| self.colour);
        if let Some(ansi) = ansi {
            self.text.extend(["\x1b[", ansi, "m"]);
        }
        for c in secret::redacted(text.as_ref()).chars() {
            // These reorder what a terminal shows.
            let reorders = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
            match (c.is_control() && c != '\t') || reorders {
                true => drop(write!(self.text, "{}", c.escape_default())),
                false => self.text.push(c),
            }
        }
        self.text.extend(ansi.map(|_| "\x1b[0m"));
        self
    }

    pub fn plain(&mut self, text: impl AsRef<str>) -> &mut Screen {
        self.put(Style::Plain, text)
    }

    /// Ends the current line.
    pub fn end(&mut self) -> &mut Screen {
        self.text.push('\n');
        self
    }

    /// Adds `text` line by line, and ends the last one.
    pub fn lines(&mut self, text: impl AsRef<str>) -> &mut Screen {
        for line in secret::redacted(text.as_ref()).lines() {
            self.plain(line).end();
        }
        self
    }

    /// What to do next.
    pub fn help(&mut self, indent: &str, hint: &str) -> &mut Screen {
        self.plain(indent).put(Style::Note, "help: ");
        for (index, line) in hint.lines().enumerate() {
            if index > 0 {
                self.plain(indent).plain("      ");
            }
            self.plain(line).end();
        }
        self
    }

    /// A labelled value, with its lines under each other. An empty one is left out.
    pub fn field(&mut self, label: &str, value: impl AsRef<str>) -> &mut Screen {
        let labels = [label].into_iter().chain(std::iter::repeat(""));
        for (label, line) in labels.zip(secret::redacted(value.as_ref()).lines()) {
            self.put(Style::Faint, format!("  {label:10}"))
                .plain(line)
                .end();
        }
        self
    }

    /// Says that a listing goes on after the `offset` items that were given or passed over.
    pub fn omitted(&mut self, count: usize, offset: usize) -> &mut Screen {
        if count > 0 {
            let more = format!("{count} more; `--offset {offset}` goes on from here");
            self.put(Style::Faint, more).end();
        }
        self
    }

    pub fn error(&mut self, error: &Error) {
        let code = serde_json::json!(error.code);
        self.put(
            Style::Bad,
            format!("error[{}]: ", code.as_str().unwrap_or("")),
        );
        self.lines(&error.message).help("", &error.hint);
    }

    pub fn finish(self) -> String {
        self.text
    }
}
