//! Times the release binary on generated vaults or a named folder, each command beside a peer in the same run.
//! `docs/benchmarks.md` gives the method; `rows/` says what is timed.

mod generate;
mod measure;
mod row;
mod rows;
mod server;
mod table;
mod workspace;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

use crate::row::Row;
use crate::workspace::Workspace;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

#[derive(Parser)]
#[command(bin_name = "cargo bench --bench bench --")]
struct Options {
    /// Run only the rows whose name contains this text
    filter: Option<String>,
    /// Time `check` on this folder, which is only read. Other rows then run only if FILTER is given
    #[arg(long)]
    folder: Vec<PathBuf>,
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
    let chosen = match &options.filter {
        None if !options.folder.is_empty() => Vec::new(),
        filter => rows::matching(filter.as_deref().unwrap_or_default())?,
    };
    let workspace = Workspace::new(options.keep)?;
    let mut outcomes = Vec::new();
    let mut time = |name: String, build: &dyn Fn(&Workspace) -> Result<Row>| -> Result<()> {
        eprintln!("timing {name}");
        let outcome = build(&workspace)
            .and_then(|row| measure::row(&workspace, &row, options.runs))
            .map_err(|error| format!("{name}: {error}"))?;
        outcomes.push((name, outcome));
        Ok(())
    };
    for (name, build) in chosen {
        time(name.to_owned(), &build)?;
    }
    for folder in &options.folder {
        let name = folder.file_name().unwrap_or(folder.as_os_str()).display();
        time(format!("check/{name}"), &|it| {
            rows::check::folder(it, folder)
        })?;
    }
    let cores = std::thread::available_parallelism()?;
    println!("\nMedians of {} runs on {cores} cores.\n", options.runs);
    print!("{}", table::render(&outcomes));
    Ok(())
}
