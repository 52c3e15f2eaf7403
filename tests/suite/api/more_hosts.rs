//! Gemini on Vertex AI, Claude on Foundry, and hosts that a user describes.

use std::error::Error as _;
use std::io;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Barrier, Mutex};
use std::thread;

use serde::Deserialize;
use serde_json::{Value, json};
use structout::ErrorKind::{Auth, BadRequest};
use structout::api::{Ability, Anthropic, Any, Api, Foundry, Host, VertexGemini};
use structout::blocking::{Body, Client, Timeouts, Transport};
use structout::client::Options;
use structout::testing::Script;
use structout::{Attachment, Cache, Error, Request, Tools, mode};

use super::environment::with_variables;
use super::{ANSWER, KEY, Review, Wire, decode, request, review};
use crate::client::drivers::{Driver, Player, once};
use crate::client::scripted;
use crate::client::secrets::printed;
use crate::client::server::{Server, Step, response};

type Outgoing = http::Request<Vec<u8>>;
type Authorized = Result<(), Box<dyn std::error::Error + Send + Sync>>;

const BASE: &str = "http://h.test/api";

/// The same changes, made to a host of each protocol.
macro_rules! hosts {
    ($base:expr, $host:ident => $changed:expr) => {
        hosts!($base, $host => $changed; messages, responses, chat, compatible, generate_content)
    };
    ($base:expr, $host:ident => $changed:expr; $($protocol:ident),*) => {
        [$({
            let $host = Host::$protocol("gateway", $base);
            (stringify!($protocol), Any::from($changed))
        }),*]
    };
}

fn token() -> io::Result<String> {
    Ok("token\n".to_owned())
}

fn ask(model: &str) -> Request<Review> {
    Request::new(model).user("Rate it.")
}

fn encode(api: impl Into<Any>) -> Result<Outgoing, Error> {
    api.into().encode(&request())
}

fn url(api: impl Into<Any>, model: &str) -> String {
    api.into().encode(&ask(model)).unwrap().uri().to_string()
}

fn header_names(outgoing: &Outgoing) -> Vec<&str> {
    let mut names = Vec::from_iter(outgoing.headers().keys().map(|name| name.as_str()));
    names.sort_unstable();
    names
}

fn configured(config: Value) -> Result<Any, Error> {
    Any::new(&serde_json::from_value(config).unwrap())
}

#[track_caller]
fn assert_says(error: &Error, words: &str) {
    assert!(error.to_string().contains(words), "{error}");
}

#[test]
fn vertex_geminis_host_follows_its_location() {
    for (location, host) in [
        ("global", "aiplatform.googleapis.com"),
        ("eu", "aiplatform.eu.rep.googleapis.com"),
        ("us-central1", "us-central1-aiplatform.googleapis.com"),
    ] {
        let api = VertexGemini::new("p", format!(" {} ", location.to_uppercase()), token).unwrap();
        let model = format!(
            "https://{host}/v1beta1/projects/p/locations/{location}/publishers/google/models/m"
        );
        let (whole, streamed) = (api.encode(&request()).unwrap(), api.encode_stream(&request()));
        assert_eq!(whole.uri().to_string(), format!("{model}:generateContent"));
        assert_eq!(
            streamed.unwrap().uri().to_string(),
            format!("{model}:streamGenerateContent?alt=sse")
        );
        assert_eq!(header_names(&whole), ["authorization", "content-type"]);
        assert_eq!(whole.headers()["authorization"], "Bearer token");
        assert_eq!(*whole.body(), Wire::Gemini.body(&request()).into_bytes());
    }
}

#[test]
fn vertex_gemini_finds_a_model_where_googles_sdk_does() {
    let (root, ours) = ("https://aiplatform.googleapis.com/v1beta1", "projects/p/locations/global");
    let (tokens, key) =
        (VertexGemini::new("p", "global", token).unwrap(), VertexGemini::with_key(KEY));
    for (model, path) in [
        ("m", "publishers/google/models/m"),
        ("meta/llama", "publishers/meta/models/llama"),
        ("models/m", "models/m"),
        ("publishers/x/models/m", "publishers/x/models/m"),
    ] {
        assert_eq!(url(tokens.clone(), model), format!("{root}/{ours}/{path}:generateContent"));
        assert_eq!(url(key.clone(), model), format!("{root}/{path}:generateContent"));
    }
    let tuned = "projects/q/locations/us/endpoints/1";
    for api in [tokens, key] {
        assert_eq!(url(api, tuned), format!("{root}/{tuned}:generateContent"));
    }
}

