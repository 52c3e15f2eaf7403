//! The values of `choice` fields, which are known only at run time.

use std::collections::HashMap;
use std::sync::Arc;

use structout_core::text::names::{self, Likeness, letters};

/// One value that a `#[structout(choice = "…")]` field can take.
///
/// [`Request::choices`](crate::Request::choices) makes these from strings, and from pairs of a
/// value and its description.
///
/// - The values go into the schema as an `enum`, with their descriptions, and the reply is checked
///   against them. A value in another letter case is read as the one that it names.
/// - The request fails before anything is sent if a list is unset, is empty, has a repeat or is
///   past the [provider's limits](crate::provider).
/// - A changed list is a new schema to the provider, so give the values in a fixed order.
/// - Only the request knows the values. For a type with a choice, [`schema()`](crate::schema()) and
///   [`parse()`](crate::parse()) do not compile, and `validate()` skips the choice. Read text with
///   [`Request::parse`](crate::Request::parse).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Choice {
    pub(crate) value: String,
    pub(crate) description: String,
}

impl From<String> for Choice {
    fn from(value: String) -> Self {
        Self { value, description: String::new() }
    }
}

impl From<&str> for Choice {
    fn from(value: &str) -> Self {
        value.to_owned().into()
    }
}

impl From<&String> for Choice {
    fn from(value: &String) -> Self {
        value.clone().into()
    }
}

impl<V: Into<String>, D: Into<String>> From<(V, D)> for Choice {
    fn from((value, description): (V, D)) -> Self {
        Self { value: value.into(), description: description.into() }
    }
}

/// The lists on one request, by name.
#[derive(Clone, Default)]
pub struct Choices(Vec<(String, Arc<ChoiceList>)>);

pub(crate) struct ChoiceList {
    pub(crate) choices: Vec<Choice>,
    /// The indices of the values, by their text in lower case.
    by_letters: HashMap<String, Vec<usize>>,
}

impl Choices {
    pub(crate) const NONE: &Self = &Self(Vec::new());

    #[cfg(feature = "request")]
    pub(crate) fn set(&mut self, name: &str, choices: Vec<Choice>) {
        let mut by_letters: HashMap<_, Vec<_>> = HashMap::new();
        for (index, choice) in choices.iter().enumerate() {
            by_letters.entry(folded(&choice.value)).or_default().push(index);
        }
        self.0.retain(|(known, _)| known != name);
        self.0.push((name.to_owned(), Arc::new(ChoiceList { choices, by_letters })));
    }

    /// The list of this name, or why no model can be asked to choose from it.
    #[cfg(any(feature = "request", feature = "snapshot"))]
    pub(crate) fn usable(&self, name: &str) -> Result<&ChoiceList, String> {
        let problem = match self.get(name).map(|list| (list, list.twins(false))) {
            None => "has not been given its values".to_owned(),
            Some((list, _)) if list.choices.is_empty() => {
                "has no values, so no answer would fit".to_owned()
            }
            Some((_, Some((first, second)))) => {
                format!("has the same value at {first} and {second}")
            }
            Some((list, None)) => return Ok(list),
        };
        Err(format!("the choice \"{name}\" {problem}"))
    }

    #[cfg(feature = "request")]
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(name, _)| &**name)
    }

    #[cfg(feature = "request")]
    pub(crate) fn lists(&self) -> impl Iterator<Item = &[Choice]> {
        self.0.iter().map(|(_, list)| &*list.choices)
    }

    pub(crate) fn get(&self, name: &str) -> Option<&ChoiceList> {
        self.0.iter().find(|(known, _)| known == name).map(|(_, list)| &**list)
    }
}

fn folded(value: &str) -> String {
    letters(value, Likeness::Case).collect()
}

impl ChoiceList {
    /// The value that `text` names: as spelled, or else in another letter case.
    pub(crate) fn named(&self, text: &str) -> Option<&str> {
        let alike = self.by_letters.get(&folded(text))?;
        let values = alike.iter().map(|index| &*self.choices[*index].value);
        names::find(values.map(|value| (value, value)), text, Likeness::Case).one()
    }

    /// The positions of the first two values that are equal, or with `any_case` differ only by case.
    #[cfg(any(feature = "request", feature = "snapshot"))]
    pub(crate) fn twins(&self, any_case: bool) -> Option<(usize, usize)> {
        if self.by_letters.len() == self.choices.len() {
            return None;
        }
        let mut seen = HashMap::new();
        self.choices.iter().enumerate().find_map(|(index, Choice { value, .. })| {
            let key = if any_case { folded(value) } else { value.clone() };
            Some((seen.insert(key, index)?, index))
        })
    }
}
