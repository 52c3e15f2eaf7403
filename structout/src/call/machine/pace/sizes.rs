//! Which sizes of request a server can take at all.
//!
//! A large request that is refused while small ones get through may lack room in a limit on tokens, or
//! may be over that limit by itself. Making room for the second kind would hold back all others for
//! nothing. So a size that has never been taken gets one trial, after a minute with no other request.

pub(super) struct Sizes {
    largest_accepted: u64,
    smallest_impossible: u64,
}

impl Sizes {
    pub(super) const UNKNOWN: Self = Self { largest_accepted: 0, smallest_impossible: u64::MAX };

    pub(super) fn accepted(&mut self, tokens: u64) {
        self.largest_accepted = self.largest_accepted.max(tokens);
    }

    pub(super) fn failed_its_trial(&mut self, tokens: u64) {
        self.smallest_impossible = self.smallest_impossible.min(tokens);
    }

    pub(super) fn is_possible(&self, tokens: u64) -> bool {
        is_about_as_large(self.largest_accepted, tokens)
    }

    pub(super) fn is_impossible(&self, tokens: u64) -> bool {
        tokens > self.largest_accepted && is_about_as_large(tokens, self.smallest_impossible)
    }
}

/// Tokens are only estimated, so a fifth less counts as the same size.
pub(super) fn is_about_as_large(tokens: u64, other: u64) -> bool {
    tokens >= other - other / 5
}
