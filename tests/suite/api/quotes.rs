//! What a server repeats of a request in its error.

use serde_json::json;
use structout::api::{Api, OpenAiChat};
use structout::stream::Decoder;
use structout::{Error, Request};

use super::{KEY, Review, Wire, request};

#[test]
fn a_quoted_prompt_is_not_printed() {
    let api = OpenAiChat::new(KEY);
    for (prompt, quote) in [
        ("Ada's café", "Ada's café"),
        ("Rate this.\nAda's café serves crème brûlée, cold.", "Ada's café serves crème brûlée"),
    ] {
        let request = Request::<Review>::new("m").user(prompt);
        let message = format!("bad field, input={quote}");
        let body = json!({"error": {"code": 400, "message": message}});
        let mut decoder = Decoder::new(&api, &request, &http::Response::new(()));
        decoder.push(format!("data: {body}\n\n").as_bytes());
        let whole = api.decode(&request, &http::Response::new(body.to_string().into()));
        for error in [whole.unwrap_err(), decoder.finish().unwrap_err()] {
            let text = format!("{error} {error:?}");
            assert!(text.contains("bad field, input=[input]") && !text.contains("Ada"), "{text}");
            assert_eq!(error.provider_message(), Some(&*message));
        }
    }
}

#[test]
fn an_echoed_key_is_taken_out_of_the_body() {
    for wire in Wire::ALL {
        let error = wire.decode(401, format!("<p>{KEY}</p>")).unwrap_err();
        assert_eq!(error.response_body(), Some(&b"<p>[key]</p>"[..]));
    }
}

/// The errors for `message` in a whole response and in a stream.
fn errors(api: &OpenAiChat, request: &Request<Review>, message: &str) -> [Error; 2] {
    let body = json!({"error": {"code": 400, "type": message, "message": message}});
    let mut decoder = Decoder::new(api, request, &http::Response::new(()));
    decoder.push(format!("data: {body}\n\n").as_bytes());
    let whole = api.decode(request, &http::Response::new(body.to_string().into()));
    [whole.unwrap_err(), decoder.finish().unwrap_err()]
}

/// `text` as it is, and as JSON, Python, Rust, protobuf, URLs and HTML escape it.
fn spellings(text: &str) -> Vec<String> {
    let escaped = |escape: &dyn Fn(char) -> String| -> String {
        text.chars().map(|c| if c.is_ascii_alphanumeric() { c.into() } else { escape(c) }).collect()
    };
    let bytes =
        |escape: fn(u8) -> String| escaped(&|c| c.to_string().bytes().map(escape).collect());
    let json = escaped(&|c| {
        let units = c.encode_utf16(&mut [0; 2]).to_vec();
        units.into_iter().map(|unit| format!("\\u{unit:04x}")).collect::<Vec<_>>().concat()
    });
    vec![
        text.to_owned(),
        json.replace('\\', "\\\\"),
        json,
        text.escape_default().to_string(),
        escaped(&|c| match u32::from(c) {
            code @ ..256 => format!("\\x{code:02x}"),
            code => format!("\\U{code:08x}"),
        }),
        bytes(|byte| format!("\\x{byte:02x}")),
        bytes(|byte| format!("\\{byte:03o}")),
        bytes(|byte| format!("%{byte:02X}")),
        escaped(&|c| format!("&#{};", u32::from(c))),
    ]
}

#[test]
fn an_escaped_prompt_is_not_printed() {
    for prompt in [
        "Пациент Иванов, диагноз: астма",
        "患者の名前は山田です",
        "Zoë's café\n\"crème\"\tbrûlée, 12 €",
        "a\nb\nc\nd\ne\nf\ng\nh\ni\nj\nk\nl\nm\nn\no\np\nq\nr",
        "🔑🏠 is under the mat",
        "Müller 42",
    ] {
        let request = Request::<Review>::new("m").user(prompt);
        for quote in spellings(prompt) {
            for error in errors(&OpenAiChat::new(KEY), &request, &format!("No: {quote}")) {
                assert!(error.to_string().contains(": No: [input]; "), "{quote}: {error}");
            }
        }
    }
}

