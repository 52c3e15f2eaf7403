//! `cargo check` of many six-field structs with rules. Each also derives `Deserialize`.

use super::user_crate::{Cost, UserCrate};
use crate::harness::{bytes, time};

/// A way to describe a struct: its derives, and the attribute that its rules go in.
pub(super) struct Library {
    name: &'static str,
    derives: &'static str,
    rules: Option<&'static str>,
}

/// schemars reads garde's attributes, so the rules are written once.
const BOTH: Library = Library {
    name: "schemars, garde",
    derives: "#[derive(schemars::JsonSchema, garde::Validate)] #[garde(allow_unvalidated)]",
    rules: Some("garde"),
};
pub(super) const SCHEMARS: Library = Library {
    name: "schemars",
    derives: "#[derive(schemars::JsonSchema)]",
    rules: Some("schemars"),
};
const SERDE: Library = Library { name: "serde alone", derives: "", rules: None };
pub(super) const STRUCTOUT: Library = Library {
    name: "structout",
    derives: "#[derive(structout::StructuredOutput)]",
    rules: Some("structout"),
};

const FIELDS: [(&str, Option<&str>); 6] = [
    ("title: String", Some("length(min = 1, max = 80)")),
    ("quantity: u32", Some("range(min = 1, max = 1000)")),
    ("price: f64", Some("range(min = 0.0)")),
    ("tags: Vec<String>", Some("length(max = 10)")),
    ("note: Option<String>", None),
    ("active: bool", None),
];

impl Library {
    /// Declares `Item0`, `Item1` and so on.
    pub(super) fn structs(&self, count: usize) -> String {
        let field = |(field, rule): (&str, Option<&str>)| match self.rules.zip(rule) {
            Some((attribute, rule)) => format!("    #[{attribute}({rule})]\n    pub {field},\n"),
            None => format!("    pub {field},\n"),
        };
        let (derives, fields) = (self.derives, FIELDS.map(field).concat());
        let item = |index| {
            format!(
                "/// Item number {index}.\n#[derive(serde::Deserialize)]\n{derives}\npub struct Item{index} {{\n{fields}}}\n"
            )
        };
        "#![allow(dead_code)]\n".to_owned() + &(0..count).map(item).collect::<String>()
    }
}

pub fn run() {
    println!("| Structs | Contender | Time | Ratio | Peak memory |\n|---|---|--:|--:|--:|");
    let user = UserCrate::checked();
    let libraries = [BOTH, SCHEMARS, SERDE, STRUCTOUT];
    for (count, rounds) in [(200, 3), (2000, 1)] {
        let sources = libraries.each_ref().map(|one| one.structs(count) + "fn main() {}");
        let mut best = [Cost { seconds: f64::INFINITY, peak_bytes: 0.0 }; 4];
        for _ in 0..rounds {
            for (source, best) in sources.iter().zip(&mut best) {
                let cost = user.compile(source);
                *best = Cost { seconds: best.seconds.min(cost.seconds), ..cost };
            }
        }
        for (Library { name, .. }, Cost { seconds, peak_bytes }) in libraries.iter().zip(best) {
            let ratio = seconds / best[0].seconds;
            println!(
                "| {count} | {name} | {} | {ratio:.2} | {} |",
                time(seconds),
                bytes(peak_bytes)
            );
        }
    }
}
