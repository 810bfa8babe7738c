//! `bridge.json`, by which a plugin finds the server and its token. A lock beside it, which dies with
//! its process, says whether the server runs: a pid could be another program's by now.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::clock::Clock;
use crate::digest;
use crate::error::{Code, Error, Result};
use crate::ledger::write::atomic_file::{self, TempFile};
use crate::vault::Disk;
use crate::vault::locate::data_dir;
use crate::vault::settings::config_json::Config;

const FILE: &str = "bridge.json";
/// Holds the [`data_dir::key`] of the vault that is served.
const OWNER: &str = "memvet-vault";
const TOKEN_BYTES: usize = 24;
/// Long enough for a server that is starting to publish its address, or one that is ending to end.
const PATIENCE: Duration = Duration::from_millis(300);

/// The format is VaultLedger's.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Address {
    pub port: u16,
    token: String,
    pub pid: u32,
    started_at: String,
}

impl Address {
    fn read(folder: &Path) -> Option<Address> {
        let address: Address = serde_json::from_slice(&fs::read(folder.join(FILE)).ok()?).ok()?;
        let is_hex = address.token.bytes().all(|it| it.is_ascii_hexdigit());
        (is_hex && address.token.len() == 2 * TOKEN_BYTES).then_some(address)
    }

    /// A browser sends what follows `#` to no server.
    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}/#{}", self.port, self.token)
    }
}

pub enum Claim {
    Won(Discovery),
    Running(Address),
}

/// The right to serve one vault.
pub struct Discovery {
    folder: PathBuf,
    /// Whether a copy of the vault has the place that its id names.
    pub is_shared_id: bool,
    _lock: File,
}

impl Discovery {
    /// The place is named by the vault's id, or by its path if it has none or a copy came first.
    pub fn claim(root: &Path) -> Result<Claim> {
        let (bridges, key) = (data_dir::bridges()?, data_dir::key(root));
        let id = Config::read(&Disk::new(root))?.vault_id;
        let places = id.into_iter().chain([format!("at-{key}")]);
        let places = Vec::from_iter(places.map(|name| bridges.join(name)));
        let is_own =
            |folder: &Path| fs::read_to_string(folder.join(OWNER)).is_ok_and(|it| it == key);
        let mut free = None;
        for (index, folder) in places.into_iter().enumerate() {
            if free.is_some() && !folder.is_dir() {
                break;
            }
            match data_dir::lock_within(&folder, PATIENCE) {
                Ok(_lock) => {
                    let is_shared_id = index > 0;
                    free.get_or_insert(Discovery {
                        folder,
                        is_shared_id,
                        _lock,
                    });
                }
                Err(error) if error.code != Code::ConcurrentWrite => return Err(error),
                Err(error) if is_own(&folder) => {
                    return Address::read(&folder).map(Claim::Running).ok_or(error);
                }
                Err(_) => {}
            }
        }
        let won = free.ok_or_else(|| {
            let message = "another server of this vault is starting";
            Error::new(Code::ConcurrentWrite, message, "try again")
        })?;
        // The token of a copy must not open this vault.
        if !is_own(&won.folder) && won.folder.join(OWNER).exists() {
            won.withdraw();
        }
        won.write(OWNER, key.as_bytes()).map(|()| Claim::Won(won))
    }

    /// That of a server that was killed, so that its open pages go on working; or a new one.
    pub fn token(&self, rotate: bool) -> Result<String> {
        if let Some(left) = Address::read(&self.folder).filter(|_| !rotate) {
            return Ok(left.token);
        }
        let mut bytes = [0; TOKEN_BYTES];
        getrandom::fill(&mut bytes).map_err(|cause| Error::io("make a token", cause))?;
        Ok(digest::in_hex(&bytes))
    }

    pub fn publish(&self, port: u16, token: &str, clock: &Clock) -> Result<Address> {
        let address = Address {
            port,
            token: token.to_owned(),
            pid: std::process::id(),
            started_at: clock.iso(),
        };
        self.write(FILE, &serde_json::to_vec(&address).map_err(Error::bug)?)?;
        Ok(address)
    }

    pub fn withdraw(&self) {
        // A file that stays is like that of a server that was killed.
        let _ = fs::remove_file(self.folder.join(FILE));
    }

    /// Whole, and for this user only.
    fn write(&self, name: &str, bytes: &[u8]) -> Result<()> {
        let (file, model) = (self.folder.join(name), self.folder.join("lock"));
        atomic_file::set_permissions(&self.folder, Some(0o700))
            .and_then(|()| atomic_file::set_permissions(&model, Some(0o600)))
            .and_then(|()| TempFile::beside(&file, bytes, &model)?.publish())
            .map_err(|cause| Error::io(format!("write {}", file.display()), cause))
    }
}
