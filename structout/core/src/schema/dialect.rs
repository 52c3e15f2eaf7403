//! What each provider accepts and enforces. `docs/providers.md` gives the sources.

use super::totals::{Measure, Totals};
use crate::rule::{Constraint, Keyword, Syntax};
use crate::shape::Shape;
use crate::text::{each, lists, same};

/// One provider's variety of JSON Schema.
pub struct Dialect {
    pub name: &'static str,
    /// The provider's name in `#[structout(providers(…))]`.
    pub key: &'static str,
    keywords: [Support; Keyword::COUNT],
    /// The string formats that the provider takes, or `None` for all.
    formats: Option<&'static [&'static str]>,
    pattern_syntax: Syntax,
    /// Whether an exclusive bound counts when an inclusive one is on the same side.
    pub(crate) two_bounds_on_a_side: bool,
    pub recursion: Recursion,
    /// Whether the provider takes objects with free keys, and `prefixItems`.
    pub(crate) maps_and_tuples: bool,
    /// Whether the provider takes a schema that every value fits.
    pub(crate) any_value: bool,
    pub(crate) description_beside_ref: bool,
    /// Whether the model gets to see what a `$ref` in a tool's parameters stands for.
    pub(crate) refs_in_tools: bool,
    /// Whether a `$ref` is worth it just to spare a type's descriptions.
    pub(crate) shares_descriptions: bool,
    /// The schema only gives the type that a prompt shows.
    pub(crate) is_for_prompt: bool,
    /// Whether an enum value comes back in the letter case that was sent.
    pub keeps_case: bool,
    /// Whether an enum value or a key may hold a quote or a line break.
    pub any_literal: bool,
    /// The most that a request may hold.
    pub limits: Totals,
    pub(crate) most_tools: u64,
    /// The most properties that a constant schema may leave out of `required` for their defaults.
    pub(crate) most_optional: u64,
    pub tool_names: ToolNames,
    /// Whether a tool's top-level keys may hold any character. See [`Self::takes_parameter`].
    any_parameter_name: bool,
}

/// What a provider allows in a tool's name, beyond letters, digits, `_` and `-`.
#[derive(Clone, Copy)]
pub struct ToolNames {
    pub(crate) longest: usize,
    pub(crate) dots_and_colons: bool,
    /// Whether a name can start with any allowed character, and not only with a letter or `_`.
    pub(crate) any_first: bool,
}

#[derive(Clone, Copy)]
enum Support {
    Refused,
    /// Accepted up to this magnitude, with no promise that it is enforced.
    Accepted(u64),
    /// Enforced up to this magnitude.
    Enforced(u64),
}

#[derive(Clone, Copy)]
pub enum Recursion {
    Refused,
    /// Each cycle must pass through a property that is not required.
    ThroughOptional,
    Allowed,
}

pub const ANY: u64 = u64::MAX;

/// Servers read bounds as doubles or as narrow integers, and fail on larger ones.
const EXACT: u64 = (1 << 53) - 1;

/// An enum with more values than this has a budget of its own: [`Measure::LargeEnum`].
pub const LARGE_ENUM: u64 = 250;

pub const ANTHROPIC: Dialect = Dialect {
    name: "Anthropic",
    key: "anthropic",
    keywords: only(&[
        (Keyword::MinItems, Support::Enforced(1)),
        (Keyword::Pattern, Support::Enforced(100)),
        (Keyword::Format, Support::Enforced(ANY)),
    ]),
    formats: Some(&[
        "date-time",
        "date",
        "time",
        "duration",
        "email",
        "hostname",
        "uri",
        "ipv4",
        "ipv6",
        "uuid",
    ]),
    pattern_syntax: Syntax::Common,
    two_bounds_on_a_side: true,
    recursion: Recursion::Refused,
    maps_and_tuples: false,
    any_value: false,
    description_beside_ref: true,
    keeps_case: false,
    refs_in_tools: true,
    shares_descriptions: true,
    is_for_prompt: false,
    most_tools: 20,
    // Anthropic allows 24, but each optional property makes a schema slower for it to compile.
    most_optional: 4,
    tool_names: ToolNames { longest: 128, dots_and_colons: false, any_first: true },
    any_parameter_name: false,
    any_literal: true,
    limits: limits(&[(Measure::Unions, 16), (Measure::UnionsInOneObject, 15)]),
};

/// How many strict tools the Claude API takes for a model after 5.5, which has no budget of unions.
pub(crate) const MOST_TOOLS_OF_LATER_CLAUDE: u64 = 256;

