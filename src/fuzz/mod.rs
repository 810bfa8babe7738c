//! Seeded mutation fuzzers for the code that reads, compares and merges text, a file for each target.
//! Those for MCP and hook input need the real binary, and are in `tests/cli/fuzz/`.

mod diffs;
mod files;
mod links;
mod merges;
mod notes;
mod runner;
mod text;
