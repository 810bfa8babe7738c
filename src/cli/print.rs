//! Prints an answer or an error, as text or as JSON.

use std::io::{self, Write};

use crate::error::{Error, Exit, Result};
use crate::ops::Answer;
use crate::output::json::{envelope, line};
use crate::output::text::Screen;

pub struct Printer<'a> {
    pub command: &'a str,
    pub json: bool,
}

impl Printer<'_> {
    pub fn answer(&self, answer: &dyn Answer) -> Result<Exit> {
        let text = if self.json {
            line(&envelope(self.command, Ok(answer.data()?))) + "\n"
        } else {
            let mut screen = Screen::for_stream(&io::stdout());
            answer.text(&mut screen);
            screen.finish()
        };
        let mut stdout = io::stdout().lock();
        let written = stdout.write_all(text.as_bytes());
        match written.and_then(|()| stdout.flush()) {
            // A reader that has seen enough does not change the verdict.
            Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
                Err(Error::io("print the answer", cause))
            }
            _ => Ok(answer.exit()),
        }
    }

    pub fn error(&self, error: Error) -> Exit {
        let exit = error.code.exit();
        // If an error cannot be printed either, the exit code is all that is left to say.
        let _ = if self.json {
            let reply = line(&envelope(self.command, Err(error)));
            writeln!(io::stdout(), "{reply}")
        } else {
            let mut screen = Screen::for_stream(&io::stderr());
            screen.error(&error);
            io::stderr().write_all(screen.finish().as_bytes())
        };
        exit
    }
}
