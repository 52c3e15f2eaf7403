use structout::ErrorKind::{Invalid, Protocol, Refused, Server, Transport, Truncated};

use super::*;

#[track_caller]
fn assert_streams(wire: Wire, body: &str) {
    let (shown, outcome) = stream(wire, body);
    let value = outcome.unwrap_or_else(|error| panic!("{error}\n{body}")).value;
    assert_eq!((&*shown, value.n), (A, 5), "{body}");
}

/// A stream of `A` as far as its end, and its end.
fn halves(wire: Wire) -> (String, String) {
    let end = match wire {
        Wire::Anthropic => events::closing(wire, "end_turn"),
        Wire::Chat => finish("stop") + DONE,
        Wire::Responses => {
            event(json!({"type": "response.completed", "response": wire.finished(A)}))
        }
        Wire::Gemini => events::closing(wire, "STOP"),
    };
    (events::opening(wire) + &events::piece(wire, A), end)
}

#[test]
fn a_member_that_we_do_not_need_can_have_any_form() {
    let places = [
        (Wire::Anthropic, "model usage usage/output_tokens usage/iterations stop_details"),
        (Wire::Anthropic, "usage/output_tokens_details content/0/id content/0/name"),
        (Wire::Chat, "model usage usage/completion_tokens usage/prompt_tokens_details"),
        (Wire::Chat, "choices/0/message/reasoning choices/0/native_finish_reason"),
        (Wire::Responses, "model usage usage/input_tokens incomplete_details output/0/status"),
        (Wire::Gemini, "modelVersion responseId usageMetadata usageMetadata/promptTokenCount"),
        (Wire::Gemini, "promptFeedback candidates/0/finishMessage"),
    ];
    for (wire, paths) in places {
        for path in paths.split(' ') {
            for odd in
                [json!(-3), json!(0.5), json!("x"), json!([[]]), json!({"a": 1}), json!(true)]
            {
                let mut body = wire.finished(A);
                let place = path.split('/').fold(&mut body, |value, key| match key {
                    "0" => &mut value[0],
                    key => &mut value[key],
                });
                *place = odd;
                assert_eq!(decode(wire, &body).expect(path).value.n, 5);
            }
        }
    }
}

#[test]
fn blocks_choices_and_errors_that_say_nothing_to_us_are_passed_over() {
    let odd = json!({"type": "novel", "text": {}, "name": 1, "id": [], "content": "x"});
    let mut chat = Wire::Chat.finished(A);
    chat["choices"] = json!([chat["choices"][0], {"message": 1}]);
    chat["error"] = json!({"code": 0, "message": ""});
    for (wire, body) in [
        (Wire::Anthropic, json!({"stop_reason": "end_turn", "content": [odd, {}, text_block(A)]})),
        (
            Wire::Responses,
            json!({"status": "completed", "error": {}, "output": [odd, {}, message(A)]}),
        ),
        (Wire::Chat, chat),
    ] {
        assert_eq!(decode(wire, &body).unwrap().value.n, 5, "{wire:?}");
    }
}

#[test]
fn signs_of_life_and_odd_counts_do_not_fail_a_stream() {
    let counts = json!({"usage": {"completion_tokens": -3}, "usageMetadata": 1, "model": 1});
    for wire in Wire::ALL {
        let (start, end) = halves(wire);
        for data in [": keepalive", ": {", "ping", "null", "\"ping\"", "{}", &counts.to_string()] {
            assert_streams(wire, &format!("{start}data: {data}\n\n{end}"));
        }
        assert_streams(wire, &format!("{start}data: : keepalive\n{end}"));
    }
}

#[test]
fn a_stop_reason_ends_a_stream_and_nothing_less_does() {
    for wire in Wire::ALL {
        let (start, end) = halves(wire);
        let reason = end.split_inclusive("\n\n").next().unwrap();
        for end in [reason, reason.trim_end(), &format!("{reason}data: {{\"usa\n\n")] {
            assert_streams(wire, &(start.clone() + end));
        }
        for end in ["", &reason[..reason.len() - 3]] {
            assert_eq!(stream(wire, &(start.clone() + end)).1.unwrap_err().kind(), Transport);
        }
    }
    let went_on = finish("stop") + &delta(json!({"content": A}));
    assert_eq!(stream(Wire::Chat, &went_on).1.unwrap_err().kind(), Transport);
}

#[test]
fn the_body_counts_where_the_content_type_is_wrong() {
    for wire in Wire::ALL {
        let (start, end) = halves(wire);
        for (content_type, body) in [
            ("application/json", start + &end),
            ("text/event-stream", format!("{:#}", wire.finished(A))),
        ] {
            let head =
                http::Response::builder().header("content-type", content_type).body(()).unwrap();
            let mut decoder = Decoder::new(&host(wire), &request(), &head);
            decoder.push(body.as_bytes());
            assert_eq!(decoder.finish().unwrap().value.n, 5, "{body}");
        }
    }
}

