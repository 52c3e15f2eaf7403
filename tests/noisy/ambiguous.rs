//! Texts that come close to giving a value other than the one meant.

use std::fmt::Debug;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use structout::{StructuredOutput, lenient, tags};

macro_rules! outputs {
    ($($item:item)*) => {$(
        #[derive(Debug, PartialEq, Deserialize, StructuredOutput)]
        #[structout(providers(none))]
        $item
    )*};
}

outputs! {
    struct Note { title: String, side_note: Option<String>, labels: Option<Vec<String>>, reply: Option<Box<Note>> }
    #[serde(tag = "kind")]
    enum Step { Go, Stop }
    #[serde(untagged)]
    enum Answer { Words(String), Numbers(Vec<u8>) }
}

#[track_caller]
fn assert_tags_refused<T: StructuredOutput + DeserializeOwned + Debug>(
    text: &str,
    pointer: &str,
    message: &str,
) {
    let error = tags::parse::<T>(text).unwrap_err();
    let first = error.violations().unwrap().iter().next().unwrap();
    assert!(first.pointer() == pointer && first.to_string().contains(message), "{text}: {error}");
}

#[track_caller]
fn assert_json_refused<T: StructuredOutput + DeserializeOwned + Debug>(text: &str, message: &str) {
    let error = lenient::parse::<T>(text).unwrap_err();
    assert!(error.to_string().contains(message), "{text}: {error}");
}

#[test]
fn a_tag_mentioned_in_a_sentence_is_no_value() {
    assert_tags_refused::<Note>(
        "I left the <side_note> tag out. <title>a</title>",
        "/side_note",
        "closing tag",
    );
}

#[test]
fn a_tag_left_open_in_thinking_ends_with_it() {
    let note: Note = tags::parse("Maybe\n<side_note>no</think>Well.<title>a</title>").unwrap();
    assert_eq!(note.side_note, None);
}

#[test]
fn a_misspelt_optional_field_is_not_lost() {
    for tag in ["side_notes", "sidenot", "side_nate", "side_ntoe", "Side Notes", "remark"] {
        let field = format!("<title>a</title><{tag}>b</{tag}>");
        assert_tags_refused::<Note>(&field, "/side_note", "beside it");
        let nested = format!("<title>a</title><reply>{field}</reply>");
        assert_tags_refused::<Note>(&nested, "/reply/side_note", "beside it");
    }
    assert_tags_refused::<Note>(
        "<title>a</title><side_note/><label>b</label>",
        "/labels",
        "beside it",
    );
}

#[test]
fn wrappers_and_formatting_are_prose() {
    for text in [
        "<title>a</title><b>b</b><br/> A Vec<u8> will do.",
        "<empty> </empty><title>a</title>",
        "<label><title>a</title></label>",
        "<label>b</label></think><title>a</title>",
    ] {
        let note: Note = tags::parse(text).unwrap();
        assert_eq!((&*note.title, note.side_note, note.labels), ("a", None, None), "{text}");
    }
}

#[test]
fn a_mention_of_the_end_of_thinking_loses_no_field() {
    let text = "<side_note>b</side_note>\nIt leaks a </think> tag.\n<title>a</title>";
    assert_tags_refused::<Note>(text, "/side_note", "must come after </think>");
    let note: Note = tags::parse(&format!("{text}<side_note>c</side_note>")).unwrap();
    assert_eq!(note.side_note.as_deref(), Some("c"));
}

#[test]
fn a_closing_tag_with_no_opening_one_is_refused() {
    assert_tags_refused::<Note>(
        "<title>a</title><side_note hidden>b</side_note>",
        "/side_note",
        "one opening",
    );
    assert_tags_refused::<Note>(
        "<title>a </title> <side_note>b</side_note> c</title>",
        "/title",
        "one opening",
    );
}

#[test]
fn a_name_with_spaces_can_have_attributes() {
    let note: Note = tags::parse("<title>a</title><Side Note id='1'>b</Side Note>").unwrap();
    assert_eq!(note.side_note.as_deref(), Some("b"));
}

