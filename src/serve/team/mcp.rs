//! MCP's Streamable HTTP transport: one POST for each message, answered with JSON. It has no sessions.

use serde_json::Value;

use super::Admitted;
use crate::caller::{Caller, Right};
use crate::mcp::rpc::{self, Fault, LEGACY, MODERN, fault};
use crate::mcp::server::{Server, session_in};
use crate::serve::http::{Incoming, MOST_BYTES, Reply};

const HEADER_MISMATCH: i32 = -32020;

pub fn is_route(path: &str) -> bool {
    path.trim_end_matches('/') == "/mcp"
}

pub fn answer(admitted: &Admitted, request: &mut Incoming) -> Result<Reply, Reply> {
    request.ensure_method("POST")?;
    let message = serde_json::from_slice(&request.json_bytes(MOST_BYTES)?).map_err(|cause| {
        let problem = format!("the body is not JSON: {cause}");
        Reply::json(400, rpc::refusal(rpc::PARSE_ERROR, problem))
    })?;
    let modern = ensure_headers_match(request, &message)
        .and_then(|()| rpc::is_modern(&message))
        .map_err(|fault| Reply::json(400, rpc::reply(&message["id"], Err(fault))))?;
    let batch = message
        .as_array()
        .map_or(std::slice::from_ref(&message), Vec::as_slice);
    if batch.len() > 1 {
        admitted.charge(batch.len() - 1)?;
    }

    // The person's own token makes an agent here too.
    let caller = match admitted.caller.agent() {
        Some(_) => admitted.caller.clone(),
        None => Caller::with_token("mcp", None, None),
    };
    let mut tools = admitted.server.team.tools.clone();
    let called = batch
        .iter()
        .filter_map(|one| tools.find(one["params"]["name"].as_str()?));
    let called = Vec::from_iter(called);
    if let [tool] = called[..] {
        request.logged.route = format!("mcp:{}", tool.name);
    }
    if !caller.may(Right::Propose) {
        tools = tools.without_writes();
    }
    let context = |params: &Value| {
        let session = caller.session.clone().or_else(|| session_in(params));
        admitted.server.context_of(Caller {
            session,
            ..caller.clone()
        })
    };
    let answer = || {
        Ok(Server::new(tools, &context, false)
            .answer(&message)
            .unwrap_or_default())
    };
    let reply = if called.iter().any(|tool| tool.writes()) {
        admitted.write(None, answer)
    } else {
        answer()
    }?;
    let is = |code: i32| reply["error"]["code"] == code;
    Ok(match reply {
        Value::Null => Reply::empty(202),
        _ if is(rpc::INVALID_REQUEST) => Reply::json(400, reply),
        _ if is(rpc::UNKNOWN_METHOD) && modern => Reply::json(404, reply),
        _ => Reply::json(200, reply),
    })
}

/// A proxy may route or allow by these headers, so they must say what the body does.
fn ensure_headers_match(request: &Incoming, message: &Value) -> Result<(), Fault> {
    let (stated, version) = (
        request.header("mcp-protocol-version"),
        rpc::version(message),
    );
    let is_request = message.get("id").is_some() && message.get("method").is_some();
    match (stated, version) {
        (None, Value::Null) => return Ok(()),
        (Some(stated), Value::Null) if LEGACY.contains(&stated) => return Ok(()),
        (Some(MODERN), Value::Null) if !is_request && !message.is_array() => return Ok(()),
        (Some(MODERN), Value::Null) => {
            let problem = format!("`_meta` lacks `{}protocolVersion`", rpc::META);
            return Err(fault(rpc::INVALID_PARAMS, problem));
        }
        (Some(stated), Value::Null) => return Err(rpc::unknown_version(&stated.into())),
        _ => {}
    }
    let (method, params) = (&message["method"], &message["params"]);
    let name = match method.as_str() {
        Some("tools/call" | "prompts/get") => &params["name"],
        Some("resources/read") => &params["uri"],
        _ => &Value::Null,
    };
    for (header, value) in [
        ("MCP-Protocol-Version", version),
        ("Mcp-Method", method),
        ("Mcp-Name", name),
    ] {
        let Some(value) = value.as_str() else {
            continue;
        };
        let encoded = || format!("=?base64?{}?=", base64(value.as_bytes()));
        if !request
            .header(header)
            .is_some_and(|given| given == value || given == encoded())
        {
            let problem = format!("the header `{header}` is missing, or differs from the body");
            return Err(fault(HEADER_MISMATCH, problem));
        }
    }
    Ok(())
}

fn base64(bytes: &[u8]) -> String {
    const DIGITS: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    let group = |chunk: &[u8]| {
        let bits = (0..3).fold(0, |bits, at| {
            bits << 8 | usize::from(*chunk.get(at).unwrap_or(&0))
        });
        [0, 1, 2, 3].map(|at| {
            if at > chunk.len() {
                '='
            } else {
                DIGITS[bits >> (18 - 6 * at) & 63].into()
            }
        })
    };
    bytes.chunks(3).flat_map(group).collect()
}
