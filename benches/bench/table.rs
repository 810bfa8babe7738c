//! Lays the outcomes out as a markdown table, ready for `docs/benchmarks.md`.

use std::collections::BTreeSet;
use std::time::Duration;

use crate::measure::{DiskUsage, Outcome};

const HEADER: [&str; 8] = [
    "Row",
    "Time",
    "Peer",
    "Peer time",
    "Ratio",
    "Target",
    "Peak memory",
    "Target",
];
const ABSENT: &str = "-";

type Cells = [String; HEADER.len()];

pub fn render(outcomes: &[(String, Outcome)]) -> String {
    let mut lines = vec![HEADER.map(String::from)];
    lines.extend(outcomes.iter().map(|(name, outcome)| cells(name, outcome)));
    let widths: [usize; HEADER.len()] = std::array::from_fn(|column| {
        let lengths = lines.iter().map(|line| line[column].chars().count());
        lengths.max().unwrap_or_default()
    });
    lines.insert(1, widths.map(|width| "-".repeat(width)));

    let mut text = String::new();
    for line in lines {
        for (cell, width) in line.iter().zip(widths) {
            text += &format!("| {cell:width$} ");
        }
        text += "|\n";
    }
    text.extend(notes(outcomes));
    text
}

fn cells(name: &str, outcome: &Outcome) -> Cells {
    let ratio = outcome
        .peer_time
        .map(|peer| outcome.time.div_duration_f64(peer));
    [
        Some(name.to_owned()),
        Some(milliseconds(outcome.time)),
        Some(format!("`{}`", outcome.peer)),
        outcome.peer_time.map(milliseconds),
        ratio.map(|ratio| format!("{ratio:.2}")),
        outcome.max_ratio.map(|max| target(ratio, max, "")),
        outcome.megabytes.map(|peak| format!("{peak:.1} MB")),
        outcome
            .max_megabytes
            .map(|max| target(outcome.megabytes, max, " MB")),
    ]
    .map(|cell| cell.unwrap_or_else(|| ABSENT.into()))
}

fn milliseconds(time: Duration) -> String {
    format!("{:.1} ms", time.as_secs_f64() * 1e3)
}

fn target(measured: Option<f64>, max: f64, unit: &str) -> String {
    let verdict = match measured {
        Some(measured) if measured <= max => "met",
        Some(_) => "MISSED",
        None => "not measured",
    };
    format!("≤ {max}{unit}, {verdict}")
}

fn notes(outcomes: &[(String, Outcome)]) -> BTreeSet<String> {
    let mut notes = BTreeSet::new();
    for (name, outcome) in outcomes {
        if let Some((most, DiskUsage { megabytes, files })) = &outcome.footprint {
            let size = target(Some(*megabytes), most.max_megabytes, " MB");
            let count = target(Some(*files as f64), most.max_files as f64, "");
            notes.insert(format!(
                "\nAfter `{name}` the private folder takes {megabytes:.1} MB ({size}) in {files} files ({count}).\n"
            ));
        }
        if outcome.peer_time.is_none() {
            let peer = &outcome.peer;
            notes.insert(format!("\nSkipped `{peer}`: it is not installed.\n"));
        }
        if outcome.megabytes.is_none() {
            notes.insert("\nPeak memory needs `/usr/bin/time`.\n".into());
        }
    }
    notes
}
