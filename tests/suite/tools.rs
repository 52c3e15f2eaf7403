use std::error::Error as _;

use serde::Deserialize;
use serde_json::{Value, json};
use structout::api::{self, Api};
use structout::client::Options;
use structout::testing::Script;
use structout::tools::{ToolChoice, ToolError, Turn};
use structout::{ErrorKind, Request, Tools, blocking};

use crate::api::{ANSWER, KEY, Review, review};
use crate::client::{apis, scripted};

#[derive(Debug, PartialEq, Deserialize, Tools)]
enum Shelf {
    /// Find a book.
    FindBook {
        #[structout(length(min = 1))]
        title: String,
    },
    /// File a review.
    FileReview(Review),
    /// Ask for help.
    #[structout(name = "help")]
    Escalate,
}

const FIND: (&str, &str) = ("find_book", r#"{"title":"Dune"}"#);

fn request() -> Request<Review, Shelf> {
    crate::api::request().tools()
}

fn body(request: &http::Request<impl AsRef<[u8]>>) -> Value {
    serde_json::from_slice(request.body().as_ref()).unwrap()
}

#[test]
fn each_variant_is_a_strict_tool_on_every_api() {
    assert_eq!(Shelf::NAMES, ["find_book", "file_review", "help"]);
    let none =
        json!({"type": "object", "properties": {}, "required": [], "additionalProperties": false});
    let function =
        json!({"name": "help", "description": "Ask for help.", "parameters": none, "strict": true});
    let [anthropic, chat, responses, gemini] =
        apis().map(|api| body(&api.encode(&request()).unwrap()));

    assert_eq!(
        anthropic["tools"][2],
        json!({"name": "help", "description": "Ask for help.", "input_schema": none, "strict": true})
    );
    assert_eq!(
        anthropic["tools"][1]["input_schema"],
        anthropic["output_config"]["format"]["schema"]
    );
    assert_eq!(chat["tools"][2], json!({"type": "function", "function": function}));
    assert_eq!(responses["tools"][2]["parameters"], none);
    assert_eq!(responses["tools"][0]["parameters"]["properties"]["title"]["minLength"], 1);
    assert_eq!(gemini["tools"][0]["functionDeclarations"][2]["parametersJsonSchema"], none);
    assert_eq!(gemini["toolConfig"]["functionCallingConfig"]["mode"], "VALIDATED");
    assert!([anthropic, chat, responses].iter().all(|body| body.get("tool_choice").is_none()));
}

#[test]
fn only_valid_calls_reach_the_handler_and_every_id_gets_one_result() {
    for api in apis() {
        let calls = [
            FIND,
            ("find_book", r#"{"title":""}"#),
            ("burn", "{}"),
            ("file_review", ANSWER),
            ("help", "{}"),
            ("find_book", "{"),
        ];
        let script = Script::new().calls(calls).status(503, "").answer(ANSWER);
        let mut seen = Vec::new();
        let reply = scripted(api, &script).run(&request(), |tool| {
            seen.push(tool);
            if seen.len() == 3 {
                Err(ToolError::tell("Nobody is in."))
            } else {
                Ok(json!({"n": seen.len()}))
            }
        });
        let reply = reply.unwrap();
        assert_eq!((reply.value, reply.attempts, reply.usage.input_tokens), (review(), 3, 20));
        assert_eq!(
            seen,
            [
                Shelf::FindBook { title: "Dune".into() },
                Shelf::FileReview(review()),
                Shelf::Escalate
            ]
        );
        let sent = script.requests().remove(2).into_body();
        for index in 0..calls.len() {
            assert_eq!(sent.matches(&format!("\"call_{index}\"")).count(), 2, "{sent}");
        }
        for told in [
            "/title: must have at least 1 character",
            "The tools are: find_book, file_review, help.",
            "Nobody is in.",
        ] {
            assert!(sent.contains(told), "{sent}");
        }
    }
}

#[test]
fn no_call_comes_from_a_reply_that_did_not_finish() {
    let call = json!({"type": "tool_use", "id": "1", "name": "help", "input": {}});
    for (reason, kind) in [
        ("max_tokens", ErrorKind::Truncated),
        ("refusal", ErrorKind::Refused),
        ("schema_enforcement_failed", ErrorKind::Server),
    ] {
        let response = http::Response::new(
            json!({"content": [call], "stop_reason": reason}).to_string().into_bytes(),
        );
        assert_eq!(
            api::Anthropic::new(KEY).decode(&request(), &response).unwrap_err().kind(),
            kind
        );
    }
}

#[test]
fn a_stopped_loop_keeps_its_history_and_can_be_resumed() {
    for api in apis() {
        let script = Script::new().calls([FIND, ("help", "{}"), FIND]).answer(ANSWER);
        let client = scripted(api, &script);
        let error = client
            .run(&request(), |tool| match tool {
                Shelf::Escalate => Err(std::io::Error::other("the password is wrong"))?,
                _ => Ok("Shelf 3."),
            })
            .unwrap_err();
        assert_eq!((error.kind(), error.usage().unwrap().input_tokens), (ErrorKind::Tool, 10));
        assert_eq!(error.source().unwrap().to_string(), "the password is wrong");
        let history = error.history().unwrap();
        let calls: Vec<_> =
            history.calls().map(|call| (call.was_run(), call.result().unwrap().ok())).collect();
        assert_eq!(calls, [(true, Some("Shelf 3.")), (true, None), (false, None)]);

        let reply =
            client.run(&request().resume(history), |_| Err::<(), _>(ToolError::stop("ran again")));
        assert_eq!(reply.unwrap().value, review());
        let resumed = script.requests().remove(1).into_body();
        assert!(resumed.contains("Shelf 3.") && !resumed.contains("password"));
    }
}

#[test]
fn the_loop_ends_at_its_step_limit() {
    let script = (0..5).fold(Script::new(), |script, _| script.calls([FIND]));
    let client = blocking::Client::with_options(api::Gemini::new(KEY), Options::new().max_steps(3));
    let error = client.transport(script).run(&request(), |_| Ok(())).unwrap_err();
    assert_eq!(
        (error.kind(), error.attempts(), error.history().unwrap().calls().count()),
        (ErrorKind::StepLimit, 3, 2)
    );
}

#[test]
fn turns_that_asked_again_stay_in_the_history() {
    let script = Script::new().answer(r#"{"title":"Dune","stars":9}"#).calls([FIND]).answer(ANSWER);
    scripted(api::Anthropic::new(KEY), &script).run(&request(), |_| Ok(())).unwrap();
    let [_, second, third] =
        [0, 1, 2].map(|index| body(&script.requests()[index])["messages"].clone());
    assert_eq!(third.as_array().unwrap()[..3], second.as_array().unwrap()[..]);
}

#[test]
fn a_call_is_forced_only_once() {
    let script = Script::new().calls([FIND]).answer(ANSWER);
    let forced = request().tool_choice(ToolChoice::Named("find_book".into()));
    scripted(api::OpenAiChat::new(KEY), &script).run(&forced, |_| Ok(())).unwrap();
    let choices: Vec<_> =
        script.requests().iter().map(|request| body(request)["tool_choice"].clone()).collect();
    assert_eq!(
        choices,
        [json!({"type": "function", "function": {"name": "find_book"}}), Value::Null]
    );
    let unknown = request().tool_choice(ToolChoice::Named("burn".into()));
    assert_eq!(
        api::OpenAiChat::new(KEY).encode(&unknown).unwrap_err().kind(),
        ErrorKind::BadRequest
    );
}

#[tokio::test]
async fn tools_alone_end_in_text() {
    for api in apis() {
        let script = Script::new().calls([FIND]).answer("On shelf 3.");
        let client = structout::Client::new(api).transport(script.clone());
        let request = Request::text("m").tools::<Shelf>().user("Where is Dune?");
        let run = tokio::spawn(async move { client.run(&request, async |_| Ok("Shelf 3.")).await });
        assert_eq!(run.await.unwrap().unwrap().value, "On shelf 3.");
        assert!(
            !script.requests()[0].body().contains("json_schema")
                && !script.requests()[0].body().contains("responseJson")
        );
    }
}

#[test]
fn by_hand_each_call_needs_exactly_one_result() {
    let api = api::Anthropic::new(KEY);
    let reply = scripted(api.clone(), &Script::new().calls([FIND])).send(&request()).unwrap();
    let Turn::Calls(calls, mut results) = reply.value else { panic!("an answer") };
    let encodes = |results| api.encode(&request().with_results(results)).is_ok();
    assert!(!encodes(results.clone()));
    results.ok(&calls[0].id, "Shelf 3.");
    assert!(encodes(results.clone()));
    results.ok(&calls[0].id, "Shelf 4.");
    assert!(!encodes(results));
}

#[test]
fn hosted_tools_follow_ours() {
    let request = request().field("tools", json!([{"type": "web_search"}]));
    assert_eq!(
        body(&api::OpenAiResponses::new(KEY).encode(&request).unwrap())["tools"][3],
        json!({"type": "web_search"})
    );
}

#[test]
fn an_enum_can_keep_its_own_tags_and_names() {
    macro_rules! reads_with {
        ($($tagging:tt)*) => {{
            #[derive(Debug, PartialEq, Deserialize, Tools)]
            #[serde($($tagging)* rename_all = "camelCase")]
            enum Tagged {
                /// Go.
                GoTo { #[structout(choice = "places")] place: String },
                /// Stop.
                Stop,
            }
            let script = Script::new().calls([("goTo", r#"{"place":"Home"}"#), ("stop", "")]);
            let request = Request::text("m").tools::<Tagged>().choices("places", ["home"]).user("Go.");
            let Turn::Calls(calls, _) = scripted(api::OpenAiChat::new(KEY), &script).send(&request).unwrap().value else { panic!() };
            let tools: Vec<_> = calls.into_iter().map(|call| call.tool).collect();
            assert_eq!(tools, [Tagged::GoTo { place: "home".into() }, Tagged::Stop]);
        }};
    }
    reads_with!();
    reads_with!(tag = "name",);
    reads_with!(tag = "name", content = "arguments",);
}

/// The calls that reach a handler.
fn handled<K>(calls: &[(&str, &str)]) -> Vec<K>
where
    K: Tools + structout::tools::OfferedTo<structout::provider::OpenAi>,
{
    let script = Script::new().calls(calls.iter().copied()).answer("Done.");
    let client = blocking::Client::new(api::OpenAiChat::new(KEY)).transport(script);
    let mut seen = Vec::new();
    let request = Request::text("model").tools::<K>().user("Go.");
    let reply = client.run(&request, |tool| {
        seen.push(tool);
        Ok(())
    });
    assert_eq!(reply.unwrap().value, "Done.");
    seen
}

#[test]
fn serdes_tags_and_skipped_variants_change_no_call() {
    macro_rules! check {
        ($($attribute:tt)*) => {{
            #[derive(Debug, PartialEq, Deserialize, Tools)]
            #[serde($($attribute)*)]
            enum Tagged {
                #[serde(skip)]
                #[expect(dead_code)]
                Hidden,
                /// Find a book.
                Find { title: String },
                /// File a review.
                File(Review),
                /// Ask for help.
                Help,
            }
            let calls = [("hidden", "{}"), ("find", FIND.1), ("file", ANSWER), ("help", "{}"), ("help", "")];
            let find = Tagged::Find { title: "Dune".into() };
            assert_eq!(handled::<Tagged>(&calls), [find, Tagged::File(review()), Tagged::Help, Tagged::Help]);
        }};
    }
    check!(deny_unknown_fields);
    check!(tag = "tool");
    check!(tag = "tool", content = "arguments");
}

#[test]
fn a_tag_among_the_arguments_cannot_choose_another_tool() {
    #[derive(Debug, PartialEq, Deserialize, Tools)]
    #[serde(tag = "tool")]
    enum Files {
        /// Read a file.
        Read { path: String },
        /// Delete a file.
        Delete { path: String },
    }
    let seen = handled::<Files>(&[
        ("read", r#"{"tool":"Delete","path":"a"}"#),
        ("read", r#"{"path":"b"}"#),
    ]);
    assert!(seen.iter().all(|tool| matches!(tool, Files::Read { .. })), "{seen:?}");
    assert_eq!(seen.last(), Some(&Files::Read { path: "b".into() }));
}

#[test]
fn a_rename_holds_even_when_it_spells_the_variant() {
    #[derive(Deserialize, Tools)]
    enum Named {
        /// Read a file.
        #[serde(rename = "ReadFile")]
        ReadFile,
        /// Write a file.
        #[serde(alias = "put")]
        WriteFile,
    }
    #[derive(Deserialize, Tools)]
    #[serde(rename_all = "PascalCase")]
    enum AllNamed {
        /// Read a file.
        ReadFile,
    }
    assert_eq!(Named::NAMES, ["ReadFile", "write_file"]);
    assert_eq!(AllNamed::NAMES, ["ReadFile"]);
}

#[test]
fn every_way_to_say_no_arguments_calls_a_tool_that_has_none() {
    for arguments in ["", " ", "null", "None", r#""""#, "[]", r#""{}""#, "{ }"] {
        let script =
            Script::new().calls([("help", arguments), ("find_book", arguments)]).answer(ANSWER);
        let mut seen = Vec::new();
        let [_, chat, ..] = apis();
        let reply = scripted(chat, &script).run(&request(), |tool| {
            seen.push(tool);
            Ok::<_, ToolError>(1)
        });
        assert_eq!((reply.unwrap().value, seen), (review(), vec![Shelf::Escalate]), "{arguments}");
    }
}

#[test]
fn a_call_that_is_repeated_with_no_arguments_in_other_words_runs_once() {
    let call = |arguments| json!({"id": "a", "function": {"name": "help", "arguments": arguments}});
    let message = json!({"tool_calls": [call("{}"), call("None"), call(r#""null""#)]});
    let body = json!({"choices": [{"finish_reason": "tool_calls", "message": message}]});
    let [_, chat, ..] = apis();
    let reply = chat.decode(&request(), &http::Response::new(body.to_string().into_bytes()));
    let Turn::Calls(calls, _) = reply.unwrap().value else { panic!("it is no answer") };
    assert_eq!(calls.len(), 1);
}
