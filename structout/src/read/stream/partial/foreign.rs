//! [`Streamable`](super::Streamable) for other crates' types, each behind the feature of its name.

#[cfg(feature = "chrono")]
super::leaves::wholes! {
    chrono::DateTime<chrono::Utc>, chrono::DateTime<chrono::FixedOffset>,
    chrono::NaiveDate, chrono::NaiveTime, chrono::NaiveDateTime
}

#[cfg(feature = "indexmap")]
super::containers::list!([, S] indexmap::IndexSet<T, S>);
#[cfg(feature = "indexmap")]
super::containers::map!(indexmap::IndexMap<K, V, S>);

#[cfg(feature = "jiff")]
super::leaves::wholes! {
    jiff::Timestamp, jiff::ZonedDateTime, jiff::SignedDuration, jiff::Span,
    jiff::civil::Date, jiff::civil::Time, jiff::civil::DateTime
}

#[cfg(feature = "rust_decimal")]
super::whole!(rust_decimal::Decimal, |json| {
    structout_core::types::rust_decimal::exact(json.trim_matches('"'))
});

#[cfg(feature = "time")]
super::leaves::wholes!(time::Date, time::Time, time::PrimitiveDateTime, time::OffsetDateTime);

#[cfg(feature = "url")]
super::whole!(url::Url);

#[cfg(feature = "uuid")]
super::whole!(uuid::Uuid);
