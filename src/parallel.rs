//! Spreads work on many notes over all cores.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};
use std::thread;

use crate::progress::Progress;

/// Does two jobs at once, or one after the other where no thread can be had.
pub fn both<A, B: Send>(here: impl FnOnce() -> A, aside: impl Fn() -> B + Sync) -> (A, B) {
    thread::scope(|scope| {
        let other = thread::Builder::new().spawn_scoped(scope, &aside);
        (here(), other.map_or_else(|_| aside(), finish))
    })
}

fn finish<T>(thread: thread::ScopedJoinHandle<T>) -> T {
    thread
        .join()
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// Maps `items` in order. Threads take `batch` items at a time; a single batch needs no thread.
pub fn map<T: Sync, R: Send>(items: &[T], batch: usize, job: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let slots: Vec<Mutex<Vec<R>>> = items.chunks(batch).map(|_| Mutex::default()).collect();
    spread(items.len(), batch, &|index, span| {
        let results = items[span].iter().map(&job).collect();
        *slots[index].lock().unwrap_or_else(PoisonError::into_inner) = results;
    });
    let mut all = Vec::with_capacity(items.len());
    for slot in slots {
        all.append(&mut slot.into_inner().unwrap_or_else(PoisonError::into_inner));
    }
    all
}

/// Gives `job` each batch of `count` items: its number, and its span.
fn spread(count: usize, batch: usize, job: &(dyn Fn(usize, Range<usize>) + Sync)) {
    let batches = count.div_ceil(batch);
    let run = |index: usize| job(index, index * batch..count.min((index + 1) * batch));
    if batches < 2 {
        return (0..batches).for_each(run);
    }
    let next = AtomicUsize::new(0);
    let progress = Progress::start("reading", count);
    let work = || {
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            progress.reached(count.min(index * batch));
            if index >= batches {
                break;
            }
            run(index);
        }
    };
    let cores = thread::available_parallelism().map_or(1, usize::from);
    thread::scope(|scope| {
        // Where no thread can be had, this one does it all.
        let spawn = |_| thread::Builder::new().spawn_scoped(scope, work).ok();
        let others: Vec<_> = (1..cores.min(batches)).filter_map(spawn).collect();
        work();
        others.into_iter().for_each(finish);
    });
}
