//! The patterns of garde and validator.

use structout_pattern::{Pattern, Syntax};

/// Takes a pattern that is written for the `regex` crate, where `\d` and `\w` are Unicode.
pub(super) fn translate(source: &str) -> Result<Pattern, String> {
    let mut pattern = structout_pattern::translate(source)?;
    let mut letters = source.chars();
    let mut escapes = String::new();
    while letters.any(|letter| letter == '\\') {
        escapes.extend(letters.next());
    }
    if escapes.contains(['b', 'B']) {
        return Err("this pattern has a Unicode word boundary, which providers do not share\nhelp: repeat it in #[structout(pattern = \"…\")], where `\\b` is ASCII".to_owned());
    }
    // ECMA-262 reads `[--9]` as a range from `-`, where Rust sees three members.
    let has_leading_range = source.contains("[--") || source.contains("[^--");
    // A provider reads these classes as ASCII. That is harmless for `\d`, as any number can be
    // written in ASCII digits. But `\w` would rule out valid words, and a negated ASCII class would
    // let through what the pattern forbids.
    if escapes.contains(['w', 'W', 'D'])
        || (escapes.contains('d') && source.contains("[^"))
        || has_leading_range
    {
        pattern.syntax = Syntax::Unicode;
    }
    // Printing the parsed pattern spells each class out, so the engine needs no Unicode tables.
    pattern.local = regex_syntax::parse(source).map_err(|error| error.to_string())?.to_string();
    Ok(pattern)
}
