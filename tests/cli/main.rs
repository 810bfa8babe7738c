//! Tests that drive the real binary, one module for each behaviour.

mod check;
mod contract;
mod docs;
mod drift;
mod fix;
mod fuzz;
mod guard;
mod hook;
#[cfg(unix)]
mod hostile_text;
mod ledger;
mod limits;
mod loss;
mod mcp;
mod memory;
mod one_answer;
mod platforms;
mod releases;
mod sandbox;
mod schema;
#[cfg(feature = "serve")]
mod serve;
mod setup;
mod tending;
