//! A tool is an operation of the registry under another name, with some of its arguments.

use serde_json::{Map, Value, json};

use super::selection::Selection;
use crate::error::{Code, Result};
use crate::ops::{self, Access, Context, Definition, schemas, validate};

pub struct Tool {
    pub name: &'static str,
    pub operation: &'static str,
    pub description: &'static str,
    pub arguments: &'static [Argument],
    /// Whether it can change or remove what is there, and not only add or propose.
    pub destructive: bool,
    /// Runs the operation on input under its own keys, and shapes the result.
    pub run: fn(&ToolCall) -> Result<Value>,
}

#[derive(Clone, Copy)]
pub struct Argument {
    name: &'static str,
    /// The operation's key for it.
    key: &'static str,
    required: bool,
    /// Its schema, where that is not the operation's.
    schema: Option<fn() -> Value>,
}

pub const fn required(name: &'static str) -> Argument {
    Argument {
        name,
        key: name,
        required: true,
        schema: None,
    }
}

pub const fn optional(name: &'static str) -> Argument {
    Argument {
        required: false,
        ..required(name)
    }
}

impl Argument {
    pub const fn to(self, key: &'static str) -> Argument {
        Argument { key, ..self }
    }

    pub const fn shaped(self, schema: fn() -> Value) -> Argument {
        Argument {
            schema: Some(schema),
            ..self
        }
    }
}

/// One call of a tool.
pub struct ToolCall<'a> {
    definition: &'static Definition,
    pub input: Value,
    pub context: &'a Context,
    /// Stands for the operation's `data`, once its write has been approved.
    approved: Option<Value>,
}

impl ToolCall<'_> {
    /// The operation's `data` for the input as it came.
    pub fn data(&self) -> Result<Value> {
        self.data_for(self.input.clone())
    }

    pub fn data_for(&self, input: Value) -> Result<Value> {
        match &self.approved {
            Some(outcome) => Ok(outcome.clone()),
            None => self.definition.call_with_json(input, self.context)?.data(),
        }
    }
}

impl Tool {
    fn definition(&self) -> Result<&'static Definition> {
        ops::named(self.operation, Code::InternalError)
    }

    pub fn writes(&self) -> bool {
        !self.definition().is_ok_and(|it| it.access == Access::Read)
    }

    pub fn listing(&self, among: &Selection) -> Value {
        let annotations = if self.writes() {
            json!({"readOnlyHint": false, "destructiveHint": self.destructive, "openWorldHint": false})
        } else {
            json!({"readOnlyHint": true, "openWorldHint": false})
        };
        json!({"name": self.name, "description": among.fitted(self.description), "inputSchema": self.schema(), "annotations": annotations})
    }

    fn schema(&self) -> Value {
        let own = schemas::input(self.operation);
        let property = |argument: &Argument| match argument.schema {
            Some(schema) => (argument.name.into(), schema()),
            None => (
                argument.name.into(),
                plain(&own["properties"][argument.key]),
            ),
        };
        let required = self.arguments.iter().filter(|one| one.required);
        let required: Vec<&str> = required.map(|one| one.name).collect();
        let properties: Map<String, Value> = self.arguments.iter().map(property).collect();
        json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
    }

    pub fn call(&self, arguments: Value, context: &Context) -> Result<Value> {
        self.result_of(None, arguments, context)
    }

    /// With the outcome of an approval, the result is shaped from that, and nothing is run again.
    pub fn result_of(
        &self,
        approved: Option<Value>,
        mut arguments: Value,
        context: &Context,
    ) -> Result<Value> {
        // Models fill in what they do not mean with an empty string.
        let given = arguments.as_object_mut().into_iter().flatten();
        given
            .filter(|(_, value)| *value == "")
            .for_each(|(_, value)| *value = Value::Null);
        validate::conform(&self.schema(), &mut arguments)?;
        let renamed =
            |one: &Argument| Some((one.key.to_owned(), arguments.get_mut(one.name)?.take()));
        let input: Map<String, Value> = self.arguments.iter().filter_map(renamed).collect();
        (self.run)(&ToolCall {
            definition: self.definition()?,
            input: input.into(),
            context,
            approved,
        })
    }
}

/// A property's schema in the few words that every client takes: one type, and no null.
fn plain(schema: &Value) -> Value {
    let mut plain = Map::new();
    for key in ["type", "enum", "items", "minimum", "maxLength", "maxItems"] {
        let mut value = schema[key].clone();
        if let Value::Array(choices) = &mut value {
            choices.retain(|choice| !choice.is_null() && choice != "null");
        }
        if key == "type" && value.is_array() {
            value = value[0].take();
        }
        if !value.is_null() {
            plain.insert(key.into(), value);
        }
    }
    if let Some(text) = schema["description"].as_str() {
        // What follows a semicolon is about the command line.
        let text = text.split("; `-`").next().unwrap_or(text);
        let text = text.replace("; may be repeated", "");
        plain.insert("description".into(), text.into());
    }
    plain.into()
}
