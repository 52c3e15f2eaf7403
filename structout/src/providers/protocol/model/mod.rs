//! What each model takes. `table.rs` has the facts, and is the only place that names a model.

mod name;
mod table;

use self::name::Name;
pub(crate) use self::name::{is_claude, names_its_version};

/// The token limit for a Claude whose request sets none. Thinking counts towards it.
pub(crate) const DEFAULT_MAX_TOKENS: u32 = 16_000;

/// What a request to one model may hold, on whichever host.
pub(crate) struct Profile {
    pub(crate) temperature: Temperature,
    pub(crate) effort: EffortForm,
    pub(crate) reasoning: Reasoning,
    /// The token limit of a request that sets none, where the API's own is too low or is absent.
    pub(crate) default_max_tokens: Option<u32>,
    /// Whether a tool choice can force a call.
    pub(crate) takes_forced_calls: bool,
    /// Whether Claude takes thinking of the type `enabled`, and not only `adaptive`.
    pub(crate) takes_thinking_budget: bool,

    /// Whether the Claude API enforces a schema that is past the published budgets.
    pub(crate) takes_large_schemas: bool,

    pub(crate) chat_tools: ChatTools,
    /// Whether OpenAI's APIs take cache breakpoints.
    pub(crate) takes_openai_breakpoints: bool,
    /// Whether Responses' `instructions` count towards the cached start of the prompt.
    pub(crate) caches_instructions: bool,

    /// Whether Gemini takes tools beside a JSON format.
    pub(crate) takes_tools_beside_json: bool,
    /// Whether Gemini refuses an earlier call that has no thought signature.
    pub(crate) demands_thought_signatures: bool,
    /// Whether Gemini takes files in a tool's result.
    pub(crate) takes_files_in_results: bool,

    #[cfg_attr(not(feature = "bedrock"), expect(dead_code))]
    pub(crate) converse_style: ConverseStyle,
}

impl Profile {
    /// The profile of the model with this name, in any host's spelling.
    pub(crate) fn of(model: &str) -> &'static Self {
        Name::parse(model).map_or(&table::UNKNOWN, |name| table::find(&name))
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Temperature {
    Taken,
    /// The model takes one only while it does not reason.
    WithoutReasoning,
    /// The model takes one, but not through Bedrock's Converse API.
    OutsideConverse,
    /// The model refuses or ignores one.
    Absent,
}

/// How a model is told its effort.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum EffortForm {
    Level,
    /// The model has its lowest and its highest level, and none between.
    TwoLevels,
    TokenBudget,
    Absent,
}

/// When a model reasons on OpenAI's APIs.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reasoning {
    Never,
    /// The model reasons only if it is given an effort.
    OnRequest,
    /// The model reasons unless its effort is `none`.
    ByDefault,
    Always,
    Unknown,
}

/// When OpenAI's Chat API takes tools for a model.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ChatTools {
    Always,
    WithoutEffort,
    WithoutReasoning,
}

/// What a model on Bedrock takes in and beside a tool's result.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ConverseStyle {
    Claude,
    Nova,
    /// Only the forms that all models take.
    Plain,
}
