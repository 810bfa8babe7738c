//! Spreads work on many notes over all cores.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, Mutex, PoisonError};
use std::thread;

use crate::progress::Progress;

/// Does two jobs at once, or one after the other if no thread can be started.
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
    let take = || {
        let index = next.fetch_add(1, Ordering::Relaxed);
        progress.reached(count.min(index * batch));
        (index < batches).then_some(index)
    };
    thread::scope(|scope| {
        let spawn = |_| {
            let permit = Permit::take()?;
            let job = move || {
                let _held = permit;
                std::iter::from_fn(take).for_each(run);
            };
            thread::Builder::new().spawn_scoped(scope, job).ok()
        };
        // Other threads join in as they become free. Until then this one does all the work.
        let mut others = Vec::new();
        while let Some(index) = take() {
            others.extend((index + 1..batches).map_while(spawn));
            run(index);
        }
        others.into_iter().for_each(finish);
    });
}

/// How many more worker threads may run. All calls share it, nested and concurrent ones too.
static FREE_THREADS: LazyLock<AtomicUsize> =
    LazyLock::new(|| (thread::available_parallelism().map_or(1, usize::from) - 1).into());

/// One of [`FREE_THREADS`], which is given back on drop.
struct Permit;

impl Permit {
    fn take() -> Option<Permit> {
        let taken =
            FREE_THREADS.try_update(Ordering::Relaxed, Ordering::Relaxed, |n| n.checked_sub(1));
        taken.ok().map(|_| Permit)
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        FREE_THREADS.fetch_add(1, Ordering::Relaxed);
    }
}
