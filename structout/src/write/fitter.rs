//! Fits serde's form of a value to the branches of its schema. Those already have the keys in order,
//! with tags first, flattened fields in place, and nothing that `max_depth` leaves out.

use std::cmp::Ordering;
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;
use std::{iter, ptr};

use structout_core::json::Step;
use structout_core::rule::Number;
use structout_core::schema::branch::{Branch, Branches, Form};
use structout_core::schema::node::Node;
use structout_core::schema::object::{Object, Property, Value};
use structout_core::schema::{WRAPPER, is_wrapped};
use structout_core::shape::one_way::is_one_way;
use structout_core::shape::{Absence, Field, Kind, Link, Marker, Presence, Tagging};

use super::answer::{Answer, Container, Fault, Part};
use super::data::Data;
use super::json;

/// After these three faults another untagged variant may still fit.
const MISFIT: &str = "is not serialized in a form that the schema has there";
const REQUIRED: &str = "is `None`, where a value is required";
const UNLISTED: &str = "has a key that the schema does not list";

const TOO_DEEP: &str = "is nested more deeply than `max_depth` allows";

type Fitted = Result<Answer, Fault>;

pub(super) fn fit(data: &Data, output: Link) -> Fitted {
    let answer = Fitter::default().value(data, &Node::root(output));
    if !is_wrapped(output) {
        return answer;
    }
    let answer = answer.map_err(|fault| fault.under(Step::Key(WRAPPER)))?;
    Ok(Answer::Parts(Container::Object, Rc::new([Part::new(Some(WRAPPER), answer)])))
}

#[derive(Default)]
struct Fitter {
    /// The branches of each struct and enum, by the key of its node.
    branches: HashMap<u64, Rc<[Branch]>>,
    /// The result for each value and type that has been fitted. Without this, untagged variants
    /// inside untagged variants would take exponential time.
    fitted: HashMap<(*const Data, u64), Fitted>,
}

/// What serde gave for each property of an object, and the entries that none of them took.
struct Pairing<'a> {
    properties: Vec<(Property, Option<&'a Data>)>,
    leftovers: BTreeMap<&'a str, &'a Data>,
    /// serde would not read the entries as this object, which takes no unknown key.
    is_refused: bool,
}

impl Fitter {
    fn value(&mut self, mut data: &Data, node: &Node) -> Fitted {
        let mut is_some = false;
        while let Data::Some(inner) = data {
            data = inner;
            is_some = true;
        }
        let is_text = node.embeds && matches!(node.shape.kind, Kind::Any);
        match data {
            Data::Unwritable(problem) => Err(Fault::new(problem)),
            Data::Unit | Data::None if node.nullable && !is_some => Ok(self.null(node)),
            Data::Unit | Data::None if node.nullable && !is_text => {
                Err(Fault::new("is `Some` of a null, which would be read back as `None`"))
            }
            Data::Map(_) | Data::List(_) if node.shape.is_definition() => {
                let key = (ptr::from_ref(data), node.key());
                if !self.fitted.contains_key(&key) {
                    let fitted = self.best_branch(data, node);
                    self.fitted.insert(key, fitted);
                }
                self.fitted[&key].clone()
            }
            _ => self.best_branch(data, node),
        }
    }

    fn null(&mut self, node: &Node) -> Answer {
        Answer::Null { may_be_a_list: self.branches(node).iter().any(|it| it.node.is_list()) }
    }

    /// The branches of `node`. They are large, so this is not inlined into the recursive walk's
    /// stack frames.
    #[inline(never)]
    fn branches(&mut self, node: &Node) -> Rc<[Branch]> {
        let mut branches = Branches::of(node);
        let mut all = || iter::from_fn(|| branches.next()).collect();
        match node.shape.is_definition() {
            true => Rc::clone(self.branches.entry(node.key()).or_insert_with(all)),
            false => all(),
        }
    }

