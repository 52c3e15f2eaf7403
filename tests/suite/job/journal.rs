//! A job goes on from its journal, and never mixes two sets of inputs.

use std::fs;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use structout::client::Options;
use structout::job::Job;
use structout::{Attachment, Request, StructuredOutput, api};

use super::{
    Echo, Response, Server, assert_refused, check, echo, failure, inputs, message, new_journal,
    records, request,
};

#[tokio::test(start_paused = true)]
async fn a_journal_that_is_cut_anywhere_is_finished_with_no_second_payment() {
    let ((server, log), path) = (Server::live(echo), new_journal("cut"));
    let job = Job::new(&server.client(Options::new())).journal(&path);
    job.run(|| inputs(4), check).await.unwrap();
    let whole = fs::read(&path).unwrap();
    for length in (0..=whole.len())
        .filter(|at| at % 7 == 0 || whole[at - 1..].iter().take(2).any(|it| *it == b'\n'))
    {
        fs::write(&path, &whole[..length]).unwrap();
        log.take();
        let mut replayed = 0;
        let summary =
            job.run(|| inputs(4), |it| replayed += usize::from(it.is_from_journal)).await.unwrap();
        let kept = whole.iter().take(length + 1).filter(|byte| **byte == b'\n').count();
        assert_eq!((replayed, log.take().len(), records(&path).len()), (kept, 4 - kept, 4));
        assert_eq!((summary.answered, summary.usage.total()), (4, 60));
    }
}

#[tokio::test(start_paused = true)]
async fn only_what_can_still_succeed_is_tried_again() {
    let path = new_journal("again");
    let (first, _) = Server::live(|number| match number {
        0 => failure(500, "Oops."),
        1 => Response::new(message("{", "max_tokens").to_string()),
        _ => echo(number),
    });
    Job::new(&first.client(Options::new())).journal(&path).run(|| inputs(3), check).await.unwrap();
    let (second, log) = Server::live(echo);
    let job = Job::new(&second.client(Options::new())).journal(&path);
    assert_eq!(job.run(|| inputs(4), check).await.unwrap().failed["truncated"], 1);
    assert_eq!(log.take(), [0, 3]);
    let roomier = || inputs(4).map(|(id, request)| (id, request.max_tokens(9000)));
    assert_eq!((job.run(roomier, check).await.unwrap().answered, log.take()), (4, vec![1]));
}

#[tokio::test(start_paused = true)]
async fn other_inputs_another_run_and_another_file_are_refused_before_anything_is_sent() {
    let ((server, log), path) = (Server::live(echo), new_journal("changed"));
    let job = Job::new(&server.client(Options::new())).journal(&path);
    job.run(|| inputs(3), check).await.unwrap();
    let whole = fs::read_to_string(&path).unwrap();
    let without_first = whole.split_once('\n').unwrap().1;
    fs::write(&path, without_first).unwrap();
    log.take();
    let changed = || inputs(2).chain([(2, request(7))]);
    assert_refused(job.run(changed, check).await.unwrap_err(), "1 for another prompt");
    assert_eq!(
        (log.take(), fs::read_to_string(&path).unwrap()),
        (vec![], without_first.to_owned())
    );

    let (first, second) =
        tokio::join!(biased; job.run(|| inputs(3), check), job.run(|| inputs(3), check));
    assert_refused(second.unwrap_err(), "in use");
    assert_eq!((first.unwrap().answered, log.take()), (3, vec![0]));

    for (text, cause) in [
        ("notes with no line end", "line 1 is not a record"),
        ("{\"id\":1,\"report\":\"An input.\"}\n", "line 1 is not a record"),
        (&whole.replace('\n', "\r"), "line 1 is not a record"),
        (&whole.replacen("\n{", "\n", 1), "line 2 is not a record"),
        (whole.replace("\"version\":3", "\"version\":4").lines().next().unwrap(), "later release"),
        (&whole.replace("\"number\":1", "\"number\":-1"), "does not take"),
    ] {
        fs::write(&path, text).unwrap();
        assert_refused(job.run(|| inputs(3), check).await.unwrap_err(), cause);
        assert_eq!(fs::read_to_string(&path).unwrap(), text);
    }
    fs::write(&path, format!("\u{feff}{}", whole.replace('\n', "\r\n\r\n"))).unwrap();
    assert_eq!((job.run(|| inputs(3), check).await.unwrap().answered, log.take()), (3, vec![]));
}

