//! How many calls a job runs at once. It starts small and doubles, as TCP's slow start does, so that
//! a server with a low limit is not met with hundreds of requests that it must refuse.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::{Sleep, sleep};

const FIRST_SIZE: usize = 25;
/// A full window doubles after this time, in which any 429s have come, or after two answers for each
/// of its places.
const DOUBLING_TIME: Duration = Duration::from_secs(3);

pub(super) struct Window {
    size: usize,
    most: usize,
    answers: usize,
    timer: Option<Pin<Box<Sleep>>>,
}

impl Window {
    pub(super) fn new(most: usize) -> Self {
        let most = most.min(Semaphore::MAX_PERMITS);
        Self { size: most.min(FIRST_SIZE), most, answers: 0, timer: None }
    }

    pub(super) fn size(&self) -> usize {
        self.size
    }

    pub(super) fn most(&self) -> usize {
        self.most
    }

    /// Takes one of the `places`. It wakes the task when the window grows, and not when a call ends.
    pub(super) fn poll_place(
        &mut self,
        places: &Arc<Semaphore>,
        context: &mut Context<'_>,
    ) -> Poll<OwnedSemaphorePermit> {
        loop {
            match Arc::clone(places).try_acquire_owned() {
                Ok(place) => return Poll::Ready(place),
                Err(_) if self.size == self.most => return Poll::Pending,
                Err(_) => {}
            }
            let timer = self.timer.get_or_insert_with(|| Box::pin(sleep(DOUBLING_TIME)));
            ready!(timer.as_mut().poll(context));
            self.double(places);
        }
    }

    pub(super) fn add_answer(&mut self, places: &Semaphore) {
        self.answers += 1;
        if self.answers >= 2 * self.size {
            self.double(places);
        }
    }

    fn double(&mut self, places: &Semaphore) {
        let more = self.size.min(self.most - self.size);
        places.add_permits(more);
        *self = Self { size: self.size + more, most: self.most, answers: 0, timer: None };
    }
}
