//! An output that uses every form, and random values of it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize, Serializer};
use serde_json::json;
use structout::StructuredOutput;

use crate::dice::Dice;

macro_rules! outputs {
    ($($item:item)*) => {$(
        #[derive(Debug, PartialEq, Serialize, Deserialize, StructuredOutput)]
        #[structout(providers(none))]
        $item
    )*};
}

outputs! {
    /// Every field is required, so that a text cut off between two is not a whole answer.
    pub struct Report {
        title: String,
        top_score: i64,
        author: Person,
        readers: Vec<Person>,
        grid: Vec<Vec<String>>,
        weights: Vec<Option<f64>>,
        payments: Vec<Payment>,
        steps: Vec<Step>,
        signal: Signal,
        answers: Vec<Answer>,
        #[serde(serialize_with = "entries")]
        #[structout(reshape)]
        sizes: BTreeMap<String, (u8, bool)>,
        outline: Section,
    }
    pub struct Person { full_name: String, age: Option<u8>, note: Option<String>, labels: Vec<String> }
    pub enum Payment { Cash, Voucher(String), Card { last4: String, is_saved: bool } }
    #[serde(tag = "kind")]
    pub enum Step { Go { to: String }, Visit { to: Vec<u8> }, Stop }
    #[serde(tag = "code", content = "data")]
    pub enum Signal { Level(i8), Words(String), Off }
    #[serde(untagged)]
    pub enum Answer { Count(u32), Point { x: i8, y: i8 }, Words(String) }
    pub struct Section { title: String, note: Option<String>, parts: Vec<Section> }
}

/// A map of tuples, as the schema has it.
fn entries<S: Serializer>(map: &BTreeMap<String, (u8, bool)>, to: S) -> Result<S::Ok, S::Error> {
    to.collect_seq(map.iter().map(|(key, (a, b))| json!({"key": key, "value": {"0": a, "1": b}})))
}

pub fn report(dice: &mut Dice) -> Report {
    let number = dice.bits() as i64;
    Report {
        title: text(dice),
        top_score: dice.pick(&[0, -1, i64::MIN, i64::MAX, number]),
        author: person(dice),
        readers: dice.several(2, person),
        grid: dice.several(2, |dice| dice.several(2, text)),
        weights: dice.several(3, |dice| dice.maybe(|dice| dice.pick(&[0.0, -0.25, 1e21, 1.5e-7]))),
        payments: dice.several(2, |dice| match dice.below(3) {
            0 => Payment::Cash,
            1 => Payment::Voucher(text(dice)),
            _ => Payment::Card { last4: "0042".into(), is_saved: dice.one_in(2) },
        }),
        steps: dice.several(2, |dice| match dice.below(3) {
            0 => Step::Go { to: text(dice) },
            1 => Step::Visit { to: dice.several(2, |dice| dice.bits() as u8) },
            _ => Step::Stop,
        }),
        signal: match dice.below(3) {
            0 => Signal::Level(dice.bits() as i8),
            1 => Signal::Words(text(dice)),
            _ => Signal::Off,
        },
        answers: dice.several(2, |dice| match dice.below(3) {
            0 => Answer::Count(dice.bits() as u32),
            1 => Answer::Point { x: dice.bits() as i8, y: 0 },
            _ => Answer::Words(text(dice)),
        }),
        sizes: dice.several(2, |dice| (text(dice), (7, dice.one_in(2)))).into_iter().collect(),
        outline: section(dice, 2),
    }
}

pub fn person(dice: &mut Dice) -> Person {
    Person {
        full_name: text(dice),
        age: dice.maybe(|dice| dice.bits() as u8),
        note: dice.maybe(text),
        labels: dice.several(2, text),
    }
}

fn section(dice: &mut Dice, depth: usize) -> Section {
    Section {
        title: text(dice),
        note: dice.maybe(text),
        parts: dice.several(depth, |dice| section(dice, depth - 1)),
    }
}

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "word", "two words", " ", "\n", "é日本🦀", "a < b && c > d", "Vec<u8>", "<b>bold</b>", "<br/>",
    "&lt;", "\"", "'", "\\", "`", "```json", "{", "}", "[1,]", "{\"title\":\"x\"}", "null", "true", "42",
    "<title>", "</title>", "<note>x</note>", "<item>", "</item>", "<think>", "</think>", "<![CDATA[",
    "]]>", "<!--", "-->",
];

fn text(dice: &mut Dice) -> String {
    dice.several(3, |dice| dice.pick(PIECES)).concat()
}
