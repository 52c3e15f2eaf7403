//! A span for each attempt, with OpenTelemetry's names for generative AI. It holds no prompt, no
//! output and no message that could quote either.

use super::Attempt;
use crate::call::{Query, Response};

pub(super) struct Span(tracing::Span);

impl Span {
    pub(super) fn begin(query: &Query<'_>, attempt: u32) -> Self {
        use tracing::field::Empty;
        let Query { endpoint, conversation, .. } = query;
        let model = conversation.model.as_str();
        let uri = endpoint.base().ok();
        let operation = endpoint.service.protocol.operation();
        Self(tracing::info_span!(
            target: "structout",
            "gen_ai.inference",
            otel.name = format_args!("{operation} {model}"),
            otel.kind = "client",
            otel.status_code = Empty,
            gen_ai.operation.name = operation,
            gen_ai.provider.name = endpoint.service.name,
            gen_ai.request.model = model,
            gen_ai.request.max_tokens = conversation.token_limit().map(i64::from),
            gen_ai.request.temperature = conversation.temperature,
            gen_ai.response.model = Empty,
            gen_ai.response.finish_reasons = Empty,
            gen_ai.usage.input_tokens = Empty,
            gen_ai.usage.output_tokens = Empty,
            gen_ai.usage.cache_read.input_tokens = Empty,
            gen_ai.usage.cache_write.input_tokens = Empty,
            server.address = uri.and_then(http::Uri::host),
            server.port = uri.map(|uri| i64::from(port(uri))),
            http.request.resend_count = i64::from(attempt - 1),
            http.response.status_code = Empty,
            "error.type" = Empty,
        ))
    }

    pub(super) fn answered(&self, query: &Query<'_>, response: &Response) {
        if !self.0.is_disabled() {
            let body = crate::providers::protocol::loose::marking_damage(response.body());
            let reason = query.protocol().read_body(&body).ok().and_then(|it| it.stop_reason);
            self.0.record("gen_ai.response.finish_reasons", reason.as_deref());
        }
    }

    pub(super) fn end(
        self,
        attempt: &Attempt<'_>,
        usage: Option<crate::Usage>,
        model: Option<&str>,
    ) {
        // OpenTelemetry has no unsigned numbers, and would make text of one.
        let count = |tokens: u64| i64::try_from(tokens).ok();
        if let Some(usage) = usage {
            self.0
                .record("gen_ai.usage.input_tokens", count(usage.input_tokens))
                .record("gen_ai.usage.output_tokens", count(usage.output_tokens))
                .record("gen_ai.usage.cache_read.input_tokens", count(usage.cache_read_tokens))
                .record("gen_ai.usage.cache_write.input_tokens", count(usage.cache_write_tokens));
        }
        self.0
            .record("gen_ai.response.model", model)
            .record(
                "http.response.status_code",
                attempt.status.map(|status| i64::from(status.as_u16())),
            )
            .record("error.type", attempt.error.map(|error| error.kind().as_str()))
            .record("otel.status_code", attempt.error.map(|_| "ERROR"));
    }
}

/// OpenTelemetry wants a port wherever there is an address.
fn port(uri: &http::Uri) -> u16 {
    uri.port_u16().unwrap_or(if uri.scheme_str() == Some("http") { 80 } else { 443 })
}
