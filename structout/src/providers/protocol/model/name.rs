//! Finds a model's family and version in any host's spelling of its name, such as
//! `us.anthropic.claude-opus-5-6-v1:0`, `openai/gpt-5.6-terra` or `models/gemini-3.8-flash`.

use super::table::{FAMILIES, Family, TIERS};

pub(super) type Version = (u8, u8);

pub(super) struct Name<'a> {
    pub(super) family: Family,
    pub(super) version: Option<Version>,
    /// What follows the family's word.
    rest: &'a str,
}

impl<'a> Name<'a> {
    pub(super) fn parse(model: &'a str) -> Option<Self> {
        let is_open_model = words(model).any(is_a_size);
        let mut start = 0;
        for piece in model.split_inclusive(is_separator) {
            // An open model's name can mention the one that taught it, as `qwen3-8b-claude-distill`
            // and `marco-o1` do.
            let is_its_own = |name: &Self| match name.family {
                Family::Gemma => true,
                Family::OSeries if model[..start].ends_with('-') => false,
                _ => !is_open_model,
            };
            if let Some(name) = Self::starting(&model[start..]).filter(is_its_own) {
                return Some(name);
            }
            start += piece.len();
        }
        None
    }

    /// Reads a name that starts with a family's word. The version may touch the word, as in
    /// `gemma3` and `o3`.
    fn starting(text: &'a str) -> Option<Self> {
        let length = text.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(text.len());
        let (word, rest) = text.split_at(length);
        let &(_, family) = FAMILIES.iter().find(|(known, _)| word.eq_ignore_ascii_case(known))?;
        // One letter is no name without the number that touches it.
        let is_name = word.len() > 1 || rest.starts_with(|c: char| c.is_ascii_digit());
        is_name.then(|| Self { family, version: version(rest), rest })
    }

    pub(super) fn has_word(&self, word: &str) -> bool {
        words(self.rest).any(|own| own.eq_ignore_ascii_case(word))
    }
}

pub(crate) fn is_claude(model: &str) -> bool {
    Name::parse(model).is_some_and(|name| name.family == Family::Claude)
}

/// Whether a model's name fixes its version, as an alias that ends in `-latest` does not.
pub(crate) fn names_its_version(model: &str) -> bool {
    Name::parse(model).is_some_and(|name| name.version.is_some() && !name.has_word("latest"))
}

/// Reads the version, which is first or follows a tier: `5.6-terra`, `opus-5-6` or `4o`. A date
/// or a size such as `20b` is neither of its parts, and nor is a gateway's `sonnet-45` or a
/// deployment's `prod-1`.
fn version(rest: &str) -> Option<Version> {
    let is_tier = |word: &&str| TIERS.iter().any(|tier| tier.eq_ignore_ascii_case(word));
    let mut words = words(rest).skip_while(is_tier);
    let major = words.next()?.trim_end_matches(['o', 'O']).parse().ok().filter(|it| *it < 10)?;
    let minor = words.next().filter(|word| word.len() <= 2).and_then(|word| word.parse().ok());
    Some((major, minor.unwrap_or(0)))
}

/// Whether `word` counts an open model's parameters, as `8b` does.
fn is_a_size(word: &str) -> bool {
    word.strip_suffix(['b', 'B'])
        .is_some_and(|count| count.len() <= 3 && count.parse::<u16>().is_ok())
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(is_separator).filter(|word| !word.is_empty())
}

fn is_separator(c: char) -> bool {
    !c.is_ascii_alphanumeric()
}
