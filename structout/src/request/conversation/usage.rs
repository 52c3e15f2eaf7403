use std::iter::Sum;
use std::ops::{Add, AddAssign};

/// Tokens spent on a call, counted the same way on every API.
///
/// `input_tokens + output_tokens` is the whole call. The other fields are parts of those two, and
/// are zero where the provider does not report them.
///
/// Anthropic's compactions and advisors are counted, and so is thinking that a compatible server
/// reports apart from the output.
///
/// ```
/// # #[cfg(feature = "blocking")] {
/// use structout::{Request, Usage, api, blocking::Client, testing::Script};
///
/// // Each scripted response reports 10 input and 5 output tokens.
/// let script = Script::new().answer("Paris.").answer("Rome.");
/// let client = Client::new(api::Anthropic::new("key")).transport(script);
///
/// let mut spent = Usage::default();
/// for question in ["The capital of France?", "The capital of Italy?"] {
///     spent += client.send(&Request::text("claude-opus-5").user(question))?.usage;
/// }
/// assert_eq!((spent.input_tokens, spent.output_tokens, spent.total()), (20, 10, 30));
/// # }
/// # Ok::<(), structout::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(default)]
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

impl Usage {
    /// The tokens of the whole call: its input and its output.
    pub fn total(&self) -> u64 {
        self.input_tokens.saturating_add(self.output_tokens)
    }

    /// This usage less `part`, with no count below zero.
    #[must_use]
    pub fn saturating_sub(self, part: Self) -> Self {
        self.with(part, u64::saturating_sub)
    }

    fn with(self, other: Self, combine: fn(u64, u64) -> u64) -> Self {
        Self {
            input_tokens: combine(self.input_tokens, other.input_tokens),
            output_tokens: combine(self.output_tokens, other.output_tokens),
            cache_read_tokens: combine(self.cache_read_tokens, other.cache_read_tokens),
            cache_write_tokens: combine(self.cache_write_tokens, other.cache_write_tokens),
            reasoning_tokens: combine(self.reasoning_tokens, other.reasoning_tokens),
        }
    }
}

impl Add for Usage {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.with(other, u64::saturating_add)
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
