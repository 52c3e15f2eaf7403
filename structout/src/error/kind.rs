use std::fmt;

/// The kind of failure that an [`Error`](crate::Error) reports.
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
    Refused,
    /// The reply stopped before its end, usually at the token limit.
    Truncated,
    /// The model's output is not JSON, does not fit the type, or breaks a rule.
    Invalid,
    /// The provider would not take the schema.
    SchemaRejected,
    /// The request is wrong, as found by `encode` or by the provider.
    BadRequest,
    /// The key is missing, malformed or rejected, or its account may not make this call.
    Auth,
    /// A rate limit or a quota was hit.
    RateLimited,
    /// The provider failed or is overloaded.
    Server,
    /// No reply came in time, by our clock or by the server's.
    Timeout,
    /// The connection could not be made, or broke.
    Transport,
    /// The response is not one that this library can read as an answer or as an error.
    Protocol,
    /// The request is over the provider's size limit, or the response is over our limit of size or
    /// of nesting.
    TooLarge,
    /// A tool's handler stopped the loop, or the loop's history could not be saved.
    Tool,
    /// A tool call needs approval, or its handler paused the loop. The waiting calls are in the error's history.
    Paused,
    /// The model was still calling tools when the loop reached its limit.
    StepLimit,
    /// A request's check could not be made, as when its database is down.
    Check,
    /// The batch was canceled before the request ran, or the job was canceled.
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
