//! `contract`: every operation, with the JSON Schemas of its input and its output.

use serde_json::Value;

use crate::ops::prelude::*;
use crate::ops::{Definition, REGISTRY, schemas};
use crate::output::typescript;

/// Print the operations, with JSON Schemas for their input and output
#[derive(Args, Default, JsonSchema)]
#[serde(default)]
pub struct Contract {
    /// Only this operation, such as `check` or 'propose replace'
    name: Option<String>,
    /// Print a typed TypeScript client for the JSON API of `serve`
    #[arg(long)]
    typescript: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Terms {
    operations: Vec<Term>,
    /// With `typescript`: the client's source.
    #[serde(skip_serializing_if = "Option::is_none")]
    typescript: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Term {
    name: &'static str,
    summary: String,
    access: Access,
    /// Whether `serve` leaves it out.
    local_only: bool,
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
            local_only: definition.is_local_only,
            input_schema: schemas::input(definition.name),
            output_schema: schemas::output(definition.name),
        }
    }
}

impl Operation for Contract {
    const NAME: &str = "contract";
    const ACCESS: Access = Access::Read;
    const EXAMPLE: &str = "remember";
    type Output = Terms;

    fn run(&self, _: &Context) -> Result<Terms> {
        let operations: Vec<Term> = match &self.name {
            Some(name) => vec![crate::ops::named(name, Code::NotFound)?.into()],
            None => REGISTRY.iter().map(Term::from).collect(),
        };
        let served = operations.iter().filter(|it| !it.local_only);
        let served = served.map(|it| (it.name, &*it.summary, &it.input_schema, &it.output_schema));
        let typescript = self
            .typescript
            .then(|| typescript::client(&Vec::from_iter(served)));
        Ok(Terms {
            operations,
            typescript,
        })
    }

    /// Schemas are for programs, so the text is JSON too.
    fn text(&self, output: &Terms, screen: &mut Screen) {
        match &output.typescript {
            Some(client) => screen.lines(client),
            None => screen.lines(format!("{:#}", serde_json::json!(output))),
        };
    }
}
