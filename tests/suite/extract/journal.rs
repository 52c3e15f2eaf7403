//! A run goes on from its journal, and can use batches.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use structout::ErrorKind;
use structout::job::Job;

use super::*;

fn new_journal(name: &str) -> PathBuf {
    let path = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(format!("extract-{name}.jsonl"));
    _ = std::fs::remove_file(&path);
    path
}

fn limited(shown: &Shown) -> Option<Value> {
    (shown.marked(true).len() <= 30).then(|| duties_in(shown, true))
}

#[tokio::test(start_paused = true)]
async fn a_run_that_stops_anywhere_pays_for_nothing_twice() {
    let sentences = numbered_duties(150);
    let request = request::<Contract>(&text_of(&sentences));
    let new_model =
        || scripted(|shown, _| limited(shown).map_or(Script::new().truncated("{"), saying));
    let uninterrupted = new_model();
    let expected = extract(&uninterrupted, 4000).run(&request).await.unwrap();

    let path = new_journal("stops");
    let script = new_model();
    let mut cap = 0;
    let whole = loop {
        cap += 40;
        let job = Job::new(&client(&script)).max_total_tokens(cap).journal(&path);
        match Extract::with_job(job).part_chars(4000).run(&request).await {
            Ok(whole) => break whole,
            Err(error) => assert_eq!(error.reason.kind(), ErrorKind::TokenLimit),
        }
    };
    assert!(cap > 120);
    assert_eq!(
        (whole.value, whole.quotes, whole.usage),
        (expected.value, expected.quotes, expected.usage)
    );
    assert_eq!(script.requests().len(), uninterrupted.requests().len());
}

#[tokio::test(start_paused = true)]
async fn only_a_part_that_failed_is_asked_again_and_documents_share_a_journal() {
    let path = new_journal("failed");
    let run = async |script: &Script, count| {
        let extract = Extract::with_job(Job::new(&client(script)).journal(&path)).part_chars(200);
        extract.run(&request::<Contract>(&text_of(numbered_duties(count)))).await
    };
    let refusing =
        scripted(|shown, _| match shown.marked(false).contains(&"<Ann shall pay fee 4.>") {
            true => Script::new().refusal("No."),
            false => saying(duties_in(shown, false)),
        });
    assert_eq!(run(&refusing, 12).await.unwrap_err().reason.kind(), ErrorKind::Refused);
    let script = model(|shown| duties_in(shown, false));
    for count in [12, 2, 2, 12] {
        assert_eq!(run(&script, count).await.unwrap().value.duties.len(), count);
    }
    assert_eq!(script.requests().len(), 2);
}

#[tokio::test(start_paused = true)]
async fn parts_go_in_batches_and_halves_in_the_next() {
    let results = Arc::new(Mutex::new(String::new()));
    let service = Script::from_fn(move |http| {
        let mut results = results.lock().unwrap();
        let result = |entry: &Value| {
            let parts = entry["params"]["messages"][0]["content"].as_array().unwrap();
            let prompt = String::from_iter(parts.iter().map(|part| part["text"].as_str().unwrap()));
            let answer = limited(&Shown::of(&prompt, "text"));
            let message = json!({
                "content": [{"type": "text", "text": json!(answer).to_string()}],
                "stop_reason": if answer.is_some() { "end_turn" } else { "max_tokens" },
            });
            let result = json!({"type": "succeeded", "message": message});
            format!("{}\n", json!({"custom_id": entry["custom_id"], "result": result}))
        };
        let body = match http.http().uri().path() {
            "/v1/messages/batches" => {
                let batch: Value = http.body().parse().unwrap();
                *results = batch["requests"].as_array().unwrap().iter().map(result).collect();
                json!({"id": batch["requests"][0]["custom_id"]}).to_string()
            }
            path if path.ends_with("results") => results.clone(),
            _ => r#"{"id":"b","processing_status":"ended"}"#.to_owned(),
        };
        Script::new().response(http::Response::new(body))
    });
    let sentences = numbered_duties(150);
    let job = Job::new(&client(&service)).journal(new_journal("batch")).batch(true);
    let whole = Extract::with_job(job)
        .part_chars(2000)
        .run(&request::<Contract>(&text_of(&sentences)))
        .await;
    assert_eq!(clauses(&whole.unwrap().value), sentences);
    assert!(service.requests().iter().all(|it| it.uri().path().contains("batches")));
}