    /// Fits `data` to the first branch that takes it. serde does not name an untagged variant, so
    /// the branches whose keys match best are tried.
    fn best_branch(&mut self, data: &Data, node: &Node) -> Fitted {
        let branches = self.branches(node);
        let possible = branches.iter().filter(|branch| !rules_out(&branch.node, data));
        let mut candidates = Vec::from_iter(possible.filter_map(|branch| {
            let Form::Object(object) = &branch.form else { return Some((branch, None)) };
            Some((branch, Some(Pairing::of(entries(data, &branch.node)?, object)?)))
        }));
        let distance =
            |(_, pairing): &(_, Option<Pairing<'_>>)| pairing.as_ref().map(Pairing::distance);
        let nearest = candidates.iter().filter_map(distance).min();
        candidates.retain(|candidate| distance(candidate) <= nearest);
        // Branches that serde would refuse go last. The rest keep serde's order, or a later map or
        // free-form branch would win and show fields that are skipped.
        candidates.sort_by_key(|(_, pairing)| pairing.as_ref().is_some_and(|it| it.is_refused));
        let mut misfit = Fault::new(match data {
            _ if node.last_level => TOO_DEEP,
            Data::None => REQUIRED,
            _ => MISFIT,
        });
        for (branch, pairing) in &candidates {
            let fitted = match pairing {
                Some(pairing) if pairing.would_lose_a_key(&branch.node) => {
                    misfit = if misfit.pointer.is_empty() { Fault::new(UNLISTED) } else { misfit };
                    continue;
                }
                Some(pairing) => self.object(pairing, &branch.node),
                None => self.plain(data, branch),
            };
            match fitted {
                Err(fault) if ![MISFIT, REQUIRED, UNLISTED].contains(&&*fault.problem) => {
                    return Err(fault);
                }
                Err(fault) if fault.pointer.len() > misfit.pointer.len() => misfit = fault,
                Err(_) => {}
                Ok(answer) => return Ok(answer),
            }
        }
        Err(misfit)
    }

    fn plain(&mut self, data: &Data, Branch { node, form }: &Branch) -> Fitted {
        Ok(match (form, node.shape.kind, data) {
            (Form::Labels(variants), _, Data::Text(name)) => {
                let mut labels = variants.iter().filter(|it| it.is_label(Tagging::External));
                let label = labels.find(|label| label.serialized == Some(name));
                Answer::Text(label.ok_or_else(|| Fault::new(MISFIT))?.name.to_owned(), None)
            }
            (Form::Null, _, Data::Unit | Data::None) | (_, Kind::Null, Data::Unit | Data::None) => {
                Answer::Null { may_be_a_list: false }
            }
            (Form::Null, ..) => return Err(Fault::new(MISFIT)),
            (_, Kind::Any, _) => Answer::Any(json::any(data)?, node.embeds),
            (_, Kind::Bool, Data::Bool(value)) => Answer::Literal(value.to_string()),
            (_, Kind::Integer { .. } | Kind::Float { .. }, Data::Number(_, digits)) => {
                Answer::Literal(digits.clone())
            }
            (_, Kind::Text | Kind::Parsed | Kind::Decimal, Data::Text(text))
            | (_, Kind::Decimal, Data::Number(_, text)) => {
                Answer::Text(text.clone(), node.rules.choice())
            }
            (_, Kind::List(_) | Kind::Set(_) | Kind::Map(_), Data::List(items)) => {
                let items = items.iter().map(|item| (item, None));
                return self.collection(items.collect(), node);
            }
            (_, Kind::Map(_), Data::Map(entries)) => {
                let entries = entries.iter().map(|(key, value)| (key, Some(value)));
                return self.collection(entries.collect(), node);
            }
            _ => return Err(Fault::new(MISFIT)),
        })
    }

    /// Fits a list, a set or a map. Each of `items` is an item alone, or a key with its value.
    fn collection(&mut self, mut items: Vec<(&Data, Option<&Data>)>, node: &Node) -> Fitted {
        if !node.shape.keeps_order {
            items.sort_by(|a, b| a.partial_cmp(b).unwrap_or(Ordering::Equal));
        }
        let item = node.item().expect("a collection has items");
        let branches = self.branches(&item);
        let mut parts = Vec::with_capacity(items.len());
        for (index, (data, value)) in items.into_iter().enumerate() {
            let pairing = value.and_then(|value| {
                let Form::Object(entry) = &branches.first()?.form else { return None };
                Pairing::of(positional([data, value].into_iter(), &item)?, entry)
            });
            let fitted = match pairing {
                Some(pairing) => self.object(&pairing, &item),
                None => self.value(data, &item),
            };
            parts.push(Part::new(None, fitted.map_err(|fault| fault.under(Step::Index(index)))?));
        }
        let is_object = matches!(node.shape.kind, Kind::Map(_)) && !node.reshape;
        Ok(Answer::Parts(if is_object { Container::Map } else { Container::List }, parts.into()))
    }

    fn object(&mut self, pairing: &Pairing<'_>, node: &Node) -> Fitted {
        if let Some(field) = pairing.beyond_max_depth(node) {
            return Err(Fault::new(TOO_DEEP).under(Step::Key(field.name)));
        }
        let is_tuple = matches!(node.shape.kind, Kind::Tuple(_));
        let mut parts = Vec::with_capacity(pairing.properties.len());
        for (Property { name, value, field, .. }, data) in &pairing.properties {
            let plain = |answer| Part::new(Some(name), answer);
            let part = match (value, field, data) {
                (Value::Tag(variant), ..) => Ok(plain(Answer::Text(variant.name.into(), None))),
                (Value::Node(node), Some(Field { presence: Presence::Others, .. }), _) => {
                    let keys = Vec::from_iter(pairing.leftovers.keys().map(Data::of));
                    let values = pairing.leftovers.values().map(|value| Some(*value));
                    self.collection(keys.iter().zip(values).collect(), node).map(plain)
                }
                (Value::Node(node), Some(field), _) => self.field(*data, field, node),
                (Value::Node(node), None, Some(data)) => self.value(data, node).map(plain),
                (Value::Node(_), None, None) => Err(Fault::new(MISFIT)),
            };
            let part = part.map_err(|fault| fault.under(Step::Key(name)))?;
            parts.push(Part { is_implied: part.is_implied && !is_tuple, ..part });
        }
        let container =
            if is_tuple && !node.reshape { Container::Tuple } else { Container::Object };
        Ok(Answer::Parts(container, parts.into()))
    }

    fn field(
        &mut self,
        data: Option<&Data>,
        field: &'static Field,
        node: &Node,
    ) -> Result<Part, Fault> {
        if field.serialized.is_none() {
            return Err(Fault::new("has `skip_serializing`, so its value is not known"));
        }
        let is_doubtful = (data.is_none() && !field.omits_empty) || is_one_way(field);
        let part =
            |value, is_implied| Part { key: Some(field.name), value, is_implied, is_doubtful };
        // If the field skips `None` when it is serialized, a null can only be `Some(None)`.
        let is_none = data.is_none_or(|data| data.is_null() && !field.omits_empty);
        let is_cleared = !is_none
            && data.is_some_and(|data| {
                data.is_null() || matches!(data, Data::Some(it) if it.is_null())
            });
        let is_unit = data == Some(&Data::Unit);
        let value = match (field.marker(), data) {
            (Some(marker @ Marker::Unchanged), _) if is_none => {
                return Ok(part(Answer::Marker { marker, is_unit }, true));
            }
            (Some(_), _) if is_cleared => Answer::Marker { marker: Marker::Clear, is_unit },
            // A plain null would say that the property is absent.
            (_, Some(data)) if is_cleared && field.presence == Presence::Optional => {
                self.best_branch(data, node)?
            }
            (_, Some(data)) => self.value(data, node)?,
            // The cache `fitted` is keyed by address, so this short-lived value gets a fitter of
            // its own.
            (_, None) => Self::default().value(&skipped(field, node)?, node)?,
        };
        let is_implied = matches!(value, Answer::Null { .. })
            && field.is_omittable()
            && !matches!(field.absence(), Absence::Computed(_));
        Ok(part(value, is_implied))
    }
}

impl<'a> Pairing<'a> {
    /// Pairs entries with the properties of `object`, or returns `None` if they are another
    /// variant's.
    fn of(mut leftovers: BTreeMap<&'a str, &'a Data>, object: &Object) -> Option<Self> {
        let mut all = object.properties();
        let mut properties = Vec::new();
        while let Some(property) = all.next() {
            let key = match (property.field, property.owner.map(|owner| owner.shape().kind)) {
                (Some(field), _) => field.serialized,
                (None, Some(Kind::Enum(Tagging::External, variants))) => {
                    variants.iter().find(|it| !it.untagged && it.name == property.name)?.serialized
                }
                _ => Some(property.name),
            };
            let data = key.and_then(|key| leftovers.remove(key));
            match (&property.value, data) {
                (Value::Tag(variant), Some(Data::Text(tag))) if variant.serialized == Some(tag) => {
                }
                (Value::Node(_), _) if data.is_some() || property.field.is_some() => {}
                _ => return None,
            }
            properties.push((property, data));
        }
        let is_refused = object.denies_unknown_fields && !leftovers.is_empty();
        Some(Self { properties, leftovers, is_refused })
    }

