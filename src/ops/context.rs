//! What every operation gets besides its input: the vault, the caller and the time.

use std::cell::{Cell, OnceCell};
use std::env;
use std::path::{Component, Path, PathBuf};

use super::commands::guarding::guard::next_steps::quoted;
use super::commands::reviewing::decide::Reviewed;
use super::input::AsOf;
use super::own_memory;
use crate::caller::{Caller, Right, Surface};
use crate::clock::Clock;
use crate::error::{Code, Error, Result};
use crate::ledger::Writer;
use crate::ledger::history::as_of;
use crate::ledger::snapshots::Snapshots;
use crate::ledger::visibility;
use crate::output::text::Screen;
use crate::project::{Depth, Project};
use crate::vault::locate::host_memory::{self, HostMemory};
use crate::vault::profile::ProfileName;
use crate::vault::{Vault, locate};

pub struct Context {
    pub caller: Caller,
    pub clock: Clock,
    /// The real path of the caller's current folder.
    pub here: PathBuf,
    /// The vault as the caller named it, if they did.
    pub named_vault: Option<PathBuf>,
    /// The real path of the vault that is named or nearest. Not every operation needs one, so the
    /// error waits until it is asked for.
    pub own_root: Result<PathBuf>,
    /// The first memory that a host keeps of the project here.
    host_memory: Option<HostMemory>,
    /// Finding this out can start git, so it waits too.
    has_own_memory: OnceCell<bool>,
    asked_for_root: Cell<bool>,
    /// Git runs a hook at the top of the work tree. This is where its command was typed.
    pub typed_in: PathBuf,
    /// Whether git runs this in a repository that is receiving a push.
    pub receives_push: bool,
    /// Set if the pre-commit framework runs this.
    pub pre_commit: Option<PreCommit>,
    /// Whether the answer is printed as JSON, which takes more tokens than text.
    pub prints_json: bool,
    /// Whether `--yes` was given.
    pub confirmed: bool,
    /// Set by a surface that has somebody to ask.
    pub prompts: Option<&'static dyn Prompts>,
}

pub struct PreCommit {
    /// The commits that it was asked about, by `--from-ref` and `--to-ref` or by a push.
    pub range: Option<String>,
}

impl PreCommit {
    fn from_env() -> PreCommit {
        let end = |name| env::var(name).ok();
        let ends = end("PRE_COMMIT_FROM_REF").zip(end("PRE_COMMIT_TO_REF"));
        // Git names the index to the hooks of a commit, which another hook of that run may make.
        let ends = ends.filter(|_| env::var_os("GIT_INDEX_FILE").is_none());
        let range = ends.map(|(from, to)| format!("{from}...{to}"));
        PreCommit { range }
    }
}

/// The questions that an operation can have a surface ask.
pub trait Prompts {
    /// Shows a plan, and asks whether to go ahead.
    fn confirm(&self, plan: &dyn Fn(&mut Screen)) -> Result<bool>;
    /// Shows each proposal, or each of one session, and carries out the answer.
    fn review(&self, context: &Context, session: Option<&str>) -> Result<Reviewed>;

    /// Shows a question, and gives the line that is typed. `None` is the end of the input.
    fn ask(&self, question: &dyn Fn(&mut Screen)) -> Result<Option<String>>;
}

impl Context {
    /// Reads the environment and resolves the vault. Only a surface calls this, once per request.
    pub fn from_env(caller: Caller, vault: Option<PathBuf>) -> Result<Context> {
        let here = crate::git::real_path(".").unwrap_or_else(|_| ".".into());
        let named_vault = vault.or_else(Context::vault_in_env);
        let named = named_vault
            .as_ref()
            .map(|name| locate::named(name, &here))
            .transpose();
        Ok(Context {
            caller,
            clock: Clock::from_env()?,
            own_root: named.and_then(|named| locate::locate(named.as_deref(), &here)),
            host_memory: host_memory::of(&here).into_iter().next(),
            has_own_memory: OnceCell::new(),
            asked_for_root: Cell::new(false),
            typed_in: here.join(env::var_os("GIT_PREFIX").unwrap_or_default()),
            receives_push: env::var_os("GIT_QUARANTINE_PATH").is_some(),
            pre_commit: env::var_os("PRE_COMMIT").map(|_| PreCommit::from_env()),
            here,
            named_vault,
            prints_json: false,
            confirmed: false,
            prompts: None,
        })
    }

