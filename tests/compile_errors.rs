//! Mistakes fail `cargo check`, each with our own message.
//!
//! The cases are in `ui/`. After a change, `TRYBUILD=overwrite cargo test --test compile_errors`
//! renews the expected output beside them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The compiler's own wording changes, so the whole output is compared only on this one.
const SNAPSHOT_COMPILER: &str = "rustc 1.95.";

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

#[test]
fn each_mistake_is_reported_as_in_its_snapshot() {
    let compiler = std::env::var_os("RUSTC").unwrap_or("rustc".into());
    let version = Command::new(compiler).arg("--version").output().unwrap().stdout;
    if version.starts_with(SNAPSHOT_COMPILER.as_bytes()) {
        trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
    } else {
        assert_our_messages_appear();
    }
}

#[test]
fn the_readme_quotes_a_real_error() {
    let readme = include_str!("../README.md");
    let quoted = readme.split("```text").nth(1).unwrap().split("```").next().unwrap();
    let words = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(words(include_str!("ui/recursion.stderr")).contains(&words(quoted)));
}

fn assert_our_messages_appear() {
    let files = fs::read_dir(Path::new(ROOT).join("tests/ui")).unwrap();
    let cases = files.map(|file| file.unwrap().path());
    for case in cases.filter(|path| path.extension().is_some_and(|extension| extension == "rs")) {
        let snapshot = fs::read_to_string(case.with_extension("stderr")).unwrap();
        let expected: Vec<_> = snapshot.lines().flat_map(our_words).collect();
        assert!(!expected.is_empty(), "{case:?} expects no error");
        let output = cargo("check", "snapshots", &case, true).expect_err("a case must not compile");
        for message in expected {
            assert!(output.contains(message), "{case:?} lacks {message:?}:\n{output}");
        }
    }
}

/// What we wrote of an error's first line.
fn our_words(line: &str) -> Vec<&str> {
    match line.split_once(": ") {
        Some(("error", message)) => vec![message],
        Some(("error[E0080]", message)) => {
            vec![message.trim_start_matches("evaluation panicked: ")]
        }
        // The compiler spells the types in these.
        Some(("error[E0277]", message)) => message.split('`').step_by(2).collect(),
        _ => Vec::new(),
    }
}

#[test]
fn a_schema_can_be_768_kib_and_no_more() {
    let case = |description: usize| {
        let source = format!(
            "#[derive(structout::StructuredOutput)] #[doc = {:?}] struct Long {{ a: bool }}
            const _: structout::Schema = structout::schema::<Long, structout::provider::Gemini>();",
            "x".repeat(description),
        );
        check_source("long_schema", &source, true)
    };
    assert_eq!(case(767 << 10), Ok(()));
    assert!(case(768 << 10).unwrap_err().contains("this schema is larger than 768 KiB"));
}

#[test]
fn a_large_enum_has_a_character_budget_of_its_own() {
    let case = |labels: usize, characters: usize| {
        let variants: String = (1..labels).map(|index| format!("V{index:058},")).collect();
        let last = "L".repeat(characters - (labels - 1) * 59);
        let source =
            format!("#[derive(structout::StructuredOutput)] enum Large {{ {variants} {last} }}");
        check_source("large_enum", &source, true)
    };
    assert_eq!(case(251, 15_000), Ok(()));
    assert_eq!(case(250, 15_001), Ok(()));
    let message =
        "`Large` has 15001 characters in one enum of more than 250 values, and OpenAI allows 15000";
    assert!(case(251, 15_001).unwrap_err().contains(message));
}

#[test]
fn a_rule_whose_checker_is_switched_off_names_the_feature() {
    let source = r#"
        #[derive(structout::StructuredOutput)]
        struct Contact {
            #[structout(pattern = "^a$")] code: String,
            #[structout(format = "email")] email: String,
            #[structout(inner(format = "uri"))] links: Vec<String>,
            #[structout(quote = "page")] proof: String,
        }"#;
    assert_eq!(check_source("features", source, true), Ok(()));
    let output = check_source("features", source, false).unwrap_err();
    for feature in ["pattern", "email", "uri", "quote"] {
        assert!(output.contains(&format!("without structout's `{feature}` feature")), "{output}");
    }
}

#[test]
fn a_cycle_too_long_to_summarize_gets_our_message() {
    let item = |index| {
        let next = (index + 1) % 70;
        format!("#[derive(structout::StructuredOutput)] struct T{index} {{ next: Vec<T{next}> }}\n")
    };
    let output =
        check_source("long_cycle", &String::from_iter((0..70).map(item)), true).unwrap_err();
    assert!(output.contains("`T0` is recursive (T0.next -> T1.next"), "{output}");
    assert!(!output.contains("cycle detected"), "{output}");
}

