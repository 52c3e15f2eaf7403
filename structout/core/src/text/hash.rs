//! A hash that constants can compute. Journals, recordings and reports store its values, so it must not change.

use super::each;

pub const fn mix(hash: u64, value: u64) -> u64 {
    let product = (hash ^ 0x243f_6a88_85a3_08d3) as u128 * 0x9e37_79b9_7f4a_7c15 + value as u128;
    let product = (product ^ (product >> 64)) as u64 as u128 * 0xbf58_476d_1ce4_e5b9;
    (product ^ (product >> 64)) as u64
}

pub const fn mix_text(mut hash: u64, text: &str) -> u64 {
    each!(byte in text.as_bytes() => {
        hash = ((hash ^ *byte as u64) as u128 * 0x100_0000_01b3) as u64;
    });
    mix(hash, text.len() as u64)
}
