//! A type's own code decides how it is shown, and is given only what a model wrote.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt::{self, Debug};

use serde::{Deserialize, Serialize, Serializer};
use structout::api::{Anthropic, Api};
use structout::stream::{ChangeKind, Parser};
use structout::{Request, Streamable, StructuredOutput};

/// All that a stream shows after each byte: the partial as JSON and as printed, and the changes.
fn shown<T: Streamable<Root: Serialize + Debug>>(text: &str) -> Vec<[String; 3]> {
    let mut parser = Parser::<T>::new();
    let stage = |byte| {
        parser.push(&[byte]).unwrap();
        let json = serde_json::to_string(parser.partial()).unwrap();
        let changes = Vec::from_iter(parser.changes());
        [json, format!("{:?}", parser.partial()), format!("{changes:?}")]
    };
    text.bytes().map(stage).collect()
}

/// Secrets are in the digits 4 to 9. Returns the last partial, as JSON and as printed.
#[track_caller]
fn hiding<T: Streamable<Root: Serialize + Debug>>(text: &str) -> (String, String) {
    let mut stages = shown::<T>(text);
    let is_secret = |letter| ('4'..='9').contains(&letter);
    assert_eq!(stages.iter().flatten().find(|it| it.contains(is_secret)), None);
    let [json, printed, _] = stages.pop().unwrap();
    (json, printed)
}

/// It is masked only if it has the form of a real one, which a made-up value would lack.
#[derive(PartialEq, Eq, PartialOrd, Ord, Deserialize, StructuredOutput, Streamable)]
struct Ssn(String);

impl Serialize for Ssn {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(if self.0.matches('-').count() == 2 { "***" } else { &self.0 })
    }
}

impl Debug for Ssn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("<ssn>")
    }
}

#[derive(Deserialize, StructuredOutput, Streamable)]
struct User {
    name: String,
    pin: String,
}

impl Serialize for User {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map([("name", &self.name)])
    }
}

impl Debug for User {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} with {} digits", self.name, self.pin.len())
    }
}

