//! Which of a request's schemas the provider is asked to enforce. The rest are only shown to the
//! model, and all are checked on the reply.

use super::Query;
use crate::conversation::Ability;
use crate::request::mode::Kind;
use crate::request::tools::Definition;
use crate::schema::Budget;
use crate::shape::graph::{Goal, reaches};

pub(super) struct Enforcement<'a> {
    pub(super) mode: Kind,
    /// Each tool, and whether it is strict.
    pub(super) tools: Vec<(Definition<'a>, bool)>,
    pub(super) spare_unions: u64,
}

impl Query<'_> {
    /// Decides which schemas are enforced. The output has the first claim on the provider's
    /// budgets, and then the tools in their order.
    pub(super) fn enforcement(&self) -> Enforcement<'_> {
        let (output, variety) = (&self.output, self.endpoint.service.variety);
        let abilities = self.endpoint.abilities(&self.conversation);
        let is_relayed_claude =
            self.is_compatible() && self.conversation.model.to_ascii_lowercase().contains("claude");
        let mut budget = Budget::new(abilities.has(Ability::LargeSchemas), is_relayed_claude);
        let definitions = (output.tools)(variety, &self.conversation);
        let can_enforce = !self.conversation.refused.schema
            && abilities.has(Ability::Schemas)
            && (definitions.is_empty() || abilities.has(Ability::SchemasWithTools));
        let mode = match (output.template)(variety, &self.conversation) {
            Some(template) if !(can_enforce && budget.take(&template, false)) => Kind::Prompted,
            _ => output.kind,
        };
        let mut is_strict = |tool: &Definition<'_>| {
            abilities.has(Ability::StrictTools) && budget.take(&tool.parameters, true)
        };
        let tools = definitions.into_iter().map(|tool| (tool, is_strict(&tool))).collect();
        Enforcement { mode, tools, spare_unions: budget.spare_unions }
    }

    /// Whether the output may be past a provider's budgets, and whether the tools may.
    pub(crate) fn oversized(&self) -> [bool; 2] {
        let (output, variety) = (&self.output, self.endpoint.service.variety);
        let is_oversized = |link| reaches(link, Goal::Oversized);
        let template = (output.template)(variety, &self.conversation);
        let tools = (output.tools)(variety, &self.conversation);
        let mut tools = tools.iter().map(|tool| tool.parameters.link).chain(output.shapes[1]);
        [template.is_some_and(|it| is_oversized(it.link)), tools.any(is_oversized)]
    }

    /// The next ability to do without, after a server has refused an oversized request's schemas.
    /// This is found by trial, as servers have unpublished budgets and a gateway can hide who
    /// serves a model.
    pub(super) fn next_to_give_up(&self) -> Option<Ability> {
        let Enforcement { mode, tools: offered, .. } = self.enforcement();
        let [output, tools] = self.oversized();
        let is_lifted = self.endpoint.abilities(&self.conversation).has(Ability::LargeSchemas);
        let steps = [
            (Ability::LargeSchemas, is_lifted && (output || tools)),
            (Ability::StrictTools, tools && offered.iter().any(|(_, is_strict)| *is_strict)),
            (Ability::Schemas, output && mode == Kind::Strict),
        ];
        steps.into_iter().find_map(|(ability, helps)| helps.then_some(ability))
    }
}
