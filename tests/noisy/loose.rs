//! What models write in place of JSON is read where it has one reading, and only there.

use serde::Deserialize;
use structout::StructuredOutput;
use structout::lenient::{self, RepairKind};

#[derive(Debug, Default, PartialEq, Deserialize, StructuredOutput)]
struct Row {
    text: Option<String>,
    share: Option<f64>,
    flag: Option<bool>,
    level: Option<Level>,
}

#[derive(Debug, PartialEq, Deserialize, StructuredOutput)]
enum Level {
    Low,
    None,
}

#[test]
fn each_loose_form_is_read_and_reported() {
    use RepairKind::{BareWord, Comment, LooseNumber, OtherQuotes, RawWhiteSpace, UnquotedKey};
    for (loose, strict, kind) in [
        (r#"{'text': 'a "b" \'c\''}"#, r#"{"text":"a \"b\" 'c'"}"#, OtherQuotes),
        ("{“text”: “it’s”}", r#"{"text":"it’s"}"#, OtherQuotes),
        (r#"{text: "a"}"#, r#"{"text":"a"}"#, UnquotedKey),
        (
            "{ // one\r\"text\": /* two */ \"a // b\", # three\n\"share\":1,\"flag\":null,\"level\":null}",
            r#"{"text":"a // b","share":1}"#,
            Comment,
        ),
        ("{\"text\": \"a\r\n\tb\"}", r#"{"text":"a\n\tb"}"#, RawWhiteSpace),
        (r#"{"flag": True, "text": None}"#, r#"{"flag":true}"#, BareWord),
        (r#"{"level": low}"#, r#"{"level":"Low"}"#, BareWord),
        (r#"{"share": -.25}"#, r#"{"share":-0.25}"#, LooseNumber),
    ] {
        let read = lenient::parse::<Row>(loose).unwrap();
        assert_eq!(read.value, structout::parse(strict).unwrap(), "{loose}");
        assert!(
            !read.repairs.is_empty() && read.repairs.iter().all(|it| it.kind() == kind),
            "{read:?}"
        );
        assert!(structout::parse::<Row>(loose).is_err(), "{loose}");
        for (end, _) in loose.char_indices() {
            assert!(lenient::parse::<Row>(&loose[..end]).is_err(), "{}", &loose[..end]);
        }
    }
}

#[test]
fn a_bare_name_can_be_the_whole_reply_or_an_item() {
    assert_eq!(lenient::parse::<Level>("<think>Hm.</think>\nLOW\n").unwrap().value, Level::Low);
    assert_eq!(
        lenient::parse::<Vec<Level>>("[Low, None]").unwrap().value,
        [Level::Low, Level::None]
    );
    assert!(lenient::parse::<bool>("True").unwrap().value);
    assert!(lenient::parse::<Level>("Not Low").is_err());
    assert!(lenient::parse::<String>("Sorry").is_err());
}

#[test]
fn what_needs_a_guess_is_refused() {
    for text in [
        "{'text': 'it's'}",
        r#"{"text": "a "b" c"}"#,
        r#"{"text": word}"#,
        r#"{"text": "a" "flag": true}"#,
        r#"{"level": None}"#,
        r#"{"share": 1,000}"#,
        r#"{"share": 1/2}"#,
        r#"{"share": 007}"#,
        r#"{"share": NaN}"#,
        "{\"text\": \"a\", // 3 fields omitted\n}",
        "{\"text\": \"a\",\n  # likewise for the others\n}",
        "{\"text\": \"a\", // ... and so on\n}",
    ] {
        assert!(lenient::parse::<Row>(text).is_err(), "{text}");
    }
}

#[test]
fn a_comment_is_skipped_only_where_it_can_be_nothing_else() {
    #[derive(Debug, Deserialize, StructuredOutput)]
    struct Answer {
        reply: String,
    }
    for text in [
        "{\n\"reply\": \"Sort by the \"# of users\" column.\"\n}",
        "{\"reply\": \"Write \"// like this\"\n}",
        "{'reply': 'Write '// like this'\n}",
    ] {
        assert!(lenient::parse::<Answer>(text).is_err(), "{text}");
    }
    let read = lenient::parse::<Answer>("{\"reply\": \"a\" // the user's words\n}").unwrap();
    assert_eq!(read.value.reply, "a");

    assert!(lenient::parse::<Vec<u8>>("[1, /* 48 autres */ 50]").is_err());
    assert!(lenient::parse::<serde_json::Value>("{\"a\": 1 // 其余省略\n}").is_err());
}

#[test]
fn a_list_of_the_wrong_items_is_told_so() {
    let error = lenient::parse::<Vec<String>>("[1, 2,]").unwrap_err();
    assert!(error.to_string().contains("/1: must be a string, but is a number"), "{error}");
}
