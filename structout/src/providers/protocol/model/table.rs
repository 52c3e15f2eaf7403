//! The models, as of January 2027. A new model is a row, unless the last row of its family already
//! describes it. `docs/providers.md` has the sources.

use self::Family::{Claude, Gemini, Gemma, Gpt, Grok, Nova, OSeries};
use super::name::{Name, Version};
use super::{ChatTools, ConverseStyle, EffortForm, Profile, Reasoning, Temperature};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Family {
    Claude,
    Gpt,
    OSeries,
    Gemini,
    Gemma,
    Nova,
    Grok,
}

/// The word by which a name shows its family.
pub(super) const FAMILIES: [(&str, Family); 7] = [
    ("claude", Claude),
    ("gpt", Gpt),
    ("o", OSeries),
    ("gemini", Gemini),
    ("gemma", Gemma),
    ("nova", Nova),
    ("grok", Grok),
];

/// The words that can stand between a family's word and its version.
pub(super) const TIERS: [&str; 6] = ["opus", "sonnet", "haiku", "fable", "mythos", "instant"];

/// The first and the last version of a row, or `None` for every name, even one with no version.
type Versions = Option<(Version, Version)>;

const ALL: Versions = None;

const fn versions(first: Version, last: Version) -> Versions {
    Some((first, last))
}

const fn only(version: Version) -> Versions {
    versions(version, version)
}

const fn up_to(last: Version) -> Versions {
    versions((0, 0), last)
}

const fn from(first: Version) -> Versions {
    versions(first, (u8::MAX, u8::MAX))
}

/// Each row has a family, its versions, the words of which a name must hold one if any are listed,
/// and the profile. The first row that matches counts. A family's last row is for a model that no
/// other describes, and refuses whatever the newest known ones do.
#[rustfmt::skip]
static ROWS: &[(Family, Versions, &[&str], Profile)] = &[
    (Claude, up_to((3, 5)), &[], Profile { default_max_tokens: Some(4096), ..CLAUDE_4 }),
    (Claude, only((4, 5)), &["opus"], CLAUDE_4_6),
    (Claude, up_to((4, 5)), &[], CLAUDE_4),
    (Claude, only((4, 6)), &[], CLAUDE_4_6),
    (Claude, up_to((5, 0)), &[], CLAUDE_5),
    (Claude, only((5, 5)), &["haiku"], CLAUDE_5),
    (Claude, from((5, 6)), &[], Profile { takes_large_schemas: true, ..CLAUDE }),
    (Claude, ALL, &[], CLAUDE),

    (Gpt, ALL, &["oss"], UNKNOWN),
    // Azure writes 3.5 without its dot.
    (Gpt, ALL, &["35"], GPT_4),
    (Gpt, up_to((4, 9)), &[], GPT_4),
    (Gpt, only((5, 0)), &["chat"], GPT_4),
    (Gpt, only((5, 0)), &[], GPT_5),
    (Gpt, only((5, 1)), &["codex"], GPT_5),
    (Gpt, up_to((5, 3)), &["chat", "pro"], GPT_5),
    (Gpt, up_to((5, 5)), &["chat", "pro"], Profile { chat_tools: ChatTools::WithoutEffort, ..GPT_5 }),
    (Gpt, up_to((6, 1)), &["pro"], Profile { caches_instructions: true, ..GPT_6_2 }),
    (Gpt, up_to((5, 3)), &[], GPT_5_1),
    (Gpt, only((5, 4)), &[], Profile { chat_tools: ChatTools::WithoutEffort, ..GPT_5_1 }),
    (Gpt, only((5, 5)), &[], GPT_5_5),
    (Gpt, only((5, 6)), &[], GPT_5_6),
    (Gpt, only((6, 0)), &["sol", "luna"], GPT_5_6),
    (Gpt, only((6, 1)), &["terra"], GPT_5_6),
    (Gpt, versions((6, 0), (6, 1)), &[], Profile { caches_instructions: true, ..GPT_6_2 }),
    (Gpt, from((5, 7)), &[], GPT_6_2),
    // A name such as `gpt-prod` is a deployment's.
    (Gpt, ALL, &[], UNKNOWN),
    (OSeries, from((1, 0)), &[], GPT_5),

    (Gemini, only((2, 5)), &["lite"], GEMINI_2),
    // These are retired, and a model that ignores a temperature answers for them.
    (Gemini, only((2, 5)), &[], Profile { temperature: Temperature::Absent, ..GEMINI_2 }),
    (Gemini, up_to((2, 9)), &[], GEMINI_2),
    (Gemini, up_to((3, 4)), &[], Profile { temperature: Temperature::Taken, ..GEMINI }),
    (Gemini, from((3, 5)), &[], GEMINI),
    (Gemini, ALL, &[], Profile { takes_tools_beside_json: false, ..GEMINI }),
    (Gemma, ALL, &[], Profile { effort: EffortForm::TwoLevels, ..UNKNOWN }),

    (Nova, ALL, &[], Profile { converse_style: ConverseStyle::Nova, ..UNKNOWN }),

    (Grok, up_to((4, 5)), &[], UNKNOWN),
    (Grok, ALL, &[], Profile { temperature: Temperature::OutsideConverse, ..UNKNOWN }),
];

