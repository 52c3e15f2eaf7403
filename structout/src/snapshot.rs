//! Keeps a type's schemas in files, so that a change to them shows in review. Needs the feature
//! `snapshot`, which is meant for a dev-dependency.
//!
//! | The file is | The test |
//! |---|---|
//! | The same | Passes |
//! | Missing | Writes it and passes, or fails if the variable `CI` is set |
//! | Different | Fails with a diff |
//! | For a provider that the type no longer targets | Fails |
//!
//! The diff says whether only descriptions changed, or the structure did. Either breaks the prompt
//! cache, and a new structure also has Anthropic compile its grammar anew. The order of fields is
//! part of the structure, and a rule that a provider does not enforce is part of a description.
//!
//! # The files
//!
//! A snapshot has a file for each provider that the type targets: `support_ticket.anthropic.json`,
//! `support_ticket.openai.json` and `support_ticket.gemini.json`. A type with `providers(none)` has
//! `support_ticket.standard.json`.
//!
//! Each file is plain JSON Schema in UTF-8, as it is sent but indented, so other tools can read it.
//! It has no field of ours. Files are compared as JSON with the keys in order, so line endings and
//! indentation do not matter. A `choice` has `"<name>"` as its one value.

use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::{env, fs, io};

use structout_core::json::{self, Document, Json, Value};
use structout_core::schema::dialect::TARGETS;
use structout_core::schema::provider::{Any, Standard};
use structout_core::schema::variety::{Dialects, Variety};
use structout_core::schema::{Budget, Subject, Template, Written};
use structout_core::shape::Link;
use structout_core::shape::graph::{Goal, reaches};

use crate::StructuredOutput;
use crate::read::Filling;

const ACCEPT: &str = "STRUCTOUT_SNAPSHOTS";

/// Compares `T`'s schema for each provider that it targets with `folder/<name>.<provider>.json`.
///
/// A missing file is written, unless the variable `CI` is set. With `STRUCTOUT_SNAPSHOTS=accept`,
/// every file is brought up to date.
///
/// ```no_run
/// # #[derive(structout::StructuredOutput)]
/// # struct Ticket { summary: String }
/// structout::snapshot::assert::<Ticket>("tests/schemas");
/// ```
///
/// # Panics
///
/// With a diff if a schema has changed, and if a file is missing under CI or cannot be used.
#[track_caller]
pub fn assert<T: StructuredOutput + ?Sized>(folder: impl AsRef<Path>) {
    assert_named::<T>(folder, T::SHAPE.shape().schema_name);
}

