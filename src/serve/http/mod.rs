//! The HTTP that all routes share: the listener, its limits, and the headers of every reply.

mod body;
mod incoming;
mod log;
mod reply;

use std::mem;
use std::net::{IpAddr, Ipv4Addr, SocketAddr, TcpListener};
use std::thread;
use std::time::{Duration, Instant};

use oxhttp::model::header::CONNECTION;
use oxhttp::model::{Body, HeaderValue, Request, Response, Version};

use crate::error::{self, Error, Result};
use crate::output::json::line;
pub use incoming::{Incoming, ip_address, is_same_secret};
use log::Logged;
pub use reply::{Content, Reply, status_of};

/// Of a body: room for the longest text that an operation takes, escaped.
pub const MOST_BYTES: u64 = 4 * 1024 * 1024;
/// For a silent connection, and for all of one body. oxhttp limits a request's head to 8 KiB.
const PATIENCE: Duration = Duration::from_secs(10);
/// Each has a thread. More wait until one ends.
const MOST_CONNECTIONS: usize = 256;

const HEADERS: [(&str, &str); 5] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
         connect-src 'self'; base-uri 'none'; form-action 'none'; \
         frame-ancestors app://obsidian.md; require-trusted-types-for 'script'",
    ),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "no-referrer"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cache-control", "no-store"),
];

/// Answers on threads of its own from now on, at `asked` and on loopback. Gives the port.
pub fn listen(
    asked: SocketAddr,
    answer: impl Fn(&mut Incoming) -> Result<Reply, Reply> + Send + Sync + 'static,
) -> Result<u16> {
    let failed = |cause| {
        Error::io(format!("listen on {asked}"), cause).with_hint("choose another `--port`, or leave it out to get a free one; `--bind` takes an address of this machine")
    };
    // oxhttp does not tell which port it was given, so a free one is found first.
    let address = TcpListener::bind(asked).and_then(|it| it.local_addr());
    let address = address.map_err(failed)?;
    let mut server = oxhttp::Server::new(move |request| respond(request, &answer)).bind(address);
    if !address.ip().is_unspecified() {
        server = server.bind((Ipv4Addr::LOCALHOST, address.port()));
    }
    server
        .with_global_timeout(PATIENCE)
        .with_max_concurrent_connections(MOST_CONNECTIONS)
        .spawn()
        .map_err(failed)?;
    Ok(address.port())
}

/// oxhttp tells the peer's address only in the name of the connection's thread.
fn peer() -> IpAddr {
    let thread = thread::current();
    let address = thread
        .name()
        .and_then(|name| name.split_once(": ")?.0.parse::<SocketAddr>().ok());
    address.map_or(Ipv4Addr::UNSPECIFIED.into(), |it| it.ip().to_canonical())
}

fn respond(
    request: &mut Request<Body>,
    answer: impl Fn(&mut Incoming) -> Result<Reply, Reply>,
) -> Response<Body> {
    // oxhttp would read what is left of the body before it sends the reply.
    let body = mem::take(request.body_mut());
    let unread = (body.len() != Some(0)).then_some(body);
    let mut incoming = Incoming {
        head: request,
        unread,
        logged: Logged {
            peer: peer(),
            user: None,
            route: String::new(),
        },
    };
    let started = Instant::now();
    let answered = error::without_panic(|| Ok(answer(&mut incoming)));
    let (Ok(reply) | Err(reply)) = answered.unwrap_or_else(|error| Err(error.into()));
    incoming
        .logged
        .write(incoming.method(), reply.status, started.elapsed());
    let mut response = Response::builder().status(reply.status);
    let (media_type, text) = match reply.content {
        Content::Json(value) => (Some("application/json"), line(&value)),
        Content::File(media_type, text) => (Some(media_type), text),
        Content::Empty => (None, String::new()),
    };
    let typed = media_type.map(|it| ("content-type", it.to_owned()));
    for (name, value) in reply.headers.into_iter().chain(typed) {
        response = response.header(name, value);
    }
    for (name, value) in HEADERS {
        response = response.header(name, value);
    }
    if reply.status == 401 {
        response = response.header("www-authenticate", "Bearer");
    }
    if let Some(unread) = incoming.unread {
        // This closes the connection. oxhttp sends no `Connection` header, but the version implies it.
        request
            .headers_mut()
            .insert(CONNECTION, HeaderValue::from_static("close"));
        response = response.version(Version::HTTP_10);
        body::discard_after_reply(unread);
    }
    response.body(text.into()).unwrap_or_default()
}
