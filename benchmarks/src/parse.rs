//! From a model's text to a value. Only structout validates it.

use std::collections::BTreeMap;
use std::hint::black_box;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use structout::StructuredOutput;

use crate::harness::{Contender, compare};
use crate::invoice::samples;
use crate::steps::{adjacent, internal, reasoned};
use crate::streaming::{List, list, step, words};

trait Output: StructuredOutput + Serialize + DeserializeOwned + PartialEq {}

impl<T: StructuredOutput + Serialize + DeserializeOwned + PartialEq> Output for T {}

/// How an enum at the root is asked for, and so how serde_json has to read it.
#[derive(Serialize, Deserialize)]
struct Wrapped<T> {
    result: T,
}

/// A map sends its whole type down the guided path.
#[derive(PartialEq, Serialize, Deserialize, StructuredOutput)]
#[structout(providers(gemini))]
struct Labelled {
    name: String,
    labels: BTreeMap<String, String>,
}

pub fn run() {
    for (name, invoice) in samples() {
        case(&name, &invoice, written);
    }
    case("Flat tagged enums, 10 KB", &list(10_000, step), written);
    case("Flat tagged enums, 100 KB", &list(100_000, step), written);
    tagged("Internal", internal);
    tagged("Adjacent", adjacent);
    case("Flattened, 10 KB", &list(10_000, reasoned), written);
    case("Maps, 10 KB", &list(10_000, labelled), written);
    case("Internal, 10 KB, an unknown key at the end", &list(10_000, internal), with_a_stray);
}

fn tagged<T: Output>(name: &str, item: fn(usize) -> T) {
    case(&format!("{name}, 10 KB, tag first"), &list(10_000, item), written);
    case(&format!("{name}, 10 KB, tag last"), &list(10_000, item), sorted);
    case(&format!("{name}, 100 KB, tag first"), &list(100_000, item), written);
    case(&format!("{name}, 100 KB, tag last"), &list(100_000, item), sorted);
    roots(&format!("{name}, 5 roots, tag first"), item, written);
    roots(&format!("{name}, 5 roots, tag last"), item, sorted);
}

fn written<T: Serialize>(value: &T) -> String {
    serde_json::to_string(value).unwrap()
}

/// With its keys in the order of the alphabet, which puts `type` last.
fn sorted<T: Serialize>(value: &T) -> String {
    serde_json::to_value(value).unwrap().to_string()
}

/// The fast path reads all of this text before it has to give up.
fn with_a_stray<T: Serialize>(value: &List<T>) -> String {
    format!(r#"{},"note":1}}]}}"#, written(value).strip_suffix("}]}").unwrap())
}

fn labelled(index: usize) -> Labelled {
    let labels = (0..3).map(|at| (format!("key{at}"), words(index + at, 3))).collect();
    Labelled { name: words(index, 4), labels }
}

fn case<T: Output>(name: &str, value: &T, write: fn(&T) -> String) {
    let text = &write(value);
    let theirs = || serde_json::from_str::<T>(black_box(text)).unwrap();
    let ours = || structout::parse::<T>(black_box(text)).unwrap();
    assert!(theirs() == *value && ours() == *value);
    compare(name, vec![Contender::new("serde_json", theirs), Contender::new("structout", ours)]);
}

/// One short reply for each variant, where the cost of a call counts most.
fn roots<T: Output>(name: &str, item: fn(usize) -> T, write: fn(&Wrapped<T>) -> String) {
    let values = || [0, 1, 2, 3, 4].map(item);
    let texts = values().map(|result| write(&Wrapped { result }));
    let texts = || black_box(texts.each_ref());
    let theirs = || texts().map(|text| serde_json::from_str::<Wrapped<T>>(text).unwrap().result);
    let ours = || texts().map(|text| structout::parse::<T>(text).unwrap());
    assert!(theirs() == values() && ours() == values());
    compare(name, vec![Contender::new("serde_json", theirs), Contender::new("structout", ours)]);
}
