//! A GPT model takes a temperature, and on Chat takes tools, only while it does not reason. So
//! reasoning is turned off for them, unless the request asks for it.

use crate::Error;
use crate::providers::protocol::model::{Reasoning, Temperature};
use crate::providers::protocol::plan::Plan;

/// The effort that turns reasoning off.
const OFF: &str = "none";

pub(crate) struct EffortSetting<'a> {
    plan: &'a Plan<'a>,
    /// The effort that the user has set with `field`.
    field: Option<String>,
    tools_need_it_off: bool,
}

impl<'a> EffortSetting<'a> {
    /// `path` leads to the effort in this API's body.
    pub(crate) fn new(plan: &'a Plan<'_>, path: &[&str]) -> Self {
        Self { plan, field: plan.conversation.fields.text_at(path), tools_need_it_off: false }
    }

    pub(crate) fn off_for_tools(self, tools_need_it_off: bool) -> Self {
        Self { tools_need_it_off, ..self }
    }

    /// Whether the request asks for reasoning.
    pub(crate) fn is_asked(&self) -> bool {
        self.plan.conversation.effort.is_some() || self.field.as_ref().is_some_and(|it| it != OFF)
    }

    fn temperature_needs_it_off(&self) -> bool {
        self.plan.conversation.temperature.is_some()
            && self.plan.profile.temperature == Temperature::WithoutReasoning
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let (lack, next_step) = if self.tools_need_it_off && self.is_asked() {
            ("tools on the Chat API beside an effort", "use the Responses API, or set no effort")
        } else if self.tools_need_it_off && self.plan.profile.reasoning == Reasoning::Always {
            (
                "tools on the Chat API, as it always reasons",
                "use the Responses API (OpenAiResponses)",
            )
        } else if self.temperature_needs_it_off() && self.is_asked() {
            ("temperature beside an effort", "remove one of the two")
        } else {
            return Ok(());
        };
        let model = &self.plan.conversation.model;
        Err(Error::bad_request(format!("`{model}` takes no {lack}"), next_step))
    }

    /// The effort to write, if any.
    pub(crate) fn to_send(&self) -> Option<&'static str> {
        let turns_off = (self.tools_need_it_off || self.temperature_needs_it_off())
            && self.field.is_none()
            && self.plan.profile.reasoning != Reasoning::OnRequest;
        self.plan.conversation.effort.map(|effort| effort.as_str()).or(turns_off.then_some(OFF))
    }
}
