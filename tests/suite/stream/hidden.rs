//! A partial never shows what its type would not.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize, Serializer};
use structout::stream::Parser;
use structout::{Streamable, StructuredOutput};

macro_rules! streamable {
    ($($item:item)*) => { $(#[derive(Clone, Serialize, Deserialize, StructuredOutput, Streamable)] #[structout(show_partial)] $item)* };
}

fn mask<S: Serializer>(text: &str, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&format_args!("**{}", &text[text.len().saturating_sub(2)..]))
}

mod masked {
    pub(super) use super::mask as serialize;

    pub fn deserialize<'de, D: serde::Deserializer<'de>>(from: D) -> Result<String, D::Error> {
        serde::Deserialize::deserialize(from)
    }
}

/// What the partial serializes as after each byte.
fn stages<T: Streamable<Root: Serialize>>(text: &str) -> Vec<String> {
    let mut parser = Parser::<T>::new();
    let stage = |byte| {
        parser.push(&[byte]).unwrap();
        serde_json::to_string(parser.partial()).unwrap()
    };
    text.bytes().map(stage).collect()
}

/// Secrets are in digits other than 0, and the last two of one are always `00`.
#[track_caller]
fn assert_hides<T: Streamable<Root: Serialize> + Serialize + DeserializeOwned>(text: &str) {
    let stages = stages::<T>(text);
    let leak = stages.iter().find(|stage| stage.contains(|letter| ('1'..='9').contains(&letter)));
    assert_eq!(leak, None);
    let value: T = structout::parse(text).unwrap();
    assert_eq!(stages.last(), serde_json::to_string(&value).ok().as_ref());

    let mut parser = Parser::<T>::new();
    let mut patched = serde_json::Value::Null;
    for byte in text.bytes() {
        parser.push(&[byte]).unwrap();
        super::properties::apply(&serde_json::json!(parser.patch()), &mut patched);
        assert_eq!(patched, serde_json::json!(parser.partial()));
    }
}

#[test]
fn a_fields_attributes_shape_its_partial() {
    fn is_private(text: &str) -> bool {
        text.ends_with("00")
    }
    streamable! {
        #[serde(rename_all(serialize = "UPPERCASE"))]
        struct Account {
            #[serde(skip_serializing)] notes: String,
            #[serde(serialize_with = "mask")] card: String,
            #[serde(with = "masked")] #[structout(wire = String)] pin: String,
            #[serde(skip_serializing_if = "is_private")] phone: String,
            #[serde(skip_serializing_if = "Option::is_none")] nick: Option<String>,
            #[serde(skip_serializing_if = "Vec::is_empty")] tags: Vec<String>,
            #[serde(rename(serialize = "shown"))] name: String,
        }
    }
    let text = r#"{"notes":"12","card":"123400","pin":"5600","phone":"7800","nick":null,"tags":[],"name":"Ada"}"#;
    assert_hides::<Account>(text);
    assert!(stages::<Account>(r#"{"nick":"Ad"#).contains(&r#"{"NICK":"A"}"#.to_owned()));
    assert_eq!(structout::parse::<Account>(text).unwrap().notes, "12");
}

#[test]
fn a_types_attributes_shape_its_partial_wherever_it_is() {
    streamable! {
        struct Card(#[serde(serialize_with = "mask")] String);
        #[serde(into = "String")]
        struct Login { name: String, password: String }
        struct Raw { pin: String }
        #[serde(from = "Raw")]
        struct Lock { #[serde(skip_serializing)] pin: String, is_set: bool }
        #[serde(tag = "kind", rename_all(serialize = "lowercase"))]
        enum Step { Pay { #[serde(serialize_with = "mask")] card: String }, Open(Lock) }
        enum Token { Key(#[serde(skip_serializing)] String), #[serde(serialize_with = "mask")] Code(String) }
        #[structout(reshape)]
        struct Pair(#[serde(skip_serializing)] u8, String, String);
        struct Flat { #[serde(flatten)] lock: Lock, #[serde(flatten, skip_serializing)] other: Other }
        struct Other { code: u8 }
        struct All { cards: Vec<Option<Card>>, login: Login, steps: Vec<Step>, tokens: Vec<Token>, pair: Pair, flat: Flat }
    }
    impl From<Login> for String {
        fn from(login: Login) -> Self {
            format!("{} {}", login.name, "*".repeat(login.password.len()))
        }
    }
    impl From<Raw> for Lock {
        fn from(Raw { pin }: Raw) -> Self {
            Self { is_set: !pin.is_empty(), pin }
        }
    }
    assert_hides::<All>(
        r#"{"cards":["1200",null],"login":{"name":"a","password":"34"},
        "steps":[{"card":"5600","kind":"Pay"},{"kind":"Open","pin":"78"}],"tokens":[{"Key":"9"},{"Code":"1200"}],
        "pair":{"0":3,"1":"a","2":"b"},"flat":{"pin":"45","code":6}}"#,
    );
    assert_eq!(structout::parse::<Lock>(r#"{"pin":"1"}"#).unwrap().pin, "1");
    assert_hides::<Login>(r#"{"name":"a","password":"34"}"#);
}

#[test]
fn what_cannot_be_serialized_is_left_out() {
    mod only_read {
        pub use super::masked::deserialize;
    }
    fn blank<T, S: Serializer>(_: &T, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_unit()
    }
    #[derive(Deserialize, StructuredOutput, Streamable)]
    struct Read {
        #[serde(with = "only_read")]
        #[structout(wire = String)]
        text: String,
    }
    streamable! {
        enum Event { #[serde(skip_serializing)] Private { id: u8 }, Public { name: String } }
        struct Generic<T> { #[serde(serialize_with = "blank")] value: T, events: Vec<Event> }
    }
    let text = r#"{"value":1,"events":[{"Private":{"id":2}},{"Public":{"name":"a"}}]}"#;
    assert_eq!(
        stages::<Generic<u8>>(text).pop().unwrap(),
        r#"{"events":[{"Public":{"name":"a"}}]}"#
    );
    assert_eq!(stages::<Read>(r#"{"text":"a"}"#).pop().unwrap(), r#"{"text":"a"}"#);
}

#[test]
fn a_newtype_with_a_serializer_by_hand_is_not_shown_plain() {
    #[derive(Clone, Deserialize, StructuredOutput, Streamable)]
    struct Secret(String);
    impl Serialize for Secret {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            mask(&self.0, serializer)
        }
    }
    #[derive(Clone, Deserialize, StructuredOutput, Streamable)]
    struct Vault {
        code: u8,
    }
    impl Serialize for Vault {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            serializer.serialize_bool(self.code > 0)
        }
    }
    streamable! {
        struct Name(String);
        struct Bank { secrets: Vec<Secret>, name: Name, #[serde(serialize_with = "Serialize::serialize")] vault: Vault }
    }
    let text = r#"{"secrets":["123400"],"name":"Ada","vault":{"code":5}}"#;
    assert_hides::<Bank>(text);
    assert!(stages::<Bank>(text).iter().any(|stage| stage.contains(r#""name":"Ad""#)));
}

#[test]
fn a_plain_partial_leaves_out_what_it_cannot_mask() {
    streamable! {
        struct Card(#[serde(serialize_with = "mask")] String);
        #[serde(from = "String", into = "String")]
        struct Email { address: String }
    }
    impl From<String> for Email {
        fn from(address: String) -> Self {
            Self { address }
        }
    }
    impl From<Email> for String {
        fn from(email: Email) -> Self {
            email.address
        }
    }
    assert!(stages::<Vec<Card>>(r#"["1200"]"#).iter().all(|stage| stage == "[]"));
    assert!(stages::<Card>(r#""1200""#).iter().all(|stage| stage == r#""""#));
    assert_eq!(stages::<Vec<Email>>(r#"["a@b"]"#).pop().unwrap(), r#"["a@b"]"#);
    let mut parser = Parser::<Vec<Card>>::new();
    parser.push(br#"["1200""#).unwrap();
    assert_eq!(parser.items::<Card>().next().unwrap().1.unwrap().0, "1200");
}

#[test]
fn labels_and_types_with_a_lifetime_are_serialized_as_their_values() {
    fn redact<'de, D: serde::Deserializer<'de>>(from: D) -> Result<String, D::Error> {
        String::deserialize(from).map(|text| "*".repeat(text.len()))
    }
    #[derive(Clone, Deserialize, StructuredOutput, Streamable)]
    enum Grade {
        G1,
    }
    impl Serialize for Grade {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            serializer.serialize_str("graded")
        }
    }
    streamable! {
        struct Card<'a> {
            #[serde(deserialize_with = "redact")] #[structout(wire = String)] pin: String,
            name: std::borrow::Cow<'a, str>,
            grade: Grade,
        }
    }
    assert_hides::<Card<'static>>(r#"{"pin":"12","name":"Ada","grade":"G1"}"#);
}

#[test]
fn a_type_that_with_names_need_not_serialize() {
    struct Reader;
    impl Reader {
        fn deserialize<'de, D: serde::Deserializer<'de>>(from: D) -> Result<u8, D::Error> {
            u8::deserialize(from)
        }
    }
    #[derive(Deserialize, StructuredOutput, Streamable)]
    struct Read {
        #[serde(with = "Reader")]
        #[structout(wire = u8)]
        count: u8,
    }
    assert_eq!(stages::<Read>(r#"{"count":1}"#).pop().unwrap(), r#"{"count":1}"#);
}

#[test]
fn a_struct_or_an_enum_with_a_serializer_by_hand_is_not_shown_plain() {
    #[derive(Clone, Deserialize, StructuredOutput, Streamable)]
    struct User {
        name: String,
        host: std::net::Ipv4Addr,
        password: String,
    }
    impl Serialize for User {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            serializer.collect_map([("name", self.name.clone()), ("host", self.host.to_string())])
        }
    }
    #[derive(Clone, Deserialize, StructuredOutput, Streamable)]
    #[serde(tag = "kind")]
    enum Payment {
        Cash,
        Card { number: String },
    }
    impl Serialize for Payment {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            match self {
                Self::Cash => serializer.collect_map([("kind", "Cash")]),
                Self::Card { .. } => serializer.collect_map([("kind", "Card"), ("number", "*")]),
            }
        }
    }
    #[derive(Clone, Deserialize, StructuredOutput, Streamable)]
    enum Login {
        Pin(String),
    }
    impl Serialize for Login {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            serializer.serialize_str("Pin")
        }
    }
    streamable! {
        struct Order { note: String, user: User, payments: Vec<Payment> }
    }
    streamable!(
        struct Logins {
            all: Vec<Login>,
        }
    );
    assert_hides::<Logins>(r#"{"all":[{"Pin":"56"}]}"#);
    let user = r#"{"name":"Ada","host":"0.0.0.0","password":"12"}"#;
    let text =
        format!(r#"{{"note":"Hi","user":{user},"payments":[{{"kind":"Card","number":"34"}}]}}"#);
    assert_hides::<User>(user);
    assert_hides::<Order>(&text);
    assert!(stages::<Order>(&text).contains(&r#"{"note":"H"}"#.to_owned()));
}

#[test]
fn an_output_that_is_converted_shows_no_more_of_its_wire_than_it_keeps() {
    streamable! {
        struct Raw { text: String }
        #[serde(from = "Raw")]
        struct Checked { text: String }
    }
    #[derive(Serialize, Deserialize, StructuredOutput, Streamable)]
    #[serde(from = "Raw")]
    struct Length {
        is_long: bool,
    }
    impl From<Raw> for Length {
        fn from(raw: Raw) -> Self {
            Self { is_long: raw.text.len() > 9 }
        }
    }
    impl From<Raw> for Checked {
        fn from(Raw { text }: Raw) -> Self {
            Self { text }
        }
    }
    assert!(stages::<Length>(r#"{"text":"12"}"#).iter().all(|stage| stage == "{}"));
    assert!(stages::<Checked>(r#"{"text":"12"}"#).contains(&r#"{"text":"1"}"#.to_owned()));
}

/// Only a type that is not held back shows a string as it grows.
#[test]
fn a_derived_serializer_of_any_form_holds_nothing_back() {
    streamable! {
        #[serde(rename_all(serialize = "UPPERCASE"))]
        enum Keyed { Unit, One(u8), #[structout(reshape)] Two(f32, char), Skip(#[serde(skip_serializing)] u8), Text { text: String } }
        #[serde(tag = "t", content = "c")]
        enum Adjacent { Unit, Maybe(Option<u8>), Skip(#[serde(skip_serializing)] u8), Text { text: String } }
        #[serde(tag = "t")]
        enum Internal { Unit, Inner(Inner), Text { text: String } }
        struct Inner { #[serde(skip_serializing_if = "Vec::is_empty")] ids: Vec<[u8; 2]> }
        struct All { #[serde(flatten)] inner: Inner, keyed: Keyed, adjacent: Adjacent, internal: Internal }
    }
    let text = r#"{"ids":[],"keyed":{"Text":{"text":"ab"}},"adjacent":{"t":"Text","c":{"text":"cd"}},"internal":{"t":"Text","text":"ef"}}"#;
    for half in [r#""a""#, r#""c"}"#, r#""e""#] {
        assert!(
            stages::<All>(text).iter().any(|stage| stage.contains(&format!(r#""text":{half}"#))),
            "{half}"
        );
    }
}

#[test]
fn a_generic_field_with_a_wire_is_not_sent_on_in_that_form() {
    #[derive(Deserialize, Serialize)]
    struct Foreign {
        #[serde(skip_serializing, rename = "secret")]
        _secret: String,
    }
    streamable! {
        struct Form { secret: String }
        struct Holder<T> { #[structout(wire = Form, ignore(skip))] held: T, name: String }
    }
    let stages = stages::<Holder<Foreign>>(r#"{"held":{"secret":"x"},"name":"a"}"#);
    assert!(stages.iter().all(|stage| !stage.contains("secret")), "{stages:?}");
    assert_eq!(stages.last().unwrap(), r#"{"name":"a"}"#);
}