#[test]
fn a_newtype_and_a_struct_are_shown_by_their_own_code_once_whole() {
    #[derive(StructuredOutput, Streamable)]
    struct Form {
        ssn: Ssn,
        user: User,
        #[structout(reshape)]
        by_ssn: BTreeMap<Ssn, bool>,
    }
    let text = r#"{"ssn":"456-78-9456","user":{"pin":"987","name":"Ada"},"by_ssn":[{"key":"4-5-6","value":true}]}"#;
    let (json, printed) = hiding::<Form>(text);
    assert_eq!(json, r#"{"ssn":"***","user":{"name":"Ada"},"by_ssn":{"***":true}}"#);
    assert!(printed.contains("Some(<ssn>)") && printed.contains("Ada with 3 digits"), "{printed}");

    assert_eq!(hiding::<User>(r#"{"name":"Ada","pin":"987"}"#).0, r#"{"name":"Ada"}"#);
    assert_eq!(hiding::<Vec<Ssn>>(r#"["456-78-9456"]"#).0, "[]");
    assert_eq!(hiding::<BTreeMap<Ssn, bool>>(r#"{"4-5-6":true}"#).0, "[]");
}

#[test]
fn the_fields_of_such_a_struct_fill_in_all_the_same() {
    let mut parser = Parser::<User>::new();
    parser.push(br#"{"name":"Ad"#).unwrap();
    assert_eq!(parser.partial().name.as_deref(), Some("Ad"));
    assert_eq!(format!("{:?}", parser.partial()), "User { .. }");
}

#[test]
fn changes_leave_out_what_is_not_serialized() {
    #[derive(Serialize, Deserialize, StructuredOutput, Streamable)]
    #[structout(show_partial)]
    struct Note {
        #[serde(skip_serializing)]
        private: Vec<String>,
        title: String,
    }
    let mut parser = Parser::<Vec<Note>>::new();
    parser.push(br#"[{"private":["a"],"title":"b"}]"#).unwrap();
    let changes = Vec::from_iter(parser.changes().map(|it| (it.pointer(), it.kind())));
    let expected = [
        ("", ChangeKind::Began),
        ("/0", ChangeKind::Began),
        ("/0/title", ChangeKind::Began),
        ("/0/title", ChangeKind::Appended("b")),
        ("/0/title", ChangeKind::Completed(r#""b""#)),
        ("/0", ChangeKind::Completed(r#"{"title":"b"}"#)),
        ("", ChangeKind::Completed(r#"[{"title":"b"}]"#)),
    ];
    assert_eq!(changes, expected.map(|(pointer, kind)| (pointer.to_owned(), kind)));
}

#[test]
fn a_nested_type_with_no_derive_appears_when_it_is_whole() {
    #[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, StructuredOutput)]
    enum Level {
        Low,
        High,
    }
    #[derive(Debug, Serialize, Deserialize, StructuredOutput)]
    struct Person {
        name: String,
        ssn: Ssn,
    }
    #[derive(Deserialize, StructuredOutput)]
    struct Sealed {
        ssn: Ssn,
    }
    #[derive(Debug, Deserialize, StructuredOutput)]
    #[serde(untagged)]
    enum Size {
        Exact(u8),
        Named(Level),
    }
    #[derive(Deserialize, StructuredOutput, Streamable)]
    #[serde(tag = "kind")]
    enum Step {
        Greet(Person),
    }
    #[derive(StructuredOutput, Streamable)]
    struct Case {
        level: Option<Level>,
        people: Vec<Person>,
        sealed: Sealed,
        sizes: Vec<Size>,
        #[structout(reshape)]
        counts: BTreeMap<Level, u8>,
        step: Step,
        #[serde(flatten)]
        owner: Person,
    }
    let text = r#"{"level":"high","people":[{"name":"A","ssn":"4-5-6"},{"name":"B","ssn":"4-5-6"}],
        "sealed":{"ssn":"4-5-6"},"sizes":[1,"Low"],"counts":{"Low":2},
        "step":{"name":"C","kind":"Greet","ssn":"4-5-6"},"name":"D","ssn":"4-5-6"}"#;
    let expected = serde_json::json!({
        "level": "High", "people": [{"name": "A", "ssn": "***"}, {"name": "B", "ssn": "***"}],
        "sizes": [1, "Low"], "counts": {"Low": 2},
        "step": {"kind": "Greet", "name": "C", "ssn": "***"}, "name": "D", "ssn": "***",
    });
    let json = hiding::<Case>(text).0;
    assert_eq!(serde_json::from_str::<serde_json::Value>(&json).unwrap(), expected);

    let mut parser = Parser::<Case>::new();
    parser.push(&text.as_bytes()[..text.find("\"B\"").unwrap()]).unwrap();
    let partial = parser.partial().clone();
    assert_eq!(partial.level.flatten().as_deref(), Some(&Level::High));
    assert_eq!(Vec::from_iter(partial.people.unwrap().iter().map(|it| it.name.clone())), ["A"]);
}

thread_local!(static SEEN: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) });

fn note(value: impl ToString) {
    SEEN.with_borrow_mut(|seen| seen.push(value.to_string()));
}

#[derive(Debug, Deserialize, StructuredOutput, Streamable)]
#[serde(try_from = "String")]
struct Sku(String);

impl TryFrom<String> for Sku {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        note(&text);
        Ok(Self(text))
    }
}

impl Serialize for Sku {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        note(&self.0);
        serializer.serialize_str(&self.0)
    }
}

#[derive(Debug, Serialize, Deserialize, StructuredOutput, Streamable)]
#[serde(from = "u8")]
#[structout(range(min = 1, max = 3))]
struct Tier(char);

impl From<u8> for Tier {
    fn from(number: u8) -> Self {
        note(number);
        Self(['a', 'b', 'c'][usize::from(number) - 1])
    }
}

#[derive(Debug, Serialize, Deserialize, StructuredOutput, Streamable)]
struct Order {
    skus: Vec<Sku>,
    tier: Option<Tier>,
    #[serde(default = "spare")]
    spare: Sku,
}

fn spare() -> Sku {
    Sku("spare".into())
}

#[test]
fn own_code_is_given_only_whole_values_that_the_reply_has() {
    for seed in 0..60u32 {
        let skus = Vec::from_iter((0..seed % 4).map(|index| format!("A-{}", seed * 31 + index)));
        // Two of these break the rule that the conversion relies on.
        let tier = seed % 5;
        let text = serde_json::json!({"skus": skus, "tier": tier, "spare": "B-1"}).to_string();

        let request = Request::<Order>::new("claude-opus-5").user("Go.");
        Anthropic::new("key").encode(&request).unwrap();
        assert_eq!(SEEN.take(), [""; 0]);

        shown::<Order>(&text);
        assert_eq!(request.parse(&text).is_ok(), (1..=3).contains(&tier));
        let is_written = |it: &String| skus.contains(it) || it == "B-1" || *it == tier.to_string();
        let seen = SEEN.take();
        assert!(!seen.is_empty() && seen.iter().all(is_written), "{text}: {seen:?}");
    }
}

#[test]
fn a_struct_is_never_shown_from_what_is_left_of_it() {
    #[derive(Deserialize, StructuredOutput, Streamable)]
    struct Memo {
        text: String,
        #[serde(default)]
        is_private: bool,
    }
    impl Serialize for Memo {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            serializer.serialize_str(if self.is_private { "***" } else { &self.text })
        }
    }
    let shown = |text: &str| {
        let mut parser = Parser::<Memo>::new();
        parser.push(text.as_bytes()).unwrap();
        serde_json::to_string(parser.partial()).unwrap()
    };
    assert_eq!(shown(r#"{"text":"Open.","is_private":false}"#), r#""Open.""#);
    assert_eq!(shown(r#"{"text":"Secret.","is_private":"true"}"#), "null");
    assert_eq!(shown(r#"{"text":"Secret.","isPrivate":true}"#), "null");
}

#[test]
fn a_value_with_no_partial_keeps_a_cleared_field() {
    #[derive(Deserialize, StructuredOutput)]
    struct Patch {
        owner: Option<Option<String>>,
    }
    #[derive(StructuredOutput, Streamable)]
    struct Edit {
        patch: Patch,
    }
    let mut parser = Parser::<Edit>::new();
    parser.push(br#"{"patch":{"owner":{"set_to":null}}"#).unwrap();
    assert_eq!(parser.partial().patch.as_ref().unwrap().owner, Some(None));
}

#[test]
fn a_whole_value_may_be_null_and_is_shown_the_same_each_time() {
    fn next_id() -> u32 {
        static NEXT: std::sync::atomic::AtomicU32 = std::sync::atomic::AtomicU32::new(0);
        NEXT.fetch_add(1, std::sync::atomic::Ordering::Relaxed)
    }
    #[derive(Deserialize, StructuredOutput)]
    struct Score(Option<u8>);
    #[derive(Deserialize, Serialize, StructuredOutput, Streamable)]
    struct Row {
        #[serde(skip_deserializing, default = "next_id")]
        id: u32,
        name: String,
    }
    #[derive(StructuredOutput, Streamable)]
    struct Sheet {
        scores: Vec<Score>,
        rows: Vec<Row>,
    }
    let mut parser = Parser::<Sheet>::new();
    parser.push(br#"{"scores":[null,3],"rows":[{"name":"a"},null]"#).unwrap();
    let scores = parser.partial().scores.iter().flatten().map(|score| score.0);
    assert_eq!(Vec::from_iter(scores), [None, Some(3)]);
    let shown = || serde_json::to_value(parser.partial()).unwrap();
    assert_eq!(shown()["rows"][0]["name"], "a");
    assert_eq!(shown(), shown());
}
