//! A batch's bytes, and the checks that each request passes to join them.

use std::collections::HashSet;

use crate::call::Query;
use crate::providers::protocol::batch::{Format, Shared};
use crate::{Error, ErrorKind};

const MAX_ID_LENGTH: usize = 64;

pub(crate) struct Payload {
    pub(crate) ids: HashSet<Box<str>>,
    format: &'static Format,
    shared: Option<Shared>,
    /// The batch so far. It lacks only the closing text, such as Anthropic's `]}`.
    bytes: Vec<u8>,
}

impl Payload {
    pub(crate) fn new(format: &'static Format) -> Self {
        Self { ids: HashSet::new(), format, shared: None, bytes: Vec::new() }
    }

    pub(crate) fn push(&mut self, id: &str, query: &Query<'_>) -> Result<(), Error> {
        self.check_id(id)?;
        let mut body = query.batched().body(false)?;
        let shared = (self.format.share)(self.shared.as_ref(), &query.conversation)?;
        // A batch file has one line for each request, but a user's raw JSON may be indented. A bare
        // line break in JSON is only ever white space, so it is safe to remove.
        body.retain(|byte| !matches!(byte, b'\n' | b'\r'));

        let [start, separator, _] = self.format.frame;
        let lead = if self.ids.is_empty() { start } else { separator };
        let Format { id_key, before_body, .. } = self.format;
        let head = format!(r#"{lead}{{"{id_key}":"{id}",{before_body}"#);
        let entry = [head.as_bytes(), &body, b"}"];
        self.check_room(entry.iter().map(|piece| piece.len()).sum())?;

        for piece in entry {
            self.bytes.extend_from_slice(piece);
        }
        self.ids.insert(id.into());
        self.shared = Some(shared);
        Ok(())
    }

    /// Returns the settings that the requests share, and the batch's bytes in two pieces: the
    /// entries and the closing text.
    pub(crate) fn parts(&self) -> Result<(&Shared, [&[u8]; 2]), Error> {
        let shared = self
            .shared
            .as_ref()
            .ok_or_else(|| Error::bad_request("the batch is empty", "push a request first"))?;
        Ok((shared, [&self.bytes, self.format.frame[2].as_bytes()]))
    }

    #[cfg(feature = "batches")]
    pub(crate) fn size(&self) -> usize {
        self.bytes.len()
    }

    #[cfg(feature = "batches")]
    pub(crate) fn into_bytes(mut self) -> Vec<u8> {
        self.bytes.extend_from_slice(self.format.frame[2].as_bytes());
        self.bytes
    }

    pub(crate) fn is_full(&self) -> bool {
        self.ids.len() == self.format.max_requests
    }

    fn check_id(&self, id: &str) -> Result<(), Error> {
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-');
        let problem = if let Some(c) = id.chars().find(|&c| !is_allowed(c)) {
            format!("a custom_id holds {c:?}")
        } else if !(1..=MAX_ID_LENGTH).contains(&id.len()) {
            format!("a custom_id has {} characters", id.len())
        } else if self.ids.contains(id) {
            format!("the custom_id `{id}` is already in the batch")
        } else {
            return Ok(());
        };
        Err(Error::bad_request(
            problem,
            "give each request its own id of 1 to 64 ASCII letters, digits, `_` and `-`",
        ))
    }

    fn check_room(&self, entry_bytes: usize) -> Result<(), Error> {
        let Format { max_requests, max_bytes, frame: [.., end], .. } = *self.format;
        let problem = if self.is_full() {
            format!("a batch holds at most {max_requests} requests")
        } else if self.bytes.len() + entry_bytes + end.len() > max_bytes {
            format!("a request of {entry_bytes} bytes takes the batch over its {max_bytes}")
        } else {
            return Ok(());
        };
        let next_step = if self.ids.is_empty() { "send less input" } else { "start another batch" };
        Err(Error::new(ErrorKind::TooLarge, problem, next_step))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_size_limit_counts_the_end_of_the_frame() {
        use crate::batch::BatchApi;
        let mut payload = Payload::new(crate::api::Anthropic::FORMAT);
        payload.bytes = vec![0; 256_000_000 - 10];
        assert!(payload.check_room(8).is_ok());
        assert_eq!(payload.check_room(9).unwrap_err().kind(), ErrorKind::TooLarge);
    }
}
