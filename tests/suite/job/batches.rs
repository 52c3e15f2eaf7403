//! A job in batches, against Anthropic's service. The stage `jobs` runs all three over loopback.

use std::io;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::{Value, json};
use structout::client::Options;
use structout::job::Job;
use structout::{CheckError, ErrorKind, Request};

use super::{
    Response, Server, check, failure, inputs, message, new_journal, number_in, records, request,
};

#[derive(Default)]
struct Service {
    /// The requests of each batch, and how often it has been polled.
    batches: Vec<(Vec<Value>, u32)>,
    canceled: Vec<usize>,
    /// So many creates work but are not answered, and then so many fail.
    lost_answers: u32,
    lost_requests: u32,
    /// A create is refused while another batch is running.
    has_short_queue: bool,
    /// A batch has ended by its first poll.
    is_quick: bool,
}

type Shared = Arc<Mutex<Service>>;

fn succeeded(number: i64) -> Value {
    json!({"type": "succeeded", "message": message(&json!({"number": number}).to_string(), "end_turn")})
}

/// `results` gets a request's number and its body, and gives a result for each line that it is to have.
fn serve(service: &Shared, results: fn(i64, &Value) -> Vec<Value>) -> Server {
    let service = service.clone();
    Server::new(move |request| {
        assert_eq!(request.uri().host(), Some("api.anthropic.com"));
        let service = &mut *service.lock().unwrap();
        let view = |service: &mut Service, at: usize| {
            let (requests, polls) = &mut service.batches[at];
            *polls += 1;
            let status = if *polls > 5 || service.is_quick { "ended" } else { "in_progress" };
            json!({"id": format!("b{at}"), "processing_status": status, "request_counts": {"processing": requests.len()}, "results_url": "https://elsewhere.example/"})
        };
        let path = request.uri().path().strip_prefix("/v1/messages/batches").unwrap();
        let body = match *path.split('/').skip(1).collect::<Vec<_>>() {
            [] if request.method() == "GET" => {
                json!({"data": Vec::from_iter((0..service.batches.len()).rev().map(|at| view(service, at)))})
            }
            [] if service.lost_answers == 0 && service.lost_requests > 0 => {
                service.lost_requests -= 1;
                return Ok(failure(502, "Bad gateway."));
            }
            [] if service.has_short_queue && service.batches.iter().any(|it| it.1 <= 5) => {
                return Ok(failure(429, "The queue is full."));
            }
            [] => {
                let body: Value = serde_json::from_slice(request.body()).unwrap();
                service.batches.push((body["requests"].as_array().unwrap().clone(), 0));
                if service.lost_answers > 0 {
                    service.lost_answers -= 1;
                    return Err(io::ErrorKind::ConnectionReset.into());
                }
                view(service, service.batches.len() - 1)
            }
            [id] => view(service, id[1..].parse().unwrap()),
            [id, "cancel"] => {
                service.canceled.push(id[1..].parse().unwrap());
                json!({})
            }
            [id, _] => {
                let at: usize = id[1..].parse().unwrap();
                let lines = service.batches[at].0.iter().rev().flat_map(|it| {
                    let own = match number_in(it) {
                        1.. if service.canceled.contains(&at) => vec![json!({"type": "canceled"})],
                        number => results(number, it),
                    };
                    own.into_iter().map(|result| {
                        format!("{}\n", json!({"custom_id": it["custom_id"], "result": result}))
                    })
                });
                return Ok(Response::new(lines.collect()));
            }
            _ => panic!("{path}"),
        };
        Ok(Response::new(body.to_string()))
    })
}

fn sizes(service: &Shared) -> Vec<usize> {
    service.lock().unwrap().batches.iter().map(|(requests, _)| requests.len()).collect()
}

