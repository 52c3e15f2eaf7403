//! Everything that must hold for one type.

use crate::dialects::Written;
use crate::generate::Generator;
use crate::round_trip::Differences;
use crate::{oracles, restore_keywords, snapshot};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use std::fmt::Debug;
use structout::StructuredOutput;

const DOCUMENTS: u64 = 32;

/// Declares a test that proves a type, with any of [`Case`]'s options after it.
#[macro_export]
macro_rules! case {
    ($name:ident: $ty:ty $(, $option:ident $(($argument:expr))?)* $(,)?) => {
        #[test]
        fn $name() {
            $crate::Case::<$ty>::new(module_path!(), stringify!($name), $crate::schemas!($ty))
                $(.$option($($argument)?))*
                .prove();
        }
    };
}

const STANDARD: &str = "Standard";

/// A type, its schemas, and what is special about it.
pub struct Case<T> {
    name: String,
    schemas: Vec<Written>,
    wrapped: bool,
    differences: Differences,
    samples: Vec<T>,
    variants: Vec<&'static str>,
    expectations: Vec<(Option<&'static str>, &'static str)>,
}

impl<T: StructuredOutput + DeserializeOwned + Serialize + Debug> Case<T> {
    pub fn new(module: &str, name: &str, schemas: Vec<Written>) -> Self {
        let module = module.rsplit("::").next().unwrap_or(module);
        Self {
            name: format!("{module}.{name}"),
            schemas,
            wrapped: false,
            differences: Differences::default(),
            samples: Vec::new(),
            variants: Vec::new(),
            expectations: Vec::new(),
        }
    }

    /// The output travels as `{"result": …}`.
    pub fn wrapped(mut self) -> Self {
        self.wrapped = true;
        self
    }

    /// Maps and tuples travel in forms that only `parse` reads.
    pub fn reshaped(mut self) -> Self {
        self.differences.reshaped = true;
        self
    }

    /// serde writes a list back in an order of its own.
    pub fn unordered(mut self) -> Self {
        self.differences.unordered = true;
        self
    }

    /// serde writes a string back with other zeros or punctuation, as `09:30:00.500` for `09:30:00.5`.
    pub fn respelled(mut self) -> Self {
        self.differences.respelled = true;
        self
    }

    /// What serde writes for these values must fit. Generated documents cannot show that a schema is too narrow.
    pub fn writes(mut self, samples: impl IntoIterator<Item = T>) -> Self {
        self.samples.extend(samples);
        self
    }

    /// The variant for each branch of an untagged enum, which its JSON does not show.
    pub fn variants(mut self, names: impl IntoIterator<Item = &'static str>) -> Self {
        self.variants.extend(names);
        self
    }

    /// The schema of every dialect that is sent to be enforced holds this text.
    pub fn has(mut self, text: &'static str) -> Self {
        self.expectations.push((None, text));
        self
    }

    /// One dialect's schema holds this text.
    pub fn has_in(mut self, (dialect, text): (&'static str, &'static str)) -> Self {
        self.expectations.push((Some(dialect), text));
        self
    }

    pub fn prove(self) {
        assert!(!self.schemas.is_empty(), "the type targets no dialect");
        self.check_expectations();
        for written in &self.schemas {
            let Written { dialect, text, json, faults } = written;
            assert!(faults.is_empty(), "{dialect} would refuse {text}: {faults:?}");
            let count_keys = |text: &str| text.matches("\":").count();
            assert_eq!(
                count_keys(&json.to_string()),
                count_keys(text),
                "a key is repeated in {text}"
            );
            oracles::check_meta_schema(json);
            // No grammar is made of this one, and it has keywords that none can enforce.
            if *dialect != STANDARD {
                oracles::compile_grammar(json);
            }
            oracles::export(&self.name, written);
            self.check_documents(written);
        }
        snapshot::check(&self.name, &self.schemas);
    }

    fn check_expectations(&self) {
        for (only, expected) in &self.expectations {
            let mut chosen = self
                .schemas
                .iter()
                .filter(|written| {
                    only.map_or(written.dialect != STANDARD, |name| name == written.dialect)
                })
                .peekable();
            assert!(chosen.peek().is_some(), "the type does not target {only:?}");
            for Written { dialect, text, .. } in chosen {
                assert!(text.contains(expected), "{dialect} lacks {expected} in {text}");
            }
        }
    }

    fn check_documents(&self, Written { dialect, json, .. }: &Written) {
        let schema = restore_keywords(json);
        let validator = oracles::validator(&schema);
        let assert_fits = |document: &Value| {
            validator
                .validate(document)
                .unwrap_or_else(|error| panic!("{dialect}: {document} does not fit: {error}"));
        };
        for sample in &self.samples {
            assert_fits(&self.write(sample));
        }
        for seed in 0..DOCUMENTS {
            let document = self.generator(&schema, seed).value(&schema);
            assert_fits(&document);
            let written = self.write(&self.read(&document));
            assert!(
                self.differences.explain(&document, &written),
                "{dialect}: {document} came back as {written}"
            );
        }
        if !self.variants.is_empty() {
            self.check_variants(&schema);
        }
    }

    /// An integer's width is in no description, so a type with a narrow one gets small numbers. The
    /// standard schema shows whether it has one.
    fn generator<'a>(&self, schema: &'a Value, seed: u64) -> Generator<'a> {
        let standard =
            self.schemas.iter().find(|it| it.dialect == STANDARD).map_or("", |it| it.text);
        let has_bound = |most: &i32| standard.contains(&format!(r#""maximum":{most}"#));
        let generator = Generator::new(schema, seed);
        if [127, 255, 32767, 65535].iter().any(has_bound) { generator.narrow() } else { generator }
    }

    fn check_variants(&self, schema: &Value) {
        let result = &schema["properties"]["result"];
        let definition =
            result["$ref"].as_str().and_then(|reference| schema.pointer(&reference[1..]));
        let branches = definition.unwrap_or(result)["anyOf"].as_array().expect("a wrapped union");
        assert_eq!(branches.len(), self.variants.len());
        for (branch, variant) in branches.iter().zip(&self.variants) {
            for seed in 0..DOCUMENTS {
                let document = json!({ "result": self.generator(schema, seed).value(branch) });
                let value = format!("{:?}", self.read(&document));
                assert!(
                    value.starts_with(variant),
                    "{document} is for {variant}, but was read as {value}"
                );
            }
        }
    }

    /// Reads with `parse`, and with plain serde too where that is promised.
    fn read(&self, document: &Value) -> T {
        let text = document.to_string();
        let parsed: T =
            structout::parse(&text).unwrap_or_else(|error| panic!("parse refuses {text}: {error}"));
        if !self.differences.reshaped {
            let bare = if self.wrapped { document["result"].to_string() } else { text };
            let plain: T = serde_json::from_str(&bare)
                .unwrap_or_else(|error| panic!("serde refuses {bare}: {error}"));
            if self.differences.unordered {
                assert!(
                    self.differences.explain(&self.write(&plain), &self.write(&parsed)),
                    "{plain:?} is not {parsed:?}"
                );
            } else {
                assert_eq!(format!("{parsed:?}"), format!("{plain:?}"), "parse and serde disagree");
            }
        }
        parsed
    }

    fn write(&self, value: &T) -> Value {
        // Through text, as `to_value` would widen an `f32` and add digits.
        let text = serde_json::to_string(value).expect("the value serializes");
        let value: Value = serde_json::from_str(&text).expect("serde writes JSON");
        if self.wrapped { json!({ "result": value }) } else { value }
    }
}
