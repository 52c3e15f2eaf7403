//! The string formats, and how each is checked.

use std::net::{Ipv4Addr, Ipv6Addr};

use crate::text::{each, same};

type Check = fn(&str) -> bool;

#[derive(Clone, Copy, Debug)]
pub struct Format {
    pub name: &'static str,
    /// What follows "must be". Empty for a name that is not known.
    pub in_words: &'static str,
    /// `None` if the name is not known, or if the format needs a Cargo feature that is off.
    pub check: Option<Check>,
}

impl Format {
    pub const ALL: &[Self] = &[
        Self::new(
            "date-time",
            "an RFC 3339 date-time with an offset, such as 2025-03-14T09:30:00Z",
            Some(is_date_time),
        ),
        Self::new("date", "a date as YYYY-MM-DD", Some(is_date)),
        Self::new("time", "an RFC 3339 time with an offset, such as 09:30:00Z", Some(is_time)),
        Self::new("duration", "an ISO 8601 duration, such as P3DT4H", Some(is_duration)),
        Self::new("email", "an email address", IS_EMAIL),
        Self::new("hostname", "a hostname", Some(is_hostname)),
        Self::new("uri", "an absolute URI", IS_URI),
        Self::new("ipv4", "an IPv4 address", Some(|text| text.parse::<Ipv4Addr>().is_ok())),
        Self::new("ipv6", "an IPv6 address", Some(|text| text.parse::<Ipv6Addr>().is_ok())),
        Self::new("uuid", "a UUID with hyphens", Some(is_uuid)),
    ];

    const fn new(name: &'static str, in_words: &'static str, check: Option<Check>) -> Self {
        Self { name, in_words, check }
    }

    pub const fn named(name: &'static str) -> Self {
        match Self::known(name) {
            Some(format) => format,
            None => Self::new(name, "", None),
        }
    }

    pub const fn known(name: &str) -> Option<Self> {
        each!(format in Self::ALL => {
            if same(format.name, name) {
                return Some(*format);
            }
        });
        None
    }
}

#[cfg(feature = "email")]
const IS_EMAIL: Option<Check> = Some(|text| {
    use email_address::EmailAddress;
    // The two halves are checked apart, as parsing the whole address would allocate and would take
    // `Name <address>` too.
    text.rsplit_once('@').is_some_and(|(local, domain)| {
        EmailAddress::is_valid_local_part(local) && EmailAddress::is_valid_domain(domain)
    })
});
#[cfg(not(feature = "email"))]
const IS_EMAIL: Option<Check> = None;

#[cfg(feature = "uri")]
const IS_URI: Option<Check> = Some(|text| fluent_uri::Uri::parse(text).is_ok());
#[cfg(not(feature = "uri"))]
const IS_URI: Option<Check> = None;

/// Reads `N` numbers of the given widths with `separator` between them.
fn numbers<const N: usize>(text: &str, widths: [usize; N], separator: char) -> Option<[u32; N]> {
    let mut parts = text.split(separator);
    let mut values = [0; N];
    for (value, width) in values.iter_mut().zip(widths) {
        *value =
            parts.next().filter(|part| part.len() == width && is_digits(part))?.parse().ok()?;
    }
    parts.next().is_none().then_some(values)
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_date(text: &str) -> bool {
    numbers(text, [4, 2, 2], '-').is_some_and(|[year, month, day]| {
        let days = match month {
            2 if year % 4 == 0 && (year % 100 != 0 || year % 400 == 0) => 29,
            2 => 28,
            4 | 6 | 9 | 11 => 30,
            _ => 31,
        };
        (1..=12).contains(&month) && (1..=days).contains(&day)
    })
}

fn is_time(text: &str) -> bool {
    const DAY: u32 = 24 * 60;
    let Some(zone_at) = text.find(['Z', 'z', '+', '-']) else { return false };
    let (clock, zone) = text.split_at(zone_at);
    let to_utc = match (zone.split_at(1), numbers(&zone[1..], [2, 2], ':')) {
        (("Z" | "z", ""), _) => 0,
        (("+", _), Some([hours @ 0..24, minutes @ 0..60])) => DAY - hours * 60 - minutes,
        (("-", _), Some([hours @ 0..24, minutes @ 0..60])) => hours * 60 + minutes,
        _ => return false,
    };
    let (clock, fraction) = clock.split_once('.').unwrap_or((clock, "0"));
    is_digits(fraction)
        && match numbers(clock, [2, 2, 2], ':') {
            Some([0..24, 0..60, 0..60]) => true,
            // A leap second ends a day in UTC.
            Some([hour @ 0..24, minute @ 0..60, 60]) => {
                (hour * 60 + minute + to_utc) % DAY == DAY - 1
            }
            _ => false,
        }
}

fn is_date_time(text: &str) -> bool {
    text.split_once(['T', 't']).is_some_and(|(date, time)| is_date(date) && is_time(time))
}

fn is_duration(text: &str) -> bool {
    /// Whether `text` is a run of whole numbers, each followed by one of `units`, in that order.
    fn counts(text: &str, units: &str) -> bool {
        let mut units = units.chars();
        text.split_inclusive(|c: char| !c.is_ascii_digit())
            .all(|count| units.any(|unit| count.strip_suffix(unit).is_some_and(is_digits)))
    }
    let Some(text) = text.strip_prefix('P') else { return false };
    match text.split_once('T') {
        Some((date, time)) => counts(date, "YMD") && !time.is_empty() && counts(time, "HMS"),
        None => !text.is_empty() && (counts(text, "YMD") || counts(text, "W")),
    }
}

fn is_hostname(text: &str) -> bool {
    text.len() <= 253
        && text.split('.').all(|label| {
            (1..=63).contains(&label.len())
                && !label.starts_with('-')
                && !label.ends_with('-')
                && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
        })
}

fn is_uuid(text: &str) -> bool {
    text.len() == 36
        && text.bytes().enumerate().all(|(at, byte)| match at {
            8 | 13 | 18 | 23 => byte == b'-',
            _ => byte.is_ascii_hexdigit(),
        })
}
