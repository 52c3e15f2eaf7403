//! The user's functions that a request holds for its tool calls.

use std::panic::RefUnwindSafe;
use std::panic::UnwindSafe;
#[cfg(any(feature = "blocking", feature = "client"))]
use std::pin::Pin;
use std::sync::Arc;

use super::{CallRecord, Conversation};
use crate::read::Context;

type ApprovalRule = Arc<dyn Fn(&CallRecord, &Conversation, &Context<'_>) -> bool + Send + Sync>;

#[derive(Clone, Default)]
pub(crate) struct Hooks {
    pub(crate) approval_rules: Vec<ApprovalRule>,
    #[cfg(any(feature = "blocking", feature = "client"))]
    pub(crate) saver: Option<Saver>,
}

// The user's closures must not make `Request` lose its unwind safety.
impl UnwindSafe for Hooks {}
impl RefUnwindSafe for Hooks {}

#[cfg(any(feature = "blocking", feature = "client"))]
pub(crate) type Saving =
    Pin<Box<dyn Future<Output = Result<(), Box<dyn std::error::Error + Send + Sync>>> + Send>>;

#[cfg(any(feature = "blocking", feature = "client"))]
#[derive(Clone)]
pub(crate) struct Saver {
    pub(crate) save: Arc<dyn Fn(super::History) -> Saving + Send + Sync>,
    pub(crate) is_async: bool,
}