#[tokio::test(start_paused = true)]
async fn results_are_matched_and_invalid_ones_go_round_again() {
    let (service, path) = (Shared::default(), new_journal("rounds"));
    let server = serve(&service, |number, body| match number {
        1 if body.to_string().contains("/number: must be at least 0") => vec![succeeded(1)],
        1 | 2 => vec![succeeded(-1)],
        3 => vec![],
        4 => vec![succeeded(4), succeeded(5)],
        5 => vec![json!({"type": "expired"})],
        _ => vec![succeeded(number)],
    });
    let job = Job::new(&server.client(Options::new())).journal(&path).batch(true);
    let summary =
        tokio::spawn(async move { job.run(|| inputs(7), check).await }).await.unwrap().unwrap();
    assert_eq!(Vec::from_iter(summary.failed), [("invalid", 1), ("protocol", 1), ("timeout", 1)]);
    assert_eq!((summary.answered, summary.repeated_results, summary.usage.total()), (4, 1, 8 * 15));
    assert_eq!(sizes(&service), [7, 3, 2]);
    assert_eq!(records(&path).iter().filter(|it| it.get("outcome").is_some()).count(), 7);
}

#[tokio::test(start_paused = true)]
async fn a_journal_that_is_cut_after_any_record_submits_nothing_twice() {
    let (service, path) = (Shared::default(), new_journal("resumed"));
    let server = serve(&service, |number, _| vec![succeeded(number)]);
    let job = Job::new(&server.client(Options::new())).journal(&path);
    job.clone().batch(true).run(|| inputs(3), check).await.unwrap();
    let whole = std::fs::read_to_string(&path).unwrap();
    for ((end, _), in_batches) in
        whole.match_indices('\n').flat_map(|end| [(end, true), (end, false)])
    {
        std::fs::write(&path, &whole[..=end]).unwrap();
        let summary = job.clone().batch(in_batches).run(|| inputs(3), check).await.unwrap();
        assert_eq!((summary.answered, summary.usage.total(), sizes(&service)), (3, 45, vec![3]));
    }
    std::fs::write(&path, whole.split_inclusive('\n').next().unwrap()).unwrap();
    let changed = job.run(|| inputs(2).chain([(2, request(7))]), check).await.unwrap_err();
    assert!(changed.to_string().contains("an open batch of other inputs"));
}

#[tokio::test(start_paused = true)]
async fn two_rounds_that_end_together_keep_their_own_results() {
    let service = Shared::new(Mutex::new(Service { is_quick: true, ..Service::default() }));
    let server = serve(&service, |number, body| {
        vec![succeeded(if body.to_string().contains("must be at least 0") { number } else { -1 })]
    });
    let path = new_journal("together");
    let job = Job::new(&server.client(Options::new())).journal(&path).batch(true);
    job.run(|| inputs(2), check).await.unwrap();
    // This leaves the first batch open, with one of its results taken.
    let whole = std::fs::read_to_string(&path).unwrap();
    std::fs::write(&path, String::from_iter(whole.split_inclusive('\n').take(3))).unwrap();
    let summary = job.run(|| inputs(2), check).await.unwrap();
    assert_eq!((summary.answered, summary.repeated_results, summary.usage.total()), (2, 0, 4 * 15));
    assert_eq!(sizes(&service), [2, 2, 1, 1]);
}

#[tokio::test(start_paused = true)]
async fn a_lost_create_is_repeated_only_if_it_is_not_there() {
    for (lost_answers, lost_requests) in [(1, 0), (0, 2)] {
        // Somebody else's batch has the same size.
        let other = vec![json!({"custom_id": "theirs", "params": "Number 9."}); 3];
        let service = Shared::new(Mutex::new(Service {
            batches: vec![(other, 0)],
            lost_answers,
            lost_requests,
            ..Service::default()
        }));
        let client = serve(&service, |number, _| vec![succeeded(number)]).client(Options::new());
        let summary = Job::new(&client)
            .journal(new_journal("lost"))
            .batch(true)
            .run(|| inputs(3), check)
            .await
            .unwrap();
        assert_eq!((summary.answered, sizes(&service)), (3, vec![3, 3]));
    }
}

