//! The texts of an example, each proved by reading it back.
//!
//! The value is only borrowed, and a request can still change its mode and its choices. So every
//! text is made at once, and only the choices are left for `encode` to check.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use structout_core::schema::variety::Variety;
use structout_core::shape::Link;
use structout_core::shape::one_way::holds_one_way;
use structout_core::validate::{Fingerprint, Rule, Violations};

use super::answer::{Answer, Fault};
use super::data::Data;
use super::fitter::fit;
use super::json;
use super::tags::{self, Care};
use crate::read::{self, Choices, Context};
use crate::{Error, StructuredOutput};

/// A longer pointer is cut. An error prints only the start of its text, which must still reach the
/// problem.
const LONGEST_POINTER: usize = 80;

/// How a request's mode has the model write.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Notation {
    #[default]
    Json,
    Tags,
    Text,
    /// JSON for a run-time schema, which each provider can get in another form.
    Fitted(Variety),
}

impl Notation {
    pub(crate) fn sent_to(self, variety: Variety) -> Self {
        if let Self::Fitted(_) = self { Self::Fitted(variety) } else { self }
    }
}

#[derive(Clone, Default)]
pub(crate) struct Examples {
    pub(crate) notation: Notation,
    /// The examples, each with the index of the turn that is its answer.
    pub(crate) turns: Vec<(usize, Arc<Example>)>,
}

pub(crate) struct Example {
    texts: Vec<(Notation, Result<String, Fault>)>,
    chosen: Vec<Chosen>,
}

/// The value of a `choice` field.
struct Chosen {
    pointer: String,
    list: &'static str,
    value: String,
}

#[derive(Clone, Copy)]
enum Reader {
    Strict,
    Lenient,
    Tags,
}

/// What a reader gave, and whether that equals the example, if the two can be compared.
type ReadBack = Result<(Data, Option<bool>), Violations>;

struct Proof<'a> {
    output: Link,
    answer: Answer,
    /// The choices that the example itself uses, since the request's may be set later.
    choices: Choices,
    /// The pointers of the parts that are doubtful.
    doubts: Vec<String>,
    read: &'a dyn Fn(Reader, &str, Context<'_>) -> ReadBack,
}

impl Examples {
    pub(crate) fn check(&self, notation: Notation, choices: &Choices) -> Result<(), Error> {
        self.turns.iter().zip(1..).try_for_each(|((_, example), number)| {
            example.check(notation, choices).map_err(|Fault { pointer, problem }| {
                let place = match pointer.char_indices().nth(LONGEST_POINTER) {
                    Some((end, _)) => format!("{}…", &pointer[..end]),
                    None if pointer.is_empty() => "its value".to_owned(),
                    None => pointer,
                };
                let problem = format!("example {number} cannot be written: {place} {problem}");
                Error::bad_request(
                    problem,
                    "correct it, or write its turns with .user(…) and .assistant(…)",
                )
            })
        })
    }
}

impl Example {
    pub(crate) fn of<T: StructuredOutput + Serialize + DeserializeOwned>(value: &T) -> Self {
        Self::new(T::SHAPE, &Data::of(value), &|reader, text, context| {
            let back: T = match reader {
                Reader::Strict => read::read(text, &context)?,
                Reader::Lenient => read::lenient::read(text, &context.lenient())?,
                Reader::Tags => read::tags::read(text, &context)?.value,
            };
            // The values are compared too, as two that differ can serialize alike, such as under a
            // mask.
            Ok((Data::of(&back), Fingerprint::are_equal(value, &back)))
        })
    }

