//! A running `memvet serve`, and a client of its JSON API.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Stdio};

use serde_json::Value;

use crate::Result;
use crate::workspace::Workspace;

const TOKEN: &str = "made-up-for-the-benchmark";
const TEAM: &str = r#"
rate_limit: 0
roles: {writer: {read: ["**"], write: ["**"]}}
tokens: [{env: BOT_TOKEN, user: bot, role: writer}]
"#;

pub struct Server {
    child: Child,
    port: u16,
}

impl Server {
    /// Gives the initialised `vault` a role and a token first.
    pub fn start(workspace: &Workspace, vault: &Path) -> Result<Server> {
        fs::write(vault.join(".ledger/memvet.yaml"), TEAM)?;
        let mut command = workspace.command(env!("CARGO_BIN_EXE_memvet"));
        command
            .args(["serve", "--json"])
            .current_dir(vault)
            .env("BOT_TOKEN", TOKEN);
        let child = command
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        let (mut server, mut line) = (Server { child, port: 0 }, String::new());
        BufReader::new(server.child.stdout.take().ok_or("no output")?).read_line(&mut line)?;
        let port = serde_json::from_str::<Value>(&line)?["data"]["port"].as_u64();
        server.port = port.ok_or(line)?.try_into()?;
        Ok(server)
    }

    /// On a connection of its own. Fails unless the reply is 200.
    pub fn run(&self, operation: &str, input: &Value) -> Result<()> {
        let (mut stream, body) = (
            TcpStream::connect(("127.0.0.1", self.port))?,
            input.to_string(),
        );
        let request = format!(
            "POST /api/v1/operations/{operation} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\
             Authorization: Bearer {TOKEN}\r\nContent-Type: application/json\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        );
        stream.write_all(request.as_bytes())?;
        let mut reply = String::new();
        stream.read_to_string(&mut reply)?;
        if reply.starts_with("HTTP/1.1 200") {
            Ok(())
        } else {
            Err(reply.into())
        }
    }

    /// Its largest resident set so far. Only Linux tells.
    pub fn peak_megabytes(&self) -> Option<f64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.child.id())).ok()?;
        let peak = status
            .lines()
            .find_map(|line| line.strip_prefix("VmHWM:"))?;
        Some(peak.split_whitespace().next()?.parse::<f64>().ok()? * 1024.0 / 1e6)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
