use std::fmt;

/// The kind of failure that an [`Error`](crate::Error) reports.
///
/// The stop reason is read before the text, so a refusal, a cut-off or an unknown reason is never a
/// value. On Chat, the finish reasons of other hosts, and those that a gateway passes on, have their
/// own meanings.
///
/// ```
/// use structout::ErrorKind;
/// # #[derive(Debug, serde::Deserialize, structout::StructuredOutput)]
/// # struct Review { stars: u8 }
///
/// let error = structout::parse::<Review>(r#"{"stars":"five"}"#).unwrap_err();
/// let action = match error.kind() {
///     ErrorKind::Invalid => "ask again",
///     ErrorKind::Truncated => "raise max_tokens",
///     _ => "give up",
/// };
/// assert_eq!((action, error.kind().as_str()), ("ask again", "invalid"));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The model declined, or a safety filter blocked the prompt or the reply.
    ///
    /// It comes with the status 200, is billed, and is not retried. See `refusal()` and
    /// `stop_details()`.
    Refused,
    /// The reply stopped before its end, usually at the token limit.
    ///
    /// The context window, a turn that is still paused and a stream that runs away into white space
    /// cause it too. It is not retried, since the same limit would end the same way. Thinking counts
    /// against the limit. `open_path()` names the field that was being written.
    Truncated,
    /// The model's output is not JSON, does not fit the type, or breaks a rule.
    ///
    /// It is also an output that Gemini or Groq discarded as malformed, a tool call that came as text,
    /// and an output that came wholly as `reasoning_content`. See `violations()` and `raw_output()`.
    Invalid,
    /// The provider would not take the schema.
    ///
    /// This is a 400 or 422 whose code or message is about the schema, or says that the model or Vertex
    /// AI's policy takes none. `provider_message()` has the reason. Prompted JSON sends no schema to
    /// refuse.
    SchemaRejected,
    /// The request is wrong, as found by `encode` or by the provider.
    ///
    /// This is any 4xx that has no other kind, or a response that failed on its input.
    BadRequest,
    /// The key is missing, malformed or rejected, or its account may not make this call.
    ///
    /// This is a 401, 402, 403 or 407, Gemini's 400 for a bad key, Anthropic's for a disabled account,
    /// or billing that is off.
    Auth,
    /// A rate limit or a quota was hit.
    ///
    /// This is a 429, or any 4xx that says that credit or a spending cap is used up. Only a rate limit
    /// is retried. See `is_transient()` and `retry_after()`.
    RateLimited,
    /// The provider failed or is overloaded.
    ///
    /// This is a 5xx, a 409, Anthropic's `schema_enforcement_failed`, or any other failed response.
    Server,
    /// No reply came in time, by our clock or by the server's (408 or 504).
    Timeout,
    /// The connection could not be made, or broke.
    Transport,
    /// The response is not one that this library can read as an answer or as an error.
    ///
    /// It is a redirect, a body in another format, a tool call when none was offered, or an unknown
    /// stop reason. See `response_body()`.
    Protocol,
    /// The request is over the provider's size limit, or the response is over our limit of size or
    /// of nesting.
    ///
    /// This is a 413, a prompt that is over the context window, a request that alone is over OpenAI's
    /// tokens per minute, a response over the client's cap, or an output nested more than 127 levels.
    TooLarge,
    /// A tool's handler stopped the loop, or the loop's history could not be saved.
    Tool,
    /// A tool call needs approval, or its handler paused the loop. The waiting calls are in the error's history.
    Paused,
    /// The model was still calling tools when the loop reached its limit.
    StepLimit,
    /// A request's check could not be made, as when its database is down.
    Check,
    /// The batch was canceled before the request ran, or the job was canceled or its callback failed.
    Canceled,
    /// A job has spent the tokens that it was allowed.
    TokenLimit,
    /// A job's journal is in use, is damaged, cannot be written or is for other inputs.
    Journal,
    /// An evaluation's samples, recording or baseline cannot be read or do not fit.
    Eval,
}

impl ErrorKind {
    /// The kind in snake case, such as `rate_limited`, as a label for a metric.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Refused => "refused",
            Self::Truncated => "truncated",
            Self::Invalid => "invalid",
            Self::SchemaRejected => "schema_rejected",
            Self::BadRequest => "bad_request",
            Self::Auth => "auth",
            Self::RateLimited => "rate_limited",
            Self::Server => "server",
            Self::Timeout => "timeout",
            Self::Transport => "transport",
            Self::Protocol => "protocol",
            Self::TooLarge => "too_large",
            Self::Tool => "tool",
            Self::Paused => "paused",
            Self::StepLimit => "step_limit",
            Self::Check => "check",
            Self::Canceled => "canceled",
            Self::TokenLimit => "token_limit",
            Self::Journal => "journal",
            Self::Eval => "eval",
        }
    }
}

impl fmt::Display for ErrorKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// It serializes as [`as_str`](Self::as_str).
impl serde::Serialize for ErrorKind {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}
