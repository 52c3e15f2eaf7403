//! What sets one API's batches apart from another's.

use http::HeaderMap;

use crate::api::Endpoint;
use crate::api::completion::Cause;
use crate::request::Conversation;
use crate::{Error, ErrorKind};

pub struct Format {
    pub(super) max_requests: usize,
    /// The providers say "MB". This is the smaller reading, so a batch that fits here fits there.
    pub(super) max_bytes: usize,
    /// What comes before the entries, between them and after them.
    pub(super) frame: [&'static str; 3],
    /// What comes between an entry's `custom_id` and its body.
    pub(super) before_body: &'static str,
    /// What the batch shares once a request joins it. The first request finds `None`.
    pub(super) share: fn(Option<&Shared>, &Conversation) -> Result<Shared, Error>,
    pub(super) read_line: fn(&str, &Endpoint) -> serde_json::Result<Entry>,
}

/// What is said once for a whole batch.
#[derive(Default)]
pub(super) struct Shared {
    pub(super) model: String,
    pub(super) headers: HeaderMap,
}

/// A result line, as the response that a live call would have had or as the reason for none.
pub(super) struct Entry {
    pub(super) custom_id: String,
    pub(super) response: Result<http::Response<Vec<u8>>, Error>,
}

pub(super) const CANCELED: Cause = Cause(
    ErrorKind::Canceled,
    "the batch was canceled before this request ran",
    "send it again if it is still wanted",
);
pub(super) const EXPIRED: Cause =
    Cause(ErrorKind::Timeout, "the batch expired before this request ran", "send it again");
