//! Addresses, keys and signatures. `.ci/stages/64-botocore` checks the signatures' values.

use std::io::{self, Write};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU8, Ordering};

use structout::api::{Any, Api, AwsCredentials, Bedrock, Config, Host};
use structout::blocking::Client;
use structout::testing::Script;
use structout::{ErrorKind, Request};

use super::{ANSWER, api, failure, request};
use crate::api::environment::with_variables;

const ID: &str = "AKIAMADEUP0123456789";
const SECRET: &str = "made/up+secret0123456789";
const TOKEN: &str = "MadeUpSession0123456789==";
const ACCESS_KEY: [(&str, &str); 3] =
    [("AWS_ACCESS_KEY_ID", ID), ("AWS_SECRET_ACCESS_KEY", SECRET), ("AWS_SESSION_TOKEN", TOKEN)];

fn credentials() -> io::Result<AwsCredentials> {
    Ok(AwsCredentials::new(ID, SECRET, Some(TOKEN)))
}

fn signed() -> Bedrock {
    Bedrock::signed("eu-west-1", credentials)
}

fn header<B>(request: &http::Request<B>, name: &str) -> String {
    request.headers().get(name).map_or("", |value| value.to_str().unwrap()).to_owned()
}

#[track_caller]
fn assert_no_secret(text: &str) {
    assert!(![ID, SECRET, TOKEN].iter().any(|secret| text.contains(secret)), "{text}");
}

#[test]
fn a_key_is_a_bearer_token_and_an_arn_is_one_segment() {
    let request =
        Request::text("arn:aws:bedrock:eu-west-1:1:inference-profile/eu.m-v1:0").user("Hi.");
    let url = "https://bedrock-runtime.eu-west-1.amazonaws.com/model/arn%3Aaws%3Abedrock%3Aeu-west-1%3A1%3Ainference-profile%2Feu.m-v1%3A0/converse";
    let outgoing = api().encode(&request).unwrap();
    assert_eq!((outgoing.uri().to_string(), outgoing.headers().len()), (url.to_owned(), 2));
    assert_eq!(header(&outgoing, "authorization"), "Bearer made-up-key");
    assert_eq!(api().encode_stream(&request).unwrap().uri().to_string(), format!("{url}-stream"));
}

#[test]
fn a_bad_region_or_bad_credentials_are_errors() {
    let with = |id: &'static str, secret: &'static str, token| {
        Bedrock::signed("eu-west-1", move || io::Result::Ok(AwsCredentials::new(id, secret, token)))
    };
    for (api, kind) in [
        (Bedrock::new("example.com/", "key"), ErrorKind::BadRequest),
        (Bedrock::signed("", credentials).base_url("http://127.0.0.1:9"), ErrorKind::BadRequest),
        (Bedrock::new("eu-west-1", ""), ErrorKind::Auth),
        (with("", SECRET, None), ErrorKind::Auth),
        (with(ID, " ", None), ErrorKind::Auth),
        (with(ID, SECRET, Some("a\nb")), ErrorKind::Auth),
        (Bedrock::signed("eu-west-1", || Err("expired")), ErrorKind::Auth),
    ] {
        let error = api.encode(&request()).unwrap_err();
        assert_eq!(error.kind(), kind, "{error}");
        assert_no_secret(&format!("{error} {error:?}"));
    }
}

#[test]
fn each_attempt_is_signed_with_the_credentials_of_its_time() {
    let count = AtomicU8::new(0);
    let api = Bedrock::signed("eu-west-1", move || {
        let id = format!("ID{}", count.fetch_add(1, Ordering::Relaxed));
        io::Result::Ok(AwsCredentials::new(&id, SECRET, None))
    });
    let script = Script::new().status(429, "").answer(ANSWER);
    Client::new(api).transport(script.clone()).send(&request()).unwrap();
    let starts: Vec<_> =
        script.requests().iter().map(|it| header(it, "authorization")[..31].to_owned()).collect();
    assert_eq!(starts, ["AWS4-HMAC-SHA256 Credential=ID0", "AWS4-HMAC-SHA256 Credential=ID1"]);
}

#[test]
fn a_requests_own_authorization_is_not_replaced() {
    let outgoing = signed().encode(&request().header("authorization", "Bearer own")).unwrap();
    assert_eq!(header(&outgoing, "authorization"), "Bearer own");
    assert_eq!(header(&outgoing, "x-amz-security-token"), "");
}

#[test]
fn a_host_of_another_protocol_can_be_signed() {
    let host = Host::messages("mantle", "https://bedrock-mantle.us-east-1.api.aws/anthropic");
    let outgoing =
        host.signed("us-east-1", "bedrock-mantle", credentials).encode(&request()).unwrap();
    assert!(header(&outgoing, "authorization").contains("/us-east-1/bedrock-mantle/aws4_request"));
}

