//! The codes and phrases by which hosts say what went wrong. Each is looked for in every host's
//! errors, as a gateway passes on the words of the host behind it.

use http::StatusCode;

use super::causes::{
    AUTH, BILLING, CREDIT, DISCARDED, FORMAT_DISALLOWED, NO_FORMAT, QUOTA, SCHEMA, TOO_LARGE,
};
use crate::providers::protocol::completion::{Cause, REFUSED};

/// The ways in which hosts report one cause.
pub(super) struct Signs {
    pub(super) cause: Cause,
    /// A code counts under any status.
    pub(super) codes: &'static [&'static str],
    /// The statuses under which a phrase counts.
    pub(super) statuses: &'static [u16],
    /// Pieces of a message, in lower case and without quotation marks.
    pub(super) phrases: &'static [&'static str],
}

/// The statuses under which hosts say that money has run out, besides 402, which says it alone. A
/// 400 has phrases of its own, as it can quote a prompt that is about money.
const MONEY_STATUSES: &[u16] = &[401, 403, 412, 429];

/// Vertex AI says this of an output format or a strict tool, until a policy allows them for Claude.
pub(crate) const STRUCTURED_OUTPUT_DISALLOWED: &str = "disallowed feature structured_outputs";

/// All that Gemini says of many mistakes, a schema that is past its budgets among them.
pub(super) const NO_REASON: &str = "request contains an invalid argument";

