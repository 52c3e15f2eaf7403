//! A reader that is written by hand is refused unless it can be shown to agree with the schema.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};
use structout::api::{Anthropic, Api};
use structout::provider::OpenAi;
use structout::stream::Parser;
use structout::{ErrorKind, Request, Streamable, StructuredOutput, parse, schema};

#[track_caller]
fn assert_refused<T: StructuredOutput + DeserializeOwned>(words: &str) {
    let request = Request::<T>::new("claude-opus-5").prompted().user("Go.");
    let error = Anthropic::new("key").encode(&request).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::BadRequest);
    assert!(error.to_string().contains(words), "{error}");
}

#[derive(StructuredOutput)]
enum Change<T> {
    Null,
    Set(T),
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Change<T> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        Ok(Option::deserialize(from)?.map_or(Self::Null, Self::Set))
    }
}

#[test]
fn a_generic_reader_is_checked_wherever_it_stands() {
    #[derive(Deserialize, StructuredOutput)]
    #[serde(tag = "kind")]
    enum Patch<T> {
        Rename { name: Change<T> },
    }
    assert_refused::<Change<u8>>("`Change` does not");
    assert_refused::<Vec<Patch<String>>>("`Change` does not");
}

#[test]
fn a_struct_must_name_its_fields_and_an_enum_its_variants() {
    #[derive(StructuredOutput)]
    #[structout(reshape)]
    struct Bag {
        all: BTreeMap<String, u8>,
    }
    impl<'de> Deserialize<'de> for Bag {
        fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
            BTreeMap::deserialize(from).map(|all| Self { all })
        }
    }
    #[derive(StructuredOutput)]
    enum Team {
        Sales,
        Other(String),
    }
    impl<'de> Deserialize<'de> for Team {
        fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
            let name = String::deserialize(from)?;
            Ok(if name == "Sales" { Self::Sales } else { Self::Other(name) })
        }
    }
    assert_refused::<Bag>("`Bag` does not say which fields it reads");
    assert_refused::<Team>("`Team` does not say which variants it reads");
}

#[derive(
    Clone,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    StructuredOutput,
    Streamable,
)]
enum Level {
    Low,
    High,
}