pub(crate) const OPENAI: Dialect = Dialect {
    name: "OpenAI",
    key: "openai",
    keywords: only(&[
        (Keyword::Minimum, Support::Enforced(EXACT)),
        (Keyword::ExclusiveMinimum, Support::Enforced(EXACT)),
        (Keyword::Maximum, Support::Enforced(EXACT)),
        (Keyword::ExclusiveMaximum, Support::Enforced(EXACT)),
        (Keyword::MultipleOf, Support::Enforced(EXACT)),
        (Keyword::MinLength, Support::Accepted(1000)),
        (Keyword::MaxLength, Support::Accepted(1000)),
        (Keyword::MinItems, Support::Enforced(EXACT)),
        (Keyword::MaxItems, Support::Enforced(EXACT)),
        (Keyword::Pattern, Support::Enforced(ANY)),
        (Keyword::Format, Support::Enforced(ANY)),
    ]),
    formats: Some(&[
        "date-time",
        "date",
        "time",
        "duration",
        "email",
        "hostname",
        "ipv4",
        "ipv6",
        "uuid",
    ]),
    pattern_syntax: Syntax::Common,
    two_bounds_on_a_side: true,
    recursion: Recursion::Allowed,
    maps_and_tuples: false,
    any_value: false,
    description_beside_ref: false,
    keeps_case: true,
    any_literal: false,
    refs_in_tools: true,
    shares_descriptions: true,
    is_for_prompt: false,
    most_tools: ANY,
    most_optional: 0,
    tool_names: ToolNames { longest: 64, dots_and_colons: false, any_first: true },
    any_parameter_name: true,
    limits: limits(&[
        (Measure::NestedObjects, 10),
        (Measure::Properties, 5000),
        (Measure::EnumValues, 1000),
        (Measure::Characters, 120_000),
        (Measure::LargeEnum, 15_000),
    ]),
};

/// llama.cpp, vLLM and their like. What each enforces varies. Counts are limited because these
/// servers unroll a count into their grammar.
pub const COMPATIBLE: Dialect = Dialect {
    name: "a compatible server",
    keywords: only(&[
        (Keyword::Minimum, Support::Accepted(EXACT)),
        (Keyword::ExclusiveMinimum, Support::Accepted(EXACT)),
        (Keyword::Maximum, Support::Accepted(EXACT)),
        (Keyword::ExclusiveMaximum, Support::Accepted(EXACT)),
        (Keyword::MinLength, Support::Accepted(1000)),
        (Keyword::MaxLength, Support::Accepted(1000)),
        (Keyword::MinItems, Support::Accepted(1000)),
        (Keyword::MaxItems, Support::Accepted(1000)),
        (Keyword::Pattern, Support::Accepted(1000)),
        (Keyword::Format, Support::Accepted(ANY)),
    ]),
    formats: Some(&["date-time", "date", "time", "uuid"]),
    pattern_syntax: Syntax::Plain,
    two_bounds_on_a_side: false,
    // Ollama drops `$ref` from a tool's parameters.
    refs_in_tools: false,
    // A described `$ref` needs an `anyOf`, which a Claude behind a gateway counts as a union.
    shares_descriptions: false,
    ..OPENAI
};

const GEMINI_ITEMS: u64 = 900;

pub const GEMINI: Dialect = Dialect {
    name: "Gemini",
    key: "gemini",
    keywords: only(&[
        (Keyword::Minimum, Support::Enforced(EXACT)),
        (Keyword::Maximum, Support::Enforced(EXACT)),
        (Keyword::MinItems, Support::Enforced(GEMINI_ITEMS)),
        (Keyword::MaxItems, Support::Enforced(GEMINI_ITEMS)),
        (Keyword::Format, Support::Enforced(ANY)),
    ]),
    formats: Some(&["date-time", "date", "time"]),
    pattern_syntax: Syntax::Plain,
    two_bounds_on_a_side: true,
    recursion: Recursion::ThroughOptional,
    maps_and_tuples: true,
    any_value: false,
    description_beside_ref: false,
    keeps_case: true,
    any_literal: true,
    refs_in_tools: true,
    shares_descriptions: true,
    is_for_prompt: false,
    most_tools: ANY,
    most_optional: ANY,
    tool_names: ToolNames { longest: 128, dots_and_colons: true, any_first: false },
    any_parameter_name: true,
    limits: limits(&[(Measure::MaxItems, GEMINI_ITEMS)]),
};

