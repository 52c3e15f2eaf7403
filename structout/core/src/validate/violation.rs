//! What is wrong with a value, and where.

use std::collections::HashSet;
use std::fmt;

use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};

use super::discretion::{Discretion, Names, logged_pointer};
use crate::json::{DEEPEST, Fault, Problem};
use crate::shape::Link;

/// The kind of rule that a value broke. It displays and serializes in snake case, as `multiple_of`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Rule {
    /// `range`, or the range of the number's own type.
    Range,
    /// `multiple_of`.
    MultipleOf,
    /// `length`.
    Length,
    /// `pattern`.
    Pattern,
    /// `format`.
    Format,
    /// `unique`, a repeated item in a set, or a repeated key.
    Unique,
    /// `choice`.
    Choice,
    /// A `custom` function.
    Custom,
    /// `quote`.
    Quote,
    /// A request's check.
    Check,
    /// A required field is missing.
    Required,
    /// The value is not of the field's type, or names no variant.
    Type,
    /// The text cannot be read as a document at all.
    Syntax,
    /// The document nests more than 127 levels deep.
    Nesting,
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Range => "range",
            Self::MultipleOf => "multiple_of",
            Self::Length => "length",
            Self::Pattern => "pattern",
            Self::Format => "format",
            Self::Unique => "unique",
            Self::Choice => "choice",
            Self::Custom => "custom",
            Self::Quote => "quote",
            Self::Check => "check",
            Self::Required => "required",
            Self::Type => "type",
            Self::Syntax => "syntax",
            Self::Nesting => "nesting",
        })
    }
}

impl Serialize for Rule {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// One broken rule. It displays as its message, which does not repeat the value, and serializes as
/// its `pointer`, `rule` and `message`. One in a field that is never serialized, or is so by your own code,
/// serializes with the pointer of what holds that field, and no detail.
///
/// ```
/// use structout::{Rule, StructuredOutput};
///
/// #[derive(StructuredOutput)]
/// struct Review {
///     #[structout(range(min = 1, max = 5))]
///     stars: u8,
/// }
///
/// let violations = Review { stars: 9 }.validate().unwrap_err();
/// let violation = violations.iter().next().unwrap();
/// assert_eq!(violation.pointer(), "/stars");
/// assert_eq!(violation.rule(), Rule::Range);
/// assert_eq!(violation.message(), "must be at most 5");
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Violation {
    #[doc(hidden)]
    pub pointer: String,
    #[doc(hidden)]
    pub rule: Rule,
    #[doc(hidden)]
    pub message: String,
    discretion: Discretion,
}

impl Violation {
    pub(super) fn new(pointer: String, rule: Rule, message: String) -> Self {
        Self { pointer, rule, message, discretion: Discretion::default() }
    }

    /// The pointer with no key that a model has written.
    #[doc(hidden)]
    pub fn logged_pointer(&self) -> &str {
        self.discretion.logged.as_ref().unwrap_or(&self.pointer)
    }

    /// The key that the message repeats from the JSON, as it is spelled there.
    #[doc(hidden)]
    pub fn stray_key(&self) -> Option<&str> {
        self.discretion.stray_key.as_deref()
    }

    pub(super) fn set_stray_key(&mut self, key: &str) {
        self.discretion.stray_key = Some(key.to_owned());
    }

    /// The JSON Pointer of the value, in the names that JSON uses: `/items/3/unitPrice`.
    /// It is empty for the whole value.
    pub fn pointer(&self) -> &str {
        &self.pointer
    }

    /// The kind of rule.
    pub fn rule(&self) -> Rule {
        self.rule
    }

    /// What the value must be, in words that a model can act on.
    pub fn message(&self) -> &str {
        &self.message
    }
}

impl fmt::Debug for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Violation")
            .field("pointer", &self.pointer)
            .field("rule", &self.rule)
            .field("message", &self.message)
            .finish()
    }
}

impl Serialize for Violation {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (pointer, message) = match &self.discretion.serialized {
            Some(holder) => (holder, "has a private field that is not valid"),
            None => (&self.pointer, &*self.message),
        };
        let mut object = serializer.serialize_struct("Violation", 3)?;
        object.serialize_field("pointer", pointer)?;
        object.serialize_field("rule", &self.rule)?;
        object.serialize_field("message", message)?;
        object.end()
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

/// The rules that a value broke, in the order of its fields: at least one, and at most 100.
///
/// It serializes as an object with the list of `violations`, and `has_more`.
///
/// ```
/// use structout::StructuredOutput;
///
/// #[derive(StructuredOutput)]
/// struct Scores {
///     #[structout(inner(range(max = 5)))]
///     stars: Vec<u8>,
/// }
///
/// let violations = Scores { stars: vec![9, 4, 6] }.validate().unwrap_err();
/// assert_eq!(violations.len(), 2);
/// assert_eq!(violations.to_string(), "/stars/0: must be at most 5; /stars/2: must be at most 5");
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Violations {
    #[serde(rename = "violations")]
    listed: Vec<Violation>,
    has_more: bool,
}

#[expect(clippy::len_without_is_empty, reason = "it is never empty")]
impl Violations {
    /// The most violations that are listed. More are usually one fault repeated down a list, and
    /// would cost memory and tokens.
    #[doc(hidden)]
    pub const MOST: usize = 100;

