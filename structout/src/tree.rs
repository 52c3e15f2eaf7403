//! An answer as a tree that knows its lists, maps and enums, for code that compares values field by
//! field with no Rust type. Needs the feature `tree`.
//!
//! JSON alone does not say whether an object is a struct or a map, whether a string is a label, or what a
//! missing field defaults to. A [`Tree`] does, as it is made with the type.
//!
//! ```
//! use structout::api::{self, Api};
//! use structout::tree::Tree;
//! # #[derive(serde::Deserialize, structout::StructuredOutput)]
//! # struct Review { stars: u8, price: f64 }
//! # let text = r#"{\"stars\":5,\"price\":2.0}"#;
//! # let body = format!(r#"{{"content":[{{"type":"text","text":"{text}"}}],"stop_reason":"end_turn"}}"#);
//! # let response = http::Response::new(body.into_bytes());
//!
//! let request = structout::Request::<Review>::new("claude-opus-5").user("Superb, for $2.").with_tree();
//! let reply = api::Anthropic::new("key").decode(&request, &response)?;
//!
//! let expected = Tree::expected::<Review>(r#"{"price":2}"#)?;
//! assert_eq!(reply.tree().unwrap().parts()[1].1.meaning(), expected.parts()[0].1.meaning());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use serde::de::DeserializeOwned;
use structout_core::json::{self, Document, Value};
use structout_core::shape::Link;

pub use crate::read::pairing::{Likeness, pair_items};
use crate::read::tree;
pub use crate::read::tree::{Container, Tree};
use crate::request::conversation::Conversation;
use crate::{Request, StructuredOutput, Violations};

impl Tree {
    /// The tree of any JSON, with no type. It keeps the order of keys, repeated keys and all digits.
    ///
    /// # Errors
    ///
    /// If `text` is not JSON.
    pub fn parse(text: &str) -> Result<Self, Violations> {
        Ok(Self::free_form(json::parse(text)?.root()))
    }

    /// The tree of what a `T` is expected to be. `text` is JSON as serde reads a `T`, with any fields
    /// left out, and the tree lacks those too.
    ///
    /// # Errors
    ///
    /// If `text` has a field that a `T` does not, or one that does not fit its type or its rules.
    pub fn expected<T: StructuredOutput>(text: &str) -> Result<Self, Violations> {
        Self::of_expectation(json::parse(text)?.root(), T::SHAPE)
    }

    /// The tree of a whole `T`. It is as [`expected`](Self::expected), but a field that `text` leaves
    /// out has its default, as in an answer.
    ///
    /// # Errors
    ///
    /// Those of [`expected`](Self::expected).
    pub fn of_value<T: StructuredOutput>(text: &str) -> Result<Self, Violations> {
        let document = json::parse(text)?;
        Self::of_expectation(document.root(), T::SHAPE)?;
        Ok(Self::of_answer(document.root(), T::SHAPE))
    }
}

/// The value that an [expectation](Tree::expected) stands for.
///
/// # Errors
///
/// Those of [`Tree::expected`], and a field that a `T` needs and `text` leaves out.
pub fn expected_value<T: StructuredOutput + DeserializeOwned>(text: &str) -> Result<T, Violations> {
    tree::expected_value(text)
}

impl<T, K, M> Request<T, K, M> {
    /// Has the reply keep its answer as a [tree](crate::Reply::tree) too.
    pub fn with_tree(mut self) -> Self {
        self.conversation.wants_tree = true;
        self
    }

    /// As [`Tree::expected`], but by the request's schema if that came at run time.
    ///
    /// # Errors
    ///
    /// Those of [`Tree::expected`].
    pub fn expected_tree(&self, text: &str) -> Result<Tree, Violations>
    where
        T: StructuredOutput,
    {
        let Some(schema) = self.conversation.untyped() else { return Tree::expected::<T>(text) };
        let (tree, fits) = schema.tree(json::parse(text)?.root());
        fits.map(|()| tree)
    }
}

impl Conversation {
    /// The tree of an answer, if one is wanted. `plain` is the JSON that serde has read, which an answer
    /// in plain `text` does not have.
    pub(crate) fn tree(
        &self,
        output: Option<Link>,
        plain: Option<Document>,
        text: &str,
    ) -> Option<Tree> {
        if !self.wants_tree {
            return None;
        }
        let plain = plain.unwrap_or_else(|| {
            let mut document = Document::default();
            document.push(Value::Text(text));
            document
        });
        Some(match self.untyped() {
            // The schema itself has validated the answer, and has the last word.
            Some(schema) => schema.tree(plain.root()).0,
            None => Tree::of_answer(plain.root(), output.unwrap_or(String::SHAPE)),
        })
    }
}
