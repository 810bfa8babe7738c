//! Times the release binary on generated vaults, each command beside a peer in the same run.
//! `docs/benchmarks.md` gives the method; `rows/` says what is timed.

mod generate;
mod measure;
mod row;
mod rows;
mod table;
mod workspace;

use std::process::ExitCode;

use clap::Parser;

use crate::workspace::Workspace;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

#[derive(Parser)]
#[command(bin_name = "cargo bench --bench bench --")]
struct Options {
    /// Run only the rows whose name contains this text
    filter: Option<String>,
    /// Timed runs of each command
    #[arg(long, default_value_t = 11, value_parser = clap::value_parser!(u16).range(1..))]
    runs: u16,
    /// Keep the generated vaults, for profiling
    #[arg(long)]
    keep: bool,
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> ExitCode {
    // `cargo test --all-targets` starts this program too, without `--bench` and on a debug build.
    if !std::env::args_os().any(|argument| argument == "--bench") {
        return ExitCode::SUCCESS;
    }
    match run(&Options::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(options: &Options) -> Result<()> {
    let chosen = rows::matching(options.filter.as_deref().unwrap_or_default())?;
    let workspace = Workspace::new(options.keep)?;
    let mut outcomes = Vec::new();
    for (name, build) in chosen {
        eprintln!("timing {name}");
        let outcome = build(&workspace)
            .and_then(|row| measure::row(&workspace, &row, options.runs))
            .map_err(|error| format!("{name}: {error}"))?;
        outcomes.push((name, outcome));
    }
    let cores = std::thread::available_parallelism()?;
    println!("\nMedians of {} runs on {cores} cores.\n", options.runs);
    print!("{}", table::render(&outcomes));
    Ok(())
}
