//! An untrusted schema, read within limits, with its references resolved and its validator built.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ptr;

use jsonschema::error::ValidationErrorKind;
use jsonschema::{Draft, PatternOptions, Registry, ValidationError, ValidationOptions, Validator};
use referencing::Resolver;
use structout_core::json::{self, Document, Json, Problem, Value};
use structout_core::rule::Format;
use structout_core::validate::Violations;

use super::formats::HINTS;
use super::repairs::Repairs;
use super::repeats;
use crate::{Error, ErrorKind};

const LARGEST_TEXT: usize = 1 << 20;
/// The limits on how deep and how many a schema's subschemas are, with each `$ref` written out as
/// far as its first repeat.
pub(super) const DEEPEST: usize = 100;
const MOST_SUBSCHEMAS: usize = 200_000;
/// How deep a recursive schema may be, since one route can lead through all of its models.
pub(super) const DEEPEST_CYCLE: usize = 500;
/// A subschema with no more levels than this is seldom cut off, wherever it occurs.
const SHALLOW: usize = 10;
/// How deeply the `unevaluated…` keywords may nest. For each, the validator goes through the
/// subschemas beside it again, so each level doubles its time.
const MOST_REPEATS: usize = 12;
/// The bytes that one compiled pattern can take, and that all of a schema's share.
const LARGEST_PATTERN: usize = 8 << 20;
const ALL_PATTERNS: usize = 128 << 20;

/// What runs a schema's patterns.
#[derive(Clone, Copy)]
pub(super) enum Engine {
    Linear,
    /// An engine for lookarounds and backreferences, with how often one match may backtrack.
    Backtracking(usize),
}

pub(super) struct Source {
    pub(super) document: Document,
    pub(super) draft: Draft,
    /// The target of each subschema's reference, both as indices in the document. For a dynamic
    /// reference, the target is where the search starts.
    targets: HashMap<usize, usize>,
    /// The subschemas that some reference leads to.
    definitions: HashSet<usize>,
    /// The subschemas that refer to a recursive or deep one, which a route no longer than theirs
    /// reaches too.
    repeats: HashSet<usize>,
    pub(super) repairs: Repairs,
    patterns: usize,
    pub(super) is_recursive: bool,
    /// Many routes lead to the same subschemas, so a list of faults along each would be very long.
    pub(super) is_repetitive: bool,
    /// How many subschemas deep the schema nests, as far as the first repeat of each.
    pub(super) levels: usize,
}

impl Source {
    /// Reads a schema that nests at most `deepest` subschemas deep, which the stack must allow.
    pub(super) fn read(text: &str, deepest: usize) -> Result<(Self, serde_json::Value), Error> {
        if text.len() > LARGEST_TEXT {
            return Err(too_large("is larger than 1 MiB"));
        }
        let document = json::parse(text).map_err(|fault| match fault.problem {
            Problem::TooDeep => too_large("nests too deeply"),
            _ => invalid(format_args!("{}", Violations::from(fault))),
        })?;
        if document.root().all_keys().any(is_reserved) {
            return Err(invalid(format_args!("a key starts with \"$serde_json::\"")));
        }
        let mut value: serde_json::Value =
            serde_json::from_str(text).map_err(|it| invalid(format_args!("{it}")))?;
        let draft = draft(&value, document.root())?;
        let mut walk = Walk { deepest, ..Walk::default() };
        walk.pair(&value, document.root(), document.root())?;
        let Extent { levels, subschemas, is_cyclic: is_recursive, .. } =
            walk.run(&value, draft).map_err(|stop| match stop {
                Stop::Limit(problem) => too_large(problem),
                Stop::Reference(error) => Error::bad_request(
                    format!("the schema has a `$ref` that does not lead into it: {error}"),
                    "put what it names under `$defs`, as nothing is fetched",
                ),
            })?;
        if !is_recursive && levels > DEEPEST {
            return Err(too_large(TOO_DEEP));
        }
        let extents = walk.subschemas();
        let Walk { targets, parts, patterns, .. } = walk;
        let mut repeats = repeats::find(&parts, &targets);
        repeats.retain(|schema| {
            let target = extents.get(&targets[schema]);
            target.is_some_and(|target| target.is_cyclic || target.levels > SHALLOW)
        });
        let repairs = Repairs::new(extents.keys().map(|index| document.at(*index)));
        repairs.apply_all(document.root(), &mut value);
        let is_repetitive = is_recursive || subschemas > 1000 + 4 * extents.len();
        let source = Self {
            document,
            draft,
            definitions: targets.values().copied().collect(),
            targets,
            repeats,
            repairs,
            patterns,
            is_recursive,
            is_repetitive,
            levels,
        };
        Ok((source, value))
    }

