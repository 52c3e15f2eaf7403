use std::cell::RefCell;

use crate::StructuredOutput;
use crate::json::{Document, Repair, Repairs};
use crate::schema::variety::Variety;
use crate::shape::graph::{Goal, reaches};
use crate::shape::rule::Choices;
use crate::validate::{Quote, Sources};

/// What a request adds to the reading of its answer, and what that reading had to repair.
pub struct Context<'a> {
    pub(crate) choices: &'a Choices,
    /// Whose schema the model was given, if that is known.
    #[cfg_attr(not(feature = "dynamic"), expect(dead_code))]
    pub(crate) variety: Option<Variety>,
    /// The JSON was made from tags.
    pub(super) is_tags: bool,
    /// `Some` where reading is lenient.
    repairs: Option<RefCell<Repairs>>,
    /// With none, quotes are not checked, as in an example, which quotes an input of its own.
    pub(super) sources: Option<&'a Sources>,
    pub(super) purpose: Purpose,
    pub(crate) findings: RefCell<Findings>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    Answer,
    /// The value is for a check, and its rules are checked where it is read as the answer.
    Check,
    /// An answer whose plain form is kept, to be scored.
    Scoring,
    /// What a sample expects, which can leave out any field but has no unknown one.
    Expectation,
}

/// What reading an answer has found beside its value.
#[derive(Default)]
pub(crate) struct Findings {
    pub(crate) quotes: Vec<Quote>,
    /// The JSON that serde has read, where it is to be scored.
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

    /// For reading a `T` with no request.
    pub(crate) const fn alone<T: StructuredOutput>() -> Self {
        const {
            assert!(
                !reaches(T::SHAPE, Goal::Choice),
                "this type has a `choice` field, whose values are on the request\nhelp: read it with Request::parse or Api::decode"
            );
            assert!(
                !reaches(T::SHAPE, Goal::Quote),
                "this type has a `quote` field, whose source is on the request\nhelp: read it with Request::parse or Api::decode"
            );
        }
        Self::strict(Choices::NONE)
    }

    pub(crate) fn answering(self, variety: Variety) -> Self {
        Self { variety: Some(variety), ..self }
    }

    pub(crate) fn lenient(self) -> Self {
        Self { repairs: Some(RefCell::default()), ..self }
    }

    pub(crate) fn quoting(self, sources: &'a Sources) -> Self {
        Self { sources: Some(sources), ..self }
    }

    pub(crate) fn meant_for(self, purpose: Purpose) -> Self {
        Self { purpose, ..self }
    }

    /// The same, for a reading whose repairs and findings are kept apart.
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