/// The signs of each cause. The first that matches wins, so the schema comes last, as messages
/// about other things mention it.
pub(super) const ALL: &[Signs] = &[
    Signs {
        cause: QUOTA,
        codes: &[
            // Anthropic
            "contract_spend_limit_reached",
            "enforced_spend_limit_reached",
            // OpenAI
            "api_key_spend_limit_exceeded",
            "billing_hard_limit_reached",
            "insufficient_quota",
            "organization_spend_limit_exceeded",
            "organization_usage_limit_exceeded",
            "project_spend_limit_exceeded",
            "usage_limit_exceeded",
            // LiteLLM
            "budget_exceeded",
            // Groq
            "blocked_api_access",
            // Moonshot
            "exceeded_current_quota_error",
        ],
        statuses: MONEY_STATUSES,
        phrases: &[
            "api usage limits",         // Anthropic
            "spending cap",             // Gemini
            "spend cap",                // Gemini, gateways
            "spending limit",           // xAI, Fireworks
            "spend limit",              // Anthropic, OpenAI, Groq
            "billing hard limit",       // OpenAI
            ", limit: 0",               // Gemini, for a model that is not free
            "key limit exceeded",       // OpenRouter
            "budget has been exceeded", // LiteLLM
            "exceeded your monthly",    // Hugging Face, GitHub
            "over budget",              // LiteLLM
            "per-day",                  // OpenRouter
            // Gateways
            "daily usage limit",
            "insufficient quota",
            "insufficient_quota",
            "monthly quota",
            "monthly usage limit",
            "weekly usage limit",
        ],
    },
    Signs {
        cause: CREDIT,
        codes: &[
            "credit_balance_exhausted", // OpenAI
            "Arrearage",                // Alibaba
            // Gateways
            "insufficient_balance",
            "insufficient_credits",
            "insufficient_funds",
            "insufficient_user_quota",
        ],
        statuses: MONEY_STATUSES,
        phrases: &[
            "credit balance is too low",  // Anthropic
            "no credits",                 // OpenAI
            "credits are depleted",       // Gemini
            "used all available credits", // xAI
            "have any credits",           // xAI
            "insufficient balance",       // Z.ai, DeepSeek, Moonshot
            "balance is insufficient",    // SiliconFlow
            "余额不足",                   // Z.ai, gateways
            "included credits",           // Hugging Face
            "insufficient credit",        // OpenRouter
            "credit limit",               // Together
            // Gateways
            "balance is exhausted",
            "credits exhausted",
            "credits have been exhausted",
            "insufficient funds",
            "out of credit",
            "out of funds",
        ],
    },
    Signs {
        cause: BILLING,
        codes: &[
            "billing_error",      // Anthropic
            "billing_not_active", // OpenAI
            "BILLING_DISABLED",   // Google
        ],
        statuses: MONEY_STATUSES,
        // Gemini's ordinary rate limit says "check your plan and billing details", so the word
        // "billing" alone is no sign.
        phrases: &[
            // Google
            "billing to be enabled",
            "billing has been disabled",
            "billing is disabled",
            "billing is not enabled",
            "billing has not been enabled",
            "billing account for",
            "billing account is",
            "enable billing on your project",
            "account is not active",      // OpenAI
            "payment instrument",         // Bedrock
            "payment method is required", // Gateways
            "payment required",           // Gateways
        ],
    },
    Signs {
        cause: QUOTA,
        codes: &[],
        statuses: &[400],
        phrases: &[
            "usage limits",             // Anthropic
            "billing hard limit",       // OpenAI
            "budget has been exceeded", // LiteLLM
        ],
    },
    Signs {
        cause: CREDIT,
        codes: &[],
        statuses: &[400],
        phrases: &[
            "credit balance is too low",  // Anthropic
            "used all available credits", // xAI
            "insufficient balance",       // Z.ai
        ],
    },
    Signs {
        cause: BILLING,
        codes: &[],
        statuses: &[400],
        phrases: &["enable billing on your project", "billing to be enabled"], // Google
    },
    Signs {
        cause: AUTH,
        codes: &[
            // Gemini
            "API_KEY_INVALID",
            // Anthropic
            "claude_code_key_creator_not_member",
            "cmek_key_disabled",
            "cmek_key_network_blocked",
            "cmek_not_approved",
            "organization_on_hold",
        ],
        statuses: &[400],
        phrases: &[
            "api key not valid", // Gemini
            "incorrect api key", // xAI
        ],
    },
    Signs {
        cause: TOO_LARGE,
        codes: &[
            // OpenAI
            "context_length_exceeded",
            // Anthropic
            "document_text_limit_exceeded",
            "request_json_values_limit_exceeded",
            // llama.cpp
            "exceed_context_size_error",
        ],
        // Local servers and gateways report this with a 500 or a 502, though a retry would fail
        // again.
        statuses: &[400, 422, 500, 502],
        phrases: &[
            "maximum context length",               // OpenAI, Mistral, OpenRouter, vLLM
            "exceeds the context window",           // OpenAI
            "prompt is too long",                   // Anthropic
            "exceed context limit",                 // Anthropic
            "exceeds the maximum number of tokens", // Gemini
            "input is too long",                    // Bedrock
            "input tokens exceed",                  // Bedrock, OpenAI
            "maximum prompt length",                // xAI
            "reduce the length of the messages",    // Groq
            "exceeds the available context size",   // llama.cpp
            "greater than the context length",      // LM Studio
            "exceeded model token limit",           // Moonshot
        ],
    },
    // OpenAI says this of a request that alone is over the tokens allowed in a minute.
    Signs { cause: TOO_LARGE, codes: &[], statuses: &[429], phrases: &["request too large"] },
    Signs {
        cause: REFUSED,
        codes: &[
            // Azure
            "content_filter",
            // OpenAI
            "bio_policy",
            "content_policy_violation",
            "cyber_policy",
            "image_content_policy_violation",
            "misalignment_policy_violation",
        ],
        statuses: &[400, 403],
        phrases: &[
            "blocked by content filtering", // Anthropic
            "prompt was flagged",           // OpenAI
            "input was flagged",            // OpenRouter
        ],
    },
    Signs {
        cause: DISCARDED,
        codes: &["json_validate_failed", "output_parse_failed", "tool_use_failed"], // Groq
        statuses: &[400, 424, 500, 502],
        phrases: &[
            "produced invalid sequence",   // Bedrock
            "failed_generation",           // Groq
            "tool call validation failed", // Groq
            "error parsing tool call",     // Ollama
        ],
    },
    Signs {
        cause: FORMAT_DISALLOWED,
        codes: &[],
        statuses: &[400, 403],
        phrases: &[STRUCTURED_OUTPUT_DISALLOWED],
    },
    Signs {
        cause: NO_FORMAT,
        codes: &[],
        statuses: &[400, 422],
        phrases: &[
            "response_format type is unavailable", // DeepSeek
            "json_schema is unavailable",          // DeepSeek
            "json_schema is not supported",        // OpenAI
            "does not support response format",    // Groq
            "does not support output format",      // Anthropic
            "json mode is not enabled",            // Gemini
            "output_config.format: extra inputs",  // Bedrock
            "doesnt support the outputconfig",     // Bedrock
            // Compatible servers
            "does not support structured output",
            "response_format is not supported",
            "response_format: extra inputs",
        ],
    },
    Signs {
        cause: SCHEMA,
        codes: &["invalid_function_parameters", "invalid_json_schema"], // OpenAI
        statuses: &[400, 422],
        phrases: &[
            "schema",
            "grammar",
            // Anthropic
            "for anyof",
            "strict tools",
            " type, propert",
            "unsupported regex",
            // OpenAI
            "$ref cannot have keywords",
            "is not a valid format",
            "levels of nesting exceeds",
            "parameters exceeds limit",
            "strict=true",
            // Gemini
            "ref loops",
        ],
    },
];

