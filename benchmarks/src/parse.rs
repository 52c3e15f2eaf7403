//! From a model's text to a value. Only structout validates it.

use std::hint::black_box;

use crate::harness::{Contender, compare};
use crate::invoice::{Invoice, samples};

pub fn run() {
    for (case, invoice) in samples() {
        let text = &serde_json::to_string(&invoice).unwrap();
        let theirs = || serde_json::from_str::<Invoice>(black_box(text)).unwrap();
        let ours = || structout::parse::<Invoice>(black_box(text)).unwrap();
        assert!(theirs() == invoice && ours() == invoice);
        compare(
            &case,
            vec![Contender::new("serde_json", theirs), Contender::new("structout", ours)],
        );
    }
}
