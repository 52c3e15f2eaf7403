//! The walk through a value of any shape, and the checks that its type brings.

use std::collections::HashMap;
use std::fmt::Display;

use structout_core::json::{
    self, Document, Json, LONG_POINTER, RepairKind, Repairs, Step, Value, pointer_of,
};
use structout_core::rule::{Layers, Rules};
use structout_core::schema::agreement;
use structout_core::shape::{Check, Field, Kind, Link, Presence, Probe, Reader, Shape, Variant};
use structout_core::text::mix;
use structout_core::validate::{Rule, Validator, Violations};

use crate::read::context::{Context, Purpose};
use crate::read::quote::Claim;
use crate::read::table::{Group, Table};

/// Limits the memory for untagged enums. serde copies a value once for each untagged enum around
/// it, at 32 bytes for each key and value.
const MOST_COPIES: usize = 1 << 21;

#[derive(Clone, Copy, PartialEq)]
pub(in crate::read) enum Pass {
    /// Leaves to serde and `validate` all that they can check.
    Quick,
    /// Checks every rule on the JSON itself, for when no value could be built for `validate`.
    Thorough,
    /// Finds out whether an untagged variant fits. Rules play no part in serde's choice.
    Trial,
}

/// How badly a value fits an untagged variant. Misfits compare field by field, the gravest first.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Misfit {
    pub(super) is_other_kind: bool,
    // The next three count only the value's own keys, since those are what tell variants apart.
    pub(super) wrong_tags: usize,
    pub(super) keys_of_rivals: usize,
    pub(super) missing_keys: usize,
    pub(super) faults: usize,
    pub(super) unknown_keys: usize,
    /// Values in another form than the schema's, such as `5.0` for an integer.
    pub(super) other_forms: usize,
}

/// What a field passes down to its value.
#[derive(Clone, Copy)]
pub(in crate::read) struct Place {
    pub(in crate::read) rules: Layers,
    pub(in crate::read) reshape: bool,
    /// A free-form value, such as a `serde_json::Value`, is written here as JSON text in a string.
    pub(in crate::read) embeds: bool,
}

impl Place {
    pub(in crate::read) const PLAIN: Self =
        Self { rules: Layers::NONE, reshape: false, embeds: false };

    fn and(&self, rules: Option<&'static Rules>, reshape: bool) -> Self {
        Self {
            rules: self.rules.and(rules),
            reshape: self.reshape || reshape,
            embeds: self.embeds || reshape,
        }
    }
}

/// The user's own code that a value is put through once it has been rewritten.
pub(super) struct Checks {
    is_conversion: bool,
    /// The type says that it is made from another, so its variants need not be those in the JSON.
    is_other_type: bool,
    reader: Reader,
    wire: Option<Check>,
    probe: Option<Probe>,
    customs: Option<Check>,
    /// What to tell the model in place of the probe's own error.
    form: &'static str,
}

pub(in crate::read) struct Guide<'a> {
    pub(super) context: &'a Context<'a>,
    pub(in crate::read) out: Document,
    pub(in crate::read) validator: Validator,
    pub(in crate::read) repairs: Repairs,
    /// The strings with a `quote` rule, which are looked for together afterwards.
    pub(in crate::read) claims: Vec<Claim>,
    /// The index of each node that has been read, with that of what it became in `out`. They are noted only
    /// for a tree.
    pub(in crate::read) origins: Vec<(usize, usize)>,
    /// A set or a map has several entries, which its type may merge, so its size must be checked
    /// afterwards.
    pub(in crate::read) needs_census: bool,
    /// Variants get a label in `out` if a reader that may be written by hand is given them.
    pub(super) labels_variants: bool,
    /// The least that is known of the readers that will be given the current value.
    reader: Reader,
    /// The index in `out` of the innermost object that is open.
    pub(super) open_object: usize,
    pub(super) pass: Pass,
    pub(super) depth: usize,
    /// The depth of the value whose variant is on trial. `misfit` is how that value has fared.
    pub(super) trial_depth: usize,
    pub(super) misfit: Misfit,
    /// The variant that was chosen for a value and an enum. Without this, trials inside trials
    /// would take exponential time.
    pub(super) chosen: HashMap<(u64, usize, *const Group, bool), (usize, Misfit)>,
    /// Identifies the document that is being read, as JSON inside a string is a document of its
    /// own.
    pub(super) document: u64,
    /// The keys to write twice at the start of the next object, so that serde gives up earlier
    /// untagged variants at once.
    pub(super) decoys: &'static [&'static str],
    /// How many items and entries have been written, for the census.
    pub(super) entries: usize,
    pub(super) conversions: usize,
    /// How many more values serde may copy for untagged enums.
    pub(super) copies_left: usize,
    /// The guide is inside a value that is converted, whose rules `validate` cannot check
    /// afterwards.
    in_conversion: bool,
    /// The guide is inside a value that a probe will read, so even a trial must write all of it.
    pub(super) in_probe: bool,
}

