//! Lets a model look up a customer's account, and ends in a validated support ticket.
//!
//! `cargo run --example desk` runs the loop against a scripted model, with no network.
//! `cargo run --example desk -- --provider NAME "report text"` makes real calls.

#[path = "../support/mod.rs"]
mod support;
mod tools;

use std::process::ExitCode;

use clap::Parser;
use structout::blocking::Client;
use structout::client::Options;
use structout::testing::Script;
use structout::tools::{Results, ToolChoice, ToolError, Turn};
use structout::{Error, Request, api};

use crate::support::model::Model;
use crate::support::{INSTRUCTIONS, SupportTicket};
use crate::tools::{Account, Desk};

/// Lets a model look up a customer's account, and ends in a validated support ticket.
/// With no arguments, the model is scripted and nothing is sent.
#[derive(Parser)]
#[command(name = "desk")]
struct Arguments {
    #[command(flatten)]
    model: Option<Model>,
    /// Make the model start with a call, as a small one needs; newer Claude models reject this
    #[arg(long, requires = "provider")]
    force_call: bool,
    /// What the customer wrote
    #[arg(id = "input", value_name = "REPORT", requires = "provider")]
    report: Option<String>,
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let outcome = match (&arguments.model, &arguments.report) {
        (Some(model), Some(report)) => real(model, report, arguments.force_call),
        _ => scripted(),
    };
    let Err(error) = outcome else {
        return ExitCode::SUCCESS;
    };
    eprintln!("error ({:?}): {error}", error.kind());
    ExitCode::FAILURE
}

fn scripted() -> Result<(), Error> {
    let report = "This is shop@example.com. Paying with a saved card gives a 500 since today.";
    println!("The model's side is scripted, and nothing is sent.\nreport: {report}");
    let script = Script::new().calls([("find_account", r#"{"email":"shop@example.com"}"#)]).answer(
        r#"{"summary":"Saved cards fail with a 500.","category":"billing","severity":4,"account_id":"acct_8842"}"#,
    );
    run(
        &client(api::Anthropic::new("no key").into()).transport(script),
        &request("scripted", report),
    )
}

fn real(model: &Model, report: &str, force_call: bool) -> Result<(), Error> {
    let client = client(model.api()?);
    let mut request = model.request(|name| request(name, report));
    // With no schema, as llama.cpp calls no tool when it has one to enforce.
    let lookup = model.request(|name| {
        Request::text(name).tools::<Desk>().tool_choice(ToolChoice::Any).user(report)
    });
    if force_call && let Some(results) = step(client.send(&lookup)?.value) {
        request = request.with_results(results);
    }
    run(&client, &request)
}

/// One step of the loop, by hand.
fn step(turn: Turn<String, Desk>) -> Option<Results> {
    let Turn::Calls(calls, mut results) = turn else { return None };
    for call in calls {
        match handle(call.tool) {
            Ok(account) => results.ok(&call.id, account),
            Err(message) => results.error(&call.id, message),
        }
    }
    Some(results)
}

fn handle(tool: Desk) -> Result<&'static Account, &'static str> {
    println!("call: {tool:?}");
    let result = tool.call();
    println!("result: {result:?}");
    result
}

fn request(model: &str, report: &str) -> Request<SupportTicket, Desk> {
    Request::new(model).tools().system(INSTRUCTIONS).user(report)
}

fn client(api: api::Any) -> Client<api::Any> {
    let options = Options::new().max_steps(4).on_attempt(|attempt| {
        if let Some(status) = attempt.status {
            println!("response: {status}");
        }
    });
    Client::with_options(api, options)
}

fn run(client: &Client<api::Any>, request: &Request<SupportTicket, Desk>) -> Result<(), Error> {
    let reply = client.run(request, |tool| handle(tool).map_err(ToolError::tell))?;
    println!("{:#?}", reply.value);
    println!("{} tokens in, {} out", reply.usage.input_tokens, reply.usage.output_tokens);
    Ok(())
}
