//! The same derive on decision APIs. The responses are written from the SDKs' types.

use structout::eval::{Eval, Sample};

use super::*;

/// A customer's report.
#[derive(Debug, Deserialize, PartialEq, Serialize, StructuredOutput)]
struct Triage {
    /// Money is being lost.
    urgent: bool,
    kind: Kind,
    #[structout(choice = "teams")]
    team: Option<String>,
    /// 3 is an outage.
    #[structout(range(min = 1, max = 3))]
    severity: u8,
    /// What is asked back.
    refund: Option<Refund>,
}

#[derive(Debug, Deserialize, PartialEq, Serialize, StructuredOutput)]
#[serde(rename_all = "snake_case")]
enum Kind {
    /// Something is broken.
    Bug,
    Question,
}

#[derive(Debug, Deserialize, PartialEq, Serialize, StructuredOutput)]
struct Refund {
    is_full: Option<bool>,
}

fn triage() -> Request<Triage> {
    Request::new("gpt-6-luna")
        .system("Sort it.")
        .choices("teams", [("web", "The site."), ("null", "")])
        .user("Down!")
}

fn both() -> [api::Any; 2] {
    [api::OpenAiDecisions::new("key").into(), api::GeminiDecisions::new("key").into()]
}

fn sent(api: impl Api<Provider = structout::provider::Decisions>) -> Value {
    serde_json::from_slice(api.encode(&triage()).unwrap().body()).unwrap()
}

#[test]
fn each_field_is_a_question_with_its_doc_comments() {
    let nothing = "None of the others applies, or the input does not say.";
    let body = sent(api::OpenAiDecisions::new("key"));
    assert_eq!(
        body["input"],
        json!([{"role": "system", "content": "Sort it."}, {"role": "user", "content": "Down!"}])
    );
    let expected = json!([
        {"type": "predicate", "name": "/urgent", "instructions": "A customer's report.\nurgent: Money is being lost."},
        {"type": "choice", "name": "/kind", "instructions": "A customer's report.\nkind",
         "choices": [{"value": "bug", "description": "Something is broken."}, {"value": "question"}]},
        {"type": "choice", "name": "/team", "instructions": "A customer's report.\nteam",
         "choices": [{"value": "web", "description": "The site."}, {"value": "null"}, {"value": "null_", "description": nothing}]},
        {"type": "score", "name": "/severity", "instructions": "A customer's report.\nseverity: 3 is an outage.",
         "levels": [{"label": "1"}, {"label": "2"}, {"label": "3"}]},
        {"type": "predicate", "name": "/refund",
         "instructions": "A customer's report.\nrefund: What is asked back.\nDoes the input have this?"},
        {"type": "choice", "name": "/refund/is_full", "instructions": "A customer's report.\nrefund: What is asked back.\nis_full",
         "choices": [{"value": "false"}, {"value": "true"}, {"value": "null", "description": nothing}]},
    ]);
    assert_eq!(body["questions"], expected);

    let questions = &sent(api::GeminiDecisions::new("key"))["questions"];
    assert_eq!(questions["/urgent"]["type"], "noul");
    assert_eq!(
        questions["/kind"]["criteria"],
        json!({"bug": "Something is broken.", "question": ""})
    );
    assert_eq!(questions["/severity"]["criteria"], json!(["1", "2", "3"]));
}

fn responses() -> [Value; 2] {
    let choice = |name: &str, value: &str, probability: f64| json!({"type": "choice", "name": name, "choice": value, "confidence": 0.1, "probabilities": [{"value": value, "probability": probability}]});
    let levels = [0.5, 0.1, 0.4].into_iter().zip(0..);
    let levels = levels.map(
        |(it, index)| json!({"label": (index + 1).to_string(), "value": index, "probability": it}),
    );
    let openai = json!({"model": "gpt-6-luna", "usage": {"input_tokens": 7, "output_tokens": 0}, "answers": [
        {"type": "predicate", "name": "/urgent", "probability": 0.2},
        choice("/kind", "bug", 0.9),
        choice("/team", "null_", 0.6),
        {"type": "score", "name": "/severity", "score": 0.9, "confidence": 0.1, "probabilities": Value::from_iter(levels)},
        {"type": "predicate", "name": "/refund", "probability": 0.8},
        choice("/refund/is_full", "true", 0.5),
    ]});
    let choice = |value: &str, it: f64| json!({"type": "choice", "choice": value, "probabilities": {value: it}});
    let gemini = json!({"usage": {"total_input_tokens": 7}, "answers": {
        "/urgent": {"type": "noul", "noul": 0.2, "confidence": 0.8},
        "/kind": choice("bug", 0.9),
        "/team": choice("null_", 0.6),
        "/severity": {"type": "score", "score": 0.9, "probabilities": {"0": 0.5, "1": 0.1, "2": 0.4}},
        "/refund": {"type": "noul", "noul": 0.8},
        "/refund/is_full": choice("true", 0.5),
    }});
    [openai, gemini]
}

fn decode(api: &api::Any, body: &Value) -> Result<Reply<Triage>, structout::Error> {
    api.decode(&triage(), &http::Response::new(body.to_string().into()))
}