impl<'a> Guide<'a> {
    pub(in crate::read) fn new(json: Json<'_>, context: &'a Context<'a>, pass: Pass) -> Self {
        Self {
            context,
            out: Document::sized_for(json),
            validator: Validator::new(),
            repairs: Repairs::default(),
            claims: Vec::new(),
            origins: Vec::new(),
            needs_census: false,
            labels_variants: false,
            reader: Reader::Proven,
            open_object: 0,
            pass,
            depth: 0,
            trial_depth: 0,
            misfit: Misfit::default(),
            chosen: HashMap::new(),
            document: 0,
            decoys: &[],
            entries: 0,
            conversions: 0,
            copies_left: MOST_COPIES + 4 * json.size(),
            in_conversion: false,
            in_probe: false,
        }
    }

    /// Checks every rule on the JSON, as a reader may change a value, and labels its variants.
    pub(in crate::read) fn distrust_readers(&mut self) {
        self.in_conversion = true;
        self.labels_variants = true;
    }

    /// Labels the value at `index` in `out` as `variant`, unless its readers are proven.
    pub(super) fn note_variant(&mut self, index: usize, variant: &Variant) {
        if self.reader != Reader::Proven && self.pass != Pass::Trial {
            self.out.label(index, variant.name, self.reader == Reader::ByHand);
        }
    }

    /// Notes that `json` becomes the value at `index` in `out`.
    #[inline]
    pub(super) fn note_origin(&mut self, json: Json<'_>, index: usize) {
        if self.context.purpose == Purpose::Tree && self.pass != Pass::Trial && self.document == 0 {
            self.origins.push((json.index(), index));
        }
    }

    pub(in crate::read) fn value(&mut self, json: Json<'_>, link: Link, outer: &Place) {
        self.note_origin(json, self.out.mark().index);
        let value = json.value();
        match value {
            Value::Word(word) if self.word(json, word, link, outer) => return,
            Value::Text(text) if self.stringified(json, text, link, outer) => return,
            _ => {}
        }
        let shape = link.shape();
        // A type with a parser of its own is the judge of what it reads.
        let own_rules =
            shape.rules.filter(|_| shape.probe.is_none() || matches!(shape.kind, Kind::Wire(..)));
        let place = &outer.and(own_rules, shape.reshape);
        self.checked(self.checks_of(link), Some(value), |guide| match (shape.kind, value) {
            (Kind::Optional(_), Value::Null) => _ = guide.out.push(value),
            (Kind::Optional(inner) | Kind::Wire(inner, _), _) => guide.value(json, inner, place),
            (Kind::Enclosing { link, .. }, _) => guide.value(json, link(), place),
            (Kind::Newtype([field]), _) => guide.field(json, field, place),
            (Kind::List(item) | Kind::Set(item), Value::List) => {
                guide.list(json, item, shape, place)
            }
            (Kind::Map(entry), Value::List | Value::Object) => guide.map(json, entry, place),
            (Kind::Tuple(_), Value::List | Value::Object) => guide.tuple(json, link, place),
            (Kind::Any, Value::Text(text))
                if place.embeds && !guide.context.is_tags && !guide.context.is_from_a_sample() =>
            {
                guide.embedded(json, text, shape)
            }
            (Kind::Any, _) => guide.any(json, shape),
            (Kind::Struct([only]), Value::List | Value::Object)
                if only.presence == Presence::Whole =>
            {
                guide.unboxed(json, link, only)
            }
            (Kind::Struct(_), Value::Object) => guide.object(json, link, Self::parts),
            (Kind::Enum(..), _) => guide.whole_enum(json, link),
            _ => guide.scalar(value, shape, place),
        });
    }

