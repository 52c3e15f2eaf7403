//! Journals that earlier releases wrote.

use std::collections::BTreeMap;
use std::fs;
use std::net::Ipv4Addr;

use serde::{Deserialize, Serialize};
use serde_json::json;
use structout::client::Options;
use structout::job::{Input, Job};
use structout::{Request, StructuredOutput};

use super::{Response, Server, check, echo, inputs, message, new_journal, request};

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
