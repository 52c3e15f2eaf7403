use serde::Deserialize;
use structout::StructuredOutput;

use std::collections::HashMap;
use structout::manual::{Inspector, Link, Rules, Shape};
use structout::provider::{Anthropic, OpenAi};

#[derive(Deserialize, StructuredOutput)]
#[structout(providers(openai))]
struct Narrow {
    a: u8,
}

#[derive(Deserialize, StructuredOutput)]
struct Page<T> {
    items: Vec<T>,
}

#[derive(Deserialize, StructuredOutput)]
struct Rated<T> {
    #[structout(range(min = 1, max = 500))]
    rating: T,
}

const _: () = structout::assert_output::<Page<HashMap<String, u8>>>();
const _: () = structout::assert_output::<Rated<u8>>();
const _: () = structout::assert_output::<Vec<serde_json::Value>>();

#[derive(Deserialize, StructuredOutput)]
struct HoldsInstances {
    rated: Rated<String>,
    page: Page<Narrow>,
}

#[derive(Deserialize, StructuredOutput)]
enum Pair<T> {
    Both(T, T),
}

#[derive(Deserialize, StructuredOutput)]
struct HoldsAFaultyGeneric {
    pair: Pair<u8>,
}

struct ByHand;

impl StructuredOutput for ByHand {
    const SHAPE: Link = Link::new(&Shape::like::<u8>("ByHand").rules(&Rules::NONE.max_length(12)));

    fn inspect<I: Inspector>(&self, _: &Rules, _: &mut I) {}
}

const _: () = structout::assert_output::<ByHand>();

fn outside_its_providers() {
    structout::schema::<Narrow, Anthropic>();
    structout::schema::<Page<Narrow>, Anthropic>();
    structout::schema::<Page<Narrow>, OpenAi>();
}

fn main() {}
