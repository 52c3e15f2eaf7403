//! Nothing new is sent after a cancel, a cap or a callback's failure.

use std::error::Error as _;
use std::time::Duration;

use serde_json::json;
use structout::ErrorKind;
use structout::client::Options;
use structout::job::Job;
use tokio::time::{Instant, sleep};

use super::{Response, Server, check, echo, failure, inputs, message, new_journal};

/// An answer that costs 1,000 tokens, or reports none.
fn costly(number: i64, has_usage: bool) -> Response {
    let mut message = message(&json!({"number": number}).to_string(), "end_turn");
    message["usage"] = json!({"input_tokens": 900, "output_tokens": 100});
    message.as_object_mut().unwrap().retain(|key, _| has_usage || key != "usage");
    Response::new(message.to_string())
}

#[tokio::test(start_paused = true)]
async fn canceling_sends_no_queued_call_and_no_retry() {
    let slow = Options::new().requests_per_minute(10);
    let limited = |_| {
        let mut refusal = failure(429, "Slow down.");
        refusal.headers_mut().insert("retry-after", 60.into());
        refusal
    };
    for (options, respond) in [(slow, echo as fn(_) -> _), (Options::new(), limited)] {
        let (server, log) = Server::live(respond);
        let job = Job::new(&server.client(options)).concurrency(64);
        let start = Instant::now();
        let cancel = async {
            sleep(Duration::from_secs(20)).await;
            job.cancel();
            log.take()
        };
        let (ended, before) = tokio::join!(job.run(inputs(500), check), cancel);
        assert_eq!(ended.unwrap_err().reason.kind(), ErrorKind::Canceled);
        assert_eq!((before.is_empty(), log.take(), start.elapsed().as_secs()), (false, vec![], 20));
    }
}

#[tokio::test(start_paused = true)]
async fn a_cap_holds_however_many_calls_may_run() {
    let valid = |number| costly(number, true);
    let invalid = |_| costly(-1, true);
    for respond in [valid as fn(_) -> _, invalid] {
        for (cap, options) in
            [(5000, Options::new().requests_per_minute(10)), (40_500, Options::new())]
        {
            let (server, log) = Server::live(respond);
            let job = Job::new(&server.client(options)).concurrency(64).max_total_tokens(cap);
            let job = job.journal(new_journal("cap"));
            let stopped = job.run(|| inputs(500), check).await.unwrap_err();
            let spent = 1000 * log.take().len() as u64;
            assert_eq!(
                (stopped.reason.kind(), stopped.summary.usage.total()),
                (ErrorKind::TokenLimit, spent)
            );
            assert!(spent.abs_diff(cap) <= 1000, "{spent} of {cap}");
            // The journal has all of it, even for the calls that were cut short.
            let again = job.max_total_tokens(spent).run(|| inputs(500), check).await.unwrap_err();
            assert_eq!((again.summary.usage.total(), log.take()), (spent, vec![]));
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_cap_is_an_error_where_the_server_counts_no_tokens() {
    let (server, log) = Server::live(|number| costly(number, false));
    let job = Job::new(&server.client(Options::new()));
    assert_eq!(job.run(inputs(9), check).await.unwrap().answered, 9);
    log.take();
    let stopped = job.max_total_tokens(5000).run(inputs(9), check).await.unwrap_err();
    assert!(stopped.to_string().contains("cannot be kept"), "{stopped}");
    assert_eq!((stopped.summary.answered, log.take()), (1, vec![0]));
}

#[tokio::test(start_paused = true)]
async fn a_slow_callback_holds_back_the_inputs_and_not_the_calls() {
    let (server, log) = Server::live(echo);
    let job = Job::new(&server.client(Options::new().read_timeout(Duration::from_secs(1))));
    let spawned = tokio::spawn(async move {
        let mut sent = 0;
        let mut saved = 0;
        let save = async |outcome| {
            sleep(Duration::from_secs(5)).await;
            check(outcome);
            sent += log.take().len();
            saved += 1;
            assert!(sent <= saved + 30, "{sent} for {saved}");
            Ok(())
        };
        let summary = job.try_run(inputs(200), save).await.unwrap();
        (summary.answered, saved, sent)
    });
    assert_eq!(spawned.await.unwrap(), (200, 200, 200));
}

#[tokio::test(start_paused = true)]
async fn a_callbacks_failure_stops_the_job_and_loses_no_answer() {
    let (server, log) = Server::live(echo);
    let job = Job::new(&server.client(Options::new())).journal(new_journal("callback"));
    let own = job.clone();
    let spawned = tokio::spawn(async move {
        let each = async |outcome: structout::job::Outcome<i64, _>| {
            if outcome.id == 20 { Err(std::io::Error::other("the disk is full"))? } else { Ok(()) }
        };
        own.try_run(|| inputs(500), each).await
    });
    let stopped = spawned.await.unwrap().unwrap_err();
    assert_eq!(stopped.source().unwrap().to_string(), "the disk is full");
    assert!(stopped.summary.answered < 40);
    let mut given = 0;
    let count = async |_| {
        given += 1;
        Ok(())
    };
    job.try_run(|| inputs(500), count).await.unwrap();
    assert_eq!((given, log.take()), (500, Vec::from_iter(0..500)));
}

#[tokio::test(start_paused = true)]
async fn a_cap_holds_when_long_answers_follow_short_ones() {
    let (server, _) =
        Server::live(|number| if number < 50 { echo(number) } else { costly(number, true) });
    let job = Job::new(&server.client(Options::new())).concurrency(200).max_total_tokens(30_000);
    let stopped = job.run(inputs(500), check).await.unwrap_err();
    assert!((30_000..31_000).contains(&stopped.summary.usage.total()), "{:?}", stopped.summary);
}
