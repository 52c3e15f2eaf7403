//! One small type for each keyword, structure and limit that structout relies on.

use std::collections::BTreeMap;

use serde::Deserialize;
use structout::api::{self, Api};
use structout::blocking::Client;
use structout::{Error, StructuredOutput, Tools, provider};

use crate::Survey;

/// Asks for a struct of each list of fields, under its name.
macro_rules! fields {
    ($survey:ident, $client:ident, $targets:tt $($name:literal { $($field:tt)* })*) => {$({
        #[derive(Deserialize, StructuredOutput)]
        #[structout $targets]
        struct Probe { $($field)* }
        $survey.ask($client, $name, &$survey.request::<Probe>())?;
    })*};
}

#[derive(Deserialize, StructuredOutput)]
enum Label {
    /// The first.
    Low,
    High,
}

#[derive(Deserialize, StructuredOutput)]
#[serde(tag = "kind")]
enum Tagged {
    Go { to: String },
    Stop,
}

#[derive(Deserialize, StructuredOutput)]
#[serde(untagged)]
enum Untagged {
    Number(i64),
    Text(String),
}

/// Large enough to be written once, in `$defs`.
#[rustfmt::skip]
#[derive(Deserialize, StructuredOutput)]
enum Shared {
    A0, A1, A2, A3, A4, A5, A6, A7, A8, A9, B0, B1, B2, B3, B4, B5, B6, B7, B8, B9,
    C0, C1, C2, C3, C4, C5, C6, C7, C8, C9, D0, D1, D2, D3, D4, D5, D6, D7, D8, D9, E0, E1,
}

#[derive(Deserialize, StructuredOutput)]
struct In<T> {
    inner: T,
}

type Thrice<T> = In<In<In<T>>>;
type Listed<T> = In<Option<Vec<T>>>;
type Flag = Option<bool>;

#[derive(Deserialize, StructuredOutput)]
struct Chosen {
    #[structout(choice = "values")]
    value: String,
}

#[derive(Deserialize, Tools)]
enum Desk {
    /// Find an account by its number.
    FindAccount { number: u8 },
    /// Hand over to a person.
    Escalate,
}

pub fn for_all(survey: &mut Survey, client: &Client<api::Any>) -> Result<(), Error> {
    fields! { survey, client, (providers(anthropic, openai, gemini))
        "scalars" { /** A description. */ text: String, whole: i64, real: f64, flag: bool, nothing: () }
        "bounds" { #[structout(range(min = 1, max = 9007199254740991_i64))] value: i64 }
        "exclusive bounds" { #[structout(range(exclusive_min = 0, exclusive_max = 1))] value: f64 }
        "multiple_of" { #[structout(multiple_of = 5)] value: i64 }
        "a string's length" { #[structout(length(min = 1, max = 1000))] value: String }
        "a list that is not empty" { #[structout(length(min = 1))] value: Vec<bool> }
        "a list's length" { #[structout(length(min = 2, max = 900))] value: Vec<bool> }
        "an anchored pattern" { #[structout(pattern = r"^\d{1,100}$")] value: String }
        "a pattern with no anchors" { #[structout(pattern = "é.")] value: String }
        "date-time" { #[structout(format = "date-time")] value: String }
        "date" { #[structout(format = "date")] value: String }
        "time" { #[structout(format = "time")] value: String }
        "duration" { #[structout(format = "duration")] value: String }
        "email" { #[structout(format = "email")] value: String }
        "hostname" { #[structout(format = "hostname")] value: String }
        "ipv4" { #[structout(format = "ipv4")] value: String }
        "ipv6" { #[structout(format = "ipv6")] value: String }
        "uuid" { #[structout(format = "uuid")] value: String }
        "uri" { #[structout(format = "uri")] value: String }
        "an enum" { value: Label }
        "options" { text: Option<String>, label: Option<Label>, object: Option<In<bool>> }
        "a tagged enum" { value: Tagged }
        "an untagged enum" { value: Vec<Untagged> }
        "a described $ref" { /** One. */ first: Shared, second: Shared }
        "a reshaped map and tuple" {
            #[structout(reshape)] map: BTreeMap<String, u8>,
            #[structout(reshape)] pair: (u8, bool),
        }
        "10 levels" { inner: Thrice<Thrice<Thrice<bool>>> }
        "optional lists of objects, nested" { inner: Listed<Listed<Listed<In<bool>>>> }
        "16 unions" {
            a: Flag, b: Flag, c: Flag, d: Flag, e: Flag, f: Flag, g: Flag, h: Flag, i: Flag, j: Flag,
            k: Flag, l: Flag, m: Flag, n: Flag, o: Flag, last: In<Flag>,
        }
    }
    survey.ask(client, "a wrapped list", &survey.request::<Vec<bool>>())?;
    survey.ask(
        client,
        "a choice",
        &survey.request::<Chosen>().choices("values", [("a", "One."), ("b", "")]),
    )?;
    survey.ask(
        client,
        "strict tools beside a schema",
        &survey.request::<In<bool>>().tools::<Desk>(),
    )
}

#[derive(Deserialize, StructuredOutput)]
#[structout(providers(openai, gemini))]
struct Chain {
    next: Option<Box<Chain>>,
}

pub fn for_openai(
    client: &Client<impl Api<Provider = provider::OpenAi>>,
    survey: &mut Survey,
) -> Result<(), Error> {
    survey.ask(client, "recursion", &survey.request::<Chain>())?;
    let values = (0..1000).map(|number| number.to_string());
    survey.ask(client, "1,000 enum values", &survey.request::<Chosen>().choices("values", values))
}

pub fn for_gemini(client: &Client<api::Gemini>, survey: &mut Survey) -> Result<(), Error> {
    fields! { survey, client, (providers(gemini))
        "a map" { value: BTreeMap<String, u8> }
        "a tuple" { value: (u8, bool) }
    }
    survey.ask(client, "recursion", &survey.request::<Chain>())
}
