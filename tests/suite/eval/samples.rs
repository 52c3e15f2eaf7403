use serde::Deserialize;
use structout::ErrorKind;
use structout::eval::Sample;

use super::Bill;

#[test]
fn a_bad_sample_is_an_error_with_its_line() {
    for (rest, problem) in [
        (r#""expected":{"vendor":7}"#, "/vendor: must be a string"),
        (r#""expected":{"vendr":"Acme"}"#, "must not have the key \"vendr\""),
        (r#""expected":{"kind":"Rent"}"#, "/kind: must be one of"),
        (r#""expected":{"lines":[{"price":-1}]}"#, "/lines/0/price: must be at least 0"),
        (r#""expected":{"lines":[{"cost":1}]}"#, "/lines/0: must not have the key \"cost\""),
        (r#""expected":{"vendor":"a","vendor":"b"}"#, "/vendor: must be given only once"),
        (r#""expected":null"#, "must be an object"),
        (r#""expect":{}"#, "has no \"expected\""),
        (r#""expected":{},"id":3"#, "has \"id\" twice"),
        (r#""expected":{"#, "is not JSON"),
    ] {
        let text = format!(
            "{{\"id\":1,\"input\":\"a\",\"expected\":{{}}}}\n\n{{\"id\":2,\"input\":\"a\",{rest}}}"
        );
        let error = Sample::<Bill>::parse_all(&text).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Eval);
        assert!(
            error.to_string().starts_with("line 3 ") && error.to_string().contains(problem),
            "{error}"
        );
    }
    let twice = r#"{"id":1,"input":"a","expected":{}}"#.to_owned() + "\n";
    let error = Sample::<Bill>::parse_all(&twice.repeat(2)).unwrap_err();
    assert!(error.to_string().starts_with("line 2 has the same id as line 1"));
}

#[test]
fn a_file_is_read_as_an_editor_saves_it_with_inputs_of_any_type() {
    #[derive(Debug, Deserialize, PartialEq)]
    struct Scan {
        pages: u8,
    }

    let text = "\u{feff}{\"id\":\"a\",\"input\":{\"pages\":2},\"expected\":{\"vendor\":\"Acme\"},\"note\":1}\r\n \r\n";
    let samples = Sample::<Bill, Scan>::parse_all(text).unwrap();
    assert_eq!((samples.len(), samples[0].id(), samples[0].input()), (1, "a", &Scan { pages: 2 }));
    assert_eq!(samples[0].expected().unwrap().vendor.unwrap(), "Acme");
    assert!(
        Sample::<Bill>::parse_all(text).unwrap_err().to_string().starts_with("line 1 has an input")
    );
}

#[test]
fn a_misspelt_name_is_not_taken_for_the_other_variant() {
    #[derive(Deserialize, structout::StructuredOutput)]
    enum Colour {
        Red,
        #[serde(other)]
        Other,
    }

    let read = |name| {
        Sample::<Colour>::parse_all(&format!(r#"{{"id":1,"input":"a","expected":"{name}"}}"#))
    };
    assert_eq!(["Red", "Other", "Rde"].map(|name| read(name).is_ok()), [true, true, false]);
}

#[test]
fn an_expected_value_is_read_as_an_answer_is() {
    #[derive(Deserialize, structout::StructuredOutput)]
    struct Edit {
        owner: Option<Option<String>>,
        #[structout(choice = "teams")]
        team: String,
        #[structout(reshape)]
        extra: serde_json::Value,
    }

    let text = r#"{"id":1,"input":"a","expected":{"owner":{"set_to":null},"team":"web","extra":"5"}}
        {"id":2,"input":"a","expected":{"team":"web"}}"#;
    let samples = Sample::<Edit>::parse_all(text).unwrap();
    let edit = samples[0].expected().unwrap();
    assert_eq!((edit.owner, &*edit.team, edit.extra), (Some(None), "web", "5".into()));
    assert_eq!(samples[1].expected().err().unwrap().kind(), ErrorKind::Eval);
}

#[test]
fn a_file_can_be_one_json_array() {
    let read = |rest: &str| {
        let first = r#"{"id": 1, "input": "a", "expected": {"vendor": "Acme"}}"#;
        Sample::<Bill>::parse_all(&format!("\u{feff}\r\n[\r\n  {first},\r\n  {rest}\r\n"))
    };
    let samples = read(r#"{"id": "b", "input": "c", "expected": {"vendor": null}}]"#).unwrap();
    assert_eq!(Vec::from_iter(samples.iter().map(Sample::id)), ["1", "b"]);
    assert_eq!(samples[0].expected().unwrap().vendor.unwrap(), "Acme");
    for (rest, problem) in [
        (r#"{"id": 1, "input": "a", "expected": {}}]"#, "item 2 has the same id as item 1"),
        (r#"{"id": 2, "input": "a"}]"#, r#"item 2 has no "expected""#),
        ("7]", r#"item 2 has no "id""#),
        ("{}", "the samples start with [ but are not one JSON array"),
    ] {
        assert_eq!(read(rest).unwrap_err().problem(), problem);
    }
}
