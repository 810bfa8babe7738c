//! Reads any number of objects through one `git cat-file` process.

use std::fmt;
use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, ChildStdout};
use std::sync::PoisonError;

use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::git::Repo;
use crate::git::process::failure;

/// An object's name, in hex.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Oid(String);

impl Oid {
    /// `None` for anything but a full name, and for the all-zero one that stands for "nothing".
    pub fn parse(hex: &str) -> Option<Oid> {
        let hex = hex.trim();
        let full = matches!(hex.len(), 40 | 64) && hex.bytes().all(|b| b.is_ascii_hexdigit());
        (full && hex.bytes().any(|b| b != b'0')).then(|| Oid(hex.to_owned()))
    }

    pub fn from_raw(raw: &[u8]) -> Oid {
        let nibbles = raw.iter().flat_map(|byte| [byte >> 4, byte & 15]);
        Oid(nibbles
            .filter_map(|nibble| char::from_digit(nibble.into(), 16))
            .collect())
    }

    pub fn raw(&self) -> impl Iterator<Item = u8> {
        let nibble = |digit: u8| char::from(digit).to_digit(16).unwrap_or(0) as u8;
        let pairs = self.0.as_bytes().as_chunks().0.iter();
        pairs.map(move |[high, low]| nibble(*high) << 4 | nibble(*low))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn short(&self) -> &str {
        self.0.get(..10).unwrap_or(&self.0)
    }
}

impl fmt::Display for Oid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

pub struct ObjectReader {
    child: Child,
    answers: BufReader<ChildStdout>,
}

impl ObjectReader {
    fn start(repo: &Repo) -> Result<ObjectReader> {
        let mut child = repo.git("cat-file").args(["--batch"]).spawn()?;
        let answers = child
            .stdout
            .take()
            .ok_or_else(|| failure("cat-file", "it has no output"))?;
        // Warnings that nobody reads would fill the pipe and stall it.
        if let Some(mut warnings) = child.stderr.take() {
            std::thread::spawn(move || io::copy(&mut warnings, &mut io::sink()));
        }
        let answers = BufReader::new(answers);
        Ok(ObjectReader { child, answers })
    }

    fn ask(&mut self, name: &str) -> io::Result<Option<(Oid, Vec<u8>)>> {
        let requests = self.child.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?;
        requests.write_all(format!("{name}\n").as_bytes())?;
        next_object(&mut self.answers)
    }
}

/// `None` if git has no such object.
fn next_object(answers: &mut impl BufRead) -> io::Result<Option<(Oid, Vec<u8>)>> {
    let mut header = String::new();
    if answers.read_line(&mut header)? == 0 {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    let words: Vec<&str> = header.split_whitespace().collect();
    let [oid, _, size] = words[..] else {
        return Ok(None);
    };
    let (Some(oid), Ok(size)) = (Oid::parse(oid), size.parse::<usize>()) else {
        return Ok(None);
    };
    let mut bytes = vec![0; size + 1];
    answers.read_exact(&mut bytes)?;
    bytes.pop();
    Ok(Some((oid, bytes)))
}

impl Drop for ObjectReader {
    fn drop(&mut self) {
        // `wait` closes its input first, on which it ends.
        let _ = self.child.wait();
    }
}

impl Repo {
    /// The object that `name` stands for, in any of git's notations.
    pub fn object(&self, name: &str) -> Result<Option<(Oid, Vec<u8>)>> {
        if name.contains(char::is_control) {
            return Ok(None);
        }
        let mut reader = self.reader.lock().unwrap_or_else(PoisonError::into_inner);
        let mut running = match reader.take() {
            Some(running) => running,
            None => ObjectReader::start(self)?,
        };
        let answer = running
            .ask(name)
            .map_err(|cause| failure("cat-file", &format!("{name}: {cause}")))?;
        *reader = Some(running);
        Ok(answer)
    }

    /// Reads these objects ahead in one go, which spares a wait for git's answer to each.
    pub fn preload(&self, oids: &[Oid]) -> Result<()> {
        /// Fewer do not repay another process.
        const FEWEST: usize = 50;
        let mut kept = self
            .preloaded
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        let new: Vec<&Oid> = oids.iter().filter(|oid| !kept.contains_key(oid)).collect();
        if new.len() >= FEWEST {
            let names: String = new.iter().flat_map(|oid| [oid.as_str(), "\n"]).collect();
            let git = self.git("cat-file").args(["--batch", "--buffer"]);
            let output = git.run_with(names.as_bytes())?;
            let mut answers = output.as_slice();
            kept.extend(new.iter().filter_map(|_| next_object(&mut answers).ok()?));
        }
        Ok(())
    }

    /// The bytes of an object that must exist.
    pub fn bytes(&self, oid: &Oid) -> Result<Vec<u8>> {
        let kept = self
            .preloaded
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .get(oid)
            .cloned();
        if let Some(bytes) = kept {
            return Ok(bytes);
        }
        let missing = || failure("cat-file", &format!("the object {oid} is missing"));
        Ok(self.object(oid.as_str())?.ok_or_else(missing)?.1)
    }
}
