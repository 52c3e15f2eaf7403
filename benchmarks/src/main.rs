//! Prints Markdown tables: `cargo run --release --manifest-path benchmarks/Cargo.toml [-- NAME]`.

mod harness;
mod heap;
mod scaling;
mod streaming;

use std::process::ExitCode;

const SUBJECTS: &[(&str, fn())] = &[("streaming", streaming::run), ("scaling", scaling::run)];

fn main() -> ExitCode {
    let wanted = std::env::args().nth(1);
    let is_wanted = |name: &str| wanted.as_deref().is_none_or(|wanted| wanted == name);
    let names: Vec<_> = SUBJECTS.iter().map(|(name, _)| *name).collect();
    if !names.iter().any(|name| is_wanted(name)) {
        eprintln!("the subjects are: {}", names.join(", "));
        return ExitCode::FAILURE;
    }
    for (name, run) in SUBJECTS.iter().filter(|(name, _)| is_wanted(name)) {
        println!("## {name}\n\n{}", harness::HEADER);
        run();
        println!();
    }
    ExitCode::SUCCESS
}
