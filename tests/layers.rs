//! Each folder of a crate uses only those before it. See docs/architecture.md.

use std::fs;
use std::path::{Path, PathBuf};

/// Each step's folders, then what the crate's root exports from them.
type Steps = &'static [(&'static [&'static str], &'static [&'static str])];

const CORE: Steps = &[
    (&["json"], &[]),
    (&["text"], &[]),
    (&["rule"], &[]),
    // A value is compared with its shape's JSON, and a shape holds the checks of a converted value.
    (&["validate", "shape", "schema"], &[]),
];

const CALL: Steps = &[
    (&["read"], &["parse", "tags", "lenient", "Partial", "Streamable", "Choice", "Quote"]),
    (&["confidence"], &["Confidence"]),
    (&["write"], &[]),
    (&["dynamic"], &["DynamicSchema"]),
    (&["request"], &["Request", "Tools", "mode", "tools", "Usage", "Attachment", "Cache"]),
    (&["providers"], &[]),
    (&["call"], &["Reply", "Responder"]),
    (&["stored"], &[]),
    (&["client"], &["Client", "blocking", "testing", "stream"]),
    (&["batch"], &[]),
    (&["job"], &[]),
    (&["eval"], &[]),
    (&["extract"], &[]),
];

fn files(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| files(entry.unwrap().path())).collect(),
        Err(_) => vec![path],
    }
}

/// The first name of each path from `crate::`, outside comments.
fn imports(file: &Path) -> Vec<String> {
    let source = fs::read_to_string(file).unwrap();
    let code: String = source.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    let word = |path: &str| path.trim().chars().take_while(|c| c.is_alphanumeric()).collect();
    let names = |rest: &str| match rest.strip_prefix('{') {
        Some(group) => group.split('}').next().unwrap().split(',').map(word).collect(),
        None => vec![word(rest)],
    };
    code.split("crate::").skip(1).flat_map(names).collect()
}

fn assert_in_order(source: &str, steps: Steps) {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join(source);
    let mut upward = Vec::new();
    for (index, (folders, _)) in steps.iter().enumerate() {
        let later = steps[index + 1..].iter();
        let later = Vec::from_iter(later.flat_map(|(folders, names)| [*folders, *names].concat()));
        for file in folders.iter().flat_map(|folder| files(root.join(folder))) {
            let path = file.strip_prefix(&root).unwrap();
            let names = imports(&file).into_iter().filter(|name| later.contains(&&**name));
            upward.extend(names.map(|name| (path.to_owned(), name)));
        }
    }
    assert_eq!(upward, []);
}

#[test]
fn no_folder_uses_a_later_one() {
    assert_in_order("structout/core/src", CORE);
    assert_in_order("structout/src", CALL);
}

/// `tests/top_layer` shows that this layer needs nothing private. Hidden items would pass there.
#[test]
fn the_top_layer_uses_nothing_hidden_and_nothing_below_names_it() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("structout");
    let mut found = Vec::new();
    for file in [files(root.join("src")), files(root.join("core/src"))].concat() {
        let is_in = |folder| file.starts_with(root.join("src").join(folder));
        let forbidden: &[&str] = match is_in("job") || is_in("eval") || is_in("extract") {
            true => &["structout_core", "__private", "::SHAPE", "::READS", "::KIND"],
            false if is_in("lib.rs") || is_in("guides.rs") => &[],
            false => &[
                "feature = \"job\"",
                "feature = \"eval\"",
                "crate::job",
                "crate::eval",
                "feature = \"extract\"",
                "crate::extract",
            ],
        };
        let source = fs::read_to_string(&file).unwrap();
        found.extend(
            forbidden.iter().filter(|it| source.contains(*it)).map(|it| (file.clone(), it)),
        );
    }
    assert_eq!(found, []);
}

/// The files that `file` names in its `use` lines. A folder's `mod.rs` stands for what it exports.
fn used_by(file: &Path, root: &Path) -> Vec<PathBuf> {
    let source = fs::read_to_string(file).unwrap();
    let source = source.split("mod tests {").next().unwrap();
    let is_folder = file.ends_with("mod.rs");
    let own = if is_folder { file.parent().unwrap().to_owned() } else { file.with_extension("") };
    let statements = source.split("use ").skip(1).map(|rest| rest.split(';').next().unwrap());
    let mut used = Vec::new();
    for statement in statements {
        let (path, group) = statement.split_once('{').unwrap_or((statement, ""));
        let mut base = own.clone();
        for name in path.split("::") {
            match name {
                "crate" => base = root.to_owned(),
                "super" => drop(base.pop()),
                "self" | "" => {}
                _ if base.join(name).is_dir() || base.is_dir() => base.push(name),
                _ => {}
            }
        }
        let names = group.trim_end_matches(['}', ',', ' ', '\n']).split([',', '}']);
        for target in names.map(|name| base.join(name.trim())) {
            // An item that is no module comes from the nearest one above it.
            let modules =
                target.ancestors().flat_map(|at| [at.with_extension("rs"), at.join("mod.rs")]);
            used.extend(modules.into_iter().find(|module| module.is_file()));
        }
    }
    used.retain(|other| other != file && other.starts_with(root.join("read")));
    used
}

#[test]
fn no_files_of_the_readers_import_each_other() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("structout/src");
    let mut left: Vec<_> =
        files(root.join("read")).into_iter().map(|file| (used_by(&file, &root), file)).collect();
    assert!(left.iter().map(|(used, _)| used.len()).sum::<usize>() > left.len());
    let is_free = |left: &[(Vec<PathBuf>, PathBuf)], used: &[PathBuf]| {
        left.iter().all(|(_, file)| !used.contains(file))
    };
    while let Some(index) = left.iter().position(|(used, _)| is_free(&left, used)) {
        left.swap_remove(index);
    }
    assert!(left.is_empty(), "{left:#?}");
}
