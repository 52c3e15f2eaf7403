//! Confidence from the log probabilities of a value's own tokens.

use std::collections::BTreeMap;

use structout::job::Job;
use structout::stream::Update;

use super::*;

const ANSWER: &str = r#"{"te@0.1|am":@0.2| "w@0.9|eb@0.5|","@0.8|severity":@0.3|4@0.6|}@0.4"#;

#[test]
fn each_api_gives_the_probability_of_a_value_and_not_of_its_key() {
    for (name, flag) in [
        ("openai-chat", r#""logprobs":true"#),
        ("compatible", r#""logprobs":true"#),
        ("openai", "message.output_text.logprobs"),
        ("gemini", r#""responseLogprobs":true"#),
    ] {
        let base_url = Some("http://127.0.0.1:1".into());
        let api = api::Any::new(&api::Config { api: name.parse().unwrap(), base_url, key: None });
        let script = saying(&[ANSWER; 4]);
        let client = Client::new(api.unwrap()).transport(script.clone());
        let request = route().with_confidence();
        let mut stream = client.stream(&request);
        let streamed = std::iter::from_fn(|| stream.next()).last().unwrap().unwrap();
        let Update::Done(streamed) = streamed else { panic!() };
        for reply in
            [streamed, client.send(&request).unwrap(), client.send(&request.prompted()).unwrap()]
        {
            assert_eq!(all(&reply), json!({"/team": 0.36, "/severity": 0.6}), "{name}");
            assert_eq!(reply.confidence(""), reply.confidence("/team"));
            assert_eq!([reply.confidence("/te"), reply.confidence("team")], [None; 2]);
        }
        assert_eq!(client.send(&route()).unwrap().confidence("/team"), None);
        let sent = script.requests();
        assert!(sent[1].body().contains(flag) && !sent[3].body().contains("ogprobs"), "{name}");
    }
}

#[test]
fn pointers_lead_into_the_value_whatever_form_the_model_wrote() {
    #[derive(Deserialize, StructuredOutput)]
    #[structout(reshape)]
    #[allow(dead_code)]
    struct Odd {
        #[serde(alias = "label")]
        name: Option<String>,
        by_key: BTreeMap<String, Vec<u8>>,
        pair: (u8, bool),
        act: Act,
        tagged: Tagged,
    }
    #[derive(Deserialize, StructuredOutput)]
    #[allow(dead_code)]
    enum Act {
        Refund { cents: u8 },
        Close,
    }
    #[derive(Deserialize, StructuredOutput)]
    #[serde(tag = "type")]
    enum Tagged {
        Open,
    }
    let script = saying(&[
        r#"{"result":[{"LABEL":|null@0.9|,"by_key":[{"key":|"a/b"@0.8|,"value":[|1@0.7|,|2@0.6|]},
        {"key":"c","value":|[]@0.5|}],"pair":{"0":|1@0.4|,"1":true},"act":{|"Refund"@0.3|:{"cents":1}},
        "tagged":{"type":|"Open"@0.2|}}]}"#,
    ]);
    let reply =
        chat(&script).send(&Request::<Vec<Odd>>::new("m").user("Go.").with_confidence()).unwrap();
    let expected = json!({
        "/0/name": 0.9, "/0/by_key/a~1b": 0.8, "/0/by_key/a~1b/0": 0.7, "/0/by_key/a~1b/1": 0.6,
        "/0/by_key/c": 0.5, "/0/pair/0": 0.4, "/0/pair/1": 1.0, "/0/act": 0.3, "/0/act/Refund/cents": 1.0,
        "/0/tagged/type": 0.2,
    });
    assert_eq!(all(&reply), expected);
    assert_eq!(reply.confidence("/0/by_key"), reply.confidence("/0/by_key/c"));
    assert!(!format!("{:?}", reply.confidences()).contains("a~1b"));
}

fn decoded(api: impl Api<Provider = structout::provider::Any>, body: Value) -> Value {
    let request = Request::<Vec<String>>::new("m").user("Go.").with_confidence();
    all(&api.decode(&request, &http::Response::new(body.to_string().into())).unwrap())
}

fn chat_body(text: &str, entries: Value) -> Value {
    json!({"choices": [{"message": {"content": text}, "logprobs": {"content": entries}, "finish_reason": "stop"}]})
}

