use std::cell::RefCell;

use super::lenient::{self, Repair};
use crate::StructuredOutput;
use crate::shape::graph::{Goal, reaches};
use crate::shape::rule::Choices;
use crate::validate::Step;

/// What a request adds to the reading of its answer, and what that reading had to repair.
pub struct Context<'a> {
    pub(crate) choices: &'a Choices,
    /// `Some` where reading is lenient.
    repairs: Option<RefCell<Vec<Repair>>>,
}

impl<'a> Context<'a> {
    pub(crate) const fn strict(choices: &'a Choices) -> Self {
        Self { choices, repairs: None }
    }

    /// For reading a `T` with no request.
    pub(crate) const fn alone<T: StructuredOutput>() -> Self {
        const {
            assert!(
                !reaches(T::SHAPE, Goal::Choice),
                "this type has a `choice` field, whose values are on the request\nhelp: read it with Request::parse or Api::decode"
            );
        }
        Self::strict(Choices::NONE)
    }

    pub(crate) fn lenient(self) -> Self {
        Self { repairs: Some(RefCell::default()), ..self }
    }

    pub(crate) fn is_lenient(&self) -> bool {
        self.repairs.is_some()
    }

    pub(super) fn note(&self, found: Vec<Repair>) {
        if let Some(repairs) = &self.repairs {
            repairs.borrow_mut().extend(found);
        }
    }

    pub(super) fn repairs_so_far(&self) -> usize {
        self.repairs.as_ref().map_or(0, |repairs| repairs.borrow().len())
    }

    pub(super) fn nest_repairs(&self, mark: usize, step: Step<'_>) {
        if let Some(repairs) = &self.repairs {
            lenient::nest(&mut repairs.borrow_mut()[mark..], step);
        }
    }

    pub(crate) fn into_repairs(self) -> Vec<Repair> {
        self.repairs.map(RefCell::into_inner).unwrap_or_default()
    }
}
