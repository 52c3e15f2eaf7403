//! A batch that a user runs by hand, with no job.

use std::io::{BufReader, Seek};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use structout::batch::{Call, CreateError, Rounds, Search, Service, Status, Step};
use structout::client::Options;
use structout::{Client, ErrorKind, api};

use super::{Response, Server, failure, message, new_journal, request};

/// A service whose batches end at once. It answers -1, unless a request tells it that this is invalid.
fn correcting_server() -> Server {
    let results = Arc::new(Mutex::new(String::new()));
    Server::new(move |http| {
        let mut results = results.lock().unwrap();
        Ok(Response::new(match http.uri().path() {
            "/v1/messages/batches" => {
                let batch: Value = serde_json::from_slice(http.body()).unwrap();
                let entry = &batch["requests"][0];
                let number = if entry.to_string().contains("must be at least 0") { 7 } else { -1 };
                let message = message(&json!({"number": number}).to_string(), "end_turn");
                let result = json!({"type": "succeeded", "message": message});
                *results =
                    format!("\r\n{}", json!({"custom_id": entry["custom_id"], "result": result}));
                r#"{"id":"b"}"#.to_owned()
            }
            "/v1/messages/batches/b" => r#"{"id":"b","processing_status":"ended"}"#.to_owned(),
            _ => results.clone(),
        }))
    })
}

#[tokio::test(start_paused = true)]
async fn an_invalid_answer_is_asked_again_from_stored_rounds() {
    let client = correcting_server().client(Options::new());
    let service = Service::new(&client).unwrap();
    let mut stored = serde_json::to_string(&Rounds::default()).unwrap();
    let mut steps = Vec::new();
    for _ in 0..2 {
        let mut call = Call::new(&client, &request(7), serde_json::from_str(&stored).unwrap());
        let mut draft = service.draft(&call.request());
        draft.push(3, &call.request()).unwrap();
        let custom_id = format!("{}-3", draft.tag());
        let id = service.create(&service.upload(draft).await.unwrap()).await.unwrap();
        let Status::Ended(results) = service.status(&id).await.unwrap() else { panic!() };

        let mut file = std::fs::File::create_new(new_journal("by-hand")).unwrap();
        service.download(&results, &mut file).await.unwrap();
        file.rewind().unwrap();
        let mut lines = BufReader::new(file);
        let line = service.read_line(1, &mut lines).unwrap().unwrap();
        assert_eq!(line.custom_id, Some(custom_id));
        assert!(service.read_line(2, &mut lines).unwrap().is_none());

        steps.push(match call.receive(line.response).await {
            Step::Again(usage) => format!("again after {}", usage.total()),
            Step::Done(reply) => format!("done with {}", reply.unwrap().value.number),
        });
        stored = serde_json::to_string(call.rounds()).unwrap();
    }
    assert_eq!(steps, ["again after 15", "done with 7"]);
}

#[tokio::test(start_paused = true)]
async fn only_a_clear_refusal_shows_that_no_batch_exists() {
    for (status, is_refused) in [(400, true), (500, false)] {
        let server = Server::new(move |http| {
            let is_listing = http.method() == http::Method::GET;
            Ok(if is_listing {
                Response::new(r#"{"data":[]}"#.into())
            } else {
                failure(status, "No.")
            })
        });
        let service = Service::new(&server.client(Options::new())).unwrap();
        let mut draft = service.draft(&request(1));
        draft.push(1, &request(1)).unwrap();
        let tag = draft.tag().to_owned();
        let error = service.create(&service.upload(draft).await.unwrap()).await.unwrap_err();
        assert_eq!(matches!(error, CreateError::Refused(_)), is_refused, "{error}");
        assert!(matches!(service.find(&tag, 1, &[]).await.unwrap(), Search::Absent));
    }
}

#[tokio::test(start_paused = true)]
async fn what_a_batch_cannot_hold_is_refused_before_it_is_sent() {
    let service = Service::new(&Server::new(|_| panic!()).client(Options::new())).unwrap();
    let mut draft = service.draft(&request(1));
    let other = draft.push(1, &request(1).header("x-team", "ops")).unwrap_err();
    let empty = service.upload(draft).await.unwrap_err();
    let elsewhere =
        Service::new(&Client::new(api::Compatible::new("http://127.0.0.1:1", ""))).unwrap_err();
    assert_eq!([other, empty, elsewhere].map(|it| it.kind()), [ErrorKind::BadRequest; 3]);
}
