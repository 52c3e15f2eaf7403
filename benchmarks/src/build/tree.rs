//! The crates that a user of structout compiles, structout's own included.

use std::collections::BTreeSet;
use std::process::Command;

const MANIFEST: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../structout/Cargo.toml");

const FEATURES: [(&str, &[&str]); 4] = [
    ("none", &["--no-default-features"]),
    ("default", &[]),
    ("default, blocking", &["--features=blocking"]),
    ("default, client", &["--features=client"]),
];

pub fn run() {
    println!("| Features | Crates | Versions of syn |\n|---|--:|--:|");
    for (name, flags) in FEATURES {
        let output = Command::new(env!("CARGO"))
            .args(["tree", "--edges=normal,build", "--prefix=none", "--manifest-path", MANIFEST])
            .args(flags)
            .output()
            .unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let listing = String::from_utf8(output.stdout).unwrap();
        let crates: BTreeSet<_> = listing.lines().filter_map(name_and_version).collect();
        let syns = crates.iter().filter(|(name, _)| *name == "syn").count();
        println!("| {name} | {} | {syns} |", crates.len());
    }
}

fn name_and_version(line: &str) -> Option<(&str, &str)> {
    let mut words = line.split(' ');
    words.next().zip(words.next())
}
