//! Gives outcomes to a callback that awaits, while the run's calls go on.

use futures_util::future::join;
use futures_util::{Stream, StreamExt};
use tokio::sync::{mpsc, watch};

use super::input::BoxError;
use super::stop::Stop;
use crate::client::call_sendable;
use crate::{Error, ErrorKind};

/// No more inputs are read while this many outcomes wait for the callback.
const MOST_WAITING: usize = 16;

/// Where a run puts its outcomes. Dropping it tells the callback that no more will come.
pub(super) struct Outbox<O> {
    sender: mpsc::UnboundedSender<O>,
    backlog: Backlog,
}

/// The number of outcomes that wait for the callback.
#[derive(Clone)]
pub(super) struct Backlog(watch::Sender<usize>);

pub(super) struct Inbox<O> {
    receiver: mpsc::UnboundedReceiver<O>,
    backlog: Backlog,
}

pub(super) fn channel<O>() -> (Outbox<O>, Backlog, Inbox<O>) {
    let (sender, receiver) = mpsc::unbounded_channel();
    let backlog = Backlog(watch::Sender::new(0));
    (Outbox { sender, backlog: backlog.clone() }, backlog.clone(), Inbox { receiver, backlog })
}

impl<O> Outbox<O> {
    pub(super) fn push(&self, outcome: O) {
        if self.sender.send(outcome).is_ok() {
            self.backlog.0.send_modify(|waiting| *waiting += 1);
        }
    }
}

impl Backlog {
    /// Holds back each of `inputs` until the callback has caught up.
    pub(super) fn throttle<S: Stream>(&self, inputs: S) -> impl Stream<Item = S::Item> + use<S> {
        let turns = futures_util::stream::unfold(self.0.subscribe(), |mut waiting| async {
            _ = waiting.wait_for(|waiting| *waiting < MOST_WAITING).await;
            Some(((), waiting))
        });
        inputs.zip(turns).map(first)
    }
}

fn first<X>((input, ()): (X, ())) -> X {
    input
}

impl<O> Inbox<O> {
    /// Awaits `run`, and `each` for one outcome after another. Its error stops the run.
    pub(super) async fn deliver<R>(
        self,
        run: impl Future<Output = R>,
        stop: &Stop,
        mut each: impl AsyncFnMut(O) -> Result<(), BoxError>,
    ) -> R {
        let Self { mut receiver, backlog } = self;
        let delivery = async {
            while let Some(outcome) = receiver.recv().await {
                if let Err(source) = call_sendable(&mut each, outcome).await {
                    let problem = "the callback has failed";
                    let error = Error::new(ErrorKind::Canceled, problem, "see the error's source");
                    stop.set(error.with_source(source));
                    receiver.close();
                    backlog.0.send_replace(0);
                    return;
                }
                backlog.0.send_modify(|waiting| *waiting -= 1);
            }
        };
        join(run, delivery).await.0
    }
}
