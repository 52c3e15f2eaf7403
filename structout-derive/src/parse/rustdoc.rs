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

    let mut lines: Vec<String> = Vec::new();
    for (index, block) in blocks.iter().enumerate() {
        match block {
            Block::Line(line) if is_heading(line) && has_only_doctests(&blocks[index + 1..]) => {}
            Block::Line("") if lines.last().is_some_and(String::is_empty) => {}
            Block::Line(line) => lines.push(without_links(line, &labels)),
            Block::Verbatim(own) => lines.push(own.join("\n")),
            Block::Doctest => {}
        }
    }
    lines.join("\n").trim().to_owned()
}

fn blocks(comment: &str) -> Vec<Block<'_>> {
    let mut blocks = Vec::new();
    let mut lines = comment.lines();
    while let Some(line) = lines.next() {
        let Some((opening, language)) = fence(line) else {
            blocks.push(Block::Line(line));
            continue;
        };
        let mut own = vec![line];
        for line in lines.by_ref() {
            own.push(line);
            if fence(line).is_some_and(|(it, rest)| it.starts_with(opening) && rest.is_empty()) {
                break;
            }
        }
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
    language.split([',', ' ']).all(|word| {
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

/// The label of a line such as `[label]: crate::Item`. A plain word after the colon is not taken for an
/// item, as in `[redacted]: omit`.
fn defined_label(line: &str) -> Option<&str> {
    let (label, target) = line.strip_prefix('[')?.split_once("]: ")?;
    let is_plain_word = target.chars().all(char::is_alphanumeric) && !label.starts_with('`');
    (is_path(target) && !is_plain_word).then_some(label)
}

/// Whether `text` is spelled as rustdoc's name for an item, such as `struct@a::B<T>` or `f()`.
fn is_path(text: &str) -> bool {
    let text = text.trim_matches('`');
    let path = text.split(['<', '#']).next().unwrap_or(text);
    let path =
        path.split_once('@').map_or(path, |(_, path)| path).trim_end_matches(['(', ')', '!']);
    path.split("::").all(|name| {
        name.starts_with(|first: char| first.is_alphabetic() || first == '_')
            && name.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
    })
}

fn without_links(mut line: &str, labels: &[&str]) -> String {
    let mut plain = String::new();
    while let Some(start) = line.find(['[', '`']) {
        plain += &line[..start];
        line = &line[start..];
        // `items[i](x)` is code, and so is all that stands between backticks.
        let is_index = plain.ends_with(|last: char| last.is_alphanumeric() || last == ']');
        let code_end = line.strip_prefix('`').and_then(|rest| rest.find('`')).map(|end| end + 2);
        let (kept, rest) = link(line, labels)
            .filter(|_| !is_index)
            .unwrap_or_else(|| line.split_at(code_end.unwrap_or(1)));
        plain += kept;
        line = rest;
    }
    plain + line
}

/// The text of the link to an item with which `line` starts, and the rest of the line.
fn link<'a>(line: &'a str, labels: &[&str]) -> Option<(&'a str, &'a str)> {
    let (text, rest) = line.strip_prefix('[')?.split_once(']')?;
    let is_item = |name: &str| {
        labels.contains(&name) || is_path(name) && (name.starts_with('`') || name.contains("::"))
    };
    if let Some(target) = rest.strip_prefix('(') {
        let end = target.find(')')?;
        let end =
            end + usize::from(target[..end].ends_with('(') && target[end..].starts_with("))"));
        is_path(&target[..end]).then(|| (text, &target[end + 1..]))
    } else if let Some((label, rest)) = rest.strip_prefix('[').and_then(|it| it.split_once(']')) {
        is_item(if label.is_empty() { text } else { label }).then_some((text, rest))
    } else {
        is_item(text).then_some((text, rest))
    }
}

#[cfg(test)]
mod tests {
    use super::strip;

    #[test]
    fn doctests_go_with_the_headings_that_they_leave_empty() {
        let comment = "A sum.\n\n# Examples\n\n```\n# use a::B;\nB::new();\n```\n\n# Units\n\nCents.\n\
            ~~~rust,no_run\n```\n~~~\n````compile_fail,E0277\n```\n````";
        assert_eq!(strip(comment), "A sum.\n\n# Units\n\nCents.");
    }

    #[test]
    fn links_to_items_keep_their_text() {
        for (comment, expected) in [
            ("See [`Line`] and [a::B].", "See `Line` and a::B."),
            ("A [line](crate::Line), [é](Self::f()) or [`m`](macro@m).", "A line, é or `m`."),
            ("A [line][`Line`] or [`Vec<T>`][].", "A line or `Vec<T>`."),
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
            "[redacted]: omit\n[rfc]: https://example.com",
            "# Form\n\n```json\n# [`a`]\n\n\n{}\n```\n\n```text\nx\n```",
            "# Heading\n\n# Other\n\nAn ` alone, ```inline``` and [ open.",
        ] {
            assert_eq!(strip(comment), comment);
        }
    }
}
