//! A tool loop can be saved at each step, and has approval before any call of a turn runs.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde::Deserialize;
use structout::client::Options;
use structout::mode::Text;
use structout::testing::Script;
use structout::tools::{Call, CallRecord, History, NoTools, ToolError, Turn};
use structout::{Client, ErrorKind, Request, Tools, api, blocking};
use tokio::time::{sleep, timeout};

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Tools)]
enum Bank {
    /// Send money back.
    Refund { cents: u32 },
}

fn refunds(amounts: &[u32]) -> Script {
    let arguments = Vec::from_iter(amounts.iter().map(|cents| format!(r#"{{"cents":{cents}}}"#)));
    Script::new().calls(arguments.iter().map(|it| ("refund", &**it)))
}

fn request() -> Request<String, Bank, Text> {
    let request: Request<_, NoTools, _> = Request::text("claude-opus-5");
    request.tools().user("Refund me.")
}

fn client(script: Script) -> Client<api::Anthropic> {
    Client::new(api::Anthropic::new("key")).transport(script)
}

fn blocking_client(script: Script) -> blocking::Client<api::Anthropic> {
    blocking::Client::new(api::Anthropic::new("key")).transport(script)
}

/// The last history that was saved, as JSON.
#[derive(Clone, Default)]
struct Store(Arc<Mutex<String>>);

impl Store {
    fn save(&self, history: &History) -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
        *self.0.lock().unwrap() = serde_json::to_string(history)?;
        Ok(())
    }

    fn load(&self) -> History {
        serde_json::from_str(&self.0.lock().unwrap()).unwrap()
    }
}

/// Resumes `history`, and returns the id and the amount of each call that then runs.
fn resumed(request: Request<String, Bank, Text>) -> Vec<(String, u32)> {
    let mut ran = Vec::new();
    let handler = |Call { id, tool: Bank::Refund { cents }, .. }| {
        ran.push((id, cents));
        Ok("Sent.")
    };
    blocking_client(Script::new().answer("Done.")).run(&request.with_call_ids(), handler).unwrap();
    ran
}

#[tokio::test(start_paused = true)]
async fn a_dropped_loop_repeats_only_the_calls_in_flight() {
    for (is_parallel, left) in [(false, vec![900, 2]), (true, vec![900])] {
        let store = Store::default();
        let own = store.clone();
        let saving = request().with_call_ids().save_with_async(async move |history| {
            sleep(Duration::from_millis(1)).await;
            own.save(&history)
        });
        let spawned = tokio::spawn(async move {
            let slow_id = Mutex::new(String::new());
            let handler = async |Call { id, tool: Bank::Refund { cents }, .. }| {
                if cents == 900 {
                    *slow_id.lock().unwrap() = id;
                }
                sleep(Duration::from_secs(cents.into())).await;
                Ok("Sent.")
            };
            let client = client(refunds(&[1, 900, 2]));
            let limit = Duration::from_secs(60);
            match is_parallel {
                true => timeout(limit, client.run_parallel(&saving, handler)).await.unwrap_err(),
                false => timeout(limit, client.run(&saving, handler)).await.unwrap_err(),
            };
            slow_id.into_inner().unwrap()
        });
        let slow_id = spawned.await.unwrap();
        let (ids, amounts): (Vec<_>, Vec<_>) =
            resumed(request().resume(&store.load())).into_iter().unzip();
        assert_eq!((&ids[0], amounts), (&slow_id, left));
    }
}

#[test]
fn a_panic_in_the_first_call_leaves_its_turn_saved() {
    let store = Store::default();
    let own = store.clone();
    let saving = request().save_with(move |history| own.save(history));
    let run =
        || blocking_client(refunds(&[1])).run(&saving, |_| -> Result<(), _> { panic!("Oops.") });
    catch_unwind(AssertUnwindSafe(run)).unwrap_err();
    assert_eq!(resumed(request().resume(&store.load())).len(), 1);
}

#[test]
fn what_is_saved_last_is_the_errors_history() {
    let store = Store::default();
    let own = store.clone();
    let saving = request().save_with(move |history| own.save(history));
    for end in [ToolError::pause, || ToolError::stop("No funds.")] {
        let error = blocking_client(refunds(&[1, 2, 3]))
            .run(
                &saving,
                |Bank::Refund { cents }| if cents == 2 { Err(end()) } else { Ok("Sent.") },
            )
            .unwrap_err();
        assert!(store.load() == *error.history().unwrap());
    }
}

#[test]
fn no_call_runs_that_could_not_be_saved() {
    let unsaved = request().save_with(|_| Err("the disk is full".into()));
    let error = blocking_client(refunds(&[1]))
        .run(&unsaved, |_| -> Result<(), _> { panic!() })
        .unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Tool);
    assert_eq!(resumed(request().resume(error.history().unwrap())).len(), 1);

    let awaiting = request().save_with_async(async |_| Ok(()));
    let error = blocking_client(Script::new()).run(&awaiting, |_| Ok(())).unwrap_err();
    assert_eq!((error.kind(), error.attempts()), (ErrorKind::BadRequest, 0));
}

#[tokio::test(start_paused = true)]
async fn a_handler_that_hangs_ends_at_the_deadline_and_its_call_waits() {
    let client = client(refunds(&[1, 900]).calls([("refund", r#"{"cents":900}"#)]));
    let client = client.map_options(|_| Options::new().deadline(Duration::from_secs(60)));
    let handler = async |Bank::Refund { cents }| {
        sleep(Duration::from_secs(cents.into())).await;
        Ok("Sent.")
    };
    for error in
        [client.run(&request(), handler).await, client.run_parallel(&request(), handler).await]
    {
        let error = error.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Timeout);
        assert!(matches!(resumed(request().resume(error.history().unwrap()))[..], [(_, 900)]));
    }
}

#[tokio::test]
async fn the_calls_after_a_paused_one_wait_and_can_be_told_from_it() {
    let handler = async |Bank::Refund { cents }| {
        if cents == 2 { Err(ToolError::pause()) } else { Ok("Sent.") }
    };
    let error = client(refunds(&[1, 2, 3])).run_parallel(&request(), handler).await.unwrap_err();
    let states = error.history().unwrap().calls().map(|call| (call.is_waiting(), call.is_paused()));
    assert_eq!(Vec::from_iter(states), [(false, false), (true, true), (true, false)]);
}

fn needing_approval(history: &History) -> Vec<&str> {
    history.calls().filter(|call| call.needs_approval()).map(CallRecord::id).collect()
}

#[tokio::test]
async fn no_call_of_a_turn_runs_until_each_is_decided_by_its_id() {
    let guarded = request().needs_approval(|Bank::Refund { cents }| *cents > 50);
    let never = async |_| -> Result<(), _> { panic!() };
    let paused = client(refunds(&[1, 99, 99])).run_parallel(&guarded, never).await.unwrap_err();
    assert_eq!(paused.kind(), ErrorKind::Paused);
    let history = paused.history().unwrap();
    let [first, second] = needing_approval(history)[..] else { panic!() };

    // The history holds what waits, even for a request that lacks the rule.
    let half = request().resume(history).approve(second);
    let paused = client(Script::new()).run(&half, never).await.unwrap_err();
    let history = paused.history().unwrap();
    assert_eq!((paused.kind(), needing_approval(history)), (ErrorKind::Paused, vec![first]));

    let ran = resumed(guarded.clone().resume(history).reject(first, "Once is enough."));
    assert!(matches!(&ran[..], [(_, 1), (id, 99)] if id == second));

    let unknown = guarded.resume(history).approve("another");
    assert_eq!(
        client(Script::new()).run(&unknown, never).await.unwrap_err().kind(),
        ErrorKind::BadRequest
    );
}

#[test]
fn a_loop_by_hand_gets_no_call_that_needs_approval() {
    let guarded = request().needs_approval(|Bank::Refund { cents }| *cents > 50);
    let reply = blocking_client(refunds(&[99, 1])).send(&guarded).unwrap();
    let Turn::Calls(calls, results) = reply.value else { panic!() };
    assert_eq!(Vec::from_iter(calls.iter().map(|call| call.tool)), [Bank::Refund { cents: 1 }]);
    assert!(results.records()[0].needs_approval());
}

#[test]
fn a_huge_result_leaves_a_history_that_can_be_resumed() {
    let error =
        blocking_client(refunds(&[1])).run(&request(), |_| Ok("x".repeat(5_000_000))).unwrap_err();
    let call = error.history().unwrap().calls().next().unwrap();
    assert!(
        error.kind() == ErrorKind::Tool && call.result().unwrap().unwrap_err().contains("has run")
    );

    let script = refunds(&[1]).status(400, "prompt is too long").answer("Done.");
    let client = blocking_client(script.clone());
    let error = client.run(&request(), |_| Ok("x".repeat(2_000_000))).unwrap_err();
    let history = error.history().unwrap();
    let shorter =
        request().resume(history).replace_result(history.calls().next().unwrap().id(), "Sent.");
    client.run(&shorter, |_| -> Result<(), _> { panic!() }).unwrap();
    assert!(script.requests()[2].body().len() < 2000);
}

#[test]
fn version_3_of_a_history_says_why_each_call_waits() {
    let stored = include_str!("../../stored/history-3/refunds.json");
    let history: History = serde_json::from_str(stored).unwrap();
    let states = history.calls().map(|call| (call.is_paused(), call.needs_approval()));
    assert_eq!(
        Vec::from_iter(states),
        [(true, false), (false, false), (false, true), (false, false)]
    );
    let decided = request().resume(&history).reject(needing_approval(&history)[0], "No.");
    let ran = resumed(decided.needs_approval(|Bank::Refund { cents }| *cents > 50));
    assert_eq!(Vec::from_iter(ran.into_iter().map(|(_, cents)| cents)), [1, 98, 2]);
}

#[tokio::test(start_paused = true)]
async fn parallel_calls_and_saving_can_share_a_connection() {
    let connection = Arc::new(tokio::sync::Mutex::new(()));
    let own = Arc::clone(&connection);
    let saving = request().save_with_async(async move |_| {
        drop(own.lock().await);
        Ok(())
    });
    let handler = async |_| {
        let _held = connection.lock().await;
        sleep(Duration::from_secs(1)).await;
        Ok("Sent.")
    };
    let client = client(refunds(&[1, 2, 3]).answer("Done."));
    assert_eq!(client.run_parallel(&saving, handler).await.unwrap().value, "Done.");
}

#[test]
fn an_id_that_a_server_uses_in_every_turn_names_one_call() {
    let call = r#"{"type":"tool_use","id":"call_1","name":"refund","input":{"cents":1}}"#;
    let turn =
        || http::Response::new(format!(r#"{{"content":[{call}],"stop_reason":"tool_use"}}"#));
    let script = Script::new().response(turn()).response(turn()).response(turn()).answer("Done.");
    let reply = blocking_client(script).run(&request(), |_| Ok("Sent.")).unwrap();
    let ids = Vec::from_iter(reply.history().calls().map(CallRecord::id));
    assert_eq!(ids, ["call_1", "call_2", "call_3"]);
}
