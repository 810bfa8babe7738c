//! Token buckets for requests and failed logins, and the count of requests in flight.
//! Past a limit the answer comes at once: nothing queues.

use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use crate::serve::http::Reply;
use crate::vault::settings::team::Token;

const MOST_IN_FLIGHT: usize = 32;
const FAILURES_AT_ONCE: usize = 10;
const FAILURES_A_MINUTE: usize = 6;
/// Addresses are a stranger's choice, so there is a limit to how many are kept.
const MOST_KEYS: usize = 10_000;

/// For each key, when its bucket is full again (the generic cell rate algorithm).
pub struct Rates<K>(Mutex<BTreeMap<K, Instant>>);

impl<K> Default for Rates<K> {
    fn default() -> Self {
        Rates(Mutex::default())
    }
}

impl<K: Ord> Rates<K> {
    /// Takes `count` from the bucket of `key`, or says how long to wait. A count of 0 only asks
    /// whether there is room for one.
    pub fn take(
        &self,
        key: K,
        count: usize,
        a_minute: usize,
        burst: usize,
    ) -> Result<(), Duration> {
        let span = |count: usize| Duration::from_secs_f64(60.0 * count as f64 / a_minute as f64);
        let (mut full_at, now) = (
            self.0.lock().unwrap_or_else(PoisonError::into_inner),
            Instant::now(),
        );
        let owed = full_at
            .get(&key)
            .map_or(Duration::ZERO, |it| it.saturating_duration_since(now));
        let wait = (owed + span(count.max(1))).saturating_sub(span(burst));
        if !wait.is_zero() {
            return Err(wait);
        }
        if full_at.len() >= MOST_KEYS {
            full_at.retain(|_, at| *at > now);
        }
        if full_at.len() >= MOST_KEYS {
            full_at.pop_first();
        }
        full_at.insert(key, now + owed + span(count));
        Ok(())
    }
}

#[derive(Default)]
pub struct Logins {
    failures: Rates<IpAddr>,
    /// Each address with a user who has got in from there.
    known: Mutex<BTreeSet<(IpAddr, String)>>,
}

impl Logins {
    /// `token` is the one that the request has, if any. An address that has failed too often is
    /// not told whether a guess is right. Those who share it, on this machine or as users who got in
    /// before, are not locked out with it.
    pub fn judge<'a>(&self, peer: IpAddr, token: Option<&'a Token>) -> Result<&'a Token, Reply> {
        let failures = usize::from(token.is_none());
        let room = self
            .failures
            .take(peer, failures, FAILURES_A_MINUTE, FAILURES_AT_ONCE);
        let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        let is_known =
            |token: &Token| peer.is_loopback() || known.contains(&(peer, token.user.clone()));
        match (token, room) {
            (Some(token), room) if room.is_ok() || is_known(token) => {
                if known.len() >= MOST_KEYS {
                    known.clear();
                }
                known.insert((peer, token.user.clone()));
                Ok(token)
            }
            (_, Err(wait)) => {
                let message =
                    "too many logins from this address have failed; check the token, and wait";
                Err(Reply::refusal(429, "RATE_LIMITED", message).retry_after(wait))
            }
            _ => {
                let message = "the token is missing or wrong; send `Authorization: Bearer` with one of the vault's `tokens`";
                Err(Reply::refusal(401, "UNAUTHORIZED", message))
            }
        }
    }
}

#[derive(Default)]
pub struct InFlight(AtomicUsize);

pub struct Slot<'a>(&'a AtomicUsize);

impl InFlight {
    pub fn enter(&self) -> Result<Slot<'_>, Reply> {
        let one_more = |count| (count < MOST_IN_FLIGHT).then_some(count + 1);
        let entered = self
            .0
            .try_update(Ordering::Relaxed, Ordering::Relaxed, one_more);
        entered.map(|_| Slot(&self.0)).map_err(|_| {
            let message = format!("{MOST_IN_FLIGHT} requests are running already; try again");
            Reply::refusal(503, "BUSY", &message).retry_after(Duration::from_secs(1))
        })
    }
}

impl Drop for Slot<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::Relaxed);
    }
}
