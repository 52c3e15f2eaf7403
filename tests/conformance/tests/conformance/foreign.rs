//! Types from other crates, and one implemented by hand.

use serde::{Deserialize, Serialize};
use structout::manual::{Inspector, Link, Rules, Shape};
use structout::{StructuredOutput, Targets};
use structout_conformance::case;

types! { struct Ids { id: uuid::Uuid, home: Option<url::Url> } }
case!(uuid_and_url: Ids, writes([Ids { id: uuid::Uuid::max(), home: "https://example.com/é".parse().ok() }]));

types! { struct Jiff { at: jiff::Timestamp, date: jiff::civil::Date, time: jiff::civil::Time, local: jiff::civil::DateTime } }
case!(jiff_instants_and_civil_times: Jiff, respelled,
    writes([Jiff { at: Default::default(), date: Default::default(), time: jiff::civil::Time::MAX, local: Default::default() }]));

types! { struct Spans { zoned: jiff::ZonedDateTime, exact: jiff::SignedDuration, span: jiff::Span } }
case!(jiff_reads_the_examples_that_the_model_is_given: Spans);

types! {
    struct Chrono {
        utc: chrono::DateTime<chrono::Utc>,
        offset: chrono::DateTime<chrono::FixedOffset>,
        date: chrono::NaiveDate,
        time: chrono::NaiveTime,
        local: chrono::NaiveDateTime,
    }
}
case!(chrono: Chrono, respelled,
    writes([Chrono { utc: Default::default(), offset: Default::default(), date: Default::default(), time: Default::default(), local: Default::default() }]));

types! { struct Time { date: time::Date, time: time::Time, local: time::PrimitiveDateTime, at: time::OffsetDateTime } }
case!(time: Time, respelled, writes([{
    let at = time::OffsetDateTime::UNIX_EPOCH;
    Time { date: at.date(), time: at.time(), local: time::PrimitiveDateTime::new(at.date(), at.time()), at }
}]));

/// The patterns cannot count the days of a month, so the model has to be told.
#[test]
fn a_date_inside_a_pattern_is_said_to_be_real() {
    use structout_conformance::schemas;
    for written in [
        schemas!(jiff::civil::DateTime),
        schemas!(chrono::NaiveDateTime),
        schemas!(time::PrimitiveDateTime),
    ]
    .iter()
    .flatten()
    {
        assert!(written.text.contains("real date"), "{}", written.text);
    }
}

types! { struct Invoice { total: rust_decimal::Decimal } }
case!(a_decimal_is_a_string_with_a_plain_pattern: Invoice, respelled, writes([Invoice { total: rust_decimal::Decimal::new(-1999, 2) }]));

