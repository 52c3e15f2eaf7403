use std::fmt;

use super::CallRecord;
use crate::request::Message;

/// The conversation of a tool loop that failed, from [`Error::history`](crate::Error::history).
///
/// Tools have had effects by then. This says which, and [`Request::resume`](crate::Request::resume)
/// goes on from it without running them again.
#[derive(Clone)]
pub struct History(pub(crate) Vec<Message>);

impl History {
    /// Every call so far, in order.
    pub fn calls(&self) -> impl Iterator<Item = &CallRecord> {
        self.0.iter().flat_map(Message::records)
    }
}

impl fmt::Debug for History {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.calls()).finish()
    }
}
