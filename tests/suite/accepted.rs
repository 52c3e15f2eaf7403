//! What must compile: the fixes that compile errors suggest, and ordinary types that come near one.

#![allow(dead_code, reason = "only the shapes of these types are used")]

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};
use std::marker::PhantomData;

use serde::Deserialize;
use structout::provider::{Anthropic, Gemini, OpenAi};
use structout::{Streamable, StructuredOutput, schema};

macro_rules! derived {
    ($($item:item)*) => { $(#[derive(Deserialize, StructuredOutput, Streamable)] $item)* };
}

macro_rules! assert_written {
    ($providers:tt: $($ty:ty),+) => { $(assert_written!(@ $ty, $providers);)+ };
    (@ $ty:ty, [$($provider:ty),+]) => {$(
        let json: serde_json::Value = serde_json::from_str(schema::<$ty, $provider>().as_str()).unwrap();
        assert_eq!(json["type"], "object", stringify!($ty));
    )+};
}

#[test]
fn the_fixes_for_recursion_compile() {
    derived! {
        #[structout(max_depth = 3)]
        struct Direct { #[serde(default)] replies: Vec<Direct>, quoted: Option<Box<Self>> }
        #[structout(max_depth = 3)]
        struct Comment { #[serde(default)] replies: Vec<Thread> }
        struct Thread { comments: Vec<Comment> }
        #[structout(max_depth = 3)]
        enum Expression { Number(f64), Negate(Box<Expression>), Add { left: Box<Expression>, right: Box<Expression> } }
        #[structout(max_depth = 3)]
        struct Tree<T> { value: T, #[serde(default)] children: Vec<Tree<T>> }
        struct Page<T> { items: Vec<T> }
        #[structout(max_depth = 3)]
        struct Folder { folders: Option<Page<Folder>> }
        #[structout(providers(openai, gemini))]
        struct Required { #[serde(default)] children: Vec<Required> }
        #[structout(providers(openai, gemini))]
        struct NarrowFolder { folders: Option<Page<NarrowFolder>> }
        #[structout(providers(openai))]
        struct NarrowComment { replies: Vec<NarrowThread> }
        #[structout(providers(openai))]
        struct NarrowThread { comments: Vec<NarrowComment> }
        #[structout(providers(openai))]
        struct NarrowTree<T> { value: T, children: Vec<NarrowTree<T>> }
    }
    assert_written!([Anthropic, OpenAi, Gemini]: Direct, Comment, Expression, Tree<u8>, Folder);
    assert_written!([OpenAi, Gemini]: Required, NarrowFolder);
    assert_written!([OpenAi]: NarrowComment, NarrowTree<u8>);
}

#[test]
fn the_fixes_for_structure_compile() {
    #[derive(Deserialize)]
    struct Foreign(String);

    derived! {
        struct Reshaped {
            #[structout(reshape)] scores: HashMap<u32, u8>,
            #[structout(reshape)] points: Vec<(f64, f64)>,
            #[structout(wire = String)] foreign: Foreign,
            #[serde(deserialize_with = "u8::deserialize")] #[structout(wire = u8)] level: u8,
        }
        enum Variants { #[structout(reshape)] Point(f64, f64), Mb, #[serde(rename = "megabyte")] MB }
        #[structout(providers(anthropic, gemini))]
        enum Quoted { #[serde(rename = "6\" nail")] Nail }
        #[structout(providers(openai, gemini))]
        enum Twins { Mb, MB }
        #[serde(tag = "id", content = "value")]
        enum Tagged { Text(String), Count(u64) }
        #[serde(untagged)]
        enum Reordered { Long { id: u32, name: String }, Short { id: u32 } }
        #[structout(providers(openai))]
        struct Narrow { a: u8 }
        struct Page<T> { items: Vec<T> }
        #[structout(providers(openai))]
        struct Holder { narrow: Vec<Narrow>, page: Page<Narrow> }
    }
    assert_written!([Anthropic, OpenAi, Gemini]: Reshaped, Variants, Tagged, Reordered);
    assert_written!([Anthropic]: Quoted);
    assert_written!([OpenAi]: Twins, Holder);
}

#[test]
fn the_fixes_for_rules_compile() {
    derived! {
        #[structout(providers(openai, gemini))]
        struct Rules {
            #[structout(enforced, range(min = 1, max = 5))] stars: u8,
            #[structout(inner(pattern = "^[Aa]$", length(min = 1, max = 5)))] words: Vec<String>,
            #[structout(pattern = r"^\([\]a\[](a*)*$")] escaped: String,
        }
    }
    assert_written!([OpenAi, Gemini]: Rules);
}

#[test]
fn untagged_and_flattened_types_that_serde_tells_apart_compile() {
    derived! {
        #[serde(untagged)]
        enum Scalar { Flag(bool), Whole(i64), Real(f64), Text(String), List(Vec<String>), Nothing }
        #[serde(untagged)]
        enum OneOrMany<T> { One(T), Many(Vec<T>) }
        #[serde(untagged)]
        enum ManyOrOne<T> { Many(Vec<T>), One(T) }
        #[serde(untagged)]
        enum Outcome { Done { id: u32, result: String }, Failed { id: u32, error: String } }
        enum Known { Red, Green }
        #[serde(untagged)]
        enum Colour { Known(Known), Other(String) }
        enum Mixed { Auto, #[serde(untagged)] Pixels(u32), #[serde(untagged)] Named(String) }
        struct Person { name: String, age: u8 }
        #[serde(untagged)]
        enum Author { Name(String), Person(Person) }
        #[serde(tag = "kind")]
        enum Figure { Circle { radius: f64 }, Owned(Person), Dot }
        struct Audit { at: String }
        struct Record<T> { id: u32, #[serde(flatten)] audit: Audit, #[serde(flatten)] rest: T }
    }
    assert_written!([Anthropic, OpenAi, Gemini]:
        Scalar, OneOrMany<String>, ManyOrOne<Person>, Outcome, Colour, Mixed, Author, Record<Figure>
    );
}

#[test]
fn every_kind_of_generic_parameter_compiles() {
    trait Kind {
        type Id;
        const MOST: u8;
    }
    struct User;
    impl Kind for User {
        type Id = u32;
        const MOST: u8 = 9;
    }

    derived! {
        struct Borrowed<'a, T: Clone + 'a = String> where T: Default {
            #[serde(borrow)] #[structout(length(min = 1))] text: Cow<'a, str>,
            plain: &'a str,
            value: T,
        }
        struct Lifetime<'a> { #[serde(borrow)] inner: Option<Borrowed<'a>> }
        struct Bounded<const N: usize = 3> { #[structout(length(max = N))] items: Vec<u8> }
        #[serde(bound = "K::Id: Deserialize<'de>")]
        struct Associated<K: Kind> {
            id: K::Id,
            ids: Vec<<K as Kind>::Id>,
            #[structout(range(max = K::MOST))] level: u8,
        }
        struct Marked<T> { id: u32, #[serde(skip)] marker: PhantomData<T> }
        struct Keyed<K: Ord, V> { #[structout(reshape)] entries: BTreeMap<K, V> }
        #[structout(max_depth = 2)]
        enum List<'a, T> { End(&'a str), Next { head: T, #[serde(borrow)] tail: Box<List<'a, T>> } }
        #[structout(max_depth = 2)]
        struct Chain<T> { value: T, next: Option<Box<Self>> }
        struct Limited { #[structout(range(max = Self::MAX))] value: u8 }
        struct LimitedGeneric<T> { #[structout(range(max = Self::MAX))] value: u8, other: T }
        struct LimitedBorrow<'a> { #[structout(length(max = Self::MAX))] value: &'a str }
        struct Page<T> { items: Vec<T> }
    }
    impl Limited {
        const MAX: u8 = 5;
    }
    impl<T> LimitedGeneric<T> {
        const MAX: u8 = 5;
    }
    impl LimitedBorrow<'_> {
        const MAX: usize = 5;
    }
    assert_written!([Anthropic, OpenAi, Gemini]:
        Lifetime<'_>, Bounded, Associated<User>, Marked<User>, Keyed<u8, bool>, List<'_, u8>,
        Chain<Chain<u8>>, Limited, LimitedGeneric<u8>, LimitedBorrow<'_>, Page<Page<Page<u8>>>
    );
}

#[test]
fn a_custom_function_takes_any_part_of_its_field() {
    fn text(_: &str) -> Result<(), &'static str> {
        Err("text")
    }
    fn whole(_: &Option<String>) -> Result<(), &'static str> {
        Err("whole")
    }
    fn items<T>(_: &[T]) -> Result<(), String> {
        Err("items".into())
    }

    derived! {
        #[structout(custom = Self::check)]
        struct Checked {
            #[structout(custom = text, custom = whole)] note: Option<String>,
            #[structout(custom = items, inner(custom = text))] tags: Vec<Box<str>>,
        }
    }
    impl Checked {
        fn check(&self) -> Result<(), &'static str> {
            Err("type")
        }
    }
    let checked = Checked { note: Some("a".into()), tags: vec!["a".into()] };
    assert_eq!(checked.validate().unwrap_err().iter().count(), 5);
}
