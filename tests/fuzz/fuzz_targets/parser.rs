//! The first byte picks an output, the second the sizes of the chunks, and the rest is the text.

#![no_main]

use structout_fuzz::promises::CHECKS;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [output, sizes, text @ ..] = input else { return };
    let sizes = [usize::from(sizes & 15) + 1, usize::from(sizes >> 4)];
    CHECKS[usize::from(output.wrapping_sub(b'0')) % CHECKS.len()](text, &sizes);
});
