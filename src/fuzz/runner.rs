//! Runs a target's cases, each from a seed of its own, and received the smallest input for each kind
//! of failure. `MEMVET_FUZZ_SECONDS` makes it run for that long, and `MEMVET_FUZZ_SEED` is the first seed.

use std::any::Any;
use std::collections::BTreeMap;
use std::fmt::Debug;
use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::{Duration, Instant};

use fastrand::Rng;

/// A case takes milliseconds. One that is silent for this long hangs, even on a busy machine.
const HANG_TIMEOUT: Duration = Duration::from_secs(20);

pub struct FuzzCase {
    pub rng: Rng,
    events: Sender<Event>,
}

enum Event {
    Input(String),
    Passed,
    Failed(String),
}

impl FuzzCase {
    /// Keeps `value` for the report, should this case fail.
    pub fn input<T: Debug>(&self, name: &str, value: T) -> T {
        let _ = self
            .events
            .send(Event::Input(format!("{name} = {value:?}\n")));
        value
    }
}

/// Runs `target` on the seeds from 0 up to `cases`, unless the environment says otherwise.
pub fn run(name: &str, cases: u64, target: impl FnMut(&mut FuzzCase) + Send + 'static) {
    let time = number("MEMVET_FUZZ_SECONDS").map(Duration::from_secs);
    let first = number("MEMVET_FUZZ_SEED").or(time.map(|_| fastrand::u64(..1 << 48)));
    let (first, start) = (first.unwrap_or(0), Instant::now());
    let should_run =
        move |seed: &u64| time.map_or(seed - first < cases, |all| start.elapsed() < all);
    let (events, received) = mpsc::channel();
    thread::spawn(move || work((first..).take_while(should_run), target, events));

    let (mut seed, mut input) = (first, String::new());
    let mut failures: BTreeMap<String, String> = BTreeMap::new();
    loop {
        match received.recv_timeout(HANG_TIMEOUT) {
            Ok(Event::Input(more)) => input.push_str(&more),
            Ok(Event::Passed) => (seed, input) = (seed + 1, String::new()),
            Ok(Event::Failed(cause)) => {
                let report = format!("seed {seed}: {cause}\n{input}\n");
                let known = failures.entry(kind(&cause)).or_default();
                if known.is_empty() || report.len() < known.len() {
                    *known = report;
                }
                (seed, input) = (seed + 1, String::new());
            }
            Err(mpsc::RecvTimeoutError::Timeout) => panic!("seed {seed} hangs\n{input}"),
            Err(mpsc::RecvTimeoutError::Disconnected) => break,
        }
    }
    println!("{name}: {} cases from seed {first}", seed - first);
    let failures: String = failures.into_values().collect();
    assert!(failures.is_empty(), "{name} failed\n{failures}");
}

fn work(
    seeds: impl Iterator<Item = u64>,
    mut target: impl FnMut(&mut FuzzCase),
    events: Sender<Event>,
) {
    for seed in seeds {
        let (rng, events) = (Rng::with_seed(seed), events.clone());
        let mut case = FuzzCase { rng, events };
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| target(&mut case)));
        let outcome =
            outcome.map_or_else(|panic| Event::Failed(cause(&*panic)), |()| Event::Passed);
        let _ = case.events.send(outcome);
    }
}

/// The message of a panic.
fn cause(panic: &dyn Any) -> String {
    let fixed = panic.downcast_ref::<&str>().map(|text| text.to_string());
    (fixed.or_else(|| panic.downcast_ref().cloned())).unwrap_or_default()
}

/// The words of a panic up to where it starts to quote its values.
fn kind(cause: &str) -> String {
    let words = cause
        .rsplit_once("` failed: ")
        .map_or(cause, |(_, own)| own);
    let is_plain = |c: &char| c.is_alphabetic() || *c == ' ';
    words.chars().take_while(is_plain).collect()
}

fn number(variable: &str) -> Option<u64> {
    let text = std::env::var(variable).ok()?;
    Some(text.parse().expect("a whole number"))
}
