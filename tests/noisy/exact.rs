//! Random documents that fit their schemas: nothing in them may be changed, dropped or shown.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::PathBuf;

use serde::{Deserialize, Serialize, Serializer};
use serde_json::json;
use structout::stream::Parser;
use structout::{Rule, Streamable, StructuredOutput, lenient, parse};

use crate::dice::{Dice, seeds};

macro_rules! outputs {
    ($($item:item)*) => {$(
        #[derive(Debug, PartialEq, Serialize, Deserialize, StructuredOutput, Streamable)]
        #[structout(providers(none), show_partial)]
        $item
    )*};
}

outputs! {
    struct Sheet { cells: Vec<Cell>, steps: Vec<Step>, #[serde(flatten)] margin: Margin }
    enum Cell { #[serde(rename = "NO")] No, Été, #[serde(untagged)] Whole(i64), #[serde(untagged)] Part(f64), #[serde(untagged)] Other(String) }
    #[serde(tag = "kind", rename_all_fields(serialize = "UPPERCASE"))]
    enum Step {
        Go { speed: f32, #[serde(skip_serializing_if = "Option::is_none")] to: Option<String> },
        Sum { #[serde(skip_serializing)] note: String, #[serde(serialize_with = "length")] by: String, of: Sum },
    }
    #[serde(untagged)]
    enum Sum { Value(f64), Plus { left: Box<Sum>, plus: u8 }, Minus { left: Box<Sum>, minus: Option<u8> } }
    struct Margin { width: f64, #[serde(rename = "Width")] other_width: Option<u8> }
}

fn length<S: Serializer>(text: &str, serializer: S) -> Result<S::Ok, S::Error> {
    text.len().serialize(serializer)
}

fn sheet(dice: &mut Dice) -> String {
    fn number(dice: &mut Dice) -> &'static str {
        dice.pick(&["0", "-3", "2.5", "5.0", "1e3", "-0.10", "18446744073709551616"])
    }
    fn text(dice: &mut Dice) -> &'static str {
        dice.pick(&[
            r#""NO""#,
            r#""no""#,
            r#""Été""#,
            r#""ÉTÉ""#,
            r#""5""#,
            r#""""#,
            r#""a\n\u00e9""#,
        ])
    }
    fn sum(dice: &mut Dice) -> String {
        match dice.below(3) {
            0 => number(dice).into(),
            1 => format!(r#"{{"left":{},"plus":1}}"#, sum(dice)),
            _ => format!(r#"{{"minus":{},"left":{}}}"#, dice.pick(&["2", "null"]), sum(dice)),
        }
    }
    let cells =
        dice.several(4, |dice| if dice.one_in(2) { number(dice) } else { text(dice) }).join(",");
    let steps = dice.several(3, |dice| match dice.below(3) {
        0 => format!(r#"{{"kind":"Go","speed":{},"to":null}}"#, number(dice)),
        1 => format!(r#"{{"to":{},"speed":{},"kind":"Go"}}"#, text(dice), number(dice)),
        _ => format!(r#"{{"kind":"Sum","note":"a","by":{},"of":{}}}"#, text(dice), sum(dice)),
    });
    let (steps, width) = (steps.join(","), number(dice));
    format!(r#"{{"cells":[{cells}],"steps":[{steps}],"Width":7,"width":{width}}}"#)
}

#[test]
fn a_document_that_fits_is_read_as_serde_reads_it() {
    for (seed, mut dice) in seeds() {
        let text = sheet(&mut dice);
        let expected: Sheet = serde_json::from_str(&text).unwrap();
        assert_eq!(parse::<Sheet>(&text).unwrap(), expected, "seed {seed}: {text}");
        assert_eq!(lenient::parse::<Sheet>(&text).unwrap().value, expected, "seed {seed}: {text}");
    }
}

/// `.ci/run` also runs this with serde_json's `arbitrary_precision`, where serde alone fails.
#[test]
fn floats_are_read_under_a_tag_and_flatten_at_any_precision() {
    let text =
        r#"{"cells":[0.10,-2,1e2],"steps":[{"kind":"Go","speed":1.50,"to":null}],"width":2.50}"#;
    let expected = Sheet {
        cells: vec![Cell::Part(0.1), Cell::Whole(-2), Cell::Part(100.0)],
        steps: vec![Step::Go { speed: 1.5, to: None }],
        margin: Margin { width: 2.5, other_width: None },
    };
    assert_eq!(parse::<Sheet>(text).unwrap(), expected);
}

#[test]
fn a_finished_partial_serializes_as_its_value() {
    for (seed, mut dice) in seeds() {
        let (text, mut parser) = (sheet(&mut dice), Parser::<Sheet>::new());
        text.as_bytes().chunks(1 + dice.below(9)).for_each(|chunk| parser.push(chunk).unwrap());
        let partial = serde_json::to_value(parser.partial()).unwrap();
        let whole = serde_json::to_value(parser.finish().unwrap()).unwrap();
        assert_eq!(partial, whole, "seed {seed}: {text}");
    }
}

#[test]
fn a_set_or_a_map_has_as_many_entries_as_the_text() {
    outputs! {
        struct Files {
            sets: Vec<BTreeSet<PathBuf>>,
            #[structout(reshape)]
            sizes: HashMap<PathBuf, HashSet<PathBuf>>,
            #[serde(flatten)]
            kind: Kind,
        }
        #[serde(tag = "kind", content = "of")]
        enum Kind { Owners(Option<BTreeMap<PathBuf, u8>>) }
    }
    let (mut read, mut refused) = (0, 0);
    for (seed, mut dice) in seeds() {
        let mut count = 0;
        let mut paths = |dice: &mut Dice| {
            let mut all = dice.shuffled(["a/b", "a/b/", "a//b", "a", "b", "c", "d", "e"]);
            all.truncate(dice.below(4));
            count += all.len();
            all
        };
        let sets = dice.several(2, &mut paths);
        let sizes =
            paths(&mut dice).into_iter().map(|key| json!({"key": key, "value": paths(&mut dice)}));
        let sizes = Vec::from_iter(sizes);
        let owners = BTreeMap::from_iter(paths(&mut dice).into_iter().map(|key| (key, 1)));
        let text =
            json!({"sets": sets, "sizes": sizes, "kind": "Owners", "of": owners}).to_string();
        match parse::<Files>(&text) {
            Ok(Files { sets, sizes, kind: Kind::Owners(owners) }) => {
                let nested = sets.iter().map(BTreeSet::len).chain(sizes.values().map(HashSet::len));
                assert_eq!(
                    nested.sum::<usize>() + sizes.len() + owners.unwrap().len(),
                    count,
                    "seed {seed}"
                );
                read += 1;
            }
            Err(error) => {
                assert!(
                    error.violations().unwrap().iter().all(|it| it.rule() == Rule::Unique),
                    "{error}"
                );
                refused += 1;
            }
        }
    }
    assert!(read > refused && refused > 0, "{read} read, {refused} refused");
}
