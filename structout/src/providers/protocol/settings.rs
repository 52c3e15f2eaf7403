//! Refuses the settings of a request that its model or its API is known not to take.

use super::model::{EffortForm, Temperature};
use super::plan::Plan;
use crate::Error;
use crate::request::conversation::{Effort, ToolChoice};

impl Plan<'_> {
    /// Checks the temperature, for an API that takes one from 0 to `highest`.
    pub(super) fn check_temperature(&self, highest: f64) -> Result<(), Error> {
        match self.conversation.temperature {
            Some(_) if self.profile.temperature == Temperature::Absent => {
                Err(self.no_temperature())
            }
            Some(value) if !(0.0..=highest).contains(&value) => Err(Error::bad_request(
                format!("the temperature is {value}, and this API takes 0 to {highest}"),
                "give one in that range",
            )),
            _ => Ok(()),
        }
    }

    pub(super) fn no_temperature(&self) -> Error {
        Error::bad_request(
            format!("`{}` is not known to take a temperature on this API", self.conversation.model),
            "remove temperature(…), or choose a model that takes one, or force it with field(…)",
        )
    }

    pub(super) fn check_effort(&self) -> Result<(), Error> {
        let (lack, next_step) = match (self.conversation.effort, self.profile.effort) {
            (Some(_), EffortForm::Absent) => {
                ("effort setting", "remove effort(…), or choose a model that has one")
            }
            (Some(Effort::Medium), EffortForm::TwoLevels) => {
                ("medium effort", "use Effort::Low or Effort::High")
            }
            _ => return Ok(()),
        };
        Err(Error::bad_request(format!("`{}` has no {lack}", self.conversation.model), next_step))
    }

    pub(super) fn forces_a_call(&self) -> bool {
        let choice = &self.conversation.tool_choice;
        !self.tools.is_empty() && matches!(choice, ToolChoice::Any | ToolChoice::Named(_))
    }

    pub(super) fn check_tool_choice(&self) -> Result<(), Error> {
        if self.forces_a_call() && !self.profile.takes_forced_calls {
            return Err(Error::bad_request(
                format!("`{}` is not known to take a forced tool choice", self.conversation.model),
                "use ToolChoice::Auto, and ask for the call in the prompt",
            ));
        }
        Ok(())
    }

    pub(super) fn check_tool_count(
        &self,
        most: usize,
        next_step: &'static str,
    ) -> Result<(), Error> {
        let count = self.tools.len();
        if count > most {
            let problem = format!("the request has {count} tools, and this API takes {most}");
            return Err(Error::bad_request(problem, next_step));
        }
        Ok(())
    }
}
