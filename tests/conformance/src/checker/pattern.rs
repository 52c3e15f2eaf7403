//! The regular-expression features that providers refuse.

/// What follows each backslash, and the pattern without its escapes and classes.
fn split(pattern: &str) -> (Vec<char>, String) {
    let (mut escapes, mut syntax, mut in_class) = (Vec::new(), String::new(), false);
    let mut characters = pattern.chars();
    while let Some(character) = characters.next() {
        match character {
            '\\' => {
                escapes.extend(characters.next().filter(|_| !in_class));
                syntax.push('_');
            }
            '[' => in_class = true,
            ']' => in_class = false,
            _ if in_class => syntax.push('_'),
            _ => syntax.push(character),
        }
    }
    (escapes, syntax)
}

pub fn has_lookaround(pattern: &str) -> bool {
    let (_, syntax) = split(pattern);
    ["(?=", "(?!", "(?<=", "(?<!"].iter().any(|opening| syntax.contains(opening))
}

pub fn has_backreference_or_word_boundary(pattern: &str) -> bool {
    split(pattern).0.iter().any(|escape| matches!(escape, '1'..='9' | 'k' | 'b' | 'B'))
}
