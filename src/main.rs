//! memvet checks an AI agent's markdown memory, guards it against loss, and brokers changes to it.

mod check;
mod cli;
mod error;
mod facts;
mod fix;
mod git;
mod guard;
mod ledger;
mod markdown;
mod memory;
mod ops;
mod setup;
mod vault;

use std::process::ExitCode;

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().collect();
    ExitCode::from(cli::run(&arguments) as u8)
}
