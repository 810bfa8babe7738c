//! The HTTP that all routes share: who is let in, the limits, and the headers of every reply.

mod body;
mod reply;

use std::io::{ErrorKind, Read};
use std::mem;
use std::net::{Ipv4Addr, TcpListener};
use std::time::Duration;

use oxhttp::model::header::{AUTHORIZATION, CONNECTION, CONTENT_TYPE, HOST, ORIGIN};
use oxhttp::model::{Body, HeaderValue, Request, Response, Version};
use serde_json::{Value, json};
use subtle::ConstantTimeEq;

use crate::error::{self, Error, Result};
use crate::markdown::link::percent_decoded;
pub use reply::{Reply, status_of};

/// For a silent connection, and for all of one body. oxhttp limits a request's head to 8 KiB.
const PATIENCE: Duration = Duration::from_secs(10);
/// Each has a thread. More wait until one ends.
const MOST_CONNECTIONS: usize = 256;
const LOOPBACK: [&str; 3] = ["127.0.0.1", "localhost", "[::1]"];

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

/// Answers on threads of its own from now on. Gives the port.
pub fn listen(
    port: Option<u16>,
    answer: impl Fn(&mut Incoming) -> Result<Reply, Reply> + Send + Sync + 'static,
) -> Result<u16> {
    let asked = port.unwrap_or(0);
    let failed = |cause| Error {
        hint: "choose another `--port`, or leave it out to get a free one".into(),
        ..Error::io(format!("listen on 127.0.0.1:{asked}"), cause)
    };
    // oxhttp does not tell which port it was given, so a free one is found first.
    let address = TcpListener::bind((Ipv4Addr::LOCALHOST, asked)).and_then(|it| it.local_addr());
    let address = address.map_err(failed)?;
    oxhttp::Server::new(move |request| respond(request, &answer))
        .bind(address)
        .with_global_timeout(PATIENCE)
        .with_max_concurrent_connections(MOST_CONNECTIONS)
        .spawn()
        .map_err(failed)?;
    Ok(address.port())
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
    };
    let answered = error::without_panic(|| Ok(answer(&mut incoming)));
    let (Ok(reply) | Err(reply)) = answered.unwrap_or_else(|error| Err(error.into()));
    let mut response = Response::builder()
        .status(reply.status)
        .header(CONTENT_TYPE, reply.media_type);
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
    response.body(reply.body.into()).unwrap_or_default()
}

/// A request whose body is read only when a route asks for it.
pub struct Incoming<'a> {
    head: &'a Request<Body>,
    unread: Option<Body>,
}

impl Incoming<'_> {
    pub fn method(&self) -> &str {
        self.head.method().as_str()
    }

    pub fn path(&self) -> &str {
        self.head.uri().path()
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.head.headers().get(name)?.to_str().ok()
    }

    /// The value of `key` in the query, unless it is empty.
    pub fn parameter(&self, key: &str) -> Option<String> {
        let mut pairs = self.head.uri().query()?.split('&');
        let value = pairs.find_map(|pair| pair.strip_prefix(key)?.strip_prefix('='))?;
        let value = value.replace('+', " ");
        let decoded = percent_decoded(&value, "").unwrap_or(value.as_str().into());
        Some(decoded.into_owned()).filter(|it| !it.is_empty())
    }

    /// Refuses a page of another site, and a name that was pointed at 127.0.0.1 (DNS rebinding).
    pub fn ensure_local(&self) -> Result<(), Reply> {
        let values = |name| {
            let all = self.head.headers().get_all(name).iter();
            all.map(|value| value.to_str().unwrap_or(""))
        };
        let target = self.head.uri().authority().map_or("", |it| it.as_str());
        let origins = values(ORIGIN).map(|it| it.strip_prefix("http://").unwrap_or(""));
        if values(HOST).chain(origins).chain([target]).all(is_loopback) {
            return Ok(());
        }
        let message =
            "the Host or Origin is not this machine; use the address that `memvet serve` printed";
        Err(Reply::refusal(403, "FORBIDDEN_ORIGIN", message))
    }

    pub fn ensure_bearer(&self, token: &str) -> Result<(), Reply> {
        let given = self
            .header(AUTHORIZATION.as_str())
            .and_then(|it| it.split_once(' '));
        let given = given.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
        if given.is_some_and(|(_, given)| given.as_bytes().ct_eq(token.as_bytes()).into()) {
            return Ok(());
        }
        let message =
            "the token is missing or wrong; `memvet serve` prints the address that has it";
        Err(Reply::refusal(401, "UNAUTHORIZED", message))
    }

    /// The body, of at most `limit` bytes. An empty one counts as `{}`.
    pub fn json(&mut self, limit: u64) -> Result<Value, Reply> {
        let bad = |status, message: &str| Reply::refusal(status, "BAD_REQUEST", message);
        let too_large = || bad(413, &format!("a body may be {} KiB at most", limit / 1024));
        let mut bytes = Vec::new();
        if let Some(body) = &mut self.unread {
            if body.len() > Some(limit) {
                return Err(too_large());
            }
            match body::Timed::new(body)
                .take(limit + 1)
                .read_to_end(&mut bytes)
            {
                Ok(length) if length as u64 > limit => return Err(too_large()),
                Ok(_) => self.unread = None,
                Err(cause)
                    if matches!(cause.kind(), ErrorKind::TimedOut | ErrorKind::WouldBlock) =>
                {
                    return Err(bad(408, "the body did not arrive in time; send it again"));
                }
                Err(cause) => return Err(bad(400, &format!("the body is broken: {cause}"))),
            }
        }
        if bytes.is_empty() {
            return Ok(json!({}));
        }
        let media_type = self
            .header(CONTENT_TYPE.as_str())
            .and_then(|it| it.split(';').next());
        if !media_type.is_some_and(|it| it.trim().eq_ignore_ascii_case("application/json")) {
            return Err(bad(
                415,
                "send the body as `Content-Type: application/json`",
            ));
        }
        serde_json::from_slice(&bytes)
            .map_err(|cause| bad(400, &format!("the body is not JSON: {cause}")))
    }
}

fn is_loopback(authority: &str) -> bool {
    let with_port = authority
        .rsplit_once(':')
        .filter(|(_, port)| port.parse::<u16>().is_ok());
    let host = with_port.map_or(authority, |(host, _)| host);
    LOOPBACK.iter().any(|name| host.eq_ignore_ascii_case(name))
}
