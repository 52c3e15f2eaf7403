//! Searches through the shapes that a type contains.

use super::{Field, Kind, Link, Shape, Slots, Summary, Tagging, Variant, scalar};
use crate::StructuredOutput;
use crate::rule::Rules;
use crate::text::{each, lists};

/// One way from a shape to a shape in it.
#[derive(Clone, Copy)]
pub struct Edge {
    pub link: Link,
    pub field: Option<&'static Field>,
    pub variant: Option<&'static Variant>,
}

impl Link {
    /// This shape and every shape in it, each once.
    #[doc(hidden)]
    pub fn reachable(self) -> impl Iterator<Item = &'static Shape> {
        self.reachable_links().map(|link| link.shape())
    }

    /// A link to each of the [`reachable`](Self::reachable) shapes.
    pub(crate) fn reachable_links(self) -> impl Iterator<Item = Self> {
        let mut seen = std::collections::HashSet::new();
        let mut waiting = vec![self];
        std::iter::from_fn(move || {
            let link = std::iter::from_fn(|| waiting.pop())
                .find(|link| seen.insert(std::ptr::from_ref(link.shape())))?;
            waiting.extend((0..).map_while(|index| Some(link.shape().edge(index)?.link)));
            Some(link)
        })
    }
}

impl Shape {
    /// Whether serde reads a field or a variant that the shape leaves out.
    pub(crate) const fn withholds(&self) -> bool {
        self.collects || matches!(self.hidden, [_, ..])
    }

    pub(crate) const fn edge(&self, index: usize) -> Option<Edge> {
        match self.kind {
            Kind::Optional(link)
            | Kind::List(link)
            | Kind::Set(link)
            | Kind::Map(link)
            | Kind::Wire(link, _)
                if index == 0 =>
            {
                Some(Edge { link, field: None, variant: None })
            }
            Kind::Enum(_, variants) if index < variants.len() => {
                let variant = &variants[index];
                Some(Edge { link: variant.link(), field: None, variant: Some(variant) })
            }
            Kind::Struct(fields) | Kind::Tuple(fields) if index < fields.len() => {
                let field = &fields[index];
                Some(Edge { link: field.link, field: Some(field), variant: None })
            }
            Kind::Newtype([field]) if index == 0 => {
                Some(Edge { link: field.link, field: Some(field), variant: None })
            }
            _ => None,
        }
    }

    #[doc(hidden)]
    pub const fn has_edges(&self) -> bool {
        !matches!(self.kind, scalar!())
    }
}

/// What a search looks for.
#[derive(Clone, Copy)]
pub enum Goal {
    /// The type, by any route.
    Type(Link),
    /// A shape that holds the type directly.
    HolderOf(Link),
    /// The type, by a route on which no `max_depth` ends the recursion.
    Cycle(Link),
    /// As `Cycle`, and through required fields alone.
    RequiredCycle(Link),
    /// A shape that needs at least this much [`Care`] when it is read.
    Needs(Care),
    /// Anything that serde cannot read back from the buffer that it keeps for tags and `flatten`.
    Unbufferable,
    /// A type, or a variant's content, that hides a field or a variant from the model.
    Withholding,
    /// A field with a `choice`.
    Choice,
    /// A string with a `quote`.
    Quote,
    /// A type with `oversized`.
    Oversized,
    /// A type that does not target the provider with this key.
    NotFor(&'static str),
}

/// What it takes to read a value right, from the least to the most.
#[derive(Clone, Copy)]
pub enum Care {
    /// serde alone reads the value correctly.
    Serde,
    /// serde reads the value correctly only if the document is exactly as its schema says.
    Outline,
    /// serde alone could read a wrong value, or none at all.
    Guide,
}

impl Goal {
    const fn is_met(&self, link: Link, shape: &Shape) -> bool {
        match *self {
            Self::Type(target) | Self::Cycle(target) | Self::RequiredCycle(target) => {
                match shape.kind {
                    Kind::Enclosing { family, .. } => family == target.shape().family,
                    _ => link.id == target.id,
                }
            }
            Self::HolderOf(target) => {
                let mut index = 0;
                while let Some(edge) = shape.edge(index) {
                    if Self::Type(target).is_met(edge.link, edge.link.shape()) {
                        return true;
                    }
                    index += 1;
                }
                false
            }
            Self::Needs(care) => shape.care() as u8 >= care as u8,
            Self::Withholding => shape.withholds(),
            Self::Choice => shape.has_choice(),
            Self::Quote => shape.has_quote(),
            Self::Oversized => shape.oversized,
            Self::Unbufferable => shape.is_unbufferable(),
            Self::NotFor(key) => !lists(shape.providers, key),
        }
    }

