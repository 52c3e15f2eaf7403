//! Rewrites what Python, and JavaScript without its `u` flag, allow in a pattern beyond ECMA-262
//! with that flag. Syntax that they read in different ways, such as `a{,2}`, is left as it is.

const WORD_EDGE: &str = r"(?:(?<=\w)(?!\w)|(?<!\w)(?=\w))";
const NO_WORD_EDGE: &str = r"(?:(?<=\w)(?=\w)|(?<!\w)(?!\w))";

/// Whether only a backtracking engine can run the pattern.
pub(super) fn needs_backtracking(source: &str) -> bool {
    let has_backreference = |pair: &[u8]| matches!(pair, [b'\\', b'1'..=b'9' | b'k']);
    ["(?=", "(?!", "(?<=", "(?<!", "(?P="].iter().any(|start| source.contains(start))
        || source.as_bytes().windows(2).any(has_backreference)
}

/// The pattern in strict ECMA-262, with the meaning that it has for the library that wrote it.
/// The backtracking engine takes `\b` as Unicode, so for it that is spelled out.
pub(super) fn normalize(source: &str, is_backtracking: bool) -> String {
    let (flags, mut rest) = split_flags(source);
    let mut written = String::new();
    let mut in_class = false;
    // Whether `.` matches a line break, in each open group. The validator ignores the flag `s`.
    let mut dot_all = vec![flags.contains('s')];
    while !rest.is_empty() {
        let (length, replacement) = match in_class {
            true => in_a_class(rest),
            false => outside_a_class(rest, &written, flags),
        };
        let (token, after) = rest.split_at(length);
        let is_dot_all = dot_all.last() == Some(&true);
        written.push_str(match token {
            "." if !in_class && is_dot_all => r"[\s\S]",
            r"\b" if !in_class && is_backtracking => WORD_EDGE,
            r"\B" if !in_class && is_backtracking => NO_WORD_EDGE,
            _ => replacement.as_deref().unwrap_or(token),
        });
        match token {
            _ if in_class => {}
            "(" | "(?P<" => dot_all.push(dot_all_modifier(after).unwrap_or(is_dot_all)),
            ")" => _ = dot_all.pop(),
            _ => {}
        }
        in_class = if in_class { token != "]" } else { token == "[" };
        rest = after;
    }
    if flags.is_empty() { written } else { format!("(?{flags}:{written})") }
}

/// The length of a token, and what to write in its place if it must change.
type Token = (usize, Option<String>);

/// Splits off leading flags such as `(?i)`, if ECMA-262 has them as modifiers.
fn split_flags(source: &str) -> (&str, &str) {
    let split = source.strip_prefix("(?").and_then(|rest| rest.split_once(')'));
    let are_flags = |flags: &str| !flags.is_empty() && flags.chars().all(|it| "ims".contains(it));
    split.filter(|(flags, _)| are_flags(flags)).unwrap_or(("", source))
}

/// Whether a group that goes on with `inside` turns the flag `s` on or off, as `(?s:` and `(?-s:` do.
fn dot_all_modifier(inside: &str) -> Option<bool> {
    let modifiers = inside.strip_prefix('?')?;
    let length = modifiers.find(|letter| !"ims-".contains(letter))?;
    let (before, _) = modifiers[..length].split_once('s')?;
    modifiers[length..].starts_with(':').then(|| !before.contains('-'))
}

fn outside_a_class(rest: &str, written: &str, flags: &str) -> Token {
    if rest.starts_with("(?P<") {
        return (4, Some("(?<".to_owned()));
    }
    if let Some(inside) = rest.strip_prefix("(?P=")
        && let Some(end) = inside.find(['(', ')'])
        && inside[end..].starts_with(')')
    {
        return (end + 5, Some(format!(r"\k<{}>", &inside[..end])));
    }
    if let Some(length) = count_length(rest) {
        return (length, None);
    }
    let token = atom(rest);
    let is_multiline = flags.contains('m');
    let replacement = match token {
        r"\A" if is_multiline => r"(?<![\s\S])",
        r"\Z" | r"\z" if is_multiline => r"(?![\s\S])",
        r"\A" => "^",
        r"\Z" | r"\z" => "$",
        // Rust's engine would read these two as the edges of a word.
        r"\<" => "<",
        r"\>" => ">",
        "{" => r"\{",
        "}" => r"\}",
        // The end of a POSIX class such as `[[:alpha:]]` was not meant as a bracket.
        "]" if !written.ends_with(":]") => r"\]",
        _ => return (token.len(), None),
    };
    (token.len(), Some(replacement.to_owned()))
}

/// A hyphen beside a class such as `\w` cannot make a range, and stands for itself.
fn in_a_class(rest: &str) -> Token {
    let is_class = |token| matches!(token, r"\d" | r"\D" | r"\s" | r"\S" | r"\w" | r"\W");
    let token = atom(rest);
    let next = atom(&rest[token.len()..]);
    match (token, next) {
        (_, "-") if is_class(token) => (token.len() + 1, Some(format!(r"{token}\-"))),
        ("-", _) if is_class(next) => (1, Some(r"\-".to_owned())),
        (r"\<" | r"\>", _) => (2, Some(token[1..].to_owned())),
        _ => (token.len(), None),
    }
}

/// The length of a leading count such as `{2,5}`.
fn count_length(rest: &str) -> Option<usize> {
    let inside = rest.strip_prefix('{')?;
    let length = inside.find(|letter: char| !letter.is_ascii_digit() && letter != ',')?;
    (length > 0 && inside[length..].starts_with('}')).then_some(length + 2)
}

/// The leading character or escape, with the braces of one such as `\p{L}`.
fn atom(rest: &str) -> &str {
    let has_braces = [r"\p{", r"\P{", r"\u{", r"\x{"].iter().any(|start| rest.starts_with(start));
    if has_braces {
        return rest.find('}').map_or(rest, |end| &rest[..=end]);
    }
    let letters = if rest.starts_with('\\') { 2 } else { 1 };
    rest.char_indices().nth(letters).map_or(rest, |(end, _)| &rest[..end])
}
