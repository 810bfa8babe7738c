//! `tokens:` in the settings. Each names a variable of the server's environment, which has its value.

use std::env;
use std::sync::Arc;

use crate::error::{Code, Error, Result};
use crate::serve::http::is_same_secret;
use crate::vault::settings::role::Role;
use crate::vault::settings::team::Token;
use crate::vault::settings::{FILE, Settings};

const SHORTEST: usize = 24;

fn value(token: &Token) -> Option<String> {
    let is_name = !token.env.is_empty() && !token.env.contains(['=', '\0']);
    let value = is_name.then(|| env::var(&token.env).ok())??;
    Some(value.trim().to_owned()).filter(|it| !it.is_empty())
}

pub fn any_is_set(settings: &Settings) -> bool {
    settings.tokens.iter().any(|it| value(it).is_some())
}

/// What is wrong with a token, and what to do about it.
fn flaw(settings: &Settings, token: &Token) -> Option<(String, &'static str)> {
    // Anything else may be the value itself, written there by mistake.
    let is_name = |c: char| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_';
    let variable = Some(&*token.env).filter(|it| it.chars().all(is_name));
    let variable = variable.unwrap_or("the variable that `env` names");
    let generate = "set it in the server's environment, to what `openssl rand -hex 24` prints";
    let is_shared = |own: &str| {
        let values = settings.tokens.iter().filter_map(value);
        values.filter(|other| other == own).count() > 1
    };
    Some(match value(token) {
        _ if token.env.is_empty() || token.user.trim().is_empty() => (
            "needs an `env` and a `user`".to_owned(),
            "write it like `{env: BOT_TOKEN, user: bot, role: writer}`",
        ),
        None => (format!("has no value, as {variable} is not set"), generate),
        Some(own) if own.len() < SHORTEST || !own.chars().all(|c| c.is_ascii_graphic()) => (
            format!(
                "needs at least {SHORTEST} characters, in ASCII and with no space, in {variable}"
            ),
            generate,
        ),
        Some(own) if is_shared(&own) => (
            format!("shares the value of {variable} with another"),
            generate,
        ),
        Some(_) => return None,
    })
}

/// The token that has the value `given`. One with a flaw lets nobody in.
pub fn find<'a>(settings: &'a Settings, given: &str) -> Option<&'a Token> {
    let has_it = |token: &&Token| value(token).is_some_and(|own| is_same_secret(given, &own));
    let found = settings.tokens.iter().find(has_it);
    found.filter(|token| flaw(settings, token).is_none())
}

/// Where the vault has roles, a token without one gets nothing.
pub fn role(settings: &Settings, token: &Token) -> Result<Option<Arc<Role>>> {
    match &token.role {
        Some(name) => settings.role(name, &token.user).map(Some),
        None if settings.roles.is_empty() => Ok(None),
        None => {
            let message = format!(
                "the token of `{}` has no role, so it may do nothing",
                token.user
            );
            let hint = format!("a person can give it one in {FILE}");
            Err(Error::new(Code::ForbiddenZone, message, hint))
        }
    }
}

/// Refuses a start with tokens that cannot work, and gives what else is worth a remark.
pub fn ensure_sound(settings: &Settings, is_beyond_loopback: bool) -> Result<Vec<String>> {
    let invalid = |message, hint| Err(Error::new(Code::InvalidSettings, message, hint));
    let lacks = match (settings.tokens.is_empty(), settings.transport_security) {
        (true, None) => Some("`tokens` and `transport_security: external`"),
        (true, _) => Some("`tokens`"),
        (_, None) => Some("`transport_security: external`"),
        _ => None,
    };
    if let Some(lacks) = lacks.filter(|_| is_beyond_loopback) {
        let message = format!("to listen beyond loopback, {FILE} needs {lacks}");
        return invalid(
            message,
            "memvet does no TLS: put a proxy in front of it, then set that; or leave `--bind` out",
        );
    }
    // In a clone of the team's vault, a person wants only the review page.
    if !is_beyond_loopback && !any_is_set(settings) {
        let remark = "no variable of `tokens` is set, so no agent can connect";
        return Ok(Vec::from_iter(
            settings.tokens.first().map(|_| remark.to_owned()),
        ));
    }
    for (number, token) in (1..).zip(&settings.tokens) {
        if let Some((problem, hint)) = flaw(settings, token) {
            return invalid(format!("{FILE}: `tokens.{number}` {problem}"), hint);
        }
    }
    let roleless = settings
        .tokens
        .iter()
        .filter_map(|it| role(settings, it).err());
    Ok(roleless.map(|error| error.to_string()).collect())
}
