//! What a scripted model is shown of a document that is read in parts.

use std::ops::Range;

/// The text in a prompt's frames.
pub struct Shown {
    /// The part with its context.
    pub text: String,
    /// The part itself, in that text.
    #[allow(dead_code, reason = "a model may ignore it")]
    pub own: Range<usize>,
}

impl Shown {
    /// Reads the frames of `prompt`, where the document has this `name`.
    pub fn of(prompt: &str, name: &str) -> Self {
        let [before, own, after] = ["context before the part", name, "context after the part"]
            .map(|it| framed(prompt, it));
        Self { text: [before, own, after].concat(), own: before.len()..before.len() + own.len() }
    }
}

fn framed<'a>(prompt: &'a str, name: &str) -> &'a str {
    let Some((start, rest)) = prompt.split_once(&format!(" name=\"{name}\">\n")) else { return "" };
    let tag = start.rsplit('<').next().unwrap_or_default();
    rest.split(&format!("\n</{tag}>")).next().unwrap_or_default()
}
