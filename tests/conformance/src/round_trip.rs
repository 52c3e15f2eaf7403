//! Whether anything was lost between a document and what serde writes for its value.

use serde_json::Value;

/// The ways in which a case allows the two to differ.
#[derive(Default)]
pub struct Differences {
    pub reshaped: bool,
    pub unordered: bool,
    pub respelled: bool,
}

impl Differences {
    /// Whether `written` says all that `sent` does, and no more.
    pub fn explain(&self, sent: &Value, written: &Value) -> bool {
        match (sent, written) {
            (Value::Number(a), Value::Number(b)) if a.is_f64() || b.is_f64() => {
                a.as_f64() == b.as_f64()
            }
            (Value::String(a), Value::String(b)) if self.respelled => {
                significant(a).eq(significant(b))
            }
            (Value::Array(a), Value::Array(b)) if a.len() != b.len() => false,
            (Value::Array(a), Value::Array(b)) if self.unordered => {
                a.iter().all(|a| b.iter().any(|b| self.explain(a, b)))
            }
            (Value::Array(a), Value::Array(b)) => a.iter().zip(b).all(|(a, b)| self.explain(a, b)),
            (Value::Object(a), Value::Object(b)) => {
                a.iter().all(|(key, a)| b.get(key).is_some_and(|b| self.explain(a, b)))
                    && b.iter().all(|(key, b)| a.contains_key(key) || is_empty(b))
            }
            (Value::Array(entries), Value::Object(map)) if self.reshaped => {
                entries.len() == map.len()
                    && entries.iter().all(|entry| {
                        let key = entry["key"]
                            .as_str()
                            .map_or_else(|| entry["key"].to_string(), str::to_owned);
                        map.get(&key).is_some_and(|value| self.explain(&entry["value"], value))
                    })
            }
            (Value::Object(fields), Value::Array(tuple)) if self.reshaped => {
                fields.len() == tuple.len()
                    && tuple
                        .iter()
                        .enumerate()
                        .all(|(index, item)| self.explain(&sent[index.to_string()], item))
            }
            _ => sent == written,
        }
    }
}

/// What serde writes for a recursive field that was left out.
fn is_empty(value: &Value) -> bool {
    value.is_null()
        || value.as_array().is_some_and(Vec::is_empty)
        || value.as_object().is_some_and(|map| map.is_empty())
}

fn significant(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(|character| character.is_alphanumeric() && *character != '0')
}
