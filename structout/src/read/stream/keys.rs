//! Finds where the value of an object's key goes, through flattened structs and tagged enums.

use std::borrow::Cow;
use std::collections::HashSet;
use std::ops::Range;

use super::changes::Segment;
use super::partial::Edit;
use super::tracker::{Feed, Open, Role, Target, Tracker};
use crate::read::{self, Context, json::Json};
use crate::schema::WRAPPER;
use crate::shape::text::same_letters;
use crate::shape::{Field, Kind, Link, Shape, Tagging, Variant};

/// The variant of an enum whose keys are in an open object. `None` is one of the tagged ones.
pub(super) struct Pick {
    pub(super) family: u64,
    pub(super) variant: Option<&'static Variant>,
}

/// A member whose key has no place yet.
pub(super) struct Deferred {
    pub(super) key: Range<usize>,
    pub(super) value: usize,
}

/// One search for a key.
struct Search<'a> {
    /// `None` matches nothing, and only looks for `untagged`.
    key: Option<&'a str>,
    /// All the keys of an object that has closed. Only then can one match in another letter case,
    /// as the exact key wins wherever it stands.
    given: Option<&'a HashSet<&'a str>>,
    /// The first enum with untagged variants of which none is picked, with the path to it.
    untagged: Option<(Link, Vec<usize>)>,
}

impl<'a> Search<'a> {
    fn new(key: Option<&'a str>) -> Self {
        Self { key, given: None, untagged: None }
    }

    fn is(&self, name: &str, aliases: &[&str]) -> bool {
        let Some(key) = self.key else { return false };
        let is_absent =
            |given: &HashSet<&str>| !aliases.iter().chain([&name]).any(|name| given.contains(name));
        key == name
            || aliases.contains(&key)
            || self.given.is_some_and(|given| same_letters(key, name) && is_absent(given))
    }
}

impl Tracker {
    #[inline]
    pub(super) fn key(&mut self, span: Range<usize>, has_escapes: bool, feed: &mut Feed<'_>) {
        let Some(object) = self.open.last_mut() else { return };
        let quoted = &feed.text[span.clone()];
        let key = if has_escapes {
            Json::unquote(quoted)
        } else {
            Cow::Borrowed(&quoted[1..quoted.len() - 1])
        };
        let (role, index) = (object.role, object.count);
        object.count += 1;
        self.path.truncate(object.depth);
        self.target = match role {
            // Fields come in the order of the schema, unless the server ignores it.
            Role::Object(link) => match link.shape().fields().get(index) {
                Some(field) if field.name == key && !field.flatten => self.field(index, field),
                _ => self.search(link, &key, span, feed),
            },
            Role::Map(entry) => self.entry(entry, &key, span, feed),
            Role::Wrapper(link) if key.eq_ignore_ascii_case(WRAPPER) => {
                Target::Value(link, Segment::Root)
            }
            _ => Target::Nowhere,
        };
    }

    #[inline]
    fn field(&mut self, index: usize, field: &'static Field) -> Target {
        self.path.push(index);
        Target::Value(field.link, Segment::Field(field))
    }

    fn search(&mut self, link: Link, key: &str, span: Range<usize>, feed: &mut Feed<'_>) -> Target {
        self.find(link, &mut Search::new(Some(key)), feed)
            .unwrap_or(Target::Later(span.start, span.end))
    }

    /// Leaves the way to what it finds on `path`.
    fn find(&mut self, link: Link, search: &mut Search<'_>, feed: &mut Feed<'_>) -> Option<Target> {
        let link = unwrapped(link);
        if let Kind::Enum(tagging, _) = link.shape().kind {
            return self.find_in_enum(link, tagging, search, feed);
        }
        self.find_in_fields(link.shape().fields(), false, search, feed)
    }

    /// With `merged`, each field's own keys are in the object, as for a newtype variant.
    fn find_in_fields(
        &mut self,
        fields: &'static [Field],
        merged: bool,
        search: &mut Search<'_>,
        feed: &mut Feed<'_>,
    ) -> Option<Target> {
        let is_merged = |field: &Field| merged || field.flatten;
        let answers = |field: &Field| search.is(field.name, field.aliases);
        if let Some(index) = fields.iter().position(|field| !is_merged(field) && answers(field)) {
            return Some(self.field(index, &fields[index]));
        }
        fields.iter().enumerate().filter(|(_, field)| is_merged(field)).find_map(
            |(index, field)| {
                self.path.push(index);
                let found = self.find(field.link, search, feed);
                if found.is_none() {
                    self.path.pop();
                }
                found
            },
        )
    }

    fn find_in_enum(
        &mut self,
        link: Link,
        tagging: Tagging,
        search: &mut Search<'_>,
        feed: &mut Feed<'_>,
    ) -> Option<Target> {
        let shape = link.shape();
        let own_picks = &self.picks[self.open.last()?.picks..];
        let pick =
            own_picks.iter().rfind(|pick| pick.family == shape.family).map(|pick| pick.variant);
        if pick.is_none() && shape.variants().last()?.untagged {
            search.untagged.get_or_insert_with(|| (link, self.path.clone()));
            return None;
        }
        match (pick.flatten(), tagging) {
            (Some(variant), _) if variant.untagged || matches!(tagging, Tagging::Internal(_)) => {
                let content = variant.link().shape();
                self.find_in_fields(
                    content.fields(),
                    matches!(content.kind, Kind::Newtype(_)),
                    search,
                    feed,
                )
            }
            (Some(variant), Tagging::Adjacent(_, content)) => {
                search.is(content, &[]).then_some(Target::Content(variant, Segment::Name(content)))
            }
            (Some(_), _) => None,
            (None, Tagging::External) => {
                let variant = read::named(shape.variants(), search.key?)?;
                self.pick(shape, variant, feed);
                Some(Target::Content(variant, Segment::Name(variant.name)))
            }
            (None, Tagging::Internal(tag) | Tagging::Adjacent(tag, _)) => {
                search.is(tag, &[]).then_some(Target::Tag(shape))
            }
        }
    }

