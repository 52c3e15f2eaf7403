use std::collections::BTreeMap;
use std::net::Ipv6Addr;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use structout::testing::Script;
use structout::{ErrorKind, Request, StructuredOutput};

use super::{Bill, answering, eval, report, request, samples, verdicts};

async fn score<T: StructuredOutput + DeserializeOwned>(
    expected: Value,
    answer: Value,
) -> Vec<String> {
    verdicts(&report::<T>(&[expected], &[answer]).await)
}

#[tokio::test(start_paused = true)]
async fn the_table_shows_each_verdict_and_the_failures_apart() {
    let expected = [
        json!({"vendor": "Acme", "kind": "Goods"}),
        json!({"vendor": "Acme", "kind": "service"}),
        json!({"vendor": null, "kind": "Goods"}),
        json!({"vendor": null, "kind": "Goods"}),
        json!({"vendor": "Acme"}),
    ];
    let script = Script::new()
        .answer(r#"{"vendor":"Acme","kind":"goods","proof":"nails"}"#)
        .answer(r#"{"vendor":null,"kind":"Goods"}"#)
        .answer(r#"{"vendor":"Bolt","kind":"Goods"}"#)
        .refusal("No.")
        .answer(r#"{"vendor":"Acme","proof":"screws"}"#);
    let report = eval(script).run(&samples::<Bill>(&expected), request).await.unwrap();
    assert_eq!(
        report.to_string(),
        "Score: 30.0%, with 1 of 5 samples all right
No answer: 1 invalid, 1 refused
Tokens: 50 in, 25 out
Latency: median 0 ms, 95th percentile 0 ms

field    right  wrong  missed  invented  unanswered  accuracy  precision  recall
/vendor      1      0       1         1           2     20.0%      50.0%   33.3%
/kind        2      1       0         0           1     50.0%      66.7%   50.0%
all          3      1       1         1           3     33.3%      60.0%   42.9%

/kind (expected \\ answer)  (no answer)  Goods  Service
Goods                                1      2        0
Service                              0      1        0",
    );
    assert!(!format!("{report:?}").contains("Acme"));
}

#[tokio::test]
async fn lists_are_paired_in_the_best_way() {
    let line = |item: &str, price: u8| json!({"item": item, "price": price});
    // Taking the first item that fits would leave the second with none.
    let expected = json!({"lines": [{"item": "a"}, line("a", 1), line("b", 2), line("c", 3)]});
    let answer = json!({"lines": [line("a", 1), line("z", 9), line("b", 4), line("a", 5)]});
    assert_eq!(
        score::<Bill>(expected, answer).await,
        [
            "/lines/0/item Right",
            "/lines/1/item Right",
            "/lines/1/price Right",
            "/lines/2/item Right",
            "/lines/2/price Wrong",
            "/lines/3/item Missed",
            "/lines/3/price Missed",
            "/lines/-/item Invented",
            "/lines/-/price Invented",
        ],
    );
    assert_eq!(score::<Bill>(json!({"lines": []}), json!({})).await, ["/lines Right"]);
    assert_eq!(
        score::<Bill>(json!({"lines": []}), json!({"lines": [line("a", 1)]})).await,
        ["/lines/- Invented"]
    );
    assert_eq!(
        score::<Vec<u8>>(json!([1, 1, 2]), json!([2, 2, 1])).await,
        ["/0 Right", "/1 Missed", "/2 Right", "/- Invented"]
    );
}

#[tokio::test]
async fn values_that_mean_the_same_are_right() {
    fn seven() -> u8 {
        7
    }

    #[derive(Deserialize, StructuredOutput)]
    #[serde(rename_all = "camelCase")]
    struct Forms {
        #[serde(alias = "amount")]
        unit_price: f64,
        address: Ipv6Addr,
        #[serde(default = "seven")]
        days: u8,
        #[serde(default = "seven")]
        hours: u8,
        #[structout(quote = "page")]
        proof: String,
        #[structout(reshape)]
        pair: (u8, u8),
        #[structout(reshape)]
        extra: Value,
    }

    let expected = json!({
        "amount": 2, "address": "::1", "days": 7, "hours": null, "proof": "Acme\nsells", "pair": [1, 2], "extra": "a",
    });
    let answer = json!({
        "unitPrice": 2.0, "address": "0:0:0:0:0:0:0:1", "hours": 7, "proof": "Acme sells", "pair": [1, 2], "extra": "\"a\"",
    });
    let verdicts = score::<Forms>(expected, answer).await;
    assert!(verdicts.len() == 8 && verdicts.iter().all(|it| it.ends_with("Right")), "{verdicts:?}");
    assert_eq!(score::<u64>(json!(u64::MAX), json!(u64::MAX - 1)).await, [" Wrong"]);
}

#[tokio::test]
async fn enums_and_maps_are_scored_by_their_form() {
    #[derive(Deserialize, StructuredOutput)]
    #[serde(tag = "by")]
    enum Payment {
        Card { cents: u8, digits: String },
        Cash { cents: u8 },
    }

    #[derive(Deserialize, StructuredOutput)]
    enum Delivery {
        Pickup,
        Post { days: u8 },
    }

    #[derive(Deserialize, StructuredOutput)]
    #[serde(untagged)]
    enum Contact {
        Phone { phone: String, hours: u8 },
        Mail { mail: String, name: String },
    }

    #[derive(Deserialize, StructuredOutput)]
    struct Order {
        #[serde(flatten)]
        payment: Payment,
        delivery: Delivery,
        contact: Contact,
        #[structout(reshape)]
        stock: BTreeMap<String, u8>,
        note: Option<Option<String>>,
    }

    let expected = json!({
        "by": "Card", "cents": 5, "digits": "12", "delivery": {"Post": {"days": 2}}, "contact": {"mail": "a"},
        "stock": {"a": 1, "b": 2}, "note": null,
    });
    let answer = json!({
        "by": "Cash", "cents": 5, "delivery": "Pickup", "contact": {"mail": "a", "name": "b"},
        "stock": [{"key": "c", "value": 2}, {"key": "a", "value": 1}], "note": {"set_to": null},
    });
    let report = report::<Order>(&[expected], &[answer]).await;
    assert_eq!(
        verdicts(&report),
        [
            "/by Wrong",
            "/cents Right",
            "/digits Missed",
            "/delivery Wrong",
            "/delivery/Post/days Missed",
            "/contact/mail Right",
            "/stock/a Right",
            "/stock/b Missed",
            "/stock/c Invented",
            "/note Invented",
        ],
    );
    assert_eq!(report.field("/by").unwrap().confusion["Card"]["Cash"], 1);
    assert_eq!(report.field("/delivery").unwrap().confusion["Post"]["Pickup"], 1);
}

#[tokio::test]
async fn lists_inside_lists_are_not_scored_twice_at_each_level() {
    #[derive(Deserialize, StructuredOutput)]
    #[structout(providers(openai))]
    struct Thread {
        replies: Vec<Thread>,
    }

    let deep = [(0..40).fold(json!({"replies": []}), |inner, _| json!({"replies": [inner]}))];
    assert_eq!(report::<Thread>(&deep, &deep).await.score(), 1.0);
}

#[tokio::test]
async fn a_field_can_have_its_own_comparison() {
    let samples = samples::<Bill>(&[json!({"lines": [{"price": 1.0}, {"price": 2.0}]})]);
    let answer = [json!({"lines": [{"item": "b", "price": 2.004}, {"item": "a", "price": 0.999}]})];
    let near = |expected: &f64, answer: &f64| (expected - answer).abs() < 0.01;
    let report =
        answering(&answer).compare_field("/lines/*/price", near).run(&samples, request).await;
    assert_eq!(verdicts(&report.unwrap()), ["/lines/0/price Right", "/lines/1/price Right"]);

    let as_long = |expected: &Vec<Value>, answer: &Vec<Value>| expected.len() == answer.len();
    let report = answering(&answer).compare_field("/lines", as_long).run(&samples, request).await;
    assert_eq!(verdicts(&report.unwrap()), ["/lines Right"]);

    for (field, problem) in [("/lines/*/cost", "no sample expects"), ("/lines", "does not take")] {
        let error =
            answering(&[]).compare_field(field, near).run(&samples, request).await.unwrap_err();
        assert!(error.kind() == ErrorKind::Eval && error.to_string().contains(problem), "{error}");
    }
}

#[tokio::test]
async fn tags_and_plain_text_are_scored_too() {
    let script = Script::new().answer("Well: <vendor>Acme</vendor>");
    let bills = samples::<Bill>(&[json!({"vendor": "Acme", "kind": null})]);
    let report = eval(script).run(&bills, |page| request(page).tags()).await.unwrap();
    assert_eq!(verdicts(&report), ["/vendor Right", "/kind Right"]);

    let texts = samples::<String>(&[json!("Yes.")]);
    let report = eval(Script::new().answer("Yes."))
        .run(&texts, |page| Request::text("model").user(page))
        .await;
    assert_eq!(verdicts(&report.unwrap()), [" Right"]);
}

#[tokio::test]
async fn what_says_nothing_of_the_model_is_an_error_and_no_score() {
    let samples = samples::<Bill>(&[json!({"vendor": "Acme"})]);
    let error =
        answering(&[]).run(&samples, |page| Request::new("model").user(page)).await.unwrap_err();
    assert!(error.to_string().starts_with("sample \"0\": a field quotes the source \"page\""));
    let error =
        eval(Script::new().status(401, "Bad key.")).run(&samples, request).await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Auth);
    assert_eq!(
        answering(&[]).run(&samples[..0], request).await.unwrap_err().kind(),
        ErrorKind::Eval
    );
}

#[tokio::test]
async fn a_value_is_compared_as_its_type_holds_it() {
    #[derive(Default, Deserialize, StructuredOutput)]
    #[serde(default)]
    struct Held {
        single: f32,
        double: f64,
        #[structout(reshape)]
        hosts: BTreeMap<Ipv6Addr, u8>,
    }

    #[derive(Deserialize, StructuredOutput)]
    struct Defaults {
        #[serde(default)]
        count: u8,
        #[serde(default)]
        is_paid: bool,
        #[serde(default)]
        note: String,
    }

    let expected = json!({"single": 0.33333334, "double": -0.0, "hosts": {"::A": 1}});
    let answer = json!({"single": 0.3333333333, "double": 0, "hosts": {"::a": 1}});
    assert_eq!(
        score::<Held>(expected, answer).await,
        ["/single Right", "/double Right", "/hosts/::a Right"]
    );
    let expected = json!({"count": 0, "is_paid": true, "note": ""});
    assert_eq!(
        score::<Defaults>(expected, json!({})).await,
        ["/count Right", "/is_paid Wrong", "/note Right"]
    );
    assert_eq!(score::<[u8; 2]>(json!([1, 2]), json!([2, 1])).await, ["/0 Wrong", "/1 Wrong"]);
}

#[tokio::test]
async fn a_variant_with_no_content_is_a_value() {
    #[derive(Deserialize, StructuredOutput)]
    enum Pay {
        Cash,
        Wire { iban: String },
    }

    #[derive(Deserialize, StructuredOutput)]
    struct Order {
        count: u8,
        #[serde(flatten)]
        pay: Pay,
    }

    let (cash, wire) =
        (json!({"count": 1, "Cash": null}), json!({"count": 1, "Wire": {"iban": "x"}}));
    assert_eq!(score::<Order>(cash.clone(), wire.clone()).await, ["/count Right", "/Cash Missed"]);
    let same = [cash.clone()];
    let counts = report::<Order>(&same, &same).await.field("/Cash").unwrap().counts;
    assert_eq!((counts.precision(), counts.recall()), (Some(1.0), Some(1.0)));
    assert_eq!(score::<Order>(cash.clone(), cash).await, ["/count Right", "/Cash Right"]);
    assert_eq!(score::<Order>(json!({"count": 1}), wire).await, ["/count Right"]);
    assert_eq!(score::<Pay>(json!({"Cash": null}), json!("Cash")).await, [" Right"]);
}

#[tokio::test(start_paused = true)]
async fn no_label_shares_a_heading_with_what_is_no_label() {
    #[derive(Deserialize, StructuredOutput)]
    struct Routed {
        #[structout(choice = "teams")]
        team: Option<String>,
    }
    let labels = ["(null)", "(no answer)", "(other)", r#""(null)""#, "(none)"];
    let teams = labels.map(Value::from).into_iter().chain([Value::Null]);
    let mut expected = Vec::from_iter(teams.map(|team| json!({"team": team})));
    let mut script = Script::new();
    for answer in &expected {
        script = script.answer(answer.to_string());
    }
    expected.push(json!({"team": "(no answer)"}));
    let ask = |page: &String| request(page).choices("teams", labels);
    let report = eval(script.refusal("No.")).run(&samples::<Routed>(&expected), ask).await.unwrap();
    assert_eq!(
        json!(report.field("/team").unwrap().confusion),
        json!({
            "(null)": {"(null)": 1},
            r#""(null)""#: {r#""(null)""#: 1},
            r#"""(null)"""#: {r#"""(null)"""#: 1},
            r#""(no answer)""#: {r#""(no answer)""#: 1, "(no answer)": 1},
            r#""(other)""#: {r#""(other)""#: 1},
            "(none)": {"(none)": 1},
        })
    );
}

#[tokio::test]
async fn a_sample_counts_each_verdict_once_and_no_trial_pairing() {
    let line = |item: &str, price: u8| json!({"item": item, "price": price});
    let expected = json!({"vendor": null, "lines": [line("a", 1), line("b", 2), line("c", 3)]});
    let answer = json!({"lines": [line("b", 4), line("z", 9), line("a", 1)]});
    let report = report::<Bill>(&[expected], &[answer]).await;
    let counts = report.samples[0].counts;
    assert_eq!([counts.right, counts.wrong, counts.missed, counts.invented], [4, 1, 2, 2]);
    assert_eq!([counts.precision(), counts.recall()], [Some(0.5); 2]);
    assert_eq!(report.total, counts);
}

#[tokio::test]
async fn one_text_in_two_unicode_forms_is_right() {
    #[derive(Deserialize, StructuredOutput)]
    struct Menu {
        name: String,
        owner: String,
        dishes: Vec<String>,
        #[structout(reshape)]
        prices: BTreeMap<String, u8>,
    }

    let menu =
        |text: &str| json!({"name": text, "owner": text, "dishes": [text], "prices": {text: 1}});
    let composed = menu("Caf\u{e9} \u{d55c}");
    let decomposed = menu("Cafe\u{301} \u{1112}\u{1161}\u{11ab}");
    for (expected, answer) in [(&composed, &decomposed), (&decomposed, &composed)] {
        let eval = answering(std::slice::from_ref(answer))
            .compare_field("/owner", |expected: &String, answer| expected == answer);
        let samples = samples::<Menu>(std::slice::from_ref(expected));
        let report = eval.run(&samples, |page| request(page).prompted()).await.unwrap();
        assert_eq!((report.total.right, report.score()), (4, 1.0));
        assert_eq!(&report.samples[0].answer, answer);
    }
    // Characters that only look alike, as a superscript does, stay different.
    assert_eq!(
        score::<Bill>(json!({"vendor": "m2"}), json!({"vendor": "m\u{b2}"})).await,
        ["/vendor Wrong"]
    );

    let mut twice = composed;
    twice["prices"] = json!({"\u{e9}": 1, "e\u{301}": 1});
    assert_eq!(
        score::<Menu>(json!({"prices": {"\u{e9}": 1}}), twice).await,
        ["/prices/\u{e9} Right", "/prices/e\u{301} Invented"]
    );
}
