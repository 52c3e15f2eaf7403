//! Turns an output's shape into questions.

use std::collections::HashSet;

use structout_core::json::{Step, pointer_of};
use structout_core::schema::decisions::{self, MOST_ANSWERS, member};
use structout_core::schema::node::Node;
use structout_core::schema::{WRAPPER, is_wrapped};
use structout_core::shape::Link;
use structout_core::text::Text;

use crate::Error;
use crate::read::Choices;

pub(in crate::providers) struct Question {
    /// The keys that lead to its value in the answer's JSON.
    pub(super) path: Vec<&'static str>,
    pub(in crate::providers) instructions: String,
    pub(in crate::providers) kind: Kind,
    /// For yes or no, these are no and then yes.
    pub(in crate::providers) answers: Vec<Answer>,
}

#[derive(Clone, Copy, PartialEq)]
pub(in crate::providers) enum Kind {
    YesOrNo,
    Choice,
    /// The answers are levels, from the lowest.
    Score,
}

pub(in crate::providers) struct Answer {
    /// What the API knows it by.
    pub(in crate::providers) name: String,
    pub(in crate::providers) description: String,
    /// Its value. It has none if it says that an optional struct is there.
    pub(super) json: Option<String>,
}

impl Question {
    /// The pointer of its value, which no other question has.
    pub(in crate::providers) fn name(&self) -> String {
        pointer_of(self.path.iter().map(|key| Step::Key(key)))
    }
}

impl Answer {
    fn literal(value: impl ToString) -> Self {
        Self { name: value.to_string(), description: String::new(), json: Some(value.to_string()) }
    }

    fn text(name: &str, description: &str) -> Self {
        let json = Some(serde_json::Value::from(name).to_string());
        Self { name: name.to_owned(), description: description.to_owned(), json }
    }
}

pub(in crate::providers) fn of(output: Link, choices: &Choices) -> Result<Vec<Question>, Error> {
    // A type that came at run time, or by way of `api::Any`, has not been checked in the build.
    let fault: &mut Text = &mut Text::<[u8; 1024]>::new();
    decisions::check(output, fault);
    if !fault.is_empty() {
        return Err(Error::bad_request(
            fault.as_str().replace("\nhelp:", ";"),
            "change the type or the API",
        ));
    }
    let mut writer = Writer { choices, questions: Vec::new() };
    let path = Vec::from_iter(is_wrapped(output).then_some(WRAPPER));
    writer.add(&Node::root(output), path, &[])?;
    Ok(writer.questions)
}

struct Writer<'a> {
    choices: &'a Choices,
    questions: Vec<Question>,
}

impl Writer<'_> {
    /// `outer` is what the types and fields around the value say, as each question is read alone.
    fn add(&mut self, node: &Node, path: Vec<&'static str>, outer: &[String]) -> Result<(), Error> {
        let docs = node.docs.as_slice().iter().chain([&node.shape.description]);
        let docs = Vec::from_iter(docs.copied().filter(|text| !text.is_empty())).join("\n");
        let key =
            node.field.filter(|field| !field.flatten && !path.is_empty()).map(|field| field.name);
        let mut lines = outer.to_vec();
        lines.extend(match (key, docs.is_empty()) {
            (Some(key), false) => Some(format!("{key}: {docs}")),
            (Some(key), true) => Some(key.to_owned()),
            (None, is_empty) => (!is_empty).then_some(docs),
        });
        if lines.is_empty() && !node.shape.name.is_empty() {
            lines.push(node.shape.name.to_owned());
        }
        let (mut kind, mut answers) = match decisions::question(node).expect("it has been checked")
        {
            decisions::Question::YesOrNo => {
                (Kind::YesOrNo, [false, true].map(Answer::literal).into())
            }
            decisions::Question::Level(min, max) => {
                (Kind::Score, (min..=max).map(Answer::literal).collect())
            }
            decisions::Question::Label => {
                let variants = node.shape.variants().iter();
                (Kind::Choice, variants.map(|it| Answer::text(it.name, it.description)).collect())
            }
            decisions::Question::Choice(name) => (Kind::Choice, self.choice(name, node.nullable)?),
            decisions::Question::Fields(fields) => {
                if node.nullable {
                    let instructions = format!("{}\nDoes the input have this?", lines.join("\n"));
                    let answers = vec![
                        Answer::literal("null"),
                        Answer { json: None, ..Answer::literal(true) },
                    ];
                    self.questions.push(Question {
                        path: path.clone(),
                        instructions,
                        kind: Kind::YesOrNo,
                        answers,
                    });
                }
                return fields.iter().try_for_each(|field| {
                    let own = path.iter().copied().chain((!field.flatten).then_some(field.name));
                    self.add(&member(node, field), own.collect(), &lines)
                });
            }
        };
        if node.nullable {
            kind = Kind::Choice;
            answers.push(nothing(&answers));
        }
        lines.extend(lines.is_empty().then(|| "The answer".to_owned()));
        self.questions.push(Question { path, instructions: lines.join("\n"), kind, answers });
        Ok(())
    }

    fn choice(&self, name: &str, is_nullable: bool) -> Result<Vec<Answer>, Error> {
        let choices = &self.choices.usable(name).map_err(Error::unusable_choice)?.choices;
        let count = choices.len() + usize::from(is_nullable);
        if !(2..=MOST_ANSWERS).contains(&count) {
            let problem = format!(
                "the choice \"{name}\" gives {count} answers, and a decision API takes 2 to 255"
            );
            return Err(Error::bad_request(
                problem,
                "change its values, or use an API that writes text",
            ));
        }
        Ok(choices.iter().map(|choice| Answer::text(&choice.value, &choice.description)).collect())
    }
}

/// The answer that stands for null, under a name that none of the `others` has.
fn nothing(others: &[Answer]) -> Answer {
    let taken = HashSet::<_>::from_iter(others.iter().map(|answer| answer.name.to_lowercase()));
    let mut name = "null".to_owned();
    while taken.contains(&name) {
        name.push('_');
    }
    let description = "None of the others applies, or the input does not say.".to_owned();
    Answer { name, description, json: Some("null".to_owned()) }
}