    fn entry(
        &mut self,
        entry: &'static [Field],
        key: &str,
        span: Range<usize>,
        feed: &mut Feed<'_>,
    ) -> Target {
        self.path.push(0);
        (feed.apply)(&self.path, Edit::Open);
        self.path.push(0);
        let shape = entry[0].link.bare();
        match shape.kind {
            Kind::Text if shape.probe.is_none() => self.whole_text(key, None, feed),
            Kind::Integer { .. } | Kind::Bool => (feed.apply)(&self.path, Edit::Scalar(key)),
            Kind::Enum(_, variants) => read::named_or_other(variants, key)
                .into_iter()
                .for_each(|variant| self.show_variant(shape, variant, feed)),
            _ => (feed.apply)(&self.path, Edit::Scalar(&feed.text[span.clone()])),
        }
        self.path.pop();
        self.path.push(1);
        Target::Value(entry[1].link, Segment::Key(span.start, span.end))
    }

    pub(super) fn tag(&mut self, shape: &'static Shape, name: &str, feed: &mut Feed<'_>) {
        if let Some(variant) = read::named_or_other(shape.variants(), name) {
            self.pick(shape, variant, feed);
            self.replay_deferred(None, feed);
        }
    }

    /// Places what an object that is ending has left over.
    #[cold]
    pub(super) fn settle(&mut self, object: Link, span: Range<usize>, feed: &mut Feed<'_>) {
        let Ok(json) = Json::parse(&feed.text[span]) else { return };
        let Json::Object(entries) = &json else { return };
        let given = entries.iter().map(|(key, _)| &**key).collect();
        // Each variant that is picked brings more fields.
        loop {
            let picks = self.picks.len();
            self.replay_deferred(Some(&given), feed);
            if self.picks.len() == picks && self.pick_untagged(object, &json, feed).is_none() {
                return;
            }
        }
    }

    /// Gives a flattened untagged enum its variant.
    fn pick_untagged(&mut self, object: Link, json: &Json<'_>, feed: &mut Feed<'_>) -> Option<()> {
        let mut search = Search::new(None);
        self.path.truncate(self.open.last()?.depth);
        self.find(object, &mut search, feed);
        let (link, path) = search.untagged?;
        let variant = read::variant_of(json, link, true, &Context::strict(feed.choices))?;
        self.path = path;
        if variant.untagged {
            self.pick(link.shape(), variant, feed);
        } else {
            self.picks.push(Pick { family: link.shape().family, variant: None });
        }
        Some(())
    }

    fn replay_deferred(&mut self, given: Option<&HashSet<&str>>, feed: &mut Feed<'_>) {
        let Some(&Open { role: Role::Object(link), depth, deferred, .. }) = self.open.last() else {
            return;
        };
        if self.deferred.len() == deferred {
            return;
        }
        for member in self.deferred.split_off(deferred) {
            let key = Json::unquote(&feed.text[member.key.clone()]);
            self.path.truncate(depth);
            if let Some(target) =
                self.find(link, &mut Search { given, ..Search::new(Some(&key)) }, feed)
            {
                self.target = target;
                self.replay(member.value, feed);
            } else {
                self.deferred.push(member);
            }
        }
    }

    /// Records the variant of the enum at `path`, and shows it.
    fn pick(&mut self, shape: &'static Shape, variant: &'static Variant, feed: &mut Feed<'_>) {
        self.picks.push(Pick { family: shape.family, variant: Some(variant) });
        self.show_variant(shape, variant, feed);
        let is_merged =
            variant.untagged || matches!(shape.kind, Kind::Enum(Tagging::Internal(_), _));
        if let (true, Kind::Newtype([field])) = (is_merged, variant.link().shape().kind) {
            self.open_merged(0, field, feed);
        }
    }

    pub(super) fn show_variant(
        &mut self,
        shape: &Shape,
        variant: &'static Variant,
        feed: &mut Feed<'_>,
    ) {
        if let Some(index) = shape.variants().iter().position(|other| std::ptr::eq(other, variant))
        {
            (feed.apply)(&self.path, Edit::Variant(index));
            self.open_flattened(variant.link().shape(), feed);
        }
    }

    /// A flattened struct has no bracket of its own to begin with.
    #[inline]
    pub(super) fn open_flattened(&mut self, shape: &Shape, feed: &mut Feed<'_>) {
        for (index, field) in shape.fields().iter().enumerate().filter(|(_, field)| field.flatten) {
            self.open_merged(index, field, feed);
        }
    }

    fn open_merged(&mut self, index: usize, field: &Field, feed: &mut Feed<'_>) {
        let shape = unwrapped(field.link).shape();
        if let Kind::Struct(_) | Kind::Null = shape.kind {
            self.path.push(index);
            (feed.apply)(
                &self.path,
                if let Kind::Null = shape.kind { Edit::Scalar("null") } else { Edit::Open },
            );
            self.open_flattened(shape, feed);
            self.path.pop();
        }
    }
}

fn unwrapped(link: Link) -> Link {
    match link.shape().kind {
        Kind::Newtype(&[Field { link, .. }]) | Kind::Wire(link, _) => unwrapped(link),
        Kind::Enclosing { link, .. } => link(),
        _ => link,
    }
}
