//! A client finds the rate that a server takes, and keeps to one that it is told.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::future::join_all;
use structout::client::Options;
use structout::job::Job;
use structout::testing::Script;
use structout::{ErrorKind, Request};
use tokio::time::{Instant, sleep};

use super::{Echo, Response, Server, check, echo, failure, inputs, request};

/// A server that takes `limit` requests in each period, and has `headers` say what remains and for how long.
fn limited(
    limit: u64,
    period: u64,
    headers: fn(u64, Duration) -> Vec<(&'static str, String)>,
) -> impl FnMut(i64) -> Response {
    let start = Instant::now();
    let mut taken = (0, 0);
    move |number| {
        let window = start.elapsed().as_secs() / period;
        taken = (window, if taken.0 == window { taken.1 + 1 } else { 1 });
        let mut response = if taken.1 <= limit { echo(number) } else { failure(429, "Slow down.") };
        let reset = Duration::from_secs((window + 1) * period) - start.elapsed();
        for (name, value) in headers(limit.saturating_sub(taken.1), reset) {
            response.headers_mut().insert(name, value.parse().unwrap());
        }
        response
    }
}

#[tokio::test(start_paused = true)]
async fn calls_outside_a_job_share_the_pace() {
    let hint = |_, _| vec![("retry-after", "1".to_owned())];
    let client = Server::live(limited(50, 1, hint)).0.client(Options::new().jitter_seed(1));
    let replies =
        join_all((0..200).map(async |number| client.clone().send(&request(number)).await)).await;
    assert!(replies.iter().all(Result::is_ok));
}

#[tokio::test(start_paused = true)]
async fn a_quota_in_the_headers_is_kept_with_no_429() {
    let openai = |remaining: u64, reset: Duration| {
        vec![
            ("x-ratelimit-remaining-requests", remaining.to_string()),
            ("x-ratelimit-reset-requests", format!("0m{:.3}s", reset.as_secs_f64())),
        ]
    };
    let anthropic = |remaining: u64, reset: Duration| {
        vec![
            ("date", "Thu, 01 Jan 2026 00:00:00 GMT".to_owned()),
            ("anthropic-ratelimit-tokens-remaining", (15 * remaining).to_string()),
            (
                "anthropic-ratelimit-tokens-reset",
                format!("2026-01-01T00:00:{:02}Z", reset.as_secs() + 1),
            ),
        ]
    };
    for headers in [openai as fn(_, _) -> _, anthropic] {
        let (server, log) = Server::live(limited(5, 30, headers));
        let start = Instant::now();
        let job = Job::new(&server.client(Options::new())).concurrency(1);
        job.run(inputs(20), check).await.unwrap();
        assert_eq!((log.take().len(), start.elapsed().as_secs()), (20, 90));
    }
}

#[tokio::test(start_paused = true)]
async fn one_models_limit_does_not_hold_back_another() {
    let spent = |_, _| {
        vec![
            ("x-ratelimit-remaining-requests", "0".into()),
            ("x-ratelimit-reset-requests", "1m".into()),
        ]
    };
    let client = Server::live(limited(9, 60, spent)).0.client(Options::new());
    let start = Instant::now();
    client.send(&request(1)).await.unwrap();
    client.send(&Request::<Echo>::new("claude-haiku-5").user("Number 2.")).await.unwrap();
    assert_eq!(start.elapsed().as_secs(), 0);
    client.send(&request(3)).await.unwrap();
    assert_eq!(start.elapsed().as_secs(), 60);
}

#[tokio::test(start_paused = true)]
async fn calls_that_are_dropped_give_their_turns_back() {
    let client = Server::live(echo).0.client(Options::new().requests_per_minute(6));
    let start = Instant::now();
    let calls = join_all((0..50).map(async |number| client.send(&request(number)).await));
    tokio::time::timeout(Duration::from_secs(1), calls).await.unwrap_err();
    client.send(&request(1)).await.unwrap();
    assert_eq!(start.elapsed().as_secs(), 10);
}

#[tokio::test(start_paused = true)]
async fn stated_limits_are_kept() {
    // An answer costs 15 tokens, so both come to two calls a second.
    for options in [Options::new().requests_per_minute(120), Options::new().tokens_per_minute(1800)]
    {
        let (client, start) = (Server::live(echo).0.client(options), Instant::now());
        Job::new(&client).run(inputs(121), check).await.unwrap();
        assert!((57..=61).contains(&start.elapsed().as_secs()), "{:?}", start.elapsed());
    }
}

#[tokio::test(start_paused = true)]
async fn a_call_whose_turn_is_past_its_deadline_is_not_sent() {
    let (server, log) = Server::live(echo);
    let client =
        server.client(Options::new().requests_per_minute(1).deadline(Duration::from_secs(5)));
    client.send(&request(1)).await.unwrap();
    assert_eq!(client.send(&request(2)).await.unwrap_err().kind(), ErrorKind::RateLimited);
    assert_eq!(log.take(), [1]);
}

#[tokio::test(start_paused = true)]
async fn a_call_makes_at_most_five_requests_and_says_which_may_be_billed() {
    let mut script = Script::new();
    for _ in 0..3 {
        script = script.timeout().status(500, "").answer(r#"{"number":-1}"#);
    }
    let billed = Arc::new(Mutex::new(Vec::new()));
    let own = billed.clone();
    let options =
        Options::new().on_attempt(move |it| own.lock().unwrap().push(it.is_perhaps_billed));
    let client = Server::live(echo).0.client(options);
    assert_eq!(client.clone().transport(script).send(&request(1)).await.unwrap_err().attempts(), 4);
    assert_eq!(*billed.lock().unwrap(), [true, false, false, true]);
    let wrong = r#"{"number":-1}"#;
    let longest = Script::new().answer(wrong).timeout().answer(wrong).timeout().timeout().timeout();
    assert_eq!(client.transport(longest).send(&request(1)).await.unwrap_err().attempts(), 5);
}

#[tokio::test(start_paused = true)]
async fn a_quiet_client_is_not_slowed_by_strays_or_by_a_limit_of_long_ago() {
    for (refused, idle) in [(2..3, 0), (2..4, 0), (2..20, 600), (2..14, 130)] {
        let mut count = 0;
        let (server, _) = Server::live(move |number| {
            count += 1;
            if refused.contains(&count) { failure(429, "Slow down.") } else { echo(number) }
        });
        let client = server.client(Options::new());
        for _ in 0..8 {
            sleep(Duration::from_secs(25)).await;
            _ = client.send(&request(1)).await;
        }
        sleep(Duration::from_secs(idle)).await;
        let start = Instant::now();
        join_all((0..20).map(async |number| client.send(&request(number)).await.unwrap())).await;
        assert!(start.elapsed() < Duration::from_secs(1), "{:?}", start.elapsed());
    }
}

#[tokio::test(start_paused = true)]
async fn a_stated_limit_counts_refused_requests() {
    let (server, _) = Server::live(|_| failure(429, "Slow down."));
    let (client, start) = (server.client(Options::new().requests_per_minute(1)), Instant::now());
    assert_eq!(client.send(&request(1)).await.unwrap_err().attempts(), 3);
    assert_eq!(start.elapsed().as_secs(), 120);
}

#[tokio::test(start_paused = true)]
async fn the_queue_of_a_job_does_not_use_up_its_deadlines() {
    for options in [Options::new().requests_per_minute(60), Options::new().tokens_per_minute(900)] {
        let (mut server, log) = Server::live(echo);
        server.1 = Duration::from_secs(3);
        let job = Job::new(&server.client(options.deadline(Duration::from_secs(5))));
        let summary = job.concurrency(64).run(inputs(200), check).await.unwrap();
        assert_eq!((summary.answered, log.take().len()), (200, 200));
    }
}
