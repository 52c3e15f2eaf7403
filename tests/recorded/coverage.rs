//! What each recording should end in. One that is not listed fails every test.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    Value,
    Prose,
    CutOff,
    Refusal,
    ToolCall,
    ErrorBody,
}

const BY_PREFIX: &[(&str, Outcome)] = &[
    ("structured", Outcome::Value),
    ("tool_result_then_structured", Outcome::Value),
    ("signature_echo_then_structured", Outcome::Value),
    ("reasoning_echo", Outcome::Prose),
    ("thinking_echo", Outcome::Prose),
    ("redacted_thinking_stream", Outcome::Prose),
    ("phase_commentary", Outcome::ToolCall),
    ("truncated", Outcome::CutOff),
    ("refusal", Outcome::Refusal),
    ("prompt_blocked", Outcome::Refusal),
    ("parallel", Outcome::ToolCall),
    ("strict_tool", Outcome::ToolCall),
    ("thinking_tool_call", Outcome::ToolCall),
    ("reasoning_tool_call", Outcome::ToolCall),
    ("tool_call", Outcome::ToolCall),
    ("validated_tool", Outcome::ToolCall),
    ("error_", Outcome::ErrorBody),
];

impl Outcome {
    pub fn of(stem: &str) -> Self {
        let row = BY_PREFIX.iter().find(|(prefix, _)| stem.starts_with(prefix));
        row.unwrap_or_else(|| panic!("{stem} needs an outcome here")).1
    }
}

#[test]
#[should_panic = "needs an outcome"]
fn a_recording_with_no_expectation_fails() {
    Outcome::of("novel");
}
