//! A failure is final only if it is its input's own.

use std::time::Duration;

use futures_util::future::BoxFuture;
use structout::ErrorKind;
use structout::client::{Body, Options, Transport};
use structout::job::Job;
use tokio::time::Instant;

use super::{Response, Server, check, echo, failure, inputs, message, new_journal};

const FOR_EVERY_INPUT: [fn() -> Response; 6] = [
    || failure(400, "User location is not supported for the API use."),
    || http::Response::builder().status(400).body("<html>Bad request</html>".into()).unwrap(),
    || failure(403, "Forbidden."),
    || failure(413, "Too large."),
    || Response::new(message("No.", "refusal").to_string()),
    || echo(-1),
];

#[tokio::test(start_paused = true)]
async fn what_meets_every_input_ends_the_job_early_and_is_never_final() {
    for (respond, answered_before) in
        FOR_EVERY_INPUT.into_iter().flat_map(|it| [(it, 0), (it, 100)])
    {
        let path = new_journal("every-input");
        let (server, log) =
            Server::live(move |it| if it < answered_before { echo(it) } else { respond() });
        let job = Job::new(&server.client(Options::new())).journal(&path);
        for _ in 0..3 {
            let stopped = job.run(|| inputs(300), check).await.unwrap_err();
            assert!(stopped.to_string().contains("calls in a row failed"), "{stopped}");
            assert!(log.take().len() <= answered_before as usize + 60);
        }
        let job = Job::new(&Server::live(echo).0.client(Options::new())).journal(&path);
        assert_eq!(job.run(|| inputs(300), check).await.unwrap().answered, 300);
    }
}

#[tokio::test(start_paused = true)]
async fn a_small_job_in_which_all_fail_has_no_final_failure() {
    for respond in FOR_EVERY_INPUT {
        let job = Job::new(&Server::live(move |_| respond()).0.client(Options::new()));
        let summary = job.run(inputs(2), check).await.unwrap_or_else(|stopped| *stopped.summary);
        assert_eq!(summary.can_retry, summary.failed.values().sum::<u64>());
    }
}

#[tokio::test(start_paused = true)]
async fn a_short_wave_of_rejections_costs_no_input() {
    let mut count = 0;
    let (server, _) = Server::live(move |number| {
        count += 1;
        if (30..45).contains(&count) { FOR_EVERY_INPUT[0]() } else { echo(number) }
    });
    let job = Job::new(&server.client(Options::new()));
    assert_eq!(job.run(inputs(100), check).await.unwrap().answered, 100);
}

#[tokio::test(start_paused = true)]
async fn what_meets_one_input_is_that_inputs_alone() {
    let for_one =
        FOR_EVERY_INPUT.into_iter().chain([(|| failure(404, "No such file.")) as fn() -> _]);
    for respond in for_one {
        for (bad, concurrency) in [(0, 1), (0, 8), (17, 8), (39, 1), (39, 8)] {
            let (server, log) =
                Server::live(move |it| if it == bad { respond() } else { echo(it) });
            let job = Job::new(&server.client(Options::new())).concurrency(concurrency);
            let job = job.journal(new_journal("one-input"));
            let first = job.run(|| inputs(40), check).await.unwrap();
            assert_eq!((first.answered, first.can_retry), (39, 0), "{bad} of {concurrency}");
            log.take();
            assert_eq!((job.run(|| inputs(40), check).await.unwrap(), log.take()), (first, vec![]));

            job.retry_failures().run(|| inputs(40), check).await.unwrap();
            assert!(log.take().iter().map(|asked| *asked == bad).eq(
                [true; 3].into_iter().take(if respond().body().contains("-1") { 3 } else { 1 })
            ));
        }
    }
}

#[tokio::test(start_paused = true)]
async fn many_quick_rejections_do_not_stop_a_job_whose_answers_are_slow() {
    let (mut server, _) =
        Server::live(|it| if it % 3 > 0 { failure(400, "No.") } else { echo(it) });
    server.1 = Duration::from_secs(30);
    let job = Job::new(&server.client(Options::new())).concurrency(64);
    assert_eq!(job.run(inputs(300), check).await.unwrap().answered, 100);
}

#[tokio::test(start_paused = true)]
async fn inputs_that_always_fail_do_not_keep_a_later_run_from_new_ones() {
    let (server, _) =
        Server::live(|it| if it < 200 && it % 4 == 0 { failure(500, "Oops.") } else { echo(it) });
    let job = Job::new(&server.client(Options::new())).journal(new_journal("old-failures"));
    assert_eq!(job.run(|| inputs(200), check).await.unwrap().can_retry, 50);
    let summary = job.run(|| inputs(210), check).await.unwrap();
    assert_eq!((summary.answered, summary.can_retry), (160, 50));
}

#[tokio::test(start_paused = true)]
async fn a_long_run_of_bad_inputs_needs_a_higher_limit() {
    let (server, _) =
        Server::live(|it| if it < 30 { failure(403, "Not yours.") } else { echo(it) });
    let job = Job::new(&server.client(Options::new()));
    let stopped = job.run(inputs(50), |_| panic!()).await.unwrap_err();
    assert!(stopped.to_string().contains("max_failures_in_a_row"), "{stopped}");
    let summary = job.max_failures_in_a_row(40).run(inputs(50), check).await.unwrap();
    assert_eq!((summary.answered, summary.failed["auth"]), (20, 30));
}

#[tokio::test(start_paused = true)]
async fn a_server_that_hangs_or_refuses_all_holds_a_job_for_minutes() {
    let (mut hanging, _) = Server::live(echo);
    hanging.1 = Duration::from_secs(100_000);
    let (refusing, _) = Server::live(|_| failure(429, "Slow down."));
    for (server, kind) in [(hanging, ErrorKind::Timeout), (refusing, ErrorKind::RateLimited)] {
        for concurrency in [8, 200] {
            let start = Instant::now();
            let job = Job::new(&server.client(Options::new())).concurrency(concurrency);
            assert_eq!(job.run(inputs(2000), check).await.unwrap_err().reason.kind(), kind);
            assert!(start.elapsed().as_secs() < 21 * 60, "{:?}", start.elapsed());
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_wave_that_meets_only_calls_that_had_to_wait_is_not_final() {
    let start = Instant::now();
    let (server, _) = Server::live(move |number| {
        let mut limited = failure(429, "Slow down.");
        limited.headers_mut().insert("retry-after", 30.into());
        match start.elapsed().as_secs() {
            30.. => FOR_EVERY_INPUT[0](),
            _ if number % 8 == 0 => limited,
            _ => echo(number),
        }
    });
    let summary = Job::new(&server.client(Options::new())).run(inputs(80), check).await.unwrap();
    assert_eq!((summary.answered, summary.can_retry), (70, 10));
}

#[tokio::test(start_paused = true)]
async fn inputs_that_always_hang_do_not_stop_the_others() {
    struct Hanging(Server);

    impl Transport for Hanging {
        fn send(
            &self,
            request: http::Request<Vec<u8>>,
        ) -> BoxFuture<'_, std::io::Result<http::Response<Body>>> {
            let hangs = String::from_utf8_lossy(request.body()).contains("07.");
            if hangs { Box::pin(std::future::pending()) } else { self.0.send(request) }
        }
    }
    let server = Server::live(echo).0;
    let client = server.client(Options::new()).transport(Hanging(server));
    let summary = Job::new(&client).run(inputs(2000), check).await.unwrap();
    assert_eq!((summary.answered, summary.failed["timeout"]), (1981, 19));
}
