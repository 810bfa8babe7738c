//! What `serve` and `mcp` take, and the queries that only `serve` asks.

#[cfg(feature = "serve")]
pub mod bridge;
#[cfg(feature = "serve")]
pub mod export;
#[cfg(feature = "serve")]
pub mod pulse;

use std::path::PathBuf;

use clap::Args;

/// Serve the review page, and MCP and a JSON API for a team; or write a static site
#[derive(Args)]
pub struct ServeOptions {
    /// The address to listen on, with or without a port; by default 127.0.0.1
    #[arg(long, value_name = "ADDR")]
    pub bind: Option<String>,
    /// The tools that /mcp lists: core, standard, full, or their names
    #[arg(long, value_name = "SET|NAME", value_delimiter = ',')]
    pub tools: Vec<String>,
    /// The port; by default any that is free
    #[arg(long, value_name = "N")]
    pub port: Option<u16>,
    /// Open the page in the browser
    #[arg(long)]
    pub open: bool,
    /// Make a new token, even if a server that was killed left one
    #[arg(long)]
    pub rotate_token: bool,
    /// Start no server: write the views, read-only and with search, to this folder
    #[arg(long, value_name = "DIR", conflicts_with_all = ["bind", "tools", "port", "open", "rotate_token"])]
    pub export: Option<PathBuf>,
    /// With --export: only the text and date of canonical memories that are tagged `public`
    #[arg(long, requires = "export")]
    pub public: bool,
}

/// Serve an agent over the Model Context Protocol, on stdin and stdout
#[derive(Args)]
pub struct McpOptions {
    /// The tools to list: core, standard, full, or their names
    #[arg(long, value_name = "SET|NAME", value_delimiter = ',')]
    pub tools: Vec<String>,
    /// Refuse every write
    #[arg(long, conflicts_with = "confirm")]
    pub read_only: bool,
    /// Act in this role of memvet.yaml, which narrows what can be read and written
    #[arg(long, value_name = "NAME")]
    pub role: Option<String>,
    /// Ask the person, in the client's own form, to approve a write that would wait
    #[arg(long)]
    pub confirm: bool,
    /// Also offer vault_propose_edit, which takes a unified diff
    #[arg(long)]
    pub allow_raw_diff: bool,
    /// Serve only a memory that exists, and start none in a project that has none
    #[arg(long)]
    pub existing: bool,
    /// VaultLedger's flag; this server never sweeps
    #[arg(long = "no-sweep", hide = true)]
    _no_sweep: bool,
}