    const fn enters(&self, shape: &Shape) -> bool {
        match *self {
            Self::HolderOf(_)
            | Self::Withholding
            | Self::Choice
            | Self::Quote
            | Self::Oversized
            | Self::Needs(_)
            | Self::Unbufferable
            | Self::NotFor(_) => true,
            // Another instance of the same generic type is not entered, as an `Enclosing` inside it
            // stands for that instance and not for the target.
            Self::Type(target) => shape.family != target.shape().family,
            Self::Cycle(target) | Self::RequiredCycle(target) => {
                shape.family != target.shape().family && shape.max_depth == 0
            }
        }
    }
}

impl Care {
    /// The greater of two cares, or `None` if that depends on one that is not known.
    pub(crate) const fn most(self, other: Option<Self>) -> Option<Self> {
        match (self, other) {
            (Self::Guide, _) | (Self::Outline, Some(Self::Serde)) => Some(self),
            _ => other,
        }
    }
}

impl Shape {
    /// The most care that this shape or a part of it needs, if the summaries of its parts tell. It
    /// is for a type that does not hold itself.
    pub(crate) const fn care_with_parts(&self) -> Option<Care> {
        let mut care = self.care();
        let mut index = 0;
        while !matches!(care, Care::Guide)
            && let Some(Edge { link, .. }) = self.edge(index)
        {
            let part = match link.summary() {
                Some(summary) => summary.care,
                None if link.shape().family == 0 => link.shape().care_with_parts(),
                None => None,
            };
            let Some(most) = care.most(part) else { return None };
            care = most;
            index += 1;
        }
        Some(care)
    }

    const fn care(&self) -> Care {
        if self.converted
            || self.withholds()
            || matches!(self.rules, Some(rules) if rules.has_quote())
        {
            return Care::Guide;
        }
        let mut care = Care::Serde;
        let fields: &[Field] = match self.kind {
            Kind::Struct(fields) => fields,
            Kind::Newtype(field) => field,
            Kind::Set(_) | Kind::Map(_) | Kind::Tuple(_) | Kind::Wire(..) | Kind::Decimal => {
                return Care::Guide;
            }
            // A `Value` can be an object, which would silently drop a repeated key.
            Kind::Any => return Care::Guide,
            // A type's own parser can take more than the form that the model was told.
            Kind::Parsed | Kind::Text
                if matches!(
                    self.rules,
                    Some(Rules { format: Some(_), .. } | Rules { pattern: Some(_), .. })
                ) =>
            {
                return Care::Guide;
            }
            Kind::Enum(_, variants) => {
                each!(variant in variants => {
                    if variant.untagged {
                        return Care::Guide;
                    } else if variant.other {
                        care = Care::Outline;
                    }
                });
                return if self.has_a_tag_key() { Care::Outline } else { care };
            }
            _ => return care,
        };
        each!(field in fields => {
            if field.converted
                || field.twice_optional
                || field.flatten && !field.link.shape().has_fixed_keys()
                || matches!(field.rules, Some(rules) if rules.has_choice() || rules.has_quote())
            {
                return Care::Guide;
            } else if field.flatten {
                care = Care::Outline;
            }
        });
        care
    }

    const fn has_fixed_keys(&self) -> bool {
        matches!(self.kind, Kind::Struct(_)) || self.has_a_tag_key()
    }

    const fn has_a_tag_key(&self) -> bool {
        matches!(self.kind, Kind::Enum(Tagging::Internal(_) | Tagging::Adjacent(..), _))
    }

    const fn has_choice(&self) -> bool {
        each!(field in self.fields() => {
            if matches!(field.rules, Some(rules) if rules.has_choice()) {
                return true;
            }
        });
        false
    }

    const fn has_quote(&self) -> bool {
        each!(field in self.fields() => {
            if matches!(field.rules, Some(rules) if rules.has_quote()) {
                return true;
            }
        });
        matches!(self.rules, Some(rules) if rules.has_quote())
    }

