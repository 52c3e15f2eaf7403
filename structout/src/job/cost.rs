//! What an input has cost, and the cap on what a job may.

use std::collections::BTreeMap;

use crate::{Error, ErrorKind, Request, Usage};

/// What an answer is taken to cost if its request has no limit, unless one has been longer.
const USUAL_TOKEN_LIMIT: u64 = 16_384;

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

/// What is known of a request's size before it is sent.
#[derive(Clone, Copy)]
pub(super) struct Size {
    prompt_tokens: u64,
    token_limit: Option<u32>,
}

impl Size {
    pub(super) fn of<T, K, M>(request: &Request<T, K, M>) -> Self {
        Self { prompt_tokens: request.estimated_input_tokens(), token_limit: request.token_limit() }
    }
}

/// Keeps live calls to [`max_total_tokens`](super::Job::max_total_tokens), by reserving the most that
/// each request can cost. A mean would not do, as the short answers come back first.
pub(super) struct Budget {
    cap: u64,
    spent: u64,
    reserved: u64,
    /// The most that any request has read beyond the estimate of its prompt, and that any has written.
    most_extra_input: u64,
    most_output: u64,
}

impl Budget {
    pub(super) fn new(cap: u64, spent: u64) -> Self {
        Self { cap, spent, reserved: 0, most_extra_input: 0, most_output: 0 }
    }

    fn estimate(&self, size: Size) -> u64 {
        let output = size.token_limit.map_or(USUAL_TOKEN_LIMIT.max(self.most_output), u64::from);
        size.prompt_tokens.saturating_add(self.most_extra_input).saturating_add(output).max(1)
    }

    /// Whether a request fits beside those on their way, or would be the only one.
    pub(super) fn has_room(&self, size: Size) -> bool {
        let promised = self.spent.saturating_add(self.reserved);
        self.reserved == 0 || promised.saturating_add(self.estimate(size)) <= self.cap
    }

    /// Returns the tokens to [`release`](Self::release) once the request has ended.
    pub(super) fn reserve(&mut self, size: Size) -> u64 {
        let tokens = self.estimate(size).min(u64::MAX - self.reserved);
        self.reserved += tokens;
        tokens
    }

    pub(super) fn release(&mut self, tokens: u64) {
        self.reserved -= tokens;
    }

    pub(super) fn add_usage(&mut self, size: Size, usage: Usage) {
        let extra_input = usage.input_tokens.saturating_sub(size.prompt_tokens);
        self.spent = self.spent.saturating_add(usage.total());
        self.most_extra_input = self.most_extra_input.max(extra_input);
        self.most_output = self.most_output.max(usage.output_tokens);
    }

    /// Counts a request that broke off, and may have been billed all the same.
    pub(super) fn add_unknown(&mut self, size: Size) {
        self.spent = self.spent.saturating_add(size.prompt_tokens).saturating_add(self.most_output);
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
