//! An answer as compact JSON.

use structout_core::json::{Document, Value};

use super::answer::{Answer, Container, Fault};
use super::data::Data;

pub(super) fn write(answer: &Answer) -> String {
    let mut out = Document::default();
    push(answer, &mut out);
    out.root().to_string()
}

fn push(answer: &Answer, out: &mut Document) {
    let marker_json;
    let start = out.push(match answer {
        Answer::Null { .. } => Value::Null,
        Answer::Marker { marker, .. } => {
            marker_json = marker.json();
            Value::Word(&marker_json)
        }
        // `Value::Word` is written with no quotes or escapes, so it can carry any JSON.
        Answer::Literal(json) | Answer::Any(json, false) => Value::Word(json),
        Answer::Text(text, _) | Answer::Any(text, true) => Value::Text(text),
        Answer::Parts(Container::List | Container::Tuple, _) => Value::List,
        Answer::Parts(Container::Object | Container::Map, _) => Value::Object,
    });
    let Answer::Parts(container, parts) = answer else { return };
    for part in parts.iter() {
        match (container, part.key, part.value.parts()) {
            (Container::Map, _, [key, value]) => {
                push(&key.value, out);
                out.make_key();
                push(&value.value, out);
                continue;
            }
            (Container::Object, Some(key), _) => out.push_key(key),
            _ => {}
        }
        push(&part.value, out);
    }
    out.close(start, 0);
}

/// The JSON text of a value that has no shape to follow.
pub(super) fn any(data: &Data) -> Result<String, Fault> {
    let mut out = Document::default();
    push_any(data, &mut out)?;
    Ok(out.root().to_string())
}

fn push_any(data: &Data, out: &mut Document) -> Result<(), Fault> {
    match data {
        Data::Unit | Data::None => _ = out.push(Value::Null),
        Data::Some(inner) => push_any(inner, out)?,
        Data::Bool(value) => _ = out.push(Value::Bool(*value)),
        Data::Number(_, digits) => _ = out.push(Value::Number(digits)),
        Data::Text(text) => _ = out.push(Value::Text(text)),
        Data::List(items) => {
            let start = out.push(Value::List);
            items.iter().try_for_each(|item| push_any(item, out))?;
            out.close(start, 0);
        }
        Data::Map(entries) => {
            let start = out.push(Value::Object);
            for (key, value) in entries {
                let (Data::Text(key) | Data::Number(_, key)) = key else {
                    return Err(Fault::new("has a key that is not a string"));
                };
                out.push_key(key);
                push_any(value, out)?;
            }
            out.close(start, 0);
        }
        Data::Unwritable(problem) => return Err(Fault::new(problem)),
    }
    Ok(())
}
