//! What the name of a `format` leaves unsaid, and the formats that Pydantic adds.

use std::net::IpAddr;

use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use structout_core::rule::Format;

type Check = fn(&str) -> bool;

pub(super) struct Hint {
    pub(super) format: &'static str,
    /// Tells the model how to write a value that passes.
    pub(super) sentence: &'static str,
    /// The check of a format that JSON Schema does not define.
    pub(super) check: Option<Check>,
}

macro_rules! uuid {
    ($version:literal) => {
        Hint {
            format: concat!("uuid", $version),
            sentence: concat!("Write a version ", $version, " UUID, with hyphens."),
            check: Some(|text| uuid_version(text) == Some($version)),
        }
    };
}

pub(super) const HINTS: &[Hint] = &[
    // Pydantic writes `09:30:00` and `PT1.5S` for these two, and so would a model that saw only
    // the name.
    Hint {
        format: "time",
        sentence: "Write the seconds and the offset, as in 09:30:00Z or 09:30:00+01:00.",
        check: None,
    },
    Hint {
        format: "duration",
        sentence: "Write whole numbers with no sign, and skip no unit between two others, as in PT1H0M5S.",
        check: None,
    },
    Hint {
        format: "base64",
        sentence: "Write Base64, with its padding.",
        check: Some(|text| BASE64_STANDARD.decode(text.replace(['\r', '\n'], "")).is_ok()),
    },
    // Pydantic needs the padding, and Zod refuses it with a pattern.
    Hint {
        format: "base64url",
        sentence: "Write URL-safe Base64, with its padding unless a pattern rules that out.",
        check: Some(|text| BASE64_URL_SAFE_NO_PAD.decode(text.trim_end_matches('=')).is_ok()),
    },
    uuid!(1),
    uuid!(3),
    uuid!(4),
    uuid!(5),
    uuid!(6),
    uuid!(7),
    uuid!(8),
    Hint {
        format: "ipvanyaddress",
        sentence: "Write an IPv4 or IPv6 address.",
        check: Some(|text| text.parse::<IpAddr>().is_ok()),
    },
    Hint {
        format: "ipv4interface",
        sentence: "Write an address with its prefix length, as in 192.0.2.1/24.",
        check: Some(|text| interface(text).is_some_and(|(address, _)| address.is_ipv4())),
    },
    Hint {
        format: "ipv6interface",
        sentence: "Write an address with its prefix length, as in 2001:db8::1/64.",
        check: Some(|text| interface(text).is_some_and(|(address, _)| address.is_ipv6())),
    },
    Hint {
        format: "ipvanyinterface",
        sentence: "Write an IPv4 or IPv6 address with its prefix length, as in 192.0.2.1/24.",
        check: Some(|text| interface(text).is_some()),
    },
    Hint {
        format: "ipv4network",
        sentence: "Write a network with no host bits set, as in 192.0.2.0/24.",
        check: Some(|text| network(text).is_some_and(|address| address.is_ipv4())),
    },
    Hint {
        format: "ipv6network",
        sentence: "Write a network with no host bits set, as in 2001:db8::/32.",
        check: Some(|text| network(text).is_some_and(|address| address.is_ipv6())),
    },
    Hint {
        format: "ipvanynetwork",
        sentence: "Write an IPv4 or IPv6 network with no host bits set, as in 192.0.2.0/24.",
        check: Some(|text| network(text).is_some()),
    },
];

pub(super) fn hint(format: &str) -> Option<&'static str> {
    HINTS.iter().find(|hint| hint.format == format).map(|hint| hint.sentence)
}

/// The version of a UUID of the standard variant.
fn uuid_version(text: &str) -> Option<u32> {
    let is_uuid = Format::known("uuid")?.check?;
    if !is_uuid(text) || !text[19..].starts_with(['8', '9', 'a', 'b', 'A', 'B']) {
        return None;
    }
    text[14..15].parse().ok()
}

/// An address, and how many of its bits lie past its prefix. With no prefix length, none do.
fn interface(text: &str) -> Option<(IpAddr, u32)> {
    let Some((address, prefix)) = text.split_once('/') else {
        return Some((text.parse().ok()?, 0));
    };
    let address: IpAddr = address.parse().ok()?;
    let bits: u32 = if address.is_ipv4() { 32 } else { 128 };
    let prefix = prefix.parse().ok().filter(|_| !prefix.starts_with('+'))?;
    Some((address, bits.checked_sub(prefix)?))
}

fn network(text: &str) -> Option<IpAddr> {
    let (address, host_bits) = interface(text)?;
    let zeros = match address {
        IpAddr::V4(address) => address.to_bits().trailing_zeros(),
        IpAddr::V6(address) => address.to_bits().trailing_zeros(),
    };
    (zeros >= host_bits).then_some(address)
}
