//! From JSON to a validated value, by the fast path or the guided one.
//!
//! The generic functions are compiled for each output. So they have no closure, adapter or `?`,
//! which would each be one more function, and they hand over to code that knows no type.

#![allow(clippy::question_mark, reason = "it would be compiled for each output")]

use serde::de::DeserializeOwned;
use structout_core::json::{self, Document, Json, Step, Value};
use structout_core::rule::{Layers, Number, Rules};
use structout_core::schema::{WRAPPER, is_wrapped};
use structout_core::shape::Link;
use structout_core::shape::graph::needs_guide;
use structout_core::text::names::same_but_for_case;
use structout_core::validate::comparison::compare_variants;
use structout_core::validate::{Census, Rule, Validator, Violations};

use super::context::{Context, Findings, Purpose};
use super::fast;
use super::guide::{Guide, Pass, Place, reason};
use super::table::Table;
use crate::StructuredOutput;
use crate::read::quote::{Claim, Extent, Occurrence, Quote};

/// The default limit on the size of a response.
pub(crate) const DEFAULT_MAX_BYTES: usize = 64 << 20;

/// A type's `inspect`, for each inspector that reading needs.
pub(crate) struct Inspect<T> {
    pub(crate) validate: fn(&T, &Rules, &mut Validator),
    pub(crate) count: fn(&T, &mut Census<'_>),
}

impl<T: StructuredOutput> Inspect<T> {
    const OUTPUT: Self = Self {
        validate: T::inspect,
        count: if needs_guide::<T>() {
            |value, census| value.inspect(&Rules::NONE, census)
        } else {
            |_, _| ()
        },
    };
}

/// Has serde read a value that the guide has rewritten.
type Deserialize<T> = fn(Json<'_>) -> serde_json::Result<T>;

/// The [`Deserialize`] of an output. One that has a fast path may share that path's code.
const fn deserialize<T: StructuredOutput + DeserializeOwned>() -> Deserialize<T> {
    if needs_guide::<T>() { |json| T::deserialize(json) } else { fast::read_document }
}

/// A value with its [`Inspect`], for code that does not know its type.
trait Inspected {
    fn validate(&self, rules: &Rules, validator: &mut Validator);
    fn count(&self, census: &mut Census<'_>);
}

impl<T> Inspected for (&T, &Inspect<T>) {
    fn validate(&self, rules: &Rules, validator: &mut Validator) {
        (self.1.validate)(self.0, rules, validator);
    }

    fn count(&self, census: &mut Census<'_>) {
        (self.1.count)(self.0, census);
    }
}

pub(crate) fn read<T: StructuredOutput + DeserializeOwned>(
    text: &str,
    context: &Context<'_>,
) -> Result<T, Violations> {
    let text = without_byte_order_mark(text);
    if let Some(outcome) = read_fast(text, context) {
        return outcome;
    }
    match parse_output(text, const { is_wrapped(T::SHAPE) }) {
        Ok(output) => read_guided(output.document.at(output.index), output.wrapped, context),
        Err(faults) => Err(faults),
    }
}

fn without_byte_order_mark(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

/// A document, and where the output is in it.
struct ParsedOutput {
    document: Document,
    index: usize,
    wrapped: bool,
}

fn parse_output(text: &str, is_wrapped: bool) -> Result<ParsedOutput, Violations> {
    let document = json::parse(text)?;
    let root = document.root();
    let (json, wrapped) = if is_wrapped { unwrap(root)? } else { (root, false) };
    Ok(ParsedOutput { index: json.index(), document, wrapped })
}

/// Reads `text` by the fast path, or returns `None` if the guided path must decide.
#[inline]
pub(super) fn read_fast<T: StructuredOutput + DeserializeOwned>(
    text: &str,
    context: &Context<'_>,
) -> Option<Result<T, Violations>> {
    if !may_read_fast(T::SHAPE, context) {
        return None;
    }
    let Some(value) = fast::read::<T>(text) else { return None };
    let mut validator = Validator::new();
    value.inspect(&Rules::NONE, &mut validator);
    Some(match conclude_fast(validator, const { is_wrapped(T::SHAPE) }, context) {
        Ok(()) => Ok(value),
        Err(faults) => Err(faults),
    })
}

fn may_read_fast(output: Link, context: &Context<'_>) -> bool {
    context.purpose == Purpose::Answer && !Table::has_own_reader(output)
}

fn conclude_fast(
    validator: Validator,
    wrapped: bool,
    context: &Context<'_>,
) -> Result<(), Violations> {
    finish(validator, wrapped).or_else(|faults| context.refuse(faults))
}

/// Reads `json` by the guided path. If it was `wrapped`, pointers start with the wrapper's key.
pub(super) fn read_guided<T: StructuredOutput + DeserializeOwned>(
    json: Json<'_>,
    wrapped: bool,
    context: &Context<'_>,
) -> Result<T, Violations> {
    let reading =
        Reading { json, link: T::SHAPE, rules: Layers::NONE, embeds: false, wrapped, context };
    reading.value(None, const { deserialize::<T>() }, &Inspect::OUTPUT)
}

/// Reads a value in a larger document, with the rules and the `reshape` that reach it there.
pub(super) fn part<T: StructuredOutput + DeserializeOwned>(
    text: &str,
    (rules, embeds): (Layers, bool),
    context: &Context<'_>,
) -> Result<T, Violations> {
    let document = json::parse(text)?;
    let reading =
        Reading { json: document.root(), link: T::SHAPE, rules, embeds, wrapped: false, context };
    reading.value(None, const { deserialize::<T>() }, &Inspect::OUTPUT)
}

/// Reads a tool's arguments as the variant at `index` of the enum `tools`.
#[cfg(feature = "request")]
pub(crate) fn arguments<K: DeserializeOwned>(
    text: &str,
    tools: Link,
    index: usize,
    context: &Context<'_>,
    inspect: &Inspect<K>,
) -> Result<K, Violations> {
    let link = tools.shape().variants()[index].parameters();
    let document = json::parse(if says_nothing(text) { "{}" } else { text })?;
    let reading = Reading {
        json: document.root(),
        link,
        rules: Layers::NONE,
        embeds: false,
        wrapped: false,
        context,
    };
    reading.value(Some((tools, index)), |json| K::deserialize(json), inspect)
}

/// Reads a shape that has no Rust type. `judge` gets the value as it was written and in its plain
/// form, and reports its faults.
#[cfg(feature = "dynamic")]
pub(crate) fn judged<T>(
    text: &str,
    link: Link,
    is_arguments: bool,
    context: &Context<'_>,
    judge: impl FnOnce(Json<'_>, Json<'_>, &mut Validator) -> T,
) -> Result<T, Violations> {
    let read = |json: Json<'_>, wrapped| {
        let reading = Reading { json, link, rules: Layers::NONE, embeds: false, wrapped, context };
        reading.judged(Pass::Quick, |plain, _, faults| judge(json, plain, faults))
    };
    if !is_arguments {
        return with_document(text, link, is_wrapped(link), context, read);
    }
    let text = without_byte_order_mark(text);
    let document = json::parse(if says_nothing(text) { "{}" } else { text })?;
    let inside = is_wrapped(link).then(|| unwrap(document.root()).ok()).flatten();
    let (json, wrapped) = inside.unwrap_or((document.root(), false));
    read(json, wrapped)
}

/// Checks every rule on `json` itself, for a shape that serde does not read. `judge` gets the value in
/// its plain form with its quotes, and reports any further faults.
#[cfg(feature = "excerpt")]
pub(crate) fn examined<T>(
    json: Json<'_>,
    wrapped: bool,
    link: Link,
    context: &Context<'_>,
    judge: impl FnOnce(Json<'_>, &[Claim], &mut Validator) -> T,
) -> Result<T, Violations> {
    let reading = Reading { json, link, rules: Layers::NONE, embeds: false, wrapped, context };
    reading.judged(Pass::Thorough, judge)
}

/// The faults of a value that is written as serde reads it, but for its choices and quotes.
#[cfg(feature = "excerpt")]
pub(crate) fn faults_in_value(json: Json<'_>, link: Link) -> Option<Violations> {
    let context = Context::strict(super::Choices::NONE).meant_for(Purpose::ExpectedValue);
    faults_in(json, link, false, &context)
}

/// Finds the answer in `text`, and gives it to `read` with whether it was in its wrapper.
#[cfg(feature = "request")]
pub(crate) fn with_document<T>(
    text: &str,
    link: Link,
    is_wrapped: bool,
    context: &Context<'_>,
    read: impl FnOnce(Json<'_>, bool) -> Result<T, Violations>,
) -> Result<T, Violations> {
    let text = without_byte_order_mark(text);
    if context.is_lenient() {
        return super::lenient::find(text, link, is_wrapped, context, read);
    }
    let output = parse_output(text, is_wrapped)?;
    read(output.document.at(output.index), output.wrapped)
}

/// The faults that show in `json` itself, by their places there.
#[cfg(feature = "request")]
pub(crate) fn faults_in(
    json: Json<'_>,
    link: Link,
    wrapped: bool,
    context: &Context<'_>,
) -> Option<Violations> {
    let reading = Reading { json, link, rules: Layers::NONE, embeds: false, wrapped, context };
    reading.examine(Validator::new()).err()
}

/// Whether a call's arguments are empty. Servers write that as nothing, `{}`, `[]` or `null`, with
/// or without quotes.
#[cfg(feature = "request")]
pub(crate) fn says_nothing(text: &str) -> bool {
    let text = text.trim_matches(|letter: char| letter.is_whitespace() || letter == '"');
    let inside = |(opening, closing)| text.strip_prefix(opening)?.strip_suffix(closing);
    let inside = [('{', '}'), ('[', ']')].into_iter().find_map(inside).unwrap_or(text);
    inside.trim().is_empty() || super::guide::literal(text) == Some(Value::Null)
}

/// The JSON of a variant, given the object that is its content.
fn as_variant(object: Json<'_>, owner: Link, index: usize) -> Document {
    let group = &Table::of(owner).group;
    let mut whole = Document::default();
    whole.push(Value::Object);
    if let Some(tag) = group.key() {
        whole.push_key(tag.name);
        whole.push(Value::Text(group.variant(index).name));
    }
    match group.variants[index].key().inspect(|key| whole.push_key(key.name)) {
        Some(_) if group.variant(index).content.is_none() => _ = whole.push(Value::Null),
        Some(_) => whole.copy(object),
        None => {
            for member in object.children() {
                whole.copy(member);
            }
        }
    }
    whole.close(0, 0);
    whole
}

/// Takes the output out of its wrapper, and says whether there was one. A value that is not an
/// object may come without.
pub(super) fn unwrap(json: Json<'_>) -> Result<(Json<'_>, bool), Violations> {
    let mut entries = json.entries();
    match (json.value(), entries.next(), entries.next()) {
        (_, Some((key, output)), None) if same_but_for_case(key, WRAPPER) => Ok((output, true)),
        (Value::Object, ..) => {
            let message = format!("must be an object with the one key \"{WRAPPER}\"");
            Err(Violations::one(String::new(), Rule::Required, message))
        }
        _ => Ok((json, false)),
    }
}

/// A normal form of `json`, which ignores the order of keys and the spelling of numbers.
pub(crate) fn meaning(json: Json<'_>) -> String {
    match json.value() {
        Value::List => format!("[{}]", Vec::from_iter(json.children().map(meaning)).join(",")),
        Value::Object => {
            let member = |(key, value)| format!("{key:?}:{}", meaning(value));
            let mut members = Vec::from_iter(json.entries().map(member));
            members.sort();
            format!("{{{}}}", members.join(","))
        }
        Value::Number(digits) => Number::parse(digits).map_or(digits.into(), |n| n.to_string()),
        _ => json.to_string(),
    }
}

/// A value and what it is read as. All that needs no Rust type is here, to be compiled once.
struct Reading<'a> {
    json: Json<'a>,
    link: Link,
    rules: Layers,
    embeds: bool,
    wrapped: bool,
    context: &'a Context<'a>,
}

/// A value that the guide has rewritten with no fault.
struct Rewritten<'a> {
    guide: Guide<'a>,
    /// The variant around a tool's arguments.
    whole: Option<Document>,
}

impl Rewritten<'_> {
    /// The JSON that serde is to read.
    fn plain(&self) -> Json<'_> {
        self.whole.as_ref().unwrap_or(&self.guide.out).root()
    }
}

impl<'a> Reading<'a> {
    /// Reads and validates the value. With a `variant`, which is an enum and an index, the JSON goes
    /// inside that variant before serde reads it, as a tool's arguments do.
    fn value<T>(
        &self,
        variant: Option<(Link, usize)>,
        deserialize: Deserialize<T>,
        inspect: &Inspect<T>,
    ) -> Result<T, Violations> {
        let rewritten = match self.prepare(variant) {
            Ok(rewritten) => rewritten,
            Err(faults) => return Err(faults),
        };
        match deserialize(rewritten.plain()) {
            Ok(value) => match self.check(rewritten, &(&value, inspect)) {
                Ok(()) => Ok(value),
                Err(faults) => Err(faults),
            },
            Err(error) => Err(self.refusal(&error, rewritten.plain())),
        }
    }