#[test]
fn a_field_in_an_attribute_is_not_lost() {
    let text = "<title>a</title><reply side_note='c'><title>b</title></reply>";
    assert_tags_refused::<Note>(text, "/reply/side_note", "attribute");
}

#[test]
fn a_list_in_words_is_not_one_item() {
    for words in ["a, b", "- a\n- b", "- a", "None", "N/A", "['a']"] {
        assert_tags_refused::<Note>(
            &format!("<title>a</title><labels>{words}</labels>"),
            "/labels",
            "<item>",
        );
    }
    let note: Note = tags::parse("<title>a</title><labels>one label</labels>").unwrap();
    assert_eq!(note.labels.unwrap(), ["one label"]);
}

#[test]
fn equal_items_run_together_are_not_one() {
    assert_tags_refused::<Vec<Step>>(
        "<result><kind>Go</kind><kind>Go</kind></result>",
        "/result",
        "<item>",
    );
}

#[test]
fn a_tag_that_two_levels_can_take_is_refused() {
    let text = "<reply><title>b</title><side_note>whose?</side_note></reply><title>a</title>";
    assert!(tags::parse::<Note>(text).unwrap().reply.unwrap().side_note.is_some());
    let text = "<result><item><title>a</title><reply><title>b</title><side_note>whose?</side_note></item></result>";
    assert_tags_refused::<Vec<Note>>(text, "/result/0/reply", "closing tag");
    let text = "<result><item><item>a<item>b</item><item><item>c</item></result>";
    assert_tags_refused::<Vec<Vec<String>>>(text, "/result/0", "closing tag");
}

#[test]
fn tags_both_in_and_outside_the_wrapper_are_refused() {
    assert_tags_refused::<Step>(
        "<result><kind>Go</kind></result><kind>Stop</kind>",
        "/result",
        "outside",
    );
}

#[test]
fn text_cut_off_before_an_optional_field_is_whole_is_refused() {
    assert_tags_refused::<Note>("<title>a</title><side_n", "", "ends in a tag");
    assert_tags_refused::<Note>(
        "<title>a</title><think>and <side_note>b</side_note>",
        "",
        "think block",
    );
    assert_tags_refused::<Note>("<title><![CDATA[a </title> b", "/title", "CDATA");
    assert_eq!(tags::parse::<Note>("<title>a</title> as x < 3").unwrap().title, "a");
}

#[test]
fn part_of_a_broken_document_is_not_the_answer() {
    assert_json_refused::<Note>(
        "{ // mine ...\n\"title\":\"a\",\"reply\":{\"title\":\"b\"}}",
        "valid JSON",
    );
    assert_json_refused::<Note>(r#"{"title":"a"}, "side_note":"b"}"#, "brackets");
    assert_json_refused::<Note>(r#""title":"a","reply":{"title":"b"}}"#, "brackets");
    assert_json_refused::<Vec<u8>>("[1,2], 3]", "brackets");
    assert_json_refused::<Answer>(r#""the list is [1,2] and"#, "the text ends");
    assert_json_refused::<Note>(r#"{"title":"a"}<think>No, rather"#, "think block");
}

#[test]
fn a_citation_or_an_index_is_not_a_list() {
    assert_json_refused::<Vec<u8>>("As [1] shows, there are none.", "inside a sentence");
    assert_json_refused::<Vec<String>>(r#"Use row["name"]."#, "the text has none");
    for text in
        ["The answer: [3]", "So v[0] is 3.\n```json\n[3]\n```", r#"It is [3], so: {"result":[3]}"#]
    {
        assert_eq!(lenient::parse::<Vec<u8>>(text).unwrap().value, [3], "{text}");
    }
}

#[test]
fn a_broken_draft_ends_with_the_thinking() {
    let read = lenient::parse::<Note>(r#"Maybe {"title": </think>{"title":"a"}"#).unwrap();
    assert_eq!(read.value.title, "a");
}