    pub(super) fn options(&self, engine: Engine) -> ValidationOptions<'static> {
        let mut options = jsonschema::options();
        // The model is told of these formats under any draft, so they are checked under any.
        let common = Format::ALL.iter().map(|format| (format.name, format.check));
        for (name, check) in common.chain(HINTS.iter().map(|hint| (hint.format, hint.check))) {
            if let (Some(check), false) = (check, options.is_known_format(self.draft, name)) {
                options = options.with_format(name, check);
            }
        }
        let options = options.offline().with_draft(self.draft).should_validate_formats(true);
        let largest = LARGEST_PATTERN.min(ALL_PATTERNS / self.patterns.max(1));
        match engine {
            Engine::Linear => options.with_pattern_options(
                PatternOptions::regex().size_limit(largest).dfa_size_limit(largest),
            ),
            Engine::Backtracking(limit) => options.with_pattern_options(
                PatternOptions::fancy_regex()
                    .backtrack_limit(limit)
                    .size_limit(largest)
                    .dfa_size_limit(largest),
            ),
        }
    }

    pub(super) fn validator(
        &self,
        schema: &serde_json::Value,
        engine: Engine,
    ) -> Result<Validator, Error> {
        self.options(engine).build(schema).map_err(|error| refusal(&error))
    }

    pub(super) fn has_long_cycles(&self) -> bool {
        self.is_recursive && self.levels > SHALLOW
    }

    pub(super) fn has_repeats(&self) -> bool {
        !self.repeats.is_empty()
    }

    pub(super) fn is_repeat(&self, schema: Json<'_>) -> bool {
        self.repeats.contains(&schema.index())
    }

    pub(super) fn is_target(&self, schema: Json<'_>) -> bool {
        self.definitions.contains(&schema.index())
    }

    pub(super) fn all_targets(&self) -> impl Iterator<Item = usize> {
        self.targets.values().copied()
    }

    /// The value of a keyword, unless the draft does not have it.
    pub(super) fn keyword<'a>(&self, schema: Json<'a>, name: &str) -> Option<Json<'a>> {
        schema.get(name).filter(|_| self.draft.is_known_keyword(name))
    }

    /// The target of a subschema's reference. It is `None` if there is none, or if that is a
    /// draft's meta-schema, which is not in the document.
    pub(super) fn target(&self, schema: Json<'_>) -> Option<Json<'_>> {
        self.targets.get(&schema.index()).map(|index| self.document.at(*index))
    }
}

/// Whether `key` is one of serde_json's private markers, whose object it would read as the JSON
/// text under that key.
pub(super) fn is_reserved(key: &str) -> bool {
    key.starts_with("$serde_json::")
}

/// The schema's draft. One that names none gets the latest in which it is valid and loses no
/// keyword.
fn draft(value: &serde_json::Value, json: Json<'_>) -> Result<Draft, Error> {
    let latest = Draft::Draft202012;
    let keeps_all = |draft: Draft| {
        let is_lost = |key| latest.is_known_keyword(key) && !draft.is_known_keyword(key);
        !json.all_keys().any(|key| is_lost(key) && !matches!(key, "$defs" | "$id"))
    };
    Ok(match latest.detect(value) {
        Draft::Unknown => {
            let problem = "the schema's `$schema` is none of the drafts from 4 to 2020-12";
            return Err(Error::bad_request(problem, "name one of those, or remove it"));
        }
        named if json.get("$schema").is_some() => named,
        _ if jsonschema::draft202012::meta::is_valid(value) => latest,
        _ if keeps_all(Draft::Draft7) && jsonschema::draft7::meta::is_valid(value) => Draft::Draft7,
        _ if keeps_all(Draft::Draft4) && jsonschema::draft4::meta::is_valid(value) => Draft::Draft4,
        _ => latest,
    })
}

