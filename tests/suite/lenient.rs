use std::fmt::Debug;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use structout::{ErrorKind, StructuredOutput, lenient};

use crate::support::lines;

#[derive(Debug, PartialEq, Deserialize, StructuredOutput)]
struct Count {
    #[structout(range(max = 5))]
    n: u8,
}

#[derive(Debug, PartialEq, Deserialize, StructuredOutput)]
struct Note {
    text: Option<String>,
    names: Option<Vec<String>>,
    count: Option<Count>,
}

#[track_caller]
fn read<T: StructuredOutput + DeserializeOwned>(text: &str) -> (T, Vec<String>) {
    let read = lenient::parse(text).unwrap();
    (read.value, read.repairs.iter().map(ToString::to_string).collect())
}

#[track_caller]
fn refused<T: StructuredOutput + DeserializeOwned + Debug>(text: &str) -> String {
    lines(lenient::parse::<T>(text).unwrap_err().violations().unwrap()).join("; ")
}

#[test]
fn each_repair_is_reported() {
    for (text, repairs) in [
        (r#"{"n":2}"#, &[][..]),
        ("```json\r\n{\"n\":2}\r\n```\r\n", &["skipped a code fence"]),
        (r#"Use {braces} [1]: {"n":2}"#, &["skipped prose"]),
        (r#"<think>maybe {"n":1}</think>{"n":2}"#, &["skipped a think block"]),
        (r#"maybe {"n":1}</THINK> {"n":2}"#, &["skipped a think block"]),
        (r#"{"n":2,}"#, &["skipped a trailing comma"]),
        (r#"{"n":" 2"}"#, &["read JSON from a string at /n"]),
        (r#""{\"n\":2}""#, &["read JSON from a string"]),
    ] {
        let (count, found) = read::<Count>(text);
        assert_eq!(
            (count.n, found),
            (2, repairs.iter().map(ToString::to_string).collect()),
            "{text}"
        );
    }
}

#[test]
fn a_string_is_untouched_where_the_type_takes_one() {
    let (note, repairs) = read::<Note>(
        r#"Here: {"text":"```[1,]``` <think>","names":"[\"a\",\"[2]\",]","count":"null"}"#,
    );
    assert_eq!(
        note,
        Note {
            text: Some("```[1,]``` <think>".into()),
            names: Some(vec!["a".into(), "[2]".into()]),
            count: None
        }
    );
    assert_eq!(
        repairs,
        [
            "skipped prose",
            "read JSON from a string at /names",
            "skipped a trailing comma at /names",
            "read JSON from a string at /count"
        ]
    );
}

#[test]
fn an_output_that_is_not_an_object_needs_no_wrapper() {
    #[derive(Debug, PartialEq, Deserialize, StructuredOutput)]
    #[serde(tag = "kind")]
    enum Step {
        Go,
        Stop,
    }
    assert_eq!(read::<Vec<Count>>(r#"So: [{"n":1},]"#).0, [Count { n: 1 }]);
    assert_eq!(read::<Vec<Count>>("None were found:\n[]").0, []);
    assert_eq!(read::<u8>("```\n7\n```"), (7, vec!["skipped a code fence".to_owned()]));
    assert_eq!(
        read::<Step>(r#"{"kind":"Go"}"#),
        (Step::Go, vec!["took an object without its wrapper".to_owned()])
    );
}

#[test]
fn it_never_completes_drops_or_guesses() {
    assert!(refused::<Count>(r#"{"n":9} or {"n":2}"#).contains("other JSON"));
    assert!(refused::<Count>(r#"For example {"n":1}. Mine is {"n":"#).contains("the text ends"));
    assert!(refused::<Count>(r#"For example {"n":1}. Mine is {n: 2 3}."#).contains("valid JSON"));
    assert!(refused::<Count>(r#"<think>so {"n":1}"#).contains("ends in a think block"));
    assert!(refused::<Count>(r#"{"all":[{"n":1}, oops!, {"n":2}]} is it"#).contains("valid JSON"));
    assert!(refused::<Count>(r#"Here: [{"n":1},{"n":2}]"#).contains("must be an object"));
    assert!(refused::<Vec<Count>>(r#"Here: [{"n":1},{"n":"many"}]"#).starts_with("/1/n type"));
    assert!(refused::<Vec<Count>>("- [ ] look into it").contains("inside a sentence"));
    assert!(refused::<Note>(r#"Try format!("{}", x)."#).contains("inside a sentence"));
}

#[test]
fn a_megabyte_of_unmatched_marks_is_refused() {
    for mark in [
        "{",
        "[",
        "}",
        "{ ",
        "{\"",
        "{a:",
        "{\"a\":1 x}",
        "[{",
        "<think>",
        "</think>",
        "<",
        "```",
        "{} ",
        "{\"x\":1}",
    ] {
        let text = mark.repeat((1 << 20) / mark.len()) + "x";
        for error in [
            lenient::parse::<Count>(&text).unwrap_err(),
            lenient::parse::<Vec<Count>>(&text).unwrap_err(),
        ] {
            assert!(matches!(error.kind(), ErrorKind::Invalid | ErrorKind::TooLarge), "{mark}");
        }
    }
}
