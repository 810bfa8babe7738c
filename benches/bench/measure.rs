//! Times a row. Subject and peer take turns, so that a busy moment slows both alike.

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use crate::Result;
use crate::row::{Footprint, Job, Row};
use crate::workspace::Workspace;

/// Asking the kernel for a child's peak memory would take `unsafe`; this program does it for us.
const TIME: &str = "/usr/bin/time";

/// The option that makes [`TIME`] print peak memory, and the bytes in one unit of its figure.
const PEAK: (&str, f64) = if cfg!(target_os = "linux") {
    ("-v", 1024.0)
} else {
    ("-l", 1.0)
};

const BLOCK: u64 = 4096;

pub struct Outcome {
    pub time: Duration,
    pub peer: String,
    /// `None` if the peer is not installed.
    pub peer_time: Option<Duration>,
    pub max_ratio: Option<f64>,
    /// `None` if this system cannot tell.
    pub megabytes: Option<f64>,
    pub max_megabytes: Option<f64>,
    pub footprint: Option<(Footprint, DiskUsage)>,
}

#[derive(Default)]
pub struct DiskUsage {
    pub megabytes: f64,
    pub files: usize,
}

pub fn row(workspace: &Workspace, row: &Row, runs: u16) -> Result<Outcome> {
    let runs = usize::from(runs);
    let has_peer = row.peer.is_installed();
    let (mut times, mut peer_times) = (Vec::new(), Vec::new());
    for run in 0..=runs {
        times.push(time(workspace, &row.subject, run)?);
        if has_peer {
            peer_times.push(time(workspace, &row.peer, run)?);
        }
    }
    let footprint = row.subject.footprint.clone();
    let footprint = footprint.map(|it| disk_usage(&it.folder).map(|usage| (it, usage)));
    Ok(Outcome {
        footprint: footprint.transpose()?,
        time: warm_median(&mut times).ok_or("nothing was timed")?,
        peer: row.peer.label.clone(),
        peer_time: warm_median(&mut peer_times),
        max_ratio: row.max_ratio,
        megabytes: peak_megabytes(workspace, &row.subject, runs + 1)?,
        max_megabytes: row.max_megabytes,
    })
}

/// In whole blocks and with the folders, as `du` counts: a small file takes more than its length.
fn disk_usage(folder: &Path) -> Result<DiskUsage> {
    let mut usage = DiskUsage::default();
    let mut paths = vec![folder.to_owned()];
    while let Some(path) = paths.pop() {
        let metadata = fs::symlink_metadata(&path)?;
        usage.megabytes += metadata.len().next_multiple_of(BLOCK) as f64 / 1e6;
        if metadata.is_dir() {
            for child in fs::read_dir(&path)? {
                paths.push(child?.path());
            }
        } else {
            usage.files += 1;
        }
    }
    Ok(usage)
}

fn prepare(workspace: &Workspace, job: &Job, run: usize) -> Result<()> {
    job.prepare
        .as_ref()
        .map_or(Ok(()), |step| step(workspace, run))
}

fn time(workspace: &Workspace, job: &Job, run: usize) -> Result<Duration> {
    prepare(workspace, job, run)?;
    let start = Instant::now();
    match &job.request {
        Some(it) => it.server.run(it.operation, &it.input)?,
        None => workspace.run(job)?,
    }
    Ok(start.elapsed())
}

/// The median of all runs but the first, which only fills the caches.
fn warm_median(times: &mut [Duration]) -> Option<Duration> {
    let (_, warm) = times.split_first_mut()?;
    warm.sort();
    warm.get(warm.len() / 2).copied()
}

/// Takes a run of its own, to keep the extra process out of the timings.
pub fn peak_megabytes(workspace: &Workspace, job: &Job, run: usize) -> Result<Option<f64>> {
    if let Some(request) = &job.request {
        return Ok(request.server.peak_megabytes());
    }
    if !Path::new(TIME).exists() {
        return Ok(None);
    }
    prepare(workspace, job, run)?;
    let (option, unit) = PEAK;
    let report = workspace.run_under(TIME, &[option], job)?.to_lowercase();
    let peak = report
        .lines()
        .filter(|line| line.contains("maximum resident set size"))
        .flat_map(str::split_whitespace)
        .find_map(|word| word.parse::<f64>().ok());
    Ok(peak.map(|peak| peak * unit / 1e6))
}
