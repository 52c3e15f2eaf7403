//! A job in batches, against Anthropic's service. The stage `jobs` runs all three over loopback.

use std::io;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::{Value, json};
use structout::client::Options;
use structout::job::Job;
use structout::{CheckError, ErrorKind, Request};
use tokio::time::Instant;

use super::{
    Response, Server, assert_refused, check, failure, inputs, message, new_journal, number_in,
    records, request,
};

#[derive(Default)]
struct Service {
    /// The requests of each batch, and how often it has been polled.
    batches: Vec<(Vec<Value>, u32)>,
    canceled: Vec<usize>,
    /// So many creates work but are not answered, and then so many fail.
    lost_answers: u32,
    lost_requests: u32,
    /// A create whose answer was lost is listed only from this time on.
    listed_from: Option<Instant>,
    /// What the next downloads give in place of the results, from those.
    bad_downloads: Vec<fn(&str) -> String>,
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
            let ran = requests.iter().filter(|it| !results(number_in(it), it).is_empty()).count();
            let counts = match status {
                "ended" => json!({"errored": ran, "processing": requests.len() - ran}),
                _ => json!({"processing": requests.len()}),
            };
            json!({"id": format!("b{at}"), "processing_status": status, "request_counts": counts, "results_url": "https://elsewhere.example/"})
        };
        let path = request.uri().path().strip_prefix("/v1/messages/batches").unwrap();
        let body = match *path.split('/').skip(1).collect::<Vec<_>>() {
            [] if request.method() == "GET" && Some(Instant::now()) < service.listed_from => {
                json!({"data": []})
            }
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
                let whole: String = lines.collect();
                let spoil = service.bad_downloads.pop();
                return Ok(Response::new(spoil.map_or(whole.clone(), |spoil| spoil(&whole))));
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
    // The first three records say what the batch is to hold, and nothing is bought by then.
    for ((end, _), in_batches) in
        whole.match_indices('\n').skip(3).flat_map(|end| [(end, true), (end, false)])
    {
        std::fs::write(&path, &whole[..=end]).unwrap();
        let summary = job.clone().batch(in_batches).run(|| inputs(3), check).await.unwrap();
        assert_eq!((summary.answered, summary.usage.total(), sizes(&service)), (3, 45, vec![3]));
    }
    std::fs::write(&path, String::from_iter(whole.split_inclusive('\n').rev())).unwrap();
    assert_refused(job.run(|| inputs(3), check).await.unwrap_err(), "out of the order");
    std::fs::write(&path, String::from_iter(whole.split_inclusive('\n').take(4))).unwrap();
    let changed = job.run(|| inputs(2).chain([(2, request(7))]), check).await.unwrap_err();
    assert_refused(changed, "1 for another prompt");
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
    std::fs::write(&path, String::from_iter(whole.split_inclusive('\n').take(5))).unwrap();
    let summary = job.run(|| inputs(2), check).await.unwrap();
    assert_eq!((summary.answered, summary.repeated_results, summary.usage.total()), (2, 0, 4 * 15));
    assert_eq!(sizes(&service), [2, 2, 1, 1]);
}

#[tokio::test(start_paused = true)]
async fn a_create_whose_answer_is_lost_is_found_however_late_it_lands() {
    for (seconds, runs) in [(0, 1), (55, 1), (250, 2)] {
        // Somebody else's batch has the same size.
        let other = vec![json!({"custom_id": "theirs", "params": "Number 9."}); 3];
        let service = Shared::new(Mutex::new(Service {
            batches: vec![(other, 0)],
            lost_answers: 1,
            listed_from: Some(Instant::now() + Duration::from_secs(seconds)),
            ..Service::default()
        }));
        let client = serve(&service, |number, _| vec![succeeded(number)]).client(Options::new());
        let job = Job::new(&client).journal(new_journal("lost")).batch(true);
        for _ in 1..runs {
            let stopped = job.run(|| inputs(3), check).await.unwrap_err();
            assert!(stopped.to_string().contains("console"), "{stopped}");
        }
        let summary = job.run(|| inputs(3), check).await.unwrap();
        assert_eq!((summary.answered, sizes(&service)), (3, vec![3, 3]));
    }
}

/// Adds the line that a stopped job has named to its journal.
fn give_up(path: &std::path::Path, stopped: &structout::job::Stopped) {
    let text = stopped.to_string();
    let line = &text[text.find('{').unwrap()..=text.rfind('}').unwrap()];
    std::fs::write(path, std::fs::read_to_string(path).unwrap() + line + "\n").unwrap();
}

#[tokio::test(start_paused = true)]
async fn a_create_that_is_never_confirmed_is_made_again_only_when_the_user_says() {
    let service = Shared::new(Mutex::new(Service { lost_requests: 1, ..Service::default() }));
    let client = serve(&service, |number, _| vec![succeeded(number)]).client(Options::new());
    let path = new_journal("unconfirmed");
    let job = Job::new(&client).journal(&path).batch(true);
    let of_two_models = || inputs(2).chain([(2, Request::new("claude-haiku-5").user("Number 2."))]);
    job.run(of_two_models, check).await.unwrap_err();
    let stopped = job.run(of_two_models, check).await.unwrap_err();
    assert_eq!(sizes(&service), [0; 0]);
    give_up(&path, &stopped);
    let summary = job.run(of_two_models, check).await.unwrap();
    assert_eq!((summary.answered, sizes(&service)), (3, vec![2, 1]));
}

const BAD_DOWNLOADS: [fn(&str) -> String; 4] = [
    |_| "<html>\n<body>Sign in</body>\n</html>".to_owned(),
    |_| String::new(),
    |whole| whole[..whole.len() - 9].to_owned(),
    |whole| whole.split_inclusive('\n').skip(1).collect(),
];

