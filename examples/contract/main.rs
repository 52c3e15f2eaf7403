//! Lists the duties in a contract of any length, and writes a page with each one marked in the text.
//!
//! `cargo run --example contract` reads a made-up contract with a scripted model, and needs no key.
//! `cargo run --example contract -- --provider anthropic lease.txt` reads yours with a real one.

#[path = "../support/model.rs"]
mod model;
mod page;
mod sample;
#[path = "../support/shown.rs"]
mod shown;

use std::error::Error;
use std::fs;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use indicatif::ProgressBar;
use serde::{Deserialize, Serialize};
use structout::api::Api;
use structout::extract::{Extract, Extracted};
use structout::job::Job;
use structout::mode::{Mode, Strict};
use structout::{Client, Request, StructuredOutput, api};

use crate::model::Model;

#[derive(Deserialize, Serialize, StructuredOutput)]
struct Contract {
    /// The law that governs it.
    governing_law: Option<String>,
    duties: Vec<Duty>,
}

#[derive(Deserialize, Serialize, StructuredOutput)]
struct Duty {
    /// The sentence that states it.
    #[structout(quote = "contract")]
    clause: String,
    /// Who owes it.
    party: String,
}

/// Lists the duties in a contract, and writes a page with each one marked in the text.
#[derive(Parser)]
#[command(name = "contract")]
struct Arguments {
    #[command(flatten)]
    model: Option<Model>,
    /// The most characters in a part
    #[arg(long, value_name = "N", default_value = "40000")]
    part_chars: NonZeroUsize,
    /// Keep each part's answer in this file, so that the same command goes on where it stopped
    #[arg(long, value_name = "FILE")]
    journal: Option<PathBuf>,
    /// The page to write
    #[arg(long, value_name = "FILE", default_value = "target/contract.html")]
    page: PathBuf,
    /// The contract, as text
    #[arg(requires = "provider")]
    input: Option<PathBuf>,
}

#[tokio::main]
async fn main() -> ExitCode {
    match run(&Arguments::parse()).await {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

async fn run(arguments: &Arguments) -> Result<(), Box<dyn Error>> {
    let (text, whole) = match (&arguments.model, &arguments.input) {
        (Some(model), Some(path)) => {
            let text = fs::read_to_string(path)
                .map_err(|error| format!("cannot read {}: {error}", path.display()))?;
            let request = model.request(|name| request(name, &text));
            let whole = read(&Client::new(model.api()?), &request, arguments).await?;
            (text, whole)
        }
        _ => {
            let text = sample::contract();
            let client = Client::new(api::Anthropic::new("no key")).transport(sample::model());
            let whole = read(&client, &request("scripted", &text), arguments).await?;
            (text, whole)
        }
    };
    let Extracted { value, parts, .. } = &whole;
    println!("{} duties in {} bytes, read in {parts} parts", value.duties.len(), text.len());
    println!("Governing law: {}", value.governing_law.as_deref().unwrap_or("none is named"));

    let path = &arguments.page;
    let folder = path.parent().map_or(Ok(()), fs::create_dir_all);
    let written = folder.and_then(|()| fs::write(path, page::of(&text, &whole)));
    written.map_err(|error| format!("cannot write {}: {error}", path.display()))?;
    println!("The page is {}", path.display());
    Ok(())
}

fn request(model: &str, text: &str) -> Request<Contract> {
    Request::new(model).system("List every duty in the contract.").document("contract", text)
}

async fn read<A: Api>(
    client: &Client<A>,
    request: &Request<Contract>,
    arguments: &Arguments,
) -> Result<Extracted<Contract>, structout::Error>
where
    Strict: Mode<Contract, A::Provider>,
{
    let bar = ProgressBar::no_length();
    let shown_bar = bar.clone();
    let show = move |progress: structout::extract::Progress| {
        shown_bar.set_length(progress.total_bytes as u64);
        shown_bar.set_position(progress.read_bytes as u64);
    };
    let size = arguments.part_chars.get();
    let whole = match &arguments.journal {
        Some(path) => {
            let extract = Extract::with_job(Job::new(client).journal(path));
            extract.part_chars(size).on_progress(show).run(request).await
        }
        None => Extract::new(client).part_chars(size).on_progress(show).run(request).await,
    };
    bar.finish_and_clear();
    Ok(whole?)
}
