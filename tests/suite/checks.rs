//! Checks that hold more than the value, on every way in which an answer is read.

use std::collections::HashSet;
use std::error::Error as _;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use serde_json::json;
use structout::api::{self, Api};
use structout::batch::{Batch, Reader};
use structout::client::Options;
use structout::stream::Parser;
use structout::testing::Script;
use structout::{
    CheckError, Client, ErrorKind, Faults, Request, Streamable, StructuredOutput, Tools, blocking,
};

use crate::support::lines;

#[derive(Debug, Deserialize, PartialEq, Streamable, StructuredOutput)]
struct Bill {
    vendor: String,
    #[structout(range(min = 1))]
    cents: u32,
}

const GOOD: &str = r#"{"vendor":"Acme","cents":5}"#;
const UNKNOWN: &str = r#"{"vendor":"Akme","cents":5}"#;

fn asking() -> Request<Bill> {
    Request::new("model").user("Read it.")
}

fn checked() -> Request<Bill> {
    let known = HashSet::from(["Acme".to_owned()]);
    asking().check(
        move |bill: &Bill| {
            if known.contains(&bill.vendor) { Ok(()) } else { Err("unknown vendor") }
        },
    )
}

struct Database(io::Result<&'static str>);

impl Database {
    async fn has(&self, vendor: &str) -> io::Result<bool> {
        tokio::time::sleep(Duration::from_secs(1)).await;
        self.0.as_ref().map(|known| *known == vendor).map_err(|it| io::Error::other(it.to_string()))
    }
}

fn awaiting(database: Database) -> Request<Bill> {
    let database = Arc::new(database);
    asking().check_async(async move |bill: Bill| match database.has(&bill.vendor).await? {
        true => Ok(()),
        false => Err(CheckError::at("/vendor", "is not in the database")),
    })
}

fn client(script: &Script) -> Client<api::Anthropic> {
    Client::new(api::Anthropic::new("key")).transport(script.clone())
}

fn blocking(script: &Script) -> blocking::Client<api::Anthropic> {
    blocking::Client::new(api::Anthropic::new("key")).transport(script.clone())
}

fn last_body(script: &Script) -> String {
    script.requests().pop().unwrap().into_body()
}

#[test]
fn faults_of_rules_and_of_every_check_are_told_at_once() {
    let request = checked().check(|bill: &Bill| {
        let mut faults = Faults::new();
        if bill.cents < 5 {
            faults.add("/cents", "is under the least order");
            faults.add("vendor", "takes no small orders");
        }
        faults.finish()
    });
    let script = Script::new().answer(r#"{"vendor":"Akme","cents":0}"#).answer(GOOD);
    assert_eq!(blocking(&script).send(&request).unwrap().attempts, 2);
    let told = "- /cents: must be at least 1\\n- the whole value: unknown vendor\\n\
        - /cents: is under the least order\\n- /vendor: takes no small orders\\n";
    assert!(last_body(&script).contains(told), "{}", last_body(&script));
}

#[test]
fn a_check_gets_no_answer_that_is_no_value() {
    let request = asking().check(|_| -> Result<(), String> { panic!("it has no value") });
    let error = request.parse(r#"{"vendor":7,"cents":0}"#).unwrap_err();
    assert_eq!(
        lines(error.violations().unwrap()),
        ["/vendor type: must be a string, but is a number", "/cents range: must be at least 1"],
    );
}

#[test]
fn faults_are_listed_up_to_the_limit() {
    let many = |_: &Bill| {
        let mut faults = Faults::new();
        (0..1000).for_each(|index| faults.add(format!("/{index}"), "is wrong"));
        faults.finish()
    };
    let error = checked().check(many).parse(UNKNOWN).unwrap_err();
    let violations = error.violations().unwrap();
    assert_eq!((violations.len(), violations.has_more()), (100, true));
}

#[test]
fn a_check_holds_in_each_mode_that_follows_it() {
    let script = Script::new()
        .answer("<vendor>Akme</vendor><cents>5</cents>")
        .answer("<vendor>Acme</vendor><cents>5</cents>");
    assert_eq!(blocking(&script).send(&checked().tags()).unwrap().attempts, 2);

    let script =
        Script::new().answer(format!("```json\n{UNKNOWN}\n```")).answer(format!("Here: {GOOD}"));
    assert_eq!(blocking(&script).send(&checked().prompted()).unwrap().attempts, 2);

    let short = Request::text("model")
        .user("Hi.")
        .check(|text| if text.len() < 9 { Ok(()) } else { Err("is too long") });
    let script = Script::new().answer("Good morning!").answer("Hello.");
    assert_eq!(blocking(&script).send(&short).unwrap().value, "Hello.");

    let mut parser = Parser::for_request(&checked());
    parser.push(UNKNOWN.as_bytes()).unwrap();
    assert_eq!(
        lines(parser.finish().unwrap_err().violations().unwrap()),
        [" check: unknown vendor"]
    );
}

#[tokio::test(start_paused = true)]
async fn an_async_check_is_awaited_beside_the_others() {
    let request = awaiting(Database(Ok("Acme")))
        .check(|bill| if bill.cents == 5 { Ok(()) } else { Err("is odd") });
    let script = Script::new().answer(r#"{"vendor":"Akme","cents":0}"#).answer(GOOD);
    let client = client(&script);
    let reply = tokio::spawn(async move { client.send(&request).await }).await.unwrap().unwrap();
    assert_eq!((reply.value.cents, reply.attempts, reply.usage.total()), (5, 2, 30));
    let told = "at least 1\\n- the whole value: is odd\\n- /vendor: is not in the database\\n";
    assert!(last_body(&script).contains(told));
}

#[tokio::test(start_paused = true)]
async fn a_check_that_fails_ends_the_call_and_the_model_is_not_told() {
    let down = || io::Error::other("the database is down");
    let immediate = asking().check(move |_| Err(CheckError::failed(down())));
    for request in [immediate, awaiting(Database(Err(down())))] {
        let script = Script::new().answer(GOOD).answer(GOOD);
        let client = client(&script).fall_back_to(api::OpenAiChat::new("key"), "other");
        let error = client.send(&request).await.unwrap_err();
        assert_eq!((error.kind(), error.is_transient()), (ErrorKind::Check, false));
        assert_eq!(error.source().unwrap().to_string(), "the database is down");
        assert_eq!((error.raw_output(), error.usage().unwrap().total()), (Some(GOOD), 15));
        assert_eq!(script.requests().len(), 1);
        assert!(request.ask_again(&error).is_none());
    }
}

#[tokio::test(start_paused = true)]
async fn a_check_that_hangs_meets_the_deadline() {
    let request = asking().check_async(|_| std::future::pending::<Result<(), String>>());
    let options = Options::new().deadline(Duration::from_secs(5));
    let client = Client::with_options(api::Anthropic::new("key"), options);
    let error = client.transport(Script::new().answer(GOOD)).send(&request).await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Check);
}

#[test]
fn what_cannot_await_refuses_an_async_check_before_it_pays() {
    let (request, script, api) =
        (awaiting(Database(Ok("Acme"))), Script::new().answer(GOOD), api::Anthropic::new("key"));
    let body = json!({"content": [{"type": "text", "text": GOOD}], "stop_reason": "end_turn"});
    let errors = [
        blocking(&script).send(&request).unwrap_err(),
        api.encode(&request).unwrap_err(),
        api.decode(&request, &http::Response::new(body.to_string().into())).unwrap_err(),
        Batch::new(&api).push("a", &request).unwrap_err(),
        request.parse(GOOD).unwrap_err(),
    ];
    for error in errors {
        assert!(error.kind() == ErrorKind::BadRequest && error.to_string().contains("async check"));
    }
    assert!(script.requests().is_empty());
}

#[tokio::test(start_paused = true)]
async fn a_stream_is_asked_again_after_a_checks_fault() {
    for request in [checked(), awaiting(Database(Ok("Acme")))] {
        let script =
            Script::new().answer_in_pieces([&UNKNOWN[..9], &UNKNOWN[9..]]).answer_in_pieces([GOOD]);
        let reply = client(&script).stream(&request).finish().await.unwrap();
        assert_eq!((&*reply.value.vendor, reply.attempts), ("Acme", 2));
    }
}

#[tokio::test(start_paused = true)]
async fn a_tool_loop_checks_its_answer_and_runs_no_tool_twice() {
    #[derive(Deserialize, Tools)]
    enum Desk {
        /// List the vendors.
        Vendors,
    }

    for request in [checked(), awaiting(Database(Ok("Acme")))] {
        let (script, mut runs) =
            (Script::new().calls([("vendors", "{}")]).answer(UNKNOWN).answer(GOOD), 0);
        let handler = async |Desk::Vendors| {
            runs += 1;
            Ok("Acme")
        };
        let reply = client(&script).run(&request.tools::<Desk>(), handler).await.unwrap();
        assert_eq!((&*reply.value.vendor, reply.attempts, runs), ("Acme", 3, 1));
    }
}

#[test]
fn a_batch_is_read_with_the_checks_of_each_request() {
    let line = |id: &str| {
        let message =
            json!({"content": [{"type": "text", "text": UNKNOWN}], "stop_reason": "end_turn"});
        json!({"custom_id": id, "result": {"type": "succeeded", "message": message}}).to_string()
    };
    let kind = |reader: &Reader<Bill>, id| {
        reader.read_line(1, line(id)).unwrap().result.err().map(|it| it.kind())
    };
    let api = api::Anthropic::new("");
    assert_eq!(kind(&Reader::like(&api, &checked()), "a"), Some(ErrorKind::Invalid));

    let reader =
        Reader::by_id(&api, |id| (id != "c").then(if id == "a" { checked } else { asking }));
    let kinds = ["a", "b", "c"].map(|id| kind(&reader.clone(), id));
    assert_eq!(kinds, [Some(ErrorKind::Invalid), None, Some(ErrorKind::BadRequest)]);
}
