//! A response's log probabilities, in the forms of Chat, Responses and Gemini.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::completion::{Completion, Text};
use crate::confidence::Token;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Lists<'a> {
    #[serde(alias = "chosenCandidates")]
    content: Vec<Entry<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Entry<'a> {
    token: Option<&'a RawValue>,
    bytes: Option<Vec<u8>>,
    logprob: Option<f64>,
    /// Gemini's JSON leaves out a number that is 0, which differs from null.
    #[serde(default = "zero")]
    log_probability: Option<f64>,
}

fn zero() -> Option<f64> {
    Some(0.0)
}

impl Completion<'_> {
    /// The tokens of the answer, if the response has them in a known form.
    pub(crate) fn tokens(&self) -> Option<Vec<Token>> {
        let mut tokens = self.decided_tokens.clone();
        for json in &self.logprobs {
            let is_list = json.get().starts_with('[');
            let entries = match is_list {
                true => Vec::deserialize(*json).ok()?,
                false => Lists::deserialize(*json).ok()?.content,
            };
            let is_geminis = json.get().contains(r#""chosenCandidates""#);
            for entry in entries {
                tokens.push(entry.token(is_geminis)?);
            }
        }
        Some(tokens)
    }
}

impl Entry<'_> {
    fn token(self, is_geminis: bool) -> Option<Token> {
        let log_probability = if is_geminis { self.log_probability } else { self.logprob }?;
        Some(match (self.bytes, self.token) {
            (Some(bytes), _) if !bytes.is_empty() => Token::new(&bytes, log_probability),
            (_, Some(json)) => {
                // A part of a character can come as bytes that no string holds.
                let mended = || serde_json::from_str::<String>(&super::loose::mended(json.get()));
                let text = Text::deserialize(json).or_else(|_| mended().map(Text::from)).ok()?;
                Token::spelled(&text, log_probability)
            }
            (_, None) => Token::new(&[], log_probability),
        })
    }
}