#[test]
fn secrets_stay_out_of_what_is_printed_and_other_words_stay_in() {
    let (api, script) = (signed(), Script::new().answer(ANSWER));
    let outgoing = api.encode(&request()).unwrap();
    let reply = Client::new(api.clone()).transport(script).send(&request()).unwrap();
    let history = serde_json::to_string(reply.history()).unwrap();
    assert_no_secret(&format!("{api:?} {outgoing:?} {reply:?} {history} {:?}", credentials()));

    let date = header(&outgoing, "x-amz-date");
    let words = format!("Signature expired: {date}. Check the Credential and x-amz-security-token");
    let signature = header(&outgoing, "authorization").rsplit('=').next().unwrap().to_owned();
    let echo =
        failure(403, "InvalidSignatureException", &format!("{words}: {ID} {TOKEN} {signature}"));
    let error = api.decode(&request(), &echo).unwrap_err();
    assert_no_secret(&format!(
        "{error} {error:?} {}",
        String::from_utf8_lossy(error.response_body().unwrap())
    ));
    let message = error.provider_message().unwrap();
    assert!(message.starts_with(&words) && !message.contains(&signature), "{message}");
    assert_eq!(error.code(), Some("InvalidSignatureException"));
}

static LOGGED: Mutex<String> = Mutex::new(String::new());

struct Log;

impl Write for Log {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        LOGGED.lock().unwrap().push_str(&String::from_utf8_lossy(bytes));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl log::Log for Log {
    fn enabled(&self, _: &log::Metadata<'_>) -> bool {
        true
    }

    fn log(&self, record: &log::Record<'_>) {
        writeln!(Log, "{}", record.args()).unwrap();
    }

    fn flush(&self) {}
}

#[test]
fn the_signing_crate_traces_nothing() {
    with_variables(&[], || {
        tracing_subscriber::fmt().with_max_level(tracing::Level::TRACE).with_writer(|| Log).init();
        signed().encode(&request()).unwrap();
        tracing::trace!("afterwards");
        let logged = LOGGED.lock().unwrap().clone();
        assert!(logged.lines().count() == 1 && logged.contains("afterwards"), "{logged}");
    });
}

#[test]
fn the_signing_crate_logs_nothing_and_other_events_still_reach_the_log() {
    with_variables(&[], || {
        log::set_logger(&Log).unwrap();
        log::set_max_level(log::LevelFilter::Trace);
        signed().encode(&request()).unwrap();
        tracing::info!("afterwards");
        assert_eq!(LOGGED.lock().unwrap().clone(), "afterwards\n");
    });
}

#[test]
fn a_key_in_the_environment_comes_before_an_access_key() {
    let variables = [
        ("AWS_BEARER_TOKEN_BEDROCK", "k\n"),
        ("AWS_REGION", "eu-west-3"),
        ("AWS_DEFAULT_REGION", "unused"),
    ];
    with_variables(&[variables, ACCESS_KEY].concat(), || {
        let outgoing = Bedrock::from_env().unwrap().encode(&request()).unwrap();
        assert_eq!(outgoing.uri().host(), Some("bedrock-runtime.eu-west-3.amazonaws.com"));
        assert_eq!(header(&outgoing, "authorization"), "Bearer k");
    });
}

#[test]
fn an_access_key_in_the_environment_signs_but_not_for_a_configured_server() {
    let variables = [
        ("AWS_DEFAULT_REGION", "us-west-2"),
        ("AWS_ENDPOINT_URL_BEDROCK_RUNTIME", "http://127.0.0.1:9/"),
    ];
    with_variables(&[&variables[..], &ACCESS_KEY].concat(), || {
        let config = Config { api: "bedrock".parse().unwrap(), base_url: None, key: None };
        for api in [Bedrock::from_env().unwrap().into(), Any::new(&config).unwrap()] {
            let outgoing = api.encode(&request()).unwrap();
            assert_eq!(outgoing.uri().port_u16(), Some(9));
            assert!(header(&outgoing, "authorization").contains("/us-west-2/bedrock/aws4_request"));
            assert_eq!(header(&outgoing, "x-amz-security-token"), TOKEN);
            let elsewhere = api.base_url("http://127.0.0.1:10").encode(&request()).unwrap();
            assert_eq!(Vec::from_iter(elsewhere.headers().keys()), ["content-type"]);
        }
    });
}

#[track_caller]
fn assert_missing(variables: &[(&str, &str)], words: &str) {
    with_variables(variables, || {
        let error = Bedrock::from_env().unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    });
}

#[test]
fn a_missing_region_is_named() {
    assert_missing(&ACCESS_KEY, "AWS_REGION or AWS_DEFAULT_REGION");
}

#[test]
fn missing_credentials_are_named() {
    assert_missing(&[("AWS_REGION", "us-east-1")], "AWS_BEARER_TOKEN_BEDROCK or AWS_ACCESS_KEY_ID");
}

#[test]
fn half_an_access_key_is_an_error() {
    assert_missing(
        &[("AWS_REGION", "us-east-1"), ACCESS_KEY[0]],
        "AWS_SECRET_ACCESS_KEY is not set",
    );
}