    pub(in crate::read) fn field(&mut self, json: Json<'_>, field: &Field, outer: &Place) {
        let place = &outer.and(field.rules, field.reshape);
        self.checked(self.checks_of_field(field), Some(json.value()), |guide| {
            let start = guide.if_valid(|guide| guide.value(json, field.link, place));
            if let (Some(size), Some(start)) = (field.size, start) {
                guide.all_kept(field.link, start, size);
            }
        });
    }

    /// Reads the JSON inside a string, as in `"[1,2]"`, if reading is lenient and the type takes no
    /// string. Returns whether it did.
    #[inline]
    fn stringified(&mut self, json: Json<'_>, text: &str, link: Link, place: &Place) -> bool {
        if !self.context.is_lenient() || Table::of(link).forms.takes_text {
            return false;
        }
        let text = text.trim();
        let Ok((inner, repairs, end)) =
            json::parse_loosely(text, 0, self.depth, self.context.comments())
        else {
            return false;
        };
        if end < text.len() || matches!(inner.root().value(), Value::Text(_) | Value::Word(_)) {
            return false;
        }
        self.repairs.add(RepairKind::Stringified);
        self.repairs.append(repairs);
        self.misfit.other_forms += 1;
        self.in_place_of(json, |guide| guide.value(inner.root(), link, place));
        true
    }

    /// Reads a free-form value from the JSON text in a string.
    fn embedded(&mut self, json: Json<'_>, text: &str, shape: &Shape) {
        match json::parse_inside(text, self.depth) {
            Ok(inner) => self.in_place_of(json, |guide| guide.any(inner.root(), shape)),
            Err(fault) => {
                let violations = Violations::from(fault);
                let first = violations.iter().next().expect("a fault is one violation");
                // The reply itself is valid JSON, so this is not reported as a syntax error.
                let rule = if first.rule() == Rule::Nesting { Rule::Nesting } else { Rule::Format };
                self.report(rule, format_args!("holds JSON text, which {}", first.message()));
            }
        }
    }

    /// Runs `read` on another document, which was made from the scalar `json`.
    pub(super) fn in_place_of(&mut self, json: Json<'_>, read: impl FnOnce(&mut Self)) {
        let outer = self.document;
        self.document = mix(outer, json.index() as u64);
        read(self);
        self.document = outer;
    }

    #[inline]
    pub(super) fn checks_of(&self, link: Link) -> Checks {
        let shape = link.shape();
        // serde would round a decimal with no error, so its probe always runs.
        let is_probed = self.pass != Pass::Quick || matches!(shape.kind, Kind::Decimal);
        Checks {
            is_conversion: shape.is_conversion(),
            is_other_type: shape.is_conversion(),
            reader: if self.labels_variants { Table::reader(link) } else { Reader::Proven },
            wire: match shape.kind {
                Kind::Wire(_, check) if self.pass != Pass::Trial => Some(check),
                _ => None,
            },
            probe: shape.probe.filter(|_| is_probed),
            customs: shape.customs.filter(|_| self.pass == Pass::Thorough),
            form: if let Kind::Parsed = shape.kind { shape.description } else { "" },
        }
    }

    #[inline]
    pub(super) fn checks_of_field(&self, field: &Field) -> Checks {
        Checks {
            is_conversion: field.converted,
            is_other_type: false,
            reader: match self.labels_variants {
                true => agreement::reader_of_field(field),
                false => Reader::Proven,
            },
            wire: None,
            probe: field.probe.filter(|_| self.pass != Pass::Quick),
            customs: field.customs.filter(|_| self.pass == Pass::Thorough),
            form: "",
        }
    }

