//! Asks about a part of a request's document, for code that reads a long one in parts, as `extract`
//! does. Needs the feature `excerpt`.
//!
//! An excerpt may hold only some of a `T`. So the model may leave out each single value, and rules about
//! a whole list or struct are not asked for. The items of a list keep all of theirs.
//!
//! ```
//! use structout::api::{self, Api};
//! use structout::excerpt::Piece;
//!
//! #[derive(serde::Deserialize, structout::StructuredOutput)]
//! struct Minutes { chair: String, votes: Vec<u8> }
//!
//! let api = api::Anthropic::new("key");
//! let request = structout::Request::<Minutes>::new("claude-opus-5")
//!     .document("minutes", "Ada chairs. 7 vote for it.");
//! let excerpts = request.excerpts(&api)?;
//! let second = excerpts.request(12..26, 12..26);
//!
//! # let text = r#"{\"chair\":null,\"votes\":[7]}"#;
//! # let body = format!(r#"{{"content":[{{"type":"text","text":"{text}"}}],"stop_reason":"end_turn"}}"#);
//! # let response = http::Response::new(body.into_bytes());
//! let Piece::Object(fields) = api.decode(&second, &response)?.value else { panic!() };
//! assert!(matches!(fields[0].1, Piece::Absent { .. }));
//! assert_eq!(excerpts.whole(r#"{"chair":"Ada","votes":[7]}"#)?.votes, [7]);
//! # Ok::<(), structout::Error>(())
//! ```

mod forms;
mod outline;
mod piece;
mod reading;

use std::fmt;
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use structout_core::json;
use structout_core::schema::agreement;
use structout_core::validate::logged_pointer;

pub use self::forms::Excerpt;
pub(crate) use self::forms::Forms;
pub use self::piece::{Citation, Item, Piece, Single, Slot};
use crate::api::Api;
use crate::mode::{Kind, Mode};
use crate::request::conversation::{Conversation, Message, Part, frame};
use crate::tools::NoTools;
use crate::{Error, Request, StructuredOutput, Violations, read, tree};

/// Makes the requests about one document's parts. [The module](self) has an example.
pub struct Excerpts<'a, T> {
    name: &'a str,
    text: &'a str,
    /// The request without its document and its checks.
    rest: Conversation,
    /// The turn that the document was in, and its place there.
    place: (usize, usize),
    forms: Arc<Forms>,
    output: PhantomData<fn() -> T>,
}

impl<T, M> Request<T, NoTools, M> {
    /// Prepares to ask about parts of the request's longest [`document`](Self::document). Any others
    /// are shown whole with each part.
    ///
    /// # Errors
    ///
    /// [`BadRequest`](crate::ErrorKind::BadRequest) if the request has no document or asks for plain
    /// text, or if a flattened enum is outside its output's lists.
    pub fn excerpts<A: Api>(&self, _api: &A) -> Result<Excerpts<'_, T>, Error>
    where
        M: Mode<T, A::Provider>,
    {
        let conversation = &self.conversation;
        let kind = M::kind(conversation);
        if kind == Kind::Text {
            let problem = "plain text cannot be put together from parts";
            return Err(Error::bad_request(problem, "ask for a type, such as Vec<String>"));
        }
        if let Some(output) = M::READS {
            agreement::check(output).map_err(Error::disagreement)?;
            read::require_sources(output, &conversation.sources)?;
        }
        let Some((name, text, place)) = conversation.longest_document() else {
            let problem = "the request has no document to read in parts";
            return Err(Error::bad_request(problem, "add it with .document(…)"));
        };
        conversation.check_sources_are_shown()?;
        let forms = Forms::of_output(M::READS, conversation.untyped(), kind, self.prompted)?;
        let mut rest = conversation.clone();
        rest.checks = Default::default();
        rest.sources.remove(name);
        #[cfg(feature = "confidence")]
        if rest.sureness.threshold.is_none() {
            // Nothing would use it, and it can cost several readings.
            rest.sureness = Default::default();
        }
        let mut excerpts =
            Excerpts { name, text, rest, place, forms: Arc::new(forms), output: PhantomData };
        excerpts.take_document_out();
        Ok(excerpts)
    }
}

