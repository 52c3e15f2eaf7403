//! What is wrong with a value, and where.

use std::collections::HashSet;
use std::fmt::{self, Write};

/// The kind of rule that a value broke.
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
            Self::Required => "required",
            Self::Type => "type",
            Self::Syntax => "syntax",
            Self::Nesting => "nesting",
        })
    }
}

/// One broken rule. It displays as its message, which does not repeat the value.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Violation {
    pub(crate) pointer: String,
    pub(crate) rule: Rule,
    pub(crate) message: String,
}

impl Violation {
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

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

/// Every rule that a value broke, in the order of its fields. There is at least one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violations(Vec<Violation>);

#[expect(clippy::len_without_is_empty, reason = "it is never empty")]
impl Violations {
    pub(crate) fn has(&self, rule: Rule) -> bool {
        self.iter().any(|violation| violation.rule() == rule)
    }

    /// `Ok` if there are none. A rule that two wrappers both state is listed once.
    #[inline]
    pub(crate) fn check(found: Vec<Violation>) -> Result<(), Self> {
        if found.is_empty() { Ok(()) } else { Err(Self::distinct(found)) }
    }

    #[cold]
    fn distinct(mut found: Vec<Violation>) -> Self {
        let mut seen = HashSet::new();
        found.retain(|violation| seen.insert(violation.clone()));
        Self(found)
    }

    pub(crate) fn one(pointer: String, rule: Rule, message: String) -> Self {
        Self(vec![Violation { pointer, rule, message }])
    }

    pub(crate) fn under(mut self, pointer: &str) -> Self {
        self.0.iter_mut().for_each(|violation| violation.pointer.insert_str(0, pointer));
        self
    }

    /// The violations, in order.
    pub fn iter(&self) -> std::slice::Iter<'_, Violation> {
        self.0.iter()
    }

    /// How many there are.
    pub fn len(&self) -> usize {
        self.0.len()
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
        self.0.into_iter()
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
        Ok(())
    }
}

impl std::error::Error for Violations {}

/// One step of a JSON Pointer.
#[derive(Clone, Copy)]
pub enum Step<'a> {
    Key(&'a str),
    Index(usize),
}

pub(crate) fn push_step(pointer: &mut String, step: Step<'_>) {
    // Writing to a `String` cannot fail.
    let _ = match step {
        Step::Key(key) => write!(pointer, "/{}", key.replace('~', "~0").replace('/', "~1")),
        Step::Index(index) => write!(pointer, "/{index}"),
    };
}
