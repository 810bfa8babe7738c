//! Shows that long work is moving: on a terminal's stderr, and nowhere else.

use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

/// Shorter work shows nothing.
const FIRST_MILLISECONDS: u64 = 600;
const EVERY_MILLISECONDS: u64 = 100;
const CLEAR_LINE: &str = "\r\x1b[K";

/// Its line is wiped when it is dropped.
pub struct Progress {
    what: &'static str,
    total: usize,
    /// `None` where nobody watches.
    started: Option<Instant>,
    /// When it is next drawn, in milliseconds from the start.
    due: AtomicU64,
}

impl Progress {
    pub fn start(what: &'static str, total: usize) -> Progress {
        let watched = io::stderr().is_terminal()
            && std::env::var_os("TERM").is_none_or(|term| term != "dumb");
        Progress {
            what,
            total,
            started: watched.then(Instant::now),
            due: FIRST_MILLISECONDS.into(),
        }
    }

    /// Any thread may call it.
    pub fn reached(&self, done: usize) {
        let Some(now) = self
            .started
            .map(|started| started.elapsed().as_millis() as u64)
        else {
            return;
        };
        if now >= self.due.load(Ordering::Relaxed) {
            self.due.store(now + EVERY_MILLISECONDS, Ordering::Relaxed);
            let _ = write!(
                io::stderr(),
                "{CLEAR_LINE}{}: {done} of {}",
                self.what,
                self.total
            );
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if *self.due.get_mut() > FIRST_MILLISECONDS {
            let _ = write!(io::stderr(), "{CLEAR_LINE}");
        }
    }
}
