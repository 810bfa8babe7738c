//! The line that a request gets on stderr. It repeats nothing that the client wrote, as a token can
//! end up in any path or header.

use std::io::{self, Write};
use std::net::IpAddr;
use std::time::Duration;

use jiff::Timestamp;

use crate::clock;
use crate::markdown::text::one_line;

pub struct Logged {
    pub peer: IpAddr,
    /// Who the token stands for.
    pub user: Option<String>,
    /// Such as `api:recall`. With none, the request gets no line.
    pub route: String,
}

impl Logged {
    pub fn write(&self, method: &str, status: u16, took: Duration) {
        if self.route.is_empty() {
            return;
        }
        let Logged { peer, route, .. } = self;
        let user = one_line(self.user.as_deref().unwrap_or("-"), 200).replace(' ', "_");
        let method = ["GET", "POST", "DELETE"]
            .into_iter()
            .find(|it| *it == method);
        let (time, method, took) = (
            clock::iso(Timestamp::now()),
            method.unwrap_or("-"),
            took.as_millis(),
        );
        let line = format!("{time} {peer} {user} {method} {route} {status} {took}ms\n");
        let _ = io::stderr().write_all(line.as_bytes());
    }
}
