//! What `serve` takes, and the queries that only it asks.

#[cfg(feature = "serve")]
pub mod bridge;
#[cfg(feature = "serve")]
pub mod export;
#[cfg(feature = "serve")]
pub mod pulse;

use std::path::PathBuf;

use clap::Args;

/// Review the memory in a browser or in Obsidian, or write it out as a static site
#[derive(Args)]
pub struct ServeOptions {
    /// The port on 127.0.0.1; by default any that is free
    #[arg(long, value_name = "N")]
    pub port: Option<u16>,
    /// Open the page in the browser
    #[arg(long)]
    pub open: bool,
    /// Make a new token, even if a server that was killed left one
    #[arg(long)]
    pub rotate_token: bool,
    /// Start no server: write the views, read-only and with search, to this folder
    #[arg(long, value_name = "DIR", conflicts_with_all = ["port", "open", "rotate_token"])]
    pub export: Option<PathBuf>,
    /// With --export: only the text and date of canonical memories that are tagged `public`
    #[arg(long, requires = "export")]
    pub public: bool,
}
