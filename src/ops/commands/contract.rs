//! `contract`: every operation, with the JSON Schemas of its input and its output.

use clap::Args;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::error::{Code, Result};
use crate::ops::{About, Access, Context, Definition, Group, Operation, REGISTRY};
use crate::output::text::Screen;

/// Print the operations, with JSON Schemas for their input and output
#[derive(Args, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Contract {
    /// Only this operation, such as `check` or 'propose replace'
    name: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Terms {
    operations: Vec<Term>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Term {
    name: &'static str,
    summary: String,
    access: Access,
    /// Of what `call` takes.
    input_schema: Value,
    /// Of the `data` of a reply.
    output_schema: Value,
}

impl From<&Definition> for Term {
    fn from(definition: &Definition) -> Term {
        Term {
            name: definition.about.name,
            summary: definition.summary(),
            access: definition.about.access,
            input_schema: (definition.input_schema)(),
            output_schema: (definition.output_schema)(),
        }
    }
}

impl Operation for Contract {
    const ABOUT: About = About {
        name: "contract",
        group: Group::Connect,
        access: Access::Read,
        example: "remember",
    };
    type Output = Terms;

    fn run(&self, _: &Context) -> Result<Terms> {
        let operations = match &self.name {
            Some(name) => vec![crate::ops::named(name, Code::NotFound)?.into()],
            None => REGISTRY.iter().map(Term::from).collect(),
        };
        Ok(Terms { operations })
    }

    /// Schemas are for programs, so the text is JSON too.
    fn text(&self, output: &Terms, screen: &mut Screen) {
        screen.lines(format!("{:#}", serde_json::json!(output)));
    }
}
