//! What an input has cost, and the cap on what a job may.

use std::collections::BTreeMap;

use crate::{Error, ErrorKind, Usage};

/// What a request is taken to cost beyond its prompt, until one has been answered.
const FIRST_ALLOWANCE: u64 = 16_384;

pub(super) type ByModel = BTreeMap<String, Usage>;

/// The requests that one input has taken.
#[derive(Clone, Default)]
pub(super) struct Cost {
    pub(super) attempts: u32,
    /// The model of the last attempt.
    pub(super) model: Option<String>,
    pub(super) by_model: ByModel,
}

impl Cost {
    pub(super) fn add_attempt(&mut self, model: &str, usage: Usage) {
        self.attempts = self.attempts.saturating_add(1);
        self.model = Some(model.to_owned());
        add(&mut self.by_model, model, usage);
    }

    pub(super) fn extend(&mut self, later: Self) {
        self.attempts = self.attempts.saturating_add(later.attempts);
        self.model = later.model.or(self.model.take());
        for (model, usage) in later.by_model {
            add(&mut self.by_model, &model, usage);
        }
    }

    pub(super) fn usage(&self) -> Usage {
        self.by_model.values().copied().sum()
    }
}

pub(super) fn add(by_model: &mut ByModel, model: &str, usage: Usage) {
    if usage.total() > 0 {
        *by_model.entry(model.to_owned()).or_default() += usage;
    }
}

/// Keeps live calls to [`max_total_tokens`](super::Job::max_total_tokens).
pub(super) struct Budget {
    cap: u64,
    spent: u64,
    /// What the answered requests have cost beyond the estimates of their prompts, and their number.
    overhead: u64,
    answers: u64,
}

impl Budget {
    pub(super) fn new(cap: u64, spent: u64) -> Self {
        Self { cap, spent, overhead: 0, answers: 0 }
    }

    fn estimate(&self, requests: u64, prompt_tokens: u64) -> u64 {
        let allowance = self.overhead.checked_div(self.answers).unwrap_or(FIRST_ALLOWANCE);
        prompt_tokens.saturating_add(requests.saturating_mul(allowance))
    }

    /// Whether this many `requests`, whose prompts have `prompt_tokens` in all, are expected to fit.
    pub(super) fn has_room(&self, requests: u64, prompt_tokens: u64) -> bool {
        self.spent.saturating_add(self.estimate(requests, prompt_tokens)) <= self.cap
    }

    pub(super) fn add_answer(&mut self, prompt_tokens: u64, usage: Usage) {
        self.spent = self.spent.saturating_add(usage.total());
        self.overhead = self.overhead.saturating_add(usage.total().saturating_sub(prompt_tokens));
        self.answers += 1;
    }

    /// Counts a request that broke off, and may have been billed all the same.
    pub(super) fn add_unknown(&mut self, prompt_tokens: u64) {
        let mean = self.overhead.checked_div(self.answers).unwrap_or(0);
        self.spent = self.spent.saturating_add(prompt_tokens).saturating_add(mean);
    }

    pub(super) fn is_spent(&self) -> bool {
        self.spent >= self.cap
    }

    pub(super) fn reached(&self) -> Error {
        cap_reached(self.spent, self.cap)
    }

    pub(super) fn has_cap(&self) -> bool {
        self.cap < u64::MAX
    }
}

pub(super) fn cap_reached(spent: u64, cap: u64) -> Error {
    let problem = format!("{spent} tokens are spent, of at most {cap}");
    Error::new(ErrorKind::TokenLimit, problem, "raise max_total_tokens to go on")
}

pub(super) fn cap_cannot_be_kept() -> Error {
    let problem = "the server reports no usage, so max_total_tokens cannot be kept";
    Error::new(ErrorKind::TokenLimit, problem, "use a server that does, or set no cap")
}
