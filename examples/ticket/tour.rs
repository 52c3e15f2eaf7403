//! Each step from a type to a value, with no network.

use structout::api::{self, Api};
use structout::provider::{Anthropic, Gemini, OpenAi};
use structout::{Error, Reply, Request, schema};

use crate::support::{INSTRUCTIONS, SupportTicket};

const REPORT: &str = "Paying with a saved card gives a 500 since today. Account acct_8842.";

/// What SmolLM2-135M-Instruct on llama.cpp 9222 answered to the request that `run` builds.
const CAPTURED_REPLY: &[u8] = include_bytes!("captured_reply.json");

const BAD_TICKET: &str = r#"{"summary":"","category":"bug","severity":9,"account_id":"8842"}"#;

const SCHEMAS: [(&str, &str); 3] = [
    ("Anthropic", schema::<SupportTicket, Anthropic>().as_str()),
    ("OpenAI", schema::<SupportTicket, OpenAi>().as_str()),
    ("Gemini", schema::<SupportTicket, Gemini>().as_str()),
];

pub fn run() -> Result<(), Error> {
    println!("1. The schemas, written at compile time");
    for (provider, schema) in SCHEMAS {
        println!("\n{provider}: {schema}");
    }

    println!("\n2. A request for a local server, encoded but not sent\n");
    let api = api::OpenAiChat::new("").base_url("http://127.0.0.1:8080/v1");
    let request = Request::<SupportTicket>::new("local").system(INSTRUCTIONS).user(REPORT);
    let outgoing = api.encode(&request)?;
    println!("{} {}", outgoing.method(), outgoing.uri());
    println!("{}", String::from_utf8_lossy(outgoing.body()));

    println!("\n3. The reply to it, captured from a tiny local model and decoded now\n");
    print_reply(&api.decode(&request, &http::Response::new(CAPTURED_REPLY.to_vec()))?);

    println!("\n4. A bad ticket and its violations\n\n{BAD_TICKET}");
    let error = structout::parse::<SupportTicket>(BAD_TICKET).expect_err("it breaks three rules");
    for violation in error.violations().into_iter().flat_map(|all| all.iter()) {
        println!("  {}: {violation}", violation.pointer());
    }

    println!(
        "\nFor a real call: cargo run --example ticket -- --provider anthropic \"report text\""
    );
    Ok(())
}

pub fn print_reply(reply: &Reply<SupportTicket>) {
    println!("{:#?}", reply.value);
    println!("{} tokens in, {} out", reply.usage.input_tokens, reply.usage.output_tokens);
}