/// As [`assert()`], for types that share a name, as the instances of a generic type do.
///
/// ```no_run
/// structout::snapshot::assert_named::<Vec<String>>("tests/schemas", "keywords");
/// ```
///
/// # Panics
///
/// As [`assert()`].
#[track_caller]
pub fn assert_named<T: StructuredOutput + ?Sized>(folder: impl AsRef<Path>, name: &str) {
    const { crate::assert_output::<T>() };
    let providers = TARGETS.map(|target| {
        let variety = Variety::ALL.into_iter().find(|it| it.dialect().name == target.name);
        Any::template::<Unchecked<T>>(variety.expect("each target has a marker"))
    });
    let faults = compare(
        &folder.as_ref().join(name),
        T::SHAPE,
        providers,
        Written::<Unchecked<T>, Standard>::TEMPLATE,
    );
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// As [`assert_named`], for a schema that came at run time. Needs the feature `dynamic` too.
///
/// ```no_run
/// let schema = structout::DynamicSchema::new(r#"{"type":"string"}"#)?;
/// structout::snapshot::assert_dynamic("tests/schemas", "intake_form", &schema);
/// # Ok::<(), structout::Error>(())
/// ```
///
/// # Panics
///
/// As [`assert()`].
#[cfg(feature = "dynamic")]
#[track_caller]
pub fn assert_dynamic(folder: impl AsRef<Path>, name: &str, schema: &crate::DynamicSchema) {
    let providers = TARGETS.map(|dialect| schema.template(dialect));
    let standard = schema.template(&structout_core::schema::dialect::STANDARD);
    let faults = compare(&folder.as_ref().join(name), standard.link, providers, standard);
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// Lets `T`'s schema be written for every provider, even one that `T` does not target and whose
/// checks it would fail. `compare` ignores the schemas of such providers.
struct Unchecked<T: ?Sized>(PhantomData<T>);

impl<T: StructuredOutput + ?Sized> Subject for Unchecked<T> {
    const LINK: Link = T::SHAPE;
    const IS_UNCHECKED: bool = false;
}

fn compare(
    stem: &Path,
    output: Link,
    providers: [Template; TARGETS.len()],
    standard: Template,
) -> Vec<String> {
    static OWNERS: Mutex<BTreeMap<PathBuf, u64>> = Mutex::new(BTreeMap::new());
    // The lock also keeps two tests of one type from writing its files at once.
    let mut owners = OWNERS.lock().unwrap_or_else(PoisonError::into_inner);
    if *owners.entry(stem.to_owned()).or_insert(output.id) != output.id {
        return vec![format!(
            "two types share the snapshot {}: give one a name of its own with assert_named",
            stem.display()
        )];
    }
    let targeted =
        providers.map(|template| (template, !reaches(output, Goal::NotFor(template.dialect.key))));
    let has_no_provider = targeted.iter().all(|(_, is_targeted)| !is_targeted);
    let files = targeted.into_iter().chain([(standard, has_no_provider)]);
    files
        .filter_map(|(template, is_wanted)| {
            let mut path = stem.as_os_str().to_owned();
            path.push(format!(".{}.json", template.dialect.key));
            let path = Path::new(&path);
            check(path, is_wanted.then(|| as_sent(&template)).as_deref())
                .unwrap_or_else(|error| Some(format!("cannot be used: {error}")))
                .map(|fault| format!("{} {fault}", path.display()))
        })
        .collect()
}

/// The schema of a request that has nothing else in it, with `<name>` as the one value of each choice.
fn as_sent(template: &Template) -> String {
    let filled = Filling::new(None, Budget::spare_beside(template)).fill(template);
    filled.expect("only the values of a choice can be at fault").into_owned()
}

/// Says what is wrong with the file at `path`, which should hold `schema`, or be absent if that is
/// `None`.
fn check(path: &Path, schema: Option<&str>) -> io::Result<Option<String>> {
    let current = schema.map(|schema| json::parse(schema).ok().expect("a schema is JSON"));
    let current = current.as_ref().map(Document::root);
    let stored = path.try_exists()?.then(|| fs::read_to_string(path)).transpose()?;
    let stored =
        stored.as_deref().map(|text| json::parse(text.trim_start_matches('\u{feff}')).ok());
    let stored = stored.as_ref().map(|stored| stored.as_ref().map(Document::root));
    let is_ci = env::var("CI")
        .is_ok_and(|value| !["", "0", "false"].contains(&&*value.to_ascii_lowercase()));
    let accepts = env::var(ACCEPT).is_ok_and(|value| value.trim().eq_ignore_ascii_case("accept"));
    let fault = match (stored, current) {
        (None, None) => return Ok(None),
        (Some(Some(stored)), Some(current)) if stored == current => return Ok(None),
        (Some(_), None) if accepts => return fs::remove_file(path).map(|()| None),
        (_, Some(current)) if accepts || (stored.is_none() && !is_ci) => {
            fs::create_dir_all(path.parent().unwrap_or(path))?;
            return fs::write(path, readable(current)).map(|()| None);
        }
        (None, _) => "is missing, and none is written under CI.\n".to_owned(),
        (_, None) => "is for a provider that the type does not target.\n".to_owned(),
        (Some(None), _) => "is not JSON.\n".to_owned(),
        (Some(Some(stored)), Some(current)) => difference(stored, current),
    };
    Ok(Some(format!(
        "{fault}To accept this, run the test with {ACCEPT}=accept and commit the files.\n"
    )))
}

fn difference(stored: Json<'_>, current: Json<'_>) -> String {
    let verdict = if structure(stored, true) == structure(current, true) {
        "differs only in descriptions. That breaks the prompt cache, but a compiled grammar is kept."
    } else {
        "differs in structure. That breaks the prompt cache, and Anthropic compiles the grammar anew."
    };
    let stored = readable(stored);
    let current = readable(current);
    format!(
        "{verdict}\n{}",
        similar::TextDiff::from_lines(&stored, &current).unified_diff().header("stored", "current")
    )
}

/// Writes a schema without its descriptions. `is_schema` is false for the object under `properties`
/// or `$defs`, where a key `description` is a name and must stay.
fn structure(json: Json<'_>, is_schema: bool) -> String {
    let member = |(key, value)| {
        format!(
            "{key:?}:{},",
            structure(value, !is_schema || !matches!(key, "properties" | "$defs"))
        )
    };
    match json.value() {
        Value::Object => {
            let kept = json.entries().filter(|(key, _)| !is_schema || *key != "description");
            format!("{{{}}}", String::from_iter(kept.map(member)))
        }
        Value::List => {
            format!("[{}]", String::from_iter(json.children().map(|item| structure(item, true))))
        }
        _ => format!("{json},"),
    }
}

/// Writes indented JSON, keeping the order of the keys.
fn readable(json: Json<'_>) -> String {
    fn write(json: Json<'_>, indent: &str, out: &mut String) {
        let (brackets, members): (_, Vec<_>) = match json.children().next().map(|_| json.value()) {
            Some(Value::Object) => {
                (["{", "}"], json.entries().map(|(_, it)| (Some(it.key()), it)).collect())
            }
            Some(_) => (["[", "]"], json.children().map(|item| (None, item)).collect()),
            None => return out.push_str(&json.to_string()),
        };
        let deeper = format!("{indent}  ");
        for (index, (key, value)) in members.into_iter().enumerate() {
            out.extend([if index == 0 { brackets[0] } else { "," }, "\n", &deeper]);
            if let Some(key) = key {
                out.push_str(&format!("{key}: "));
            }
            write(value, &deeper, out);
        }
        out.extend(["\n", indent, brackets[1]]);
    }
    let mut out = String::new();
    write(json, "", &mut out);
    out + "\n"
}
