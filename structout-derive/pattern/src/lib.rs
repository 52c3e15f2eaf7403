//! A provider reads a pattern as ECMA-262, and `validate()` runs it on Rust's engine. This crate
//! allows the syntax that the two share, and spells a pattern for each so that it means the same.
//!
//! This crate is a part of `structout`, and promises no stable API of its own.

mod normalize;

use std::fmt::Write;

use regex_syntax::ast::parse::ParserBuilder;
use regex_syntax::ast::{
    AssertionKind, Ast, ClassPerl, ClassPerlKind, ClassSet, ClassSetItem, ErrorKind, GroupKind,
    HexLiteralKind, Literal, LiteralKind, RepetitionKind, RepetitionRange, Span,
    SpecialLiteralKind,
};

pub use self::normalize::normalize;

/// A pattern in each of its spellings.
pub struct Pattern {
    /// The pattern as the user wrote it.
    pub source: String,
    /// The spelling that providers get.
    pub wire: String,
    /// The spelling for Rust's engine, which keeps the meaning that the pattern has in its source.
    pub local: String,
    /// The subset of the syntax that an engine must understand to take the pattern.
    pub syntax: Syntax,
    /// The highest repeat count in the pattern, with nested counts multiplied.
    pub longest_repeat: u32,
}

/// Mirrors `structout`'s enum of this name, which says what each subset holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[expect(missing_docs)]
pub enum Syntax {
    Plain,
    Common,
    Full,
    Unicode,
}

/// The most elements that a pattern may have once its counted repeats are written out.
const LARGEST: u64 = 20_000;

const SPACE: &str =
    r"\t-\r \x{a0}\x{1680}\x{2000}-\x{200a}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}\x{feff}";
const ANY_BUT_LINE_ENDS: &str = r"[^\n\r\x{2028}\x{2029}]";

/// Takes a pattern that is written in ECMA-262. An error says why it is outside the shared subset.
pub fn translate(source: &str) -> Result<Pattern, String> {
    let source = &escape_leading_ranges(source);
    let ast = ParserBuilder::new().nest_limit(50).build().parse(source).map_err(|error| match error.kind() {
        ErrorKind::UnsupportedLookAround => outside("lookaround", "check it in a `custom` function"),
        ErrorKind::UnsupportedBackreference => outside("a backreference", "check it in a `custom` function"),
        ErrorKind::ClassRangeInvalid | ErrorKind::RepetitionCountInvalid => format!("this pattern has a range that runs backwards, at character {}\nhelp: put the lower end first", error.span().start.column),
        kind => format!("this pattern is invalid at character {}: {kind}\nhelp: put `\\` before a character that stands for itself", error.span().start.column),
    })?;
    let mut writer = Writer(Pattern {
        source: source.to_owned(),
        wire: String::new(),
        local: String::new(),
        syntax: if is_anchored(&ast) { Syntax::Plain } else { Syntax::Common },
        longest_repeat: 0,
    });
    if writer.node(&ast, 1)? > LARGEST {
        return Err("this pattern's repeat counts are too large\nhelp: use `*` or `+`, and limit the length with `length(max = …)`".into());
    }
    Ok(writer.0)
}

/// Takes a pattern that is written for the `regex` crate, where `\d` and `\w` are Unicode.
pub fn translate_rust(source: &str) -> Result<Pattern, String> {
    let mut pattern = translate(source)?;
    let mut letters = source.chars();
    let mut escapes = String::new();
    while letters.any(|letter| letter == '\\') {
        escapes.extend(letters.next());
    }
    if escapes.contains(['b', 'B']) {
        return Err(outside(
            "a Unicode word boundary",
            "repeat it in #[structout(pattern = \"…\")], where `\\b` is ASCII",
        ));
    }
    // A provider reads these classes as ASCII. That is harmless for `\d`, as any number can be
    // written in ASCII digits. But `\w` would rule out valid words, and a negated ASCII class would
    // let through what the pattern forbids.
    if escapes.contains(['w', 'W', 'D'])
        || (escapes.contains('d') && source.contains("[^"))
        || pattern.source != source
    {
        pattern.syntax = Syntax::Unicode;
    }
    // Printing the parsed pattern spells each class out, so the engine needs no Unicode tables.
    pattern.local = regex_syntax::parse(source).map_err(|error| error.to_string())?.to_string();
    pattern.source = source.to_owned();
    Ok(pattern)
}

/// ECMA-262 reads `[--9]` as a range from `-`, where Rust's parser sees three members.
fn escape_leading_ranges(source: &str) -> String {
    let (mut written, mut is_escaped, mut class_start) = (String::new(), false, None);
    for (at, letter) in source.char_indices() {
        let rest = &source[at..];
        if class_start == Some(at) && rest.starts_with("--") && !rest.starts_with("--]") {
            written.push('\\');
        }
        if letter == '[' && !is_escaped {
            class_start = Some(at + if rest.starts_with("[^") { 2 } else { 1 });
        }
        is_escaped = letter == '\\' && !is_escaped;
        written.push(letter);
    }
    written
}

