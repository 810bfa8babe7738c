//! `mcp --confirm`: a write that has to wait is put to the person, in their client's own form.
//! The proposal is filed first, and no lock is held while they read.

use std::collections::VecDeque;

use serde_json::{Value, json};

use super::tool::Tool;
use crate::caller::{CallerKind, Surface};
use crate::digest;
use crate::error::Result;
use crate::ledger::history::store::Store;
use crate::ledger::proposals::list::{ProposalState, Waiting};
use crate::ops::commands::reviewing::pending;
use crate::ops::{self, Context};
use crate::output::json::with;
use crate::output::text::{Screen, presentable};

/// A longer change is for `memvet approve` or the page: a form would show only part of it.
const LONGEST_MESSAGE: usize = 8000;
const MOST_OPEN: usize = 256;

/// A form that waits for its answer. The client holds only its `key`, so it cannot alter the rest.
pub struct Question {
    pub key: String,
    pub tool: &'static Tool,
    /// The `tools/call` that filed the proposal, and what it gave.
    pub request: Value,
    pub queued: Value,
    proposal: String,
    view_id: String,
}

#[derive(Default)]
pub struct Questions(VecDeque<Question>);

impl Questions {
    /// The key and the form of a new question, unless the change cannot be shown in one.
    pub fn ask(
        &mut self,
        context: &Context,
        tool: &'static Tool,
        request: &Value,
        queued: &Value,
    ) -> Option<(String, Value)> {
        let (vault, proposal) = (context.vault().ok()?, queued["approvalId"].as_str()?);
        let store = Store::of(&vault).ok()?;
        let waiting = Waiting::named(&vault, &store, &context.clock, proposal).ok()?;
        let mut screen = Screen::new(false);
        screen.line("Apply this change to the memory?").end();
        pending::show(&waiting, &mut screen);
        let message = screen.finish();
        if waiting.state != ProposalState::Pending || message.chars().count() > LONGEST_MESSAGE {
            return None;
        }
        let key = digest::random_id("confirm");
        self.0.truncate(MOST_OPEN - 1);
        self.0.push_front(Question {
            key: key.clone(),
            tool,
            request: request.clone(),
            queued: queued.clone(),
            proposal: proposal.to_owned(),
            view_id: waiting.view_id(),
        });
        let confirm = json!({"type": "boolean", "title": "Apply", "description": "No leaves it waiting for a later review"});
        let schema =
            json!({"type": "object", "properties": {"confirm": confirm}, "required": ["confirm"]});
        Some((
            key,
            json!({"message": message.trim_end(), "requestedSchema": schema}),
        ))
    }

    /// Each is answered once.
    pub fn take(&mut self, is_it: impl Fn(&Question) -> bool) -> Option<Question> {
        let place = self.0.iter().position(is_it)?;
        self.0.remove(place)
    }
}

impl Question {
    /// The tool's result, given the person's `answer`. `context` is the agent's.
    pub fn settle(&self, answer: &Value, mut context: Context) -> Result<Value> {
        if answer["action"] != "accept" || answer["content"]["confirm"] != true {
            return Ok(still_waiting(self.queued.clone(), "declined"));
        }
        let caller = &mut context.caller;
        (caller.kind, caller.surface) = (CallerKind::local_person(), Surface::Form);
        caller.is_present = true;
        let input = json!({"ids": [self.proposal], "shown": [self.view_id]});
        match ops::call("approve", input, &context).and_then(|it| it.data()) {
            Ok(outcome) => {
                let arguments = self.request["params"]["arguments"].clone();
                let applied = self.tool.result_of(Some(outcome), arguments, &context)?;
                Ok(with(applied, json!({"confirmation": "approved"})))
            }
            Err(error) => {
                let why = json!({"confirmationError": presentable(&error)});
                Ok(with(still_waiting(self.queued.clone(), "failed"), why))
            }
        }
    }
}

/// Whether a tool's result says that its write waits for a person.
pub fn is_due(result: &Value) -> bool {
    result["queued"] == true && result["held"] != true
}

pub fn still_waiting(queued: Value, why: &str) -> Value {
    with(queued, json!({"confirmation": why}))
}

/// An `elicitation` that names no mode means forms.
pub fn has_forms(capabilities: &Value) -> bool {
    let modes = capabilities["elicitation"].as_object();
    modes.is_some_and(|modes| modes.is_empty() || modes.contains_key("form"))
}
