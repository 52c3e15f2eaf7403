//! The parser, which writes both spellings as it reads.

use crate::Syntax;
use crate::buffer::{Buffer, text};

/// The most elements that a pattern may have once its counted repeats are written out.
const LARGEST: u64 = 20_000;

/// The const evaluator has 128 frames, and each group takes two.
const DEEPEST: usize = 50;

const SPACE: &str =
    r"\t-\r \x{a0}\x{1680}\x{2000}-\x{200a}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}\x{feff}";
const ANY_BUT_LINE_ENDS: &str = r"[^\n\r\x{2028}\x{2029}]";

const ESCAPE_IT: &str = "put `\\` before a character that stands for itself";
const CHECK_IT: &str = "check it in a `custom` function";

/// What the limits on a pattern count, for one part of it.
#[derive(Clone, Copy)]
struct Extent {
    /// The number of elements once counted repeats are written out.
    size: u64,
    /// The highest repeat count, with nested counts multiplied, or zero if nothing repeats.
    repeats: u32,
}

impl Extent {
    const SINGLE: Self = Self { size: 1, repeats: 0 };
}

/// One character or class, as it is written in a pattern.
#[derive(Clone, Copy)]
enum Atom<'a> {
    /// A character with no `\` before it.
    Verbatim(char),
    /// A punctuation mark after a `\`.
    Escaped(char),
    /// A character such as `\n` or `\x41`, with that spelling.
    Coded(char, &'a str),
    /// A class such as `\d`, by its letter.
    Class(char),
}

impl Atom<'_> {
    const fn letter(self) -> Option<char> {
        match self {
            Self::Verbatim(letter) | Self::Escaped(letter) | Self::Coded(letter, _) => Some(letter),
            Self::Class(_) => None,
        }
    }
}

/// What a translation finds besides its two spellings.
pub(crate) struct Findings {
    pub(crate) wire_len: usize,
    pub(crate) local_len: usize,
    pub(crate) syntax: Syntax,
    pub(crate) longest_repeat: u32,
    pub(crate) fault: Option<Fault>,
}

/// Writes the spelling of `source` for providers to `wire`, and the one for Rust's engine to `local`.
/// With empty buffers it only measures them.
pub(crate) const fn translate(source: &str, wire: &mut [u8], local: &mut [u8]) -> Findings {
    let mut translator = Translator {
        source,
        offset: 0,
        start: 0,
        wire: Buffer::new(wire),
        local: Buffer::new(local),
        syntax: Syntax::Plain,
        fault: None,
    };
    let longest_repeat = translator.whole();
    let Translator { wire, local, syntax, fault, .. } = translator;
    Findings { wire_len: wire.len, local_len: local.len, syntax, longest_repeat, fault }
}

/// The first element of a pattern that is invalid, or outside the shared subset.
#[derive(Clone, Copy)]
pub(crate) struct Fault {
    /// The byte at which the element starts.
    offset: usize,
    problem: &'static str,
    help: &'static str,
}

impl Fault {
    pub(crate) const fn message<'a>(self, source: &str, bytes: &'a mut [u8; 256]) -> &'a str {
        let mut column = 1;
        let mut before = source.as_bytes().split_at(self.offset).0;
        while let [byte, rest @ ..] = before {
            column += (*byte & 0xc0 != 0x80) as u32;
            before = rest;
        }
        let mut out = Buffer::new(bytes);
        out.push_all(&["this pattern has ", self.problem, " at character "]);
        out.push_number(column, 10);
        out.push_all(&["\nhelp: ", self.help]);
        let len = out.len;
        text(bytes.split_at(len).0)
    }
}

struct Translator<'a> {
    source: &'a str,
    offset: usize,
    /// The offset of the element that is being read.
    start: usize,
    wire: Buffer<'a>,
    local: Buffer<'a>,
    syntax: Syntax,
    fault: Option<Fault>,
}

impl<'a> Translator<'a> {
    /// Translates all of the pattern, and returns its longest repeat.
    const fn whole(&mut self) -> u32 {
        let extent = self.alternatives(0);
        self.start = self.offset;
        if self.eat(b')') {
            self.fail("a `)` that closes no group", ESCAPE_IT);
        }
        self.start = 0;
        if extent.size > LARGEST {
            self.fail(
                "repeat counts that are too large",
                "use `*` or `+`, and limit the length with `length(max = …)`",
            );
        }
        extent.repeats
    }