#[test]
fn a_blank_call_beside_the_answer_is_none() {
    let blank = json!([{"id": "", "function": {"name": "", "arguments": ""}}]);
    for reason in ["stop", "tool_calls"] {
        assert_streams(
            Wire::Chat,
            &(delta(json!({"content": A, "tool_calls": blank})) + &finish(reason)),
        );
    }
}

#[test]
fn with_no_finish_reason_only_whole_json_is_an_answer() {
    assert_streams(Wire::Chat, &(delta(json!({"content": A})) + DONE));
    assert_eq!(decode(Wire::Chat, &Wire::Chat.reply(A, "")).unwrap().value.n, 5);
    let head = json!({"tool_calls": [{"id": "a", "function": {"name": "orders"}}]});
    for cut in [json!({"content": "{\"n\":5"}), json!({"content": "It is"}), head] {
        let error = stream(Wire::Chat, &(delta(cut) + DONE)).1.unwrap_err();
        assert!(error.kind() == Transport && error.is_transient(), "{error}");
    }
}

#[test]
fn each_finish_reason_has_its_meaning() {
    for reason in ["eos", "eos_token", "end_turn", "stop_sequence", "STOP", "COMPLETE"] {
        assert_streams(Wire::Chat, &(delta(json!({"content": A})) + &finish(reason)));
    }
    for (kind, reasons) in [
        (Truncated, "model_length max_tokens MAX_TOKENS model_context_window_exceeded abort"),
        (Refused, "refusal SAFETY recitation guardrail_intervened content_filtered sensitive"),
        (Server, "insufficient_system_resource network_error ERROR"),
        (Invalid, "MALFORMED_FUNCTION_CALL malformed_model_output"),
        (Protocol, "novel"),
    ] {
        for reason in reasons.split(' ') {
            let error = decode(Wire::Chat, &Wire::Chat.reply(A, reason)).unwrap_err();
            assert_eq!((error.kind(), error.stop_reason()), (kind, Some(reason)));
        }
    }
    let mut body = Wire::Chat.finished(A);
    body["choices"][0]["native_finish_reason"] = json!("MAX_TOKENS");
    assert_eq!(decode(Wire::Chat, &body).unwrap_err().kind(), Truncated);
}

#[test]
fn content_can_be_a_list_of_thinking_and_text() {
    let thinking = |texts: &[&str]| json!({"type": "thinking", "thinking": Value::from_iter(texts.iter().map(|text| text_block(text)))});
    let mut body = Wire::Chat.finished("");
    body["choices"][0]["message"]["content"] = json!([thinking(&[DRAFT]), text_block(A)]);
    assert_eq!(decode(Wire::Chat, &body).unwrap().value.n, 5);

    let streamed = |end: &str| {
        [
            json!(""),
            json!([thinking(&[DRAFT])]),
            json!([thinking(&["No."]), text_block("{\"n\":")]),
            json!(end),
        ]
        .map(|content| delta(json!({"content": content})))
        .concat()
            + &finish("stop")
    };
    assert_streams(Wire::Chat, &streamed("5}"));
    let error = stream(Wire::Chat, &streamed("-1}")).1.unwrap_err();
    let again = sent(compatible().encode(&request().ask_again(&error).unwrap()));
    let whole = json!([thinking(&[DRAFT, "No."]), text_block("{\"n\":-1}")]);
    assert_eq!(again["messages"][2]["content"], whole);
}

#[test]
fn an_answer_that_came_as_thinking_is_named_and_not_asked_for_again() {
    for key in ["reasoning_content", "reasoning"] {
        let mut body = Wire::Chat.finished("");
        body["choices"][0]["message"][key] = json!(A);
        let streamed = stream(Wire::Chat, &(delta(json!({key: A})) + &finish("stop"))).1;
        let as_text = compatible().decode(&Request::text("m").user("Hi."), &response(&body));
        for error in
            [decode(Wire::Chat, &body).unwrap_err(), streamed.unwrap_err(), as_text.unwrap_err()]
        {
            assert!(error.to_string().contains("reasoning_content"), "{error}");
            assert!(request().ask_again(&error).is_none());
        }
    }
}

