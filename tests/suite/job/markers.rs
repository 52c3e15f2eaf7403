//! What a journal or a history holds of an `Option<Option<T>>` means the same in every version.

use std::fs;

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::json;
use structout::client::Options;
use structout::job::Job;
use structout::mode::Mode;
use structout::provider::Anthropic;
use structout::tools::{History, NoTools};
use structout::{Request, StructuredOutput, Tools};

use super::{Response, Server, message, new_journal};

#[derive(Debug, PartialEq, Deserialize, Serialize, StructuredOutput)]
struct Patch {
    note: Option<Option<String>>,
    #[serde(default, deserialize_with = "present")]
    #[structout(wire = Option<u32>)]
    due: Option<Option<u32>>,
    labels: Vec<String>,
    #[structout(quote = "page")]
    proof: String,
}

fn present<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Option<u32>>, D::Error> {
    Option::deserialize(from).map(Some)
}

fn patch(note: Option<Option<&str>>, due: Option<Option<u32>>, labels: &[&str]) -> Patch {
    Patch {
        note: note.map(|note| note.map(str::to_owned)),
        due,
        labels: labels.iter().map(|label| (*label).to_owned()).collect(),
        proof: "Take".into(),
    }
}

fn ask(id: usize) -> Request<Patch> {
    Request::new("claude-opus-5")
        .user(format!("Edit {id}: Take 15 mg."))
        .source("page", "Take 15 mg.")
}

/// The values in a journal of `count` inputs. Nothing can be sent.
async fn replayed<M: Mode<Patch, Anthropic>>(
    name: &str,
    journal: &str,
    count: usize,
    request: impl Fn(usize) -> Request<Patch, NoTools, M>,
) -> Vec<Patch> {
    let path = new_journal(name);
    fs::write(&path, journal).unwrap();
    let server = Server::new(|_| panic!("it has been answered"));
    let job = Job::new(&server.client(Options::new())).journal(&path);
    let mut values = Vec::new();
    let inputs = || (0..count).map(|id| (id, request(id)));
    job.run(inputs, |outcome| values.push(outcome.result.unwrap())).await.unwrap();
    values
}

/// These answers have strings as markers, prose, a comment and a quote that are refused today.
#[tokio::test(start_paused = true)]
async fn version_1_gives_the_values_that_it_gave() {
    let json = include_str!("../../stored/journal-1-markers/json.jsonl");
    assert_eq!(
        replayed("markers-1-json", json, 4, |id| ask(id).prompted()).await,
        [
            Patch { proof: "5 mg".into(), ..patch(Some(None), None, &[]) },
            patch(None, Some(None), &[]),
            patch(Some(None), Some(Some(7)), &[]),
            patch(Some(Some("a")), Some(Some(7)), &["x", "y"]),
        ]
    );
    let tags = include_str!("../../stored/journal-1-markers/tags.jsonl");
    assert_eq!(
        replayed("markers-1-tags", tags, 2, |id| ask(id).tags()).await,
        [patch(Some(None), Some(None), &["x"]), patch(Some(Some("a\n  b")), None, &[])]
    );
}

#[tokio::test(start_paused = true)]
async fn version_2_has_objects_as_markers() {
    let json = include_str!("../../stored/journal-2/json.jsonl");
    assert_eq!(
        replayed("markers-2", json, 2, |id| ask(id).prompted()).await,
        [patch(Some(None), None, &[]), patch(Some(Some("(clear)")), Some(None), &[])]
    );
}

#[tokio::test(start_paused = true)]
async fn a_batch_that_version_1_left_open_is_read_with_its_markers() {
    let path = new_journal("markers-open-batch");
    let inputs = || [(0, ask(0))];
    fs::write(&path, include_str!("../../stored/journal-1-markers/batch.jsonl")).unwrap();
    let id = "s5733dbddad4274e4-1";
    let ended = Server::new(move |request| {
        let answer = r#"{"note":"(clear)","due":null,"labels":[],"proof":"Take"}"#;
        let result = json!({"type": "succeeded", "message": message(answer, "end_turn")});
        Ok(Response::new(match request.uri().path().ends_with("results") {
            true => json!({"custom_id": id, "result": result}).to_string(),
            false => r#"{"id":"b0","processing_status":"ended"}"#.to_owned(),
        }))
    });
    let job = Job::new(&ended.client(Options::new())).journal(&path);
    let mut values = Vec::new();
    for _ in 0..2 {
        job.run(inputs, |outcome| values.push(outcome.result.unwrap())).await.unwrap();
    }
    assert_eq!(values, [(); 2].map(|()| patch(Some(None), Some(None), &[])));
}

#[test]
fn a_waiting_call_keeps_its_meaning_in_either_version_of_a_history() {
    #[derive(Debug, PartialEq, Deserialize, Tools)]
    enum Editor {
        /// Edits the note.
        Edit { note: Option<Option<String>> },
    }
    for stored in [
        include_str!("../../stored/history-1-markers/edit.json"),
        include_str!("../../stored/history-2/edit.json"),
    ] {
        let loaded: History = serde_json::from_str(stored).unwrap();
        let saved_again = serde_json::from_value(serde_json::to_value(&loaded).unwrap()).unwrap();
        for history in [loaded, saved_again] {
            let request = Request::text("claude-opus-5").tools::<Editor>().resume(&history);
            let (calls, _) = request.waiting_calls().unwrap();
            assert_eq!(calls[0].tool, Editor::Edit { note: Some(None) });
        }
    }
}
