//! Values that a document has once.

use structout::ErrorKind;

use super::*;

#[derive(Debug, Deserialize, PartialEq, StructuredOutput)]
struct Lease {
    tenant: String,
    rent: Rent,
    guarantor: Option<Rent>,
    #[serde(default = "twelve")]
    months: u8,
}

#[derive(Debug, Deserialize, PartialEq, StructuredOutput)]
struct Rent {
    #[structout(range(min = 1))]
    amount: u32,
    #[structout(quote = "text")]
    proof: String,
}

fn twelve() -> u8 {
    12
}

fn lease_in(shown: &Shown) -> Value {
    let own = &shown.text[shown.own.clone()];
    let amount = [500, 600].into_iter().find(|it| own.contains(&format!("rent is {it}")));
    json!({
        "tenant": own.contains("Ann").then_some("Ann"),
        "rent": {"amount": amount, "proof": amount.map(|it| format!("rent is {it}"))},
        "guarantor": {"amount": null, "proof": null},
        "months": null,
    })
}

fn settling(answer: Value) -> Script {
    Script::from_fn(move |request| match &request.user_texts()[0] {
        prompt if prompt.contains("different values") => saying(answer.clone()),
        prompt => saying(lease_in(&Shown::of(prompt, "text"))),
    })
}

#[tokio::test(start_paused = true)]
async fn each_value_comes_from_the_part_that_holds_it() {
    let text = text_of(["Ann rents it.", "Nothing.", "The rent is 500.", "So the rent is 500."]);
    let script = model(lease_in);
    let whole = extract(&script, 60).run(&request::<Lease>(&text)).await.unwrap();
    let rent = Rent { amount: 500, proof: "rent is 500".into() };
    assert_eq!(whole.value, Lease { tenant: "Ann".into(), rent, guarantor: None, months: 12 });
    assert_eq!(whole.quotes[0].range.start, text.find("rent is").unwrap());
    assert_eq!(script.requests().len(), 4);
}

#[tokio::test(start_paused = true)]
async fn a_value_that_no_part_holds_is_an_error() {
    let text = text_of(["Nothing.", "The rent is 500."]);
    let error = extract(&model(lease_in), 60).run(&request::<Lease>(&text)).await.unwrap_err();
    assert_eq!(error.reason.violations().unwrap().to_string(), "/tenant: is required");
    assert!(error.unread.is_empty() && error.read.contains("500"));
}

#[tokio::test(start_paused = true)]
async fn the_model_settles_a_disagreement_from_the_evidence() {
    let far = FILLER.repeat(30);
    let text = text_of(["Ann's rent is 500.", &far, "From May, the rent is 600."]);
    for proof in ["rent is 600", "From May, the rent is 600."] {
        let script = settling(json!({"/rent/amount": 600, "/rent/proof": proof}));
        let whole = extract(&script, 600).run(&request::<Lease>(&text)).await.unwrap();
        assert_eq!((whole.value.rent.amount, &text[whole.quotes[0].range.clone()]), (600, proof));

        assert_eq!(script.requests().len(), whole.parts + 1);
        let question = script.requests().pop().unwrap().into_body();
        assert!(
            question.contains("- 500 in part 1") && question.contains("From May"),
            "{question}"
        );
        assert!(question.len() < 2500 && !question.contains("/tenant"), "{question}");
    }
}

#[tokio::test(start_paused = true)]
async fn the_first_value_never_wins_silently() {
    let text = text_of(["Ann's rent is 500.", "The rent is 600."]);
    for answer in
        [json!({"/rent/amount": null}), json!({"/rent/amount": 0, "/rent/proof": "rent is 600"})]
    {
        let error = extract(&settling(answer), 60).run(&request::<Lease>(&text)).await.unwrap_err();
        assert_eq!(error.reason.kind(), ErrorKind::Invalid);
        assert!(error.to_string().contains("amount"), "{error}");
        assert!(error.read.contains(r#""amount":{"candidates":[500,600]}"#));
    }
}

#[tokio::test(start_paused = true)]
async fn a_model_is_not_asked_to_choose_between_lists() {
    #[derive(Debug, Deserialize, StructuredOutput)]
    #[serde(untagged)]
    #[allow(dead_code)]
    enum Names {
        One(String),
        Many(Vec<String>),
    }
    let script = model(|shown| json!({"result": shown.marked(false)}));
    let text = text_of(numbered_duties(4));
    let error = extract(&script, 130).run(&request::<Names>(&text)).await.unwrap_err();
    assert!(error.to_string().contains("lists that cannot be joined"), "{error}");
    assert_eq!(script.requests().len(), 2);
}