    const fn is_unbufferable(&self) -> bool {
        match self.kind {
            Kind::Integer { max, .. } => max.digits > u64::MAX as u128,
            Kind::Map(entry) => matches!(
                entry.shape().fields()[0].link.bare().kind,
                Kind::Integer { .. } | Kind::Bool
            ),
            _ => false,
        }
    }
}

impl Link {
    /// The shape under any newtypes and conversions.
    #[doc(hidden)]
    pub const fn bare(self) -> &'static Shape {
        let mut shape = self.shape();
        // The loop is bounded, because a newtype can hold itself.
        let mut steps = 0;
        while steps < 16
            && let Kind::Newtype(&[Field { link, .. }]) | Kind::Wire(link, _) = shape.kind
        {
            shape = link.shape();
            steps += 1;
        }
        shape
    }
}

const LONGEST_ROUTE: usize = 192;

/// The way that a search took to its goal.
pub struct Route {
    /// Each shape on the way, with one more than the index of the edge that was taken from it.
    steps: [(Option<Link>, usize); LONGEST_ROUTE],
    pub len: usize,
    pub end: Link,
}

impl Route {
    pub const fn step(&self, index: usize) -> (Link, Edge) {
        let (link, next) = self.steps[index];
        let link = link.expect("a step on the route");
        (link, link.shape().edge(next - 1).expect("the edge that was taken"))
    }
}

/// Searches depth first. It keeps a stack of its own, as the const evaluator allows few frames.
pub const fn find(start: Link, goal: Goal) -> Option<Route> {
    let mut link = start;
    let mut shape = start.shape();
    if !shape.has_edges() && !goal.is_met(link, shape) {
        return None;
    }
    let mut route = Route { steps: [(None, 0); LONGEST_ROUTE], len: 0, end: start };
    let mut seen = Slots::EMPTY;
    while !goal.is_met(link, shape) {
        if shape.has_edges() && goal.enters(shape) {
            let slot = if shape.family == 0 { Some((0, true)) } else { seen.insert(link.id) };
            match (slot, goal) {
                (Some((_, false)), _) => {}
                (Some(_), _) if route.len < LONGEST_ROUTE => {
                    route.steps[route.len] = (Some(link), 0);
                    route.len += 1;
                }
                // A part that there is no room to search may need any care, so it gets the most.
                (_, Goal::Needs(_)) => break,
                _ => {}
            }
        }
        link = loop {
            if route.len == 0 {
                return None;
            }
            let (Some(from), taken) = &mut route.steps[route.len - 1] else { unreachable!() };
            let from = from.shape();
            let index = *taken;
            *taken = index + 1;
            let Some(edge) = &from.edge(index) else {
                route.len -= 1;
                continue;
            };
            let is_barred = matches!(goal, Goal::RequiredCycle(_))
                && matches!((from.kind, edge.field), (Kind::Struct(_), Some(field)) if field.is_omittable());
            if !is_barred {
                break edge.link;
            }
        };
        shape = link.shape();
    }
    route.end = link;
    Some(route)
}

pub const fn reaches(start: Link, goal: Goal) -> bool {
    find(start, goal).is_some()
}

/// The most care that any part of `T` needs. The compiler works it out once, however many callers
/// ask.
pub const fn care_of<T: StructuredOutput>() -> Care {
    const {
        if let Some(Summary { care: Some(care), .. }) = T::SHAPE.summary() {
            *care
        } else if !reaches(T::SHAPE, Goal::Needs(Care::Outline)) {
            Care::Serde
        } else if reaches(T::SHAPE, Goal::Needs(Care::Guide)) {
            Care::Guide
        } else {
            Care::Outline
        }
    }
}

pub const fn needs_guide<T: StructuredOutput>() -> bool {
    matches!(care_of::<T>(), Care::Guide)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn holding(family: u64, parts: Vec<Link>) -> Link {
        let fields = Vec::from_iter(parts.into_iter().map(|link| Field::new("part", link))).leak();
        Link::new(Box::leak(Box::new(Shape::object("Part", fields).derived("part", family))))
    }

    #[test]
    fn a_set_is_noticed_after_more_types_than_a_search_has_room_for() {
        let many = (1..=Slots::CAPACITY as u64).map(|family| holding(family, vec![bool::SHAPE]));
        let last = holding(u64::MAX, vec![std::collections::BTreeSet::<u8>::SHAPE]);
        assert!(reaches(holding(0, many.chain([last]).collect()), Goal::Needs(Care::Guide)));
    }
}