#[test]
fn a_token_can_split_a_character_or_span_two_values() {
    let text = r#"{"result":["€","b"]}"#;
    let half = 0.5f64.ln();
    let expected = json!({"/0": 0.125, "/1": 0.5});
    let chat = api::Any::from(api::OpenAiChat::new("key"));
    let bytes = json!([
        {"token": r#"{"result":[""#, "logprob": 0, "bytes": null},
        {"token": "\\xe2\\x82", "logprob": half, "bytes": [0xe2, 0x82]},
        {"token": "\\xac", "logprob": half, "bytes": [0xac]},
        {"token": r#"",""#, "logprob": half},
        {"token": r#"b"]}"#, "logprob": 0},
        {"token": "", "logprob": -9, "bytes": []},
    ]);
    assert_eq!(decoded(chat, chat_body(text, bytes)), expected);

    for [first, second] in [["<0xE2>", "<0xAC>"], ["\u{fffd}", "\u{fffd}"], ["", "€"]] {
        let chosen = json!([
            {"token": r#"{"result":[""#},
            {"token": first, "logProbability": half},
            {"token": second, "logProbability": half},
            {"token": r#"",""#, "logProbability": half},
            {"token": r#"b"]}"#},
        ]);
        let candidate = json!({
            "content": {"parts": [{"text": text}]},
            "logprobsResult": {"chosenCandidates": chosen},
            "finishReason": "STOP",
        });
        assert_eq!(
            decoded(api::Any::from(api::Gemini::new("key")), json!({"candidates": [candidate]})),
            expected
        );
    }
}

#[test]
fn tokens_that_are_absent_or_not_the_answers_give_no_confidence() {
    let text = r#"{"result":["a"]}"#;
    for entries in [
        json!(null),
        json!("nonsense"),
        json!([{"token": r#"{"result":["b"]}"#, "logprob": -0.1}]),
        json!([{"token": text, "logprob": null}]),
        json!([{"token": text, "logprob": 0.5}]),
    ] {
        assert_eq!(
            decoded(api::Any::from(api::OpenAiChat::new("key")), chat_body(text, entries)),
            json!({})
        );
    }
    let repaired = chat(&saying(&["{'team':|'web'@0.5|,'severity':4}"]));
    assert_eq!(all(&repaired.send(&route().prompted().with_confidence()).unwrap()), json!({}));
}

#[test]
fn a_draft_in_the_thinking_is_not_the_answer() {
    let script = saying(&[
        "<think>{\"team\":|\"web\"@0.1|,\"severity\":4}</think>\n```json\n{\"team\":|\"web\"@0.7|,\"severity\":4}\n```",
    ]);
    let reply = chat(&script).send(&route().prompted().with_confidence()).unwrap();
    assert_eq!(all(&reply), json!({"/team": 0.7, "/severity": 1.0}));
}

#[test]
fn a_value_that_is_copied_into_a_correction_gets_no_surer() {
    let script = saying(&[
        r#"{"team":|"web"@0.4|,"severity":|9@0.1|}"#,
        r#"{"team":"web","severity":|5@0.8|}"#,
    ]);
    let reply = chat(&script).send(&route().with_confidence()).unwrap();
    assert_eq!(all(&reply), json!({"/team": 0.4, "/severity": 0.8}));
}

#[test]
fn a_patch_has_its_own_probabilities_and_the_rest_keeps_its_as_items_move_up() {
    #[derive(Deserialize, StructuredOutput)]
    #[allow(dead_code)]
    struct Line {
        #[structout(quote = "text")]
        proof: String,
        #[structout(range(max = 5))]
        count: u8,
    }
    let long = "word ".repeat(300) + "end";
    let first = format!(
        r#"{{"result":[{{"proof":"made up","count":1}},{{"proof":|"{long}"@0.3|,"count":|9@0.1|}},{{"proof":"end","count":|2@0.6|}}]}}"#
    );
    let script = saying(&[&first, r#"{"/result/0":null,"/result/1/count":|4@0.7|}"#]);
    let request = Request::<Vec<Line>>::new("m").document("text", long).with_confidence();
    let reply = chat(&script).send(&request).unwrap();
    assert_eq!(
        all(&reply),
        json!({"/0/proof": 0.3, "/0/count": 0.7, "/1/proof": 1.0, "/1/count": 0.6})
    );
}

#[test]
fn a_responses_stream_keeps_what_only_its_deltas_have() {
    let delta = |text: &str, logprob: f64| json!({"type": "response.output_text.delta", "output_index": 0, "delta": text, "logprobs": [{"token": text, "logprob": logprob}]});
    let part =
        json!({"type": "output_text", "text": r#"{"team":"web","severity":4}"#, "logprobs": []});
    let end = json!({"type": "response.completed", "response": {"output": [{"type": "message", "content": [part]}]}});
    let events = [delta(r#"{"team":"web""#, 0.5f64.ln()), delta(r#","severity":4}"#, 0.0), end];
    let text = String::from_iter(events.map(|event| format!("data: {event}\n\n")));
    let response = http::Response::builder().header("content-type", "text/event-stream").body(text);
    let client = Client::new(api::OpenAiResponses::new("key"))
        .transport(Script::new().response(response.unwrap()));
    let mut stream = client.stream(&route().with_confidence());
    let Some(Ok(Update::Done(reply))) = std::iter::from_fn(|| stream.next()).last() else {
        panic!()
    };
    assert_eq!(all(&reply), json!({"/team": 0.5, "/severity": 1.0}));
}

#[test]
fn an_unsure_answer_goes_to_the_next_model_and_the_last_is_taken_as_it_is() {
    let (sure, unsure) =
        (r#"{"team":|"web"@0.95|,"severity":4}"#, r#"{"team":"ops","severity":|1@0.6|}"#);
    let script =
        saying(&[sure, unsure, sure, unsure, unsure]).answer(r#"{"team":"?","severity":0}"#);
    let script = script.answer_in_tokens(tokens(sure));
    let client = chat(&script).fall_back_within(api::OpenAiChat::new("key"), "large");
    for (team, position) in [("web", 0), ("web", 1), ("ops", 1), ("web", 1)] {
        let reply = client.send(&route().fall_back_below(0.9)).unwrap();
        assert_eq!((&*reply.value.team, reply.answered_by.position), (team, position));
        assert_eq!(reply.usage.total(), 15 * (position as u64 + 1));
    }
    assert_eq!(
        client.send(&route().fall_back_below(90.0)).unwrap_err().kind(),
        ErrorKind::BadRequest
    );
}

#[test]
fn a_stream_takes_back_an_unsure_answer() {
    let script =
        saying(&[r#"{"team":|"ops"@0.5|,"severity":1}"#, r#"{"team":"web",|"severity":4}"#]);
    let client = chat(&script).fall_back_within(api::OpenAiChat::new("key"), "large");
    let mut stream = client.stream(&route().fall_back_below(0.9));
    let mut teams = Vec::new();
    while let Some(update) = stream.next() {
        update.unwrap();
        teams.extend(stream.partial().team.clone());
    }
    teams.dedup();
    assert_eq!(teams, ["ops", "web"]);
}

#[tokio::test(start_paused = true)]
async fn a_job_gives_it_and_so_does_its_journal() {
    let path = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("confidence.jsonl");
    let run = async |script: Script| {
        let client = structout::Client::new(api::OpenAiChat::new("key")).transport(script);
        let mut outcomes = Vec::new();
        let job = Job::new(&client).journal(&path);
        job.run(|| [("a", route().with_confidence())], |it| outcomes.push(it)).await.unwrap();
        let outcome = outcomes.pop().unwrap();
        assert!((outcome.confidence.get("/team").unwrap() - 0.36).abs() < 1e-12);
        outcome.is_from_journal
    };
    _ = std::fs::remove_file(&path);
    assert!(!run(saying(&[ANSWER])).await);
    assert!(run(Script::new()).await);
    std::fs::write(&path, include_str!("../../stored/journal-3-confidence/route.jsonl")).unwrap();
    assert!(run(Script::new()).await);
}

#[test]
fn a_member_that_the_type_ignores_has_no_confidence() {
    let script = saying(&[r#"{"team":|"web"@0.9|,"why":|"so"@0.01|,"severity":|1|}"#]);
    let reply = chat(&script).send(&route().with_confidence()).unwrap();
    assert_eq!(all(&reply), json!({"/team": 0.9, "/severity": 1.0}));
}

#[test]
fn a_field_that_is_left_out_is_not_sure_enough() {
    #[derive(Deserialize, StructuredOutput)]
    struct Note {
        text: String,
        author: Option<String>,
    }
    let script = saying(&[r#"{"text":|"a"|}"#, r#"{"text":|"b"|,"author":|"Ada"|}"#]);
    let client = chat(&script).fall_back_to(api::OpenAiChat::new("key"), "large");
    let note =
        client.send(&Request::<Note>::new("m").user("Go.").fall_back_below(0.5)).unwrap().value;
    assert_eq!((&*note.text, note.author.as_deref()), ("b", Some("Ada")));
}
