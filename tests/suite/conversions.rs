//! Values that pass through the user's own `Deserialize`, `from` or `deserialize_with`.

use std::net::Ipv4Addr;
use std::sync::atomic::{AtomicBool, Ordering};

use serde::{Deserialize, Deserializer};
use structout::api::{Anthropic, Api};
use structout::{ErrorKind, Request, StructuredOutput, Tools, lenient, parse, tags};

use crate::support::faults;

fn is_even(number: &u8) -> Result<(), &'static str> {
    if number.is_multiple_of(2) { Ok(()) } else { Err("must be even") }
}

#[test]
fn one_value_that_cannot_be_made_hides_no_other_fault() {
    #[derive(Debug, Deserialize)]
    #[serde(try_from = "String")]
    struct Foreign;
    impl TryFrom<String> for Foreign {
        type Error = &'static str;
        fn try_from(_: String) -> Result<Self, Self::Error> {
            Err("no")
        }
    }
    #[derive(Debug, Deserialize, StructuredOutput)]
    #[structout(custom = Self::check)]
    struct Pair {
        low: u8,
    }
    impl Pair {
        fn check(&self) -> Result<(), &'static str> {
            is_even(&self.low)
        }
    }
    #[derive(Debug, Deserialize, StructuredOutput)]
    #[expect(dead_code, reason = "no value is ever made")]
    struct Form {
        #[structout(wire = String)]
        a: Foreign,
        #[structout(wire = String)]
        b: Foreign,
        host: Ipv4Addr,
        #[structout(custom = is_even)]
        count: u8,
        #[structout(inner(custom = is_even))]
        counts: Vec<u8>,
        pair: Pair,
    }
    assert_eq!(
        faults::<Form>(r#"{"a":"x","b":"y","host":"z","count":1,"counts":[2,3],"pair":{"low":1}}"#),
        [
            "/a type: is not valid: no",
            "/b type: is not valid: no",
            "/host format: must be an IPv4 address",
            "/count custom: must be even",
            "/counts/1 custom: must be even",
            "/pair custom: must be even",
        ]
    );
}

