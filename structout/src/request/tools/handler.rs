use std::error::Error;
use std::fmt::Display;

use crate::read::Failure;

/// Why a handler has no output, and what the loop does about it.
///
/// `?` gives [`Stop`](Self::Stop), so nothing reaches the model unless you send it. It takes any error
/// that is `Send` and `Sync`, an `anyhow::Error`, or a text. For a plain `Box<dyn Error>`, write
/// `.map_err(|error| error.to_string())?`.
///
/// ```
/// # #[cfg(feature = "blocking")] {
/// use structout::tools::ToolError;
/// use structout::{Request, api, blocking::Client, testing::Script};
/// # #[derive(serde::Deserialize, structout::Tools)]
/// # enum Desk { /** Find an account. */ FindAccount { email: String } }
///
/// let call = ("find_account", r#"{"email":"b@example.com"}"#);
/// let script = Script::new().calls([call]).answer("You have no account.");
/// let client = Client::new(api::Anthropic::new("key")).transport(script);
/// let request = Request::text("claude-opus-5").tools::<Desk>().user("Am I on Pro?");
///
/// let reply = client.run(&request, |Desk::FindAccount { email }| match &*email {
///     "a@example.com" => Ok("Pro"),
///     _ => Err(ToolError::tell("No such account.")),
/// })?;
/// let told = reply.history().calls().next().unwrap().result();
/// assert_eq!(told, Some(Err("No such account.")));
/// # }
/// # Ok::<(), structout::Error>(())
/// ```
#[derive(Debug)]
#[non_exhaustive]
pub enum ToolError {
    /// The model is told this message, and the loop goes on.
    Tell(String),
    /// The loop ends with an error of the kind [`Tool`](crate::ErrorKind::Tool), whose source this is.
    Stop(Box<dyn Error + Send + Sync>),
    /// The loop ends with an error of the kind [`Paused`](crate::ErrorKind::Paused).
    Pause,
}

impl ToolError {
    /// Tells the model `message`, and goes on.
    pub fn tell(message: impl Display) -> Self {
        Self::Tell(message.to_string())
    }

    /// Ends the loop and leaves this call waiting, as for something that is not ready yet. For a person's
    /// decision, [`needs_approval`](crate::Request::needs_approval) is simpler.
    ///
    /// Save the error's [history](crate::Error::history). When a request
    /// [resumes](crate::Request::resume) it, the handler gets this call again, and those of the turn
    /// that it had not reached. Return this before the tool has any effect.
    ///
    /// ```
    /// # #[cfg(feature = "blocking")] {
    /// use structout::tools::ToolError;
    /// use structout::{ErrorKind, Request, api, blocking::Client, testing::Script};
    ///
    /// #[derive(serde::Deserialize, structout::Tools)]
    /// enum Desk {
    ///     /// Refund an order.
    ///     Refund { order: u32 },
    /// }
    ///
    /// let script = Script::new().calls([("refund", r#"{"order":17}"#)]).answer("It is refunded.");
    /// let client = Client::new(api::Anthropic::new("key")).transport(script);
    /// let request = Request::text("claude-opus-5").tools::<Desk>().user("Refund order 17.");
    ///
    /// let paused = client.run(&request, |_| Err::<(), _>(ToolError::pause())).unwrap_err();
    /// assert_eq!(paused.kind(), ErrorKind::Paused);
    ///
    /// // Later, the handler gets the same call again.
    /// let resumed = request.resume(paused.history().unwrap());
    /// assert_eq!(client.run(&resumed, |_| Ok("Done."))?.value, "It is refunded.");
    /// # }
    /// # Ok::<(), structout::Error>(())
    /// ```
    pub fn pause() -> Self {
        Self::Pause
    }

    /// Ends the loop.
    pub fn stop(error: impl Into<Box<dyn Error + Send + Sync>>) -> Self {
        Self::Stop(error.into())
    }
}

impl<E: Failure> From<E> for ToolError {
    fn from(error: E) -> Self {
        Self::Stop(error.boxed())
    }
}
