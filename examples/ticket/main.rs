//! Turns a customer's report into a validated support ticket.
//!
//! `cargo run --example ticket` shows each step with no network.
//! `cargo run --example ticket -- --provider NAME "report text"` makes a real call.

#[path = "../support/mod.rs"]
mod support;
mod tour;

use std::process::ExitCode;

use clap::Parser;
use structout::api;
use structout::blocking::Client;
use structout::{Error, Request};

use crate::support::{INSTRUCTIONS, SupportTicket, connect, default_model};

/// Turns a customer's report into a validated support ticket.
/// With no arguments, shows each step and sends nothing.
#[derive(Parser)]
#[command(name = "ticket")]
struct Arguments {
    /// Make a real call to anthropic, openai, openai-chat, gemini, azure, azure-chat or compatible,
    /// with the key from its usual variable
    #[arg(long, requires = "report")]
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
    /// What the customer wrote
    #[arg(requires = "provider")]
    report: Option<String>,
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let outcome = match (arguments.provider, &arguments.report) {
        (Some(provider), Some(report)) => call(provider, report, &arguments),
        _ => tour::run(),
    };
    let Err(error) = outcome else {
        return ExitCode::SUCCESS;
    };
    eprintln!("error ({:?}): {error}", error.kind());
    ExitCode::FAILURE
}

fn call(provider: api::Name, report: &str, arguments: &Arguments) -> Result<(), Error> {
    let api = connect(provider, arguments.base_url.as_deref())?;
    let model = arguments.model.as_deref().unwrap_or(default_model(provider));
    let mut request = Request::<SupportTicket>::new(model).system(INSTRUCTIONS).user(report);
    if let Some(limit) = arguments.max_tokens {
        request = request.max_tokens(limit);
    }
    tour::print_reply(&Client::new(api).send(&request)?);
    Ok(())
}
