//! Gemini's decision API.

#[cfg(any(feature = "blocking", feature = "client"))]
mod script;
mod write;

use std::collections::HashMap;

use serde::Deserialize;
use structout_core::shape::Link;

use super::Protocol;
use super::body::Object;
use super::calls::RawCall;
use super::completion::{self, Completion, Stop, Text};
use super::decisions::{self, Kind, LastEvent, Picked, Question};
use super::loose::{Count, Loose};
use super::plan::{Entry, Format, Plan};
use super::stream::Assembler;
use crate::read::Choices;
use crate::{Error, Usage};

pub(crate) struct GeminiDecisions;

impl Protocol for GeminiDecisions {
    fn name(&self) -> &'static str {
        "gemini_decisions"
    }

    fn is_decision(&self) -> bool {
        true
    }

    fn check(&self, plan: &Plan<'_>) -> Result<(), Error> {
        decisions::check(plan)?;
        if plan.entries().any(|entry| !matches!(entry, Entry::User(_))) {
            let problem = "Gemini's decision API takes no earlier answers and no examples";
            return Err(Error::bad_request(problem, "describe them in the system text"));
        }
        let is_refused =
            |name: &str| name.is_empty() || name.trim() != name || name.contains(char::is_control);
        let questions = decisions::questions_of(plan)?;
        match questions.iter().find(|it| it.answers.iter().any(|answer| is_refused(&answer.name))) {
            Some(question) => Err(Error::bad_request(
                format!(
                    "{} has a value that is empty, has a control character or has white space at an end, \
                     which Gemini's decision API refuses",
                    question.name()
                ),
                "spell it without",
            )),
            None => Ok(()),
        }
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
        let (mut completion, answers) = read(body)?;
        if let Stop::Finished = completion.stop {
            let questions =
                decisions::questions(output, choices).map_err(serde::de::Error::custom)?;
            decisions::complete(&mut completion, &questions, |it| {
                answers.get(&it.name())?.picked(it)
            });
        }
        Ok(completion)
    }
}

fn read(body: &str) -> serde_json::Result<(Completion<'_>, HashMap<String, Answer>)> {
    let Response { answers, prompt_feedback, usage } = serde_json::from_str(body)?;
    let Feedback { block_reason, block_reason_message } = prompt_feedback.unwrap_or_default();
    let completion = Completion {
        stop: match (&block_reason, &answers) {
            (Some(_), _) => Stop::Early(completion::REFUSED),
            (None, Some(_)) => Stop::Finished,
            (None, None) => Stop::Failed,
        },
        stop_reason: block_reason,
        refusal: block_reason_message,
        usage: usage.0.map(Usage::from),
        ..Completion::default()
    };
    Ok((completion, answers.unwrap_or_default()))
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
struct Response<'a> {
    answers: Option<HashMap<String, Answer>>,
    prompt_feedback: Option<Feedback<'a>>,
    usage: Loose<Tokens>,
}

#[derive(Default, Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
struct Feedback<'a> {
    block_reason: Option<Text<'a>>,
    block_reason_message: Option<Text<'a>>,
}

#[derive(Deserialize)]
struct Answer {
    noul: Option<f64>,
    choice: Option<String>,
    /// By a choice's name, or by a level's index.
    #[serde(default)]
    probabilities: HashMap<String, f64>,
}

impl Answer {
    fn picked(&self, question: &Question) -> Option<Picked> {
        match question.kind {
            Kind::YesOrNo => self.noul.map(Picked::yes_or_no),
            Kind::Choice => {
                let choice = self.choice.as_ref()?;
                let index = question.answers.iter().position(|answer| answer.name == *choice)?;
                Some(Picked::Answer(index, *self.probabilities.get(choice)?))
            }
            Kind::Score => {
                let level = |(index, it): (&String, &f64)| Some((index.parse().ok()?, *it));
                let levels: Option<Vec<_>> = self.probabilities.iter().map(level).collect();
                Picked::likeliest(levels?.into_iter())
            }
        }
    }
}

#[derive(Deserialize)]
struct Tokens {
    total_input_tokens: Count,
    total_output_tokens: Count,
    total_cached_tokens: Count,
    total_thought_tokens: Count,
}

impl From<Tokens> for Usage {
    fn from(tokens: Tokens) -> Self {
        let thoughts = tokens.total_thought_tokens.or_zero();
        Self {
            input_tokens: tokens.total_input_tokens.or_zero(),
            output_tokens: tokens.total_output_tokens.or_zero().saturating_add(thoughts),
            cache_read_tokens: tokens.total_cached_tokens.or_zero(),
            cache_write_tokens: 0,
            reasoning_tokens: thoughts,
        }
    }
}