fn refusal(error: &ValidationError<'_>) -> Error {
    let place = error.instance_path();
    match error.kind() {
        ValidationErrorKind::Format { format } if format == "regex" => Error::bad_request(
            format!("the schema's pattern at {place} is invalid or too large"),
            "write it in the syntax of ECMA-262, with no large count",
        ),
        _ => invalid(format_args!("{place}: {}", error.masked())),
    }
}

const TOO_DEEP: &str =
    "nests more than 100 subschemas deep, or 500 if it is recursive, counting each `$ref`";

pub(super) fn invalid(problem: std::fmt::Arguments<'_>) -> Error {
    Error::bad_request(format!("the schema is not valid: {problem}"), "correct it")
}

pub(super) fn too_large(problem: &str) -> Error {
    Error::new(ErrorKind::TooLarge, format!("the schema {problem}"), "ask for it in smaller parts")
}

enum Stop {
    Limit(&'static str),
    Reference(referencing::Error),
}

impl From<referencing::Error> for Stop {
    fn from(error: referencing::Error) -> Self {
        Self::Reference(error)
    }
}

#[derive(Clone, Copy)]
struct Extent {
    subschemas: usize,
    levels: usize,
    repeats: usize,
    /// A cycle can be reached from the subschema.
    is_cyclic: bool,
}

type Address = *const serde_json::Value;

/// Goes through every subschema that can apply to a value. jsonschema's resolver needs a
/// `serde_json::Value`, and only the document has the keys in order, so this also joins the two.
#[derive(Default)]
struct Walk {
    deepest: usize,
    indices: HashMap<Address, usize>,
    extents: HashMap<Address, Extent>,
    targets: HashMap<usize, usize>,
    /// The subschemas that lie directly in each subschema, all as indices in the document.
    parts: HashMap<usize, Vec<usize>>,
    patterns: usize,
    open: Vec<Address>,
}

impl Walk {
    fn pair(
        &mut self,
        value: &serde_json::Value,
        json: Json<'_>,
        root: Json<'_>,
    ) -> Result<(), Error> {
        self.indices.insert(value, json.index());
        match (value, json.value()) {
            (serde_json::Value::Array(items), Value::List) => items
                .iter()
                .zip(json.children())
                .try_for_each(|(item, json)| self.pair(item, json, root)),
            (serde_json::Value::Object(members), _) if members.len() == json.entries().count() => {
                let pair =
                    |(key, json)| members.get(key).map(|member| self.pair(member, json, root));
                json.entries().filter_map(pair).collect()
            }
            (_, Value::Object) => {
                Err(invalid(format_args!("#{} has a key twice", root.locate(&[json.index()])[0].0)))
            }
            _ => Ok(()),
        }
    }

    fn index(&self, schema: &serde_json::Value) -> Option<usize> {
        self.indices.get(&ptr::from_ref(schema)).copied()
    }

    /// The subschemas that were met, by their indices in ascending order.
    fn subschemas(&self) -> BTreeMap<usize, Extent> {
        let indexed =
            |(address, extent): (_, &Extent)| Some((*self.indices.get(address)?, *extent));
        self.extents.iter().filter_map(indexed).collect()
    }

    fn run(&mut self, root: &serde_json::Value, draft: Draft) -> Result<Extent, Stop> {
        let id = draft.id_of(root).filter(|id| !referencing::uri::is_relative(id));
        let base = referencing::uri::from_str(id.unwrap_or("json-schema:///"))?;
        // A registry that is given no retriever fetches nothing.
        let registry = Registry::new().draft(draft);
        let registry = registry.add(base.as_str(), draft.create_resource_ref(root))?.prepare()?;
        let resolver = registry.resolver(base).in_subresource(draft.create_resource_ref(root))?;
        self.measure(root, &resolver, draft, 1)
    }

