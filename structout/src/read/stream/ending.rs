//! What happens to a value once it is whole. Only then can the user's own code be given it.

use std::sync::OnceLock;
use std::{mem, ptr};

use structout_core::json::{self, Json, Value};
use structout_core::shape::{Field, Link, Marker};

use super::changes::{Place, Segment};
use super::partial::{Edit, Written};
use super::tracker::{Feed, Open, Role, Target, Tracker};
use crate::read::context::Markers;
use crate::read::guide::{self, Holder, Pass, plain, rewritten};
use crate::read::table::{Group, Guard, Part};

impl Tracker {
    /// Places a value that was held back, unless reading would refuse it. If the partial would show
    /// what the value's type hides, the change is only logged.
    pub(super) fn release(&mut self, target: Target, open: &Open, text: &str, feed: &mut Feed<'_>) {
        let (link, segment) = match target {
            Target::Value(link, segment) => (link, segment),
            Target::Content(variant, segment) => (variant.link(), segment),
            _ => unreachable!("nothing else is held back"),
        };
        let Ok(document) = json::parse(text) else { return };
        if let (Target::Value(..), Segment::Field(field)) = (target, segment)
            && self.takes_marker(field, document.root(), feed)
        {
            return;
        }
        let holder = match target {
            Target::Content(..) => Holder::Value(link, guide::Place::PLAIN),
            _ => self.holder(link, segment),
        };
        // Only a thorough pass finds all that the partial would leave out.
        let checked = rewritten(document.root(), holder, &feed.given.context(), Pass::Thorough);
        let is_shown = checked
            .is_some_and(|json| open.is_enclosed || !Guard::of(link).would_expose(json.root()));
        self.is_released = true;
        let outer = mem::replace(&mut self.is_in_released, true);
        if is_shown {
            self.replay(target, open.start, feed);
        } else {
            self.replay(target, open.start, &mut Feed { apply: &mut |_, _| (), ..*feed });
        }
        self.is_in_released = outer;
    }

    /// Handles an empty state of an `Option<Option<T>>`, and returns whether `json` was one.
    fn takes_marker(&self, field: &Field, json: Json<'_>, feed: &mut Feed<'_>) -> bool {
        let Some(beside_null) = field.marker() else { return false };
        let null_clears = beside_null == Marker::Unchanged;
        let marker = Marker::of(json);
        if marker == Some(Marker::Clear) {
            let edit = if null_clears { Edit::Scalar("null") } else { Edit::Cleared };
            (feed.apply)(&self.path, edit);
        }
        let is_requested = feed.given.markers == Markers::Requested;
        marker.is_some() || (null_clears && is_requested && json.value() == Value::Null)
    }

    /// Tells the partial that the value which was `open` is whole.
    pub(super) fn announce_end(&mut self, open: &Open, text: &str, feed: &mut Feed<'_>) {
        let holder = match (open.role, open.place) {
            (Role::Untagged(link, segment), _) => self.holder(link, segment),
            (_, Some(place)) => return self.announce(|| self.log.holder(place), text, feed),
            _ => return,
        };
        self.announce(|| holder, text, feed);
    }

    /// Tells the same to each type that is merged into `group`, at the end of an object of the shape
    /// `object`.
    pub(super) fn end_merged(
        &mut self,
        group: &'static Group,
        object: Link,
        text: &str,
        feed: &mut Feed<'_>,
    ) {
        let depth = self.path.len();
        if !group.variants.is_empty() {
            let own_picks = &self.picks[self.open.last().map_or(0, |open| open.picks)..];
            let pick = own_picks.iter().rfind(|pick| ptr::eq(pick.group, group));
            if let Some(index) = pick.and_then(|pick| pick.variant) {
                self.end_merged(&group.variants[index], object, text, feed);
            }
        }
        for part in &group.parts {
            let Part::Merged(_, step, inner) = part else { continue };
            self.path.extend(*step);
            self.end_merged(inner, object, text, feed);
            if step.is_some() {
                self.announce(|| Holder::Merged(inner, object), text, feed);
            }
            self.path.truncate(depth);
        }
    }

    /// Tells the partial of a map's key, whose JSON is `text`, that it is whole.
    pub(super) fn end_key(&self, key: &'static Field, text: &str, feed: &mut Feed<'_>) {
        self.announce(|| Holder::Field(key, guide::Place::PLAIN), text, feed);
    }

    /// Whether a map's key can go in the partial.
    pub(super) fn shows_key(&self, key: &'static Field, text: &str, feed: &Feed<'_>) -> bool {
        let guard = Guard::of(key.link);
        let checked = || {
            let holder = Holder::Field(key, guide::Place::PLAIN);
            plain(json::parse(text).ok()?.root(), holder, &feed.given.context())
        };
        let is_enclosed = self.open.last().is_some_and(|map| map.is_enclosed);
        !guard.holds_back()
            || checked().is_some_and(|json| is_enclosed || !guard.would_expose(json.root()))
    }

    fn announce(&self, holder: impl Fn() -> Holder, text: &str, feed: &mut Feed<'_>) {
        let given = feed.given;
        let written = || Written {
            text: text.into(),
            holder: holder(),
            choices: given.choices.clone(),
            markers: given.markers,
            serialized: OnceLock::new(),
        };
        (feed.apply)(&self.path, Edit::End(&written));
    }

    /// What a value is read as, if it is in the innermost open one and has no place in the log.
    fn holder(&mut self, link: Link, segment: Segment) -> Holder {
        let parent = self.open.last().and_then(|open| open.place);
        let embeds = self.embeds(link, segment);
        self.log.places.push(Place { parent, segment, link, embeds });
        let holder = self.log.holder(self.log.places.len() - 1);
        self.log.places.pop();
        holder
    }
}
