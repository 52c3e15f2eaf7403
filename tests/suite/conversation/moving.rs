use serde_json::{Value, json};
use structout::api::{self, Any, Api};
use structout::testing::Script;
use structout::tools::{History, ToolError};

use super::{
    FIND, body, finished, follow_up, follow_up_body, pause_refunds, request, response,
    through_a_file,
};
use crate::api::{ANSWER, KEY};
use crate::client::{apis, scripted};

/// A turn with thinking, text and a call, from each API.
fn thinking_turns() -> [Value; 4] {
    let (name, text) = FIND;
    let input = json!({"title": "Dune"});
    [
        json!({"stop_reason": "tool_use", "content": [
            {"type": "thinking", "thinking": "THOUGHT", "signature": "SIGNATURE"},
            {"type": "text", "text": "Let me look."},
            {"type": "tool_use", "id": "toolu_1", "name": name, "input": input},
        ]}),
        json!({"choices": [{"finish_reason": "tool_calls", "message": {
            "content": "Let me look.",
            "reasoning_details": [{"type": "reasoning.text", "text": "THOUGHT", "signature": "SIGNATURE"}],
            "tool_calls": [{"id": "functions.find:0", "type": "function", "function": {"name": name, "arguments": text}}],
        }}]}),
        json!({"status": "completed", "output": [
            {"type": "reasoning", "id": "rs_1", "summary": [{"type": "summary_text", "text": "THOUGHT"}], "encrypted_content": "SIGNATURE"},
            {"type": "message", "role": "assistant", "phase": "commentary", "content": [{"type": "output_text", "text": "Let me look."}]},
            {"type": "function_call", "call_id": "call_1", "name": name, "arguments": text},
        ]}),
        json!({"candidates": [{"finishReason": "STOP", "content": {"role": "model", "parts": [
            {"text": "THOUGHT", "thought": true},
            {"text": "Let me look."},
            {"functionCall": {"name": name, "args": input}, "thoughtSignature": "SIGNATURE"},
        ]}}]}),
    ]
}

fn thoughtful(api: Any, turn: &Value) -> History {
    let script = Script::new().response(response(turn)).answer(ANSWER);
    through_a_file(scripted(api, &script).run(&request(), pause_refunds).unwrap().history())
}

#[test]
fn text_calls_and_results_move_and_thinking_stays_with_its_api() {
    for (from, (api, turn)) in apis().into_iter().zip(thinking_turns()).enumerate() {
        let history = thoughtful(api, &turn);
        for (to, api) in apis().iter().enumerate() {
            let sent = follow_up_body(api, &history).to_string();
            for kept in
                ["Be brief.", "Rate it.", "Let me look.", "\"find\"", "Shelf 3.", "stars", "Why?"]
            {
                assert!(sent.contains(kept), "{from} to {to} lacks {kept}: {sent}");
            }
            for private in ["THOUGHT", "SIGNATURE"] {
                assert_eq!(sent.contains(private), from == to, "{from} to {to}: {sent}");
            }
        }
    }
}

#[test]
fn a_moved_call_has_the_form_of_its_new_api() {
    let [claude, _, _, gemini] = thinking_turns();
    let history = thoughtful(api::Anthropic::new(KEY).into(), &claude);
    let [_, chat, responses, to_gemini] = apis().map(|api| follow_up_body(&api, &history));
    let function = json!({"name": "find", "arguments": FIND.1});
    assert_eq!(
        chat["messages"][2],
        json!({"role": "assistant", "content": "Let me look.", "tool_calls": [{"id": "toolu_1", "type": "function", "function": function}]})
    );
    assert_eq!(
        responses["input"][3],
        json!({"type": "function_call", "call_id": "toolu_1", "name": "find", "arguments": FIND.1})
    );
    let call = &to_gemini["contents"][1]["parts"][1];
    assert_eq!(
        call["functionCall"],
        json!({"id": "toolu_1", "name": "find", "args": {"title": "Dune"}})
    );
    assert!(call["thoughtSignature"].is_string());

    let history = thoughtful(api::Gemini::new(KEY).into(), &gemini);
    let turns = &follow_up_body(&api::Anthropic::new(KEY), &history)["messages"];
    assert_eq!(
        turns[1]["content"][1],
        json!({"type": "tool_use", "id": "call_0", "name": "find", "input": {"title": "Dune"}})
    );
    assert_eq!(turns[2]["content"][0]["tool_use_id"], "call_0");
}

#[test]
fn ids_names_and_arguments_that_the_new_api_would_refuse_are_replaced() {
    let turn = |id: &str, name, arguments| {
        let call = json!({"id": id, "function": {"name": name, "arguments": arguments}});
        response(
            &json!({"choices": [{"finish_reason": "tool_calls", "message": {"tool_calls": [call]}}]}),
        )
    };
    let script = Script::new()
        .response(turn("functions.find:0", "find", FIND.1))
        .response(turn("same", "no.such tool", "{}"))
        .response(turn("same", "find", "{\"title\":"))
        .response(turn(&"x".repeat(41), "find", FIND.1))
        .answer(ANSWER);
    let client = scripted(api::Compatible::new("http://127.0.0.1:1/v1", ""), &script);
    let reply = client.run(&request(), |_| Err::<(), _>(ToolError::tell("No."))).unwrap();
    let sent = follow_up_body(&api::Anthropic::new(KEY), reply.history());
    let blocks = |parity: usize| {
        (0..4).map(move |at| 2 * at + parity).map(|at| &sent["messages"][at]["content"][0])
    };
    let ids = ["call00000", "same", "call_2", "call00001"];
    assert_eq!(Vec::from_iter(blocks(1).map(|block| &block["id"])), ids);
    assert_eq!(Vec::from_iter(blocks(2).map(|block| &block["tool_use_id"])), ids);
    assert!(blocks(2).all(|block| block["is_error"] == true));
    assert_eq!(sent["messages"][3]["content"][0]["name"], "no_such_tool");
    assert_eq!(sent["messages"][5]["content"][0]["input"], json!({}));
}