    /// Drops repeats, so that a rule that two wrappers both state is listed once.
    #[cold]
    pub(super) fn new(mut listed: Vec<Violation>, has_more: bool) -> Self {
        let mut seen = HashSet::new();
        listed.retain(|violation| seen.insert(violation.clone()));
        Self { listed, has_more }
    }

    #[doc(hidden)]
    pub fn one(pointer: String, rule: Rule, message: impl Into<String>) -> Self {
        Self { listed: vec![Violation::new(pointer, rule, message.into())], has_more: false }
    }

    #[doc(hidden)]
    pub fn has(&self, rule: Rule) -> bool {
        self.iter().any(|violation| violation.rule() == rule)
    }

    /// These violations, appended to the `earlier` ones if there are any.
    #[doc(hidden)]
    pub fn after(self, earlier: Option<Self>) -> Self {
        let Some(earlier) = earlier else { return self };
        let has_more = earlier.has_more || self.has_more;
        let mut all = Self::new([earlier.listed, self.listed].concat(), has_more);
        all.has_more |= all.listed.len() > Self::MOST;
        all.listed.truncate(Self::MOST);
        all
    }

    /// Fails with the faults that reading has found, and then those that the checks have.
    #[doc(hidden)]
    pub fn join(read: Option<Self>, checked: Option<Self>) -> Result<(), Self> {
        match checked {
            Some(checked) => Err(checked.after(read)),
            None => read.map_or(Ok(()), Err),
        }
    }

    #[doc(hidden)]
    pub fn under(mut self, pointer: &str) -> Self {
        for violation in &mut self.listed {
            let Violation {
                pointer: own, discretion: Discretion { serialized, logged, .. }, ..
            } = violation;
            for own in [own].into_iter().chain(serialized).chain(logged) {
                own.insert_str(0, pointer);
            }
        }
        self
    }

    /// Says which type they are of, so that they keep its secrets.
    #[doc(hidden)]
    #[cold]
    pub fn of_type(mut self, output: Link) -> Self {
        let names = Names::of(output);
        for violation in &mut self.listed {
            violation.discretion.serialized = names.holder(&violation.pointer);
            violation.discretion.logged = Some(logged_pointer(output, &violation.pointer));
        }
        self
    }

    /// The violations, in order.
    pub fn iter(&self) -> std::slice::Iter<'_, Violation> {
        self.listed.iter()
    }

    /// How many are listed.
    pub fn len(&self) -> usize {
        self.listed.len()
    }

    /// Whether the value has more violations than are listed.
    pub fn has_more(&self) -> bool {
        self.has_more
    }
}

impl<'a> IntoIterator for &'a Violations {
    type Item = &'a Violation;
    type IntoIter = std::slice::Iter<'a, Violation>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl IntoIterator for Violations {
    type Item = Violation;
    type IntoIter = std::vec::IntoIter<Violation>;

    fn into_iter(self) -> Self::IntoIter {
        self.listed.into_iter()
    }
}

/// One line: `pointer: message`, joined by semicolons.
impl fmt::Display for Violations {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, Violation { pointer, message, .. }) in self.iter().enumerate() {
            let before = if index == 0 { "" } else { "; " };
            let after = if pointer.is_empty() { "" } else { ": " };
            write!(f, "{before}{pointer}{after}{message}")?;
        }
        f.write_str(if self.has_more { "; and more" } else { "" })
    }
}

impl std::error::Error for Violations {}

impl From<Fault> for Violations {
    fn from(Fault { offset, pointer, problem }: Fault) -> Self {
        let (rule, message) = match problem {
            Problem::Expected(what) => (
                Rule::Syntax,
                format!("must be valid JSON, but {what} was expected at byte {offset}"),
            ),
            Problem::Ended => {
                (Rule::Syntax, format!("must be complete JSON, but the text ends at byte {offset}"))
            }
            Problem::TooDeep => {
                (Rule::Nesting, format!("must not nest more than {DEEPEST} levels deep"))
            }
        };
        Self::one(pointer, rule, message)
    }
}
