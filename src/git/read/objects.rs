//! Reads any number of objects through one `git cat-file` process.

use std::fmt;
use std::io::{self, BufRead, BufReader};

use serde::{Deserialize, Serialize};

use crate::digest;
use crate::error::Result;
use crate::git::Repo;
use crate::git::process::failure;
use crate::git::repo::lock;
use crate::git::running::Running;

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
        Oid(digest::in_hex(raw))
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

/// The answers to requests that were all made at once.
pub struct ObjectStream(BufReader<Running>);

impl ObjectStream {
    /// The bytes of the next object.
    pub fn read(&mut self) -> Result<Vec<u8>> {
        let object = next_object(&mut self.0).map_err(|cause| self.0.get_ref().error(cause))?;
        Ok(object
            .ok_or_else(|| failure("cat-file", "an object is missing"))?
            .1)
    }
}

impl Repo {
    /// Has git read `oids` in turn, a little ahead of the caller, and with no round trip for each.
    pub fn stream(&self, oids: &[&Oid]) -> Result<ObjectStream> {
        let mut running = self.git("cat-file --batch --buffer").spawn()?;
        running.feed(
            oids.iter()
                .flat_map(|oid| [oid.as_str(), "\n"])
                .collect::<String>()
                .as_bytes(),
        );
        Ok(ObjectStream(BufReader::new(running)))
    }

    /// The object that `name` stands for, in any of git's notations.
    pub fn object(&self, name: &str) -> Result<Option<(Oid, Vec<u8>)>> {
        if name.contains(char::is_control) {
            return Ok(None);
        }
        let mut slot = lock(&self.reader);
        let mut reader = match slot.take() {
            Some(reader) => reader,
            None => BufReader::new(self.git("cat-file --batch").spawn()?),
        };
        let sent = reader.get_mut().send(format!("{name}\n").as_bytes());
        let answer = sent.and_then(|()| next_object(&mut reader));
        let answer = answer.map_err(|cause| reader.get_ref().error(format!("{name}: {cause}")));
        // One that timed out is kept, so that later reads fail at once and do not each wait again.
        if answer.is_ok() || reader.get_ref().timed_out {
            *slot = Some(reader);
        }
        answer
    }

    /// Reads these objects in one pipelined batch, so that [`Repo::bytes`] needs no round trip.
    pub fn preload(&self, oids: &[Oid]) -> Result<()> {
        /// Fewer are not worth another process.
        const FEWEST: usize = 50;
        let mut cache = lock(&self.preloaded);
        let new: Vec<&Oid> = oids.iter().filter(|oid| !cache.contains_key(oid)).collect();
        if new.len() >= FEWEST {
            let mut objects = self.stream(&new)?;
            cache.extend(
                new.into_iter()
                    .filter_map(|oid| Some((oid.clone(), objects.read().ok()?))),
            );
        }
        Ok(())
    }

    /// The bytes of an object that must exist.
    pub fn bytes(&self, oid: &Oid) -> Result<Vec<u8>> {
        if let Some(bytes) = lock(&self.preloaded).get(oid) {
            return Ok(bytes.clone());
        }
        let missing = || failure("cat-file", &format!("the object {oid} is missing"));
        Ok(self.object(oid.as_str())?.ok_or_else(missing)?.1)
    }
}
