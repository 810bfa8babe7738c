//! Talks to the person at the terminal: on stderr, so that stdout holds the answer alone.

use std::env;
use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::Command;

use crate::digest;
use crate::error::{Error, Result};
use crate::ops::commands::reviewing::decide::Reviewed;
use crate::ops::{Context, Prompts};
use crate::output::text::Screen;
use crate::vault::path;

pub struct Terminal;

impl Prompts for Terminal {
    fn confirm(&self, plan: &dyn Fn(&mut Screen)) -> Result<bool> {
        say(plan)?;
        let answer = ask(|screen| _ = screen.plain("No note will be changed. Go ahead? [y/N] "))?;
        Ok(answer.is_some_and(|answer| matches!(&*answer.to_lowercase(), "y" | "yes")))
    }

    fn review(&self, context: &Context, session: Option<&str>) -> Result<Reviewed> {
        super::review::review(context, session)
    }

    fn ask(&self, question: &dyn Fn(&mut Screen)) -> Result<Option<String>> {
        ask(question)
    }
}

pub fn say(compose: impl FnOnce(&mut Screen)) -> Result<()> {
    let mut screen = Screen::for_stream(&io::stderr());
    compose(&mut screen);
    let said = io::stderr().write_all(screen.finish().as_bytes());
    said.map_err(|cause| Error::io("write to the terminal", cause))
}

/// The line that is typed after a prompt, or `None` at the end of input.
pub fn ask(prompt: impl FnOnce(&mut Screen)) -> Result<Option<String>> {
    say(prompt)?;
    let mut answer = String::new();
    match io::stdin().read_line(&mut answer) {
        Ok(0) => say(|screen| _ = screen.end()).map(|()| None),
        Ok(_) => Ok(Some(answer.trim().to_owned())),
        Err(cause) => Err(Error::io("read the answer", cause)),
    }
}

/// A private copy of a note, for a person to edit. It stays on disk until it is discarded.
pub struct EditorCopy {
    pub file: PathBuf,
}

impl EditorCopy {
    pub fn new(note: &str, text: &str) -> Result<EditorCopy> {
        // The note's own name tells the editor what kind of file it is.
        let name = format!("{}-{}", digest::random_id("memvet"), path::name(note));
        let file = env::temp_dir().join(name);
        let mut options = OpenOptions::new();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let opened = options.write(true).create_new(true).open(&file);
        match opened.and_then(|mut opened| opened.write_all(text.as_bytes())) {
            Ok(()) => Ok(EditorCopy { file }),
            Err(cause) => Err(Error::io(format!("write {}", file.display()), cause)),
        }
    }

    /// Waits for the person's editor to end.
    pub fn edit(&self) -> Result<()> {
        let named = |name| env::var(name).ok().filter(|value| !value.trim().is_empty());
        let editor = named("VISUAL").or_else(|| named("EDITOR"));
        let usual = if cfg!(windows) { "notepad" } else { "vi" };
        let editor = editor.as_deref().unwrap_or(usual);
        // The setting is a command line, such as `code --wait`. The note's name must not be one.
        let mut shell = Command::new(if cfg!(windows) { "cmd" } else { "sh" });
        #[cfg(windows)]
        std::os::windows::process::CommandExt::raw_arg(
            &mut shell,
            format!(r#"/S /C "{editor} "%MEMVET_FILE%"""#),
        );
        #[cfg(not(windows))]
        shell.args(["-c", &format!("{editor} \"$MEMVET_FILE\"")]);
        let ended = shell.env("MEMVET_FILE", &self.file).status();
        let cause = match ended {
            Ok(status) if status.success() => return Ok(()),
            Ok(status) => status.to_string(),
            Err(cause) => cause.to_string(),
        };
        Err(Error::io(format!("edit with `{editor}`"), cause)
            .with_hint("set VISUAL or EDITOR to an editor that waits until the file is closed"))
    }

    pub fn bytes(&self) -> Result<Vec<u8>> {
        let read = fs::read(&self.file);
        read.map_err(|cause| Error::io(format!("read {}", self.file.display()), cause))
    }

    pub fn discard(self) {
        // A copy that stays in the temporary folder does no harm.
        let _ = fs::remove_file(self.file);
    }
}