    /// How many entries are left over or missing. A leftover is no fault by itself, as it is
    /// usually a field with `skip_deserializing`, which no model writes.
    fn distance(&self) -> usize {
        let is_missed = |(property, data): &&(Property, Option<&Data>)| {
            data.is_none() && property.field.is_some_and(|field| !field.omits_empty)
        };
        self.dropped() + self.properties.iter().filter(is_missed).count()
    }

    fn dropped(&self) -> usize {
        let mut fields = self.properties.iter().filter_map(|(property, _)| property.field);
        let keeps_all = fields.any(|field| field.presence == Presence::Others);
        if keeps_all { 0 } else { self.leftovers.len() }
    }

    /// Whether an entry would be dropped from a run-time schema's value. Such a shape has no hidden
    /// fields, so every leftover is real data.
    fn would_lose_a_key(&self, node: &Node) -> bool {
        node.shape.memo.is_some() && self.dropped() > 0
    }

    /// A field that the last level of an unrolled type leaves out, although it holds something.
    fn beyond_max_depth(&self, node: &Node) -> Option<&'static Field> {
        let owners = self.properties.iter().filter_map(|(property, _)| property.owner);
        let unrolled =
            owners.chain([node.link]).map(|link| link.shape()).filter(|it| it.max_depth > 0);
        let mut fields = unrolled.take_while(|_| !self.leftovers.is_empty()).flat_map(|shape| {
            let in_variants = shape.variants().iter().flat_map(|it| it.link().shape().fields());
            shape.fields().iter().chain(in_variants)
        });
        fields.find(|field| {
            let data = field.serialized.and_then(|key| self.leftovers.get(key));
            data.is_some_and(|data| !data.is_empty()) && node.leaves_out(field.link)
        })
    }
}

