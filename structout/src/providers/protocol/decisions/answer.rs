//! Writes the results of an output's questions as the JSON that a model would have written.

use super::questions::Question;
use crate::ErrorKind;
use crate::confidence::Token;
use crate::providers::protocol::completion::{self, Cause, Completion, Stop};

const UNANSWERED: Cause = Cause(
    ErrorKind::Protocol,
    "the response lacks a question's answer, or has one that was not offered",
    "see response_body()",
);

/// The result of one question.
pub(in crate::providers) enum Picked {
    /// The index of an answer, and its probability.
    Answer(usize, f64),
    Refusal,
}

impl Picked {
    pub(in crate::providers) fn yes_or_no(yes: f64) -> Self {
        if yes > 0.5 { Self::Answer(1, yes) } else { Self::Answer(0, 1.0 - yes) }
    }

    /// The first of the likeliest. The mean of a score's levels may be one that the model holds unlikely.
    pub(in crate::providers) fn likeliest(all: impl Iterator<Item = (usize, f64)>) -> Option<Self> {
        let best = all.max_by(|a, b| a.1.total_cmp(&b.1).then(b.0.cmp(&a.0)));
        best.map(|(index, probability)| Self::Answer(index, probability))
    }
}

/// Gives `completion` the text that the `results` of its questions make, or the reason why they make none.
pub(in crate::providers) fn complete(
    completion: &mut Completion<'_>,
    questions: &[Question],
    result: impl Fn(&Question) -> Option<Picked>,
) {
    match write(questions, result) {
        Ok(pieces) => {
            completion.text = String::from_iter(pieces.iter().map(|(text, _)| &**text)).into();
            let token =
                |(text, probability): &(String, f64)| Token::new(text.as_bytes(), probability.ln());
            completion.decided_tokens = pieces.iter().map(token).collect();
        }
        Err(cause) => completion.stop = Stop::Early(cause),
    }
}

/// The JSON in pieces, each with its probability.
fn write(
    questions: &[Question],
    result: impl Fn(&Question) -> Option<Picked>,
) -> Result<Vec<(String, f64)>, Cause> {
    let mut pieces = vec![("{".to_owned(), 1.0)];
    let mut open: &[&str] = &[];
    // The optional structs around the question, each with how sure it is to be there, if it is.
    let mut options: Vec<(&[&str], Option<f64>)> = Vec::new();
    for question in questions {
        options.retain(|(path, _)| question.path.starts_with(path));
        let Some(presence) = options.iter().map(|(_, it)| *it).product::<Option<f64>>() else {
            continue;
        };
        let (answer, probability) = match result(question).ok_or(UNANSWERED)? {
            Picked::Refusal => return Err(completion::REFUSED),
            Picked::Answer(_, probability) if !(0.0..=1.0).contains(&probability) => {
                return Err(UNANSWERED);
            }
            Picked::Answer(index, probability) => {
                (question.answers.get(index).ok_or(UNANSWERED)?, probability)
            }
        };
        options.push((&question.path, answer.json.is_none().then_some(probability)));
        let Some(json) = &answer.json else { continue };

        let (key, holders) = question.path.split_last().expect("a root is an object");
        let shared = open.iter().zip(holders).take_while(|(a, b)| a == b).count();
        let mut markup = "}".repeat(open.len() - shared) + if pieces.len() > 1 { "," } else { "" };
        for holder in &holders[shared..] {
            markup += &format!("{}:{{", serde_json::Value::from(*holder));
        }
        markup += &format!("{}:", serde_json::Value::from(*key));
        pieces.extend([(markup, 1.0), (json.clone(), presence * probability)]);
        open = holders;
    }
    pieces.push(("}".repeat(open.len() + 1), 1.0));
    Ok(pieces)
}
