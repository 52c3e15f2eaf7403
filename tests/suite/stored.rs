//! What a program needs to keep answers of its own.

use std::io;

use futures_util::future::BoxFuture;
use serde::Deserialize;
use structout::client::{Body, Transport};
use structout::testing::Script;
use structout::tree::{Container, Tree};
use structout::{Client, ErrorKind, Request, Responder, StructuredOutput, api};

#[derive(Debug, PartialEq, Deserialize, StructuredOutput)]
struct Claim {
    #[structout(quote = "page")]
    proof: String,
    #[serde(default)]
    tags: Vec<String>,
}

fn request(page: &str) -> Request<Claim> {
    Request::new("claude-opus-5").document("page", page)
}

#[test]
fn each_change_to_a_request_changes_its_own_hash() {
    #[derive(Deserialize, StructuredOutput)]
    struct Other {}
    let api = api::Anthropic::new("key");
    let first = request("It rains.").fingerprint(&api);
    let changed = |other: structout::stored::Fingerprint| {
        [
            other.prompt != first.prompt,
            other.output != first.output,
            other.settings != first.settings,
        ]
    };
    let other_type = Request::<Other>::new("claude-opus-5").document("page", "It rains.");
    assert_eq!(changed(request("It snows.").fingerprint(&api)), [true, false, false]);
    assert_eq!(changed(other_type.fingerprint(&api)), [false, true, false]);
    assert_eq!(changed(request("It rains.").max_tokens(9).fingerprint(&api)), [false, false, true]);
    assert_eq!(changed(request("It rains.").fingerprint(&api::Anthropic::new("new"))), [false; 3]);
}

#[test]
fn an_answer_is_read_again_against_its_source() {
    let api = api::Anthropic::new("key");
    let text = "```json\n{\"proof\":\"5 mg\"}\n```";
    let reread = |request: Request<Claim>| request.reread(&api, text, |_| true);
    assert_eq!(reread(request("Take 5 mg.")).unwrap().quotes[0].range, 5..9);
    assert_eq!(reread(request("Take 15 mg.")).unwrap_err().kind(), ErrorKind::Invalid);
    assert!(reread(request("Take 15 mg.").sent_by_version_1()).is_ok());
    assert!(reread(request("Take none.").sent_by_version_1()).is_err());
}

#[tokio::test]
async fn a_transport_that_answers_by_itself_needs_no_key() {
    #[derive(Clone)]
    struct Answer(&'static str);
    struct Offline;
    impl Transport for Offline {
        fn send(
            &self,
            request: http::Request<Vec<u8>>,
        ) -> BoxFuture<'_, io::Result<http::Response<Body>>> {
            let asked = request.extensions().get::<Responder>().unwrap();
            assert_eq!((asked.host, &*asked.model), ("anthropic", "claude-opus-5"));
            let script = Script::new().answer(request.extensions().get::<Answer>().unwrap().0);
            Box::pin(async move { Transport::send(&script, request).await })
        }

        fn needs_address(&self) -> bool {
            false
        }
    }
    let request = request("It rains.").with_tree().extension(Answer(r#"{"proof":"It rains."}"#));
    let client = Client::new(api::Anthropic::new(""));
    let addressed = client.clone().transport(Script::new()).send(&request).await;
    assert_eq!(addressed.unwrap_err().kind(), ErrorKind::Auth);

    let reply = client.transport(Offline).send(&request).await.unwrap();
    let tree = reply.tree().unwrap();
    assert_eq!(tree.to_string(), r#"{"proof":"It rains.","tags":[]}"#);
    assert!(matches!(tree.parts()[1].1, Tree::Branch { kind: Container::List, .. }));
}
