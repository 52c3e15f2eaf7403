//! The bounds that refuse a quote or a borrowed field in `cargo check` let all else through.

use std::borrow::Cow;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use structout::provider::OpenAi;
use structout::stream::Parser;
use structout::{Error, Request, Streamable, StructuredOutput, lenient, parse, schema, tags};

#[derive(Debug, PartialEq, Deserialize, StructuredOutput)]
struct Line {
    cents: u8,
}

#[derive(Debug, PartialEq, Deserialize, StructuredOutput)]
struct Bill {
    lines: Vec<Line>,
}

#[test]
fn generic_code_needs_no_further_bound() -> Result<(), Error> {
    fn read<T: StructuredOutput + DeserializeOwned>(text: &str) -> Result<Vec<T>, Error> {
        let mut all: Vec<T> = parse(&format!(r#"{{"result":[{text}]}}"#))?;
        all.push(parse(text)?);
        all.push(lenient::parse(text)?.value);
        all.push(tags::parse("<cents>1</cents>")?);
        Ok(all)
    }

    assert_eq!(read::<Line>(r#"{"cents":1}"#)?, [const { Line { cents: 1 } }; 4]);
    Ok(())
}

#[test]
fn the_type_can_be_inferred_late_and_parse_is_a_plain_function() -> Result<(), Error> {
    let empty = String::from(r#"{"lines":[]}"#);
    let mut bills: Vec<_> = parse(r#"{"result":[]}"#)?;
    assert!(bills.is_empty());
    bills.push(parse(&empty)?);
    bills.extend([&*empty].into_iter().flat_map(parse::<Bill>));
    let pointer: fn(&str) -> Result<Bill, Error> = parse;
    bills.push(pointer(&empty)?);
    assert_eq!(bills.len(), 3);
    Ok(())
}

#[test]
fn a_quote_is_read_with_its_request() {
    #[derive(Deserialize, StructuredOutput, Streamable)]
    struct Total {
        #[structout(quote = "page")]
        proof: String,
    }

    let request = Request::<Total>::new("model").source("page", "Total: 12");
    assert_eq!(request.parse(r#"{"proof":"Total: 12"}"#).unwrap().proof, "Total: 12");
    let mut parser = Parser::for_request(&request);
    parser.push(br#"{"proof":"Total: 13"}"#).unwrap();
    assert!(parser.finish().is_err());
}

#[test]
fn a_type_that_borrows_has_a_schema_and_validates() {
    #[derive(Deserialize, StructuredOutput, Streamable)]
    struct Note<'a> {
        #[structout(length(max = 2))]
        title: &'a str,
    }

    assert!(schema::<Note, OpenAi>().as_str().contains(r#""maxLength":2"#));
    assert!(serde_json::from_str::<Note>(r#"{"title":"Long"}"#).unwrap().validate().is_err());
    let mut parser = Parser::<Note>::new();
    parser.push(br#"{"title":"L"#).unwrap();
    assert_eq!(parser.partial().title.as_deref(), Some("L"));
}

#[test]
fn the_owned_types_that_the_help_names_are_read() {
    #[derive(Deserialize, StructuredOutput)]
    struct Note<'a> {
        title: String,
        bytes: Option<Vec<u8>>,
        body: Cow<'a, str>,
    }

    let note: Note = parse(r#"{"title":"a\n","bytes":[1],"body":"b"}"#).unwrap();
    assert_eq!((&*note.title, note.bytes, &*note.body), ("a\n", Some(vec![1]), "b"));
}

#[test]
fn a_deserialize_by_hand_can_fill_a_static_str() {
    #[derive(StructuredOutput)]
    struct Currency(&'static str);

    impl<'de> Deserialize<'de> for Currency {
        fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
            let code = String::deserialize(from)?;
            let known = ["EUR", "USD"].into_iter().find(|known| *known == code);
            known.map(Self).ok_or_else(|| serde::de::Error::custom("it is unknown"))
        }
    }

    assert_eq!(parse::<Currency>(r#"{"result":"EUR"}"#).unwrap().0, "EUR");
}
