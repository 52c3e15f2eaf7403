//! Reads invoices with a quote and a check, and scores two prompts against samples.
//!
//! `cargo run --example invoice` uses a scripted model, and needs no key.
//! `cargo run --example invoice -- --provider NAME examples/invoice/samples.jsonl` makes real calls.

#[path = "../support/model.rs"]
mod model;
mod scripted;

use std::error::Error;
use std::path::PathBuf;

use clap::Parser;
use serde::Deserialize;
use structout::client::Options;
use structout::eval::{Eval, Sample};
use structout::{CheckError, Client, Request, StructuredOutput, api};

use crate::model::Model;

const SHORT_PROMPT: &str = "Read the invoice on this page.";
const LONG_PROMPT: &str = "Read the invoice on this page. The total is what is left to pay, with tax. \
    An invoice's own number is not an order number.";
const VENDORS: [&str; 3] = ["Cloudberry Hosting", "Harbour Freight", "Northwind Paper"];

#[derive(Debug, Deserialize, StructuredOutput)]
struct Invoice {
    /// Without Ltd, Co. or the like.
    vendor: String,
    order_number: Option<String>,
    currency: Currency,
    lines: Vec<Line>,
    /// The words that give the total.
    #[structout(quote = "page")]
    total_proof: String,
    total_cents: i64,
}

#[derive(Debug, Deserialize, StructuredOutput)]
#[serde(rename_all = "UPPERCASE")]
enum Currency {
    Eur,
    Gbp,
    Usd,
}

#[derive(Debug, Deserialize, StructuredOutput)]
struct Line {
    item: String,
    cents: i64,
}

/// Reads an invoice with a quote and a check, and scores two prompts against samples.
/// With no provider, a scripted model answers.
#[derive(Parser)]
#[command(name = "invoice")]
struct Arguments {
    #[command(flatten)]
    model: Option<Model>,
    /// Write the report of the long prompt to this file
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// JSON Lines of id, input and expected
    #[arg(id = "input", value_name = "SAMPLES", requires = "provider")]
    samples: Option<PathBuf>,
}

fn has_known_vendor(invoice: &Invoice) -> Result<(), CheckError> {
    match VENDORS.contains(&&*invoice.vendor) {
        true => Ok(()),
        false => Err(CheckError::at("/vendor", format!("must be one of {}", VENDORS.join(", ")))),
    }
}

fn request(model: Option<&Model>, prompt: &str, page: &str) -> Request<Invoice> {
    let build = |name: &str| {
        Request::new(name).system(prompt).document("page", page).check(has_known_vendor)
    };
    model.map_or_else(|| build("scripted"), |model| model.request(build))
}

fn client(model: Option<&Model>) -> Result<Client<api::Any>, structout::Error> {
    let options = Options::new().on_attempt(|attempt| {
        for violation in attempt.error.and_then(|error| error.violations()).into_iter().flatten() {
            println!("The model is told: {}: {violation}", violation.pointer());
        }
    });
    Ok(match model {
        Some(model) => Client::with_options(model.api()?, options),
        None => Client::with_options(api::Anthropic::new("unused").into(), options)
            .transport(scripted::script()),
    })
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let arguments = Arguments::parse();
    let model = arguments.model.as_ref();
    let client = client(model)?;
    let samples = match &arguments.samples {
        Some(path) => Sample::<Invoice>::read_all(path)?,
        None => Sample::parse_all(include_str!("samples.jsonl"))?,
    };

    let page = samples.first().ok_or("there are no samples")?.input();
    println!("# One invoice\n\n{page}\n");
    let reply = client.send(&request(model, LONG_PROMPT, page)).await?;
    println!("\n{:?}", reply.value);
    for quote in reply.quotes {
        println!(
            "{} is at bytes {:?}: {:?}",
            quote.pointer,
            quote.range,
            &page[quote.range.clone()]
        );
    }

    // A script gives its answers in order, so the samples go one at a time.
    let eval = Eval::new(&client)
        .concurrency(if model.is_some() { 4 } else { 1 })
        .compare_field("/lines/*/item", |expected: &String, answer| {
            expected.eq_ignore_ascii_case(answer)
        });
    let baseline = eval.run(&samples, |page| request(model, SHORT_PROMPT, page)).await?;
    println!("\n# The short prompt\n\n{baseline}");
    let report = eval.run(&samples, |page| request(model, LONG_PROMPT, page)).await?;
    println!("\n# The long prompt\n\n{report}");
    println!("\n# What changed\n\n{}", report.compare(&baseline)?);

    if let Some(path) = arguments.html {
        std::fs::write(path, report.to_html())?;
    }
    Ok(())
}
