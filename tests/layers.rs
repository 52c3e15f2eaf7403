//! Each layer of the runtime crate uses only those before it. See docs/architecture.md.

use std::fs;
use std::path::{Path, PathBuf};

/// Each layer's folders, then what the crate's root exports from them.
const LAYERS: &[(&[&str], &[&str])] = &[
    (&["json"], &[]),
    (&["text"], &[]),
    (&["rule"], &["Choice"]),
    (&["validate"], &["Rule", "Violation", "Violations", "CheckError", "Faults", "Quote"]),
    (&["shape"], &[]),
    (&["schema"], &["Schema", "provider"]),
    (&["read"], &["parse", "tags", "lenient", "Partial", "Streamable"]),
    (&["write"], &[]),
    (&["dynamic"], &["DynamicSchema"]),
    (&["conversation"], &["Usage", "Attachment", "Cache", "Effort"]),
    (&["request"], &["Request", "Tools", "mode", "tools"]),
    (&["protocol"], &[]),
    (&["endpoint"], &[]),
    (&["exchange"], &["Reply", "Responder"]),
    (&["api", "host", "batch"], &[]),
    (&["client"], &["Client", "blocking", "testing", "stream"]),
    (&["job"], &[]),
    (&["eval"], &[]),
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
    assert_eq!(upward, []);
}

/// The files that `file` names in its `use` lines. A folder's `mod.rs` stands for what it exports.
fn used_by(file: &Path, root: &Path) -> Vec<PathBuf> {
    let source = fs::read_to_string(file).unwrap();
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
