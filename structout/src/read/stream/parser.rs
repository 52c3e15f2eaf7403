use std::fmt;

use serde::de::DeserializeOwned;
use structout_core::json::{Fault, Lexer, Problem, open_pointer, plain_length};
use structout_core::obstacle::{Streaming, Usable};
use structout_core::schema::is_wrapped;
use structout_core::shape::Link;
use structout_core::shape::graph::{Goal, reaches};
use structout_core::validate::{Rule, Violations};

use super::changes::{Change, Logged, Segment, Visibility};
use super::partial::{Edit, Streamable, View, edit};
use super::patch::{Patch, Sent};
use super::tracker::{Feed, Tracker};
use super::visibility;
use crate::read::context::Context;
use crate::read::given::{Given, parse_with};
use crate::read::parse;
use crate::read::table::Guard;
use crate::read::value::{DEFAULT_MAX_BYTES, part};
use crate::{Error, ErrorKind, StructuredOutput};

/// Reads JSON as it arrives, and keeps a typed [`Partial`](crate::Partial) of it up to date.
///
/// ```
/// use structout::{Streamable, StructuredOutput, stream::Parser};
///
/// #[derive(serde::Deserialize, StructuredOutput, Streamable)]
/// struct Report { title: String, score: u8 }
///
/// let mut parser = Parser::<Report>::new();
/// parser.push(br#"{"title":"Du"#)?;
/// assert_eq!(parser.partial().title.as_deref(), Some("Du"));
/// assert_eq!(parser.partial().score, None);
///
/// parser.push(br#"ne","score":5}"#)?;
/// assert_eq!(parser.finish()?.score, 5);
/// # Ok::<(), structout::Error>(())
/// ```
pub struct Parser<T: Streamable> {
    partial: Option<T::Partial>,
    /// This can own a run-time shape and refer into it. The box lets `finish` and `drop` free that
    /// shape, which they could not do to a reference that lies in their argument itself.
    document: Box<Document>,
}

/// The state of a parser that does not depend on the type, and so is compiled once.
struct Document {
    text: String,
    /// The start of a character whose end has not come.
    split: Vec<u8>,
    max_bytes: usize,
    /// What the request gives. For a run-time schema, this owns the shape that the tracker follows.
    given: Given,
    /// Whether serializing the output may hide a part of it.
    conceals: bool,
    lexer: Lexer,
    tracker: Tracker,
    failure: Option<Failure>,
    /// The place of the string that the next plain text would extend.
    growing: Option<usize>,
    sent: Sent,
}

#[derive(Clone, Copy)]
enum Failure {
    Syntax(Problem),
    NotUtf8,
    TooLarge,
}

impl<T: Streamable> Parser<T> {
    /// A parser that has read nothing.
    pub fn new<Proof>() -> Self
    where
        T: Usable<Streaming, Proof>,
    {
        Context::alone::<T>();
        Self::knowing(Given::default())
    }

    pub(crate) fn knowing(given: Given) -> Self {
        let tracker = match given.untyped.as_ref().map(|output| output.link()) {
            Some(link) => Tracker::new(link, is_wrapped(link)),
            None => Tracker::new(T::SHAPE, const { is_wrapped(T::SHAPE) }),
        };
        let document = Document {
            text: String::new(),
            split: Vec::new(),
            max_bytes: DEFAULT_MAX_BYTES,
            given,
            conceals: Guard::of(T::SHAPE).conceals,
            lexer: Lexer::at(0),
            tracker,
            failure: None,
            growing: None,
            sent: Sent::default(),
        };
        Self { partial: T::blank(), document: Box::new(document) }
    }

    /// Limits the size of the document. The default is 64 MiB.
    #[must_use]
    pub fn max_bytes(mut self, limit: usize) -> Self {
        self.document.max_bytes = limit;
        self
    }

    /// Reads the next bytes, which can end anywhere, inside a character or an escape too.
    ///
    /// # Errors
    ///
    /// [`Invalid`](ErrorKind::Invalid), with the offset and the path, as soon as the text is not
    /// JSON, and [`TooLarge`](ErrorKind::TooLarge) past the size limit or 127 levels. After an
    /// error, every push gives it again. A value that does not fit its type is left out of the
    /// partial, and [`finish`](Self::finish) reports it.
    #[inline]
    pub fn push(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.feed(bytes);
        if self.document.failure.is_none() { Ok(()) } else { Err(self.document.error(T::SHAPE)) }
    }

    #[inline]
    pub(crate) fn feed(&mut self, bytes: &[u8]) {
        let Self { partial, document } = self;
        if document.given.untyped.is_some() {
            return document.push(bytes, &mut |_, _| ());
        }
        match document.extend_string(bytes) {
            Some(more) => edit::<T>(partial, &document.tracker.path, Edit::Append(more)),
            None => document.push(bytes, &mut |path, change| edit::<T>(partial, path, change)),
        }
    }

