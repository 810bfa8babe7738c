//! Writes that were cut short or put off, and locks that would stop the next one.

use std::fs::{self, File};
use std::path::PathBuf;
use std::thread;
use std::time::Duration;

use super::{Diagnosis, DoctorContext, Severity, listed, sync};
use crate::error::Result;
use crate::ledger::history::store::{Store, StoreLocation};
use crate::ledger::proposals::{held, list};
use crate::ledger::write::crash;
use crate::markdown::text::counted;

/// Git holds a lock for a moment, or for as long as a person writes a commit message.
const MOMENT: Duration = Duration::from_millis(300);
const STALE_AFTER: Duration = Duration::from_secs(10 * 60);

/// Keeps writers out while it looks. `None` if one is at work.
fn when_idle<T>(store: &Store, look: impl FnOnce() -> T) -> Option<T> {
    let lock = File::open(store.run.join("lock")).ok();
    let is_held = |lock: &File| matches!(lock.try_lock_shared(), Err(fs::TryLockError::WouldBlock));
    (!lock.as_ref().is_some_and(is_held)).then(look)
}

fn at_work() -> Diagnosis {
    Severity::Info.because("memvet is writing right now")
}

/// The command that makes a writer fix what another left.
fn recovery(store: &Store) -> &'static str {
    match store.place {
        StoreLocation::Provisional => {
            "the next `memvet add` or `append` finishes it or rolls it back"
        }
        _ => "run `memvet sweep`, which finishes it or rolls it back",
    }
}

pub fn transaction(context: &DoctorContext) -> Result<Diagnosis> {
    let store = context.store()?;
    Ok(match when_idle(store, || crash::location(store).exists()) {
        None => at_work(),
        Some(false) => Severity::Ok.because("none is unfinished"),
        Some(true) => Severity::Fail
            .because("a write was cut short, so files may be half changed")
            .fix(recovery(store)),
    })
}

pub fn git_locks(context: &DoctorContext) -> Result<Diagnosis> {
    let store = context.store()?;
    let Some(mut locks) = when_idle(store, || locks(store)) else {
        return Ok(at_work());
    };
    if !locks.is_empty() {
        thread::sleep(MOMENT);
        locks.retain(|lock| lock.exists());
    }
    let age = |lock: &PathBuf| fs::metadata(lock).ok()?.modified().ok()?.elapsed().ok();
    let is_stale = locks.iter().filter_map(age).any(|age| age > STALE_AFTER);
    let names = listed(&Vec::from_iter(locks.iter().map(|lock| context.show(lock))));
    let step = if crash::location(store).exists() {
        "fix `transaction` first, which clears memvet's own locks".to_owned()
    } else {
        format!("if no git command is running, delete {names}")
    };
    Ok(if locks.is_empty() {
        Severity::Ok.because("none is left behind")
    } else if is_stale {
        let detail = format!("{names} has stopped commits for over ten minutes");
        Severity::Fail.because(detail).fix(step)
    } else {
        let detail = format!("{names} stops commits");
        Severity::Warn.because(detail).fix(step)
    })
}

/// Those on the index, `HEAD` and the branches.
fn locks(store: &Store) -> Vec<PathBuf> {
    let (own, common) = (&store.repo.git_dir, &store.repo.common_dir);
    let mut locks = vec![
        own.join("index.lock"),
        own.join("HEAD.lock"),
        common.join("packed-refs.lock"),
        common.join("reftable/tables.list.lock"),
    ];
    let is_lock = |name: &str| name.ends_with(".lock");
    locks.extend(sync::named_below(&common.join("refs/heads"), is_lock));
    locks.retain(|lock| lock.exists());
    locks
}

pub fn held(context: &DoctorContext) -> Result<Diagnosis> {
    let whole = context
        .store()
        .and_then(|store| held::with_missing(&context.vault, store));
    let waiting = list::summaries(whole.as_ref().unwrap_or(&context.vault), None);
    let count = waiting.iter().filter(|one| one.held).count();
    if count == 0 {
        return Ok(Severity::Ok.because("none"));
    }
    let writes = counted(count, "write");
    let detail = format!("{writes} held, as git could take no commit");
    let step = "once git is free, run `memvet sweep` on their branch; `memvet pending` lists them";
    Ok(Severity::Warn.because(detail).fix(step))
}
