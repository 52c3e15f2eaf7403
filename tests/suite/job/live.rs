//! When a job goes on, and when it stops.

use std::io;
use std::time::Duration;

use futures_util::{StreamExt, stream};
use structout::ErrorKind;
use structout::client::Options;
use structout::job::{Input, Job};
use tokio::time::Instant;

use super::{Response, Server, check, echo, failure, inputs, message, new_journal, request};

#[tokio::test(start_paused = true)]
async fn each_input_has_one_outcome_and_the_job_can_be_spawned() {
    let (server, _) = Server::live(|number| match number {
        1 => Response::new(message("No.", "refusal").to_string()),
        2 => failure(500, "Oops."),
        3 => echo(-1),
        _ => echo(number),
    });
    let job = Job::new(&server.client(Options::new()));
    let all = || {
        inputs(5).map(|(id, request)| Input::new(id, request)).chain([Input::unusable(5, "blank")])
    };
    let journaled = job.clone().journal(new_journal("spawned"));
    let kept = tokio::spawn(async move { journaled.run(all, check).await }).await.unwrap().unwrap();
    let slow = stream::iter(all()).then(|input| async {
        tokio::time::sleep(Duration::from_secs(1)).await;
        input
    });
    let summary =
        tokio::spawn(async move { job.run_stream(slow, check).await }).await.unwrap().unwrap();
    assert_eq!(
        Vec::from_iter(summary.failed.clone()),
        [("bad_input", 1), ("invalid", 1), ("refused", 1), ("server", 1)]
    );
    assert_eq!((summary.answered, summary.can_retry, summary.usage.total()), (2, 1, 6 * 15));
    assert_eq!(kept, summary);
}

#[tokio::test(start_paused = true)]
async fn it_stops_on_what_no_later_call_can_survive() {
    for (status, text, kind) in [
        (401, "invalid x-api-key", ErrorKind::Auth),
        (
            400,
            "Your credit balance is too low to access the Anthropic API.",
            ErrorKind::RateLimited,
        ),
        (400, "Schema is too complex for compilation.", ErrorKind::SchemaRejected),
        (404, "model: claude-opus-5", ErrorKind::BadRequest),
    ] {
        let (server, log) = Server::live(move |_| failure(status, text));
        let stopped = Job::new(&server.client(Options::new()))
            .run(inputs(20_000), |_| panic!())
            .await
            .unwrap_err();
        assert_eq!((stopped.reason.kind(), log.take().len()), (kind, 8));
        assert!(stopped.to_string().contains("for the input 7"), "{stopped}");
    }
}

#[tokio::test(start_paused = true)]
async fn it_stops_at_its_cap_on_tokens_in_every_run() {
    let ((server, log), path) = (Server::live(echo), new_journal("capped"));
    let job =
        Job::new(&server.client(Options::new())).concurrency(1).max_total_tokens(100).journal(path);
    for asked in [7, 0] {
        let stopped = job.run(|| inputs(50), check).await.unwrap_err();
        assert_eq!(
            (stopped.reason.kind(), stopped.summary.answered, log.take().len()),
            (ErrorKind::TokenLimit, 7, asked)
        );
    }
}

#[tokio::test(start_paused = true)]
async fn canceling_and_an_input_that_cannot_be_read_let_calls_finish() {
    let job = Job::new(&Server::live(echo).0.client(Options::new()));
    let broken = inputs(3).map(Ok).chain([Err(io::Error::other("disk")), Ok((9, request(9)))]);
    assert_eq!(job.run(broken, check).await.unwrap_err().summary.answered, 3);
    let stopped = job.run(inputs(100), |_| job.cancel()).await.unwrap_err();
    assert_eq!((stopped.reason.kind(), stopped.summary.answered), (ErrorKind::Canceled, 8));
}

#[tokio::test(start_paused = true)]
async fn an_outage_is_waited_out_but_not_for_ever() {
    let run = async |from: u64, until: u64| {
        let start = Instant::now();
        let is_down = move || (from..until).contains(&start.elapsed().as_secs());
        let (server, log) =
            Server::live(move |it| if is_down() { failure(503, "Down.") } else { echo(it) });
        (Job::new(&server.client(Options::new())).run(inputs(2000), check).await, log.take().len())
    };
    let (ten_minutes, requests) = run(1, 600).await;
    assert!(ten_minutes.unwrap().answered == 2000 && requests < 2300);
    for from in [0, 1] {
        let (ended, requests) = run(from, u64::MAX).await;
        assert!(ended.unwrap_err().to_string().contains("calls in a row failed") && requests < 800);
    }
}