#[test]
fn names_in_vertex_geminis_path_stay_text() {
    let api = VertexGemini::new("{model}/projects/?", "eu", token).unwrap().base_url(BASE);
    let project = "projects/%7Bmodel%7D%2Fprojects%2F%3F/locations/eu";
    for (model, path) in [
        ("a?b#c:d", "publishers/google/models/a%3Fb%23c%3Ad"),
        ("x/../é", "publishers/x/models/..%2F%C3%A9"),
        ("models/%2e%2e", "models/%252e%252e"),
    ] {
        let expected = format!("{BASE}/v1beta1/{project}/{path}:generateContent");
        assert_eq!(url(api.clone(), model), expected);
    }
    for model in ["", "..", "../m", "/m", "x/", "projects/", "projects/../m", "models//m"] {
        assert_eq!(api.encode(&ask(model)).unwrap_err().kind(), BadRequest, "{model}");
    }
}

#[test]
fn a_location_or_a_resource_cannot_change_the_host() {
    for name in ["", " ", "other.test/", "a.b", "a@b", "a:1", "a#", "a?", "é"] {
        assert_says(&VertexGemini::new("p", name, token).unwrap_err(), "GOOGLE_CLOUD_LOCATION");
        assert_says(&encode(Foundry::new(name, KEY)).unwrap_err(), "ANTHROPIC_FOUNDRY_RESOURCE");
    }
    for project in ["", ".."] {
        assert_says(&VertexGemini::new(project, "eu", token).unwrap_err(), "GOOGLE_CLOUD_PROJECT");
    }
}

#[test]
fn a_base_urls_query_follows_the_path_and_its_query() {
    let api = VertexGemini::with_key(KEY).base_url("http://h.test/gw/?k=1");
    let model = "http://h.test/gw/v1beta1/publishers/google/models/m";
    assert_eq!(url(api.clone(), "m"), format!("{model}:generateContent?k=1"));
    let streamed = api.encode_stream(&request()).unwrap();
    assert_eq!(streamed.uri().to_string(), format!("{model}:streamGenerateContent?alt=sse&k=1"));
}

#[test]
fn vertex_gemini_reads_its_variables_and_no_key() {
    let variables = [
        ("GOOGLE_CLOUD_PROJECT", "p"),
        ("GOOGLE_CLOUD_LOCATION", "eu"),
        ("GOOGLE_VERTEX_BASE_URL", BASE),
        ("GOOGLE_GENAI_API_VERSION", "v1"),
        ("GOOGLE_GEMINI_BASE_URL", "http://unused.test"),
        ("GOOGLE_API_KEY", "unused"),
    ];
    with_variables(&variables, || {
        let sent = encode(VertexGemini::from_env(token).unwrap()).unwrap();
        let path = "v1/projects/p/locations/eu/publishers/google/models/m:generateContent";
        assert_eq!(sent.uri().to_string(), format!("{BASE}/{path}"));
        assert_eq!(header_names(&sent), ["authorization", "content-type"]);
    });
}

#[test]
fn vertex_gemini_defaults_to_the_global_location_and_its_own_beta() {
    with_variables(&[("GOOGLE_CLOUD_PROJECT", "p"), ("GOOGLE_GENAI_API_VERSION", "beta")], || {
        let url = url(VertexGemini::from_env(token).unwrap(), "m");
        let start = "https://aiplatform.googleapis.com/v1beta1/projects/p/locations/global/";
        assert!(url.starts_with(start), "{url}");
    });
}

#[test]
fn a_version_cannot_step_out_of_the_base_url() {
    with_variables(&[("GOOGLE_CLOUD_PROJECT", "p"), ("GOOGLE_GENAI_API_VERSION", "..")], || {
        assert_says(&VertexGemini::from_env(token).unwrap_err(), "GOOGLE_GENAI_API_VERSION");
    });
}

