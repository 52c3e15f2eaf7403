use std::collections::BTreeMap;
use std::fmt::Debug;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use structout::{ErrorKind, StructuredOutput, tags};

use crate::support::lines;

macro_rules! outputs {
    ($($item:item)*) => { $(#[derive(Debug, PartialEq, Deserialize, StructuredOutput)] $item)* };
}

outputs! {
    struct Review { #[structout(range(max = 5))] top_score: u8, title: String, note: Option<String> }
    struct Shelf { books: Vec<Book>, #[serde(default)] labels: Vec<String> }
    struct Book { name: String, pages: Option<u32> }
    #[structout(providers(openai))]
    struct Node { name: String, children: Vec<Node> }
    #[serde(tag = "kind", rename_all = "snake_case")]
    enum Step { Go { to: String }, Visit { to: Vec<u8> }, Stop }
    enum Pay { Cash, Card { last4: String } }
    struct Order { pay: Pay, paid: bool, #[structout(reshape)] sizes: BTreeMap<String, (f64, bool)>, step: Option<Step> }
}

#[track_caller]
fn refused<T: StructuredOutput + DeserializeOwned + Debug>(text: &str) -> String {
    lines(tags::parse::<T>(text).unwrap_err().violations().unwrap()).join("; ")
}

#[test]
fn untidy_tags_read_as_tidy_ones_do() {
    let expected = Review { top_score: 4, title: "a < b && Vec<u8>\n&lt;".into(), note: None };
    for text in [
        "<top_score>4</top_score><title>a < b && Vec<u8>\n&lt;</title>",
        "Well.\r\n< TITLE lang=\"a>b\" >\r\na < b && Vec<u8>\r\n&lt;\r\n</ title >\r\n<Top Score> 4 </Top Score><note/>\r\nBye.",
        "<review><topScore>4<title><![CDATA[a < b && Vec<u8>\n&lt;]]></review>",
        "<thinking><top_score>1</top_score><note></thinking>I use `<note>`. <top_score>4</top_score><top_score>4.0</top_score><title>a < b && Vec<u8>\n&lt;</title>",
        "<note>draft</note></think><!-- <note>no</note> --><top_score>4</top_score><title>a < b && Vec<u8>\n&lt;</title>",
    ] {
        assert_eq!(tags::parse::<Review>(text).unwrap(), expected, "{text}");
    }
}

#[test]
fn text_is_raw_even_where_it_looks_like_a_field() {
    let review: Review = tags::parse(
        "<title>put <note>x</note> in <title>y</title></title><top_score>1</top_score>",
    )
    .unwrap();
    assert_eq!((&*review.title, review.note), ("put <note>x</note> in <title>y</title>", None));
}

#[test]
fn a_list_can_have_any_of_its_usual_forms() {
    let book = |name: &str, pages| Book { name: name.into(), pages };
    let expected = Shelf {
        books: vec![book("a", Some(1)), book("b", None)],
        labels: vec!["x".into(), "y".into()],
    };
    for text in [
        "<books><item><name>a</name><pages>1</pages></item><item><name>b</name></item></books><labels><item>x</item><item>y</item></labels>",
        "<books>\n<book><name>a<pages>1<book><name>b</books><labels><label>x<label>y</labels>",
        "<books><name>a</name><pages>1</pages></books><labels>x</labels><books><name>b</name><pages>null</pages></books><labels>y</labels>",
        r#"<books><item><name>a</name><pages>1</pages></item><item><name>b</name></item><labels>["x","y"]</labels>"#,
    ] {
        assert_eq!(tags::parse::<Shelf>(text).unwrap(), expected, "{text}");
    }
    assert_eq!(tags::parse::<Shelf>("<books> </books>").unwrap().books, []);
    assert_eq!(
        tags::parse::<Vec<Option<u8>>>("<result><item>1</item><item/></result>").unwrap(),
        [Some(1), None]
    );
}

#[test]
fn enums_maps_and_recursion() {
    let order: Order = tags::parse(
        "<pay><card><last4>0042</last4></card></pay><paid>True</paid><step><to><item>1</item></to><kind>Visit</kind></step>
        <sizes><item><key>s</key><value><0>1.5</0><1>false</1></value></item></sizes>",
    )
    .unwrap();
    let sizes = [("s".to_owned(), (1.5, false))].into();
    assert_eq!(
        order,
        Order {
            pay: Pay::Card { last4: "0042".into() },
            paid: true,
            sizes,
            step: Some(Step::Visit { to: vec![1] })
        }
    );
    assert_eq!(
        tags::parse::<Step>("<kind>go</kind><to><b>home</b></to>").unwrap(),
        Step::Go { to: "<b>home</b>".into() }
    );
    assert_eq!(tags::parse::<Pay>("<result>cash</result>").unwrap(), Pay::Cash);
    let tree: Node =
        tags::parse("<children><item><name>b</name><children/></item></children><name>a</name>")
            .unwrap();
    assert_eq!((&*tree.name, &*tree.children[0].name), ("a", "b"));
}

#[test]
fn it_never_guesses() {
    assert_eq!(
        refused::<Review>("<top_score>9</top_score>"),
        "/top_score range: must be at most 5; /title required: is required"
    );
    assert!(
        refused::<Review>("<title>a</title><top_score>3</top_score><top_score>4</top_score>")
            .starts_with("/top_score unique")
    );
    assert_eq!(
        refused::<Review>("<top_score>4</top_score><title>cut of"),
        "/title syntax: must have its closing tag"
    );
    assert!(
        refused::<Review>("<top_score>4</top_score><title>a </title> b</title>")
            .starts_with("/title syntax")
    );
    assert!(
        refused::<Review>("<top_score>4</top_score><title>a</title><note text='x'/>")
            .starts_with("/note syntax")
    );
    assert!(refused::<Shelf>("<books><item><name>a</name></item>").starts_with("/books syntax"));
    assert!(
        refused::<Shelf>("<books/><labels><item>x</item> and y</labels>")
            .starts_with("/labels syntax")
    );
    assert!(
        refused::<Shelf>("<books><item><pages>many</pages><name>a</name></item></books>")
            .starts_with("/books/0/pages type")
    );
    assert_eq!(refused::<Vec<u8>>("None."), "/result required: is required");
}

#[test]
fn the_prose_stays_available() {
    let text = "<think>hm</think>Good work.\r\n  <top_score>4</top_score>\r\nOne thing to fix.\n<title>a</title>";
    assert_eq!(
        tags::parse_with_prose::<Review>(text).unwrap().prose,
        "Good work.\nOne thing to fix."
    );
    let text = "Before.\n\n<top_score>4</top_score>\n<title>a</title>\n\nAfter.";
    assert_eq!(tags::parse_with_prose::<Review>(text).unwrap().prose, "Before.\n\nAfter.");
}

#[test]
fn a_megabyte_of_unmatched_tags_is_refused() {
    for mark in [
        "<",
        "<a ",
        "<name>",
        "</name>",
        "<children><item>",
        "<children>",
        "<think>",
        "</think>",
        "<![CDATA[",
        "<!--",
        "<!---->",
    ] {
        let error = tags::parse::<Node>(&mark.repeat((1 << 20) / mark.len())).unwrap_err();
        assert!(matches!(error.kind(), ErrorKind::Invalid | ErrorKind::TooLarge), "{mark}");
    }
}
