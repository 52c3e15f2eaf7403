use ::jiff::civil::{Date, DateTime, Time};
use ::jiff::{SignedDuration, Timestamp, ZonedDateTime};

use super::{LOCAL_DATE_TIME, leaf, local_date_time, local_time, parsed};
use crate::rule::Rules;
use crate::shape::{Kind, Shape};

parsed!(Timestamp, "Timestamp", rules(&Rules::NONE.format("date-time")));
parsed!(Date, "Date", rules(&Rules::NONE.format("date")));
parsed!(Time, "Time", rules(local_time()));
parsed!(DateTime, "DateTime", description(LOCAL_DATE_TIME), rules(local_date_time()));
parsed!(
    ZonedDateTime,
    "ZonedDateTime",
    description(
        "A date, time, offset and IANA time zone, such as 2025-03-14T09:30:00+01:00[Europe/Paris]."
    )
);
parsed!(
    SignedDuration,
    "SignedDuration",
    description("An ISO 8601 duration in hours, minutes and seconds, such as PT36H15M.")
);
leaf!(
    ::jiff::Span,
    Shape::new("Span", Kind::Parsed)
        .description("An ISO 8601 duration, such as P3DT4H.")
        .read_by::<::jiff::Span>(),
    |value, _, inspector| inspector.opaque(&value.fieldwise())
);
