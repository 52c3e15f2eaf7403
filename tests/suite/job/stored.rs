//! Journals that earlier releases wrote.

use std::collections::BTreeMap;
use std::fs;
use std::net::Ipv4Addr;

use serde::{Deserialize, Serialize};
use serde_json::json;
use structout::client::Options;
use structout::job::{Input, Job};
use structout::{Request, StructuredOutput};

use super::{Response, Server, assert_refused, check, echo, inputs, message, new_journal, request};

#[tokio::test(start_paused = true)]
async fn the_records_of_the_first_triage_are_continued() {
    let ((server, log), path) = (Server::live(echo), new_journal("first-triage"));
    let old = r#"{"line":4,"id":12345678901234567890,"outcome":"ticket","ticket":{"number":4},"usage":{"input_tokens":7,"output_tokens":3,"cache_read_tokens":0,"cache_write_tokens":0,"reasoning_tokens":0}}
{"line":1,"id":null,"outcome":"auth","error":"the provider denied access (HTTP 401); check the key and its permissions"}
{"line":2,"id":null,"outcome":"refused","error":"the model declined"}
{"line":6,"id":null,"outcome":"bad_input","error":"the line is not a JSON object"}
{"line":7,"id":null,"outc"#;
    fs::write(&path, old).unwrap();
    let input = |line: u64| match line {
        6 => Input::unusable(None, "the line is not a JSON object").line(line),
        _ => Input::new((line == 4).then_some(12345678901234567890u64), request(line as i64))
            .line(line),
    };
    let job = Job::new(&server.client(Options::new())).journal(&path).answer_key("ticket");
    let summary = job.run(|| [1, 2, 4, 6, 7].map(input), drop).await.unwrap();
    assert_eq!((summary.answered, summary.usage.total(), log.take()), (3, 40, vec![1, 7]));
    assert_eq!(Vec::from_iter(summary.failed), [("bad_input", 1), ("refused", 1)]);
}

/// It has an answer, and an open batch for the second input.
const WITH_OUTPUT_HASHES: &str = include_str!("../../stored/journal-1-output-hash/orders.jsonl");

/// An order. It has each kind of shape and rule that goes into the hash.
#[derive(Debug, Deserialize, Serialize, StructuredOutput)]
#[structout(providers(openai, anthropic), max_depth = 2)]
struct Order {
    /// As printed.
    #[structout(range(min = 0.5, max = 1e3), multiple_of = 0.5)]
    number: f64,
    #[structout(choice = "teams")]
    team: Option<String>,
    #[structout(length(max = 3), unique, inner(pattern = "^[a-z]+$"))]
    tags: Vec<String>,
    #[structout(reshape)]
    sizes: BTreeMap<String, (u8, bool)>,
    #[structout(format = "date")]
    due: Option<String>,
    origin: Option<Ipv4Addr>,
    payment: Option<Payment>,
    #[serde(default)]
    parts: Vec<Order>,
}

#[derive(Debug, Deserialize, Serialize, StructuredOutput)]
#[serde(tag = "by", content = "with")]
enum Payment {
    /// On delivery.
    Cash,
    Voucher(String),
}

#[tokio::test(start_paused = true)]
async fn output_hashes_stay_as_they_were_written() {
    let path = new_journal("output-hashes");
    fs::write(&path, WITH_OUTPUT_HASHES).unwrap();
    let server = Server::new(|request| {
        let message = message(r#"{"number":2,"tags":[],"sizes":[],"parts":[]}"#, "end_turn");
        let result = json!({"type": "succeeded", "message": message});
        Ok(Response::new(match request.uri().path() {
            "/v1/messages/batches/b0" => r#"{"id":"b0","processing_status":"ended"}"#.to_owned(),
            "/v1/messages/batches/b0/results" => {
                json!({"custom_id": "sa4be60ed880ae8e2-2", "result": result}).to_string()
            }
            other => panic!("{other}"),
        }))
    });
    let job = Job::new(&server.client(Options::new())).journal(&path);
    let orders = |teams| {
        let request = Request::<Order>::new("claude-opus-5").choices(teams, ["sales"]);
        move || [1, 2].map(|id| (id, request.clone().user(format!("Number {id}."))))
    };
    assert_eq!(job.run(orders("teams"), drop).await.unwrap().answered, 2);

    let open_batch = WITH_OUTPUT_HASHES.split_once('\n').unwrap().1;
    fs::write(&path, open_batch).unwrap();
    let stopped = job.run(orders("owners"), drop).await.unwrap_err().to_string();
    assert!(stopped.contains("an open batch for another output type"), "{stopped}");
}

#[tokio::test(start_paused = true)]
async fn the_faults_of_a_check_are_told_as_they_were_stored() {
    let path = new_journal("stored-faults");
    fs::write(&path, include_str!("../../stored/journal-1-faults/round.jsonl")).unwrap();
    let server = Server::new(|request| {
        assert!(String::from_utf8_lossy(request.body()).contains("/number: is 7, at look-up 1"));
        Ok(echo(0))
    });
    let job = Job::new(&server.client(Options::new())).journal(&path);
    assert_eq!(job.run(|| inputs(1), check).await.unwrap().answered, 1);
}

/// It has answers for 0, 1 and 3, a final failure for 2, and an open batch for 4 and 5.
const VERSION_1: &str = include_str!("../../stored/journal-1/numbers.jsonl");

/// A service whose batch `b0` has ended with the answers for these requests, and that answers live calls.
fn ended_batch(journal: &str, requests: [(u64, i64); 2]) -> Server {
    let tag = journal.rsplit_once(r#""tag":""#).unwrap().1.split_once('"').unwrap().0.to_owned();
    Server::new(move |request| {
        let line = |(place, number)| {
            let message = message(&json!({"number": number}).to_string(), "end_turn");
            let result = json!({"type": "succeeded", "message": message});
            format!("{}\n", json!({"custom_id": format!("{tag}-{place}"), "result": result}))
        };
        Ok(Response::new(match request.uri().path() {
            "/v1/messages/batches/b0" => r#"{"id":"b0","processing_status":"ended"}"#.to_owned(),
            "/v1/messages/batches/b0/results" => requests.map(line).concat(),
            _ => {
                return Ok(echo(super::number_in(
                    &serde_json::from_slice(request.body()).unwrap(),
                )));
            }
        }))
    })
}

fn of<const N: usize>(numbers: [i64; N]) -> impl Fn() -> [(i64, Request<super::Echo>); N] {
    move || numbers.map(|number| (number, request(number)))
}

#[tokio::test(start_paused = true)]
async fn version_1_goes_on_from_any_point_of_its_migration() {
    let path = new_journal("migrated");
    fs::write(&path, VERSION_1).unwrap();
    let job =
        Job::new(&ended_batch(VERSION_1, [(5, 4), (6, 5)]).client(Options::new())).journal(&path);
    let moved = job.run(of([5, 4, 3, 2, 1, 0]), check).await.unwrap_err();
    assert_refused(moved, "run it once with the inputs that it was written for");
    assert_eq!(fs::read_to_string(&path).unwrap(), VERSION_1);

    let summary = job.run(|| inputs(6), check).await.unwrap();
    assert_eq!((summary.answered, summary.failed["refused"], summary.usage.total()), (5, 1, 90));
    let whole = fs::read_to_string(&path).unwrap();
    for (end, _) in whole.match_indices('\n').filter(|(end, _)| *end >= VERSION_1.len()) {
        fs::write(&path, &whole[..=end]).unwrap();
        assert_eq!(job.run(|| inputs(6), check).await.unwrap(), summary);
        assert_eq!(job.run(of([5, 4, 3, 2, 1, 0]), check).await.unwrap(), summary);
    }
}

#[tokio::test(start_paused = true)]
async fn version_1_takes_inputs_that_have_moved_since() {
    let path = new_journal("migrated-moved");
    let outcomes = String::from_iter(VERSION_1.split_inclusive('\n').take(4));
    fs::write(&path, &outcomes).unwrap();
    let (server, log) = Server::live(echo);
    let job = Job::new(&server.client(Options::new())).journal(&path);
    assert_eq!(job.run(of([3, 1]), check).await.unwrap().answered, 2);
    assert_eq!(fs::read_to_string(&path).unwrap(), outcomes);

    let other_model = || [(0, Request::<super::Echo>::new("claude-haiku-5").user("Number 0."))];
    assert_refused(job.run(other_model, check).await.unwrap_err(), "another model");
    assert_eq!(job.run(of([9, 3, 1]), check).await.unwrap().answered, 3);
    assert_eq!((job.run(of([2, 0, 9]), check).await.unwrap().answered, log.take()), (2, vec![9]));
}

/// That journal after its migration, with an input that was removed from its batch, a second input with
/// the id 0, and an open batch for 6 and 7.
#[tokio::test(start_paused = true)]
async fn version_3_opens_whole() {
    let journal = include_str!("../../stored/journal-3/numbers.jsonl");
    let path = new_journal("version-3");
    fs::write(&path, journal).unwrap();
    let job =
        Job::new(&ended_batch(journal, [(1, 6), (2, 7)]).client(Options::new())).journal(&path);
    let summary = job.run(of([7, 6, 5, 4, 3, 2, 1, 0, 0]), check).await.unwrap();
    assert_eq!(
        (summary.answered, summary.failed["refused"], summary.usage.total()),
        (8, 1, 9 * 15)
    );
}
