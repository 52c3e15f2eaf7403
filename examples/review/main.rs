//! Reviews code in prose, with a few typed fields in tags among it.
//!
//! `cargo run --example review` shows each step with no network.
//! `cargo run --example review -- --provider NAME "code"` makes a real call.

mod review;
#[expect(dead_code, reason = "this example has no use for the ticket")]
#[path = "../support/mod.rs"]
mod support;

use std::process::ExitCode;

use clap::Parser;
use structout::api::{self, Api};
use structout::blocking::Client;
use structout::{Error, Request, tags};

use crate::review::Review;
use crate::support::{connect, default_model};

const SAMPLE_CODE: &str = "\
fn length(bytes: &Vec<u8>) -> usize {
    let mut i = 0;
    while i <= bytes.len() && bytes[i] != 0 {
        i += 1;
    }
    i
}";

/// Reviews code in prose, with a few typed fields in tags among it.
/// With no arguments, shows each step and sends nothing.
#[derive(Parser)]
#[command(name = "review")]
struct Arguments {
    /// Make a real call to anthropic, openai, openai-chat, gemini, azure, azure-chat or compatible,
    /// with the key from its usual variable
    #[arg(long, requires = "code")]
    provider: Option<api::Name>,
    /// Call this server instead; it needs no key
    #[arg(long, requires = "provider", value_name = "URL")]
    base_url: Option<String>,
    /// The model to ask
    #[arg(long, requires = "provider")]
    model: Option<String>,
    /// The most tokens that the model may write
    #[arg(long, requires = "provider", value_name = "N")]
    max_tokens: Option<u32>,
    /// Ask for prompted JSON instead of tags
    #[arg(long, requires = "provider")]
    prompted: bool,
    /// The code to review
    #[arg(requires = "provider")]
    code: Option<String>,
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let outcome = match (arguments.provider, &arguments.code) {
        (Some(provider), Some(code)) => call(provider, code, &arguments),
        _ => tour(),
    };
    let Err(error) = outcome else {
        return ExitCode::SUCCESS;
    };
    eprintln!("error ({:?}): {error}", error.kind());
    ExitCode::FAILURE
}

fn request(model: &str, code: &str) -> Request<Review> {
    Request::new(model).system("Review the code, briefly and kindly.").user(code)
}

fn call(provider: api::Name, code: &str, arguments: &Arguments) -> Result<(), Error> {
    let client = Client::new(connect(provider, arguments.base_url.as_deref())?);
    let mut request = request(arguments.model.as_deref().unwrap_or(default_model(provider)), code);
    if let Some(limit) = arguments.max_tokens {
        request = request.max_tokens(limit);
    }
    let reply = match arguments.prompted {
        true => client.send(&request.prompted())?,
        false => client.send(&request.tags())?,
    };
    print(&reply.value, reply.prose.as_deref().unwrap_or_default());
    reply.repairs.iter().for_each(|repair| println!("Repair: {repair}"));
    Ok(())
}

fn tour() -> Result<(), Error> {
    let outgoing = api::OpenAiChat::new("unused").encode(&request("any", SAMPLE_CODE).tags())?;
    let body: serde_json::Value = serde_json::from_slice(outgoing.body()).expect("a body is JSON");
    let system = body["messages"][0]["content"].as_str().expect("the system text comes first");
    println!("# The system text, with instructions written from the type\n\n{system}\n");
    println!("# The code\n\n{SAMPLE_CODE}\n");

    let sample = include_str!("sample_reply.txt");
    println!("# A sample reply, written for this example and not the result of a call\n\n{sample}");
    let read = tags::parse_with_prose::<Review>(sample)?;
    println!("# What is read from it\n");
    print(&read.value, &read.prose);
    Ok(())
}

fn print(review: &Review, prose: &str) {
    println!("Verdict: {:?}, {} of 5", review.verdict, review.score);
    for finding in &review.findings {
        println!("Line {}: {}", finding.line, finding.problem);
        if let Some(fix) = &finding.fix {
            println!("    {fix}");
        }
    }
    println!("\n{prose}");
}