impl<'a, T> Excerpts<'a, T> {
    /// The document's name.
    pub fn name(&self) -> &'a str {
        self.name
    }

    /// The document's text.
    pub fn text(&self) -> &'a str {
        self.text
    }

    /// Leaves an empty part in the document's place. It gets any cache breakpoint that came later, as
    /// what follows it differs in each request.
    fn take_document_out(&mut self) {
        let (turn, index) = self.place;
        let mut lifetime = None;
        for (position, message) in self.rest.history.messages_mut().iter_mut().enumerate() {
            let Message::User(parts) = message else { continue };
            for (_, part) in
                parts.iter_mut().enumerate().filter(|it| (position, it.0) >= self.place)
            {
                lifetime = lifetime.or(part.cache.take());
            }
        }
        *parts_of(&mut self.rest, turn).get_mut(index).expect("it was found there") =
            Part { cache: lifetime, ..Part::text(String::new()) };
    }

    /// The request for what the bytes `own` of the document hold. The rest of `shown` is its context,
    /// and the ranges of the answer's quotes count from the start of `shown`.
    ///
    /// # Panics
    ///
    /// If `own` is not within `shown`, or that is not a slice of the text.
    pub fn request(
        &self,
        own: Range<usize>,
        shown: Range<usize>,
    ) -> Request<Piece, NoTools, Excerpt> {
        let Self { name, text, .. } = *self;
        let instructions = format!(
            "Below is one part of the document \"{name}\". Other requests read the rest. Give only what \
             this part holds, with lists in the order of the text. Where it holds nothing for a field, give \
             no value or an empty list. Any text before or after the part is only context: use it to \
             finish an item that begins in the part, and give no item that begins in it."
        );
        let context = |side: &str, range: Range<usize>| {
            let text = Some(&text[range]).filter(|text| !text.trim().is_empty());
            text.map(|text| frame(&format!("context {side} the part"), text))
        };
        let frames = [
            context("before", shown.start..own.start),
            Some(frame(name, &text[own.clone()])),
            context("after", own.end..shown.end),
        ];
        self.with(instructions, frames.into_iter().flatten(), &text[shown], Arc::clone(&self.forms))
    }

    /// The request for single values alone, as when parts disagree on them. Each is given as its key in
    /// the answer and its slot. `passages` stand in the document's place, and are what the answer can quote.
    pub fn request_values(
        &self,
        values: &[(&str, &Slot)],
        question: &str,
        passages: &str,
    ) -> Request<Piece, NoTools, Excerpt> {
        let frames = (!passages.trim().is_empty()).then(|| frame(self.name, passages));
        let forms = Arc::new(Forms::of_slots(&self.forms, values));
        self.with(question.to_owned(), frames.into_iter(), passages, forms)
    }

    fn with(
        &self,
        instructions: String,
        frames: impl Iterator<Item = String>,
        source: &str,
        forms: Arc<Forms>,
    ) -> Request<Piece, NoTools, Excerpt> {
        let (turn, index) = self.place;
        let mut conversation = self.rest.clone();
        let parts = parts_of(&mut conversation, turn);
        parts[index] = Part { cache: parts[index].cache, ..Part::text(instructions) };
        parts.splice(index + 1..index + 1, frames.map(Part::text));
        conversation.sources.add(self.name, source.to_owned());
        let prompted = forms.prompted();
        conversation.excerpt = Some(forms);
        Request::holding(conversation, prompted)
    }

    /// Reads the JSON that has been put together from [pieces](Piece), and checks all its rules. Its
    /// quotes are not looked for again, and the request's checks are not [run](crate::Client::check).
    ///
    /// # Errors
    ///
    /// [`Invalid`](crate::ErrorKind::Invalid) if it is not a valid `T`.
    pub fn whole(&self, text: &str) -> Result<T, Error>
    where
        T: StructuredOutput + DeserializeOwned,
    {
        let read = || -> Result<T, Violations> {
            match self.rest.untyped() {
                Some(schema) => schema.validate_as(json::parse(text)?.root()),
                None => tree::expected_value(text),
            }
        };
        read().map_err(|violations| {
            Error::invalid(violations).of_type(self.rest.shape_or(Some(T::SHAPE)))
        })
    }

    /// A `pointer` into the whole value as an error prints it, with `*` for each key that is data.
    pub fn printable(&self, pointer: &str) -> String
    where
        T: StructuredOutput,
    {
        logged_pointer(self.rest.untyped().map_or(T::SHAPE, |output| output.link()), pointer)
    }
}

fn parts_of(conversation: &mut Conversation, turn: usize) -> &mut Vec<Part> {
    match &mut conversation.history.messages_mut()[turn] {
        Message::User(parts) => parts,
        Message::Model(_) => unreachable!("a document is in a turn of the user's"),
    }
}

impl<T> fmt::Debug for Excerpts<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Excerpts").field("bytes", &self.text.len()).finish_non_exhaustive()
    }
}
