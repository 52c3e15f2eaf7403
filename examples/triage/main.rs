//! Turns a JSON Lines file of reports into one of tickets, as a job that can be run again.
//!
//! `cargo run --example triage -- --provider anthropic examples/triage/reports.jsonl tickets.jsonl`

mod report;
mod review;
#[path = "../support/mod.rs"]
mod support;

use std::error::Error;
use std::fs;
use std::num::{NonZeroU32, NonZeroU64, NonZeroUsize};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;
use indicatif::ProgressBar;
use structout::client::Options;
use structout::job::{Input, Job, Summary};
use structout::{Client, Request};

use crate::report::Report;
use crate::review::Review;
use crate::support::model::Model;
use crate::support::{INSTRUCTIONS, SupportTicket};

/// Turns a JSON Lines file of reports into one of tickets. The same command goes on where it stopped.
/// Exits with 0 if every line gave a ticket, 1 if some did not, and 2 if the job stopped.
#[derive(Parser)]
#[command(name = "triage")]
struct Arguments {
    #[command(flatten)]
    model: Model,
    /// The most calls at a time
    #[arg(long, value_name = "N", default_value = "8")]
    concurrency: NonZeroUsize,
    /// The most requests in a minute
    #[arg(long, value_name = "N")]
    requests_per_minute: Option<NonZeroU32>,
    /// The most tokens in a minute
    #[arg(long, value_name = "N")]
    tokens_per_minute: Option<NonZeroU64>,
    /// Stop once this many tokens are spent, over all runs
    #[arg(long, value_name = "N")]
    max_total_tokens: Option<u64>,
    /// Use the provider's batch service, which costs half and can take a day
    #[arg(long)]
    batch: bool,
    /// Cancel the batches that are open, and keep what they have done
    #[arg(long)]
    cancel: bool,
    /// Keep the tickets of reports whose text, model or settings have changed since
    #[arg(long)]
    keep_changed: bool,
    /// Ask again for those reports
    #[arg(long)]
    ask_changed: bool,
    /// Ask again for every report that has failed
    #[arg(long)]
    retry_failures: bool,
    /// Ask for confidence, and write the tickets that a person should look at to this file
    #[arg(long, value_name = "FILE")]
    review: Option<PathBuf>,
    /// A field needs review if it is less sure than this, which an evaluation's report can give
    #[arg(long, value_name = "SHARE", default_value = "0.9", requires = "review")]
    min_confidence: f64,
    /// Lines of {"report": "text"}, each with an optional "id"
    #[arg(requires = "provider")]
    input: PathBuf,
    /// The journal, which gets a ticket or an error for each line as it ends
    output: PathBuf,
}

#[tokio::main]
async fn main() -> ExitCode {
    match run(&Arguments::parse()).await {
        Ok(summary) => ExitCode::from(u8::from(!summary.failed.is_empty())),
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}

async fn run(arguments: &Arguments) -> Result<Summary, Box<dyn Error>> {
    let Arguments { input, model, .. } = arguments;
    let mut options = Options::new();
    if let Some(limit) = arguments.requests_per_minute {
        options = options.requests_per_minute(limit.get());
    }
    if let Some(limit) = arguments.tokens_per_minute {
        options = options.tokens_per_minute(limit.get());
    }
    let mut job = Job::new(&Client::with_options(model.api()?, options))
        .concurrency(arguments.concurrency.get())
        .max_total_tokens(arguments.max_total_tokens.unwrap_or(u64::MAX))
        .journal(&arguments.output)
        .answer_key("ticket")
        .batch(arguments.batch);
    if arguments.keep_changed {
        job = job.keep_changed_answers();
    }
    if arguments.ask_changed {
        job = job.ask_changed_again();
    }
    if arguments.retry_failures {
        job = job.retry_failures();
    }
    if arguments.cancel {
        job.cancel();
    }
    let to_input = |Report { line, id, text }| {
        let request = |text| {
            let request = model.request(|name| {
                Request::<SupportTicket>::new(name).system(INSTRUCTIONS).user(text)
            });
            if arguments.review.is_some() { request.with_confidence() } else { request }
        };
        match text {
            Ok(text) => Input::new(id, request(text)).line(line),
            Err(fault) => Input::unusable(id, fault).line(line),
        }
    };

    let metadata =
        fs::metadata(input).map_err(|e| format!("cannot read {}: {e}", input.display()))?;
    let is_taken =
        |path: &PathBuf| [input, &arguments.output].into_iter().any(|it| is_same_file(it, path));
    if arguments.review.as_ref().is_some_and(is_taken) {
        return Err("--review must be a file of its own, as it is written anew".into());
    }
    if arguments.batch && !metadata.is_file() {
        return Err("--batch reads its input again for the results, so it must be a file".into());
    }
    // Counting the lines of a pipe would use them up.
    let total = metadata.is_file().then(|| report::all(input).map_while(Result::ok).count());
    let progress =
        total.map_or_else(ProgressBar::new_spinner, |total| ProgressBar::new(total as u64));
    progress.tick();
    let mut review = Review::new(arguments.min_confidence)?;
    let each = |outcome| {
        progress.inc(1);
        if arguments.review.is_some() {
            review.add(&outcome);
        }
    };
    let ended = job.run(|| report::all(input).map(|report| report.map(to_input)), each).await;
    progress.finish_and_clear();
    print(ended.as_ref().unwrap_or_else(|stopped| &stopped.summary));
    if let Some(path) = &arguments.review {
        review.write(path).map_err(|e| format!("cannot write {}: {e}", path.display()))?;
    }
    if let Some(message) = ended.as_ref().err().and_then(|it| it.reason.provider_message()) {
        eprintln!("note: the provider said {message:?}");
    }
    Ok(ended?)
}

fn is_same_file(a: &Path, b: &Path) -> bool {
    let whole = |path: &Path| fs::canonicalize(path).or_else(|_| std::path::absolute(path)).ok();
    whole(a) == whole(b)
}

fn print(summary: &Summary) {
    let mut counts = summary.failed.clone();
    counts.extend((summary.answered > 0).then_some(("ticket", summary.answered)));
    for (outcome, count) in &counts {
        println!("{outcome}: {count}");
    }
    println!("total: {}", counts.values().sum::<u64>());
    println!("tokens: {} in, {} out", summary.usage.input_tokens, summary.usage.output_tokens);
    for (count, note) in [
        (summary.can_retry, "can be tried again by the same command"),
        (summary.repeated_results, "repeated results were left out"),
        (summary.stray_results, "results were for no request"),
    ] {
        if count > 0 {
            eprintln!("note: {count} {note}");
        }
    }
}
