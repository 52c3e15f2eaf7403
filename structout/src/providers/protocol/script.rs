//! What a scripted model says. Each protocol's own `script.rs` writes the response for it.

use serde_json::Value;

pub(crate) const INPUT_TOKENS: u64 = 10;
pub(crate) const OUTPUT_TOKENS: u64 = 5;

pub(crate) enum Said {
    Answer(String),
    Refusal(String),
    Truncated(String),
    Calls(Vec<ScriptedCall>),
}

pub(crate) struct ScriptedCall {
    pub(crate) id: String,
    pub(crate) name: String,
    pub(crate) arguments: String,
}

impl ScriptedCall {
    /// The arguments for an API that sends them as JSON. Text that is not JSON goes as a string.
    pub(crate) fn input(&self) -> Value {
        serde_json::from_str(&self.arguments).unwrap_or_else(|_| self.arguments.as_str().into())
    }
}

/// What a response may depend on beside what is said.
pub(crate) struct Scene<'a> {
    #[cfg_attr(not(feature = "decisions"), expect(dead_code))]
    pub(crate) request: &'a str,
    /// An answer's text in pieces, each with its probability, if the script has those.
    pub(crate) tokens: &'a [(String, f64)],
}

impl Scene<'_> {
    /// The tokens as a list of objects, with their log probabilities under `key`. It is null if there are none.
    pub(crate) fn logprobs(&self, key: &str) -> Value {
        // OpenAI gives this for a token that is too unlikely to have a number.
        const LOWEST: f64 = -9999.0;
        let entry = |(text, probability): &(String, f64)| serde_json::json!({"token": text, key: probability.ln().max(LOWEST)});
        if self.tokens.is_empty() { Value::Null } else { self.tokens.iter().map(entry).collect() }
    }
}

pub(crate) struct Writer {
    pub(crate) whole: fn(&Said, &Scene<'_>) -> Value,
    /// Writes the stream of an answer from its pieces and from the whole response.
    pub(crate) stream: fn(&[String], Value) -> Vec<u8>,
}

/// An extension on a request, which tells a script the format to answer in.
#[derive(Clone, Copy)]
pub(crate) struct Expected {
    pub(crate) protocol: &'static dyn super::Protocol,
    pub(crate) is_streamed: bool,
}

pub(crate) fn server_sent(events: impl IntoIterator<Item = Value>) -> Vec<u8> {
    events.into_iter().flat_map(|event| format!("data: {event}\n\n").into_bytes()).collect()
}
