//! Strings and loops for `const fn`s, which have neither `format!` nor `for`.
//!
//! The const evaluator interprets unoptimised code, in which the standard library's smallest
//! functions are chains of calls. A `str::len` costs it as much as 30 statements, a `split_at` 200 and
//! a `copy_from_slice` 300. So code that runs for each field matches patterns and uses what is here.

mod hash;
pub mod names;

/// The `len` of a string or of bytes, which costs the const evaluator only one call.
pub(crate) use std::mem::size_of_val as byte_count;

pub use self::hash::{mix, mix_text};

/// Moves a slice of bytes past those at its start that match a pattern, several at a time.
macro_rules! skip {
    ($rest:ident, $p:pat) => {
        while let [$p, $p, $p, $p, $p, $p, $p, $p, tail @ ..] = $rest {
            $rest = tail;
        }
        if let [$p, $p, $p, $p, tail @ ..] = $rest {
            $rest = tail;
        }
        if let [$p, $p, tail @ ..] = $rest {
            $rest = tail;
        }
        if let [$p, tail @ ..] = $rest {
            $rest = tail;
        }
    };
}

/// A string's `as_bytes`, without the call.
macro_rules! bytes_of {
    ($text:ident) => {{
        let text: *const str = $text;
        // SAFETY: this cast is what `as_bytes` does.
        #[allow(unsafe_code)]
        unsafe {
            &*(text as *const [u8])
        }
    }};
}

/// A string of fixed capacity. It goes on counting bytes once it is full, so one with no capacity
/// can measure a text.
pub struct Text<B: ?Sized = [u8]> {
    /// How many bytes are in use. They are valid UTF-8, as a piece is only ever added whole.
    filled: usize,
    /// At most the length of `bytes`. It drops to `filled` once a piece does not fit, so that no
    /// later piece is added.
    capacity: usize,
    lost: usize,
    bytes: B,
}

impl<const N: usize> Text<[u8; N]> {
    #[expect(clippy::new_without_default, reason = "it is made in constants")]
    pub const fn new() -> Self {
        Self { filled: 0, capacity: N, lost: 0, bytes: [0; N] }
    }

    /// A text with no room until it is cleared. As a static it takes no space in the binary.
    pub(crate) const fn zeroed() -> Self {
        Self { capacity: 0, ..Self::new() }
    }
}

/// Copies `len` bytes between two pointers, as an array if they have one of the listed lengths. The
/// const evaluator takes one step for that, and five calls for `copy_nonoverlapping`.
macro_rules! copy {
    ($from:ident, $to:ident, $len:ident; $($short:literal)*) => {
        match $len {
            $($short => *($to as *mut [u8; $short]) = *($from as *const [u8; $short]),)*
            _ => std::ptr::copy_nonoverlapping($from, $to, $len),
        }
    };
}

#[allow(unsafe_code)]
impl Text {
    /// The length of all that was pushed, whether or not it fitted.
    pub const fn len(&self) -> usize {
        self.filled + self.lost
    }

    pub const fn is_empty(&self) -> bool {
        self.filled | self.lost == 0
    }

    pub const fn clear(&mut self) {
        self.filled = 0;
        self.capacity = self.bytes.len();
        self.lost = 0;
    }

    const fn lose(&mut self, len: usize) {
        self.capacity = self.filled;
        self.lost += len;
    }

    pub const fn as_str(&self) -> &str {
        // SAFETY: only strings, whole characters of a string and ASCII are ever added.
        unsafe { str::from_utf8_unchecked(self.bytes.split_at(self.filled).0) }
    }

    pub const fn push(&mut self, text: &str) {
        let at = self.filled;
        let len = byte_count(text);
        let end = at + len;
        if end > self.capacity {
            return self.lose(len);
        }
        if len == 0 {
            return;
        }
        self.filled = end;
        let from = text as *const str as *const u8;
        let bytes = &raw mut self.bytes;
        // SAFETY: `text` has `len` bytes, and cannot overlap a text that is borrowed mutably. The
        // capacity is at most the length of `bytes`, so those up to `end` exist.
        unsafe {
            let to = &raw mut (*bytes)[at];
            copy!(from, to, len; 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24);
        }
    }

    pub(crate) const fn push_ascii(&mut self, letter: u8) {
        let at = self.filled;
        if at == self.capacity {
            return self.lose(1);
        }
        self.bytes[at] = letter & 0x7f;
        self.filled = at + 1;
    }

    /// Pushes `text` as the inside of a JSON string.
    pub(crate) const fn push_escaped(&mut self, mut text: &str) {
        loop {
            let mut rest = bytes_of!(text);
            skip!(rest, b']'..|b' '| b'#'..=b'[' | b'!');
            let [byte, tail @ ..] = rest else { return self.push(text) };
            let run = std::ptr::slice_from_raw_parts(
                text as *const str as *const u8,
                byte_count(text) - byte_count(rest),
            );
            // SAFETY: `run` and `tail` are the parts of `text` before and after an ASCII character.
            unsafe {
                self.push(&*(run as *const str));
                text = &*(tail as *const [u8] as *const str);
            }
            self.push_escape(*byte);
        }
    }