#[test]
fn a_rule_on_the_json_is_checked_on_the_json() {
    fn milliseconds<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u64, D::Error> {
        u64::deserialize(deserializer).map(|seconds| seconds * 1000)
    }
    #[derive(Debug, Deserialize, StructuredOutput)]
    #[serde(from = "u8")]
    struct Halved(#[structout(range(min = 10))] u8);
    impl From<u8> for Halved {
        fn from(whole: u8) -> Self {
            Self(whole / 2)
        }
    }
    #[derive(Debug, Deserialize, StructuredOutput)]
    struct Job {
        #[serde(deserialize_with = "milliseconds")]
        #[structout(wire = u64, range(max = 60))]
        timeout: u64,
        #[structout(range(max = 20))]
        share: Halved,
    }
    let job: Job = parse(r#"{"timeout":30,"share":10}"#).unwrap();
    assert_eq!((job.timeout, job.share.0), (30_000, 5));
    assert_eq!(
        faults::<Job>(r#"{"timeout":61,"share":22}"#),
        ["/timeout range: must be at most 60", "/share range: must be at most 20"]
    );
}

#[test]
fn a_check_that_fails_only_once_is_reported() {
    fn look_up(_: &String) -> Result<(), &'static str> {
        static HAS_FAILED: AtomicBool = AtomicBool::new(false);
        if HAS_FAILED.swap(true, Ordering::Relaxed) { Ok(()) } else { Err("is not known") }
    }
    #[derive(Deserialize, StructuredOutput)]
    struct Raw {
        #[structout(custom = look_up)]
        id: String,
    }
    #[derive(Debug, Deserialize, StructuredOutput)]
    #[serde(from = "Raw")]
    struct Account {
        length: usize,
    }
    impl From<Raw> for Account {
        fn from(raw: Raw) -> Self {
            Self { length: raw.id.len() }
        }
    }
    assert_eq!(faults::<Account>(r#"{"id":"a"}"#), ["/id custom: is not known"]);
    assert_eq!(parse::<Account>(r#"{"id":"a"}"#).unwrap().length, 1);
}

#[derive(Debug, StructuredOutput)]
enum Status {
    InProgress,
    Unknown,
}

impl<'de> Deserialize<'de> for Status {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let is_known = String::deserialize(deserializer)? == "in_progress";
        Ok(if is_known { Self::InProgress } else { Self::Unknown })
    }
}

#[derive(Debug, StructuredOutput)]
enum Numbered {
    High,
}

impl<'de> Deserialize<'de> for Numbered {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        u8::deserialize(deserializer).map(|_| Self::High)
    }
}

#[test]
fn a_deserialize_that_disagrees_with_the_schema_is_found_before_any_request() {
    #[derive(Deserialize, Tools)]
    enum Desk {
        /// Files it.
        File { level: Numbered },
    }
    let api = Anthropic::new("key");
    let ask = || Request::<Vec<Status>>::new("claude-opus-5").user("Go.");
    for error in [
        api.encode(&ask()).unwrap_err(),
        api.encode(&ask().prompted()).unwrap_err(),
        api.encode(&ask().tags()).unwrap_err(),
        parse::<Vec<Status>>(r#"["InProgress"]"#).unwrap_err(),
        lenient::parse::<Status>("InProgress").unwrap_err(),
        tags::parse::<Status>("<result>InProgress</result>").unwrap_err(),
    ] {
        assert_eq!(error.kind(), ErrorKind::BadRequest);
        assert!(error.to_string().contains(r#"`Status` does not read "InProgress""#), "{error}");
    }
    let error =
        api.encode(&Request::text("claude-opus-5").user("Go.").tools::<Desk>()).unwrap_err();
    assert!(error.to_string().contains("`Numbered` reads a number"), "{error}");
}

#[test]
fn a_tag_that_is_read_by_hand_must_agree_too() {
    #[derive(Debug, StructuredOutput)]
    #[serde(tag = "state")]
    enum Task {
        InProgress { share: u8 },
        Unknown,
    }
    impl<'de> Deserialize<'de> for Task {
        fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
            let is_known = serde_json::Value::deserialize(deserializer)?["state"] == "in_progress";
            Ok(if is_known { Self::InProgress { share: 0 } } else { Self::Unknown })
        }
    }
    #[derive(Debug, PartialEq, StructuredOutput)]
    enum Level {
        Low,
    }
    impl<'de> Deserialize<'de> for Level {
        fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
            Box::<serde_json::value::RawValue>::deserialize(deserializer).map(|_| Self::Low)
        }
    }
    assert_eq!(parse::<Vec<Task>>("[]").unwrap_err().kind(), ErrorKind::BadRequest);
    assert_eq!(parse::<Level>(r#""Low""#).unwrap(), Level::Low);
}

#[test]
fn a_set_of_another_type_than_its_wire_drops_nothing_by_accident() {
    use std::collections::{BTreeMap, BTreeSet};
    use std::path::PathBuf;
    fn without_blanks<'de, D: Deserializer<'de>>(from: D) -> Result<BTreeSet<PathBuf>, D::Error> {
        Ok(Vec::<String>::deserialize(from)?
            .iter()
            .filter(|it| !it.is_empty())
            .map(Into::into)
            .collect())
    }
    #[derive(Debug, Deserialize, StructuredOutput)]
    struct Files {
        #[serde(deserialize_with = "without_blanks")]
        #[structout(wire = BTreeSet<String>)]
        paths: BTreeSet<PathBuf>,
        #[structout(wire = Option<BTreeMap<String, u8>>, reshape)]
        sizes: Option<BTreeMap<PathBuf, u8>>,
    }
    let files = parse::<Files>(r#"{"paths":["a","","b"],"sizes":{"a":1,"b":2}}"#).unwrap();
    assert_eq!((files.paths.len(), files.sizes.unwrap().len()), (2, 2));
    let found = faults::<Files>(r#"{"paths":["a/b","a/b/"],"sizes":{"a":1,"a/":2}}"#);
    assert!(
        found[0].starts_with("/paths unique") && found[1].starts_with("/sizes unique"),
        "{found:?}"
    );
}
