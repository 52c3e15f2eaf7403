//! What confidence adds to a turn: the readings that its own is compared with, and a fallback if it is unsure.

use std::borrow::Cow;
use std::time::Duration;

use super::Machine;
use crate::call::Query;
use crate::confidence::agreement;
use crate::tree::Tree;
use crate::{Error, ErrorKind, Reply};

pub(super) struct Poll {
    /// The query whose answer the caller gets. It is asked last, so that its value is the one that the reader
    /// holds and that a stream shows.
    own: Query<'static>,
    wanted: usize,
    /// A reading that gave no value is `None`.
    others: Vec<Option<Tree>>,
}

impl Poll {
    /// Whether the reading under way is only to be compared with.
    pub(super) fn is_open(&self) -> bool {
        self.others.len() < self.wanted
    }

    /// The query of the next reading.
    fn query(&self) -> Query<'static> {
        let mut query = self.own.clone();
        if self.is_open() {
            let mut conversation = query.conversation.into_owned();
            conversation.checks = Default::default();
            conversation.temperature.take_if(|temperature| *temperature == 0.0);
            conversation.fields.remove_fixed_sampling();
            query.conversation = Cow::Owned(conversation);
        }
        query
    }
}

/// What follows a reading that has ended, in place of the turn's end.
pub(super) enum Sequel {
    /// It was one to compare with, and gave this.
    NextReading(Option<Tree>),
    /// Its answer is too unsure, and the fallback at this position is to be asked.
    Fallback(usize),
}

impl Machine {
    /// Starts the turn's readings if it needs any, as it also does once a server has refused log probabilities.
    pub(super) fn open_poll(&mut self) {
        let Some(readings) = self.turn.query.readings().filter(|_| self.poll.is_none()) else {
            return;
        };
        let wanted = readings.saturating_sub(1) as usize;
        let poll =
            self.poll.insert(Poll { own: self.turn.query.clone(), wanted, others: Vec::new() });
        self.turn.query = poll.query();
    }

    pub(super) fn with_agreement(&self, mut reply: Reply<()>) -> Reply<()> {
        if let Some((poll, answer)) =
            self.poll.as_ref().filter(|it| !it.is_open()).zip(reply.tree())
        {
            reply.confidence = agreement(answer, &poll.others);
        }
        reply
    }

    /// `left` is the time until the deadline.
    pub(super) fn sequel(
        &self,
        result: Result<&Reply<()>, &Error>,
        left: Duration,
    ) -> Option<Sequel> {
        use ErrorKind::{Invalid, Refused, Truncated};
        let is_polling = self.poll.as_ref().is_some_and(Poll::is_open);
        match result {
            Ok(reply) if is_polling => Some(Sequel::NextReading(reply.tree().cloned())),
            Err(error) if is_polling && matches!(error.kind(), Invalid | Refused | Truncated) => {
                Some(Sequel::NextReading(None))
            }
            // A reply with no tree is a call of tools.
            Ok(reply) if reply.tree().is_some() && !left.is_zero() => {
                let threshold = self.turn.query.conversation.sureness.threshold?;
                let is_sure = reply.confidence.reaches(threshold, reply.tree()?);
                (!is_sure).then(|| self.route.next_able(&self.turn.query))?.map(Sequel::Fallback)
            }
            _ => None,
        }
    }

    pub(super) fn go_on_with(&mut self, sequel: Sequel) {
        match sequel {
            Sequel::NextReading(reading) => {
                let poll = self.poll.as_mut().expect("it is polling");
                poll.others.push(reading);
                self.turn.move_to(poll.query());
            }
            Sequel::Fallback(position) => {
                self.has_stale_output |= self.turn.has_shown;
                self.fall_back(position);
            }
        }
    }
}
