//! Requests to `serve`, each beside the same command, and its memory over many of them.

use std::path::Path;

use serde_json::{Value, json};

use super::{Listed, memory};
use crate::row::{Job, Request, Row};
use crate::server::Server;
use crate::workspace::Workspace;
use crate::{Result, generate};

pub const ROWS: &[Listed] = &[
    ("serve/list", |it| beside_command(it, "list", json!({}))),
    ("serve/status", |it| beside_command(it, "status", json!({}))),
    ("serve/recall", |it| {
        beside_command(it, "recall", json!({"query": "server backup"}))
    }),
    ("serve/append", |it| beside_command(it, "append", append())),
    ("serve/10k-requests", many_requests),
];

fn append() -> Value {
    json!({"path": "Agent/Log.md", "text": "The beds were weeded."})
}

fn request(server: Server, operation: &'static str, input: Value, vault: &Path) -> Job {
    Job {
        request: Some(Request {
            server,
            operation,
            input,
        }),
        ..Job::memvet(&["serve"], vault)
    }
}

fn beside_command(workspace: &Workspace, operation: &'static str, input: Value) -> Result<Row> {
    let vault = memory::with_memories(workspace, "serve")?;
    let command = Job::memvet(&["call", operation, &input.to_string()], &vault);
    Ok(Row {
        subject: request(Server::start(workspace, &vault)?, operation, input, &vault),
        peer: command.labelled(&format!("memvet call {operation}")),
        max_ratio: Some(1.0),
        max_megabytes: None,
    })
}

fn many_requests(workspace: &Workspace) -> Result<Row> {
    let after = |requests: usize| -> Result<(Job, Option<f64>)> {
        let vault = workspace.repository(&format!("serve-{requests}"), |root| {
            generate::vault(root, 100)?;
            generate::memories(root, 100)
        })?;
        workspace.run(&Job::memvet(&["init", "--yes", "--no-hook"], &vault))?;
        let server = Server::start(workspace, &vault)?;
        for number in 0..requests {
            match number % 10 {
                0 => server.run("append", &append()),
                1 => server.run("status", &json!({})),
                2..5 => server.run("recall", &json!({"query": format!("server {number}")})),
                5..8 => server.run("search", &json!({"query": format!("{number}")})),
                _ => server.run("read", &json!({"path": "MEMORY.md"})),
            }?;
        }
        let peak = server.peak_megabytes();
        Ok((
            request(server, "recall", json!({"query": "server"}), &vault),
            peak,
        ))
    };
    let ((subject, _), (peer, early_peak)) = (after(10_000)?, after(1_000)?);
    Ok(Row {
        subject,
        peer: peer.labelled("after 1,000"),
        max_ratio: None,
        max_megabytes: early_peak.map(|it| (it * 1.2).round()),
    })
}
