//! memvet checks an AI agent's markdown memory, guards it against loss, and brokers changes to it.

mod check;
mod cli;
mod error;
mod facts;
mod fix;
#[cfg(test)]
mod fuzz;
mod git;
mod guard;
mod hook;
mod ledger;
mod markdown;
mod mcp;
mod memory;
mod ops;
mod progress;
mod setup;
mod vault;

use std::process::ExitCode;

use cli::Request;

fn main() -> ExitCode {
    error::silence_panics();
    let arguments: Vec<_> = std::env::args_os().collect();
    let exit = match cli::run(&arguments) {
        Request::Done(exit) => exit,
        Request::Hook => hook::run(&arguments),
        Request::Mcp {
            context,
            allow_raw_diff,
        } => mcp::serve(context, allow_raw_diff),
    };
    ExitCode::from(exit as u8)
}
