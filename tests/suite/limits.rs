//! Types at each limit compile, and their schemas are written whole.

#![allow(dead_code, reason = "only the shapes of these types are used")]

use serde_json::Value;
use structout::provider::{Anthropic, Gemini, OpenAi};
use structout::{Schema, StructuredOutput, schema};

include!("limits/large_types.rs");

macro_rules! schemas {
    ($ty:ty) => {
        [schema::<$ty, Anthropic>(), schema::<$ty, OpenAi>(), schema::<$ty, Gemini>()]
    };
}

/// Adds up `measure` over a schema's nodes, counting a definition at each use.
fn total(schema: Schema, measure: fn(&Value) -> usize) -> usize {
    fn walk(node: &Value, root: &Value, measure: fn(&Value) -> usize) -> usize {
        let node = resolved(node, root);
        measure(node) + children(node).map(|child| walk(child, root, measure)).sum::<usize>()
    }
    let root = parsed(schema);
    walk(&root, &root, measure)
}

/// The number of levels on the way down through each first property.
fn depth(schema: Schema) -> usize {
    let root = parsed(schema);
    std::iter::successors(Some(&root), |node| children(resolved(node, &root)).next()).count() - 1
}

fn parsed(schema: Schema) -> Value {
    serde_json::from_str(schema.as_str()).unwrap()
}

fn resolved<'a>(node: &'a Value, root: &'a Value) -> &'a Value {
    node["$ref"].as_str().map_or(node, |target| root.pointer(&target[1..]).unwrap())
}

fn children(node: &Value) -> impl Iterator<Item = &Value> {
    node["properties"].as_object().into_iter().flat_map(|properties| properties.values())
}

#[test]
fn ten_levels_are_written_for_every_provider() {
    assert_eq!(schemas!(Depth10).map(depth), [10; 3]);
}

#[test]
fn fifty_levels_are_written_for_providers_with_no_limit() {
    assert_eq!([schema::<Depth50, Anthropic>(), schema::<Depth50, Gemini>()].map(depth), [50; 2]);
}

#[test]
fn five_thousand_properties_are_written() {
    for schema in schemas!(Properties5000) {
        assert_eq!(total(schema, |node| children(node).count()), 5000);
    }
}

#[test]
fn a_thousand_enum_values_are_written() {
    for schema in schemas!(Values1000) {
        assert_eq!(total(schema, |node| node["enum"].as_array().map_or(0, Vec::len)), 1000);
    }
}

#[test]
fn the_whole_character_budget_is_written() {
    let keys = |node: &Value| {
        node["properties"].as_object().map_or(0, |object| object.keys().map(String::len).sum())
    };
    for schema in schemas!(Characters120000) {
        assert_eq!(total(schema, keys), 120_000);
    }
}

#[test]
fn the_most_unions_are_written() {
    let is_union = |node: &Value| usize::from(node["anyOf"].is_array());
    assert_eq!(total(schema::<Unions16, Anthropic>(), is_union), 16);
    assert_eq!(total(schema::<Unions15InOneObject, Anthropic>(), is_union), 15);
}

#[test]
fn a_type_that_doubles_at_each_level_is_written_once() {
    chain!((anthropic, gemini) [left right]
        T30 T29 T28 T27 T26 T25 T24 T23 T22 T21 T20 T19 T18 T17 T16 T15 T14 T13 T12 T11 T10
        T9 T8 T7 T6 T5 T4 T3 T2 T1 bool
    );
    for schema in [schema::<T30, Anthropic>(), schema::<T30, Gemini>()] {
        assert_eq!(depth(schema), 30);
        assert!(schema.as_str().len() < 10_000);
    }
}

#[test]
fn types_that_share_all_their_children_are_written_once() {
    /// Each type holds all those after it.
    macro_rules! dense {
        () => {};
        ($name:ident $($rest:ident)*) => {
            #[derive(StructuredOutput)]
            #[structout(providers(anthropic, gemini))]
            #[allow(non_snake_case)]
            struct $name { $($rest: Box<$rest>,)* leaf: bool }
            dense!($($rest)*);
        };
    }
    dense!(
        T30 T29 T28 T27 T26 T25 T24 T23 T22 T21 T20 T19 T18 T17 T16 T15 T14 T13 T12 T11 T10
        T9 T8 T7 T6 T5 T4 T3 T2 T1
    );
    for schema in [schema::<T30, Anthropic>(), schema::<T30, Gemini>()] {
        assert_eq!(children(&parsed(schema)).count(), 30);
        assert!(schema.as_str().len() < 200_000);
    }
}
