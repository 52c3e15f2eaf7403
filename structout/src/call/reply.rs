use std::sync::Arc;

use super::transcript::Transcript;
use crate::lenient::Repair;
use crate::request::conversation::History;
use crate::{Quote, Usage, mode};

/// A validated value, with what it cost.
///
/// ```
/// # #[cfg(feature = "blocking")] {
/// use structout::{Request, api, blocking::Client, testing::Script};
/// # #[derive(Debug, serde::Deserialize, structout::StructuredOutput)]
/// # struct Review { stars: u8 }
///
/// let script = Script::new().answer(r#"{"stars":5}"#);
/// let client = Client::new(api::Anthropic::new("key")).transport(script);
///
/// let reply = client.send(&Request::<Review>::new("claude-opus-5").user("Superb."))?;
/// assert_eq!(reply.value.stars, 5);
/// assert_eq!(reply.raw_output(), r#"{"stars":5}"#);
/// assert_eq!((reply.attempts, reply.usage.total()), (1, 15));
/// # }
/// # Ok::<(), structout::Error>(())
/// ```
///
/// # Which text is the answer
///
/// Thinking and commentary are never read as the answer. If you ask for several choices or candidates,
/// the first is read. Where a response has several text blocks or messages and ends with a JSON object
/// that starts one of them, that is the answer, whatever came before. On Gemini and Chat, text parts in
/// a row are one block, as a stream splits them anywhere. A part of the response that the answer does
/// not depend on, such as a token count, never fails it, even if it is not UTF-8.
///
/// A turn that the provider pauses (Anthropic's `pause_turn` and `compaction`, Gemini's `CONTINUATION`)
/// goes on in another request, up to ten times, streamed or not. The clients do this themselves, while
/// `decode` gives [`Truncated`](crate::ErrorKind::Truncated) for
/// [`ask_again`](crate::Request::ask_again).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Reply<T> {
    /// The model's answer.
    pub value: T,
    /// The tokens that the server reported, over all attempts.
    pub usage: Usage,
    /// False if the cost of an attempt is unknown, as when its stream was cut before the counts came.
    pub is_usage_complete: bool,
    /// How many requests the call took.
    pub attempts: u32,
    /// How the answer was asked for in the end, which is by a prompt where its schema could not be enforced.
    pub mode: mode::Kind,
    /// The tools that went without `strict`, as `oversized` and run-time ones can. Their arguments are validated even so.
    pub unenforced_tools: Vec<String>,
    /// The repairs that [lenient reading](crate::lenient) made. Empty where a schema is enforced.
    pub repairs: Vec<Repair>,
    /// Where each string with a `quote` rule stands in its source, in the order of the fields.
    pub quotes: Vec<Quote>,
    /// The text around the answer's [tags](crate::Request::tags), if the request asked for tags.
    pub prose: Option<String>,
    /// The model that answered, as the server names it.
    pub model: Option<String>,
    /// The provider's id for the request.
    pub request_id: Option<String>,
    /// Who was asked for this answer, which tells whether a client had to fall back.
    pub answered_by: Responder,
    #[cfg(feature = "confidence")]
    pub(super) confidence: crate::Confidence,
    pub(super) transcript: Arc<Transcript>,
}

/// The host and the model that gave a [`Reply`].
///
/// Each HTTP request that a client gives to its transport has one among its extensions too.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Responder {
    /// The host's name as OpenTelemetry has it, such as `anthropic` or `aws.bedrock`.
    pub host: &'static str,
    /// The model as the request or the fallback names it.
    pub model: String,
    /// 0 for the client's own API, 1 for its first fallback, and so on.
    pub position: usize,
}

impl<T> Reply<T> {
    /// The conversation with this reply at its end, to save or to [resume](crate::Request::resume).
    ///
    /// A batch's results do not repeat what was asked, so there it is the model's turn alone.
    /// Resume that on the request that was sent.
    pub fn history(&self) -> &History {
        self.transcript.history()
    }

    /// The answer's text as the model wrote it, without what the API marks as thinking or commentary.
    /// If its faulty places were asked for again, this is the whole answer with those put in.
    pub fn raw_output(&self) -> &str {
        &self.transcript.text
    }

    /// The last HTTP response, for what the other fields lack, such as a gateway's cost.
    ///
    /// For a stream or a paused turn, its body is the one that would have come whole.
    pub fn response(&self) -> &http::Response<Vec<u8>> {
        &self.transcript.response
    }

    /// How sure the model was of the value at a JSON Pointer, from 0 to 1, if the request
    /// [asked](crate::Request::with_confidence) and that is known. See [`Confidence::get`](crate::Confidence::get).
    #[cfg(feature = "confidence")]
    pub fn confidence(&self, pointer: &str) -> Option<f64> {
        self.confidence.get(pointer)
    }

    /// The [confidence](Self::confidence) of every value.
    #[cfg(feature = "confidence")]
    pub fn confidences(&self) -> &crate::Confidence {
        &self.confidence
    }

    /// The answer as a tree, if the request [asked for that](crate::Request::with_tree).
    #[cfg(feature = "tree")]
    pub fn tree(&self) -> Option<&crate::tree::Tree> {
        self.transcript.tree.as_ref()
    }

    /// Takes the value out, and puts another in.
    pub(crate) fn replace<U>(self, new: U) -> (T, Reply<U>) {
        let Self {
            value,
            usage,
            is_usage_complete,
            attempts,
            mode,
            unenforced_tools,
            repairs,
            quotes,
            prose,
            model,
            request_id,
            answered_by,
            #[cfg(feature = "confidence")]
            confidence,
            transcript,
        } = self;
        (
            value,
            Reply {
                value: new,
                usage,
                is_usage_complete,
                attempts,
                mode,
                unenforced_tools,
                repairs,
                quotes,
                prose,
                model,
                request_id,
                answered_by,
                #[cfg(feature = "confidence")]
                confidence,
                transcript,
            },
        )
    }
}

impl Reply<()> {
    /// Puts in the `value` that the reply's reader holds.
    pub(crate) fn holding<V>(self, value: Option<V>) -> Reply<V> {
        self.replace(value.expect("a reply is an answer or calls of the tools")).1
    }
}
