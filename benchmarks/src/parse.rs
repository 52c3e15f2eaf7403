//! From a model's text to a value. Only structout validates it.

use std::hint::black_box;

use serde::Serialize;
use serde::de::DeserializeOwned;
use structout::StructuredOutput;

use crate::harness::{Contender, compare};
use crate::invoice::samples;
use crate::streaming::{list, step};

pub fn run() {
    for (name, invoice) in samples() {
        case(&name, &invoice);
    }
    case("Tagged enums, 10 KB", &list(10_000, step));
    case("Tagged enums, 100 KB", &list(100_000, step));
}

fn case<T: StructuredOutput + Serialize + DeserializeOwned + PartialEq>(name: &str, value: &T) {
    let text = &serde_json::to_string(value).unwrap();
    let theirs = || serde_json::from_str::<T>(black_box(text)).unwrap();
    let ours = || structout::parse::<T>(black_box(text)).unwrap();
    assert!(theirs() == *value && ours() == *value);
    compare(name, vec![Contender::new("serde_json", theirs), Contender::new("structout", ours)]);
}
