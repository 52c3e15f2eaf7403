//! Turns a JSON Lines file of reports into one of tickets, a few calls at a time.
//!
//! `cargo run --example triage -- --provider anthropic examples/triage/reports.jsonl tickets.jsonl`

mod record;
#[path = "../support/mod.rs"]
mod support;

use std::collections::BTreeMap;
use std::error::Error;
use std::fs::{self, File};
use std::io::Write;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use futures_util::{StreamExt, stream};
use indicatif::ProgressBar;
use structout::{Client, Request, api};

use crate::record::{Input, Record, TICKET};
use crate::support::model::Model;
use crate::support::{INSTRUCTIONS, SupportTicket};

/// Turns a JSON Lines file of reports into one of tickets.
/// Exits with 0 if every line gave a ticket, 1 if some did not, and 2 if the run failed.
#[derive(Parser)]
#[command(name = "triage")]
struct Arguments {
    #[command(flatten)]
    model: Model,
    /// The most calls at a time
    #[arg(long, value_name = "N", default_value = "8")]
    concurrency: NonZeroUsize,
    /// Lines of {"report": "text"}, each with an optional "id"
    #[arg(requires = "provider")]
    input: PathBuf,
    /// A new file, which gets a ticket or an error for each line as its call ends
    output: PathBuf,
}

type Counts = BTreeMap<&'static str, u64>;

#[tokio::main]
async fn main() -> ExitCode {
    match run(&Arguments::parse()).await {
        Ok(counts) => {
            for (outcome, count) in &counts {
                println!("{outcome}: {count}");
            }
            println!("total: {}", counts.values().sum::<u64>());
            ExitCode::from(u8::from(counts.keys().any(|&outcome| outcome != TICKET)))
        }
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}

async fn run(arguments: &Arguments) -> Result<Counts, Box<dyn Error>> {
    let Arguments { input, output, .. } = arguments;
    let client = Client::new(arguments.model.api()?);
    let bytes = fs::read(input).map_err(|e| format!("cannot read {}: {e}", input.display()))?;
    let lines = record::numbered_lines(&bytes);
    let cannot_write = |e| format!("cannot write {}: {e}", output.display());
    let mut file = File::create_new(output).map_err(cannot_write)?;

    let progress = ProgressBar::new(lines.len() as u64);
    progress.tick();
    let mut records = stream::iter(lines)
        .map(|(number, line)| triage(&client, arguments, number, line))
        .buffer_unordered(arguments.concurrency.get());
    let mut counts = Counts::new();
    while let Some(record) = records.next().await {
        // One unbuffered write for each line, so that an interrupted run keeps what it paid for.
        let json = serde_json::to_string(&record)? + "\n";
        file.write_all(json.as_bytes()).map_err(cannot_write)?;
        *counts.entry(record.outcome).or_default() += 1;
        progress.inc(1);
    }
    progress.finish_and_clear();
    Ok(counts)
}

async fn triage<'a>(
    client: &Client<api::Any>,
    arguments: &Arguments,
    number: u64,
    line: &'a [u8],
) -> Record<'a> {
    let Input { id, report } = Input::read(line);
    let report = match report {
        Ok(report) => report,
        Err(fault) => return Record::bad_input(number, id, fault),
    };
    let request = arguments
        .model
        .request(|name| Request::<SupportTicket>::new(name).system(INSTRUCTIONS).user(report));
    Record::called(number, id, client.send(&request).await)
}
