use std::sync::Mutex;
use std::time::Duration;

use serde::Deserialize;
use structout::stream::{Event, Update};
use structout::testing::Script;
use structout::tools::{History, ToolError};
use structout::{Client, ErrorKind, Request, Streamable, StructuredOutput, api};

use super::{Desk, FIND, MAIL, REFUND, body, request};
use crate::api::{ANSWER, KEY};
use crate::client::{apis, scripted};

#[derive(Debug, Deserialize, StructuredOutput, Streamable)]
struct Note {
    text: String,
}

const PIECES: [&str; 3] = [r#"{"text":"On sh"#, "elf 3", r#"."}"#];
const STEPS: [&str; 11] = [
    "call 0 find",
    "call 1 refund",
    "call 2 mail",
    "result 1 rejected",
    "result 0 Done.",
    "result 2 Done.",
    "restart",
    "On sh",
    "On shelf 3",
    "On shelf 3.",
    "done: On shelf 3. for 20",
];

fn script() -> Script {
    Script::new()
        .calls([FIND, ("refund", r#"{"euros":999}"#), MAIL])
        .status(500, "")
        .answer_in_pieces(PIECES)
}

fn note() -> Request<Note, Desk> {
    Request::new("m").tools().user("Where is it?")
}

fn describe(update: Update<Note>, text: &Option<String>) -> Option<String> {
    Some(match update {
        Update::Event(Event::ToolCall { index, name, .. }) => format!("call {index} {name}"),
        Update::Event(Event::ToolResult { index, call, .. }) => {
            format!("result {index} {}", call.result().unwrap().unwrap_or("rejected"))
        }
        Update::Event(Event::Restart) => "restart".into(),
        Update::Event(Event::Text(_)) => text.clone().unwrap(),
        Update::Event(_) => return None,
        Update::Done(reply) => {
            format!("done: {} for {}", reply.value.text, reply.usage.input_tokens)
        }
    })
}

fn client(script: &Script) -> Client<api::Anthropic> {
    Client::new(api::Anthropic::new(KEY)).transport(script.clone())
}

fn results(history: &History) -> Vec<Option<Result<&str, &str>>> {
    history.calls().map(|call| call.result()).collect()
}

#[test]
fn a_blocking_loop_streams_calls_results_and_the_partial() {
    for api in apis() {
        let (mut steps, mut ran) = (Vec::new(), 0);
        let mut stream = scripted(api, &script()).run_stream(&note(), |_| {
            ran += 1;
            Ok("Done.")
        });
        while let Some(update) = stream.next() {
            steps.extend(describe(update.unwrap(), &stream.partial().text));
        }
        drop(stream);
        assert_eq!((steps, ran), (STEPS.map(String::from).to_vec(), 2));
    }
}

#[tokio::test]
async fn an_async_loop_streams_them_on_another_task() {
    let mut ran = Vec::new();
    let mut one_by_one = client(&script()).run_stream(&note(), async move |tool| {
        ran.push(tool);
        Ok("Done.")
    });
    let mut together = client(&script()).run_parallel_stream(&note(), async |_| Ok("Done."));
    let task = tokio::spawn(async move {
        let mut steps = Vec::new();
        while let Some(update) = one_by_one.next().await {
            steps.extend(describe(update.unwrap(), &one_by_one.partial().text));
        }
        while let Some(update) = together.next().await {
            steps.extend(describe(update.unwrap(), &together.partial().text));
        }
        steps
    });
    assert_eq!(task.await.unwrap(), [STEPS, STEPS].concat());
}

#[test]
fn a_streamed_loop_pauses_with_its_history() {
    let client = scripted(api::Gemini::new(KEY), &Script::new().calls([FIND, REFUND]));
    let error = client.run_stream(&note(), super::pause_refunds).finish().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Paused);
    assert_eq!(results(error.history().unwrap()), [Some(Ok("Shelf 3.")), None]);
}

#[test]
fn pieces_are_one_answer_where_nothing_streams() {
    for api in apis() {
        let client = scripted(api, &Script::new().answer_in_pieces(PIECES));
        assert_eq!(
            client.send(&Request::<Note>::new("m").user("Go.")).unwrap().value.text,
            "On shelf 3."
        );
    }
}

#[tokio::test]
async fn a_handler_can_change_what_it_borrows_or_owns() {
    let task = tokio::spawn(async {
        let mut log = Vec::new();
        let client =
            client(&Script::new().calls([MAIL, MAIL]).answer(ANSWER).calls([MAIL]).answer(ANSWER));
        let borrowing = async |tool| {
            tokio::task::yield_now().await;
            log.push(tool);
            Ok(log.len())
        };
        let first = client.run(&request(), borrowing).await.unwrap();
        // A closure that returns a future works too.
        client.run(&request(), |_| async { Ok(()) }).await.unwrap();
        (log, first.history().clone())
    });
    let (log, history) = task.await.unwrap();
    assert_eq!(
        (log, results(&history)),
        (vec![Desk::Mail, Desk::Mail], vec![Some(Ok("1")), Some(Ok("2"))])
    );
}

#[tokio::test]
async fn a_loop_whose_handler_borrows_can_be_spawned() {
    async fn look_up(shelf: &str, _: Desk) -> Result<&str, ToolError> {
        Ok(shelf)
    }
    let script =
        (0..4).fold(Script::new(), |script, _| script.calls([MAIL]).answer_in_pieces(PIECES));
    let task = tokio::spawn(async move {
        let (client, shelf, request) = (client(&script), String::from("Shelf 3."), note());
        let handler = async |tool| look_up(&shelf, tool).await;
        [
            client.run(&request, |tool| look_up(&shelf, tool)).await,
            client.run_parallel(&request, handler).await,
            client.run_stream(&request, handler).finish().await,
            client.run_parallel_stream(&request, handler).finish().await,
        ]
    });
    for reply in task.await.unwrap() {
        assert_eq!(results(reply.unwrap().history()), [Some(Ok("Shelf 3."))]);
    }
}

#[tokio::test(start_paused = true)]
async fn parallel_calls_overlap_and_their_results_keep_their_order() {
    let script = Script::new().calls([FIND, MAIL]).answer(ANSWER);
    let ended = Mutex::new(Vec::new());
    let handler = async |tool| {
        let seconds = if tool == Desk::Mail { 1 } else { 5 };
        tokio::time::sleep(Duration::from_secs(seconds)).await;
        ended.lock().unwrap().push(seconds);
        Ok(seconds)
    };
    client(&script).run_parallel(&request(), handler).await.unwrap();
    assert_eq!(*ended.lock().unwrap(), [1, 5]);
    let sent = &body(&script.requests()[1])["messages"][2]["content"];
    assert_eq!([&sent[0]["content"], &sent[1]["content"]], ["5", "1"]);
}

#[tokio::test(start_paused = true)]
async fn parallel_calls_that_ran_keep_their_results_beside_a_pause_or_a_failure() {
    let client = client(&Script::new().calls([REFUND, MAIL]).calls([REFUND, FIND, MAIL]));
    let handler = async |tool| {
        // All calls have started by the time that one ends.
        tokio::time::sleep(Duration::from_millis(20)).await;
        match tool {
            Desk::Refund { .. } => Err(ToolError::pause()),
            Desk::Find { .. } => Err(ToolError::stop("down")),
            Desk::Mail => Ok("Sent."),
        }
    };
    let paused = client.run_parallel(&request(), handler).await.unwrap_err();
    assert_eq!(
        (paused.kind(), results(paused.history().unwrap())),
        (ErrorKind::Paused, vec![None, Some(Ok("Sent."))])
    );

    let failed = client.run_parallel(&request(), handler).await.unwrap_err();
    let ran: Vec<_> = failed.history().unwrap().calls().map(|call| call.was_run()).collect();
    assert_eq!((failed.kind(), ran), (ErrorKind::Tool, vec![false, true, true]));
    assert!(failed.history().unwrap().calls().next().unwrap().is_waiting());
}

#[test]
fn a_result_has_the_index_of_its_call_when_a_server_repeats_another() {
    let start = |index, id, title| {
        let block = serde_json::json!({"type": "tool_use", "id": id, "name": "find", "input": {}});
        let delta = serde_json::json!({"type": "input_json_delta", "partial_json": format!(r#"{{"title":"{title}"}}"#)});
        format!(
            "data: {{\"type\":\"content_block_start\",\"index\":{index},\"content_block\":{block}}}\n\n\
             data: {{\"type\":\"content_block_delta\",\"index\":{index},\"delta\":{delta}}}\n\n"
        )
    };
    let end = r#"data: {"type":"message_delta","delta":{"stop_reason":"tool_use"}}"#.to_owned();
    let events = [start(0, "a", "A"), start(1, "a", "A"), start(2, "b", "B"), end].concat();
    let script = Script::new().response(http::Response::new(events)).answer_in_pieces(PIECES);
    let stream = scripted(api::Anthropic::new(KEY), &script).run_stream(&note(), |_| Ok(()));
    let indices = stream.filter_map(|update| match update.unwrap() {
        Update::Event(Event::ToolResult { index, .. }) => Some(index),
        _ => None,
    });
    assert_eq!(Vec::from_iter(indices), [0, 2]);
}

#[tokio::test(start_paused = true)]
async fn parallel_calls_keep_to_their_limit() {
    for (limit, seconds) in [(1, 5), (2, 3), (9, 1)] {
        let client = client(&Script::new().calls([MAIL; 5]).answer(ANSWER))
            .map_options(|options| options.max_parallel_calls(limit));
        let began = tokio::time::Instant::now();
        let handler = async |_| {
            tokio::time::sleep(Duration::from_secs(1)).await;
            Ok("Sent.")
        };
        let reply = client.run_parallel(&request(), handler).await.unwrap();
        assert_eq!(results(reply.history()), [Some(Ok("Sent.")); 5]);
        assert_eq!(began.elapsed().as_secs(), seconds);
    }
}
