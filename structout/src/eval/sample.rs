//! Inputs with what is expected of them, from JSON Lines.

use std::borrow::Cow;
use std::collections::HashMap;
use std::marker::PhantomData;
use std::path::Path;
use std::{fmt, fs};

use serde::de::DeserializeOwned;
use structout_core::json::{self, Json, Value};
use structout_core::shape::Link;
use structout_core::text::mix_text;

use super::{fault, numbered_lines};
use crate::read::tree::{Tree, expected_value};
use crate::read::{Untyped, meaning};
use crate::{Error, StructuredOutput, Violations};

const FORM: &str = r#"write each line as {"id":…,"input":…,"expected":…}"#;

/// An input of the type `I`, and the fields that the `T` for it should have. `Debug` prints only its id.
///
/// ```
/// # #[derive(serde::Deserialize, structout::StructuredOutput)]
/// # struct Review { stars: u8, product: Option<String> }
/// use structout::eval::Sample;
///
/// let samples = Sample::<Review>::parse_all(r#"{"id":"a","input":"Superb!","expected":{"stars":5}}"#)?;
/// assert_eq!((samples[0].id(), &**samples[0].input()), ("a", "Superb!"));
///
/// let error = Sample::<Review>::parse_all(r#"{"id":"a","input":"Superb!","expected":{"stars":"5"}}"#);
/// assert!(error.unwrap_err().to_string().starts_with("line 1"));
/// # Ok::<(), structout::Error>(())
/// ```
pub struct Sample<T, I = String> {
    pub(super) case: Case,
    input: I,
    output: PhantomData<fn() -> T>,
}

/// The part of a sample that does not depend on its Rust types.
#[derive(Clone)]
pub(super) struct Case {
    pub(super) id: String,
    pub(super) input: String,
    pub(super) expected: Tree,
    expected_json: String,
    /// A hash of the input and the expectation, by which a baseline shows that it had the same
    /// sample.
    pub(super) fingerprint: String,
}

impl<T: StructuredOutput, I: DeserializeOwned> Sample<T, I> {
    /// Reads a file as [`parse_all`](Self::parse_all) reads a text.
    ///
    /// # Errors
    ///
    /// [`Eval`](crate::ErrorKind::Eval) if the file cannot be read as UTF-8, and those of `parse_all`.
    pub fn read_all(path: impl AsRef<Path>) -> Result<Vec<Self>, Error> {
        let path = path.as_ref();
        Self::parse_all(&fs::read_to_string(path).map_err(|source| {
            let problem = format!("the samples {} cannot be read ({source})", path.display());
            fault(problem, "give the path of a file in UTF-8").with_source(source)
        })?)
    }

    /// Reads JSON Lines of `id`, `input` and `expected`. Other keys and blank lines are passed over.
    ///
    /// # Errors
    ///
    /// [`Eval`](crate::ErrorKind::Eval), with the line, if one is not such an object, repeats an id,
    /// or expects what a `T` cannot be.
    pub fn parse_all(text: &str) -> Result<Vec<Self>, Error> {
        let mut lines_of_ids = HashMap::new();
        let read = |(number, line)| {
            let case = Case::parse(line, number, T::SHAPE)?;
            if let Some(first) = lines_of_ids.insert(case.id.clone(), number) {
                let problem = format!("line {number} has the same id as line {first}");
                return Err(fault(problem, "give each sample its own"));
            }
            let input = serde_json::from_str(&case.input).map_err(|source| {
                let problem = format!(
                    "line {number} has an input that is no `{}`",
                    std::any::type_name::<I>()
                );
                fault(problem, "correct it, or name its type in Sample<T, I>").with_source(source)
            })?;
            Ok(Self { case, input, output: PhantomData })
        };
        numbered_lines(text).map(read).collect()
    }
}

impl<T, I> Sample<T, I> {
    /// The sample's id. An id that was a JSON number is given as its digits.
    pub fn id(&self) -> &str {
        &self.case.id
    }

    /// What a request is made from.
    pub fn input(&self) -> &I {
        &self.input
    }

    /// The expected value as a whole `T`, such as for
    /// [`Request::example`](crate::Request::example).
    ///
    /// # Errors
    ///
    /// [`Eval`](crate::ErrorKind::Eval) if it leaves out a field that a `T` needs.
    pub fn expected(&self) -> Result<T, Error>
    where
        T: StructuredOutput + DeserializeOwned,
    {
        expected_value(&self.case.expected_json).map_err(|source| {
            let problem = format!("the sample {:?} does not expect a whole value", self.id());
            fault(problem, "name all of its fields").with_source(source)
        })
    }
}

impl Case {
    fn parse(line: &str, number: usize, output: Link) -> Result<Self, Error> {
        let because = |what: &str, next_step, violations: Violations| {
            fault_with(format!("line {number} {what}"), next_step, violations)
        };
        let document = json::parse(line).map_err(|it| because("is not JSON", FORM, it.into()))?;
        let member = |key: &str| -> Result<Json<'_>, Error> {
            let mut found = document.root().entries().filter(|(own, _)| *own == key);
            match (found.next(), found.next()) {
                (Some((_, value)), None) => Ok(value),
                (None, _) => Err(fault(format!("line {number} has no \"{key}\""), FORM)),
                _ => Err(fault(format!("line {number} has \"{key}\" twice"), FORM)),
            }
        };
        let (id, input, expected) = (member("id")?, member("input")?, member("expected")?);
        let (Value::Text(id) | Value::Number(id)) = id.value() else {
            return Err(fault(
                format!("line {number} has an id that is no string or number"),
                FORM,
            ));
        };
        Ok(Self {
            id: id.to_owned(),
            input: input.to_string(),
            expected_json: expected.to_string(),
            fingerprint: format!(
                "{:016x}",
                mix_text(mix_text(0, &meaning(input)), &meaning(expected))
            ),
            expected: Tree::of_expectation(expected, output)
                .map_err(|it| because("expects what does not fit the type", "correct it", it))?,
        })
    }

    /// The case as its request's run-time schema reads it, if there is one. A sample is parsed
    /// before that is known.
    pub(super) fn for_schema(&self, schema: Option<&dyn Untyped>) -> Result<Cow<'_, Self>, Error> {
        let Some(schema) = schema else { return Ok(Cow::Borrowed(self)) };
        let unfit = |violations| {
            let problem = format!("the sample {:?} expects what does not fit the schema", self.id);
            fault_with(problem, "correct it", violations)
        };
        let document = json::parse(&self.expected_json).map_err(|it| unfit(it.into()))?;
        let (expected, fits) = schema.tree(document.root());
        fits.map_err(unfit)?;
        Ok(Cow::Owned(Self { expected, ..self.clone() }))
    }
}

fn fault_with(problem: String, next_step: &'static str, violations: Violations) -> Error {
    let mut error = fault(problem, next_step);
    error.0.violations = Some(violations);
    error
}

impl<T, I: Clone> Clone for Sample<T, I> {
    fn clone(&self) -> Self {
        Self { case: self.case.clone(), input: self.input.clone(), output: PhantomData }
    }
}

impl<T, I> fmt::Debug for Sample<T, I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sample").field("id", &self.id()).finish_non_exhaustive()
    }
}