/// Whether `data` cannot be this case of a run-time schema. No Rust type has checked such a value,
/// so its kind and its number are checked here.
fn rules_out(node: &Node, data: &Data) -> bool {
    match (node.shape.kind, data) {
        _ if node.shape.memo.is_none() => false,
        (Kind::Map(_), Data::List(_)) | (Kind::Tuple(_), Data::Map(_)) => true,
        (Kind::Integer { .. } | Kind::Float { .. }, Data::Number(_, digits)) => {
            let listed = node.shape.rules.map_or(&[][..], |rules| rules.numbers);
            Number::parse(digits).is_some_and(|number| {
                matches!(node.shape.kind, Kind::Integer { .. }) && !number.is_integer()
                    || !listed.is_empty() && listed.iter().all(|it| it.compare(number).is_ne())
            })
        }
        _ => false,
    }
}

/// What serde gave for a struct, a variant or a tuple, by key.
fn entries<'a>(data: &'a Data, node: &Node) -> Option<BTreeMap<&'a str, &'a Data>> {
    let named = |(key, value): &'a (Data, Data)| match key {
        Data::Text(key) => Some((&**key, value)),
        _ => None,
    };
    match (data, node.shape.kind) {
        (_, Kind::Struct([only])) if node.shape.stands_for_null() => {
            data.is_null().then(|| BTreeMap::from([(only.name, data)]))
        }
        (Data::Map(_) | Data::List(_), Kind::Struct([only]))
            if only.presence == Presence::Whole =>
        {
            Some(BTreeMap::from([(only.name, data)]))
        }
        (Data::Map(entries), _) => entries.iter().map(named).collect(),
        (Data::List(items), Kind::Tuple(_)) => positional(items.iter(), node),
        _ => None,
    }
}

fn positional<'a>(
    items: impl ExactSizeIterator<Item = &'a Data>,
    tuple: &Node,
) -> Option<BTreeMap<&'a str, &'a Data>> {
    let keys = tuple.shape.fields().iter().filter_map(|field| field.serialized);
    (keys.clone().count() == items.len()).then(|| keys.zip(items).collect())
}

/// The value of a field that `skip_serializing_if` left out. For a predicate of the user's own this
/// is a guess, which reading back must confirm.
fn skipped(field: &Field, node: &Node) -> Result<Data, Fault> {
    if !(field.omits_empty || field.guarded || field.is_omittable()) {
        return Err(Fault::new(MISFIT));
    }
    let write = field.default.and_then(|default| default.write).filter(|_| !field.omits_empty);
    if let Some(default) = write.and_then(|write| Data::parse(&write(None)?)) {
        return Ok(default);
    }
    Ok(match node.shape.kind {
        _ if node.nullable => Data::None,
        Kind::Null | Kind::Any => Data::Unit,
        Kind::Bool => Data::Bool(false),
        Kind::Integer { .. } => Data::of(&0),
        Kind::Float { .. } => Data::of(&0.0),
        Kind::Text => Data::of(""),
        _ if node.is_list() => Data::List(Vec::new()),
        _ => {
            return Err(Fault::new(
                "is left out by `skip_serializing_if`, and has no known default",
            ));
        }
    })
}
