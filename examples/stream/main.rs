//! Redraws a support ticket in the terminal as a model writes it.
//!
//! `cargo run --example stream` replays a captured stream, with no network.
//! `cargo run --example stream -- --provider NAME "report text"` makes a real call.

mod replay;
mod screen;
#[path = "../support/mod.rs"]
mod support;

use std::error::Error;
use std::process::ExitCode;

use clap::Parser;
use structout::Request;
use structout::blocking::Client;
use structout::stream::Update;

use crate::screen::{Screen, printable};
use crate::support::model::Model;
use crate::support::{INSTRUCTIONS, SupportTicket};

/// Redraws a support ticket as a model writes it.
/// With no arguments, replays a captured stream and sends nothing.
#[derive(Parser)]
#[command(name = "stream")]
struct Arguments {
    #[command(flatten)]
    model: Option<Model>,
    /// What the customer wrote
    #[arg(id = "input", value_name = "REPORT", requires = "provider")]
    report: Option<String>,
}

fn main() -> ExitCode {
    let Err(error) = run(&Arguments::parse()) else {
        return ExitCode::SUCCESS;
    };
    match error.downcast_ref::<structout::Error>() {
        Some(error) => {
            eprintln!("error ({:?}): {}", error.kind(), printable(&error.to_string()));
            if let Some(text) = error.raw_output() {
                eprintln!("the model wrote: {}", printable(text));
            }
        }
        None => eprintln!("error: {error}"),
    }
    ExitCode::FAILURE
}

fn run(arguments: &Arguments) -> Result<(), Box<dyn Error>> {
    let mut screen = Screen::new();
    let report = arguments.report.as_deref().unwrap_or(replay::REPORT);
    let request =
        |name: &str| Request::<SupportTicket>::new(name).system(INSTRUCTIONS).user(report);
    let (client, request) = match &arguments.model {
        Some(model) => (Client::new(model.api()?), model.request(request)),
        None => {
            eprintln!("Replaying what a tiny local model made of: {report}\n");
            (replay::client(screen.is_terminal), request("local"))
        }
    };

    let mut stream = client.stream(&request);
    while let Some(update) = stream.next() {
        match update? {
            Update::Event(_) => screen.draw(stream.partial())?,
            Update::Done(reply) => screen.finish(reply.usage)?,
        }
    }
    Ok(())
}
