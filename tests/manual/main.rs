//! Checks that the manual's pages are listed, compiled and linked. `pages.rs` runs their samples.

use std::fs;
use std::path::{Path, PathBuf};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// A Markdown file, split into what is inside code fences and what is not.
struct Page {
    /// From the repository's root.
    path: String,
    prose: Vec<String>,
    rust: Vec<String>,
}

impl Page {
    fn read(path: &str) -> Self {
        let mut page = Self { path: path.into(), prose: Vec::new(), rust: Vec::new() };
        let text = read(path);
        let mut language = None;
        for line in text.lines().map(str::trim_start) {
            match (line.strip_prefix("```"), language) {
                (Some(info), None) => language = info.split(',').next(),
                (Some(_), Some(_)) => language = None,
                (None, None) => page.prose.push(line.into()),
                // rustdoc takes a block that names no language for Rust.
                (None, Some("rust" | "")) => page.rust.push(line.into()),
                (None, Some(_)) => {}
            }
        }
        page
    }

    /// The targets of its links, as they are written.
    fn links(&self) -> impl Iterator<Item = &str> {
        let starts = self.prose.iter().flat_map(|line| line.split("](").skip(1));
        let definitions = self.prose.iter().filter(|line| line.starts_with('['));
        let defined = definitions.filter_map(|line| Some(line.split_once("]: ")?.1));
        starts.filter_map(|rest| Some(rest.split_once(')')?.0)).chain(defined)
    }

    fn has_anchor(&self, name: &str) -> bool {
        self.prose.iter().any(|line| line.starts_with('#') && anchor(line) == name)
    }
}

/// The anchor that a Git host gives a heading.
fn anchor(heading: &str) -> String {
    let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
    words.chars().filter(|&letter| letter.is_alphanumeric() || "-_".contains(letter)).collect()
}

fn read(path: &str) -> String {
    fs::read_to_string(Path::new(ROOT).join(path)).unwrap()
}

fn docs() -> impl Iterator<Item = Page> {
    let files = fs::read_dir(Path::new(ROOT).join("docs")).unwrap();
    let paths = files.map(|file| format!("docs/{}", file.unwrap().file_name().display()));
    paths.filter(|path| path.ends_with(".md")).map(|path| Page::read(&path))
}

fn manual() -> impl Iterator<Item = Page> {
    docs().chain([Page::read("README.md")])
}

#[track_caller]
fn assert_none(fault: &str, found: impl IntoIterator<Item = String>) {
    let found: Vec<_> = found.into_iter().collect();
    assert!(found.is_empty(), "{fault}:\n{}", found.join("\n"));
}

#[test]
fn every_page_with_rust_code_is_compiled() {
    let included = read("tests/manual/pages.rs") + &read("examples/interop/src/lib.rs");
    let paths = manual().filter(|page| !page.rust.is_empty()).map(|page| page.path);
    let missing = paths.filter(|path| !included.contains(&format!("{path}\"")));
    assert_none("these pages are not in tests/manual/pages.rs", missing);
}

#[test]
fn every_page_is_in_the_readmes_table() {
    let readme = read("README.md");
    let (_, table) = readme.split_once("## Manual").unwrap();
    let missing = docs().map(|page| page.path).filter(|path| !table.contains(&format!("({path})")));
    assert_none("the README's table lacks these pages", missing);
}

#[test]
fn the_manual_stays_short_and_each_guide_is_in_rustdoc() {
    let words: usize = docs().map(|page| read(&page.path).split_whitespace().count()).sum();
    assert!(docs().count() <= 20 && words <= 16_000, "{words} words");
    let guides = read("structout/src/guides.rs");
    let names = guides.lines().filter_map(|line| Some(line.trim().split_once(": [")?.0));
    let listed = Vec::from_iter(names.chain(["architecture", "contributing"]));
    let is_listed = |path: &String| listed.iter().any(|name| *path == format!("docs/{name}.md"));
    let missing = docs().map(|page| page.path).filter(|path| !is_listed(path));
    assert_none("these pages are not in structout/src/guides.rs", missing);
}

#[test]
fn a_sample_that_must_not_compile_names_its_error() {
    let folders =
        ["README.md", "docs", "structout/src", "structout/core/src", "structout-derive/src"];
    let files = folders.iter().flat_map(|folder| sources(&Path::new(ROOT).join(folder)));
    let is_vague = |line: &str| line.contains("```") && line.ends_with("compile_fail");
    let vague = files.filter(|path| fs::read_to_string(path).unwrap().lines().any(is_vague));
    assert_none("give the error's code, or use tests/ui", vague.map(|it| it.display().to_string()));
}

#[test]
fn no_sample_hides_a_line() {
    let mut found = Vec::new();
    for page in manual() {
        let hidden = page.rust.iter().filter(|line| *line == "#" || line.starts_with("# "));
        found.extend(hidden.map(|line| format!("{}: {line}", page.path)));
    }
    assert_none("rustdoc hides these lines, but a Git host shows them", found);
}

#[test]
fn every_relative_link_resolves() {
    let mut found = Vec::new();
    for page in manual().chain([Page::read("CHANGELOG.md")]) {
        let broken = page.links().filter(|link| !link.contains("://") && !resolves(&page, link));
        found.extend(broken.map(|link| format!("{}: {link}", page.path)));
    }
    assert_none("these links lead to no file or heading", found);
}

fn resolves(from: &Page, link: &str) -> bool {
    let beside = |file| Path::new(&from.path).with_file_name(file);
    let exists = |file| Path::new(ROOT).join(beside(file)).exists();
    match link.split_once('#') {
        None => exists(link),
        Some(("", name)) => from.has_anchor(name),
        Some((file, name)) => {
            exists(file) && Page::read(beside(file).to_str().unwrap()).has_anchor(name)
        }
    }
}

#[test]
fn the_tutorial_quotes_a_real_error() {
    let tutorial = read("docs/tutorial.md");
    let (_, rest) = tutorial.split_once("evaluation panicked: `Ticket.details`").unwrap();
    let (message, _) = rest.split_once("  -->").unwrap();
    let errors = read("tests/ui/structure.stderr").replace("`Unreshaped`", "`Ticket`");
    assert!(errors.contains(message), "{message}");
}

/// The files under `path` that users read: pages and Rust code.
fn sources(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(_) if path.ends_with("target") => Vec::new(),
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) if path.extension().is_some_and(|it| it == "md" || it == "rs") => vec![path.into()],
        Err(_) => Vec::new(),
    }
}

/// The string literals in `text` that are a model's name.
fn model_names(text: &str) -> impl Iterator<Item = &str> {
    text.split('"').filter(|literal| {
        ["claude-", "gpt-", "gemini-"].iter().any(|family| literal.contains(family))
            && literal.chars().all(|c| c.is_ascii_alphanumeric() || "-.:@/".contains(c))
    })
}

#[test]
fn every_sample_names_a_model_that_the_examples_ask() {
    let defaults = read("examples/support/model.rs");
    let current: Vec<_> = model_names(&defaults).collect();
    let mut found = Vec::new();
    for folder in ["README.md", "docs", "examples", "structout/src", "structout/core/src"] {
        for path in sources(&Path::new(ROOT).join(folder)) {
            let text = fs::read_to_string(&path).unwrap();
            let others =
                model_names(&text).filter(|name| !current.iter().any(|it| name.contains(it)));
            found.extend(others.map(|name| format!("{}: {name}", path.display())));
        }
    }
    assert_none("these models are not in examples/support/model.rs", found);
}
