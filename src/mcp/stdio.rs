//! `memvet mcp`: one JSON message a line, one at a time.

use std::env;
use std::io::{self, BufRead, Read, Write};
use std::path::PathBuf;

use serde_json::Value;

use super::rpc::{INVALID_REQUEST, PARSE_ERROR, refusal};
use super::selection::Selection;
use super::server::{Server, session_in};
use crate::caller::{Caller, Right};
use crate::error::{Exit, Result};
use crate::ops::serving::McpOptions;
use crate::ops::{Context, announced};
use crate::output::json;
use crate::output::text::presentable;
use crate::vault::locate;

const MOST_BYTES: usize = 16 * 1024 * 1024;

/// How the server was started.
pub struct Launch {
    pub options: McpOptions,
    /// As named at the start. It is resolved anew for each call.
    pub vault: Option<PathBuf>,
    pub session: Option<String>,
}

impl Launch {
    /// Serves until stdin ends.
    pub fn serve(&self) -> Result<Exit> {
        let options = &self.options;
        let mut tools = Selection::of(&options.tools, options.allow_raw_diff)?;
        let context = |params: &Value| self.context(params);
        let first = options.role.as_ref().map(|_| context(&Value::Null));
        if let Some(Err(error)) = &first {
            // The settings may yet be mended while it runs, so it starts all the same.
            let _ = writeln!(io::stderr(), "memvet: {}", presentable(error).message);
        }
        let role_only_reads =
            first.is_some_and(|it| it.is_ok_and(|it| !it.caller.may(Right::Propose)));
        if options.read_only || role_only_reads {
            tools = tools.without_writes();
        }
        let mut server = Server::new(tools, &context, options.confirm);
        let mut input = io::stdin().lock();
        loop {
            let mut line = Vec::new();
            let reply = match (&mut input)
                .take(MOST_BYTES as u64 + 1)
                .read_until(b'\n', &mut line)
            {
                Ok(0) => return Ok(Exit::Done),
                Ok(length) if length > MOST_BYTES && !line.ends_with(b"\n") => {
                    let _ = input.skip_until(b'\n');
                    Some(refusal(
                        INVALID_REQUEST,
                        "the message is over 16 MiB; send less at a time",
                    ))
                }
                Ok(_) if line.trim_ascii().is_empty() => None,
                Ok(_) => match serde_json::from_slice(&line) {
                    Ok(message) => server.answer(&message),
                    Err(cause) => Some(refusal(
                        PARSE_ERROR,
                        format!("the line is not JSON: {cause}"),
                    )),
                },
                Err(_) => return Ok(Exit::Failed),
            };
            // A client that has gone needs no answer.
            if reply.is_some_and(|reply| writeln!(io::stdout(), "{}", json::line(&reply)).is_err())
            {
                return Ok(Exit::Done);
            }
        }
    }

    /// The caller is an agent, whatever the server was started with.
    fn context(&self, params: &Value) -> Result<Context> {
        let here = env::current_dir().unwrap_or_default();
        let vault = (self.vault.clone()).map(|it| locate::from_project(&here, &it).unwrap_or(it));
        let mut context = Context::from_env(Caller::behind_host("mcp", None), vault)?;
        let caller = &mut context.caller;
        // A server outlives a session, so the variable that it started with comes late.
        caller.session = Caller::chosen_session(self.session.clone())
            .or_else(|| session_in(params))
            .or_else(|| announced::session_of_call(&params["arguments"], caller))
            .or(caller.session.clone())
            .or_else(|| announced::latest_session(&context.here, caller));
        caller.read_only = self.options.read_only;
        context.prints_json = true;
        if self.options.existing {
            context.require_memory()?;
        }
        if let Some(role) = &self.options.role {
            context.take_role(role)?;
        }
        Ok(context)
    }
}
