//! An answer that arrives in small chunks, with what has arrived read after each.

use std::fmt::Debug;
use std::hint::black_box;

use jiter::{JsonValue, PartialMode};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use structout::stream::Parser;
use structout::{Streamable, StructuredOutput};

use crate::harness::{Contender, compare};

const CHUNK_BYTES: usize = 16;
const SMALL: usize = 100_000;

macro_rules! outputs {
    ($($item:item)*) => {$(
        #[derive(Debug, PartialEq, Serialize, Deserialize, StructuredOutput, Streamable)]
        #[structout(show_partial)]
        $item
    )*};
}

outputs! {
    pub struct List<T> { items: Vec<T> }
    struct Finding { id: u32, title: String, detail: String, severity: Severity, score: f64, tags: Vec<String>, fixed: bool }
    enum Severity { Low, High }
    #[serde(tag = "kind", rename_all = "snake_case")]
    pub enum Step { Search { query: String, limit: u32 }, Write { path: String, text: String }, Stop }
    struct Essay { text: String }
}

pub fn run() {
    for (label, bytes) in [("100 KB", SMALL), ("1 MB", SMALL * 10)] {
        case(&format!("Objects, {label}"), &list(bytes, finding));
        case(&format!("Tagged enums, {label}"), &list(bytes, step));
        case(&format!("One string, {label}"), &essay(bytes));
    }
}

fn case<T: Streamable + Serialize + DeserializeOwned + PartialEq + Debug>(name: &str, value: &T) {
    let text = &serde_json::to_string(value).unwrap();
    assert_eq!(&stream::<T>(text), value);
    let mut contenders = vec![
        Contender::new("serde_json, once", || serde_json::from_str::<T>(black_box(text)).unwrap()),
        Contender::new("structout", || stream::<T>(black_box(text))),
        Contender::new("structout, with a patch for each chunk", || patches::<T>(black_box(text))),
    ];
    // Its cost is quadratic, so one round of the large size would take minutes.
    if text.len() < SMALL * 2 {
        contenders.push(Contender::new("jiter, on each chunk", || reparse(black_box(text))));
    }
    compare(name, contenders);
}

pub fn stream<T: Streamable + DeserializeOwned>(text: &str) -> T {
    let mut parser = Parser::<T>::new();
    for chunk in text.as_bytes().chunks(CHUNK_BYTES) {
        parser.push(chunk).unwrap();
        black_box(parser.partial());
    }
    parser.finish().unwrap()
}

fn patches<T: Streamable>(text: &str) {
    let mut parser = Parser::<T>::new();
    for chunk in text.as_bytes().chunks(CHUNK_BYTES) {
        parser.push(chunk).unwrap();
        black_box(parser.patch().to_string());
    }
}

fn reparse(text: &str) {
    let mut so_far = Vec::new();
    for chunk in text.as_bytes().chunks(CHUNK_BYTES) {
        so_far.extend_from_slice(chunk);
        black_box(JsonValue::parse_with_config(&so_far, false, PartialMode::TrailingStrings))
            .unwrap();
    }
}

pub fn words(seed: usize, count: usize) -> String {
    const WORDS: &str = "the service returns an error when a request has no body and retries do not help \
        because each worker reads its queue in order so one slow job blocks all others at the café";
    let words: Vec<_> = WORDS.split(' ').collect();
    let picked = (0..count).map(|index| words[(seed * 7 + index * (seed % 5 + 1)) % words.len()]);
    picked.collect::<Vec<_>>().join(" ")
}

pub fn list<T: Serialize>(bytes: usize, item: fn(usize) -> T) -> List<T> {
    let mut written = 0;
    let fits = |item: &T| {
        written += serde_json::to_string(item).unwrap().len() + 1;
        written <= bytes
    };
    List { items: (0..).map(item).take_while(fits).collect() }
}

fn finding(index: usize) -> Finding {
    Finding {
        id: index as u32,
        title: words(index, 4),
        detail: words(index + 1, 12 + index % 9),
        severity: if index.is_multiple_of(3) { Severity::High } else { Severity::Low },
        score: (index % 100) as f64 / 100.0,
        tags: (0..index % 4).map(|tag| words(index + tag, 1)).collect(),
        fixed: index.is_multiple_of(2),
    }
}

pub fn step(index: usize) -> Step {
    match index % 5 {
        0 | 2 => Step::Search { query: words(index, 6), limit: index as u32 % 50 },
        1 | 3 => Step::Write { path: format!("notes/{index}.md"), text: words(index, 16) },
        _ => Step::Stop,
    }
}

fn essay(bytes: usize) -> Essay {
    let paragraphs = (0..).map(|index| words(index, 60) + ".\n\n");
    let mut text = String::new();
    for paragraph in paragraphs {
        if text.len() >= bytes {
            break;
        }
        text += &paragraph;
    }
    Essay { text }
}
