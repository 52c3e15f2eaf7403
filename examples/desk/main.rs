//! A support agent that waits for a person to approve a refund, and goes on in another process.
//!
//! ```sh
//! cargo run --example desk                # pauses at the refund, and saves the conversation
//! cargo run --example desk -- --approve   # refunds, files the ticket, and answers a follow-up
//! ```
//!
//! The model is scripted, and nothing is sent. With `--provider NAME "text"` the calls are real, and
//! the two runs need not use the same provider.

#[path = "../support/mod.rs"]
mod support;
mod tools;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;
use structout::blocking::Client;
use structout::client::Options;
use structout::testing::Script;
use structout::tools::{CallRecord, History, ToolChoice, Turn};
use structout::{Error, ErrorKind, Request, api};

use crate::support::model::Model;
use crate::support::{INSTRUCTIONS, SupportTicket};
use crate::tools::{Desk, FirstStep};

type Failure = Box<dyn std::error::Error + Send + Sync>;

const REPORT: &str =
    "This is shop@example.com. You charged my card twice for May: 49 euros each time.";
const QUESTION: &str = "Has my money been sent back?";

/// A support agent that waits for a person to approve a refund.
/// With no provider, the model is scripted and nothing is sent.
#[derive(Parser)]
#[command(name = "desk")]
struct Arguments {
    #[command(flatten)]
    model: Option<Model>,
    /// Go on with the saved conversation, and allow the refund that waits
    #[arg(long, conflicts_with = "deny")]
    approve: bool,
    /// Go on with the saved conversation, and refuse the refund that waits
    #[arg(long)]
    deny: bool,
    /// Where the conversation is saved
    #[arg(long, default_value = "target/desk.json")]
    file: PathBuf,
    /// Make the model start with a lookup, as a small one needs; newer Claude models reject this
    #[arg(long, requires = "provider")]
    force_call: bool,
    /// What the customer wrote: the report, or in the second run a follow-up question
    #[arg(id = "input", value_name = "TEXT", requires = "provider")]
    text: Option<String>,
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let outcome = match (arguments.approve, arguments.deny) {
        (false, false) => begin(&arguments),
        (is_approved, _) => go_on(&arguments, is_approved),
    };
    let Err(failure) = outcome else { return ExitCode::SUCCESS };
    match failure.downcast_ref::<Error>() {
        Some(error) => eprintln!("error ({:?}): {error}", error.kind()),
        None => eprintln!("error: {failure}"),
    }
    ExitCode::FAILURE
}

fn begin(arguments: &Arguments) -> Result<(), Failure> {
    let script = Script::new()
        .calls([("find_account", r#"{"email":"shop@example.com"}"#)])
        .calls([("refund", r#"{"account_id":"acct_8842","cents":4900}"#)]);
    let client = arguments.client(script)?;
    let report = arguments.text.as_deref().unwrap_or(REPORT);
    println!("report: {report}");
    let mut request = arguments.request(Request::new).tools().system(INSTRUCTIONS).user(report);
    if arguments.force_call {
        // It has no schema, as llama.cpp calls no tool when it has one to enforce.
        let lookup =
            arguments.request(Request::text).tools::<FirstStep>().tool_choice(ToolChoice::Any);
        if let Turn::Calls(calls, mut results) = client.send(&lookup.user(report))?.value {
            for call in calls {
                let FirstStep::FindAccount(owner) = call.tool;
                results.ok(&call.id, owner.account());
            }
            request = request.with_results(results);
        }
    }
    work(&client, request, &arguments.file).map(drop)
}

fn go_on(arguments: &Arguments, is_approved: bool) -> Result<(), Failure> {
    let file = &arguments.file;
    let saved = fs::read(file).map_err(|error| format!("{}: {error}", file.display()))?;
    let mut history: History = serde_json::from_slice(&saved)?;
    let waiting = history.calls().find(|call| call.needs_approval());
    if let Some(call) = waiting {
        let script = Script::new().answer(
            r#"{"summary":"Charged twice for May.","category":"billing","severity":2,"account_id":"acct_8842"}"#,
        );
        let request = arguments.request(Request::new).tools().resume(&history);
        let request = match is_approved {
            true => request.approve(call.id()),
            false => request.reject(call.id(), "The refund was not approved."),
        };
        match work(&arguments.client(script)?, request, file)? {
            Some(finished) => history = finished,
            None => return Ok(()),
        }
    }

    // The follow-up has another output type, other instructions and no tools.
    let is_refunded =
        |call: &CallRecord| call.name() == "refund" && matches!(call.result(), Some(Ok(_)));
    let script = Script::new().answer(if history.calls().any(is_refunded) {
        "Yes, 49 euros are on their way back to your card."
    } else {
        "No, the refund was not approved."
    });
    let question = arguments.text.as_deref().unwrap_or(QUESTION);
    let request = arguments.request(Request::text).system("Answer the customer.");
    let reply = arguments.client(script)?.send(&request.resume(&history).user(question))?;
    println!("question: {question}\nanswer: {}", reply.value);
    save(reply.history(), file)
}

/// Runs the loop, and returns the history if it ended in a ticket.
fn work(
    client: &Client<api::Any>,
    request: Request<SupportTicket, Desk>,
    file: &Path,
) -> Result<Option<History>, Failure> {
    let path = file.to_owned();
    let request = request
        .needs_approval(|tool| matches!(tool, Desk::Refund { .. }))
        .save_with(move |history| save(history, &path));
    let outcome = client.run(&request, Desk::call);
    let history = outcome.as_ref().map_or_else(Error::history, |reply| Some(reply.history()));
    let history = history.expect("a loop's error has its history").clone();
    save(&history, file)?;
    match outcome {
        Ok(reply) => {
            println!("{:#?}", reply.value);
            Ok(Some(history))
        }
        Err(error) if error.kind() == ErrorKind::Paused => {
            for call in history.calls().filter(|call| call.needs_approval()) {
                println!("waiting: {} {}", call.name(), call.arguments());
            }
            println!("Saved to {}. Run it again with --approve or --deny.", file.display());
            Ok(None)
        }
        Err(error) => Err(error.into()),
    }
}

fn save(history: &History, file: &Path) -> Result<(), Failure> {
    file.parent().map(fs::create_dir_all).transpose()?;
    Ok(fs::write(file, serde_json::to_vec_pretty(history)?)?)
}

impl Arguments {
    /// The script is used only if no provider was named.
    fn client(&self, script: Script) -> Result<Client<api::Any>, Error> {
        let Some(model) = &self.model else {
            return Ok(Client::new(api::Anthropic::new("no key").into()).transport(script));
        };
        let options = Options::new().max_steps(4).on_attempt(|attempt| {
            if let Some(status) = attempt.status {
                println!("response: {status}");
            }
        });
        Ok(Client::with_options(model.api()?, options))
    }

    fn request<T, K, M>(&self, new: fn(String) -> Request<T, K, M>) -> Request<T, K, M> {
        match &self.model {
            Some(model) => model.request(|name| new(name.into())),
            None => new("scripted".into()),
        }
    }
}
