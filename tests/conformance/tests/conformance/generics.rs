//! Type, lifetime and const parameters.

use std::{borrow::Cow, fmt::Debug};
use structout_conformance::{
    case,
    elsewhere::{Address, Page},
};

case!(a_generic_type_from_another_crate: Page<Address>, has(r#""city""#));
case!(instances_nest: Page<Page<Option<bool>>>, writes([Page { items: vec![Page { items: vec![None], next: Some(1) }], next: None }]));

types! { struct Both { words: Page<String>, flags: Page<bool> } }
case!(two_instances_stay_apart: Both, has(r#""items":{"type":"string"}"#), has(r#""items":{"type":"boolean"}"#));

types! { struct Quote<'a, T: Debug = bool> where T: Clone { text: Cow<'a, str>, extra: T } }
case!(lifetimes_bounds_and_defaults: Quote<'static>);

types! { struct Capped<T, const N: usize> { #[structout(length(max = N))] items: Vec<T> } }
types! { struct Caps { two: Capped<bool, 2>, five: Capped<bool, 5> } }
case!(a_const_parameter_sets_a_rule: Caps, has_in(("OpenAi", r#""maxItems":2"#)), has_in(("OpenAi", r#""maxItems":5"#)));

types! { #[serde(tag = "side", content = "value")] enum Either<L, R> { Left(L), Right(R) } }
case!(a_generic_enum: Either<u8, Address>, wrapped, writes([Either::Left(1)]));

types! { struct WithId<T> { id: u32, #[serde(flatten)] rest: T } }
case!(a_flattened_parameter: WithId<Address>, has(r#""required":["id","city"]"#));
