//! The checker against verdicts that providers really gave.

use serde_json::Value;
use std::{env, fs, path::Path};
use structout_conformance::checker::{self, Rule};

/// The rules that each of the providers' messages can stand for.
const REASONS: [(&str, &[Rule]); 9] = [
    ("too many parameters with union types", &[Rule::Unions]),
    ("too many optional parameters", &[Rule::Optionals]),
    ("too complex for compilation", &[Rule::UnionsInOneObject, Rule::OptionalsInOneObject]),
    ("does not match the expected shape", &[Rule::RootIsObject]),
    ("input_schema.type", &[Rule::RootIsObject]),
    ("property 'properties' is not supported", &[Rule::Typed]),
    ("Circular reference", &[Rule::Recursion]),
    ("'required' is required", &[Rule::AllRequired]),
    // This one is about the request, not its schema.
    ("Too many strict tools", &[]),
];

#[test]
#[ignore = "needs the recordings, which belong to other projects and are kept outside the repository"]
fn the_checker_reproduces_every_anthropic_and_openai_verdict() {
    let folder =
        env::var_os("STRUCTOUT_RECORDINGS").expect("STRUCTOUT_RECORDINGS names their folder");
    let path = Path::new(&folder).join("schema-verdicts.jsonl");
    let lines =
        fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    let (mut accepted, mut refused) = (0, 0);
    for (number, line) in (1..).zip(lines.lines()) {
        let record: Value = serde_json::from_str(line).unwrap();
        let faults = match record["api"].as_str().unwrap() {
            "anthropic" => checker::anthropic(&record["schema"]),
            "openai-chat" | "openai-responses" | "azure-chat" => checker::openai(&record["schema"]),
            _ => continue,
        };
        let expected = record["error"].as_str().map_or(&[][..], |message| {
            REASONS.iter().find(|(words, _)| message.contains(words)).expect("a known message").1
        });
        if expected.is_empty() {
            assert!(faults.is_empty(), "line {number} was accepted, but: {faults:?}");
            accepted += 1;
        } else {
            assert!(
                faults.iter().any(|fault| expected.contains(&fault.rule)),
                "line {number} broke {expected:?}, not {faults:?}"
            );
            refused += 1;
        }
    }
    assert!(accepted > 0 && refused > 0, "the file holds only one kind of verdict");
    println!("{accepted} accepted and {refused} refused, as recorded");
}
