//! What sets one API's batches apart from another's.

use http::HeaderMap;

use crate::providers::protocol::completion::Cause;
use crate::request::conversation::Conversation;
use crate::{Error, ErrorKind};

pub struct Format {
    pub(crate) max_requests: usize,
    /// The largest batch, in bytes. Providers say "MB", which is taken as a million bytes to be
    /// safe.
    pub(crate) max_bytes: usize,
    /// What comes before the entries, between them and after them.
    pub(crate) frame: [&'static str; 3],
    pub(crate) id_key: &'static str,
    /// What comes between an entry's id and its body.
    pub(crate) before_body: &'static str,
    /// Checks that a request can join the batch, and returns the settings that the batch then
    /// shares. For the first request there are no earlier settings.
    pub(crate) share: fn(Option<&Shared>, &Conversation) -> Result<Shared, Error>,
    pub(crate) read_line: fn(&str) -> serde_json::Result<Entry>,
}

/// The settings that are given once for a whole batch.
#[derive(Default)]
pub(crate) struct Shared {
    pub(crate) model: String,
    pub(crate) headers: HeaderMap,
}

/// A result line, as the response that a live call would have had or as the reason for none.
pub(crate) struct Entry {
    pub(crate) custom_id: String,
    pub(crate) response: Result<http::Response<Vec<u8>>, Error>,
}

pub(crate) const CANCELED: Cause = Cause(
    ErrorKind::Canceled,
    "the batch was canceled before this request ran",
    "send it again if it is still wanted",
);
pub(crate) const EXPIRED: Cause =
    Cause(ErrorKind::Timeout, "the batch expired before this request ran", "send it again");
