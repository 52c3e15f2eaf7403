use std::collections::{BTreeMap, BTreeSet};
use std::net::Ipv4Addr;
use std::num::NonZeroI32;

use serde::{Deserialize, Deserializer};
use structout::{StructuredOutput, parse};

use crate::support::faults;

#[derive(Debug, PartialEq, Deserialize, StructuredOutput)]
#[serde(rename_all = "snake_case")]
enum Level {
    Low,
    #[serde(alias = "urgent")]
    VeryHigh,
}

#[derive(Debug, PartialEq, Deserialize, StructuredOutput)]
struct Alert {
    level: Level,
    #[structout(range(min = 1, max = 5))]
    count: u8,
    note: Option<String>,
}

#[derive(Debug, PartialEq, Deserialize, StructuredOutput)]
struct One<T> {
    v: T,
}

fn one<T: StructuredOutput + serde::de::DeserializeOwned>(json: &str) -> T {
    parse::<One<T>>(&format!(r#"{{"v":{json}}}"#)).unwrap().v
}

#[test]
fn input_as_it_arrives_reads_as_clean_input_does() {
    let expected = Alert { level: Level::VeryHigh, count: 5, note: Some("é".into()) };
    for text in [
        r#"{"level":"very_high","count":5,"note":"é"}"#,
        "\u{feff}\r\n{\r\n\t\"note\": \"\\u00e9\",\r\n\r\n\"count\": 5, \"level\": \"very_high\"}\r\n",
        r#"{"level":"VERY_HIGH","count":5.0,"note":"é"}"#,
        r#"{"level":"Urgent","count":0.5e1,"note":"é","extra":[1]}"#,
        r#"{"Level":"very_high","COUNT":5,"Note":"é"}"#,
    ] {
        assert_eq!(parse::<Alert>(text).unwrap(), expected, "{text}");
    }
}

#[test]
fn whole_numbers_keep_every_digit() {
    assert_eq!(one::<u8>("-0"), 0);
    assert_eq!(one::<u64>("9007199254740993.0"), 9_007_199_254_740_993);
    assert_eq!(one::<u128>("3.40282366920938463463374607431768211455e38"), u128::MAX);
    assert_eq!(
        faults::<One<u8>>(r#"{"v":5.000000000000000000001}"#),
        ["/v type: must be a whole number"]
    );
}

#[test]
fn an_overflow_is_invalid_at_its_path() {
    assert_eq!(
        faults::<One<Vec<u32>>>(r#"{"v":[1,4294967296]}"#),
        ["/v/1 range: must be at most 4294967295"]
    );
    assert_eq!(faults::<One<u64>>(r#"{"v":-1}"#), ["/v range: must be at least 0"]);
    assert_eq!(
        faults::<One<i8>>(r#"{"v":1e99999999999}"#),
        ["/v range: must be a whole number from -128 to 127"]
    );
    assert_eq!(faults::<One<f32>>(r#"{"v":1e39}"#), ["/v range: must be small enough for an f32"]);
    assert_eq!(
        faults::<One<f64>>(r#"{"v":-1e999}"#),
        ["/v range: must be small enough for an f64"]
    );
}

#[test]
fn faults_of_type_and_of_rule_are_reported_together() {
    assert_eq!(
        faults::<Alert>(r#"{"level":"medium","count":300,"note":7}"#),
        [
            r#"/level type: must be one of "low", "very_high""#,
            "/count range: must be at most 5",
            "/note type: must be a string, but is a number",
        ]
    );
    assert_eq!(
        faults::<Alert>(r#"{"count":0}"#),
        ["/level required: is required", "/count range: must be at least 1"]
    );
}

#[test]
fn what_could_mean_two_things_is_an_error() {
    assert_eq!(
        faults::<Alert>(r#"{"level":"low","count":1,"nte":"x"}"#),
        [r#"/note required: is missing, while the key "nte" beside it is not in the schema"#]
    );
    assert_eq!(
        faults::<Alert>(r#"{"level":"low","count":1,"count":2}"#),
        ["/count unique: must be given only once"]
    );
    assert_eq!(faults::<Alert>(r#"["low",1,null]"#), [" type: must be an object, but is a list"]);
}

#[test]
fn bad_json_is_reported_with_its_offset_and_path() {
    assert_eq!(
        faults::<Alert>(r#"{"note":"ab"#),
        ["/note syntax: must be complete JSON, but the text ends at byte 11"]
    );
    assert_eq!(
        faults::<Alert>(r#"{"a":[1,x]}"#),
        ["/a/1 syntax: must be valid JSON, but a value was expected at byte 8"]
    );
    for text in [
        "",
        "{} {}",
        "{\"note\":\"\\é\"}",
        "{\"note\":\"\\ud800\"}",
        "{\"note\":\"a\nb\"}",
        "{\"count\":01}",
        "{\"count\":1,}",
    ] {
        assert!(faults::<Alert>(text)[0].contains("syntax"), "{text}");
    }
}

#[test]
fn an_output_that_is_not_an_object_is_unwrapped() {
    assert_eq!(
        parse::<Vec<Level>>(r#"{"result":["low","LOW"]}"#).unwrap(),
        [Level::Low, Level::Low]
    );
    assert_eq!(parse::<Vec<u8>>("[1]").unwrap(), [1]);
    assert_eq!(parse::<Option<u8>>(r#"{"result":null}"#).unwrap(), None);
    assert_eq!(
        faults::<Option<u8>>("{}"),
        [r#" required: must be an object with the one key "result""#]
    );
    assert_eq!(
        faults::<Vec<Alert>>(r#"{"result":[{"level":"low","count":9}]}"#),
        ["/result/0/count range: must be at most 5"]
    );
}

#[derive(Debug, PartialEq, Deserialize, StructuredOutput)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum Step {
    Ping {
        hosts: Vec<Ipv4Addr>,
        offset: NonZeroI32,
    },
    Raise(Alert),
    #[serde(other)]
    Unknown,
}

#[test]
fn errors_keep_their_path_inside_tagged_enums() {
    assert_eq!(
        faults::<One<Vec<Step>>>(r#"{"v":[{"kind":"ping","hosts":["192.0.2.1","secret"],"offset":0},{"count":"1","level":"low","kind":"raise"}]}"#)
            .iter()
            .map(|fault| fault.split(' ').next().unwrap())
            .collect::<Vec<_>>(),
        ["/v/0/hosts/1", "/v/0/offset", "/v/1/count"]
    );
}

#[test]
fn a_tag_in_another_case_is_its_variant_and_not_other() {
    assert!(matches!(
        one::<Step>(r#"{"kind":"Raise","level":"Low","count":1,"note":null}"#),
        Step::Raise(_)
    ));
    assert_eq!(one::<Step>(r#"{"kind":"reboot","delay":1}"#), Step::Unknown);
}

#[derive(Debug, PartialEq, Deserialize, StructuredOutput)]
#[serde(untagged)]
enum Loose {
    Count(u32),
    Level(Level),
    Address(Ipv4Addr),
    Text(String),
    Point { x: i8, y: i8 },
}

#[test]
fn an_untagged_value_goes_to_the_variant_that_it_means() {
    assert_eq!(one::<Loose>("5.0"), Loose::Count(5));
    assert_eq!(one::<Loose>(r#""low""#), Loose::Level(Level::Low));
    assert_eq!(one::<Loose>(r#""LOW""#), Loose::Text("LOW".into()));
    assert_eq!(one::<Loose>(r#""192.0.2.1""#), Loose::Address(Ipv4Addr::new(192, 0, 2, 1)));
    assert_eq!(one::<Loose>(r#""else""#), Loose::Text("else".into()));
    assert_eq!(
        faults::<One<Loose>>(r#"{"v":{"x":1,"y":true}}"#),
        ["/v/y type: must be a whole number, but is a boolean"]
    );
    assert_eq!(
        faults::<One<Loose>>(r#"{"v":true}"#),
        ["/v type: must have one of the forms in the schema"]
    );

    #[derive(Debug, PartialEq, Deserialize, StructuredOutput)]
    #[serde(untagged)]
    enum Amount {
        Whole(i64),
        Fraction(f64),
    }
    assert_eq!(one::<Vec<Amount>>("[5,5.0]"), [Amount::Whole(5), Amount::Fraction(5.0)]);
}

#[derive(Debug, PartialEq, Deserialize, StructuredOutput)]
struct Reshaped {
    #[structout(reshape)]
    places: BTreeMap<u8, (f64, Level)>,
    tags: BTreeSet<String>,
}

#[test]
fn reshaped_fields_are_read_back() {
    let expected = Reshaped { places: [(7, (1.5, Level::Low))].into(), tags: BTreeSet::new() };
    assert_eq!(
        parse::<Reshaped>(r#"{"places":[{"value":{"1":"low","0":1.5},"key":7}],"tags":[]}"#)
            .unwrap(),
        expected
    );
    assert_eq!(parse::<Reshaped>(r#"{"places":{"7":[1.5,"low"]},"tags":[]}"#).unwrap(), expected);
}

#[test]
fn a_set_or_a_map_never_drops_a_repeat() {
    let entry = r#"{"key":7,"value":{"0":1,"1":"low"}}"#;
    assert_eq!(
        faults::<Reshaped>(&format!(r#"{{"places":[{entry},{entry}],"tags":["a","\u0061"]}}"#)),
        [
            "/places unique: must have unique keys, but entry 1 repeats the key of entry 0",
            "/tags unique: must have unique items, but item 1 repeats item 0",
        ]
    );
}

#[test]
fn rules_on_a_wire_type_are_checked_before_the_conversion() {
    fn from_hex<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
        let text = String::deserialize(deserializer)?;
        u32::from_str_radix(&text, 16)
            .map_err(|_| serde::de::Error::custom(format_args!("{text} is not hexadecimal")))
    }
    fn is_ordered(span: &RawSpan) -> Result<(), &'static str> {
        if span.from <= span.to { Ok(()) } else { Err("must not end before it starts") }
    }
    #[derive(Deserialize, StructuredOutput)]
    #[structout(custom = is_ordered)]
    struct RawSpan {
        #[structout(range(min = 1))]
        from: u8,
        to: u8,
    }
    #[derive(Debug, Deserialize, StructuredOutput)]
    #[serde(from = "RawSpan")]
    struct Span(std::ops::Range<u8>);
    impl From<RawSpan> for Span {
        fn from(raw: RawSpan) -> Self {
            Self(raw.from..raw.to)
        }
    }
    #[derive(Debug, Deserialize, StructuredOutput)]
    struct Mark {
        #[serde(deserialize_with = "from_hex")]
        #[structout(wire = String, length(min = 6, max = 6))]
        colour: u32,
        #[structout(unique)]
        spans: Vec<Span>,
    }
    let mark = parse::<Mark>(r#"{"colour":"0000ff","spans":[{"from":1,"to":2}]}"#).unwrap();
    assert_eq!((mark.colour, &mark.spans[0].0), (255, &(1..2)));
    assert_eq!(
        faults::<Mark>(
            r#"{"colour":"ff","spans":[{"from":0,"to":2},{"from":2,"to":1},{"from":1,"to":1},{"to":1,"from":1}]}"#
        ),
        [
            "/colour length: must have at least 6 characters, but has 2",
            "/spans/0/from range: must be at least 1",
            "/spans/1 custom: must not end before it starts",
            "/spans unique: must have unique items, but item 3 repeats item 2",
        ]
    );
    assert_eq!(
        faults::<Mark>(r#"{"colour":"secret","spans":[]}"#),
        ["/colour type: is not valid: … is not hexadecimal"]
    );
}

#[derive(Debug, Deserialize, StructuredOutput)]
#[serde(untagged)]
#[structout(providers(openai))]
enum Nest {
    Leaf(u8),
    Left { inner: Box<Nest>, left: u8 },
    Right { inner: Box<Nest>, right: u8 },
}

#[test]
fn the_deepest_document_is_read_and_a_deeper_one_refused() {
    let nested = |depth: usize, leaf: &str| {
        format!(
            r#"{{"result":{}{leaf}{}}}"#,
            r#"{"inner":"#.repeat(depth),
            r#","left":1}"#.repeat(depth)
        )
    };
    let (mut nest, mut depth) = (parse::<Nest>(&nested(126, "7.0")).unwrap(), 0);
    while let Nest::Left { inner, left: side } | Nest::Right { inner, right: side } = nest {
        (nest, depth) = (*inner, depth + side);
    }
    assert!(matches!((nest, depth), (Nest::Leaf(7), 126)));
    // Each level could be either variant, which must not double the work.
    assert_eq!(faults::<Nest>(&nested(126, "true")).len(), 1);
    let error = parse::<Nest>(&"[".repeat(1_000_000)).unwrap_err();
    assert_eq!(error.kind(), structout::ErrorKind::TooLarge);
}

#[test]
fn a_long_float_is_read_exactly_on_every_path() {
    #[derive(Deserialize, StructuredOutput)]
    struct Reading {
        value: f64,
    }
    let spread = (1..500).map(|step| f64::from(step).sqrt() * 10f64.powi(step % 40 - 20));
    for value in spread.chain([91.69333971906971]) {
        let read = [
            parse::<Reading>(&format!(r#"{{"value":{value:?}}}"#)).unwrap(),
            structout::lenient::parse::<Reading>(&format!("{{value: {value:?},}}")).unwrap().value,
            structout::tags::parse::<Reading>(&format!("<value>{value:?}</value>")).unwrap(),
        ];
        assert_eq!(read.map(|it| it.value), [value; 3]);
    }
}
