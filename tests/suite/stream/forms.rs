//! Each form that `StructuredOutput` takes also streams. `accepted` and `hygiene` derive it too.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::marker::PhantomData;
use std::num::NonZero;
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use structout::stream::Parser;
use structout::{Request, Streamable, StructuredOutput};

use super::properties::check;

macro_rules! streamable {
    ($($item:item)*) => { $(#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, StructuredOutput, Streamable)] #[structout(show_partial)] $item)* };
}

/// Byte by byte, the partial leads to the parsed value and ends as it.
macro_rules! assert_streams {
    ($ty:ty, $text:expr) => {
        assert!(check::<$ty>($text.as_bytes(), &[1]), "{:?}", structout::parse::<$ty>($text))
    };
}

fn shown<T: Streamable<Root: Serialize>>(text: &str) -> Value {
    let mut parser = Parser::<T>::new();
    parser.push(text.as_bytes()).unwrap();
    serde_json::to_value(parser.partial()).unwrap()
}

#[test]
fn skipped_fields_and_variants_take_no_place() {
    streamable! {
        struct Named { #[serde(skip)] cache: u8, text: String }
        #[structout(reshape)]
        struct Tuple(#[serde(skip)] u8, String, u8);
        #[serde(transparent)]
        struct Clear { #[serde(skip)] cache: u8, text: String }
        enum Labels { #[serde(skip)] Hidden(u8), Shown, Also }
        enum Data { #[serde(skip)] Hidden, Text(String), Blank(#[serde(skip)] u8), Empty {} }
        struct Unit;
    }
    assert_streams!(Vec<Named>, r#"[{"text":"ab"}]"#);
    assert_streams!(Vec<Tuple>, r#"[{"0":"ab","1":2}]"#);
    assert_streams!(Vec<Clear>, r#"["ab"]"#);
    assert_streams!(Vec<Labels>, r#"["Also","Shown"]"#);
    assert_streams!(Vec<Data>, r#"[{"Text":"ab"},"Blank",{"Empty":{}}]"#);
    assert_streams!(Vec<Unit>, "[null]");
    assert_ne!(Labels::Hidden(0), Labels::Shown);
    assert_ne!(Data::Hidden, Data::Empty {});
}

#[test]
fn generic_parameters_of_every_kind_stream() {
    streamable! {
        struct Page<'a, T: Clone = String, const N: usize = 2> where T: Default { name: Cow<'a, str>, #[structout(length(max = N))] items: Vec<T> }
        enum Either<L, R> { Left(L), Right { value: R } }
        enum Marked<T> { Plain, #[serde(skip)] Never(PhantomData<T>) }
        enum Sized<const N: usize> { Small, Large }
        #[structout(max_depth = 2)]
        struct Chain<T> { value: T, next: Option<Box<Self>> }
        struct Merged<T> { id: u8, #[serde(flatten)] rest: T }
    }
    assert_streams!(Page<'static>, r#"{"name":"ab","items":["cd"]}"#);
    assert_streams!(
        Vec<Either<Marked<u8>, Sized<1>>>,
        r#"[{"Left":"Plain"},{"Right":{"value":"Large"}}]"#
    );
    assert_streams!(
        Chain<Chain<u8>>,
        r#"{"value":{"value":1,"next":null},"next":{"value":{"value":2,"next":{"value":3,"next":null}},"next":null}}"#
    );
    assert_streams!(Merged<Box<Page<'static>>>, r#"{"id":1,"name":"ab","items":[]}"#);
    assert_streams!(Vec<Merged<Either<String, u8>>>, r#"[{"id":1,"Left":"ab"}]"#);
    assert_ne!(Marked::<u8>::Never(PhantomData), Marked::Plain);
}

#[test]
fn types_that_hold_each_other_stream() {
    streamable! {
        #[structout(max_depth = 2)]
        struct Comment { text: String, #[serde(default)] replies: Vec<Thread> }
        struct Thread { comments: Vec<Comment> }
        #[structout(providers(openai))]
        struct Link(Option<Box<Node>>);
        #[structout(providers(openai))]
        struct Node { next: Link }
    }
    assert_streams!(
        Comment,
        r#"{"text":"a","replies":[{"comments":[{"text":"b","replies":[]}]}]}"#
    );
    assert_streams!(Node, r#"{"next":{"next":null}}"#);
}

#[test]
fn a_private_type_can_be_in_a_public_one() {
    mod inner {
        use super::*;

        streamable! {
            pub struct Outer { secret: Secret, pub id: Id }
            pub struct Id(Secret);
            #[serde(from = "Secret")]
            pub struct Text { text: String }
            pub struct Many<'a, T: Clone>(Cow<'a, [T]>);
            struct Secret { text: String }
        }
        impl From<Secret> for Text {
            fn from(Secret { text }: Secret) -> Self {
                Self { text }
            }
        }
    }
    assert_streams!(inner::Many<'static, inner::Text>, r#"[{"text":"ab"}]"#);
    assert_streams!(inner::Outer, r#"{"secret":{"text":"ab"},"id":{"text":"cd"}}"#);
}

#[test]
fn the_standard_librarys_types_stream() {
    streamable! {
        struct All { queue: VecDeque<Arc<str>>, set: BTreeSet<u8>, path: PathBuf, id: NonZero<u16>, wide: i128, twice: Option<Option<bool>>, array: [char; 2] }
        struct Flags { #[structout(reshape)] flags: BTreeMap<bool, BTreeMap<char, String>> }
    }
    assert_streams!(
        All,
        r#"{"queue":["ab"],"set":[1,2],"path":"a/b","id":7,"wide":-5,"twice":true,"array":["é","\n"]}"#
    );
    assert_streams!(Flags, r#"{"flags":[{"key":true,"value":[{"key":"c","value":"ab"}]}]}"#);
}

#[test]
fn a_converted_value_is_shown_as_its_wire_type() {
    #[derive(Deserialize, StructuredOutput, Streamable)]
    #[serde(from = "String")]
    struct Length(usize);
    impl From<String> for Length {
        fn from(text: String) -> Self {
            Self(text.len())
        }
    }

    #[derive(Deserialize, StructuredOutput, Streamable)]
    #[serde(try_from = "Vec<u8>")]
    struct First(u8);
    impl TryFrom<Vec<u8>> for First {
        type Error = &'static str;
        fn try_from(items: Vec<u8>) -> Result<Self, Self::Error> {
            items.first().copied().map(Self).ok_or("is empty")
        }
    }

    #[derive(Deserialize, StructuredOutput, Streamable)]
    struct Converted {
        first: First,
        length: Length,
        #[serde(deserialize_with = "Length::deserialize")]
        #[structout(wire = String)]
        other: Length,
    }
    let text = r#"{"first":[4,5],"length":"abc","other":"de"}"#;
    assert_eq!(shown::<Converted>(text), json!({"first": [4, 5], "length": "abc", "other": "de"}));
    assert_eq!(
        shown::<Converted>(&text[..text.len() - 2]),
        json!({"first": [4, 5], "length": "abc"})
    );
    let value = structout::parse::<Converted>(text).unwrap();
    assert_eq!((value.first.0, value.length.0, value.other.0), (4, 3, 2));
}

#[test]
fn a_choice_is_shown_whole_and_as_the_request_spells_it() {
    streamable! { struct Route { #[structout(inner(choice = "teams"))] teams: Vec<String> } }
    let request = Request::<Route>::new("model").choices("teams", ["Billing", "Support"]);
    let mut parser = Parser::for_request(&request);
    parser.push(br#"{"teams":["billing","Supp"#).unwrap();
    assert_eq!(parser.partial().teams, Some(vec!["Billing".to_owned()]));
}

#[test]
fn names_that_a_type_allows_trip_no_lint_in_its_partial() {
    #[deny(nonstandard_style)]
    mod denied {
        #[derive(structout::StructuredOutput, structout::Streamable)]
        #[allow(nonstandard_style)]
        pub enum job_state {
            in_progress { startedAt: u8 },
        }
    }
    let value = denied::job_state::in_progress { startedAt: 1 };
    assert!(value.validate().is_ok());
    assert_eq!(
        shown::<Vec<denied::job_state>>(r#"[{"in_progress":{"startedAt":1,"#),
        json!([{"in_progress": {"startedAt": 1}}])
    );
}
