use std::time::Duration;

use crate::call::machine::retry;

const LONGEST_WAIT: Duration = Duration::from_secs(60);
const PATIENCE: Duration = Duration::from_secs(30 * 60);

/// The waits for sitting out a server's outage, which lasts longer than a call's own retries do.
///
/// They double from a second up to a minute, with up to a quarter more at random.
///
/// ```
/// let mut backoff = structout::client::Backoff::default();
/// assert_eq!(backoff.next_wait(None).as_secs(), 1);
/// assert_eq!(backoff.next_wait(None).as_secs(), 2);
/// assert!(!backoff.is_exhausted());
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Backoff {
    waits: u32,
    waited: Duration,
}

impl Backoff {
    /// The next wait. A server's [`retry_after`](crate::Error::retry_after) takes its place.
    pub fn next_wait(&mut self, retry_after: Option<Duration>) -> Duration {
        let own = Duration::from_secs(2u64.saturating_pow(self.waits)).min(LONGEST_WAIT);
        let wait = retry::spread(retry_after.unwrap_or(own), Duration::MAX, retry::random());
        self.waits += 1;
        self.waited = self.waited.saturating_add(wait);
        wait
    }

    /// How many waits there have been.
    pub fn waits(&self) -> u32 {
        self.waits
    }

    /// Whether the waits add up to over half an hour.
    pub fn is_exhausted(&self) -> bool {
        self.waited > PATIENCE
    }
}
