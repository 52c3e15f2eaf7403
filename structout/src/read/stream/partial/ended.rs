//! The text of a value that is whole. A partial leaves out what does not fit its type, so the user's
//! code is given a value that is read from this text, and never one that is rebuilt from a partial.

use std::sync::{Arc, OnceLock};

use structout_core::json::{self, Document};

use crate::read::choices::Choices;
use crate::read::context::{Context, Markers};
use crate::read::guide::{Holder, Pass, rewritten};

/// A whole value as the model wrote it, with what it takes to read that later.
#[doc(hidden)]
pub struct Written {
    pub(in crate::read) text: Box<str>,
    pub(in crate::read) holder: Holder,
    pub(in crate::read) choices: Choices,
    pub(in crate::read) markers: Markers,
    /// What the value's own `Serialize` gave, which is kept so that a default's id stays the same.
    pub(in crate::read) serialized: OnceLock<Option<String>>,
}

impl Written {
    /// The JSON that serde would be given, unless `pass` finds a fault.
    pub(super) fn plain(&self, pass: Pass) -> Option<Document> {
        let context = Context::strict(&self.choices).marked(self.markers);
        rewritten(json::parse(&self.text).ok()?.root(), self.holder, &context, pass)
    }
}

/// What a struct's partial knows once it is whole. It is empty until then, and stays so for a struct
/// that none of the user's code shows.
#[doc(hidden)]
#[derive(Clone, Default)]
pub struct Ended(pub(super) Option<Arc<Written>>);
