//! The `time` crate's own serde formats are not RFC 3339: a space comes before the time, and the
//! fraction is required. A field with `#[serde(with = "time::serde::rfc3339")]` takes
//! `#[structout(wire = String, format = "date-time")]` instead.

use ::time::{Date, OffsetDateTime, PrimitiveDateTime, Time};

use super::{matching, parsed};
use crate::rule::Rules;

parsed!(Date, "Date", rules(&Rules::NONE.format("date")));
parsed!(
    Time,
    "Time",
    description("A time such as 09:30:00.0, with the fraction."),
    rules(matching!(r"^([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9]\.[0-9]{1,9}$"))
);
parsed!(
    PrimitiveDateTime,
    "PrimitiveDateTime",
    description("A real date and time such as 2025-03-14 09:30:00.0, with the fraction."),
    rules(matching!(
        r"^[0-9]{4}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01]) ([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9]\.[0-9]{1,9}$"
    ))
);
parsed!(
    OffsetDateTime,
    "OffsetDateTime",
    description("A real date, time and offset such as 2025-03-14 09:30:00.0 +01:00:00."),
    rules(matching!(
        r"^[0-9]{4}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01]) ([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9]\.[0-9]{1,9} [+-]([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9]$"
    ))
);
