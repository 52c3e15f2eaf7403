//! Schemas that Pydantic and Zod write, and tools that MCP servers list, from `.ci/libraries`.

use std::collections::BTreeSet;
use std::path::Path;
use std::{env, fs};

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use structout::DynamicSchema;
use structout::provider::{OpenAi, Standard};
use structout::tools::{DynamicTool, McpTools};
use structout_conformance::Generator;

use crate::target::{Target, canonical, targets};

/// One type of a library, as the property `x` of an object.
#[derive(Deserialize)]
struct Sample {
    name: String,
    schema: Box<RawValue>,
    /// Values that the library writes or takes.
    written: Vec<Value>,
    /// Values that the library refuses.
    refused: Vec<Value>,
}

fn read(name: &str) -> String {
    let folder = env::var_os("STRUCTOUT_LIBRARIES").expect("STRUCTOUT_LIBRARIES names the folder");
    let path = Path::new(&folder).join(name).with_extension("jsonl");
    fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

impl Sample {
    /// Why one of the library's values does not come back from some provider.
    fn lost(&self, schema: &DynamicSchema, targets: &[Target]) -> Option<String> {
        let trip = |target: &Target, value| target.round_trip(schema, &json!({"x": value})).err();
        let lost = |value| Some((value, targets.iter().find_map(|target| trip(target, value))?));
        self.written.iter().find_map(lost).map(|(value, problem)| format!("{value}: {problem}"))
    }

    /// A value that would be returned although the library refuses it.
    fn let_through(&self, schema: &DynamicSchema) -> Option<&Value> {
        self.refused.iter().find(|value| {
            let object = json!({"x": value});
            let read = schema.parse::<Standard>(&object.to_string());
            read.is_ok_and(|read| canonical(&read) == canonical(&object))
        })
    }
}

/// Every schema must load, and be within every provider's rules as an output and as a tool. The
/// types that fall short of a round trip must be exactly those in the library's snapshot.
fn check(library: &str) {
    let targets = targets();
    let mut names = BTreeSet::new();
    let mut stricter = BTreeSet::new();
    let mut looser = BTreeSet::new();
    for line in read(library).lines() {
        let sample: Sample = serde_json::from_str(line).unwrap();
        let name = &sample.name;
        let schema = DynamicSchema::new(sample.schema.get());
        let schema = schema.unwrap_or_else(|error| panic!("{library}, {name}: {error}"));
        let tools = [DynamicTool::new("tool", "", sample.schema.get()).unwrap()];
        for target in &targets {
            target.ask(&schema);
            target.offer(&tools);
        }
        if let Some(problem) = sample.lost(&schema, &targets) {
            println!("{library}, {name}: we refuse {problem}");
            stricter.insert(name.clone());
        }
        if let Some(value) = sample.let_through(&schema) {
            println!("{library}, {name}: it refuses {value}");
            looser.insert(name.clone());
        }
        names.insert(sample.name);
    }
    let lines = |names: &BTreeSet<String>| Vec::from_iter(names.iter().cloned()).join("\n");
    let report = format!(
        "{} types load.\n\n{} have a value that is refused here:\n{}\n\n{} refuse a value that is returned here:\n{}",
        names.len(),
        stricter.len(),
        lines(&stricter),
        looser.len(),
        lines(&looser),
    );
    insta::with_settings!({snapshot_path => ".", prepend_module_to_snapshot => false, omit_expression => true}, {
        insta::assert_snapshot!(library, report);
    });
}

#[test]
#[ignore = "needs the files that the stage `libraries` generates"]
fn pydantics_types_load_and_round_trip() {
    check("pydantic-old");
    check("pydantic-new");
}

#[test]
#[ignore = "needs the files that the stage `libraries` generates"]
fn zods_types_load_and_round_trip() {
    check("zod-old");
    check("zod-new");
}

#[test]
#[ignore = "needs the files that the stage `libraries` generates"]
fn the_tools_of_public_mcp_servers_are_within_the_rules() {
    for server in ["everything", "filesystem", "git", "notion", "playwright"] {
        let mut listed = McpTools::new();
        for page in read(server).lines() {
            listed.add_page(page).unwrap();
        }
        let tools = listed.tools().unwrap();
        assert!(!tools.is_empty() && listed.skipped().is_empty(), "{server}: {listed:?}");
        let strict = targets().map(|target| (target.model, target.offer(tools)));
        println!("{server}: {} tools, of which these are strict: {strict:?}", tools.len());
        for tool in tools {
            assert_round_trips(tool);
        }
    }
}

/// Arguments that fit the schema as OpenAI gets it, and are valid, come back from every provider.
fn assert_round_trips(tool: &DynamicTool) {
    let sent: Value = serde_json::from_str(&tool.schema().as_sent::<OpenAi>()).unwrap();
    let generated = (0..100).map(|seed| Generator::new(&sent, seed).value(&sent).to_string());
    let valid = generated.filter_map(|text| tool.schema().parse::<OpenAi>(&text).ok());
    let valid = Vec::from_iter(valid.take(3));
    assert!(!valid.is_empty(), "{} got no valid arguments", tool.name());
    for target in targets() {
        for arguments in &valid {
            let trip = target.round_trip(tool.schema(), arguments);
            trip.unwrap_or_else(|problem| panic!("{} on {}: {problem}", tool.name(), target.model));
        }
    }
}
