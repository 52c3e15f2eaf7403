//! Finds where a server's message begins to quote the request, as some quote all of it.

use std::collections::BTreeMap;
use std::ops::Range;

use super::display::SHOWN_MESSAGE_CHARS;
use super::letters::{self, RUN};
use super::vocabulary;
use crate::request::conversation::{Conversation, Field, Fields};

/// A text with fewer than `RUN` letters counts as quoted only if all of it is. One shorter than
/// this never counts, as it could be any word.
const SHORTEST_TEXT: usize = 8;
/// Pydantic's errors follow these labels with the input, perhaps shortened too much to be matched.
const INPUT_LABELS: [&str; 3] = ["input_value=", ", 'input': ", ", \"input\": "];

/// The offset in `message` of its first quote of `conversation`, or of the model's `output`. What the
/// two share is no quote if it is all in the stock words of errors, as when a prompt asks about the
/// "maximum context length".
pub(super) fn start(
    message: &str,
    conversation: &Conversation,
    output: Option<&str>,
) -> Option<usize> {
    let (said, places): (Vec<_>, Vec<_>) =
        letters::placed(message).take(SHOWN_MESSAGE_CHARS * size_of::<char>() + RUN).unzip();
    let mut shared = Shared::new(&said);
    for text in texts(conversation).chain(output) {
        shared.mark(text);
    }
    // A choice's values may each be too short to count, so their whole list is looked for too.
    for list in conversation.choices.lists() {
        shared.mark(&list.iter().map(|choice| &*choice.value).collect::<Vec<_>>().join(" "));
    }
    let mut passages = shared.passages().map(|it| places[it.start].start..places[it.end - 1].end);
    let quote = passages.find(|passage| !vocabulary::covers(message, passage.clone()));
    let labels = INPUT_LABELS.iter().filter_map(|label| Some(message.find(label)? + label.len()));
    labels.chain(quote.map(|passage| passage.start)).min()
}

/// Which of a message's letters are also in the request.
struct Shared<'a> {
    said: &'a [u8],
    /// The indices at which each run of letters starts, until the request is found to have it.
    unmatched_runs: BTreeMap<&'a [u8], Vec<usize>>,
    is_marked: Vec<bool>,
}

impl<'a> Shared<'a> {
    fn new(said: &'a [u8]) -> Self {
        let mut unmatched_runs = BTreeMap::<_, Vec<_>>::new();
        for (index, run) in said.windows(RUN).enumerate() {
            unmatched_runs.entry(run).or_default().push(index);
        }
        Self { said, unmatched_runs, is_marked: vec![false; said.len()] }
    }

    fn mark(&mut self, text: &str) {
        let own = letters::of(text);
        if own.len() >= RUN {
            for run in own.windows(RUN) {
                for index in self.unmatched_runs.remove(run).unwrap_or_default() {
                    self.is_marked[index..index + RUN].fill(true);
                }
            }
        } else if own.len() >= SHORTEST_TEXT / 2 && text.len() >= SHORTEST_TEXT {
            for (index, run) in self.said.windows(own.len()).enumerate() {
                if run == own {
                    self.is_marked[index..index + own.len()].fill(true);
                }
            }
        }
    }

    /// The ranges of marked letters, in order.
    fn passages(&self) -> impl Iterator<Item = Range<usize>> {
        let mut end = 0;
        self.is_marked.chunk_by(bool::eq).filter_map(move |chunk| {
            end += chunk.len();
            chunk[0].then(|| end - chunk.len()..end)
        })
    }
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
