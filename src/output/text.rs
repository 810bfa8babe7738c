//! Text for people. Whatever is put here is made harmless: no control character or secret in a
//! note can reach the terminal, and no line can be taken for a command by GitHub's runner.

use std::env;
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
    /// Where the current line starts.
    line: usize,
}

impl Screen {
    pub fn new(colour: bool) -> Screen {
        Screen {
            text: String::new(),
            colour,
            line: 0,
        }
    }

    /// In colour, if `stream` is a terminal that wants it.
    pub fn for_stream(stream: &impl IsTerminal) -> Screen {
        Screen::new(wants_colour(stream))
    }

    /// Adds to the current line. A line break in `text` is shown, not obeyed.
    pub fn put(&mut self, style: Style, text: impl AsRef<str>) -> &mut Screen {
        self.put_masked(style, &secret::redacted(text.as_ref()))
    }

    fn put_masked(&mut self, style: Style, text: &str) -> &mut Screen {
        let ansi = style.ansi().filter(|_| self.colour);
        if let Some(ansi) = ansi {
            self.text.extend(["\x1b[", ansi, "m"]);
        }
        for c in text.chars() {
            if is_unprintable(c) && c != '\t' {
                self.text.extend(c.escape_default())
            } else {
                self.text.push(c)
            }
        }
        self.text.extend(ansi.map(|_| "\x1b[0m"));
        self
    }

    pub fn plain(&mut self, text: impl AsRef<str>) -> &mut Screen {
        self.put(Style::Plain, text)
    }

    /// Adds `text` to the current line, and ends it.
    pub fn line(&mut self, text: impl AsRef<str>) -> &mut Screen {
        self.plain(text).end()
    }

    /// Ends the current line.
    pub fn end(&mut self) -> &mut Screen {
        self.disarm_line();
        self.break_line()
    }

    /// A line that is meant as a workflow command. What it quotes must be masked and escaped already.
    pub fn workflow_command(&mut self, command: &str) -> &mut Screen {
        self.put_masked(Style::Plain, command).break_line()
    }

    fn break_line(&mut self) -> &mut Screen {
        self.text.push('\n');
        self.line = self.text.len();
        self
    }

    /// The runner obeys `::name::` at the start of a line, and `##[name]` anywhere in it.
    fn disarm_line(&mut self) {
        let line = &self.text[self.line..];
        let rest = line.trim_start().strip_prefix("::");
        let command = rest.filter(|rest| rest.starts_with(char::is_alphabetic));
        if command.is_some() || line.contains("##[") {
            let line = line.replacen("::", "\\::", usize::from(command.is_some()));
            self.text
                .replace_range(self.line.., &line.replace("##[", "##\\["));
        }
    }

    /// Adds `text` line by line, and ends the last one.
    pub fn lines(&mut self, text: impl AsRef<str>) -> &mut Screen {
        for line in secret::redacted(text.as_ref()).lines() {
            self.line(line);
        }
        self
    }

    /// What to do next.
    pub fn help(&mut self, indent: &str, hint: &str) -> &mut Screen {
        self.plain(indent).put(Style::Note, "help: ");
        for (index, line) in secret::redacted(hint).lines().enumerate() {
            if index > 0 {
                self.plain(indent).plain("      ");
            }
            self.line(line);
        }
        self
    }

    /// A labelled value, with its lines under each other. An empty one is left out.
    pub fn field(&mut self, label: &str, value: impl AsRef<str>) -> &mut Screen {
        let labels = [label].into_iter().chain(std::iter::repeat(""));
        for (label, line) in labels.zip(secret::redacted(value.as_ref()).lines()) {
            self.put(Style::Faint, format!("  {label:10}")).line(line);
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

    pub fn notes(&mut self, notes: impl IntoIterator<Item = impl AsRef<str>>) {
        for note in notes {
            self.put(Style::Note, "note: ").line(note);
        }
    }

    pub fn error(&mut self, error: &Error) {
        let error = presentable(error);
        let code = serde_json::json!(error.code);
        let label = format!("error[{}]: ", code.as_str().unwrap_or(""));
        self.put(Style::Bad, label);
        self.lines(&error.message).help("", &error.hint);
    }

    pub fn finish(mut self) -> String {
        self.disarm_line();
        self.text
    }
}

pub fn wants_colour(stream: &impl IsTerminal) -> bool {
    let refused = env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
    is_interactive(stream) && !refused
}

/// Whether `stream` is a terminal that understands escape sequences.
pub fn is_interactive(stream: &impl IsTerminal) -> bool {
    stream.is_terminal() && env::var_os("TERM").is_none_or(|term| term != "dumb")
}

/// A control character, one that breaks or reorders what a terminal shows, or a tag character,
/// which a model reads and a person does not see.
pub fn is_unprintable(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{e0000}'..='\u{e007f}')
}

/// Unicode's default ignorable code points, which take no room on a screen.
pub fn is_invisible(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{17b4}' | '\u{17b5}'
        | '\u{180b}'..='\u{180f}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}'
        | '\u{2060}'..='\u{206f}' | '\u{3164}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}' | '\u{ffa0}'
        | '\u{fff0}'..='\u{fffb}' | '\u{1bca0}'..='\u{1bca3}' | '\u{1d173}'..='\u{1d17a}'
        | '\u{e0000}'..='\u{e0fff}')
}

/// `text` with its invisible characters spelled out, but for a joiner or a selector that is part
/// of an emoji, or of a word in a script that needs it.
pub fn revealed(text: &str) -> String {
    let (mut shown, mut last) = (String::new(), ' ');
    for c in text.chars() {
        let follows_a_glyph = !last.is_ascii() && !is_invisible(last);
        let is_spelling = match c {
            '\u{200c}' | '\u{fe0e}' | '\u{fe0f}' => follows_a_glyph,
            '\u{200d}' => follows_a_glyph || last == '\u{fe0f}',
            _ => false,
        };
        if is_invisible(c) && !is_spelling {
            shown.extend(c.escape_unicode());
        } else {
            shown.push(c);
        }
        last = c;
    }
    shown
}

/// An error may quote what the caller sent, which may be a secret, or huge.
pub fn presentable(error: &Error) -> Error {
    const LONGEST_LINE: usize = 1000;
    let shortened = |line: &str| {
        if line.len() > LONGEST_LINE {
            let head = line.floor_char_boundary(LONGEST_LINE / 2);
            let tail = line.ceil_char_boundary(line.len() - LONGEST_LINE / 2);
            format!("{}…{}", &line[..head], &line[tail..])
        } else {
            line.to_owned()
        }
    };
    let safe = |text: &str| -> String {
        secret::redacted(text)
            .split_inclusive('\n')
            .map(shortened)
            .collect()
    };
    error
        .clone()
        .with_message(safe(&error.message))
        .with_hint(safe(&error.hint))
}
