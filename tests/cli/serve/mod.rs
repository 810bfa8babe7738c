//! `serve` as a client on loopback sees it. The page itself is tested in `tests/browser/`.

mod bridge;
mod export;
mod lifecycle;
mod refusals;
mod together;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use serde_json::Value;

use crate::sandbox::Sandbox;

pub struct Served {
    child: Child,
    url: String,
    port: u16,
    token: String,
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
        let mut command = vault.command(&["serve"]);
        command
            .args(flags)
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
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
