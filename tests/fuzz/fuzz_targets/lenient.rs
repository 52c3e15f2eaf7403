//! The first byte picks an output, the second a place to cut, and the rest is the text.
//! The seeds of `parser` suit it too.

#![no_main]

use std::fmt::Debug;

use serde::de::DeserializeOwned;
use structout::{StructuredOutput, lenient};
use structout_fuzz::outputs::{Flat, Loose, Plain, Tables, Tagged, Tree, Untagged};

const CHECKS: [fn(&str, u8); 8] = [
    check::<Plain>,
    check::<Tagged>,
    check::<Loose>,
    check::<Flat>,
    check::<Tables>,
    check::<Tree>,
    check::<Vec<String>>,
    check::<Untagged>,
];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [output, cut, text @ ..] = input else { return };
    CHECKS[usize::from(*output) % CHECKS.len()](&String::from_utf8_lossy(text), *cut);
});

fn check<T: StructuredOutput + DeserializeOwned + PartialEq + Debug>(text: &str, cut: u8) {
    let read = lenient::parse::<T>(text);
    let Ok(strict) = structout::parse::<T>(text) else { return };
    let read = read.expect("the strict reader takes it");
    assert_eq!((&read.value, &*read.repairs), (&strict, &[][..]));

    // The start of a bare number is a number.
    let document = text.trim();
    if document.ends_with(['}', ']', '"']) {
        let prefix =
            &document[..document.floor_char_boundary(document.len() * usize::from(cut) / 256)];
        let read = lenient::parse::<T>(prefix);
        assert!(read.is_err(), "{prefix} is cut off, but gave {read:?}");
    }
}