#[test]
fn only_claudes_thinking_moves_between_hosts() {
    let [claude, _, responses, gemini] = thinking_turns();
    let keeps = |from: Any, turn, to: Any| {
        follow_up_body(&to, &thoughtful(from, turn)).to_string().contains("SIGNATURE")
    };
    assert!(keeps(api::Anthropic::new(KEY).into(), &claude, api::Foundry::new("a", KEY).into()));
    assert!(!keeps(api::Gemini::new(KEY).into(), &gemini, api::VertexGemini::with_key(KEY).into()));
    assert!(!keeps(
        api::OpenAiResponses::new(KEY).into(),
        &responses,
        api::Azure::new("https://a.example", KEY).into()
    ));
}

#[test]
fn thinking_that_the_server_cannot_read_is_left_out_once() {
    let messages = [
        "messages.1.content.0: The block is bound to a different conversation.",
        "property 'reasoning_details' is unsupported",
        "Reason: Encrypted content could not be decrypted or parsed.",
        "Corrupted thought signature.",
    ];
    for ((api, turn), message) in apis().into_iter().zip(thinking_turns()).zip(messages) {
        let history = thoughtful(api.clone(), &turn);
        let script = Script::new().status(400, message).response(response(&turn)).answer(ANSWER);
        let reply = scripted(api.clone(), &script)
            .run(&request().resume(&history).user("Again."), pause_refunds);
        let signatures =
            script.requests().into_iter().map(|it| it.body().matches("SIGNATURE").count());
        assert_eq!(Vec::from_iter(signatures), [1, 0, 1]);
        assert_eq!(reply.unwrap().history().calls().count(), 2);

        let script = Script::new().status(400, message).status(400, message);
        assert_eq!(scripted(api, &script).send(&follow_up(&history)).unwrap_err().attempts(), 2);
    }
}

#[test]
fn servers_with_demands_of_their_own_get_what_they_ask_for() {
    let history = finished(api::Anthropic::new(KEY));
    let script = Script::new()
        .status(400, "Tool call id was call_0 but must be a-z, A-Z, 0-9, with a length of 9.")
        .status(400, "The `reasoning_content` in the thinking mode must be passed back to the API.")
        .answer("Because.");
    scripted(api::Compatible::new("http://127.0.0.1:1/v1", ""), &script)
        .send(&follow_up(&history))
        .unwrap();
    let turn = &body(&script.requests()[2])["messages"][2];
    assert_eq!([&turn["tool_calls"][0]["id"], &turn["reasoning_content"]], ["call00000", " "]);

    let mistral = api::Compatible::new("https://api.mistral.ai/v1", KEY);
    assert_eq!(
        body(&mistral.encode(&follow_up(&history)).unwrap())["messages"][3]["tool_call_id"],
        "call00000"
    );
}

#[test]
fn compatible_servers_are_not_one_host() {
    let [_, turn, ..] = thinking_turns();
    let server = |url| api::Compatible::new(url, KEY);
    let history = thoughtful(server("https://a.example/v1").into(), &turn);
    assert!(!serde_json::to_string(&history).unwrap().contains("a.example"));
    let sent = ["https://A.example:8443/v2", "https://b.example/v1"]
        .map(|url| follow_up_body(&server(url), &history).to_string());
    assert_eq!(
        sent.map(|it| [it.contains("THOUGHT"), it.contains("find:0")]),
        [[true; 2], [false; 2]]
    );

    let script = Script::new().response(response(&turn)).status(401, "").answer(ANSWER);
    let client = scripted(server("http://127.0.0.1:1"), &script)
        .fall_back_to(server("http://127.0.0.1:2"), "second");
    client.run(&request(), pause_refunds).unwrap();
    assert!(!script.requests()[2].body().contains("THOUGHT"));

    let script =
        Script::new().status(400, "must be a-z, A-Z, 0-9, with a length of 9.").answer("Because.");
    scripted(server("https://a.example/v1"), &script).send(&follow_up(&history)).unwrap();
    assert!(script.requests()[1].body().contains("call00000"));
}

#[test]
fn an_older_geminis_call_gets_a_signature_for_a_newer_one() {
    let api = api::Gemini::new(KEY);
    let history = finished(api.clone());
    let signatures = ["gemini-2.5-flash", "gemini-3-flash"].map(|model| {
        let request = structout::Request::text(model).resume(&history).user("Why?");
        body(&api.encode(&request).unwrap()).to_string().matches("thoughtSignature").count()
    });
    assert_eq!(signatures, [0, 1]);
}

#[test]
fn a_think_block_does_not_move() {
    let script = Script::new().answer(format!("<think>THOUGHT</think>\n{ANSWER}"));
    let reply = scripted(api::Compatible::new("https://a.example", ""), &script)
        .send(&crate::api::request());
    let sent = follow_up_body(&api::Anthropic::new(KEY), reply.unwrap().history());
    assert_eq!(sent["messages"][1]["content"], ANSWER);
}
