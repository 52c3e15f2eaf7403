//! OpenAI's decision API.

#[cfg(any(feature = "blocking", feature = "client"))]
mod script;
mod write;

use std::collections::HashMap;

use serde::Deserialize;
use structout_core::shape::Link;

use super::Protocol;
use super::body::Object;
use super::calls::RawCall;
use super::completion::{Completion, Stop, Text};
use super::decisions::{self, Kind, LastEvent, Picked, Question};
use super::loose::Loose;
use super::model::Profile;
use super::openai::{self, Tokens};
use super::plan::{Format, Plan};
use super::stream::Assembler;
use crate::read::Choices;
use crate::request::conversation::{Abilities, File};
use crate::{Error, Usage};

pub(crate) struct OpenAiDecisions;

impl Protocol for OpenAiDecisions {
    fn name(&self) -> &'static str {
        "openai_decisions"
    }

    fn is_decision(&self) -> bool {
        true
    }

    fn model_lacks(&self, profile: &Profile) -> Abilities {
        openai::model_lacks(profile)
    }

    fn check(&self, plan: &Plan<'_>) -> Result<(), Error> {
        if plan.history.attachments().any(File::is_pdf) {
            return Err(Error::bad_request("OpenAI's decision API takes no PDF", "send its text"));
        }
        decisions::check(plan)
    }

    fn write_body(&self, body: &mut Object<'_>, plan: &Plan<'_>) {
        write::body(body, plan);
    }

    fn write_format(&self, _: &mut Object<'_>, _: &Format) {}

    fn assembler(&self) -> Box<dyn Assembler> {
        Box::<LastEvent>::default()
    }

    #[cfg(any(feature = "blocking", feature = "client"))]
    fn script(&self) -> &'static super::script::Writer {
        &script::WRITER
    }

    fn echo(&self, _: &str, _: &[RawCall<'_>]) -> Option<String> {
        None
    }

    fn read_body<'a>(&self, body: &'a str) -> serde_json::Result<Completion<'a>> {
        Ok(read(body)?.0)
    }

    fn read_answer<'a>(
        &self,
        body: &'a str,
        output: Link,
        choices: &Choices,
    ) -> serde_json::Result<Completion<'a>> {
        let (mut completion, Some(answers)) = read(body)? else { return self.read_body(body) };
        let by_name =
            HashMap::<_, _>::from_iter(answers.iter().map(|answer| (answer.name.clone(), answer)));
        let questions = decisions::questions(output, choices).map_err(serde::de::Error::custom)?;
        decisions::complete(&mut completion, &questions, |question| {
            let nameless = || by_name.get(&None).filter(|it| it.r#type == "refusal");
            by_name.get(&Some(question.name())).or_else(nameless)?.picked(question)
        });
        Ok(completion)
    }
}

fn read(body: &str) -> serde_json::Result<(Completion<'_>, Option<Vec<Answer>>)> {
    let Response { model, answers, usage } = serde_json::from_str(body)?;
    let stop = if answers.is_some() { Stop::Finished } else { Stop::Failed };
    Ok((
        Completion {
            stop,
            model: model.0,
            usage: usage.0.map(Usage::from),
            ..Completion::default()
        },
        answers,
    ))
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
struct Response<'a> {
    model: Loose<Text<'a>>,
    answers: Option<Vec<Answer>>,
    usage: Loose<Tokens>,
}

#[derive(Deserialize)]
struct Answer {
    r#type: String,
    name: Option<String>,
    probability: Option<f64>,
    choice: Option<String>,
    #[serde(default)]
    probabilities: Vec<Probability>,
}

#[derive(Deserialize)]
struct Probability {
    /// A choice's name.
    value: Loose<String>,
    /// A level's name.
    label: Option<String>,
    probability: f64,
}

impl Answer {
    fn picked(&self, question: &Question) -> Option<Picked> {
        let index = |name: &String| question.answers.iter().position(|answer| answer.name == *name);
        match (&*self.r#type, question.kind) {
            ("refusal", _) => Some(Picked::Refusal),
            ("predicate", Kind::YesOrNo) => self.probability.map(Picked::yes_or_no),
            ("choice", Kind::Choice) => {
                let own = self.probabilities.iter().find(|it| it.value.0 == self.choice)?;
                Some(Picked::Answer(index(self.choice.as_ref()?)?, own.probability))
            }
            ("score", Kind::Score) => {
                let level = |it: &Probability| Some((index(it.label.as_ref()?)?, it.probability));
                let levels: Option<Vec<_>> = self.probabilities.iter().map(level).collect();
                Picked::likeliest(levels?.into_iter())
            }
            _ => None,
        }
    }
}
