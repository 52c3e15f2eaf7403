//! Schemas from JSONSchemaBench and the tools of a large MCP server, which are kept outside the repository.

use std::collections::BTreeMap;
use std::path::Path;
use std::{env, fs};

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use structout::api::Api;
use structout::mode::Kind;
use structout::tools::DynamicTool;
use structout::{DynamicSchema, ErrorKind, Request};

use crate::target::{canonical, targets};

#[derive(Deserialize)]
struct Sample {
    name: String,
    schema: Box<RawValue>,
    valid: Vec<Value>,
    invalid: Vec<Value>,
}

fn read(name: &str) -> String {
    let folder = env::var_os("STRUCTOUT_SCHEMAS").expect("STRUCTOUT_SCHEMAS names their folder");
    let path = Path::new(&folder).join(name);
    fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

fn scalars(value: &Value) -> Vec<&Value> {
    match value {
        Value::Array(items) => items.iter().flat_map(scalars).collect(),
        Value::Object(members) => members.values().flat_map(scalars).collect(),
        scalar => vec![scalar],
    }
}

/// How many scalars of `value` are still scalars in `written`, found by following both together.
fn kept_scalars(value: &Value, written: &Value) -> usize {
    let entries = written.as_array().or(written["other_properties"].as_array());
    let under = |key: &str| {
        let entry = || entries?.iter().find(|entry| entry["key"] == key);
        written.get(key).or_else(|| Some(&entry()?["value"]))
    };
    match value {
        Value::Object(members) => {
            members.iter().filter_map(|(key, own)| Some(kept_scalars(own, under(key)?))).sum()
        }
        Value::Array(items) => {
            let item = |index: usize| written.get(index).or(written.get(index.to_string()));
            items
                .iter()
                .zip(0..)
                .filter_map(|(own, index)| Some(kept_scalars(own, item(index)?)))
                .sum()
        }
        scalar => usize::from(canonical(scalar) == canonical(written)),
    }
}

#[derive(Default)]
struct Tally {
    enforced: usize,
    prompted: usize,
    scalars: usize,
    kept_scalars: usize,
}

#[test]
#[ignore = "needs schemas that belong to other projects and are kept outside the repository"]
fn real_schemas_are_enforced_and_lose_no_value() {
    let (lines, targets) = (read("real-world.jsonl"), targets());
    let (mut tallies, mut refused, mut invalid) = (BTreeMap::<_, Tally>::new(), 0, 0);
    for line in lines.lines() {
        let sample: Sample = serde_json::from_str(line).unwrap();
        let schema = match DynamicSchema::new(sample.schema.get()) {
            Ok(schema) => schema,
            Err(error) => {
                println!("{}: {error}", sample.name);
                refused += 1;
                continue;
            }
        };
        let original = serde_json::from_str(sample.schema.get()).unwrap();
        let original =
            jsonschema::options().should_validate_formats(true).build(&original).unwrap();
        for target in &targets {
            let tally = tallies.entry(target.model).or_default();
            let trips: Vec<_> =
                sample.valid.iter().map(|it| target.round_trip(&schema, it)).collect();
            match trips.iter().find_map(|trip| trip.as_ref().err()) {
                Some(problem) => println!("{} on {}: {problem}", sample.name, target.model),
                None if trips.iter().flatten().all(|(_, mode)| *mode == Kind::Strict) => {
                    tally.enforced += 1
                }
                None => tally.prompted += 1,
            }
            for (value, trip) in sample.valid.iter().zip(&trips) {
                tally.scalars += scalars(value).len();
                tally.kept_scalars += trip.as_ref().map_or(0, |(written, _)| {
                    let inside = written.get("result").map_or(0, |it| kept_scalars(value, it));
                    inside.max(kept_scalars(value, written))
                });
            }
            // A reader takes both a value's own form and the wrapped one.
            let request = Request::dynamic(target.model, &schema).user("Next.");
            for value in &sample.invalid {
                invalid += 1;
                assert!(
                    target
                        .api
                        .encode(&request.clone().example("First.", value).user("Next."))
                        .is_err()
                );
                for text in [value.to_string(), json!({"result": value}).to_string()] {
                    match target.api.decode(&request, &target.response(&text)) {
                        Ok(reply) => {
                            assert!(original.is_valid(&reply.value), "{}: {text}", sample.name)
                        }
                        Err(error) => {
                            assert_eq!(error.kind(), ErrorKind::Invalid, "{}: {text}", sample.name)
                        }
                    }
                }
            }
        }
    }
    let total = lines.lines().count();
    println!(
        "{total} schemas, {refused} refused; {} invalid instances, none returned",
        invalid / targets.len()
    );
    for (model, Tally { enforced, prompted, scalars, kept_scalars }) in &tallies {
        println!(
            "{model}: {enforced} enforced and whole, {prompted} prompted and whole; {kept_scalars} of {scalars} scalars kept"
        );
    }
    for target in &targets[..3] {
        let tally = &tallies[target.model];
        assert!(tally.enforced * 100 >= total * 95, "{}", target.model);
        assert!(tally.kept_scalars * 100 >= tally.scalars * 95, "{}", target.model);
    }
}

#[test]
#[ignore = "needs schemas that belong to other projects and are kept outside the repository"]
fn the_tools_of_a_large_mcp_server_are_within_the_rules() {
    let tools = DynamicTool::from_mcp(read("github-mcp-tools.json")).unwrap();
    for target in targets() {
        let strict = target.offer(&tools);
        println!("{}: {} tools, {strict} enforced", target.model, tools.len());
        let most = if target.model == "claude-opus-5" { 1..=20 } else { tools.len()..=tools.len() };
        assert!(most.contains(&strict));
    }
}
