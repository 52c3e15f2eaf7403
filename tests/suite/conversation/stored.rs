use serde_json::{Value, json};
use structout::Request;
use structout::api::{self, Api};
use structout::testing::Script;
use structout::tools::History;

use super::{Desk, FIND, body, pause_refunds, request};
use crate::api::{ANSWER, KEY, Review};
use crate::client::{apis, scripted};

const VERSION_1: &str = include_str!("../../stored/history-1/desk.json");

fn sample() -> Value {
    serde_json::from_str(VERSION_1).unwrap()
}

fn refusal(json: &str) -> String {
    serde_json::from_str::<History>(json).unwrap_err().to_string()
}

#[test]
fn version_1_opens_whole_and_goes_on() {
    let history: History = serde_json::from_str(VERSION_1).unwrap();
    assert_eq!(serde_json::to_value(&history).unwrap(), sample());
    assert_eq!(serde_json::from_value::<History>(sample()).unwrap(), history);
    let signatures = ["SIGNATURE-0", "SIGNATURE-1", "SIGNATURE-2", "SIGNATURE-3"];
    for (api, own) in apis().into_iter().zip(signatures) {
        let (script, mut ran) = (Script::new().answer(ANSWER), Vec::new());
        let request = Request::<Review>::new("m").tools::<Desk>().resume(&history);
        let reply = scripted(api, &script).run(&request, |tool| {
            ran.push(tool);
            Ok("Refunded.")
        });
        assert_eq!(
            (ran, reply.unwrap().history().calls().count()),
            (vec![Desk::Refund { euros: 9 }], 6)
        );
        let sent = script.requests()[0].body().clone();
        assert_eq!(Vec::from_iter(signatures.into_iter().filter(|it| sent.contains(it))), [own]);
        for kept in [
            "Be brief.",
            "Hello.",
            "example.com/cover.png",
            "cGRm",
            "Shelf 3.",
            "shelf",
            "Not today.",
        ] {
            assert!(sent.contains(kept), "{kept}: {sent}");
        }
    }
}

#[test]
fn a_history_holds_no_key_header_or_field() {
    let api =
        api::Anthropic::new(KEY).base_url("https://gateway.example/path-secret?token=query-secret");
    let request = request()
        .header("x-key", "header-secret")
        .field("mcp_servers", json!([{"authorization_token": "field-secret"}]));
    let reply =
        scripted(api, &Script::new().calls([FIND]).answer(ANSWER)).run(&request, pause_refunds);
    let saved = serde_json::to_string(reply.unwrap().history()).unwrap();
    assert!(
        saved.contains("Shelf 3.") && !saved.contains("secret") && !saved.contains("gateway"),
        "{saved}"
    );
}

#[test]
fn a_newer_version_says_so_wherever_its_number_stands() {
    let mut newer = sample();
    newer["version"] = json!(4);
    for text in [newer.to_string(), r#"{"version":4,"turns":{"new":true}}"#.into()] {
        assert!(
            refusal(&text).starts_with(
                "the history has format version 4, and this reads up to 3; it is newer"
            )
        );
    }
    assert!(refusal(r#"{"turns":{"new":true},"version":4}"#).contains("from a newer structout"));
}

#[test]
fn every_cut_is_an_error() {
    let text = sample().to_string();
    for end in 0..text.len() {
        assert!(refusal(&text[..end]).starts_with("the history is damaged"), "{end}");
    }
}

#[test]
fn damage_is_named_and_never_quoted() {
    let cases = [
        (
            "/turns/1/model/original",
            json!({"protocol": "messages", "host": "anthropic", "json": r#"{}],"system":[{}"#}),
            "turn is not JSON",
        ),
        (
            "/turns/1/model/original",
            json!({"protocol": "messages", "host": "anthropic", "json": ""}),
            "turn is not JSON",
        ),
        ("/turns/3/model/calls/0/outcome", json!({"json": "1},"}), "output is not JSON"),
        ("/turns/3/model/calls/0/outcome", json!("waiting"), "has no result"),
        ("/turns/3/model/calls/0/id", json!(""), "no id of its own"),
        ("/turns/0/user/0/content/attachment/source", json!({"base64": "a\"b"}), "not base64"),
        ("/turns/0/user/0/content/attachment/media_type", json!("image/\""), "media type"),
        ("/turns/0/user", json!([]), "a turn is empty"),
        ("/turns/0/user", json!("PRIVATE"), "expected a sequence"),
        ("/turns/0", json!("PRIVATE"), "expected `user` or `model`"),
        ("/turns/0/user/0", json!({"PRIVATE": 1}), "expected `content` or `cache`"),
        ("/turns/3/model/calls/0", json!({"id": "a"}), "missing field"),
        ("", json!("PRIVATE"), "expected a history"),
    ];
    for (pointer, damage, reason) in cases {
        let mut damaged = sample();
        *damaged.pointer_mut(pointer).unwrap() = damage;
        let message = refusal(&damaged.to_string());
        assert!(
            message.contains("damaged") && message.contains(reason) && !message.contains("PRIVATE"),
            "{pointer}: {message}"
        );
    }
}

#[test]
fn a_saved_history_encodes_to_the_same_bytes() {
    for api in apis() {
        let history = super::finished(api.clone());
        let [before, after] = [&history, &super::through_a_file(&history)]
            .map(|it| api.encode(&super::follow_up(it)).unwrap());
        assert_eq!(before.body(), after.body());
        assert!(body(&after).to_string().contains("Shelf 3."));
    }
}
