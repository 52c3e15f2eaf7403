//! The part of the builder that asks how sure the model is.

use crate::Request;

/// How a request asks for confidence.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sureness {
    pub(crate) is_asked: bool,
    /// How many readings are to be compared, even where there are probabilities.
    pub(crate) readings: Option<u32>,
    /// An answer that is less sure than this goes to the next fallback.
    pub(crate) threshold: Option<f64>,
}

impl<T, K, M> Request<T, K, M> {
    /// Has the reply say [how sure](crate::Reply::confidence) the model was of each value. Needs the default
    /// feature `confidence`.
    ///
    /// | API | A value's confidence is |
    /// |---|---|
    /// | Chat, Responses, Gemini, compatible servers | The probability of its own tokens, without those of its key |
    /// | A decision API, asked or not | The probability of the answer that was picked |
    /// | Claude and Bedrock, and any with tags or plain text | The [agreement](Self::with_agreement) of three readings, at three times the cost |
    ///
    /// A probability ranks values, and is not the chance that one is right. To turn it into an error rate,
    /// get a threshold from an evaluation's report. It is `None` if the server sends no log probabilities, if
    /// the JSON had to be repaired, and for a field that the model left out. The token that ends a number or a
    /// list is not its own, so the chance that it would have gone on does not count.
    ///
    /// When the model is asked again, a value is no surer than an equal one of its field was before. If an
    /// earlier answer had no probabilities, nothing is known.
    ///
    /// ```
    /// # #[cfg(feature = "blocking")] {
    /// use structout::{Request, api, blocking::Client, testing::Script};
    /// # #[derive(serde::Deserialize, structout::StructuredOutput)]
    /// # struct Route { team: String }
    ///
    /// let script = Script::new().answer_in_tokens([(r#"{"team":"#, 1.0), (r#""web"}"#, 0.5)]);
    /// let client = Client::new(api::OpenAiChat::new("key")).transport(script);
    ///
    /// let request = Request::<Route>::new("gpt-5.6-terra").user("The site is down.");
    /// assert_eq!(client.send(&request.with_confidence())?.confidence("/team"), Some(0.5));
    /// # }
    /// # Ok::<(), structout::Error>(())
    /// ```
    pub fn with_confidence(mut self) -> Self {
        self.conversation.sureness.is_asked = true;
        self.with_tree()
    }

    /// As [`with_confidence`](Self::with_confidence), but on any API it is the share of so many independent
    /// readings that have the value. Lists are matched in any order, as an evaluation matches them.
    ///
    /// A client makes the readings one after another, and the reply has the last one's value, with the usage
    /// of all. One that is refused, cut off or invalid agrees with nothing, and one with more items lowers the
    /// list's confidence. The others are made without a seed or a temperature of 0, with which they would agree
    /// whatever they said.
    ///
    /// It is an error with fewer than two readings, with tools, in a batch, on a decision API, and from
    /// [`encode`](crate::api::Api::encode), which makes one request.
    pub fn with_agreement(mut self, readings: u32) -> Self {
        if readings < 2 {
            self.conversation.note_mistake("agreement takes at least two readings".to_owned());
        }
        self.conversation.sureness.readings = Some(readings);
        self.with_confidence()
    }

    /// Asks [with confidence](Self::with_confidence), and has a client send the request on to its next
    /// fallback if any value is less sure than `threshold`, or of unknown confidence. So a cheap model can do the
    /// easy inputs.
    ///
    /// The last model's answer is given however sure it is, and [`answered_by`](crate::Reply::answered_by)
    /// says whose it is. If that model fails, so does the call. Batches have no fallbacks.
    pub fn fall_back_below(mut self, threshold: f64) -> Self {
        if !(0.0..=1.0).contains(&threshold) {
            self.conversation.note_mistake("a threshold is from 0 to 1".to_owned());
        }
        self.conversation.sureness.threshold = Some(threshold);
        self.with_confidence()
    }
}
