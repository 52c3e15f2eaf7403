//! Turns a customer's report into a validated support ticket.
//!
//! `cargo run --example ticket` shows each step with no network.
//! `cargo run --example ticket -- --provider NAME "report text"` makes a real call.

#[path = "../support/mod.rs"]
mod support;
mod tour;

use std::process::ExitCode;

use clap::Parser;
use structout::blocking::Client;
use structout::{Error, Request};

use crate::support::model::Model;
use crate::support::{INSTRUCTIONS, SupportTicket};

/// Turns a customer's report into a validated support ticket.
/// With no arguments, shows each step and sends nothing.
#[derive(Parser)]
#[command(name = "ticket")]
struct Arguments {
    #[command(flatten)]
    model: Option<Model>,
    /// What the customer wrote
    #[arg(id = "input", value_name = "REPORT", requires = "provider")]
    report: Option<String>,
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let outcome = match (&arguments.model, &arguments.report) {
        (Some(model), Some(report)) => call(model, report),
        _ => tour::run(),
    };
    let Err(error) = outcome else {
        return ExitCode::SUCCESS;
    };
    eprintln!("error ({:?}): {error}", error.kind());
    ExitCode::FAILURE
}

fn call(model: &Model, report: &str) -> Result<(), Error> {
    let request =
        model.request(|name| Request::<SupportTicket>::new(name).system(INSTRUCTIONS).user(report));
    tour::print_reply(&Client::new(model.api()?).send(&request)?);
    Ok(())
}
