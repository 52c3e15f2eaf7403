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

use crate::review::{Finding, Review, Verdict};
use crate::support::model::Model;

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
    #[command(flatten)]
    model: Option<Model>,
    /// Ask for prompted JSON instead of tags
    #[arg(long, requires = "provider")]
    prompted: bool,
    /// The code to review
    #[arg(id = "input", value_name = "CODE", requires = "provider")]
    code: Option<String>,
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let outcome = match (&arguments.model, &arguments.code) {
        (Some(model), Some(code)) => call(model, code, arguments.prompted),
        _ => tour(),
    };
    let Err(error) = outcome else {
        return ExitCode::SUCCESS;
    };
    eprintln!("error ({:?}): {error}", error.kind());
    ExitCode::FAILURE
}

fn request(model: &str, code: &str) -> Request<Review> {
    let finding = Finding {
        line: 1,
        problem: "It panics if `count` is 0.".into(),
        fix: Some("fn mean(sum: u32, count: u32) -> Option<u32> { sum.checked_div(count) }".into()),
    };
    let review = Review { verdict: Verdict::RequestChanges, score: 2, findings: vec![finding] };
    // A small model keeps to the form only once it has seen an answer in it.
    Request::new(model)
        .system("Review the code, briefly and kindly.")
        .example("fn mean(sum: u32, count: u32) -> u32 { sum / count }", &review)
        .user(code)
}

fn call(model: &Model, code: &str, prompted: bool) -> Result<(), Error> {
    let client = Client::new(model.api()?);
    let request = model.request(|name| request(name, code));
    let reply = match prompted {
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
