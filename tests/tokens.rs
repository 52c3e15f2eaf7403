//! Our side of the token benchmark. `benchmarks/tokens` runs these tests, and does the counting.
#![cfg(feature = "dynamic")]

use std::{env, fs};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};
use structout::api::{Api, OpenAiChat};
use structout::blocking::Client;
use structout::provider::{OpenAi, Standard};
use structout::{DynamicSchema, Request, StructuredOutput, Targets};

/// An invoice, as it is printed.
#[derive(Deserialize, Serialize, StructuredOutput)]
struct Invoice {
    #[structout(pattern = "^INV-[0-9]{6}$")]
    number: String,
    customer: Customer,
    /// In the order in which they are printed.
    #[structout(length(min = 1, max = 1000))]
    lines: Vec<Line>,
    /// With tax.
    #[structout(range(min = 0.0))]
    total: f64,
    paid: bool,
}

#[derive(Deserialize, Serialize, StructuredOutput)]
struct Customer {
    #[structout(length(min = 1, max = 100))]
    name: String,
    #[structout(format = "email")]
    email: String,
}

#[derive(Deserialize, Serialize, StructuredOutput)]
struct Line {
    /// The seller's code for the product.
    #[structout(pattern = "^[A-Z]{3}-[0-9]{4}$")]
    sku: String,
    #[structout(length(min = 1, max = 200))]
    description: String,
    #[structout(range(min = 1, max = 10000))]
    quantity: u32,
    /// Before tax.
    #[structout(range(min = 0.0))]
    unit_price: f64,
    #[structout(range(max = 100))]
    discount_percent: Option<u8>,
}

#[derive(Deserialize, Serialize, StructuredOutput)]
struct Person {
    name: String,
    age: i64,
}

#[derive(Deserialize)]
struct Call {
    base_url: String,
    model: String,
    output: String,
    is_prompted: bool,
    system: String,
    user: String,
}

fn send<T: Targets<OpenAi> + DeserializeOwned + Serialize>(call: &Call) -> Value {
    let client = Client::new(OpenAiChat::new("made-up").base_url(&call.base_url));
    let request = Request::<T>::new(&call.model).system(&call.system).user(&call.user);
    let reply =
        if call.is_prompted { client.send(&request.prompted()) } else { client.send(&request) };
    json!(reply.unwrap().value)
}

/// Writes a line of output for each line of the input.
fn map_lines<T: DeserializeOwned>(map: impl Fn(T) -> Value) {
    let path = |name| env::var_os(name).expect("the benchmark names the files");
    let input = fs::read_to_string(path("STRUCTOUT_TOKENS_INPUT")).unwrap();
    let output =
        input.lines().map(|line| format!("{}\n", map(serde_json::from_str(line).unwrap())));
    fs::write(path("STRUCTOUT_TOKENS_OUTPUT"), String::from_iter(output)).unwrap();
}

#[test]
#[ignore = "needs the benchmark's server"]
fn calls() {
    map_lines(|call: Call| match &*call.output {
        "Invoice" => send::<Invoice>(&call),
        "Person" => send::<Person>(&call),
        other => panic!("there is no type {other}"),
    });
}

#[derive(Deserialize)]
struct Sample {
    schema: Box<RawValue>,
}

#[test]
#[ignore = "needs schemas that belong to other projects and are kept outside the repository"]
fn notations() {
    map_lines(|sample: Sample| {
        let Ok(schema) = DynamicSchema::new(sample.schema.get()) else { return Value::Null };
        let request = Request::dynamic("m", &schema).prompted().user("Go.");
        let outgoing = OpenAiChat::new("made-up").encode(&request).unwrap();
        let body: Value = serde_json::from_slice(outgoing.body()).unwrap();
        json!({"system": body["messages"][0]["content"], "standard": schema.as_sent::<Standard>()})
    });
}
