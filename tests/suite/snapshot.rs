//! Snapshots read the environment, so each case runs in a process of its own.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use structout::{StructuredOutput, snapshot};

/// A report.
#[derive(StructuredOutput)]
struct Ticket {
    /// In a line.
    description: String,
    #[structout(range(min = 1, max = 5))]
    severity: u8,
    #[structout(choice = "teams")]
    team: Option<String>,
}

#[derive(StructuredOutput)]
#[structout(name = "ticket", providers(openai))]
struct Narrow {
    replies: Vec<Narrow>,
}

#[test]
#[ignore = "the other tests run it"]
fn child() {
    let Ok(folder) = env::var("FOLDER") else { return };
    for name in env::var("TYPES").unwrap().split(' ') {
        if name == "Ticket" {
            snapshot::assert::<Ticket>(&folder)
        } else {
            snapshot::assert::<Narrow>(&folder)
        }
    }
}

/// The test's output, if it fails.
fn run(folder: &Path, types: &str, variables: &[(&str, &str)]) -> Result<(), String> {
    let mut command = Command::new(env::current_exe().unwrap());
    command
        .args(["--exact", "snapshot::child", "--ignored"])
        .env_remove("CI")
        .env_remove("STRUCTOUT_SNAPSHOTS");
    let output = command
        .env("FOLDER", folder)
        .env("TYPES", types)
        .envs(variables.iter().copied())
        .output()
        .unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    if text.contains("1 passed") { Ok(()) } else { Err(text) }
}

fn empty_folder(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("snapshot-cases").join(name);
    if folder.exists() {
        fs::remove_dir_all(&folder).unwrap();
    }
    folder
}

const CI: &[(&str, &str)] = &[("CI", "true")];
const ACCEPT: &[(&str, &str)] = &[("STRUCTOUT_SNAPSHOTS", "accept")];

#[test]
fn a_missing_file_is_written_except_under_ci() {
    let folder = empty_folder("missing");
    assert!(run(&folder, "Ticket", CI).unwrap_err().contains("ticket.gemini.json is missing"));
    assert!(!folder.exists());
    run(&folder, "Ticket", &[]).unwrap();
    run(&folder, "Ticket Ticket", CI).unwrap();
}

#[test]
fn a_change_fails_with_a_diff_that_says_its_kind() {
    let folder = empty_folder("changes");
    run(&folder, "Ticket", &[]).unwrap();
    let path = folder.join("ticket.openai.json");
    let stored = fs::read_to_string(&path).unwrap();
    let after = |from, to| {
        fs::write(&path, stored.replace(from, to)).unwrap();
        run(&folder, "Ticket", &[])
    };
    after("\n", "\r\n").unwrap();
    let output = after("In a line.", "Briefly.").unwrap_err();
    assert!(
        output.contains("only in descriptions")
            && output.contains(r#"-      "description": "Briefly.","#),
        "{output}"
    );
    assert!(
        after(r#""maximum": 5"#, r#""maximum": 4"#).unwrap_err().contains("differs in structure")
    );
    assert!(
        after("line.\",\n      \"type\": \"string", "line.\",\n      \"type\": \"null")
            .unwrap_err()
            .contains("differs in structure")
    );
    assert!(after("{", "<<<<<<<").unwrap_err().contains("is not JSON"));
    run(&folder, "Ticket", ACCEPT).unwrap();
    assert_eq!(fs::read_to_string(&path).unwrap(), stored);
}

#[test]
fn only_targeted_providers_have_files_and_no_two_types_share_one() {
    let folder = empty_folder("providers");
    assert!(
        run(&folder, "Ticket Narrow", &[]).unwrap_err().contains("two types share the snapshot")
    );
    assert!(
        run(&folder, "Narrow", &[])
            .unwrap_err()
            .contains("a provider that the type does not target")
    );
    run(&folder, "Narrow", ACCEPT).unwrap();
    assert_eq!(fs::read_dir(folder).unwrap().count(), 1);
}

/// These files are never rewritten: every later version must still read them.
#[test]
fn files_of_the_first_format_still_open() {
    run(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored/snapshots-1"), "Ticket", CI)
        .unwrap();
}
