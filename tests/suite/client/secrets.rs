//! A key shows in nothing that a user might log.

use std::error::Error;
use std::sync::Mutex;
use std::{io, iter};

use futures_util::future::BoxFuture;
use serde_json::json;
use structout::api::{self, Any, Api, Config};
use structout::job::Job;
use structout::{Client, blocking};

use super::drivers::{Driver, anthropic, once, success, unfinished};
use super::server::{Server, Step, response};
use crate::api::environment::with_variables;
use crate::api::{KEY, request};

pub fn printed(error: &(dyn Error + 'static)) -> String {
    let chain = iter::successors(Some(error), |error| (*error).source());
    chain.map(|error| format!("{error} {error:?} {error:#?}")).collect::<Vec<_>>().join("\n")
}

#[test]
fn debug_hides_the_key() {
    let url = format!("http://gateway.test/?key={KEY}");
    let config: Config =
        serde_json::from_value(json!({"api": "gemini", "key": KEY, "base_url": url})).unwrap();
    assert!(!format!("{config:?} {:?}", Any::new(&config).unwrap()).contains(KEY));

    let hosts: [Any; 3] = [
        api::Vertex::new("p", "eu", || io::Result::Ok(KEY.to_owned())).unwrap().into(),
        api::Azure::new("http://a.test", KEY).into(),
        api::Compatible::new("http://c.test", KEY).into(),
    ];
    let request = request().header("x-gateway-key", KEY);
    for api in super::apis().into_iter().chain(hosts) {
        let outgoing = api.encode(&request).unwrap();
        let clients = (Client::new(api.clone()), blocking::Client::new(api));
        let text = format!("{request:?} {outgoing:?} {clients:?}");
        assert!(!text.contains(KEY), "{text}");
    }
}

#[test]
fn errors_and_their_sources_hide_the_key() {
    let echoed = format!("bad key {KEY}");
    let replies = [
        String::new(),
        unfinished(),
        format!("{echoed}\r\n\r\n"),
        response(401, "", &echoed),
        response(401, "", json!({"error": {"message": echoed}})),
        response(401, "", json!({"error": {"code": echoed}})),
        response(401, "", json!({"error": echoed})),
        response(200, "", json!({"content": echoed})),
        response(302, &format!("location: /?key={KEY}\r\n"), ""),
    ];
    for driver in Driver::ALL {
        for reply in &replies {
            let server = Server::script([Step::Hangup(reply.clone())]);
            let api = api::Anthropic::new(KEY).base_url(format!("{}?key={KEY}", server.url()));
            let error = driver.send(api.into(), once(), &request()).unwrap_err();
            let text = format!("{} {:?}", printed(&error), error.code());
            assert!(!text.contains(KEY), "{driver:?}: {text}");
        }
    }
}

/// Fails with the URL in its message, as the errors of some HTTP clients do.
struct Quoting;

impl structout::client::Transport for Quoting {
    fn send(
        &self,
        request: http::Request<Vec<u8>>,
    ) -> BoxFuture<'_, io::Result<http::Response<structout::client::Body>>> {
        let message = format!("cannot reach {}", request.uri());
        Box::pin(async { Err(io::Error::new(io::ErrorKind::ConnectionRefused, message)) })
    }
}

#[tokio::test(start_paused = true)]
async fn a_cause_that_quotes_the_url_hides_a_key_in_its_path() {
    let url = format!("http://127.0.0.1:1/{KEY}");
    let client = Client::with_options(api::Anthropic::new("").base_url(&url), once());
    let client = client.transport(Quoting);
    let journal = format!("{}/quoting.jsonl", env!("CARGO_TARGET_TMPDIR"));
    _ = std::fs::remove_file(&journal);
    let job = Job::new(&client).journal(&journal).batch(true);
    let inputs = || [(1, structout::Request::text("claude-opus-5").user("Hello."))];
    let signer = api::Host::messages("own", &url)
        .authorize(|request| Err(format!("cannot sign {}", request.uri()).into()));
    for error in [
        client.send(&request()).await.unwrap_err(),
        job.run(inputs, drop).await.unwrap_err().reason,
        signer.encode(&request()).unwrap_err(),
    ] {
        let text = printed(&error);
        assert!(!text.contains(KEY) && text.contains("127.0.0.1:1/[key]/v1/"), "{text}");
    }
}

struct Logger(Mutex<String>);

impl log::Log for Logger {
    fn enabled(&self, _: &log::Metadata<'_>) -> bool {
        true
    }

    fn log(&self, record: &log::Record<'_>) {
        let line = format!("{}\n", record.args());
        self.0.lock().unwrap().push_str(&line);
    }

    fn flush(&self) {}
}

#[test]
fn no_traffic_goes_to_the_log_crate() {
    static LOGGER: Logger = Logger(Mutex::new(String::new()));
    with_variables(&[], || {
        log::set_logger(&LOGGER).unwrap();
        log::set_max_level(log::LevelFilter::Trace);
        let server = Server::script([Step::Send(success())]);
        for driver in Driver::BOTH {
            let api = anthropic(&server).base_url(format!("{}?key={KEY}", server.url()));
            driver.send(api, once(), &request()).unwrap();
        }
        let logged = LOGGER.0.lock().unwrap().clone();
        // A hex dump breaks its text into lines, so these are short.
        let leaks = ["secret", "tests", "Rate", "Dune"].iter().any(|word| logged.contains(word));
        assert!(!logged.is_empty() && !leaks, "{logged}");
    });
}
