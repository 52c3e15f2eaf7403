//! A response that gave no reply, and what to do about it.

use crate::providers::protocol::completion::Cause;
use crate::providers::protocol::failure::Rejection;
use crate::request::conversation::Recovery;
use crate::{Error, Request};

pub(crate) struct Failure {
    pub(crate) error: Error,
    pub(crate) recovery: Recovery,
}

impl Failure {
    pub(crate) fn map(self, change: impl FnOnce(Error) -> Error) -> Self {
        Self { error: change(self.error), recovery: self.recovery }
    }

    /// The error for the caller, who can give it to [`Request::ask_again`].
    pub(crate) fn into_error(mut self) -> Error {
        self.error.0.response.recovery = Some(self.recovery);
        self.error
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { recovery: Recovery::by_kind(&error), error }
    }
}

impl From<Cause> for Failure {
    fn from(cause: Cause) -> Self {
        Error::from(cause).into()
    }
}

impl From<Rejection> for Failure {
    fn from(rejection: Rejection) -> Self {
        match rejection.is_schema_unusable {
            true => Self { error: rejection.error, recovery: Recovery::Prompt },
            false => rejection.error.into(),
        }
    }
}

impl<T, K, M> Request<T, K, M> {
    /// The request that asks again after an invalid answer to this one, as the clients do.
    ///
    /// It repeats the model's turn as it came, thinking and signatures included, and adds the
    /// violations, or the reason of a provider that discarded the output. Of a long answer it can ask
    /// for only the faulty places, so decode the response with the request that this returns. After a turn that the
    /// provider paused, it lets the turn go on, and after the server refused a field that structout
    /// added unasked, or earlier thinking, it leaves that out. It is `None` where nothing can help: after any other kind
    /// of error, and where the server ignored the schema. After a schema was refused as too
    /// complex, it is the
    /// [fallback](Self::fall_back_to_prompted), if there is one.
    ///
    /// ```
    /// use structout::{Request, api::{self, Api}};
    /// # #[derive(Debug, serde::Deserialize, structout::StructuredOutput)]
    /// # struct Review { #[structout(range(max = 5))] stars: u8 }
    /// # let body = r#"{"content":[{"type":"text","text":"{\"stars\":9}"}],"stop_reason":"end_turn"}"#;
    /// # let response = http::Response::new(body.as_bytes().to_vec());
    ///
    /// let api = api::Anthropic::new("key");
    /// let request = Request::<Review>::new("claude-opus-5").user("Rate this: superb.");
    /// let error = api.decode(&request, &response).unwrap_err();
    /// let again = api.encode(&request.ask_again(&error).unwrap())?;
    /// assert!(str::from_utf8(again.body()).unwrap().contains("/stars: must be at most 5"));
    /// # Ok::<(), structout::Error>(())
    /// ```
    #[must_use]
    pub fn ask_again(&self, error: &Error) -> Option<Self> {
        let by_kind = Recovery::by_kind(error);
        let recovery = error.0.response.recovery.as_ref().unwrap_or(&by_kind);
        let next = recovery.apply(&self.conversation, error, self.prompted.is_some())?;
        Some(Self::holding(next, self.prompted))
    }
}