    const fn push_escape(&mut self, byte: u8) {
        self.push_ascii(b'\\');
        match byte {
            b'\n' => self.push_ascii(b'n'),
            b'"' | b'\\' => self.push_ascii(byte),
            _ => {
                self.push(if byte < 16 { "u000" } else { "u001" });
                self.push_ascii(b"0123456789abcdef"[byte as usize & 15]);
            }
        }
    }

    /// Pushes `value` in decimal, with leading zeros up to `width` digits.
    pub(crate) const fn push_digits(&mut self, mut value: u128, width: usize) {
        let mut digits = match value {
            ..10 => 1,
            10..100 => 2,
            100..1000 => 3,
            1000..10_000 => 4,
            _ => value.ilog10() as usize + 1,
        };
        if digits < width {
            digits = width;
        }
        let start = self.filled;
        let mut at = start + digits;
        if at > self.capacity {
            return self.lose(digits);
        }
        self.filled = at;
        while at > start {
            at -= 1;
            self.bytes[at] = b'0' | (value % 10) as u8;
            value /= 10;
        }
    }
}

/// One argument of `say!`. Inherent methods stand in for a trait, which `const fn`s cannot call.
pub struct Piece<T>(pub(crate) T);

impl Piece<&str> {
    pub const fn write(self, out: &mut Text) {
        out.push(self.0);
    }
}

impl Piece<usize> {
    pub const fn write(self, out: &mut Text) {
        out.push_digits(self.0 as u128, 1);
    }
}

impl Piece<u64> {
    pub const fn write(self, out: &mut Text) {
        out.push_digits(self.0 as u128, 1);
    }
}

/// Appends each argument to a [`Text`].
macro_rules! say {
    ($out:expr, $($piece:expr),+ $(,)?) => {{
        $($crate::text::Piece($piece).write($out);)+
    }};
}

/// `for item in slice`, or `for item in &array[..len]`.
macro_rules! each {
    ($item:ident in $array:expr, first $len:expr => $body:block) => {{
        let mut index = 0;
        while index < $len {
            let $item = &$array[index];
            index += 1;
            $body
        }
    }};
    ($item:ident in $slice:expr => $body:block) => {{
        let mut rest: &[_] = $slice;
        while let [$item, tail @ ..] = rest {
            rest = tail;
            $body
        }
    }};
}

pub(crate) use each;
pub(crate) use say;
pub(crate) use skip;

pub const fn same(a: &str, b: &str) -> bool {
    let mut left = byte_count(a);
    if left != byte_count(b) {
        return false;
    }
    let a = bytes_of!(a);
    let b = bytes_of!(b);
    while left > 0 {
        left -= 1;
        if a[left] != b[left] {
            return false;
        }
    }
    true
}

/// The number of Unicode code points.
pub const fn characters(text: &str) -> u64 {
    let mut count = byte_count(text) as u64;
    let mut rest = bytes_of!(text);
    loop {
        skip!(rest, ..0x80 | 0xc0..);
        let [_continuation, tail @ ..] = rest else { return count };
        count -= 1;
        rest = tail;
    }
}

/// Whether `name` is among `names`. `None` stands for all names.
pub const fn lists(names: Option<&[&str]>, name: &str) -> bool {
    let Some(names) = names else { return true };
    each!(listed in names => {
        if same(listed, name) {
            return true;
        }
    });
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_character_is_escaped_wherever_it_stands() {
        for letter in ('\0'..'\u{100}').chain(['€', '😀']) {
            for before in 0..8 {
                let text = format!("{}{letter}é{letter}", "a".repeat(before));
                let out: &mut Text = &mut Text::<[u8; 32]>::new();
                out.push_escaped(&text);
                let read: String = serde_json::from_str(&format!("\"{}\"", out.as_str())).unwrap();
                assert_eq!(read, text);
                assert_eq!(characters(&text), before as u64 + 3);
            }
        }
    }

    #[test]
    fn a_piece_of_any_length_is_copied_whole() {
        let letters = String::from_iter('A'..='z');
        for len in 0..letters.len() {
            let out: &mut Text = &mut Text::<[u8; 64]>::new();
            say!(out, "<", &letters[..len], ">");
            assert_eq!(out.as_str(), format!("<{}>", &letters[..len]));
        }
    }

    #[test]
    fn a_full_text_keeps_whole_pieces_and_counts_the_rest() {
        let out: &mut Text = &mut Text::<[u8; 5]>::new();
        say!(out, "é", 42usize, "é", "");
        out.push_ascii(b'.');
        assert_eq!((out.as_str(), out.len()), ("é42", 7));

        let exact: &mut Text = &mut Text::<[u8; 2]>::new();
        say!(exact, "é", "");
        assert_eq!(exact.as_str(), "é");
    }
}
