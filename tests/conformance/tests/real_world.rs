//! Run-time schemas that other people wrote, which are kept outside the repository.

use std::collections::BTreeMap;
use std::path::Path;
use std::{env, fs};

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use structout::api::{self, Api};
use structout::mode::Kind;
use structout::tools::DynamicTool;
use structout::{DynamicSchema, ErrorKind, Request};
use structout_conformance::checker::{self, Fault, Rule};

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

/// One provider, seen through its request and response bodies alone.
struct Target {
    api: api::Any,
    model: &'static str,
    check: fn(&Value) -> Vec<Fault>,
    schema_at: &'static str,
    example_at: &'static str,
    tools_at: &'static str,
    parameters_at: &'static str,
    response: fn(&str) -> Value,
}

fn anthropic(model: &'static str, check: fn(&Value) -> Vec<Fault>) -> Target {
    Target {
        api: api::Anthropic::new("key").into(),
        model,
        check,
        schema_at: "/output_config/format/schema",
        example_at: "/messages/1/content",
        tools_at: "/tools",
        parameters_at: "/input_schema",
        response: |text| json!({"content": [{"type": "text", "text": text}], "stop_reason": "end_turn"}),
    }
}

/// Claude after 5.5 has no budget of unions.
fn later_claude(schema: &Value) -> Vec<Fault> {
    let mut faults = checker::anthropic(schema);
    faults.retain(|fault| !matches!(fault.rule, Rule::Unions | Rule::UnionsInOneObject));
    faults
}

fn targets() -> [Target; 4] {
    let openai = Target {
        api: api::OpenAiChat::new("key").into(),
        model: "gpt-5.6-terra",
        check: checker::openai,
        schema_at: "/response_format/json_schema/schema",
        example_at: "/messages/1/content",
        tools_at: "/tools",
        parameters_at: "/function/parameters",
        response: |text| json!({"choices": [{"message": {"content": text}, "finish_reason": "stop"}]}),
    };
    let gemini = Target {
        api: api::Gemini::new("key").into(),
        model: "gemini-3.8-flash",
        check: checker::gemini,
        schema_at: "/generationConfig/responseJsonSchema",
        example_at: "/contents/1/parts",
        tools_at: "/tools/0/functionDeclarations",
        parameters_at: "/parametersJsonSchema",
        response: |text| json!({"candidates": [{"content": {"parts": [{"text": text}]}, "finishReason": "STOP"}]}),
    };
    [
        openai,
        gemini,
        anthropic("claude-opus-5-6", later_claude),
        anthropic("claude-opus-5", checker::anthropic),
    ]
}

impl Target {
    fn response(&self, text: &str) -> structout::http::Response<Vec<u8>> {
        structout::http::Response::new((self.response)(text).to_string().into_bytes())
    }

    /// Writes `value` as an example, has the model answer with that text, and reads it.
    fn round_trip(&self, schema: &DynamicSchema, value: &Value) -> Result<(Value, Kind), String> {
        let request = Request::dynamic(self.model, schema).example("First.", value).user("Next.");
        let body = self.api.encode(&request).map_err(|error| error.to_string())?.into_body();
        let body: Value = serde_json::from_slice(&body).unwrap();
        let turn = body.pointer(self.example_at).unwrap();
        let text = turn.as_str().or(turn[0]["text"].as_str()).unwrap();
        let written: Value = serde_json::from_str(text).unwrap();
        if let Some(sent) = body.pointer(self.schema_at) {
            let faults = (self.check)(sent);
            assert!(faults.is_empty(), "{} would refuse {sent}: {faults:?}", self.model);
            let validator =
                jsonschema::options().should_validate_formats(true).build(sent).unwrap();
            validator
                .validate(&written)
                .map_err(|error| format!("the sent schema rules it out: {error}"))?;
        }
        let reply =
            self.api.decode(&request, &self.response(text)).map_err(|error| error.to_string())?;
        assert_eq!(reply.mode == Kind::Strict, body.pointer(self.schema_at).is_some());
        assert_eq!(canonical(&reply.value), canonical(value));
        Ok((written, reply.mode))
    }
}

/// JSON Schema takes `1.0` and `1` for one number.
fn canonical(value: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().map(canonical).collect(),
        Value::Object(members) => {
            members.iter().map(|(key, it)| (key.clone(), canonical(it))).collect()
        }
        Value::Number(number) if number.is_f64() && number.as_f64().unwrap().fract() == 0.0 => {
            json!(number.as_f64().unwrap() as i64)
        }
        other => other.clone(),
    }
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
        let request = Request::text(target.model).dynamic_tools(&tools).user("Go.");
        let body: Value =
            serde_json::from_slice(target.api.encode(&request).unwrap().body()).unwrap();
        let sent = body.pointer(target.tools_at).unwrap().as_array().unwrap();
        assert_eq!(sent.len(), tools.len());
        let is_loose = |tool: &&Value| target.model.starts_with("claude") && tool["strict"] != true;
        let strict: Vec<_> = sent.iter().filter(|tool| !is_loose(tool)).collect();
        let parameters = |tool: &Value| tool.pointer(target.parameters_at).unwrap().clone();
        // Anthropic's budgets are over the request, so they are checked on one object of all the tools.
        let all: serde_json::Map<_, _> =
            strict.iter().zip(0..).map(|(it, at)| (format!("{at}"), parameters(it))).collect();
        let required: Vec<_> = all.keys().collect();
        let together = json!({"type": "object", "properties": all, "required": required, "additionalProperties": false});
        for schema in strict
            .iter()
            .map(|it| parameters(it))
            .chain(target.model.starts_with("claude").then_some(together))
        {
            let faults = (target.check)(&schema);
            assert!(faults.is_empty(), "{} would refuse {schema}: {faults:?}", target.model);
        }
        println!("{}: {} tools, {} enforced", target.model, sent.len(), strict.len());
        let most = if target.model == "claude-opus-5" { 1..=20 } else { sent.len()..=sent.len() };
        assert!(most.contains(&strict.len()));
    }
}
