use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::{fs, io};

use futures_util::future::BoxFuture;
use futures_util::{StreamExt, stream};
use serde_json::{Value, json};
use structout::client::{Body, Transport};
use structout::eval::{Counts, Eval, Report, Sample};
use structout::testing::Script;
use structout::{Client, Error, ErrorKind, Request, api};

use super::{Bill, request, samples};

const KEY: &str = "sk-test-0123456789";

pub(super) fn new_file(name: &str) -> PathBuf {
    let path = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(format!("recording-{name}.jsonl"));
    _ = fs::remove_file(&path);
    path
}

fn bills(count: usize) -> Vec<Sample<Bill>> {
    samples(&vec![json!({"vendor": "Acme", "kind": "Goods"}); count])
}

async fn record(path: &Path, count: usize, script: Script) -> Result<Report, Error> {
    let client = Client::new(api::Anthropic::new(KEY)).transport(script);
    Eval::new(&client).concurrency(1).record(path).run(&bills(count), request).await
}

/// The script has no response, so any request that got through would fail.
fn replaying(path: &Path) -> Eval<api::Anthropic> {
    Eval::new(&Client::new(api::Anthropic::new("")).transport(Script::new())).replay(path)
}

/// Four samples with one prompt: an answer after a rate limit, one after asking again, and two with none.
fn eventful() -> Script {
    let script =
        Script::new().status(429, "Slow down.").answer(r#"{"vendor":"Acme","kind":"Goods"}"#);
    script
        .answer(r#"{"proof":"screws"}"#)
        .answer(r#"{"vendor":"Bolt","proof":"nails"}"#)
        .refusal("No.")
        .timeout()
        .timeout()
        .timeout()
}

#[tokio::test(start_paused = true)]
async fn a_replay_needs_no_key_and_gives_the_same_report() {
    let path = new_file("same");
    let live = record(&path, 4, eventful()).await.unwrap();
    assert_eq!((live.total.right, live.failures.len(), live.usage.total()), (2, 2, 60));
    let eval = replaying(&path);
    let replayed =
        tokio::spawn(async move { eval.run(&bills(4), request).await }).await.unwrap().unwrap();
    assert_eq!(replayed, live);
    assert_eq!(
        serde_json::from_str::<Report>(&serde_json::to_string(&live).unwrap()).unwrap(),
        live
    );
}

#[tokio::test(start_paused = true)]
async fn a_request_that_was_not_recorded_is_an_error() {
    let path = new_file("missing");
    record(&path, 1, Script::new().answer("{}")).await.unwrap();
    let changes: [fn(&String) -> Request<Bill>; 3] = [
        |page| request(page).system("Be brief."),
        |page| Request::new("other").user(page).source("page", page),
        |page| request(page).check(|_| Err("is not good")),
    ];
    for change in changes {
        let error = replaying(&path).run(&bills(1), change).await.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Eval);
        assert!(error.to_string().starts_with("the recording lacks a request of the sample \"0\""));
    }
    assert!(replaying(&path).run(&bills(2), request).await.is_err());
}

#[tokio::test(start_paused = true)]
async fn a_recording_holds_no_key_and_no_prompt() {
    let path = new_file("secrets");
    let body = json!({"content": [{"type": "text", "text": "{}"}], "stop_reason": "end_turn", "debug": KEY});
    let echo = http::Response::builder().header("set-cookie", KEY).body(body.to_string()).unwrap();
    record(&path, 2, Script::new().response(echo).status(400, &format!("Bad: {KEY}")))
        .await
        .unwrap();
    let text = fs::read_to_string(&path).unwrap();
    assert!(
        text.matches("[key]").count() == 2
            && !text.contains("0123456789")
            && !text.contains("nails")
    );
}

#[tokio::test(start_paused = true)]
async fn recording_again_takes_over_and_loses_nothing() {
    let path = new_file("again");
    record(&path, 2, Script::new().answer("{}").answer(r#"{"kind":"Goods"}"#)).await.unwrap();
    let stopped =
        record(&path, 2, Script::new().answer(r#"{"vendor":"Acme"}"#).status(401, "")).await;
    assert_eq!(stopped.unwrap_err().kind(), ErrorKind::Auth);
    assert_eq!(replaying(&path).run(&bills(2), request).await.unwrap().total.right, 2);

    for (text, problem) in
        [("{\"id\":1}\n", "is not a sample's"), ("{\"version\":2}", "later release")]
    {
        fs::write(&path, text).unwrap();
        assert!(record(&path, 1, Script::new()).await.unwrap_err().to_string().contains(problem));
        assert_eq!(fs::read_to_string(&path).unwrap(), text);
    }
}

fn stored(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored").join(name)
}

/// The run that the stored report of version 2 was made from.
async fn replay_stored() -> Report {
    let eval = replaying(&stored("recording-1/bills.jsonl"))
        .compare_field("/vendor", |expected: &String, answer| {
            expected.eq_ignore_ascii_case(answer)
        });
    eval.run(&bills(4), request).await.unwrap()
}

#[tokio::test(start_paused = true)]
async fn version_1_of_a_report_opens_whole_with_its_timeout_not_scored() {
    let text = fs::read_to_string(stored("report-1/bills.json")).unwrap();
    let report: Report = serde_json::from_str(&text).unwrap();
    let old: Value = serde_json::from_str(&text).unwrap();
    let new = json!(report);
    for key in ["failures", "usage", "sources"] {
        assert_eq!(new[key], old[key]);
    }
    let mut samples = old["samples"].clone();
    samples[3]["values"] = json!([]);
    samples[3]["counts"] = json!(Counts::default());
    assert_eq!(new["samples"], samples);
    assert_eq!((report.total.unanswered, report.score()), (2, 1.0 / 3.0));
    assert_eq!(serde_json::from_value::<Report>(new).unwrap(), report);

    let replayed = replay_stored().await;
    assert_eq!((replayed.total, &replayed.fields), (report.total, &report.fields));
    let comparison = replayed.compare(&report).unwrap();
    assert_eq!((comparison.compared, comparison.changes.len()), (3, 0));

    // Version 1 does not list its rules, but its verdicts show that these are others.
    let eval = replaying(&stored("recording-1/bills.jsonl"));
    for field in ["/vendor", ""] {
        let lax = eval.clone().compare_field(field, |_: &Value, _| true);
        let error = lax.run(&bills(4), request).await.unwrap().compare(&report).unwrap_err();
        assert!(error.problem().contains("different rules"));
    }
}

#[tokio::test(start_paused = true)]
async fn version_2_of_a_report_and_version_1_of_a_recording_open_whole() {
    let text = fs::read_to_string(stored("report-2/bills.json")).unwrap();
    let report: Report = serde_json::from_str(&text).unwrap();
    assert_eq!(serde_json::to_string_pretty(&report).unwrap(), text.trim_end());

    let replayed = replay_stored().await;
    assert_eq!((replayed.total, &replayed.failures), (report.total, &report.failures));
    assert_eq!(replayed.compare(&report).unwrap().changes, []);

    let later = text.replacen("\"version\": 2", "\"version\": 3", 1);
    let error = serde_json::from_str::<Report>(&later).unwrap_err();
    assert!(error.to_string().contains("later release"));
}

#[tokio::test(start_paused = true)]
async fn an_answer_that_repeats_a_header_is_replayed_as_it_was() {
    let (path, ask) =
        (new_file("tenant"), |page: &String| request(page).header("x-tenant", "acme-2024"));
    let live =
        super::answering(&[json!({"vendor": "acme-2024"})]).record(&path).run(&bills(1), ask).await;
    assert_eq!(replaying(&path).run(&bills(1), ask).await.unwrap(), live.unwrap());
}

#[tokio::test(start_paused = true)]
async fn a_body_that_stalls_is_replayed_as_a_timeout() {
    struct Stalling(AtomicBool, Script);

    impl Transport for Stalling {
        fn send(
            &self,
            request: http::Request<Vec<u8>>,
        ) -> BoxFuture<'_, io::Result<http::Response<Body>>> {
            if self.0.swap(true, Ordering::Relaxed) {
                return self.1.send(request);
            }
            let body = stream::iter([Ok("{\"id\":".into())]).chain(stream::pending());
            Box::pin(async { Ok(http::Response::new(body.boxed())) })
        }
    }

    let (path, transport) = (new_file("stall"), Stalling(false.into(), Script::new().answer("{}")));
    let client = Client::new(api::Anthropic::new(KEY)).transport(transport);
    let live = Eval::new(&client).record(&path).run(&bills(1), request).await.unwrap();
    assert!(live.failures.is_empty());
    assert_eq!(replaying(&path).run(&bills(1), request).await.unwrap(), live);
}