#[test]
fn the_value_has_the_likeliest_answers_and_their_probabilities() {
    for (api, response) in both().iter().zip(responses()) {
        let reply = decode(api, &response).unwrap();
        let refund = Some(Refund { is_full: Some(true) });
        assert_eq!(
            reply.value,
            Triage { urgent: false, kind: Kind::Bug, team: None, severity: 1, refund }
        );
        let expected = json!({"/urgent": 0.8, "/kind": 0.9, "/team": 0.6, "/severity": 0.5, "/refund/is_full": 0.4});
        assert_eq!((all(&reply), reply.usage.total()), (expected, 7));
    }
}

#[test]
fn a_question_that_is_refused_or_not_answered_gives_no_value() {
    let [openai, gemini] = both();
    for (api, response, pointer, value, kind) in [
        (&openai, 0, "/answers/2", json!({"type": "refusal", "name": "/team"}), ErrorKind::Refused),
        (&openai, 0, "/answers/2/name", json!("/other"), ErrorKind::Protocol),
        (&openai, 0, "/answers/0/probability", json!(1.5), ErrorKind::Protocol),
        (&gemini, 1, "/answers/~1team/choice", json!("ops"), ErrorKind::Protocol),
        (&gemini, 1, "/answers/~1severity/probabilities", json!({"3": 1.0}), ErrorKind::Protocol),
        (
            &gemini,
            1,
            "",
            json!({"prompt_feedback": {"block_reason": "safety"}}),
            ErrorKind::Refused,
        ),
    ] {
        let mut body = responses()[response].clone();
        *body.pointer_mut(pointer).unwrap() = value;
        assert_eq!(decode(api, &body).unwrap_err().kind(), kind, "{pointer}");
    }
}

#[test]
fn a_script_and_a_fallback_work_as_with_any_api() {
    let unsure =
        r#"{"urgent":|true@0.7|,"kind":"question","team":"web","severity":3,"refund":null}"#;
    let sure = unsure.replace("@0.7", "").replace("question", "bug");
    for api in both() {
        let script = saying(&[unsure, unsure, &sure]).refusal("No.");
        let client = Client::new(api)
            .transport(script.clone())
            .fall_back_to(api::OpenAiChat::new("key"), "large");
        let reply = client.send(&triage().fall_back_below(0.6)).unwrap();
        assert_eq!(
            json!(reply.value),
            unsure.replace("@0.7", "").replace('|', "").parse::<Value>().unwrap()
        );
        assert_eq!(all(&reply)["/urgent"], 0.7);
        assert!(serde_json::to_string(reply.history()).unwrap().contains("question"));
        assert_eq!(client.send(&triage().fall_back_below(0.9)).unwrap().value.kind, Kind::Bug);
        assert_eq!(client.send(&triage()).unwrap_err().kind(), ErrorKind::Refused);
    }
}

#[tokio::test(start_paused = true)]
async fn an_evaluation_scores_a_root_that_is_one_question() {
    let samples =
        Sample::<Kind>::parse_all(r#"{"id":"a","input":"Down!","expected":"bug"}"#).unwrap();
    for api in both() {
        let script = Script::from_fn(|it| {
            assert_eq!(it.last_user_text(), "Down!");
            saying(&[r#"{"result":|"bug"@0.75|}"#])
        });
        let client = structout::Client::new(api).transport(script);
        let report =
            Eval::new(&client).run(&samples, |text| Request::new("m").user(text)).await.unwrap();
        assert_eq!((report.score(), report.samples[0].values[0].confidence), (1.0, Some(0.75)));
    }
}

#[test]
fn what_cannot_be_asked_is_an_error_before_it_is_sent() {
    for api in both() {
        for (error, words) in [
            (api.encode(&route()), "`Route.team` is free text"),
            (api.encode(&triage().prompted()), "writes no text"),
            (api.encode(&triage().temperature(1)), "no temperature"),
            (
                api.encode(&triage().choices("teams", (0..255).map(|it| it.to_string()))),
                "gives 256 answers",
            ),
        ] {
            let error = error.unwrap_err();
            assert!(
                error.kind() == ErrorKind::BadRequest && error.to_string().contains(words),
                "{error}"
            );
        }
        let script = Script::new().answer(r#"{"result":true}"#);
        let request = Request::<bool>::new("m").user("Go.").check(|_| Err("no"));
        let error = Client::new(api).transport(script).send(&request).unwrap_err();
        assert_eq!((error.kind(), error.attempts()), (ErrorKind::Invalid, 1));
    }
}

#[test]
fn a_decision_has_no_agreement_and_a_script_makes_up_no_answer() {
    let ask = |answer: &str, request: Request<bool>| {
        let client =
            Client::new(api::OpenAiDecisions::new("key")).transport(Script::new().answer(answer));
        client.send(&request.user("Go.")).map(|reply| reply.value).map_err(|error| error.kind())
    };
    assert_eq!(
        ask(r#"{"result":true}"#, Request::new("m").with_agreement(3)),
        Err(ErrorKind::BadRequest)
    );
    assert_eq!(ask(r#"{"result":false}"#, Request::new("m")), Ok(false));
    for mistyped in ["not json", "{}", r#"{"result":"true"}"#] {
        assert!(ask(mistyped, Request::new("m")).is_err(), "{mistyped}");
    }
}
