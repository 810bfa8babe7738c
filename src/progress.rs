//! A progress line on stderr for long work. It is off until a surface enables it.

use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Instant;

/// Shorter work shows nothing.
const FIRST_MILLISECONDS: u64 = 600;
const EVERY_MILLISECONDS: u64 = 100;
const CLEAR_LINE: &str = "\r\x1b[K";

static ENABLED: AtomicBool = AtomicBool::new(false);

pub fn enable() {
    ENABLED.store(true, Ordering::Relaxed);
}

/// Its line is wiped when it is dropped.
pub struct Progress {
    what: &'static str,
    total: usize,
    started: Instant,
    /// When it is next drawn, in milliseconds from the start.
    due: AtomicU64,
}

impl Progress {
    pub fn start(what: &'static str, total: usize) -> Progress {
        Progress {
            what,
            total,
            started: Instant::now(),
            due: FIRST_MILLISECONDS.into(),
        }
    }

    /// Any thread may call it.
    pub fn reached(&self, done: usize) {
        let now = self.started.elapsed().as_millis() as u64;
        if ENABLED.load(Ordering::Relaxed) && now >= self.due.load(Ordering::Relaxed) {
            self.due.store(now + EVERY_MILLISECONDS, Ordering::Relaxed);
            let Progress { what, total, .. } = self;
            let _ = write!(io::stderr(), "{CLEAR_LINE}{what}: {done} of {total}");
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
