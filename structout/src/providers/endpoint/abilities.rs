//! The exceptions to the abilities that a [`Service`](super::Service) lists.

use super::Endpoint;
use crate::providers::protocol::failure::STRUCTURED_OUTPUT_DISALLOWED;
use crate::providers::protocol::model::Profile;
use crate::request::conversation::{Abilities, Ability, Conversation, Recovery};

/// The hosts that lack an ability which their API usually has, by the end of the host's name.
const LACKING_HOSTS: [(&str, Ability); 4] = [
    (".mistral.ai", Ability::StreamUsage),
    (".mistral.ai", Ability::AnyCallIds),
    ("aiplatform.googleapis.com", Ability::HostedInvocations),
    (".rep.googleapis.com", Ability::HostedInvocations),
];

/// Bedrock says this with the status 403. Every other phrase in `REFUSALS` comes with 400 or 422.
const NO_CACHING: &str = "did not allow prompt caching";

/// The words by which a server's error shows that it lacks an ability, in lower case.
const REFUSALS: [(&str, Ability); 23] = [
    ("logprobs", Ability::Probabilities),
    ("stream_options", Ability::StreamUsage),
    ("include_usage", Ability::StreamUsage),
    ("encrypted content is not supported", Ability::EncryptedReasoning),
    ("reasoning.encrypted_content", Ability::EncryptedReasoning),
    ("includeserversidetoolinvocations", Ability::HostedInvocations),
    ("include_server_side_tool_invocations", Ability::HostedInvocations),
    ("context circulation is not enabled", Ability::HostedInvocations),
    ("prompt_cache_breakpoint", Ability::Breakpoints),
    ("extraneous key [cachepoint]", Ability::Breakpoints),
    ("support the cachepoint field", Ability::Breakpoints),
    ("remove the invalid cache point", Ability::Breakpoints),
    ("extended ttl prompt caching is only supported", Ability::Breakpoints),
    (NO_CACHING, Ability::Breakpoints),
    ("strict: extra inputs", Ability::StrictTools),
    ("support the strict field", Ability::StrictTools),
    (STRUCTURED_OUTPUT_DISALLOWED, Ability::StrictTools),
    ("function tools with reasoning", Ability::ToolsWhileReasoning),
    ("function calling with a response mime type", Ability::SchemasWithTools),
    ("0-9, with a length of 9", Ability::AnyCallIds),
    ("in the thinking mode must be passed back", Ability::CallsWithoutThinking),
    ("missing `reasoning_content` field", Ability::CallsWithoutThinking),
    ("reasoning_content is missing", Ability::CallsWithoutThinking),
];

/// The words by which a server's error shows that it cannot read the thinking in an earlier turn.
/// Newer Claude models sign the system text and the tools too, so changing either has this effect.
const UNREADABLE_THINKING: [&str; 14] = [
    // Anthropic
    "invalid `signature` in `thinking`",
    "bound to a different conversation",
    "invalid `data` in `redacted_thinking`",
    // Bedrock
    "cannot contain reasoning content",
    "support the reasoningcontent",
    "thinking.signature: field required",
    // OpenAI
    "invalid_encrypted_content",
    "encrypted content could not be decrypted",
    // Gemini
    "corrupted thought signature",
    "invalid thought signature",
    "thought signature is not valid",
    // Groq and Cerebras, and Mistral
    "reasoning_content' is unsupported",
    "reasoning_details' is unsupported",
    r#""assistant","reasoning"#,
];

impl Endpoint {
    /// The service's abilities, less those that the host or the model is known to lack and those
    /// that the server has refused in this conversation.
    pub(crate) fn abilities(&self, conversation: &Conversation) -> Abilities {
        let host =
            self.base().ok().and_then(|uri| uri.host()).unwrap_or_default().to_ascii_lowercase();
        let by_host = LACKING_HOSTS.into_iter().filter(|(end, _)| host.ends_with(end));
        let by_model = self.service.protocol.model_lacks(Profile::of(&conversation.model));
        by_host
            .fold(self.service.abilities, |all, (_, one)| all.without(one))
            .less(by_model)
            .less(Abilities::only_if(
                !self.service.protocol.has_probabilities(),
                Ability::Probabilities,
            ))
            .less(conversation.refused.abilities)
    }

    /// Finds in an error response an ability that the server lacks, or that it cannot read earlier
    /// thinking. The name of a host or a deployment does not always tell what is behind it. Only
    /// the abilities in `used` count, as giving up another would not change the request.
    pub(crate) fn lacked(
        conversation: &Conversation,
        used: Abilities,
        response: &http::Response<Vec<u8>>,
    ) -> Option<Recovery> {
        let text = || String::from_utf8_lossy(response.body()).to_ascii_lowercase();
        let body = match response.status().as_u16() {
            400 | 422 => text(),
            403 => Some(text()).filter(|body| body.contains(NO_CACHING))?,
            _ => return None,
        };
        let named = REFUSALS.into_iter().filter(|(words, _)| body.contains(words));
        let lacked = named.map(|(_, one)| one).find(|one| used.has(*one));
        let has_thinking = conversation.history.messages.iter().any(|it| it.original().is_some());
        let is_unreadable =
            has_thinking && UNREADABLE_THINKING.iter().any(|words| body.contains(words));
        lacked.map(Recovery::DoWithout).or(is_unreadable.then_some(Recovery::ForgetThinking))
    }
}
