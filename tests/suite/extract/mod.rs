//! Long documents, read by scripted models that answer for whatever text they are shown.

mod context;
mod failures;
mod journal;
mod lists;
mod recurring;
#[path = "../../../examples/support/shown.rs"]
mod shown;
mod types;
mod values;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use structout::extract::Extract;
use structout::testing::Script;
use structout::{Client, Request, StructuredOutput, api};

use self::shown::Shown;

#[derive(Debug, Deserialize, PartialEq, Serialize, StructuredOutput)]
struct Contract {
    duties: Vec<Duty>,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize, StructuredOutput)]
struct Duty {
    #[structout(quote = "text")]
    clause: String,
}

const FILLER: &str = "Nothing here binds anyone at all.";

/// A text with each of `sentences` in a paragraph of its own, after some filler.
fn text_of(sentences: impl IntoIterator<Item: AsRef<str>>) -> String {
    String::from_iter(sentences.into_iter().map(|it| format!("{FILLER} {}\n\n", it.as_ref())))
}

fn numbered_duties(count: usize) -> Vec<String> {
    (0..count).map(|number| format!("<Ann shall pay fee {number}.>")).collect()
}

impl Shown {
    /// Each whole stretch between angle brackets. A model that `strays` gives those of the context too.
    fn marked(&self, strays: bool) -> Vec<&str> {
        let starts = self.text.match_indices('<').map(|(start, _)| start);
        let starts = starts.filter(|start| strays || self.own.contains(start));
        starts
            .filter_map(|start| Some(&self.text[start..=start + self.text[start..].find('>')?]))
            .collect()
    }
}

fn duties_in(shown: &Shown, strays: bool) -> Value {
    json!({"duties": Value::from_iter(shown.marked(strays).iter().map(|it| json!({"clause": it})))})
}

/// A model that gives `respond` what it is shown, and the last that it is told.
fn scripted(respond: impl Fn(&Shown, &str) -> Script + Send + Sync + 'static) -> Script {
    Script::from_fn(move |it| respond(&Shown::of(&it.user_texts()[0], "text"), it.last_user_text()))
}

fn model(answer: impl Fn(&Shown) -> Value + Send + Sync + 'static) -> Script {
    scripted(move |shown, _| saying(answer(shown)))
}

fn saying(answer: Value) -> Script {
    Script::new().answer(answer.to_string())
}

fn client(script: &Script) -> Client<api::Anthropic> {
    Client::new(api::Anthropic::new("key")).transport(script.clone())
}

fn extract(script: &Script, part_chars: usize) -> Extract<api::Anthropic> {
    Extract::new(&client(script)).part_chars(part_chars)
}

fn request<T: StructuredOutput + serde::de::DeserializeOwned>(text: &str) -> Request<T> {
    Request::<T>::new("claude-opus-5").system("Read it.").document("text", text)
}

fn clauses(contract: &Contract) -> Vec<&str> {
    contract.duties.iter().map(|duty| &*duty.clause).collect()
}
