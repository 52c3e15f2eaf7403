use structout::testing::Script;
use structout::{Attachment, Cache, ErrorKind};

use super::*;
use crate::api::environment::with_variables;
use crate::client::scripted;

fn azure() -> api::Azure {
    api::Azure::new("http://127.0.0.1", "key")
}

#[test]
fn a_result_with_a_ref_goes_to_gemini_as_text() {
    let body = candidate(json!([{"functionCall": {"name": "help"}}]), "STOP");
    let (api, request) = (host(Wire::Gemini), request().tools::<Shop>());
    let schema = json!({"items": [{"$ref": "#/a"}]});
    for (output, expected) in
        [(schema.clone(), json!(schema.to_string())), (json!({"a": 1}), json!({"a": 1}))]
    {
        let turn = api.decode(&request, &response(&body)).unwrap().value;
        let Turn::Calls(calls, mut results) = turn else { panic!("expected a call") };
        results.ok(&calls[0].id, output);
        let next = sent(api.encode(&request.clone().with_results(results)));
        assert_eq!(
            next["contents"][2]["parts"][0]["functionResponse"]["response"]["output"],
            expected
        );
    }
}

#[test]
fn gemini_is_told_of_hosted_tools_beside_ours_but_not_on_vertex() {
    let flag = |url, tools| {
        let request = request().tools::<Shop>().field("tools", tools);
        sent(api::Gemini::new("key").base_url(url).encode(&request))["toolConfig"]["includeServerSideToolInvocations"].take()
    };
    let search = || json!([{"googleSearch": {}}]);
    assert_eq!(flag("http://127.0.0.1", search()), true);
    assert_eq!(flag("http://127.0.0.1", json!([{"functionDeclarations": []}])), Value::Null);
    assert_eq!(flag("https://us-east5-aiplatform.googleapis.com", search()), Value::Null);
}

#[test]
fn azure_is_asked_for_reasoning_that_can_go_back() {
    let include = |request| sent(azure().encode(&request))["include"].take();
    let encrypted = "reasoning.encrypted_content";
    assert_eq!(sent(azure().encode(&request().tools::<Shop>()))["include"], json!([encrypted]));
    assert_eq!(include(request()), Value::Null);
    let request = || Request::<Count>::new("gpt-5-mini").user("Count.");
    assert_eq!(include(Request::new("o4-mini").user("Count.")), json!([encrypted]));
    assert_eq!(include(request()), json!([encrypted]));
    assert_eq!(include(request().field("include", ["other"])), json!([encrypted, "other"]));
    assert_eq!(include(request().field("include", [encrypted])), json!([encrypted]));
    assert_eq!(include(request().field("store", true)), Value::Null);
    assert_eq!(include(Request::new("gpt-4.1").user("Count.")), Value::Null);
}

#[test]
fn reasoning_that_is_only_an_id_does_not_go_back_unless_it_was_stored() {
    let mut answer = message("{}");
    answer["id"] = json!("msg_1");
    let reasoning = json!({"type": "reasoning", "id": "rs_1", "summary": []});
    for store in [true, false] {
        let body = json!({"status": "completed", "store": store, "output": [reasoning, answer]});
        let error = azure().decode(&request(), &response(&body)).unwrap_err();
        let next = sent(azure().encode(&request().ask_again(&error).unwrap())).to_string();
        assert_eq!([next.contains("rs_1"), next.contains("msg_1")], [store; 2], "{next}");
    }
}

#[test]
fn mistral_gets_no_stream_options_and_any_server_can_be_spared_them() {
    let options =
        |api: Any, request| sent(api.encode_stream(&request)).get("stream_options").cloned();
    assert_eq!(options(compatible(), request()), Some(json!({"include_usage": true})));
    assert_eq!(options(compatible(), request().field("stream_options", ())), None);
    assert_eq!(
        options(api::Compatible::new("https://api.mistral.ai/v1", "k").into(), request()),
        None
    );
}

#[test]
fn a_field_that_we_added_is_left_out_once_the_server_refuses_it() {
    let long = request().max_tokens(30_000);
    let cached = Request::new("gpt-6-sol").user("Count.").cache(Cache::OneHour);
    for (api, request, field, status, refusal) in [
        (compatible(), long, "stream_options", 422, "extra_forbidden: body.stream_options"),
        (
            azure().into(),
            request(),
            "include",
            400,
            "Encrypted content is not supported with this model.",
        ),
        (
            azure().chat().into(),
            cached,
            "prompt_cache_breakpoint",
            400,
            "Unknown parameter: prompt_cache_breakpoint",
        ),
    ] {
        let request = request.tools::<Shop>();
        let script = Script::new().status(status, refusal).calls([("help", "{}")]).answer(A);
        assert_eq!(scripted(api.clone(), &script).run(&request, |_| Ok(())).unwrap().value.n, 5);
        let has_field = script.requests().into_iter().map(|sent| sent.body().contains(field));
        assert_eq!(Vec::from_iter(has_field), [true, false, false], "{field}");

        let script = Script::new().status(status, refusal).status(status, refusal);
        let error = scripted(api, &script).send(&request).unwrap_err();
        assert_eq!((error.kind(), error.attempts()), (ErrorKind::BadRequest, 2));
    }
}

