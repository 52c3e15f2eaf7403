use std::borrow::Cow;
use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::net::Ipv4Addr;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use structout::stream::{ChangeKind, Parser};
use structout::{ErrorKind, Partial, Streamable, StructuredOutput};

macro_rules! streamable {
    ($($item:item)*) => { $(#[derive(Debug, PartialEq, Serialize, Deserialize, StructuredOutput, Streamable)] #[structout(show_partial)] $item)* };
}

streamable! {
    #[serde(rename_all = "camelCase")]
    struct Report {
        title: String,
        top_score: u8,
        note: Option<String>,
        level: Level,
        #[structout(inner(range(max = 9)))]
        marks: Vec<u8>,
        steps: Vec<Step>,
    }
    enum Level { Low, High }
    #[serde(tag = "kind", rename_all = "snake_case")]
    enum Step { Go { #[structout(length(max = 3))] to: String }, Ping(Host), Stop }
    struct Host { address: Ipv4Addr }

    #[serde(tag = "t", content = "c")]
    enum Adjacent { Text(String), #[structout(reshape)] Pair(u8, bool), Nothing }
    enum External { Unit, Wrapped(Box<Host>), Named { a: f32 } }
    #[serde(untagged)]
    enum Loose { Count(u32), Level(Level), Words(String), Point { x: i8, y: i8 } }
    struct Flat { id: Id, #[serde(flatten)] host: Host, #[serde(flatten)] step: External }
    struct Id(String);
    struct FlatLoose { id: u8, #[serde(flatten)] rest: Corner }
    #[serde(untagged)]
    enum Corner { Left { left: String }, Right { right: String } }
    struct Tables<'a, T> {
        name: Cow<'a, str>,
        #[structout(reshape)]
        by_id: BTreeMap<u8, (T, Level)>,
        #[serde(skip)]
        skipped: PhantomData<&'a ()>,
    }
    #[structout(max_depth = 3)]
    struct Tree<T> { value: T, #[serde(default)] children: Vec<Tree<T>> }
}

fn after<T: Streamable>(text: &str) -> Parser<T> {
    let mut parser = Parser::new();
    parser.push(text.as_bytes()).unwrap();
    parser
}

fn shown<T: Streamable<Root: Serialize>>(text: &str) -> Value {
    serde_json::to_value(after::<T>(text).partial()).unwrap()
}

/// Whether `later` keeps all of `earlier`.
fn extends(later: &Value, earlier: &Value) -> bool {
    match (later, earlier) {
        (_, Value::Null) => true,
        (Value::String(later), Value::String(earlier)) => later.starts_with(earlier),
        (Value::Array(later), Value::Array(earlier)) => {
            later.len() >= earlier.len() && later.iter().zip(earlier).all(|(a, b)| extends(a, b))
        }
        (Value::Object(later), Value::Object(earlier)) => {
            earlier.iter().all(|(key, value)| later.get(key).is_some_and(|new| extends(new, value)))
        }
        _ => later == earlier,
    }
}

/// Byte by byte, the partial only grows, and it ends as the value that `parse` gives.
#[track_caller]
fn streams<T: Streamable<Root: Serialize> + DeserializeOwned + Serialize>(text: &str) {
    let whole = serde_json::to_value(structout::parse::<T>(text).unwrap()).unwrap();
    let (mut parser, mut last) = (Parser::<T>::new(), Value::Null);
    for byte in text.bytes() {
        parser.push(&[byte]).unwrap();
        let now = serde_json::to_value(parser.partial()).unwrap();
        assert!(extends(&now, &last) && extends(&whole, &now), "{last} then {now}");
        last = now;
    }
    assert_eq!((&last, shown::<T>(text)), (&whole, whole.clone()));
    assert_eq!(serde_json::to_value(parser.finish().unwrap()).unwrap(), whole);
}

#[test]
fn every_form_ends_as_the_parsed_value() {
    streams::<Report>(
        "\u{feff}{\"title\":\"é\\n\\ud83e\\udd80🦀\",\"TopScore\":5.0,\"note\":null,\"x\":[{}],\"level\":\"high\",\"marks\":[1,2],\r\n\"steps\":[{\"kind\":\"go\",\"to\":\"a\"},{\"address\":\"192.0.2.1\",\"kind\":\"Ping\"},{\"kind\":\"stop\"}]}",
    );
    streams::<Vec<Adjacent>>(
        r#"{"result":[{"t":"Text","c":"ab"},{"c":{"0":1,"1":true},"t":"Pair"},{"t":"Nothing"}]}"#,
    );
    streams::<Vec<External>>(r#"["Unit",{"Wrapped":{"address":"192.0.2.1"}},{"Named":{"a":0.5}}]"#);
    streams::<Vec<Loose>>(r#"[5.0,"low","other",{"y":1,"x":-2}]"#);
    streams::<Flat>(r#"{"result":{"Named":{"a":1.5},"id":"x","address":"192.0.2.1"}}"#);
    streams::<FlatLoose>(r#"{"result":{"right":"r","id":1}}"#);
    streams::<Tables<'static, char>>(
        r#"{"name":"n","by_id":[{"value":{"0":"c","1":"Low"},"key":7}]}"#,
    );
    streams::<Tables<'static, i64>>(r#"{"name":"n","by_id":{"7":[-1,"Low"]}}"#);
    streams::<Tree<Option<bool>>>(r#"{"value":true,"children":[{"value":null,"children":[]}]}"#);
    streams::<String>(r#"{"result":"plain"}"#);
    streams::<Level>(r#"{"result":"Low"}"#);
}

#[test]
fn only_a_string_is_shown_before_it_is_complete() {
    assert_eq!(shown::<Report>(r#"{"title":"so f"#), json!({"title": "so f"}));
    assert_eq!(shown::<Report>(r#"{"title":"a\u00e"#), json!({"title": "a"}));
    assert_eq!(shown::<Report>(r#"{"topScore":1"#), json!({}));
    assert_eq!(shown::<Report>(r#"{"level":"Hi"#), json!({}));
    assert_eq!(shown::<Host>(r#"{"address":"192.0.2.1"#), json!({}));
    assert_eq!(shown::<Report>(r#"{"steps":[{"kind":"g"#), json!({"steps": []}));
}

#[test]
fn a_partial_has_the_types_own_names() {
    let parser = after::<Report>(r#"{"note":null,"level":"Low","steps":[{"kind":"go","to":"x"#);
    let so_far: Partial<Report> = parser.partial().clone();
    assert_eq!(
        (&so_far.title, &so_far.note, &so_far.level),
        (&None, &Some(None), &Some(Level::Low))
    );
    assert!(
        matches!(&so_far.steps.as_ref().unwrap()[0], Partial::<Step>::Go { to: Some(to) } if to == "x")
    );
    assert_eq!(
        format!("{so_far:?}"),
        r#"Report { title: None, top_score: None, note: Some(None), level: Some(Low), marks: None, steps: Some([Go { to: Some("x") }]) }"#
    );
}

#[test]
fn changes_say_what_the_last_chunk_did() {
    let mut parser = after::<Report>(r#"{"title":"a"#);
    parser.push(br#"b\nc","topScore":5,"marks":["#).unwrap();
    let changes: Vec<_> =
        parser.changes().map(|change| (change.pointer(), change.kind())).collect();
    let expected = [
        ("/title", ChangeKind::Appended("b\nc")),
        ("/title", ChangeKind::Completed(r#""ab\nc""#)),
        ("/topScore", ChangeKind::Completed("5")),
        ("/marks", ChangeKind::Began),
    ];
    assert_eq!(changes, expected.map(|(pointer, kind)| (pointer.to_owned(), kind)));
    for index in 0..2000 {
        parser.push(b"1,").unwrap();
        assert_eq!(
            parser.changes().map(|change| change.pointer()).collect::<Vec<_>>(),
            [format!("/marks/{index}")]
        );
    }
}

#[test]
fn items_come_whole_and_validated_as_they_close() {
    let mut parser = after::<Report>(r#"{"steps":[{"kind":"go","to":"x"},{"kind":"go""#);
    let items: Vec<_> =
        parser.items::<Step>().map(|(pointer, item)| (pointer, item.unwrap())).collect();
    assert_eq!(items, [("/steps/0".to_owned(), Step::Go { to: "x".into() })]);

    parser.push(br#","to":"far away"}],"marks":[10,"#).unwrap();
    let faults = [
        parser.items::<Step>().next().unwrap().1.unwrap_err(),
        parser.items::<u8>().next().unwrap().1.unwrap_err(),
    ];
    assert_eq!(
        faults.map(|error| error.violations().unwrap().to_string()),
        ["/steps/1/to: must have at most 3 characters, but has 8", "/marks/0: must be at most 9"]
    );
}

#[test]
fn malformed_input_fails_at_once_with_its_offset_and_path() {
    let fault = |bytes: &[u8]| {
        Parser::<Report>::new().push(bytes).unwrap_err().violations().unwrap().to_string()
    };
    assert_eq!(
        fault(br#"{"marks":[1,x"#),
        "/marks/1: must be valid JSON, but a value was expected at byte 12"
    );
    assert_eq!(
        fault(br#"{"title":"a\q"#),
        "/title: must be valid JSON, but a valid escape was expected at byte 11"
    );
    assert_eq!(fault(b"{\"title\":\"a\xff"), "/title: must be UTF-8, but byte 11 is not");
    assert_eq!(Parser::<Report>::new().push(&[b'['; 128]).unwrap_err().kind(), ErrorKind::TooLarge);
    assert_eq!(
        Parser::<Report>::new().max_bytes(3).push(b"{   ").unwrap_err().kind(),
        ErrorKind::TooLarge
    );
}
