//! The APIs that have batches, and how each one's batch is handed over.

use std::io;

use super::{Batch, BatchApi};
use crate::Error;
use crate::api::{Anthropic, OpenAiChat, OpenAiResponses, Sealed};
use crate::providers::protocol::batch::Format;
use crate::providers::protocol::{messages, openai};

impl BatchApi for Anthropic {
    const FORMAT: &'static Format = &messages::batch::FORMAT;
}

impl Batch<Anthropic> {
    /// Builds the HTTP request that creates the batch. It carries the headers that were set on the
    /// batch's requests. [The module](crate::batch) has an example.
    ///
    /// # Errors
    ///
    /// For an empty batch, a bad base URL, and a missing or malformed key.
    pub fn encode(&self) -> Result<http::Request<Vec<u8>>, Error> {
        let (shared, body) = self.payload.parts()?;
        let endpoint =
            self.api.endpoint().clone().paths([messages::batch::PATH; 2].map(String::from));
        endpoint.post(endpoint.base()?.clone(), &shared.headers, body.concat())
    }
}

macro_rules! openai_batches {
    ($api:ident, $format:ident at $path:literal) => {
        impl BatchApi for $api {
            const FORMAT: &'static Format = &openai::batch::$format;
        }

        impl Batch<$api> {
            /// Writes and flushes the file to upload with the purpose `batch`.
            ///
            /// # Errors
            ///
            /// The writer's, or [`InvalidInput`](io::ErrorKind::InvalidInput) for an empty batch.
            pub fn write_to(&self, mut writer: impl io::Write) -> io::Result<()> {
                let is_empty = |error| io::Error::new(io::ErrorKind::InvalidInput, error);
                let (_, pieces) = self.payload.parts().map_err(is_empty)?;
                pieces.iter().try_for_each(|piece| writer.write_all(piece))?;
                writer.flush()
            }

            #[doc = concat!("The `endpoint` to create the batch with: `", $path, "`.")]
            pub fn endpoint(&self) -> &'static str {
                $path
            }
        }
    };
}

openai_batches!(OpenAiChat, CHAT at "/v1/chat/completions");
openai_batches!(OpenAiResponses, RESPONSES at "/v1/responses");
