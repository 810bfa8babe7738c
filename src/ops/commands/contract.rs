//! `contract`: every operation, with the JSON Schemas of its input and its output.

use serde_json::Value;

use crate::ops::prelude::*;
use crate::ops::{Definition, REGISTRY, output_schemas};

/// Print the operations, with JSON Schemas for their input and output
#[derive(Args, Default, Deserialize, JsonSchema)]
#[serde(default)]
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
            name: definition.name,
            summary: definition.summary(),
            access: definition.access,
            input_schema: (definition.input_schema)(),
            output_schema: output_schemas::of(definition.name),
        }
    }
}

impl Operation for Contract {
    const NAME: &str = "contract";
    const ACCESS: Access = Access::Read;
    const EXAMPLE: &str = "remember";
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
