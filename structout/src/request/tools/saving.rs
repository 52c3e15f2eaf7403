//! The part of the builder that has a tool loop save its history at each step.

use std::sync::Arc;

use super::{Callable, History};
use crate::Request;
use crate::request::conversation::Saver;

type Saved = Result<(), Box<dyn std::error::Error + Send + Sync>>;

impl<T, K: Callable, M> Request<T, K, M> {
    /// Has the tool loop give its history to `save` before a turn's first call runs, and after each result.
    ///
    /// Whatever then ends the loop, a dropped future or a crash too, [resuming](Self::resume) the last
    /// history repeats only the calls that were running. They come with the
    /// [ids](Self::with_call_ids) that they had. An error of `save` stops the loop with the kind
    /// [`Tool`](crate::ErrorKind::Tool). The final answer is in the reply's history.
    ///
    /// ```no_run
    /// # #[derive(serde::Deserialize, structout::Tools)]
    /// # enum Desk { /** Send money back. */ Refund { cents: u32 } }
    /// let request = structout::Request::text("claude-opus-5").tools::<Desk>().save_with(|history| {
    ///     // A rename replaces the old file whole, so a crash leaves one or the other.
    ///     std::fs::write("desk.new", serde_json::to_vec(history)?)?;
    ///     Ok(std::fs::rename("desk.new", "desk.json")?)
    /// });
    /// ```
    pub fn save_with(mut self, save: impl Fn(&History) -> Saved + Send + Sync + 'static) -> Self {
        let save = Arc::new(move |history| Box::pin(std::future::ready(save(&history))) as _);
        self.conversation.hooks.saver = Some(Saver { save, is_async: false });
        self
    }

    /// As [`save_with`](Self::save_with), for a function that awaits. It is cloned for each step. Only
    /// the async [`Client`](crate::Client) can run it, which needs the feature `client`.
    #[cfg(feature = "client")]
    pub fn save_with_async<F: Future<Output = Saved> + Send + 'static>(
        mut self,
        save: impl FnOnce(History) -> F + Clone + Send + Sync + 'static,
    ) -> Self {
        let save = Arc::new(move |history| Box::pin(save.clone()(history)) as _);
        self.conversation.hooks.saver = Some(Saver { save, is_async: true });
        self
    }
}
