//! Remembers the secrets that an authorizing function has added to recent requests, so that they
//! can be taken out of the responses' errors.

use std::borrow::Cow;
use std::collections::{HashSet, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::error::secrets::without;

/// The secrets of this many requests are kept. Requests with the same secrets count as one.
const REMEMBERED: usize = 32;

/// The secrets of one request.
type Added = Arc<[String]>;

#[derive(Default)]
pub(crate) struct Recent {
    /// The secrets of the last request that this clone made. Each call of a client has its own
    /// clone, so no number of other calls can push these out.
    own: Mutex<Added>,
    /// The secrets of all clones' requests, newest first. All are looked for, as `decode` is not
    /// told which HTTP request a response answers.
    shared: Arc<Mutex<VecDeque<Added>>>,
}

impl Recent {
    pub(super) fn note<'a>(&self, secrets: impl Iterator<Item = &'a str>) {
        let added: Added = secrets.map(str::to_owned).collect();
        *lock(&self.own) = Arc::clone(&added);
        let mut shared = lock(&self.shared);
        shared.retain(|known| *known != added);
        shared.push_front(added);
        shared.truncate(REMEMBERED);
    }

    pub(super) fn redact<'a>(&self, message: &'a str) -> Cow<'a, str> {
        let mut requests = vec![Arc::clone(&lock(&self.own))];
        requests.extend(lock(&self.shared).iter().cloned());
        let mut seen = HashSet::new();
        // `Bearer abc` is noted after its part `abc`, and must be blanked out first.
        let secrets = requests.iter().flat_map(|added| added.iter().rev()).map(String::as_str);
        secrets.filter(|secret| seen.insert(*secret)).fold(message.into(), without)
    }
}

impl Clone for Recent {
    fn clone(&self) -> Self {
        Self { own: Mutex::new(Arc::clone(&lock(&self.own))), shared: Arc::clone(&self.shared) }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
