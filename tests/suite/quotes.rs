//! Strings that must occur in a source.

use std::collections::BTreeMap;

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
    Request::new("model").user("Read it.").source("page", page)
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

#[test]
fn what_changes_in_copying_is_forgiven() {
    for (original, quote) in [
        ("Total: \r\n\t 12.50", "Total: 12.50"),
        ("Total: 12.50", "  Total:\n12.50\n"),
        ("12\u{a0}500\u{202f}€", "12 500 €"),
        ("“it’s due”", "\"it's due\""),
        ("\"it's due\"", "„it’s due“"),
        ("caf\u{e9} Å", "cafe\u{301} A\u{30a}"),
        ("cafe\u{301}", "caf\u{e9}"),
        ("q\u{307}\u{323}", "q\u{323}\u{307}"),
        ("\u{1112}\u{1161}\u{11ab}\u{1100}\u{1173}\u{11af}", "한글"),
        ("ofﬁce", "office"),
        ("inter\u{ad}\nnational zero\u{200b}width", "international zerowidth"),
        ("well-\nknown", "well-known"),
        ("well-\nknown", "well- known"),
        ("合計\n金額は１２円", "合計金額は12円"),
    ] {
        for (before, after) in [("", ""), ("“É”  ", "  …"), ("\u{feff}x\r\n", "\r\n")] {
            assert_eq!(
                found(&[before, original, after].concat(), quote),
                Some(original),
                "{quote}"
            );
        }
    }
}

#[test]
fn what_changes_the_meaning_is_not() {
    for (page, quote) in [
        ("Total 12.50", "total 12.50"),
        ("Total 12.50", "Total 12,50"),
        ("Total 12.50", "Total 12.50."),
        ("12 50", "1250"),
        ("1250", "12 50"),
        ("the rapist", "therapist"),
        ("10² m", "102 m"),
        ("1½", "11⁄2"),
        ("5 - 3", "5 -3"),
        ("re-\nsign", "resign"),
        ("caf\u{e9}", "cafe"),
        ("cafe\u{301}", "cafe"),
        ("cafe\u{301}", "\u{301}"),
        ("한", "하"),
        ("6′ tall", "6″ tall"),
        ("it is not due", "it is … due"),
        ("a b", ""),
        ("a b", " \n"),
        ("a\u{200b}b", "\u{200b}"),
        ("", "a"),
    ] {
        assert_eq!(found(page, quote), None, "{quote}");
    }
}

#[test]
fn the_first_occurrence_as_whole_words_is_the_one() {
    let range = |page, quote: &str| {
        decode(&about::<Claim>(page), json!({"proof": quote})).unwrap().quotes[0].range.clone()
    };
    assert_eq!(range("1000, then 100, then 100", "100"), 11..14);
    assert_eq!(range("1000, then 2100", "100"), 0..3);
    assert_eq!(range("caf\u{e9} or cafe", "cafe"), 9..13);
    assert_eq!(range("a oﬃce", "fice"), 3..8);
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
fn the_model_is_told_of_the_rule_and_not_given_the_source() {
    let sentence = r#"Must be copied word for word from the source \"page\"."#;
    assert!(structout::schema::<Claim, OpenAi>().as_str().contains(sentence));

    let script = Script::new()
        .answer("<proof>It is free.</proof>")
        .answer("See: <proof>It costs 5.</proof>");
    let client = blocking::Client::new(api::Anthropic::new("key")).transport(script.clone());
    let reply = client.send(&about::<Claim>("Hello. It costs 5.").tags()).unwrap();
    assert_eq!(reply.quotes[0].range, 7..18);
    let [first, second] = [0, 1].map(|index| script.requests()[index].body().clone());
    assert!(first.contains(sentence) && !first.contains("It costs"));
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

#[test]
fn quotes_that_hold_each_other_are_all_found() {
    let page = "a".repeat(20_000) + " b";
    let proofs = Vec::from_iter((1..200).map(|length| "a".repeat(length)).chain(["b".into()]));
    let reply = decode(&about::<Claims>(&page), json!({"proofs": proofs})).unwrap();
    assert_eq!(
        Vec::from_iter(reply.quotes.into_iter().map(|it| &page[it.range])),
        reply.value.proofs
    );
}
