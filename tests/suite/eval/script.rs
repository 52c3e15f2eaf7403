//! `Script::from_fn`, on which the tests of concurrent runs stand.

use serde::Deserialize;
use structout::api::{self, Any};
use structout::testing::Script;
use structout::{Client, ErrorKind, Request, Tools};

#[derive(Deserialize, Tools)]
enum Desk {
    /// Tells the time.
    Clock {},
}

fn apis() -> [Any; 5] {
    [
        api::Anthropic::new("key").into(),
        api::OpenAiChat::new("key").into(),
        api::OpenAiResponses::new("key").into(),
        api::Gemini::new("key").into(),
        api::Bedrock::new("us-east-1", "key").into(),
    ]
}

#[tokio::test]
async fn the_function_reads_the_request_of_every_api() {
    for api in apis() {
        let echo = Script::from_fn(|request| {
            assert!(request.body().contains("Be brief."));
            assert_eq!(request.model(), Some("model"));
            assert_eq!(request.user_texts().len(), 2);
            Script::new().answer(request.last_user_text())
        });
        let client = Client::new(api).transport(echo);
        let start = Request::text("model").system("Be brief.").user("Hi.").assistant("Hello.");
        let reply = client.send(&start.clone().user("A \"café\".")).await.unwrap();
        assert_eq!(reply.value, "A \"café\".");
        let reply = client.send(&start.user("One.").user("Two.")).await.unwrap();
        assert_eq!(reply.value, "One.\n\nTwo.");
    }
}

#[tokio::test]
async fn each_input_gets_its_own_responses() {
    let flaky = Script::new().status(529, "Overloaded.").answer("Rome.");
    let routed = flaky.clone();
    let script = Script::from_fn(move |request| match request.last_user_text() {
        "Italy?" => routed.clone(),
        "Atlantis?" => Script::new().refusal("No."),
        _ => Script::new(),
    });
    let client = Client::new(api::Anthropic::new("key")).transport(script.clone());
    let [italy, atlantis, other] =
        ["Italy?", "Atlantis?", "Mu?"].map(|text| Request::text("model").user(text));
    let (other, atlantis, italy) =
        tokio::join!(client.send(&other), client.send(&atlantis), client.send(&italy));
    assert_eq!(italy.unwrap().value, "Rome.");
    assert_eq!(atlantis.unwrap_err().kind(), ErrorKind::Refused);
    assert_eq!(other.unwrap_err().provider_message(), Some("the script has no response left"));
    assert_eq!([script.requests().len(), flaky.requests().len(), script.sleeps().len()], [4, 2, 1]);
}

#[tokio::test]
async fn tool_calls_get_ids_of_their_own_and_results_are_no_user_text() {
    let script = Script::from_fn(|request| match request.body().matches("Noon.").count() {
        0 | 1 => Script::new().calls([("clock", "{}")]),
        _ => Script::new().answer(request.last_user_text()),
    });
    let client = Client::new(api::Anthropic::new("key")).transport(script.clone());
    let request = Request::text("model").user("When?").tools::<Desk>();
    let reply = client.run(&request, async |Desk::Clock {}| Ok("Noon.")).await.unwrap();
    assert_eq!(reply.value, "When?");
    assert!(script.requests()[2].body().contains("call_1"));
}