/// Plain JSON Schema, for a prompted model to read and for validators.
pub const STANDARD: Dialect = Dialect {
    name: "JSON Schema",
    key: "standard",
    keywords: [Support::Enforced(ANY); Keyword::COUNT],
    formats: None,
    pattern_syntax: Syntax::Full,
    recursion: Recursion::Allowed,
    any_value: true,
    description_beside_ref: true,
    limits: limits(&[]),
    ..GEMINI
};

/// The dialects that `providers(…)` chooses from.
pub const TARGETS: [&Dialect; 3] = [&ANTHROPIC, &OPENAI, &GEMINI];

const fn only(supported: &[(Keyword, Support)]) -> [Support; Keyword::COUNT] {
    let mut table = [Support::Refused; Keyword::COUNT];
    each!(row in supported => {
        table[row.0 as usize] = row.1;
    });
    table
}

const fn limits(limited: &[(Measure, u64)]) -> Totals {
    let mut limits = Totals::all(ANY);
    each!(row in limited => {
        limits.set(row.0, row.1);
    });
    limits
}

/// Where a constraint goes.
#[derive(Clone, Copy)]
pub enum Placement {
    Keyword,
    Description,
    Both,
    /// Only reading checks it.
    Nowhere,
}

impl Dialect {
    pub fn without_list_bounds(&self) -> Self {
        let mut keywords = self.keywords;
        keywords[Keyword::MinItems as usize] = Support::Refused;
        keywords[Keyword::MaxItems as usize] = Support::Refused;
        Self { keywords, ..*self }
    }

    /// The dialect with the same values as this one, in which each rule is a keyword.
    pub fn for_prompt(&self) -> Self {
        Self {
            keywords: STANDARD.keywords,
            formats: STANDARD.formats,
            pattern_syntax: STANDARD.pattern_syntax,
            two_bounds_on_a_side: true,
            description_beside_ref: true,
            is_for_prompt: true,
            ..*self
        }
    }

    pub const fn place(&self, constraint: &Constraint) -> Placement {
        let (placement, most) = match self.keywords[constraint.keyword() as usize] {
            Support::Refused => return Placement::Description,
            Support::Accepted(most) => (Placement::Both, most),
            Support::Enforced(most) => (Placement::Keyword, most),
        };
        let fits = match *constraint {
            Constraint::Limit(_, value) | Constraint::MultipleOf(value) => {
                most == ANY || value.is_within(most)
            }
            Constraint::Pattern(pattern) => {
                pattern.syntax as u8 <= self.pattern_syntax as u8
                    && pattern.longest_repeat as u64 <= most
            }
            Constraint::Format(format) => lists(self.formats, format.name),
            Constraint::Unique => true,
        };
        if fits { placement } else { Placement::Description }
    }

    /// Whether the provider takes `name` as a top-level key of a tool's parameters.
    pub const fn takes_parameter(&self, name: &str) -> bool {
        if self.any_parameter_name {
            return true;
        }
        each!(byte in name.as_bytes() => {
            if !matches!(byte, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'.' | b'-') {
                return false;
            }
        });
        matches!(name.len(), 1..=64)
    }

    /// Whether this is plain JSON Schema, which no provider has to accept.
    pub(crate) const fn is_standard(&self) -> bool {
        self.any_value
    }

    pub(crate) const fn is_target_of(&self, shape: &Shape) -> bool {
        lists(shape.providers, self.key) || same(self.key, STANDARD.key)
    }
}

/// Whether a `maxItems` is sent as a keyword to a provider that has a budget for their sum,
/// [`Measure::MaxItems`].
pub(crate) const fn counts_toward_max_items(constraint: &Constraint) -> bool {
    each!(dialect in &TARGETS => {
        if dialect.limits.get(Measure::MaxItems) != ANY
            && !matches!(dialect.place(constraint), Placement::Description)
        {
            return true;
        }
    });
    false
}

/// What a dialect without `any_literal` refuses in an enum value or a key.
pub const fn is_refused_in_a_literal(byte: u8) -> bool {
    matches!(byte, refused_in_a_literal!())
}

/// The bytes of `is_refused_in_a_literal` as a pattern, which spares the const evaluator a call for
/// each byte.
macro_rules! refused_in_a_literal {
    () => {
        b'"' | b'\n' | b'\r'
    };
}
pub(crate) use refused_in_a_literal;
