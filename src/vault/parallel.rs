//! Spreads work on many notes over all cores.

use std::sync::atomic::{AtomicUsize, Ordering};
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
    let batches: Vec<&[T]> = items.chunks(batch).collect();
    if batches.len() < 2 {
        return items.iter().map(job).collect();
    }
    let next = AtomicUsize::new(0);
    let progress = Progress::start("reading", items.len());
    let work = || {
        let mut done = Vec::new();
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            progress.reached(items.len().min(index * batch));
            let Some(batch) = batches.get(index) else {
                return done;
            };
            done.push((index, batch.iter().map(&job).collect::<Vec<R>>()));
        }
    };
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let mut done = thread::scope(|scope| {
        // Where no thread can be had, this one does it all.
        let spawn = |_| thread::Builder::new().spawn_scoped(scope, work).ok();
        let others: Vec<_> = (1..cores.min(batches.len())).filter_map(spawn).collect();
        let mut done = work();
        for other in others {
            done.extend(finish(other));
        }
        done
    });
    done.sort_unstable_by_key(|(index, _)| *index);
    done.into_iter().flat_map(|(_, results)| results).collect()
}
