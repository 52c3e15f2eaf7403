//! Prints Markdown tables: `cargo run --release --manifest-path benchmarks/Cargo.toml [-- NAME…]`.

mod build;
mod decode;
#[cfg(feature = "dynamic")]
mod dynamic;
mod encode;
mod harness;
mod heap;
mod invoice;
mod parse;
mod quotes;
mod scaling;
mod schema;
mod steps;
mod streaming;
mod validate;

use std::process::ExitCode;

const SUBJECTS: &[(&str, fn())] = &[
    ("schema", || harness::table(schema::run)),
    ("encode", || harness::table(encode::run)),
    ("validate", || harness::table(validate::run)),
    ("parse", || harness::table(parse::run)),
    ("decode", || harness::table(decode::run)),
    ("quotes", || harness::table(quotes::run)),
    ("streaming", || harness::table(streaming::run)),
    ("scaling", || harness::table(scaling::run)),
    #[cfg(feature = "dynamic")]
    ("dynamic", dynamic::run),
    ("tree", build::tree::run),
    ("build", build::paired::run),
    ("used-schema", build::used_schema::run),
];

fn main() -> ExitCode {
    let wanted: Vec<_> = std::env::args().skip(1).collect();
    let names: Vec<_> = SUBJECTS.iter().map(|(name, _)| *name).collect();
    if wanted.iter().any(|wanted| !names.contains(&wanted.as_str())) {
        eprintln!("the subjects are: {}", names.join(", "));
        return ExitCode::FAILURE;
    }
    for (name, run) in SUBJECTS {
        if wanted.is_empty() || wanted.iter().any(|wanted| wanted == name) {
            println!("## {name}\n");
            run();
            println!();
        }
    }
    ExitCode::SUCCESS
}
