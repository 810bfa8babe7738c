//! A Model Context Protocol server over stdio: one JSON message a line, one at a time.
//! It keeps no state, so any number of servers and commands can share a vault.

mod protocol;
mod results;
mod tool;
mod tools;

use std::io::{self, BufRead, Read, Write};

use crate::error::Exit;

use crate::output::json;
pub use protocol::Server;

const MOST_BYTES: usize = 16 * 1024 * 1024;

/// Serves until stdin ends.
pub fn serve(server: &Server) -> Exit {
    let mut input = io::stdin().lock();
    loop {
        let mut line = Vec::new();
        let reply = match (&mut input)
            .take(MOST_BYTES as u64 + 1)
            .read_until(b'\n', &mut line)
        {
            Ok(0) => return Exit::Done,
            Ok(length) if length > MOST_BYTES && !line.ends_with(b"\n") => {
                let _ = input.skip_until(b'\n');
                protocol::oversized()
            }
            Ok(_) => server.answer(&line),
            Err(_) => return Exit::Failed,
        };
        // A client that has gone needs no answer.
        if reply.is_some_and(|reply| writeln!(io::stdout(), "{}", json::line(&reply)).is_err()) {
            return Exit::Done;
        }
    }
}
