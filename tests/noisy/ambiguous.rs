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
    let mut faults = error.violations().unwrap().iter();
    let is_told = faults.any(|it| it.pointer() == pointer && it.to_string().contains(message));
    assert!(is_told, "{text}: {error}");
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
        "<title>a</title><b>b</b><br/>\nA Vec<u8> will do.",
        "<empty> </empty><title>a</title>",
        "<answer><title>a</title></answer>",
        "<label>b</label></think><title>a</title>",
    ] {
        let note: Note = tags::parse(text).unwrap();
        assert_eq!((&*note.title, note.side_note, note.labels), ("a", None, None), "{text}");
    }
}

#[test]
fn a_mention_of_the_end_of_thinking_loses_no_field() {
    let text = "<side_note>b</side_note>\nIt leaks a </think> tag.\n<title>a</title>";
    assert_tags_refused::<Note>(text, "/side_note", "must come after the thinking");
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
fn a_comment_is_no_part_of_an_item_that_is_not_closed() {
    let text = "<title>a</title><labels><item>b<!-- 12 more --></labels>";
    assert_tags_refused::<Note>(text, "/labels/0", "closing tag");
}

#[test]
fn only_null_in_its_attribute_clears_a_field() {
    outputs!(
        struct Patch {
            owner: Option<Option<String>>,
        }
    );
    for text in [r#"<owner set_to="Bob"/>"#, r#"<owner set_to="null">Bob</owner>"#] {
        assert_tags_refused::<Patch>(text, "/owner", "attribute");
    }
}

#[test]
fn a_list_in_words_is_not_one_item() {
    for words in [
        "a, b",
        "- a",
        "['a']",
        "No blockers found.",
        "Keine",
        "<none/>",
        "<none/><none/>",
        "<label/>",
        "<remark>Nothing to add.</remark>",
        "<!-- 12 of them -->",
        "<item>a</item><!-- 12 more -->",
    ] {
        let text = format!("<title>a</title><side_note/><reply/><labels>{words}</labels>");
        assert_tags_refused::<Note>(&text, "/labels", "<item>");
    }
    let note: Note = tags::parse("<title>a</title><labels><label>b</label></labels>").unwrap();
    assert_eq!(note.labels.unwrap(), ["b"]);
}

#[test]
fn a_free_form_value_is_json_or_text() {
    outputs!(
        struct Call {
            args: serde_json::Value,
        }
    );
    for args in ["<city>Paris</city>", "<city>a</city><city>b</city>", r#"{"city":"Paris",}"#] {
        assert_tags_refused::<Call>(&format!("<args>{args}</args>"), "/args", "must");
    }
    let call: Call = tags::parse(r#"<args>{"city":"Paris"}</args>"#).unwrap();
    assert_eq!(call.args["city"], "Paris");
}

#[test]
fn text_keeps_its_indentation_and_the_cdata_in_it() {
    for code in ["    let a = 1;\n    let b = 2;", " same\n-old", r#"let s = "<![CDATA[x]]>";"#] {
        for text in [format!("<title>{code}</title>"), format!("<title>\r\n{code}\n</title>")] {
            assert_eq!(tags::parse::<Note>(&text).unwrap().title, code);
        }
    }
}

#[test]
fn a_field_in_a_block_that_may_not_be_thinking_is_not_lost() {
    for block in ["analysis", "details", "reasoning"] {
        let text = format!("<{block}><side_note>b</side_note></{block}>\n<title>a</title>");
        assert_tags_refused::<Note>(&text, "/side_note", "after the thinking");
        let note: Note = tags::parse(&format!("{text}<side_note>c</side_note>")).unwrap();
        assert_eq!(note.side_note.as_deref(), Some("c"));
    }
}

#[test]
fn keys_that_would_share_a_tag_are_refused() {
    use structout::api::{Anthropic, Api};

    outputs! {
        struct Price {
            #[serde(rename = "price ($)")] dollars: Option<u8>,
            #[serde(rename = "price (€)")] euros: Option<u8>,
        }
    }
    let request = structout::Request::<Price>::new("model").tags().user("Go.");
    let error = Anthropic::new("key").encode(&request).unwrap_err();
    assert!(error.to_string().contains("would have the same tag"), "{error}");
    assert_tags_refused::<Price>("<price>1</price>", "/price ($)", "tells it from");
}

#[test]
fn the_schema_in_the_prompt_is_no_answer() {
    outputs! {
        /// A product.
        struct Product { description: String }
    }
    let schema = structout::schema::<Product, structout::provider::Standard>();
    assert_json_refused::<Product>(schema.as_str(), "is a schema itself");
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
    assert_tags_refused::<Note>("<title><![CDATA[a </title>", "/title", "CDATA");
    assert_eq!(tags::parse::<Note>("<title>a</title>\nSo x < 3").unwrap().title, "a");
}

#[test]
fn part_of_a_broken_document_is_not_the_answer() {
    assert_json_refused::<Note>(
        "{ // mine ...\n\"title\":\"a\",\"reply\":{\"title\":\"b\"}}",
        "no comment",
    );
    assert_json_refused::<Note>("title: a\nreply: {\"title\":\"b\"}", "brackets");
    assert_json_refused::<Note>(r#"{"title":"a"}, "side_note":"b"}"#, "brackets");
    assert_json_refused::<Note>(r#""title":"a","reply":{"title":"b"}}"#, "brackets");
    assert_json_refused::<Vec<u8>>("[1,2], 3]", "brackets");
    assert_json_refused::<Answer>(r#""the list is [1,2] and"#, "the text ends");
    assert_json_refused::<Note>(r#"{"title":"a"}<think>No, rather"#, "think block");
}

#[test]
fn a_citation_or_an_index_is_not_a_list() {
    assert_json_refused::<Vec<u8>>("As [1] shows, there are none.", "inside a sentence");
    assert_json_refused::<Vec<String>>(r#"Use row["name"]"#, "inside a sentence");
    assert_json_refused::<Vec<u8>>("So v[0] is 3.\n```json\n[3]\n```", "other JSON");
    assert_eq!(lenient::parse::<Vec<u8>>("The answer: [3]").unwrap().value, [3]);
}

#[test]
fn a_broken_draft_ends_with_the_thinking() {
    let read = lenient::parse::<Note>(r#"Maybe {"title": </think>{"title":"a"}"#).unwrap();
    assert_eq!(read.value.title, "a");
}
