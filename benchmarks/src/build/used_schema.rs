//! What it adds to a release build to use a schema, beyond deriving it.

use super::programs::{SCHEMARS, STRUCTOUT};
use super::user_crate::UserCrate;
use crate::harness::{bytes, time};

pub fn run() {
    println!("| Schemas | Contender | Time added | Binary added |\n|---|---|--:|--:|");
    let user = UserCrate::released();
    for count in [10, 100] {
        for (name, library) in [("schemars", SCHEMARS), ("structout", STRUCTOUT)] {
            let build = |used: usize| {
                let uses: String = (0..used)
                    .map(|index| library.schema.replace("TYPE", &format!("Item{index}")))
                    .map(|schema| format!("std::hint::black_box({schema});\n"))
                    .collect();
                let source = format!("{}fn main() {{\n{uses}}}", library.flat_structs(count));
                (user.compile(&source).seconds, user.release_binary_bytes())
            };
            let (unused, used) = (build(0), build(count));
            let (seconds, size) = (used.0 - unused.0, used.1.saturating_sub(unused.1));
            println!("| {count} | {name} | {} | {} |", time(seconds), bytes(size as f64));
        }
    }
}
