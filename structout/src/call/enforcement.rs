//! Which of a request's schemas the provider is asked to enforce. The rest are only shown to the
//! model, and all are checked on the reply.

use structout_core::schema::Budget;
use structout_core::schema::variety::Variety;
use structout_core::shape::graph::{Goal, reaches};

use super::Query;
use crate::ErrorKind;
use crate::providers::protocol::failure::Rejection;
use crate::providers::protocol::model::is_claude;
use crate::request::conversation::{Abilities, Ability};
use crate::request::mode::Kind;
use crate::request::tools::Definition;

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
        let output = &self.output;
        let variety = self.endpoint.service.variety;
        let abilities = self.endpoint.abilities(&self.conversation);
        let is_relayed_claude = self.is_compatible() && is_claude(&self.conversation.model);
        let mut budget = Budget::new(abilities.has(Ability::LargeSchemas), is_relayed_claude);
        let definitions = (output.tools)(variety, &self.conversation);
        let has_tools = !definitions.is_empty() || self.conversation.fields.get("tools").is_some();
        let can_enforce = !self.conversation.refused.schema
            && abilities.has(Ability::Schemas)
            && (!has_tools || abilities.has(Ability::SchemasWithTools));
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

    /// How the answer is asked for.
    pub(crate) fn mode(&self) -> Kind {
        self.enforcement().mode
    }

    /// Whether the output may be past a provider's budgets, and whether the tools may.
    pub(crate) fn oversized(&self) -> [bool; 2] {
        let output = &self.output;
        let variety = self.endpoint.service.variety;
        let is_oversized = |link| reaches(link, Goal::Oversized);
        let template = (output.template)(variety, &self.conversation);
        let tools = (output.tools)(variety, &self.conversation);
        let mut tools = tools.iter().map(|tool| tool.parameters.link).chain(output.shapes[1]);
        [template.is_some_and(|it| is_oversized(it.link)), tools.any(is_oversized)]
    }

    /// The host's abilities, less those on tools that this request makes no use of.
    pub(super) fn used_abilities(&self) -> Abilities {
        let Enforcement { mode, tools, .. } = self.enforcement();
        let has_strict_tools = tools.iter().any(|(_, is_strict)| *is_strict);
        let has_schema_and_tools = mode == Kind::Strict && !tools.is_empty();
        (self.endpoint.abilities(&self.conversation))
            .less(Abilities::only_if(!has_strict_tools, Ability::StrictTools))
            .less(Abilities::only_if(!has_schema_and_tools, Ability::SchemasWithTools))
            .less(Abilities::only_if(!self.is_weighed(), Ability::Probabilities))
            .less(Abilities::only_if(tools.is_empty(), Ability::ToolsWhileReasoning))
    }

    /// The next ability to do without, after a server has refused what may be the request's
    /// schemas. This is found by trial, as servers have unpublished budgets and a gateway can hide
    /// who serves a model.
    pub(super) fn next_to_give_up(&self, rejection: &Rejection) -> Option<Ability> {
        let is_refused = rejection.error.kind() == ErrorKind::SchemaRejected;
        if !is_refused && !rejection.is_unexplained {
            return None;
        }
        let used = self.used_abilities();
        let [output, tools] = self.oversized().map(|is_oversized| is_oversized && is_refused);
        let steps = [
            (Ability::ListBounds, self.sends_list_bounds_to_gemini()),
            (Ability::LargeSchemas, output || tools),
            (Ability::StrictTools, tools),
            (Ability::Schemas, output && self.enforcement().mode == Kind::Strict),
        ];
        steps
            .into_iter()
            .find_map(|(ability, helps)| (helps && used.has(ability)).then_some(ability))
    }

    /// Gemini has a budget for list bounds that depends on what the lists hold.
    fn sends_list_bounds_to_gemini(&self) -> bool {
        let Enforcement { mode, tools, .. } = self.enforcement();
        let variety = self.endpoint.service.variety;
        let output = (self.output.template)(variety, &self.conversation);
        let output = output.filter(|_| mode == Kind::Strict);
        let mut templates = tools.iter().map(|(tool, _)| tool.parameters).chain(output);
        variety == Variety::Gemini && templates.any(|template| template.has_list_bounds())
    }
}
