//! Which variant or field a name means, where more than one is near.

use serde::Deserialize;
use structout::{StructuredOutput, parse, tags};

use crate::support::faults;

macro_rules! outputs {
    ($($item:item)*) => {$(
        #[derive(Debug, PartialEq, Deserialize, StructuredOutput)]
        #[structout(providers(none))]
        $item
    )*};
}

#[test]
fn the_faults_are_those_of_the_variant_that_the_tag_names() {
    outputs! {
        enum IsCrumb { #[serde(rename = "crumb")] Crumb }
        enum IsList { #[serde(rename = "list")] List }
        struct Item { url: String }
        #[serde(untagged)]
        enum Block { Crumb { r#type: IsCrumb }, List { r#type: IsList, list: Vec<Item> } }
    }
    assert_eq!(
        faults::<Vec<Block>>(r#"[{"type":"list","list":[{},{},{}]}]"#),
        [0, 1, 2].map(|index| format!("/0/list/{index}/url required: is required"))
    );
}

#[test]
fn a_smaller_variant_does_not_drop_the_key_of_a_larger_one() {
    outputs! {
        #[serde(untagged)]
        enum Size { Both { width: u8, height: u8 }, Square { width: u8 }, Round { radius: u8 } }
    }
    assert_eq!(
        faults::<Vec<Size>>(r#"[{"width":1,"height":"tall"}]"#),
        ["/0/height type: must be a whole number, but is a string"]
    );
    assert!(faults::<Vec<Size>>(r#"[{"width":1,"radius":2}]"#)[0].contains("is of another"));
    let square = parse::<Vec<Size>>(r#"[{"width":1,"height":null,"radius":null,"note":1}]"#);
    assert_eq!(square.unwrap(), [Size::Square { width: 1 }]);
}

#[test]
fn a_key_in_two_cases_is_a_repeat() {
    outputs! {
        struct Score { score: Option<u8> }
        struct Flat { id: u8, #[serde(flatten)] rest: Score }
        struct Twins { #[serde(rename = "Score")] upper: Option<u8>, #[serde(flatten)] rest: Score }
    }
    let repeat = ["/score unique: must be given only once"];
    assert_eq!(faults::<Score>(r#"{"score":null,"Score":5}"#), repeat);
    assert_eq!(faults::<Flat>(r#"{"SCORE":5,"id":1,"Score":5}"#), repeat);
    assert_eq!(
        faults::<Score>(r#"{"score":null,"score_":5}"#),
        [r#" type: must not have the key "score_""#]
    );
    assert_eq!(parse::<Twins>(r#"{"score":5}"#).unwrap().rest.score, Some(5));
    assert!(faults::<serde_json::Value>(r#"[{"a":1,"a":2}]"#)[0].starts_with("/0 unique"));
}

#[test]
fn other_is_for_an_unknown_name_alone() {
    outputs! {
        #[serde(rename_all = "snake_case")]
        enum Level { Low, InProgress, #[serde(other)] Unknown }
        struct Rating { s: Level }
    }
    for name in ["", " ", "\"low\"", "**Low**", "low.", "in progress", "low (just)", "<b>low</b>"] {
        assert!(tags::parse::<Rating>(&format!("<s>{name}</s>")).is_err(), "{name}");
        assert!(parse::<Rating>(&format!("{{\"s\":{name:?}}}")).is_err(), "{name}");
    }
    assert_eq!(tags::parse::<Rating>("<s>very low</s>").unwrap().s, Level::Unknown);
}

#[test]
fn untagged_lists_of_different_structs_can_be_recursive() {
    outputs! {
        #[serde(untagged)]
        enum Doc { Count(u8), Items(Vec<Item>), Rows(Vec<Row>) }
        struct Item { body: Doc }
        struct Row { cell: Doc }
    }
    let nested = |depth| format!("{}1{}", r#"[{"cell":"#.repeat(depth), "}]".repeat(depth));
    assert_eq!(parse::<Doc>(&nested(1)).unwrap(), Doc::Rows(vec![Row { cell: Doc::Count(1) }]));
    assert!(matches!(parse::<Doc>(&nested(60)).unwrap(), Doc::Rows(_)));
}

#[test]
fn much_that_is_deep_in_untagged_values_is_refused_before_serde_copies_it() {
    outputs! {
        #[serde(untagged)]
        enum Nest { Count(u8), List(Vec<Nest>) }
    }
    let nested =
        |depth| format!("{}{}1{}", "[".repeat(depth), "1,".repeat(30_000), "]".repeat(depth));
    assert!(parse::<Nest>(&nested(3)).is_ok());
    assert_eq!(parse::<Nest>(&nested(100)).unwrap_err().kind(), structout::ErrorKind::TooLarge);
}
