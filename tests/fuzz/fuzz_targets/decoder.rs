//! An input is the API, a chunk size and a size limit, a byte each, and then a response's body.

#![no_main]

use libfuzzer_sys::fuzz_target;
use serde::Deserialize;
use structout::api::{self, Any, Api};
use structout::stream::{Decoder, Event};
use structout::tools::Turn;
use structout::{Request, Tools};

#[derive(Debug, Deserialize, Tools)]
enum Tool {
    /// The recordings call it.
    GetUserCountry,
}

fuzz_target!(|input: &[u8]| {
    let [api, size, limit, body @ ..] = input else { return };
    // A whole body with a `message` can come in place of a Chat stream.
    let (api, ends): (Any, &[&str]) = match api % 4 {
        0 => (api::Anthropic::new("key").into(), &["stop_reason"]),
        1 => (
            api::Compatible::new("http://127.0.0.1", "").into(),
            &["finish_reason", "[DONE]", "message"],
        ),
        2 => (api::OpenAiResponses::new("key").into(), &["completed"]),
        _ => (api::Gemini::new("key").into(), &["finishReason"]),
    };
    let limit = usize::from(*limit) * 100;
    let whole = decode(&api, limit, [body]);
    assert_eq!(whole, decode(&api, limit, body.chunks(usize::from(*size) + 1)));

    // An escape can spell the sign of an end in other bytes.
    let text = String::from_utf8_lossy(body);
    let may_have_ended = text.contains("\\u00") || ends.iter().any(|end| text.contains(end));
    assert!(whole.1.is_err() || may_have_ended, "a value with no sign of an end");
});

type Outcome = (Vec<Event>, Result<String, String>);

fn decode<'a>(api: &Any, limit: usize, chunks: impl IntoIterator<Item = &'a [u8]>) -> Outcome {
    let request = Request::text("m").tools::<Tool>().user("Hello.");
    let mut decoder = Decoder::new(api, &request, &http::Response::new(())).max_bytes(limit);
    let events = chunks.into_iter().flat_map(|chunk| decoder.push(chunk).to_vec()).collect();
    let outcome = match decoder.finish() {
        Err(error) => {
            Err(format!("{error} {:?}", (error.kind(), error.raw_output(), error.usage())))
        }
        Ok(reply) => Ok(match reply.value {
            Turn::Answer(text) => format!("{text:?} {:?}", reply.usage),
            Turn::Calls(calls, mut results) => {
                calls.iter().for_each(|call| results.ok(&call.id, "done"));
                let next =
                    api.encode(&request.with_results(results)).expect("a turn can be echoed");
                String::from_utf8(next.into_body()).expect("a body is JSON")
            }
        }),
    };
    (events, outcome)
}
