//! Takes out of a doc comment what only rustdoc has a use for: doctests, and the targets of links to
//! items.

/// The words after a fence that leave its block a doctest.
const DOCTEST_WORDS: [&str; 8] = [
    "rust",
    "ignore",
    "no_run",
    "should_panic",
    "compile_fail",
    "test_harness",
    "standalone_crate",
    "",
];

enum Block<'a> {
    Line(&'a str),
    /// A fenced block in another language, with its fences.
    Verbatim(Vec<&'a str>),
    Doctest,
}

pub(super) fn strip(comment: &str) -> String {
    let mut blocks = blocks(comment);
    let mut labels = Vec::new();
    blocks.retain(|block| {
        let label = if let Block::Line(line) = block { defined_label(line) } else { None };
        labels.extend(label);
        label.is_none()
    });

    let mut pieces: Vec<String> = Vec::new();
    let mut is_in_paragraph = false;
    let mut paragraphs = Vec::new();
    for (index, block) in blocks.iter().enumerate() {
        match block {
            Block::Line(line) if is_heading(line) && has_only_doctests(&blocks[index + 1..]) => {}
            Block::Line("") if pieces.last().is_some_and(String::is_empty) => {}
            Block::Line("") => pieces.push(String::new()),
            Block::Line(line) if is_in_paragraph => {
                *pieces.last_mut().expect("it has begun") += &format!("\n{line}")
            }
            Block::Line(line) => {
                paragraphs.push(pieces.len());
                pieces.push((*line).to_owned());
            }
            Block::Verbatim(lines) => pieces.push(lines.join("\n")),
            Block::Doctest => {}
        }
        is_in_paragraph =
            matches!(block, Block::Line(line) if !line.is_empty() && !is_heading(line));
    }
    // A link can go over a line break.
    for index in paragraphs {
        pieces[index] = without_links(&pieces[index], &labels);
    }
    pieces.join("\n").trim().to_owned()
}

fn blocks(comment: &str) -> Vec<Block<'_>> {
    let mut blocks = Vec::new();
    let mut lines = comment.lines();
    while let Some(line) = lines.next() {
        // A fence that is never closed is more likely the line under a heading.
        let block = fence(line).and_then(|(opening, language)| {
            let closes =
                |it| fence(it).is_some_and(|(it, rest)| it.starts_with(opening) && rest.is_empty());
            Some((language, lines.clone().position(closes)? + 1))
        });
        let Some((language, length)) = block else {
            blocks.push(Block::Line(line));
            continue;
        };
        let own = std::iter::once(line).chain(lines.by_ref().take(length)).collect();
        blocks.push(if is_doctest(language) { Block::Doctest } else { Block::Verbatim(own) });
    }
    blocks
}

/// The marks of a fence, and the text after them.
fn fence(line: &str) -> Option<(&str, &str)> {
    let line = line.trim();
    let mark = line.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
    let rest = line.trim_start_matches(mark);
    let marks = &line[..line.len() - rest.len()];
    (marks.len() >= 3 && !rest.contains('`')).then_some((marks, rest.trim()))
}

fn is_doctest(language: &str) -> bool {
    // rustdoc takes what stands in parentheses for a comment.
    language.split('(').next().unwrap_or(language).split([',', ' ']).all(|word| {
        let is_error_code = word.strip_prefix('E').is_some_and(|it| it.parse::<u16>().is_ok());
        DOCTEST_WORDS.contains(&word)
            || word.starts_with("edition")
            || word.starts_with("ignore-")
            || is_error_code
    })
}

fn is_heading(line: &str) -> bool {
    line.starts_with('#') && line.trim_start_matches('#').starts_with(' ')
}

/// Whether the section that starts with these blocks is empty without its doctests.
fn has_only_doctests(blocks: &[Block<'_>]) -> bool {
    let section = blocks.iter().take_while(|it| !matches!(it, Block::Line(it) if is_heading(it)));
    let mut content = section.filter(|block| !matches!(block, Block::Line(""))).peekable();
    content.peek().is_some() && content.all(|block| matches!(block, Block::Doctest))
}

/// The label of a line such as `[label]: crate::Item`.
fn defined_label(line: &str) -> Option<&str> {
    let (label, target) = line.strip_prefix('[')?.split_once("]: ")?;
    let is_item = target.contains("::") || label.starts_with('`');
    (is_item && is_path(target)).then_some(label)
}

/// The names in `text`, if it is spelled as rustdoc's path to an item, such as `struct@a::B<T>` or `f()`.
fn names(text: &str) -> Option<Vec<&str>> {
    let path = text.trim_matches('`').trim_start_matches('&').split(['<', '#']).next()?;
    let path = path.split_once('@').map_or(path, |(_, path)| path);
    let is_name = |name: &&str| {
        name.starts_with(|first: char| first.is_alphabetic() || first == '_')
            && name.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
    };
    let names = Vec::from_iter(path.trim_end_matches(['(', ')', '!']).split("::"));
    names.iter().all(is_name).then_some(names)
}

fn is_path(text: &str) -> bool {
    names(text).is_some()
}

/// Whether a path is unlike an ordinary word, such as the `url` of "cite it as `[title](url)`".
fn is_plainly_rust(path: &str) -> bool {
    let is_telling = |name: &&str| {
        let is_camel_case =
            name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase);
        is_camel_case || ["crate", "self", "super", "std"].contains(name)
    };
    names(path).is_some_and(|names| names.iter().any(is_telling) || path.ends_with("()"))
}