#[tokio::test(start_paused = true)]
async fn a_dropped_run_pays_twice_only_for_its_calls_in_flight() {
    let ((server, log), path) = (Server::live(echo), new_journal("dropped"));
    let job = Job::new(&server.client(Options::new())).journal(&path);
    let mut kills = 0;
    while tokio::time::timeout(Duration::from_millis(50), job.run(|| inputs(100), check))
        .await
        .is_err()
    {
        kills += 1;
    }
    assert!(kills > 3 && log.take().len() <= 100 + 8 * kills);
    assert_eq!(records(&path).len(), 100);
}

#[tokio::test(start_paused = true)]
async fn a_value_comes_back_whole_whatever_its_serializer_leaves_out() {
    #[derive(Deserialize, Serialize, StructuredOutput)]
    struct Secret {
        #[serde(default, skip_serializing)]
        number: i64,
    }
    let job = Job::new(&Server::live(echo).0.client(Options::new())).journal(new_journal("secret"));
    for _ in 0..2 {
        let one = || [("a", Request::<Secret>::new("claude-opus-5").user("Number 7."))];
        job.run(one, |outcome| assert_eq!(outcome.result.unwrap().number, 7)).await.unwrap();
    }
}

#[tokio::test(start_paused = true)]
async fn the_same_texts_in_another_arrangement_are_another_input() {
    let new = || Request::<Echo>::new("claude-opus-5");
    let image = |kind| request(0).attach(Attachment::image(kind, "bytes"));
    let pairs = [
        (new().system("A.").user("Number 0."), new().user("A.").user("Number 0.")),
        (request(0).assistant("A.").user("B."), request(0).user("A.").user("B.")),
        (
            request(0).user("A.").assistant("B.").user("C."),
            request(0).assistant("A.").user("B.").user("C."),
        ),
        (image("image/png"), image("image/gif")),
        (request(0).choices("a", [("x", "Good.")]), request(0).choices("a", [("x", "Bad.")])),
        (
            request(0).choices("a", ["x", "y"]).choices("b", ["z"]),
            request(0).choices("a", ["x"]).choices("b", ["y", "z"]),
        ),
    ];
    let client = Server::live(echo).0.client(Options::new());
    for (first, second) in pairs {
        let job = Job::new(&client).journal(new_journal("arranged"));
        job.run(|| [(0, first.clone())], drop).await.unwrap();
        let stopped = job.run(|| [(0, second.clone())], drop).await.unwrap_err();
        assert_refused(stopped, "another prompt");
    }
    let job = Job::new(&client).journal(new_journal("arranged"));
    job.run(|| inputs(1), check).await.unwrap();
    let as_text = || [(0, Request::text("claude-opus-5").user("Number 0."))];
    assert_refused(job.run(as_text, drop).await.unwrap_err(), "another prompt");
}

#[tokio::test(start_paused = true)]
async fn a_failure_is_tried_again_once_the_schema_is_prompted() {
    let text = r#"Here it is: {"number":0}"#;
    let (server, _) = Server::live(|_| Response::new(message(text, "end_turn").to_string()));
    let job = Job::new(&server.client(Options::new())).journal(new_journal("prompted"));
    assert_eq!(job.run(|| inputs(1), check).await.unwrap().failed["invalid"], 1);
    assert_eq!(job.run(|| [(0, request(0).prompted())], check).await.unwrap().answered, 1);
}

