//! A few-shot example is what the model is to write, or an error.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::net::Ipv4Addr;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Value, json};
use structout::api::{self, Api};
use structout::mode::{Kind, Mode};
use structout::provider::Anthropic;
use structout::testing::Script;
use structout::tools::History;
use structout::{Cache, ErrorKind, Request, StructuredOutput, Tools, blocking};

macro_rules! outputs {
    ($($item:item)*) => {$(#[derive(Debug, PartialEq, Serialize, Deserialize, StructuredOutput)] $item)*};
}

trait Output: StructuredOutput + Serialize + DeserializeOwned {}
impl<T: StructuredOutput + Serialize + DeserializeOwned> Output for T {}

/// The body of a request, or its error.
fn body<T, M: Mode<T, Anthropic>>(
    request: Request<T, structout::tools::NoTools, M>,
) -> Result<Value, String> {
    match api::Anthropic::new("key").encode(&request.user("Go.")) {
        Ok(outgoing) => Ok(serde_json::from_slice(outgoing.body()).unwrap()),
        Err(error) => {
            assert_eq!(error.kind(), ErrorKind::BadRequest);
            Err(error.to_string())
        }
    }
}

fn turn(body: &Value, index: usize) -> String {
    let content = &body["messages"][index]["content"];
    content.as_str().or(content[0]["text"].as_str()).unwrap().to_owned()
}

fn as_json<T: Output>(value: &T) -> Result<String, String> {
    body(Request::new("m").example("In.", value).prompted()).map(|body| turn(&body, 1))
}

fn as_tags<T: Output>(value: &T) -> Result<String, String> {
    body(Request::new("m").example("In.", value).tags()).map(|body| turn(&body, 1))
}

#[track_caller]
fn assert_written<T: Output>(value: &T, json: &str, tags: &str) {
    assert_eq!(as_json(value).unwrap(), json);
    assert_eq!(as_tags(value).unwrap().lines().map(str::trim).collect::<String>(), tags);
}

#[track_caller]
fn assert_refused(outcome: Result<String, String>, words: &str) {
    let message = outcome.unwrap_err();
    assert!(message.contains(&format!("example 1 cannot be written: {words}")), "{message}");
    assert!(!message.contains("secret"), "{message}");
}

outputs! {
    struct Review {
        #[structout(range(min = 1, max = 5))]
        stars: u8,
        #[serde(skip_serializing_if = "Option::is_none")]
        note: Option<String>,
    }
}

const GOOD: Review = Review { stars: 4, note: None };
const JSON: &str = r#"{"stars":4,"note":null}"#;

#[test]
fn keys_are_those_that_are_read_in_the_order_of_the_schema() {
    outputs! {
        #[serde(rename_all(serialize = "UPPERCASE"))]
        struct Trip {
            zone: u8,
            #[serde(flatten)]
            leg: Leg,
            pay: Vec<Pay>,
            #[serde(skip_deserializing)]
            id: u8,
        }
        #[serde(tag = "by", rename_all(serialize = "lowercase"))]
        enum Leg { Foot, Bus { line: u8 } }
        #[serde(rename_all(serialize = "lowercase"))]
        enum Pay { Cash, Card(u8) }
    }
    assert_written(
        &Trip { zone: 1, leg: Leg::Bus { line: 2 }, pay: vec![Pay::Cash, Pay::Card(3)], id: 9 },
        r#"{"result":{"by":"Bus","zone":1,"line":2,"pay":["Cash",{"Card":3}]}}"#,
        "<result><by>Bus</by><zone>1</zone><line>2</line><pay><item>Cash</item><item><Card>3</Card></item></pay></result>",
    );
}

#[test]
fn a_field_that_serde_skips_is_put_back() {
    outputs! {
        struct Search {
            #[serde(skip_serializing_if = "Option::is_none")]
            text: Option<String>,
            #[serde(default = "all", skip_serializing_if = "Vec::is_empty")]
            labels: Vec<String>,
            #[serde(default = "ten", skip_serializing_if = "is_small")]
            limit: u8,
            #[serde(default, skip_serializing_if = "std::ops::Not::not")]
            exact: bool,
        }
    }
    fn all() -> Vec<String> {
        vec!["all".into()]
    }
    fn ten() -> u8 {
        10
    }
    fn is_small(limit: &u8) -> bool {
        *limit <= 10
    }
    let search = |limit| Search { text: None, labels: Vec::new(), limit, exact: false };
    assert_written(
        &search(10),
        r#"{"text":null,"labels":[],"limit":10,"exact":false}"#,
        "<labels></labels><limit>10</limit><exact>false</exact>",
    );
    assert_refused(as_json(&search(3)), "/limit or /exact would be read back as another value");
}

#[test]
fn roots_are_wrapped_and_maps_and_tuples_reshaped() {
    assert_written(&None::<Vec<u8>>, r#"{"result":null}"#, "<result>null</result>");
    assert_written(
        &BTreeMap::from([(7u8, (true, 'x'))]),
        r#"{"result":[{"key":7,"value":{"0":true,"1":"x"}}]}"#,
        "<result><item><key>7</key><value><0>true</0><1>x</1></value></item></result>",
    );
    outputs! {
        #[structout(providers(none))]
        struct Plain { map: BTreeMap<String, (bool, Option<u8>)> }
    }
    assert_written(
        &Plain { map: [("7".into(), (true, None))].into() },
        r#"{"map":{"7":[true,null]}}"#,
        "<map><item><key>7</key><value><0>true</0><1></1></value></item></map>",
    );
}

#[test]
fn any_value_is_text_only_under_reshape() {
    outputs! {
        #[structout(providers(none))]
        struct Event { #[structout(reshape)] text: Value, plain: Value }
    }
    assert_written(
        &Event { text: json!({"a": [1]}), plain: json!("</plain>") },
        r#"{"text":"{\"a\":[1]}","plain":"</plain>"}"#,
        r#"<text>{"a":[1]}</text><plain>"\u003c/plain>"</plain>"#,
    );
}

#[test]
fn two_levels_of_option_are_told_apart() {
    outputs! {
        struct Patch {
            note: Option<Option<String>>,
            #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
            #[structout(wire = Option<u32>)]
            due: Option<Option<u32>>,
        }
    }
    fn present<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Option<u32>>, D::Error> {
        Option::deserialize(from).map(Some)
    }
    assert_written(
        &Patch { note: None, due: None },
        r#"{"note":null,"due":{"unchanged":null}}"#,
        r#"<note></note><due unchanged="null"></due>"#,
    );
    assert_written(
        &Patch { note: Some(None), due: Some(None) },
        r#"{"note":{"set_to":null},"due":{"set_to":null}}"#,
        r#"<note set_to="null"></note><due set_to="null"></due>"#,
    );
    let patch = |note: &str| Patch { note: Some(Some(note.into())), due: Some(Some(1)) };
    assert_written(&patch("a"), r#"{"note":"a","due":1}"#, "<note>a</note><due>1</due>");
    assert_written(
        &patch("(Clear)"),
        r#"{"note":"(Clear)","due":1}"#,
        "<note>(Clear)</note><due>1</due>",
    );
    assert_refused(as_json(&vec![Some(None::<u8>)]), "/result/0 is `Some` of a null");
}

#[test]
fn numbers_are_exact() {
    assert_eq!(
        as_json(&(u128::MAX, i128::MIN, 0.1f32, 0.1 + 0.2)).unwrap(),
        format!(
            r#"{{"result":{{"0":{},"1":{},"2":0.1,"3":0.30000000000000004}}}}"#,
            u128::MAX,
            i128::MIN
        )
    );
    assert_refused(as_json(&vec![1.0, f64::NAN]), "/result/1 is not a finite number");
    assert_refused(as_tags(&Some(f32::INFINITY)), "/result is not a finite number");
}

#[test]
fn hashing_does_not_change_the_bytes() {
    let make = || HashMap::<u8, HashSet<u8>>::from_iter((0..20).map(|n| (n, (0..20).collect())));
    let text = as_json(&make()).unwrap();
    assert!(text.starts_with(r#"{"result":[{"key":0,"value":[0,1,2,3,4,5,6,7,8,9,10,"#), "{text}");
    assert_eq!(as_json(&make()).unwrap(), text);
}

#[test]
fn max_depth_is_respected() {
    outputs! {
        #[structout(max_depth = 2)]
        struct Outline { id: u8, #[serde(default)] parts: Vec<Outline> }
        #[structout(max_depth = 2)]
        enum Sum { One, Twice(Box<Sum>) }
    }
    let outline = |parts| Outline { id: 1, parts };
    let two = outline(vec![outline(Vec::new())]);
    assert_eq!(as_json(&two).unwrap(), r#"{"id":1,"parts":[{"id":1}]}"#);
    assert_refused(as_json(&outline(vec![two])), "/parts/0/parts is nested more deeply");
    let twice = |sum| Sum::Twice(Box::new(sum));
    assert_eq!(as_json(&twice(Sum::One)).unwrap(), r#"{"result":{"Twice":"One"}}"#);
    assert_refused(as_json(&twice(twice(Sum::One))), "/result/Twice is nested more deeply");
}

#[test]
fn a_deep_value_is_written_quickly_or_refused() {
    outputs! {
        #[serde(untagged)]
        #[structout(providers(none))]
        enum Sum { Value(u8), Plus { left: Box<Sum>, plus: u8 }, Minus { left: Box<Sum>, minus: u8 } }
    }
    let deep = |depth| {
        (0..depth).fold(Sum::Value(1), |sum, _| Sum::Minus { left: Box::new(sum), minus: 1 })
    };
    assert_eq!(structout::parse::<Sum>(&as_json(&deep(100)).unwrap()).unwrap(), deep(100));
    let message = as_json(&deep(1000)).unwrap_err();
    assert!(message.contains("nests too deeply"), "{message}");
}

#[test]
fn what_serde_hides_is_refused() {
    outputs! {
        struct Skipped { #[serde(skip_serializing)] pin: String }
        struct Masked { user: String, #[serde(serialize_with = "mask")] pin: String }
        struct Mixed {
            #[structout(wire = String)]
            host: Ipv4Addr,
            #[serde(serialize_with = "mask")]
            pin: String,
        }
        enum Login { Pin(#[serde(serialize_with = "mask")] String) }
        struct Host { #[structout(wire = String)] host: Ipv4Addr }
        struct Doubled { #[serde(deserialize_with = "doubled")] #[structout(wire = u8)] size: u8 }
    }
    fn mask<S: Serializer>(_: &str, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str("***")
    }
    fn doubled<'de, D: Deserializer<'de>>(from: D) -> Result<u8, D::Error> {
        u8::deserialize(from).map(|half| half * 2)
    }
    let (pin, host) = (|| "secret".to_owned(), Ipv4Addr::LOCALHOST);
    assert_refused(as_json(&Skipped { pin: pin() }), "/pin has `skip_serializing`");
    let masked = Masked { user: pin(), pin: pin() };
    assert_refused(as_json(&masked), "/pin would be read back as another value");
    assert_refused(as_tags(&masked), "/pin would be read back as another value");
    assert_refused(as_json(&Mixed { host, pin: pin() }), "/pin would be read back");
    let mixed = Mixed { host, pin: "***".into() };
    assert_refused(as_json(&mixed), "/pin is serialized by code of your own");
    let login = (Host { host }, vec![Login::Pin(pin())]);
    assert_refused(as_json(&login), "/result/1 would be read back");
    assert_refused(as_json(&Doubled { size: 2 }), "/size would be read back as another value");
    assert_eq!(as_json(&Host { host }).unwrap(), r#"{"host":"127.0.0.1"}"#);
}

#[test]
fn tags_use_cdata_only_where_raw_text_is_misread() {
    let noted = |note: &str| Review { stars: 4, note: Some(note.into()) };
    for (note, written) in [
        ("a < b && Vec<u8>", "a < b && Vec<u8>"),
        ("", "<![CDATA[]]>"),
        (" a", "<![CDATA[ a]]>"),
        ("</note>]]>", "<![CDATA[</note>]]]]><![CDATA[>]]>"),
    ] {
        assert_eq!(
            as_tags(&noted(note)).unwrap(),
            format!("<stars>4</stars>\n<note>{written}</note>")
        );
    }
    assert_refused(as_tags(&noted("secret\r\nb")), "/note would be read back as another value");
    assert_eq!(as_json(&noted("a\r\nb")).unwrap(), r#"{"stars":4,"note":"a\r\nb"}"#);
}

#[test]
fn encode_checks_rules_and_choices() {
    let bad = Review { stars: 9, note: None };
    let message = body(Request::new("m").example("A.", &GOOD).example("B.", &bad)).unwrap_err();
    assert!(message.contains("example 2 cannot be written: /stars must be at most 5"), "{message}");

    outputs! {
        struct Route { #[structout(choice = "teams")] team: String }
        struct Word { #[structout(custom = never)] text: String }
    }
    fn never(text: &str) -> Result<(), String> {
        Err(format!("{text} is wrong"))
    }
    assert_refused(as_json(&Word { text: "secret".into() }), "/text fails its `custom` check");
    let route = Route { team: "secret".into() };
    let before = Request::new("m").choices("teams", ["secret"]).example("In.", &route);
    let after = Request::new("m").example("In.", &route).choices("teams", ["secret"]);
    assert_eq!(body(before.clone()).unwrap(), body(after).unwrap());
    let outcome = body(before.choices("teams", ["web"])).map(|body| turn(&body, 1));
    assert_refused(outcome, "/team must be one of the values of the choice \"teams\"");
}

#[test]
fn the_mode_can_be_chosen_before_or_after() {
    #[derive(Deserialize, Tools)]
    enum Clock {
        /// Tell the time.
        Now,
    }
    let start = || Request::<Review>::new("m");
    let tags = body(start().tags().example("In.", &GOOD)).unwrap();
    assert_eq!([0, 1, 2].map(|index| turn(&tags, index)), ["In.", "<stars>4</stars>", "Go."]);
    assert_eq!(body(start().example("In.", &GOOD).tags()).unwrap(), tags);
    assert_eq!(turn(&body(start().prompted().example("In.", &GOOD)).unwrap(), 1), JSON);

    let request = start().example("In.", &GOOD).tools::<Clock>().tags().user("Go.");
    let outgoing = api::Anthropic::new("key").encode(&request).unwrap();
    assert_eq!(turn(&serde_json::from_slice(outgoing.body()).unwrap(), 1), "<stars>4</stars>");

    let text = |answer: &str| body(Request::text("m").example("In.", &answer.to_owned()));
    assert_eq!(turn(&text("Say \"hi\".").unwrap(), 1), "Say \"hi\".");
    assert_refused(text(" ").map(|body| turn(&body, 1)), "its value is blank");
}

#[test]
fn an_example_is_an_ordinary_turn() {
    let script = Script::new().status(400, "Schema is too complex for compilation.").answer(JSON);
    let client = blocking::Client::new(api::Anthropic::new("key")).transport(script.clone());
    let examples = Request::new("m").example("In.", &GOOD).cache(Cache::FiveMinutes);
    let request = examples.clone().fall_back_to_prompted().user("First.");
    let reply = client.send(&request).unwrap();
    assert_eq!(reply.mode, Kind::Prompted);
    for sent in script.requests() {
        let sent: Value = serde_json::from_str(sent.body()).unwrap();
        assert_eq!(turn(&sent, 1), JSON);
        assert_eq!(sent["messages"][1]["content"][0]["cache_control"]["type"], "ephemeral");
    }

    let saved = serde_json::to_string(reply.history()).unwrap();
    let history: History = serde_json::from_str(&saved).unwrap();
    let next = body(request.resume(&history)).unwrap();
    assert_eq!([1, 2, 3, 4].map(|index| turn(&next, index)), [JSON, "First.", JSON, "Go."]);
    assert_eq!(turn(&body(Request::<Review>::new("m").resume(&history)).unwrap(), 1), JSON);

    let in_tags = body(examples.clone().tags().resume(&history)).unwrap();
    assert_eq!(turn(&in_tags, 1), "<stars>4</stars>");
    assert_eq!(body(examples.resume(&history).tags()).unwrap(), in_tags);
}

#[test]
fn a_skipped_field_is_not_written_through_a_variant_that_takes_any_value() {
    outputs! {
        struct Account {
            id: u8,
            #[serde(skip_deserializing)]
            #[schemars(skip)]
            token: String,
        }
        #[serde(deny_unknown_fields)]
        struct Exact { code: u8 }
        #[serde(untagged)]
        enum Found {
            Account(Account),
            Owned { owner: Account, #[serde(skip_deserializing)] visits: u8 },
            Exact(Exact),
            Other(#[structout(reshape)] Value),
        }
    }
    let account = || Account { id: 1, token: "secret".into() };
    let found = Found::Account(account());
    assert_written(&found, r#"{"result":{"id":1}}"#, "<result><id>1</id></result>");
    let owned = Found::Owned { owner: account(), visits: 2 };
    assert_eq!(as_json(&owned).unwrap(), r#"{"result":{"owner":{"id":1}}}"#);
    let other = Found::Other(json!({"code": 1, "x": 1}));
    assert_eq!(as_json(&other).unwrap(), r#"{"result":"{\"code\":1,\"x\":1}"}"#);
}

#[test]
fn a_hidden_variant_is_not_written_as_another_beside_a_conversion() {
    outputs! {
        #[serde(untagged)]
        enum Label { Text(String), #[schemars(skip)] Key(String) }
        struct Host { #[structout(wire = String)] host: Ipv4Addr, label: Label }
    }
    let hosts = |label| vec![Host { host: Ipv4Addr::LOCALHOST, label }];
    assert!(as_json(&hosts(Label::Text("a".into()))).is_ok());
    assert_refused(as_json(&hosts(Label::Key("secret".into()))), "its value would be read back");
}

#[test]
fn a_required_option_says_that_it_is_none() {
    outputs! {
        struct Form { #[garde(required)] name: Option<String> }
        #[serde(untagged)]
        enum Size { Known { size: u8 }, Named { size: Option<String> } }
    }
    assert_refused(as_json(&Form { name: None }), "/name is `None`, where a value is required");
    assert_eq!(as_json(&Size::Named { size: None }).unwrap(), r#"{"result":{"size":null}}"#);
}

#[test]
fn the_entries_of_a_hidden_map_are_not_written() {
    outputs! {
        struct Account {
            id: u8,
            #[serde(flatten)]
            #[schemars(skip)]
            extra: BTreeMap<String, String>,
        }
    }
    let account = Account { id: 1, extra: [("token".into(), "secret".into())].into() };
    assert_written(&account, r#"{"id":1}"#, "<id>1</id>");
}