/// The phrases that say that a schema was rejected for its size. Putting it in the prompt can then
/// succeed.
pub(super) const COMPLEXITY: &[&str] =
    &["too complex", "grammar is too large", "too many states", "nesting depth"];

/// Part of the id of a daily Gemini quota, which a retry would find still spent.
pub(super) const DAILY_QUOTA: &str = "PerDay";

/// What Groq gives in place of a discarded output that the token limit cut off.
pub(super) const CUT_OFF_OUTPUT: &str = "max completion tokens reached";

/// Where an error has its codes, the most specific first.
pub(super) const CODE_POINTERS: &[&str] =
    &["/details/error_code", "/details/0/reason", "/code", "/status", "/type"];

/// Where AWS has an error's code, which a colon and more may follow.
pub(super) const CODE_HEADER: &str = "x-amzn-errortype";

/// Where an error that came inside a 200 has its real status: OpenRouter's, then Groq's.
pub(super) const STATUS_POINTERS: &[&str] = &["/code", "/status_code"];

/// Where an error has its reason: most hosts', AWS's other spelling, FastAPI's, then Bedrock's and
/// OpenRouter's for the host behind them.
pub(super) const REASON_POINTERS: &[&str] =
    &["/message", "/Message", "/detail", "/originalMessage", "/metadata/raw"];

/// Where Groq puts an output that it discarded.
pub(super) const OUTPUT_POINTER: &str = "/failed_generation";

/// Codes that stand in for the status when the error came inside a 200.
pub(crate) fn status_of(code: &str) -> Option<StatusCode> {
    Some(match code {
        "rate_limit_exceeded" | "rate_limit_error" | "slow_down" => StatusCode::TOO_MANY_REQUESTS,
        "authentication_error" | "permission_error" | "invalid_api_key" => StatusCode::UNAUTHORIZED,
        "billing_error" => StatusCode::PAYMENT_REQUIRED,
        "not_found_error" | "model_not_found" => StatusCode::NOT_FOUND,
        "request_too_large" => StatusCode::PAYLOAD_TOO_LARGE,
        "timeout_error" | "request_timeout" | "vector_store_timeout" => StatusCode::GATEWAY_TIMEOUT,
        "ThrottlingException" => StatusCode::TOO_MANY_REQUESTS,
        "ModelTimeoutException" => StatusCode::REQUEST_TIMEOUT,
        "data_residency_mismatch" | "ValidationException" => StatusCode::BAD_REQUEST,
        // Responses has a dozen codes for an image that it cannot use.
        _ if code.starts_with("invalid_") || code.split('_').any(|word| word == "image") => {
            StatusCode::BAD_REQUEST
        }
        _ => return None,
    })
}
