//! What agents reach with a token: `/mcp` and the JSON API.

mod api;
mod limits;
mod mcp;
pub mod tokens;

use serde_json::Value;

use super::Server;
use super::http::{Incoming, Reply};
use crate::caller::Caller;
use crate::error::Result;
use crate::mcp::selection::Selection;
use crate::vault::Disk;
use crate::vault::settings::Settings;
use limits::{InFlight, Logins, Rates};

/// Requests a minute, for each user.
const USUAL_RATE: usize = 120;

pub struct Team {
    tools: Selection,
    requests: Rates<String>,
    logins: Logins,
    in_flight: InFlight,
}

/// A request that was let in.
struct Admitted<'a> {
    server: &'a Server,
    caller: Caller,
    /// Requests a minute; 0 is no limit.
    rate: usize,
}

impl Team {
    pub fn new(tools: &[String]) -> Result<Team> {
        Ok(Team {
            tools: Selection::of(tools, false)?,
            requests: Rates::default(),
            logins: Logins::default(),
            in_flight: InFlight::default(),
        })
    }
}

pub fn has_route(path: &str) -> bool {
    mcp::is_route(path) || path.starts_with(api::PREFIX)
}

pub fn answer(server: &Server, request: &mut Incoming) -> Result<Reply, Reply> {
    let is_mcp = mcp::is_route(request.path());
    request.logged.route = if is_mcp { "mcp" } else { "api" }.to_owned();
    let answered = admit(server, request).and_then(|admitted| {
        admitted.charge(1)?;
        let _slot = server.team.in_flight.enter()?;
        if is_mcp {
            mcp::answer(&admitted, request)
        } else {
            api::answer(&admitted, request)
        }
    });
    answered.map_err(|refusal| {
        if is_mcp {
            refusal
        } else {
            api::enveloped(refusal)
        }
    })
}

/// The settings are read for each request, so a token or a role that is taken out ends at once.
fn admit<'a>(server: &'a Server, request: &mut Incoming) -> Result<Admitted<'a>, Reply> {
    if request.ensure_local().is_ok() && request.ensure_bearer(&server.token).is_ok() {
        let caller = server.caller.clone();
        return Ok(Admitted {
            server,
            caller,
            rate: 0,
        });
    }
    let settings = Settings::read(&Disk::new(&server.root)).map_err(|_| {
        let message = "the vault's settings are invalid; `memvet doctor` on the server says why";
        Reply::refusal(503, "INVALID_SETTINGS", message)
    })?;
    if settings.transport_security.is_some() {
        request.accept_proxy()?;
    } else {
        request.ensure_local()?;
    }
    let token = request
        .bearer()
        .and_then(|given| tokens::find(&settings, given));
    let token = server.team.logins.judge(request.logged.peer, token)?;
    request.logged.user = Some(token.user.clone());
    let session = request.header("ledger-session").filter(|it| !it.is_empty());
    Ok(Admitted {
        server,
        caller: Caller::with_token(
            &token.user,
            tokens::role(&settings, token)?,
            session.map(str::to_owned),
        ),
        rate: settings.rate_limit.unwrap_or(USUAL_RATE),
    })
}

impl Admitted<'_> {
    fn charge(&self, requests: usize) -> Result<(), Reply> {
        let Some(user) = self.caller.agent().filter(|_| self.rate > 0) else {
            return Ok(());
        };
        let (rates, burst) = (&self.server.team.requests, self.rate.div_ceil(3));
        if requests >= burst && requests > 1 {
            let message = format!("a batch may hold {burst} messages here; split it");
            return Err(Reply::refusal(413, "BAD_REQUEST", &message));
        }
        let taken = rates.take(user.to_owned(), requests, self.rate, burst);
        taken.map_err(|wait| {
            let message = format!("a user may make {} requests a minute, and {burst} at once; wait, or have `rate_limit` raised", self.rate);
            Reply::refusal(429, "RATE_LIMITED", &message).retry_after(wait)
        })
    }

    /// Runs a write in its turn. With a `key`, a repeat gets the first reply.
    fn write(&self, key: Option<String>, write: impl FnOnce() -> Result<Value>) -> Result<Value> {
        let key = key.map(|key| format!("{:?} {key}", self.caller.agent()));
        self.server.writes.run_unless_repeated(key, write)
    }
}