    /// Has `judge` make the value in place of serde.
    #[cfg(any(feature = "dynamic", feature = "excerpt"))]
    fn judged<T>(
        &self,
        pass: Pass,
        judge: impl FnOnce(Json<'_>, &[Claim], &mut Validator) -> T,
    ) -> Result<T, Violations> {
        let guide = self.rewrite(pass);
        if guide.validator.mark() > 0 {
            return Err(self.diagnose(guide.validator));
        }
        let mut validator = Validator::new();
        let value = judge(guide.out.root(), &guide.claims, &mut validator);
        self.conclude(guide, validator).map(|()| value)
    }

    fn prepare(&self, variant: Option<(Link, usize)>) -> Result<Rewritten<'a>, Violations> {
        let guide = self.rewrite(Pass::Quick);
        if guide.validator.mark() > 0 {
            return Err(self.diagnose(guide.validator));
        }
        let whole = variant.map(|(owner, index)| as_variant(guide.out.root(), owner, index));
        Ok(Rewritten { guide, whole })
    }

    /// Validates the value that serde has made.
    fn check(&self, rewritten: Rewritten<'_>, value: &dyn Inspected) -> Result<(), Violations> {
        let guide = rewritten.guide;
        let mut validator = Validator::after_reading();
        for rules in self.rules.iter().chain(self.rules.is_empty().then_some(&Rules::NONE)) {
            value.validate(rules, &mut validator);
        }
        let outline = |outline: &mut Validator| value.validate(&Rules::NONE, outline);
        compare_variants(guide.out.root(), &outline, &mut validator);
        if guide.needs_census {
            validator.census(guide.out.root(), |census| value.count(census));
        }
        self.conclude(guide, validator)
    }