#[test]
fn what_is_missing_is_named() {
    with_variables(&[("ANTHROPIC_API_KEY", "unused"), ("ANTHROPIC_BASE_URL", BASE)], || {
        assert_says(&VertexGemini::from_env(token).unwrap_err(), "GOOGLE_CLOUD_PROJECT");
        assert_says(&Foundry::from_env().unwrap_err(), "ANTHROPIC_FOUNDRY_RESOURCE");
        let own = "https://R.Services.ai.azure.com/anthropic/?v=1";
        for (error, variable) in [
            (encode(VertexGemini::with_key(" ")).unwrap_err(), "GOOGLE_API_KEY"),
            (configured(json!({"api": "vertex-gemini"})).unwrap_err(), "GOOGLE_API_KEY"),
            (encode(Foundry::new("r", "")).unwrap_err(), "ANTHROPIC_FOUNDRY_API_KEY"),
            (encode(Foundry::new("r", "").base_url(own)).unwrap_err(), "ANTHROPIC_FOUNDRY_API_KEY"),
        ] {
            assert_eq!(error.kind(), Auth);
            assert_says(&error, variable);
        }
    });
}

#[test]
fn foundry_sends_anthropics_request_to_a_resource() {
    let (sent, usual) =
        (encode(Foundry::new(" My-R ", KEY)).unwrap(), encode(Anthropic::new(KEY)).unwrap());
    assert_eq!(sent.uri(), "https://my-r.services.ai.azure.com/anthropic/v1/messages");
    assert_eq!((sent.headers(), sent.body()), (usual.headers(), usual.body()));
}

#[test]
fn foundry_adds_its_root_only_at_azures_own_address() {
    let own = "https://r.services.ai.azure.com";
    for (base, rest, path) in [
        (own, "/", "/anthropic/v1/messages"),
        (own, "/anthropic/", "/anthropic/v1/messages"),
        (own, "/anthropic/v1/messages", "/anthropic/v1/messages"),
        (own, "/anthropic?v=1", "/anthropic/v1/messages?v=1"),
        (own, ":443?v=1", ":443/anthropic/v1/messages?v=1"),
        ("http://h.test", "", "/v1/messages"),
        ("http://h.test", "/claude", "/claude/v1/messages"),
        ("http://h.test", "/anthropic", "/anthropic/v1/messages"),
    ] {
        let api = Foundry::new("unused", KEY).base_url(format!("{base}{rest}"));
        assert_eq!(url(api, "m"), format!("{base}{path}"));
    }
}

#[test]
fn foundrys_base_url_comes_before_its_resource() {
    let variables = [
        ("ANTHROPIC_FOUNDRY_BASE_URL", BASE),
        ("ANTHROPIC_FOUNDRY_RESOURCE", "unused"),
        ("ANTHROPIC_FOUNDRY_API_KEY", "f"),
        ("ANTHROPIC_CUSTOM_HEADERS", "x-team: blue"),
    ];
    with_variables(&variables, || {
        let sent = encode(Foundry::from_env().unwrap()).unwrap();
        assert_eq!(sent.uri(), "http://h.test/api/v1/messages");
        assert_eq!(["x-api-key", "x-team"].map(|name| &sent.headers()[name]), ["f", "blue"]);
    });
}

#[test]
fn foundry_takes_tokens_and_never_anthropics_key() {
    with_variables(&[("ANTHROPIC_FOUNDRY_RESOURCE", "r"), ("ANTHROPIC_API_KEY", "unused")], || {
        let api = Foundry::from_env().unwrap();
        assert_eq!(encode(api.clone()).unwrap_err().kind(), Auth);
        for api in [api, Foundry::new("r", KEY)] {
            let sent = encode(api.tokens(token)).unwrap();
            assert_eq!(header_names(&sent), ["anthropic-version", "authorization", "content-type"]);
            assert_eq!(sent.headers()["authorization"], "Bearer token");
        }
    });
}

#[test]
fn foundry_reports_a_malformed_header_before_it_has_tokens() {
    let variables = [("ANTHROPIC_FOUNDRY_RESOURCE", "r"), ("ANTHROPIC_CUSTOM_HEADERS", "a b: c")];
    with_variables(&variables, || {
        assert_says(&Foundry::from_env().unwrap_err(), "ANTHROPIC_CUSTOM_HEADERS");
    });
}

