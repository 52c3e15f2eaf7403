//! Asking again for only the faulty places of a long answer.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use structout::api::{self, Api};
use structout::batch::{Call, Reader, Rounds, Step};
use structout::client::Options;
use structout::stream::{Event, Update};
use structout::testing::Script;
use structout::{
    Cache, CheckError, ErrorKind, Reply, Request, Streamable, StructuredOutput, Tools,
};

use crate::api::Wire;
use crate::client::{apis, scripted};

const MODEL: &str = "claude-opus-5";
const PATCH: &str = r#"{"/lines/41/quantity":7}"#;

#[derive(Debug, Deserialize, Serialize, StructuredOutput, Streamable)]
#[structout(show_partial)]
struct Invoice {
    lines: Vec<Line>,
    total: u32,
}

#[derive(Debug, Deserialize, Serialize, StructuredOutput, Streamable)]
#[structout(show_partial)]
struct Line {
    name: String,
    /// How many.
    #[structout(range(min = 1, max = 99))]
    quantity: u32,
    #[structout(range(max = 50))]
    discount: Option<u32>,
}

fn good() -> Value {
    let line = |at| json!({"name": format!("Bolt \"M{at}\""), "quantity": 7, "discount": null});
    json!({"lines": Vec::from_iter((0..100).map(line)), "total": 700})
}

fn with(mut value: Value, pointer: &str, new: Value) -> Value {
    *value.pointer_mut(pointer).unwrap() = new;
    value
}

fn faulty() -> String {
    with(good(), "/lines/41/quantity", json!(0)).to_string()
}

fn request<T>() -> Request<T> {
    Request::new(MODEL).user("Read it.")
}

fn body(script: &Script, index: usize) -> Value {
    serde_json::from_str(script.requests()[index].body()).unwrap()
}

/// The keys of the schema that a request to Anthropic has.
fn asked(script: &Script, index: usize) -> Vec<String> {
    serde_json::from_value(
        body(script, index)["output_config"]["format"]["schema"]["required"].take(),
    )
    .unwrap()
}

fn send<T>(request: &Request<T>, answers: &[&str]) -> (Result<Reply<T>, structout::Error>, Script)
where
    T: structout::Targets<structout::provider::Anthropic> + serde::de::DeserializeOwned,
{
    let script = answers.iter().fold(Script::new(), |script, answer| script.answer(*answer));
    let client = structout::blocking::Client::with_options(
        api::Anthropic::new("key"),
        Options::new().reasks(answers.len() as u32 - 1),
    );
    (client.transport(script.clone()).send(request), script)
}

/// What is asked for after `answer`.
fn asked_after<T>(request: &Request<T>, answer: &Value) -> Vec<String>
where
    T: structout::Targets<structout::provider::Anthropic> + serde::de::DeserializeOwned,
{
    asked(&send(request, &[&answer.to_string(), "{}"]).1, 1)
}

