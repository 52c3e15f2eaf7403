use serde_json::{Value, json};
use structout::api::Api;
use structout::blocking::Client;
use structout::client::Options;
use structout::stream::{Decoder, Event, Update};
use structout::testing::Script;
use structout::tools::Turn;
use structout::{Error, ErrorKind, Reply};

use super::{ANSWER, Atlas, Place, api, call, client, reply, request, thinking};

type Decoded = Result<Reply<Turn<Place, Atlas>>, Error>;

/// It works a bit at a time, so that it shares no table with the library's.
fn checksum(bytes: &[u8]) -> [u8; 4] {
    let shift = |sum: u32, _| if sum & 1 == 1 { (sum >> 1) ^ 0xedb8_8320 } else { sum >> 1 };
    (!bytes.iter().fold(!0, |sum, &byte| (0..8).fold(sum ^ u32::from(byte), shift))).to_be_bytes()
}

fn prelude(whole: usize, headers: usize) -> Vec<u8> {
    let lengths = [whole, headers].map(|it| u32::try_from(it).unwrap().to_be_bytes()).concat();
    [&lengths[..], &checksum(&lengths)].concat()
}

fn frame(headers: &[u8], payload: &[u8]) -> Vec<u8> {
    let start =
        [&prelude(16 + headers.len() + payload.len(), headers.len()), headers, payload].concat();
    [&start[..], &checksum(&start)].concat()
}

fn strings(headers: &[(&str, &str)]) -> Vec<u8> {
    let header = |(name, value): &(&str, &str)| {
        [&[name.len() as u8], name.as_bytes(), &[7, 0, value.len() as u8], value.as_bytes()]
            .concat()
    };
    headers.iter().flat_map(header).collect()
}

fn event_headers(name: &str) -> Vec<u8> {
    strings(&[(":event-type", name), (":message-type", "event")])
}

fn event(name: &str, mut payload: Value) -> Vec<u8> {
    payload["p"] = "abcd".into();
    frame(&event_headers(name), payload.to_string().as_bytes())
}

fn start(index: u8, start: Value) -> Vec<u8> {
    event("contentBlockStart", json!({"contentBlockIndex": index, "start": start}))
}

fn delta(index: u8, delta: Value) -> Vec<u8> {
    event("contentBlockDelta", json!({"contentBlockIndex": index, "delta": delta}))
}

fn text(text: &str) -> Vec<u8> {
    delta(0, json!({"text": text}))
}

fn stop(reason: &str) -> Vec<u8> {
    event("messageStop", json!({"stopReason": reason}))
}

fn metadata() -> Vec<u8> {
    event("metadata", json!({"usage": parsed(&reply(json!([]), ""))["usage"]}))
}

fn parsed(response: &http::Response<Vec<u8>>) -> Value {
    serde_json::from_slice(response.body()).unwrap()
}

