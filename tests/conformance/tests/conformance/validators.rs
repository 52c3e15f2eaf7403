//! Our reading of other crates' attributes, against those crates themselves.

use serde::Deserialize;
use serde_json::{Value, json};
use structout::provider::Standard;
use structout::{StructuredOutput, parse, schema};

const TEXTS: &[&str] = &[
    "",
    "a",
    "ab",
    "abcd",
    "abcde",
    "é",
    "éé",
    "ééé",
    "😀",
    "😀😀",
    "日本語",
    "José",
    "a b",
    "a\n",
    "a\r",
    "a_1",
    "12",
    "١٢",
    "\u{85}",
    "\u{feff}",
    "id-7",
    "7-id",
    "a.b",
    "ada@example.org",
    "ada@",
    "https://example.org/a?b",
    "example.org",
    "192.0.2.1",
    "192.0.2.256",
    "2001:db8::1",
];

/// Each rule must give both verdicts on the values, and the same ones as that crate does.
macro_rules! assert_agree {
    ($library:ident, $attribute:ident, $ty:ty, $values:expr; $([$($rule:tt)*])*) => {$({
        #[derive(Deserialize, StructuredOutput, $library::Validate)]
        struct Case {
            #[$attribute($($rule)*)]
            value: $ty,
        }
        let verdicts = Vec::from_iter($values.iter().map(|value| {
            let text = json!({"value": value}).to_string();
            let theirs = $library::Validate::validate(&serde_json::from_str::<Case>(&text).unwrap());
            assert_eq!(parse::<Case>(&text).is_ok(), theirs.is_ok(), "{} on {text}", stringify!($($rule)*));
            theirs.is_ok()
        }));
        assert!(verdicts.contains(&true) && verdicts.contains(&false), "{}", stringify!($($rule)*));
    })*};
}

#[test]
fn garde_gives_the_same_verdicts() {
    assert_agree!(garde, garde, String, TEXTS;
        [length(min = 2, max = 4)] [length(bytes, equal = 4)] [length(chars, min = 2, max = 3)]
        [length(utf16, min = 2, max = 3)] [length(simple, min = 5), length(chars, max = 3)]
        [pattern(r"^\w+$")] [pattern(r"^\d{2}$")] [pattern(r"^\D\W$")] [pattern(r"^\s$")] [pattern("^a.$")]
        [ascii] [alphanumeric] [prefix("id")] [suffix("id")] [contains(".")]
        [email] [url] [ip] [ipv4] [ipv6]);
    assert_agree!(garde, garde, Option<i8>, [None, Some(-1), Some(0), Some(5), Some(6)];
        [range(min = 0, max = 5)] [range(equal = 5)] [required] [inner(range(min = -0))]);
    assert_agree!(garde, garde, Option<Vec<String>>, [None, Some(vec![]), Some(vec!["é"]), Some(vec!["a", "b"])];
        [length(min = 1)] [inner(length(max = 1))] [inner(inner(length(max = 1)))]);
}

#[test]
fn validator_gives_the_same_verdicts() {
    assert_agree!(validator, validate, String, TEXTS;
        [length(min = 2, max = 3)] [length(equal = 1)] [contains(pattern = ".")]
        [does_not_contain(pattern = "a")] [email] [url] [ip] [ip(v4)] [ip(v6)]);
    assert_agree!(validator, validate, Option<f64>, [None, Some(0.0), Some(0.5), Some(1.0), Some(1.5)];
        [range(min = 0.5, max = 1.0)] [range(exclusive_min = 0.0, exclusive_max = 1.0)] [required]);
}

#[test]
fn schemars_gives_the_same_properties() {
    #[derive(StructuredOutput, schemars::JsonSchema)]
    #[expect(dead_code, reason = "only its schemas are compared")]
    struct Both {
        /// Replaced.
        #[schemars(description = "A code.", length(equal = 2), pattern("^[A-Z]+$"))]
        code: String,
        #[schemars(length(min = 1), inner(url))]
        links: Vec<String>,
        #[schemars(required, email)]
        mail: Option<String>,
        #[validate(length(max = 9))]
        #[schemars(length(max = 5))]
        name: String,
        #[schemars(skip)]
        secret: Option<String>,
    }

    let ours: Value = serde_json::from_str(schema::<Both, Standard>().as_str()).unwrap();
    assert_eq!(ours["properties"], schemars::schema_for!(Both).as_value()["properties"]);
}

#[test]
fn well_known_readers_need_no_attribute() {
    #[derive(Debug, PartialEq, Deserialize, StructuredOutput)]
    struct Patch {
        #[serde(default, with = "::serde_with::rust::double_option")]
        due: Option<Option<u8>>,
        #[serde(default, with = "serde_with::rust::unwrap_or_skip")]
        size: Option<u8>,
    }

    let read = |text| parse::<Patch>(text).map(|patch| (patch.due, patch.size)).unwrap();
    assert_eq!(read(r#"{"due":1,"size":2}"#), (Some(Some(1)), Some(2)));
    assert_eq!(read(r#"{"due":null,"size":null}"#), (Some(None), None));
    assert_eq!(read(r#"{"due":{"unchanged":null}}"#), (None, None));
}
