//! Splits a shell line into its simple commands, far enough to tell a command from quoted text.

pub mod intent;

use std::mem::take;

/// Substitutions that are nested deeper are read as plain text.
const DEEPEST: usize = 32;

#[derive(Default)]
pub struct Command {
    /// Without their quotes. A substitution stands as `$()`.
    pub words: Vec<String>,
    /// The files after `<` and `>`.
    pub redirected: Vec<String>,
    /// Its here-documents.
    pub input: String,
    /// How many subshells it is in.
    pub level: usize,
}

/// Those in substitutions are among them.
pub fn commands(line: &str) -> Vec<Command> {
    let mut reader = ShellParser {
        rest: line,
        commands: Vec::new(),
        depth: 0,
    };
    reader.list(None);
    reader.commands
}

struct ShellParser<'a> {
    rest: &'a str,
    commands: Vec<Command>,
    depth: usize,
}

impl ShellParser<'_> {
    fn peek(&self) -> Option<char> {
        self.rest.chars().next()
    }

    fn next(&mut self) -> Option<char> {
        let next = self.peek()?;
        self.rest = &self.rest[next.len_utf8()..];
        Some(next)
    }

    fn eat(&mut self, text: &str) -> bool {
        let rest = self.rest.strip_prefix(text);
        rest.map(|rest| self.rest = rest).is_some()
    }

    /// The text up to `end`, which is passed too.
    fn until(&mut self, end: char) -> &str {
        let (text, rest) = self.rest.split_once(end).unwrap_or((self.rest, ""));
        self.rest = rest;
        text
    }

    /// Reads commands up to the end of the text, or of the substitution that `closer` ends.
    fn list(&mut self, closer: Option<char>) {
        let mut command = Command::default();
        // The words that end this line's here-documents, and the commands that those belong to.
        let (mut ends, mut documents) = (Vec::new(), Vec::new());
        let mut open = 0_usize;
        while let Some(next) = self.peek() {
            if Some(next) == closer && open == 0 {
                self.next();
                break;
            }
            match next {
                ' ' | '\t' | '\r' => drop(self.next()),
                '#' => self.rest = self.rest.trim_start_matches(|c| c != '\n'),
                '\\' if self.eat("\\\n") => {}
                '<' if self.eat("<<<") => command.input.push_str(&self.word(closer)),
                '<' if self.eat("<<-") || self.eat("<<") => ends.push(self.word(closer)),
                '<' | '>' => {
                    self.rest = self.rest.trim_start_matches(['<', '>', '&', '|']);
                    command.redirected.push(self.word(closer));
                }
                '\n' | ';' | '&' | '|' | '(' | ')' => {
                    self.next();
                    command.level = self.depth + open;
                    open = (open + usize::from(next == '(')).saturating_sub((next == ')').into());
                    documents.extend(ends.drain(..).map(|end| (end, self.commands.len())));
                    self.commands.push(take(&mut command));
                    if next == '\n' {
                        documents
                            .drain(..)
                            .for_each(|(end, owner)| self.document(&end, owner));
                    }
                }
                // Only inside brackets that were never closed.
                _ if Some(next) == closer => open = 0,
                _ => command.words.push(self.word(closer)),
            }
        }
        command.level = self.depth + open;
        self.commands.push(command);
    }

    fn document(&mut self, end: &str, owner: usize) {
        let mut text = String::new();
        while !self.rest.is_empty() {
            match self.until('\n') {
                line if line.trim() == end => break,
                line => text.extend([line, "\n"]),
            }
        }
        if let Some(command) = self.commands.get_mut(owner) {
            command.input.push_str(&text);
        }
    }

    fn word(&mut self, closer: Option<char>) -> String {
        self.rest = self.rest.trim_start_matches([' ', '\t']);
        let (mut word, mut quoted) = (String::new(), false);
        while let Some(next) = self.peek() {
            if !quoted && (" \t\r\n;&|()<>".contains(next) || Some(next) == closer) {
                break;
            }
            self.next();
            match next {
                '"' => quoted = !quoted,
                '\'' if !quoted => word.push_str(self.until('\'')),
                // On Windows it parts folders.
                '\\' if !cfg!(windows) => word.extend(self.next().filter(|c| *c != '\n')),
                '$' if self.depth < DEEPEST && self.eat("(") => self.substitute(')', &mut word),
                '`' if self.depth < DEEPEST => self.substitute('`', &mut word),
                _ => word.push(next),
            }
        }
        word
    }

    fn substitute(&mut self, closer: char, word: &mut String) {
        self.depth += 1;
        self.list(Some(closer));
        self.depth -= 1;
        word.push_str("$()");
    }
}