#[test]
fn json_in_the_last_block_is_the_answer() {
    let thinking = json!({"type": "thinking", "thinking": "Hm.", "signature": "s"});
    let result = json!({"type": "web_search_tool_result", "content": []});
    for before in ["I found it.", DRAFT, A, "It starts with {", r#"{"n":"#, r#"{"note":"a dra"#] {
        for content in [
            vec![result.clone(), text_block(before), thinking.clone(), text_block(A)],
            vec![text_block(before), text_block(A)],
        ] {
            assert_streams(Wire::Anthropic, &blocks(&content, "end_turn"));
        }
        for between in [json!({"toolResponse": {}}), json!({"text": "Hm.", "thought": true})] {
            let parts = json!([{"text": before}, between, {"text": A}]);
            assert_streams(Wire::Gemini, &event(candidate(parts, "STOP")));
        }
        let body = json!({"status": "completed", "output": [message(before), message(A)]});
        assert_eq!(decode(Wire::Responses, &body).unwrap().value.n, 5);
        let (head, tail) = A.split_at(2);
        assert_streams(Wire::Anthropic, &blocks(&[before, head, tail].map(text_block), "end_turn"));
    }
}

#[test]
fn a_draft_or_an_inner_object_in_a_block_of_its_own_is_not() {
    for texts in [["", DRAFT, "No, I cannot tell."], ["{\"wrong\":", A, "}"]] {
        let body = json!({"stop_reason": "end_turn", "content": texts.map(text_block)});
        assert_eq!(decode(Wire::Anthropic, &body).unwrap_err().kind(), Invalid);
    }
    let mut later = message(DRAFT);
    later["phase"] = json!("novel");
    let body = json!({"status": "completed", "output": [message(A), later]});
    assert_eq!(decode(Wire::Responses, &body).unwrap().value.n, 5);
}

#[test]
fn plain_text_keeps_every_block() {
    let body = json!({"status": "completed", "output": [message("Like so: "), message(A)]});
    let reply = host(Wire::Responses).decode(&Request::text("m").user("Hi."), &response(&body));
    assert_eq!(reply.unwrap().value, format!("Like so: {A}"));
}

#[test]
fn what_responses_streamed_stands_when_its_last_event_leaves_it_out() {
    let item = |stage: &str, item: Value| {
        event(
            json!({"type": format!("response.output_item.{stage}"), "output_index": 0, "item": item}),
        )
    };
    let last = |output: &Value| {
        event(
            json!({"type": "response.completed", "response": {"status": "completed", "output": output}}),
        )
    };
    let text = item("added", message("")) + &events::piece(Wire::Responses, A);
    let call = |arguments: &str| json!({"type": "function_call", "call_id": "a", "name": "orders", "arguments": arguments});
    let arguments = r#"{"status":"open"}"#;
    let piece = json!({"type": "response.function_call_arguments.delta", "output_index": 0, "delta": arguments});
    for output in [json!([]), json!(null), json!([{"type": "reasoning"}]), json!([message("")])] {
        for start in [
            text.clone(),
            text.clone() + &item("done", message(A)),
            item("done", message(A)),
            events::piece(Wire::Responses, A),
        ] {
            assert_eq!(stream(Wire::Responses, &(start + &last(&output))).1.unwrap().value.n, 5);
        }
        for start in
            [item("done", call(arguments)), item("added", call("")) + &event(piece.clone())]
        {
            let (_, Turn::Calls(calls, _)) =
                stream_calls(Wire::Responses, &(start + &last(&output)))
            else {
                panic!("expected a call")
            };
            assert_eq!(calls[0].tool, Shop::Orders { status: Some("open".into()) });
        }
    }
}

/// `text` with a byte that is not UTF-8 for each `~`.
fn damaged(text: &str) -> Vec<u8> {
    text.bytes().map(|byte| if byte == b'~' { 0xff } else { byte }).collect()
}

/// The answer as plain text, which shows what is lost or doubled.
fn as_text(wire: Wire, body: &str) -> Result<String, Error> {
    let request = Request::text("m").user("Hi.");
    let mut decoder = Decoder::new(&host(wire), &request, &http::Response::new(()));
    decoder.push(&damaged(body));
    Ok(decoder.finish()?.value)
}

#[test]
fn a_later_reason_does_not_undo_a_cut_off() {
    let delta = |reason| event(json!({"type": "message_delta", "delta": {"stop_reason": reason}}));
    for (wire, early) in [
        (Wire::Anthropic, delta("max_tokens")),
        (Wire::Chat, finish("length")),
        (Wire::Gemini, events::closing(Wire::Gemini, "MAX_TOKENS")),
    ] {
        let (start, end) = halves(wire);
        assert_eq!(as_text(wire, &(start + &early + &end)).unwrap_err().kind(), Truncated);
    }
}

#[test]
fn a_reason_that_came_before_more_output_does_not_end_a_stream() {
    let start = event(json!({"type": "message_start", "message": {"stop_reason": "end_turn"}}));
    for (wire, early) in
        [(Wire::Anthropic, start), (Wire::Gemini, events::closing(Wire::Gemini, "STOP"))]
    {
        assert_eq!(as_text(wire, &(early + &halves(wire).0)).unwrap_err().kind(), Transport);
    }
}

