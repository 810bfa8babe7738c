//! A request: where it comes from, its token and its body.

use std::io::{ErrorKind, Read};
use std::net::IpAddr;

use oxhttp::model::header::{AUTHORIZATION, CONTENT_TYPE, HOST, HeaderName, ORIGIN};
use oxhttp::model::{Body, Request};
use serde_json::{Value, json};
use subtle::ConstantTimeEq;

use super::log::Logged;
use super::{Reply, body};
use crate::markdown::link::percent_decoded;

/// A request whose body is read only when a route asks for it.
pub struct Incoming<'a> {
    pub(super) head: &'a Request<Body>,
    pub(super) unread: Option<Body>,
    pub logged: Logged,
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

    fn values(&self, name: HeaderName) -> impl Iterator<Item = &str> {
        let all = self.head.headers().get_all(name).iter();
        all.map(|value| value.to_str().unwrap_or(""))
    }

    pub fn ensure_method(&self, method: &str) -> Result<(), Reply> {
        if self.method() == method {
            return Ok(());
        }
        let refusal = Reply::refusal(
            405,
            "BAD_REQUEST",
            &format!("this route takes only {method}"),
        );
        Err(refusal.with_header("allow", method.to_owned()))
    }

    /// Takes any Host, and the proxy's word for the client's address. No web page is let in.
    pub fn accept_proxy(&mut self) -> Result<(), Reply> {
        // Only the last entry is the proxy's own.
        let forwarded = self
            .values(HeaderName::from_static("x-forwarded-for"))
            .last();
        let client = forwarded.and_then(|it| it.rsplit(',').next()?.trim().parse().ok());
        self.logged.peer = client.unwrap_or(self.logged.peer);
        match self.header("origin") {
            Some(_) => self.ensure_local(),
            None => Ok(()),
        }
    }

    /// Refuses another machine, a page of another site, and a name that was pointed at 127.0.0.1
    /// (DNS rebinding).
    pub fn ensure_local(&self) -> Result<(), Reply> {
        let target = self.head.uri().authority().map_or("", |it| it.as_str());
        let origins = self
            .values(ORIGIN)
            .map(|it| it.strip_prefix("http://").unwrap_or(""));
        let mut names = self.values(HOST).chain(origins).chain([target]);
        if self.logged.peer.is_loopback() && names.all(is_loopback) {
            return Ok(());
        }
        let message =
            "the Host or Origin is not this machine; use the address that `memvet serve` printed";
        Err(Reply::refusal(403, "FORBIDDEN_ORIGIN", message))
    }

    pub fn bearer(&self) -> Option<&str> {
        let (scheme, token) = self.header(AUTHORIZATION.as_str())?.split_once(' ')?;
        scheme.eq_ignore_ascii_case("bearer").then_some(token)
    }

    pub fn ensure_bearer(&self, token: &str) -> Result<(), Reply> {
        if self
            .bearer()
            .is_some_and(|given| is_same_secret(given, token))
        {
            return Ok(());
        }
        let message =
            "the token is missing or wrong; `memvet serve` prints the address that has it";
        Err(Reply::refusal(401, "UNAUTHORIZED", message))
    }

    /// The body, of at most `limit` bytes. An empty one counts as `{}`.
    pub fn json(&mut self, limit: u64) -> Result<Value, Reply> {
        match &self.json_bytes(limit)?[..] {
            [] => Ok(json!({})),
            bytes => serde_json::from_slice(bytes)
                .map_err(|cause| bad(400, &format!("the body is not JSON: {cause}"))),
        }
    }

    /// The same, not yet parsed.
    pub fn json_bytes(&mut self, limit: u64) -> Result<Vec<u8>, Reply> {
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
        let media_type = self
            .header(CONTENT_TYPE.as_str())
            .and_then(|it| it.split(';').next());
        if !bytes.is_empty()
            && !media_type.is_some_and(|it| it.trim().eq_ignore_ascii_case("application/json"))
        {
            return Err(bad(
                415,
                "send the body as `Content-Type: application/json`",
            ));
        }
        Ok(bytes)
    }
}

fn bad(status: u16, message: &str) -> Reply {
    Reply::refusal(status, "BAD_REQUEST", message)
}

/// Takes the same time wherever the two differ.
pub fn is_same_secret(given: &str, secret: &str) -> bool {
    given.as_bytes().ct_eq(secret.as_bytes()).into()
}

fn is_loopback(authority: &str) -> bool {
    let with_port = authority
        .rsplit_once(':')
        .filter(|(_, port)| port.parse::<u16>().is_ok());
    let host = with_port.map_or(authority, |(host, _)| host);
    host.eq_ignore_ascii_case("localhost") || ip_address(host).is_some_and(|it| it.is_loopback())
}

/// As in a URL, an IPv6 address may stand in brackets.
pub fn ip_address(host: &str) -> Option<IpAddr> {
    host.trim_start_matches('[')
        .trim_end_matches(']')
        .parse()
        .ok()
}
