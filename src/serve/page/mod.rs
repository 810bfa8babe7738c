//! The review page: its files, and the routes by which it calls the registry.

use serde_json::Value;

use super::http::{self, Content, Incoming, MOST_BYTES, Reply};
use super::{Server, markup};
use crate::error::{Code, Result};
use crate::ops::serving::pulse;
use crate::ops::{self, Access};
use crate::output::json::envelope;

pub const PREFIX: &str = "/page/";

pub const INDEX: &str = include_str!("index.html");
pub const STYLE: &str = concat!(
    include_str!("style/base.css"),
    include_str!("style/views.css")
);
pub const ICON: &str = include_str!("icon.svg");
/// Each runs after those that it needs at its start.
const MODULES: [&str; 17] = [
    include_str!("parts/dom.js"),
    include_str!("parts/words.js"),
    include_str!("parts/route.js"),
    include_str!("exported.js"),
    include_str!("api.js"),
    include_str!("parts/layout.js"),
    include_str!("parts/diff.js"),
    include_str!("parts/actions.js"),
    include_str!("views/edit.js"),
    include_str!("views/review.js"),
    include_str!("views/activity.js"),
    include_str!("views/memory.js"),
    include_str!("views/note.js"),
    include_str!("views/conflicts.js"),
    include_str!("views/health.js"),
    include_str!("keys.js"),
    include_str!("main.js"),
];

/// The modules as one plain script, since a browser loads no module from an export on disk. In a
/// strict block, a name that two of them declare is an error.
pub fn script() -> String {
    let (mut script, mut is_import) = (String::from("\"use strict\";\n{\n"), false);
    for line in MODULES.iter().flat_map(|module| module.lines()) {
        is_import |= line.starts_with("import ");
        if !is_import {
            script.extend([line.strip_prefix("export ").unwrap_or(line), "\n"]);
        }
        is_import &= !line.ends_with(';');
    }
    script + "}\n"
}

/// The page's own files hold nothing of the vault, so they need no token.
pub fn asset(request: &Incoming) -> Option<Reply> {
    let (media_type, body) = match (request.method(), request.path()) {
        ("GET", "/") => ("text/html; charset=utf-8", INDEX.into()),
        ("GET", "/style.css") => ("text/css; charset=utf-8", STYLE.into()),
        ("GET", "/icon.svg") => ("image/svg+xml", ICON.into()),
        ("GET", "/app.js") => ("text/javascript; charset=utf-8", script()),
        _ => return None,
    };
    Some(Reply {
        content: Content::File(media_type, body),
        ..Reply::empty(200)
    })
}

/// `GET /page/pulse`, or `POST /page/OPERATION` with its input. The reply is the usual envelope.
pub fn answer(server: &Server, request: &mut Incoming) -> Result<Reply, Reply> {
    let input = request.json(MOST_BYTES)?;
    let name = &request.path()[PREFIX.len()..];
    let outcome = match (request.method(), name) {
        ("GET", "pulse") => server.context().and_then(|context| pulse::of(&context)),
        ("POST", _) => operate(server, name, input, request.header("idempotency-key")),
        _ => return Err(Reply::no_route()),
    };
    let status = outcome
        .as_ref()
        .map_or_else(|it| http::status_of(it.code), |_| 200);
    Ok(Reply::json(status, envelope(name, outcome)))
}

/// A write that comes again with the same `key` gets its first reply.
fn operate(server: &Server, name: &str, input: Value, key: Option<&str>) -> Result<Value> {
    let is_write = ops::named(name, Code::NotFound)?.access != Access::Read;
    let key = key.filter(|_| is_write).map(|key| format!("{name} {key}"));
    let run = || server.call(name, input);
    // A preview has no key, and need not wait for the writes.
    let data = match key {
        Some(_) => server.writes.run_unless_repeated(key, run),
        None => run(),
    };
    data.map(|data| markup::marked_up(name, data))
}