    /// Checks the quotes and returns all faults. If there are none, it stores the repairs and the
    /// quotes in the context.
    fn conclude(&self, mut guide: Guide<'_>, mut validator: Validator) -> Result<(), Violations> {
        let Context { purpose, findings, .. } = self.context;
        let found = self.verify_quotes(&guide.claims, &mut validator);
        if let Err(faults) = finish(validator, self.wrapped) {
            return self.context.refuse(faults);
        }
        if self.wrapped {
            guide.repairs.nest(0, Step::Key(WRAPPER));
        }
        self.context.note(guide.repairs);
        let mut quotes = Vec::new();
        if !found.is_empty() {
            let indices = Vec::from_iter(guide.claims.iter().map(|claim| claim.index));
            let places = guide.out.root().locate(&indices).into_iter().zip(&guide.claims);
            quotes.extend(places.zip(found).filter_map(|(((pointer, _), claim), place)| {
                let Occurrence { range, is_ambiguous } = place?;
                Some(Quote { pointer, source: claim.source, range, is_ambiguous })
            }));
        }
        for (written, _) in &mut guide.origins {
            *written -= self.json.index();
        }
        findings.replace(Findings {
            quotes,
            origins: guide.origins,
            faults: None,
            plain: (*purpose == Purpose::Tree).then_some(guide.out),
        });
        Ok(())
    }

