//! In a binary of its own, because it replaces the allocator.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::hint::black_box;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use structout::provider::OpenAi;
use structout::stream::Parser;
use structout::{Streamable, StructuredOutput};

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

struct Counting;

// SAFETY: every call is passed on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn allocations<T>(work: impl FnOnce() -> T) -> usize {
    let before = ALLOCATIONS.get();
    black_box(work());
    ALLOCATIONS.get() - before
}

#[derive(StructuredOutput)]
struct Order {
    #[structout(pattern = r"^[A-Z]{2}-\d+$", length(max = 20))]
    id: String,
    #[structout(format = "email")]
    email: String,
    #[structout(format = "uri")]
    link: Option<String>,
    #[structout(format = "date-time")]
    placed: String,
    #[structout(length(min = 1), inner(range(min = 0), multiple_of = 0.01))]
    prices: Vec<f32>,
}

fn order(id: &str) -> Order {
    Order {
        id: id.into(),
        email: "a@example.com".into(),
        link: Some("https://example.com/a".into()),
        placed: "2025-03-14T09:30:00Z".into(),
        prices: vec![19.99; 100],
    }
}

#[test]
fn a_valid_value_costs_no_allocation() {
    // A pattern is compiled once, when it is first used.
    order("AB-1").validate().unwrap();
    let (valid, invalid) = (order("ZZ-987654"), order("z"));
    assert_eq!(allocations(|| valid.validate().unwrap()), 0);
    assert_ne!(allocations(|| invalid.validate().unwrap_err()), 0);
}

#[test]
fn a_schema_costs_no_allocation() {
    assert_eq!(allocations(|| structout::schema::<Order, OpenAi>().as_str()), 0);
}

macro_rules! recursive {
    ($($item:item)*) => {$(
        #[derive(Debug, Deserialize, Serialize, StructuredOutput, Streamable)]
        #[structout(providers(none))]
        $item
    )*};
}

recursive! {
    struct Plain { left: Option<Box<Plain>>, right: Option<Box<Plain>> }
    enum Keyed { Num(u8), Add { left: Box<Keyed>, right: Box<Keyed> }, Sub { left: Box<Keyed>, right: Box<Keyed> } }
    #[serde(tag = "op")]
    enum Tagged {
        Num { v: u8 },
        Add { left: Box<Tagged>, right: Box<Tagged> },
        Sub { left: Box<Tagged>, right: Box<Tagged> },
        Mul { left: Box<Tagged>, right: Box<Tagged> },
        Div { left: Box<Tagged>, right: Box<Tagged> },
    }
    #[serde(untagged)]
    enum Untagged {
        Num(u8),
        Plus { left: Box<Untagged>, plus: u8 },
        Minus { left: Box<Untagged>, minus: u8 },
        Times { left: Box<Untagged>, times: u8 },
        Over { left: Box<Untagged>, over: u8 },
    }
    struct Flat { id: u8, #[serde(flatten)] rest: Rest }
    #[serde(untagged)]
    enum Rest { Plus { left: Box<Flat>, plus: u8 }, Minus { left: Box<Flat>, minus: u8 }, End { end: u8 } }
}

fn as_tags(value: &Value) -> String {
    match value {
        Value::Object(all) => {
            all.iter().map(|(key, it)| format!("<{key}>{}</{key}>", as_tags(it))).collect()
        }
        Value::Array(all) => all.iter().map(|it| format!("<item>{}</item>", as_tags(it))).collect(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

/// What each reader allocates for a list of `width` values that are each `depth` levels deep.
fn work<T: Streamable + DeserializeOwned>(
    (leaf, wrap): (&Value, fn(Value) -> Value),
    is_valid: bool,
    [width, depth]: [usize; 2],
) -> [usize; 4] {
    let value =
        json!({"result": vec![(0..depth).fold(leaf.clone(), |inner, _| wrap(inner)); width]});
    let (text, tags) = (value.to_string(), as_tags(&value));
    let loose = format!("Here it is:\n{}", text.replace('"', "'"));
    let stream = || {
        let mut parser = Parser::<Vec<T>>::new();
        text.as_bytes().chunks(7).for_each(|chunk| parser.push(chunk).unwrap());
        parser.finish()
    };
    [
        allocations(|| assert_eq!(structout::parse::<Vec<T>>(&text).is_ok(), is_valid)),
        allocations(|| assert_eq!(structout::lenient::parse::<Vec<T>>(&loose).is_ok(), is_valid)),
        allocations(|| assert_eq!(structout::tags::parse::<Vec<T>>(&tags).is_ok(), is_valid)),
        allocations(|| assert_eq!(stream().is_ok(), is_valid)),
    ]
}

/// Twice the values take twice the work. Twice the depth takes `per_depth` times as much.
#[track_caller]
fn assert_linear<T: Streamable + DeserializeOwned>(
    [leaf, wrong_leaf]: [Value; 2],
    wrap: fn(Value) -> Value,
    per_depth: usize,
) {
    for (leaf, is_valid) in [(leaf, true), (wrong_leaf, false)] {
        let sizes = [[1, 1], [4, 12], [8, 12], [4, 24]];
        let [_, base, wider, deeper] = sizes.map(|size| work::<T>((&leaf, wrap), is_valid, size));
        for reader in 0..base.len() {
            let figures = format!("reader {reader} on {leaf}: {base:?}, {wider:?}, {deeper:?}");
            assert!(wider[reader] * 10 <= base[reader] * 21, "{figures}");
            assert!(deeper[reader] * 10 <= base[reader] * per_depth * 11, "{figures}");
        }
    }
}

#[test]
fn work_is_linear_for_recursive_types_in_every_reader() {
    assert_linear::<Plain>(
        [json!({}), json!({"left": true})],
        |left| json!({"left": left, "right": {}}),
        2,
    );
    assert_linear::<Keyed>(
        [json!({"Num": 1}), json!({"Num": true})],
        |left| json!({"Sub": {"left": left, "right": {"Num": 2}}}),
        2,
    );
}

/// serde copies what such an enum holds at each level, so depth costs its square, up to the limit.
#[test]
fn work_does_not_explode_for_the_enums_that_serde_buffers() {
    assert_linear::<Tagged>(
        [json!({"op": "Num", "v": 1}), json!({"op": "Num", "v": true})],
        |left| json!({"op": "Div", "left": left, "right": {"op": "Num", "v": 2}}),
        4,
    );
    assert_linear::<Untagged>([json!(1), json!(true)], |left| json!({"left": left, "over": 2}), 4);
    assert_linear::<Flat>(
        [json!({"id": 1, "end": 1}), json!({"id": 1, "end": true})],
        |left| json!({"id": 1, "left": left, "minus": 2}),
        4,
    );
}

#[test]
fn violations_past_the_cap_cost_nothing() {
    let [few, many] =
        [200, 20_000].map(|count| json!({"result": vec![json!({}); count]}).to_string());
    let [few, many] =
        [few, many].map(|text| allocations(|| structout::parse::<Vec<Flat>>(&text).unwrap_err()));
    assert!(many < few + 50, "{few}, then {many}");
}
