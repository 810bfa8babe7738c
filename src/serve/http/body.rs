//! Reads a request's body within a time limit, and disposes of one that was refused.

use std::cell::Cell;
use std::io::{self, ErrorKind, Read};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use oxhttp::model::Body;

use super::PATIENCE;

const MOST_DISCARDED: u64 = 32 * 1024 * 1024;
/// These no longer count as connections, so they have a limit of their own.
const MOST_LINGERING: usize = 32;

static LINGERING: AtomicUsize = AtomicUsize::new(0);

/// Fails once [`PATIENCE`] is spent, however steadily the bytes trickle in.
pub struct Timed<'a>(&'a mut Body, Instant);

impl Timed<'_> {
    pub fn new(body: &mut Body) -> Timed<'_> {
        Timed(body, Instant::now())
    }
}

impl Read for Timed<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.1.elapsed() > PATIENCE {
            return Err(ErrorKind::TimedOut.into());
        }
        self.0.read(buffer)
    }
}

/// A lingering close. Closing at once would reset the connection, and a client that is still
/// sending would never see the reply. The connection's thread ends when the reply is sent.
pub fn discard_after_reply(body: Body) {
    thread_local!(static AT_EXIT: Cell<Option<Discarded>> = const { Cell::new(None) });
    AT_EXIT.set(Some(Discarded(body)));
}

struct Discarded(Body);

impl Drop for Discarded {
    fn drop(&mut self) {
        if LINGERING.fetch_add(1, Ordering::Relaxed) < MOST_LINGERING {
            let _ = io::copy(
                &mut Timed::new(&mut self.0).take(MOST_DISCARDED),
                &mut io::sink(),
            );
        }
        LINGERING.fetch_sub(1, Ordering::Relaxed);
    }
}
