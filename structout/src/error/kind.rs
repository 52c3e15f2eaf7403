/// Which of a few things went wrong. See [`Error::kind`](crate::Error::kind).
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
    /// The request is over the provider's size limit, or the response is over the client's.
    TooLarge,
}
