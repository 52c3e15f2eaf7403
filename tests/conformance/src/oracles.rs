//! Other people's readings of a schema.

use crate::dialects::Written;
use llguidance::{Matcher, ParserFactory, api::TopLevelGrammar, toktrie::ApproximateTokEnv};
use serde_json::Value;
use std::{env, fs, path::Path, sync::LazyLock};

pub fn check_meta_schema(schema: &Value) {
    jsonschema::draft202012::meta::validate(schema)
        .unwrap_or_else(|error| panic!("{error} in {schema}"));
}

pub fn validator(schema: &Value) -> jsonschema::Validator {
    let options = jsonschema::draft202012::options().should_validate_formats(true);
    options.build(schema).unwrap_or_else(|error| panic!("{error} in {schema}"))
}

/// Compiles the schema as a server does that constrains a model with llguidance.
pub fn compile_grammar(schema: &Value) {
    static FACTORY: LazyLock<ParserFactory> = LazyLock::new(|| {
        let mut factory = ParserFactory::new_simple(&ApproximateTokEnv::single_byte_env())
            .expect("bytes are a vocabulary");
        factory.quiet();
        factory
    });
    let mut matcher =
        Matcher::new(FACTORY.create_parser(TopLevelGrammar::from_json_schema(schema.clone())));
    let first_bytes =
        matcher.compute_mask().unwrap_or_else(|error| panic!("llguidance: {error} in {schema}"));
    assert!(first_bytes.is_allowed(b'{'.into()), "no object fits {schema}");
    assert_eq!(matcher.grammar_warnings(), [""; 0], "llguidance ignores a part of {schema}");
}

/// Saves the schema for tools in other languages, if `STRUCTOUT_EXPORT_SCHEMAS` names a directory.
pub fn export(name: &str, written: &Written) {
    if let Some(root) = env::var_os("STRUCTOUT_EXPORT_SCHEMAS") {
        let directory = Path::new(&root).join(written.dialect);
        fs::create_dir_all(&directory).expect("the directory can be made");
        fs::write(directory.join(format!("{name}.json")), written.text)
            .expect("the file can be written");
    }
}
