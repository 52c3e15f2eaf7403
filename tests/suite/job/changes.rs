//! Inputs are known by their ids, and an answer is given only for the request that it was for.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use structout::client::Options;
use structout::job::{Input, Job};
use structout::{CheckError, ErrorKind, Request, api};

use super::{Echo, Server, assert_refused, check, echo, failure, inputs, new_journal, request};

#[tokio::test(start_paused = true)]
async fn inputs_can_be_added_removed_and_reordered() {
    let (server, log) = Server::live(echo);
    let job = Job::new(&server.client(Options::new())).journal(new_journal("by-id"));
    let of = |numbers: Vec<i64>| move || numbers.clone().into_iter().map(|it| (it, request(it)));
    // So many inputs take the index from memory to its file.
    job.run(of((100..12_000).collect()), check).await.unwrap();
    log.take();
    let summary = job.run(of((98..11_000).rev().collect()), check).await.unwrap();
    assert_eq!((summary.answered, log.take()), (10_902, vec![98, 99]));
    let summary = job.run(of(vec![11_999, 5, 98]), check).await.unwrap();
    assert_eq!((summary.answered, summary.usage.total(), log.take()), (3, 11_903 * 15, vec![5]));
}

#[tokio::test(start_paused = true)]
async fn an_input_with_no_answer_can_be_changed() {
    let (server, log) =
        Server::live(|it| if it == 77 { failure(413, "Too long.") } else { echo(it) });
    let job = Job::new(&server.client(Options::new())).journal(new_journal("shortened"));
    let with = |last| move || inputs(3).chain([(3, request(last))]);
    assert_eq!(job.run(with(77), check).await.unwrap().failed["too_large"], 1);
    log.take();
    assert_eq!(job.run(with(77), check).await.unwrap().failed["too_large"], 1);
    assert_eq!((job.run(with(3), check).await.unwrap().answered, log.take()), (4, vec![3]));
}