#[test]
fn a_token_that_cannot_be_had_or_sent_is_an_auth_error() {
    let functions: [fn() -> io::Result<String>; 3] =
        [|| Err(io::Error::other("expired")), || Ok(" ".into()), || Ok("a\r\nb: c".into())];
    for function in functions {
        let vertex = VertexGemini::new("p", "eu", function).unwrap();
        assert_eq!(encode(vertex).unwrap_err().kind(), Auth);
        assert_eq!(encode(Foundry::new("r", KEY).tokens(function)).unwrap_err().kind(), Auth);
    }
}

#[test]
fn a_configuration_names_them_and_keeps_their_keys_at_home() {
    let variables = [
        ("ANTHROPIC_FOUNDRY_RESOURCE", "r"),
        ("ANTHROPIC_FOUNDRY_API_KEY", KEY),
        ("GOOGLE_API_KEY", KEY),
    ];
    with_variables(&variables, || {
        for (name, header, same) in [
            ("foundry", "x-api-key", Any::from(Foundry::new("r", KEY))),
            ("Vertex_Gemini", "x-goog-api-key", VertexGemini::with_key(KEY).into()),
        ] {
            let api = configured(json!({"api": name})).unwrap();
            assert_eq!(url(api.clone(), "m"), url(same, "m"));
            assert_eq!(encode(api.clone()).unwrap().headers()[header], KEY);
            let elsewhere = configured(json!({"api": name, "base_url": BASE})).unwrap();
            for moved in [api.base_url(BASE), elsewhere] {
                assert!(!encode(moved).unwrap().headers().contains_key(header), "{name}");
            }
        }
    });
}

#[test]
fn a_described_host_has_its_protocols_path_and_reads_no_variable() {
    let variables = [
        ("ANTHROPIC_API_KEY", KEY),
        ("OPENAI_API_KEY", KEY),
        ("OPENAI_ORG_ID", KEY),
        ("GOOGLE_API_KEY", KEY),
        ("GOOGLE_GENAI_API_VERSION", "v1"),
    ];
    with_variables(&variables, || {
        let (chat, gemini) = ("chat/completions", "v1beta/models/m:generateContent");
        let paths = ["v1/messages", "responses", chat, chat, gemini];
        for ((_, api), path) in hosts!(BASE, host => host).into_iter().zip(paths) {
            let script = Script::new().answer(ANSWER);
            let reply = scripted(api, &script).send(&request()).unwrap();
            assert_eq!((reply.value, reply.answered_by.host), (review(), "gateway"));
            let sent = &script.requests()[0];
            assert_eq!(sent.uri().to_string(), format!("{BASE}/{path}"));
            assert!(sent.headers().values().all(|it| !it.to_str().unwrap().contains(KEY)));
        }
    });
}

#[test]
fn a_described_host_needs_a_valid_base_url() {
    for base in ["", "/", "h.test", "ftp://h.test", "http://u:p@h.test", "http://h.test/#a"] {
        for (_, api) in hosts!(base, host => host) {
            assert_says(&encode(api).unwrap_err(), "the base URL is not");
        }
    }
}

#[test]
fn paths_take_the_models_name_as_text() {
    let api = Host::chat("gateway", "http://h.test/api/?k=1")
        .paths("run/{model}", " /stream/{model}?name={model}");
    assert_eq!(url(api.clone(), "a/b:1?#"), "http://h.test/api/run/a%2Fb%3A1%3F%23?k=1");
    let streamed = api.encode_stream(&ask("a&b")).unwrap();
    assert_eq!(streamed.uri(), "http://h.test/api/stream/a%26b?name=a%26b&k=1");
    for model in ["", ".", ".."] {
        assert_eq!(api.encode(&ask(model)).unwrap_err().kind(), BadRequest, "{model}");
    }
    assert_eq!(url(api.paths("", "/"), "m"), "http://h.test/api?k=1");
}

#[test]
fn a_bad_path_is_blamed_and_is_never_sent_in_part() {
    for path in ["/a b", "/a#b", "/é", "/../a", "/{deployment}", "/{model}#b", "/{model}/.."] {
        let host = || Host::chat("gateway", BASE);
        let whole = host().paths(path, "/a").encode(&request());
        for outcome in [whole, host().paths("/a", path).encode_stream(&request())] {
            assert_says(&outcome.expect_err(path), "the path after the base URL is not valid");
        }
    }
}