    /// The same request, of another vault. Its project is its own, whatever folder the caller is in.
    pub(super) fn at(&self, root: PathBuf, caller: Caller) -> Context {
        Context {
            caller,
            clock: self.clock.clone(),
            here: root.clone(),
            named_vault: Some(root.clone()),
            own_root: Ok(root),
            host_memory: None,
            has_own_memory: OnceCell::new(),
            asked_for_root: Cell::new(false),
            typed_in: self.typed_in.clone(),
            pre_commit: None,
            ..*self
        }
    }

    pub fn vault_in_env() -> Option<PathBuf> {
        let name = env::var_os("MEMVET_VAULT").filter(|name| !name.is_empty());
        name.map(PathBuf::from)
    }

    /// The vault's real path.
    pub fn root(&self) -> Result<PathBuf> {
        self.asked_for_root.set(true);
        let Some(memory) = self.adopted() else {
            return self.own_root.clone();
        };
        locate::locate(Some(&memory.root), &self.here).map_err(|error| error.with_hint("the host keeps this project's memory there: create the folder, or if it was lost, run `memvet restore`; `-C .` is the project"))
    }

    /// The host's memory that is the vault, because none is named and the project has none.
    pub fn adopted(&self) -> Option<&HostMemory> {
        let has_own = || own_memory::exists(&self.here, &self.clock);
        let memory = self.host_memory.as_ref();
        memory.filter(|_| self.named_vault.is_none() && !self.has_own_memory.get_or_init(has_own))
    }

    /// Refuses a project that has no memory, its own or a host's.
    pub fn require_memory(&self) -> Result<()> {
        if self.adopted().is_some() || own_memory::exists(&self.own_root.clone()?, &self.clock) {
            return Ok(());
        }
        let message = "this project has no memory";
        let hint = "go on without one; the user can start one with `memvet init`";
        Err(Error::new(Code::VaultNotFound, message, hint))
    }

    /// As [`Context::adopted`], if the operation has used the vault. A surface must then say so.
    pub fn adopted_and_used(&self) -> Option<&HostMemory> {
        self.asked_for_root.get().then(|| self.adopted())?
    }

    /// The folder that an operation's `dir` names, else the vault that the caller named. It need
    /// not exist. Only the command line may give a `dir` outside the vault.
    pub fn named(&self, dir: Option<&Path>) -> Result<Option<PathBuf>> {
        let Some(name) = dir.or(self.named_vault.as_deref()) else {
            return Ok(None);
        };
        // A folder that is opened as a vault of its own has none of this one's zones or roles.
        if dir.is_some() && (self.caller.role.is_some() || self.caller.surface == Surface::Token) {
            let message = "`dir` names a vault, and the caller may use only this one";
            let hint = "leave it out; `path` narrows the findings to a folder";
            return Err(Error::new(Code::ForbiddenZone, message, hint));
        }
        let folder = locate::named(name, &self.here)?;
        if dir.is_some() && !self.caller.may(Right::NameAnyPath) {
            let root = self
                .named(None)?
                .map_or_else(|| self.root(), |it| locate::place(&it))?;
            let place = locate::place(&self.here.join(&folder))?;
            // A `..` remains only after a folder that does not exist yet.
            if !place.starts_with(root) || place.components().any(|it| it == Component::ParentDir) {
                let message = format!("`{}` is outside the vault", name.display());
                let hint = "leave `dir` out, or give the path to a folder of the vault from here";
                return Err(Error::new(Code::ForbiddenZone, message, hint));
            }
        }
        Ok(Some(folder))
    }

    /// As [`Context::root`], but an operation's own `dir` comes first.
    pub fn root_at(&self, dir: Option<&Path>) -> Result<PathBuf> {
        match dir {
            Some(_) => locate::locate(self.named(dir)?.as_deref(), &self.here),
            None => self.root(),
        }
    }

