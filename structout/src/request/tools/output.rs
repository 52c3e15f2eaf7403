use std::error::Error;
use std::fmt;

use serde::Serialize;

use crate::request::conversation::{Attachment, File, Outcome};

type Failure = Box<dyn Error + Send + Sync>;

/// A tool's output with images or PDFs, or the one type for a handler whose tools give different ones.
///
/// A handler can also return any `Serialize` value, or an [`Attachment`] alone.
///
/// ```
/// use structout::{Attachment, tools::ToolOutput};
/// # let bytes = b"%PDF-1.7";
///
/// let output = ToolOutput::new("Invoice 17, of 3 May.").attach(Attachment::pdf(bytes));
/// ```
#[must_use]
pub struct ToolOutput {
    outcome: Result<Outcome, Failure>,
    pub(crate) attachments: Vec<File>,
}

impl ToolOutput {
    /// A string is sent as it is, and any other value as JSON. Gemini gives the key `$ref` a meaning of
    /// its own, so a value that has it goes there as JSON in a string.
    pub fn new(value: impl Serialize) -> Self {
        let outcome =
            |json: String| serde_json::from_str(&json).map_or(Outcome::Json(json), Outcome::Text);
        let outcome = serde_json::to_string(&value).map(outcome).map_err(Into::into);
        Self { outcome, attachments: Vec::new() }
    }

    /// Adds an image or a PDF.
    ///
    /// Chat and Gemini 2.5 take no file in a result, and Gemini 3 only the bytes of a PNG, JPEG, WebP
    /// or PDF. There the files follow the results, in a user's turn that names their call. A file that
    /// the API cannot take at all, such as an SVG for Claude, stops the loop with the kind
    /// [`Tool`](crate::ErrorKind::Tool).
    pub fn attach(mut self, Attachment(file): Attachment) -> Self {
        self.attachments.push(file);
        self
    }

    /// The bytes of its text.
    #[cfg(any(feature = "blocking", feature = "client"))]
    pub(crate) fn text_len(&self) -> usize {
        match &self.outcome {
            Ok(Outcome::Text(text) | Outcome::Json(text)) => text.len(),
            _ => 0,
        }
    }

    pub(super) fn checked(self) -> Result<(Outcome, Vec<File>), Failure> {
        match self.attachments.iter().find_map(File::mistake) {
            Some(mistake) => Err(mistake.into()),
            None => Ok((self.outcome?, self.attachments)),
        }
    }
}

impl From<Attachment> for ToolOutput {
    fn from(attachment: Attachment) -> Self {
        Self::new("").attach(attachment)
    }
}

impl fmt::Debug for ToolOutput {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ToolOutput").field("attachments", &self.attachments).finish_non_exhaustive()
    }
}

/// What a handler can return: any `Serialize` value, an [`Attachment`] or a [`ToolOutput`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a tool's output",
    note = "derive `serde::Serialize` for it, or build a `structout::tools::ToolOutput`"
)]
pub trait IntoToolOutput {
    /// Makes the output.
    fn into_tool_output(self) -> ToolOutput;
}

impl<T: Serialize> IntoToolOutput for T {
    fn into_tool_output(self) -> ToolOutput {
        ToolOutput::new(self)
    }
}

impl IntoToolOutput for Attachment {
    fn into_tool_output(self) -> ToolOutput {
        self.into()
    }
}

impl IntoToolOutput for ToolOutput {
    fn into_tool_output(self) -> Self {
        self
    }
}