#[test]
fn a_compatible_server_gets_a_tools_shared_types_in_place() {
    #[derive(Deserialize, StructuredOutput)]
    #[rustfmt::skip]
    enum Zone { A, B, C, D, E, F, G, H, I, J, K, L, M, N, O, P, Q, R, S, T, U, V, W, X, Y, Z }
    #[derive(Deserialize, StructuredOutput)]
    struct Address {
        city: String,
        zone: Zone,
        sector: Zone,
    }
    #[derive(Deserialize, StructuredOutput)]
    #[structout(providers(openai))]
    struct Leg<T> {
        from: Address,
        to: Address,
        load: T,
        next: Vec<Leg<T>>,
    }
    #[derive(Deserialize, Tools)]
    #[structout(providers(openai))]
    enum Post {
        /// Send a parcel.
        Send {
            /// The sender.
            from: Address,
            to: Option<Address>,
        },
        /// Plan a route.
        Plan { first: Leg<u8> },
    }
    let request = Request::text("m").tools::<Post>().user("Go.");
    assert!(
        sent(api::OpenAiChat::new("key").encode(&request))["tools"][0].to_string().contains("$ref")
    );
    let tools = sent(api::Compatible::new("http://127.0.0.1", "").encode(&request))["tools"].take();
    assert!(!tools[0].to_string().contains('$'), "{tools}");
    let [send, plan] = [0, 1].map(|index| &tools[index]["function"]["parameters"]);
    assert_eq!(send["properties"]["from"]["description"], "The sender.");
    assert_eq!(send["properties"]["to"]["anyOf"][0]["properties"]["city"]["type"], "string");
    let leg = &plan["properties"]["first"]["properties"];
    assert_eq!(leg["to"]["properties"]["city"]["type"], "string");
    let repeat = leg["next"]["items"]["$ref"].as_str().unwrap();
    assert_eq!(plan.pointer(&repeat[1..]).unwrap()["properties"], *leg);
}

#[test]
fn openai_gets_cache_breakpoints_from_the_models_that_take_them() {
    let marked = |model| {
        let start = Request::<Count>::new(model).system("Rules.").cache(Cache::OneHour);
        start.user("One.").assistant("{}").cache(Cache::FiveMinutes).user("Two.")
    };
    for (api, turns, marked_turn) in [
        (Any::from(api::OpenAiChat::new("key")), "messages", 2),
        (api::OpenAiResponses::new("key").into(), "input", 1),
    ] {
        for model in ["gpt-5.6", "gpt-5.10-mini", "gpt-6-sol", "ft:gpt-6.1:org"] {
            let body = sent(api.encode(&marked(model)));
            let mark = |turn: usize| &body[turns][turn]["content"][0]["prompt_cache_breakpoint"];
            assert_eq!(*mark(0), json!({"mode": "explicit", "ttl": "12h"}));
            assert_eq!(*mark(marked_turn), json!({"mode": "explicit"}));
            assert_eq!(body.to_string().matches("Rules.").count(), 1);
        }
        for model in ["gpt-5.5", "gpt-5-mini", "gpt-4o", "gpt-35-turbo", "gpt-oss-120b", "o3"] {
            assert!(!sent(api.encode(&marked(model))).to_string().contains("cache"), "{model}");
        }
    }
    assert!(!sent(compatible().encode(&marked("gpt-6"))).to_string().contains("cache"));
}

#[test]
fn an_image_has_its_registered_type_and_one_that_claude_reads() {
    let with = |kind| request().attach(Attachment::image(kind, [1]));
    for wire in Wire::ALL {
        assert!(sent(host(wire).encode(&with("image/JPG"))).to_string().contains("image/jpeg"));
    }
    let error = host(Wire::Anthropic).encode(&with("image/bmp")).unwrap_err();
    assert!(error.to_string().contains("JPEG, PNG, GIF and WebP"), "{error}");
}

#[test]
fn vertex_reads_anthropics_custom_headers() {
    let variables = [
        ("ANTHROPIC_VERTEX_PROJECT_ID", "p"),
        ("CLOUD_ML_REGION", "eu"),
        ("ANTHROPIC_CUSTOM_HEADERS", "x-team: a"),
    ];
    with_variables(&variables, || {
        let api = api::Vertex::from_env(|| std::io::Result::Ok("token".into())).unwrap();
        assert_eq!(api.encode(&request()).unwrap().headers()["x-team"], "a");
    });
}
