//! Inputs with what is expected of them, from JSON Lines or a JSON array.

use std::collections::HashMap;
use std::marker::PhantomData;
use std::path::Path;
use std::{fmt, fs};

use serde::de::DeserializeOwned;

use super::{fault, numbered_lines};
use crate::stored::StableHash;
use crate::tree::{Tree, expected_value};
use crate::{Error, Request, StructuredOutput, Violations};

const FORM: &str =
    r#"write each sample as {"id":…,"input":…,"expected":…}, on a line of its own or in one array"#;

/// An input of the type `I`, and the fields that the `T` for it should have. `Debug` prints only its id.
///
/// `expected` is the JSON that serde reads, and only the fields that it names are scored, at any depth. It
/// names a variant before any of that variant's fields. A key that the type lacks, a value of the wrong kind
/// or a broken rule is an error when the sample is read.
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

    /// Reads objects of `id`, `input` and `expected`, as JSON Lines or as one JSON array. Other keys
    /// and blank lines are passed over.
    ///
    /// # Errors
    ///
    /// [`Eval`](crate::ErrorKind::Eval), with the line or the item, if one is not such an object,
    /// repeats an id, or expects what a `T` cannot be.
    pub fn parse_all(text: &str) -> Result<Vec<Self>, Error> {
        let mut places_of_ids = HashMap::new();
        let mut samples = Vec::new();
        for (place, record) in records(text)? {
            let case = Case::new(&record, &place, Tree::expected::<T>)?;
            if let Some(first) = places_of_ids.insert(case.id.clone(), place.clone()) {
                let problem = format!("{place} has the same id as {first}");
                return Err(fault(problem, "give each sample its own"));
            }
            let input = serde_json::from_str(&case.input).map_err(|source| {
                let problem =
                    format!("{place} has an input that is no `{}`", std::any::type_name::<I>());
                fault(problem, "correct it, or name its type in Sample<T, I>").with_source(source)
            })?;
            samples.push(Self { case, input, output: PhantomData });
        }
        Ok(samples)
    }
}

/// The JSON of each sample, after its place in words, such as `line 3` or `item 3`.
fn records(text: &str) -> Result<Vec<(String, Tree)>, Error> {
    let whole = text.trim_start_matches('\u{feff}');
    if whole.trim_start().starts_with('[') {
        let array = Tree::parse(whole).map_err(|violations| {
            fault("the samples start with [ but are not one JSON array".into(), FORM)
                .with_violations(violations)
        })?;
        let items = (1..).zip(array.parts());
        return Ok(items.map(|(number, (_, it))| (format!("item {number}"), it.clone())).collect());
    }
    let parse = |(number, line)| {
        let record = Tree::parse(line).map_err(|violations| {
            fault(format!("line {number} is not JSON by itself"), FORM).with_violations(violations)
        })?;
        Ok((format!("line {number}"), record))
    };
    numbered_lines(text).map(parse).collect()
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

    pub(super) fn cases(samples: &[Self]) -> Vec<Case> {
        samples.iter().map(|sample| sample.case.clone()).collect()
    }
}

impl Case {
    fn new(
        record: &Tree,
        place: &str,
        expected_tree: fn(&str) -> Result<Tree, Violations>,
    ) -> Result<Self, Error> {
        let at_place = |what: &str, next_step| fault(format!("{place} {what}"), next_step);
        let member = |key: &str| {
            let mut found = record.parts().iter().filter(|(own, _)| own == key);
            match (found.next(), found.next()) {
                (Some((_, value)), None) => Ok(value),
                (None, _) => Err(at_place(&format!("has no \"{key}\""), FORM)),
                _ => Err(at_place(&format!("has \"{key}\" twice"), FORM)),
            }
        };
        let id = member("id")?.to_string();
        let input = member("input")?;
        let expected = member("expected")?;
        let is_number = id.starts_with(|first: char| first == '-' || first.is_ascii_digit());
        let id = if is_number { Ok(id) } else { serde_json::from_str(&id) };
        let expected_json = expected.to_string();
        Ok(Self {
            id: id.map_err(|_| at_place("has an id that is no string or number", FORM))?,
            input: input.to_string(),
            fingerprint: StableHash::default()
                .text(&input.meaning())
                .text(&expected.meaning())
                .to_string(),
            expected: expected_tree(&expected_json).map_err(|violations| {
                at_place("expects what does not fit the type", "correct it")
                    .with_violations(violations)
            })?,
            expected_json,
        })
    }

    /// The case as its request reads it. A sample is parsed before a run-time schema is known.
    pub(super) fn as_expected_by<T: StructuredOutput, K, M>(
        &self,
        request: &Request<T, K, M>,
    ) -> Result<Self, Error> {
        let expected = request.expected_tree(&self.expected_json).map_err(|violations| {
            let problem = format!("the sample {:?} expects what does not fit the schema", self.id);
            fault(problem, "correct it").with_violations(violations)
        })?;
        Ok(Self { expected, ..self.clone() })
    }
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