#[test]
fn a_fields_reader_must_read_each_label_as_its_variant() {
    fn exact<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<Level>, D::Error> {
        let level = |name: String| if name == "high" { Level::High } else { Level::Low };
        Ok(Vec::deserialize(from)?.into_iter().map(level).collect())
    }
    fn forgiving<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Level>, D::Error> {
        Ok(Option::deserialize(from).ok().flatten())
    }
    #[derive(Deserialize, StructuredOutput)]
    #[structout(wire = _)]
    struct Wrong {
        #[serde(deserialize_with = "exact")]
        levels: Vec<Level>,
    }
    #[derive(Deserialize, StructuredOutput)]
    #[structout(wire = _)]
    struct Right {
        #[serde(deserialize_with = "forgiving")]
        level: Option<Level>,
    }
    assert_refused::<Wrong>(r#"`Wrong.levels` does not read "High""#);
    assert_eq!(parse::<Right>(r#"{"level":"High"}"#).unwrap().level, Some(Level::High));
}

#[test]
fn a_newtype_with_rules_and_its_own_reader_needs_wire() {
    #[derive(StructuredOutput)]
    #[structout(pattern = "^[A-Z]+$")]
    struct Code(String);
    impl<'de> Deserialize<'de> for Code {
        fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
            Ok(Self(String::deserialize(from)?.to_lowercase()))
        }
    }
    #[derive(Deserialize, StructuredOutput)]
    #[serde(transparent)]
    #[structout(pattern = "^[A-Z]+$")]
    struct Derived(String);

    assert_refused::<Code>("`wire` on the type");
    assert_eq!(parse::<Derived>(r#"{"result":"AB"}"#).unwrap().0, "AB");
}

#[test]
fn an_enum_that_is_read_from_its_number_tells_each_one() {
    macro_rules! priority {
        ($name:ident, $high:literal) => {
            /// How soon.
            #[derive(Debug, PartialEq, StructuredOutput)]
            #[structout(wire = u8)]
            enum $name {
                /// Within a week.
                Low = 1,
                High,
            }
            impl<'de> Deserialize<'de> for $name {
                fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                    Ok(if u8::deserialize(from)? == $high { Self::High } else { Self::Low })
                }
            }
        };
    }
    priority!(Priority, 2);
    priority!(Shifted, 3);

    let told = r"How soon.\nOne of:\n- 1: Low. Within a week.\n- 2: High";
    assert!(schema::<Priority, OpenAi>().as_str().contains(told));
    assert_eq!(parse::<Priority>(r#"{"result":2}"#).unwrap(), Priority::High);
    assert_refused::<Shifted>("does not read 2 as `High`");
}

#[test]
fn a_variant_that_a_reader_changes_is_refused() {
    fn level(name: &str) -> Level {
        if name == "high" { Level::High } else { Level::Low }
    }
    #[derive(Debug, StructuredOutput)]
    struct Ticket {
        level: Level,
        #[structout(range(max = 100))]
        percent: u32,
    }
    impl<'de> Deserialize<'de> for Ticket {
        fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
            #[derive(Deserialize)]
            struct Ticket {
                level: String,
                percent: u32,
            }
            let raw = Ticket::deserialize(from)?;
            Ok(Self { level: level(&raw.level), percent: raw.percent.min(100) })
        }
    }
    fn pair<'de, D: Deserializer<'de>>(from: D) -> Result<(Level, Level), D::Error> {
        <(String, String)>::deserialize(from).map(|(one, other)| (level(&one), level(&other)))
    }
    #[derive(Debug, Deserialize, StructuredOutput)]
    #[structout(wire = _, reshape)]
    struct Span {
        #[serde(deserialize_with = "pair")]
        ends: (Level, Level),
    }
    #[derive(Debug, StructuredOutput)]
    enum Bounded<T: Clone> {
        Absent,
        Set(T),
    }
    impl<'de, T: Clone + Deserialize<'de>> Deserialize<'de> for Bounded<T> {
        fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
            Ok(Option::deserialize(from)?.map_or(Self::Absent, Self::Set))
        }
    }

    assert_eq!(parse::<Ticket>(r#"{"level":"Low","percent":9}"#).unwrap().percent, 9);
    for (error, words) in [
        (parse::<Ticket>(r#"{"level":"High","percent":9}"#).unwrap_err(), r#"variant "High""#),
        (parse::<Ticket>(r#"{"level":"Low","percent":900}"#).unwrap_err(), "at most 100"),
        (parse::<Span>(r#"{"ends":["Low","High"]}"#).unwrap_err(), r#"variant "High""#),
        (parse::<Bounded<String>>(r#"{"result":"Absent"}"#).unwrap_err(), r#"variant "Absent""#),
    ] {
        assert!(error.to_string().contains(words), "{error}");
    }
}

#[test]
fn a_reader_that_agrees_is_given_only_what_its_schema_allows() {
    fn two<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<Level>, D::Error> {
        let mut levels = Vec::deserialize(from)?;
        assert!(levels.len() >= 2);
        levels.dedup();
        Ok(levels)
    }
    #[derive(Deserialize, StructuredOutput)]
    #[structout(wire = _)]
    struct Scale {
        #[serde(deserialize_with = "two")]
        #[structout(length(min = 2))]
        steps: Vec<Level>,
        #[serde(deserialize_with = "Deserialize::deserialize")]
        ends: [Level; 2],
        grade: Grade,
    }
    #[derive(Debug, PartialEq, Deserialize, StructuredOutput)]
    #[serde(from = "u8")]
    enum Grade {
        Fail = 0,
        Pass = 1,
    }
    impl From<u8> for Grade {
        fn from(score: u8) -> Self {
            if score < 50 { Self::Fail } else { Self::Pass }
        }
    }
    let scale: Scale =
        parse(r#"{"steps":["Low","Low"],"ends":["Low","High"],"grade":70}"#).unwrap();
    assert_eq!(scale.steps, [Level::Low]);
    assert_eq!((scale.ends, scale.grade), ([Level::Low, Level::High], Grade::Pass));
}

#[test]
fn variants_are_compared_field_by_field() {
    #[derive(Debug, StructuredOutput)]
    struct Lowest(Level);
    impl<'de> Deserialize<'de> for Lowest {
        fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
            String::deserialize(from).map(|_| Self(Level::Low))
        }
    }
    fn high() -> Level {
        Level::High
    }
    fn once<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<Level>, D::Error> {
        let mut levels = Vec::deserialize(from)?;
        levels.dedup();
        Ok(levels)
    }
    #[derive(Debug, Deserialize, StructuredOutput)]
    #[structout(wire = _, reshape)]
    struct Plan {
        floors: BTreeMap<String, Lowest>,
        #[serde(deserialize_with = "once")]
        seen: Vec<Level>,
        #[serde(default = "high")]
        ceiling: Level,
    }
    let plan = |floor| {
        let floors = format!(r#"[{{"key":"a","value":"{floor}"}}]"#);
        parse::<Plan>(&format!(r#"{{"floors":{floors},"seen":["Low","Low"]}}"#))
    };
    let right = plan("Low").unwrap();
    assert_eq!((&right.floors["a"].0, right.ceiling), (&Level::Low, Level::High));
    assert_eq!(right.seen, [Level::Low]);
    assert!(plan("High").unwrap_err().to_string().contains(r#""High" in /floors"#));
}

#[test]
fn a_reader_may_unwrap() {
    #[derive(StructuredOutput)]
    #[structout(wire = String)]
    struct Name(String);
    impl<'de> Deserialize<'de> for Name {
        fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
            Ok(Self(String::deserialize(from).unwrap()))
        }
    }
    assert_eq!(parse::<Name>(r#"{"result":"Ann"}"#).unwrap().0, "Ann");
}

/// Reads the two levels as each other.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, StructuredOutput, Streamable)]
struct Swapped(Level);

impl<'de> Deserialize<'de> for Swapped {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let name = String::deserialize(from)?;
        Ok(Self(if name == "Low" { Level::High } else { Level::Low }))
    }
}

#[track_caller]
fn assert_invalid<T: StructuredOutput + DeserializeOwned + Debug>(json: &str, words: &str) {
    let error = parse::<T>(json).unwrap_err();
    assert!(error.to_string().contains(words), "{error}");
}

#[test]
fn each_variant_is_compared_with_its_own_place() {
    #[derive(Debug, Deserialize, StructuredOutput)]
    #[structout(reshape)]
    struct Named {
        all: BTreeMap<String, Swapped>,
    }
    #[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, StructuredOutput)]
    struct Row {
        id: u8,
        level: Swapped,
    }
    #[derive(Debug, Deserialize, StructuredOutput)]
    #[serde(from = "Vec<Swapped>")]
    struct Count(#[expect(dead_code)] usize);
    impl From<Vec<Swapped>> for Count {
        fn from(levels: Vec<Swapped>) -> Self {
            Self(levels.iter().take_while(|it| it.0 == Level::High).count())
        }
    }

    let both = r#"{"result":["Low","High"]}"#;
    assert_invalid::<Vec<Swapped>>(both, r#""Low" in /0"#);
    assert_invalid::<Count>(both, r#""Low" in /0"#);
    assert_invalid::<Named>(r#"{"all":{"a":"Low","b":"High"}}"#, r#""Low" in /all/a"#);
    let rows = r#"{"result":[{"id":1,"level":"Low"},{"id":2,"level":"High"}]}"#;
    assert_invalid::<BTreeSet<Row>>(rows, "cannot be shown");
    assert_invalid::<BTreeSet<Swapped>>(r#"{"result":["Low"]}"#, r#""Low" in /0"#);
}

#[test]
fn a_default_in_one_item_does_not_make_up_for_another() {
    #[derive(Debug, StructuredOutput)]
    struct Task {
        #[serde(default = "high")]
        level: Level,
    }
    fn high() -> Level {
        Level::High
    }
    impl<'de> Deserialize<'de> for Task {
        fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
            #[derive(Deserialize)]
            struct Task {
                level: Option<String>,
            }
            Ok(Self { level: Task::deserialize(from)?.level.map_or_else(high, |_| Level::Low) })
        }
    }
    #[derive(Debug, Deserialize, StructuredOutput)]
    struct Tasks {
        tasks: Vec<Task>,
    }
    let right: Tasks = parse(r#"{"tasks":[{"level":"Low"},{}]}"#).unwrap();
    assert_eq!((&right.tasks[0].level, &right.tasks[1].level), (&Level::Low, &Level::High));
    assert_invalid::<Tasks>(r#"{"tasks":[{"level":"High"},{}]}"#, r#""High" in /tasks/0/level"#);
}

#[test]
fn a_faithful_reader_passes_with_every_kind_of_enum() {
    #[derive(Debug, PartialEq, Deserialize, StructuredOutput)]
    #[serde(tag = "kind")]
    enum Step {
        Wait { level: Level },
        Stop,
    }
    #[derive(Debug, PartialEq, Deserialize, StructuredOutput)]
    #[serde(untagged)]
    enum Either {
        Level(Level),
        Number(u8),
    }
    #[derive(Debug, PartialEq, Deserialize, StructuredOutput)]
    #[structout(reshape)]
    enum Keyed {
        One(Level),
        Two(Level, Level),
    }
    #[derive(Debug, PartialEq, Deserialize, StructuredOutput)]
    #[serde(tag = "t", content = "c")]
    enum Adjacent {
        Some(Vec<Level>),
    }
    #[derive(Debug, PartialEq, Deserialize, StructuredOutput)]
    #[structout(reshape)]
    struct All {
        #[serde(flatten)]
        step: Step,
        either: Vec<Either>,
        keyed: Vec<Keyed>,
        adjacent: Adjacent,
        set: BTreeSet<Level>,
        by_name: BTreeMap<String, Step>,
        by_number: BTreeMap<i8, Level>,
    }
    fn same<'de, D: Deserializer<'de>>(from: D) -> Result<All, D::Error> {
        All::deserialize(from)
    }
    #[derive(Debug, Deserialize, StructuredOutput)]
    #[structout(wire = _)]
    struct Outer {
        #[serde(deserialize_with = "same")]
        all: All,
    }
    let all = r#"{"kind":"Wait","level":"High","either":["Low",3],"set":["High","Low"],
        "keyed":[{"Two":["High","Low"]},{"One":"Low"}],"adjacent":{"t":"Some","c":["High"]},
        "by_name":{"High":{"kind":"Stop"},"Low":{"kind":"Wait","level":"High"}},
        "by_number":{"10":"Low","-1":"High"}}"#;
    let outer: Outer = parse(&format!(r#"{{"all":{all}}}"#)).unwrap();
    assert_eq!(outer.all, serde_json::from_str(all).unwrap());
}

#[test]
fn a_partial_shows_no_variant_that_a_reader_has_changed() {
    #[derive(Debug, Serialize, StructuredOutput)]
    struct Unstreamed(Level);
    impl<'de> Deserialize<'de> for Unstreamed {
        fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
            Swapped::deserialize(from).map(|swapped| Self(swapped.0))
        }
    }
    #[derive(Debug, Serialize, Deserialize, StructuredOutput, Streamable)]
    struct Inner {
        level: Swapped,
    }
    fn pair<'de, D: Deserializer<'de>>(from: D) -> Result<(Level, Level), D::Error> {
        <(Swapped, Swapped)>::deserialize(from).map(|(one, other)| (one.0, other.0))
    }
    #[derive(Debug, Serialize, Deserialize, StructuredOutput, Streamable)]
    #[structout(show_partial, wire = _, reshape)]
    struct Plan {
        newtype: Swapped,
        whole: Unstreamed,
        inner: Inner,
        #[serde(deserialize_with = "pair")]
        ends: (Level, Level),
        plain: Level,
        last: String,
    }
    let mut parser = Parser::<Plan>::new();
    let text = r#"{"newtype":"Low","whole":"Low","inner":{"level":"Low"},"ends":["Low","Low"],
        "plain":"Low","last":"so f"#;
    parser.push(text.as_bytes()).unwrap();
    let changes = format!("{:?}", Vec::from_iter(parser.changes()));
    let partial = parser.partial();
    for shown in [serde_json::to_string(partial).unwrap(), format!("{partial:?}"), changes] {
        assert!(shown.contains("Low") && !shown.contains("High"), "{shown}");
    }
    assert!(partial.whole.is_none());
}

#[test]
fn a_reader_that_cannot_be_told_from_serdes_is_compared() {
    macro_rules! misreading {
        ($name:ty, $level:ident => $value:expr) => {
            impl<'de> Deserialize<'de> for $name {
                fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                    Swapped::deserialize(from).map(|Swapped($level)| $value)
                }
            }
        };
    }
    #[derive(Debug, StructuredOutput)]
    #[serde(transparent)]
    struct Transparent(Level);
    misreading!(Transparent, level => Self(level));
    #[derive(Debug, StructuredOutput)]
    #[serde(untagged)]
    enum Untagged {
        Level(Level),
    }
    misreading!(Untagged, level => Self::Level(level));
    #[derive(Debug, StructuredOutput)]
    #[structout(reshape)]
    struct Bounded<T: Clone>(Level, T);
    impl<'de> Deserialize<'de> for Bounded<u8> {
        fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
            <(Swapped, u8)>::deserialize(from).map(|(level, number)| Self(level.0, number))
        }
    }

    assert_invalid::<Transparent>(r#"{"result":"Low"}"#, r#"variant "Low""#);
    assert_invalid::<Untagged>(r#"{"result":"Low"}"#, r#"variant "Low""#);
    assert_invalid::<Bounded<u8>>(r#"{"result":["Low",1]}"#, r#""Low" in /0"#);
}

#[test]
fn a_maps_keys_may_be_converted_but_not_swapped() {
    #[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, StructuredOutput)]
    #[serde(from = "String")]
    struct Lowercase(String);
    impl From<String> for Lowercase {
        fn from(text: String) -> Self {
            Self(text.to_lowercase())
        }
    }
    #[derive(Debug, PartialEq, Deserialize, StructuredOutput)]
    enum Slot<T: Clone> {
        Full(T),
        Empty,
    }
    #[derive(Debug, Deserialize, StructuredOutput)]
    #[structout(reshape)]
    struct Maps {
        slots: BTreeMap<Lowercase, Slot<Level>>,
        counts: BTreeMap<Swapped, u8>,
    }
    let maps: Maps = parse(r#"{"slots":{"Ab":"Empty","C":{"Full":"Low"}},"counts":{}}"#).unwrap();
    assert_eq!((&maps.slots[&Lowercase("ab".into())], maps.counts.len()), (&Slot::Empty, 0));
    assert_invalid::<Maps>(r#"{"slots":{},"counts":{"Low":1,"High":2}}"#, "cannot be shown");
}

#[test]
fn an_item_that_is_not_shown_moves_no_other() {
    #[derive(Deserialize, StructuredOutput, Streamable)]
    #[structout(reshape)]
    struct Row {
        pair: (Swapped, u8),
    }
    let mut parser = Parser::<Row>::new();
    parser.push(br#"{"pair":["Low",1]"#).unwrap();
    assert_eq!(serde_json::to_string(parser.partial()).unwrap(), r#"{"pair":[null,1]}"#);
}

/// A reader that puts a default in place of an error.
macro_rules! forgiving {
    ($name:ident($inner:ty)) => {
        #[derive(Debug, PartialEq, StructuredOutput)]
        struct $name($inner);

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                Ok(Self(<$inner>::deserialize(from).unwrap_or_default()))
            }
        }
    };
}

#[test]
fn an_error_that_a_reader_swallows_gives_no_value() {
    forgiving!(Count(u8));
    forgiving!(Pair([u8; 2]));
    forgiving!(Letter(char));
    forgiving!(Address(Option<std::net::Ipv4Addr>));

    #[derive(Debug, Deserialize, StructuredOutput)]
    struct Plain {
        count: Count,
        pair: Pair,
        letter: Letter,
        address: Address,
    }
    #[derive(Debug, Deserialize, StructuredOutput)]
    struct Flat {
        #[serde(flatten)]
        plain: Plain,
    }

    let good = r#"{"count":7,"pair":[1,2],"letter":"a","address":"10.0.0.1"}"#;
    let Plain { count, pair, letter, address } = parse::<Flat>(good).unwrap().plain;
    assert_eq!((count, pair, letter), (Count(7), Pair([1, 2]), Letter('a')));
    assert_eq!(address.0.unwrap().octets(), [10, 0, 0, 1]);
    for (right, wrong) in [
        ("7", "300"),
        ("7", "-1"),
        ("[1,2]", "[1]"),
        ("[1,2]", "[1,2,3]"),
        ("\"a\"", "\"ab\""),
        ("10.0.0.1", "10.0.1"),
    ] {
        let text = good.replace(right, wrong);
        assert!(parse::<Plain>(&text).is_err() && parse::<Flat>(&text).is_err(), "{text}");
    }
}
