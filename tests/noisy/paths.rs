//! The fast path and the guided one give the same result for tagged enums, whatever the text.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::fmt::Debug;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use structout::{StructuredOutput, lenient};

use crate::dice::{Dice, seeds};

macro_rules! outputs {
    ($($item:item)*) => {$(
        #[derive(Debug, Deserialize, StructuredOutput)]
        #[structout(providers(none))]
        #[allow(dead_code, reason = "Values are compared as they are printed.")]
        $item
    )*};
}

outputs! {
    struct Fast { steps: Vec<Step>, _unused: Option<Vec<u8>> }
    /// Its set keeps it off the fast path.
    struct Guided { steps: Vec<Step>, _unused: Option<BTreeSet<u8>> }

    #[serde(tag = "kind", rename_all = "snake_case")]
    enum Step {
        #[serde(alias = "move")]
        Go { #[serde(alias = "target")] to: String, speed: Option<f32>, #[serde(default = "three")] tries: u8 },
        Visit(Place),
        Signal { signal: Signal, payment: Payment },
        Nested(Inner),
        Pay(Payment),
        Think { #[serde(flatten)] thought: Thought, then: Vec<Step> },
        Stop,
        #[serde(other)]
        Unknown,
    }
    struct Place { #[structout(length(max = 5))] name: String, #[structout(range(min = -5))] floor: Option<i8>, open: bool }
    #[serde(tag = "code", content = "data")]
    enum Signal { Level(Option<i8>), At(Place), Pair { a: char, b: () }, Off }
    enum Payment { Cash, Voucher(String), Card { last4: String } }
    #[serde(tag = "inner", deny_unknown_fields)]
    enum Inner { One { size: f64 }, Two {} }
    struct Thought { why: Option<String>, #[serde(flatten)] signal: Signal }
}

fn three() -> u8 {
    3
}

const STEPS: [&str; 12] = [
    r#"{"kind":"go","to":"a\nb","speed":1.5,"tries":2}"#,
    r#"{"kind":"move","target":"x"}"#,
    r#"{"kind":"visit","name":"hall","floor":-1,"open":true}"#,
    r#"{"kind":"signal","signal":{"code":"Level","data":3},"payment":"Cash"}"#,
    r#"{"kind":"signal","signal":{"code":"Off"},"payment":{"Card":{"last4":"0042"}}}"#,
    r#"{"kind":"signal","signal":{"code":"At","data":{"name":"a","open":false}},"payment":{"Voucher":"v"}}"#,
    r#"{"kind":"nested","inner":"One","size":2}"#,
    r#"{"kind":"pay","Voucher":"v"}"#,
    r#"{"kind":"think","why":null,"code":"Pair","data":{"a":"x","b":null},"then":[{"kind":"stop"}]}"#,
    r#"{"kind":"think","why":"so","code":"Off","then":[]}"#,
    r#"{"kind":"stop"}"#,
    r#"{"kind":"unknown"}"#,
];

#[rustfmt::skip]
const STRAY_VALUES: &[&str] = &[
    "null", "true", "0", "1", "-0", "-9", "2.0", "300", "1e39", "1e999", "18446744073709551616", "[]", "{}",
    r#""stop""#, r#""Stop""#, r#""st\u006fp""#, r#""jump""#, r#""""#, r#""Off""#, r#""cash""#, r#""too long""#,
    r#"{"stop":null}"#, r#"{"Off":null}"#, r#"{"Cash":null}"#, r#"["stop"]"#, r#"["a",1,true]"#, r#"["Level",1]"#,
];
const STRAY_KEYS: &[&str] =
    &["kind", "Kind", "k\\u0069nd", "to", "target", "sp_eed", "code", "data", "Cash", "note"];

/// `value` as text, with its keys in any order and a slip in one of `odds` places.
fn write(value: &Value, odds: usize, dice: &mut Dice) -> String {
    match value {
        _ if dice.one_in(odds) => dice.pick(STRAY_VALUES).to_owned(),
        Value::Array(items) => {
            format!("[{}]", Vec::from_iter(items.iter().map(|it| write(it, odds, dice))).join(","))
        }
        Value::Object(members) => {
            let mut written = Vec::new();
            for (key, value) in members {
                let keys = match dice.one_in(odds).then(|| dice.below(5)) {
                    None => vec![key.clone()],
                    Some(0) => vec![],
                    Some(1) => vec![key.clone(); 2],
                    Some(2) => vec![key.to_uppercase()],
                    Some(3) => vec![dice.pick(STRAY_KEYS).to_owned()],
                    Some(_) => vec![key.clone(), dice.pick(STRAY_KEYS).to_owned()],
                };
                written
                    .extend(keys.iter().map(|it| format!("\"{it}\":{}", write(value, odds, dice))));
            }
            format!("{{{}}}", dice.shuffled(written).join(","))
        }
        scalar => scalar.to_string(),
    }
}

/// What strict and lenient reading make of `text`.
fn outcomes<T: StructuredOutput + DeserializeOwned, V: Debug>(
    text: &str,
    part: fn(T) -> V,
) -> [Result<String, String>; 2] {
    let strict = structout::parse(text).map(|value| format!("{:?}", part(value)));
    let lenient = lenient::parse(text).map(|it| format!("{:?} {:?}", it.repairs, part(it.value)));
    [strict, lenient].map(|it| it.map_err(|error| format!("{:?}", error.violations())))
}

#[test]
fn both_paths_agree() {
    let (mut read, mut refused) = (0, 0);
    for (seed, mut dice) in seeds() {
        for step in STEPS {
            let odds = dice.pick(&[4, 8, 16, usize::MAX]);
            let step = write(&serde_json::from_str(step).unwrap(), odds, &mut dice);
            let text = format!(r#"{{"steps":[{step}]}}"#);
            let fast = outcomes(&text, |it: Fast| it.steps);
            assert_eq!(fast, outcomes(&text, |it: Guided| it.steps), "seed {seed}: {text}");
            assert!(fast[0].is_ok() || odds != usize::MAX, "seed {seed}: {text} {fast:?}");
            *if fast[0].is_ok() { &mut read } else { &mut refused } += 1;
        }
    }
    assert!(read > refused / 4 && refused > read / 8, "{read} read, {refused} refused");
}

#[test]
fn serde_takes_no_liberty_with_an_enum_at_the_root() {
    for text in [
        r#"{"result":{"code":{"Off":null}}}"#,
        r#"{"result":["Level",1]}"#,
        r#"{"result":{"code":"At","data":["a",1,true]}}"#,
        r#"{"result":{"data":{"name":"a","flor":1,"open":true},"code":"At"}}"#,
        r#"{"result":{"code":"Off"},"more":1}"#,
        r#"[{"code":"Off"}]"#,
    ] {
        assert!(structout::parse::<Signal>(text).is_err(), "{text}");
    }
}

thread_local!(static READINGS: Cell<usize> = const { Cell::new(0) });

/// Counts how often it is read. A conversion, or a reader that is written by hand, would always take
/// the guided path.
#[derive(Debug, Deserialize, StructuredOutput)]
struct Counted {
    #[serde(skip, default = "count_a_reading")]
    reading: usize,
    is_here: bool,
}

fn count_a_reading() -> usize {
    READINGS.set(READINGS.get() + 1);
    READINGS.get()
}

/// Takes any failure for zero.
#[derive(Debug, StructuredOutput)]
struct Forgiving(u8);

impl<'de> Deserialize<'de> for Forgiving {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self(u8::deserialize(deserializer).unwrap_or(0)))
    }
}

outputs! {
    struct Watched { counts: Vec<Counted>, step: Step }
    struct Lenient { counts: Vec<Forgiving>, step: Step }
}

#[test]
fn only_a_text_that_is_not_exact_is_read_twice() {
    let readings = |step: &str| {
        READINGS.set(0);
        let text = format!(r#"{{"counts":[{{"is_here":true}}],"step":{step}}}"#);
        let counted = structout::parse::<Watched>(&text).unwrap().counts.remove(0);
        assert!(counted.is_here);
        counted.reading
    };
    // The first call also checks the type's readers.
    readings(STEPS[0]);
    for (step, (_, mut dice)) in STEPS.into_iter().zip(seeds()) {
        let shuffled = write(&serde_json::from_str(step).unwrap(), usize::MAX, &mut dice);
        assert_eq!([readings(step), readings(&shuffled)], [1, 1], "{step}");
    }
    assert_eq!(readings(r#"{"kind":"stop","note":1}"#), 2);
}

#[test]
fn an_error_that_a_type_swallows_is_still_a_fault() {
    for count in ["300", r#""one""#] {
        let text = format!(r#"{{"counts":[{count}],"step":{{"kind":"stop"}}}}"#);
        let error = structout::parse::<Lenient>(&text).unwrap_err();
        assert_eq!(error.violations().unwrap().iter().next().unwrap().pointer(), "/counts/0");
    }
}
