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
use structout::blocking::Client;
use structout::stream::Update;
use structout::{Request, api};

use crate::screen::{Screen, printable};
use crate::support::{INSTRUCTIONS, SupportTicket, connect, default_model};

/// Redraws a support ticket as a model writes it.
/// With no arguments, replays a captured stream and sends nothing.
#[derive(Parser)]
#[command(name = "stream")]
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
    let (client, model) = match arguments.provider {
        Some(name) => {
            (Client::new(connect(name, arguments.base_url.as_deref())?), default_model(name))
        }
        None => {
            eprintln!("Replaying what a tiny local model made of: {}\n", replay::REPORT);
            (replay::client(screen.is_terminal), "local")
        }
    };
    let mut request = Request::<SupportTicket>::new(arguments.model.as_deref().unwrap_or(model))
        .system(INSTRUCTIONS)
        .user(arguments.report.as_deref().unwrap_or(replay::REPORT));
    if let Some(limit) = arguments.max_tokens {
        request = request.max_tokens(limit);
    }

    let mut stream = client.stream(&request);
    while let Some(update) = stream.next() {
        match update? {
            Update::Event(_) => screen.draw(stream.partial())?,
            Update::Done(reply) => screen.finish(reply.usage)?,
        }
    }
    Ok(())
}