#[tokio::test(start_paused = true)]
async fn a_changed_request_stops_the_job_until_its_answer_is_kept_or_asked_again() {
    type Changed = fn(i64) -> Request<Echo>;
    let changes: [(Changed, &str); 5] = [
        (|it| request(it).user("Quickly."), "another prompt"),
        (|it| Request::new("claude-haiku-5").user(format!("Number {it}.")), "another model"),
        (|it| request(it).field("system", "Be brief."), "another model"),
        (|it| request(it).check(is_large), "a check refuses"),
        (|it| request(it).check_async(async |echo| is_large(&echo)), "a check refuses"),
    ];
    fn is_large(echo: &Echo) -> Result<(), &'static str> {
        if echo.number < 100 { Err("is too small") } else { Ok(()) }
    }
    for (changed, cause) in changes {
        let path = new_journal("changed-request");
        let job = |offset| {
            let (server, log) = Server::live(move |number| echo(number + offset));
            (Job::new(&server.client(Options::new())).journal(&path), log)
        };
        job(0).0.run(|| inputs(5), check).await.unwrap();

        let (job, log) = job(100);
        let edited =
            || (0..6).map(|it| (it, if it % 2 == 1 && it < 5 { changed(it) } else { request(it) }));
        let stopped = job.run(edited, |_| panic!()).await.unwrap_err();
        assert!(stopped.to_string().contains("for 2 inputs: 2 "), "{stopped}");
        assert_refused(stopped, cause);
        assert_eq!(log.take(), [0; 0]);

        for (job, numbers, asked) in [
            (job.clone().keep_changed_answers(), [0, 1, 2, 3, 4, 105], vec![5]),
            (job.clone().ask_changed_again(), [0, 101, 2, 103, 4, 105], vec![1, 3]),
            (job, [0, 101, 2, 103, 4, 105], vec![]),
        ] {
            let mut given = [-1; 6];
            job.run(edited, |it| given[it.id as usize] = it.result.unwrap().number).await.unwrap();
            assert_eq!((given, log.take()), (numbers, asked), "{cause}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_token_limit_changes_no_answer() {
    let job = Job::new(&Server::live(echo).0.client(Options::new())).journal(new_journal("limit"));
    for request in [request(0), request(0).max_tokens(99), request(0).field("max_tokens", 77)] {
        assert_eq!(job.run(|| [(0, request.clone())], check).await.unwrap().usage.total(), 15);
    }
}

#[tokio::test(start_paused = true)]
async fn inputs_that_share_an_id_never_get_each_others_answers() {
    let (server, log) = Server::live(echo);
    let job = Job::new(&server.client(Options::new())).journal(new_journal("shared-id"));
    let from = |first| move || (first..3).map(|number| ("same", request(number)));
    job.run(from(0), drop).await.unwrap();
    let mut numbers = Vec::new();
    job.run(from(0), |it| numbers.push(it.result.unwrap().number)).await.unwrap();
    assert_eq!((numbers, log.take()), (vec![0, 1, 2], vec![0, 1, 2]));
    let keeping = job.keep_changed_answers();
    assert_refused(keeping.run(from(1), drop).await.unwrap_err(), "an id that inputs share");
}

#[tokio::test(start_paused = true)]
async fn an_input_that_is_unusable_for_a_while_keeps_its_answer() {
    let (server, log) = Server::live(echo);
    let job = Job::new(&server.client(Options::new())).journal(new_journal("unusable"));
    job.run(|| inputs(1), check).await.unwrap();
    let broken = || [Input::<i64, Echo>::unusable(0, "the file is locked")];
    assert_eq!(job.run(broken, check).await.unwrap().failed["bad_input"], 1);
    assert_eq!((job.run(|| inputs(1), check).await.unwrap().answered, log.take()), (1, vec![0]));
}

#[tokio::test(start_paused = true)]
async fn a_check_runs_once_on_each_stored_answer_and_its_failure_names_the_input() {
    let job =
        Job::new(&Server::live(echo).0.client(Options::new())).journal(new_journal("rechecked"));
    job.run(|| inputs(3), check).await.unwrap();
    let count = Arc::new(AtomicUsize::new(0));
    let checked = || {
        inputs(3).map(|(id, request)| {
            let count = Arc::clone(&count);
            let look_up = move |_: &Echo| match count.fetch_add(1, Ordering::Relaxed) {
                4 => Err(CheckError::failed("the database is down")),
                _ => Ok(()),
            };
            (id, request.check(look_up))
        })
    };
    job.run(checked, check).await.unwrap();
    let reason = job.run(checked, check).await.unwrap_err().reason;
    assert!(
        reason.kind() == ErrorKind::Check && reason.to_string().contains("input 1"),
        "{reason}"
    );
}

#[tokio::test(start_paused = true)]
async fn an_outcome_says_who_answered_and_what_it_took() {
    // The first model answers -1 three times, and the fallback then answers.
    let mut asked = 0;
    let (server, _) = Server::live(move |number| {
        asked += number;
        echo(if number == 1 && asked <= 3 { -1 } else { number })
    });
    let client =
        server.client(Options::new()).fall_back_within(api::Anthropic::new("key"), "second");
    let job = Job::new(&client).journal(new_journal("who"));
    for _ in 0..2 {
        let mut outcomes = Vec::new();
        let each = |it: structout::job::Outcome<_, _>| {
            outcomes.push((it.model.unwrap(), it.attempts, it.usage.total()));
        };
        let summary = job.run(|| inputs(2), each).await.unwrap();
        assert_eq!(outcomes, [("claude-opus-5".into(), 1, 15), ("second".into(), 4, 60)]);
        let totals = summary.usage_by_model.iter().map(|(model, usage)| (&**model, usage.total()));
        assert_eq!(Vec::from_iter(totals), [("claude-opus-5", 60), ("second", 15)]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_new_input_does_not_take_the_answer_of_one_with_its_id() {
    let job =
        Job::new(&Server::live(echo).0.client(Options::new())).journal(new_journal("in-front"));
    job.run(|| [("same", request(1))], drop).await.unwrap();
    let both = || [("same", request(2)), ("same", request(1))];
    let job = job.keep_changed_answers();
    assert_refused(job.run(both, drop).await.unwrap_err(), "an id that inputs share");
    let mut numbers = Vec::new();
    job.ask_changed_again().run(both, |it| numbers.push(it.result.unwrap().number)).await.unwrap();
    assert_eq!(numbers, [2, 1]);
}

#[tokio::test(start_paused = true)]
async fn an_outdated_answer_stays_until_a_new_one_has_come() {
    let path = new_journal("changed-back");
    let (server, log) = Server::live(echo);
    let job = Job::new(&server.client(Options::new())).journal(&path);
    job.run(|| inputs(30), check).await.unwrap();
    log.take();
    let rejecting = Server::new(|_| Ok(failure(400, "No."))).client(Options::new());
    for in_batches in [false, true] {
        let asking = Job::new(&rejecting).journal(&path).batch(in_batches).ask_changed_again();
        asking.run(|| inputs(30).map(|(id, it)| (id, it.user("Again."))), check).await.unwrap_err();
        assert_eq!(
            (job.run(|| inputs(30), check).await.unwrap().answered, log.take()),
            (30, vec![])
        );
    }
}