fn outside(what: &str, help: &str) -> String {
    format!(
        "this pattern uses {what}, which is not in the subset that providers and `validate()` share\nhelp: {help}"
    )
}

fn is_anchored(ast: &Ast) -> bool {
    matches!(ast, Ast::Concat(all) if matches!(
        all.asts.as_slice(),
        [Ast::Assertion(first), .., Ast::Assertion(last)]
            if first.kind == AssertionKind::StartLine && last.kind == AssertionKind::EndLine
    ))
}

struct Writer(Pattern);

impl Writer {
    fn push(&mut self, wire: &str, local: &str) {
        self.0.wire.push_str(wire);
        self.0.local.push_str(local);
    }

    fn both(&mut self, text: &str) {
        self.push(text, text);
    }

    fn needs(&mut self, syntax: Syntax) {
        self.0.syntax = self.0.syntax.max(syntax);
    }

    /// Writes a node and returns its size. `repeats` is the product of the repeat counts around it.
    fn node(&mut self, ast: &Ast, repeats: u32) -> Result<u64, String> {
        match ast {
            Ast::Empty(_) => {}
            Ast::Literal(literal) => self.literal(literal, false)?,
            Ast::Dot(_) => {
                self.needs(Syntax::Common);
                self.push(".", ANY_BUT_LINE_ENDS);
            }
            Ast::Assertion(assertion) => self.assertion(&assertion.kind, assertion.span)?,
            Ast::ClassPerl(class) if class.kind == ClassPerlKind::Space => {
                self.needs(Syntax::Common);
                self.push(
                    if class.negated { r"[^\s]" } else { r"\s" },
                    &format!("[{}{SPACE}]", caret(class.negated)),
                );
            }
            Ast::ClassPerl(class) => {
                self.open_class(class.negated);
                self.both(members(&class.kind));
                self.both("]");
            }
            Ast::ClassBracketed(class) => {
                let ClassSet::Item(item) = &class.kind else {
                    return Err(outside(
                        "an operation on classes",
                        "list the characters, or escape `&&`, `--` and `~~`",
                    ));
                };
                self.open_class(class.negated);
                self.class_item(item)?;
                self.both("]");
            }
            Ast::Repetition(repetition) => {
                if let Ast::Repetition(_) | Ast::Assertion(_) = *repetition.ast {
                    return Err(outside(
                        "a repeat of a repeat or of an anchor",
                        "put what is repeated in a group",
                    ));
                }
                let (operator, count) = operator(&repetition.op.kind);
                let repeats = repeats.saturating_mul(count.max(1));
                self.0.longest_repeat = self.0.longest_repeat.max(repeats);
                let size = self.node(&repetition.ast, repeats)?;
                // A lazy repeat is written as a greedy one, since both match the same strings.
                self.both(&operator);
                return Ok(size.saturating_mul(count.max(1).into()));
            }
            Ast::Group(group) => {
                if matches!(&group.kind, GroupKind::NonCapturing(flags) if !flags.items.is_empty())
                {
                    return Err(flags());
                }
                self.push("(", "(?:");
                let size = self.node(&group.ast, repeats)?;
                self.both(")");
                return Ok(size);
            }
            Ast::Concat(all) => return self.sequence(&all.asts, "", repeats),
            Ast::Alternation(any) => return self.sequence(&any.asts, "|", repeats),
            Ast::Flags(_) => return Err(flags()),
            Ast::ClassUnicode(_) => return Err(unicode_class()),
        }
        Ok(1)
    }

    fn sequence(&mut self, asts: &[Ast], separator: &str, repeats: u32) -> Result<u64, String> {
        let mut size = 0u64;
        for (index, ast) in asts.iter().enumerate() {
            self.both(if index == 0 { "" } else { separator });
            size = size.saturating_add(self.node(ast, repeats)?);
        }
        Ok(size)
    }

    fn assertion(&mut self, kind: &AssertionKind, span: Span) -> Result<(), String> {
        let (wire, local, syntax) = match kind {
            AssertionKind::StartLine if span.start.offset == 0 => ("^", "^", Syntax::Plain),
            AssertionKind::EndLine if span.end.offset == self.0.source.len() => {
                ("$", "$", Syntax::Plain)
            }
            AssertionKind::StartLine => ("^", "^", Syntax::Common),
            AssertionKind::EndLine => ("$", "$", Syntax::Common),
            AssertionKind::WordBoundary => (r"\b", r"(?-u:\b)", Syntax::Full),
            AssertionKind::NotWordBoundary => (r"\B", r"(?-u:\B)", Syntax::Full),
            other => {
                let help = match other {
                    AssertionKind::StartText | AssertionKind::EndText => {
                        "anchor it with `^` and `$`"
                    }
                    _ => {
                        "write `\\b` for the edge of a word, or `<` and `>` alone for those characters"
                    }
                };
                return Err(outside(&format!("`{}`", self.text(span)), help));
            }
        };
        self.needs(syntax);
        self.push(wire, local);
        Ok(())
    }

    fn text(&self, span: Span) -> &str {
        &self.0.source[span.start.offset..span.end.offset]
    }

