//! Refusals whose status alone would mislead.

use serde::Deserialize;
use serde_json::{Value, json};
use structout::ErrorKind::{Auth, BadRequest, RateLimited, SchemaRejected};
use structout::api::{Gemini, Vertex};
use structout::blocking::Client;
use structout::testing::Script;
use structout::{Error, Request, StructuredOutput, Tools, mode};

use super::{ANSWER, KEY, Wire, request};

#[test]
fn spent_money_and_billing_that_is_off_are_not_retried() {
    for (status, kind, message) in [
        (429, RateLimited, "Your project has exceeded its monthly spending cap."),
        (429, RateLimited, "Your prepayment credits are depleted."),
        (429, RateLimited, "Quota exceeded for metric: free_tier_requests, limit: 0, model: m"),
        (429, RateLimited, "You have no credits remaining."),
        (429, RateLimited, "You have reached your specified API usage limits."),
        (429, RateLimited, "Budget has been exceeded!"),
        (429, RateLimited, "Upstream said: {'code': 'insufficient_quota'}"),
        (429, RateLimited, "Rate limit exceeded: free-models-per-day"),
        (429, RateLimited, "Your credit balance is exhausted."),
        (403, RateLimited, "Key limit exceeded (monthly limit)."),
        (412, RateLimited, "Suspended after reaching the monthly spending limit."),
        (429, Auth, "Your account is not active."),
        (403, Auth, "This API method requires billing to be enabled."),
        (400, Auth, "The free tier is not available. Please enable billing on your project."),
    ] {
        let script = Script::new().status(status, message).answer(ANSWER);
        let error = Client::new(Gemini::new(KEY)).transport(script).send(&request()).unwrap_err();
        assert_eq!(
            (error.kind(), error.is_transient(), error.attempts()),
            (kind, false, 1),
            "{error}"
        );
    }
}

#[test]
fn a_mention_of_money_is_not_enough() {
    for (status, kind, message) in [
        (429, RateLimited, "You exceeded your current quota, check your plan and billing details."),
        (429, RateLimited, "Rate limit reached. Raise it by adding a payment method."),
        (400, BadRequest, "Cannot read: declined for insufficient funds, over the credit limit"),
    ] {
        let error =
            Wire::Gemini.decode(status, json!({"error": {"message": message}})).unwrap_err();
        assert_eq!((error.kind(), error.is_transient()), (kind, status == 429), "{error}");
    }
}

#[derive(Deserialize, Tools)]
enum Shelf {
    /// Put books back.
    Stock {
        #[structout(length(max = 30))]
        titles: Vec<String>,
    },
}

#[test]
fn a_policy_against_structured_output_is_a_rejected_schema_with_its_remedy() {
    let remedy = "`publishers/anthropic/models/claude-sonnet-4-6:structured_outputs`";
    let message = format!(
        "Organization Policy constraint constraints/vertexai.allowedPartnerModelFeatures violated \
         for `projects/123456789012` attempting to use a disallowed feature structured_outputs for \
         Partner model claude-sonnet-4-6. An administrator of the organization can add {remedy}."
    );
    let client = |refusals| {
        let script = (0..refusals).fold(Script::new(), |script, _| script.status(400, &message));
        let api = Vertex::new("project", "global", || Ok::<_, Error>(KEY.into())).unwrap();
        Client::new(api).transport(script.answer(ANSWER))
    };
    let error = client(1).send(&request()).unwrap_err();
    assert_eq!((error.kind(), error.attempts()), (SchemaRejected, 1));
    assert!(error.to_string().contains(remedy), "{error}");

    let may_prompt = request().fall_back_to_prompted();
    assert_eq!(client(1).send(&may_prompt).unwrap().mode, mode::Kind::Prompted);
    let reply = client(2).run(&may_prompt.tools::<Shelf>(), |_| Ok(())).unwrap();
    assert_eq!(
        (reply.mode, &*reply.unenforced_tools),
        (mode::Kind::Prompted, &["stock".into()][..])
    );
}

#[derive(Debug, Deserialize, StructuredOutput)]
struct Order {
    #[structout(length(min = 1, max = 2))]
    lines: Vec<u8>,
    #[serde(rename = "maxItems")]
    #[structout(choice = "sizes")]
    size: String,
}

const BARE: &str = "Request contains an invalid argument.";

#[test]
fn list_bounds_go_into_words_after_geminis_bare_400() {
    let order = |lines: &[u8]| json!({"lines": lines, "maxItems": "S"}).to_string();
    let script = Script::new().status(400, BARE).answer(order(&[1, 2, 3])).answer(order(&[1]));
    let request = Request::<Order>::new("gemini-3.8-flash").choices("sizes", ["S"]).user("Order.");
    let client = Client::new(Gemini::new(KEY)).transport(script.clone());
    let reply = client.run(&request.tools::<Shelf>(), |_| Ok(())).unwrap();
    assert_eq!((&*reply.value.lines, &*reply.value.size), (&[1][..], "S"));

    let bodies = script.requests().into_iter().map(|it| serde_json::from_str(it.body()).unwrap());
    let bodies: Vec<Value> = bodies.collect();
    let output = |at: usize| &bodies[at]["generationConfig"]["responseJsonSchema"]["properties"];
    assert_eq!(output(0)["lines"]["maxItems"], 2);
    for at in [1, 2] {
        let tool = &bodies[at]["tools"][0]["functionDeclarations"][0]["parametersJsonSchema"];
        for (list, bound) in [(&output(at)["lines"], "2"), (&tool["properties"]["titles"], "30")] {
            assert_eq!((list.get("minItems"), list.get("maxItems")), (None, None), "{list}");
            assert!(list["description"].as_str().unwrap().contains(bound), "{list}");
        }
        assert_eq!(output(at)["maxItems"]["enum"], json!(["S"]));
    }
}

#[test]
fn a_bare_400_is_not_tried_again_with_the_same_request() {
    let client = || {
        Client::new(Gemini::new(KEY)).transport(Script::new().status(400, BARE).status(400, BARE))
    };
    let error = client().send(&request()).unwrap_err();
    assert_eq!((error.kind(), error.attempts()), (BadRequest, 1));
    let bounded = Request::<Order>::new("m").choices("sizes", ["S"]).user("Order.");
    let error = client().send(&bounded).unwrap_err();
    assert_eq!((error.kind(), error.attempts()), (BadRequest, 2));
}
