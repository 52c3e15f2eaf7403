use std::iter::Sum;
use std::ops::{Add, AddAssign};

use crate::lenient::Repair;
use crate::mode;

/// A validated value, with what it cost.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Reply<T> {
    /// The model's answer.
    pub value: T,
    /// The tokens spent over all attempts. All zero if the server reported none.
    pub usage: Usage,
    /// How many requests it took.
    pub attempts: u32,
    /// How the answer was asked for in the end, which is not how it began after a fallback.
    pub mode: mode::Kind,
    /// What [lenient reading](crate::lenient) had to read through. Empty where a schema is enforced.
    pub repairs: Vec<Repair>,
    /// With [tags](crate::Request::tags), the text around them.
    pub prose: Option<String>,
    /// The model that answered, as the server names it.
    pub model: Option<String>,
    /// The provider's id for the request.
    pub request_id: Option<String>,
}

#[cfg(any(feature = "blocking", feature = "client"))]
impl<T> Reply<T> {
    /// Takes the value out, and puts another in.
    pub(crate) fn replace<U>(self, new: U) -> (T, Reply<U>) {
        let Self { value, usage, attempts, mode, repairs, prose, model, request_id } = self;
        (value, Reply { value: new, usage, attempts, mode, repairs, prose, model, request_id })
    }
}

/// Tokens spent on a call, counted the same way on every API.
///
/// `input_tokens + output_tokens` is the whole call. The other fields are parts of those two, and
/// are zero where the provider does not report them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Usage {
    /// Everything that the model read, cached or not.
    pub input_tokens: u64,
    /// Everything that the model wrote, thinking included.
    pub output_tokens: u64,
    /// The part of `input_tokens` that came from the prompt cache.
    pub cache_read_tokens: u64,
    /// The part of `input_tokens` that was put in the prompt cache.
    pub cache_write_tokens: u64,
    /// The part of `output_tokens` that was thinking.
    pub reasoning_tokens: u64,
}

#[cfg(any(feature = "blocking", feature = "client"))]
impl Usage {
    /// `None` only if neither was reported.
    pub(crate) fn sum_known(a: Option<Self>, b: Option<Self>) -> Option<Self> {
        a.into_iter().chain(b).reduce(Add::add)
    }
}

impl Add for Usage {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            input_tokens: self.input_tokens.saturating_add(other.input_tokens),
            output_tokens: self.output_tokens.saturating_add(other.output_tokens),
            cache_read_tokens: self.cache_read_tokens.saturating_add(other.cache_read_tokens),
            cache_write_tokens: self.cache_write_tokens.saturating_add(other.cache_write_tokens),
            reasoning_tokens: self.reasoning_tokens.saturating_add(other.reasoning_tokens),
        }
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sum for Usage {
    fn sum<I: Iterator<Item = Self>>(usages: I) -> Self {
        usages.fold(Self::default(), Add::add)
    }
}