    fn open_class(&mut self, negated: bool) {
        if negated {
            self.needs(Syntax::Common);
        }
        self.both(&format!("[{}", caret(negated)));
    }

    fn class_item(&mut self, item: &ClassSetItem) -> Result<(), String> {
        match item {
            ClassSetItem::Empty(_) => {}
            ClassSetItem::Literal(literal) => self.literal(literal, true)?,
            ClassSetItem::Range(range) => {
                if (range.start.c..=range.end.c).any(breaks_out_of_a_string) {
                    self.needs(Syntax::Common);
                }
                self.literal(&range.start, true)?;
                self.both("-");
                self.literal(&range.end, true)?;
            }
            ClassSetItem::Perl(ClassPerl { kind, negated: false, .. })
                if *kind != ClassPerlKind::Space =>
            {
                self.both(members(kind))
            }
            ClassSetItem::Perl(class) => {
                self.needs(Syntax::Common);
                let wire = self.text(class.span).to_owned();
                self.push(&wire, &format!("[{}{}]", caret(class.negated), members(&class.kind)));
            }
            ClassSetItem::Union(union) => {
                union.items.iter().try_for_each(|item| self.class_item(item))?
            }
            ClassSetItem::Ascii(_) => {
                return Err(outside("a POSIX class", "list the characters, as in `[A-Za-z]`"));
            }
            ClassSetItem::Bracketed(_) => {
                return Err(outside("a class inside a class", "write `\\[` for a bracket"));
            }
            ClassSetItem::Unicode(_) => return Err(unicode_class()),
        }
        Ok(())
    }

    fn literal(&mut self, literal: &Literal, in_class: bool) -> Result<(), String> {
        let letter = literal.c;
        let wire = match literal.kind {
            LiteralKind::Verbatim if in_class && letter == ']' => {
                return Err(outside("`]` as the first member of a class", "write `\\]`"));
            }
            LiteralKind::Verbatim if in_class && letter == '-' => {
                // A hyphen inside a class is escaped, as it could form a range with the members
                // that `\w` expands to.
                let at_end = self.0.source[literal.span.end.offset..].starts_with(']');
                if at_end || self.0.wire.ends_with('[') { "-" } else { r"\-" }.to_owned()
            }
            LiteralKind::Verbatim | LiteralKind::Meta | LiteralKind::Superfluous => {
                let special = if in_class { r"\]-[^" } else { r"\^$.|?*+()[]{}" };
                format!("{}{letter}", if special.contains(letter) { "\\" } else { "" })
            }
            LiteralKind::HexFixed(HexLiteralKind::X | HexLiteralKind::UnicodeShort) => {
                self.text(literal.span).to_owned()
            }
            LiteralKind::Special(ref special) if *special != SpecialLiteralKind::Bell => {
                self.text(literal.span).to_owned()
            }
            _ => {
                return Err(outside(
                    &format!("the escape `{}`", self.text(literal.span)),
                    "write the character itself",
                ));
            }
        };
        let is_odd_escape =
            wire.starts_with('\\') && (in_class || !r".|?*+()[]{}".contains(letter));
        // llama.cpp repeats only the last byte of a non-ASCII character, and then drops the whole
        // grammar.
        let is_wide = !in_class && !letter.is_ascii();
        if is_odd_escape || is_wide || breaks_out_of_a_string(letter) {
            self.needs(Syntax::Common);
        }
        self.0.wire.push_str(&wire);
        write!(self.0.local, "\\x{{{:x}}}", u32::from(letter)).expect("a string takes any text");
        Ok(())
    }
}

/// Grammar-based servers emit what a pattern matches as it is, without JSON's escapes.
fn breaks_out_of_a_string(letter: char) -> bool {
    matches!(letter, '"' | '\\' | ..' ')
}

fn caret(negated: bool) -> &'static str {
    if negated { "^" } else { "" }
}

fn members(kind: &ClassPerlKind) -> &'static str {
    match kind {
        ClassPerlKind::Digit => "0-9",
        ClassPerlKind::Word => "A-Za-z0-9_",
        ClassPerlKind::Space => SPACE,
    }
}

/// The operator, and the count that an engine must unroll for it.
fn operator(kind: &RepetitionKind) -> (String, u32) {
    match *kind {
        RepetitionKind::ZeroOrOne => ("?".into(), 1),
        RepetitionKind::ZeroOrMore => ("*".into(), 1),
        RepetitionKind::OneOrMore => ("+".into(), 1),
        RepetitionKind::Range(RepetitionRange::Exactly(count)) => (format!("{{{count}}}"), count),
        RepetitionKind::Range(RepetitionRange::AtLeast(min)) => (format!("{{{min},}}"), min),
        RepetitionKind::Range(RepetitionRange::Bounded(min, max)) => {
            (format!("{{{min},{max}}}"), max)
        }
    }
}

fn flags() -> String {
    outside(
        "a flag such as `(?i)`",
        "spell out what it does, as with `[Aa]` for `(?i)a` or `[\\s\\S]` for `(?s).`",
    )
}

fn unicode_class() -> String {
    outside("a Unicode class", "list the characters, or check it in a `custom` function")
}
