//! The settings that Claude refuses together, and the API version that a temperature needs.

use super::Messages;
use crate::Error;
use crate::providers::protocol::plan::Plan;

const HIGHEST_TEMPERATURE: f64 = 1.0;

/// From this version on, the API refuses every one of `SAMPLING_FIELDS`.
const VERSION_WITHOUT_SAMPLING: &str = "2026-10-21";
const VERTEX_VERSION_WITH_SAMPLING: &str = "vertex-2023-10-16";
const SAMPLING_FIELDS: [&str; 3] = ["temperature", "top_p", "top_k"];

/// Checks the settings for Messages or Converse. `thinking_path` leads to the field in which the
/// user may have turned thinking on.
pub(crate) fn check(plan: &Plan<'_>, thinking_path: &[&str]) -> Result<(), Error> {
    plan.check_effort()?;
    plan.check_temperature(HIGHEST_TEMPERATURE)?;
    let fields = &plan.conversation.fields;
    let thinking = fields.text_at(&[thinking_path, &["type"]].concat());
    let budget = fields.value_at::<u32>(&[thinking_path, &["budget_tokens"]].concat());
    // A budget above a limit that the user has set can be meant for interleaved thinking.
    let default_limit =
        plan.profile.default_max_tokens.filter(|_| plan.conversation.token_limit().is_none());
    let has_own_temperature = plan.conversation.temperature.is_some_and(|it| it != 1.0);
    let (problem, next_step) = match thinking.as_deref() {
        Some("enabled" | "adaptive") if has_own_temperature => {
            ("Claude takes no temperature but 1 while it thinks", "remove it, or the thinking")
        }
        Some("enabled") if !plan.profile.takes_thinking_budget => {
            ("this Claude model takes no thinking budget", "use the type `adaptive`, or an effort")
        }
        Some("enabled") if budget.zip(default_limit).is_some_and(|(it, limit)| it >= limit) => {
            ("the thinking budget is not below the default token limit", "raise max_tokens")
        }
        Some("enabled") if plan.forces_a_call() => (
            "Claude takes no forced tool choice beside a thinking budget",
            "use ToolChoice::Auto, or remove the thinking",
        ),
        _ => return Ok(()),
    };
    Err(Error::bad_request(problem, next_step))
}

/// Refuses a temperature beside an API version of the user's that has none.
pub(super) fn check_version(protocol: &Messages, plan: &Plan<'_>) -> Result<(), Error> {
    let conversation = plan.conversation;
    let version = if protocol.on_vertex {
        conversation.fields.text_at(&["anthropic_version"])
    } else {
        let header = conversation.headers.get("anthropic-version");
        header.and_then(|value| value.to_str().ok()).map(str::to_owned)
    };
    let lacks_sampling = |version: String| {
        !version.starts_with("vertex-") && version.as_str() >= VERSION_WITHOUT_SAMPLING
    };
    if conversation.temperature.is_some() && version.is_some_and(lacks_sampling) {
        return Err(Error::bad_request(
            format!(
                "Anthropic's API takes no temperature from version {VERSION_WITHOUT_SAMPLING} on"
            ),
            "remove the temperature, or leave the version to structout",
        ));
    }
    Ok(())
}

/// The newest API version on Vertex AI that takes this request.
pub(super) fn vertex_version(plan: &Plan<'_>) -> &'static str {
    let conversation = plan.conversation;
    let samples = conversation.temperature.is_some()
        || SAMPLING_FIELDS.iter().any(|key| conversation.fields.get(key).is_some());
    if samples { VERTEX_VERSION_WITH_SAMPLING } else { VERSION_WITHOUT_SAMPLING }
}