#[test]
fn fields_shortened_inputs_and_discarded_outputs_are_not_printed() {
    let api = OpenAiChat::new(KEY);
    let request = request().field("notes.0", "Ada lives at 12 Hill Road").field("tier", "priority");
    for (message, printed) in [
        ("No: Ada lives at 12 Hill Road", "No: [input]"),
        ("No [input_value='Ada...Road']", "No [input_value=[input]"),
        ("No such tier: priority", "No such tier: priority"),
    ] {
        for error in errors(&api, &request, message) {
            assert!(error.to_string().contains(&format!(": {printed}; ")), "{error}");
        }
    }
    let output = r#"pay{"account":"4000 1234 5678"}"#;
    let error = json!({"code": "tool_use_failed", "message": format!("No tool {output}"), "failed_generation": output});
    let error = Wire::Chat.decode(400, json!({"error": error})).unwrap_err();
    assert!(error.to_string().contains(": No tool [input]; "), "{error}");
}

#[test]
fn a_key_is_taken_out_wherever_it_was_given_and_however_it_is_spelled() {
    let secret = "Zq8/Xw7+Vu6_Ts5-Rp4.On3Ml2";
    let plain = OpenAiChat::new("").base_url("http://127.0.0.1:1");
    let query = "http://127.0.0.1:1?a=b&code=Zq8%2FXw7%2BVu6_Ts5-Rp4.On3Ml2";
    for (api, request) in [
        (OpenAiChat::new(secret), request()),
        (plain.clone().base_url(query), request()),
        (plain.clone().base_url(query.replace("?a=b&code=", "/gw/") + "/v1"), request()),
        (plain.clone(), request().header("x-gateway", secret)),
        (plain.clone(), request().header("authorization", format!("Bearer {secret}"))),
        (plain.clone(), request().header("cookie", format!("a=b; session={secret}"))),
    ] {
        for echo in spellings(secret).into_iter().chain([secret[..22].to_owned()]) {
            for error in errors(&api, &request, &format!("Bad ({echo}) key")) {
                assert_eq!([error.provider_message(), error.code()], [Some("Bad ([key]) key"); 2]);
                let body = String::from_utf8_lossy(error.response_body().unwrap());
                assert!(!format!("{error} {error:?} {body}").contains("Zq8"), "{error} {body}");
            }
        }
    }
}

#[test]
fn a_short_key_is_taken_out_and_a_setting_is_not() {
    let api = OpenAiChat::new("sk-1234").base_url("http://127.0.0.1:1?api-version=2026-01-01");
    let request = request().header("anthropic-beta", "files-2026-02-02");
    for error in errors(&api, &request, "sk-1234 2026-01-01 files-2026-02-02") {
        assert_eq!(error.provider_message(), Some("[key] 2026-01-01 files-2026-02-02"));
    }
}

#[test]
fn a_key_in_the_path_is_not_printed_and_the_rest_of_the_path_is() {
    let path = "/anthropic/deployments/my-model-4/hunter22/v1beta";
    let api = OpenAiChat::new("").base_url(format!("http://127.0.0.1:1{path}"));
    let blanked = path.replace("hunter22", "[key]");
    assert!(format!("{api:?}").contains(&blanked), "{api:?}");
    for error in errors(&api, &request(), path) {
        assert_eq!(error.provider_message(), Some(&*blanked));
    }
}

