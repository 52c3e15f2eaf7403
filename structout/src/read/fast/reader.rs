//! Takes the values of a text in order, and notes each in an outline if one is wanted.
//!
//! Nothing here is generic, so it is compiled once and not for each of the user's types. Only an
//! optimised build inlines it, as any other would just compile it again in the user's crate.

use structout_core::json::{Content, Cursor, DEEPEST};

use super::outline::{Node, Outline};

/// A method that returns `None` or false has not found what it is named for.
pub(super) struct Reader<'de> {
    cursor: Cursor<'de>,
    outline: Option<Outline<'de>>,
    depth: usize,
    /// No member of the innermost list or object has begun, so no comma is due.
    is_at_start: bool,
    has_failed: bool,
}

/// A number, as the widest type of its kind.
pub(super) enum Number<'de> {
    Unsigned(u64),
    Signed(i64),
    /// The text of any other number, `-0` included.
    Float(&'de str),
}

impl<'de> Reader<'de> {
    pub(super) fn new(text: &'de str, is_outlined: bool) -> Self {
        Self {
            cursor: Cursor::new(text),
            outline: is_outlined.then(|| Outline::sized_for(text)),
            depth: 0,
            is_at_start: false,
            has_failed: false,
        }
    }

    /// Whether all of the text has been read with no error.
    pub(super) fn is_finished(&mut self) -> bool {
        !self.has_failed && self.cursor.peek().is_none()
    }

    pub(super) fn outline(&mut self) -> Option<&mut Outline<'de>> {
        self.outline.as_mut()
    }

    /// Ends the reading for good, so that an error counts even if a type swallows it.
    #[cold]
    pub(super) fn fail(&mut self) {
        self.has_failed = true;
        self.cursor.skip_to_end();
    }

    /// Fails, and gives an error for serde. Nobody sees it, as the guided path then decides.
    #[cold]
    pub(super) fn error(&mut self) -> serde_json::Error {
        self.fail();
        serde::de::Error::custom("")
    }

    #[cfg_attr(not(debug_assertions), inline)]
    pub(super) fn peek(&mut self) -> Option<u8> {
        self.cursor.peek()
    }

    #[cfg_attr(not(debug_assertions), inline)]
    fn note(&mut self, node: Node<'de>) {
        if let Some(outline) = &mut self.outline {
            outline.push(node);
        }
    }

    #[cfg_attr(not(debug_assertions), inline)]
    pub(super) fn null(&mut self) -> bool {
        let is_null = self.cursor.take_word("null");
        if is_null {
            self.note(Node::Null);
        }
        is_null
    }

    #[cfg_attr(not(debug_assertions), inline)]
    pub(super) fn bool(&mut self) -> Option<bool> {
        self.note(Node::Bool);
        let value = self.cursor.take_word("true");
        (value || self.cursor.take_word("false")).then_some(value)
    }

    #[cfg_attr(not(debug_assertions), inline)]
    pub(super) fn string(&mut self) -> Option<Content<'de, '_>> {
        let content = self.cursor.string()?;
        if let Some(outline) = &mut self.outline {
            outline.push(match content {
                Content::Borrowed(text) => Node::Text(text),
                Content::Unescaped(_) => Node::Escaped,
            });
        }
        Some(content)
    }

    /// Takes a number. The caller notes one that is not an integer, by making a float of it.
    #[cfg_attr(not(debug_assertions), inline)]
    pub(super) fn number(&mut self) -> Option<Number<'de>> {
        let digits = self.cursor.number()?;
        let integer = match digits.parse() {
            Ok(unsigned) => Number::Unsigned(unsigned),
            Err(_) => match digits.parse() {
                Ok(signed @ ..0) => Number::Signed(signed),
                _ => return Some(Number::Float(digits)),
            },
        };
        self.note(Node::Integer);
        Some(integer)
    }

    /// Takes a number that is to be an `i128` or a `u128`, as it is written.
    pub(super) fn wide_integer(&mut self) -> Option<&'de str> {
        self.note(Node::Integer);
        self.cursor.number()
    }

    /// Takes a number and rounds it once, straight to an `f32`.
    pub(super) fn single(&mut self) -> Option<f32> {
        let value: f32 = self.cursor.number()?.parse().ok()?;
        self.note(Node::Float(value.into()));
        value.is_finite().then_some(value)
    }

    /// The value of a [`Number::Float`].
    #[cfg_attr(not(debug_assertions), inline)]
    pub(super) fn double(&mut self, digits: &str) -> Option<f64> {
        let value: f64 = digits.parse().ok()?;
        self.note(Node::Float(value));
        value.is_finite().then_some(value)
    }

    /// As [`double`](Self::double), but with all the digits that serde_json's features keep.
    pub(super) fn any_float(&mut self, digits: &str) -> Option<serde_json::Number> {
        let number: serde_json::Number = digits.parse().ok()?;
        self.note(Node::Float(number.as_f64()?));
        Some(number)
    }

    /// Takes the bracket that opens a list or an object. Returns the index to `close` it with.
    #[cfg_attr(not(debug_assertions), inline)]
    pub(super) fn open(&mut self, bracket: u8) -> Option<usize> {
        if self.depth == DEEPEST || !self.cursor.take(bracket) {
            return None;
        }
        self.depth += 1;
        self.is_at_start = true;
        let Some(outline) = &mut self.outline else { return Some(0) };
        Some(outline.open())
    }

    /// Takes the closing bracket, or fails if the visitor has stopped before it.
    #[cfg_attr(not(debug_assertions), inline)]
    pub(super) fn close(&mut self, bracket: u8, index: usize) {
        if !self.cursor.take(bracket) {
            return self.fail();
        }
        self.depth -= 1;
        self.is_at_start = false;
        if let Some(outline) = &mut self.outline {
            outline.close(index, if bracket == b']' { Node::List } else { Node::Object });
        }
    }

    /// Moves to the next item of a list. If there is none, `close` checks that the list ends.
    #[cfg_attr(not(debug_assertions), inline)]
    pub(super) fn has_item(&mut self) -> bool {
        if std::mem::take(&mut self.is_at_start) {
            !matches!(self.peek(), Some(b']') | None)
        } else {
            self.cursor.take(b',')
        }
    }

    /// Moves to the next key of an object. If there is none, `close` checks that the object ends.
    #[cfg_attr(not(debug_assertions), inline)]
    pub(super) fn has_key(&mut self) -> bool {
        let is_first = std::mem::take(&mut self.is_at_start);
        if !is_first && !self.cursor.take(b',') {
            return false;
        }
        let has_key = self.peek() == Some(b'"');
        if !has_key && !is_first {
            self.fail();
        }
        has_key
    }

    /// Moves from a key to its value, or fails.
    #[cfg_attr(not(debug_assertions), inline)]
    pub(super) fn colon(&mut self) {
        if !self.cursor.take(b':') {
            self.fail();
        }
    }
}
