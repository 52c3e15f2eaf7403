//! Text that a `const fn` can write.

/// Keeps the text that fits in its bytes, and counts all that it is given.
pub(crate) struct Buffer<'a> {
    bytes: &'a mut [u8],
    pub(crate) len: usize,
}

impl<'a> Buffer<'a> {
    pub(crate) const fn new(bytes: &'a mut [u8]) -> Self {
        Self { bytes, len: 0 }
    }

    pub(crate) const fn push(&mut self, text: &str) {
        let end = self.len + text.len();
        if let Some((filled, _)) = self.bytes.split_at_mut_checked(end) {
            filled.split_at_mut(self.len).1.copy_from_slice(text.as_bytes());
        }
        self.len = end;
    }

    pub(crate) const fn push_all(&mut self, mut texts: &[&str]) {
        while let [text, rest @ ..] = texts {
            self.push(text);
            texts = rest;
        }
    }

    pub(crate) const fn push_number(&mut self, number: u32, radix: u32) {
        if number >= radix {
            self.push_number(number / radix, radix);
        }
        let digit = char::from_digit(number % radix, radix).expect("a remainder is a digit");
        self.push(digit.encode_utf8(&mut [0]));
    }
}

/// What a buffer has written.
pub(crate) const fn text(bytes: &[u8]) -> &str {
    match str::from_utf8(bytes) {
        Ok(text) => text,
        Err(_) => panic!("a buffer takes only whole strings"),
    }
}
