//! A long history of transactions, as input for `git fast-import`: making each with memvet itself
//! would take minutes.

use std::io::{self, Write};

use sha2::{Digest, Sha256};

/// The transactions append to this many notes in turn.
const NOTES: usize = 200;
/// Each is a second later than the last.
const FIRST_TIME: usize = 1_790_000_000;

const START: &str = "reset refs/heads/main\nfrom refs/heads/main^0\n";

/// The id of the transaction with this number, counted from 0.
pub fn transaction_id(number: usize) -> String {
    format!("txn_{number:016x}")
}

/// `count` transactions on top of the branch `main`.
pub fn transactions(count: usize) -> String {
    let mut notes = vec![String::new(); NOTES];
    let mut stream = START.to_owned();
    for number in 0..count {
        let path = format!("Agent/Readings/{}.md", number % NOTES);
        let line = format!("- Reading {number} was taken.\n");
        let note = &mut notes[number % NOTES];
        note.push_str(&line);
        stream += &commit(number, FIRST_TIME + number, "append", (&path, note), &line);
    }
    stream
}

/// One transaction for each of `entries`, which adds it to the main file that holds `memory`.
/// They are an hour apart, since `fix` reads the history by day.
pub fn additions(stream: &mut dyn Write, mut memory: String, entries: &[String]) -> io::Result<()> {
    stream.write_all(START.as_bytes())?;
    for (number, entry) in entries.iter().enumerate() {
        memory.push_str(entry);
        let time = FIRST_TIME - 3600 * (entries.len() - number);
        stream.write_all(commit(number, time, "add", ("MEMORY.md", &memory), entry).as_bytes())?;
    }
    Ok(())
}

/// A transaction that leaves `text` at `path` by adding `line`.
fn commit(number: usize, time: usize, op: &str, (path, text): (&str, &str), line: &str) -> String {
    let digest = Sha256::digest(format!("{path}\0+1 {line}"));
    let digest: String = digest.iter().map(|byte| format!("{byte:02x}")).collect();
    let message = format!(
        "memvet: {op} {path}\n\nLedger-Txn: {}\nLedger-Op: {op}\nLedger-Actor: agent\n\
         Ledger-Session: s{}\nLedger-Patch: sha256:{digest}\n",
        transaction_id(number),
        number / 10
    );
    format!(
        "commit refs/heads/main\ncommitter Benchmark <benchmark@example.com> {time} +0000\n\
         data {}\n{message}M 100644 inline {path}\ndata {}\n{text}\n",
        message.len(),
        text.len()
    )
}