    /// Runs `read`, and then the user's `checks` on what it wrote. `written` is the model's value,
    /// or `None` if `read` merges keys into an open object.
    #[inline]
    pub(super) fn checked(
        &mut self,
        checks: Checks,
        written: Option<Value<'_>>,
        read: impl FnOnce(&mut Self),
    ) {
        let start = self.out.mark();
        let faults = self.validator.mark();
        let outer = (self.in_conversion, self.in_probe);
        let entries = self.entries;
        self.in_conversion |= checks.is_conversion;
        self.in_probe |= checks.probe.is_some();
        let outer_reader = self.reader;
        self.reader = match checks.is_other_type {
            true => Reader::Proven,
            false => outer_reader.max(checks.reader),
        };
        read(self);
        self.reader = outer_reader;
        (self.in_conversion, self.in_probe) = outer;
        if checks.is_conversion {
            self.conversions += 1;
            self.entries = entries;
        }
        let has_checks = checks.wire.or(checks.customs).is_some() || checks.probe.is_some();
        if has_checks && self.validator.mark() == faults {
            self.run(&checks, start, written);
        }
        // The check of the wire form has compared its variants, which the converted value lacks.
        if checks.is_other_type {
            self.out.drop_labels(start);
        }
    }

    fn run(&mut self, checks: &Checks, start: json::Mark, written: Option<Value<'_>>) {
        // The user's code cannot read an object that lacks fields, as one in an expectation may.
        let is_object = |json: Json<'_>| json.value() == Value::Object;
        if self.context.is_expectation()
            && (written.is_none() || self.out.at(start.index).all().any(is_object))
        {
            return;
        }
        let members = written.is_none().then(|| self.out.members_since(start));
        let json = members.as_ref().map_or_else(|| self.out.at(start.index), Document::root);
        if let Some(check) = checks.wire {
            check(json, &mut self.validator);
        }
        match (checks.probe.map(|probe| probe(json)), checks.form) {
            (Some(Err(error)), "") => {
                self.report(Rule::Type, format_args!("is not valid: {}", reason(&error, written)));
            }
            (Some(Err(_)), form) => self.report(Rule::Type, format_args!("is not valid. {form}")),
            _ => {
                if let Some(check) = checks.customs {
                    check(json, &mut self.validator);
                }
            }
        }
    }

    #[inline]
    pub(super) fn under(&mut self, step: Step<'_>, read: impl FnOnce(&mut Self)) {
        // The list of violations is full, so the rest of the document need not be read.
        if self.pass != Pass::Trial && self.validator.has_more() {
            return self.validator.count_unlisted(1);
        }
        let mark = self.validator.mark();
        let repaired = self.repairs.0.len();
        let claimed = self.claims.len();
        self.depth += 1;
        read(self);
        self.depth -= 1;
        if self.claims.len() > claimed {
            self.nest_claims(claimed, step);
        }
        self.validator.nest(mark, step);
        self.repairs.nest(repaired, step);
    }

    #[cold]
    fn nest_claims(&mut self, first: usize, step: Step<'_>) {
        let prefix = pointer_of([step]);
        // A very long key is refused, as the pointer of every quote under it would hold a copy.
        if prefix.len() > LONG_POINTER {
            self.claims.truncate(first);
            self.report(
                Rule::Length,
                format_args!("must have a key of under {LONG_POINTER} bytes"),
            );
        }
        for claim in self.claims[first..].iter_mut() {
            claim.pointer.insert_str(0, &prefix);
        }
    }

    /// The rules that the guide must check itself, because `validate` will not see this value.
    pub(super) fn rules(&self, place: &Place) -> impl Iterator<Item = &'static Rules> + use<> {
        let checked =
            self.pass == Pass::Thorough || (self.pass == Pass::Quick && self.in_conversion);
        place.rules.iter().filter(move |_| checked)
    }

    /// Whether the current value is the one on trial, or a direct member of it.
    pub(super) fn is_near_trial(&self) -> bool {
        self.depth <= self.trial_depth + 1
    }

    pub(super) fn report(&mut self, rule: Rule, message: impl Display) {
        self.misfit.is_other_kind |= rule == Rule::Type && self.depth == self.trial_depth;
        self.misfit.missing_keys += usize::from(rule == Rule::Required && self.is_near_trial());
        self.validator.report(rule, message);
    }

    pub(super) fn mismatch(&mut self, value: Value<'_>, expected: impl Display) {
        self.report(Rule::Type, format_args!("must be {expected}, but is {}", value.in_words()));
    }
}

/// serde's message, with any string that the model wrote left out.
pub(in crate::read) fn reason(error: &serde_json::Error, written: Option<Value<'_>>) -> String {
    match written {
        Some(Value::Text(text)) if text.len() > 3 => error.to_string().replace(text, "…"),
        _ => error.to_string(),
    }
}
