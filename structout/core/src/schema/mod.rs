//! Turns a shape into JSON Schema, in `const fn`s.

#![allow(clippy::redundant_pattern_matching, reason = "the const evaluator is slow at calls")]

pub mod agreement;
mod asking;
pub mod branch;
mod budget;
pub mod check;
mod constant;
pub mod decisions;
pub mod dialect;
pub mod need;
pub mod node;
pub mod object;
pub mod provider;
pub mod rules;
mod sharing;
pub mod summary;
pub mod survey;
mod tally;
pub mod template;
pub mod write;

use std::fmt;

use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use self::branch::{Branch, Branches, Form};
pub use self::budget::Budget;
pub use self::constant::{Output, Subject, Written};
use self::node::Node;
pub use self::object::WRAPPER;
pub use self::provider::variety;
pub use self::template::Template;
use self::totals::Measure;
use crate::Targets;
use crate::schema::provider::Provider;
pub use crate::shape::totals;
use crate::shape::{Kind, Link};

/// The JSON Schema of `T` as provider `P` accepts it. It is a constant in the binary.
///
/// ```
/// use structout::{StructuredOutput, provider::OpenAi};
///
/// #[derive(StructuredOutput)]
/// struct Answer { yes: bool }
///
/// const SCHEMA: &str = structout::schema::<Answer, OpenAi>().as_str();
/// assert_eq!(
///     SCHEMA,
///     r#"{"type":"object","properties":{"yes":{"type":"boolean"}},"required":["yes"],"additionalProperties":false}"#,
/// );
/// ```
///
/// An output that is not an object is wrapped as `{"result": …}`, which `parse`
/// unwraps.
///
/// For thousands of properties with descriptions, the compiler may say that constant evaluation is
/// taking a long time. Put `#![allow(long_running_const_eval)]` at the root of your crate.
pub const fn schema<T: Targets<P> + ?Sized, P: Provider>() -> Schema {
    const {
        let Template { name, json, totals, .. } = constant::constant::<T, P>();
        assert!(
            totals.get(Measure::Choices) == 0,
            "this type has a `choice` field, so its schema is known only at run time\nhelp: give the values with Request::choices, and use Api::encode"
        );
        Schema { name, json }
    }
}

/// A JSON Schema, with its properties in the order of the fields.
///
/// A model writes properties in the order of the schema, so keep it: [`as_str`](Self::as_str),
/// [`as_raw`](Self::as_raw) and serializing with `serde_json` all do. A `serde_json::Value` sorts
/// them, unless serde_json's `preserve_order` feature is on.
///
/// ```
/// use structout::{StructuredOutput, provider::Anthropic};
///
/// #[derive(StructuredOutput)]
/// struct SupportTicket {
///     summary: String,
///     assignee: String,
/// }
///
/// let schema = structout::schema::<SupportTicket, Anthropic>();
/// assert_eq!(schema.name(), "support_ticket");
/// assert!(schema.as_str().contains(r#""required":["summary","assignee"]"#));
/// assert_eq!(serde_json::to_string(&schema).unwrap(), schema.as_str());
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Schema {
    name: &'static str,
    json: &'static str,
}

impl Schema {
    /// The schema as compact JSON.
    pub const fn as_str(self) -> &'static str {
        self.json
    }

    /// The type's name in snake case, or its `#[structout(name = "…")]`.
    pub const fn name(self) -> &'static str {
        self.name
    }

    /// The schema for a library that takes raw JSON.
    pub fn as_raw(self) -> &'static RawValue {
        serde_json::from_str(self.json).expect("a schema is valid JSON")
    }
}

impl Serialize for Schema {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.as_raw().serialize(serializer)
    }
}

impl fmt::Display for Schema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.json)
    }
}

impl fmt::Debug for Schema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Schema({}: {})", self.name, self.json)
    }
}

/// Providers take only one plain object as an output, so anything else is put in one.
pub const fn is_wrapped(output: Link) -> bool {
    let node = Node::root(output);
    if node.nullable || !matches!(node.shape.kind, Kind::Struct(_) | Kind::Enum(..)) {
        return true;
    }
    // The variants that `max_depth` leaves out count too, since the reader accepts them.
    let node = Node { last_level: false, ..node };
    let mut branches = Branches::of(&node);
    match &branches.next() {
        Some(Branch { form: Form::Object(_), node }) => {
            matches!(node.shape.kind, Kind::Tuple(_)) || branches.has_more()
        }
        _ => true,
    }
}
