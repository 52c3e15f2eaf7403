use std::fmt;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde::{Deserialize, Serialize};

const PDF: &str = "application/pdf";

/// An image or a PDF, for [`Request::attach`](crate::Request::attach) or as a tool's output.
/// Clones share the data.
///
/// ```
/// use structout::{Attachment, Request};
/// # #[derive(serde::Deserialize, structout::StructuredOutput)]
/// # struct Invoice { total: u32 }
/// # let bytes = b"%PDF-1.7";
///
/// let request = Request::<Invoice>::new("claude-opus-5")
///     .attach(Attachment::pdf(bytes))
///     .attach(Attachment::image_url("image/png", "https://example.com/stamp.png"))
///     .user("Read this invoice.");
/// ```
#[derive(Clone, Debug)]
pub struct Attachment(pub(crate) File);

/// The data of an [`Attachment`], which a history stores. `Attachment` itself cannot be
/// `Serialize`, or a handler that returned one would have it sent as JSON.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct File {
    pub(crate) media_type: String,
    pub(crate) source: Source,
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Source {
    Base64(#[serde(with = "super::stored::shared")] Arc<str>),
    Url(String),
}

impl Attachment {
    /// An image of a media type such as `image/png`.
    pub fn image(media_type: &str, bytes: impl AsRef<[u8]>) -> Self {
        Self::new(media_type, Source::Base64(BASE64_STANDARD.encode(bytes).into()))
    }

    /// An image that the provider fetches. Gemini must be told its media type.
    pub fn image_url(media_type: &str, url: impl Into<String>) -> Self {
        Self::new(media_type, Source::Url(url.into()))
    }

    /// A PDF document.
    pub fn pdf(bytes: impl AsRef<[u8]>) -> Self {
        Self::image(PDF, bytes)
    }

    /// A PDF document that the provider fetches. The Chat API has no way to take one.
    pub fn pdf_url(url: impl Into<String>) -> Self {
        Self::image_url(PDF, url)
    }

    fn new(media_type: &str, source: Source) -> Self {
        let media_type = media_type.trim().to_ascii_lowercase();
        // Providers take only the registered media types, so common variants are corrected.
        let registered = match &*media_type {
            "image/jpg" | "image/jpe" | "image/jfif" | "image/pjpeg" => "image/jpeg",
            "image/x-png" => "image/png",
            other => other,
        };
        Self(File { media_type: registered.to_owned(), source })
    }
}

impl File {
    pub(crate) fn is_pdf(&self) -> bool {
        self.media_type == PDF
    }

    pub(crate) fn is_url(&self) -> bool {
        matches!(self.source, Source::Url(_))
    }

    pub(crate) fn content(&self) -> &str {
        match &self.source {
            Source::Base64(data) => data,
            Source::Url(url) => url,
        }
    }

    pub(crate) fn mistake(&self) -> Option<&'static str> {
        let is_subtype = |name: &str| {
            !name.is_empty()
                && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte))
        };
        if !self.is_pdf() && !self.media_type.strip_prefix("image/").is_some_and(is_subtype) {
            Some("an image's media type is not of the form image/png")
        } else {
            self.content().trim_start().is_empty().then_some("an attachment is empty")
        }
    }
}

impl fmt::Debug for File {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("File").field("media_type", &self.media_type).finish_non_exhaustive()
    }
}
