//! A started process that cannot hang memvet: every wait for it has a deadline.
//! Pipes have no read timeout, so threads read them, and the caller waits on a channel.

use std::io::{self, Cursor, Read, Write};
use std::process::{Child, Command, Output, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;
use std::{env, thread};

use crate::error::{Code, Error, Result};

/// How many seconds git may stay silent.
const VARIABLE: &str = "MEMVET_GIT_TIMEOUT";
/// Long enough for a search of a large history, or for a person to type a passphrase.
const DEFAULT_DEADLINE: Duration = Duration::from_secs(300);

pub fn deadline() -> Result<Duration> {
    let Some(given) = env::var(VARIABLE).ok().filter(|given| !given.is_empty()) else {
        return Ok(DEFAULT_DEADLINE);
    };
    let seconds = given.parse().ok().filter(|seconds| *seconds > 0);
    seconds.map(Duration::from_secs).ok_or_else(|| {
        let message = format!("{VARIABLE} cannot be `{given}`");
        let hint = "set it to a whole number of seconds above 0, or unset it";
        Error::usage(message, hint)
    })
}

/// Reading it gives the process's standard output. Dropping it ends the process.
pub struct Running {
    child: Child,
    /// The subcommand, for errors.
    verb: &'static str,
    pub deadline: Duration,
    pub timed_out: bool,
    output: Receiver<Vec<u8>>,
    unread: Cursor<Vec<u8>>,
    errors: Receiver<Vec<u8>>,
}

impl Running {
    pub fn new(mut child: Child, verb: &'static str, deadline: Duration) -> Running {
        // Bounded, so that git does not run far ahead of a reader who stops early.
        let (sender, output) = mpsc::sync_channel(16);
        if let Some(mut pipe) = child.stdout.take() {
            thread::spawn(move || {
                let mut buffer = vec![0; 64 * 1024];
                while let Ok(length @ 1..) = pipe.read(&mut buffer)
                    && sender.send(buffer[..length].to_vec()).is_ok()
                {}
            });
        }
        let (sender, errors) = mpsc::channel();
        if let Some(mut pipe) = child.stderr.take() {
            thread::spawn(move || {
                let mut bytes = Vec::new();
                let _ = pipe.read_to_end(&mut bytes);
                sender.send(bytes)
            });
        }
        Running {
            child,
            verb,
            deadline,
            timed_out: false,
            output,
            unread: Cursor::default(),
            errors,
        }
    }

    /// Writes a request that is short enough not to block.
    pub fn send(&mut self, request: &[u8]) -> io::Result<()> {
        let pipe = self.child.stdin.as_mut();
        pipe.ok_or(io::ErrorKind::BrokenPipe)?.write_all(request)
    }

    /// Gives it all of its input, and waits for its end.
    pub fn finish(mut self, input: &[u8]) -> Result<Output> {
        self.feed(input);
        self.wait().map_err(|cause| self.error(cause))
    }

    /// Gives it all of its input, without waiting for it to be read.
    pub fn feed(&mut self, input: &[u8]) {
        /// Any pipe takes this much without being read.
        const FITS_IN_PIPE: usize = 4096;
        // If it stops reading, its exit code says why.
        if let Some(mut pipe) = self.child.stdin.take() {
            if input.len() <= FITS_IN_PIPE {
                let _ = pipe.write_all(input);
            } else {
                let input = input.to_vec();
                thread::spawn(move || pipe.write_all(&input));
            }
        }
    }

    fn wait(&mut self) -> io::Result<Output> {
        let mut stdout = Vec::new();
        self.read_to_end(&mut stdout)?;
        // Git closes its standard error only as it exits, so waiting for the status cannot hang.
        let stderr = self.in_time(self.errors.recv_timeout(self.deadline))?;
        Ok(Output {
            status: self.child.wait()?,
            stdout,
            stderr,
        })
    }

    /// The bytes that were received, which are none once the pipe is closed.
    fn in_time(&mut self, received: Result<Vec<u8>, RecvTimeoutError>) -> io::Result<Vec<u8>> {
        if received == Err(RecvTimeoutError::Timeout) {
            self.timed_out = true;
            self.terminate();
            return Err(io::ErrorKind::TimedOut.into());
        }
        Ok(received.unwrap_or_default())
    }

    /// On SIGTERM git removes its lock files. `Child` can only send SIGKILL, which comes last.
    fn terminate(&mut self) {
        if cfg!(unix) {
            let script = format!("kill {}", self.child.id());
            let mut shell = Command::new("/bin/sh");
            let _ = shell.args(["-c", &script]).stderr(Stdio::null()).status();
            let _ = self.errors.recv_timeout(Duration::from_secs(2));
        }
        let _ = self.child.kill();
    }

    /// The error for a read or a write that failed.
    pub fn error(&self, cause: impl ToString) -> Error {
        if !self.timed_out {
            return super::process::failure(self.verb, &cause.to_string());
        }
        let (verb, seconds) = (self.verb, self.deadline.as_secs());
        let message = format!("git {verb} gave no answer for {seconds} s, and was stopped");
        let hint = format!(
            "look for a passphrase prompt, a git filter or a network drive that hangs, then try \
            again; to wait longer, set {VARIABLE} to more seconds"
        );
        Error::new(Code::GitBusy, message, hint)
    }
}

impl Read for Running {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.timed_out {
            return Err(io::ErrorKind::TimedOut.into());
        }
        if self.unread.position() == self.unread.get_ref().len() as u64 {
            self.unread = Cursor::new(self.in_time(self.output.recv_timeout(self.deadline))?);
        }
        self.unread.read(buffer)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // Only a command that reads is dropped unfinished, so no lock is left behind.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