    /// What has arrived so far. For a struct, a list or a string this is its
    /// [`Partial`](crate::Partial), and for any other output an `Option` of it.
    pub fn partial(&self) -> &T::Root {
        T::root(&self.partial)
    }

    /// What has changed in the serialized partial since the last call, to send to a browser. The first
    /// patch replaces the whole document, and so does the first after a stream's restart.
    ///
    /// The patches of an answer, and the time to make them, are linear in its size, however often this
    /// is called. [`Patch`] has an example.
    ///
    /// A patch leads to the partial as it serializes inside a derived type. So an output that is itself
    /// a map is an object there, and one that is a newtype is shown by its own `Serialize`. A field
    /// that the model leaves to its default is in no patch.
    pub fn patch(&mut self) -> Patch {
        self.advance_patch(false)
    }

    /// As [`patch`](Self::patch), for a library that knows only RFC 6902. There is no `append`, so a
    /// string is sent whole each time that it has grown. With long strings, call it less often.
    ///
    /// ```
    /// let mut parser = structout::stream::Parser::<Vec<String>>::new();
    /// parser.push(br#"["Du"#)?;
    /// parser.standard_patch();
    /// parser.push(b"ne")?;
    /// let patch = parser.standard_patch();
    /// assert_eq!(patch.to_string(), r#"[{"op":"replace","path":"/0","value":"Dune"}]"#);
    /// # Ok::<(), structout::Error>(())
    /// ```
    pub fn standard_patch(&mut self) -> Patch {
        self.advance_patch(true)
    }

    fn advance_patch(&mut self, is_standard: bool) -> Patch {
        if std::mem::take(&mut self.document.tracker.has_repeat) {
            self.document.sent = Sent::default();
        }
        let view = self.partial.as_ref().map_or(View::Optional(None), T::view);
        self.document.sent.advance(&view, is_standard)
    }

    /// What the last push changed, in order. It shows no more than the serialized partial does.
    ///
    /// It tells nothing from inside a value or a field that is not serialized as it arrives. A value
    /// that holds one is completed with the JSON of its own `Serialize`, or else not at all.
    ///
    /// ```
    /// use structout::stream::{ChangeKind, Parser};
    ///
    /// let mut parser = Parser::<Vec<String>>::new();
    /// parser.push(br#"["a"#)?;
    /// parser.push(b"bc")?;
    /// let change = parser.changes().next().unwrap();
    /// assert_eq!((&*change.pointer(), change.kind()), ("/0", ChangeKind::Appended("bc")));
    /// # Ok::<(), structout::Error>(())
    /// ```
    pub fn changes(&self) -> impl Iterator<Item = Change<'_>> {
        let Document { text, given, conceals, tracker: Tracker { log, .. }, .. } = &*self.document;
        let visibilities = conceals
            .then(|| log.visibility.get_or_init(|| visibility::of(log, text, &given.context())));
        log.entries.iter().enumerate().filter_map(move |(index, entry)| {
            let serialized = match visibilities.map(|all| &all[index]) {
                None | Some(Visibility::AsWritten) => None,
                Some(Visibility::Hidden) => return None,
                Some(Visibility::Serialized(json)) => Some(json.as_str()),
            };
            Some(Change { log, text, entry, serialized })
        })
    }

    /// The items of type `I`, in any list, that the last push closed, each with its pointer.
    ///
    /// Each is parsed and validated, with the list's `inner` rules. Only a `custom` function that
    /// is not the item's own waits for [`finish`](Self::finish).
    ///
    /// ```
    /// let mut parser = structout::stream::Parser::<Vec<u8>>::new();
    /// parser.push(b"[1,2,3")?;
    /// let items: Vec<u8> = parser.items().map(|(_, item)| item).collect::<Result<_, _>>()?;
    /// assert_eq!(items, [1, 2]);
    /// # Ok::<(), structout::Error>(())
    /// ```
    pub fn items<I: StructuredOutput + DeserializeOwned>(
        &self,
    ) -> impl Iterator<Item = (String, Result<I, Error>)> {
        const {
            assert!(
                reaches(T::SHAPE, Goal::HolderOf(I::SHAPE)),
                "the output holds no item of this type"
            )
        };
        let Document { text, given, tracker: Tracker { log, .. }, .. } = &*self.document;
        log.entries.iter().filter_map(move |(index, entry)| {
            let (Logged::Completed(span), place) = (entry, log.places[*index]) else { return None };
            (matches!(place.segment, Segment::Item(_)) && place.link.id == I::SHAPE.id).then(|| {
                let pointer = log.pointer(*index, text);
                let json = &text[span.clone()];
                let item = parse::alone(I::SHAPE, json, || {
                    let item = part(json, (log.rules(*index), place.embeds), &given.context());
                    item.map_err(|violations| violations.under(&pointer))
                });
                (pointer, item)
            })
        })
    }

    /// The whole, validated value: exactly what [`parse`](crate::parse) gives for the same text.
    ///
    /// # Errors
    ///
    /// Those of [`parse`](crate::parse), and any from [`push`](Self::push).
    pub fn finish(mut self) -> Result<T, Error>
    where
        T: DeserializeOwned,
    {
        let document = &mut self.document;
        if !document.split.is_empty() {
            document.failure.get_or_insert(Failure::NotUtf8);
        }
        if let Some(Failure::NotUtf8 | Failure::TooLarge) = document.failure {
            return Err(document.error(T::SHAPE));
        }
        parse_with(&document.text, &document.given)
    }
}

