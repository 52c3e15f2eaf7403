//! What is left of the budgets that all enforced schemas of one request share.

use super::Template;
use super::dialect::{ANTHROPIC, ANY, MOST_TOOLS_OF_LATER_CLAUDE};
use super::totals::Measure;

#[derive(Clone, Copy)]
pub struct Budget {
    /// The model is a Claude after 5.5, on a host that lifts the budgets for it.
    is_lifted: bool,
    /// The model is a Claude behind a gateway, which passes on a schema of another dialect.
    is_relayed_claude: bool,
    unions: u64,
    tools: u64,
    /// How many more unions would fit, wherever they went.
    pub spare_unions: u64,
}

impl Budget {
    pub fn new(is_lifted: bool, is_relayed_claude: bool) -> Self {
        Self { is_lifted, is_relayed_claude, unions: 0, tools: 0, spare_unions: ANY }
    }

    /// How many fields of a schema can be made nullable, if it is alone in its request.
    pub fn spare_beside(template: &Template) -> u64 {
        let mut budget = Self::new(false, false);
        budget.take(template, false);
        budget.spare_unions
    }

    /// Counts a schema if it fits, and says whether it did.
    pub fn take(&mut self, template: &Template, is_tool: bool) -> bool {
        let totals = template.totals;
        let dialect = if self.is_relayed_claude { &ANTHROPIC } else { template.dialect };
        let unions = self.unions + totals.get(Measure::Unions);
        let tools = self.tools + u64::from(is_tool);
        let [in_all, in_one_object, most_tools] = if self.is_lifted {
            [ANY, ANY, MOST_TOOLS_OF_LATER_CLAUDE]
        } else {
            [
                dialect.limits.get(Measure::Unions),
                dialect.limits.get(Measure::UnionsInOneObject),
                dialect.most_tools,
            ]
        };
        let fits = !template.is_refused
            && unions <= in_all
            && totals.get(Measure::UnionsInOneObject) <= in_one_object
            && tools <= most_tools;
        if fits {
            *self =
                Self { unions, tools, spare_unions: in_one_object.saturating_sub(unions), ..*self };
        }
        fits
    }
}