#[test]
fn an_error_in_a_choice_fails_the_reply_with_its_reason() {
    let error = json!({"code": 502, "message": "It broke."});
    let body = json!({"choices": [{"message": {"content": "It"}, "finish_reason": "stop", "error": error}]});
    for body in [body.to_string(), event(body)] {
        let error = as_text(Wire::Chat, &body).unwrap_err();
        assert_eq!((error.kind(), error.provider_message()), (Server, Some("It broke.")));
    }
}

#[test]
fn text_is_neither_lost_nor_doubled() {
    let mut whole = message("Hi");
    whole["id"] = json!("m");
    let item = |stage: &str, item: &Value| {
        event(
            json!({"type": format!("response.output_item.{stage}"), "output_index": 0, "item": item}),
        )
    };
    let piece = event(json!({"type": "response.output_text.delta", "delta": "Hi"}));
    let end = event(json!({"type": "response.completed", "response": {"output": [whole]}}));
    let chunk = event(Wire::Chat.finished("Hi"));
    let string = json!({"status": "completed", "output": [{"type": "message", "content": "Hi"}]});
    for (wire, body) in [
        (Wire::Responses, item("added", &message("")) + &piece + &item("done", &whole) + &end),
        (Wire::Responses, item("done", &whole).repeat(2) + &end),
        (Wire::Responses, string.to_string()),
        (Wire::Chat, chunk.clone()),
        (Wire::Chat, delta(json!({"content": "Hi"})) + &chunk),
    ] {
        assert_eq!(as_text(wire, &body).expect(&body), "Hi", "{body}");
    }
    let thinking =
        json!({"type": "content_block_start", "index": 0, "content_block": {"type": "thinking"}});
    let misplaced =
        event(thinking) + &events::piece(Wire::Anthropic, "Hi") + &halves(Wire::Anthropic).1;
    assert_eq!(as_text(Wire::Anthropic, &misplaced).unwrap_err().kind(), Protocol);
}

#[test]
fn text_cannot_be_taken_back_without_end() {
    let start =
        json!({"type": "content_block_start", "index": 1, "content_block": text_block("x")});
    let lost = event(start)
        + &event(json!({"type": "content_block_stop", "index": 1, "incomplete": true}));
    let (start, end) = halves(Wire::Anthropic);
    let outcome = |times| as_text(Wire::Anthropic, &[&*start, &lost.repeat(times), &end].concat());
    assert_eq!(outcome(64).unwrap(), A);
    assert_eq!(outcome(65).unwrap_err().kind(), Protocol);
}

#[test]
fn bytes_that_are_not_utf8_cost_only_the_string_that_they_are_in() {
    for wire in Wire::ALL {
        let mut body = wire.finished("Hi");
        (body["model"], body["note"]) = (json!("~"), json!(["a~~"]));
        assert_eq!(as_text(wire, &body.to_string()).unwrap(), "Hi");
        let (start, end) = halves(wire);
        assert_eq!(as_text(wire, &format!("{start}data: {{\"note\":\"~\"}}\n\n{end}")).unwrap(), A);

        for damaged in ["a~", r"\~", r"\ud83d~"] {
            let whole = wire.finished("@").to_string();
            for body in [whole, start.clone() + &events::piece(wire, "@") + &end] {
                let error = as_text(wire, &body.replace('@', damaged)).expect_err(&body);
                assert_eq!(error.kind(), Protocol);
            }
        }
    }
    for (key, kind) in [("refusal", Refused), ("reasoning", Invalid)] {
        let whole = json!({"choices": [{"message": {key: "No~"}, "finish_reason": "stop"}]});
        for body in [whole.to_string(), delta(json!({key: "No~"})) + &finish("stop")] {
            assert_eq!(as_text(Wire::Chat, &body).unwrap_err().kind(), kind);
        }
    }
}

#[test]
fn a_call_with_damaged_arguments_is_not_run_and_its_turn_can_go_back() {
    let call = json!({"id": "a", "function": {"name": "orders", "arguments": r#"{"status":"~"}"#}});
    let message = json!({"reasoning": "~", "tool_calls": [call]});
    let whole = json!({"choices": [{"message": message, "finish_reason": "tool_calls"}]});
    for body in [whole.to_string(), delta(message) + &finish("tool_calls")] {
        let request = request().tools::<Shop>();
        let mut decoder = Decoder::new(&compatible(), &request, &http::Response::new(()));
        decoder.push(&damaged(&body));
        let Turn::Calls(calls, results) = decoder.finish().unwrap().value else {
            panic!("expected calls")
        };
        assert!(calls.is_empty());
        let next = sent(compatible().encode(&request.with_results(results)));
        assert_eq!(next["messages"][2]["reasoning"], "\u{fffd}");
    }
}