types! { struct Tip { #[structout(range(min = 0, max = 9.5))] amount: rust_decimal::Decimal } }

#[test]
fn a_decimals_bounds_are_words_as_keywords_would_do_nothing_on_a_string() {
    for written in structout_conformance::schemas!(Tip) {
        assert!(
            written.text.contains("Must be at least 0. Must be at most 9.5."),
            "{}",
            written.text
        );
        assert!(!written.text.contains("minimum"), "{}", written.text);
    }
}

types! { struct Ordered { set: indexmap::IndexSet<u8>, #[structout(reshape)] map: indexmap::IndexMap<String, bool> } }
case!(indexmap: Ordered, reshaped);

#[derive(Debug, Deserialize, Serialize)]
struct Sku(String);

const SKU: Rules = Rules::NONE.min_length(3).max_length(12);

impl StructuredOutput for Sku {
    const SHAPE: Link =
        Link::new(&Shape::like::<String>("Sku").description("A stock keeping unit.").rules(&SKU));

    fn inspect<I: Inspector>(&self, rules: &Rules, inspector: &mut I) {
        self.0.inspect(&SKU, inspector);
        self.0.inspect(rules, inspector);
    }
}

impl<P> Targets<P> for Sku {}

types! { struct Line { #[structout(length(max = 5))] sku: Sku, others: Vec<Sku> } }
case!(a_type_implemented_by_hand: Line, has(r"A stock keeping unit.\nMust have 3 to 5 characters."));

#[test]
fn instants_take_every_spelling_of_their_format() {
    for text in
        ["2025-03-14T10:30:00+01:00", "2025-03-14t09:30:00z", "2025-03-14T09:30:00.000000000-00:00"]
    {
        let document = format!(r#"{{"result":"{text}"}}"#);
        assert_eq!(
            structout::parse::<jiff::Timestamp>(&document).unwrap().as_second(),
            1_741_944_600
        );
        assert_eq!(
            structout::parse::<chrono::DateTime<chrono::Utc>>(&document).unwrap().timestamp(),
            1_741_944_600
        );
    }
}

#[test]
fn a_streamed_foreign_value_appears_only_when_whole() {
    #[derive(Deserialize, StructuredOutput, structout::Streamable)]
    struct Row {
        id: uuid::Uuid,
        home: url::Url,
        at: jiff::Timestamp,
        day: chrono::NaiveDate,
        due: time::Date,
        total: rust_decimal::Decimal,
        tags: indexmap::IndexSet<u8>,
    }
    let text = r#"{"id":"ffffffff-ffff-ffff-ffff-ffffffffffff","home":"https://example.com/a","at":"2025-03-14T09:30:00Z","day":"2025-03-14","due":"2025-03-15","total":"19.99","tags":[12]}"#;
    let whole: Row = structout::parse(text).unwrap();
    let mut parser = structout::stream::Parser::<Row>::new();
    let mut arrived = Vec::new();
    for byte in text.bytes() {
        parser.push(&[byte]).unwrap();
        let row = parser.partial();
        arrived = vec![
            row.id.map(|id| id == whole.id),
            row.home.as_ref().map(|home| *home == whole.home),
            row.at.map(|at| at == whole.at),
            row.day.map(|day| day == whole.day),
            row.due.map(|due| due == whole.due),
            row.total.map(|total| total == whole.total),
            row.tags.iter().flatten().next().map(|tag| whole.tags.contains(tag)),
        ];
        assert!(!arrived.contains(&Some(false)), "{row:?}");
    }
    assert_eq!(arrived, [Some(true); 7]);
}

#[test]
fn a_foreign_parser_takes_no_more_than_the_form_that_the_model_is_told() {
    fn refusal<T: StructuredOutput + serde::de::DeserializeOwned>(text: &str) -> String {
        let error = structout::parse::<Vec<T>>(&format!("[{text:?}]")).err().expect(text);
        error.violations().unwrap().to_string()
    }
    for text in ["05-01-26", "2025-3-4", "2025-02-30", "soon"] {
        assert_eq!(refusal::<chrono::NaiveDate>(text), "/0: must be a date as YYYY-MM-DD");
    }
    assert!(refusal::<jiff::civil::Date>("2025-03-14T23:30:00-08:00").contains("YYYY-MM-DD"));
    assert!(refusal::<chrono::DateTime<chrono::Utc>>("25-03-14T09:30:00Z").contains("RFC 3339"));
    assert!(refusal::<chrono::NaiveDateTime>("05-01-26T09:30:00").contains("must match"));
    assert!(refusal::<jiff::civil::Time>("2025-03-14T09:30:00+01:00").contains("must match"));
    assert!(refusal::<jiff::Span>("soon").contains("such as P3DT4H"));
    assert!(refusal::<rust_decimal::Decimal>("1_000").contains("must match"));
    assert!(refusal::<url::Url>("https://example.com/a\tb").contains("absolute URI"));
}

#[test]
fn foreign_values_that_are_equal_are_not_dropped_from_a_set() {
    use std::collections::BTreeSet;
    let instants = r#"["2025-03-14T09:30:00Z","2025-03-14T10:30:00+01:00"]"#;
    assert!(structout::parse::<BTreeSet<jiff::Timestamp>>(instants).is_err());
    assert!(structout::parse::<BTreeSet<rust_decimal::Decimal>>(r#"["1.0","1.00"]"#).is_err());
    let links = r#"{"result":{"https://example.com":1,"https://EXAMPLE.com/":2}}"#;
    assert!(structout::parse::<indexmap::IndexMap<url::Url, u8>>(links).is_err());
}