    fn verify_quotes(&self, claims: &[Claim], out: &mut Validator) -> Vec<Option<Occurrence>> {
        let Some(sources) = self.context.sources else { return Vec::new() };
        let extent = if self.context.was_accepted { Extent::AnyPart } else { Extent::WholeWords };
        sources.verify(claims, extent, out)
    }

    fn rewrite(&self, pass: Pass) -> Guide<'a> {
        let mut guide = Guide::new(self.json, self.context, pass);
        if !self.context.was_accepted && Table::has_own_reader(self.link) {
            guide.distrust_readers();
        }
        guide.value(
            self.json,
            self.link,
            &Place { rules: self.rules, reshape: true, embeds: self.embeds },
        );
        guide
    }

    /// The faults of a value that the quick pass took and serde refused. If the thorough pass finds
    /// none, the place where serde stopped is blamed.
    fn refusal(&self, error: &serde_json::Error, plain: Json<'_>) -> Violations {
        let mut known = Validator::new();
        let (pointer, last) = plain.last_read();
        let reason = reason(error, Some(last.value()));
        known.report_at(pointer, Rule::Type, format_args!("is not valid: {reason}"));
        self.diagnose(known)
    }

    /// Finds every fault by a thorough pass. If that finds none, as when a `custom` check passes
    /// the second time, the `known` faults are returned.
    fn diagnose(&self, known: Validator) -> Violations {
        self.examine(known).expect_err("one is known")
    }

    fn examine(&self, known: Validator) -> Result<(), Violations> {
        let Guide { validator: all, claims, .. } = self.rewrite(Pass::Thorough);
        let mut faults = if all.mark() > 0 { all } else { known };
        self.verify_quotes(&claims, &mut faults);
        finish(faults, self.wrapped)
    }
}

#[inline]
fn finish(mut validator: Validator, wrapped: bool) -> Result<(), Violations> {
    if wrapped {
        validator.nest(0, Step::Key(WRAPPER));
    }
    validator.finish()
}
