//! `serve`: the review page and VaultLedger's bridge for a person on this machine, MCP and the JSON
//! API for a team, and the page as static files.
//! Each request reads the vault anew, so the server can share it with any other memvet.

mod bridge;
mod discovery;
mod export;
mod http;
mod markup;
mod page;
mod repeats;
mod team;

use std::env;
use std::io::{self, Write};
use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::{Arc, mpsc};
use std::thread;

use serde_json::{Value, json};

use crate::caller::{Caller, Surface};
use crate::error::{Code, Error, Exit, Result};
use crate::ops::serving::ServeOptions;
use crate::ops::{self, Context};
use crate::output::json::{envelope, line};
use crate::output::text::{Screen, Style};
use crate::vault::Vault;
use discovery::{Address, Claim, Discovery};
use http::{Incoming, Reply};
use repeats::Writes;
use team::Team;

struct Server {
    root: PathBuf,
    /// The person who started it. Whoever has the token acts as them.
    caller: Caller,
    token: String,
    writes: Writes,
    team: Team,
    /// Whether the page's and the bridge's requests are logged too. On a person's own terminal they
    /// would be noise.
    logs_all: bool,
}

pub fn run(options: &ServeOptions, mut context: Context) -> Result<Exit> {
    let prints_json = context.prints_json;
    context.caller.surface = Surface::Page;
    if let Some(folder) = &options.export {
        context.prints_json = true;
        let exported = export::write(&context, folder, options.public)?;
        print(prints_json, json!(exported), &exported.to_string());
        return Ok(Exit::Done);
    }
    if context.caller.agent().is_some() {
        return Err(ops::human_required("serve", &context.caller));
    }
    let Vault { root, settings, .. } = context.vault()?;
    let (asked, team) = (socket_address(options)?, Team::new(&options.tools)?);
    let remarks = team::tokens::ensure_sound(&settings, !asked.ip().to_canonical().is_loopback())?;
    let discovery = match Discovery::claim(&root)? {
        Claim::Won(discovery) => discovery,
        Claim::Running(address) => return join(&address, options, prints_json),
    };
    let server = Arc::new(Server {
        root,
        caller: Caller {
            is_present: true,
            ..context.caller
        },
        token: discovery.token(options.rotate_token)?,
        writes: Writes::default(),
        team,
        logs_all: team::tokens::any_is_set(&settings),
    });
    let (stop, stopped) = mpsc::channel();
    ctrlc::set_handler(move || _ = stop.send(())).map_err(Error::bug)?;
    let answering = server.clone();
    let port = http::listen(asked, move |request| answering.answer(request))?;
    let address = discovery.publish(port, &server.token, &context.clock)?;
    announce(&address, options, prints_json);
    remark("anyone who has this address can approve as you; Ctrl-C stops the server");
    if server.logs_all {
        let base = SocketAddr::new(asked.ip(), port);
        remark(&format!(
            "agents connect to http://{base}/mcp or /api/v1, with a token of their own"
        ));
    }
    remarks.iter().for_each(|it| remark(it));
    if discovery.is_shared_id {
        remark("a copy of this vault is served too, and VaultLedger's plugin reaches that one");
    }
    let _ = stopped.recv();
    // A write that has begun is finished, and no other begins.
    server.writes.close();
    discovery.withdraw();
    Ok(Exit::Done)
}

fn socket_address(options: &ServeOptions) -> Result<SocketAddr> {
    let given = options.bind.as_deref().unwrap_or("localhost");
    let numeric = given.replacen("localhost", &Ipv4Addr::LOCALHOST.to_string(), 1);
    let alone = http::ip_address(&numeric).map(|ip| SocketAddr::new(ip, options.port.unwrap_or(0)));
    let agrees = |it: &SocketAddr| options.port.is_none_or(|port| port == it.port());
    alone
        .or(numeric.parse().ok().filter(agrees))
        .ok_or_else(|| {
            let message = format!("`{given}` is no IP address, or has another port than `--port`");
            Error::usage(
                message,
                "write it like `--bind 0.0.0.0:8787` or `--bind ::1`",
            )
        })
}

/// The address of the server that runs already is what the caller needs, so it is printed too.
fn join(address: &Address, options: &ServeOptions, prints_json: bool) -> Result<Exit> {
    let is_as_asked = !options.rotate_token
        && options.bind.is_none()
        && options.tools.is_empty()
        && options
            .port
            .is_none_or(|port| port == 0 || port == address.port);
    if is_as_asked && (options.open || !prints_json) {
        announce(address, options, prints_json);
    }
    if is_as_asked && options.open {
        return Ok(Exit::Done);
    }
    let (pid, port) = (address.pid, address.port);
    let message = format!("this vault is served already, by process {pid} on port {port}");
    let hint = "`memvet serve --open` opens that page; for another port or token, stop it first";
    Err(Error::new(Code::TargetExists, message, hint))
}

fn announce(address: &Address, options: &ServeOptions, prints_json: bool) {
    let url = address.url();
    print(prints_json, json!({"url": url, "port": address.port}), &url);
    if options.open && open_in_browser(&url).is_err() {
        remark("no browser could be started; open the address above yourself");
    }
}

/// `text` is not masked, as it may hold the token. A closed stdout does not stop the server.
fn print(prints_json: bool, data: Value, text: &str) {
    let json = prints_json.then(|| line(&envelope("serve", Ok(data))));
    let _ = writeln!(io::stdout(), "{}", json.as_deref().unwrap_or(text));
}

fn remark(text: &str) {
    let mut screen = Screen::for_stream(&io::stderr());
    screen.put(Style::Note, "note: ").lines(text);
    let _ = io::stderr().write_all(screen.finish().as_bytes());
}

fn open_in_browser(url: &str) -> io::Result<()> {
    let (program, arguments): (_, &[_]) = match env::consts::OS {
        "macos" => ("open", &[]),
        "windows" => ("rundll32", &["url.dll,FileProtocolHandler"]),
        _ => ("xdg-open", &[]),
    };
    let mut opener = Command::new(program);
    opener.args(arguments).arg(url);
    let mut child = opener.stdin(Stdio::null()).stdout(Stdio::null()).spawn()?;
    // It may last as long as the browser does.
    thread::spawn(move || child.wait());
    Ok(())
}

impl Server {
    fn answer(&self, request: &mut Incoming) -> Result<Reply, Reply> {
        if team::has_route(request.path()) {
            return team::answer(self, request);
        }
        if self.logs_all {
            request.logged.route = "page".to_owned();
        }
        request.ensure_local()?;
        if let Some(asset) = page::asset(request) {
            return Ok(asset);
        }
        request.ensure_bearer(&self.token)?;
        if request.path().starts_with(page::PREFIX) {
            page::answer(self, request)
        } else {
            bridge::answer(self, request)
        }
    }

    fn context(&self) -> Result<Context> {
        self.context_of(self.caller.clone())
    }

    fn context_of(&self, caller: Caller) -> Result<Context> {
        let mut context = Context::from_env(caller, Some(self.root.clone()))?;
        context.prints_json = true;
        Ok(context)
    }

    fn call(&self, name: &str, input: Value) -> Result<Value> {
        call(&self.context()?, name, input)
    }
}

fn call(context: &Context, name: &str, input: Value) -> Result<Value> {
    ops::call(name, input, context)?.data()
}