fn answer() -> Vec<u8> {
    let begin = event("messageStart", json!({"role": "assistant"}));
    let end = event("contentBlockStop", json!({"contentBlockIndex": 0}));
    [begin, text(r#"{"city":"K"#), text(r#"öln"}"#), end, stop("end_turn"), metadata()].concat()
}

fn decode<'a>(chunks: impl IntoIterator<Item = &'a [u8]>) -> (Vec<Event>, Decoded) {
    let mut decoder = Decoder::new(&api(), &request().tools::<Atlas>(), &http::Response::new(()));
    let events = chunks.into_iter().flat_map(|chunk| decoder.push(chunk).to_vec()).collect();
    (events, decoder.finish())
}

fn outcome(frames: &[Vec<u8>]) -> Decoded {
    decode(frames.iter().map(Vec::as_slice)).1
}

#[track_caller]
fn assert_answer(decoded: Decoded) {
    assert!(matches!(decoded.unwrap().value, Turn::Answer(place) if place.city == "Köln"));
}

#[test]
fn a_stream_gives_the_same_however_it_is_split() {
    let bytes = answer();
    let (expected, decoded) = decode([&*bytes]);
    let texts = [r#"{"city":"K"#, r#"öln"}"#].map(|text| Event::Text(text.into()));
    assert_eq!(expected, [&texts[..], &[Event::Usage(decoded.unwrap().usage)]].concat());
    let halves = (0..=bytes.len()).map(|at| vec![&bytes[..at], &bytes[at..]]);
    for chunks in halves.chain([bytes.chunks(1).collect()]) {
        let (events, decoded) = decode(chunks);
        assert_eq!(events, expected);
        assert_eq!(decoded.as_ref().unwrap().usage.input_tokens, 973);
        assert_answer(decoded);
    }
}

#[test]
fn any_changed_bit_fails_the_stream() {
    let bytes = answer();
    for bit in 0..bytes.len() * 8 {
        let mut damaged = bytes.clone();
        damaged[bit / 8] ^= 1 << (bit % 8);
        let error = decode([&*damaged]).1.unwrap_err();
        assert!(error.is_transient() && error.to_string().contains("checksum"), "{bit}: {error}");
    }
}

#[test]
fn a_stream_that_is_cut_before_its_stop_reason_gives_no_answer() {
    let bytes = answer();
    let stop_end = bytes.len() - metadata().len();
    for length in 0..bytes.len() {
        let decoded = decode([&bytes[..length]]).1;
        if length < stop_end {
            assert_eq!(decoded.unwrap_err().kind(), ErrorKind::Transport, "{length}");
        } else {
            assert_answer(decoded);
        }
    }
    let error = outcome(&[text(ANSWER), metadata()]).unwrap_err();
    assert_eq!((error.kind(), error.raw_output()), (ErrorKind::Transport, Some(ANSWER)));
    let resumed = outcome(&[text(ANSWER), stop("end_turn"), text("more"), metadata()]);
    assert_eq!(resumed.unwrap_err().kind(), ErrorKind::Transport);
    let twice = outcome(&[text(ANSWER), stop("guardrail_intervened"), stop("end_turn")]);
    assert_eq!(twice.unwrap_err().kind(), ErrorKind::Refused);
}

#[test]
fn a_frame_with_right_checksums_and_wrong_content_is_an_error() {
    let named = event_headers("contentBlockDelta");
    for (bad, words) in [
        (prelude(15, 0), "format"),
        (prelude(20, 5), "format"),
        (prelude(16 + (128 << 10) + 1, (128 << 10) + 1), "128 KiB"),
        (prelude(16 + (24 << 20) + 1, 0), "24 MiB"),
        (frame(b"", b"{}"), "format"),
        (frame(&named[..named.len() - 1], b"{}"), "format"),
        (frame(&[&named[..], b"\x01x\x0a"].concat(), b"{}"), "format"),
        (frame(&strings(&[(":message-type", "event")]), b"{}"), "format"),
        (frame(&named, b"lost"), "not a whole reply"),
        (frame(&named, b""), "not a whole reply"),
        (delta(1, json!({"toolUse": {"input": "{}"}})), "not a whole reply"),
        (delta(1, json!({"reasoningContent": {"redactedContent": "?"}})), "not a whole reply"),
    ] {
        let error = outcome(&[text(ANSWER), bad, stop("end_turn")]).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Protocol, "{error}");
        assert!(error.to_string().contains(words), "{error}");
    }
}

#[test]
fn headers_of_every_type_and_unknown_events_are_passed_over() {
    let lengths = [(0, 0), (1, 0), (2, 1), (3, 2), (4, 4), (5, 8), (6, 2), (8, 8), (9, 16)];
    let others =
        lengths.map(|(kind, length)| [vec![1, b'x', kind], vec![0; length]].concat()).concat();
    let last =
        frame(&[others, event_headers("messageStop")].concat(), br#"{"stopReason":"end_turn"}"#);
    let novel = [frame(&event_headers("novel"), b"\xff"), delta(0, json!({"novel": 1}))].concat();
    assert_answer(outcome(&[text(ANSWER), novel, last]));
}

#[test]
fn an_exception_in_a_stream_has_its_kind_and_keeps_the_text_so_far() {
    for (name, code, kind) in [
        ("throttlingException", "ThrottlingException", ErrorKind::RateLimited),
        ("validationException", "ValidationException", ErrorKind::BadRequest),
        ("internalServerException", "InternalServerException", ErrorKind::Server),
        ("modelStreamErrorException", "ModelStreamErrorException", ErrorKind::Server),
        ("serviceUnavailableException", "ServiceUnavailableException", ErrorKind::Server),
    ] {
        let headers = strings(&[(":message-type", "exception"), (":exception-type", name)]);
        for payload in [r#"{"message":"No more."}"#, "No more."] {
            let error = outcome(&[text("{"), frame(&headers, payload.as_bytes())]).unwrap_err();
            assert_eq!(
                (error.kind(), error.code(), error.provider_message(), error.raw_output()),
                (kind, Some(code), Some("No more."), Some("{"))
            );
        }
    }
    let headers = [(":message-type", "error"), (":error-code", "Fault"), (":error-message", "Oh.")];
    let error = outcome(&[frame(&strings(&headers), b"")]).unwrap_err();
    assert_eq!(
        (error.kind(), error.code(), error.provider_message()),
        (ErrorKind::Server, Some("Fault"), Some("Oh."))
    );
}

#[test]
fn thinking_and_calls_add_up_to_the_whole_response() {
    let reasoning = |index, piece| delta(index, json!({"reasoningContent": piece}));
    let frames = [
        reasoning(0, json!({"text": "Hm, "})),
        reasoning(0, json!({"text": "a river."})),
        reasoning(0, json!({"signature": "c2lnbmVk"})),
        reasoning(1, json!({"redactedContent": "AQ=="})),
        reasoning(1, json!({"redactedContent": "AgME"})),
        start(2, json!({"toolUse": {"toolUseId": "t1", "name": "find"}})),
        delta(2, json!({"toolUse": {"input": r#"{"river":"#}})),
        delta(2, json!({"toolUse": {"input": r#""Rhine"}"#}})),
        start(3, json!({"toolUse": {"toolUseId": "t2", "name": "locate"}})),
        stop("tool_use"),
        metadata(),
    ];
    let (events, decoded) = decode(frames.iter().map(Vec::as_slice));
    let [thought, redacted] = thinking();
    let calls = [call("t1", "find", json!({"river": "Rhine"})), call("t2", "locate", json!({}))];
    let whole = reply(json!([thought, redacted, calls[0], calls[1]]), "tool_use");
    assert_eq!(parsed(decoded.unwrap().response()), parsed(&whole));
    assert!(matches!(
        &events[..],
        [
            Event::ToolCall { index: 0, name, .. },
            Event::ToolArguments { index: 0, .. },
            Event::ToolArguments { index: 0, .. },
            Event::ToolCall { index: 1, .. },
            Event::Usage(_),
        ] if name == "find"
    ));
}

#[test]
fn a_hosted_tool_is_no_call_and_cited_text_is_the_answer() {
    let hosted = json!({"toolUseId": "s1", "name": "nova_grounding", "type": "server_tool_use"});
    let frames = [
        text("Searching."),
        start(1, json!({"toolUse": hosted})),
        start(2, json!({"toolResult": {"toolUseId": "s1"}})),
        delta(2, json!({"toolResult": [{"text": "Found."}]})),
        start(3, json!({"image": {"format": "png"}})),
        delta(3, json!({"image": {"source": {"bytes": "AQID"}}})),
        delta(4, json!({"text": ANSWER})),
        delta(4, json!({"citation": {"title": "Atlas"}})),
        stop("end_turn"),
    ];
    let (events, decoded) = decode(frames.iter().map(Vec::as_slice));
    assert_eq!(
        events,
        [Event::Text("Searching.".into()), Event::Restart, Event::Text(ANSWER.into())]
    );
    let body = parsed(decoded.as_ref().unwrap().response());
    let expected = [
        json!({"toolResult": {"toolUseId": "s1", "content": [{"text": "Found."}]}}),
        json!({"image": {"format": "png", "source": {"bytes": "AQID"}}}),
        json!({"citationsContent": {"content": [{"text": ANSWER}], "citations": [{"title": "Atlas"}]}}),
    ];
    assert_eq!(body["output"]["message"]["content"].as_array().unwrap()[2..], expected);
    assert_answer(decoded);
}

#[test]
fn a_whole_body_in_place_of_a_stream_is_read() {
    assert_answer(decode(reply(json!([{"text": ANSWER}]), "end_turn").body().chunks(5)).1);
}

#[test]
fn a_long_frame_in_single_bytes_is_read_in_linear_time() {
    let long = "a".repeat(1 << 20);
    let bytes = [text(&json!({"city": long}).to_string()), stop("end_turn")].concat();
    let began = std::time::Instant::now();
    let decoded = decode(bytes.chunks(1)).1;
    assert!(matches!(decoded.unwrap().value, Turn::Answer(place) if place.city == long));
    // Reading the frame anew for each byte would take hours.
    assert!(began.elapsed().as_secs() < 60);
}

#[test]
fn a_script_streams_its_pieces() {
    let pieces = [r#"{"city":"#, r#""Köln"}"#];
    let script = Script::new().answer_in_pieces(pieces);
    let updates: Vec<_> = client(&script).stream(&request()).map(Result::unwrap).collect();
    let [
        Update::Event(first),
        Update::Event(second),
        Update::Event(Event::Usage(_)),
        Update::Done(reply),
    ] = &updates[..]
    else {
        panic!("{updates:?}");
    };
    assert_eq!([first.clone(), second.clone()], pieces.map(|text| Event::Text(text.into())));
    assert_eq!((&*reply.value.city, reply.usage.output_tokens), ("Köln", 5));
    assert_eq!(script.requests()[0].uri(), api().encode_stream(&request()).unwrap().uri());
}

#[test]
fn the_usage_of_a_stream_that_is_cut_before_its_metadata_is_unknown() {
    let ended = |frames: &[Vec<u8>]| {
        let response = http::Response::builder()
            .header("content-type", "application/vnd.amazon.eventstream")
            .body(frames.concat());
        let (sender, billed) = std::sync::mpsc::channel();
        let options =
            Options::new().on_attempt(move |it| sender.send(it.is_perhaps_billed).unwrap());
        let script = Script::new().response(response.unwrap());
        let client = Client::with_options(api(), options).transport(script);
        let is_known = match client.stream(&request()).last().unwrap() {
            Ok(Update::Done(reply)) => reply.is_usage_complete,
            Ok(update) => panic!("{update:?}"),
            Err(error) => error.usage().is_some(),
        };
        (is_known, billed.recv().unwrap())
    };
    for reason in ["end_turn", "max_tokens"] {
        assert_eq!(ended(&[text(ANSWER), stop(reason), metadata()]), (true, false));
        assert_eq!(ended(&[text(ANSWER), stop(reason)]), (false, true));
    }
    assert!(!outcome(&[text(ANSWER), stop("end_turn")]).unwrap().is_usage_complete);
}