#[tokio::test(start_paused = true)]
async fn a_bad_download_never_buys_a_batch_again() {
    for (spoil, times) in BAD_DOWNLOADS.into_iter().flat_map(|it| [(it, 1), (it, 100)]) {
        let bad_downloads = vec![spoil; times];
        let service = Shared::new(Mutex::new(Service { bad_downloads, ..Service::default() }));
        let client = serve(&service, |number, _| vec![succeeded(number)]).client(Options::new());
        let job = Job::new(&client).journal(new_journal("bad-download")).batch(true);
        if times > 1 {
            let stopped = job.run(|| inputs(5), check).await.unwrap_err();
            assert!(stopped.to_string().contains("of its 5 results"), "{stopped}");
            assert!(stopped.summary.failed.is_empty());
            service.lock().unwrap().bad_downloads.clear();
        }
        let summary = job.run(|| inputs(5), check).await.unwrap();
        assert_eq!((summary.answered, summary.usage.total(), sizes(&service)), (5, 75, vec![5]));
    }
}

#[tokio::test(start_paused = true)]
async fn giving_up_a_batch_buys_only_the_results_that_never_came() {
    let bad_downloads = vec![BAD_DOWNLOADS[2]; 100];
    let service = Shared::new(Mutex::new(Service { bad_downloads, ..Service::default() }));
    let client = serve(&service, |number, _| vec![succeeded(number)]).client(Options::new());
    let path = new_journal("given-up");
    let job = Job::new(&client).journal(&path).batch(true);
    give_up(&path, &job.run(|| inputs(5), check).await.unwrap_err());
    service.lock().unwrap().bad_downloads.clear();
    let summary = job.run(|| inputs(5), check).await.unwrap();
    assert_eq!((summary.answered, sizes(&service)), (5, vec![5, 1]));
}

#[tokio::test(start_paused = true)]
async fn inputs_can_change_while_their_batch_runs() {
    let service = Shared::default();
    let client = serve(&service, |number, _| vec![succeeded(number)]).client(Options::new());
    let job = Job::new(&client).journal(new_journal("edited")).batch(true);
    let run = job.run(|| inputs(4), check);
    tokio::time::timeout(Duration::from_millis(200), run).await.unwrap_err();

    // 0 is removed, 1 is changed and 9 is new.
    let edited =
        || [(9, request(9)), (3, request(3)), (2, request(2)), (1, request(1).user("So?"))];
    assert_refused(job.run(edited, check).await.unwrap_err(), "1 for another prompt");
    let summary = job.clone().ask_changed_again().run(edited, check).await.unwrap();
    assert_eq!((summary.answered, summary.usage.total()), (4, 6 * 15));
    assert_eq!(sizes(&service), [4, 1, 1]);

    let summary = job.run(|| edited().into_iter().chain(inputs(1)), check).await.unwrap();
    assert_eq!((summary.answered, summary.usage.total(), sizes(&service).len()), (5, 6 * 15, 3));
}

#[tokio::test(start_paused = true)]
async fn what_meets_every_request_of_a_batch_is_not_final() {
    let rejected = |_, _: &Value| {
        let error = json!({"type": "invalid_request_error", "message": "Not in your region."});
        vec![json!({"type": "errored", "error": {"type": "error", "error": error}})]
    };
    let invalid = |_, _: &Value| vec![succeeded(-1)];
    for results in [rejected as fn(i64, &Value) -> Vec<Value>, invalid] {
        let path = new_journal("all-rejected");
        let run = async |results| {
            let client = serve(&Shared::default(), results).client(Options::new());
            Job::new(&client).journal(&path).batch(true).run(|| inputs(30), check).await
        };
        let summary = run(results).await.unwrap_err().summary;
        assert!(summary.can_retry >= 20 && summary.usage.total() <= (30 + 2 * 20) * 15);
        assert_eq!(run(|number, _| vec![succeeded(number)]).await.unwrap().answered, 30);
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

#[tokio::test(start_paused = true)]
async fn a_prompt_that_differs_each_time_is_not_bought_without_end() {
    let service = Shared::default();
    let client = serve(&service, |it, _| vec![succeeded(if it == 1 { -1 } else { it })])
        .client(Options::new());
    let job = Job::new(&client).journal(new_journal("with-clock")).batch(true);
    let timed = || {
        inputs(2).map(|(id, request)| (id, request.user(format!("It is {:?}.", Instant::now()))))
    };
    assert_refused(job.run(timed, check).await.unwrap_err(), "changed during the run");
    let summary = job.keep_changed_answers().run(timed, check).await.unwrap();
    assert_eq!(
        (summary.answered, summary.failed["invalid"], sizes(&service)),
        (1, 1, vec![2, 1, 1, 1])
    );
}

#[tokio::test(start_paused = true)]
async fn a_stored_answer_is_checked_once_however_many_passes_batches_take() {
    let service = Shared::default();
    let client = serve(&service, |number, _| vec![succeeded(number)]).client(Options::new());
    let job =
        Job::new(&client).journal(new_journal("checked-once")).batch(true).ask_changed_again();
    job.run(|| inputs(3), check).await.unwrap();
    let seen = Arc::new(Mutex::new(std::collections::HashSet::new()));
    let checked = || {
        inputs(4).map(|(id, request)| {
            let seen = Arc::clone(&seen);
            let is_new = move |it: &super::Echo| {
                seen.lock().unwrap().insert(it.number).then_some(()).ok_or("is taken")
            };
            (id, request.check(is_new))
        })
    };
    assert_eq!((job.run(checked, check).await.unwrap().answered, sizes(&service)), (4, vec![3, 1]));
}
