//! A long history of transactions, as input for `git fast-import`: making each with memvet itself
//! would take minutes.

use std::fmt::Write;

use sha2::{Digest, Sha256};

/// The transactions append to this many notes in turn.
const NOTES: usize = 200;
/// Each is a second later than the last.
const FIRST_TIME: usize = 1_790_000_000;

/// The id of the transaction with this number, counted from 0.
pub fn transaction_id(number: usize) -> String {
    format!("txn_{number:016x}")
}

/// `count` transactions on top of the branch `main`.
pub fn transactions(count: usize) -> String {
    let mut notes = vec![String::new(); NOTES];
    let mut stream = "reset refs/heads/main\nfrom refs/heads/main^0\n".to_owned();
    for number in 0..count {
        let path = format!("Agent/Readings/{}.md", number % NOTES);
        let line = format!("- Reading {number} was taken.\n");
        let note = &mut notes[number % NOTES];
        note.push_str(&line);
        let digest = Sha256::digest(format!("{path}\0+1 {line}"));
        let digest: String = digest.iter().map(|byte| format!("{byte:02x}")).collect();
        let message = format!(
            "memvet: append {path}\n\nLedger-Txn: {}\nLedger-Op: append\nLedger-Actor: agent\n\
             Ledger-Session: s{}\nLedger-Patch: sha256:{digest}\n",
            transaction_id(number),
            number / 10
        );
        let _ = write!(
            stream,
            "commit refs/heads/main\ncommitter Benchmark <benchmark@example.com> {} +0000\n\
             data {}\n{message}M 100644 inline {path}\ndata {}\n{note}\n",
            FIRST_TIME + number,
            message.len(),
            note.len()
        );
    }
    stream
}
