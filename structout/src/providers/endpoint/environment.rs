//! The headers that the official SDKs take from the environment.

use std::env;

use http::{HeaderMap, HeaderName, HeaderValue};

/// A variable that sets headers.
#[derive(Clone, Copy)]
pub(crate) enum HeaderVariable {
    /// The variable's name, and the name of the header whose value it holds.
    One(&'static str, &'static str),
    /// The name of a variable that holds lines of `Name: value`.
    Lines(&'static str),
}

/// Reads a variable, unless it is blank. A value that is not Unicode is read lossily, and is
/// refused later as a bad key or URL.
pub(crate) fn variable(name: &str) -> Option<String> {
    let value = env::var_os(name)?.to_string_lossy().into_owned();
    (!value.trim().is_empty()).then_some(value)
}

/// The headers that `variables` set, or else the name of a variable that is malformed.
pub(crate) fn headers(variables: &[HeaderVariable]) -> Result<HeaderMap, &'static str> {
    let mut headers = HeaderMap::new();
    for source in variables {
        let (HeaderVariable::One(name, _) | HeaderVariable::Lines(name)) = *source;
        let Some(text) = variable(name) else { continue };
        let pairs = match *source {
            HeaderVariable::One(_, header) => vec![(header, &*text)],
            HeaderVariable::Lines(_) => {
                text.lines().filter_map(|line| line.split_once(':')).collect()
            }
        };
        for (header, value) in pairs {
            let header = HeaderName::try_from(header.trim()).map_err(|_| name)?;
            let mut value = HeaderValue::try_from(value.trim()).map_err(|_| name)?;
            value.set_sensitive(true);
            headers.try_insert(header, value).map_err(|_| name)?;
        }
    }
    Ok(headers)
}
