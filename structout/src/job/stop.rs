//! The signal that ends a run.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::sync::watch;

use crate::{Error, ErrorKind};

/// Whether a job has been canceled. All its clones and runs share one.
pub(super) type Canceled = Arc<watch::Sender<bool>>;

/// Once this is set, or the job is canceled, the run sends nothing more.
#[derive(Clone)]
pub(super) struct Stop {
    canceled: Canceled,
    reason: Arc<Mutex<Option<Error>>>,
}

impl Stop {
    pub(super) fn new(canceled: &Canceled) -> Self {
        Self { canceled: Arc::clone(canceled), reason: Arc::default() }
    }

    fn reason(&self) -> MutexGuard<'_, Option<Error>> {
        self.reason.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Stops the run. The first reason is the one that counts.
    pub(super) fn set(&self, reason: Error) {
        self.reason().get_or_insert(reason);
        self.canceled.send_modify(|_| ());
    }

    pub(super) fn has_reason(&self) -> bool {
        self.reason().is_some()
    }

    pub(super) fn is_canceled(&self) -> bool {
        *self.canceled.borrow()
    }

    pub(super) fn is_due(&self) -> bool {
        self.is_canceled() || self.has_reason()
    }

    /// Fails once a reason is set. The run then ends with that reason, and not with this error.
    pub(super) fn check(&self) -> Result<(), Error> {
        if self.has_reason() { Err(canceled()) } else { Ok(()) }
    }

    pub(super) async fn wait(&self) {
        let mut receiver = self.canceled.subscribe();
        _ = receiver.wait_for(|is_canceled| *is_canceled || self.has_reason()).await;
    }

    pub(super) fn take_reason(&self) -> Option<Error> {
        self.reason().take()
    }
}

pub(super) fn canceled() -> Error {
    Error::new(ErrorKind::Canceled, "it was canceled", "run it again to go on")
}