#[test]
fn a_key_is_found_wherever_a_path_has_it() {
    let uuid = "0f8fad5b-d9cb-469f-a165-70867728950e";
    for (path, key) in [
        ("/projects/pk4Xq81LmZr07TtYw2/v1", "pk4Xq81LmZr07TtYw2"),
        (&format!("/deployments/{uuid}"), uuid),
        ("/bot7:hunter22/v1", "hunter22"),
        ("/v1;key=hunter22", "hunter22"),
    ] {
        let api = OpenAiChat::new("").base_url(format!("http://127.0.0.1:1{path}"));
        for error in errors(&api, &request(), &format!("No {key}")) {
            assert_eq!(error.provider_message(), Some("No [key]"));
        }
        let host = structout::api::Host::chat("own", "http://127.0.0.1:1").paths(path, path);
        let body = json!({"error": {"message": format!("No {key}")}}).to_string();
        let error = host.decode(&request(), &http::Response::new(body.into())).unwrap_err();
        assert_eq!(error.provider_message(), Some("No [key]"));
        assert!(!format!("{api:?} {host:?}").contains(key));
    }
}

#[test]
fn a_key_from_a_header_is_taken_out_of_an_invalid_reply() {
    let mut body = Wire::Chat.finished("{}");
    body["debug"] = json!("hunter22");
    let request = request().header("x-gateway", "hunter22");
    let response = http::Response::new(body.to_string().into());
    let error = OpenAiChat::new(KEY).decode(&request, &response).unwrap_err();
    assert!(String::from_utf8_lossy(error.response_body().unwrap()).contains(r#""[key]""#));
}

#[test]
fn the_values_of_a_choice_are_not_printed() {
    let request = request()
        .choices("patients", [("Ada Lovelace", "Has asthma."), ("Bo", "")])
        .choices("staff", ["Ann", "Cy", "Di", "Eve"]);
    for quote in ["Ada Lovelace", "Has asthma.", "Ann', 'Cy', 'Di', 'Eve']"] {
        for error in errors(&OpenAiChat::new(KEY), &request, &format!("No: {quote}")) {
            assert!(error.to_string().contains(": No: [input]; "), "{error}");
        }
    }
}

#[test]
fn a_label_is_blanked_only_where_the_server_repeats_its_header_or_its_path() {
    let labelled = request().header("x-team", "production");
    let plain = OpenAiChat::new(KEY);
    let routed = plain.clone().base_url("http://127.0.0.1:1/production/v1");
    let prose = "The production deployment is paused";
    for (api, request, message, shown) in [
        (&plain, &labelled, prose, prose),
        (&routed, &request(), prose, prose),
        (&plain, &labelled, "No X-Team production", "No X-Team [key]"),
        (&routed, &request(), "No /production/v1", "No /[key]/v1"),
        (&plain, &request().header("x-passphrase", "production"), "No production", "No [key]"),
        (&plain, &request().header("x-gateway-pw", "swordfish"), "No swordfish", "No [key]"),
        (&plain, &request().header("x-env", "PRODUCTION"), "No PRODUCTION", "No PRODUCTION"),
        (&plain, &request().header("x-team", "qzXmPwLkv"), "No qzXmPwLkv", "No [key]"),
        (&OpenAiChat::new("production"), &request(), "No production", "No [key]"),
    ] {
        for error in errors(api, request, message) {
            assert!(error.to_string().contains(&format!(": {shown}; ")), "{error}");
        }
    }
}

#[test]
fn a_reason_is_printed_though_the_prompt_has_its_stock_words() {
    let prompt = "Ada Lovelace has asthma. What is the maximum context length? \
        Why does it say rate limit reached for requests? Her PIN is 4 2 7 1 for the account balance.";
    let request = Request::<Review>::new("m").user(prompt);
    let too_long = "This model's maximum context length is 8192 tokens";
    for (message, shown) in [
        (too_long, too_long),
        ("Rate limit reached for requests", "Rate limit reached for requests"),
        (
            "Over the maximum context length by 9: Ada Lovelace has asthma",
            "Over the maximum context length by 9: [input]",
        ),
        ("No: has asthma. What is the maximum context length?", "No: [input]"),
        ("No: 7 1 for the account balance", "No: [input]"),
    ] {
        for error in errors(&OpenAiChat::new(KEY), &request, message) {
            assert!(error.to_string().contains(&format!(": {shown}; ")), "{error}");
        }
    }
}
