use std::error::Error;
use std::fmt::Display;

/// Why a handler has no output, and what the loop does about it.
///
/// `?` on any error gives [`Stop`](Self::Stop), so nothing reaches the model unless you send it.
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

    /// Ends the loop and leaves this call waiting, as for a person's approval.
    ///
    /// Save the error's [history](crate::Error::history). When a request
    /// [resumes](crate::Request::resume) it, the handler gets this call again, and those of the turn
    /// that it had not reached. Return this before the tool has any effect.
    pub fn pause() -> Self {
        Self::Pause
    }

    /// Ends the loop.
    pub fn stop(error: impl Into<Box<dyn Error + Send + Sync>>) -> Self {
        Self::Stop(error.into())
    }
}

impl<E: Error + Send + Sync + 'static> From<E> for ToolError {
    fn from(error: E) -> Self {
        Self::stop(error)
    }
}