    /// As [`Context::root`], for a vault that may have lost its main file or its whole folder.
    pub fn root_or_its_place(&self) -> Result<PathBuf> {
        if let Some(named) = self.named(None)? {
            return locate::place(&named);
        }
        let root = self.root();
        if let Some(memory) = self.adopted() {
            return Ok(memory.root.clone());
        }
        let (root, found) = (root?, locate::enclosing(&self.here).is_some());
        let was_vault = |folder: &&Path| Snapshots::exist_for(folder);
        let nearer = self.here.ancestors().take_while(|it| !found || *it != root);
        let mut nearer = nearer.filter(|folder| Some(*folder) != locate::home().as_deref());
        Ok(nearer.find(was_vault).map_or(root.clone(), Path::to_owned))
    }

    /// `folder` as the caller can type it: empty if memvet finds it by itself.
    pub fn path_to(&self, folder: Option<&Path>) -> String {
        let folder = folder.unwrap_or(&self.here);
        let path = folder.strip_prefix(&self.typed_in).unwrap_or(folder);
        match path.to_string_lossy() {
            here if here.is_empty() && self.adopted().is_some() => ".".to_owned(),
            path => path.into_owned(),
        }
    }

    /// How the caller starts a command on this vault.
    pub fn memvet(&self) -> String {
        let named = self
            .named_vault
            .as_ref()
            .filter(|_| self.caller.surface != Surface::Token)
            .map(|it| quoted(&it.to_string_lossy()));
        named.map_or("memvet".to_owned(), |vault| format!("memvet -C {vault}"))
    }

    /// Waits for the vault's lock.
    pub fn writer(&self) -> Result<Writer<'_>> {
        Writer::open(&self.root()?, &self.caller, &self.clock)
    }

    /// As [`Context::writer`], for a command that needs `init`.
    pub fn ledger_writer(&self) -> Result<Writer<'_>> {
        Writer::open_initialised(&self.root()?, &self.caller, &self.clock)
    }

    pub fn vault(&self) -> Result<Vault> {
        Vault::open(&self.root()?, None).map(|it| self.narrowed(it))
    }

    /// As [`Context::vault`], with none of its memory read.
    pub fn settings(&self) -> Result<Vault> {
        Vault::settings_only(&self.root()?).map(|it| self.narrowed(it))
    }

    /// `vault` as the caller's role has it.
    pub fn narrowed(&self, vault: Vault) -> Vault {
        visibility::for_caller(vault, &self.caller)
    }

    /// Gives the caller the vault's role of this name.
    pub fn take_role(&mut self, name: &str) -> Result<()> {
        let settings = Vault::settings_only(&self.root()?)?.settings;
        self.caller.role = Some(settings.role(name, &self.caller.name(None))?);
        Ok(())
    }

    /// `given` as a point in the history. Git's notation counts and searches all commits, hidden
    /// ones too.
    pub fn revision<'a>(&self, given: &'a str) -> Result<&'a str> {
        if self.caller.may(Right::ReadAll) || !given.contains(['~', '^', '@']) {
            return Ok(given);
        }
        let message = format!("`{given}` takes a role that reads all notes");
        let hint = "give a date, or the id of a commit or a transaction";
        Err(Error::new(Code::ForbiddenZone, message, hint))
    }

    /// The code that `vault` is about.
    pub fn project(&self, vault: &Vault) -> Project {
        Snapshots::project(vault, &self.here, Depth::FULL)
    }

    /// The vault on disk, or as its history had it `when`. Today's zones hold either way.
    pub fn vault_as_of(
        &self,
        dir: Option<&Path>,
        profile: Option<ProfileName>,
        when: &AsOf,
    ) -> Result<Vault> {
        let root = self.root_at(dir)?;
        match &when.as_of {
            None => Vault::open(&root, profile).map(|it| self.narrowed(it)),
            Some(when) => {
                let now = self.narrowed(Vault::settings_only(&root)?);
                Ok(as_of::vault(&now, self.revision(when)?, &self.clock, profile)?.0)
            }
        }
    }

    /// As [`Context::vault_as_of`], with the clock as it stood then.
    pub fn vault_and_clock(&self, when: &AsOf) -> Result<(Vault, Clock)> {
        let Some(when) = &when.as_of else {
            return Ok((self.vault()?, self.clock.clone()));
        };
        let (vault, time) =
            as_of::vault(&self.settings()?, self.revision(when)?, &self.clock, None)?;
        Ok((vault, self.clock.turned_back_to(time)))
    }
}
