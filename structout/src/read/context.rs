use std::cell::RefCell;

use crate::StructuredOutput;
use crate::json::{Document, Repair, Repairs};
use crate::rule::Choices;
use crate::schema::variety::Variety;
use crate::shape::graph::{Goal, needs_guide, reaches};
use crate::validate::{Quote, Sources};

/// What a request adds to the reading of its answer, and what that reading had to repair.
pub struct Context<'a> {
    pub(crate) choices: &'a Choices,
    /// The variety of schema that the model was given, if that is known.
    #[cfg_attr(not(feature = "dynamic"), expect(dead_code))]
    pub(crate) variety: Option<Variety>,
    /// The JSON was made from tags.
    pub(super) is_tags: bool,
    /// The repairs so far. Reading is lenient exactly when this is `Some`.
    repairs: Option<RefCell<Repairs>>,
    /// The texts that quotes must occur in. With `None`, quotes are not checked, as for a few-shot
    /// example, which quotes an input of its own.
    pub(super) sources: Option<&'a Sources>,
    pub(super) purpose: Purpose,
    pub(crate) findings: RefCell<Findings>,
}

#[derive(Clone, Copy, PartialEq)]
#[cfg_attr(not(feature = "eval"), allow(dead_code))]
pub(crate) enum Purpose {
    Answer,
    /// The value is for a check, and its rules are checked where it is read as the answer.
    Check,
    /// An answer whose plain form is kept, to be scored.
    Scoring,
    /// What a sample expects, which can leave out any field but has no unknown one.
    Expectation,
    /// What a sample expects, read as a whole value.
    ExpectedValue,
}

/// What reading an answer has found beside its value.
#[derive(Default)]
pub(crate) struct Findings {
    pub(crate) quotes: Vec<Quote>,
    /// The JSON that serde has read, which is kept only for scoring.
    #[cfg_attr(not(feature = "eval"), expect(dead_code))]
    pub(crate) plain: Option<Document>,
}

impl<'a> Context<'a> {
    pub(crate) const fn strict(choices: &'a Choices) -> Self {
        Self {
            choices,
            variety: None,
            is_tags: false,
            repairs: None,
            sources: None,
            purpose: Purpose::Answer,
            findings: RefCell::new(Findings { quotes: Vec::new(), plain: None }),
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

    pub(crate) fn answering(self, variety: Variety) -> Self {
        Self { variety: Some(variety), ..self }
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
    fn anew(&self) -> Self {
        let repairs = self.is_lenient().then(RefCell::default);
        Self { repairs, findings: RefCell::default(), ..*self }
    }

    pub(super) fn for_tags(&self) -> Self {
        Self { is_tags: true, ..self.anew().lenient() }
    }

    pub(super) fn for_a_check(&self) -> Self {
        Self { sources: None, ..self.anew().meant_for(Purpose::Check) }
    }

    #[inline]
    pub(super) fn is_expectation(&self) -> bool {
        self.purpose == Purpose::Expectation
    }

    /// A sample has no request to give it choices, and writes any value as itself and not in a string.
    pub(super) fn is_from_a_sample(&self) -> bool {
        matches!(self.purpose, Purpose::Expectation | Purpose::ExpectedValue)
    }

    pub(crate) fn is_lenient(&self) -> bool {
        self.repairs.is_some()
    }

    pub(super) fn note(&self, found: Repairs) {
        if let Some(repairs) = &self.repairs {
            repairs.borrow_mut().append(found);
        }
    }

    pub(crate) fn into_repairs(self) -> Vec<Repair> {
        self.repairs.map(RefCell::into_inner).unwrap_or_default().0
    }
}