#[tokio::test(start_paused = true)]
async fn canceling_keeps_what_was_done_and_a_later_run_does_the_rest() {
    let (service, path) = (Shared::default(), new_journal("canceled"));
    let client = serve(&service, |number, _| vec![succeeded(number)]).client(Options::new());
    let job = Job::new(&client).journal(&path).batch(true);
    tokio::time::timeout(Duration::from_millis(200), job.run(|| inputs(3), check))
        .await
        .unwrap_err();
    job.cancel();
    let stopped = job.run(|| inputs(3), check).await.unwrap_err();
    assert_eq!((stopped.reason.kind(), stopped.summary.answered), (ErrorKind::Canceled, 1));
    let summary =
        Job::new(&client).journal(&path).batch(true).run(|| inputs(3), check).await.unwrap();
    assert_eq!((summary.answered, sizes(&service)), (3, vec![3, 2]));
}

#[tokio::test(start_paused = true)]
async fn a_batch_waits_for_the_room_that_the_others_make() {
    let service = Shared::new(Mutex::new(Service { has_short_queue: true, ..Service::default() }));
    let client = serve(&service, |number, _| vec![succeeded(number)]).client(Options::new());
    let job = Job::new(&client).journal(new_journal("queue")).batch(true);
    let of_two_models = || inputs(2).chain([(2, Request::new("claude-haiku-5").user("Number 2."))]);
    let summary = job.run(of_two_models, check).await.unwrap();
    assert_eq!((summary.answered, sizes(&service)), (3, vec![2, 1]));
}

#[tokio::test(start_paused = true)]
async fn a_batch_that_is_being_filled_is_not_sent_after_canceling() {
    let service = Shared::default();
    let client = serve(&service, |number, _| vec![succeeded(number)]).client(Options::new());
    let job = Job::new(&client).journal(new_journal("filling")).batch(true);
    let canceling = || inputs(3).inspect(|(id, _)| _ = (*id == 2).then(|| job.cancel()));
    let stopped = job.run(canceling, check).await.unwrap_err();
    assert_eq!((stopped.reason.kind(), sizes(&service)), (ErrorKind::Canceled, vec![]));
}

#[tokio::test(start_paused = true)]
async fn batches_keep_to_the_cap_on_tokens() {
    let service = Shared::default();
    let client = serve(&service, |number, _| vec![succeeded(number)]).client(Options::new());
    let job = Job::new(&client).max_total_tokens(150).journal(new_journal("batch-cap")).batch(true);
    let limited = || inputs(100).map(|(id, request)| (id, request.max_tokens(20)));
    let stopped = job.run(limited, check).await.unwrap_err();
    assert_eq!(
        (stopped.reason.kind(), stopped.summary.usage.total()),
        (ErrorKind::TokenLimit, 150)
    );
}

#[tokio::test(start_paused = true)]
async fn a_check_sends_an_answer_round_again_and_its_failure_costs_no_result() {
    let (service, path) = (Shared::default(), new_journal("checked"));
    let server = serve(&service, |number, body| {
        vec![succeeded(if body.to_string().contains("/number: is 7, at look-up") {
            number
        } else {
            7
        })]
    });
    let job = Job::new(&server.client(Options::new())).journal(&path).batch(true);
    let look_ups = Arc::new(Mutex::new(0));
    let inputs = || {
        inputs(3).map(|(id, request)| {
            let look_ups = Arc::clone(&look_ups);
            let check = async move |super::Echo { number }| {
                tokio::task::yield_now().await;
                let count = &mut *look_ups.lock().unwrap();
                *count += 1;
                match (*count, number) {
                    (2, _) => Err(CheckError::failed("the database is down")),
                    (_, 7) => Err(CheckError::at("/number", format!("is 7, at look-up {count}"))),
                    _ => Ok(()),
                }
            };
            (id, request.check_async(check))
        })
    };
    assert_eq!(job.run(inputs, check).await.unwrap_err().reason.kind(), ErrorKind::Check);
    let summary = job.run(inputs, check).await.unwrap();
    assert_eq!(
        (summary.answered, summary.usage.total(), sizes(&service)),
        (3, 6 * 15, vec![3, 1, 2])
    );
    assert_eq!(*look_ups.lock().unwrap(), 7);
    assert!(service.lock().unwrap().batches[1].0[0].to_string().contains("at look-up 1"));
}