    fn measure(
        &mut self,
        schema: &serde_json::Value,
        resolver: &Resolver<'_>,
        draft: Draft,
        depth: usize,
    ) -> Result<Extent, Stop> {
        let known = self.extents.get(&ptr::from_ref(schema)).copied();
        let mut extent =
            known.unwrap_or(Extent { subschemas: 1, levels: 1, repeats: 0, is_cyclic: false });
        if depth + extent.levels > self.deepest + 1 {
            return Err(Stop::Limit(TOO_DEEP));
        } else if known.is_some() {
            extent.is_cyclic |= self.open.contains(&ptr::from_ref(schema));
            return Ok(extent);
        }
        self.open.push(schema);
        // The extent is stored before it is known, so that a recursive reference finds it and
        // stops.
        self.extents.insert(schema, extent);
        self.patterns += usize::from(schema["pattern"].is_string())
            + schema["patternProperties"].as_object().map_or(0, |patterns| patterns.len());
        let has = |keys: &[&str]| keys.iter().any(|key| schema.get(key).is_some());
        let repeats = has(&["unevaluatedProperties", "unevaluatedItems"])
            && has(&["allOf", "anyOf", "oneOf", "if", "dependentSchemas", "contains"]);
        let mut include = |part: Extent| {
            extent.subschemas += part.subschemas;
            extent.is_cyclic |= part.is_cyclic;
            extent.levels = extent.levels.max(part.levels + 1);
            extent.repeats = extent.repeats.max(part.repeats + usize::from(repeats));
            if extent.repeats > MOST_REPEATS {
                return Err(Stop::Limit(
                    "nests `unevaluatedProperties` or `unevaluatedItems` more than 12 deep",
                ));
            }
            let problem = "has more than 200,000 subschemas with each `$ref` written out";
            if extent.subschemas > MOST_SUBSCHEMAS { Err(Stop::Limit(problem)) } else { Ok(()) }
        };
        for keyword in ["$ref", "$dynamicRef", "$recursiveRef"] {
            let reference = schema[keyword].as_str().filter(|_| draft.is_known_keyword(keyword));
            let Some(reference) = reference else { continue };
            let (target, resolver, draft) = resolver.lookup(reference)?.into_inner();
            if let Some((from, to)) = self.index(schema).zip(self.index(target)) {
                self.targets.entry(from).or_insert(to);
            }
            include(self.measure(target, &resolver, draft, depth + 1)?)?;
        }
        let definitions =
            ["$defs", "definitions"].into_iter().filter_map(|it| schema[it].as_object());
        let unused: HashSet<Address> =
            definitions.flat_map(|all| all.values().map(ptr::from_ref)).collect();
        // The later drafts do not list `dependencies` as subschemas, although it still applies.
        let dependencies = schema["dependencies"].as_object().filter(|_| draft > Draft::Draft7);
        let dependencies = dependencies.into_iter().flat_map(|all| all.values());
        let properties = schema["properties"].as_object().into_iter().flat_map(|all| all.values());
        let properties: HashSet<Address> = properties.map(ptr::from_ref).collect();
        let mut largest_property = 0;
        for part in draft.subresources_of(schema).chain(dependencies) {
            if unused.contains(&ptr::from_ref(part)) {
                continue;
            }
            if let Some((holder, part)) = self.index(schema).zip(self.index(part)) {
                self.parts.entry(holder).or_default().push(part);
            }
            let resolver = resolver.in_subresource(draft.create_resource_ref(part))?;
            let mut own = self.measure(part, &resolver, draft, depth + 1)?;
            // Models that refer to each other have countless routes, but each part of a value lies
            // under one property. So only the largest of those that lead into a cycle counts.
            if own.is_cyclic && properties.contains(&ptr::from_ref(part)) {
                own.subschemas = own.subschemas.saturating_sub(largest_property);
                largest_property += own.subschemas;
            }
            include(own)?;
        }
        self.open.pop();
        self.extents.insert(schema, extent);
        Ok(extent)
    }
}
