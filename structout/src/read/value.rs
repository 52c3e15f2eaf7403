//! From JSON to a validated value, by the fast path or the guided one.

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

pub(crate) fn read<T: StructuredOutput + DeserializeOwned>(
    text: &str,
    context: &Context<'_>,
) -> Result<T, Violations> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    if let Some(outcome) = read_fast(text, context) {
        return outcome;
    }
    let document = json::parse(text)?;
    let json = document.root();
    let (json, wrapped) =
        if const { is_wrapped(T::SHAPE) } { unwrap(json)? } else { (json, false) };
    read_guided(json, wrapped, context)
}

/// Reads `text` by the fast path, or returns `None` if the guided path must decide.
#[inline]
pub(super) fn read_fast<T: StructuredOutput + DeserializeOwned>(
    text: &str,
    context: &Context<'_>,
) -> Option<Result<T, Violations>> {
    if context.purpose != Purpose::Answer || Table::has_own_reader(T::SHAPE) {
        return None;
    }
    let value: T = fast::read(text)?;
    let mut validator = Validator::new();
    value.inspect(&Rules::NONE, &mut validator);
    let checked = finish(validator, const { is_wrapped(T::SHAPE) });
    Some(checked.or_else(|faults| context.refuse(faults)).map(|()| value))
}

/// Reads `json` by the guided path. If it was `wrapped`, pointers start with the wrapper's key.
pub(super) fn read_guided<T: StructuredOutput + DeserializeOwned>(
    json: Json<'_>,
    wrapped: bool,
    context: &Context<'_>,
) -> Result<T, Violations> {
    let reading =
        Reading { json, link: T::SHAPE, rules: Layers::NONE, embeds: false, wrapped, context };
    reading.value(|_| None, &Inspect::OUTPUT)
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
    reading.value(|_| None, &Inspect::OUTPUT)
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
    reading.value(|object| Some(as_variant(object, tools, index)), inspect)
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
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    let read = |json: Json<'_>, wrapped| {
        let reading = Reading { json, link, rules: Layers::NONE, embeds: false, wrapped, context };
        let mut guide = reading.rewrite(Pass::Quick);
        if guide.validator.mark() > 0 {
            return Err(reading.diagnose(guide.validator));
        }
        let value = judge(json, guide.out.root(), &mut guide.validator);
        let validator = std::mem::replace(&mut guide.validator, Validator::new());
        reading.conclude(guide, validator).map(|()| value)
    };
    let text = if is_arguments && says_nothing(text) { "{}" } else { text };
    if context.is_lenient() && !is_arguments {
        return super::lenient::find(text, link, is_wrapped(link), context, read);
    }
    let document = json::parse(text)?;
    match is_wrapped(link).then(|| unwrap(document.root())) {
        Some(Err(_)) if is_arguments => read(document.root(), false),
        Some(inside) => inside.and_then(|(json, wrapped)| read(json, wrapped)),
        None => read(document.root(), false),
    }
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
#[cfg(feature = "request")]
fn as_variant(object: Json<'_>, owner: Link, index: usize) -> Document {
    let (group, mut whole) = (&Table::of(owner).group, Document::default());
    whole.push(Value::Object);
    if let Some(tag) = group.key() {
        whole.push_key(tag.name);
        whole.push(Value::Text(group.variant(index).name));
    }
    match group.variants[index].key().inspect(|key| whole.push_key(key.name)) {
        Some(_) if group.variant(index).content.is_none() => _ = whole.push(Value::Null),
        Some(_) => whole.copy(object),
        None => object.children().for_each(|member| whole.copy(member)),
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

impl<'a> Reading<'a> {
    /// Reads and validates the value. `surround` can put the rewritten JSON inside more before
    /// serde reads it, as a tool's arguments go inside their variant.
    fn value<T: DeserializeOwned>(
        &self,
        surround: impl FnOnce(Json<'_>) -> Option<Document>,
        inspect: &Inspect<T>,
    ) -> Result<T, Violations> {
        let guide = self.rewrite(Pass::Quick);
        if guide.validator.mark() > 0 {
            return Err(self.diagnose(guide.validator));
        }
        let whole = surround(guide.out.root());
        let plain = whole.as_ref().unwrap_or(&guide.out).root();
        let value = T::deserialize(plain).map_err(|error| self.refusal(&error, plain))?;
        let mut validator = Validator::after_reading();
        for rules in self.rules.iter().chain(self.rules.is_empty().then_some(&Rules::NONE)) {
            (inspect.validate)(&value, rules, &mut validator);
        }
        let outline = |outline: &mut Validator| (inspect.validate)(&value, &Rules::NONE, outline);
        compare_variants(guide.out.root(), &outline, &mut validator);
        if guide.needs_census {
            validator.census(guide.out.root(), |census| (inspect.count)(&value, census));
        }
        self.conclude(guide, validator).map(|()| value)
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
        findings.replace(Findings {
            quotes,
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
        let (mut known, (pointer, last)) = (Validator::new(), plain.last_read());
        let reason = reason(error, Some(last.value()));
        known.report_at(pointer, Rule::Type, format_args!("is not valid: {reason}"));
        self.diagnose(known)
    }

    /// Finds every fault by a thorough pass. If that finds none, as when a `custom` check passes
    /// the second time, the `known` faults are returned.
    fn diagnose(&self, known: Validator) -> Violations {
        let Guide { validator: all, claims, .. } = self.rewrite(Pass::Thorough);
        let mut faults = if all.mark() > 0 { all } else { known };
        self.verify_quotes(&claims, &mut faults);
        finish(faults, self.wrapped).expect_err("one is known")
    }
}

#[inline]
fn finish(mut validator: Validator, wrapped: bool) -> Result<(), Violations> {
    if wrapped {
        validator.nest(0, Step::Key(WRAPPER));
    }
    validator.finish()
}
