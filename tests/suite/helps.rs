//! Each fix that the derive offers, pasted, and then given a document to read.

use serde::{Deserialize, Deserializer};
use structout::{StructuredOutput, parse};

use crate::support::faults;

/// Stands for a type of another crate that is read from a string.
#[derive(Debug, PartialEq, Deserialize)]
struct Version(String);

fn version(text: &str) -> Version {
    Version(text.into())
}

#[test]
fn a_wire_with_the_fields_options_lists_and_maps() {
    use std::collections::BTreeMap;

    #[derive(Debug, PartialEq, Deserialize, StructuredOutput)]
    struct Package {
        #[structout(wire = Option<String>)]
        latest: Option<Version>,
        #[structout(wire = Option<Vec<String>>)]
        all: Option<Vec<Version>>,
        #[structout(wire = BTreeMap<String, String>, reshape)]
        needs: BTreeMap<String, Version>,
    }

    let text = r#"{"latest":null,"all":["1.0"],"needs":[{"key":"a","value":"2.0"}]}"#;
    let needs = BTreeMap::from([("a".into(), version("2.0"))]);
    assert_eq!(
        parse::<Package>(text).unwrap(),
        Package { latest: None, all: Some(vec![version("1.0")]), needs }
    );
}

#[test]
fn a_rule_moved_to_a_converted_type() {
    #[derive(Debug, PartialEq, Deserialize, StructuredOutput, structout::Streamable)]
    #[serde(try_from = "u8")]
    #[structout(range(max = 100), custom = is_not_half)]
    struct Share(f64);

    impl TryFrom<u8> for Share {
        type Error = &'static str;

        fn try_from(percent: u8) -> Result<Self, Self::Error> {
            if percent == 0 { Err("no share") } else { Ok(Self(f64::from(percent) / 100.0)) }
        }
    }

    fn is_not_half(share: &Share) -> Result<(), &'static str> {
        if share.0 == 0.5 { Err("is a tie") } else { Ok(()) }
    }

    #[derive(Debug, PartialEq, Deserialize, StructuredOutput)]
    #[structout(length(max = 2))]
    struct Country(String);

    assert_eq!(parse::<Share>(r#"{"result":25}"#).unwrap(), Share(0.25));
    assert_eq!(faults::<Share>(r#"{"result":101}"#), ["/result range: must be at most 100"]);
    assert_eq!(faults::<Share>(r#"{"result":50}"#), ["/result custom: is a tie"]);
    assert_eq!(faults::<Share>(r#"{"result":0}"#), ["/result type: is not valid: no share"]);
    assert_eq!(faults::<Country>(r#"{"result":"NOR"}"#).len(), 1);
}

#[test]
fn a_wire_on_an_enum_that_is_read_from_a_number() {
    /// 1 is low and 2 is high.
    #[derive(Debug, PartialEq, StructuredOutput)]
    #[structout(wire = u8)]
    enum Level {
        Low,
        High,
    }

    impl<'de> Deserialize<'de> for Level {
        fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
            match u8::deserialize(from)? {
                1 => Ok(Self::Low),
                2 => Ok(Self::High),
                _ => Err(serde::de::Error::custom("expected 1 or 2")),
            }
        }
    }

    assert_eq!(parse::<Vec<Level>>(r#"{"result":[1,2]}"#).unwrap(), [Level::Low, Level::High]);
    assert_eq!(
        faults::<Vec<Level>>(r#"{"result":[3]}"#),
        ["/result/0 type: is not valid: expected 1 or 2"]
    );
}

#[test]
fn a_plain_copy_of_a_remote_definition_and_a_reader_moved_from_its_variant() {
    #[derive(Debug, PartialEq)]
    struct Point {
        x: i8,
    }

    #[derive(Deserialize)]
    #[serde(remote = "Point")]
    struct Remote {
        x: i8,
    }

    #[derive(Deserialize, StructuredOutput)]
    struct Plain {
        x: i8,
    }

    fn trimmed<'de, D: Deserializer<'de>>(from: D) -> Result<String, D::Error> {
        Ok(String::deserialize(from)?.trim().into())
    }

    #[derive(Debug, PartialEq, Deserialize, StructuredOutput)]
    enum Mark {
        At(
            #[serde(with = "Remote")]
            #[structout(wire = Plain)]
            Point,
        ),
        Named(
            #[serde(deserialize_with = "trimmed")]
            #[structout(wire = _)]
            String,
        ),
    }

    assert_eq!(
        parse::<Vec<Mark>>(r#"{"result":[{"At":{"x":1}},{"Named":" a "}]}"#).unwrap(),
        [Mark::At(Point { x: 1 }), Mark::Named("a".into())]
    );
}

#[test]
fn each_key_as_its_help_writes_it() {
    #[derive(Debug, Deserialize, StructuredOutput)]
    #[structout(providers(anthropic, openai), max_depth = 3, name = "support_ticket", oversized)]
    #[structout(ignore(transform))]
    struct Ticket {
        #[structout(range(min = 1, max = 5), multiple_of = 5)]
        stars: u8,
        #[structout(length(min = 1, max = 200), format = "email")]
        from: String,
        #[structout(inner(length(min = 1)), unique)]
        tags: Vec<String>,
        #[structout(range(exclusive_min = 0, exclusive_max = 1))]
        odds: f64,
        parent: Option<Box<Ticket>>,
    }

    let text = r#"{"stars":5,"from":"a@b.org","tags":["x"],"odds":0.5,"parent":null}"#;
    assert_eq!(parse::<Ticket>(text).unwrap().tags, ["x"]);
    assert_eq!(faults::<Ticket>(&text.replace('5', "0").replace('x', "")).len(), 3);
}

#[test]
fn each_pattern_as_its_help_rewrites_it() {
    macro_rules! assert_matches {
        ($($pattern:literal: $yes:literal, not $no:literal;)*) => {$({
            #[derive(Debug, Deserialize, StructuredOutput)]
            struct Case(#[structout(pattern = $pattern)] String);
            let text = |value: &str| serde_json::json!({"result": value}).to_string();
            assert_eq!(parse::<Case>(&text($yes)).unwrap().0, $yes);
            assert_eq!(faults::<Case>(&text($no)).len(), 1);
        })*};
    }

    assert_matches! {
        "^[Aa]$": "A", not "b";
        r"^[\s\S]$": "\n", not "ab";
        "^[A-Za-z]+$": "Ab", not "é";
        r"^[\[\]]$": "]", not "a";
        r"^[a\&\&b]$": "&", not "c";
        r"^\($": "(", not ")";
        "^(a+)+$": "aa", not "";
        r"\ba\b": "b a", not "ba";
        "^<a>$": "<a>", not "a";
    }
}

#[test]
fn a_default_for_a_hidden_field_and_each_way_to_show_one() {
    #[derive(Debug, PartialEq, Deserialize, StructuredOutput)]
    struct Job {
        #[schemars(skip)]
        #[serde(default)]
        hidden: u8,
        #[schemars(skip)]
        #[structout(ignore(skip), range(max = 9))]
        shown: u8,
        #[schemars(rename = "other")]
        #[serde(rename = "other")]
        renamed: Size,
    }

    #[derive(Debug, PartialEq, Deserialize, StructuredOutput)]
    #[serde(untagged)]
    enum Size {
        Exact(u8),
        #[schemars(skip)]
        Named(String),
    }

    let text = r#"{"hidden":1,"shown":2,"other":3}"#;
    assert_eq!(parse::<Job>(text).unwrap(), Job { hidden: 0, shown: 2, renamed: Size::Exact(3) });
    assert_eq!(faults::<Job>(&text.replace('3', "\"big\"")).len(), 1);
}

#[test]
fn an_enum_in_place_of_a_schema_function() {
    #[derive(Deserialize, StructuredOutput)]
    #[serde(rename_all = "lowercase")]
    enum Action {
        Copy,
        Move,
    }

    #[derive(Debug, Deserialize, StructuredOutput)]
    struct Call {
        #[schemars(schema_with = "action_schema")]
        #[structout(wire = Action)]
        action: String,
    }

    assert_eq!(parse::<Call>(r#"{"action":"move"}"#).unwrap().action, "move");
    assert_eq!(
        faults::<Call>(r#"{"action":"burn"}"#),
        [r#"/action type: must be one of "copy", "move""#]
    );
}

#[test]
fn each_way_to_settle_what_another_form_would_lose() {
    #[derive(Debug, PartialEq, Deserialize, StructuredOutput)]
    enum Role {
        Guest,
        #[schemars(skip)]
        Admin,
    }

    fn short(name: &Name) -> Result<(), &'static str> {
        if name.text.len() > 3 { Err("is long") } else { Ok(()) }
    }

    #[derive(Debug, PartialEq, Deserialize, StructuredOutput)]
    #[serde(from = "Box<str>")]
    #[structout(custom = short)]
    struct Name {
        #[garde(length(max = 3))]
        #[structout(ignore(length))]
        text: String,
    }

    impl From<Box<str>> for Name {
        fn from(text: Box<str>) -> Self {
            Self { text: text.into() }
        }
    }

    #[derive(Debug, PartialEq, Deserialize, StructuredOutput)]
    struct User {
        #[schemars(with = "String")]
        #[structout(wire = _)]
        role: Role,
        #[schemars(with = "String")]
        #[structout(ignore(skip))]
        wish: Role,
        name: Name,
        #[validate(email, url)]
        #[structout(format = "email")]
        mail: String,
    }

    let text = r#"{"role":"Guest","wish":"Admin","name":"Ada","mail":"a@b.org"}"#;
    assert_eq!(parse::<User>(text).unwrap().wish, Role::Admin);
    assert_eq!(
        faults::<User>(&text.replace("Guest", "Admin").replace("Ada", "Grace")),
        [r#"/role type: must be one of "Guest""#, "/name custom: is long"]
    );
}

#[test]
fn serde_skips_what_a_later_untagged_variant_could_give() {
    #[derive(Debug, PartialEq, Deserialize, StructuredOutput)]
    enum Role {
        Guest,
        #[schemars(skip)]
        #[serde(skip_deserializing)]
        #[allow(dead_code)]
        Admin,
        #[serde(untagged)]
        Other(String),
    }

    #[derive(Debug, PartialEq, Deserialize, StructuredOutput)]
    #[serde(untagged, deny_unknown_fields)]
    enum Query {
        ById {
            id: u8,
            #[schemars(skip)]
            #[serde(skip_deserializing)]
            force: Option<bool>,
        },
        Forced {
            id: u8,
            force: bool,
        },
        Other(#[structout(reshape)] serde_json::Value),
    }

    assert_eq!(parse::<Role>(r#"{"result":"Admin"}"#).unwrap(), Role::Other("Admin".into()));
    let query = |json: &str| parse::<Query>(&format!(r#"{{"result":{json}}}"#)).unwrap();
    assert_eq!(query(r#"{"id":1}"#), Query::ById { id: 1, force: None });
    assert_eq!(query(r#"{"id":1,"force":true}"#), Query::Forced { id: 1, force: true });
    assert_eq!(query(r#""{\"id\":1,\"force\":true}""#), Query::Forced { id: 1, force: true });
}

#[test]
fn one_reshape_for_all_the_tuples_of_an_enum() {
    #[derive(Debug, PartialEq, Deserialize, StructuredOutput)]
    #[structout(reshape)]
    enum Stroke {
        Dot(u8, u8),
        Label(u8, String),
    }

    let text = r#"{"result":[{"Dot":{"0":1,"1":2}},{"Label":{"0":3,"1":"a"}}]}"#;
    assert_eq!(
        parse::<Vec<Stroke>>(text).unwrap(),
        [Stroke::Dot(1, 2), Stroke::Label(3, "a".into())]
    );
}

#[test]
fn serdes_keys_moved_to_its_attribute() {
    #[derive(Debug, PartialEq, Deserialize, StructuredOutput)]
    #[serde(rename_all = "camelCase", deny_unknown_fields)]
    struct Query {
        #[serde(rename = "full-name")]
        #[structout(length(min = 1))]
        name: String,
        #[serde(default)]
        tags: Vec<String>,
        #[serde(default = "default_limit")]
        page_size: u8,
        #[serde(rename = "type", alias = "sort")]
        kind: Kind,
        #[serde(deserialize_with = "trimmed")]
        #[structout(wire = _)]
        note: String,
    }

    #[derive(Debug, PartialEq, Deserialize, StructuredOutput)]
    #[serde(tag = "t", content = "c")]
    enum Kind {
        #[serde(rename(deserialize = "one"))]
        First(u8),
    }

    fn default_limit() -> u8 {
        10
    }

    fn trimmed<'de, D: Deserializer<'de>>(from: D) -> Result<String, D::Error> {
        Ok(String::deserialize(from)?.trim().into())
    }

    let query: Query = parse(r#"{"full-name":"A","type":{"t":"one","c":1},"note":" b "}"#).unwrap();
    assert_eq!((query.page_size, query.kind, &*query.note), (10, Kind::First(1), "b"));
}

#[test]
fn a_derive_on_the_type_inside_the_containers() {
    #[derive(Debug, PartialEq, Deserialize, StructuredOutput)]
    struct Address(#[structout(length(min = 1))] String);

    #[derive(Debug, Deserialize, StructuredOutput)]
    #[structout(reshape)]
    struct Route {
        stops: Option<Vec<Address>>,
        last: (u8, [Address; 1]),
    }

    let text = r#"{"stops":["a"],"last":{"0":1,"1":["b"]}}"#;
    let route: Route = parse(text).unwrap();
    assert_eq!((route.stops.unwrap().len(), route.last), (1, (1, [Address("b".into())])));
    assert_eq!(faults::<Route>(&text.replace("\"a\"", "\"\"")).len(), 1);
}

#[test]
fn one_reshape_for_all_the_fields_of_a_struct() {
    #[derive(Debug, Deserialize, StructuredOutput)]
    #[structout(reshape)]
    struct Shop {
        name: String,
        stock: std::collections::HashMap<String, u8>,
        at: (f64, f64),
        extra: Option<serde_json::Value>,
    }

    let text = r#"{"name":"A","stock":[{"key":"tea","value":3}],"at":{"0":1,"1":2},"extra":"[7]"}"#;
    let shop: Shop = parse(text).unwrap();
    assert_eq!((&*shop.name, shop.stock["tea"], shop.at), ("A", 3, (1.0, 2.0)));
    assert_eq!(shop.extra, Some(serde_json::json!([7])));
}

#[test]
fn a_custom_function_in_place_of_a_range_on_a_parsed_type() {
    use std::net::Ipv4Addr;

    #[derive(Debug, Deserialize, StructuredOutput)]
    struct Host {
        /// At least 10.0.0.1.
        #[structout(custom = check)]
        address: Option<Ipv4Addr>,
    }

    fn check(value: &Ipv4Addr) -> Result<(), String> {
        if *value < Ipv4Addr::new(10, 0, 0, 1) { Err("is too low".into()) } else { Ok(()) }
    }

    let host: Host = parse(r#"{"address":"10.0.0.2"}"#).unwrap();
    assert_eq!(host.address, Some(Ipv4Addr::new(10, 0, 0, 2)));
    assert_eq!(faults::<Host>(r#"{"address":"9.0.0.2"}"#), ["/address custom: is too low"]);
}

#[test]
fn schemars_transparent_where_serde_reads_the_only_field() {
    #[derive(Debug, PartialEq, Deserialize, StructuredOutput)]
    #[schemars(transparent)]
    struct Id(u8);

    #[derive(Debug, PartialEq, Deserialize, StructuredOutput)]
    #[serde(from = "u8")]
    #[schemars(transparent)]
    struct Level {
        value: u8,
    }

    impl From<u8> for Level {
        fn from(value: u8) -> Self {
            Self { value }
        }
    }

    assert_eq!(parse::<Id>(r#"{"result":1}"#).unwrap(), Id(1));
    assert_eq!(parse::<Level>(r#"{"result":2}"#).unwrap(), Level { value: 2 });
}

#[test]
fn a_parameter_with_the_name_that_its_help_gives() {
    use structout::api::{Anthropic, Api};

    #[derive(Deserialize, structout::Tools)]
    enum Desk {
        /// Searches.
        Search {
            #[serde(rename = "top")]
            top: u8,
            #[serde(rename = "id_2")]
            link: String,
            id: u8,
        },
    }

    let request = structout::Request::text("model").tools::<Desk>().user("Go.");
    let body = Anthropic::new("key").encode(&request).unwrap().into_body();
    assert!(String::from_utf8_lossy(&body).contains(r#""required":["top","id_2","id"]"#));
}
