//! Writes signed Bedrock requests to the file that `STRUCTOUT_EXPORT_REQUESTS` names, for
//! `.ci/botocore/check_requests.py`. Nothing is sent, and the credentials are made up.

use std::{env, fs, io};

use serde::Deserialize;
use serde_json::{Value, json};
use structout::api::{Any, Api, AwsCredentials, Bedrock, Host};
use structout::tools::{OfferedTo, ToolChoice, ToolOutput, Turn};
use structout::{Attachment, Cache, Effort, Request, StructuredOutput, Tools, mode, provider};

const ID: &str = "AKIAMADEUP0123456789";
const SECRET: &str = "made/up+secret0123456789";

const MODELS: [&str; 4] = [
    "us.anthropic.claude-opus-4-5-20251101-v1:0",
    "us.amazon.nova-2-lite-v1:0",
    "meta.llama3-3-70b-instruct-v1:0",
    "arn:aws:bedrock:us-east-1:123456789012:application-inference-profile/a1b2c3",
];

/// A region, a session token and a base URL.
const ACCOUNTS: [(&str, Option<&str>, Option<&str>); 4] = [
    ("us-east-1", None, None),
    ("eu-west-3", Some("Made/Up+Session=="), None),
    ("us-west-2", Some("MadeUpSession"), Some("http://127.0.0.1:8080/a%20b/aws?z=1&a=x%2Fy")),
    ("ap-south-1", None, Some("https://127.0.0.1:443")),
];

#[derive(Deserialize, StructuredOutput)]
struct Place {
    /// Its "own" name, such as Köln.
    city: String,
    rivers: Vec<String>,
}

#[derive(Deserialize, Tools)]
enum Atlas {
    /// Find a river's largest city.
    Find { river: String },
    /// Give the user's country.
    Locate,
}

fn png() -> Attachment {
    Attachment::image("image/png", [1, 2, 3])
}

fn pdf() -> Attachment {
    Attachment::pdf("%PDF")
}

/// `request`, after a response with four calls that have had every kind of result.
fn answered(
    api: impl Api<Provider = provider::Anthropic>,
    request: Request<Place, Atlas>,
    body: Value,
) -> Request<Place, Atlas> {
    let response = http::Response::new(body.to_string().into_bytes());
    let Turn::Calls(_, mut results) = api.decode(&request, &response).unwrap().value else {
        panic!("not a call");
    };
    results.ok("a", "");
    results.ok("b", json!({"country": "Peru"}));
    results.ok("c", ToolOutput::from(pdf()).attach(png()));
    results.error("d", "");
    request.with_results(results)
}

struct Export {
    api: Any,
    /// What the checker needs to know besides the request.
    facts: Value,
    records: Vec<Value>,
}

impl Export {
    fn new(api: impl Into<Any>, facts: Value) -> Self {
        Self { api: api.into(), facts, records: Vec::new() }
    }

    fn add<T, K: OfferedTo<provider::Any>, M: mode::Mode<T, provider::Any>>(
        &mut self,
        request: &Request<T, K, M>,
    ) {
        for outgoing in [self.api.encode(request), self.api.encode_stream(request)] {
            let (head, body) = outgoing.unwrap().into_parts();
            let headers =
                head.headers.iter().map(|(name, value)| (name.as_str(), value.to_str().unwrap()));
            let mut record = self.facts.clone();
            record["url"] = head.uri.to_string().into();
            record["headers"] = headers.collect();
            record["body"] = String::from_utf8(body).unwrap().into();
            self.records.push(record);
        }
    }

    fn add_all(&mut self, model: &str) {
        let start = || Request::<Place>::new(model).system("Be brief.");
        self.add(
            &Request::text(model).user("Hi.").assistant("Hello.").assistant("Yes?").user("Bye."),
        );
        self.add(&start().user("Where?").prompted());
        self.add(
            &start()
                .cache(Cache::OneHour)
                .attach(pdf())
                .attach(png())
                .cache(Cache::FiveMinutes)
                .attach(pdf()),
        );
        self.add(
            &start()
                .user("Where is Köln?\n")
                .max_tokens(99)
                .effort(Effort::High)
                .temperature(0.5)
                .field("inferenceConfig.topP", 0.5)
                .field("additionalModelRequestFields.top_k", 7)
                .header("x-amzn-bedrock-trace", "two  spaces")
                .header("x-gateway", "unsigned"),
        );
        let asked = || start().tools::<Atlas>().user("Where?");
        for choice in [ToolChoice::Auto, ToolChoice::Any, ToolChoice::Named("find".into())] {
            self.add(&asked().tool_choice(choice));
        }

        let ids = ["a", "b", "c", "d"];
        let thinking = [
            json!({"reasoningContent": {"reasoningText": {"text": "Hm.", "signature": "c2ln"}}}),
            json!({"reasoningContent": {"redactedContent": "AQID"}}),
            json!({"text": ""}),
        ];
        let calls = ids.map(|id| json!({"toolUse": {"toolUseId": id, "name": "locate", "input": {}, "type": "tool_use"}}));
        let content = [&thinking[..], &calls].concat();
        let own = json!({"output": {"message": {"content": content}}, "stopReason": "tool_use"});
        let calls =
            ids.map(|id| json!({"type": "tool_use", "id": id, "name": "locate", "input": {}}));
        let foreign = json!({"content": calls, "stop_reason": "tool_use"});
        for request in [
            answered(Bedrock::new("us-east-1", "key"), asked(), own),
            answered(structout::api::Anthropic::new("key"), asked(), foreign),
        ] {
            self.add(&request.clone().cache(Cache::FiveMinutes));
            self.add(&request.clone().user("Go on."));
            self.add(&request.clone().attach(pdf()));
            self.add(&request.tool_choice(ToolChoice::None));
        }
    }
}

#[test]
fn export_requests() {
    let mut records = Vec::new();
    for (region, token, base_url) in ACCOUNTS {
        let credentials = move || io::Result::Ok(AwsCredentials::new(ID, SECRET, token));
        let facts = |service, model| json!({"id": ID, "secret": SECRET, "token": token, "region": region, "service": service, "model": model});
        let api =
            base_url.into_iter().fold(Bedrock::signed(region, credentials), Bedrock::base_url);
        for model in MODELS {
            let mut export = Export::new(api.clone(), facts("bedrock", model));
            export.add_all(model);
            records.extend(export.records);
        }
        let host = Host::messages("mantle", "http://127.0.0.1:8080/anthropic");
        let host = host.signed(region, "bedrock-mantle", credentials);
        let mut export = Export::new(host, facts("bedrock-mantle", "claude"));
        export.add(&Request::text("claude").user("Hi."));
        records.extend(export.records);
    }
    assert!(records.iter().all(|record| record["headers"]["authorization"].is_string()));
    let path = env::var_os("STRUCTOUT_EXPORT_REQUESTS").expect("a file to write to");
    fs::write(path, Value::from(records).to_string()).unwrap();
}
