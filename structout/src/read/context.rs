use std::cell::{Cell, RefCell};

use structout_core::json::{Comments, Document, Repairs};
use structout_core::schema::variety::Variety;
use structout_core::shape::graph::{Goal, needs_guide, reaches};
use structout_core::validate::Violations;

use crate::StructuredOutput;
use crate::read::choices::Choices;
use crate::read::quote::{Quote, Sources};

/// What a request adds to the reading of its answer, and what that reading had to repair.
pub struct Context<'a> {
    pub(crate) choices: &'a Choices,
    /// The variety of schema that the model was given, if that is known.
    #[cfg_attr(not(any(feature = "dynamic", feature = "excerpt")), expect(dead_code))]
    pub(crate) variety: Option<Variety>,
    /// The JSON was made from tags.
    pub(super) is_tags: bool,
    pub(crate) markers: Markers,
    /// The release with version 1 of the stored formats took this text as an answer, and it stays one
    /// under today's stricter rules.
    pub(crate) was_accepted: bool,
    /// The repairs so far. Reading is lenient exactly when this is `Some`.
    repairs: Option<RefCell<Repairs>>,
    /// The texts that quotes must occur in. With `None`, quotes are not checked, as for a few-shot
    /// example, which quotes an input of its own.
    pub(super) sources: Option<&'a Sources>,
    pub(super) purpose: Purpose,
    /// A value that only breaks rules is given all the same, and its faults are in the findings. So
    /// checks can run on it, and the model hears of all faults at once.
    pub(crate) defers_faults: Cell<bool>,
    pub(crate) findings: RefCell<Findings>,
}

#[derive(Clone, Copy, PartialEq)]
#[cfg_attr(not(feature = "tree"), allow(dead_code))]
pub(crate) enum Purpose {
    Answer,
    /// An answer whose plain form is kept, to make a tree of it.
    Tree,
    /// What a sample expects, which can leave out any field but has no unknown one.
    Expectation,
    /// What a sample expects, read as a whole value.
    ExpectedValue,
}

/// How the empty states of an `Option<Option<T>>` are written.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Markers {
    /// The text may follow a constant schema, so null means what it does to serde.
    #[default]
    BesideSerde,
    /// The text answers a request, where null never clears a field.
    Requested,
    /// The text answers a request from the release with version 1 of the stored formats, and its markers
    /// are strings.
    Version1,
}

/// What reading an answer has found beside its value.
#[derive(Default)]
pub(crate) struct Findings {
    #[cfg_attr(not(feature = "request"), expect(dead_code))]
    pub(crate) quotes: Vec<Quote>,
    pub(crate) faults: Option<Violations>,
    /// The JSON that serde has read, which is kept only for a tree.
    #[cfg_attr(not(feature = "tree"), expect(dead_code))]
    pub(crate) plain: Option<Document>,
    /// The index of each node of the model's JSON that has been read, counted from the value's root, with
    /// that of what it became in `plain`.
    #[cfg_attr(not(feature = "confidence"), expect(dead_code))]
    pub(crate) origins: Vec<(usize, usize)>,
}

impl<'a> Context<'a> {
    pub(crate) const fn strict(choices: &'a Choices) -> Self {
        Self {
            choices,
            variety: None,
            is_tags: false,
            markers: Markers::BesideSerde,
            was_accepted: false,
            repairs: None,
            sources: None,
            purpose: Purpose::Answer,
            defers_faults: Cell::new(false),
            findings: RefCell::new(Findings {
                quotes: Vec::new(),
                faults: None,
                plain: None,
                origins: Vec::new(),
            }),
        }
    }

    /// The context for reading a `T` with no request. It fails to compile if `T` needs a request's
    /// choices or sources.
    pub(crate) const fn alone<T: StructuredOutput>() -> Self {
        const {
            assert!(
                !needs_guide::<T>() || !reaches(T::SHAPE, Goal::Choice),
                "this type has a `choice` field, whose values are on the request\nhelp: read it with Request::parse or Api::decode"
            );
            assert!(
                !needs_guide::<T>() || !reaches(T::SHAPE, Goal::Quote),
                "this type has a `quote` field, whose source is on the request\nhelp: read it with Request::parse or Api::decode"
            );
        }
        // If a type is too large to search, a quote in it then fails when it is read.
        Self::strict(Choices::NONE).quoting(Sources::NONE)
    }

    #[cfg(feature = "request")]
    pub(crate) fn answering(self, variety: Variety) -> Self {
        Self { variety: Some(variety), ..self }
    }

    pub(crate) fn marked(self, markers: Markers) -> Self {
        Self { markers, ..self }
    }

    pub(crate) fn lenient(self) -> Self {
        Self { repairs: Some(RefCell::default()), ..self }
    }

    pub(crate) const fn quoting(mut self, sources: &'a Sources) -> Self {
        self.sources = Some(sources);
        self
    }

    pub(crate) fn meant_for(self, purpose: Purpose) -> Self {
        Self { purpose, ..self }
    }

    /// A copy of this context that collects its own repairs and findings.
    pub(crate) fn anew(&self) -> Self {
        let repairs = self.is_lenient().then(RefCell::default);
        let defers_faults = self.defers_faults.clone();
        Self { repairs, defers_faults, findings: RefCell::default(), ..*self }
    }

    pub(super) fn for_tags(&self) -> Self {
        Self { is_tags: true, ..self.anew().lenient() }
    }

    /// Returns the faults of a value as an error, unless they are deferred.
    #[cold]
    pub(super) fn refuse(&self, faults: Violations) -> Result<(), Violations> {
        if !self.defers_faults.get() {
            return Err(faults);
        }
        self.findings.borrow_mut().faults = Some(faults);
        Ok(())
    }

    #[inline]
    pub(super) fn is_expectation(&self) -> bool {
        self.purpose == Purpose::Expectation
    }

    /// A sample has no request to give it choices, and writes any value as itself and not in a string.
    pub(super) fn is_from_a_sample(&self) -> bool {
        matches!(self.purpose, Purpose::Expectation | Purpose::ExpectedValue)
    }

    /// Every place of each claim in its source.
    #[cfg(feature = "excerpt")]
    pub(crate) fn occurrences(
        &self,
        claims: &[super::quote::Claim],
    ) -> Vec<std::sync::Arc<[std::ops::Range<usize>]>> {
        self.sources.unwrap_or(Sources::NONE).occurrences(claims)
    }

    pub(super) fn comments(&self) -> Comments {
        if self.was_accepted { Comments::All } else { Comments::Unambiguous }
    }

    pub(crate) fn is_lenient(&self) -> bool {
        self.repairs.is_some()
    }

    pub(crate) fn note(&self, found: Repairs) {
        if let Some(repairs) = &self.repairs {
            repairs.borrow_mut().append(found);
        }
    }

    pub(crate) fn take_repairs(&self) -> Repairs {
        self.repairs.as_ref().map(RefCell::take).unwrap_or_default()
    }
}
