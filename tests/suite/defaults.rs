//! A model never has to invent a value for a field with a default.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};
use structout::api::{self, Api};
use structout::provider::{Anthropic, Gemini, OpenAi, Standard};
use structout::stream::Parser;
use structout::{Request, Streamable, StructuredOutput, Targets, Tools, parse, schema};

use crate::api::KEY;
use crate::support::faults;

#[derive(Debug, Default, PartialEq, Deserialize, StructuredOutput)]
#[serde(rename_all = "snake_case")]
enum Order {
    Oldest,
    #[default]
    Newest,
}

#[derive(Debug, PartialEq, Deserialize, StructuredOutput)]
struct Search {
    #[serde(default)]
    is_exact: bool,
    /// How many to skip.
    #[serde(default)]
    #[structout(range(min = 0, max = 100))]
    offset: u32,
    #[serde(default)]
    tags: Vec<String>,
    #[serde(default)]
    order: Order,
    #[serde(default = "ten")]
    limit: u32,
    #[serde(default = "oldest")]
    then: Order,
    #[serde(default = "next_number")]
    number: u32,
    #[serde(default)]
    #[structout(length(min = 1))]
    name: String,
}

fn ten() -> u32 {
    10
}

fn oldest() -> Order {
    Order::Oldest
}

fn next_number() -> u32 {
    static NEXT: AtomicU32 = AtomicU32::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

fn sent<T: Targets<OpenAi> + serde::de::DeserializeOwned>() -> Value {
    let outgoing =
        api::OpenAiResponses::new(KEY).encode(&Request::<T>::new("m").user("Go.")).unwrap();
    serde_json::from_slice::<Value>(outgoing.body()).unwrap()["text"]["format"]["schema"].take()
}

fn value(schema: structout::Schema) -> Value {
    serde_json::from_str(schema.as_str()).unwrap()
}

#[test]
fn a_request_tells_each_default_or_lets_the_model_leave_it() {
    let properties = &sent::<Search>()["properties"];
    let told = ["is_exact", "offset", "tags", "order", "limit", "then"]
        .map(|it| properties[it]["description"].as_str().unwrap_or_default());
    assert_eq!(
        told,
        [
            "Default: false.",
            "How many to skip.\nDefault: 0.",
            "",
            "Default: newest.",
            "Default: 10.",
            "Default: \"oldest\"."
        ]
    );
    assert_eq!(
        properties["number"],
        json!({"anyOf": [{"description": "Give null for the default.", "type": "integer", "minimum": 0}, {"type": "null"}]})
    );
    // An empty name would be refused, so it is not offered.
    assert_eq!(properties["name"]["description"], "Must have at least 1 character.");
    let format: Value =
        serde_json::from_str(api::OpenAiResponses::format::<Search>().get()).unwrap();
    assert_eq!(format["schema"]["properties"], *properties);
}

#[test]
fn null_leaves_a_field_to_a_default_that_is_computed() {
    let search: Search = parse(r#"{"limit":null,"number":null,"name":"a"}"#).unwrap();
    assert!(search.limit == 10 && search.number > 0);
    assert_eq!(
        faults::<Search>(r#"{"is_exact":null,"name":"a"}"#),
        ["/is_exact type: must be true or false, but is null"]
    );
}

#[test]
fn a_constant_schema_offers_only_what_serde_reads() {
    let openai = value(schema::<Search, OpenAi>());
    assert_eq!(openai["properties"]["order"]["description"], "Default: newest.");
    assert_eq!(openai["properties"]["number"], json!({"type": "integer", "minimum": 0}));
    assert_eq!(openai["required"].as_array().unwrap().len(), 8);
    for schema in [schema::<Search, Anthropic>(), schema::<Search, Gemini>()] {
        assert_eq!(value(schema)["required"], json!(["is_exact", "offset", "tags", "order"]));
    }
    assert_eq!(value(schema::<Search, Standard>())["required"], json!([]));
}

#[test]
fn a_default_is_told_only_in_the_form_that_is_read() {
    #[derive(Deserialize, StructuredOutput)]
    #[serde(default)]
    struct Job {
        tries: u8,
        owner: Option<String>,
        #[serde(deserialize_with = "minutes")]
        #[structout(wire = u64)]
        timeout: Duration,
        #[serde(deserialize_with = "doubled")]
        #[structout(wire = u32)]
        size: u32,
        #[structout(reshape)]
        limits: BTreeMap<String, u8>,
    }
    impl Default for Job {
        fn default() -> Self {
            let (timeout, limits) = (Duration::from_secs(60), [("a".into(), 1)].into());
            Self { tries: 3, owner: Some("a \"b\"\n".into()), timeout, size: 8, limits }
        }
    }
    fn minutes<'de, D: Deserializer<'de>>(from: D) -> Result<Duration, D::Error> {
        u64::deserialize(from).map(|minutes| Duration::from_secs(minutes * 60))
    }
    fn doubled<'de, D: Deserializer<'de>>(from: D) -> Result<u32, D::Error> {
        u32::deserialize(from).map(|half| half * 2)
    }
    let properties = &sent::<Job>()["properties"];
    assert_eq!(properties["tries"]["description"], "Default: 3.");
    assert!(!properties["owner"].to_string().contains("Default"));
    for name in ["timeout", "size", "limits"] {
        assert_eq!(properties[name]["anyOf"][1], json!({"type": "null"}), "{name}");
    }
    let job: Job = parse(r#"{"timeout":null,"size":null,"limits":null,"owner":null}"#).unwrap();
    assert_eq!((job.timeout.as_secs(), job.size, job.limits.len(), job.owner), (60, 8, 1, None));
}

#[test]
fn defaults_never_take_a_request_past_its_budget() {
    macro_rules! wide {
        ($($name:ident)*) => {
            #[derive(Deserialize, StructuredOutput)]
            struct Wide { $(#[serde(default = "next_number")] $name: u32,)* #[serde(default = "ten")] last: u32 }
        };
    }
    wide!(a b c d e f g h i j k l m n o p q r s t);
    #[derive(Deserialize, Tools)]
    enum Desk {
        /// Search.
        Find {
            from: Option<u8>,
            #[serde(default = "ten")]
            limit: u32,
        },
    }
    let request = Request::<Wide>::new("claude-opus-5").tools::<Desk>().user("Go.");
    let body =
        String::from_utf8(api::Anthropic::new(KEY).encode(&request).unwrap().into_body()).unwrap();
    assert_eq!((body.matches("anyOf").count(), body.matches("Default: 10.").count()), (15, 2));
}

#[derive(Debug, PartialEq, Deserialize, StructuredOutput, Streamable)]
struct Patch {
    note: Option<Option<String>>,
    #[serde(default, deserialize_with = "present")]
    #[structout(wire = Option<u32>)]
    due: Option<Option<u32>>,
}

fn present<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Option<u32>>, D::Error> {
    Option::deserialize(from).map(Some)
}

#[test]
fn two_levels_of_option_have_three_answers() {
    let properties = &sent::<Patch>()["properties"];
    let marker = |key: &str| json!({"type": "object", "properties": {key: {"type": "null"}}, "required": [key], "additionalProperties": false});
    let others = |name: &str| properties[name]["anyOf"].as_array().unwrap()[1..].to_vec();
    assert_eq!(others("note"), [marker("set_to"), json!({"type": "null"})]);
    assert_eq!(others("due"), [marker("set_to"), marker("unchanged")]);

    let kept = Patch { note: None, due: None };
    let cleared = Patch { note: Some(None), due: Some(None) };
    let text = |note: &str| Patch { note: Some(Some(note.into())), due: Some(Some(1)) };
    let cases = [
        (kept, r#"{"note":null,"due":{"unchanged":null}}"#, "<note></note><due></due>"),
        (
            cleared,
            r#"{"note":{"set_to":null},"due":{"set_to":null}}"#,
            r#"<note set_to="null"/><due set_to="null"></due>"#,
        ),
        (text("(Clear)"), r#"{"note":"(Clear)","due":1}"#, "<note>(Clear)</note><due>1</due>"),
        (
            text("<set_to/>"),
            r#"{"note":"<set_to/>","due":1}"#,
            "<note><set_to/></note><due>1</due>",
        ),
    ];
    for (expected, json, tags) in cases {
        assert_eq!(parse::<Patch>(json).unwrap(), expected);
        assert_eq!(Request::<Patch>::new("m").parse(json).unwrap(), expected);
        assert_eq!(structout::tags::parse::<Patch>(tags).unwrap(), expected);
    }
}

#[test]
fn null_clears_a_field_only_under_a_constant_schema_which_says_so() {
    let text = r#"{"note":null,"due":null}"#;
    assert_eq!(Request::<Patch>::new("m").parse(text).unwrap(), Patch { note: None, due: None });

    let constant = value(schema::<Patch, OpenAi>());
    assert_eq!(constant["properties"]["due"]["description"], "Null clears it.");
    assert_eq!(parse::<Patch>(text).unwrap(), serde_json::from_str(text).unwrap());
}

#[test]
fn a_marker_that_is_also_a_value_is_refused() {
    #[derive(Debug, Deserialize, StructuredOutput)]
    #[structout(providers(none))]
    struct Labels {
        notes: Option<Option<BTreeMap<String, Option<u8>>>>,
        sizes: Option<Option<BTreeMap<String, u8>>>,
    }
    assert!(parse::<Labels>(r#"{"notes":{"set_to":null}}"#).is_err());
    let labels: Labels = parse(r#"{"sizes":{"set_to":null}}"#).unwrap();
    assert_eq!((labels.notes, labels.sizes), (None, Some(None)));
}

#[test]
fn the_text_of_a_computed_default_is_never_sent() {
    #[derive(Deserialize, StructuredOutput)]
    struct Upload {
        #[serde(default = "token")]
        token: String,
        #[serde(default = "tokens")]
        tokens: Vec<String>,
        #[serde(default = "host")]
        host: std::net::Ipv4Addr,
    }
    fn token() -> String {
        "hunter2".into()
    }
    fn tokens() -> Vec<String> {
        vec![token()]
    }
    fn host() -> std::net::Ipv4Addr {
        [10, 0, 0, 7].into()
    }
    let schema = sent::<Upload>().to_string();
    assert!(!schema.contains("hunter2") && !schema.contains("10.0.0.7"), "{schema}");
    let upload: Upload = parse(r#"{"token":null,"tokens":null,"host":null}"#).unwrap();
    assert_eq!((upload.token, upload.tokens, upload.host), (token(), tokens(), host()));
}

#[test]
fn a_cleared_field_survives_serdes_buffering() {
    #[derive(Debug, PartialEq, Deserialize, StructuredOutput)]
    #[serde(tag = "kind")]
    enum Change {
        Edit { labels: Option<Option<Vec<String>>> },
    }
    let cleared = Change::Edit { labels: Some(None) };
    assert_eq!(parse::<Change>(r#"{"kind":"Edit","labels":{"set_to":null}}"#).unwrap(), cleared);
    assert_eq!(
        structout::tags::parse::<Change>("<kind>Edit</kind><labels set_to='null'/>").unwrap(),
        cleared
    );
}

#[test]
fn a_marker_never_shows_in_a_partial() {
    let mut parser = Parser::<Patch>::new();
    for byte in br#"{"note":{"set_to":null},"due":{"unchanged":null}}"# {
        parser.push(&[*byte]).unwrap();
        let shown = serde_json::to_string(parser.partial()).unwrap();
        assert!(shown == "{}" || shown == r#"{"note":null}"#, "{shown}");
    }
    assert_eq!((&parser.partial().note, &parser.partial().due), (&Some(Some(None)), &None));
}

#[test]
fn null_leaves_any_value_to_its_default() {
    #[derive(Debug, PartialEq, Deserialize, StructuredOutput)]
    struct Hook {
        #[serde(default = "ping")]
        #[structout(reshape)]
        body: Value,
        #[serde(default)]
        #[structout(reshape)]
        headers: serde_json::Map<String, Value>,
    }
    fn ping() -> Value {
        json!({"ping": true})
    }
    for name in ["body", "headers"] {
        assert_eq!(sent::<Hook>()["properties"][name]["anyOf"][1], json!({"type": "null"}));
    }
    let left = Hook { body: ping(), headers: serde_json::Map::new() };
    assert_eq!(parse::<Hook>(r#"{"body":null,"headers":null}"#).unwrap(), left);
    assert_eq!(parse::<Hook>(r#"{"body":"null","headers":"{}"}"#).unwrap().body, Value::Null);
    assert_eq!(structout::tags::parse::<Hook>("<body>null</body>").unwrap().body, Value::Null);
}

#[test]
fn null_is_not_offered_for_a_default_where_it_is_a_variant() {
    #[derive(Debug, PartialEq, Deserialize, StructuredOutput)]
    #[serde(untagged)]
    enum Limit {
        Between { low: u8, high: u8 },
        Unlimited,
    }
    #[derive(Deserialize, StructuredOutput)]
    struct Plan {
        #[serde(default = "narrow")]
        limit: Limit,
    }
    fn narrow() -> Limit {
        Limit::Between { low: 1, high: 2 }
    }
    assert!(!sent::<Plan>().to_string().contains("Give null"));
    assert_eq!(parse::<Plan>(r#"{"limit":null}"#).unwrap().limit, Limit::Unlimited);
}

#[test]
fn a_default_that_is_a_hidden_variant_can_be_left_but_is_not_named() {
    #[derive(Debug, Default, PartialEq, serde::Serialize, Deserialize, StructuredOutput)]
    enum Level {
        Low,
        #[default]
        #[schemars(skip)]
        Unrated,
    }
    #[derive(Deserialize, StructuredOutput)]
    struct Risk {
        #[serde(default)]
        level: Level,
    }
    let schema = sent::<Risk>();
    assert_eq!(schema["properties"]["level"]["anyOf"][1], json!({"type": "null"}));
    assert!(!schema.to_string().contains("Unrated"));
    assert_eq!(parse::<Risk>(r#"{"level":null}"#).unwrap().level, Level::Unrated);
}

#[test]
fn a_default_that_serializing_changes_or_skips_is_not_told() {
    use serde::{Serialize, Serializer};

    #[derive(Deserialize, StructuredOutput)]
    struct Pin(String);
    impl Serialize for Pin {
        fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
            to.serialize_str("***")
        }
    }
    #[derive(Deserialize, StructuredOutput)]
    struct Login {
        #[serde(default = "rate", serialize_with = "rounded")]
        rate: f64,
        #[serde(default = "pin")]
        pin: Pin,
        #[serde(default = "token", skip_serializing)]
        token: String,
    }
    fn rate() -> f64 {
        2.4
    }
    fn rounded<S: Serializer>(rate: &f64, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_f64(rate.round())
    }
    fn pin() -> Pin {
        Pin("1234".into())
    }
    fn token() -> String {
        "secret".into()
    }
    let schema = sent::<Login>().to_string();
    assert_eq!(schema.matches("Give null for the default.").count(), 3, "{schema}");
    let login: Login = parse(r#"{"rate":null,"pin":null,"token":null}"#).unwrap();
    assert_eq!((login.rate, &*login.pin.0, &*login.token), (2.4, "1234", "secret"));
}

#[test]
fn a_default_of_bytes_stays_out_of_the_request() {
    #[derive(Deserialize, serde::Serialize, StructuredOutput)]
    struct Signed {
        #[serde(default = "key")]
        key: Vec<u8>,
    }
    fn key() -> Vec<u8> {
        vec![201, 202]
    }
    assert!(!sent::<Signed>().to_string().contains("201"));
}
