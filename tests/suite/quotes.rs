//! Strings that must occur in a source.

mod boundaries;
mod documents;
mod places;
mod properties;
mod spelling;

use std::collections::BTreeMap;
use std::ops::Range;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use structout::api::{self, Api};
use structout::provider::{self, OpenAi};
use structout::stream::Parser;
use structout::testing::Script;
use structout::{
    Error, ErrorKind, Reply, Request, Streamable, StructuredOutput, Targets, Tools, blocking,
};

use crate::support::lines;

#[derive(Debug, Deserialize, Streamable, StructuredOutput)]
struct Claim {
    #[structout(quote = "page")]
    proof: String,
}

#[derive(Debug, Deserialize, Streamable, StructuredOutput)]
struct Claims {
    #[structout(inner(quote = "page"))]
    proofs: Vec<String>,
}

fn about<T>(page: &str) -> Request<T> {
    Request::new("model").document("page", page)
}

fn decode<T: Targets<provider::Anthropic> + DeserializeOwned>(
    request: &Request<T>,
    answer: Value,
) -> Result<Reply<T>, Error> {
    let body = json!({"content": [{"type": "text", "text": answer.to_string()}], "stop_reason": "end_turn"});
    api::Anthropic::new("key").decode(request, &http::Response::new(body.to_string().into()))
}

/// The part of `page` that `quote` is found as.
fn found<'a>(page: &'a str, quote: &str) -> Option<&'a str> {
    let reply = decode(&about::<Claim>(page), json!({"proof": quote})).ok()?;
    assert_eq!(reply.value.proof, quote);
    Some(&page[reply.quotes[0].range.clone()])
}

/// The byte range of each of `quotes` in `page`, and whether it is ambiguous.
fn places(page: &str, quotes: &[impl AsRef<str>]) -> Vec<(Range<usize>, bool)> {
    let proofs = Vec::from_iter(quotes.iter().map(AsRef::as_ref));
    let reply = decode(&about::<Claims>(page), json!({"proofs": proofs}))
        .unwrap_or_else(|error| panic!("{proofs:?} in {page:?}: {error}"));
    assert_eq!(reply.value.proofs, proofs);
    reply.quotes.into_iter().map(|quote| (quote.range, quote.is_ambiguous)).collect()
}

#[test]
fn quotes_have_their_pointers_wherever_they_stand() {
    #[derive(Debug, Deserialize, StructuredOutput)]
    #[structout(quote = "page")]
    struct Words(String);

    #[derive(Debug, Deserialize, StructuredOutput)]
    #[serde(from = "String")]
    #[structout(quote = "note")]
    struct Length(usize);

    impl From<String> for Length {
        fn from(text: String) -> Self {
            Self(text.len())
        }
    }

    #[derive(Debug, Deserialize, StructuredOutput)]
    #[serde(untagged)]
    enum Either {
        Number { number: u8 },
        Quoted { words: Words },
    }

    #[derive(Debug, Deserialize, StructuredOutput)]
    struct Deep {
        #[serde(flatten)]
        claim: Claim,
        #[structout(quote = "page")]
        twice: Option<Words>,
        absent: Option<Words>,
        #[structout(reshape)]
        by_key: BTreeMap<String, Words>,
        either: Either,
        length: Length,
    }

    let request = about::<Vec<Deep>>("one two three four").source("note", "five");
    let mut answer = json!({"result": [{
        "proof": "one", "twice": "two", "absent": null, "by_key": [{"key": "a/b", "value": "three"}],
        "either": {"words": "four"}, "length": "five",
    }]});
    let reply = decode(&request, answer.clone()).unwrap();
    assert_eq!(reply.value[0].length.0, 4);
    assert_eq!(
        Vec::from_iter(reply.quotes.iter().map(|it| (&*it.pointer, it.source, it.range.clone()))),
        [
            ("/0/proof", "page", 0..3),
            ("/0/twice", "page", 4..7),
            ("/0/by_key/a~1b", "page", 8..13),
            ("/0/either/words", "page", 14..18),
            ("/0/length", "note", 0..4),
        ],
    );

    // A fault that leaves no value does not hide those of the quotes.
    (answer["result"][0]["length"], answer["result"][0]["proof"]) = (json!("one"), json!(" "));
    answer["result"][0]["absent"] = json!(7);
    assert_eq!(
        lines(decode(&request, answer).unwrap_err().violations().unwrap()),
        [
            "/result/0/absent type: must be a string, but is a number",
            "/result/0/proof quote: must be copied word for word from the source \"page\", but is blank",
            "/result/0/length quote: must be copied word for word from the source \"note\", but is not in it",
        ],
    );
    let error = api::Anthropic::new("key").encode(&about::<Vec<Deep>>("one")).unwrap_err();
    assert!(
        error.kind() == ErrorKind::BadRequest && error.to_string().contains("the source \"note\"")
    );
}

#[test]
fn the_model_is_told_of_the_rule() {
    let sentence = r#"Must be copied word for word from the source \"page\"."#;
    assert!(structout::schema::<Claim, OpenAi>().as_str().contains(sentence));

    let script = Script::new()
        .answer("<proof>It is free.</proof>")
        .answer("See: <proof>It costs 5.</proof>");
    let client = blocking::Client::new(api::Anthropic::new("key")).transport(script.clone());
    let reply = client.send(&about::<Claim>("Hello. It costs 5.").tags()).unwrap();
    assert_eq!(reply.quotes[0].range, 7..18);
    let [first, second] = [0, 1].map(|index| script.requests()[index].body().clone());
    assert!(first.contains(sentence));
    assert!(second.contains("/proof: must be copied word for word"));
}

#[test]
fn an_example_quotes_its_own_input() {
    #[derive(Deserialize, serde::Serialize, StructuredOutput)]
    struct Shown {
        #[structout(quote = "page")]
        proof: String,
    }

    let request =
        Request::new("model").example("Earlier words.", &Shown { proof: "Earlier".into() });
    assert!(
        api::Anthropic::new("key").encode(&request.user("Now.").source("page", "Now.")).is_ok()
    );
}

#[test]
fn a_tool_is_not_run_on_a_false_quote() {
    #[derive(Deserialize, Tools)]
    enum Desk {
        /// Mark some words.
        Mark {
            #[structout(quote = "page")]
            words: String,
        },
    }

    let script = Script::new()
        .calls([("mark", r#"{"words":"no"}"#), ("mark", r#"{"words":"yes"}"#)])
        .answer("Done.");
    let client = blocking::Client::new(api::Anthropic::new("key")).transport(script);
    let (request, mut marked) =
        (Request::text("model").tools::<Desk>().user("Mark it."), Vec::new());
    assert_eq!(client.send(&request).err().unwrap().kind(), ErrorKind::BadRequest);
    let handler = |Desk::Mark { words }| {
        marked.push(words);
        Ok("Marked.")
    };
    assert_eq!(client.run(&request.source("page", "yes"), handler).unwrap().quotes, []);
    assert_eq!(marked, ["yes"]);
}

#[test]
fn a_finished_item_of_a_stream_is_checked() {
    let mut parser = Parser::for_request(&about::<Vec<Claim>>("yes"));
    parser.push(br#"{"result":[{"proof":"yes"},{"proof":"no"},"#).unwrap();
    assert_eq!(
        Vec::from_iter(parser.items::<Claim>().map(|(_, item)| item.is_ok())),
        [true, false]
    );
}
