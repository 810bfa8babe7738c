//! memvet checks an AI agent's markdown memory, guards it against loss, and brokers changes to it.

mod caller;
mod check;
mod cli;
mod clock;
mod digest;
mod error;
mod facts;
mod fix;
#[cfg(test)]
mod fuzz;
mod git;
mod guard;
mod hook;
mod hosts;
mod ledger;
mod markdown;
mod mcp;
mod memory;
mod ops;
mod output;
mod parallel;
mod progress;
mod project;
#[cfg(feature = "serve")]
mod serve;
mod setup;
mod sort;
mod suggest;
mod vault;

use std::process::ExitCode;

use cli::Dispatch;

fn main() -> ExitCode {
    error::log_panics();
    let arguments: Vec<_> = std::env::args_os().collect();
    let exit = match cli::run(&arguments) {
        Dispatch::Done(exit) => exit,
        Dispatch::Hook => hook::run(&arguments),
        #[cfg(feature = "serve")]
        Dispatch::Serve(options, context) => {
            let prints_json = context.prints_json;
            error::without_panic(|| serve::run(&options, *context))
                .unwrap_or_else(|error| cli::report("serve", prints_json, error))
        }
        Dispatch::Mcp(options, vault, session) => {
            let served = mcp::Launch {
                options,
                vault,
                session,
            }
            .serve();
            served.unwrap_or_else(|error| cli::report("mcp", false, error))
        }
    };
    ExitCode::from(exit as u8)
}
