/// How much a model thinks before it answers. See [`Request::effort`](crate::Request::effort).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Effort {
    /// The quickest and cheapest.
    Low,
    /// Between `Low` and `High`.
    Medium,
    /// For hard questions.
    High,
}

impl Effort {
    /// The name of this effort in every API but Gemini's.
    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Low => "low",
            Self::Medium => "medium",
            Self::High => "high",
        }
    }
}