#[test]
fn authorize_sees_each_attempt_as_it_is_sent() {
    for player in Player::BOTH {
        let seen = Arc::new(Mutex::new(Vec::new()));
        let note = || {
            let seen = Arc::clone(&seen);
            move |request: &mut Outgoing| {
                let mut seen = seen.lock().unwrap();
                request.headers_mut().insert("x-attempt", seen.len().into());
                seen.push(request.clone());
                Ok(())
            }
        };
        for (protocol, api) in hosts!("http://h.test?k=1", host => host.authorize(note())) {
            let script =
                Script::new().status(503, "").answer(r#"{"title":"","stars":9}"#).answer(ANSWER);
            let request = request().header("x-team", "blue");
            player.send(api, Options::new().reasks(1), &script, &request).unwrap();
            let (seen, sent) = (std::mem::take(&mut *seen.lock().unwrap()), script.requests());
            assert_eq!((seen.len(), sent.len()), (3, 3), "{protocol}");
            assert_ne!(sent[1].body(), sent[2].body());
            for (seen, sent) in seen.iter().zip(&sent) {
                assert_eq!((seen.method(), seen.uri()), (sent.method(), sent.uri()));
                assert_eq!(seen.headers(), sent.headers());
                assert_eq!(seen.body(), sent.body().as_bytes());
            }
        }
    }
}

#[test]
fn nothing_is_sent_when_authorize_fails() {
    let api = Host::chat("gateway", BASE).authorize(|_| Err("the vault is shut".into()));
    let script = Script::new().answer(ANSWER);
    let error = scripted(api, &script).send(&request()).unwrap_err();
    assert_eq!((error.kind(), script.requests().len()), (Auth, 0));
    assert_eq!(error.source().unwrap().to_string(), "the vault is shut");
}

/// Every secret from [`signer`] starts with this.
const MARK: &str = "zq9";

/// Gives each request two new secrets, one in a header and one in the query. They have little in
/// common, as a long piece of a known secret is hidden too.
fn signer() -> impl Fn(&mut Outgoing) -> Authorized {
    let count = AtomicU32::new(1);
    move |request| {
        let next = || count.fetch_add(1, Ordering::Relaxed).wrapping_mul(0x9e37_79b9);
        let secret = || format!("{MARK}{:08x}", next());
        request.headers_mut().insert("x-signature", format!("Signed {}", secret()).parse()?);
        *request.uri_mut() = format!("{}?sig={}", request.uri(), secret()).parse()?;
        Ok(())
    }
}

fn echo(request: &Outgoing) -> String {
    let header = request.headers()["x-signature"].to_str().unwrap();
    let echo = format!("refused {header} with {}", request.uri().query().unwrap());
    assert_eq!(echo.matches(MARK).count(), 2);
    echo
}

#[track_caller]
fn assert_hides_secrets(error: &Error) {
    let body = error.response_body().map(String::from_utf8_lossy);
    let text = format!("{} {:?} {body:?}", printed(error), error.provider_message());
    assert!(!text.contains(MARK), "{text}");
}

#[test]
fn errors_hide_what_authorize_adds() {
    let replies: [fn(String) -> String; 6] = [
        |_| String::new(),
        |echo| format!("{echo}\r\n\r\n"),
        |echo| response(401, "", echo),
        |echo| response(403, "", json!({"error": {"message": echo, "code": echo}})),
        |echo| response(200, "", json!({"error": {"message": echo}})),
        |echo| response(302, &format!("location: /?{}\r\n", echo.replace(' ', "+")), ""),
    ];
    for reply in replies {
        let server = Server::new(move |_, request| Step::Hangup(reply(echo(request))));
        for driver in Driver::ALL {
            let api = Host::messages("gateway", server.url()).authorize(signer());
            assert_hides_secrets(&driver.send(api.clone().into(), once(), &request()).unwrap_err());
            assert!(!format!("{api:?}").contains(MARK));
        }
        assert_eq!(server.log(|log| log.requests.len()), Driver::ALL.len());
    }
}

/// Refuses each request with an echo of it, once all have been authorized.
struct Crowd(Barrier);

impl Transport for Crowd {
    fn send(&self, request: Outgoing, _: Timeouts) -> io::Result<http::Response<Body>> {
        self.0.wait();
        let body = json!({"error": {"message": echo(&request)}}).to_string();
        let body: Body = Box::new(io::Cursor::new(body));
        Ok(http::Response::builder().status(401).body(body).unwrap())
    }
}

#[test]
fn errors_hide_it_however_many_calls_are_under_way() {
    const CALLS: usize = 100;
    let api = Host::chat("gateway", BASE).authorize(signer());
    let client = Client::with_options(api, once()).transport(Crowd(Barrier::new(CALLS)));
    thread::scope(|scope| {
        for index in 0..CALLS {
            let client = &client;
            scope.spawn(move || {
                let error = match index % 2 {
                    0 => client.send(&request()).unwrap_err(),
                    _ => client.stream(&Request::text("m").user("Hm.")).finish().unwrap_err(),
                };
                assert_eq!(error.provider_message(), Some("refused [key] with sig=[key]"));
                assert_hides_secrets(&error);
            });
        }
    });
}

#[test]
fn decode_hides_it_for_the_last_32_requests() {
    let api = Host::chat("gateway", BASE).authorize(signer());
    let sent = Vec::from_iter((0..32).map(|_| encode(api.clone()).unwrap()));
    for outgoing in sent {
        let error = decode(&api, 401, json!({"error": echo(&outgoing)})).unwrap_err();
        assert_eq!(error.provider_message(), Some("refused [key] with sig=[key]"));
        assert!(!format!("{:?}", outgoing.headers()).contains(MARK));
    }
}

#[test]
fn errors_hide_a_key_in_the_query_of_a_path() {
    let host = Host::chat("gateway", "https://llm.example.com")
        .paths("/chat?code=whole-4f9a7c", "/chat?api-version=2026-01-01&code=stream-1b8e2d");
    let body = json!({"error": "whole-4f9a7c, stream-1b8e2d or 2026-01-01"}).to_string();
    let response = http::Response::builder().status(401).body(body.into_bytes()).unwrap();
    let error = host.decode(&ask("m"), &response).unwrap_err();
    assert_eq!(error.provider_message(), Some("[key], [key] or 2026-01-01"));
}

#[test]
fn authorize_sees_the_hosts_name_in_lower_case_as_a_client_sends_it() {
    let host =
        Host::chat("gateway", "HTTPS://LLM.Example.com:8443/Team?Id=A").authorize(|request| {
            let url = request.uri().to_string();
            assert_eq!(url, "https://llm.example.com:8443/Team/chat/completions?Id=A");
            Ok(())
        });
    encode(host).unwrap();
}

#[test]
fn a_signed_url_keeps_the_models_name_readable() {
    let api = Host::chat("gateway", BASE).paths("/run/{model}", "").authorize(signer());
    let script = Script::new().status(404, "no model named gpt-5-mini");
    let error = scripted(api, &script).send(&ask("gpt-5-mini")).unwrap_err();
    assert_eq!(error.provider_message(), Some("no model named gpt-5-mini"));
}

#[test]
fn a_reply_and_its_history_hide_what_authorize_adds() {
    let wires = [Wire::Anthropic, Wire::Responses, Wire::Chat, Wire::Chat, Wire::Gemini];
    for (index, wire) in wires.into_iter().enumerate() {
        let server = Server::new(move |_, request| {
            let mut body = wire.finished(ANSWER);
            body["received"] = echo(request).into();
            Step::Send(response(200, &format!("x-received: {}\r\n", echo(request)), body))
        });
        let (_, api) = hosts!(server.url(), host => host.authorize(signer()))[index].clone();
        let reply = Driver::Blocking.send(api, once(), &request()).unwrap();
        let saved = serde_json::to_string(reply.history()).unwrap();
        assert!(saved.contains("Dune") && !saved.contains(MARK), "{saved}");
        assert!(!format!("{reply:?} {:?}", reply.history()).contains(MARK));
    }
}

#[derive(Deserialize, Tools)]
enum Desk {
    /// Ask for help.
    Help,
}

/// For each protocol, a host that has `ability` and one that lacks it.
fn with_and_without(ability: Ability) -> impl Iterator<Item = (&'static str, Any, Any)> {
    let (with, without) =
        (hosts!(BASE, host => host.with(ability)), hosts!(BASE, host => host.without(ability)));
    with.into_iter().zip(without).map(|((protocol, with), (_, without))| (protocol, with, without))
}

fn body(outgoing: Result<Outgoing, Error>) -> Value {
    serde_json::from_slice(outgoing.unwrap().body()).unwrap()
}

fn enforces_schema(body: &Value) -> bool {
    let places = [
        "/output_config/format",
        "/text/format",
        "/response_format",
        "/generationConfig/responseJsonSchema",
    ];
    places.iter().any(|place| body.pointer(place).is_some())
}

#[test]
fn without_schemas_the_answer_is_prompted_for() {
    for (protocol, with, without) in with_and_without(Ability::Schemas) {
        assert!(enforces_schema(&body(encode(with))), "{protocol}");
        let sent = body(encode(without.clone()));
        assert!(!enforces_schema(&sent) && sent.to_string().contains("stars"), "{sent}");
        let script = Script::new().answer(format!("```json\n{ANSWER}\n```"));
        let reply = scripted(without, &script).send(&request()).unwrap();
        assert_eq!((reply.value, reply.mode), (review(), mode::Kind::Prompted));
    }
}

#[test]
fn without_schemas_with_tools_only_a_request_with_tools_is_prompted() {
    let with_tools = Request::<Review>::new("gemini-3.8-flash").tools::<Desk>().user("Rate it.");
    for (protocol, with, without) in with_and_without(Ability::SchemasWithTools) {
        assert!(enforces_schema(&body(with.encode(&with_tools))), "{protocol}");
        let sent = body(without.encode(&with_tools));
        assert!(!enforces_schema(&sent) && sent.to_string().contains("stars"), "{sent}");
        assert!(enforces_schema(&body(encode(without))), "{protocol}");
    }
}

#[test]
fn without_strict_tools_none_is_asked_for() {
    let request = Request::text("m").tools::<Desk>().user("Help.");
    for (protocol, with, without) in with_and_without(Ability::StrictTools) {
        let is_strict = |api: Any| {
            let sent = body(api.encode(&request)).to_string();
            assert!(sent.contains("Ask for help."), "{sent}");
            sent.contains(r#""strict":true"#) || sent.contains("VALIDATED")
        };
        assert_eq!([with, without].map(is_strict), [true, false], "{protocol}");
    }
}

#[test]
fn without_streams_a_stream_gets_a_whole_response() {
    let request = Request::text("m").user("Hello.");
    for (protocol, with, without) in with_and_without(Ability::Streams) {
        let asks_for_stream = |api: Any| {
            let script = Script::new().answer_in_pieces(["Good ", "day."]);
            let reply = scripted(api.clone(), &script).stream(&request).finish().unwrap();
            assert_eq!(reply.value, "Good day.");
            let (sent, whole) = (&script.requests()[0], api.encode(&request).unwrap());
            (sent.uri(), sent.body().as_bytes()) != (whole.uri(), whole.body())
        };
        assert_eq!([with, without].map(asks_for_stream), [true, false], "{protocol}");
    }
}

#[test]
fn without_attachment_urls_only_bytes_are_taken() {
    let linked = request().attach(Attachment::image_url("image/png", "https://files.test/a"));
    let inline = request().attach(Attachment::image("image/png", *b"png"));
    for (protocol, with, without) in with_and_without(Ability::AttachmentUrls) {
        assert!(body(with.encode(&linked)).to_string().contains("files.test"), "{protocol}");
        assert_says(&without.encode(&linked).unwrap_err(), "does not fetch");
        assert!(body(without.encode(&inline)).to_string().contains("cG5n"), "{protocol}");
    }
}

#[test]
fn without_breakpoints_they_are_left_out() {
    let (plain, marked) = (ask("gpt-6"), ask("gpt-6").cache(Cache::OneHour));
    for (protocol, with, without) in with_and_without(Ability::Breakpoints) {
        let is_marked = |api: Any| body(api.encode(&marked)) != body(api.encode(&plain));
        // Gemini's protocol has no breakpoints.
        let expected = [protocol != "generate_content", false];
        assert_eq!([with, without].map(is_marked), expected, "{protocol}");
    }
}
