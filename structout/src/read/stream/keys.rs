//! Finds where the value of an object's key goes, through flattened structs and tagged enums.

use std::ops::Range;
use std::ptr;

use structout_core::json::{self, unquote};
use structout_core::schema::WRAPPER;
use structout_core::shape::{Field, Kind, Link};
use structout_core::text::names::same_but_for_case;

use super::changes::Segment;
use super::partial::Edit;
use super::tracker::{Feed, Open, Pick, Role, Target, Tracker};
use crate::read::guide::{has_its_form, variant_of};
use crate::read::table::{Group, Holds, Part, Table};
use crate::read::variants;

/// The first enum with untagged variants whose variant is not known yet, and the path to it.
type Unpicked = Option<(&'static Group, Vec<usize>)>;

impl Tracker {
    #[inline]
    pub(super) fn key(&mut self, span: Range<usize>, has_escapes: bool, feed: &mut Feed<'_>) {
        let Some(object) = self.open.last_mut() else { return };
        let key = unquote(&feed.text[span.clone()], has_escapes);
        let role = object.role;
        let own_keys = object.keys;
        let index = object.count;
        object.count += 1;
        self.path.truncate(object.depth);
        self.target = match role {
            // Fields usually come in the schema's order, so the field at this index is tried first.
            Role::Object(link) => match link.shape().fields().get(index) {
                Some(field) if field.name == key && !field.flatten => self.field(index, field),
                _ => Table::of(link).spelling(&key, index).map_or(Target::Nowhere, |spelling| {
                    let found = self.find(&Table::of(link).group, Some(spelling), &mut None, feed);
                    found.unwrap_or(Target::Later(spelling))
                }),
            },
            Role::Map(entry) => self.entry(entry, &key, span, feed),
            Role::Wrapper(link) if same_but_for_case(&key, WRAPPER) => {
                Target::Value(link, Segment::Root)
            }
            _ => Target::Nowhere,
        };
        let name = match (role, self.target) {
            (Role::Map(_), _) => return,
            (_, Target::Value(_, Segment::Field(field))) => field.name,
            (_, Target::Value(link, Segment::Root)) => link.shape().name,
            (_, Target::Content(variant, _)) => variant.name,
            _ => return,
        };
        self.has_repeat |= self.keys[own_keys..].iter().any(|known| ptr::eq(*known, name));
        self.keys.push(name);
    }

    #[inline]
    fn field(&mut self, index: usize, field: &'static Field) -> Target {
        self.path.push(index);
        Target::Value(field.link, Segment::Field(field))
    }

    /// Finds the target of the key `spelling`, and leaves the steps to it on `path`. With no
    /// `spelling`, it only fills in `unpicked`.
    fn find(
        &mut self,
        group: &'static Group,
        spelling: Option<&str>,
        unpicked: &mut Unpicked,
        feed: &mut Feed<'_>,
    ) -> Option<Target> {
        let own_picks = &self.picks[self.open.last()?.picks..];
        match own_picks.iter().rfind(|pick| ptr::eq(pick.group, group)).map(|pick| pick.variant) {
            Some(Some(index)) => {
                return self.find(&group.variants[index], spelling, unpicked, feed);
            }
            None if group.has_untagged() => {
                unpicked.get_or_insert_with(|| (group, self.path.clone()));
                return None;
            }
            _ => {}
        }
        if let Some(index) = spelling.and_then(|spelling| group.variant_keyed(spelling)) {
            self.pick(group, index, feed);
            return self.find(&group.variants[index], spelling, unpicked, feed);
        }
        let depth = self.path.len();
        group.parts.iter().find_map(|part| match part {
            Part::Key(key) => key.is(spelling?).then(|| match key.holds {
                Holds::Field(index, field) => self.field(index, field),
                Holds::Tag => Target::Tag(group),
                Holds::Content(variant) => Target::Content(variant, Segment::Name(key.name)),
            }),
            Part::Merged(_, step, inner) => {
                self.path.extend(*step);
                self.find(inner, spelling, unpicked, feed).or_else(|| {
                    self.path.truncate(depth);
                    None
                })
            }
        })
    }

    fn entry(
        &mut self,
        entry: &'static [Field],
        key: &str,
        span: Range<usize>,
        feed: &mut Feed<'_>,
    ) -> Target {
        let shape = entry[0].link.bare();
        let is_quoted = !matches!(shape.kind, Kind::Integer { .. } | Kind::Bool);
        let json = if is_quoted { &feed.text[span.clone()] } else { key };
        if !self.shows_key(&entry[0], json, feed) {
            return Target::Nowhere;
        }
        self.path.push(0);
        (feed.apply)(&self.path, Edit::Open);
        self.path.push(0);
        match shape.kind {
            Kind::Text if shape.probe.is_none() => self.whole_text(key, None, feed),
            Kind::Integer { .. } | Kind::Bool => (feed.apply)(&self.path, Edit::Scalar(key)),
            Kind::Enum(..) => self.label(shape, key, feed),
            _ if !has_its_form(key, shape) => {}
            _ => (feed.apply)(&self.path, Edit::Scalar(&feed.text[span.clone()])),
        }
        self.end_key(&entry[0], json, feed);
        self.path.pop();
        self.path.push(1);
        Target::Value(entry[1].link, Segment::Key(span.start, span.end))
    }

    pub(super) fn tag(&mut self, group: &'static Group, name: &str, feed: &mut Feed<'_>) {
        if let Some(index) = variants::named(group.link.shape().variants(), name) {
            self.pick(group, index, feed);
            self.replay_deferred(feed);
        }
    }

    /// At the end of an object, picks the variant of each untagged enum that is flattened into it.
    #[cold]
    pub(super) fn settle(
        &mut self,
        object: Link,
        span: Range<usize>,
        feed: &mut Feed<'_>,
    ) -> Option<()> {
        let mut document = None;
        loop {
            let mut unpicked = None;
            self.path.truncate(self.open.last()?.depth);
            self.find(&Table::of(object).group, None, &mut unpicked, feed);
            let (group, path) = unpicked?;
            document = document.or_else(|| json::parse(&feed.text[span.clone()]).ok());
            let context = feed.given.context();
            let index = variant_of(document.as_ref()?.root(), group, Some(object), &context)?;
            self.path = path;
            match group.variant(index).untagged {
                true => self.pick(group, index, feed),
                false => self.picks.push(Pick { group, variant: None }),
            }
            self.replay_deferred(feed);
        }
    }

    /// Places the members that came before their variant was known. One may be a tag that places
    /// others.
    fn replay_deferred(&mut self, feed: &mut Feed<'_>) {
        let Some(&Open { role: Role::Object(link), depth, deferred, .. }) = self.open.last() else {
            return;
        };
        for (spelling, start) in self.deferred.split_off(deferred) {
            self.path.truncate(depth);
            match self.find(&Table::of(link).group, Some(spelling), &mut None, feed) {
                Some(target) => self.replay(target, start, feed),
                None => self.deferred.push((spelling, start)),
            }
        }
    }

    /// Records the variant of the enum at `path`, and shows it.
    fn pick(&mut self, group: &'static Group, index: usize, feed: &mut Feed<'_>) {
        self.picks.push(Pick { group, variant: Some(index) });
        (feed.apply)(&self.path, Edit::Variant(index));
        self.open_merged(&group.variants[index], feed);
    }

    /// Begins each flattened struct in the partial, as it has no brace of its own to do that.
    #[inline]
    pub(super) fn open_merged(&mut self, group: &Group, feed: &mut Feed<'_>) {
        let depth = self.path.len();
        for part in &group.parts {
            let Part::Merged(_, step, inner) = part else { continue };
            self.path.extend(*step);
            match inner.link.shape().kind {
                Kind::Struct(_) => (feed.apply)(&self.path, Edit::Open),
                Kind::Null => (feed.apply)(&self.path, Edit::Scalar("null")),
                _ => {}
            }
            self.open_merged(inner, feed);
            self.path.truncate(depth);
        }
    }
}
