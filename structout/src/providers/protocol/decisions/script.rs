//! What a scripted decision model picks.

use std::collections::HashMap;

use serde_json::Value;
use structout_core::json;

use crate::confidence::{Confidence, Token, Weighed};

/// A scripted answer, from which each question takes its value.
pub(in crate::providers) struct Scripted {
    value: Value,
    confidence: Confidence,
}

impl Scripted {
    pub(in crate::providers) fn new(text: &str, tokens: &[(String, f64)]) -> Self {
        let tokens =
            Vec::from_iter(tokens.iter().map(|(text, it)| Token::new(text.as_bytes(), it.ln())));
        let weighed =
            json::parse(text).ok().and_then(|json| Weighed::new(&tokens, text, json.root()));
        let confidence = weighed.map(|it| it.confidence(&HashMap::new())).unwrap_or_default();
        Self { value: serde_json::from_str(text).unwrap_or_default(), confidence }
    }

    /// The probability of yes for the question with this name, unless the answer has no bool or struct there.
    pub(in crate::providers) fn yes(&self, name: &str) -> Option<f64> {
        match self.value.pointer(name) {
            Some(Value::Bool(true)) => Some(self.probability(name)),
            Some(Value::Bool(false) | Value::Null) => Some(1.0 - self.probability(name)),
            Some(Value::Object(_)) => Some(1.0),
            _ => None,
        }
    }

    /// The index that is picked among the answers with these `names`, and the probability of each.
    pub(in crate::providers) fn pick(
        &self,
        name: &str,
        names: &[&str],
    ) -> Option<(usize, Vec<f64>)> {
        let index = match self.value.pointer(name) {
            Some(Value::String(text)) => names.iter().position(|own| own == text)?,
            None if !self.value.is_object() => return None,
            Some(Value::Null) | None => names.iter().rposition(|own| own.starts_with("null"))?,
            Some(other) => {
                let json = other.to_string();
                names.iter().position(|own| *own == json)?
            }
        };
        let own = self.probability(name);
        let other = (1.0 - own) / (names.len() - 1) as f64;
        Some((index, (0..names.len()).map(|at| if at == index { own } else { other }).collect()))
    }

    fn probability(&self, name: &str) -> f64 {
        self.confidence.get(name).unwrap_or(1.0)
    }
}
