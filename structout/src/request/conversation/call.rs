use std::borrow::Cow;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Cache, File};

/// A call that a model made, and what it was told. `Debug` prints neither arguments nor result.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CallRecord {
    pub(crate) id: String,
    /// False if the response gave it no id, so that one was made up here.
    pub(crate) has_own_id: bool,
    pub(crate) name: String,
    pub(crate) arguments: String,
    pub(crate) outcome: Outcome,
    pub(crate) attachments: Vec<File>,
    pub(crate) cache: Option<Cache>,
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Outcome {
    Waiting,
    /// This and the next two are kinds of waiting too.
    Paused,
    NeedsApproval,
    Approved,
    Text(String),
    /// The JSON of an output that is not a string.
    Json(String),
    Error(String),
    /// The error for a call that no handler saw, such as one with invalid arguments.
    NotRun(String),
}

impl CallRecord {
    /// The call's id.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The name that the model called, which may be no tool's.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The arguments as the model wrote them.
    pub fn arguments(&self) -> &str {
        &self.arguments
    }

    /// The output or the error that the model is told, once there is one.
    pub fn result(&self) -> Option<Result<&str, &str>> {
        match &self.outcome {
            Outcome::Waiting | Outcome::Paused | Outcome::NeedsApproval | Outcome::Approved => None,
            Outcome::Text(output) | Outcome::Json(output) => Some(Ok(output)),
            Outcome::Error(message) | Outcome::NotRun(message) => Some(Err(message)),
        }
    }

    /// Whether the call has no result yet.
    pub fn is_waiting(&self) -> bool {
        self.result().is_none()
    }

    /// Whether it waits because its handler [paused](crate::tools::ToolError::pause), and not only
    /// because it came after such a call.
    pub fn is_paused(&self) -> bool {
        self.outcome == Outcome::Paused
    }

    /// Whether it waits for a [decision](crate::Request::needs_approval).
    pub fn needs_approval(&self) -> bool {
        self.outcome == Outcome::NeedsApproval
    }

    /// Whether the result came from your code, so that the call may have had an effect.
    pub fn was_run(&self) -> bool {
        matches!(self.outcome, Outcome::Text(_) | Outcome::Json(_) | Outcome::Error(_))
    }

    /// The result as text. An error starts with `Error: `, for the APIs that have no flag for one.
    pub(crate) fn result_text(&self) -> Cow<'_, str> {
        match self.result().unwrap_or(Ok("")) {
            Ok(output) => output.into(),
            Err(message) => format!("Error: {message}").into(),
        }
    }
}

impl fmt::Debug for CallRecord {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CallRecord")
            .field("id", &self.id)
            .field("name", &self.name)
            .field("was_run", &self.was_run())
            .finish_non_exhaustive()
    }
}

/// Whether a model must call a tool. See [`Request::tool_choice`](crate::Request::tool_choice).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ToolChoice {
    /// The model decides.
    #[default]
    Auto,
    /// The model must not call a tool.
    None,
    /// The model must call some tool. Newer Claude models answer 400 to this.
    Any,
    /// The model must call the tool of this name. Newer Claude models answer 400 to this.
    Named(String),
}
