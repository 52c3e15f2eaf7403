//! Recursive types in an optimised build, which evaluates constants earlier than a debug build does
//! and so can find a cycle among them. This is not in the workspace's tests, whose dependencies take
//! minutes to optimise.

#![cfg(feature = "parse")]

use serde::Deserialize;
use structout::provider::{Anthropic, OpenAi};
use structout::{StructuredOutput, parse, schema};

#[derive(Debug, PartialEq, Deserialize, StructuredOutput)]
#[structout(providers(openai))]
struct Thread {
    comments: Vec<Comment>,
}

#[derive(Debug, PartialEq, Deserialize, StructuredOutput)]
#[structout(providers(openai))]
struct Comment {
    #[structout(range(max = 5))]
    stars: u8,
    replies: Option<Thread>,
}

#[derive(Debug, PartialEq, Deserialize, StructuredOutput)]
#[structout(max_depth = 2)]
enum Filter<T> {
    Nothing,
    Unit(()),
    Is(T),
    Not(Box<Filter<T>>),
}

#[test]
fn types_that_hold_each_other_are_described_and_read() {
    assert!(schema::<Thread, OpenAi>().as_str().contains(r##""$ref":"#/$defs/thread""##));
    let thread = |stars| {
        parse::<Thread>(&format!(
            r#"{{"comments":[{{"stars":{stars},"replies":{{"comments":[]}}}}]}}"#
        ))
    };
    let replies = Some(Thread { comments: Vec::new() });
    assert_eq!(thread(5).unwrap().comments, [Comment { stars: 5, replies }]);
    assert!(thread(6).unwrap_err().to_string().contains("/comments/0/stars: must be at most 5"));
}

#[test]
fn a_generic_enum_that_holds_itself_is_unrolled_and_read() {
    let text = schema::<Filter<bool>, Anthropic>().as_str();
    assert_eq!(text.matches(r#""enum":["Nothing"]"#).count(), 2);
    let filter: Filter<bool> = parse(r#"{"result":{"Not":"Nothing"}}"#).unwrap();
    assert_eq!(filter, Filter::Not(Box::new(Filter::Nothing)));
}