    /// Reads up to the `)` of the enclosing group, or to the end.
    const fn alternatives(&mut self, depth: usize) -> Extent {
        let mut total = Extent { size: 0, repeats: 0 };
        let mut is_anchored = matches!(self.rest(), [b'^', ..]);
        let mut ends_in_anchor = false;
        let mut is_empty = true;
        loop {
            if matches!(self.rest(), [] | [b'|' | b')', ..]) {
                total.size = total.size.saturating_add(is_empty as u64);
                if !self.eat(b'|') {
                    break;
                }
                self.both("|");
                is_anchored = false;
                is_empty = true;
                continue;
            }
            ends_in_anchor = matches!(self.rest(), [b'$']);
            is_empty = false;
            let part = self.element(depth);
            total.size = total.size.saturating_add(part.size);
            if part.repeats > total.repeats {
                total.repeats = part.repeats;
            }
        }
        if depth == 0 && !(is_anchored && ends_in_anchor) {
            self.needs(Syntax::Common);
        }
        total
    }

    /// Reads one element, with its repeat if it has one.
    const fn element(&mut self, depth: usize) -> Extent {
        self.start = self.offset;
        let mut extent = Extent::SINGLE;
        match self.rest() {
            [b'^' | b'$', ..] | [b'\\', b'b' | b'B', ..] => {
                self.assertion();
                return extent;
            }
            [b'*' | b'+' | b'?' | b'{', ..] => self.fail(
                "a repeat of nothing, of a repeat or of an anchor",
                "put what is repeated in a group, or `\\` before a character that stands for itself",
            ),
            [b'(', ..] => {
                let start = self.start;
                self.open_group(depth);
                extent = self.alternatives(depth + 1);
                self.start = start;
                if !self.eat(b')') {
                    self.fail("a group that is not closed", ESCAPE_IT);
                }
                self.both(")");
            }
            [b'[', ..] => self.class(),
            [b'.', ..] => {
                self.offset += 1;
                self.needs(Syntax::Common);
                self.push(".", ANY_BUT_LINE_ENDS);
            }
            _ => match self.atom() {
                Atom::Class(letter) => self.lone_class(letter),
                atom => self.literal(atom, false),
            },
        }
        let Some(count) = self.repeat() else { return extent };
        Extent {
            size: extent.size.saturating_mul(at_least_one(count) as u64),
            repeats: at_least_one(extent.repeats).saturating_mul(at_least_one(count)),
        }
    }

    const fn assertion(&mut self) {
        let (wire, local, syntax) = match self.rest() {
            [b'^', ..] if self.offset == 0 => ("^", "^", Syntax::Plain),
            [b'^', ..] => ("^", "^", Syntax::Common),
            [b'$'] => ("$", "$", Syntax::Plain),
            [b'$', ..] => ("$", "$", Syntax::Common),
            [_, b'b', ..] => (r"\b", r"(?-u:\b)", Syntax::Full),
            _ => (r"\B", r"(?-u:\B)", Syntax::Full),
        };
        self.offset += wire.len();
        self.needs(syntax);
        self.push(wire, local);
    }

    const fn open_group(&mut self, depth: usize) {
        self.offset += 1;
        self.push("(", "(?:");
        match self.rest() {
            _ if depth == DEEPEST => self.fail("groups that nest too deeply", CHECK_IT),
            [b'?', b':', ..] => self.offset += 2,
            [b'?', b'=' | b'!', ..] | [b'?', b'<', b'=' | b'!', ..] => {
                self.fail("lookaround", CHECK_IT)
            }
            [b'?', b'<', ..] | [b'?', b'P', b'<', ..] => self.skip_group_name(),
            [b'?', ..] => self.fail(
                "a flag such as `(?i)`",
                "spell out what it does, as with `[Aa]` for `(?i)a` or `[\\s\\S]` for `(?s).`",
            ),
            _ => {}
        }
    }

    const fn skip_group_name(&mut self) {
        while !self.eat(b'<') {
            self.offset += 1;
        }
        let has_name = matches!(self.rest(), [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..]);
        while let [b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_', ..] = self.rest() {
            self.offset += 1;
        }
        if !has_name || !self.eat(b'>') {
            self.fail("a group whose name is not an ASCII word", "remove the name");
        }
    }

    /// Reads a repeat if one follows, and returns the count that an engine must unroll for it.
    const fn repeat(&mut self) -> Option<u32> {
        self.start = self.offset;
        let count = match self.rest() {
            [b'*' | b'+' | b'?', ..] => {
                self.offset += 1;
                self.both(self.since(self.start));
                1
            }
            [b'{', ..] => self.counted_repeat(),
            _ => return None,
        };
        // A lazy repeat is written as a greedy one, since both match the same strings.
        self.eat(b'?');
        Some(count)
    }

