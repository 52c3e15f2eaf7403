//! Finds where a server's message begins to quote the request, as some quote all of it.

use std::collections::BTreeMap;

use super::display::SHOWN_CHARS;
use super::letters::{self, RUN};
use crate::conversation::{Conversation, Field, Fields};

/// A text with fewer than `RUN` letters counts as quoted only if all of it is. One shorter than
/// this never counts, as it could be any word.
const SHORTEST_TEXT: usize = 8;
/// Pydantic's errors follow these labels with the input, perhaps shortened too much to be matched.
const INPUT_LABELS: [&str; 3] = ["input_value=", ", 'input': ", ", \"input\": "];

/// The offset in `message` of its first quote of `conversation`, or of the model's `output`.
pub(super) fn start(
    message: &str,
    conversation: &Conversation,
    output: Option<&str>,
) -> Option<usize> {
    let (said, places): (Vec<_>, Vec<_>) =
        letters::placed(message).take(SHOWN_CHARS * size_of::<char>() + RUN).unzip();
    // The runs are collected in reverse, so that one which is repeated keeps its first index.
    let runs: BTreeMap<_, _> = said.windows(RUN).zip(0..said.len()).rev().collect();
    let first_quote = |text: &str| match letters::of(text) {
        own if own.len() >= RUN => own.windows(RUN).filter_map(|run| runs.get(run).copied()).min(),
        own if own.len() >= SHORTEST_TEXT / 2 && text.len() >= SHORTEST_TEXT => {
            said.windows(own.len()).position(|run| run == own)
        }
        _ => None,
    };
    // A choice's values may each be too short to count, so their whole list is looked for too.
    let lists = conversation.choices.lists().filter_map(|list| {
        first_quote(&list.iter().map(|choice| &*choice.value).collect::<Vec<_>>().join(" "))
    });
    let quotes = texts(conversation).chain(output).filter_map(first_quote).chain(lists);
    let labels = INPUT_LABELS.iter().filter_map(|label| Some(message.find(label)? + label.len()));
    quotes.map(|index| places[index].start).chain(labels).min()
}

fn texts(conversation: &Conversation) -> impl Iterator<Item = &str> {
    let choices = conversation.choices.lists().flatten();
    (conversation.texts())
        .chain(choices.flat_map(|choice| [&*choice.value, &choice.description]))
        // A field's short value is a setting, such as `"high"`, which an error must be able to
        // name.
        .chain(values(&conversation.fields).into_iter().filter(|json| json.len() > RUN))
}

/// The values of the user's body fields, which can hold more of the prompt or a hosted tool's key.
fn values(fields: &Fields) -> Vec<&str> {
    let inside = fields.iter().flat_map(|(_, field)| match field {
        Field::Object(fields) => values(fields),
        Field::Other(json) => vec![json.get()],
    });
    inside.collect()
}
