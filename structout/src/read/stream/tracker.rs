//! Follows tokens through a shape, and turns them into edits of a partial value. It knows no Rust
//! type, so it is compiled once.
//!
//! What cannot be placed yet is passed over and read again once it can be: the members of an object
//! that come before its tag, and an untagged or a guarded value when it is whole.

use std::mem;
use std::ops::Range;

use structout_core::json::{self, Lexer, Problem, Token, unquote};
use structout_core::shape::{Field, Kind, Link, Shape, Variant};

use super::changes::{Log, Logged, Place, Segment};
use super::partial::Edit;
use crate::read::given::Given;
use crate::read::guide::{has_its_form, variant_of};
use crate::read::table::{Group, Guard, Table};
use crate::read::variants;

/// What one push works with.
pub(super) struct Feed<'a> {
    pub(super) text: &'a str,
    pub(super) given: &'a Given,
    pub(super) apply: &'a mut dyn FnMut(&[usize], Edit<'_>),
}

/// Where the next value goes.
#[derive(Clone, Copy)]
pub(super) enum Target {
    Nowhere,
    /// The output, perhaps inside its wrapper.
    Wrapped(Link),
    Value(Link, Segment),
    /// An enum that has untagged variants, where this value is known to be one of the tagged ones.
    Tagged(Link, Segment),
    /// The content of a variant that is already in the partial.
    Content(&'static Variant, Segment),
    Tag(&'static Group),
    /// A member with this key, which cannot be placed until a tag comes or its object ends.
    Later(&'static str),
}

#[derive(Clone, Copy)]
pub(super) enum Role {
    Ignored,
    Wrapper(Link),
    List(Link),
    /// A map as a list of entries.
    Entries(Link),
    Positional(Link),
    /// A map as an object, with the fields of its entry.
    Map(&'static [Field]),
    Object(Link),
    Growing,
    // The remaining roles take effect only when the value is whole.
    Scalar,
    /// A free-form value, written as JSON text in a string.
    Embedded,
    WholeText,
    Label(&'static Shape),
    Parsed(&'static Shape),
    Tag(&'static Group),
    Untagged(Link, Segment),
    Guarded(Target),
    Later(&'static str),
}

/// The variant that was picked for an enum whose keys are in an open object. `None` means some
/// tagged variant, which the tag will name.
pub(super) struct Pick {
    pub(super) group: &'static Group,
    pub(super) variant: Option<usize>,
}

impl Target {
    #[inline]
    fn is_held_back(self, first: u8) -> bool {
        match self {
            Self::Value(link, Segment::Field(field))
                if field.guarded
                    || field.converted
                    || matches!(link.shape().kind, Kind::Wire(..))
                        && link.shape().showing.is_none()
                    || (field.twice_optional && matches!(first, b'{' | b'n')) =>
            {
                true
            }
            Self::Value(link, _) | Self::Content(&Variant { content: Some(link), .. }, _) => {
                link.shape().has_edges() && Guard::of(link).holds_back()
            }
            _ => false,
        }
    }
}

/// A value that has begun and not ended.
#[derive(Clone, Copy)]
pub(super) struct Open {
    pub(super) role: Role,
    pub(super) start: usize,
    /// The length of the tracker's `path` at this value.
    pub(super) depth: usize,
    pub(super) place: Option<usize>,
    /// How many members it has had.
    pub(super) count: usize,
    /// The nearest field whose strings must not be shown as they grow.
    whole: Option<&'static Field>,
    /// The value is a derived partial, or is inside one.
    pub(super) is_enclosed: bool,
    /// The value has a step of its own in the partial, which is told when it ends.
    has_an_end: bool,
    /// Where the value's own entries start in the tracker's `picks`, `deferred` and `keys`.
    pub(super) picks: usize,
    pub(super) deferred: usize,
    pub(super) keys: usize,
}

pub(super) struct Tracker {
    pub(super) open: Vec<Open>,
    pub(super) target: Target,
    /// The index of each field on the way to the current value, and 0 for a list's last item.
    pub(super) path: Vec<usize>,
    pub(super) picks: Vec<Pick>,
    /// The key of each member that has no place yet, and the start of its value.
    pub(super) deferred: Vec<(&'static str, usize)>,
    /// The fields that the open objects have had.
    pub(super) keys: Vec<&'static str>,
    /// A key has come twice, so a value in the partial has begun anew.
    pub(super) has_repeat: bool,
    pub(super) log: Log,
    /// What is being read is whole and has been checked, so nothing in it need be held back.
    pub(super) is_in_released: bool,
    /// The next value was held back once and is now whole, so it must not be held back again.
    pub(super) is_released: bool,
}

impl Tracker {
    pub(super) fn new(output: Link, is_wrapped: bool) -> Self {
        let target =
            if is_wrapped { Target::Wrapped(output) } else { Target::Value(output, Segment::Root) };
        Self {
            open: Vec::new(),
            target,
            path: Vec::new(),
            picks: Vec::new(),
            deferred: Vec::new(),
            keys: Vec::new(),
            has_repeat: false,
            log: Log::default(),
            is_in_released: false,
            is_released: false,
        }
    }

    /// Forgets the last chunk's changes, and now and then the places that have closed.
    #[inline]
    pub(super) fn next_chunk(&mut self) {
        const MOST_PLACES: usize = 512;
        self.log.clear();
        if self.log.places.len() > MOST_PLACES {
            let mut kept: usize = 0;
            for place in self.open.iter_mut().filter_map(|open| open.place.as_mut()) {
                self.log.places[kept] =
                    Place { parent: kept.checked_sub(1), ..self.log.places[*place] };
                *place = kept;
                kept += 1;
            }
            self.log.places.truncate(kept);
        }
    }

    /// Reads as far as the text goes, or with `once` to the end of one value.
    pub(super) fn run(
        &mut self,
        lexer: &mut Lexer,
        feed: &mut Feed<'_>,
        once: bool,
    ) -> Result<(), Problem> {
        let text = feed.text;
        while let Some(token) = lexer.next(text.as_bytes())? {
            match token {
                Token::Begin(start) => self.begin(start, feed),
                Token::Key(span, has_escapes) => self.key(span, has_escapes, feed),
                Token::Run(span) => self.grow(&text[span.clone()], Some(span), feed),
                Token::Escaped(letter) => self.grow(letter.encode_utf8(&mut [0; 4]), None, feed),
                Token::End(end) => {
                    self.end(end, feed);
                    if once && lexer.is_done() {
                        break;
                    }
                }
            }
        }
        Ok(())
    }

    /// Reads a value again, now that `target` says where it goes.
    pub(super) fn replay(&mut self, target: Target, start: usize, feed: &mut Feed<'_>) {
        self.target = target;
        let outcome = self.run(&mut Lexer::at(start), feed, true);
        debug_assert!(outcome.is_ok(), "it has been read once");
    }

    /// The place of the string that is open, if it is shown as it grows.
    #[inline]
    pub(super) fn growing(&self) -> Option<usize> {
        self.open.last().filter(|open| matches!(open.role, Role::Growing))?.place
    }

    /// Adds `more` to the string that is growing. `span` is where it stands in the text, unless it
    /// was escaped.
    #[inline]
    fn grow(&mut self, more: &str, span: Option<Range<usize>>, feed: &mut Feed<'_>) {
        if let Some(place) = self.growing() {
            (feed.apply)(&self.path, Edit::Append(more));
            self.log.append(place, more, span, feed.text);
        }
    }

    /// Takes the target of the value that begins. In a list, no key has set one, so it is worked
    /// out here.
    #[inline]
    fn take_target(&mut self) -> Target {
        let target = mem::replace(&mut self.target, Target::Nowhere);
        let (Target::Nowhere, Some(parent)) = (target, self.open.last_mut()) else { return target };
        let (step, target) = match parent.role {
            Role::List(item) | Role::Entries(item) => {
                (0, Target::Value(item, Segment::Item(parent.count)))
            }
            Role::Positional(tuple) => match tuple.shape().fields().get(parent.count) {
                Some(field) => (parent.count, Target::Value(field.link, Segment::Field(field))),
                None => return Target::Nowhere,
            },
            _ => return Target::Nowhere,
        };
        parent.count += 1;
        self.path.truncate(parent.depth);
        self.path.push(step);
        target
    }

    #[inline]
    fn begin(&mut self, start: usize, feed: &mut Feed<'_>) {
        let first = feed.text.as_bytes()[start];
        let (parent, whole) =
            self.open.last().map_or((None, None), |open| (open.place, open.whole));
        let picks = self.picks.len();
        let deferred = self.deferred.len();
        let mut open = Open {
            role: Role::Ignored,
            start,
            depth: 0,
            place: None,
            count: 0,
            whole,
            is_enclosed: self.open.last().is_some_and(|open| open.is_enclosed),
            has_an_end: false,
            picks,
            deferred,
            keys: self.keys.len(),
        };
        let target = match self.take_target() {
            Target::Wrapped(link) if first != b'{' => Target::Value(link, Segment::Root),
            target => target,
        };
        open.is_enclosed |= matches!(target, Target::Content(..));
        // Inside a value that was released, a guarded one is still held back unless it is in a
        // derived partial, since only `release` checks whether showing it would expose it.
        let is_marked =
            matches!(target, Target::Value(_, Segment::Field(field)) if field.twice_optional);
        let is_free = mem::take(&mut self.is_released)
            || (self.is_in_released && open.is_enclosed && !is_marked);
        let placed = match target {
            _ if !is_free && target.is_held_back(first) => {
                open.role = Role::Guarded(target);
                None
            }
            Target::Value(link, segment) | Target::Tagged(link, segment) => Some((link, segment)),
            Target::Content(Variant { content: Some(link), .. }, segment) => {
                if let Kind::Newtype(_) = link.shape().kind {
                    self.path.push(0);
                }
                Some((*link, segment))
            }
            _ => {
                open.role = match target {
                    Target::Wrapped(link) => Role::Wrapper(link),
                    Target::Tag(group) if first == b'"' => Role::Tag(group),
                    Target::Later(key) => Role::Later(key),
                    _ => Role::Ignored,
                };
                None
            }
        };
        if let Some((link, segment)) = placed {
            if let Segment::Field(field) = segment {
                open.whole = Some(field).filter(|field| is_whole(field));
            }
            let embeds = self.embeds(link, segment);
            open.role = match self.role(link, segment, target, first, &mut open.whole, feed) {
                Role::Embedded if !embeds => Role::Scalar,
                role => role,
            };
            open.is_enclosed |= matches!(open.role, Role::Object(it) | Role::Positional(it) if it.shape().family != 0);
            open.has_an_end = link.shape().has_edges()
                && match target {
                    Target::Content(..) => matches!(link.shape().kind, Kind::Newtype(_)),
                    _ => matches!(target, Target::Value(..)),
                };
            if !matches!(open.role, Role::Ignored | Role::Untagged(..)) {
                let place = *open.place.insert(self.log.places.len());
                self.log.places.push(Place { parent, segment, link, embeds });
                if !matches!(
                    open.role,
                    Role::Scalar
                        | Role::Embedded
                        | Role::Parsed(_)
                        | Role::WholeText
                        | Role::Label(_)
                ) {
                    self.log.entries.push((place, Logged::Began));
                }
            }
        }
        open.depth = self.path.len();
        self.open.push(open);
    }

    /// Whether `reshape` reaches a value from its field, its newtypes or the collection around it.
    #[inline]
    pub(super) fn embeds(&self, link: Link, segment: Segment) -> bool {
        let around = self.open.last().filter(|open| match open.role {
            Role::Object(link) => matches!(link.shape().kind, Kind::Tuple(_)),
            _ => true,
        });
        let mut embeds =
            around.and_then(|open| open.place).is_some_and(|at| self.log.places[at].embeds)
                || matches!(segment, Segment::Field(field) if field.reshape);
        let mut shape = link.shape();
        while let Kind::Optional(inner)
        | Kind::Wire(inner, _)
        | Kind::Newtype(&[Field { link: inner, .. }]) = shape.kind
        {
            embeds |= shape.fields().iter().any(|field| field.reshape);
            shape = inner.shape();
        }
        embeds
    }

    /// Decides how a value is followed, and puts it in the partial if it grows there.
    #[inline]
    fn role(
        &mut self,
        outer: Link,
        segment: Segment,
        target: Target,
        first: u8,
        whole: &mut Option<&'static Field>,
        feed: &mut Feed<'_>,
    ) -> Role {
        let mut link = outer;
        let role = loop {
            let shape = link.shape();
            link = match (shape.kind, first) {
                (Kind::Text | Kind::Parsed | Kind::Decimal, b'"') if shape.probe.is_some() => {
                    return Role::Parsed(shape);
                }
                (Kind::Text, b'"') if whole.is_some() || self.is_at_map_key() => {
                    return Role::WholeText;
                }
                (Kind::Text, b'"') => break Role::Growing,
                (Kind::Any, b'"') => return Role::Embedded,
                (Kind::Optional(_), b'n') | (Kind::Any, _) => return Role::Scalar,
                (Kind::Optional(inner) | Kind::Wire(inner, _), _) => inner,
                (Kind::Enclosing { link, .. }, _) => link(),
                (Kind::Newtype([field]), _) => {
                    *whole = Some(field)
                        .filter(|field| is_whole(field) || shape.probe.is_some())
                        .or(*whole);
                    field.link
                }
                (Kind::Enum(_, [.., last]), _) if last.untagged => match target {
                    Target::Tagged(..) if first == b'{' => {
                        self.picks.push(Pick { group: &Table::of(link).group, variant: None });
                        return Role::Object(link);
                    }
                    Target::Tagged(..) => return Role::Label(shape),
                    _ => return Role::Untagged(link, segment),
                },
                (Kind::Enum(..), b'{') => return Role::Object(link),
                (Kind::Enum(..), b'"') => return Role::Label(shape),
                (Kind::List(item) | Kind::Set(item), b'[') => break Role::List(item),
                (Kind::Map(entry), b'[') => break Role::Entries(entry),
                (Kind::Map(entry), b'{') => break Role::Map(entry.shape().fields()),
                (Kind::Tuple(_), b'[') => break Role::Positional(link),
                (Kind::Tuple(_) | Kind::Struct(_), b'{') => break Role::Object(link),
                (_, b'[' | b'{') => return Role::Ignored,
                _ => return Role::Scalar,
            };
        };
        // The fields of a variant are in the partial as soon as the variant is.
        if !matches!(target, Target::Content(..)) || matches!(outer.shape().kind, Kind::Newtype(_))
        {
            (feed.apply)(&self.path, Edit::Open);
        }
        if let Role::Object(link) = role {
            self.open_merged(&Table::of(link).group, feed);
        }
        role
    }

    /// Whether the string is the key of a map's entry. A key is shown only whole, as half of one
    /// would name an entry that the map never has.
    #[inline]
    fn is_at_map_key(&self) -> bool {
        matches!(
            (&*self.open, &*self.path),
            ([.., Open { role: Role::Entries(_), .. }, _], [.., 0])
        )
    }

    #[inline]
    fn end(&mut self, end: usize, feed: &mut Feed<'_>) {
        if let Some(&Open { role: Role::Object(link), start, .. }) = self.open.last()
            && Table::of(link).has_untagged
        {
            self.settle(link, start..end, feed);
        }
        if let Some(&Open { role: Role::Object(link), start, depth, .. }) = self.open.last() {
            self.path.truncate(depth);
            self.end_merged(&Table::of(link).group, link, &feed.text[start..end], feed);
        }
        let Some(open) = self.open.pop() else { return };
        self.path.truncate(open.depth);
        self.picks.truncate(open.picks);
        self.deferred.truncate(open.deferred);
        self.keys.truncate(open.keys);
        let json = &feed.text[open.start..end];
        let text = || unquote(json, json.contains('\\'));
        match open.role {
            Role::Embedded => (feed.apply)(&self.path, Edit::Scalar(&text())),
            Role::Parsed(shape) if !has_its_form(&text(), shape) => {}
            Role::Scalar | Role::Parsed(_) => (feed.apply)(&self.path, Edit::Scalar(json)),
            Role::WholeText => self.whole_text(&text(), open.whole, feed),
            Role::Label(shape) if json.starts_with('"') => self.label(shape, &text(), feed),
            Role::Tag(group) => self.tag(group, &text(), feed),
            Role::Untagged(link, segment) => self.untagged(link, segment, open.start..end, feed),
            Role::Guarded(target) => self.release(target, &open, json, feed),
            Role::Later(key) => self.deferred.push((key, open.start)),
            _ => {}
        }
        if open.has_an_end {
            self.path.truncate(open.depth);
            self.announce_end(&open, json, feed);
        }
        if let Some(place) = open.place {
            self.log.entries.push((place, Logged::Completed(open.start..end)));
        }
    }

    pub(super) fn label(&mut self, shape: &Shape, name: &str, feed: &mut Feed<'_>) {
        if let Some(index) = variants::named(shape.variants(), name) {
            (feed.apply)(&self.path, Edit::Variant(index));
        }
    }

    pub(super) fn whole_text(&mut self, text: &str, field: Option<&Field>, feed: &mut Feed<'_>) {
        let mut rules =
            std::iter::successors(field.and_then(|field| field.rules), |rules| rules.inner);
        let list = rules.find_map(|rules| feed.given.choices.get(rules.choice?));
        if let Some(text) = list.map_or(Some(text), |list| list.named(text)) {
            (feed.apply)(&self.path, Edit::Open);
            (feed.apply)(&self.path, Edit::Append(text));
        }
    }

    fn untagged(&mut self, link: Link, segment: Segment, span: Range<usize>, feed: &mut Feed<'_>) {
        let Ok(document) = json::parse(&feed.text[span.clone()]) else { return };
        let group = &Table::of(link).group;
        let context = feed.given.context();
        let Some(index) = variant_of(document.root(), group, None, &context) else { return };
        drop(document);
        let target = if group.variant(index).untagged {
            (feed.apply)(&self.path, Edit::Variant(index));
            Target::Content(group.variant(index), segment)
        } else {
            Target::Tagged(link, segment)
        };
        let first = self.log.places.len();
        self.replay(target, span.start, feed);
        // The value is one of the enum, whose variant only says how to follow it.
        if let Some(place) = self.log.places.get_mut(first) {
            place.link = link;
        }
    }
}

/// Whether a field's string is shown only once it is whole. A choice can end up
/// as something that the text so far is not a prefix of.
#[inline]
fn is_whole(field: &Field) -> bool {
    field.rules.is_some_and(|rules| rules.has_choice())
}