/// The length of the code span with which `text` starts, or of its first character if there is none.
fn first_token(text: &str) -> usize {
    let rest = text.trim_start_matches('`');
    let ticks = &text[..text.len() - rest.len()];
    match ticks {
        "" => text.chars().next().map_or(0, char::len_utf8),
        _ => rest.find(ticks).map_or(ticks.len(), |end| end + 2 * ticks.len()),
    }
}

fn without_links(mut text: &str, labels: &[&str]) -> String {
    let mut plain = String::new();
    while !text.is_empty() {
        // `items[i](x)` is code, and `![a](b)` an image.
        let can_link = !plain.ends_with(|last: char| last.is_alphanumeric() || "]!".contains(last));
        let link = link(text, labels).filter(|_| can_link);
        let (kept, rest) = link.unwrap_or_else(|| text.split_at(first_token(text)));
        plain += kept;
        text = rest;
    }
    plain
}

/// What stands between the brackets with which `text` starts, and what follows them.
fn bracketed(text: &str) -> Option<(&str, &str)> {
    let inside = text.strip_prefix('[')?;
    let mut end = 0;
    while !inside[end..].starts_with(['[', ']']) && end < inside.len() {
        end += first_token(&inside[end..]);
    }
    Some((&inside[..end], inside[end..].strip_prefix(']')?))
}

/// The words of the link to an item with which `text` starts, and what follows that link.
fn link<'a>(text: &'a str, labels: &[&str]) -> Option<(&'a str, &'a str)> {
    let (words, rest) = bracketed(text)?;
    let is_code = words.starts_with('`');
    if let Some(inside) = rest.strip_prefix('(') {
        let mut end = inside.find(')')?;
        end += usize::from(inside[..end].ends_with('(') && inside[end..].starts_with("))"));
        let target = inside[..end].split(" \"").next()?;
        let is_page = target.contains(".html") && !target.contains(':');
        let is_item =
            is_plainly_rust(target) || is_path(target) && (is_code || target.contains("::"));
        return (is_item || is_page).then(|| (words, &inside[end + 1..]));
    }
    let (label, rest) = bracketed(rest).unwrap_or(("", rest));
    let label = if label.is_empty() { words } else { label };
    let is_item = labels.contains(&label)
        || label.starts_with('`') && is_path(label)
        || label.contains("::") && is_plainly_rust(label);
    is_item.then_some((words, rest))
}

#[cfg(test)]
mod tests {
    use super::strip;

    #[test]
    fn doctests_go_with_the_headings_that_they_leave_empty() {
        let comment = "A sum.\n\n# Examples\n\n```\n# use a::B;\nB::new();\n```\n\n# Units\n\nCents.\n\
            ~~~rust,ignore (needs a key)\n```\n~~~\n````compile_fail,E0277\n```\n````";
        assert_eq!(strip(comment), "A sum.\n\n# Units\n\nCents.");
    }

    #[test]
    fn links_to_items_keep_their_text() {
        for (comment, expected) in [
            ("See [`Line`], [`&str`] and [a::Bc].", "See `Line`, `&str` and a::Bc."),
            ("A [line](crate::Line), [é](Self::f()) or [`m`](macro@m).", "A line, é or `m`."),
            ("A [line][`Line`] or [`Vec<T>`][].", "A line or `Vec<T>`."),
            (
                "[The line\ntype](a::b \"c\") or [`x[0]`](../struct.X.html).",
                "The line\ntype or `x[0]`.",
            ),
            ("The [total].\n\n[total]: Self::total", "The total."),
        ] {
            assert_eq!(strip(comment), expected);
        }
    }

    #[test]
    fn all_else_stays() {
        for comment in [
            "In [0, 1], or [redacted], or [a-z](x|y), as a[i](x) or `[b](c)` is.",
            "See [ISO](https://example.com/4217) or [us](mailto:a@example.com).",
            "Cite as [title](url) or ![alt](Src), never [fe80::abcd] or ``[x](Yz)``.",
            "[blank]: not_stated",
            "Summary\n~~~~~~~\nNever include names.",
            "[redacted]: omit\n[rfc]: https://example.com",
            "# Form\n\n```json\n# [`a`]\n\n\n{}\n```\n\n```text\nx\n```",
            "# Heading\n\n# Other\n\nAn ` alone, ```inline``` and [ open.",
        ] {
            assert_eq!(strip(comment), comment);
        }
    }
}
