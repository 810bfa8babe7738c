//! Runs writes one at a time, and remembers the last ones that succeeded: a client that got no
//! reply in time sends its request again, perhaps while the first is still running.

use std::collections::VecDeque;
use std::mem;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::error::Result;

const KEPT_FOR: Duration = Duration::from_secs(120);
const MOST_KEPT: usize = 256;

struct Finished {
    key: String,
    at: Instant,
    reply: Value,
}

#[derive(Default)]
pub struct Writes(Mutex<VecDeque<Finished>>);

impl Writes {
    /// `write` is given the reply to the last request with this `key`, if there was one.
    pub fn run(
        &self,
        key: &str,
        write: impl FnOnce(Option<Value>) -> Result<Value>,
    ) -> Result<Value> {
        let mut finished = self.lock();
        finished.retain(|it| it.at.elapsed() < KEPT_FOR);
        let earlier = finished.iter().find(|it| it.key == key);
        let reply = write(earlier.map(|it| it.reply.clone()))?;
        finished.truncate(MOST_KEPT - 1);
        finished.push_front(Finished {
            key: key.to_owned(),
            at: Instant::now(),
            reply: reply.clone(),
        });
        Ok(reply)
    }

    /// With a `key`, a repeat gets the first reply. Without one, no reply is kept.
    pub fn run_unless_repeated(
        &self,
        key: Option<String>,
        write: impl FnOnce() -> Result<Value>,
    ) -> Result<Value> {
        let Some(key) = key else {
            let _turn = self.lock();
            return write();
        };
        self.run(&key, |earlier| earlier.map_or_else(write, Ok))
    }

    /// Waits for the write that runs, and lets no other begin.
    pub fn close(&self) {
        mem::forget(self.lock());
    }

    fn lock(&self) -> MutexGuard<'_, VecDeque<Finished>> {
        // A write that panicked has added nothing.
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
