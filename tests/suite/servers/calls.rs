use structout::ErrorKind;

use super::*;

const OPEN: &str = r#"{"status":"open"}"#;
const PAID: &str = r#"{"status":"paid"}"#;
const HEAD: &str = r#"{"status":"#;
const TAIL: &str = r#""open"}"#;

/// An index (negative for none), an id, a name and arguments.
type Delta = (i8, &'static str, &'static str, &'static str);

fn chat_stream(deltas: &[Delta]) -> String {
    let one = |&(index, id, name, arguments): &Delta| {
        let function = json!({"name": name, "arguments": arguments});
        delta(
            json!({"tool_calls": [{"index": (index >= 0).then_some(index), "id": id, "function": function}]}),
        )
    };
    deltas.iter().map(one).collect::<String>() + &finish("tool_calls") + DONE
}

/// What ran, and the next request.
fn run(wire: Wire, turn: Turn<Count, Shop>) -> (Vec<String>, Value) {
    let Turn::Calls(calls, mut results) = turn else { panic!("expected calls") };
    let ran = calls.into_iter().map(|call| {
        results.ok(&call.id, "done");
        match call.tool {
            Shop::Orders { status } => status.unwrap_or("all".into()),
            Shop::Help => "help".into(),
        }
    });
    (ran.collect(), sent(host(wire).encode(&request().tools::<Shop>().with_results(results))))
}

#[test]
#[rustfmt::skip]
fn each_streamed_call_runs_once_and_whole_whatever_its_index_and_id() {
    let cases: &[(&[Delta], &[&str])] = &[
        // The id changes.
        (&[(0, "a", "orders", ""), (0, "b", "", OPEN)], &["open"]),
        (&[(0, "a", "orders", ""), (0, "b", "", HEAD), (0, "c", "", TAIL), (0, "d", "", "")], &["open"]),
        (&[(0, "a", "orders", ""), (0, "b", "orders", ""), (0, "c", "orders", HEAD), (0, "d", "orders", TAIL)], &["open"]),
        // The index changes.
        (&[(0, "a", "orders", ""), (1, "", "", HEAD), (2, "", "", TAIL)], &["open"]),
        (&[(0, "a", "orders", ""), (1, "a", "orders", HEAD), (2, "a", "orders", TAIL)], &["open"]),
        (&[(0, "a", "orders", PAID), (0, "b", "orders", HEAD), (1, "", "", TAIL)], &["paid", "open"]),
        // The call comes again.
        (&[(0, "a", "orders", OPEN), (1, "a", "orders", r#"{ "status": "open" }"#)], &["open"]),
        (&[(0, "a", "orders", OPEN), (1, "a", "orders", ""), (1, "", "", HEAD), (1, "", "", TAIL)], &["open"]),
        (&[(0, "a", "orders", HEAD), (0, "", "", TAIL), (0, "", "orders", OPEN)], &["open"]),
        (&[(0, "a", "orders", OPEN), (0, "", "", OPEN), (0, "a", "orders", "")], &["open"]),
        (&[(0, "a", "help", "{}"), (1, "a", "help", "")], &["help"]),
        (&[(0, "a", "orders", "null"), (1, "a", "orders", OPEN)], &["open"]),
        (&[(0, "a", "help", "[]"), (1, "a", "help", "{}")], &["help"]),
        (&[(0, "a", "orders", ""), (1, "", "orders", OPEN)], &["open"]),
        (&[(0, "a", "orders", OPEN), (1, "", "orders", "")], &["open"]),
        (&[(0, "a", "orders", OPEN), (1, "", "orders", PAID)], &["open", "paid"]),
        // The arguments start over.
        (&[(0, "a", "orders", "{}"), (0, "", "", OPEN)], &["open"]),
        (&[(0, "a", "orders", "{}"), (0, "a", "orders", OPEN)], &["open"]),
        (&[(0, "a", "orders", "{"), (0, "", "", HEAD), (0, "", "", OPEN)], &["open"]),
        // The name comes late, or in pieces.
        (&[(0, "a", "", ""), (0, "", "ord", ""), (0, "", "ers", OPEN)], &["open"]),
        (&[(0, "a", "help", "{}"), (0, "b", "", ""), (0, "", "orders", OPEN)], &["help", "open"]),
        // Several calls share an index, an id or both.
        (&[(0, "", "orders", OPEN), (0, "", "orders", PAID), (0, "", "help", "")], &["open", "paid", "help"]),
        (&[(-1, "", "help", ""), (-1, "", "orders", OPEN)], &["help", "open"]),
        (&[(0, "a", "orders", OPEN), (0, "a", "orders", PAID)], &["open", "paid"]),
        (&[(0, "a", "orders", ""), (1, "a", "orders", ""), (0, "a", "", OPEN), (1, "a", "", PAID)], &["open", "paid"]),
        (&[(0, "a", "orders", HEAD), (0, "b", "orders", PAID), (0, "a", "", TAIL)], &["open", "paid"]),
        // The model means it twice.
        (&[(0, "a", "orders", OPEN), (0, "b", "orders", OPEN)], &["open", "open"]),
        (&[(0, "", "help", "{}"), (1, "", "help", "{}")], &["help", "help"]),
        (&[(0, "a", "orders", "{}"), (0, "b", "orders", OPEN)], &["all", "open"]),
    ];
    for (deltas, expected) in cases {
        let (ran, next) = run(Wire::Chat, stream_calls(Wire::Chat, &chat_stream(deltas)).1);
        assert_eq!(ran, *expected, "{deltas:?}");
        assert_eq!(paired(&next).len(), expected.len(), "{deltas:?}");
    }
}

#[test]
fn a_repeat_is_not_announced() {
    let body = chat_stream(&[(0, "a", "orders", OPEN), (1, "a", "orders", OPEN)]);
    let events = stream_calls(Wire::Chat, &body).0;
    assert!(
        matches!(&events[..], [Event::ToolCall { .. }, Event::ToolArguments { .. }]),
        "{events:?}"
    );
}

/// The objects in a body that have one of these keys, with the value of that key.
fn holding<'a>(value: &'a Value, keys: &[&str]) -> Vec<(&'a Value, &'a Value)> {
    let own = keys.iter().find_map(|key| Some((value, value.get(key)?)));
    let inner = value
        .as_array()
        .into_iter()
        .flatten()
        .chain(value.as_object().into_iter().flat_map(|members| members.values()));
    own.into_iter().chain(inner.flat_map(|inner| holding(inner, keys))).collect()
}

/// Checks that each call in a request has an id of its own and one result, and gives their arguments.
#[track_caller]
fn paired(request: &Value) -> Vec<Value> {
    let turns = ["messages", "input", "contents"].iter().find_map(|key| request.get(key)).unwrap();
    let ids: Vec<_> = holding(turns, &["call_id", "tool_call_id", "tool_use_id", "id"])
        .into_iter()
        .map(|(_, id)| id.as_str().unwrap())
        .collect();
    let (calls, results) = ids.split_at(ids.len() / 2);
    assert_eq!(calls, results, "{turns}");
    let distinct = std::collections::HashSet::<_>::from_iter(calls);
    assert!(distinct.len() == calls.len() && !calls.contains(&""), "{turns}");
    let parsed = |(holder, arguments): (&Value, &Value)| match holder.get("arguments") {
        Some(text) => serde_json::from_str(text.as_str().unwrap()).unwrap(),
        None => arguments.clone(),
    };
    holding(turns, &["arguments", "input", "args"]).into_iter().map(parsed).collect()
}

/// A whole reply that calls `orders` with each id and arguments.
fn calling(wire: Wire, calls: &[(Value, Value)]) -> Turn<Count, Shop> {
    let each = |call: fn(&Value, &Value) -> Value| {
        Value::from_iter(calls.iter().map(|(id, arguments)| call(id, arguments)))
    };
    let body = match wire {
        Wire::Anthropic => {
            json!({"stop_reason": "tool_use", "content": each(|id, input| json!({"type": "tool_use", "id": id, "name": "orders", "input": input}))})
        }
        Wire::Chat => {
            json!({"choices": [{"finish_reason": "tool_calls", "message": {"tool_calls": each(|id, arguments| json!({"id": id, "function": {"name": "orders", "arguments": arguments}}))}}]})
        }
        Wire::Responses => {
            json!({"status": "completed", "output": each(|id, arguments| json!({"type": "function_call", "call_id": id, "name": "orders", "arguments": arguments}))})
        }
        Wire::Gemini => candidate(
            each(|id, args| json!({"functionCall": {"id": id, "name": "orders", "args": args}})),
            "STOP",
        ),
    };
    host(wire).decode(&request().tools::<Shop>(), &response(&body)).unwrap().value
}

#[test]
fn every_api_gets_each_call_back_once_with_an_id_of_its_own() {
    let [open, paid] = ["open", "paid"].map(|status| json!({"status": status}));
    for wire in Wire::ALL {
        let mut ids = vec![json!("call_1"), json!(7)];
        if !matches!(wire, Wire::Gemini) {
            ids.extend([json!(""), json!(null)]);
        }
        for id in ids {
            let (ran, next) =
                run(wire, calling(wire, &[(id.clone(), open.clone()), (id, paid.clone())]));
            assert_eq!(
                (ran.join(" "), paired(&next)),
                ("open paid".into(), vec![open.clone(), paid.clone()])
            );
        }
        let twice = [(json!("a"), open.clone()), (json!("a"), open.clone())];
        let (ran, next) = run(wire, calling(wire, &twice));
        assert_eq!((ran.len(), paired(&next).len()), (1, 1), "{wire:?}");
    }
}

#[test]
fn ids_that_we_make_differ_over_the_conversation() {
    let (mut request, mut ids) = (request().tools::<Shop>(), Vec::new());
    let body = json!({"choices": [{"finish_reason": "stop", "message": {"tool_calls": [{"function": {"name": "help"}}]}}]});
    for _ in 0..2 {
        let turn = compatible().decode(&request, &response(&body)).unwrap().value;
        let Turn::Calls(calls, mut results) = turn else { panic!("expected a call") };
        results.ok(&calls[0].id, "done");
        ids.push(calls[0].id.clone());
        request = request.with_results(results);
    }
    assert_eq!(ids, ["call_0", "call_1"]);
}

#[test]
fn arguments_that_are_no_object_go_back_as_one_and_the_result_has_the_fault() {
    for wire in Wire::ALL {
        for arguments in [r#"{"status": "op"#, r#"["open"]"#, r#"{"status":"\ud83d"}"#] {
            let (ran, next) = run(wire, calling(wire, &[(json!("a"), json!(arguments))]));
            assert_eq!((ran.len(), paired(&next)), (0, vec![json!({})]), "{wire:?}");
            assert!(next.to_string().contains("The arguments are not valid"), "{next}");
        }
    }
    let call = json!({"type": "tool_use", "id": "a", "name": "orders", "input": {}});
    let piece = json!({"type": "input_json_delta", "partial_json": r#"{"status": "Os"#});
    let body = event(json!({"type": "content_block_start", "index": 0, "content_block": call}))
        + &event(json!({"type": "content_block_delta", "index": 0, "delta": piece}))
        + &events::closing(Wire::Anthropic, "tool_use");
    let (ran, next) = run(Wire::Anthropic, stream_calls(Wire::Anthropic, &body).1);
    assert_eq!((ran.len(), paired(&next)), (0, vec![json!({})]));
    let told = next["messages"][2]["content"][0]["content"].as_str().unwrap();
    assert!(told.ends_with(r#"They were: {"status": "Os"#), "{told}");
}

#[test]
fn a_name_that_no_tool_could_have_goes_back_as_one_that_could() {
    let body = chat_stream(&[(0, "a", "orders<|channel|>", OPEN)]);
    let (ran, next) = run(Wire::Chat, stream_calls(Wire::Chat, &body).1);
    assert!(ran.is_empty());
    assert_eq!(next["messages"][2]["tool_calls"][0]["function"]["name"], "orders__channel__");
}

#[test]
fn anthropic_blocks_that_share_an_index_are_all_kept() {
    let call = |id, status| json!({"type": "tool_use", "id": id, "name": "orders", "input": {"status": status}});
    let body = blocks(&[call("a", "open"), call("b", "paid")], "tool_use")
        .replace(r#""index":1"#, r#""index":0"#);
    assert_eq!(run(Wire::Anthropic, stream_calls(Wire::Anthropic, &body).1).0, ["open", "paid"]);
}

#[test]
fn arguments_reach_their_call_under_a_wrong_index() {
    let call = json!({"type": "tool_use", "id": "a", "name": "orders", "input": {}});
    let piece = json!({"type": "input_json_delta", "partial_json": OPEN});
    let body = events::opening(Wire::Anthropic)
        + &event(json!({"type": "content_block_start", "index": 1, "content_block": call}))
        + &event(json!({"type": "content_block_delta", "index": 0, "delta": piece}))
        + &events::closing(Wire::Anthropic, "tool_use");
    assert_eq!(run(Wire::Anthropic, stream_calls(Wire::Anthropic, &body).1).0, ["open"]);

    let added = |id, name| {
        let item = json!({"type": "function_call", "id": id, "call_id": id, "name": name, "arguments": ""});
        event(json!({"type": "response.output_item.added", "item": item}))
    };
    let piece = |id, text| {
        event(
            json!({"type": "response.function_call_arguments.delta", "item_id": id, "delta": text}),
        )
    };
    for (start, expected) in [
        (
            added("a", "orders") + &added("b", "orders") + &piece("a", OPEN) + &piece("b", PAID),
            "open paid",
        ),
        (added("a", "help"), "help"),
    ] {
        let body =
            start + &event(json!({"type": "response.completed", "response": {"output": []}}));
        assert_eq!(
            run(Wire::Responses, stream_calls(Wire::Responses, &body).1).0.join(" "),
            expected
        );
    }
}

#[test]
fn no_call_runs_from_a_reply_that_started_over_or_gave_it_in_pieces() {
    let start = |id| {
        let call = json!({"type": "tool_use", "id": id, "name": "help", "input": {}});
        event(json!({"type": "message_start", "message": {"id": id}}))
            + &event(json!({"type": "content_block_start", "index": 0, "content_block": call}))
    };
    let twice = start("a") + &start("b") + &events::closing(Wire::Anthropic, "tool_use");
    let head = json!([{"functionCall": {"name": "orders", "willContinue": true}}]);
    for (wire, body, kind) in [
        (Wire::Anthropic, twice, ErrorKind::Transport),
        (Wire::Gemini, event(candidate(head, "STOP")), ErrorKind::Protocol),
    ] {
        let mut decoder =
            Decoder::new(&host(wire), &request().tools::<Shop>(), &http::Response::new(()));
        decoder.push(body.as_bytes());
        assert_eq!(decoder.finish().unwrap_err().kind(), kind);
    }
}

#[derive(Debug, Deserialize, StructuredOutput)]
struct Named {
    name: String,
}

#[test]
fn a_call_that_came_as_text_is_never_the_answer() {
    let call = r#"{"name":"orders","arguments":{"status":"open"}}"#;
    let named = Request::<Named>::new("m").tools::<Shop>().user("Who?");
    let plain = Request::text("m").tools::<Shop>().user("Who?");
    for text in [
        call,
        &format!("<tool_call>\n{call}\n</tool_call>"),
        &format!("Let me look.\n```json\n[{call}]\n```"),
        &format!(r#"{{"type":"function","function":{call}}}"#),
        r#"{"parameters": {}, "name": "orders"}"#,
        "{'name': 'orders', 'args': {},}",
        r#"<tool_call>{"name":"help"}</tool_call>"#,
        r#"[TOOL_CALLS]orders[ARGS]{"name":"Ada"}"#,
        r#"<function=orders>{"name":"Ada"}</function>"#,
        r#"orders({"name":"Ada"})"#,
        r#"[orders(name="Ada")]"#,
        r#"{"Name":"functions.orders","Args":{}}"#,
        r#"{"name":"orders","arguments":{"status":"</think>"}}"#,
        r#"<tool_call>{"name":"misspelled"}</tool_call>"#,
        r#"<｜DSML｜invoke name="orders">"#,
    ] {
        for wire in Wire::ALL {
            let body = response(&wire.finished(text));
            let error = host(wire).decode(&named, &body).expect_err(text);
            assert_eq!((error.kind(), error.raw_output()), (ErrorKind::Invalid, Some(text)));
            let error = host(wire).decode(&plain, &body).expect_err(text);
            let again = sent(host(wire).encode(&plain.ask_again(&error).unwrap()));
            assert!(again.to_string().contains("a tool call written as text"), "{again}");
        }
    }
    for (text, reason) in [
        (&*call.replace("orders", "list"), "stop"),
        (r#"{"name":"orders","status":"open"}"#, "stop"),
        (r#"{"type":"function","name":"help"}"#, "stop"),
        ("Action: orders\nAction Input: {\"name\":\"Ada\"}", "stop"),
        ("found = orders(\n{\"name\":\"Ada\"}\n)", "stop"),
        (r#"{"name":"help"}"#, "tool_calls"),
        ("Let me look.", "tool_calls"),
    ] {
        let body = response(&Wire::Chat.reply(text, reason));
        assert_eq!(compatible().decode(&named, &body).expect_err(text).kind(), ErrorKind::Invalid);
    }
    let body = response(&Wire::Chat.finished("Let me look. orders({})"));
    assert_eq!(compatible().decode(&plain, &body).unwrap_err().kind(), ErrorKind::Invalid);
}

#[test]
fn an_answer_that_only_resembles_a_call_is_read() {
    #[derive(Debug, Deserialize, StructuredOutput)]
    struct Step {
        name: String,
        arguments: Vec<String>,
    }
    let body = |text: &str| response(&Wire::Chat.finished(text));
    let request = Request::<Step>::new("m").tools::<Shop>().user("Plan.");
    let reply = compatible().decode(&request, &body(r#"{"name":"orders","arguments":["a"]}"#));
    assert!(
        matches!(reply.unwrap().value, Turn::Answer(step) if step.name == "orders" && step.arguments == ["a"])
    );

    #[derive(Debug, Deserialize, StructuredOutput)]
    #[structout(providers(none))]
    struct Open {
        name: String,
        parameters: Value,
    }
    let request = Request::<Open>::new("m").prompted().tools::<Shop>().user("Plan.");
    let reply = compatible().decode(&request, &body(r#"{"name":"orders","parameters":{"a":1}}"#));
    assert!(
        matches!(reply.unwrap().value, Turn::Answer(open) if open.name == "orders" && open.parameters["a"] == 1)
    );

    let request = Request::<Named>::new("m").tools::<Shop>().user("Who?");
    for name in ["orders", r#"<tool_call>{"name":"orders","arguments":{}}"#] {
        let reply = compatible().decode(&request, &body(&json!({"name": name}).to_string()));
        assert!(matches!(reply.unwrap().value, Turn::Answer(answer) if answer.name == name));
    }
}

#[test]
fn an_answer_that_speaks_of_calls_is_read() {
    let body = |text: &str| response(&Wire::Chat.finished(text));
    let plain = Request::text("m").tools::<Shop>().user("How?");
    for text in [
        "Use reorders({id: 1})",
        "Call `api.orders({limit: 5})` to list them.",
        "```js\norders({limit: 5})\n```",
        "It writes <tool_use> blocks, or `<tool_call>`. Can I help?",
    ] {
        let turn = compatible().decode(&plain, &body(text)).expect(text).value;
        assert!(matches!(turn, Turn::Answer(answer) if answer == text));
    }
    for before in [
        "<thinking>No need for <tool_call>.</thinking>",
        "[THINK]Maybe:\norders({})[/THINK]",
        "I called orders() and counted.\n\n",
    ] {
        let reply = compatible().decode(&request().tools::<Shop>(), &body(&format!("{before}{A}")));
        assert!(matches!(reply.expect(before).value, Turn::Answer(Count { n: 5 })));
    }
    let code = r#"{"name":"f","parameters":{}}"#;
    let tags = Request::<Named>::new("m").tags().tools::<Shop>().user("Which?");
    let turn = compatible().decode(&tags, &body(&format!("<name>{code}</name>"))).unwrap().value;
    assert!(matches!(turn, Turn::Answer(answer) if answer.name == code));
}
