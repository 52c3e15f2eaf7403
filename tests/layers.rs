//! Each layer of the runtime crate uses only those before it. See docs/architecture.md.

use std::fs;
use std::path::{Path, PathBuf};

/// Each layer's folders, then what the crate's root exports from them.
const LAYERS: &[(&[&str], &[&str])] = &[
    (&["shape"], &["Choice"]),
    (&["schema", "validate"], &["Schema", "provider", "Rule", "Violation", "Violations"]),
    (&["read"], &["parse", "tags", "lenient", "Partial", "Streamable"]),
    (&["request"], &["Request", "Reply", "Usage", "Attachment", "Cache", "Tools", "mode", "tools"]),
    (&["api"], &["batch"]),
    (&["client"], &["Client", "blocking", "testing", "stream"]),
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

#[test]
fn no_layer_uses_a_later_one() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("structout/src");
    let mut upward = Vec::new();
    for (index, (folders, _)) in LAYERS.iter().enumerate() {
        let later: Vec<_> = LAYERS[index + 1..]
            .iter()
            .flat_map(|(folders, names)| [*folders, *names].concat())
            .collect();
        for file in folders.iter().flat_map(|folder| files(root.join(folder))) {
            let path = file.strip_prefix(&root).unwrap();
            let names = imports(&file).into_iter().filter(|name| later.contains(&&**name));
            upward.extend(names.map(|name| (path.to_owned(), name)));
        }
    }
    // The shape of a converted value points to the function that validates its wire form.
    assert_eq!(upward, [("shape/mod.rs".into(), "validate".into())]);
}
