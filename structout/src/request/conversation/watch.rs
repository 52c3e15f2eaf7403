//! How an evaluation follows one sample's request through a client.

use std::sync::{Mutex, PoisonError};

use structout_core::json::{Document, Value};

pub(crate) struct Watch {
    /// The sample's place in its run.
    pub(crate) sample: usize,
    /// Whether the response comes from a recording, so that the request needs no address and no
    /// key.
    pub(crate) is_replayed: bool,
    /// The answer as serde has read it.
    pub(crate) plain: Mutex<Option<Document>>,
}

impl Watch {
    /// Keeps the answer for scoring. A plain-text answer has no `plain` JSON, so `text` is kept as
    /// a string.
    pub(crate) fn keep(&self, plain: Option<Document>, text: &str) {
        let plain = plain.unwrap_or_else(|| {
            let mut document = Document::default();
            document.push(Value::Text(text));
            document
        });
        *self.plain.lock().unwrap_or_else(PoisonError::into_inner) = Some(plain);
    }
}

/// An extension on an HTTP request, which tells an evaluation's transport its sample, host and
/// model.
#[derive(Clone)]
pub(crate) struct Watched {
    pub(crate) sample: usize,
    pub(crate) host: &'static str,
    pub(crate) model: String,
}
