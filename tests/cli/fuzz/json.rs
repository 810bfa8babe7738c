//! Damages a well-formed JSON message, in its values or in its text.

use fastrand::Rng;
use serde_json::{Value, json};

use super::text;

/// `message` on one line: as it is, with a value replaced or removed, or with its text damaged.
pub fn damaged(rng: &mut Rng, mut message: Value) -> String {
    match rng.u8(..8) {
        0 => return text::damaged(rng, &message.to_string()).replace('\n', " "),
        1..=3 => damage(rng, &mut message),
        _ => {}
    }
    message.to_string()
}

fn damage(rng: &mut Rng, value: &mut Value) {
    match value {
        Value::Object(fields) if !fields.is_empty() && rng.u8(..12) > 0 => {
            let key = rng
                .choice(fields.keys().cloned().collect::<Vec<_>>())
                .unwrap();
            match rng.u8(..6) {
                0 => drop(fields.remove(&key)),
                _ => damage(rng, &mut fields[&key]),
            }
        }
        Value::String(text) if rng.bool() => *text = text::damaged(rng, text),
        _ => *value = anything(rng),
    }
}

pub fn anything(rng: &mut Rng) -> Value {
    let odd = [
        json!(null),
        json!(true),
        json!(-1),
        json!(0),
        json!(1.5),
        json!(u64::MAX),
        json!(1e300),
        json!(""),
        json!("\0"),
        json!("--help"),
        json!([]),
        json!([[null], "a"]),
        json!({}),
        json!(text::sentence(rng)),
    ];
    rng.choice(odd).unwrap()
}