    const fn counted_repeat(&mut self) -> u32 {
        self.offset += 1;
        self.both("{");
        let min = self.count();
        let mut max = min;
        if self.eat(b',') {
            self.both(",");
            if !matches!(self.rest(), [b'}', ..]) {
                max = self.count();
            }
        }
        if !self.eat(b'}') {
            self.fail_at_count();
        }
        self.both("}");
        if max < min {
            self.fail("a range that runs backwards", "put the lower end first");
        }
        max
    }

    const fn count(&mut self) -> u32 {
        while self.eat(b' ') {}
        if !matches!(self.rest(), [b'0'..=b'9', ..]) {
            self.fail_at_count();
        }
        let mut count = 0u32;
        while let [digit @ b'0'..=b'9', ..] = self.rest() {
            count = count.saturating_mul(10).saturating_add((*digit - b'0') as u32);
            self.offset += 1;
        }
        while self.eat(b' ') {}
        self.wire.push_number(count, 10);
        self.local.push_number(count, 10);
        count
    }

    const fn fail_at_count(&mut self) {
        self.fail(
            "a `{` that starts no count",
            "write a count as `{2}`, `{2,}` or `{2,5}`, or `\\{` for a brace",
        );
    }

    const fn class(&mut self) {
        let start = self.start;
        self.offset += 1;
        let is_negated = self.eat(b'^');
        self.open_class(is_negated);
        let first = self.offset;
        loop {
            self.start = self.offset;
            match self.rest() {
                [] => {
                    self.start = start;
                    return self.fail("a class that is not closed", ESCAPE_IT);
                }
                [b']', ..] if self.offset == first => {
                    self.fail("`]` as the first member of a class", "write `\\]`")
                }
                [b']', ..] => break,
                [b'[', ..] => self.fail(
                    "a class inside a class",
                    "list the characters, as in `[A-Za-z]`, or write `\\[` for a bracket",
                ),
                // ECMA-262 reads `[--9]` as a range from `-`.
                [b'-', b'-', ..] if self.offset == first => self.class_member(),
                [b'&', b'&', ..] | [b'-', b'-', ..] | [b'~', b'~', ..] => self.fail(
                    "an operation on classes",
                    "list the characters, or escape `&&`, `--` and `~~`",
                ),
                // A hyphen needs no escape at either end of a class, and some servers take none.
                [b'-', next, ..] if *next == b']' || self.offset == start + 1 => {
                    self.offset += 1;
                    self.push("-", r"\x{2d}");
                }
                _ => self.class_member(),
            }
        }
        self.offset += 1;
        self.both("]");
    }

    const fn open_class(&mut self, is_negated: bool) {
        if is_negated {
            self.needs(Syntax::Common);
        }
        self.both(if is_negated { "[^" } else { "[" });
    }

    const fn class_member(&mut self) {
        let first = self.atom();
        if matches!(self.rest(), [b'-', next, ..] if !matches!(next, b']' | b'-')) {
            self.offset += 1;
            let last = self.atom();
            return self.range(first, last);
        }
        match first {
            Atom::Class(letter @ ('d' | 'w')) => self.both(members(letter)),
            Atom::Class(letter) => {
                self.needs(Syntax::Common);
                self.wire.push(self.since(self.start));
                let open = if letter.is_ascii_uppercase() { "[^" } else { "[" };
                self.local.push_all(&[open, members(letter), "]"]);
            }
            _ => self.literal(first, true),
        }
    }

    const fn range(&mut self, first: Atom<'_>, last: Atom<'_>) {
        let (Some(low), Some(high)) = (first.letter(), last.letter()) else {
            return self.fail("a range with a class at one end", "write `\\-` for a hyphen");
        };
        if low > high {
            return self.fail("a range that runs backwards", "put the lower end first");
        }
        if (low <= '"' && '"' <= high) || (low <= '\\' && '\\' <= high) {
            self.needs(Syntax::Common);
        }
        self.literal(first, true);
        self.both("-");
        self.literal(last, true);
    }

    /// Writes a class such as `\d` that stands outside brackets.
    const fn lone_class(&mut self, letter: char) {
        let is_negated = letter.is_ascii_uppercase();
        if matches!(letter, 's' | 'S') {
            self.needs(Syntax::Common);
            self.wire.push(if is_negated { r"[^\s]" } else { r"\s" });
            return self.local.push_all(&[if is_negated { "[^" } else { "[" }, SPACE, "]"]);
        }
        self.open_class(is_negated);
        self.both(members(letter));
        self.both("]");
    }

