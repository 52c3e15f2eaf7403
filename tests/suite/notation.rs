//! The type that a prompt shows, and the words that a schema leaves out.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::Value;
use structout::api::{self, Api};
use structout::provider::{Anthropic, OpenAi};
use structout::{Request, StructuredOutput, schema};

fn shown(outgoing: http::Request<Vec<u8>>) -> String {
    let body: Value = serde_json::from_slice(outgoing.body()).unwrap();
    body["messages"][0]["content"].as_str().unwrap().split_once("type:\n").unwrap().1.to_owned()
}

fn local() -> api::Compatible {
    api::Compatible::new("http://127.0.0.1:9/v1", "")
}

fn prompted<T: StructuredOutput + serde::de::DeserializeOwned>() -> String {
    let request = Request::<T>::new("m").choices("teams", [("web", "The site."), ("ops", "")]);
    shown(local().encode(&request.prompted().user("Go.")).unwrap())
}

/// A place on a map.
#[derive(Deserialize, StructuredOutput)]
struct Address {
    /// With the number of the house, and of the flat if there is one.
    street: String,
}

#[test]
fn each_rule_is_a_comment_and_a_shared_type_has_a_name() {
    /// An order.
    #[derive(Deserialize, StructuredOutput)]
    #[structout(providers(none))]
    struct Order {
        /// As printed.
        #[structout(pattern = "^A-[0-9]+$", length(min = 3, max = 9))]
        number: String,
        #[structout(range(exclusive_min = 0, max = 5), multiple_of = 0.5)]
        weight: Option<f64>,
        /// From 1 to 10
        rank: u8,
        #[structout(length(max = 3), inner(format = "date"))]
        days: BTreeSet<String>,
        #[structout(choice = "teams")]
        team: String,
        #[serde(default, rename = "is paid")]
        is_paid: bool,
        /// Where it goes.
        to: Address,
        from: Vec<Option<Address>>,
        counts: BTreeMap<String, (i32, u32)>,
        extra: Value,
    }
    let expected = r#"// An order.
{
number: string // As printed. 3 to 9 characters, /^A-[0-9]+$/
weight: number|null // > 0, <= 5, a multiple of 0.5
rank: integer // From 1 to 10; >= 0
days: string[] // <= 3 items, no repeats; Each item: a date as YYYY-MM-DD
// One of the listed values.
// - web: The site.
team: "web"|"ops"
"is paid"?: boolean // Default: false.
to: Address // Where it goes.
from: (Address|null)[]
counts: Record<string, [
integer
,integer // >= 0
]>
extra: any
}
// A place on a map.
type Address = {
street: string // With the number of the house, and of the flat if there is one.
}"#;
    assert_eq!(prompted::<Order>(), expected);
}

#[test]
fn a_union_and_a_recursive_type_keep_their_comments_out_of_the_code() {
    #[derive(Deserialize, StructuredOutput)]
    #[structout(providers(none))]
    struct Plan {
        steps: Vec<Step>,
    }
    #[derive(Deserialize, StructuredOutput)]
    #[structout(providers(none))]
    #[serde(tag = "do")]
    enum Step {
        Repeat {
            plan: Plan,
        },
        #[structout(description = "Stop.\r\n\nNow\u{2028}*/")]
        Stop,
        /// Wait.
        Wait,
    }
    let expected = r#"Plan
type Step =
| {do: "Repeat", plan: Plan}
// Stop.
// Now
// */
| {do: "Stop"}
| {do: "Wait"} // Wait.
type Plan = {steps: Step[]}"#;
    assert_eq!(prompted::<Plan>(), expected);

    #[derive(Deserialize, StructuredOutput)]
    enum Move {
        Stay,
        /// Go.
        To(String),
    }
    let expected = "{\nresult: (\n| \"Stay\"\n| {To: string} // Go.\n)[]\n}";
    assert_eq!(prompted::<Vec<Move>>(), expected);
}

#[test]
fn a_compatible_server_is_shown_the_form_that_it_enforces_with_each_rule_once() {
    #[derive(Deserialize, StructuredOutput)]
    struct Stock {
        #[structout(reshape, inner(range(min = 1, max = 9)))]
        counts: BTreeMap<String, u8>,
    }
    let expected = "{\n// Each item: No two entries may have the same key.\ncounts: {\nkey: string\nvalue: integer // 1 to 9\n}[]\n}";
    assert_eq!(shown(local().encode(&Request::<Stock>::new("m").user("Go.")).unwrap()), expected);
}

#[test]
fn a_schema_says_nothing_twice_and_nothing_of_an_integers_width() {
    #[derive(Deserialize, StructuredOutput)]
    struct Trip {
        /// Where it starts.
        from: Address,
        to: Address,
        /// From -5 to 5.
        mood: i8,
        #[structout(range(max = 255))]
        red: u8,
        #[serde(default)]
        stops: Vec<String>,
    }
    let sent: Value = schema::<Trip, Anthropic>().as_str().parse().unwrap();
    let described =
        ["from", "mood", "red", "stops"].map(|it| sent["properties"][it]["description"].as_str());
    let red = "Must be at least 0. Must be at most 255.";
    assert_eq!(described, [Some("Where it starts."), Some("From -5 to 5."), Some(red), None]);
    for sent in [schema::<Trip, Anthropic>().as_str(), schema::<Trip, OpenAi>().as_str()] {
        assert_eq!(["number of the house", "on a map"].map(|it| sent.matches(it).count()), [1, 1]);
    }
    assert!(schema::<Trip, OpenAi>().as_str().contains(r#""minimum":-128,"maximum":127"#));
}

#[test]
fn a_fields_comment_replaces_its_types_comment_but_not_its_description() {
    #[derive(Deserialize, StructuredOutput)]
    #[structout(description = "In cents.")]
    struct Money {
        amount: i32,
    }
    #[derive(Deserialize, StructuredOutput)]
    struct Offer {
        /// The price.
        price: Money,
        /// The shop.
        shop: Address,
    }
    let sent = schema::<Offer, Anthropic>().as_str();
    assert!(
        sent.contains(r#""The price.\nIn cents.""#) && sent.contains(r#""The shop.""#),
        "{sent}"
    );
}

#[test]
fn doctests_and_links_are_not_sent_and_stay_in_the_stored_hash() {
    /// A [`Note`].
    ///
    /// # Examples
    ///
    /// ```
    /// # use notes::Note;
    /// ```
    #[derive(Deserialize, StructuredOutput)]
    enum Note {
        /// See [this](Self::Plain).
        Plain {
            /// A [`String`].
            text: String,
        },
    }
    mod released {
        #[derive(serde::Deserialize, structout::StructuredOutput)]
        #[structout(description = "A [`Note`].\n\n# Examples\n\n```\n# use notes::Note;\n```")]
        pub enum Note {
            #[structout(description = "See [this](Self::Plain).")]
            Plain {
                #[structout(description = "A [`String`].")]
                text: String,
            },
        }
    }
    let expected = "// A `Note`.\n// See this.\n{\nPlain: {\ntext: string // A `String`.\n}\n}";
    assert_eq!(prompted::<Note>(), expected);
    assert_eq!(
        Request::<Note>::new("m").fingerprint(&local()).output,
        Request::<released::Note>::new("m").fingerprint(&local()).output
    );
}