    fn new(
        output: Link,
        data: &Data,
        read: &dyn Fn(Reader, &str, Context<'_>) -> ReadBack,
    ) -> Self {
        let text = match data {
            Data::Text(text) if !text.trim().is_empty() => Ok(text.clone()),
            _ => Err(Fault::new("is blank")),
        };
        let answer = match fit(data, output) {
            Ok(answer) => answer,
            Err(fault) => {
                return Self::holding([Err(fault.clone()), Err(fault), text], Vec::new());
            }
        };
        let mut chosen = Vec::new();
        let mut doubts = Vec::new();
        answer.visit(&mut String::new(), &mut |pointer, part| {
            doubts.extend(part.is_doubtful.then(|| pointer.to_owned()));
            if let Answer::Text(value, Some(list)) = &part.value {
                chosen.push(Chosen { pointer: pointer.to_owned(), list, value: value.clone() });
            }
        });
        doubts.extend((doubts.is_empty() && holds_one_way(output)).then(String::new));
        let proof = Proof { output, answer, choices: own_choices(&chosen), doubts, read };
        Self::holding([proof.json(), proof.tags(), text], chosen)
    }

    fn holding(texts: [Result<String, Fault>; 3], chosen: Vec<Chosen>) -> Self {
        let notations = [Notation::Json, Notation::Tags, Notation::Text];
        Self { texts: notations.into_iter().zip(texts).collect(), chosen }
    }

    /// An example for a run-time schema, written once for each of `forms`. `prove` checks that a
    /// form's text reads back as `value`.
    #[cfg(feature = "dynamic")]
    pub(crate) fn in_forms(
        value: &serde_json::Value,
        forms: impl Iterator<Item = (Notation, Link)>,
        prove: impl Fn(Link, Option<&str>) -> Result<(), Violations>,
    ) -> Self {
        let data = Data::of(value);
        let write = |link| {
            let text = fit(&data, link).map(|answer| json::write(&answer));
            prove(link, text.as_deref().ok()).map_err(|violations| {
                let first = violations.into_iter().next().expect("a failure has a violation");
                Fault { pointer: first.pointer, problem: first.message }
            })?;
            text
        };
        let mut written = BTreeMap::new();
        let text = |(notation, link): (_, Link)| {
            (notation, written.entry(link.id).or_insert_with(|| write(link)).clone())
        };
        Self { texts: forms.map(text).collect(), chosen: Vec::new() }
    }

    fn written(&self, notation: Notation) -> &Result<String, Fault> {
        let found = self.texts.iter().find(|(own, _)| *own == notation);
        &found.expect("an example has each notation that its request can use").1
    }

    pub(crate) fn text(&self, notation: Notation) -> Option<&str> {
        self.written(notation).as_deref().ok()
    }

    pub(crate) fn is_written_as(&self, text: &str) -> bool {
        self.texts.iter().any(|(_, own)| own.as_deref().is_ok_and(|own| own == text))
    }

    fn check(&self, notation: Notation, choices: &Choices) -> Result<(), Fault> {
        self.written(notation).as_ref().map_err(Fault::clone)?;
        self.chosen.iter().try_for_each(|Chosen { pointer, list, value }| {
            if choices.get(list).and_then(|list| list.named(value)) == Some(value) {
                return Ok(());
            }
            let problem = format!("must be one of the values of the choice \"{list}\"");
            Err(Fault { pointer: pointer.clone(), problem })
        })
    }
}

impl Proof<'_> {
    fn json(&self) -> Result<String, Fault> {
        let text = json::write(&self.answer);
        self.check(Reader::Strict, &text)?;
        self.check(Reader::Lenient, &text).map(|()| text)
    }

    /// Writes the plainest tags that read back correctly, since a model copies what it is shown.
    fn tags(&self) -> Result<String, Fault> {
        let attempt = |care| {
            let text = tags::write(&self.answer, care);
            if text.is_empty() {
                return Err(Fault::new("has no field to write as a tag"));
            }
            self.check(Reader::Tags, &text).map(|()| text)
        };
        attempt(Care::Plain).or_else(|_| attempt(Care::Quoted)).or_else(|_| attempt(Care::Complete))
    }

    fn check(&self, reader: Reader, text: &str) -> Result<(), Fault> {
        let (back, is_equal) =
            (self.read)(reader, text, Context::strict(&self.choices)).map_err(first_fault)?;
        self.answer.compare(&fit(&back, self.output)?)?;
        let (pointer, problem) = match (is_equal, &*self.doubts) {
            (Some(true), _) | (None, []) => return Ok(()),
            (None, [first, ..]) => (
                first.clone(),
                "is serialized by code of your own, which cannot be checked beside a conversion",
            ),
            // The comparison does not say where the values differ, but only the doubtful parts can.
            (Some(false), doubts) => {
                let more = if doubts.len() > 4 { " or another such field" } else { "" };
                let pointers = doubts[..doubts.len().min(4)].join(" or ");
                (pointers + more, "would be read back as another value")
            }
        };
        Err(Fault { pointer, problem: problem.to_owned() })
    }
}

fn own_choices(chosen: &[Chosen]) -> Choices {
    let mut lists: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for it in chosen.iter() {
        lists.entry(it.list).or_default().insert(&*it.value);
    }
    let mut choices = Choices::default();
    for (name, values) in lists {
        choices.set(name, values.into_iter().map(Into::into).collect());
    }
    choices
}

fn first_fault(violations: Violations) -> Fault {
    let first = violations.iter().next().expect("a failure has a violation");
    // The messages of these two rules can come from the user's code and quote the value, so they
    // are replaced.
    let problem = match first.rule() {
        Rule::Custom => "fails its `custom` check",
        Rule::Type => "is serialized in a form that its type does not read",
        _ => first.message(),
    };
    Fault { pointer: first.pointer().to_owned(), problem: problem.to_owned() }
}
