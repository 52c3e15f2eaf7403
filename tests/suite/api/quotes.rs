//! What a server repeats of a request in its error.

use serde_json::json;
use structout::Request;
use structout::api::{Api, OpenAiChat};
use structout::stream::Decoder;

use super::{KEY, Review, Wire};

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
