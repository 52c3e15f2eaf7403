//! What a browser is sent. The properties' tests check the patches of every kind of output.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use structout::stream::Parser;
use structout::testing::Script;
use structout::{ErrorKind, Request, Streamable, StructuredOutput, api};

use super::properties::apply;
use crate::client::scripted;

#[derive(Deserialize, Serialize, StructuredOutput, Streamable)]
#[structout(show_partial)]
struct Report {
    #[serde(rename(serialize = "rows/all"))]
    rows: Vec<Row>,
    #[serde(skip_serializing)]
    secret: String,
    #[structout(length(min = 2))]
    text: String,
}

/// It is shown by its own `Serialize`, once it is whole.
#[derive(Deserialize, Serialize, StructuredOutput, Streamable)]
struct Row {
    name: String,
}

fn answer(rows: usize, text: &str) -> String {
    json!({"rows": vec![json!({"name": "Zoë"}); rows], "secret": "hush", "text": text}).to_string()
}

#[test]
fn patches_are_linear_in_the_answer_and_show_what_the_partial_does() {
    let text = answer(1000, &"A long text. ".repeat(1500));
    let mut parser = Parser::<Report>::new();
    let mut shown = Value::Null;
    let mut sent = String::new();
    for chunk in text.as_bytes().chunks(4) {
        parser.push(chunk).unwrap();
        let patch = parser.patch();
        apply(&json!(patch), &mut shown);
        sent += &patch.to_string();
    }
    assert_eq!(shown, json!(parser.finish().unwrap()));
    assert!(sent.len() < 10 * text.len() && !sent.contains("hu"), "{}", sent.len());
}

#[test]
fn the_patch_after_a_restart_replaces_the_invalid_answer() {
    let script =
        Script::new().answer_in_pieces([answer(2, "a")]).answer_in_pieces([answer(1, "bc")]);
    let request = Request::<Report>::new("m").user("Go.");
    let mut stream = scripted(api::Anthropic::new("key"), &script).stream(&request);
    let mut shown = Value::Null;
    let mut stages = Vec::new();
    while let Some(update) = stream.next() {
        update.unwrap();
        apply(&json!(stream.standard_patch()), &mut shown);
        stages.push(shown["text"].clone());
    }
    stages.dedup();
    assert!(stages.ends_with(&[json!("a"), Value::Null, json!("bc")]), "{stages:?}");
    assert_eq!(shown, json!({"rows/all": [{"name": "Zoë"}], "text": "bc"}));
}

#[test]
fn violations_quotes_and_kinds_serialize() {
    let error = structout::parse::<Report>(&answer(0, "a")).err().unwrap();
    let violation = json!({"pointer": "/text", "rule": "length", "message": "must have at least 2 characters, but has 1"});
    assert_eq!(json!(error.violations()), json!({"violations": [violation], "has_more": false}));
    assert_eq!(json!(ErrorKind::RateLimited), "rate_limited");

    #[derive(Deserialize, StructuredOutput)]
    struct Cited {
        #[structout(quote = "page")]
        proof: String,
    }
    let client = scripted(api::Anthropic::new("key"), &Script::new().answer(r#"{"proof":"b"}"#));
    let reply = client.send(&Request::<Cited>::new("m").document("page", "a b")).unwrap();
    let quote = json!({"pointer": "/proof", "source": "page", "range": {"start": 2, "end": 3}, "is_ambiguous": false});
    assert_eq!(json!(reply.quotes), json!([quote]));
}

#[test]
fn a_stream_that_runs_away_into_white_space_ends_at_once() {
    let run = |start: &str| {
        let pieces = [start.to_owned()].into_iter().chain(vec![" ".repeat(100); 100]);
        let script = Script::new().answer_in_pieces(pieces.chain([r#""}"#.to_owned()]));
        let request = Request::<Report>::new("m").user("Go.");
        scripted(api::Anthropic::new("key"), &script).stream(&request).finish().map(drop)
    };
    let error = run(r#"{"rows":["#).unwrap_err();
    assert_eq!((error.kind(), error.attempts()), (ErrorKind::Truncated, 1));
    assert!(error.problem().contains("white space") && error.raw_output().unwrap().len() < 1200);
    run(r#"{"rows":[],"secret":"","text":""#).unwrap();
}

#[test]
fn a_key_that_comes_twice_is_sent_anew() {
    let mut parser = Parser::<Report>::new();
    let mut shown = Value::Null;
    for chunk in [r#"{"text":"ab"#, r#"","text":"wxyz"#] {
        parser.push(chunk.as_bytes()).unwrap();
        apply(&json!(parser.patch()), &mut shown);
    }
    assert_eq!(shown, json!({"text": "wxyz"}));
}
