//! Turns a customer's report into a validated support ticket.
//!
//! `cargo run --example ticket` shows each step with no network.
//! `cargo run --example ticket -- --provider NAME "report text"` makes a real call.

#[path = "../support/mod.rs"]
mod support;
mod tour;

use std::process::ExitCode;

use clap::{Parser, ValueEnum};
use structout::api::{self, Api};
use structout::blocking::Client;
use structout::{Error, Request, Targets};

use crate::support::{INSTRUCTIONS, SupportTicket};

/// Turns a customer's report into a validated support ticket.
/// With no arguments, shows each step and sends nothing.
#[derive(Parser)]
#[command(name = "ticket")]
struct Arguments {
    /// Make a real call, with the key from the provider's usual variable
    #[arg(long, requires = "report")]
    provider: Option<Provider>,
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

#[derive(Clone, Copy, ValueEnum)]
enum Provider {
    Anthropic,
    Openai,
    OpenaiChat,
    Gemini,
}

impl Provider {
    fn default_model(self) -> &'static str {
        match self {
            Self::Anthropic => "claude-opus-5",
            Self::Openai | Self::OpenaiChat => "gpt-5-mini",
            Self::Gemini => "gemini-3-flash-preview",
        }
    }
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

fn call(provider: Provider, report: &str, arguments: &Arguments) -> Result<(), Error> {
    let model = arguments.model.as_deref().unwrap_or(provider.default_model());
    let mut request = Request::new(model).system(INSTRUCTIONS).user(report);
    if let Some(limit) = arguments.max_tokens {
        request = request.max_tokens(limit);
    }

    macro_rules! connect {
        ($api:ty) => {
            match &arguments.base_url {
                Some(url) => <$api>::from_env().unwrap_or_else(|_| <$api>::new("")).base_url(url),
                None => <$api>::from_env()?,
            }
        };
    }
    match provider {
        Provider::Anthropic => send(connect!(api::Anthropic), &request),
        Provider::Openai => send(connect!(api::OpenAiResponses), &request),
        Provider::OpenaiChat => send(connect!(api::OpenAiChat), &request),
        Provider::Gemini => send(connect!(api::Gemini), &request),
    }
}

fn send<A: Api>(api: A, request: &Request<SupportTicket>) -> Result<(), Error>
where
    SupportTicket: Targets<A::Provider>,
{
    tour::print_reply(&Client::new(api).send(request)?);
    Ok(())
}