#[tokio::test(start_paused = true)]
async fn what_only_a_fallback_rejected_is_tried_again() {
    let mut replies = [failure(500, "Oops."), failure(400, "Not supported."), echo(0)].into_iter();
    let (server, _) = Server::live(move |_| replies.next().unwrap());
    let client = server.client(Options::new().retries(0));
    let client = client.fall_back_within(api::Anthropic::new("key"), "other");
    let job = Job::new(&client).journal(new_journal("fallback"));
    assert_eq!(job.run(|| inputs(1), check).await.unwrap().failed["server"], 1);
    assert_eq!(job.run(|| inputs(1), check).await.unwrap().answered, 1);
}

/// Runs one input whose type is declared by these tokens.
macro_rules! run_as {
    ($job:expr, $name:ident, $($item:item)*) => {{
        $(#[derive(Deserialize, Serialize, StructuredOutput)] $item)*
        $job.run(|| [(0, Request::<$name>::new("claude-opus-5").user("Number 0."))], drop).await
    }};
}

#[tokio::test(start_paused = true)]
#[rustfmt::skip]
async fn an_answer_is_not_given_for_another_type_that_would_take_it() {
    let (server, log) = Server::live(echo);
    let job = Job::new(&server.client(Options::new())).journal(new_journal("retyped"));
    run_as!(job, Score, struct Score { number: i64 }).unwrap();
    for ended in [
        run_as!(job, Age, struct Age { number: i64 }),
        run_as!(job, Score, #[doc = "In percent."] struct Score { number: i64 }),
        run_as!(job, Score, struct Score { #[doc = "Of faults."] number: i64 }),
        run_as!(job, Score, struct Score { #[structout(range(max = 9))] number: i64 }),
        run_as!(job, Score, struct Score { number: i64, reason: Option<String> }),
        run_as!(job, Score, struct Score { number: Option<i64> }),
        run_as!(job, Score, struct Score { number: f64 }),
    ] {
        assert_refused(ended.unwrap_err(), "another output type");
    }
    // The same type asks the same wherever it is declared.
    assert_eq!(run_as!(job, Score, struct Score { number: i64 }).unwrap().answered, 1);
    assert_eq!(log.take(), [0]);
}

#[tokio::test(start_paused = true)]
#[rustfmt::skip]
async fn a_failure_is_tried_again_for_another_type() {
    let job = Job::new(&Server::live(echo).0.client(Options::new())).journal(new_journal("mended"));
    assert_eq!(run_as!(job, Score, struct Score { number: bool }).unwrap().failed["invalid"], 1);
    assert_eq!(run_as!(job, Score, struct Score { number: i64 }).unwrap().answered, 1);
}

#[tokio::test(start_paused = true)]
async fn lists_of_choices_cannot_trade_names() {
    let job = Job::new(&Server::live(echo).0.client(Options::new())).journal(new_journal("traded"));
    let named = |a, b| move || [(0, request(0).choices(a, ["x", "y"]).choices(b, ["x", "z"]))];
    job.run(named("from", "to"), check).await.unwrap();
    assert_refused(job.run(named("to", "from"), check).await.unwrap_err(), "other choices");
}

#[tokio::test(start_paused = true)]
#[rustfmt::skip]
async fn a_record_with_no_hashes_must_be_what_its_type_would_write() {
    let ((server, log), path) = (Server::live(echo), new_journal("unhashed"));
    let job = Job::new(&server.client(Options::new())).journal(&path).answer_key("ticket");
    let record = r#"{"line":1,"id":0,"outcome":"ticket","ticket":{"number":4,"team":"Sales"}}"#;
    fs::write(&path, record).unwrap();
    for ended in [
        run_as!(job, A, struct A { number: i64 }),
        run_as!(job, A, struct A { number: i64, team: String, note: Option<String> }),
        run_as!(job, A, struct A { number: i64, team: B } enum B { Billing, #[serde(other)] Other }),
    ] {
        assert_refused(ended.unwrap_err(), "does not take as it is");
    }
    let summary = run_as!(job, A, struct A { team: B, number: u8 } enum B { Sales }).unwrap();
    assert_eq!((summary.answered, log.take()), (1, vec![]));
}
