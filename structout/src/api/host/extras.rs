//! Which servers and models take each [`Extra`]. A [`Service`](super::Service) lists those of its
//! API, and this file has the exceptions.

use super::Endpoint;
use crate::request::{Conversation, Extra};

/// The ends of the names of hosts that refuse an extra of their API.
const REFUSING_HOSTS: [(&str, Extra); 3] = [
    (".mistral.ai", Extra::StreamUsage),
    ("aiplatform.googleapis.com", Extra::HostedInvocations),
    (".rep.googleapis.com", Extra::HostedInvocations),
];

/// The first version of GPT that reasons.
const FIRST_TO_REASON: (u8, u8) = (5, 0);

/// The first version of GPT that takes cache breakpoints.
const FIRST_WITH_BREAKPOINTS: (u8, u8) = (5, 6);

/// The words by which a server's error shows that it refuses an extra, in lower case.
const REFUSALS: [(&str, Extra); 8] = [
    ("stream_options", Extra::StreamUsage),
    ("include_usage", Extra::StreamUsage),
    ("encrypted content is not supported", Extra::EncryptedReasoning),
    ("reasoning.encrypted_content", Extra::EncryptedReasoning),
    ("includeserversidetoolinvocations", Extra::HostedInvocations),
    ("include_server_side_tool_invocations", Extra::HostedInvocations),
    ("context circulation is not enabled", Extra::HostedInvocations),
    ("prompt_cache_breakpoint", Extra::Breakpoints),
];

impl Endpoint {
    /// Whether nothing says that the server would refuse `extra` in this conversation.
    pub(crate) fn takes(&self, extra: Extra, conversation: &Conversation) -> bool {
        let model = &*conversation.model;
        let host = || self.base().ok().and_then(|uri| uri.host()).unwrap_or_default();
        let refuses = |&(end, refused): &(&str, _)| {
            refused == extra && host().to_ascii_lowercase().ends_with(end)
        };
        self.service.extras.contains(&extra)
            && !conversation.refused.contains(&extra)
            && !REFUSING_HOSTS.iter().any(refuses)
            && match extra {
                Extra::EncryptedReasoning => reasons(model) != Some(false),
                Extra::Breakpoints => gpt_version(model) >= Some(FIRST_WITH_BREAKPOINTS),
                Extra::StreamUsage | Extra::HostedInvocations => true,
            }
    }

    /// The extra that a response refuses. A host's name or a deployment's does not always tell
    /// what is behind it.
    pub(crate) fn refused_extra(
        &self,
        conversation: &Conversation,
        response: &http::Response<Vec<u8>>,
    ) -> Option<Extra> {
        if !matches!(response.status().as_u16(), 400 | 422) {
            return None;
        }
        let body = String::from_utf8_lossy(response.body()).to_ascii_lowercase();
        let mut named = REFUSALS.into_iter().filter(|(words, _)| body.contains(words));
        named.find_map(|(_, extra)| self.takes(extra, conversation).then_some(extra))
    }
}

/// Whether a model of OpenAI's reasons, if its name tells.
pub(in crate::api) fn reasons(model: &str) -> Option<bool> {
    match model.as_bytes() {
        [b'o', b'1'..=b'9', ..] => Some(true),
        _ => gpt_version(model).map(|version| version >= FIRST_TO_REASON),
    }
}

/// `(5, 6)` for `gpt-5.6-mini`.
fn gpt_version(model: &str) -> Option<(u8, u8)> {
    let rest = model.trim_start_matches("ft:").strip_prefix("gpt-")?;
    let version = rest.split(|c: char| !c.is_ascii_digit() && c != '.').next()?;
    // Azure writes 3.5 without its dot.
    let whole = if version == "35" { ("3", "5") } else { (version, "0") };
    let (major, minor) = version.split_once('.').unwrap_or(whole);
    Some((major.parse().ok()?, minor.parse().ok()?))
}