    const fn literal(&mut self, atom: Atom<'_>, in_class: bool) {
        let Some(letter) = atom.letter() else { return };
        let is_operator =
            matches!(letter, '.' | '|' | '?' | '*' | '+' | '(' | ')' | '[' | ']' | '{' | '}');
        let is_escaped = if let Atom::Coded(_, spelling) = atom {
            self.wire.push(spelling);
            true
        } else {
            let is_special = match in_class {
                true => matches!(letter, '\\' | ']' | '-' | '[' | '^'),
                false => is_operator || matches!(letter, '\\' | '^' | '$'),
            };
            self.wire.push(if is_special { "\\" } else { "" });
            self.wire.push(letter.encode_utf8(&mut [0; 4]));
            is_special
        };
        // Grammar-based servers take few escapes, cut a wide character, and do not add JSON's escapes.
        if (is_escaped && (in_class || !is_operator))
            || (!in_class && !letter.is_ascii())
            || matches!(letter, '"' | '\\' | ..' ')
        {
            self.needs(Syntax::Common);
        }
        self.local.push(r"\x{");
        self.local.push_number(letter as u32, 16);
        self.local.push("}");
    }

    /// Reads a character or an escape.
    const fn atom(&mut self) -> Atom<'a> {
        let start = self.offset;
        if !self.eat(b'\\') {
            return Atom::Verbatim(self.letter());
        }
        let letter = match self.letter() {
            letter @ ('d' | 'D' | 'w' | 'W' | 's' | 'S') => return Atom::Class(letter),
            'f' => '\x0c',
            't' => '\t',
            'n' => '\n',
            'r' => '\r',
            'v' => '\x0b',
            'x' => self.hex_letter(2),
            'u' => self.hex_letter(4),
            letter
                if letter.is_ascii_alphanumeric() || matches!(letter, '<' | '>' | '\u{80}'..) =>
            {
                self.fail_at_escape(letter);
                letter
            }
            letter => return Atom::Escaped(letter),
        };
        Atom::Coded(letter, self.since(start))
    }

    const fn fail_at_escape(&mut self, letter: char) {
        match letter {
            '0'..='9' | 'k' => self.fail("a backreference", CHECK_IT),
            'p' | 'P' => self
                .fail("a Unicode class", "list the characters, or check it in a `custom` function"),
            'A' | 'z' | 'Z' => {
                self.fail("an anchor of another engine", "anchor it with `^` and `$`")
            }
            _ => self.fail("an escape that providers do not share", "write the character itself"),
        }
    }

    const fn hex_letter(&mut self, mut digits: usize) -> char {
        let mut code = 0;
        while digits > 0
            && let Some(digit) = self.letter().to_digit(16)
        {
            code = code * 16 + digit;
            digits -= 1;
        }
        match char::from_u32(code) {
            Some(letter) if digits == 0 => letter,
            _ => {
                self.fail_at_escape('x');
                char::REPLACEMENT_CHARACTER
            }
        }
    }

    /// Reads one character of the source.
    const fn letter(&mut self) -> char {
        let (mut code, len) = match self.rest() {
            [] => {
                self.fail("an escape that is cut off", ESCAPE_IT);
                return char::REPLACEMENT_CHARACTER;
            }
            [byte @ ..0x80, ..] => (*byte as u32, 1),
            [byte, ..] => (*byte as u32 & (0x7f >> byte.leading_ones()), byte.leading_ones()),
        };
        let end = self.offset + len as usize;
        self.offset += 1;
        while self.offset < end {
            code = code << 6 | (self.rest()[0] & 0x3f) as u32;
            self.offset += 1;
        }
        char::from_u32(code).expect("the source is UTF-8")
    }

    const fn rest(&self) -> &'a [u8] {
        self.source.as_bytes().split_at(self.offset).1
    }

    const fn since(&self, start: usize) -> &'a str {
        self.source.split_at(self.offset).0.split_at(start).1
    }

    const fn eat(&mut self, byte: u8) -> bool {
        let is_next = matches!(self.rest(), [next, ..] if *next == byte);
        self.offset += is_next as usize;
        is_next
    }

    const fn push(&mut self, wire: &str, local: &str) {
        self.wire.push(wire);
        self.local.push(local);
    }

    const fn both(&mut self, text: &str) {
        self.push(text, text);
    }

    const fn needs(&mut self, syntax: Syntax) {
        if syntax as u8 > self.syntax as u8 {
            self.syntax = syntax;
        }
    }

    /// Notes the first fault, and skips the rest of the source so that every loop ends.
    const fn fail(&mut self, problem: &'static str, help: &'static str) {
        if self.fault.is_none() {
            self.fault = Some(Fault { offset: self.start, problem, help });
        }
        self.offset = self.source.len();
    }
}

const fn members(class: char) -> &'static str {
    match class {
        'd' | 'D' => "0-9",
        'w' | 'W' => "A-Za-z0-9_",
        _ => SPACE,
    }
}

const fn at_least_one(count: u32) -> u32 {
    if count == 0 { 1 } else { count }
}