#[test]
fn one_fault_is_mended_on_every_api_and_the_history_has_the_whole_answer() {
    for api in apis() {
        for is_prompted in [false, true] {
            let script = Script::new().answer(faulty()).answer(PATCH);
            let client = scripted(api.clone(), &script);
            let reply: Reply<Invoice> = match is_prompted {
                false => client.send(&request()).unwrap(),
                true => client.send(&request().prompted()).unwrap(),
            };
            assert_eq!((json!(reply.value), reply.attempts), (good(), 2));
            assert_eq!(reply.raw_output(), good().to_string());

            let second = script.requests().remove(1).into_body();
            assert!(second.contains(r#"/lines/41 is {\"discount\":null,\"name\":\"Bolt \\\"M41"#));
            assert_eq!(
                second.contains(r#"\"/lines/41/quantity\": integer"#),
                second.contains("Its type")
            );
            let expected = request::<Invoice>().assistant(good().to_string()).user("And?");
            let resumed = request::<Invoice>().resume(reply.history()).user("And?");
            assert_eq!(api.encode(&resumed).unwrap().body(), api.encode(&expected).unwrap().body());
        }
    }
}

#[test]
fn the_patchs_schema_is_that_of_its_places() {
    let (_, script) = send::<Invoice>(&request(), &[&faulty(), PATCH]);
    let quantity = json!({"description": "How many.\nMust be at least 1. Must be at most 99.", "type": "integer"});
    assert_eq!(
        body(&script, 1)["output_config"]["format"]["schema"],
        json!({
            "type": "object",
            "properties": {"/lines/41/quantity": quantity},
            "required": ["/lines/41/quantity"],
            "additionalProperties": false,
        })
    );
}

#[test]
fn a_whole_answer_is_taken_in_place_of_a_patch() {
    let other = with(good(), "/total", json!(1));
    let (reply, _) = send::<Invoice>(&request(), &[&faulty(), &other.to_string()]);
    assert_eq!(json!(reply.unwrap().value), other);
}

#[test]
fn a_part_of_the_answer_is_not_taken_for_the_whole() {
    let part = json!({"lines": [good()["lines"][41]], "total": 700}).to_string();
    let (reply, script) = send::<Invoice>(&request(), &[&faulty(), &part, &good().to_string()]);
    assert_eq!(json!(reply.unwrap().value), good());
    assert_eq!(asked(&script, 2), ["lines", "total"]);

    #[derive(Debug, Deserialize, StructuredOutput)]
    struct Note {
        text: Option<String>,
        #[structout(range(max = 5))]
        stars: Option<u8>,
    }
    let draft = json!({"text": "n".repeat(900), "stars": 6}).to_string();
    assert!(send::<Note>(&request(), &[&draft, r#"{"stars":5}"#]).0.is_err());
    assert!(send::<Note>(&request(), &[&draft, r#"{"text":"n","stars":null}"#]).0.is_ok());

    let script = Script::new().answer_in_pieces([faulty()]).truncated(&PATCH[..9]);
    let mut stream = scripted(api::Anthropic::new("key"), &script).stream(&request::<Invoice>());
    assert_eq!(stream.by_ref().last().unwrap().unwrap_err().kind(), ErrorKind::Truncated);
    assert_eq!(json!(stream.partial()).to_string(), faulty());
}

#[test]
fn a_turn_that_may_hold_a_hosted_tools_results_stays_in_the_history() {
    let mut first = Wire::Anthropic.reply(&faulty(), "end_turn");
    let found =
        json!({"type": "web_search_tool_result", "tool_use_id": "s", "content": ["Found."]});
    first["content"].as_array_mut().unwrap().insert(0, found);
    let script = Script::new().response(http::Response::new(first.to_string())).answer(PATCH);
    let request = request::<Invoice>().field("tools", json!([{"name": "web_search"}]));
    let reply = scripted(api::Anthropic::new("key"), &script).send(&request).unwrap();
    let history = json!(reply.history()).to_string();
    assert!(history.contains("Found.") && history.contains(&json!(good().to_string()).to_string()));
}

#[test]
fn a_schema_that_grows_by_more_than_the_patch_saves_is_not_sent() {
    #[derive(Deserialize, StructuredOutput)]
    struct Routes {
        #[structout(inner(choice = "teams"))]
        teams: Vec<String>,
    }
    let teams = (0..400).map(|at| (format!("team {at}"), "A team that has a long description."));
    let request = request::<Routes>().choices("teams", teams);
    let routes = |wrong| json!({"teams": ([vec!["none"; wrong], vec!["team 7"; 100]].concat())});
    assert_eq!(asked_after(&request, &routes(1)), ["/teams/0"]);
    assert_eq!(asked_after(&request, &routes(3)), ["teams"]);
}

#[test]
fn a_patch_changes_only_its_places_and_is_validated() {
    for patch in [
        r#"{"/lines/41/quantity":7,"/total":1}"#,
        r#"{"/lines/41/quantity":7,"/lines/41/quantity":8}"#,
        r#"{"/lines/41/quantity":null}"#,
        r#"{"/lines/41/quantity":100}"#,
        r#"{"/lines/41":null}"#,
        "{}",
    ] {
        let (reply, _) = send::<Invoice>(&request(), &[&faulty(), patch]);
        assert_eq!(reply.unwrap_err().kind(), ErrorKind::Invalid, "{patch}");
    }
}

#[test]
fn what_a_patch_leaves_wrong_is_mended_in_the_next_round() {
    let draft = with(faulty().parse().unwrap(), "/lines/2/discount", json!(51)).to_string();
    let (reply, script) =
        send::<Invoice>(&request(), &[&draft, PATCH, r#"{"/lines/2/discount":null}"#]);
    assert_eq!(json!(reply.unwrap().value), good());
    assert_eq!(asked(&script, 1), ["/lines/2/discount", "/lines/41/quantity"]);
    assert_eq!(asked(&script, 2), ["/lines/2/discount"]);
    assert_eq!(body(&script, 2)["messages"].as_array().unwrap().len(), 3);
}

#[test]
fn a_missing_key_is_added_and_a_misspelled_one_opens_its_object() {
    let mut draft = good();
    draft.as_object_mut().unwrap().remove("total");
    draft["lines"][3] = json!({"name": "Bolt \"M3\"", "quantiti": 7});
    let patch = json!({"/total": 700, "/lines/3": good()["lines"][3]});
    let script = Script::new()
        .answer(format!("```json\n{draft:#}\n```"))
        .answer(format!("<think>Hm.</think>```json\n{patch}\n```"));
    let client = scripted(api::Anthropic::new("key"), &script);
    let reply = client.send(&request::<Invoice>().prompted()).unwrap();
    assert_eq!(json!(reply.value), good());
    assert_eq!(reply.repairs.len(), 3);
}

#[test]
fn the_whole_is_asked_for_where_that_is_cheaper_or_safer() {
    let whole = ["lines", "total"];
    let faulty: Value = faulty().parse().unwrap();
    let short = json!({"lines": [faulty["lines"][41]], "total": 0});
    assert_eq!(asked_after::<Invoice>(&request(), &short), whole);
    let broken = faulty.to_string().replace(']', "");
    assert_eq!(asked(&send::<Invoice>(&request(), &[&broken, "{}"]).1, 1), whole);

    let summed = request::<Invoice>().check(|_| Err(CheckError::at("/total", "must be the sum")));
    assert_eq!(asked_after(&summed, &good()), whole);
    assert_eq!(asked_after(&summed, &faulty), whole);

    let handbook = "A rule. ".repeat(20_000);
    let long = || Request::<Invoice>::new(MODEL).system(&handbook);
    assert_eq!(asked_after(&long().cache(Cache::OneHour).user("Read it."), &faulty), whole);
    assert_eq!(asked_after(&long().user("Read it."), &faulty), ["/lines/41/quantity"]);

    // Anthropic takes 15 unions in one object.
    let discounted = |count| {
        (0..count).fold(good(), |it, at| with(it, &format!("/lines/{at}/discount"), json!(51)))
    };
    assert_eq!(asked_after::<Invoice>(&request(), &discounted(15)).len(), 15);
    assert_eq!(asked_after::<Invoice>(&request(), &discounted(16)), whole);
}

#[test]
fn a_custom_function_opens_all_that_it_has_seen() {
    #[derive(Deserialize, StructuredOutput)]
    struct Book {
        #[structout(inner(custom = adds_up))]
        invoices: Vec<Invoice>,
    }
    fn adds_up(invoice: &Invoice) -> Result<(), &'static str> {
        let sum: u32 = invoice.lines.iter().map(|line| line.quantity).sum();
        if sum == invoice.total { Ok(()) } else { Err("must add up") }
    }
    for wrong in [with(good(), "/total", json!(1)), faulty().parse().unwrap()] {
        let book = json!({"invoices": [good(), wrong, good()]});
        assert_eq!(asked_after::<Book>(&request(), &book), ["/invoices/1"]);
    }
}

#[test]
fn a_place_is_found_as_it_was_written_and_not_as_the_value_has_it() {
    #[derive(Deserialize, StructuredOutput)]
    struct Stock {
        notes: String,
        #[structout(inner(range(max = 9)))]
        sizes: BTreeSet<u32>,
        #[structout(reshape, inner(range(max = 9)))]
        counts: BTreeMap<String, u32>,
    }
    let counts = json!([{"key": "1", "value": 10}, {"key": "0", "value": 1}]);
    let stock = json!({"notes": "n".repeat(900), "sizes": [10, 1], "counts": counts});
    let patch = r#"{"/sizes/0":2,"/counts/0/value":3}"#;
    let stock = send::<Stock>(&request(), &[&stock.to_string(), patch]).0.unwrap().value;
    assert_eq!((stock.notes.len(), stock.sizes), (900, [1, 2].into()));
    assert_eq!(stock.counts, [("0".into(), 1), ("1".into(), 3)].into());
}

#[test]
fn a_variant_is_entered_by_its_tag_and_opened_whole_without_one() {
    #[derive(Deserialize, StructuredOutput)]
    #[serde(tag = "do")]
    enum Step {
        Wait {
            #[structout(range(max = 9))]
            amount: u32,
        },
        Say {
            amount: String,
        },
    }
    let steps = json!({"result": [
        {"do": "Say", "amount": "n".repeat(900)}, {"do": "Wait", "amount": 10}, {"do": "Sing", "amount": 1},
    ]});
    let (_, script) = send::<Vec<Step>>(&request(), &[&steps.to_string(), "{}"]);
    assert_eq!(asked(&script, 1), ["/result/1/amount", "/result/2"]);
    let schema = &body(&script, 1)["output_config"]["format"]["schema"];
    assert_eq!(schema["properties"]["/result/1/amount"]["type"], "integer");
}

#[test]
fn a_false_quote_opens_its_item_which_can_be_withdrawn() {
    #[derive(Deserialize, StructuredOutput)]
    struct Duties {
        duties: Vec<Duty>,
        #[structout(quote = "text")]
        title: Option<String>,
    }
    #[derive(Deserialize, StructuredOutput)]
    struct Duty {
        who: String,
        #[structout(length(max = 2), inner(quote = "text"))]
        proofs: Vec<String>,
    }
    let text = String::from_iter((0..30).map(|at| format!("Party {at} shall pay. ")));
    let request = Request::<Duties>::new(MODEL).document("text", &text);
    let duty = |at| json!({"who": format!("{at}"), "proofs": [format!("Party {at} shall pay.")]});
    let duties = json!({"duties": Vec::from_iter([0, 77, 1, 88].into_iter().chain(2..30).map(duty)), "title": null});

    let patch = json!({"/duties/1": null, "/duties/3": duty(29)}).to_string();
    let (reply, script) = send(&request, &[&duties.to_string(), &patch]);
    assert_eq!(asked(&script, 1), ["/duties/1", "/duties/3"]);
    let reply = reply.unwrap();
    assert_eq!(
        Vec::from_iter(reply.value.duties[..4].iter().map(|it| &it.who)),
        ["0", "1", "29", "2"]
    );
    assert_eq!((reply.value.duties.len(), &reply.value.title), (31, &None));
    assert_eq!(text[reply.quotes[1].range.clone()], reply.value.duties[1].proofs[0]);

    let unproven = with(duties.clone(), "/duties/1/proofs", Value::Null);
    let half_true = with(unproven, "/duties/3/proofs", json!(["Party 1 shall pay.", "No."]));
    let (_, script) = send(&request, &[&half_true.to_string(), "{}"]);
    let places = &body(&script, 1)["output_config"]["format"]["schema"]["properties"];
    let can_be_null = ["/duties/1", "/duties/3"].map(|it| places[it].get("anyOf").is_some());
    assert_eq!((can_be_null, &places["/duties/3"]["type"]), ([true, false], &json!("object")));

    let overproven = with(duties.clone(), "/duties/1/proofs", json!(vec!["Party 1 shall pay."; 3]));
    let (_, script) = send(&request, &[&overproven.to_string(), "{}"]);
    let places = &body(&script, 1)["output_config"]["format"]["schema"]["properties"];
    assert_eq!(places["/duties/1"]["type"], "object");

    let titled = with(duties, "/title", json!("Lease"));
    assert_eq!(asked_after(&request, &titled), ["duties", "title"]);
}

#[test]
fn a_refused_schema_of_a_patch_gives_way_to_the_whole() {
    let script =
        Script::new().answer(faulty()).status(400, "Bad request.").answer(good().to_string());
    let reply = scripted(api::Anthropic::new("key"), &script).send(&request::<Invoice>()).unwrap();
    assert_eq!((reply.attempts, asked(&script, 2)), (3, vec!["lines".into(), "total".into()]));
    let third = script.requests().remove(2).into_body();
    assert!(third.contains("Give the whole answer") && !third.contains("only these places"));
}

#[test]
fn a_tool_can_be_called_while_an_answer_is_mended() {
    #[derive(Deserialize, Tools)]
    enum Desk {
        /// Count a line's goods.
        Count,
    }
    let count = [("count", "{}")];
    let script = Script::new().calls(count).answer(faulty()).calls(count).answer(PATCH);
    let request = request::<Invoice>().tools::<Desk>();
    let reply = scripted(api::Anthropic::new("key"), &script).run(&request, |_| Ok("7")).unwrap();
    assert_eq!(json!(reply.value), good());
    assert_eq!(asked(&script, 3), ["/lines/41/quantity"]);
    assert_eq!(reply.history().calls().count(), 2);
    assert!(json!(reply.history()).to_string().contains(&json!(good().to_string()).to_string()));
}

#[tokio::test]
async fn an_async_check_gets_the_mended_value() {
    let request = request::<Invoice>().check_async(async |invoice: Invoice| {
        if invoice.lines[41].quantity == 8 { Err("not 8") } else { Ok(()) }
    });
    let script = Script::new().answer(faulty()).answer(r#"{"/lines/41/quantity":8}"#);
    let client =
        structout::Client::with_options(api::Anthropic::new("key"), Options::new().reasks(1));
    let error = client.transport(script).send(&request).await.unwrap_err();
    assert_eq!(error.violations().unwrap().to_string(), "not 8");
    assert_eq!(
        error.raw_output().unwrap(),
        with(good(), "/lines/41/quantity", json!(8)).to_string()
    );
}

#[tokio::test]
async fn a_batch_mends_from_its_stored_rounds_and_a_reader_asks_for_the_whole() {
    let api = api::Anthropic::new("key");
    let client = structout::Client::new(api.clone());
    let message = |text: &str| Wire::Anthropic.reply(text, "end_turn");
    let response = |text: &str| Ok(http::Response::new(message(text).to_string().into_bytes()));
    let mut call = Call::new(&client, &request::<Invoice>(), Rounds::default());
    assert!(matches!(call.receive(response(&faulty())).await, Step::Again(_)));

    let rounds = serde_json::from_value(json!(call.rounds())).unwrap();
    let mut call = Call::new(&client, &request::<Invoice>(), rounds);
    let sent = |request| String::from_utf8(api.encode(&request).unwrap().into_body()).unwrap();
    assert!(sent(call.request()).contains(r#""required":["/lines/41/quantity"]"#));
    let Step::Done(reply) = call.receive(response(PATCH)).await else { panic!() };
    assert_eq!(reply.unwrap().raw_output(), good().to_string());

    let line =
        json!({"custom_id": "a", "result": {"type": "succeeded", "message": message(&faulty())}});
    let error =
        Reader::<Invoice>::new(&api).read_line(1, line.to_string()).unwrap().result.unwrap_err();
    assert!(sent(request().ask_again(&error).unwrap()).contains("Give the whole answer"));
}

#[test]
fn a_stream_keeps_its_draft_on_show_and_ends_in_the_mended_value() {
    for api in apis() {
        for second in [PATCH.to_owned(), good().to_string()] {
            let pieces = [&second[..9], &second[9..]];
            let script =
                Script::new().answer_in_pieces([faulty()]).status(500, "").answer_in_pieces(pieces);
            let mut stream = scripted(api.clone(), &script).stream(&request::<Invoice>());
            let mut shown = Vec::new();
            for update in stream.by_ref() {
                match update.unwrap() {
                    Update::Event(Event::Usage(_)) => {}
                    Update::Event(event) => shown.push(event),
                    Update::Done(reply) => assert_eq!(json!(reply.value), good()),
                }
            }
            let [draft, whole] = [faulty(), good().to_string()].map(Event::Text);
            assert_eq!(shown, [draft, Event::Restart, whole]);
            assert_eq!(json!(stream.partial()), good());
        }
    }
}
