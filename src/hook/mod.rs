//! `hook`: reads one event of an agent host on stdin, and answers in that host's dialect.
//! Hosts read exit codes as verdicts, each in its own way, so whatever happens it exits with 0.

mod answer;
pub mod events;
mod flags;
mod patch;
mod payload;
mod shell;
mod tools;

use std::ffi::OsString;
use std::io::{self, IsTerminal, Read, Write};

use serde_json::Value;

use crate::error::{Error, Exit, Result, without_panic};
use crate::ops::read_stdin;
use crate::output::text::Screen;
use flags::Flags;

const MOST_BYTES: usize = 16 * 1024 * 1024;

pub fn run(arguments: &[OsString]) -> Exit {
    settle(|| respond(&Flags::parse(arguments)))
}

fn settle(job: impl FnOnce() -> Result<Exit>) -> Exit {
    without_panic(job).unwrap_or_else(|error| {
        complain(&error);
        Exit::Done
    })
}

fn respond(flags: &Flags) -> Result<Exit> {
    if let Some(payload) = payload()?
        && let Some(heard) = payload::decode(&payload, flags)
    {
        let reply = heard.session.on(&heard.event)?;
        reply.failures.iter().for_each(complain);
        let notice = reply.notice.zip(heard.session.host.turn_notice);
        let notice = notice.map(|(text, way)| answer::notice(way, &text));
        let answer = reply
            .text
            .map(|text| answer::encode(heard.dialect, &heard.event, &text));
        if let Some(answer) = answer.or(notice) {
            // Nobody is left to tell if the host has closed the pipe.
            let _ = writeln!(io::stdout(), "{answer}");
        }
    }
    Ok(Exit::Done)
}

fn payload() -> Result<Option<Value>> {
    let unusable = |problem: String| {
        let hint = "`memvet hook` is for an agent host to run; `memvet setup --host` installs it";
        Error::usage(format!("the event {problem}"), hint)
    };
    if io::stdin().is_terminal() {
        return Err(unusable("must come on stdin, which is a terminal".into()));
    }
    let bytes = read_stdin(MOST_BYTES)?;
    if bytes.len() > MOST_BYTES {
        // A host that cannot finish writing reports the hook as broken.
        let _ = io::copy(
            &mut io::stdin().take(16 * MOST_BYTES as u64),
            &mut io::sink(),
        );
        return Err(unusable("is over the limit of 16 MiB".into()));
    }
    let text = String::from_utf8_lossy(&bytes);
    match text.trim_start_matches('\u{feff}').trim() {
        "" => Ok(None),
        text => {
            serde_json::from_str(text).map_err(|cause| unusable(format!("is no JSON: {cause}")))
        }
    }
}

fn complain(error: &Error) {
    let mut screen = Screen::new(false);
    screen.plain("memvet hook: ").error(error);
    let _ = io::stderr().write_all(answer::harmless(&screen.finish()).as_bytes());
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_panic_exits_with_0() {
        assert_eq!(super::settle(|| panic!("a bug")) as u8, 0);
    }
}