#[cfg(any(feature = "blocking", feature = "client"))]
impl<T: Streamable> Parser<T> {
    /// Forgets all that has been read. It sets no size limit, as the client limits the response.
    pub(crate) fn restart(&mut self) {
        *self = Self::knowing(self.document.given.clone()).max_bytes(usize::MAX);
    }
}

impl Document {
    /// Takes a chunk that only adds plain text to a string, as most do, without the lexer.
    #[inline]
    fn extend_string<'a>(&mut self, bytes: &'a [u8]) -> Option<&'a str> {
        let place = self.growing?;
        let span = self.text.len()..self.text.len() + bytes.len();
        if bytes.is_empty() || span.end > self.max_bytes || plain_length(bytes) < bytes.len() {
            return None;
        }
        let more = str::from_utf8(bytes).ok()?;
        self.text.push_str(more);
        self.lexer.at = span.end;
        self.tracker.log.clear();
        self.tracker.log.entries.push((place, Logged::Appended(span)));
        Some(more)
    }

    fn push(&mut self, bytes: &[u8], apply: &mut dyn FnMut(&[usize], Edit<'_>)) {
        self.tracker.next_chunk();
        self.growing = None;
        if let Some(Failure::NotUtf8 | Failure::TooLarge) = self.failure {
            return;
        }
        if bytes.len() > self.max_bytes.saturating_sub(self.text.len() + self.split.len()) {
            self.failure.get_or_insert(Failure::TooLarge);
            return;
        }
        let had_failed = self.failure.is_some();
        match str::from_utf8(bytes) {
            Ok(text) if self.split.is_empty() => self.text.push_str(text),
            _ => self.push_split(bytes),
        }
        // Text after a fault is kept but not lexed, so that `finish` can judge it as `parse` would.
        if had_failed {
            return;
        }
        if self.lexer.at == 0 && self.text.starts_with('\u{feff}') {
            self.lexer.at = '\u{feff}'.len_utf8();
        }
        let mut feed = Feed { text: &self.text, given: &self.given, apply };
        if let Err(problem) = self.tracker.run(&mut self.lexer, &mut feed, false) {
            self.failure = Some(Failure::Syntax(problem));
        }
        let is_caught_up = self.lexer.at == self.text.len() && self.split.is_empty();
        if self.lexer.is_in_string() && is_caught_up && self.failure.is_none() {
            self.growing = self.tracker.growing();
        }
    }

    #[cold]
    fn push_split(&mut self, bytes: &[u8]) {
        self.split.extend_from_slice(bytes);
        let whole = self.split.utf8_chunks().next().map_or("", |chunk| chunk.valid());
        self.text.push_str(whole);
        self.split.drain(..whole.len());
        if str::from_utf8(&self.split).is_err_and(|error| error.error_len().is_some()) {
            self.failure.get_or_insert(Failure::NotUtf8);
        }
    }

    #[cold]
    fn error(&self, derived: Link) -> Error {
        let pointer =
            |offset: usize| open_pointer(self.text[..offset].trim_start_matches('\u{feff}'));
        let text = &self.text;
        let offset = self.lexer.at;
        let violations = match self.failure {
            Some(Failure::Syntax(problem)) => {
                Fault { offset, pointer: pointer(offset), problem }.into()
            }
            Some(Failure::NotUtf8) => Violations::one(
                pointer(text.len()),
                Rule::Syntax,
                format!("must be UTF-8, but byte {} is not", text.len()),
            ),
            _ => {
                return Error::new(
                    ErrorKind::TooLarge,
                    format!("the output is over {} bytes", self.max_bytes),
                    "ask for less, or raise max_bytes",
                );
            }
        };
        Error::invalid_text(violations, text, Some(self.given.shape_or(derived)))
    }
}

impl<T: Streamable> Default for Parser<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: Streamable> fmt::Debug for Parser<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Parser")
            .field("bytes_read", &self.document.text.len())
            .finish_non_exhaustive()
    }
}
