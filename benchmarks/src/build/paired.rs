//! Compiles a program for schemars and for structout at once, on one core. A machine's speed drifts
//! by more than the two differ, and this way both meet the same drift.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use super::programs::{Library, SCHEMARS, STRUCTOUT, STRUCTOUT_FOR_ANY_API, edited};
use super::user_crate::{Cost, UserCrate};
use crate::harness::{bytes, time};

const ROUNDS: usize = 3;

type Program = fn(&Library) -> String;

const CASES: [(&str, Program, Library); 4] = [
    ("Nested", Library::nested, STRUCTOUT),
    ("Nested, for `api::Any`", Library::nested, STRUCTOUT_FOR_ANY_API),
    ("Wide enum", Library::wide_enum, STRUCTOUT),
    ("Flat", Library::flat, STRUCTOUT),
];

#[derive(Clone, Copy, PartialEq)]
enum Step {
    Check,
    Build,
    /// It follows a build, whose incremental cache it uses.
    Edit,
}

const STEPS: [(&str, Step); 3] =
    [("check", Step::Check), ("build", Step::Build), ("edit and build", Step::Edit)];

pub fn run() {
    println!("| Program | Step | schemars | structout | Ratio | Range | Peak memory |");
    println!("|---|---|--:|--:|--:|--:|--:|");
    let user = UserCrate::unoptimised();
    let dependencies = user.dependencies();
    let mut sizes = Vec::new();
    for (case, program, ours) in CASES {
        let pair = [("theirs", SCHEMARS), ("ours", ours)].map(|(name, library)| Contender {
            folder: user.folder(name),
            program: program(&library),
            dependencies: &dependencies,
        });
        for (name, step) in STEPS {
            let mut rounds = Vec::from_iter((0..ROUNDS).map(|round| {
                let running = pair.each_ref().map(|one| one.rustc(step, round).spawn().unwrap());
                running.map(Cost::of)
            }));
            rounds.sort_by(|a, b| ratio(a).total_cmp(&ratio(b)));
            let median @ [theirs, ours] = &rounds[ROUNDS / 2];
            println!(
                "| {case} | {name} | {} | {} | {:.2} | {:.2} to {:.2} | {} and {} |",
                time(theirs.seconds),
                time(ours.seconds),
                ratio(median),
                ratio(&rounds[0]),
                ratio(&rounds[ROUNDS - 1]),
                bytes(theirs.peak_bytes),
                bytes(ours.peak_bytes),
            );
        }
        sizes.push((case, pair.each_ref().map(Contender::schema_bytes)));
    }
    println!("\n| Program | Schemas of schemars | Schemas or bodies of structout |\n|---|--:|--:|");
    for (case, [theirs, ours]) in sizes {
        println!("| {case} | {} | {} |", bytes(theirs), bytes(ours));
    }
}

fn ratio([theirs, ours]: &[Cost; 2]) -> f64 {
    ours.seconds / theirs.seconds
}

struct Contender<'a> {
    folder: PathBuf,
    program: String,
    dependencies: &'a [String],
}

impl Contender<'_> {
    /// The command that Cargo's `dev` profile runs. Two Cargos would wait for each other's lock.
    fn rustc(&self, step: Step, round: usize) -> Command {
        if step == Step::Edit {
            fs::write(self.folder.join("main.rs"), edited(&self.program, round)).unwrap();
        } else {
            _ = fs::remove_dir_all(&self.folder);
            fs::create_dir_all(&self.folder).unwrap();
            fs::write(self.folder.join("main.rs"), &self.program).unwrap();
        }
        let emit = if step == Step::Check { "dep-info,metadata" } else { "dep-info,link" };
        let mut command = Command::new("taskset");
        command
            .args(["--cpu-list", "0", "rustc", "main.rs", "--edition=2024", "--emit", emit])
            .args(["-Cembed-bitcode=no", "-Cdebuginfo=2", "-Cincremental=incremental"])
            .args(self.dependencies)
            .current_dir(&self.folder);
        command
    }

    fn schema_bytes(&self) -> f64 {
        let output = Command::new(self.folder.join("main")).output().unwrap();
        String::from_utf8(output.stdout).unwrap().parse().unwrap()
    }
}
