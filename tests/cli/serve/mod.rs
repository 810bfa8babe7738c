//! `serve` as a client on loopback sees it. The page itself is tested in `tests/browser/`.

mod api;
mod bridge;
mod export;
mod lifecycle;
mod load;
mod mcp;
mod refusals;
mod roles;
mod together;
mod tokens;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

pub struct Served {
    child: Child,
    url: String,
    port: u16,
    pub token: String,
}

#[derive(Debug)]
pub struct Answer {
    status: u16,
    head: String,
    body: String,
}

impl Served {
    #[track_caller]
    pub fn start(vault: &Sandbox, flags: &[&str]) -> Served {
        Served::spawn(vault.command(&["serve"]).args(flags).stderr(Stdio::null()))
    }

    /// With a token for each of these users, and the log in `../serve.log`.
    #[track_caller]
    pub fn for_team(vault: &Sandbox, users: &[&str]) -> Served {
        let log = std::fs::File::create(vault.path("../serve.log")).unwrap();
        let tokens = users.iter().map(|user| (variable_of(user), token_of(user)));
        Served::spawn(vault.command(&["serve"]).envs(tokens).stderr(log))
    }

    #[track_caller]
    fn spawn(command: &mut Command) -> Served {
        command.stdout(Stdio::piped());
        let (mut child, mut url) = (command.spawn().unwrap(), String::new());
        BufReader::new(child.stdout.take().unwrap())
            .read_line(&mut url)
            .unwrap();
        let address = url.trim_end().strip_prefix("http://127.0.0.1:").unwrap();
        let (port, token) = address.split_once("/#").unwrap();
        Served {
            child,
            port: port.parse().unwrap(),
            token: token.to_owned(),
            url,
        }
    }

    /// Sends these bytes, and gives the connection.
    pub fn open(&self, request: &str) -> TcpStream {
        let mut stream = TcpStream::connect(("127.0.0.1", self.port)).unwrap();
        stream.write_all(request.as_bytes()).unwrap();
        stream
    }

    /// The head of a request that is let in, less its blank line.
    pub fn head(&self, line: &str) -> String {
        let (port, token) = (self.port, &self.token);
        format!(
            "{line} HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\nAuthorization: Bearer {token}\r\nContent-Type: application/json\r\n"
        )
    }

    pub fn get(&self, path: &str) -> Answer {
        Answer::of(self.open(&(self.head(&format!("GET {path}")) + "\r\n")))
    }

    pub fn post(&self, path: &str, body: &str) -> Answer {
        self.post_with(path, "", body)
    }

    pub fn post_with(&self, path: &str, headers: &str, body: &str) -> Answer {
        let (head, length) = (self.head(&format!("POST {path}")), body.len());
        Answer::of(self.open(&format!(
            "{head}{headers}Content-Length: {length}\r\n\r\n{body}"
        )))
    }
}

/// A client with a token of the settings.
impl Served {
    pub fn send(&self, token: &str, line: &str, headers: &str, body: &str) -> Answer {
        let (head, length) = (self.head(line).replace(&self.token, token), body.len());
        Answer::of(self.open(&format!(
            "{head}{headers}Content-Length: {length}\r\n\r\n{body}"
        )))
    }

    pub fn run(&self, user: &str, operation: &str, input: Value) -> Answer {
        let line = format!("POST /api/v1/operations/{}", operation.replace(' ', "_"));
        self.send(&token_of(user), &line, "", &input.to_string())
    }

    /// In the protocol of 2025.
    pub fn rpc(&self, user: &str, method: &str, params: Value) -> Value {
        let message = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        self.send(&token_of(user), "POST /mcp", "", &message.to_string())
            .ok()
    }
}

fn variable_of(user: &str) -> String {
    format!("{}_TOKEN", user.to_uppercase())
}

fn token_of(user: &str) -> String {
    format!("{user}-made-up-for-a-test-{user}")
}

/// Adds `settings`, and a token for each user in their role, and commits that.
fn configure(vault: &Sandbox, settings: &str, users: &[(&str, &str)]) {
    let token = |(user, role): &(&str, &str)| {
        format!(
            "  - {{env: {}, user: {user}, role: {role}}}\n",
            variable_of(user)
        )
    };
    let tokens = String::from_iter(users.iter().map(token));
    let file = ".ledger/memvet.yaml";
    let before = std::fs::read_to_string(vault.path(file)).unwrap_or_default();
    vault.write(file, format!("{before}{settings}\ntokens:\n{tokens}"));
    vault.commit("Set up the team");
}

const ROLES: &str = r#"roles:
  writer: {read: ["**"], write: ["**"]}
  corner: {read: ["**"], write: ["Agent/**"]}
  intern: {read: ["**"], write: ["**"], propose_only: true}
  reader: {read: ["**"]}
  reviewer: {read: ["**"], ratify: true}
  lead: {read: ["**"], write: ["**"], ratify: true}
"#;

/// A served vault in which each role has a user of its name. `ghost` has a role that does not exist.
fn team(settings: &str) -> (Sandbox, Served) {
    let vault = Sandbox::initialised(&[
        ("MEMORY.md", "- 2026-03-06: The shed is green.\n"),
        ("Plan.md", "Sow in May.\n"),
    ]);
    let users = [
        "writer", "corner", "intern", "reader", "reviewer", "lead", "ghost",
    ];
    configure(
        &vault,
        &format!("{ROLES}{settings}"),
        &users.map(|it| (it, it)),
    );
    let served = Served::for_team(&vault, &users);
    (vault, served)
}

impl Drop for Served {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Answer {
    pub fn of(stream: TcpStream) -> Answer {
        let (mut reader, mut head, mut body) =
            (BufReader::new(stream), String::new(), String::new());
        while reader.read_line(&mut head).unwrap() > 2 {}
        let length = head
            .lines()
            .find_map(|it| it.strip_prefix("content-length: "));
        reader
            .take(length.unwrap().parse().unwrap())
            .read_to_string(&mut body)
            .unwrap();
        Answer {
            status: head[9..12].parse().unwrap(),
            head,
            body,
        }
    }

    #[track_caller]
    pub fn ok(&self) -> Value {
        assert_eq!(self.status, 200, "{self:?}");
        serde_json::from_str(&self.body).unwrap()
    }

    #[track_caller]
    pub fn data(&self) -> Value {
        self.ok()["data"].take()
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.head
            .lines()
            .find_map(|it| it.strip_prefix(name)?.strip_prefix(": "))
    }

    /// As `404 NOT_FOUND`.
    #[track_caller]
    pub fn refusal(&self) -> String {
        let reply: Value = serde_json::from_str(&self.body).unwrap();
        format!(
            "{} {}",
            self.status,
            reply["error"]["code"].as_str().unwrap_or(&self.body)
        )
    }
}

/// The id of what an agent's command queued.
fn proposed(vault: &Sandbox, arguments: &[&str]) -> String {
    vault.by_agent(arguments).data()["approvalId"]
        .as_str()
        .unwrap()
        .to_owned()
}