#[test]
fn a_type_that_only_has_a_standard_name_is_checked_in_full() {
    let case = |alias: &str| {
        let source = format!(
            "#[allow(non_camel_case_types)] type u32 = {alias};
            #[derive(structout::StructuredOutput)]
            struct Line {{ #[structout(range(max = 1000))] count: Option<u32> }}"
        );
        check_source("shadowed", &source, true)
    };
    assert_eq!(case("u16"), Ok(()));
    assert!(case("u8").unwrap_err().contains("1000 is outside `u8`"));
    assert!(case("(u8, u8)").unwrap_err().contains("`Line.count` holds a tuple"));
    assert!(case("String").unwrap_err().contains("`range` is for numbers"));
}

#[test]
fn anthropic_takes_twenty_tools() {
    let case = |count: usize, attribute: &str| {
        let tools: String = (0..count).map(|index| format!("/** A tool. */ T{index},")).collect();
        let source = format!(
            "#[derive(serde::Deserialize, structout::Tools)] {attribute} enum Many {{ {tools} }}"
        );
        check_source("many_tools", &source, true)
    };
    assert_eq!(case(20, ""), Ok(()));
    assert!(case(21, "").unwrap_err().contains("`Many` has 21 tools, and Anthropic allows 20"));
    assert_eq!(case(21, "#[structout(providers(openai, gemini))]"), Ok(()));
}

#[test]
fn a_build_sums_the_unions_of_the_tools_and_the_output() {
    let case = |in_output: usize, attribute: &str| {
        let fields = |count| (0..count).map(|i| format!("f{i}: Option<bool>,")).collect::<String>();
        let (eight, output) = (fields(8), fields(in_output));
        let source = format!(
            "#[derive(serde::Deserialize, structout::Tools)] {attribute}
            enum Desk {{ /** Find. */ Find {{ {eight} }}, /** Close. */ Close {{ {eight} }} }}
            #[derive(serde::Deserialize, structout::StructuredOutput)]
            struct Summary {{ {output} }}
            fn main() {{ structout::Request::<Summary>::new(\"model\").tools::<Desk>(); }}"
        );
        build_source("summed_unions", &source)
    };
    assert_eq!(case(0, ""), Ok(()));
    let message = "the tools of `Desk` and the output `Summary` have 17 unions";
    assert_eq!(case(1, "").unwrap_err().matches(message).count(), 1);
    assert_eq!(case(1, "#[structout(providers(openai, gemini))]"), Ok(()));
}

#[test]
fn a_build_finds_what_a_decision_api_cannot_be_asked() {
    let case = |fields: &str| {
        let source = format!(
            r#"use structout::api::{{Api, OpenAiDecisions}};
            #[derive(serde::Deserialize, structout::StructuredOutput)] struct Inner {{ {fields} }}
            #[derive(serde::Deserialize, structout::StructuredOutput)] struct Outer {{ inner: Option<Inner> }}
            fn main() {{ _ = OpenAiDecisions::new("key").encode(&structout::Request::<Outer>::new("m")); }}"#
        );
        build_source("decisions", &source)
    };
    let flags = |count| String::from_iter((0..count).map(|index| format!("f{index}: bool,")));
    for (fields, message) in [
        ("note: String", "`Inner.note` is free text\n"),
        ("count: u8", "`Inner.count` can be more than 255 numbers"),
        ("labels: Vec<bool>", "`Inner.labels` is a collection"),
        (&flags(400), "`Outer` has 401 questions"),
    ] {
        let output = case(fields).unwrap_err();
        assert!(output.contains(message), "{output}");
    }
    assert_eq!(case(&(flags(398) + "#[structout(range(min = 1))] count: u8")), Ok(()));
}

#[test]
fn a_build_finds_a_choice_or_a_quote_that_generic_code_hides() {
    for rule in ["choice", "quote"] {
        let source = format!(
            r#"#[derive(serde::Deserialize, structout::StructuredOutput)]
            struct Route {{ #[structout({rule} = "teams")] team: String }}
            fn read<T: structout::StructuredOutput + serde::de::DeserializeOwned>() {{
                let _ = structout::parse::<Vec<T>>("[]");
            }}
            fn main() {{ read::<Route>(); }}"#
        );
        let output = build_source("parsed_alone", &source).unwrap_err();
        assert!(output.contains(&format!("has a `{rule}` field")), "{output}");
    }
}

#[test]
fn a_hidden_variant_is_seen_in_foreign_containers_and_generic_fields() {
    let case = |holder: &str, instance: &str| {
        let source = format!(
            "use structout::StructuredOutput;
            #[derive(serde::Deserialize, StructuredOutput)] enum Role {{ User, #[schemars(skip)] Admin }}
            #[derive(serde::Deserialize, StructuredOutput)] enum Open {{ User }}
            #[derive(serde::Deserialize)] struct Few<T, const N: usize = 1>(T);
            const MOST: usize = 2;
            #[derive(serde::Deserialize, StructuredOutput)] struct Holder{holder}
            fn main() {{ let _ = structout::parse::<Holder{instance}>(\"\"); }}"
        );
        build_source("withheld", &source)
    };
    let bounded = "<T: StructuredOutput> { #[structout(wire = String)] a: Few<T> }";
    let unbounded = r#"<T> { #[schemars(with = "String")] a: T }"#;
    for (holder, instance, message) in [
        ("{ #[structout(wire = String)] a: Few<Box<Role>, MOST> }", "", "hides in `Role`"),
        ("<T> { #[structout(wire = String)] a: Few<(T, Role)> }", "<u8>", "hides in `Role`"),
        (bounded, "<Role>", "hides in `Role`"),
        ("<T> { #[structout(wire = String)] a: T, b: T }", "<Role>", "hides in `Role`"),
        (unbounded, "<Role>", "add the bound `T: StructuredOutput`"),
        (
            "<T> { #[structout(wire = String)] a: T }",
            "<Role>",
            "add the bound `T: StructuredOutput`",
        ),
        (
            "<T: IntoIterator> { #[structout(wire = String)] a: T::Item }",
            "<Vec<Role>>",
            "add the bound `T::Item: StructuredOutput`",
        ),
    ] {
        let output = case(holder, instance).unwrap_err();
        assert!(output.contains(message), "{holder}: {output}");
    }
    for (holder, instance) in [
        ("{ #[structout(wire = String)] a: Few<Open, MOST> }", ""),
        (bounded, "<Open>"),
        ("<T> { #[structout(wire = String, ignore(skip))] a: T }", "<Few<String>>"),
        (r#"<T> { #[schemars(with = "String")] #[structout(ignore(skip))] a: T }"#, "<Role>"),
    ] {
        assert_eq!(case(holder, instance), Ok(()), "{holder}");
    }
}

fn check_source(package: &str, source: &str, default_features: bool) -> Result<(), String> {
    let path = directory(package).join("main.rs");
    fs::write(&path, format!("{source}\nfn main() {{}}")).unwrap();
    cargo("check", package, &path, default_features)
}

/// For what shows only once a generic function is instantiated.
fn build_source(package: &str, source: &str) -> Result<(), String> {
    let path = directory(package).join(format!("{package}.rs"));
    fs::write(&path, source).unwrap();
    cargo("build", package, &path, true)
}

/// Runs cargo on one file as a user's crate, and returns the output if that fails.
fn cargo(command: &str, package: &str, main: &Path, default_features: bool) -> Result<(), String> {
    let directory = directory(package);
    let library = Path::new(ROOT).join("structout");
    let features: &[&str] = if package == "decisions" { &["decisions"] } else { &[] };
    let manifest = format!(
        r#"
        package = {{ name = "{package}", edition = "2024" }}
        bin = [{{ name = "{name}", path = {main:?} }}]
        profile.dev.debug = false

        [workspace]

        [dependencies]
        serde = {{ version = "1", features = ["derive"] }}
        serde_json = "1"
        structout = {{ path = {library:?}, default-features = {default_features}, features = {features:?} }}
        "#,
        name = main.file_stem().unwrap().display(),
    );
    fs::write(directory.join("Cargo.toml"), manifest).unwrap();
    fs::copy(Path::new(ROOT).join("Cargo.lock"), directory.join("Cargo.lock")).unwrap();
    let output = Command::new(env!("CARGO"))
        .args([command, "--quiet", "--offline", "--color=never", "--target-dir=../target"])
        .env("CARGO_INCREMENTAL", "0")
        .current_dir(directory)
        .output()
        .unwrap();
    if output.status.success() {
        return Ok(());
    }
    Err(String::from_utf8_lossy(&output.stderr).into_owned())
}

fn directory(package: &str) -> PathBuf {
    let directory = Path::new(env!("CARGO_TARGET_TMPDIR")).join("compile_errors").join(package);
    fs::create_dir_all(&directory).unwrap();
    directory
}