/// A name of no known family: a local model, a deployment or an ARN. Where one form of a request
/// works with every model, it gets that form. A setting that the user asked for is sent, and the
/// server says if it lacks it.
pub(super) const UNKNOWN: Profile = Profile {
    temperature: Temperature::Taken,
    effort: EffortForm::Level,
    reasoning: Reasoning::Unknown,
    default_max_tokens: None,
    takes_forced_calls: true,
    takes_thinking_budget: true,
    takes_large_schemas: false,
    chat_tools: ChatTools::Always,
    takes_openai_breakpoints: false,
    caches_instructions: false,
    takes_tools_beside_json: false,
    demands_thought_signatures: false,
    takes_files_in_results: true,
    converse_style: ConverseStyle::Plain,
};

const CLAUDE: Profile = Profile {
    temperature: Temperature::Absent,
    default_max_tokens: Some(super::DEFAULT_MAX_TOKENS),
    takes_forced_calls: false,
    takes_thinking_budget: false,
    converse_style: ConverseStyle::Claude,
    ..UNKNOWN
};
const CLAUDE_5: Profile = Profile { takes_forced_calls: true, ..CLAUDE };
const CLAUDE_4_6: Profile =
    Profile { temperature: Temperature::Taken, takes_thinking_budget: true, ..CLAUDE_5 };
const CLAUDE_4: Profile = Profile { effort: EffortForm::Absent, ..CLAUDE_4_6 };

const GPT_4: Profile = Profile {
    effort: EffortForm::Absent,
    reasoning: Reasoning::Never,
    caches_instructions: true,
    ..UNKNOWN
};
const GPT_5: Profile = Profile {
    temperature: Temperature::Absent,
    effort: EffortForm::Level,
    reasoning: Reasoning::Always,
    ..GPT_4
};
const GPT_5_1: Profile = Profile {
    temperature: Temperature::WithoutReasoning,
    reasoning: Reasoning::OnRequest,
    ..GPT_5
};
const GPT_5_5: Profile =
    Profile { reasoning: Reasoning::ByDefault, chat_tools: ChatTools::WithoutEffort, ..GPT_5_1 };
const GPT_5_6: Profile =
    Profile { chat_tools: ChatTools::WithoutReasoning, takes_openai_breakpoints: true, ..GPT_5_5 };
const GPT_6_2: Profile = Profile {
    temperature: Temperature::Absent,
    reasoning: Reasoning::Always,
    caches_instructions: false,
    ..GPT_5_6
};

const GEMINI: Profile = Profile {
    temperature: Temperature::Absent,
    takes_tools_beside_json: true,
    demands_thought_signatures: true,
    ..UNKNOWN
};
const GEMINI_2: Profile =
    Profile { effort: EffortForm::TokenBudget, takes_files_in_results: false, ..UNKNOWN };

pub(super) fn find(name: &Name<'_>) -> &'static Profile {
    let row = ROWS.iter().find(|(family, versions, words, _)| {
        let has_version = |(first, last)| name.version.is_some_and(|it| first <= it && it <= last);
        *family == name.family
            && versions.is_none_or(has_version)
            && (words.is_empty() || words.iter().any(|word| name.has_word(word)))
    });
    row.map_or(&UNKNOWN, |(.., profile)| profile)
}
