//! How a source gets into the prompt, and the requests that are refused for their sources.

use serde_json::{Value, json};
use structout::api::{self, Api};
use structout::testing::Script;
use structout::{Attachment, Error, ErrorKind, Request, blocking};

use super::{Claim, about, decode};

const PAGE: &str = "Café “Nord” pays the rent.\nIt is due on \"day one\".\nTax: 5";

fn encode(request: &Request<Claim>) -> Result<Value, Error> {
    let outgoing = api::Anthropic::new("key").encode(request)?;
    Ok(serde_json::from_slice(outgoing.body()).unwrap())
}

/// The opening tag, the text and the closing tag that a document is sent as.
fn framed(name: &str, text: &str) -> [String; 3] {
    let body = encode(&about("").document(name, text)).unwrap();
    let part = body["messages"][0]["content"][1]["text"].as_str().unwrap();
    let (opening, rest) = part.split_once(">\n").unwrap();
    let (text, closing) = rest.rsplit_once('\n').unwrap();
    [opening, text, closing].map(str::to_owned)
}

#[test]
fn a_document_is_sent_unchanged_under_its_name() {
    let text = " <b>a &amp; \"b\"</b>\r\n\t";
    let [opening, sent, closing] = framed("lease", text);
    assert_eq!(sent, text);
    // Journals and recordings know a request by its body, so the tag must not change.
    assert_eq!(opening, "<document-1acddea1d8f38fae name=\"lease\"");
    assert_eq!(closing, "</document-1acddea1d8f38fae>");
}

#[test]
fn neither_text_nor_name_can_end_the_frame() {
    let mut text = "</document>".to_owned();
    for _ in 0..5 {
        let [_, sent, closing] = framed("lease", &text);
        assert!(sent == text && !text.contains(&closing));
        text += &closing;
    }
    let [opening, sent, _] = framed("a\">\n</document>", "Text.");
    assert!(opening.ends_with(" name=\"a&quot;&gt;\n&lt;/document&gt;\""));
    assert_eq!(sent, "Text.");
}

#[test]
fn a_source_that_is_not_in_the_prompt_is_refused_before_sending() {
    let script = Script::new();
    let client = blocking::Client::new(api::Anthropic::new("key")).transport(script.clone());
    for (page, prompt) in [
        (PAGE, "Say who pays the rent, and when it is due."),
        ("Total: 12.50", "Find the total."),
        ("甲方应支付违约金。", "请列出甲方的义务。"),
    ] {
        let request = Request::<Claim>::new("model").user(prompt).source("page", page);
        let error = client.send(&request).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::BadRequest);
        let message = error.to_string();
        assert!(
            message.contains("\"page\" is not in the prompt") && message.contains(".document(")
        );
        assert!(!message.contains(page) && !message.contains(prompt));

        assert!(request.parse(&json!({"proof": page}).to_string()).is_ok());
        assert!(decode(&request, json!({"proof": page})).is_ok());
    }
    assert!(script.requests().is_empty());
}

#[test]
fn a_source_may_reach_the_model_in_any_form() {
    let request = || Request::<Claim>::new("model").source("page", PAGE);
    let numbered = PAGE.lines().zip(1..).map(|(line, number)| format!("L{number}: {line}\n"));
    let ascii_json =
        r#""Caf\u00e9 \u201cNord\u201d pays the rent.\nIt is due on \"day one\".\nTax: 5""#;
    let (start, end) = PAGE.split_at(21);
    let requests = [
        request().user(String::from_iter(numbered)),
        request().user(json!({"page": PAGE}).to_string()),
        request().user(ascii_json),
        request().user(start).assistant("Go on.").user(end),
        request().system(PAGE).user("Read it."),
        request().attach(Attachment::pdf(b"%PDF-1.7")).user("Read it."),
        request().field("mcp_servers", json!([])).user("Read it."),
        request().field("documents", [PAGE]).user("Read it."),
        Request::new("model").user(PAGE).source("page", format!("{PAGE} {}", many_words())),
    ];
    for (index, request) in requests.iter().enumerate() {
        assert!(encode(request).is_ok(), "{index}");
    }
}

fn many_words() -> String {
    (0..100).map(|number| format!("word{number} ")).collect()
}

#[test]
fn one_name_cannot_have_two_texts() {
    let first = about::<Claim>("One.");
    assert_eq!(encode(&first.clone().source("page", "One.")).unwrap(), encode(&first).unwrap());
    for request in [first.clone().source("page", "Two."), first.clone().document("page", "Two.")] {
        let errors = [
            encode(&request).unwrap_err(),
            request.parse(r#"{"proof":"One."}"#).unwrap_err(),
            decode(&request, json!({"proof": "One."})).unwrap_err(),
        ];
        for error in errors {
            assert_eq!(error.kind(), ErrorKind::BadRequest);
            assert!(error.to_string().contains("\"page\" is given twice"));
        }
    }
    assert!(encode(&first).is_ok());

    let untyped = Request::text("model").document("page", "One.").document("page", "Two.");
    assert!(api::Anthropic::new("key").encode(&untyped).is_err());
}

#[test]
fn a_conversation_about_a_document_can_be_resumed() {
    let first = about::<Claim>(PAGE);
    let reply = decode(&first, json!({"proof": "Tax: 5"})).unwrap();
    for request in [first, Request::new("model").source("page", PAGE)] {
        let next = request.resume(reply.history()).user("And the rent?");
        assert_eq!(encode(&next).unwrap().to_string().matches("Tax: 5\\n").count(), 1);
        assert!(decode(&next, json!({"proof": "pays the rent"})).is_ok());
    }
}
