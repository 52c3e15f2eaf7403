//! Confidence from the agreement of several readings.

use structout::stream::{Event, Update};

use super::*;

fn readings(answers: &[Value]) -> Script {
    answers.iter().fold(Script::new(), |script, answer| script.answer(answer.to_string()))
}

fn routed(team: &str, severity: u8) -> Value {
    json!({"team": team, "severity": severity})
}

#[test]
fn claude_is_read_three_times_and_the_value_is_one_readings() {
    let script = readings(&[routed("web", 1), routed("web", 4), routed("ops", 4)]);
    let reply = claude(&script).send(&route().with_confidence()).unwrap();
    assert_eq!(reply.value, Route { team: "ops".into(), severity: 4 });
    assert_eq!(all(&reply), json!({"/team": 0.333, "/severity": 0.667}));
    assert_eq!((reply.attempts, reply.usage.total()), (3, 45));
    assert!(script.requests().iter().all(|it| it.body() == script.requests()[0].body()));
}

#[test]
fn lists_are_matched_in_any_order() {
    let script = readings(&[
        json!({"result": [routed("b", 2), routed("a", 1)]}),
        json!({"result": [routed("c", 3), routed("a", 5)]}),
        json!({"result": []}),
        json!({"result": [routed("a", 1), routed("b", 2), routed("d", 4)]}),
    ]);
    let reply =
        chat(&script).send(&Request::<Vec<Route>>::new("m").user("Go.").with_agreement(4)).unwrap();
    let expected = json!({
        "": 0.75, "/0/team": 0.75, "/0/severity": 0.5, "/1/team": 0.5, "/1/severity": 0.5, "/2/team": 0.25, "/2/severity": 0.25,
    });
    assert_eq!(all(&reply), expected);
    assert!(!script.requests()[3].body().contains("logprobs"));
}

#[test]
fn a_reading_with_no_value_agrees_with_nothing_and_a_servers_failure_is_no_reading() {
    let answer = routed("web", 4).to_string();
    let script = Script::new().refusal("No.").status(529, "Busy.").answer(&answer).answer(&answer);
    let reply = claude(&script).send(&route().with_confidence()).unwrap();
    assert_eq!(all(&reply), json!({"/team": 0.667, "/severity": 0.667}));

    let script = Script::new().answer(&answer).status(401, "Bad key.");
    assert_eq!(
        claude(&script).send(&route().with_confidence()).unwrap_err().kind(),
        ErrorKind::Auth
    );
}

#[test]
fn only_the_reading_that_is_given_is_checked_streamed_and_kept_at_temperature_0() {
    let script = readings(&[routed("ops", 4), routed("web", 4)]);
    let request = route()
        .temperature(0)
        .check(|it| if it.team == "web" { Ok(()) } else { Err("no such team") })
        .with_agreement(2);
    let stream = chat(&script).stream(&request);
    let mut shown = String::new();
    for update in stream {
        match update.unwrap() {
            Update::Event(Event::Text(text)) => shown += &text,
            Update::Event(_) => {}
            Update::Done(reply) => assert_eq!(all(&reply), json!({"/team": 0.5, "/severity": 1.0})),
        }
    }
    assert_eq!(shown, routed("web", 4).to_string());
    assert_eq!(
        [0, 1].map(|index| body(&script, index)["temperature"].clone()),
        [json!(null), json!(0.0)]
    );
}

#[test]
fn a_server_that_refuses_log_probabilities_is_read_three_times() {
    let answer = routed("web", 4).to_string();
    let script = Script::new().status(400, "logprobs are not supported with reasoning models");
    let script = script.answer(&answer).answer(&answer).answer(&answer);
    let reply = chat(&script).send(&route().with_confidence()).unwrap();
    assert_eq!((reply.confidence(""), reply.attempts), (Some(1.0), 4));
}

#[test]
fn where_none_can_be_had_the_error_names_the_way() {
    let error = api::Anthropic::new("key").encode(&route().with_confidence()).unwrap_err();
    assert!(
        error.to_string().ends_with("send it with a client, which compares several readings"),
        "{error}"
    );
    assert!(api::OpenAiChat::new("key").encode(&route().tags().with_confidence()).is_err());
    assert!(
        chat(&Script::new())
            .send(&route().with_agreement(1))
            .unwrap_err()
            .to_string()
            .contains("two")
    );

    #[derive(Debug, Deserialize, structout::Tools)]
    enum Desk {
        /// Look.
        Look,
    }
    let error =
        claude(&Script::new()).send(&route().tools::<Desk>().with_confidence()).unwrap_err();
    assert!(error.to_string().contains("with tools") && error.attempts() == 0, "{error}");
}

#[test]
fn a_set_agrees_in_any_order_and_a_shorter_list_is_unsure() {
    let ask = |answers: [&str; 3]| {
        let script = answers
            .iter()
            .fold(Script::new(), |script, it| script.answer(format!(r#"{{"result":{it}}}"#)));
        let request = Request::<std::collections::BTreeSet<u8>>::new("m").user("Go.");
        all(&claude(&script).send(&request.with_confidence()).unwrap())
    };
    assert_eq!(ask(["[1,2]", "[1,2]", "[2,1]"]), json!({"/0": 1.0, "/1": 1.0}));
    assert_eq!(ask(["[1,2,3]", "[1,2,3]", "[1]"]), json!({"": 0.333, "/0": 1.0}));
}

#[test]
fn the_other_readings_have_no_seed() {
    let script = saying(&[r#"{"team":"web","severity":1}"#; 2]);
    let request = route().field("seed", 1).field("temperature", 0).with_agreement(2);
    chat(&script).send(&request).unwrap();
    let fixed = |index| json!([body(&script, index)["seed"], body(&script, index)["temperature"]]);
    assert_eq!([fixed(0), fixed(1)], [json!([null, null]), json!([1, 0])]);
}

#[test]
fn a_journal_can_tell_how_confidence_was_asked_for() {
    let requests = [
        route(),
        route().with_confidence(),
        route().with_agreement(2),
        route().fall_back_below(0.5),
    ];
    let hashes = requests.map(|request| request.fingerprint(&api::OpenAiChat::new("key")).model);
    assert_eq!(std::collections::HashSet::from(hashes).len(), 4);
}
