//! The public batch builder, which takes typed requests and keeps their bytes in a [`Payload`].

use std::fmt;

use super::BatchApi;
use super::payload::Payload;
use crate::api::query;
use crate::request::mode::Mode;
use crate::request::tools::OfferedTo;
use crate::{Error, Request};

/// Requests to run as one job, each under its `custom_id`. It holds their bodies in memory.
///
/// For Anthropic it becomes an HTTP request, and for OpenAI a file to upload.
///
/// | | Anthropic | OpenAI |
/// |---|---|---|
/// | Most requests | 100,000 | 50,000 |
/// | Most bytes | 256,000,000 | 200,000,000 |
/// | Models | Any mix | One |
/// | A request's headers | They go on the batch's HTTP request. `anthropic-beta` lists are joined and apply to every request, and any other header must be the same on all. | They are an error, since the file has no place for them. |
///
/// ```
/// use structout::{Request, api, batch::Batch};
/// # #[derive(serde::Deserialize, structout::StructuredOutput)]
/// # struct Review { stars: u8 }
///
/// let mut batch = Batch::new(&api::OpenAiResponses::new(""));
/// batch.push("review-1", &Request::<Review>::new("gpt-5.6-terra").user("Rate this: superb."))?;
/// let mut file = Vec::new();
/// batch.write_to(&mut file)?;
/// assert!(file.starts_with(br#"{"custom_id":"review-1","method":"POST""#));
/// assert_eq!(batch.endpoint(), "/v1/responses");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Batch<A> {
    pub(super) api: A,
    pub(super) payload: Payload,
}

impl<A: BatchApi> Batch<A> {
    /// An empty batch for `api`.
    pub fn new(api: &A) -> Self {
        Self { api: api.clone(), payload: Payload::new(A::FORMAT) }
    }

    /// Adds `request`, whose result will carry `custom_id`. An error leaves the batch as it was.
    ///
    /// # Errors
    ///
    /// [`TooLarge`](crate::ErrorKind::TooLarge) when the batch has no room for it, so start another.
    /// [`BadRequest`](crate::ErrorKind::BadRequest) for a mistake in the request, for an id that is
    /// repeated or is not 1 to 64 of `A-Z a-z 0-9 _ -`, and for a header or a model that the
    /// batch cannot carry. The rule for ids is Anthropic's, and OpenAI's batches are held to it too.
    pub fn push<T, K: OfferedTo<A::Provider>, M: Mode<T, A::Provider>>(
        &mut self,
        custom_id: impl AsRef<str>,
        request: &Request<T, K, M>,
    ) -> Result<(), Error> {
        self.payload.push(custom_id.as_ref(), &query(&self.api, request))
    }

    /// How many requests the batch holds.
    pub fn len(&self) -> usize {
        self.payload.ids.len()
    }

    /// Whether the batch holds no requests.
    pub fn is_empty(&self) -> bool {
        self.payload.ids.is_empty()
    }
}

impl<A: fmt::Debug> fmt::Debug for Batch<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Batch")
            .field("api", &self.api)
            .field("requests", &self.payload.ids.len())
            .finish_non_exhaustive()
    }
}
