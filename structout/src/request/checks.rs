//! The part of the builder that is about checks that need more than the value.

use serde::de::DeserializeOwned;
#[cfg(feature = "client")]
use structout_core::shape::Shape;

use crate::read::InfersError;
#[cfg(feature = "client")]
use crate::read::NEEDS_CLONE;
use crate::{IntoCheckError, Request, StructuredOutput};

impl<T: StructuredOutput + DeserializeOwned + 'static, K, M> Request<T, K, M> {
    /// Adds a check of the answer, whose faults the model is told beside those of the type's rules.
    ///
    /// Its error is a text or a [`CheckError`](crate::CheckError). It also gets a value that breaks
    /// a rule, so it must not count on the rules.
    ///
    /// A fault's message goes to the model and into the error's text, so keep secrets out of it.
    ///
    /// A request can have several checks. They run wherever its answer is read: in `send`, at the end of a
    /// stream, in a tool loop, in jobs and batches, in `decode` and in [`parse`](Self::parse). They are not
    /// called for an answer that is no value of the type or that has a wrong choice, nor for a tool's
    /// arguments. An answer is read once, so a check gets the value that you will.
    ///
    /// A check sees the whole value, so after its fault the whole answer is asked for again. A `custom`
    /// function on a part of the type can have only that part asked for.
    ///
    /// ```
    /// #[derive(Debug, serde::Deserialize, structout::StructuredOutput)]
    /// struct Bill { vendor: String }
    ///
    /// let known = ["Acme".to_owned()];
    /// let request = structout::Request::<Bill>::new("claude-opus-5")
    ///     .check(move |bill| if known.contains(&bill.vendor) { Ok(()) } else { Err("unknown vendor") });
    ///
    /// let error = request.parse(r#"{"vendor":"Akme"}"#).unwrap_err();
    /// assert_eq!(error.violations().unwrap().to_string(), "unknown vendor");
    /// ```
    pub fn check<E: IntoCheckError>(
        mut self,
        check: impl Fn(&T) -> Result<(), E> + InfersError<E> + Send + Sync + 'static,
    ) -> Self {
        self.conversation.checks.add(check);
        self
    }

    /// Adds a [`check`](Self::check) that can await, as for a database. Needs the feature `client`.
    ///
    /// The closure is cloned for each answer, and gets a copy of the value. Derive `Clone` on a type
    /// that has a conversion, or a default that can differ each time, as an id does. Only the async
    /// [`Client`](crate::Client) and jobs can run it: anything else refuses the request before it is sent.
    ///
    /// Async checks run after the others, in turn. For a type that is not `Clone`, the copy is the answer read
    /// again, and the type is refused if the two can differ or cannot be compared. A check that is still
    /// running at the client's `deadline` has [failed](crate::CheckError::failed).
    ///
    /// ```
    /// use structout::CheckError;
    /// # #[derive(serde::Deserialize, structout::StructuredOutput)]
    /// # struct Bill { vendor: String }
    /// # #[derive(Clone)] struct Pool;
    /// # impl Pool { async fn has_vendor(&self, _: &str) -> std::io::Result<bool> { Ok(true) } }
    /// # let pool = Pool;
    ///
    /// let request = structout::Request::<Bill>::new("claude-opus-5").check_async(async move |bill: Bill| {
    ///     match pool.has_vendor(&bill.vendor).await? {
    ///         true => Ok(()),
    ///         false => Err(CheckError::at("/vendor", "must be a vendor that we know")),
    ///     }
    /// });
    /// ```
    #[cfg(feature = "client")]
    pub fn check_async<F, E: IntoCheckError>(
        mut self,
        check: impl FnOnce(T) -> F + Clone + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<(), E>> + InfersError<E> + Send + 'static,
        T: Send,
    {
        if T::CLONE.is_none() && T::SHAPE.reachable().any(Shape::has_unseen_part) {
            self.conversation.note_mistake(NEEDS_CLONE.to_owned());
        }
        self.conversation.checks.add_async(check);
        self
    }
}
