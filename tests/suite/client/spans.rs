//! Feature `tracing`. Each test runs in a process of its own, as a subscriber is global.

use std::io::{self, Write};
use std::sync::Mutex;

use serde_json::json;
use structout::client::Options;
use structout::testing::Script;
use structout::{Client, Request, api};
use tracing::{Instrument, Level};
use tracing_subscriber::fmt::format::FmtSpan;

use super::drivers::{Driver, anthropic, runtime, success};
use super::scripted;
use super::server::{Server, Step, response};
use crate::api::environment::with_variables;
use crate::api::{ANSWER, KEY, Wire, request};

static TRACE: Mutex<Vec<u8>> = Mutex::new(Vec::new());

struct Sink;

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        TRACE.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Gives `check` all that `work` traced, and the line for each of our spans.
fn traced(work: impl FnOnce(), check: impl FnOnce(&str, &[&str])) {
    with_variables(&[], || {
        tracing_subscriber::fmt()
            .with_max_level(Level::TRACE)
            .with_span_events(FmtSpan::CLOSE)
            .with_writer(|| Sink)
            .init();
        work();
        let trace = String::from_utf8(TRACE.lock().unwrap().clone()).unwrap();
        let spans: Vec<_> =
            trace.lines().filter(|line| line.contains(" structout: close")).collect();
        check(&trace, &spans);
    });
}

#[track_caller]
fn assert_has(span: &str, fields: &[&str]) {
    for field in fields {
        assert!(span.contains(field), "no {field} in {span}");
    }
}

#[test]
fn each_attempt_has_a_span_with_opentelemetrys_names() {
    let mut body = Wire::Anthropic.finished(ANSWER);
    body["model"] = json!("m-1");
    let script = Script::new().status(529, "Busy.").response(http::Response::new(body.to_string()));
    let work = || drop(scripted(api::Anthropic::new(KEY), &script).send(&request().max_tokens(50)));
    traced(work, |_, spans| {
        assert_eq!(spans.len(), 2);
        assert_has(
            spans[0],
            &["error.type=", "http.response.status_code=529", r#"otel.status_code="ERROR""#],
        );
        assert!(!spans[1].contains("error.type"));
        assert_has(
            spans[1],
            &[
                "otel.name=chat m",
                r#"gen_ai.operation.name="chat""#,
                r#"gen_ai.provider.name="anthropic""#,
                r#"gen_ai.request.model="m""#,
                "gen_ai.request.max_tokens=50",
                r#"gen_ai.response.model="m-1""#,
                r#"gen_ai.response.finish_reasons="end_turn""#,
                "gen_ai.usage.input_tokens=7",
                "gen_ai.usage.output_tokens=3",
                "gen_ai.usage.cache_write.input_tokens=0",
                r#"server.address="api.anthropic.com""#,
                "server.port=443",
                "http.request.resend_count=1",
            ],
        );
    });
}

#[test]
fn a_trace_holds_no_key_prompt_or_output() {
    let work = || {
        for driver in Driver::ALL {
            let server = Server::script(
                [
                    response(
                        429,
                        "retry-after-ms: 1\r\n",
                        json!({"error": {"message": "private"}}),
                    ),
                    response(
                        200,
                        "",
                        Wire::Anthropic.finished(r#"{"title":"private","stars":"private"}"#),
                    ),
                    response(200, "", Wire::Anthropic.reply("private", "refusal")),
                ]
                .map(Step::Send),
            );
            let request = Request::<crate::api::Review>::new("m").system("private").user("private");
            driver.send(anthropic(&server), Options::new(), &request).unwrap_err();
        }
    };
    traced(work, |trace, spans| {
        assert_eq!(spans.len(), 3 * Driver::ALL.len());
        assert_has(spans[2], &[r#"gen_ai.response.finish_reasons="refusal""#]);
        assert!(!trace.contains("private") && !trace.contains(KEY), "{trace}");
    });
}

#[test]
fn interleaved_calls_keep_their_own_parents() {
    const CALLS: usize = 20;
    let work = || {
        let (server, runtime) = (Server::script([Step::Send(success())]), runtime());
        let client = Client::new(anthropic(&server));
        let spawn = |number| {
            let (client, request) = (
                client.clone(),
                Request::<crate::api::Review>::new(format!("m{number}")).user("Hm."),
            );
            let call = async move { client.send(&request).await.unwrap() };
            runtime.spawn(call.instrument(tracing::info_span!("ticket", number)))
        };
        for call in (0..CALLS).map(spawn).collect::<Vec<_>>() {
            runtime.block_on(call).unwrap();
        }
    };
    traced(work, |_, spans| {
        assert_eq!(spans.len(), CALLS);
        for number in 0..CALLS {
            let path =
                format!(" ticket{{number={number}}}:gen_ai.inference{{otel.name=chat m{number} ");
            assert!(spans.iter().any(|span| span.contains(&path)), "no {path} in {spans:#?}");
        }
    });
}
